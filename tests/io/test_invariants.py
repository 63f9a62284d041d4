"""Every column and name is accounted for, and codes and direction are never guessed."""

# ruff: noqa: E501

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from io_helpers import parse_notation, read_with_suggestions, to_notation

import netlab as nl
from netlab.errors import AmbiguousInputError

RING = [(index, index % 24 + 1) for index in range(1, 25)]
RING_TEXT = " / ".join(f"{i} {j}" for i, j in RING)
RING_EDGES = ["-".join(sorted(map(str, pair))) for pair in RING]
MARRIAGES = "from,to / " + " / ".join(f"a{i:02},a{i + 1:02}" for i in range(19))
SCORES = "id,score,f1,f2 / 1,99,2,3 / 2,85,3,99 / 3,99,1,99"
SURNAMES = 'Q1,Q2 / "Roe, Ida","Doe, Jon,Poe, Kai" / "Doe, Jon","Roe, Ida" / "Poe, Kai","Roe, Ida,Doe, Jon"'
SURNAME_TIES = ["Roe, Ida>Doe, Jon", "Roe, Ida>Poe, Kai", "Doe, Jon>Roe, Ida", "Poe, Kai>Roe, Ida", "Poe, Kai>Doe, Jon"]  # fmt: skip
FORMS_GRID = (
    "ID,Start time,Completion time,Email,Name,Ida,Jon,Kai / 1,9:00,9:05,anonymous,Ida,,{1},{0} / "
    "2,9:10,9:15,anonymous,Jon,{2},,{0} / 3,9:20,9:25,anonymous,Kai,{0},{1},"
)
BINARY_GRID = FORMS_GRID.format(0, 1, 1)
WORD_GRID = FORMS_GRID.format("Never", "Weekly", "Daily")
WORD_TIES = "Ida>Jon Jon>Ida:2 Kai>Jon"
FREE_TEXT = "Source,Target,Weight,Relationship / a,b,2,met at school / b,c,1,cousins / c,b,3,"

