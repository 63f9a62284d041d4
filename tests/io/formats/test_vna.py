"""NetDraw's VNA format."""

import pytest
from io_helpers import (
    get_weighted_edges,
)

import netlab as nl
from netlab.io.provenance import get_provenance


def test_numeric_tie_columns_are_relations_with_node_data(file_factory):
    text = '*Node data\nID, age\n"A a", 3\nB, ""\nC, 5\n'
    text += '*Tie data\nfrom to talk pay note\n"A a" B 1 0 hi\nB C 2 "" ho'
    relations = nl.read_relations(file_factory(text, "a.vna"))
    assert get_weighted_edges(relations["talk"]) == [("A a", "B", 1), ("B", "C", 2)]
    assert not relations["pay"].edges
    assert dict(relations["pay"].nodes(data="age")) == {"A a": 3, "B": None, "C": 5}


def test_empty_field_does_not_shift_later_columns(file_factory):
    path = file_factory("*Tie data\nfrom,to,talk,help\na,b,,1\nb,c,1,0", "a.vna")
    assert get_weighted_edges(nl.read(path, relation="help")) == [("a", "b", 1)]


@pytest.mark.parametrize("expected", ["'*Node properties'", "'note'"])
def test_unused_section_and_column_are_named(file_factory, expected):
    text = "*Node properties / id x / a 5 / *Tie data / from to note / a b old"
    assert expected in get_provenance(nl.read(file_factory(text, "a.vna")))
