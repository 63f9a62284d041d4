"""The Matrix Market format."""

import pytest
from io_helpers import (
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.io.errors import ParseError
from netlab.io.provenance import get_provenance

TEMPLATE = "%MatrixMarket matrix coordinate pattern symmetric / % note / {} / 2 1 / 3 2"


def test_symmetric_pattern_matrix_is_undirected(file_factory):
    assert to_notation(nl.read(file_factory(TEMPLATE.format("4 4 2"), "a.mtx"))) == {
        "1-2",
        "2-3",
        "4",
    }


@pytest.mark.parametrize("size_line", ["4 4 9", "4 4 99999999999", "1 1 2"])
def test_inconsistent_size_line_raises_parse_error(file_factory, size_line):
    with pytest.raises(ParseError, match="Matrix Market"):
        nl.read(file_factory(TEMPLATE.format(size_line), "a.mtx"))


BANNER = "%%MatrixMarket matrix coordinate pattern symmetric"


@pytest.mark.parametrize(
    "text",
    [
        f"{BANNER} / % 4 4 2 / 2 1 / 3 2",
        f"{BANNER} / % 2 4 4 / 2 1 / 3 2",
        f"{BANNER} / % 4 4 2 / 4 4 2 / 2 1 / 3 2",
        f"{BANNER} / 4 4 4 / 2 1 / 1 2 / 3 2 / 2 3",
        "4 4 4 / 2 1 / 1 2 / 3 2 / 2 3",
        "% 4 4 4 / 2 1 1 / 1 2 1 / 3 2 1 / 2 3 1",
    ],
)
def test_variant_headers_give_the_same_network(file_factory, text):
    assert to_notation(nl.read(file_factory(text, "a.mtx"))) == {"1-2", "2-3", "4"}


def test_file_without_banner_or_size_line_is_an_edge_list(file_factory):
    assert to_notation(nl.read(file_factory("1 2 / 2 1 / 2 3", "a.mtx"))) == {"1>2", "2>1", "2>3"}


def test_one_triangle_without_a_banner_asks_for_the_direction(file_factory):
    entries = " / ".join(f"{index + 1} {index}" for index in range(1, 25))
    G = read_with_suggestions(file_factory(f"26 26 24 / {entries}", "a.mtx"), ["listed once"])
    assert (len(G), G.size(), G.is_directed()) == (26, 24, False)


def test_truncated_file_without_a_banner_raises_parse_error(file_factory):
    with pytest.raises(ParseError, match="Matrix Market"):
        nl.read(file_factory("4 4 9 / 2 1 5 / 3 2 5", "a.mtx"))


def test_values_in_a_pattern_matrix_are_named(file_factory):
    G = nl.read(file_factory(f"{BANNER} / 2 2 1 / 2 1 5", "a.mtx"))
    assert "fields after the first 2" in get_provenance(G)
