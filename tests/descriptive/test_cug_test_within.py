"""`cug_test` on several networks."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import netlab as nl
from netlab.descriptive.cug_statistics import STATISTICS

SIZES = (9, 1, 6, 2, 12)
DENSITIES = (0.15, 0, 0.7, 1, 0.35)
CONDITIONS = ["edges", "dyads", "degrees", ["degrees", "dyads"]]


def make_union(groups):
    """Join `groups` into one graph, with their actors interleaved in order and by name."""
    G = type(groups[0])()
    actors = sorted((actor, index) for index, group in enumerate(groups) for actor in group)
    for actor, index in actors:
        G.add_node((actor, index), room=index, **groups[index].nodes[actor])
    for index, group in enumerate(groups):
        G.add_edges_from(((sender, index), (receiver, index)) for sender, receiver in group.edges)
    return G


def sample_groups(directed, seed=0, sizes=SIZES, densities=DENSITIES):
    rng = np.random.default_rng(seed)
    return [
        nx.gnp_random_graph(size, density, rng, directed)
        for size, density in zip(sizes, densities, strict=True)
    ]


def collect_null_graphs(G, given, simulation_count=15):
    graphs = []
    nl.cug_test(G, lambda H: graphs.append(H) or 0, given, simulation_count, within="room", seed=1)
    return graphs[1:]


def count_invariants(G, given):
    """Count the ties of each kind that `given` preserves, by actor or by pair of groups."""
    counts = Counter()
    for sender, receiver in G.to_directed().edges:
        is_mutual = "dyads" in given and G.has_edge(receiver, sender)
        counts[sender[1], receiver[1], is_mutual] += 1
        if "degrees" in given:
            counts.update([(sender, "out", is_mutual), (receiver, "in", is_mutual)])
    return counts


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("given", CONDITIONS, ids=str)
def test_null_preserves_given_in_each_group(given, directed):
    G = make_union(sample_groups(directed))
    graphs = collect_null_graphs(G, given)
    assert all(count_invariants(H, given) == count_invariants(G, given) for H in graphs)
    assert len({frozenset(H.edges) for H in graphs}) == len(graphs)


@pytest.mark.parametrize("given", ["edges", "degrees"])
def test_two_mode_null_joins_modes_inside_each_group(given):
    shapes = [(4, 6, 9), (2, 1, 1), (7, 3, 12)]
    groups = [nx.bipartite.gnmk_random_graph(*shape, seed=1) for shape in shapes]
    groups[1].add_edge(0, 2)
    G = make_union(groups)
    for H in collect_null_graphs(G, given):
        assert count_invariants(H, given) == count_invariants(G, given)
        assert all(H.nodes[a]["bipartite"] != H.nodes[b]["bipartite"] for a, b in H.edges)


@pytest.mark.parametrize(
    ("given", "edges", "graph_count"),
    [
        ("edges", [(0, 1)], 6),
        ("dyads", [(0, 1), (1, 0), (1, 2)], 12),
        ("degrees", [(0, 1), (1, 2), (2, 0)], 2),
    ],
)
def test_groups_are_uniform_and_independent(given, edges, graph_count):
    group = nx.empty_graph(3, nx.DiGraph)
    group.add_edges_from(edges)
    graphs = collect_null_graphs(make_union([group, group]), given, 1_500)
    counts = Counter(frozenset(H.edges) for H in graphs)
    assert len(counts) == graph_count**2
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def compute_reference_statistic(name, groups):
    if name.endswith("centralization"):
        measure = name.removesuffix("_centralization")
        return np.mean([nl.centralization(group, measure) for group in groups if len(group) > 2])
    matrices = [nx.to_numpy_array(group) for group in groups]
    if name == "triad_census":
        censuses = [nx.triadic_census(group.to_directed()) for group in groups]
        return {key: sum(census[key] for census in censuses) for key in censuses[0]}
    distances = [
        distance
        for group in groups
        for _, row in nx.shortest_path_length(group)
        for distance in row.values()
        if distance
    ]
    mutual_count = sum((y * y.T).sum() for y in matrices) / 2
    return {
        "transitivity": sum((y @ y * y).sum() for y in matrices)
        / sum((y @ y).sum() - np.trace(y @ y) for y in matrices),
        "reciprocity": 2 * mutual_count / sum(y.sum() for y in matrices),
        "mutual": mutual_count,
        "isolates": sum(map(nx.number_of_isolates, groups)),
        "components": sum(nx.number_connected_components(nx.Graph(group)) for group in groups),
        "mean_distance": np.mean(distances),
    }[name]


@pytest.mark.parametrize(
    ("name", "directed"),
    [(name, True) for name in STATISTICS]
    + [(name, False) for name in STATISTICS if name not in ("reciprocity", "mutual")],
)
def test_named_statistic_matches_reference_on_observed_and_null_graphs(name, directed):
    groups = sample_groups(directed)
    G = make_union(groups)
    result = nl.cug_test(G, name, "dyads", 1, within="room", seed=1)
    (null_graph,) = collect_null_graphs(G, "dyads", 1)
    null_groups = [
        nx.convert_node_labels_to_integers(
            type(G)(null_graph.subgraph((actor, index) for actor in group))
        )
        for index, group in enumerate(groups)
    ]
    for column, graphs in [("observed", groups), ("mean", null_groups)]:
        expected = compute_reference_statistic(name, graphs)
        if name == "triad_census":
            expected = [expected[triad_type] for triad_type in result.table.index]
        np.testing.assert_allclose(result.table[column], expected)


@pytest.mark.parametrize("given", CONDITIONS, ids=str)
def test_type_one_error_rate_on_groups_of_unequal_density(given):
    p_values = [
        nl.cug_test(
            make_union(sample_groups(True, seed, (8, 12, 10), (0.6, 0.1, 0.3))),
            "transitivity",
            given,
            39,
            within="room",
            seed=seed,
        ).p_value
        for seed in range(40)
    ]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.15
    assert 0.35 < np.mean(p_values) < 0.7


def test_closure_inside_groups_is_detected():
    G = make_union([nx.watts_strogatz_graph(20, 4, 0.1, seed) for seed in range(3)])
    assert nl.cug_test(G, "transitivity", simulations=99, within="room", seed=1).p_greater == 0.01


def test_undeclared_union_is_rejected():
    with pytest.raises(nl.AmbiguousInputError, match="within='room'"):
        nl.cug_test(make_union(sample_groups(True)), "transitivity")


def test_declared_groups_are_the_default():
    G = make_union(sample_groups(True))
    expected = nl.cug_test(G, "transitivity", simulations=20, within="room", seed=1)
    nx.set_node_attributes(G, "room", "netlab_within")
    result = nl.cug_test(G, "transitivity", simulations=20, seed=1)
    assert result.simulated.equals(expected.simulated)
    assert "inside each of 5 groups" in repr(result)


def test_within_false_allows_ties_between_declared_groups():
    G = make_union(sample_groups(True))
    nx.set_node_attributes(G, "room", "netlab_within")
    result = nl.cug_test(G, "components", "edges", 20, within=False, seed=1)
    assert result.simulated.max() < len(SIZES)


def test_actor_limit_applies_to_largest_group():
    G = make_union([nx.path_graph(4)] * 1_300)
    assert nl.cug_test(G, "isolates", "edges", 2, within="room", seed=1).observed == 0
    with pytest.raises(nl.LimitExceededError):
        nl.cug_test(G, "isolates", "edges", 2, within=False)


def test_groups_of_two_are_rejected():
    with pytest.raises(nl.NetlabError, match="largest group of `within`, got 2"):
        nl.cug_test(make_union([nx.path_graph(2)] * 4), "isolates", within="room")
