import networkx as nx
import pytest
from explorer_helpers import (
    list_corner_settings,
    simulate_clicks,
)
from graphs import SPECIAL_CHARACTER_NAMES

import netlab as nl

TWO_MODE_EXPLORERS = [nl.explore.duality, nl.explore.backbone]


def test_backbone_attention_rule_matches_newman_weights():
    G = nl.datasets.old_south(first_names=True)
    projection = nx.bipartite.collaboration_weighted_projected_graph(G, list(G)[:18])
    expected_ties = sorted(projection.edges, key=lambda tie: -projection.edges[tie]["weight"])[:3]
    backbone = nl.explore.backbone(G).set(rule="attention", kept=3).result
    assert nx.utils.edges_equal(backbone.edges, expected_ties)


@pytest.mark.parametrize("create_explorer", TWO_MODE_EXPLORERS)
def test_special_characters_weights_and_isolates_are_accepted(create_explorer):
    names = SPECIAL_CHARACTER_NAMES
    G = nx.Graph()
    G.add_nodes_from((name, {"bipartite": index % 2}) for index, name in enumerate(names))
    G.add_weighted_edges_from((names[i], names[j], 3) for i, j in [(0, 1), (2, 1), (4, 3)])
    explorer = create_explorer(G)
    assert explorer.result.has_edge(names[0], names[2])
    for _ in simulate_clicks(explorer):
        assert explorer.error is None
    for settings in list_corner_settings(explorer):
        assert explorer.set(**settings).error is None


@pytest.mark.parametrize("create_explorer", TWO_MODE_EXPLORERS)
def test_one_mode_network_is_rejected(create_explorer):
    with pytest.raises(nl.NetlabError, match="`G` to be two-mode"):
        create_explorer(nl.datasets.florentine())
