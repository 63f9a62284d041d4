"""`write` and `save` preserve long integers and reject text that Excel would truncate."""

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import netlab as nl

LONG_IDS = [1234567890123456781, 1234567890123456782]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "category", object])
def test_save_keeps_every_digit_in_xlsx(tmp_path, dtype):
    table = pd.DataFrame({"id": pd.array(LONG_IDS, dtype), "age": [30, 40]}, LONG_IDS)
    path = tmp_path / "actors.xlsx"
    nl.save(table, path)
    rows = list(openpyxl.load_workbook(path).active.values)[1:]
    assert rows == [(str(LONG_IDS[0]),) * 2 + (30,), (str(LONG_IDS[1]),) * 2 + (40,)]


def test_save_keeps_16_digit_ids_in_a_float_column(tmp_path):
    table = pd.DataFrame({"id": [1234567890123451, None, 1234567890123452]})
    path = tmp_path / "actors.xlsx"
    nl.save(table, path)
    cells = openpyxl.load_workbook(path).active["A"][1:]
    assert [cell.value for cell in cells] == ["1234567890123451", None, "1234567890123452"]


@pytest.mark.parametrize("dtype", ["Int64", object])
@pytest.mark.parametrize("suffix", [".csv", ".md", ".html", ".tex"])
def test_save_keeps_every_digit_in_text_formats(tmp_path, suffix, dtype):
    table = pd.DataFrame({"id": pd.array([*LONG_IDS, None], dtype)})
    path = tmp_path / f"actors{suffix}"
    nl.save(table, path)
    assert all(str(actor) in path.read_text("utf-8") for actor in LONG_IDS)


def test_write_keeps_every_digit_in_xlsx(tmp_path):
    G = nx.Graph([LONG_IDS, (LONG_IDS[0], 7)])
    nx.set_node_attributes(G, {actor: actor for actor in LONG_IDS}, "account")
    path = tmp_path / "ties.xlsx"
    nl.write(G, path)
    expected = {str(actor): actor for actor in LONG_IDS} | {"7": None}
    assert dict(nl.read(path).nodes(data="account")) == expected


def test_text_that_excel_would_truncate_is_rejected(tmp_path):
    with pytest.raises(nl.NetlabError, match="32,767 characters"):
        nl.save(pd.Series(["x" * 40_000]), tmp_path / "notes.xlsx")
