"""A workbook's cells are read as Excel displays them."""

import datetime
import tracemalloc
import zipfile

import openpyxl
import pytest
from io_helpers import parse_notation, to_notation

import netlab as nl
from netlab.io.errors import ParseError
from netlab.io.provenance import get_provenance

TIE_ROWS = [["from", "to"], ["a", "b"], ["b", "c"]]


def make_sheet(rows, merged=()):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for cell_range in merged:
        sheet.merge_cells(cell_range)
    return sheet


@pytest.fixture
def save_sheet(tmp_path):
    """A function that saves a sheet's workbook, with `replacements` applied to its XML."""

    def save_workbook(sheet, replacements=()):
        path = tmp_path / "a.xlsx"
        sheet.parent.save(path)
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        for old, new in dict(replacements).items():
            assert any(old in content for content in members.values())
            members = {name: content.replace(old, new) for name, content in members.items()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path

    return save_workbook


def test_merged_wave_cells_name_the_relation_of_every_row(save_sheet):
    rows = [["from", "to", "wave"], ["a", "b", 1], ["b", "c"], ["c", "a", 2], ["a", "b"]]
    relations = nl.read_relations(save_sheet(make_sheet(rows, ["C2:C3", "C4:C5"])))
    assert list(map(to_notation, relations.values())) == [{"a>b", "b>c"}, {"c>a", "a>b"}]


def test_merged_sender_cell_applies_to_every_row(save_sheet):
    rows = [["from", "to"], ["a", "b"], [None, "c"], ["b", "a"]]
    G = nl.read(save_sheet(make_sheet(rows, ["A2:A3"])))
    assert to_notation(G) == parse_notation("a>b a>c b>a")


def test_merged_class_cell_is_an_attribute_of_every_row(save_sheet):
    rows = [["name", "class", "friend1", "friend2"], ["a", "7a", "b", "c"], ["b", None, "a"]]
    G = nl.read(save_sheet(make_sheet([*rows, ["c", "7b", "a"]], ["B2:B3"])))
    assert dict(G.nodes(data="class")) == {"a": "7a", "b": "7a", "c": "7b"}


def test_merged_title_is_not_a_header(save_sheet):
    G = nl.read(save_sheet(make_sheet([["Our survey"], *TIE_ROWS], ["A1:B1"])))
    assert to_notation(G) == {"a>b", "b>c"}


def test_merged_header_of_two_rows_is_one_header(save_sheet):
    rows = [["name", "friend"], [None, 1, 2], ["a", "b", "c"], ["b", "a"], ["c", "a", "b"]]
    G = nl.read(save_sheet(make_sheet(rows, ["A1:A2", "B1:C1"])))
    assert to_notation(G) == parse_notation("a>b a>c b>a c>a c>b")


def test_merged_header_cell_names_each_of_its_columns(save_sheet):
    rows = [["name", "friends"], ["a", "b", "c"], ["b", "a"], ["c", "a", "b"]]
    G = nl.read(save_sheet(make_sheet(rows, ["B1:C1"])))
    assert to_notation(G) == parse_notation("a>b a>c b>a c>a c>b")


def test_merged_range_does_not_create_rows_or_columns(save_sheet):
    sheet = make_sheet(TIE_ROWS, ["B3:C4"])
    G = nl.read(save_sheet(sheet, {b'ref="B3:C4"': b'ref="B3:XFD1048576"'}))
    assert to_notation(G) == {"a>b", "b>c"}


def make_formula_sheet():
    return make_sheet([["from", "to", "weight"], ["a", "b", 1], ["b", "c", "=1+1"]])


@pytest.mark.parametrize("stored_value", [b"<v></v>", b"<v>0</v>"], ids=["openpyxl", "xlsxwriter"])
def test_formula_without_a_computed_value_is_refused(save_sheet, stored_value):
    with pytest.raises(ParseError, match=r"formula.*'C3'.*Excel"):
        nl.read(save_sheet(make_formula_sheet(), {b"<v></v>": stored_value}))


def test_formula_with_a_stored_value_is_read(save_sheet):
    G = nl.read(save_sheet(make_formula_sheet(), {b"<v></v>": b"<v>2</v>"}))
    assert to_notation(G) == {"a>b", "b>c:2"}


def test_formula_that_gives_empty_text_is_blank(save_sheet):
    sheet = make_sheet([*TIE_ROWS, ["d", '=""']])
    G = nl.read(save_sheet(sheet, {b'<c r="B4">': b'<c r="B4" t="str">'}))
    assert to_notation(G) == {"a>b", "b>c", "d"}


def test_uncomputed_formula_in_an_unused_sheet_is_accepted(save_sheet):
    sheet = make_sheet(TIE_ROWS)
    sheet.parent.create_sheet("Notes").append(["Ties", "=1+1"])
    assert to_notation(nl.read(save_sheet(sheet))) == {"a>b", "b>c"}


def test_hidden_row_is_read_and_named(save_sheet):
    sheet = make_sheet(TIE_ROWS)
    sheet.row_dimensions[3].hidden = True
    with pytest.warns(UserWarning, match="hidden.*row 3"):
        G = nl.read(save_sheet(sheet))
    assert to_notation(G) == {"a>b", "b>c"}
    assert "row 3" in get_provenance(G)


def test_hidden_column_is_read_and_named(save_sheet):
    sheet = make_sheet([["from", "to", "weight"], ["a", "b", 2]])
    sheet.column_dimensions.group("C", "F", hidden=True)
    with pytest.warns(UserWarning, match="hidden.*column 'C'"):
        assert to_notation(nl.read(save_sheet(sheet))) == {"a>b:2"}


@pytest.fixture
def hidden_sheet_path(save_sheet):
    sheet = make_sheet(TIE_ROWS)
    hidden_sheet = sheet.parent.create_sheet("draft")
    hidden_sheet.sheet_state = "hidden"
    for row in TIE_ROWS[:2]:
        hidden_sheet.append(row)
    return save_sheet(sheet)


def test_hidden_sheet_is_left_out_and_named(hidden_sheet_path):
    G = nl.read(hidden_sheet_path)
    assert to_notation(G) == {"a>b", "b>c"}
    assert "hidden sheet 'draft'" in get_provenance(G)


def test_relation_option_selects_a_hidden_sheet(hidden_sheet_path):
    assert to_notation(nl.read(hidden_sheet_path, relation="draft")) == {"a>b"}


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (7, "000", "007"),
        (1234, "000", "1234"),
        (7, '"S"000', "S007"),
        (21380001, r"00000\-0000", "02138-0001"),
        (7, "[$-409]000;@", "007"),
        (7, "0.00", "7"),
        (1200, "#,##0", "1200"),
        (7, '0" kg"', "7"),
        (datetime.datetime(2026, 7, 1), "d-mmm", "1-Jul"),
        (datetime.datetime(2001, 3, 1), "mmm-yy", "Mar-01"),
        (datetime.datetime(2026, 7, 1), "mm-dd-yy", "2026-07-01"),
        (datetime.datetime(2026, 7, 1, 9, 30), "m/d/yy h:mm", "2026-07-01 09:30:00"),
    ],
)
def test_number_format_determines_the_id(save_sheet, value, number_format, expected):
    sheet = make_sheet([*TIE_ROWS, [value, "a"]])
    sheet["A4"].number_format = number_format
    assert set(nl.read(save_sheet(sheet))) == {"a", "b", "c", expected}


@pytest.mark.parametrize("address", ["XFD1048576", "A1048576", "XFD1"])
def test_outlying_cell_is_left_out_and_named(save_sheet, address):
    sheet = make_sheet(TIE_ROWS)
    sheet[address] = "x"
    G = nl.read(save_sheet(sheet))
    assert to_notation(G) == {"a>b", "b>c"}
    assert address in get_provenance(G)


def test_memory_does_not_grow_with_the_bounding_box(save_sheet):
    sheet = make_sheet(TIE_ROWS)
    nl.read(save_sheet(sheet))  # Exclude the imports from the measurement.
    sheet["XFD1048576"] = "x"
    path = save_sheet(sheet)
    tracemalloc.start()
    try:
        nl.read(path)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 2_000_000


def test_cells_scattered_over_a_large_grid_are_refused(save_sheet):
    sheet = make_sheet([])
    for number in range(1, 1_100):
        sheet.cell(number, number, "x")
    with pytest.raises(ParseError, match="scattered"):
        nl.read(save_sheet(sheet))
