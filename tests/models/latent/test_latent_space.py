"""Latent space posteriors, compared with latentnet and with importance sampling."""

import networkx as nx
import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

import netlab as nl

SAMPSON = nl.datasets.sampson()


def test_latent_space_matches_latentnet():
    pooled = nx.compose_all(nl.datasets.sampson(wave=wave) for wave in (1, 2, 3))
    for G, expected in [(pooled, [2.21, 0.44]), (nl.datasets.kapferer(), [1.83, 0.30])]:
        fit = nl.latent_space(G, seed=1)
        assert fit.coefficients.iloc[0, :2].tolist() == approx(expected, abs=0.06)


def test_latent_space_positions_recover_sampson_groups():
    pooled = nx.compose_all(nl.datasets.sampson(wave=wave) for wave in (1, 2, 3))
    positions = nl.latent_space(pooled, seed=1).details["positions"]
    assert nl.agreement(pooled, nl.cluster(points=positions).cut(3), "group") > 0.6


def test_latent_space_positions_reproduce_tie_count_and_loglik():
    # The components can rotate independently.
    G = nx.disjoint_union(nl.datasets.florentine(), nl.datasets.karate())
    fit = nl.latent_space(G, seed=1)
    ties = nx.to_numpy_array(G, weight=None)
    positions = fit.details["positions"]
    dyads = np.triu_indices(len(G), 1)
    probabilities = expit(fit.coefficients.loc["edges", "estimate"] - cdist(positions, positions))[
        dyads
    ]
    assert probabilities.sum() == approx(G.number_of_edges(), rel=0.03)
    assert fit.loglik == approx(stats.bernoulli.logpmf(ties[dyads], probabilities).sum())
    assert fit.loglik > nl.dyad_logit(G, "edges").loglik + 100


@pytest.mark.parametrize("dimensions", [1, 2])
def test_latent_space_matches_importance_sampling_from_prior(dimensions, long_chains):
    G = nx.Graph([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)])
    rng = np.random.default_rng(1)
    draw_count = 400_000
    degrees_of_freedom = np.sqrt(5)
    i, j = np.triu_indices(5, 1)
    variance = (
        degrees_of_freedom
        * 5 ** (2 / dimensions)
        / 8
        / rng.chisquare(degrees_of_freedom, (draw_count, 1, 1))
    )
    positions = np.sqrt(variance) * rng.normal(size=(draw_count, 5, dimensions))
    log_odds = rng.normal(0, 3, (draw_count, 1)) - np.linalg.norm(
        positions[:, i] - positions[:, j], axis=2
    )
    weights = softmax(log_odds @ nx.to_numpy_array(G)[i, j] - np.logaddexp(0, log_odds).sum(axis=1))
    fit = nl.latent_space(G, dimensions=dimensions, seed=1)
    assert fit.predict().to_numpy()[i, j] == approx(weights @ expit(log_odds), abs=0.035)


def test_latent_space_in_one_dimension_mixes_between_modes():
    fits = [nl.latent_space(SAMPSON, dimensions=1, seed=seed) for seed in range(3)]
    assert all(fit.converged for fit in fits)
    assert np.ptp([fit.predict() for fit in fits], axis=0).max() < 0.1
