"""Survey exports and other tables, read directly or through an error's suggested call.

`io_helpers` describes the notation of the expected networks.
"""

# ruff: noqa: E501

import io
import itertools

import pytest
from io_helpers import (
    RSIENA_MATRIX,
    parse_notation,
    read_with_suggestions,
    to_notation,
)

import netlab as nl

GOOGLE_FORMS_CSV = (
    "Timestamp,Your name,Class,Friend 1,Friend 2 / 3/1/2024 9:00:01,Ana,4b,Ben,Chen / "
    "3/1/2024 9:02:11,Ben,4b,Ana, / 3/1/2024 9:05:40,Chen,4c,Ana,Ben"
)
ROSTER_TIES = "Ana>Ben Ana>Chen Ben>Ana Chen>Ana Chen>Ben"
GRID_TEMPLATE = "Name,{} / Ana,,1,0,1 / Ben,1,,1,0 / Chen,0,0,,1"
GRID_TIES = "Ana>Ben Ana>Dara Ben>Ana Ben>Chen Chen>Dara ?Dara"
NUMBERED_GRID = "id,{0}1,{0}2,{0}3,{0}4 / 1,0,1,0,1 / 2,1,0,0,0 / 3,0,0,0,1"
RATINGS_CSV = "id,friend1,friend2,Q1,Q2 / 1,2,3,3,2 / 2,1,,1,1 / 3,1,2,2,3"
PATH_CSV = "from,to / " + " / ".join(f"a{i:02},a{i + 1:02}" for i in range(20))
EVENT_LOG_CSV = "from,to,date / a,b,2024-01-05 / a,b,2024-01-09 / b,a,2024-01-09 / a,c,2024-02-01"
DYAD_TABLE_CSV = "ego,alter,friend,talk / " + " / ".join(
    f"{i},{j},{'-' if i == j else int(i + j == 'ab')},{0 if i == j else 3 * (j == 'c')}"
    for i, j in itertools.product("abc", repeat=2)
)

