"""Exposure of actors who name nobody."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import netlab as nl

GRAPH = nx.DiGraph({"a": ["b", "c"], "b": ["a"], "c": []})
VALUES = {"a": 1, "b": 5, "c": 9}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [7, 1, np.nan]),
        ({"no_alters": 0}, [7, 1, 0]),
        ({"no_alters": "mean"}, [7, 1, 3]),
        ({"combine": "sum"}, [14, 1, 0]),
    ],
)
def test_exposure_of_actor_without_alters(options, expected):
    exposure = nl.exposure(GRAPH, VALUES, **options)
    np.testing.assert_array_equal(exposure, expected)
    assert exposure.attrs["no_alters"] == ["c"]


@pytest.mark.parametrize("no_alters", [0, "mean"])
def test_nonrespondent_is_not_filled(no_alters):
    matrix = [[0, 1, 0], [1, 0, 0], [np.nan, np.nan, 0]]
    exposure = nl.exposure(matrix, pd.Series([1, 5, 9]), no_alters=no_alters)
    np.testing.assert_array_equal(exposure, [5, 1, np.nan])


@pytest.mark.parametrize(
    "options", [{"no_alters": "median"}, {"no_alters": 1}, {"no_alters": "mean", "combine": "sum"}]
)
def test_invalid_no_alters_is_rejected(options):
    with pytest.raises(nl.NetlabError, match="no_alters"):
        nl.exposure(GRAPH, VALUES, **options)


def make_panel():
    """Return a first wave in which every fifth actor names nobody, and its actors' attributes."""
    graph, _ = nl.simulate_panel(60, influence=0.5, seed=1)
    graph.remove_edges_from(list(graph.out_edges(range(0, 60, 5))))
    return graph, nl.actor_table(graph)


def test_regression_on_exposure_equals_influence_model():
    graph, table = make_panel()
    design = sm.add_constant(table[["before"]].assign(exposure=nl.exposure(graph, "before")))
    expected = sm.OLS(table["after"], design, missing="drop").fit().params
    fit = nl.influence_model(graph, "before", "after")
    np.testing.assert_allclose(fit.coefficients["estimate"], expected)


def test_influence_model_counts_actors_without_alters():
    graph, _ = make_panel()
    expected = [actor for actor, degree in graph.out_degree if degree == 0]
    fit = nl.influence_model(graph, "before", "after")
    assert fit.details["left_out"] == dict.fromkeys(expected, "they name nobody")
    assert fit.notes[0].startswith(f"Left out {len(expected)} actors, as they name nobody")
