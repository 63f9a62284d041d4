"""The ALAAM, against enumeration and reference values."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize
from scipy.special import logsumexp

import netlab as nl

FAMILIES = nx.florentine_families_graph()
ATTRIBUTED_FAMILIES = [
    "Barbadori",
    "Bischeri",
    "Lamberteschi",
    "Medici",
    "Pazzi",
    "Peruzzi",
    "Strozzi",
    "Tornabuoni",
]
ATTRIBUTE = {family: family in ATTRIBUTED_FAMILIES for family in FAMILIES}


@pytest.mark.parametrize("max_enumerated", [18, 0])
def test_fit_matches_reference_values(max_enumerated, monkeypatch):
    monkeypatch.setattr("netlab.models.influence.alaam.MAX_ENUMERATED_ACTORS", max_enumerated)
    fit = nl.alaam(FAMILIES, ATTRIBUTE, seed=1)
    tolerance = 1e-4 if max_enumerated else 0.17
    assert fit.details["statistics"].tolist() == [8, 23, 5]
    assert fit.coefficients["estimate"].tolist() == approx(
        [-0.3664, 1.1892, -1.6463], abs=tolerance
    )
    assert fit.coefficients["std_error"].tolist() == approx([1.0796, 0.8487, 1.1728], abs=tolerance)
    assert fit.loglik == approx(-8.9707, abs=tolerance)
    simulated = [nl.JointModel.statistics(G)["attributed"] for G in fit.simulate(400, seed=1)]
    assert np.mean(simulated) == approx(8, abs=0.35)


def test_fit_recovers_coefficients_with_covariate():
    G = nx.gnm_random_graph(400, 800, seed=1)
    covariates = {"x": dict(enumerate(np.random.default_rng(1).normal(size=400)))}
    fit = nl.alaam(
        nl.simulate_alaam(G, [-1, -0.2, 0.6, 0.5], covariates=covariates, seed=1),
        "attributed",
        covariates=covariates,
        seed=1,
    )
    assert (
        abs(fit.coefficients["estimate"] - [-1, -0.2, 0.6, 0.5]) < 3 * fit.coefficients["std_error"]
    ).all()


def test_contagion_at_boundary_raises():
    with pytest.raises(nl.NetlabError, match="contagion"):
        nl.alaam(
            FAMILIES, {family: family in ("Medici", "Strozzi", "Pazzi") for family in FAMILIES}
        )


def test_non_binary_attribute_raises():
    with pytest.raises(nl.NetlabError, match="0 or 1"):
        nl.alaam(nl.datasets.karate(), "club")


def test_network_without_ties_raises():
    with pytest.raises(nl.NetlabError, match="alaam requires at least one tie"):
        nl.alaam(nx.empty_graph(8), {actor: actor % 2 for actor in range(8)})


@pytest.mark.parametrize("max_enumerated", [18, 0])
def test_directed_alaam_matches_enumeration(max_enumerated, monkeypatch):
    monkeypatch.setattr("netlab.models.influence.alaam.MAX_ENUMERATED_ACTORS", max_enumerated)
    y = nx.to_numpy_array(nx.gnp_random_graph(12, 0.3, seed=2, directed=True))
    attribute = np.arange(12) % 2
    z = np.array(list(product([0, 1], repeat=12)))

    def compute_statistics(z):
        return np.stack([z.sum(-1), z @ y.sum(1), z @ y.sum(0), (z @ y * z).sum(-1)], axis=-1)

    differences = compute_statistics(z) - compute_statistics(attribute)
    optimum = optimize.minimize(lambda theta: logsumexp(differences @ theta), np.zeros(4))
    fit = nl.alaam(y, dict(enumerate(attribute)), seed=1)
    table = fit.coefficients
    assert list(table.index) == ["density", "sender", "receiver", "contagion"]
    assert (
        abs(table["estimate"] - optimum.x)
        < (0.001 if max_enumerated else 0.15) * table["std_error"]
    ).all()
    assert fit.loglik == approx(-optimum.fun, abs=0.1)
    simulated = nl.simulate_alaam(y, optimum.x, 500, seed=1)
    counts = compute_statistics(
        np.array([[value for _, value in G.nodes(data="attributed")] for G in simulated])
    )
    assert (
        abs(counts.mean(axis=0) - compute_statistics(attribute)) < 4 * counts.std(axis=0) / 500**0.5
    ).all()


def test_sender_term_is_omitted_for_constant_out_degree():
    G = nx.DiGraph((i, (i + step) % 16) for i in range(16) for step in (1, 2 + i % 3, 5 + i % 7))
    fit = nl.alaam(G, {actor: actor % 5 < 2 for actor in G})
    assert list(fit.coefficients.index) == ["density", "receiver", "contagion"]
    assert "sender is left out" in repr(fit)


def test_simulation_is_aperiodic_when_every_toggle_is_accepted():
    graphs = nl.simulate_alaam(nl.datasets.line(4), [0, 0, 0], 2_000, seed=1)
    counts = [sum(z for _, z in G.nodes(data="attributed")) for G in graphs]
    assert np.bincount(counts) / 2_000 == approx(np.array([1, 4, 6, 4, 1]) / 16, abs=0.035)


def test_factor_covariate_equals_its_indicator():
    H = nx.path_graph(12)
    attribute = dict(enumerate([1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0]))
    sex = pd.Series(list("fmfmmffmffmm"))
    factor_table, indicator_table = (
        nl.alaam(H, attribute, covariates=covariates).coefficients
        for covariates in ({"sex": sex}, {"sex.m": 1 * (sex == "m")})
    )
    pd.testing.assert_frame_equal(factor_table, indicator_table)