UNAMBIGUOUS_CASES = [
    ("from,to / Chen,Ivo / Ana,刘洋 / Gus,Eli / 刘洋,Ana", {}, "Chen>Ivo Ana>刘洋 Gus>Eli 刘洋>Ana"),
    ("0 5 0 2 / 5 0 1 3 / 0 1 0 4 / 2 3 4 0", {}, "1-2:5 1-4:2 2-3 2-4:3 3-4:4"),
    ("0 5 0 2 / 5 0 1 3 / 0 1 0 4 / 2 3 4 0", {"layout": "matrix"}, "1-2:5 1-4:2 2-3 2-4:3 3-4:4"),
    ('"","V1","V2" / "1",1,4 / "2",1,7 / "3",2,1', {}, "1>4 1>7 2>1"),
    (GOOGLE_FORMS_CSV, {}, ROSTER_TIES),
    (GOOGLE_FORMS_CSV, {"layout": "roster"}, ROSTER_TIES),
    (GOOGLE_FORMS_CSV, {"sender": "Your name", "receiver": ["Friend 1", "friend 2"]}, ROSTER_TIES),
    (GOOGLE_FORMS_CSV, {"sender": "Your name"}, ROSTER_TIES),
    (GOOGLE_FORMS_CSV, {"receiver": [3, 4]}, ROSTER_TIES),
    ("ID,Name,Class,Friend 1,Friend 2 / 1,Ana,4,Ben,Chen / 2,Ben,4,Ana, / 3,Chen,5,Ana,Ben", {}, ROSTER_TIES),
    (
        'StartDate,Q1,Q2_1,Q2_2 / Start Date,Your name,Friends - 1,Friends - 2 / "{""ImportId"":""startDate""}",'
        '"{""ImportId"":""QID1""}",x,y / 2024-01-05,Ana,Ben,Chen / 2024-01-06,Ben,Ana, / 2024-01-07,Chen,Ana,Ben',
        {}, ROSTER_TIES,
    ),
    (
        'Q1,Q2_1,Q2_2,Q2_3 / Name,Talk? - Ana,Talk? - Ben,Talk? - Cy / "{""ImportId"":""QID1""}",x,y,z / '
        "Ana,,1,0 / Ben,0,,1",
        {}, "Ana>Ben Ben>Cy ?Cy",
    ),
    ("ego,alter / Ana,Ben; Chen / Ben,Ana", {"separator": ";"}, "Ana>Ben Ana>Chen Ben>Ana"),
    ("name,f1,f2,f3 / Abe,NA,NA,NA / Bo,Abe,NA,NA / Cy,,,", {}, "?Abe Bo>Abe Cy"),
    (GRID_TEMPLATE.format("Talk to? [Ana],Talk to? [Ben],Talk to? [Chen],Talk to? [Dara]"), {}, GRID_TIES),
    (GRID_TEMPLATE.format("ANA,BEN,CHEN,DARA"), {}, GRID_TIES.replace("Dara", "DARA")),
    (GRID_TEMPLATE.format("Ana,Ben,Chen,Dara"), {"layout": "matrix"}, GRID_TIES),
    *[(NUMBERED_GRID.format(prefix), {}, "1>2 1>4 2>1 3>4 ?4") for prefix in ("X", "id")],
    ("person,event / Ana,party / Ben,party / Ben,picnic", {"layout": "memberships"}, "Ana-party Ben-party Ben-picnic"),
    (DYAD_TABLE_CSV, {"relation": "friend"}, "a>b c"),
    (DYAD_TABLE_CSV, {"relation": "talk"}, "a>c:3 b>c:3"),
    ("from,to,x1 / a,b,1 / a,c,0 / b,a,0 / b,c,1", {}, "a>b b>c ?c"),
    (EVENT_LOG_CSV, {}, "a>b b>a a>c"),
    (EVENT_LOG_CSV, {"repeats": "count"}, "a>b:2 b>a a>c"),
    (EVENT_LOG_CSV, {"repeats": "count", "directed": False}, "a-b:3 a-c"),
    *[
        ("from,to,weight / a,b,2 / a,b,6 / a,b, / a,b,4", {"repeats": rule}, f"a>b:{value}")
        for rule, value in {"count": 3, "sum": 12, "mean": 4, "max": 6, "first": 2, "last": 4}.items()
    ],
    (
        "edgeID,from,to,networkCanvasEgoUUID,networkCanvasUUID,networkCanvasSourceUUID / "
        "1,1,2,7e1,91a,3f / 2,2,3,7e1,02b,4c",
        {}, "1-2 2-3",
    ),
    ("# Directed graph: a.txt / # FromNodeId\tToNodeId / 0\t1 / 1\t0", {}, "0>1 1>0"),
    ("# Nodes: 3, edges: 2 / 0 1 / 1 2", {}, "0>1 1>2"),
    ("% sym unweighted / % 2 3 3 / 1 2 / 2\t3 ", {}, "1-2 2-3"),
    ("% asym positive / 1 2 1 1001 / 1 2 1 1002 / 2 3 1 1009", {}, "1>2:2 2>3"),
    ("# source, target / a,b", {}, "a>b"),
    ('from,to,comment / a,b,"met at work,\nlong ago" / b,c,"tab\there" / c,a,no\tquotes', {}, "a>b b>c c>a"),
    ("Source,Target,Type / a,b,Directed / b,c,Undirected", {}, "a>b b>c c>b"),
    ("from,to,weight / a,b,2 / b,c,3 / Total,,5", {}, "a>b:2 b>c:3"),
    ("from,to,weight / a,b,2 / b,c,#DIV/0!", {}, "a>b:2 c ?b"),
    ("from,to / a,b / test,a", {"rename": {"test": ""}}, "a>b"),
    ("from,to / a,b / B,c", {"rename": {"b": "B"}}, "a>B B>c"),
    ("from,to,weight / 1,9,2 / 1,2,9 / 8,1,1", {"missing": [9]}, "1>9:2 8>1 2 ?1"),
]  # fmt: skip

