"""UCINET's DL format."""

# ruff: noqa: E501

import pytest
from io_helpers import (
    DL_FILES,
    DL_MULTIPLE_RELATIONS,
    PATH_TIES,
    get_weighted_edges,
    to_notation,
)

import netlab as nl
from netlab.io.provenance import get_provenance


@pytest.mark.parametrize("variant", DL_FILES)
def test_dl_variant_yields_the_same_undirected_network(file_factory, variant):
    G = nl.read(file_factory(DL_FILES[variant], "a.dat"))
    assert get_weighted_edges(G) == PATH_TIES and not G.is_directed()


def test_dl_without_labels_numbers_its_actors(file_factory):
    path = file_factory("dl n=3\nformat=lowerhalf diagonal absent\ndata:\n1\n0 2", "a.dl")
    assert get_weighted_edges(nl.read(path)) == [("1", "2", 1), ("2", "3", 2)]


def test_dl_levels_are_relations(file_factory):
    relations = nl.read_relations(file_factory(DL_MULTIPLE_RELATIONS, "a.dl"))
    assert {name: list(G.edges) for name, G in relations.items()} == {
        "likes": [("1", "2"), ("1", "3")],
        "helps": [("2", "1")],
    }


@pytest.mark.parametrize(
    ("format_name", "data"),
    [("fullmatrix", "1 0 1 0 1 0"), ("edgelist2", "1 1\n1 3\n2 2"), ("nodelist2", "1 1 3\n2 2")],
)
def test_rectangular_dl_is_two_mode(file_factory, format_name, data):
    header = f"dl nr=2 nc=3 format={format_name}\nrow labels:\nAnn Li\nBo\ncolumn labels:\nx y z"
    G = nl.read(file_factory(f"{header}\ndata:\n{data}", "a.dl"))
    assert list(G.edges) == [("Ann Li", "x"), ("Ann Li", "z"), ("Bo", "y")]
    assert nl.describe(G).modes == (2, 3)


@pytest.mark.parametrize(
    "header",
    [
        'dl n=2 / comment = "n=9, data: none" / labels: / a,b',
        'dl comment = "by hand" n=2 / labels: / a,b',
        'dl n=2 / labels: / a,b / comment = "by hand"',
        "dl n=2 / title = Ann's class / labels: / a,b",
        "dl n=2 title our class labels: a,b",
        "dl n=2 / labels: / a,b / matrix label: / likes",
    ],
)
def test_annotations_and_singular_label_keyword_are_read(file_factory, header):
    assert to_notation(nl.read(file_factory(f"{header} / data: / 0 1 / 1 0", "a.dl"))) == {"a-b"}


def test_singular_matrix_label_names_the_relation(file_factory):
    path = file_factory("dl n=2 / matrix label: / likes / data: / 0 1 / 1 0", "a.dl")
    assert list(nl.read_relations(path)) == ["likes"]


def test_comment_is_named_as_left_out(file_factory):
    G = nl.read(file_factory('dl n=1 comment="x" data: 0', "a.dl"))
    assert "the comment" in get_provenance(G)


def test_title_and_comment_can_be_labels(file_factory):
    G = nl.read(file_factory("dl n=2 / labels: / title / comment / data: / 0 1 / 1 0", "a.dl"))
    assert to_notation(G) == {"comment-title"}


@pytest.mark.parametrize(
    "text",
    [
        "dl n=3 / data: / 0 1 1 / 1 0 0 / NA NA NA",
        "dl n=3 format=nodelist1 / data: / 1 2 3 / 2 1 NA / 3 NA NA",
        "dl n=3 format=edgelist1 / data: / 1 2 / 1 3 / 2 1 / 3 NA",
        "dl n=3 format=edgelist1 / data: / 1 2 / 1 3 / 2 1 / 3 1 NA / 3 2 NA",
        "dl n=3 format=nodelist1 / labels embedded / data: / 3 NA / 1 2 3 / 2 1",
    ],
)
def test_na_marks_a_nonrespondent(file_factory, text):
    assert to_notation(nl.read(file_factory(text, "a.dl"))) == {"1>2", "1>3", "2>1", "?3"}


def test_na_that_sends_ties_is_an_actor(file_factory):
    path = file_factory("dl n=2 format=edgelist1 / labels embedded / data: / a NA / NA a", "a.dl")
    assert to_notation(nl.read(path)) == {"NA-a"}


def test_second_matrix_of_an_attribute_file_gives_a_warning(file_factory):
    text = "dl nr=2 nc=1 nm=2 / row labels: / a,b / column labels: / age / data: / 9 8 / 10 9"
    with pytest.warns(UserWarning, match="Only '1' is read"):
        G = nl.read(file_factory("from,to / a,b"), attributes=file_factory(text, "a.dl"))
    assert G.nodes["b"] == {"age": 8}
