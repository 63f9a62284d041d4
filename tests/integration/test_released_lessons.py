"""The worked lessons of earlier releases pass their checks on the current package."""

import subprocess

import pytest
from lab import ROOT

import netlab as nl
from netlab.course.execution import execute_notebook
from netlab.course.workbook.editions import make_grading_edition
from netlab.course.workbook.serialization import parse_notebook, serialize_notebook

LESSON_NUMBERS_BY_COMMIT = {
    "dc7cc1c": range(22),  # 0.1.0
    "aca3314": [*range(28), *range(30, 34)],  # 0.2.0
}
RELEASED_LESSONS = [
    (commit, number) for commit, numbers in LESSON_NUMBERS_BY_COMMIT.items() for number in numbers
]
# Lessons whose checks depend on the former default of `dyad_logit`'s `standard_errors`.
INDEPENDENT_ERRORS_LESSONS = {15}


def run_git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def request_independent_errors(notebook):
    """Apply the upgrade step: pass `standard_errors="independent"` in each call of `dyad_logit`."""
    call_count = 0
    for cell in notebook.cells:
        if cell.cell_type == "code" and "nl.dyad_logit(" in cell.source:
            call_count += cell.source.count("nl.dyad_logit(")
            cell.source = cell.source.replace(
                "covariates=", 'standard_errors="independent", covariates='
            )
    assert (
        sum(cell.source.count('standard_errors="independent"') for cell in notebook.cells)
        == call_count
    )


@pytest.mark.parametrize(("commit", "number"), RELEASED_LESSONS)
def test_released_lesson_completes_every_exercise(commit, number, tmp_path):
    names = run_git("ls-tree", "--name-only", f"{commit}:notebooks").decode().split()
    (name,) = (name for name in names if name.startswith(f"{number:02}_"))
    notebook = make_grading_edition(
        parse_notebook(run_git("show", f"{commit}:notebooks/{name}"), name)
    )
    if number in INDEPENDENT_ERRORS_LESSONS:
        request_independent_errors(notebook)
    with execute_notebook(notebook, NETLAB_STRICT="0"):
        (tmp_path / name).write_text(serialize_notebook(notebook), "utf-8")
    assert nl.my_progress(tmp_path)["to do"].item() == ""
