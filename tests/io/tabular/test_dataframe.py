"""Reading DataFrames."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.errors import AmbiguousInputError


@pytest.fixture
def survey():
    return pd.DataFrame(
        {"zip": ["01", "12", "12"], "id": [7, 8, 9], "f1": [8, 7, 7], "f2": [9, np.nan, 10]}
    )


@pytest.fixture
def edge_list():
    return pd.DataFrame({"i": ["7", "b", "b"], "j": ["b", "7", "c"], "hours": [1.234, 2, 5]})


def test_ids_and_attributes_keep_their_types(survey):
    G = nl.read(survey)
    assert list(G.edges) == [(7, 8), (7, 9), (8, 7), (9, 7), (9, 10)] and G.nodes[8]["zip"] == "12"
    assert set(map(type, G)) == {int} and nl.to_matrix(G).loc[10].isna().sum() == 3


def test_input_frame_is_not_mutated(survey):
    original = survey.copy()
    nl.read(survey)
    assert survey.equals(original)


def test_named_index_is_read_as_a_column(survey):
    assert list(nl.read(survey.set_index("id")).edges) == list(nl.read(survey).edges)


def test_index_of_a_filtered_frame_is_ignored(edge_list):
    G = nl.read(edge_list[edge_list["hours"] > 1.5], sender="i", receiver="j", value="hours")
    assert list(G.edges(data="weight")) == [("b", "7", 2), ("b", "c", 5)]


def test_suggested_call_uses_a_placeholder_for_the_frame(edge_list):
    with pytest.raises(AmbiguousInputError, match=r"nl.read\(table, sender='i', receiver='j'\)"):
        nl.read(edge_list)


def test_adjacency_matrix_round_trips():
    for G in (nx.karate_club_graph(), nl.datasets.sampson()):
        assert nl.to_matrix(nl.read(nl.to_matrix(G))).equals(nl.to_matrix(G))


def test_incidence_matrix_is_two_mode():
    assert nl.describe(nl.read(nl.affiliations(nl.datasets.old_south()))).modes == (18, 14)


def test_integer_index_does_not_convert_string_ids():
    table = pd.DataFrame({"from": list("1122"), "to": list("2313")})
    assert list(nl.read(table)) == ["1", "2", "3"]


def test_matrix_without_observed_zeros_keeps_missing_dyads():
    matrix = nl.to_matrix(pd.DataFrame(np.nan, list("abcd"), list("abcd")))
    matrix.loc["a", "b"] = matrix.loc["c", "a"] = 1
    pd.testing.assert_frame_equal(nl.to_matrix(nl.read(matrix)), matrix)
