"""AME posteriors, compared with amen and with exact results."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

import netlab as nl
from netlab.models.latent.ame import _compute_bivariate_normal_cdf

TOY = nl.datasets.toy_selection()
SAMPSON = nl.datasets.sampson()
TOY_WITH_ELEVEN_TIES = nx.restricted_view(TOY, [], [(2, 1)])
SENDER_FORMULA = "edges + nodeocov('attr1') + nodeocov('attr2')"
DIFFERENCE_FORMULA = "edges + absdiff('attr1')"


def get_posterior_means(fit):
    return [*fit.coefficients["estimate"], *fit.variances["estimate"]]


@pytest.mark.parametrize(
    ("G", "formula", "exact", "printed"),
    [
        (
            TOY_WITH_ELEVEN_TIES,
            SENDER_FORMULA,
            [0.304, -0.023, 0.056, 0.350, 0.030, 0.281, 0.557, 0.330],
            [0.278, -0.072, 0.117, 0.365, 0.025, 0.261, 0.522, 0.326],
        ),
        (
            TOY_WITH_ELEVEN_TIES,
            DIFFERENCE_FORMULA,
            [0.787, -0.174, 0.248, 0.023, 0.264, 0.448, 0.264],
            [0.785, -0.168, 0.243, 0.019, 0.262, 0.423, 0.268],
        ),
        (TOY, DIFFERENCE_FORMULA, [0.944, -0.222, 0.245, 0.026, 0.248, 0.520, 0.257], None),
    ],
)
def test_ame_matches_lecture_slides_46_and_48(G, formula, exact, printed, long_chains):
    fit = nl.ame(G, formula, family="normal", prior="lecture", seed=1)
    assert get_posterior_means(fit) == approx(exact, abs=0.015)
    assert get_posterior_means(fit) == approx(printed or exact, abs=0.08)


@pytest.mark.parametrize(
    ("rank", "amen", "errors"),
    [
        (0, [-2.083, 2.045, 0.061, 0.004, 0.100, 0.590], [0.069, 0.098]),
        (2, [-2.229, 2.126, 0.065, 0.003, 0.106, 0.581], [0.090, 0.123]),
    ],
)
def test_ame_matches_amen_on_coleman(rank, amen, errors):
    covariates = {"fall": nl.datasets.coleman("fall")}
    fit = nl.ame(
        nl.datasets.coleman("spring"),
        "edges + edgecov('fall')",
        rank=rank,
        covariates=covariates,
        seed=1,
    )
    assert (
        np.abs(np.subtract(get_posterior_means(fit), amen))
        < [0.025, 0.03, 0.005, 0.005, 0.01, 0.03]
    ).all()
    assert fit.coefficients["std_error"].tolist() == approx(errors, abs=0.012)
    assert fit.converged and fit.variances["ess"].min() >= 400


@pytest.mark.parametrize(
    ("directed", "options"),
    [(True, {"rank": 1}), (True, {"sender": False, "reciprocity": False}), (False, {"rank": 1})],
)
def test_ame_hmc_and_gibbs_posteriors_agree(directed, options, monkeypatch):
    y = nl.to_matrix(SAMPSON if directed else nl.datasets.kapferer(), weight=None).to_numpy() * 1.0
    y[2] = np.nan
    if not directed:
        y[:, 2] = np.nan
    fits = []
    probabilities = []
    x = {"x": dict(enumerate(np.arange(len(y)) % 5))}
    for use_hmc in (True, False):
        monkeypatch.setattr(
            "netlab.models.latent.ame.should_use_hmc", lambda *_, result=use_hmc: result
        )
        seeded_fits = [
            nl.ame(y, "edges + nodecov('x')", covariates=x, seed=s, **options) for s in (1, 2, 3)
        ]
        fits.append(seeded_fits[0])
        # Two seeds of one sampler differ by 0.007 per tie on average, and sometimes by 0.014.
        probabilities.append(sum(fit.predict() for fit in seeded_fits) / len(seeded_fits))
    hmc_table, gibbs_table = (pd.concat([fit.coefficients, fit.variances]) for fit in fits)
    assert fits[0].details["steps"] != fits[1].details["steps"]
    assert (
        abs(hmc_table["estimate"] - gibbs_table["estimate"]) < 0.2 * gibbs_table["std_error"]
    ).all()
    assert hmc_table["std_error"].tolist() == approx(gibbs_table["std_error"].tolist(), rel=0.2)
    assert abs(probabilities[0] - probabilities[1]).mean(axis=None) < 0.008


def test_ame_matches_probit_mle_with_extreme_nontie_covariate():
    rng = np.random.default_rng(1)
    x = rng.exponential(size=(40, 40))
    y = 1.0 * (x - 3 + rng.normal(size=x.shape) > 0)
    x[0, 1] = 25
    y[0, 1] = 0
    dyads = ~np.eye(40, dtype=bool)
    expected = optimize.fmin(
        lambda b: -stats.norm.logcdf((2 * y - 1) * (b[0] + b[1] * x))[dyads].sum(), [0, 0], disp=0
    )
    no_random_effects = {"sender": False, "receiver": False, "reciprocity": False}
    fit = nl.ame(y, "edges + edgecov('x')", covariates={"x": x}, seed=1, **no_random_effects)
    assert fit.coefficients["estimate"].tolist() == approx(expected, abs=0.03)


@pytest.fixture(scope="module")
def coattendance():
    return nl.to_matrix(nl.project(nl.datasets.old_south()))


def fit_name_length_model(values):
    covariates = {"x": {name: len(name) for name in values}}
    return nl.ame(
        values, "edges + absdiff('x')", "normal", covariates=covariates, sender=False, seed=1
    )


@pytest.fixture(scope="module")
def fixed_effects_fit(coattendance):
    return fit_name_length_model(coattendance)


def test_ame_without_random_effects_matches_linear_regression(coattendance, fixed_effects_fit):
    dyads = nl.dyads(coattendance)
    differences = abs(dyads["sender"].str.len() - dyads["receiver"].str.len())
    expected = stats.linregress(differences, dyads["tie"])
    estimates = get_posterior_means(fixed_effects_fit)[:2]
    assert estimates == approx([expected.intercept, expected.slope], abs=0.02)
    assert fixed_effects_fit.coefficients["std_error"].iloc[1] == approx(expected.stderr, rel=0.08)
    assert list(fixed_effects_fit.variances.index) == ["residual"]


def test_ame_normal_family_is_equivariant_to_outcome_units(coattendance, fixed_effects_fit):
    expected = np.multiply(get_posterior_means(fixed_effects_fit), [1e3, 1e3, 1e6])
    assert get_posterior_means(fit_name_length_model(coattendance * 1000)) == approx(expected)


@pytest.mark.parametrize("directed", [True, False])
def test_ame_with_factors_imputes_missing_dyads(directed):
    rng = np.random.default_rng(1)
    u = rng.normal(size=(40, 2))
    v = rng.normal(size=(40, 2))
    a = rng.normal(size=40)
    true_means = 3 + (
        a[:, None] + u @ v.T if directed else np.add.outer(a, a) + (u * [1, -1]) @ u.T
    )
    noise = rng.normal(0, 0.5, (40, 40))
    missing_mask = np.triu(rng.random((40, 40)) < 0.1, 1)
    y = true_means + (noise if directed else np.triu(noise) + np.triu(noise, 1).T)
    y[missing_mask | missing_mask.T] = np.nan
    fit = nl.ame(y, "edges", "normal", 2, seed=1)
    assert fit.variances.loc["residual", "estimate"] == approx(0.25, abs=0.04)
    assert (fit.predict().to_numpy() - true_means)[missing_mask].std() < 0.3


def test_ame_bivariate_normal_cdf_matches_scipy():
    h = np.array([0.3, -1.2, 0])
    k = np.array([-0.5, -0.4, 1])
    r = np.array([0.6, -0.3, 0.2])
    expected = [
        stats.multivariate_normal.cdf([a, b], cov=[[1, c], [c, 1]])
        for a, b, c in zip(h, k, r, strict=True)
    ]
    assert _compute_bivariate_normal_cdf(h, k, r) == approx(expected, abs=1e-4)


def test_ame_initial_factors_exclude_covariate_effect():
    rng = np.random.default_rng(1)
    u, v = rng.normal(size=(2, 40))
    noise = np.triu(rng.normal(size=(40, 40)), 1)
    same = np.equal.outer(*[np.arange(40) % 2] * 2)
    y = 5 * same + 0.6 * np.outer(u, u) - np.outer(v, v) + noise + noise.T
    for seed in range(3):
        fit = nl.ame(
            y, "edges + edgecov('same')", "normal", 1, covariates={"same": same}, seed=seed
        )
        assert fit.converged and abs(np.corrcoef(fit.details["factors"]["sender 1"], v)[0, 1]) > 0.9
