import networkx as nx

import netlab as nl


def test_logistic_curve_draws_all_curves_at_extreme_settings():
    layers = nl.explore.logistic_curve().set(intercept=4, slope=3).scene.layers
    assert all(len(layer["points"]) for layer in layers if layer["id"].endswith(".curve"))


def test_homophily_caption_reports_separation():
    G = nx.Graph([(0, 1), (2, 3)])
    nx.set_node_attributes(G, {0: 0, 1: 1, 2: 8, 3: 9}, "x")
    caption = nl.explore.homophily(G, "x").caption
    assert "separation" in caption
    assert "levels" not in caption
