import networkx as nx

import netlab as nl


def test_growth_early_network_is_subgraph_of_later_network():
    explorer = nl.explore.growth()
    early_graph = explorer.set(arrived=20, preference=2).result
    late_graph = explorer.set(arrived=100).result
    assert nx.utils.edges_equal(early_graph.edges, late_graph.subgraph(range(20)).edges)


def test_growth_preference_increases_centralization():
    explorer = nl.explore.growth()
    preferential_graph = explorer.set(arrived=100, preference=2).result
    uniform_graph = explorer.set(preference=0).result
    assert nl.centralization(preferential_graph) > 5 * nl.centralization(uniform_graph)


def test_centralities_caption_reports_changes_for_first_clicked_actor():
    explorer = nl.explore.centralities(nl.datasets.line(4)).set(toggles=[("D", "A")])
    # The path becomes a cycle, in which half of the geodesics between A and C pass through D.
    assert "D's degree from 1 to 2, betweenness from 0 to 0.5," in explorer.caption
