"""Tokenization of delimited text."""

import pytest
from io_helpers import read_with_suggestions, to_notation

import netlab as nl
from netlab.io.errors import ParseError


def test_line_numbers_account_for_multiline_cells(file_factory):
    with pytest.raises(ParseError, match="line 4: 'x' is not"):
        nl.read(file_factory('from,to,weight,note / a,b,1,"two\nlines" / b,c,x,\n'))


def test_two_unclosed_quotes_do_not_merge_rows(file_factory):
    with pytest.raises(ParseError, match="line 2: unclosed quotation"):
        nl.read(file_factory('from,to / "a,b / c,d / "e,f\n'))


def test_comma_inside_every_name_is_not_the_delimiter(file_factory):
    G = nl.read(file_factory("Lee, Ana;Kim, Ben / Kim, Ben;Roe, Ida / Roe, Ida;Kim, Ben"))
    assert to_notation(G) == {"Lee, Ana>Kim, Ben", "Kim, Ben>Roe, Ida", "Roe, Ida>Kim, Ben"}


def test_two_delimiters_on_every_line_are_asked_for(file_factory):
    path = file_factory("Lee, Ana;Ben / Ben;Lee, Ana / Cy;Lee, Ana")
    G = read_with_suggestions(path, ["';'"])
    assert to_notation(G) == {"Lee, Ana>Ben", "Ben>Lee, Ana", "Cy>Lee, Ana"}


@pytest.mark.parametrize("name", ["a.csv", "a.export"])
def test_delimiter_option_overrides_detection(file_factory, name):
    G = nl.read(file_factory("from:to / a,x:b / b:a,x", name), delimiter=":")
    assert to_notation(G) == {"a,x-b"}


def test_delimiter_option_is_rejected_for_other_formats(file_factory):
    with pytest.raises(ParseError, match="delimiter=';' cannot be applied to a Pajek file"):
        nl.read(file_factory("*Vertices 2", "a.net"), delimiter=";")


def test_netzschleuder_node_table_gives_attributes(file_factory):
    edges = file_factory("# source, target / 0,1 / 1,0", "edges.csv")
    nodes = '# index, name, _pos / 0,Ana,"array([1., 2.])" / 1,Ben,"array([3., 4.])"'
    G = nl.read(edges, attributes=file_factory(nodes, "nodes.csv"))
    assert G.nodes["1"] == {"name": "Ben", "_pos": "array([3., 4.])"}
