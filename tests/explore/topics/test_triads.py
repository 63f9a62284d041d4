import networkx as nx
import numpy as np
import pytest

import netlab as nl

BUSINESS = nl.datasets.florentine("business")
MARRIAGE = nl.datasets.florentine("marriage")


def test_nulls_drawn_graph_matches_simulated_statistic():
    explorer = nl.explore.nulls(BUSINESS).set(kept="degrees", shown=7)
    ties = next(layer for layer in explorer.scene.layers if layer["id"] == "1.ties")
    drawn_graph = nx.Graph(zip(ties["source"], ties["target"], strict=True))
    assert nx.transitivity(drawn_graph) == pytest.approx(explorer.result.simulated[6])


def test_shuffle_actor_permutation_gives_isomorphic_graph():
    original = nx.Graph(MARRIAGE.edges)
    permuted = nx.Graph(nl.explore.shuffle(BUSINESS, MARRIAGE).set(count=3).result)
    assert nx.is_isomorphic(permuted, original)
    assert not nx.utils.edges_equal(permuted.edges, original.edges)


def test_shuffle_caption_reports_permuted_correlation():
    explorer = nl.explore.shuffle(BUSINESS, MARRIAGE).set(count=3)
    permuted = nx.Graph(explorer.result)
    permuted.add_nodes_from(BUSINESS)
    cells = [nx.to_numpy_array(G, list(BUSINESS))[np.tri(16) == 0] for G in (BUSINESS, permuted)]
    assert f"gives {np.corrcoef(cells)[0, 1]:z.2f}." in explorer.caption


def test_shuffle_dyad_permutation_preserves_only_tie_count():
    permuted = nx.Graph(nl.explore.shuffle(BUSINESS, MARRIAGE).set(count=3, what="pairs").result)
    assert permuted.number_of_edges() == 20
    assert not nx.is_isomorphic(permuted, nx.Graph(MARRIAGE.edges))


@pytest.mark.parametrize(
    ("other", "expected_message"),
    [
        (nx.path_graph(4), "same actors.* 3"),
        (nx.path_graph(3, nx.DiGraph), "only `other` is directed"),
        (nx.complete_graph(3), "`other` is empty or complete"),
    ],
)
def test_shuffle_rejects_incompatible_network(other, expected_message):
    with pytest.raises(nl.NetlabError, match=expected_message):
        nl.explore.shuffle(nx.path_graph(3), other)
