import networkx as nx
import numpy as np
import pytest

import netlab as nl


@pytest.mark.parametrize("method", ["distance", "spring", "circle", "random", "layers"])
def test_layout_is_deterministic_with_distinct_positions(method):
    G = nx.disjoint_union(nx.star_graph(5), nx.empty_graph(3))
    positions = nl.plot.layout(G, method)
    assert positions == nl.plot.layout(G, method)
    assert len(np.unique(np.round(list(positions.values()), 3), axis=0)) == len(G)


@pytest.mark.parametrize("position", [1, "ab", (0,), (np.nan, 0), None])
def test_invalid_position_raises(position):
    with pytest.raises(nl.NetlabError, match="`pos` must have two finite numbers.* for 'B'"):
        nl.plot.network(nl.datasets.line(2), pos={"A": (0, 0, 0), "B": position})
