import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl


@pytest.mark.parametrize("directed", [False, True])
def test_planted_groups_are_reproducible_with_requested_densities(directed):
    G = nl.planted_groups([150, 100, 200], 0.3, 0.05, directed=directed, seed=1)
    assert nl.density_table(G, "group").to_numpy() == approx(0.05 + 0.25 * np.eye(3), abs=0.015)
    assert (G.is_directed(), nx.number_of_selfloops(G)) == (directed, 0)
    repeated = nl.planted_groups([150, 100, 200], 0.3, 0.05, directed=directed, seed=1)
    assert nx.utils.graphs_equal(G, repeated)
