import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl

POINTS = np.random.default_rng(1).normal(size=(9, 2))


@pytest.mark.parametrize("function", [nl.cluster, nl.mds])
@pytest.mark.parametrize(
    ("distances", "message"),
    [
        (nl.clique_overlap(nx.complete_graph(3)), "to_distances"),
        (nl.geodesics(nl.datasets.knoke()), "symmetrize"),
        (nx.path_graph(3), "geodesics"),
        (POINTS, "points="),
        (pd.DataFrame([[0, None], [None, 0]]), "missing"),
    ],
)
def test_invalid_distances_raise(function, distances, message):
    with pytest.raises(nl.NetlabError, match=message):
        function(distances)
