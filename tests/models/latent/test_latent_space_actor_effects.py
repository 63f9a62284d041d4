"""Sender and receiver random effects in the latent space model."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

import netlab as nl

MONKS = nl.datasets.sampson()
FORMULA = "edges + nodematch('group')"


@pytest.fixture(scope="module")
def monks_fit():
    return nl.latent_space(MONKS, FORMULA, seed=1)


@pytest.mark.parametrize("directed", [True, False])
def test_default_standard_error_of_actor_covariate_allows_for_unequal_activity(directed):
    actor_count = 30
    rng = np.random.default_rng(1)
    activity = rng.normal(size=actor_count)
    covariate = rng.normal(size=actor_count)
    ties = rng.logistic(size=(actor_count, actor_count)) < np.add.outer(activity, activity) - 1
    if not directed:
        ties = np.triu(ties) | np.triu(ties).T
    fit = nl.latent_space(
        ties, "edges + nodecov('x')", covariates={"x": pd.Series(covariate)}, seed=1
    )
    # Even a regression on the true activities has this standard error.
    expected = stats.linregress(covariate, activity).stderr
    assert 0.9 * expected < fit.coefficients.loc["nodecov.x", "std_error"] < 1.5 * expected


@pytest.mark.parametrize("directed", [True, False])
def test_posterior_matches_importance_sampling_from_prior(directed):
    actor_count = 4
    draw_count = 1_000_000  # The directed case has an effective sample size of about 5,000.
    rng = np.random.default_rng(1)
    G = nx.DiGraph([(0, 1), (0, 2), (0, 3), (1, 2), (2, 1)])
    G = G if directed else G.to_undirected()
    mask = ~np.eye(actor_count, dtype=bool)
    senders, receivers = (mask if directed else np.triu(mask)).nonzero()

    position_df = np.sqrt(actor_count)
    variances = position_df * actor_count / 8 / rng.chisquare(position_df, (draw_count, 1, 1))
    z = np.sqrt(variances) * rng.normal(size=(draw_count, actor_count, 2))
    covariances = stats.invwishart.rvs(3, np.eye(2), draw_count, rng)
    effects = np.linalg.cholesky(covariances) @ rng.normal(size=(draw_count, 2, actor_count))
    log_odds = rng.normal(0, 3, (draw_count, 1))
    log_odds = log_odds - np.linalg.norm(z[:, senders] - z[:, receivers], axis=2)
    log_odds += effects[:, 0, senders] + effects[:, int(directed), receivers]
    ties = nx.to_numpy_array(G)[senders, receivers]
    if directed:
        reciprocity = rng.normal(0, 3, (draw_count, 1))
        reverse_indices = np.lexsort((senders, receivers))
        odds = np.exp(log_odds.clip(-100, 100))
        mutual_odds = odds * odds[:, reverse_indices] * np.exp(reciprocity)
        normalizers = 1 + odds + odds[:, reverse_indices] + mutual_odds
        probabilities = (odds + mutual_odds) / normalizers
        # Each dyad appears twice among the ordered pairs.
        dyad_terms = reciprocity * ties * ties[reverse_indices] - np.log(normalizers)
        weights = softmax(np.log(odds) @ ties + dyad_terms.sum(axis=1) / 2)
    else:
        probabilities = expit(log_odds)
        weights = softmax(log_odds @ ties - np.logaddexp(0, log_odds).sum(axis=1))

    # One fit's Monte Carlo error is too close to the tolerance.
    fits = [nl.latent_space(G, actor_effects=True, seed=seed) for seed in range(6)]
    predictions = [fit.predict().to_numpy()[senders, receivers] for fit in fits]
    assert np.mean(predictions, axis=0) == approx(weights @ probabilities, abs=0.05)
    log_variances = [np.log(fit.draws["sender"]).mean() for fit in fits]
    assert np.mean(log_variances) == approx(weights @ np.log(covariances[:, 0, 0]), abs=0.15)


def test_directed_fit_reports_effect_covariance_and_reciprocity(monks_fit):
    expected = ["positions", "sender", "covariance", "receiver", "reciprocity"]
    assert list(monks_fit.variances.index) == expected


def test_undirected_fit_has_one_effect_per_actor():
    fit = nl.latent_space(nl.datasets.florentine(), "edges + nodecov('wealth')", seed=1)
    assert fit.converged
    assert list(fit.variances.index) == ["positions", "sender"]
    assert fit.actors["sender"].tolist() == fit.actors["receiver"].tolist()


def test_receiver_effects_follow_in_degrees(monks_fit):
    assert monks_fit.actors["receiver"].corr(pd.Series(dict(MONKS.in_degree))) > 0.9


def test_loglik_includes_actor_effects(monks_fit):
    groups = [group for _, group in MONKS.nodes(data="group")]
    intercept, homophily = monks_fit.coefficients["estimate"]
    log_odds = intercept + homophily * np.equal.outer(groups, groups)
    log_odds += np.add.outer(*monks_fit.actors[["sender", "receiver"]].to_numpy().T)
    log_odds -= cdist(monks_fit.positions, monks_fit.positions)
    reciprocity = monks_fit.variances.loc["reciprocity", "estimate"]
    ties = nx.to_numpy_array(MONKS, weight=None)
    odds = np.exp(log_odds)
    normalizers = 1 + odds + odds.T + odds * odds.T * np.exp(reciprocity)
    numerators = odds**ties * odds.T**ties.T * np.exp(reciprocity * ties * ties.T)
    expected = np.triu(np.log(numerators / normalizers), 1).sum()
    assert monks_fit.loglik == approx(expected, abs=0.5)


def test_simulations_reproduce_reciprocity_that_distance_cannot_explain():
    G = nx.gnp_random_graph(24, 0.25, seed=1).to_directed()
    G.remove_edges_from(list(G.edges)[::10])
    graphs = nl.latent_space(G, actor_effects=True, seed=1).simulate(50, seed=1)
    simulated = np.mean([nx.reciprocity(graph) for graph in graphs])
    assert simulated == approx(nx.reciprocity(G), abs=0.05)


def test_simulated_in_degrees_match_predictions(monks_fit):
    graphs = monks_fit.simulate(300, seed=1)
    in_degrees = np.mean([[graph.in_degree[monk] for monk in MONKS] for graph in graphs], axis=0)
    assert in_degrees == approx(monks_fit.predict().sum().to_numpy(), abs=0.4)


def test_pickle_round_trip_preserves_predictions(monks_fit, tmp_path):
    path = tmp_path / "fit.pickle"
    path.write_bytes(pickle.dumps(monks_fit))
    assert nl.load(path).predict().equals(monks_fit.predict())


def test_actor_effects_false_fits_model_without_effects():
    fit = nl.latent_space(MONKS, FORMULA, actor_effects=False, seed=1)
    assert fit.actors is None
    assert list(fit.variances.index) == ["positions"]


def test_formula_without_covariates_has_no_actor_effects():
    assert nl.latent_space(MONKS, max_steps=20, seed=1).actors is None


def test_actor_effects_with_mle_raises():
    with pytest.raises(nl.NetlabError, match="actor_effects=True needs method='posterior'"):
        nl.latent_space(MONKS, method="mle", actor_effects=True)
