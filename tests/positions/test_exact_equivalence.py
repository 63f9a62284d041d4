import math
from itertools import permutations

import igraph
import networkx as nx
import numpy as np
import pytest
from graphs import enumerate_partitions, make_random_graph, relabel_and_shuffle, relabel_groups

import netlab as nl
from netlab.errors import LimitExceededError

TREE = nl.datasets.wasserman_faust()
EXACT_METHODS = [nl.structural_equivalence, nl.automorphic_equivalence, nl.regular_equivalence]


def make_classes(*texts):
    return [set(text) for text in texts]


def make_small_relations(seed, actor_count=6):
    """Return one or two relations, sparse or dense enough to have automorphisms."""
    rng = np.random.default_rng(seed)
    matrices = []
    for _ in range(1 + (seed % 4 == 3)):
        matrix = (
            rng.random((actor_count, actor_count)) < rng.choice([0.1, 0.2, 0.85])
        ) * rng.integers(1, 2 + (seed % 3 == 2), (actor_count, actor_count))
        matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T if seed % 2 else matrix
        matrices.append(matrix * (1 - np.eye(actor_count)))
    return np.array(matrices)


def enumerate_automorphisms(stack):
    return [
        p
        for p in map(np.array, permutations(range(stack.shape[1])))
        if (stack[:, p][:, :, p] == stack).all()
    ]


def is_regular(stack, labels, collect=set):
    def get_neighbor_labels(actor):
        layers = [*stack[:, actor], *stack[:, :, actor]]
        return [collect(sorted((labels[o], v) for o, v in enumerate(row) if v)) for row in layers]

    return all(
        get_neighbor_labels(a) == get_neighbor_labels(list(labels).index(labels[a]))
        for a in range(len(labels))
    )


def is_refinement(fine, coarse):
    return all(any(small <= large for large in coarse) for small in fine)


def test_equivalences_reproduce_published_classes():
    assert nl.structural_equivalence(TREE) == make_classes("EF", "HI", *"ABCDG")
    assert nl.regular_equivalence(TREE) == make_classes("A", "BCD", "EFGHI")
    for method in ("orbits", "permutations"):
        result = nl.automorphic_equivalence(TREE, method)
        assert result == make_classes("A", "C", "G", "BD", "EFHI")
        assert result.details["automorphisms"] == 8
    assert result.details["permutations"] == 362_880
    lee = nx.DiGraph([(1, 2), (1, 5), (4, 2), (4, 5), (2, 3), (5, 3)])
    assert nl.structural_equivalence(lee) == [{1, 4}, {2, 5}, {3}]


def test_knoke_has_only_identity_automorphism():
    assert nl.automorphic_equivalence(nl.datasets.knoke()).details["automorphisms"] == 1


@pytest.mark.parametrize("seed", range(48))
def test_equivalences_match_brute_force_and_are_nested(seed):
    stack = make_small_relations(seed)
    automorphisms = enumerate_automorphisms(stack)
    swaps = [p for p in automorphisms if (p != np.arange(6)).sum() <= 2]
    structural, automorphic, regular = (method(stack) for method in EXACT_METHODS)
    assert set(structural) == {frozenset(p[a] for p in swaps) for a in range(6)}
    assert set(automorphic) == {frozenset(p[a] for p in automorphisms) for a in range(6)}
    assert automorphic == nl.automorphic_equivalence(stack, "permutations")
    assert automorphic.details["automorphisms"] == len(automorphisms)
    coarsest = next(
        p for k in range(1, 7) for p in enumerate_partitions(6, k) if is_regular(stack, p)
    )
    assert regular.codes.tolist() == coarsest.tolist()
    assert is_refinement(structural, automorphic) and is_refinement(automorphic, regular)


@pytest.mark.parametrize("seed", range(8))
def test_equivalence_test_matches_definitions(seed):
    stack = make_small_relations(seed, 5)
    automorphisms = enumerate_automorphisms(stack)
    for labels in (p for k in (1, 2, 3, 4) for p in enumerate_partitions(5, k)):
        stabilizer = [p for p in automorphisms if (labels[p] == labels).all()]
        expected = {
            "structural": len(stabilizer) == math.prod(map(math.factorial, np.bincount(labels))),
            "automorphic": all(
                len({p[a] for p in stabilizer}) == (labels == labels[a]).sum() for a in range(5)
            ),
            "equitable": is_regular(stack, labels, list),
            "regular": is_regular(stack, labels),
        }
        groups = dict(enumerate(labels))
        assert {
            name: bool(nl.equivalence_test(stack, groups, name)) for name in expected
        } == expected


def test_equivalence_test_reports_violating_actors():
    result = nl.equivalence_test(TREE, make_classes("A", "BCDE", "FGHI"), "regular")
    assert result.actors == ["B", "E"]
    assert result.faults.loc["E", "unlike"] == "C"
    assert "E has no tie to class 2, and C has 1" in repr(result)


def test_frucht_graph_is_equitable_but_not_automorphic():
    G = nx.frucht_graph()
    assert nl.equivalence_test(G, [set(G)], "equitable")
    assert len(nl.automorphic_equivalence(G)) == 12


@pytest.mark.parametrize("seed", range(6))
def test_twin_and_leaf_reduction_preserves_orbits(seed):
    G = make_random_graph(seed, 120, 0.012 / (1 + seed % 2), directed=seed % 2)
    graph = igraph.Graph.from_networkx(G)
    orbit_graph = nx.Graph(
        (a, b) for generator in graph.automorphism_group() for a, b in enumerate(generator)
    )
    result = nl.automorphic_equivalence(G)
    assert result == list(nx.connected_components(orbit_graph))
    assert result.details["automorphisms"] == graph.count_automorphisms()


def test_automorphic_equivalence_handles_large_symmetric_networks():
    assert nl.automorphic_equivalence(nx.star_graph(20_000)).sizes == [1, 20_000]
    tree = nl.automorphic_equivalence(nx.balanced_tree(2, 13))
    assert tree.sizes == [2**level for level in range(14)]
    assert tree.details["automorphisms"] == 2 ** (2**13 - 1)
    assert "about 10^" in repr(tree)
    assert nl.automorphic_equivalence(nx.cycle_graph(2_000)).details["automorphisms"] == 4_000


def test_regular_equivalence_refines_initial_partition():
    path = nx.path_graph(5)
    assert len(nl.regular_equivalence(path)) == 1
    assert nl.regular_equivalence(path, [{2}, {0, 1, 3, 4}]) == [{2}, {1, 3}, {0, 4}]


@pytest.mark.parametrize("method", EXACT_METHODS)
def test_equivalences_are_invariant_to_relabeling_and_actor_order(method):
    H, rename = relabel_and_shuffle(TREE)
    assert method(H) == relabel_groups(method(TREE), rename)
    assert method([TREE, nl.to_matrix(TREE).iloc[::-1, ::-1]]) == method(TREE)


@pytest.mark.parametrize("method", EXACT_METHODS)
def test_relations_with_different_actors_raise(method):
    with pytest.raises(nl.NetlabError, match="same actors.*'A'"):
        method([TREE, TREE.subgraph("BCDEFGHI")])


def test_permutation_method_limits_actor_count():
    with pytest.raises(LimitExceededError, match="orbits"):
        nl.automorphic_equivalence(nx.path_graph(30), "permutations")
