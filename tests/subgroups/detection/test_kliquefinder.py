import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph
from pytest import approx

import netlab as nl
from netlab.numerics.rewiring import rewire_matrix


def test_kliquefinder_recovers_blue_eye_hip_groups():
    result = nl.kliquefinder(nl.datasets.blue_eye_hip(), seed=1)
    assert result == [{1, 2, 13, 14, 15}, {3, 10, 11, 12}, set(range(4, 10))]
    assert (result.score, result.details["theta"]) == approx((27.70, np.log(27.70) / 2), abs=5e-3)


@pytest.mark.parametrize("directed", [False, True])
def test_kliquefinder_p_value_separates_planted_from_random_graphs(directed):
    def compute_p_value(G):
        return nl.kliquefinder(G, simulations=19, seed=1).details["p_value"]

    assert compute_p_value(nl.planted_groups([15] * 4, 0.5, 0.1, directed=directed, seed=1)) == 0.05
    null_p_values = [
        compute_p_value(make_random_graph(seed, 25, 0.2, directed)) for seed in range(20)
    ]
    assert 0.3 < np.mean(null_p_values) < 0.75


def test_rewiring_preserves_dyad_type_degrees_and_strengths():
    rng = np.random.default_rng(1)
    activity = rng.lognormal(0, 0.6, 40)
    counts = rng.poisson(0.5 * np.outer(activity, activity)) * (1 - np.eye(40))
    shuffled = rewire_matrix(counts, rng)
    for select_dyads in (lambda x: (x > 0) & (x.T > 0), lambda x: (x > 0) & (x.T == 0)):
        for axis in (0, 1):
            assert np.array_equal(select_dyads(shuffled).sum(axis), select_dyads(counts).sum(axis))
        assert (select_dyads(shuffled) & select_dyads(counts)).sum() < 0.7 * select_dyads(
            counts
        ).sum()
    assert np.array_equal(np.sort(shuffled, None), np.sort(counts, None))
    for axis in (0, 1):
        assert np.abs(shuffled.sum(axis) - counts.sum(axis)).mean() < 0.5


def test_kliquefinder_p_value_is_unaffected_by_reciprocation():
    G = nx.gnp_random_graph(40, 0.12, seed=1)
    undirected, directed = (
        nl.kliquefinder(H, seed=1).details["p_value"] for H in (G, G.to_directed())
    )
    assert undirected == directed > 0.2


@pytest.mark.parametrize("null_model", ["reciprocity", "activity"])
def test_kliquefinder_type_i_error_is_nominal(null_model):
    rng = np.random.default_rng(3)
    p_values = []
    for _ in range(20):
        if null_model == "reciprocity":
            ties = rng.random((30, 30)) < 0.1
            ties = 1 * (ties | (ties.T & (rng.random((30, 30)) < 0.3)))
        else:
            activity = rng.lognormal(0, 0.7, 30)
            ties = rng.poisson(0.3 * np.outer(activity, activity))
        p_values.append(nl.kliquefinder(ties, simulations=19, seed=1).details["p_value"])
    assert sum(p <= 0.05 for p in p_values) <= 3 and 0.35 < np.mean(p_values) < 0.7
