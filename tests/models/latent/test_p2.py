"""p2 posteriors, compared with R's dyads."""

import numpy as np
from pytest import approx

import netlab as nl

SAMPSON = nl.datasets.sampson()


def get_posterior_means(fit):
    return [*fit.coefficients["estimate"], *fit.variances["estimate"]]


def test_p2_matches_r_dyads_package(long_chains):
    fit = nl.p2(SAMPSON, "edges", seed=1)
    assert get_posterior_means(fit) == approx([-2.36, 2.52, 0.23, -0.12, 0.45], abs=0.04)
    assert fit.coefficients["std_error"].tolist() == approx([0.29, 0.53], abs=0.02)


def test_p2_fits_every_covariate_type_with_missing_dyads():
    matrix = nl.to_matrix(SAMPSON).astype(float)
    matrix.loc["Peter"] = np.nan
    formula = "edges + mutual * nodematch('g') + nodeocov('c') + nodeicov('c')"
    covariates = {
        "g": dict(SAMPSON.nodes(data="group")),
        "c": dict(SAMPSON.nodes(data="cloisterville")),
    }
    fit = nl.p2(matrix, formula, covariates=covariates, seed=1)
    assert list(fit.coefficients.index)[2:4] == ["nodematch.g", "mutual:nodematch.g"]
    assert fit.converged and fit.coefficients.loc["nodematch.g", "lower"] > 0
