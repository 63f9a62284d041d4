"""A student's workbook directory from netlab 0.2.0 (format 2).

It was made by `netlab init --lessons 2`, reduced to five exercises, and executed by that release.
Exercises 2.1 and 2.2 are right, 2.4 is wrong, 2.5 is untouched, and 2.6 has a written answer.
"""

import shutil
from pathlib import Path

import nbformat
import pytest

import netlab as nl
from netlab.course.cli import main
from netlab.course.execution import execute_notebook
from netlab.course.workbook.cells import get_exercises
from netlab.course.workbook.progress import make_class_tables

STORED_WORKBOOK = Path(__file__).parents[1] / "stored/format_2_workbook"
EXPECTED_PROGRESS = {"02_groups": {"done": 3, "of": 5, "to do": "2.4 2.5"}}


@pytest.fixture
def workbook(tmp_path):
    return shutil.copytree(STORED_WORKBOOK, tmp_path / "student")


def test_progress_equals_that_of_the_release(workbook):
    assert nl.my_progress(workbook).to_dict("index") == EXPECTED_PROGRESS


def test_wrong_answer_is_distinguished_from_untouched_answer(workbook):
    _, blocking_exercises = make_class_tables(workbook.parent)
    assert blocking_exercises["tried, not done"].to_dict() == {"2.4": 1}


def test_stored_checksum_detects_an_edited_answer(workbook):
    notebook = nbformat.read(workbook / "02_groups.ipynb", 4)
    get_exercises(notebook)["2.1"][1].source = "broken = 0"
    nbformat.write(notebook, workbook / "02_groups.ipynb")
    assert nl.my_progress(workbook).loc["02_groups", "to do"] == "2.1 2.4 2.5"


def test_rerun_gives_the_same_progress(workbook):
    notebook = nbformat.read(workbook / "02_groups.ipynb", 4)
    with execute_notebook(notebook, NETLAB_STRICT="0"):
        nbformat.write(notebook, workbook / "02_groups.ipynb")
    assert nl.my_progress(workbook).to_dict("index") == EXPECTED_PROGRESS


def test_init_changes_no_file(workbook, read_files):
    main(["init", str(workbook)])
    assert read_files(workbook) == read_files(STORED_WORKBOOK)
