import networkx as nx
import numpy as np
from graphs import parse_weighted_graph

import netlab as nl

KNOKE, MONEY = (
    nx.convert_node_labels_to_integers(nl.datasets.knoke(r), 1) for r in ("information", "money")
)


def test_concor_reproduces_published_knoke_classes():
    expected = [{1, 4}, {2, 5, 7}, {3, 8, 9}, {6, 10}]
    result = nl.concor([KNOKE, MONEY])
    assert list(result) == expected
    assert result.tree.cut(2) == nl.concor([KNOKE, MONEY], 1)
    assert np.abs(result.details["iterations"][-1]).min(axis=None) > 0.999


def test_concor_separates_isolates():
    G = parse_weighted_graph("ac ad bc bd", nx.DiGraph)
    G.add_node("e")
    assert nl.concor(G) == [set("ab"), set("cd"), set("e")]


def test_concor_does_not_split_structurally_equivalent_actors():
    for class_count in (3, 4, 5):
        multipartite = nx.complete_multipartite_graph(*[3] * class_count)
        assert nl.concor(multipartite, 6) == nl.structural_equivalence(multipartite)