SUGGESTION_CASES = [
    (RATINGS_CSV, ["are ratings"], "1>2 1>3 2>1 3>1 3>2"),
    ("id,Q1,Q2 / 1,2,3 / 2,1, / 3,,", ["are nominations"], "1>2 1>3 2>1"),
    ("ego,alter / Ana,Ben; Chen / Ben,Ana", ["';' separates"], "Ana>Ben Ana>Chen Ben>Ana"),
    ('from,to / Jo,"Li, Jo"', ["one actor"], ["Jo>Li, Jo"]),
    ('from,to / Ana,"Ben\nChen" / Ben,Ana / Chen,Ana', [r"'\n' separates"], "Ana-Ben Ana-Chen"),
    (
        'Timestamp,Who are you?,Friends / 9:01,Ana,"Ben, Chen" / 9:02,Ben,Ana / 9:05,Chen,"Ana, Ben"',
        ["to 'Friends'"], ROSTER_TIES,
    ),
    ("name,friends / Ana,Ben;Chen; / Ben,Ana; / Chen,Ana;Ben;", ["to 'friends'"], ROSTER_TIES),
    ("Time,You,Best pal,Who else? / 9:01,Ana,Ben,Chen / 9:02,Ben,Ana, / 9:05,Chen,Ana,Ben", ["'Best pal', 'Who"], ROSTER_TIES),
    ("id,friend1,friend2 / 1,2,3 / 2,1,99 / 3,99,99", ["99 means no answer"], "1>2 1>3 2>1 ?3"),
    ("id,friend1,friend2 / 1,2,3 / 2,1,99 / 3,99,99", ["means nobody"], "1>2 1>3 2>1"),
    ("id,friend1,friend2 / 1,2,3 / 2,1,99 / 3,,", ["is an actor"], "1>2 1>3 2>1 2>99 ?99"),
    ("id,friend1,friend2 / 1,2,3 / 2,1,0 / 3,0,0", ["means nobody"], "1>2 1>3 2>1"),
    ("name,f1,f2 / Ana,Ben,Cy / Ben,absent, / Cy,none,", ["no answer and"], "Ana>Ben Ana>Cy ?Ben"),
    ("from,to / Ana,Ben / Ben,none / Cy,Ana", ["means nobody"], "Ana>Ben Cy>Ana"),
    ("from,to / Ana,Ben / Cy,NA / Di,NA", ["no answer"], "Ana>Ben Cy Di ?Cy ?Di"),
    (
        "name,f1,f2 / a,b,skip / b,c,skip / c,d,skip / d,e,skip / e,a,skip", ["no answer"],
        "a>b b>c c>d d>e e>a",
    ),
    (",a,b,c / a,0,1,0 / b,1,0,1 / c,-99,-99,-99", ["no answer"], "a>b b>a b>c ?c"),
    (",a,b,c / a,0,1,0 / b,1,0,1 / c,absent,absent,0", ["missing value"], "a>b b>a b>c ?c"),
    ("from,to,weight / a,b,1 / b,c,99", ["is a tie value"], "a>b b>c:99"),
    (RSIENA_MATRIX, ["9 is no answer", "observed 0 and 1"], "1>2 2>1 3>2 3>4 4>3 ?1"),
    ("0 1 0 / 1 0 10 / 0 10 0", ["is a tie value"], "1-2 2-3:10"),
    ("person,event / Ana,party / Ben,party / Ben,picnic", ["event or group"], "Ana-party Ben-party Ben-picnic"),
    ("20 101 102 / 20 103 104 / 40 101 102", ["a time"], "101-102:2 103-104"),
    ("20 1 2 / 20 3 4 / 40 2 1 / 60 2 3 / 80 3 4 / 80 1 2", ["a time"], "1-2:3 3-4:2 2-3"),
    ("20 1 2 A B / 40 2 1 B A / 60 2 3 B B", ["a time"], "1-2:2 2-3"),
    ("from,to / Ana,Ben / Ben.,Ana", ["If so"], "Ana-Ben"),
    ("from,to / Ana,Ben / Ben.,Ana", ["different"], "Ana>Ben Ben.>Ana"),
    ("name,f1,f2 / Ana,ben,CHEN / Ben,Ana, / Chen,Ana,Ben", ["If so"], ROSTER_TIES),
    ("from,to / 1,2.0 / 2,1", ["If so"], "1-2"),
    (PATH_CSV, ["undirected"], [f"a{i:02}-a{i + 1:02}" for i in range(20)]),
    (PATH_CSV, ["hierarchy"], [f"a{i:02}>a{i + 1:02}" for i in range(20)]),
    ("from,to / " + " / ".join(f"a{i},e{i % 2}" for i in range(20)), ["events"], [f"a{i}-e{i % 2}" for i in range(20)]),
    ("from,to,weight / a,b,1 / a,b,2", ["sum the"], "a>b:3"),
    ("from,to,hours / a,b,2 / b,c,0", ["'hours' contains"], "a>b:2 c"),
    ("from,to,rank / a,b,2 / b,c,1", ["every line"], "a>b b>c"),
    ("from,to,calls,texts / a,b,1,0 / b,c,0,4", ["each is a relation", "'texts'"], "a b>c:4"),
    ("from,to,met / a,b,2 / a,c,1 / b,c,2", ["'met' contains"], "a>b:2 a>c b>c:2"),
    ("from,to,relation / a,b,likes / b,c,helps", ["'helps'"], "a b>c"),
    ("from,to / a,b / ,b", ["drop"], "a>b"),
    ("name,f1,f2 / a,b, / b,, / ,a,b", ["drop"], "a>b"),
    ("giver,taker / a,b", ["with a header"], "a>b"),
    ("a,b / c,d", ["without a header"], "a>b c>d"),
    ("id,node1,node2 / 1,2,3 / 2,3,1 / 3,1,4", ["each line is a tie"], "2>3 3>1 1>4"),
    (",u,v,weight / 0,11,12,1 / 1,12,13,2 / 2,13,11,3 / 3,14,11,4", ["'u' to 'v'"], "11>12 12>13:2 13>11:3 14>11:4"),
    ("1,2,3 / 2,1 / 3 / 4,1,2 / 5,1,2", ["adjacency list"], "1>2 1>3 2>1 4>1 4>2 5>1 5>2"),
    ("0 5 7 2 / 5 0 1 3 / 7 1 0 4 / 2 3 4 0", ["without labels"], "1-2:5 1-3:7 1-4:2 2-3 2-4:3 3-4:4"),
    ("0,11,12,13 / 11,0,1,1 / 12,1,0,0 / 13,0,1,0", ["with labels"], "11>12 11>13 12>11 13>12"),
    (",x,y / a,0,1 / b,1,0", ["events or groups"], "a-y b-x"),
    (",a,b,c / a,,1, / b,,,1 / c,,,", ["undirected"], "a-b b-c"),
    (",a,b,c / a,,1,2 / b,2,, / c,1,2,", ["is unknown"], "a>b a>c:2 b>a:2 c>a c>b:2 ?b"),
    (",a,b,c / a,,1,2 / b,2,, / c,1,2,", ["no tie"], "a>b a>c:2 b>a:2 c>a c>b:2"),
    (",a,b,c / a,0,1,0 / b,0,0,0 / see,1,0,0", ["misspellings"], "a>b c>a"),
    (",a,b,Total / a,0,1,1 / b,0,0,0 / Total,0,1,1", ["drop it"], "a>b"),
    (",a,b,c / a,0,1,0 / b,0,0,1 / c,0,1,0 / Total,0,2,1", ["drop the totals"], "a>b b>c c>b"),
    (GRID_TEMPLATE.format("Ana,Ben,Chen,Dara"), ["did not respond"], GRID_TIES),
    ("name,a,b,c,age / a,0,1,0,31 / b,0,0,1,45 / c,0,1,0,28", ["are attributes"], "a>b b>c c>b"),
    ("name,Q [a],Q [b],Q [c] / a,0,1,0 / b,0,0,1 / c,0,0,0 / a,0,0,1", ["last response"], "a>c b>c"),
    ("name,Q [a],Q [b] / a,0,1 / b,0,0 / visitor,1,1", ["have no column"], "a>b"),
    ("name,age,f1,f2 / a,3,b, / b,4,, / Total,7,,", ["drop it"], "a>b"),
    ("from,to / a,b / b,c / Total,2", ["drop it"], "a>b b>c"),
    ("ego,alter / Ana,Ben; Chen / Dara,Ana", ["';' separates"], "Ana>Ben Ana>Chen Dara>Ana"),
    ("ego,alter / Ana,Sandra and Ben / Ben,Ana", ["' and ' separates"], "Ana>Sandra Ana>Ben Ben>Ana"),
    ("from,to / a,b / Source: staff survey", ["drop it"], "a>b"),
    ("name,age,f1,f2 / a,3,b, / b,4,a, / c,4,, / a,5,c,", ["last response"], "a>c b>a"),
    ("name,favourite,f2,f3 / Ana,Ben,Chen, / Ben,Ana,, / Chen,Ana,Ben,", ["one more"], ROSTER_TIES),
    ("from,to / 2024-01-05,a / 2024-01-06,a", ["are actors"], "2024-01-05>a 2024-01-06>a"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "options", "expected"), UNAMBIGUOUS_CASES)
