import networkx as nx

import netlab as nl


def test_lost_respondents_drops_outgoing_ties_of_nonrespondents():
    G = nx.DiGraph(map(tuple, ["ab", "ba", "bc", "ca"]))
    explorer = nl.explore.lost_respondents(G).set(missing=["a"], measure="in_degree", reported=True)
    assert explorer.result["in_degree"].to_dict() == {"a": 2, "b": 0, "c": 1}
