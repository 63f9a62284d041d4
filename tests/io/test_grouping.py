"""`read(within=)`: several networks in one table."""

import io

import pandas as pd
import pytest
from io_helpers import parse_notation, read_with_suggestions, to_notation

import netlab as nl

ROSTER = "class,id,f1,f2 / 7a,1,2,3 / 7a,2,1, / 7b,1,2, / 7b,2,, / 7b,3,1,2"
ROSTER_TIES = "7a/1>7a/2 7a/1>7a/3 7a/2>7a/1 7b/1>7b/2 7b/3>7b/1 7b/3>7b/2 ?7a/3"
ALTER_TIES = "egoID,Source,Target / 1,1,2 / 1,2,3 / 2,1,2 / 2,1,3"
ALTERS = "egoID,alterID,sex / 1,1,F / 1,2,M / 1,3,F / 2,1,M / 2,2,M / 2,3,F / 3,1,F"
EGOS = "egoID,age,sex / 1,30,F / 2,41,M / 3,52,F / 4,63,M"
CANVAS_TIES = "edgeID,from,to,networkCanvasEgoUUID / 1,1,2,e1 / 2,2,3,e1 / 1,1,2,e2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ROSTER, ROSTER_TIES),
        (ROSTER.replace("class,id", "Klasse,Kind"), ROSTER_TIES),
        (ALTER_TIES, "1/1>1/2 1/2>1/3 2/1>2/2 2/1>2/3"),
        (CANVAS_TIES, "e1/1-e1/2 e1/2-e1/3 e2/1-e2/2"),
        ("Dorf,from,to / x,1,2 / x,2,3 / y,1,2 / y,3,1", "x/1>x/2 x/2>x/3 y/1>y/2 y/3>y/1"),
        ("Dorf,from,to / 5,1,2 / 5,2,3 / 6,1,2 / 6,3,1", "5/1>5/2 5/2>5/3 6/1>6/2 6/3>6/1"),
    ],
)
def test_restarting_ids_get_the_suggestion_within(file_factory, text, expected):
    G = read_with_suggestions(file_factory(text), ["separate network"])
    assert to_notation(G) == parse_notation(expected)


def test_repeats_does_not_merge_ids_that_restart(file_factory):
    with pytest.raises(nl.NetlabError, match="within='class'") as error:
        nl.read(file_factory(ROSTER), repeats="first")
    assert not any("repeats" in suggestion.options for suggestion in error.value.choices)


def test_group_column_is_a_declared_attribute(file_factory):
    G = nl.read(file_factory(ROSTER), within="class")
    assert G.nodes["7a/3"]["class"] == "7a"
    assert {name: len(part) for name, part in nl.split_network(G).items()} == {"7a": 3, "7b": 3}


@pytest.mark.parametrize("directed", [None, False])
def test_unknown_pairs_stay_inside_the_group(file_factory, directed):
    row = nl.to_matrix(nl.read(file_factory(ROSTER), within="class", directed=directed)).loc["7a/3"]
    assert set(row.index[row.isna()]) == ({"7a/1", "7a/2"} if directed is None else {"7a/2"})


def test_missing_code_is_found_and_removed_in_each_group(file_factory):
    path = file_factory("class,from,to / a,1,2 / a,2,99 / b,1,99 / b,2,1")
    G = read_with_suggestions(path, ["no answer"], within="class")
    assert to_notation(G) == parse_notation("a/1>a/2 b/2>b/1 ?a/2 ?b/1")
    assert nl.to_matrix(G).isna().sum(axis=None) == 2


def test_dyad_table_lists_every_pair_inside_groups(file_factory):
    path = file_factory("class,from,to,likes / a,1,2,1 / a,2,1,0 / b,1,2,0 / b,2,1,1")
    assert to_notation(nl.read(path, within="class")) == {"a/1>a/2", "b/2>b/1"}


@pytest.mark.parametrize("load", [lambda path: path, pd.read_csv], ids=["file", "frame"])
def test_ego_alter_and_tie_tables_are_joined(file_factory, load):
    tables = [load(file_factory(EGOS, "egos.csv")), load(file_factory(ALTERS, "alters.csv"))]
    G = nl.read(load(file_factory(ALTER_TIES)), attributes=tables, within="egoID", directed=False)
    assert list(G) == ["1/1", "1/2", "1/3", "2/1", "2/2", "2/3", "3/1"]
    expected = {"egoID": 3, "sex": "F", "age": 52, "egoID_sex": "F", "netlab_within": "egoID"}
    assert G.nodes["3/1"] == expected
    assert "groups without actors" in nl.describe(G, within=False).reading


def test_attributes_without_the_group_column_raise_if_ids_restart(file_factory):
    with pytest.raises(nl.NetlabError, match="no column 'class'"):
        nl.read(file_factory(ROSTER), within="class", attributes=io.StringIO("id,x\n1,5\n2,6"))


def test_attributes_without_the_group_column_are_joined_by_unique_ids(file_factory):
    attributes = io.StringIO("id,x\n1,5\n2,6\n3,7\n4,8")
    G = nl.read(file_factory("class,from,to / a,1,2 / b,3,4"), within=0, attributes=attributes)
    assert dict(G.nodes(data="x")) == {"a/1": 5, "a/2": 6, "b/3": 7, "b/4": 8}


def test_groups_may_come_from_the_attributes(file_factory):
    attributes = io.StringIO("id,class\n1,a\n2,a\n3,b\n4,b")
    G = nl.read(file_factory("from,to / 1,2 / 3,4"), within="class", attributes=attributes)
    assert to_notation(G) == {"a/1>a/2", "b/3>b/4"}


def test_tie_between_groups_raises(file_factory):
    attributes = io.StringIO("id,class\n1,a\n2,b")
    with pytest.raises(nl.NetlabError, match="joins two groups"):
        nl.read(file_factory("from,to / 1,2"), within="class", attributes=attributes)


@pytest.mark.parametrize(
    ("text", "message"),
    [("from,to / 1,2", "must name a column"), ("class,from,to / a,1,2 / ,2,1", "line 3")],
)
def test_absent_group_raises(file_factory, text, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.read(file_factory(text), within="class")


def test_group_column_with_distinct_ids_is_an_attribute(file_factory):
    G = nl.read(file_factory("village,from,to / 1,a,b / 2,c,d"))
    assert dict(G.nodes(data="village")) == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_within_false_pools_the_groups(file_factory):
    G = nl.read(file_factory(ALTER_TIES), within=False)
    assert to_notation(G) == {"1>2", "2>3", "1>3"}
