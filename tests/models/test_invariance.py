"""Invariance of estimates to covariate units, seeds and actor order."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import netlab as nl

MONKS = nl.datasets.sampson()


FLORENCE = nl.datasets.florentine()
KARATE = nl.datasets.karate()
WEALTH = pd.Series(dict(FLORENCE.nodes(data="wealth")))
AGE = pd.Series({monk: MONKS.in_degree(monk) + index % 3 for index, monk in enumerate(MONKS)})
YEARS = pd.Series({member: member % 7 + KARATE.degree[member] // 3 for member in KARATE})
EARLIER = nl.to_matrix(nl.datasets.sampson(wave=2))


def bind_tie_model(model, G, formula, **options):
    return lambda x: model(G, f"edges + {formula}", covariates={"x": x}, seed=1, **options)


def bind_attribute_model(model, G, *attributes, **options):
    return lambda x: model(G, *attributes, covariates={"x": x}, seed=1, **options)


THIRDS = {member: member % 3 == 0 for member in KARATE}
ODD = {family: index % 2 for index, family in enumerate(FLORENCE)}
MODELS = [nl.dyad_logit, nl.p2, nl.ame, nl.latent_space, nl.cross_nested_poisson]


@pytest.mark.parametrize(
    ("fit_with_covariate", "x"),
    [
        *((bind_tie_model(model, MONKS, "nodeicov('x')"), AGE) for model in MODELS),
        *((bind_tie_model(model, MONKS, "edgecov('x')"), EARLIER) for model in MODELS),
        (bind_tie_model(nl.ame, MONKS, "nodeicov('x')", family="normal", prior="lecture"), AGE),
        (bind_tie_model(nl.latent_space, MONKS, "nodeicov('x')", dimensions=1, method="mle"), AGE),
        (bind_tie_model(nl.ergm, FLORENCE, "gwesp(0.5) + nodecov('x')"), WEALTH),
        (bind_tie_model(nl.ergm, FLORENCE, "gwesp(0.5) + nodecov('x')", method="mple"), WEALTH),
        (bind_tie_model(nl.ergm, MONKS, "mutual * nodecov('x')"), AGE),
        (bind_tie_model(nl.p2, MONKS, "mutual * nodecov('x')"), AGE),
        (bind_attribute_model(nl.alaam, FLORENCE, ODD), WEALTH),
        (bind_attribute_model(nl.alaam, KARATE, THIRDS), YEARS),
        (bind_attribute_model(nl.influence_model, KARATE, dict(KARATE.degree), THIRDS), YEARS),
        (bind_attribute_model(nl.influence_model, KARATE, YEARS**2, THIRDS, family="logit"), YEARS),
    ],
)
def test_fit_is_invariant_to_covariate_origin_and_unit(fit_with_covariate, x):
    baseline = fit_with_covariate(x)
    expected = baseline.coefficients.iloc[-1]
    for shift, unit in [(20_240_000, 1), (1.7e9, 1), (0, 1e9), (0, 1e-9)]:
        fit = fit_with_covariate(shift + unit * x)
        actual = unit * fit.coefficients.iloc[-1]
        assert fit.converged
        assert actual["estimate"] == approx(expected["estimate"], abs=expected["std_error"] / 5)
        assert actual["std_error"] == approx(expected["std_error"], rel=0.15)
        assert np.array(fit.predict()) == approx(np.array(baseline.predict()), abs=0.1)
        assert fit.loglik == approx(baseline.loglik, abs=2)


def test_separation_error_names_term_despite_large_covariate_offset():
    covariates = {"x": WEALTH + 20_240_000, "alone": 1 * (WEALTH.index.to_series() == "Pucci")}
    with pytest.raises(nl.NetlabError, match="^nodefactor.alone.1 has no finite"):
        nl.dyad_logit(FLORENCE, "edges + nodecov('x') + nodefactor('alone')", covariates=covariates)


def test_ame_actor_variance_excludes_covariate_effect():
    rng = np.random.default_rng(0)
    x = rng.normal(size=30)
    fit = nl.ame(
        3 * x[:, None] + rng.normal(size=(30, 30)),
        "edges + nodeocov('x')",
        "normal",
        covariates={"x": dict(enumerate(x))},
        seed=1,
    )
    assert (fit.variances.loc[["sender", "receiver"], "estimate"] < 0.06).all()


def test_poisson_standard_error_with_large_counts_matches_actor_means():
    rng = np.random.default_rng(1)
    a = rng.normal(0, 0.7, (30, 1))
    b = rng.normal(0, 0.5, (1, 30))
    fit = nl.cross_nested_poisson(rng.poisson(np.exp(9 + a + b)), "edges")
    assert fit.coefficients["std_error"].iloc[0] == approx(
        np.sqrt((a.var() + b.var()) / 30), rel=0.05
    )


@pytest.mark.parametrize("seed", range(6))
def test_ergm_with_poor_initial_estimate_is_not_reported_as_degenerate(seed):
    fit = nl.ergm(nl.datasets.knoke(), "edges + mutual + ttriple", seed=seed)
    assert fit.coefficients.loc["ttriple", "estimate"] == approx(0.11, abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_degeneracy_detection_is_invariant_to_seed_and_actor_order(seed):
    """Short chains match these data at parameters where a long chain is 99% near-complete graphs."""
    liking = nl.to_matrix(nx.compose_all(nl.datasets.sampson(wave=wave) for wave in (1, 2, 3)))
    order = np.random.default_rng(seed).permutation(18)
    with pytest.raises(nl.NetlabError, match="triangle .*degenerate"):
        nl.ergm(liking.iloc[order, order], "edges + mutual + triangle", seed=seed)


def test_ergm_estimates_differ_between_seeds_within_monte_carlo_error():
    first, second = (
        nl.ergm(FLORENCE, "edges + triangle", seed=seed).coefficients for seed in (1, 2)
    )
    assert 0 < (abs(first["estimate"] - second["estimate"]) / first["mc_error"]).max() < 4


def test_disconnected_triangles_are_not_small_world():
    triangles_and_isolates = nx.disjoint_union_all(
        [nx.complete_graph(3)] * 10 + [nx.empty_graph(30)]
    )
    assert not nl.small_world(triangles_and_isolates, seed=1).sw50


def test_sweep_keeps_result_index_as_column():
    table = nl.sweep(lambda a, seed: nl.dyad_logit(MONKS, "edges").coefficients, {"a": [1]})
    assert table["index"].tolist() == ["edges"]


def test_compare_fits_omits_aic_for_different_data():
    fits = [nl.dyad_logit(G, "edges") for G in (MONKS, nl.datasets.florentine())]
    assert "AIC" not in nl.compare_fits(fits).index


@pytest.mark.parametrize(
    "call",
    [
        lambda: nl.fit_joint(None),
        lambda: nl.JointModel(5).sample(2, attributes=1),
        lambda: nl.sweep(max, {"a": [1]}, jobs=0),
        lambda: nl.sweep(max, [1, 2]),
    ],
)
def test_invalid_arguments_raise_netlab_error(call):
    with pytest.raises(nl.NetlabError):
        call()
