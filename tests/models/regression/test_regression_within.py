"""`dyad_logit` and `qap` on several networks."""

import pickle
import tracemalloc
from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

import netlab as nl

FORMULA = "edges + nodecov('x') + absdiff('x')"
FEW_SIZES = (9, 1, 6, 2, 12)
MANY_SIZES = (5, 6, 7) * 5


def sample_study(
    seed, sizes=FEW_SIZES, directed=True, effect=0.0, mean_std=1.0, missing_fraction=0.0
):
    """Return a graph of interleaved groups of unequal density, and its matrix with NaN between them.

    The attribute "x" has the slope `effect`, and its group means have the standard deviation
    `mean_std`. The others have no effect: "level" is constant in a group, and the
    group means of "proxy" follow the density.
    """
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(len(sizes)).repeat(sizes))
    group_effects = rng.normal(0, 0.8, len(sizes))[labels]
    x = rng.normal(0, mean_std, len(sizes))[labels] + rng.normal(size=len(labels))
    activity = group_effects / 2 + effect * x + rng.normal(0, 0.4, len(labels))
    log_odds = np.add.outer(activity, activity) - 0.5
    y = 1.0 * (rng.logistic(size=log_odds.shape) < log_odds)
    y[rng.random(y.shape) < missing_fraction] = np.nan
    y = y if directed else np.triu(y) + np.triu(y, 1).T
    is_possible = np.equal.outer(labels, labels) & ~np.eye(len(labels), dtype=bool)
    G = nl.to_graph(np.where(is_possible, y, 0))
    attributes = {
        "room": labels,
        "x": x,
        "level": rng.normal(size=len(sizes))[labels],
        "proxy": 3 * group_effects + rng.normal(size=len(labels)),
    }
    for name, values in attributes.items():
        nx.set_node_attributes(G, dict(enumerate(values.tolist())), name)
    return G, np.where(is_possible, y, np.nan)


def get_attribute(G, name):
    return np.array([value for _, value in G.nodes(data=name)])


def build_reference_data(G, y):
    """Return the outcomes, the design matrix of `FORMULA`, and the dyad of each row."""
    dyads = np.argwhere(~np.isnan(y) if G.is_directed() else np.triu(~np.isnan(y)))
    x = get_attribute(G, "x")[dyads]
    X = np.column_stack([np.ones(len(dyads)), x.sum(axis=1), np.ptp(x, axis=1)])
    return y[*dyads.T], X, dyads


def fit_reference_glm(G, y):
    outcomes, X, dyads = build_reference_data(G, y)
    return sm.GLM(outcomes, X, sm.families.Binomial()).fit(tol=1e-13), dyads


def compute_deletion_variance(glm, cluster_masks):
    """Sum the squared Newton steps after the deletion of each cluster."""
    variance = 0
    for is_deleted in cluster_masks:
        model = sm.GLM(glm.model.endog[~is_deleted], glm.model.exog[~is_deleted], glm.family)
        variance += np.linalg.solve(model.hessian(glm.params), model.score(glm.params)) ** 2
    return variance


def compute_dyadic_variance(glm, dyads):
    influence = pd.DataFrame(glm.model.score_obs(glm.params) @ glm.cov_params())
    pair_variance = (influence.groupby(list(np.sort(dyads).T)).sum() ** 2).sum().to_numpy()
    actor_masks = [(dyads == actor).any(axis=1) for actor in np.unique(dyads)]
    actor_variance = compute_deletion_variance(glm, actor_masks)
    return np.max([actor_variance - pair_variance, pair_variance, glm.bse**2], axis=0)


def test_households_match_r_glm():
    # R's glm on the 2,013 pairs inside households.
    fit = nl.dyad_logit(
        nl.datasets.households(),
        "edges + nodematch('gender') + absdiff('age')",
        within="household",
        standard_errors="independent",
    )
    table = fit.coefficients
    assert fit.observations == 2_013
    np.testing.assert_allclose(table["estimate"], [2.14549, -0.34293, 0.026959], rtol=1e-4)
    np.testing.assert_allclose(table["std_error"], [0.14439, 0.17439, 0.006150], rtol=1e-3)


