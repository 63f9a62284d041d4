"""Layout detection across delimiters, encodings and export conventions."""

import csv
import io
import itertools

import pandas as pd
import pytest
from io_helpers import (
    read_csv_text,
)

import netlab as nl
from netlab.errors import AmbiguousInputError
from netlab.io.errors import ParseError

ACTORS = {"Søren", "007", "NA", "Zoë"}
TIES = {("Søren", "007"), ("Søren", "NA"), ("007", "NA"), ("NA", "Søren")}
LAYOUTS = {
    "matrix": ",Søren,007,NA,Zoë/Søren,0,1,1,0/007,0,0,1,0/NA,1,0,0,0/Zoë,0,0,0,0",
    "named corner": "who,Søren,007,NA,Zoë/Søren,0,1,1,0/007,0,0,1,0/NA,1,0,0,0/Zoë,0,0,0,0",
    "short header": "Søren,007,NA,Zoë/Søren,0,1,1,0/007,0,0,1,0/NA,1,0,0,0/Zoë,0,0,0,0",
    "other order": ",Zoë,NA,007,Søren/Søren,0,1,1,0/007,0,1,0,0/NA,0,0,0,1/Zoë,0,0,0,0",
    "blank diagonal": ",Søren,007,NA,Zoë/Søren,,1,1,0/007,0,,1,0/NA,1,0,,0/Zoë,0,0,0,",
    "crosses": ",Søren,007,NA,Zoë/Søren,-,x,x,/007,,-,x,/NA,x,,-,/Zoë,,,,-",
    "edge list": "ego,alter/Søren,007/Søren,NA/007,NA/NA,Søren/Zoë,",
    "R's edge list": ",from,to/1,Søren,007/2,Søren,NA/3,007,NA/4,NA,Søren/5,Zoë,",
    "dyads": "from,to,likes/" + "/".join(
        f"{i},{j},{int((i, j) in TIES)}" for i in sorted(ACTORS) for j in sorted(ACTORS)
    ),
    "roster": "name,Friend 1,Friend 2,Friend 3/Søren,007,NA,007/007,,NA,/NA,Søren,,/Zoë,,,",
}  # fmt: skip


def split_rows(text):
    return [line.split(",") for line in text.split("/")]


def encode_csv(rows, delimiter=",", line_ending="\n", encoding="utf-8", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_ending, quoting=quoting).writerows(
        rows
    )
    return text.getvalue().encode(encoding)


CSV_DIALECTS = {
    "plain": encode_csv,
    "German Excel": lambda rows: encode_csv(rows, ";", "\r\n", "cp1252"),
    "Unicode text": lambda rows: encode_csv(rows, "\t", "\r\n", "utf-16"),
    "old Mac, with a BOM": lambda rows: encode_csv(rows, line_ending="\r", encoding="utf-8-sig"),
    "quoted": lambda rows: encode_csv(rows, quoting=csv.QUOTE_ALL),
    "title": lambda rows: encode_csv([["Class 4b", "", ""], [], *rows, ["", "", ""]]),
    "spaces": lambda rows: encode_csv([[f" {cell} " for cell in row] for row in rows]),
}


@pytest.mark.parametrize("dialect", [*CSV_DIALECTS, "Excel"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_detected_in_every_dialect(tmp_path, layout, dialect):
    rows = split_rows(LAYOUTS[layout])
    path = tmp_path / ("a.xlsx" if dialect == "Excel" else "a.csv")
    if dialect == "Excel":
        columns = itertools.zip_longest(*rows)
        pd.DataFrame(columns).T.to_excel(path, header=False, index=False, startrow=2, startcol=1)
    else:
        path.write_bytes(CSV_DIALECTS[dialect](rows))
    G = nl.read(path)
    assert (set(G), set(G.edges), G.is_directed()) == (ACTORS, TIES, True)
    assert nl.describe(G).missing_pairs == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c/a,0,1,0/b,1,0,0/see,0,0,0", "Only in rows: 'see'. Only in columns: 'c'"),
        (",a,b,c/a,0,1,0/b,1,0,0", "Only in columns: 'c'"),
        (",x,y/a,0,1/b,1,0", "layout="),
        ("id,age,grade,height/1,12,3,150/2,13,4,160", "layout="),
        ("1,2,3/2,1/3/4,1,2/5,1,2", "layout="),
        (",a,b,c/a,,1,/b,,,1/c,,,", "directed=True"),
        (",a,b,c/a,,1,2/b,2,,/c,1,2,", "line 3.*blank"),
        ("name,f1,f2/Ana,Ben,/Ben,ana,", "line 3.*'ana' the same as 'Ana'"),
        ("id,node1,node2/1,2,3/2,3,1/3,1,4/4,4,2/5,1,2", "layout="),
        ("from,to,friend/a,b,x/b,a,/a,c,/c,a,/b,c,x/c,b,", "every pair is listed"),
        (",u,v,weight/0,11,12,1/1,12,13,2/2,13,11,3/3,14,11,4", "layout="),
        ("0,1/1,2/2,3/3,4", "header="),
        ("from,to/Ana,Ben/Cy,NA/Di,NA", "line 3: is 'NA' an actor"),
        ("name,f1,f2/Ana,Ben,none/Ben,Ana,", "line 2: is 'none' an actor"),
        (",a,b,Total/a,0,1,1/b,1,0,1/Total,1,1,2", "sums"),
        ("0,101,102,103/101,0,1,1/102,1,0,0/103,0,1,0", "layout="),
        ("name,favourite,f2,f3/Ana,Ben,Cy,/Ben,Ana,,/Cy,Ana,Ben,", "'favourite' contains actor"),
        ("name,age,f1,f2/Ana,3,Ben,/Ben,4,Ana,/Total,7,,", "sums"),
        ("id,e1,e2/1,2,0/2,0,1/3,1,1", "layout="),
    ],
)
def test_ambiguous_table_raises_ambiguous_input_error(text, message):
    with pytest.raises(AmbiguousInputError, match=message):
        read_csv_text(text)


def test_non_numeric_matrix_cell_is_reported_with_its_line():
    with pytest.raises(ParseError, match="line 3: 'yes!'"):
        read_csv_text(",a,b,c/a,0,1,0/b,1,0,yes!/c,0,0,0")


@pytest.mark.parametrize(
    "text",
    [
        "from,to,friend/a,b,Y/b,a,N/a,c,Y/c,a,N/b,c,Y/c,b,N",
        "name,best friend,second friend/a,b,c/b,c,/c,,",
        "ego,alter,second alter/a,b,c/b,c,/c,,",
        '"id" "f1" "f2"/"1" "a" "b" "c"/"2" "b" "c" NA/"3" "c" NA NA',
        '"from" "to"/"1" "a" "b"/"2" "a" "c"/"3" "b" "c"',
    ],
)
def test_header_and_value_conventions_are_recognized(text):
    assert list(read_csv_text(text).edges) == [("a", "b"), ("a", "c"), ("b", "c")]


@pytest.mark.parametrize(
    "note",
    [
        "Source: staff survey",
        "Source: staff survey, 2020",
        "* left in May",
        "all were asked at the end of term",
    ],
)
@pytest.mark.parametrize(
    "table", ["from,to\na,b\nb,a\n", "name,friend1,friend2\na,b,c\nb,a,\nc,a,b\n"]
)
def test_footnote_is_distinguished_from_a_long_name(table, note):
    with pytest.raises(AmbiguousInputError, match="could be a footnote"):
        nl.read(io.StringIO(f"{table}\n{note}\n"))
    assert "Ana de la Cruz" in nl.read(io.StringIO(f"{table}Ana de la Cruz\n"))
