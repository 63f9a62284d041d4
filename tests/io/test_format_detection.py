"""Dispatch to each format's parser."""

# ruff: noqa: E501

import pandas as pd
import pytest
from io_helpers import (
    parse_notation,
    to_notation,
)

import netlab as nl


def make_graphml(*graphs):
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{"".join(graphs)}</graphml>'


def make_graph(name, content, default="directed"):
    return f'<graph id="{name}" edgedefault="{default}">{content}</graph>'


def make_gexf(edges):
    nodes = "".join(f'<node id="{name}" label="{name}"/>' for name in "abc")
    graph = (
        f'<graph defaultedgetype="directed"><nodes>{nodes}</nodes><edges>{edges}</edges></graph>'
    )
    return f'<gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>'


EDGE_AB = '<edge source="a" target="b" {}/>'
EDGE_BC = '<edge source="b" target="c" {}/>'
NESTED_GRAPH = make_graph("in", '<node id="b"/><node id="c"/><node id="d"/>' + EDGE_BC.format(""))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.graphml", make_graphml(make_graph("g", EDGE_AB.format("") + EDGE_BC.format('directed="false"'))), {"a": "a>b b>c c>b"}),
        (
            "a.graphml",
            make_graphml(make_graph("likes", EDGE_AB.format("")), make_graph("meets", EDGE_BC.format(""), "undirected")),
            {"likes": "a>b", "meets": "b-c"},
        ),
        ("a.graphml", make_graphml(make_graph("g", f'<node id="a">{NESTED_GRAPH}</node>' + EDGE_AB.format(""))), {"a": "a>b b>c d"}),
        (
            "a.graphml",
            make_graphml(make_graph("g", '<edge source="Jos\u00e9" target="b"/><edge source="b" target="Jose\u0301"/>')),
            {"a": "José>b b>José"},
        ),
        ("a.gexf", make_gexf(EDGE_AB.format('id="1"') + EDGE_BC.format('id="2" type="undirected"')), {"a": "a>b b>c c>b"}),
        ("a.gexf", make_gexf(EDGE_AB.format('id="1" kind="x"') + EDGE_AB.format('id="2" kind="y"')), {"x": "a>b c", "y": "a>b c"}),
        ("a.vna", "*Tie data / from to relation / a b likes / b c helps", {"likes": "a>b c", "helps": "a b>c"}),
        ("a.vna", "*Tie data / from to what n / a b likes 2 / a b helps 3", {"likes": "a>b:2", "helps": "a>b:3"}),
        ("a.dl", "dl n=2 / labels embedded / data: / ANA BEN / ana 0 1 / ben 0 0", {"1": "ana>ben"}),
        ("a.dl", "dl n=3 format=nodelist1b / data: / 2 2 3 / 0 / 1 1", {"1": "1>2 1>3 3>1"}),
    ],
)  # fmt: skip
def test_every_relation_and_actor_is_preserved(file_factory, name, text, expected):
    relations = nl.read_relations(file_factory(text, name))
    assert {key: to_notation(G) for key, G in relations.items()} == {
        key: parse_notation(value) for key, value in expected.items()
    }


def test_stata_error_suggests_a_working_pandas_call(tmp_path):
    pd.DataFrame({"ego": [1, 2], "alter": [2, 3]}).to_stata(tmp_path / "a.dta", write_index=False)
    with pytest.raises(nl.NetlabError, match="pd.read_stata"):
        nl.read(tmp_path / "a.dta")
    assert list(nl.read(pd.read_stata(tmp_path / "a.dta")).edges) == [(1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("out.ucidata-zachary", "% sym unweighted / 1 2", "1-2"),
        ("0.edges", "236 186 / 122 236", "236>186 122>236"),
    ],
)
def test_konect_and_snap_file_names_are_edge_lists(file_factory, name, text, expected):
    assert to_notation(nl.read(file_factory(text, name))) == parse_notation(expected)


def test_konect_bip_comment_yields_two_modes(file_factory):
    assert nl.describe(
        nl.read(file_factory("% bip unweighted / 1 1 / 2 1 / 3 2", "out.a"))
    ).modes == (3, 2)
