"""Progress reports for one student and for a class."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat import NotebookNode
from nbformat.v4 import new_output

import netlab as nl
from netlab.course.cli import main
from netlab.course.execution import execute_notebook
from netlab.course.workbook.cells import get_exercises, is_check

# A student's lesson from 0.1.0, in which every coding exercise but the last is answered.
FORMAT_1_NOTEBOOK = Path(__file__).parents[1] / "stored/02_groups.json"


@pytest.fixture
def write_handout(custom_directory):
    """A function that writes the custom lesson into a directory, and returns the notebook's path."""

    def write_lesson(directory):
        main(
            [
                "init",
                str(directory),
                "--from",
                str(custom_directory),
                "--lessons=40",
                "--no-solutions",
            ]
        )
        return directory / "40_choir.ipynb"

    return write_lesson


def set_check_outputs(path, *messages):
    notebook = nbformat.read(path, 4)
    for check_cell, message in zip(filter(is_check, notebook.cells), messages, strict=False):
        check_cell.outputs = [new_output("stream", text=f"other output\n{message}")]
    nbformat.write(notebook, path)


def test_format_1_notebook_uses_execution_counts_to_detect_edits(tmp_path):
    def get_remaining_exercises():
        return nl.my_progress(tmp_path).loc["02_groups", "to do"]

    path = tmp_path / "02_groups.ipynb"
    shutil.copy(FORMAT_1_NOTEBOOK, path)
    notebook = nbformat.read(path, 4)
    assert get_remaining_exercises() == "2.5 2.6"
    get_exercises(notebook)["2.1"][1].execution_count = 99  # Executed after its check.
    nbformat.write(notebook, path)
    assert get_remaining_exercises() == "2.1 2.5 2.6"
    with execute_notebook(notebook, NETLAB_STRICT="0"):
        nbformat.write(notebook, path)
    assert get_remaining_exercises() == "2.5 2.6"


def test_answer_edited_after_check_is_not_completed(write_handout, tmp_path):
    path = write_handout(tmp_path / "student")
    notebook = nbformat.read(path, 4)
    _, answer_cell, check_cell = get_exercises(notebook)["40.1"]

    def count_completed(answer_source):
        answer_cell.source = answer_source
        nbformat.write(notebook, path)
        return nl.my_progress(path.parent)["done"].item()

    answer_cell.source = "size = 3"
    with execute_notebook(notebook, path.parent, NETLAB_STRICT="0") as kernel:
        assert [count_completed(source) for source in ("size = 3", "size = 5", "size=3\n")] == [
            1,
            0,
            1,
        ]
        for cells in ([answer_cell], [answer_cell, check_cell]):
            answer_cell.source = "size = 5"
            kernel.execute_cells(NotebookNode(cells=cells, metadata={}))
            assert count_completed("size = 5") == 0


@pytest.mark.parametrize(
    "content", [b"", b'{"cells": [', b"\xff\x00", b"[]", b'{"nbformat": 4, "cells": 3}']
)
def test_corrupt_notebook_row_suggests_working_repair_call(
    write_handout, tmp_path, monkeypatch, content
):
    directory = tmp_path / "student"
    set_check_outputs(write_handout(directory), "✓ Right.")
    (directory / "02_groups.ipynb").write_bytes(content)
    monkeypatch.chdir(directory)
    table = nl.my_progress()
    assert table["done"].to_dict() == {"02_groups": 0, "40_choir": 1}
    eval(table.loc["02_groups", "to do"].removeprefix("Damaged. Run ").rstrip("."))
    assert nl.my_progress().loc["02_groups", "to do"].startswith("2.1 ")


def test_copies_merge_into_one_row_of_fully_completed_exercises(write_handout, tmp_path):
    path = write_handout(tmp_path / "student")
    set_check_outputs(
        path, "✗ Not yet.", "✓ Right.", "✓ Right."
    )  # The open question is unanswered.
    set_check_outputs(nl.fresh_copy("40", path.parent), "✓ Right.")
    rows = nl.my_progress(path.parent).reset_index().to_numpy().tolist()
    assert rows == [["40_choir", 1, 2, "40.2"]]


def test_class_report_lists_students_and_blocking_exercises(write_handout, tmp_path, capsys):
    class_directory = tmp_path / "class"
    set_check_outputs(write_handout(class_directory / "ada"), "✓ Right.", "✗ Not yet.")
    set_check_outputs(write_handout(class_directory / "bo/netlab"), "✓ Right.")
    set_check_outputs(write_handout(class_directory / "cy"), "✗ Not yet.")
    write_handout(class_directory / "di").write_text("{")
    main(["init", str(class_directory / "ed"), "--lessons=2"])  # Its solutions/ must not count.
    (class_directory / "flo").mkdir()
    capsys.readouterr()
    main(["progress", str(class_directory)])
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        "at done 40",
        "ada 40 1 1/2",
        "bo 40 1 1/2",
        "cy 40 0 0/2",
        "di not begun 0 damaged",
        "ed not begun 0 -",
        "flo no lessons 0 -",
        "",
        "The exercises that stop most students",
        "stopped here tried, not done done",
        "40.2 2 1 0",
        "40.1 1 1 2",
    ]
