"""The order and selection of a factor's levels, which set its baseline."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl

SAMPSON = nl.datasets.sampson()
GRAPH = nx.gnm_random_graph(16, 40, seed=1)
SEX = pd.Series(["Girl", "boy"] * 8)


@pytest.mark.parametrize("sex", [SEX, SEX.astype("category"), SEX.to_dict()])
def test_nodefactor_baseline_ignores_case(sex):
    statistics = nl.ergm_statistics(GRAPH, "nodefactor('sex')", covariates={"sex": sex})
    expected = sum(degree for actor, degree in GRAPH.degree if SEX[actor] == "Girl")
    assert statistics.to_dict() == {"nodefactor.sex.Girl": expected}


def test_influence_model_baseline_ignores_case():
    before, after = map(pd.Series, np.random.default_rng(1).normal(size=(2, 16)))
    fit = nl.influence_model(GRAPH, before, after, covariates={"sex": SEX})
    expected = nl.influence_model(GRAPH, before, after, covariates={"sex.Girl": SEX == "Girl"})
    pd.testing.assert_frame_equal(fit.coefficients, expected.coefficients)


@pytest.mark.parametrize("dtype", [str, "category"])
def test_groups_are_sorted_by_letter_then_accent_then_case(dtype):
    expected = ["a", "A", "b", "ecole", "École", "Girl", "z"]
    groups = pd.Series(expected[::-1], dtype=dtype)
    assert nl.mixing_matrix(nx.path_graph(7), groups).index.tolist() == expected


def test_ordered_categorical_keeps_its_order():
    sex = SEX.astype(pd.CategoricalDtype(["Girl", "boy"], ordered=True))
    statistics = nl.ergm_statistics(GRAPH, "nodefactor('sex')", covariates={"sex": sex})
    assert statistics.index.tolist() == ["nodefactor.sex.boy"]


def test_ordered_categorical_omits_unused_levels():
    ranks = ["low", "middle", "unused", "high"]
    rank = pd.Series(["high", "low", "middle"] * 6, list(SAMPSON), pd.CategoricalDtype(ranks, True))
    statistics = nl.ergm_statistics(SAMPSON, "nodeifactor('r')", covariates={"r": rank})
    in_degrees = pd.Series(dict(SAMPSON.in_degree))
    assert list(statistics.items()) == [
        (f"nodeifactor.r.{level}", in_degrees[rank == level].sum()) for level in ("middle", "high")
    ]


@pytest.mark.parametrize("levels", ["0", "5", "'Monks'", "c(1,-2)", "FALSE", "1.5", "c()"])
def test_invalid_levels_raise(levels):
    with pytest.raises(nl.NetlabError, match="levels must be names"):
        nl.ergm_statistics(SAMPSON, f"nodefactor('group', levels={levels})")


def test_nodemix_names_error_suggests_valid_indices():
    with pytest.raises(nl.NetlabError, match=r"levels2=c\(3, 9\)"):
        nl.ergm_statistics(SAMPSON, "nodemix('group', levels2=c('Turks.Loyal', 'Loyal.Turks'))")
    statistics = nl.ergm_statistics(SAMPSON, "nodemix('group', levels2=c(3, 9))")
    assert statistics.to_dict() == {"mix.group.Turks.Loyal": 0, "mix.group.Loyal.Turks": 2}