CASES = [
    *[
        (f"name,f1,f2 / Ida,Jon,{cell} / Jon,Kai,Ida / Kai,{cell},{cell}", {}, ["means nobody"], "Ida>Jon Jon>Kai Jon>Ida")
        for cell in ("0", "NULL", "None of these")
    ],
    ("id,f1,f2 / 1,2,0 / 2,1,0", {"sender": "id", "receiver": ["f1", "f2"]}, ["means nobody"], "1-2"),
    ("id,f1,f2 / 1,2,keiner / 2,1,3 / 3,1,", {}, ["means nobody"], "1>2 2>1 2>3 3>1"),
    ("id,f1,f2 / 08,9,10 / 09,8,11 / 10,11,8 / 11,10,", {}, ["If so"], "08>09 08>10 09>08 09>11 10>11 10>08 11>10"),
    ("from,to / 08,9 / 09,8", {}, ["If so"], "08-09"),
    ("from,to / 007,7", {}, [], "007>7"),
    ("name,f1,f2 / José,Ida, / Ida,Jose,", {}, ["If so"], "Ida-José"),
    ("name,f1,f2 / Ana,Ben, / Ben,Ana, / Cy,Ana, / Ana,Cy,", {}, ["last response"], "Ana>Cy Ben>Ana Cy>Ana"),
    ("name,f1,f2 / Ana,Ben, / Ben,Ana, / Ana,Ben,", {}, [], "Ana-Ben"),
    ("name,f1,f2 / a,b,x / b,y,z", {}, ["non-respondents"], "a>b a>x b>y b>z ?x ?y ?z"),
    ("name,f1,f2 / a,b,x / b,a,c / c,a,y", {}, [], "a>b a>x b>a b>c c>a c>y ?x ?y"),
    ("name,score,f1,f2 / 110,9,107,none / 107,8,101,110 / 101,7,none,none / 104,5,101,107", {}, ["means nobody"], "110>107 107>101 107>110 104>101 104>107"),
    (SURNAMES, {"sender": "Q1", "receiver": "Q2", "separator": ","}, [], SURNAME_TIES),
    (SURNAMES, {"sender": "Q1", "receiver": ["Q2"]}, ["',' separates"], SURNAME_TIES),
    (SURNAMES, {}, ["with nominations"], SURNAME_TIES),
    ('Q1,Q2,Q3 / Ida,20,"Jon,Kai" / Jon,23,Ida / Kai,21,"Ida,Jon"', {}, ["to 'Q3'"], "Ida>Jon Ida>Kai Jon>Ida Kai>Ida Kai>Jon"),
    ("from,to,tie / a,b,2 / a,c,0 / b,a,0 / b,c,1", {}, [], "a>b:2 b>c ?c"),
    ("name;f1;f2;f3 / 001;002;; / 002;001;003;004 / 003;004;; / 005;001;;", {}, [], "001>002 002>001 002>003 002>004 003>004 005>001 ?004"),
    ("Name,Ida,Jon,Kai / Ida,,2,3 / Jon,1,,0", {}, ["did not respond"], "Ida>Jon:2 Ida>Kai:3 Jon>Ida ?Kai"),
    (BINARY_GRID, {}, [], "Ida>Jon Jon>Ida Kai>Jon"),
    (BINARY_GRID, {"sender": 4, "receiver": [5, 6, 7]}, [], "Ida>Jon Jon>Ida Kai>Jon"),
    (WORD_GRID, {}, ["rank the answers"], WORD_TIES),
    (WORD_GRID, {"sender": 4, "receiver": [5, 6, 7]}, ["rank the answers"], WORD_TIES),
    ("from,to,talks / a,b,Daily / b,c,never", {"value": {"Never": 0, "daily": 5}}, [], "a>b:5 c"),
    ("from,to,x,y / a,b,hi,lo / b,c,lo,hi", {"value": {"y": {"lo": 0, "hi": 2}}}, [], "a b>c:2"),
    (f"# Unweighted, undirected / {RING_TEXT}", {}, [], RING_EDGES),
    (f"# A ring / {RING_TEXT}", {}, ["undirected"], RING_EDGES),
    ("# undirected / from,to / a,b", {}, [], "a-b"),
    (MARRIAGES, {}, ["undirected"], [f"a{i:02}-a{i + 1:02}" for i in range(19)]),
    ("From,To,Direction / Ida,Jon,mutual / Jon,Kai,directed / Kai,Lou,undirected", {}, [], "Ida>Jon Jon>Ida Jon>Kai Kai>Lou Lou>Kai"),
    ("from,to,direction / a,b,north / b,c,south", {}, ["sender to receiver"], "a>b b>c"),
    ("0,1,1 / 1,0,1 / 1,1,0 / 0,0,1 / 1,0,0", {}, ["incidence"], ["1-column 2", "1-column 3", "2-column 1", "2-column 3", "3-column 1", "3-column 2", "4-column 3", "5-column 1"]),
    ("1 2 1 1 / 2 3 1 1 / 3 1 1 1 / 1 2 1 2 / 1 3 1 2", {}, ["RSiena", "'2'"], "1>2 1>3"),
    ("start_time,end_time,send_col,receive_col / 1,2,1,2 / 2,3,2,3 / 3,4,3,1", {}, [], "1>2 2>3 3>1"),
    ("start_time,end_time,i,j / 1,2,1,2 / 2,3,2,3 / 3,4,1,3 / 4,5,2,1", {}, ["tie from column 'i'"], "1>2 2>3 1>3 2>1"),
    (FREE_TEXT, {}, ["pool the rows"], "a>b:2 b>c c>b:3"),
    ("from,to,year / a,b,2020 / b,c,2020 / a,b,2021 / c,a,2021", {}, ["'2021'"], "a>b c>a"),
    ("id,wave,f1,f2 / 1,1,2, / 2,1,1,3 / 3,1,, / 1,2,3, / 2,2,, / 3,2,2,", {}, ["'2'"], "1>3 3>2"),
    ("id,f1,f2,h1,h2 / 1,2,,3, / 2,1,,, / 3,,,2,", {"relation": False}, [], "1>2 1>3 2>1 3>2"),
    ("from,to,u,v / a,b,1,0 / b,a,0,0 / b,c,0,1", {"layout": "dyads", "relation": False}, [], "a>b b>c"),
    (SCORES, {"missing": {"f2": [99]}}, [], "1>2 1>3 2>3 3>1"),
    ("from,to,weight / 9,b,2 / b,9,9", {"missing": {"weight": [9]}}, [], "9>b:2 ?b"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "options", "selections", "expected"), CASES)
def test_table_is_read_or_its_advice_gives_the_network(
    file_factory, text, options, selections, expected
):
    G = read_with_suggestions(file_factory(text), selections, **options)
    assert to_notation(G) == parse_notation(expected)


def test_advice_names_the_columns_that_contain_the_code(file_factory):
    with pytest.raises(AmbiguousInputError, match=r"missing=\{'f2': \[99\]\}"):
        nl.read(file_factory(SCORES))


def test_list_of_codes_leaves_attributes_unchanged_with_a_warning(file_factory):
    with pytest.warns(UserWarning, match="'score'"):
        G = nl.read(file_factory(SCORES), missing=[99])
    assert dict(G.nodes(data="score")) == {"1": 99, "2": 85, "3": 99}


