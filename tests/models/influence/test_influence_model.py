"""`influence_model`, against statsmodels and simulated panels."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from statsmodels.formula.api import ols

import netlab as nl

G = nx.karate_club_graph()
RNG = np.random.default_rng(1)
ACTORS = pd.DataFrame(RNG.normal(size=(34, 2)), columns=["before", "after"])
ACTORS["town"] = [["York", "Bath", "Hull"][k % 3] for k in G]


def fit_with_town(town, after=ACTORS["after"]):
    return nl.influence_model(G, ACTORS["before"], after, covariates={"town": town})


def test_string_covariate_is_factor_as_in_statsmodels():
    # Actor 0 has no town. Actor 1, the only one in the would-be baseline Ayr, has no outcome.
    actors = ACTORS.assign(exposure=nl.exposure(G, ACTORS["before"]))
    actors.loc[0, "town"] = None
    actors.loc[1, ["town", "after"]] = ["Ayr", np.nan]
    fit = fit_with_town(actors["town"], actors["after"])
    expected = ols("after ~ town + before + exposure", actors.dropna()).fit()
    actual = fit.coefficients.loc[["intercept", "town.Hull", "town.York", "before", "exposure"]]
    np.testing.assert_allclose(actual[["estimate", "std_error"]].T, [expected.params, expected.bse])
    assert fit.details["left_out"] == {0: "they lack town", 1: "they lack after"}


def test_ordered_categorical_sets_baseline():
    towns = pd.Series(pd.Categorical([k % 3 for k in G], [2, 0, 1], ordered=True))
    assert list(fit_with_town(towns).coefficients.index[3:]) == ["town.0", "town.1"]


@pytest.mark.parametrize(
    ("town", "message"),
    [([*range(33), "n/a"], "'n/a' for 33, which is not a number"), (["York"] * 34, "one category")],
)
def test_invalid_covariate_raises(town, message):
    with pytest.raises(nl.NetlabError, match=message):
        fit_with_town(pd.Series(town))


def test_influence_model_equals_statsmodels():
    toy = nl.datasets.toy_selection()
    before, after = (pd.Series(dict(toy.nodes(data=name))) for name in ("attr1", "attr2"))
    exposure = pd.Series({actor: before[list(toy[actor])].mean() for actor in toy})
    assert nl.exposure(toy, "attr1").tolist() == approx(exposure.tolist())
    expected = sm.OLS(after, sm.add_constant(pd.concat([before, exposure], axis=1))).fit()
    fit = nl.influence_model(toy, "attr1", "attr2")
    assert fit.coefficients[["lower", "upper"]].to_numpy() == approx(expected.conf_int().to_numpy())
    assert fit.loglik == approx(expected.llf)


@pytest.mark.parametrize(
    ("effects", "covariates", "expected"),
    [
        ({"influence": 0.4, "selection": 1}, [], 0.4),
        ({"selection": 2}, [], 0),
        ({"hidden": 1}, ["trait"], 0),
    ],
)
def test_fit_recovers_influence_from_simulated_panel(effects, covariates, expected):
    first_wave, _ = nl.simulate_panel(1_000, seed=1, **effects)
    row = nl.influence_model(first_wave, "before", "after", covariates=covariates).coefficients.loc[
        "exposure"
    ]
    assert abs(row["estimate"] - expected) < 3 * row["std_error"]
    if covariates:
        assert (
            nl.influence_model(first_wave, "before", "after").coefficients.loc["exposure", "lower"]
            > 0.3
        )
