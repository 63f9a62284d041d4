"""ERGMs with a constrained sample space."""

import pickle

import pytest
from pytest import approx

import netlab as nl

FLORENTINE = nl.datasets.florentine()
SAMPSON = nl.datasets.sampson()
HOMOPHILY_FORMULA = "edges + mutual + nodematch('group')"


@pytest.fixture(scope="module")
def constrained_fit():
    """A fit with fixed out-degrees, after a pickle round trip."""
    fit = nl.ergm(SAMPSON, HOMOPHILY_FORMULA, constraints="odegrees", seed=1)
    return pickle.loads(pickle.dumps(fit))


def test_goodness_of_fit_preserves_constraint(constrained_fit):
    table = nl.goodness_of_fit(constrained_fit, "degree", simulations=20, seed=1).loc["out-degree"]
    assert (table["lower"] == table["observed"]).all()
    assert (table["upper"] == table["observed"]).all()


def test_predictions_sum_to_fixed_out_degrees(constrained_fit):
    assert constrained_fit.predict().sum(axis=1).to_dict() == approx(dict(SAMPSON.out_degree))


def test_pickle_contains_no_sampler_classes(constrained_fit):
    pickled = pickle.dumps(constrained_fit)
    assert b"ChainState" not in pickled and b"TermTable" not in pickled


def test_compare_fits_omits_aic_for_different_constraints(constrained_fit):
    unconstrained_fit = nl.ergm(SAMPSON, HOMOPHILY_FORMULA, seed=1)
    assert "AIC" not in nl.compare_fits(constrained_fit, unconstrained_fit).index


def test_out_degree_constraint_omits_constant_terms():
    formula = f"{HOMOPHILY_FORMULA} + nodeofactor('group') + ostar(2)"
    fit = nl.ergm(SAMPSON, formula, constraints="~odegrees", seed=1)
    assert list(fit.coefficients.index) == ["mutual", "nodematch.group"]
    assert "ostar2" in repr(fit)


def test_degree_constraint_omits_nodecov():
    fit = nl.ergm(
        FLORENTINE, "nodecov('wealth') + absdiff('wealth')", constraints="degrees", seed=1
    )
    assert list(fit.coefficients.index) == ["absdiff.wealth"]