@pytest.mark.parametrize("directed", [True, False])
def test_logit_matches_glm_on_observed_pairs_inside_groups(directed):
    G, y = sample_study(1, directed=directed, missing_fraction=0.1)
    glm, _ = fit_reference_glm(G, y)
    fit = nl.dyad_logit(G, FORMULA, within="room", standard_errors="independent")
    np.testing.assert_allclose(fit.coefficients["estimate"], glm.params, rtol=1e-6)
    np.testing.assert_allclose(fit.coefficients["std_error"], glm.bse, rtol=1e-6)
    np.testing.assert_allclose([fit.loglik, fit.aic, fit.bic], [glm.llf, glm.aic, glm.bic_llf])


@pytest.mark.parametrize("directed", [True, False])
def test_many_groups_give_errors_clustered_by_group(directed):
    G, y = sample_study(2, MANY_SIZES, directed, missing_fraction=0.1)
    glm, dyads = fit_reference_glm(G, y)
    rooms = get_attribute(G, "room")[dyads[:, 0]]
    group_variance = compute_deletion_variance(glm, [rooms == room for room in set(rooms)])
    dyadic_variance = compute_dyadic_variance(glm, dyads)
    assert (group_variance > dyadic_variance).any()
    table = nl.dyad_logit(G, FORMULA, within="room").coefficients
    expected = np.maximum(group_variance, dyadic_variance)
    np.testing.assert_allclose(table["std_error"] ** 2, expected, rtol=1e-6)
    np.testing.assert_allclose(table["p_value"], 2 * stats.t.sf(abs(table["z"]), 14))


def test_few_groups_add_between_group_variance_with_satterthwaite_df():
    G, y = sample_study(3, (8, 8, 8, 8))
    outcomes, _, dyads = build_reference_data(G, y)
    rooms = get_attribute(G, "room")[dyads[:, 0]]
    density = outcomes.mean()
    room_densities = pd.Series(outcomes).groupby(rooms).mean().to_numpy()
    residuals = outcomes - room_densities[rooms]
    # With only an intercept and equal sizes, each deletion step has a closed form.
    weight = density * (1 - density)
    between = (((room_densities - density) / (3 * weight)) ** 2).sum()
    actor_scores = np.bincount(dyads.ravel(), residuals.repeat(2))
    pair_scores = pd.Series(residuals).groupby(list(np.sort(dyads).T)).sum()
    pair_variance = (pair_scores**2).sum() / (224 * weight) ** 2
    actor_variance = (actor_scores**2).sum() / ((224 - 14) * weight) ** 2
    dyadic = max(actor_variance - pair_variance, pair_variance, 1 / (224 * weight))
    df = (between + dyadic) ** 2 / (between**2 / 3 + dyadic**2 / 31)
    row = nl.dyad_logit(G, "edges", within="room").coefficients.iloc[0]
    assert row["std_error"] ** 2 == pytest.approx(between + dyadic)
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(row["z"]), df))


@pytest.mark.parametrize("sizes", [(10, 12, 14), (7,) * 12])
def test_group_intercepts_keep_dyadic_errors(sizes):
    G, _ = sample_study(4, sizes)
    formula = "edges + nodeofactor('room')"
    robust = nl.dyad_logit(G, formula, within="room").coefficients
    independent = nl.dyad_logit(G, formula, within="room", standard_errors="independent")
    assert (robust["std_error"] / independent.coefficients["std_error"]).between(0.999, 3).all()


@pytest.mark.parametrize(("sizes", "is_saturated"), [((10, 12), True), ((10, 12, 14), False)])
def test_fit_notes_group_attribute_that_saturates_densities(sizes, is_saturated):
    fit = nl.dyad_logit(sample_study(4, sizes)[0], "edges + nodecov('level')", within="room")
    assert ("only compares these groups" in repr(fit)) == is_saturated


def fit_linear_qap(G, formula, **options):
    return nl.qap(G, formula, permutations=99, seed=1, **options)


def fit_logistic_qap(G, formula, **options):
    return fit_linear_qap(G, formula, family="logistic", **options)


METHODS = [nl.dyad_logit, fit_linear_qap, fit_logistic_qap]


