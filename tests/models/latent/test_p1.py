"""Maximum likelihood estimation of p1."""

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl

TOY = nl.datasets.toy_selection()
SAMPSON = nl.datasets.sampson()


def get_column(fit, name="estimate"):
    return fit.coefficients[name].tolist()


def test_p1_matches_sampson_reference_values():
    fit = nl.p1(SAMPSON)
    assert [*get_column(fit), get_column(fit, "std_error")[1], fit.loglik] == approx(
        [-2.5040, 3.1529, 0.643, -118.463], abs=5e-4
    )
    actors = fit.details["actors"]
    assert actors.loc["Romauld", "receiver"] == -np.inf
    assert actors["receiver"].drop("Romauld").sum() == approx(0) == actors["sender"].sum()


def test_p1_matches_lecture_example():
    toy = nl.p1(TOY)
    assert [*get_column(toy), toy.loglik] == approx([-2.838, 5.070, -12.898], abs=5e-4)


def test_p1_reproduces_degrees_with_infinite_actor_effects():
    matrix = nl.to_matrix(nl.datasets.coleman()).iloc[:45, :45].astype(float)
    for axis in (0, 1):
        assert nl.p1(matrix).predict().sum(axis=axis).array == approx(
            matrix.sum(axis=axis).array, abs=1e-5
        )


def test_p1_sender_effect_of_nonrespondent_is_nan():
    matrix = nl.to_matrix(SAMPSON).astype(float)
    matrix.loc["Peter"] = np.nan
    fit = nl.p1(matrix)
    assert np.isnan(fit.details["actors"].loc["Peter", "sender"])
    assert get_column(fit)[1] == approx(3.15, abs=0.5)


def test_p1_without_mutual_ties_raises():
    with pytest.raises(nl.NetlabError, match="mutual has no finite"):
        nl.p1(nx.cycle_graph(7, nx.DiGraph))
