"""ERGMs of networks with missing dyads."""

from itertools import product

import ergm_cases
import numpy as np
from pytest import approx
from scipy import optimize
from scipy.special import softmax

import netlab as nl

INCOMPLETE_SAMPSON = ergm_cases.load_network("sampson", [1, 6, 12])
HOMOPHILY_FORMULA = "edges + mutual + nodematch('group')"


def test_estimates_match_closed_form_when_half_of_rows_are_missing():
    G = ergm_cases.load_network("sampson", range(0, 18, 2))
    y = nl.to_matrix(G).to_numpy()
    forward_ties = y[np.triu_indices(18, 1)]
    reverse_ties = y.T[np.triu_indices(18, 1)]
    states = np.array(list(product([0, 1], repeat=2)))
    is_compatible = (states[:, :1] != 1 - forward_ties) & (states[:, 1:] != 1 - reverse_ties)

    def compute_loglik(theta):
        return np.log(
            softmax(theta[0] * states.sum(axis=1) + theta[1] * states.prod(axis=1)) @ is_compatible
        ).sum()

    mle = optimize.minimize(lambda theta: -compute_loglik(theta), [-2, 2]).x
    steps = 1e-3 * np.eye(2)
    second_differences = [
        [
            compute_loglik(mle + row_step + column_step)
            - compute_loglik(mle + row_step - column_step)
            - compute_loglik(mle - row_step + column_step)
            + compute_loglik(mle - row_step - column_step)
            for row_step in steps
        ]
        for column_step in steps
    ]
    standard_errors = np.sqrt(np.linalg.inv(np.array(second_differences) / -4e-6).diagonal())
    table = nl.ergm(G, "edges + mutual", seed=1).coefficients
    assert (abs(table["estimate"] - mle) < 0.2 * standard_errors).all()
    assert table["std_error"].tolist() == approx(standard_errors, rel=0.15)


def test_dyad_independent_model_with_missing_dyads_equals_dyad_logit():
    formula = "edges + nodematch('group')"
    fit = nl.ergm(INCOMPLETE_SAMPSON, formula)
    logit = nl.dyad_logit(INCOMPLETE_SAMPSON, formula, standard_errors="independent")
    assert fit.coefficients.to_numpy() == approx(logit.coefficients.to_numpy())
    assert fit.aic == approx(logit.aic) and "AIC" in nl.compare_fits(fit, logit).index
    assert fit.predict().to_numpy() == approx(logit.predict().to_numpy())


def test_nonrespondent_ties_are_predicted_from_reciprocity():
    fit = nl.ergm(INCOMPLETE_SAMPSON, "edges + mutual", seed=1)
    nonrespondent = list(INCOMPLETE_SAMPSON)[1]
    edges, mutual = fit.coefficients["estimate"]
    sender = next(iter(INCOMPLETE_SAMPSON.predecessors(nonrespondent)))
    assert fit.predict().loc[nonrespondent, sender] == approx(1 / (1 + np.exp(-edges - mutual)))
    assert np.mean([H.out_degree(nonrespondent) for H in fit.simulate(50, seed=1)]) > 2


def test_goodness_of_fit_excludes_missing_dyads():
    table = nl.goodness_of_fit(
        nl.ergm(INCOMPLETE_SAMPSON, HOMOPHILY_FORMULA, seed=1), simulations=100, seed=1
    )
    ties = table.loc[("geodesic", 1)]
    assert ties["observed"] == INCOMPLETE_SAMPSON.size() and ties["mean"] == approx(
        INCOMPLETE_SAMPSON.size(), abs=2.5
    )
