import numpy as np
from pytest import approx

import netlab as nl

KARATE = nl.datasets.karate()


def test_rnm_rounds_are_neighbourhood_means():
    for include_self in (True, False):
        iterates = nl.rnm_rounds(KARATE, 2, include_self=include_self, seed=1)
        neighbors = [*KARATE[0], *[0] * include_self]
        assert iterates[2].loc[0].tolist() == approx(iterates[1].loc[neighbors].mean().tolist())


def test_rnm_values_equal_last_round():
    assert np.array_equal(
        nl.rnm(KARATE, seed=1).details["values"], nl.rnm_rounds(KARATE, seed=1)[-1]
    )


def test_rnm_recovers_groups_with_kmeans_approximation(monkeypatch):
    monkeypatch.setattr("netlab.clustering.ward.MAX_EXACT_POINTS", 100)
    G = nl.planted_groups([60] * 10, 0.3, 0.002, seed=1)
    assert nl.agreement(G, nl.rnm(G, seed=1), "group") == 1
