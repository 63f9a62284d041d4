"""Pajek's networks and projects."""

# ruff: noqa: E501

import pytest
from io_helpers import (
    PAJEK_FILES,
    PAJEK_PROJECT,
    PATH_TIES,
    get_weighted_edges,
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.io.options import ReadOptions
from netlab.io.pipeline import load_relations
from netlab.io.provenance import get_provenance


@pytest.mark.parametrize("variant", PAJEK_FILES)
def test_pajek_variant_yields_the_same_undirected_network(file_factory, variant):
    G = nl.read(file_factory(PAJEK_FILES[variant], "a.net"))
    assert get_weighted_edges(G) == PATH_TIES and not G.is_directed()


def test_project_yields_each_relation_with_partitions_and_vectors(file_factory):
    asks, eats = nl.read_relations(file_factory(PAJEK_PROJECT, "a.paj")).values()
    assert set(asks.edges) == {("Lee (1)", "Lee (2)"), ("Lee (2)", "3"), ("3", "Lee (2)")}
    assert not eats.is_directed() and eats.nodes["Lee (1)"] == {"Floor": 1, "Age": 30.5}
    assert eats.nodes["3"] == {"Age": 52}


def test_arcslist_yields_an_arc_for_each_receiver(file_factory):
    assert len(nl.read(file_factory("*Vertices 3\n*Arcslist\n1 2 3", "a.net")).edges) == 2


def test_decimal_comma_is_parsed(file_factory):
    assert get_weighted_edges(nl.read(file_factory("*Vertices 2\n*Arcs\n1 2 0,5\n", "a.paj"))) == [
        ("1", "2", 0.5)
    ]


def test_duplicate_partition_names_are_numbered(file_factory):
    template = "*Vertices 2\n*Arcs\n1 2\n" + "*Partition sex\n*Vertices 2\n{}\n2\n" * 2
    G = nl.read(file_factory(template.format(1, 7), "a.paj"))
    assert G.nodes["1"] == {"sex (1)": 1, "sex (2)": 7}


def test_999_among_the_values_is_refused_until_missing_is_given(file_factory):
    path = file_factory("*Vertices 3 / *Arcs / 1 2 1 / 2 1 2 / 2 3 3 / 3 1 999", "a.net")
    G = read_with_suggestions(path, ["no answer"])
    assert to_notation(G) == {"1>2", "2>1:2", "2>3:3", "?3"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('*Vertices 2 / 1 "a" 0.1 0.2', "after the vertices' labels (as on line 2)"),
        ("*Vertices 2 / *Arcs / 1 2 1 c Blue", "after the ties' values (as on line 3)"),
        ("*Network a / *Vertices 2 / *Cluster core / 1", "'*Cluster core'"),
        ("*Network a / *Vertices 5 2 / *Vector age / *Vertices 1 / 9", "the vector 'age'"),
    ],
)
def test_unused_content_is_named(file_factory, text, expected):
    assert expected in get_provenance(nl.read(file_factory(text, "a.paj")))


def test_pooling_of_time_intervals_gives_a_warning(file_factory):
    with pytest.warns(UserWarning, match="line 3.*all periods are pooled"):
        G = nl.read(file_factory("*Vertices 2 / *Arcs / 1 2 1 [1-3]", "a.net"))
    assert "time intervals" in get_provenance(G)


def test_file_that_is_fully_used_leaves_nothing_out(file_factory):
    path = file_factory('*Vertices 2 / 1 "a b" / 2 c / *Arcs / 1 2 / 1: 2 1 0.5', "a.net")
    (relation,) = load_relations(path, None, ReadOptions(), True).values()
    assert not relation.omitted