def test_unambiguous_table_yields_the_expected_network(file_factory, text, options, expected):
    assert to_notation(nl.read(file_factory(text), **options)) == parse_notation(expected)


@pytest.mark.parametrize(("text", "selections", "expected"), SUGGESTION_CASES)
def test_suggested_call_yields_the_expected_network(file_factory, text, selections, expected):
    assert to_notation(read_with_suggestions(file_factory(text), selections)) == parse_notation(
        expected
    )


@pytest.mark.parametrize(
    ("text", "options", "selections", "expected"),
    [
        ("Time,You,Pal / 9:01,Ana,Ben / 9:02,Ben,Cy / 9:05,Cy,Ben", {"layout": "roster"}, ["'You' to 'Pal'"], "Ana>Ben Ben>Cy Cy>Ben"),
        ("n,giver,taker / 1,a,b / 2,b,c / 3,a,c", {"header": True}, ["tie from column 'giver'", "every line"], "a>b b>c a>c"),
        ("20 11 12 / 20 13 14 / 40 11 12", {"header": False}, ["a time"], "11-12:2 13-14"),
        ("name,pals / Ana,Ben; / Ben,Ana;Cy; / Cy,", {"receiver": ["pals"]}, ["';' separates"], "Ana>Ben Ben>Ana Ben>Cy"),
        (",a,b / a,0,1 / b,2,0", {"directed": False}, ["as directed"], "a>b b>a:2"),
    ],
)  # fmt: skip
def test_incorrect_option_raises_with_a_working_suggestion(
    file_factory, text, options, selections, expected
):
    assert to_notation(
        read_with_suggestions(file_factory(text), selections, **options)
    ) == parse_notation(expected)