@pytest.mark.parametrize(
    ("method", "attribute"),
    [
        (nl.dyad_logit, "x"),
        (nl.dyad_logit, "level"),
        (fit_linear_qap, "proxy"),
        (fit_logistic_qap, "x"),
    ],
)
def test_type_one_error_rate_on_groups_of_unequal_density(method, attribute):
    fits = [
        method(
            sample_study(seed, (8, 10, 12, 14))[0], f"edges + nodecov('{attribute}')", within="room"
        )
        for seed in range(30)
    ]
    assert np.mean([fit.coefficients["p_value"].iloc[1] <= 0.05 for fit in fits]) <= 0.14


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("mean_std", "control"), [(0, ""), (1, " + nodefactor('room')")])
def test_effect_inside_groups_is_detected_in_two_groups(method, mean_std, control):
    G, _ = sample_study(5, (25, 25), effect=0.6, mean_std=mean_std)
    row = method(G, f"edges + nodecov('x'){control}", within="room").coefficients.loc["nodecov.x"]
    assert row["p_value"] <= 0.05
    assert row["lower"] > 0


@pytest.mark.parametrize("method", METHODS)
def test_predictions_and_simulations_stay_inside_groups(method):
    G, y = sample_study(6)
    fit = method(G, FORMULA, within=dict(G.nodes(data="room")))
    expected = fit.predict().to_numpy()
    assert not expected[np.isnan(y)].any()
    assert expected.sum() == pytest.approx(np.nansum(y))
    simulated = fit.simulate(seed=1)
    assert not nx.to_numpy_array(simulated)[np.isnan(y)].any()
    assert sorted(map(len, nl.split_network(simulated).values())) == sorted(FEW_SIZES)


def test_goodness_of_fit_counts_simulated_degrees_inside_groups():
    G, _ = sample_study(7, directed=False)
    fit = nl.dyad_logit(G, FORMULA, within="room")
    isolate_counts = [nx.number_of_isolates(H) for H in fit.simulate(20, seed=1)]
    table = nl.goodness_of_fit(fit, "degree", simulations=20, seed=1)
    assert table.loc[("degree", 0), "mean"] == pytest.approx(np.mean(isolate_counts))


@pytest.mark.parametrize("method", METHODS)
def test_loaded_fit_keeps_groups(method, tmp_path):
    G, _ = sample_study(8)
    fit = method(G, FORMULA, within="room")
    (tmp_path / "fit.pickle").write_bytes(pickle.dumps(fit))
    loaded = nl.load(tmp_path / "fit.pickle")
    assert loaded.predict().equals(fit.predict())
    assert nx.utils.edges_equal(loaded.simulate(seed=1).edges, fit.simulate(seed=1).edges)
    assert loaded.observations == sum(size * (size - 1) for size in FEW_SIZES)


@pytest.mark.parametrize("method", METHODS)
def test_undeclared_union_is_rejected(method):
    with pytest.raises(nl.AmbiguousInputError, match="within='room'"):
        method(sample_study(9)[0], FORMULA)


@pytest.mark.parametrize("method", METHODS)
def test_within_false_uses_all_pairs_of_declared_graph(method):
    G = nl.to_graph(sample_study(9)[0], within="room")
    assert method(G, FORMULA, within=False).observations == len(G) * (len(G) - 1)


@pytest.mark.parametrize("method", METHODS)
def test_result_is_invariant_to_actor_order(method):
    G, _ = sample_study(10)
    reordered = nx.DiGraph()
    reordered.add_nodes_from(list(G.nodes(data=True))[::-1])
    reordered.add_edges_from(G.edges)
    expected = method(G, FORMULA, within="room").coefficients
    pd.testing.assert_frame_equal(method(reordered, FORMULA, within="room").coefficients, expected)


