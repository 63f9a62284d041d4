"""The interface that every fitted tie model provides."""

import pickle

import pytest
from pytest import approx

import netlab as nl

SAMPSON = nl.datasets.sampson()


@pytest.fixture(
    scope="module",
    params=[nl.dyad_logit, nl.p1, nl.p2, nl.ame, nl.latent_space, nl.cross_nested_poisson],
)
def estimator(request):
    return request.param


@pytest.fixture(scope="module")
def unpickled_fit(estimator):
    arguments = [] if estimator is nl.p1 else ["edges + nodematch('group')"]
    return pickle.loads(pickle.dumps(estimator(SAMPSON, *arguments, seed=1)))


def test_fit_predictions_match_tie_count_and_simulations(unpickled_fit):
    expected = unpickled_fit.predict()
    assert expected.sum(axis=None) == approx(56, rel=0.06)
    mean = sum(nl.to_matrix(G) for G in unpickled_fit.simulate(300, seed=1)) / 300
    assert abs(mean - expected).max(axis=None) < 0.16


def test_fit_pickle_keeps_only_attributes_in_formula(unpickled_fit, estimator):
    expected = {} if estimator is nl.p1 else {"group": "Loyal"}
    assert unpickled_fit.simulate(seed=1).nodes["Peter"] == expected


def test_fit_terms_appear_in_comparison_table_and_coefficient_plot(unpickled_fit):
    assert "edges" in nl.compare_fits(unpickled_fit, unpickled_fit).index
    assert nl.plot.coefficients(unpickled_fit).get_yticklabels()[0].get_text() == "edges"


def test_fit_goodness_of_fit_covers_all_actors_and_dyads(unpickled_fit):
    statistics = ["moments", "degree", "geodesic"]
    table = nl.goodness_of_fit(unpickled_fit, statistics, simulations=20, seed=1)
    assert table.loc["in-degree", "observed"].sum() == 18
    assert table.loc["geodesic", "mean"].sum() == approx(18 * 17)
    assert len(nl.plot.goodness_of_fit(table).figure.axes) == 4
