"""The dyadic cluster-robust standard errors of `dyad_logit`."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import netlab as nl

FORMULA = "edges + nodecov('x') + absdiff('x')"
ACTOR_COUNT = 14


def simulate_network(seed, actor_count=ACTOR_COUNT, directed=True):
    """Return ties with actor effects, and a covariate that is independent of them."""
    rng = np.random.default_rng(seed)
    activity = rng.normal(0, 0.8, actor_count)
    noise = rng.logistic(size=(actor_count, actor_count))
    ties = 1.0 * (noise < np.add.outer(activity, activity) - 1)
    np.fill_diagonal(ties, 0)
    if not directed:
        ties = np.triu(ties) + np.triu(ties).T
    return ties, rng.normal(size=actor_count)


def fit_logit(ties, x, **options):
    return nl.dyad_logit(ties, FORMULA, covariates={"x": pd.Series(x)}, **options)


def fit_reference_glm(ties, x, directed):
    """Return statsmodels' fit and the dyad of each of its rows."""
    dyads = [
        (i, j)
        for i, j in np.ndindex(ties.shape)
        if (i != j if directed else i < j) and not np.isnan(ties[i, j])
    ]
    X = np.array([[1, x[i] + x[j], abs(x[i] - x[j])] for i, j in dyads])
    y = np.array([ties[dyad] for dyad in dyads])
    return sm.GLM(y, X, sm.families.Binomial()).fit(tol=1e-13), dyads


def compute_reference_variances(ties, x, directed):
    """Return the corrected sandwich variance and its two lower bounds, by brute force."""
    glm, dyads = fit_reference_glm(ties, x, directed)
    scores = glm.model.score_obs(glm.params)
    bread = glm.cov_params()
    shared_actor_count = np.array([[len({*a} & {*b}) for b in dyads] for a in dyads])
    sandwich = bread @ scores.T @ (shared_actor_count > 0) @ scores @ bread
    pair_clustered = bread @ scores.T @ (shared_actor_count == 2) @ scores @ bread
    for actor in range(len(ties)):
        is_incident = np.array([actor in dyad for dyad in dyads])
        reduced_model = sm.GLM(
            glm.model.endog[~is_incident], glm.model.exog[~is_incident], sm.families.Binomial()
        )
        newton_step = np.linalg.solve(
            reduced_model.hessian(glm.params), reduced_model.score(glm.params)
        )
        uncorrected_step = bread @ scores[is_incident].sum(axis=0)
        sandwich += np.outer(newton_step, newton_step)
        sandwich -= np.outer(uncorrected_step, uncorrected_step)
    return np.array([sandwich.diagonal(), pair_clustered.diagonal(), bread.diagonal()])


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("has_missing_dyads", [False, True])
def test_default_standard_errors_match_brute_force_sandwich(directed, has_missing_dyads):
    ties, x = simulate_network(1, directed=directed)
    if has_missing_dyads:
        ties[0, 1:] = np.nan
        ties[3, 5] = np.nan
        if not directed:
            ties[np.isnan(ties.T)] = np.nan
    variances = compute_reference_variances(ties, x, directed)
    assert (variances.argmax(axis=0) == 0).any()  # The lower bounds alone would not pass.
    errors = fit_logit(ties, x).coefficients["std_error"]
    np.testing.assert_allclose(errors, np.sqrt(variances.max(axis=0)), rtol=1e-6)


def test_negative_sandwich_variance_is_replaced_by_lower_bound():
    # In a regular graph every actor's score is 0, so the sandwich variance is negative.
    ties = np.roll(np.eye(10), 1, axis=1)
    error = nl.dyad_logit(ties, "edges").coefficients.loc["edges", "std_error"]
    assert error == pytest.approx(np.sqrt(1 / 10 + 1 / 80))


def test_independent_standard_errors_match_statsmodels_glm():
    ties, x = simulate_network(2)
    glm, _ = fit_reference_glm(ties, x, directed=True)
    table = fit_logit(ties, x, standard_errors="independent").coefficients
    np.testing.assert_allclose(table["std_error"], glm.bse, rtol=1e-6)
    np.testing.assert_allclose(table["p_value"], glm.pvalues, rtol=1e-5)


def test_degrees_of_freedom_exclude_actors_without_observed_dyads():
    ties, x = simulate_network(3)
    ties[0, 1:] = np.nan
    ties[1:, 0] = np.nan
    table = fit_logit(ties, x).coefficients
    np.testing.assert_allclose(table["p_value"], 2 * stats.t.sf(abs(table["z"]), ACTOR_COUNT - 2))


def test_slope_standard_errors_are_invariant_to_covariate_origin_and_unit():
    ties, x = simulate_network(4)
    expected = fit_logit(ties, x).coefficients["std_error"].iloc[1:]
    rescaled = fit_logit(ties, 9e9 + 1e4 * x).coefficients["std_error"].iloc[1:]
    np.testing.assert_allclose(1e4 * rescaled, expected, rtol=1e-5)


def test_indicator_of_one_actor_has_bounded_standard_error():
    ties, _ = simulate_network(5)
    covariates = {"x": pd.Series(np.eye(ACTOR_COUNT)[0])}
    robust, independent = (
        nl.dyad_logit(ties, "edges + nodecov('x')", covariates=covariates, standard_errors=method)
        for method in ("robust", "independent")
    )
    ratios = robust.coefficients["std_error"] / independent.coefficients["std_error"]
    assert ratios.between(1 - 1e-9, 5).all()


def test_default_type_one_error_rate_for_actor_covariate_is_at_most_ten_percent():
    p_values = [
        fit_logit(*simulate_network(seed, 30)).coefficients.loc["nodecov.x", "p_value"]
        for seed in range(100)
    ]
    assert np.mean(np.array(p_values) < 0.05) <= 0.10


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, "cluster-robust"), ({"standard_errors": "independent"}, "ties are independent")],
)
def test_printed_fit_names_standard_error_method(options, expected):
    assert expected in repr(fit_logit(*simulate_network(6), **options))


def test_unknown_standard_error_method_is_rejected():
    with pytest.raises(nl.NetlabError, match="standard_errors='sandwich'"):
        fit_logit(*simulate_network(6), standard_errors="sandwich")
