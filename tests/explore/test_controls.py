import networkx as nx
import pytest

import netlab as nl


def test_actor_selection_rejects_boolean_mask():
    explorer = nl.explore.outbreak(nx.path_graph(3))
    with pytest.raises(nl.NetlabError, match="got a mask"):
        explorer.set(starters=[False, False, True])


def test_actor_selection_rejects_scalar():
    explorer = nl.explore.outbreak(nl.datasets.line(7), ["A"])
    with pytest.raises(nl.NetlabError, match="a list of actors"):
        explorer.set(starters=3)


def test_selector_rejects_unknown_initial_value():
    with pytest.raises(nl.NetlabError, match="'Level' must be one of 1, 2, got 3"):
        nl.explore.slider("Level", [1, 2], 3)


def test_selector_rejects_empty_options():
    with pytest.raises(nl.NetlabError, match="'Level' has no options"):
        nl.explore.choice("Level", [])
