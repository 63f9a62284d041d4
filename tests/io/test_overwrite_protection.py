"""`write` and `save` replace files atomically, and never discard a sheet or a protected file."""

import os
import signal
import stat
import subprocess
import sys
import tempfile

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import netlab as nl
from netlab.atomic_write import write_atomic

WRITE_FUNCTIONS = {
    "write": lambda path: nl.write(nx.Graph([("a", "b")]), path),
    "save": lambda path: nl.save(pd.DataFrame({"x": [1]}), path),
}
each_function = pytest.mark.parametrize("write_file", WRITE_FUNCTIONS.values(), ids=WRITE_FUNCTIONS)
posix_only = pytest.mark.skipif(os.name == "nt", reason="Needs POSIX modes, limits and signals")


def make_workbook(path, sheet_names):
    with pd.ExcelWriter(path) as writer:
        for name in sheet_names:
            table = pd.DataFrame({"from": ["a"], "to": ["b"]})
            table.to_excel(writer, sheet_name=name, index=False)


@each_function
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_write_protected_file_is_not_replaced(tmp_path, write_file, suffix):
    path = tmp_path / f"raw{suffix}"
    path.write_text("raw data")
    path.chmod(0o444)
    with pytest.raises(nl.NetlabError, match="write-protected"):
        write_file(path)
    assert path.read_text() == "raw data"


@each_function
def test_workbook_with_other_sheets_is_not_replaced(tmp_path, write_file):
    path = tmp_path / "survey.xlsx"
    make_workbook(path, ["ties", "table", "codebook"])
    original = path.read_bytes()
    with pytest.raises(nl.NetlabError, match="'codebook' would be lost"):
        write_file(path)
    assert path.read_bytes() == original


@each_function
def test_sheet_added_to_a_generated_workbook_is_protected(tmp_path, write_file):
    path = tmp_path / "output.xlsx"
    write_file(path)
    workbook = openpyxl.load_workbook(path)
    workbook.create_sheet("notes")
    workbook.save(path)
    with pytest.raises(nl.NetlabError, match="'notes' would be lost"):
        write_file(path)


@each_function
def test_encrypted_workbook_is_not_replaced(tmp_path, write_file):
    path = tmp_path / "survey.xlsx"
    path.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1"))
    with pytest.raises(nl.NetlabError, match="cannot be listed"):
        write_file(path)


def test_generated_workbook_is_replaced(tmp_path):
    path = tmp_path / "ties.xlsx"
    nl.write(nl.datasets.florentine(), path)
    nl.write(nx.Graph([("a", "b")]), path)
    assert list(nl.read(path)) == ["a", "b"]


@each_function
def test_xlsx_is_written_without_the_temporary_directory(tmp_path, monkeypatch, write_file):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    path = tmp_path / "output.xlsx"
    write_file(path)
    assert openpyxl.load_workbook(path).active.max_row == 2


@each_function
def test_no_directory_is_created_whose_acl_the_file_could_inherit(
    tmp_path, monkeypatch, write_file
):
    write_file(tmp_path / "first.xlsx")  # Imports may create directories.
    monkeypatch.setattr(os, "mkdir", lambda *args: pytest.fail(f"mkdir{args}"))
    write_file(tmp_path / "second.xlsx")
    assert sorted(os.listdir(tmp_path)) == ["first.xlsx", "second.xlsx"]


@posix_only
@pytest.mark.parametrize("function", ["write", "save"])
def test_failed_xlsx_write_is_a_netlab_error_and_keeps_the_old_file(tmp_path, function):
    import resource

    G = nx.path_graph(500)  # Large enough for the failure to come in the middle of a sheet.
    data = G if function == "write" else nx.to_pandas_edgelist(G)
    path = tmp_path / "output.xlsx"
    WRITE_FUNCTIONS[function](path)
    original = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(nl.NetlabError, match="File too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            getattr(nl, function)(data, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == original
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_kill_during_xlsx_serialisation_leaves_no_data(tmp_path):
    script = """
import os, signal, zipfile, networkx as nx, netlab as nl
zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
nl.write(nx.path_graph(50), "ties.xlsx")
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert process.returncode == -signal.SIGKILL
    assert not list(tmp_path.iterdir())


@posix_only
def test_next_write_deletes_the_temporary_file_of_a_killed_write(tmp_path):
    script = """
import os, pathlib, signal
from netlab.atomic_write import write_atomic
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
write_atomic(pathlib.Path("ties.csv"), "first")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    (temporary_path,) = tmp_path.iterdir()
    assert temporary_path.name.startswith("ties.csv.")
    write_atomic(tmp_path / "ties.csv", "second")
    assert os.listdir(tmp_path) == ["ties.csv"]


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_replaced_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / "ties.csv"
    path.touch()
    path.chmod(mode)
    write_atomic(path, "new")
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_new_file_has_the_default_mode(tmp_path):
    (tmp_path / "reference").touch()
    write_atomic(tmp_path / "ties.csv", "new")
    assert (tmp_path / "ties.csv").stat().st_mode == (tmp_path / "reference").stat().st_mode