@pytest.mark.parametrize("method", [nl.dyad_logit, fit_linear_qap])
def test_memory_follows_pairs_inside_groups(method):
    G = nx.disjoint_union_all([nx.gnm_random_graph(30, 60, seed) for seed in range(70)])
    covariates = {"before": nx.disjoint_union_all([nx.cycle_graph(30)] * 70)}
    within = {actor: actor // 30 for actor in G}
    method(
        nx.path_graph(5), "edges + edgecov('c')", covariates={"c": nx.star_graph(4)}
    )  # Compiles.
    tracemalloc.start()
    try:
        fit = method(G, "edges + edgecov('before')", covariates=covariates, within=within)
        assert tracemalloc.get_traced_memory()[1] < 4 * len(G) ** 2
    finally:
        tracemalloc.stop()
    assert fit.observations == 70 * 435


@pytest.mark.parametrize("directed", [True, False])
def test_linear_qap_matches_least_squares_on_pairs_inside_groups(directed):
    G, y = sample_study(11, directed=directed, missing_fraction=0.1)
    ols = sm.OLS(*build_reference_data(G, y)[:2]).fit()
    fit = fit_linear_qap(G, FORMULA, within="room")
    np.testing.assert_allclose(fit.coefficients["estimate"], ols.params)
    assert fit.details["r_squared"] == pytest.approx(ols.rsquared)


def test_qap_p_value_matches_enumeration_of_permutations_inside_groups():
    rng = np.random.default_rng(3)
    sizes = (4, 3)
    masks = [~np.eye(size, dtype=bool) for size in sizes]
    y, z, x = ([rng.normal(size, 1, (size, size)) for size in sizes] for _ in range(3))
    other_X = linalg.block_diag(
        *(sm.add_constant(matrix[mask]) for matrix, mask in zip(z, masks, strict=True))
    )

    def flatten_groups(matrices):
        return np.concatenate([matrix[mask] for matrix, mask in zip(matrices, masks, strict=True)])

    slopes = np.linalg.lstsq(other_X, flatten_groups(x))[0].reshape(2, 2)
    residuals = [x[g] - slopes[g, 0] - slopes[g, 1] * z[g] for g in range(2)]
    t_values = []
    for orders in product(*(permutations(range(size)) for size in sizes)):
        permuted = [residuals[g][np.ix_(orders[g], orders[g])] for g in range(2)]
        X = np.column_stack([flatten_groups(permuted), other_X])
        t_values.append(abs(sm.OLS(flatten_groups(y), X).fit().tvalues[0]))
    expected = np.mean(np.array(t_values) >= t_values[0] - 1e-9)
    fit = nl.qap(
        linalg.block_diag(*y),
        "edges + edgecov('z') + edgecov('x')",
        covariates={"z": linalg.block_diag(*z), "x": linalg.block_diag(*x)},
        within=[range(4), range(4, 7)],
        permutations=20_000,
        seed=1,
    )
    assert 0.05 < expected < 0.95
    assert fit.coefficients.loc["edgecov.x", "p_value"] == pytest.approx(expected, abs=0.012)


def test_qap_tests_group_level_term_as_dyad_logit_does():
    G, _ = sample_study(12, MANY_SIZES)
    formula = "edges + nodecov('level') + absdiff('x')"
    fit = fit_logistic_qap(G, formula, within="room")
    expected = nl.dyad_logit(G, formula, within="room").coefficients
    np.testing.assert_allclose(fit.coefficients["p_value"][:2], expected["p_value"][:2])
    assert "but for edges, nodecov.level" in repr(fit)


def test_qap_notes_sign_reversal_inside_groups():
    labels = np.arange(20) // 10
    x = 10 * labels + np.random.default_rng(1).normal(size=20)
    values = 30 * labels - x
    y = np.add.outer(values, values) * np.equal.outer(labels, labels)
    fit = fit_linear_qap(
        y, "edges + nodecov('x')", covariates={"x": pd.Series(x)}, within=pd.Series(labels)
    )
    assert fit.coefficients.loc["nodecov.x", "estimate"] > 0
    assert "opposite sign" in repr(fit)


def test_qap_p_value_is_one_if_ties_vary_only_between_groups():
    G = nx.disjoint_union(nx.complete_graph(6), nx.empty_graph(7))
    x = pd.Series(np.arange(13.0) ** 2)
    within = [range(6), range(6, 13)]
    fit = fit_linear_qap(G, "edges + nodecov('x')", covariates={"x": x}, within=within)
    assert fit.coefficients.loc["nodecov.x", "p_value"] == 1
