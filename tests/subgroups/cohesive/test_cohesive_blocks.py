from itertools import combinations

import igraph
import networkx as nx
import pytest

import netlab as nl


def get_cohesion_by_block(blocks):
    return dict(zip(blocks, blocks.details["cohesion"], strict=True))


def test_cohesive_blocks_match_igraph_on_florentine_business():
    G = nl.datasets.florentine("business")
    expected = igraph.Graph.from_networkx(G).cohesive_blocks()
    result = nl.cohesive_blocks(G)
    sets = [frozenset(result.actors[index] for index in block) for block in expected]
    assert get_cohesion_by_block(result) == dict(zip(sets, expected.cohesions(), strict=True))
    assert result.details["embeddedness"].tolist() == expected.max_cohesions()
    for block, parent in result.details["parent"].dropna().items():
        assert result[parent] == sets[expected.parent(sets.index(result[block]))]


def test_cohesive_blocks_match_networkx_k_components():
    G = nl.datasets.karate()
    levels = sorted(nx.k_components(G).items())
    assert get_cohesion_by_block(nl.cohesive_blocks(G)) == {
        frozenset(s): k for k, sets in levels for s in sets
    }


@pytest.mark.parametrize("seed", range(8))
def test_cohesive_blocks_match_brute_force(seed):
    G = nx.gnp_random_graph(9, 0.25 + seed / 20, seed=seed)
    graph = igraph.Graph.from_networkx(G)
    cohesion = {
        frozenset(members): graph.induced_subgraph(members).vertex_connectivity()
        for subset_size in range(2, 10)
        for members in combinations(G, subset_size)
    }
    maximal = {
        block: k
        for block, k in cohesion.items()
        if not any(
            block < other and other_cohesion >= k for other, other_cohesion in cohesion.items()
        )
    }
    assert get_cohesion_by_block(nl.cohesive_blocks(G)) == maximal


def test_cohesive_blocks_include_block_missed_by_igraph():
    G = nx.gnp_random_graph(18, 0.2, seed=36)
    block = frozenset([1, 3, 4, 6, 7, 9, 13, 17])
    assert get_cohesion_by_block(nl.cohesive_blocks(G))[block] == nx.node_connectivity(
        G.subgraph(block)
    )
