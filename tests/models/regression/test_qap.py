"""QAP regression, compared with R's sna and with exhaustive permutation."""

import json
import pickle
from itertools import permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import netlab as nl

SNA = json.loads((Path(__file__).parents[2] / "descriptive" / "sna_numbers.json").read_text())
DISLIKING = nl.datasets.sampson("dislike")
EARLIER = {"liking": nl.datasets.sampson(wave=1)}
FORMULA = "edges + edgecov('liking') + nodematch('group')"
TWO_COVARIATE_FORMULA = "edges + edgecov('x') + edgecov('z')"


@pytest.fixture(scope="module", params=["linear", "logistic"])
def fitted_family(request):
    return request.param


@pytest.fixture(scope="module")
def fit(fitted_family):
    return nl.qap(
        DISLIKING, FORMULA, covariates=EARLIER, family=fitted_family, permutations=4_000, seed=1
    )


def test_estimates_and_p_values_match_sna(fit, fitted_family):
    expected = SNA["disliking on earlier liking and group"][fitted_family]
    estimates, p_values = np.reshape(expected, (2, 3))
    assert fit.coefficients["estimate"].to_numpy() == pytest.approx(estimates, abs=1e-5)
    assert fit.coefficients["p_value"].to_numpy()[1:] == pytest.approx(p_values[1:], abs=0.04)


def test_pickle_round_trip_preserves_printed_table(fit):
    assert "p_value" in repr(fit)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


def test_predictions_sum_to_tie_count(fit):
    assert fit.predict().to_numpy().sum() == pytest.approx(47)


def test_simulation_keeps_actor_count(fit):
    assert len(fit.simulate(seed=1)) == 18


def test_undirected_estimates_match_sna():
    marriage = {"m": nl.datasets.florentine("marriage")}
    fit = nl.qap(
        nl.datasets.florentine("business"), "edges + edgecov('m')", covariates=marriage, seed=1
    )
    assert fit.coefficients["estimate"].tolist() == pytest.approx(SNA["business on marriage"][:2])
    assert fit.coefficients["p_value"].iloc[1] < 0.003 and "120 pairs" in fit.title


@pytest.mark.parametrize("case", ["directed", "undirected", "two nonrespondents"])
def test_p_value_matches_exhaustive_permutation_test(case):
    y, x, z = np.random.default_rng(4).normal(size=(3, 6, 6))
    y = y + 0.4 * x + z
    x = x + z
    observed_mask = ~np.eye(6, dtype=bool)
    orders = list(map(list, permutations(range(6))))
    if case == "undirected":
        y = y + y.T
        x = x + x.T
        z = z + z.T
    if case == "two nonrespondents":
        y[4:] = np.nan
        observed_mask[4:] = False
        orders = [order for order in orders if min(order[4:]) == 4]

    def compute_t_statistic(covariate):
        X = np.column_stack(
            [covariate[observed_mask], z[observed_mask], np.ones(observed_mask.sum())]
        )
        estimates, sum_of_squares = np.linalg.lstsq(X, y[observed_mask])[:2]
        return abs(estimates[0]) / np.sqrt(sum_of_squares[0] * np.linalg.inv(X.T @ X)[0, 0])

    residualized_x = x - np.polyval(np.polyfit(z[observed_mask], x[observed_mask], 1), z)
    exact = np.mean(
        [
            compute_t_statistic(residualized_x[np.ix_(order, order)])
            >= compute_t_statistic(x) - 1e-9
            for order in orders
        ]
    )
    fit = nl.qap(y, TWO_COVARIATE_FORMULA, covariates={"x": x, "z": z}, permutations=20_000, seed=1)
    assert fit.coefficients["p_value"].iloc[1] == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_p_values_are_invariant_to_actor_order_and_covariate_units(family):
    G = nl.datasets.florentine()
    H = nx.Graph()
    for family_name in reversed(list(G)):
        H.add_node(family_name, wealth=1000 * G.nodes[family_name]["wealth"] + 20_240_000)
    H.add_edges_from(G.edges)
    original, transformed = (
        nl.qap(graph, "edges + nodecov('wealth') + absdiff('wealth')", family=family, seed=1)
        for graph in (G, H)
    )
    slopes = original.coefficients[1:]
    scaled = transformed.coefficients[1:] * [1000, 1000, 1000, 1000, 1]
    assert scaled.to_numpy() == pytest.approx(slopes.to_numpy(), rel=1e-4)


def test_type_one_error_rate_is_controlled_under_actor_heterogeneity():
    rejection_counts = np.zeros(3)
    for rng in map(np.random.default_rng, range(100)):
        x, z, y = rng.logistic(size=(3, 20, 20)) + 1.5 * rng.normal(size=(3, 20, 1))
        covariates = {"x": 1.0 * (x + z > 1), "z": 1.0 * (z > 0)}
        y = 1.0 * (y + covariates["z"] > 1)
        fits = [
            nl.qap(
                y,
                TWO_COVARIATE_FORMULA,
                covariates=covariates,
                family=family,
                permutations=99,
                seed=rng,
            )
            for family in ("linear", "logistic")
        ]
        fits.append(
            nl.dyad_logit(
                y, TWO_COVARIATE_FORMULA, covariates=covariates, standard_errors="independent"
            )
        )
        rejection_counts += [fit.coefficients["p_value"].iloc[1] <= 0.05 for fit in fits]
    assert rejection_counts[:2].max() <= 11 and rejection_counts[2] >= 15


def test_redundant_term_in_perfect_fit_has_p_value_one():
    x, z = np.random.default_rng(1).normal(size=(2, 9, 9))
    table = nl.qap(
        2 * x - 1, TWO_COVARIATE_FORMULA, covariates={"x": x, "z": z}, seed=1
    ).coefficients
    assert table["estimate"].tolist() == pytest.approx([-1, 2, 0])
    assert table["p_value"].tolist()[1:] == [1 / 2_001, 1]


@pytest.mark.parametrize(
    "G,formula,cause",
    [
        (DISLIKING, "edges + mutual", "Use nl.p2 or nl.ergm"),
        (nx.empty_graph(5), "edges", "same value"),
        (nl.datasets.old_south(), "edges", "two modes"),
        (DISLIKING, "edges + nodematch('group') + nodematch('group', diff=TRUE)", "collinear"),
    ],
)
def test_invalid_input_raises_error_naming_cause(G, formula, cause):
    with pytest.raises(nl.NetlabError, match=cause):
        nl.qap(G, formula)


def test_intercept_p_value_of_perfect_fit_is_nan():
    G = nx.barbell_graph(4, 0)
    fit = nl.qap(G, "edges + edgecov('x')", covariates={"x": G}, permutations=99, seed=1)
    assert np.isnan(fit.coefficients.loc["edges", "p_value"])


def test_network_without_observed_dyads_is_rejected():
    with pytest.raises(nl.NetlabError, match="every pair of `G` is unknown"):
        nl.qap(np.full((4, 4), np.nan), "edges", family="logistic")


def test_observations_count_pairs():
    assert nl.qap(nx.path_graph(6), "edges").observations == 15
