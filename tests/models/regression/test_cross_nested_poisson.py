"""`cross_nested_poisson`, compared with lme4's glmer and with simulations."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import netlab as nl

R_RESULTS = json.loads((Path(__file__).parents[1] / "r_numbers.json").read_text())


def get_column(fit, name="estimate"):
    return fit.coefficients[name].tolist()


def test_poisson_matches_glmer():
    formula = "edges + edgecov('close') * nodeocov('identification')"
    fit = nl.cross_nested_poisson(
        nl.datasets.teachers(), formula, covariates={"close": nl.datasets.teachers("close")}
    )
    assert get_column(fit) == approx(R_RESULTS["glmer"]["estimates"], abs=5e-4)
    assert get_column(fit, "std_error") == approx(R_RESULTS["glmer"]["errors"], rel=0.02)
    assert fit.variances["estimate"].tolist() == approx(R_RESULTS["glmer"]["variances"], abs=5e-4)
    assert (fit.loglik, fit.converged) == (approx(R_RESULTS["glmer"]["loglik"], abs=0.05), True)
    true_values = np.array([-1, 2, 0.5, -0.4])
    assert (fit.coefficients["lower"] < true_values).all() and (
        true_values < fit.coefficients["upper"]
    ).all()


def test_poisson_standard_errors_are_calibrated_for_overdispersed_reciprocal_counts():
    rng = np.random.default_rng(1)
    rows = []
    for _ in range(80):
        dyad_effects = np.triu(rng.gamma(0.5, 2, (24, 24)), 1)
        activity = rng.lognormal(0, 0.7, 24)
        counts = rng.poisson(np.outer(activity, activity) * (dyad_effects + dyad_effects.T))
        covariates = {"g": dict(enumerate([0, 1] * 12)), "x": dict(enumerate(rng.normal(size=24)))}
        formula = "edges + nodematch('g') + nodecov('x')"
        rows.append(
            nl.cross_nested_poisson(counts, formula, covariates=covariates).coefficients["z"]
        )
    assert np.std(rows, axis=0)[1:] == approx([1, 1], abs=0.2)


def test_poisson_converges_with_zero_actor_variance():
    counts = np.random.default_rng(3).poisson(2, (15, 15))
    fit = nl.cross_nested_poisson(counts, "edges")
    assert fit.converged and (fit.variances["lower"] == 0).all()
    assert get_column(fit) == approx([np.log(2)], abs=0.15)


def test_poisson_rejects_fractional_counts():
    counts = np.random.default_rng(3).poisson(2, (15, 15))
    with pytest.raises(nl.NetlabError, match="integer counts"):
        nl.cross_nested_poisson(counts / 3, "edges")