@pytest.mark.parametrize("load", [lambda path: path, pd.read_csv], ids=["file", "frame"])
def test_dict_of_codes_applies_to_an_attribute_table(file_factory, load):
    attributes = load(file_factory("id,age,score / a,99,99 / b,30,1", "x.csv"))
    G = nl.read(file_factory("from,to / a,b"), attributes=attributes, missing={"age": [99]})
    assert dict(G.nodes(data=True)) == {"a": {"score": 99}, "b": {"age": 30, "score": 1}}


def test_dict_of_codes_raises_for_an_unknown_column(file_factory):
    with pytest.raises(nl.NetlabError, match="'aeg', but there is no such column"):
        nl.read(file_factory("from,to / a,b"), missing={"aeg": [99]})


def test_unknown_scale_gets_a_template_and_no_call(file_factory):
    with pytest.raises(nl.NetlabError, match=r"value=\{'oft': \.\.\.") as error:
        nl.read(file_factory(FORMS_GRID.format("nie", "oft", "immer")))
    assert (error.value.answers, error.value.choices) == (["oft", "nie", "immer"], [])


def test_actor_with_only_structural_zeros_is_absent(file_factory):
    path = file_factory("0 1 10 0 / 1 0 10 9 / 10 10 10 10 / 1 0 10 0")
    G = read_with_suggestions(path, ["9 is no answer"])
    assert to_notation(G) == parse_notation("1>2 2>1 4>1 ?2")


def test_blocks_of_structural_zeros_become_groups(file_factory):
    G = nl.read(file_factory("0 1 10 10 / 0 0 10 10 / 10 10 0 1 / 10 10 1 0"), missing=[9])
    assert [list(part) for part in nl.split_network(G).values()] == [["1", "2"], ["3", "4"]]


def test_other_structural_values_raise(file_factory):
    with pytest.raises(AmbiguousInputError, match="no option keeps these pairs fixed"):
        nl.read(file_factory("0 1 10 / 1 0 0 / 0 11 0"), missing=[9])


def test_matrix_remarks_are_an_attribute(file_factory):
    G = nl.read(file_factory(",a,b,c,remarks / a,0,1,0,ill / b,0,0,1, / c,1,0,0,new pupil"))
    assert to_notation(G) == {"a>b", "b>c", "c>a"}
    assert dict(G.nodes(data="remarks")) == {"a": "ill", "b": None, "c": "new pupil"}


@pytest.mark.parametrize(
    "text",
    [
        'id,x / a,"1,250.5" / b,7',
        "id;x / a;1.250,5 / b;7",
        "id;x / a;1 250,5 / b;7",
        "id,x / a,1250.5 / b,7 / Total,1257.5",
        "id,x / ,euros / a,1250.5 / b,7",
        "Pupil,Income / id,x / a,1250.5 / b,7",
        "id,x / a,1250.5 / b,7 / b,7",
    ],
)
def test_untidy_attribute_table_gives_numbers_and_no_further_actor(file_factory, text):
    G = nl.read(file_factory("from,to / a,b"), attributes=file_factory(text, "x.csv"))
    assert dict(G.nodes(data="x")) == {"a": 1250.5, "b": 7}


def test_nodexl_vertex_with_two_rows_gets_a_suggestion(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        edges = pd.DataFrame({"Vertex 1": ["a"], "Vertex 2": ["b"]})
        edges.to_excel(writer, sheet_name="Edges", index=False)
        vertices = pd.DataFrame({"Vertex": [*"abb"], "Size": [1, 2, 3]})
        vertices.to_excel(writer, sheet_name="Vertices", index=False)
    G = read_with_suggestions(tmp_path / "a.xlsx", ["first row"])
    assert dict(G.nodes(data="Size")) == {"a": 1, "b": 2}


def test_notebook_shows_a_summary(file_factory, monkeypatch, capsys):
    monkeypatch.setattr("netlab.io.read.get_notebook_shell", object)
    nl.read(file_factory("from,to,weight,note / a,b,1,x / b,a,1, / c,a,,y"))
    assert capsys.readouterr().out.splitlines() == [
        "Read as an edge list, from column 'from' to 'to', with values in 'weight'.",
        "3 actors, 2 ties; directed, since the ties are not symmetric; 1 non-respondent, with unknown ties.",
        "Not read: column 'note'.",
    ]


def test_script_prints_nothing(file_factory, capsys):
    nl.read(file_factory("from,to / a,b"))
    assert capsys.readouterr().out == ""


def test_memory_is_linear_in_the_nominees_without_a_row():
    count = 500
    rows = (f"p{i},p{(i + 1) % count},p{(i + 2) % count},q{i}" for i in range(count))
    source = io.StringIO("\n".join(["name,f1,f2,f3", *rows]))
    read = nl.read
    tracemalloc.start()
    G = read(source)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    unknown_pair_count = count * (2 * count - 1)
    assert np.isnan(nl.to_matrix(G).to_numpy()).sum() == unknown_pair_count
    assert peak_bytes < 8 * unknown_pair_count
