import networkx as nx
import numpy as np
import pytest
from graphs import parse_weighted_graph
from pytest import approx
from scipy.spatial.distance import cdist, pdist

import netlab as nl

POINTS = np.random.default_rng(1).normal(size=(9, 2))


@pytest.mark.parametrize("method", ["classical", "stress"])
def test_mds_recovers_planar_distances(method):
    coordinates = nl.mds(cdist(POINTS, POINTS), method=method)
    assert pdist(coordinates) == approx(pdist(POINTS), abs=1e-3)


@pytest.mark.parametrize("method", ["classical", "stress"])
def test_mds_is_finite_for_disconnected_network(method):
    distances = nl.geodesics(parse_weighted_graph("ab bc de"))
    assert np.isfinite(nl.mds(distances, method=method)).all(axis=None)


def test_mds_handles_repeated_leading_eigenvalue():
    assert all(nl.mds(nl.geodesics(nx.star_graph(n))).std().min() > 0.1 for n in range(20, 30))
