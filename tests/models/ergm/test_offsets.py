"""Offset terms and infinite estimates."""

import networkx as nx
import numpy as np
from pytest import approx

import netlab as nl

FLORENTINE = nl.datasets.florentine()
SAMPSON = nl.datasets.sampson()


def test_loglik_with_dependent_offset_matches_closed_form():
    fit = nl.ergm(SAMPSON, "edges + offset(mutual)", offset_coef=1, seed=1)
    edges = fit.coefficients.at["edges", "estimate"]
    expected = 56 * edges + 15 - 153 * np.log(1 + 2 * np.exp(edges) + np.exp(2 * edges + 1))
    assert fit.loglik == approx(expected, abs=0.2)


def test_infinite_estimates_fix_their_dyads():
    y = nl.to_matrix(FLORENTINE)
    categories = dict.fromkeys(y, "rest") | {
        "Pucci": "alone",
        "Acciaiuoli": "apart",
        "Pazzi": "apart",
    }
    categories |= {"Bischeri": "close", "Peruzzi": "close"}
    options = {"formula": "edges + nodematch('k', diff=TRUE)", "covariates": {"k": categories}}
    fit = nl.ergm(FLORENTINE, **options)
    estimates = fit.coefficients["estimate"]
    remaining_actors = [actor for actor in y if categories[actor] == "rest"]
    assert estimates.iloc[1:4].tolist() == [-np.inf, -np.inf, np.inf]
    between_tie_count = 19 - y.loc[remaining_actors, remaining_actors].sum().sum() / 2
    assert estimates["edges"] == approx(
        np.log(between_tie_count / (120 - 55 - 2 - between_tie_count))
    )
    assert fit.predict().loc["Bischeri", "Peruzzi"] == 1
    simulated = nl.simulate_ergm(FLORENTINE, coefficients=estimates, size=30, seed=1, **options)
    for H in [*fit.simulate(30, seed=1), *simulated]:
        assert H.has_edge("Bischeri", "Peruzzi") and not H.has_edge("Acciaiuoli", "Pazzi")


def test_fit_without_mutual_dyads_matches_closed_form():
    fit = nl.ergm(nx.path_graph(8, nx.DiGraph), "edges + mutual", seed=1)
    edges, mutual = fit.coefficients["estimate"]
    assert mutual == -np.inf and edges == approx(np.log(7 / 2 / 21), abs=0.07)
    assert fit.loglik == approx(7 * np.log(1 / 8) + 21 * np.log(3 / 4), abs=0.15)


def test_offset_at_mle_leaves_other_estimates_unchanged():
    estimates = nl.ergm(FLORENTINE, "edges + nodecov('wealth')").coefficients["estimate"]
    fit = nl.ergm(FLORENTINE, "offset(edges) + nodecov('wealth')", offset_coef=estimates["edges"])
    assert fit.coefficients["estimate"].tolist() == approx(estimates.tolist())


def test_mcmle_converges_with_offset_intercept():
    assert nl.ergm(FLORENTINE, "offset(edges) + triangle", offset_coef=[-1.67], seed=1).converged


def test_negative_infinite_offset_excludes_dyads():
    forbidden = nx.Graph([("Pucci", other) for other in FLORENTINE if other != "Pucci"])
    formula = "edges + offset(edgecov('forbidden'))"
    fit = nl.ergm(FLORENTINE, formula, offset_coef=-np.inf, covariates={"forbidden": forbidden})
    assert fit.coefficients.at["edges", "estimate"] == approx(np.log(20 / 85))