def test_other_roster_columns_are_attributes(file_factory):
    G = nl.read(file_factory(GOOGLE_FORMS_CSV))
    assert dict(G.nodes(data="Class")) == {"Ana": "4b", "Ben": "4b", "Chen": "4c"}


def test_rating_columns_are_attributes(file_factory):
    assert read_with_suggestions(file_factory(RATINGS_CSV), ["are ratings"]).nodes["1"] == {
        "Q1": 3,
        "Q2": 2,
    }


def test_grid_questions_are_relations_with_shared_attributes(file_factory):
    text = "Name,Age,Talk [a],Talk [b],Help [a],Help [b] / a,9,,1,,0 / b,#DIV/0!,0,,1,"
    relations = nl.read_relations(file_factory(text))
    assert {name: to_notation(G) for name, G in relations.items()} == {
        "talk": {"a>b"},
        "help": {"b>a"},
    }
    assert dict(relations["help"].nodes(data="Age")) == {"a": 9, "b": None}


def test_receiver_dict_defines_relations(file_factory):
    relations = nl.read_relations(
        file_factory(GOOGLE_FORMS_CSV), receiver={"best": "Friend 1", "next": ["Friend 2"]}
    )
    assert to_notation(relations["next"]) == {"Ana>Chen", "Chen>Ben"}


def test_describe_reports_the_detected_columns(file_factory):
    summary = nl.describe(nl.read(file_factory(GOOGLE_FORMS_CSV)))
    assert "from column 'Your name' to 'Friend 1', 'Friend 2'" in repr(summary)


def test_describe_reports_nonrespondents_and_probable_typos(file_factory):
    provenance = nl.describe(
        nl.read(file_factory("name,f1,f2 / Anna,Benno, / Benno,Anna,Ana"))
    ).reading
    assert "The ties from 'Ana' are unknown." in provenance
    assert "Is 'Ana' a misspelling of 'Anna'?" in provenance


def test_describe_reports_layout_direction_and_duplicates(file_factory):
    assert nl.describe(nl.read(file_factory(EVENT_LOG_CSV))).reading.splitlines() == [
        "Read as an edge list, from column 'from' to 'to'.",
        "Directed, since the ties are not symmetric.",
        "Ignored 1 duplicate row; repeats='count' counts them.",
        "Not read: column 'date'.",
    ]


def test_equivalent_suggestions_are_deduplicated():
    with pytest.raises(nl.NetlabError) as error:
        nl.read(io.StringIO("one,other,contacts\n15,29,2\n15,95,80\n29,95,37\n95,15,4"))
    assert "receiver='other'" in str(error.value) and "header=True" not in str(error.value)
