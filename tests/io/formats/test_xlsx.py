"""Selection of a workbook's tie and attribute sheets."""

# ruff: noqa: E501

import io
import unicodedata
import warnings

import pandas as pd
from io_helpers import (
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.io.provenance import get_provenance

TIES = "from,to / José,Ana / Ana," + unicodedata.normalize("NFD", "José")


def write_workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for title, text in sheets.items():
            rows = pd.read_csv(io.StringIO(text.replace(" / ", "\n")), header=None, dtype=str)
            rows.to_excel(writer, sheet_name=title, header=False, index=False)
    return path


def test_note_sheets_are_ignored(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx", Notes="Collected,May / By,us", Sheet2="Read this first", ties=TIES
    )
    assert to_notation(nl.read(path)) == {"Ana-José"}


def test_error_in_one_sheet_suggests_reading_another(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", ties=TIES, Sheet2="Collected,May / By,us")
    assert to_notation(read_with_suggestions(path, ["only the sheet 'ties'"])) == {"Ana-José"}


def test_nodexl_workbook_yields_edges_and_vertex_attributes(tmp_path):
    path = tmp_path / "a.xlsx"
    G = nl.read(
        write_workbook(
            path,
            Edges=",,Visual Properties,,Labels / Vertex 1,Vertex 2,Color,Width,ID / a,b,red,2,3 / b,c,,1,4",
            Vertices=",Visual Properties,Other Columns / Vertex,Color,Age / a,,9 / b,,8 / c,,7",
            Groups="Group,Color / G1,blue",
        )
    )
    assert to_notation(G) == {"a>b", "b>c"} and G.nodes["c"] == {"Age": 7}


def test_sheets_are_relations_and_attributes(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.DataFrame({"from": [1], "to": [2]}).to_excel(writer, sheet_name="likes", index=False)
        pd.DataFrame([[0, 0], [2.5, 0]], [1, 2], [1, 2]).to_excel(writer, sheet_name="pays")
        pd.DataFrame({"id": [2, 1], "age": [30, None]}).to_excel(
            writer, sheet_name="Attributes", index=False
        )
    relations = nl.read_relations(tmp_path / "a.xlsx")
    assert list(relations["pays"].edges(data="weight")) == [("2", "1", 2.5)]
    assert dict(relations["likes"].nodes(data="age")) == {"1": None, "2": 30}


def test_unused_sheets_are_named(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Notes="Collected,May / By,us", ties=TIES)
    assert "sheet 'Notes'" in get_provenance(nl.read(path))


def test_kumu_elements_are_the_actors_and_their_attributes(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx",
        Elements="Label,Type,Age / Ida,Person,30 / Jon,Person,41 / Kai,Person,52",
        Connections="From,To / Ida,Jon / Jon,Ida",
    )
    with warnings.catch_warnings(action="ignore"):  # About the isolate.
        G = nl.read(path)
    assert to_notation(G) == {"Ida-Jon", "Kai"}
    assert G.nodes["Kai"] == {"Type": "Person", "Age": 52}


def test_unused_sheet_of_an_attribute_workbook_is_named(tmp_path, file_factory):
    path = write_workbook(tmp_path / "a.xlsx", Actors="id,age / José,9 / Ana,8", Old="a,b / 1,2")
    assert "sheet 'Old'" in get_provenance(nl.read(file_factory(TIES), attributes=path))
