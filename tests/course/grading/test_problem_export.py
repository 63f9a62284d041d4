"""Exported problem sets and assignments, graded by nbgrader itself."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from netlab.course.cli import main
from netlab.course.execution import execute_notebook
from netlab.course.grading.nbgrader_course import LEGACY_CONFIG
from netlab.course.grading.problem_export import simulate_problem_data
from netlab.course.grading.problem_sets import PROBLEM_SETS
from netlab.course.workbook.cells import get_solution, is_check


@pytest.fixture(scope="module")
def exported_course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("seed")
    main(["export", "problems", str(directory), "--seed=7"])
    return directory


@pytest.fixture
def course(exported_course, tmp_path):
    return shutil.copytree(exported_course, tmp_path / "course")


def run_nbgrader(course, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "NETLAB_STRICT"}
    # nbgrader looks up other executables of its environment on PATH.
    environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment["JUPYTER_PREFER_ENV_PATH"] = "1"
    subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments], cwd=course, env=environment, check=True
    )


def make_submission(path, answer_key, answer_type):
    """Read a student notebook, and make its code answers "correct", "incorrect" or "empty"."""
    notebook = nbformat.read(path, 4)
    solutions = {
        cell.id: cell.source
        for cell in answer_key.cells
        if cell.cell_type == "code" and get_solution(cell)
    }
    for cell in notebook.cells:
        if cell.id in solutions and answer_type == "correct":
            cell.source = solutions[cell.id]
        elif cell.id in solutions and answer_type == "incorrect":
            cell.source = cell.source.replace("= ...", "= -99")
    return notebook


@pytest.mark.parametrize(("assignment", "max_score"), [("40_choir", 4), ("problems_selection", 5)])
def test_nbgrader_scores_release_and_handout_equally(
    course, custom_directory, assignment, max_score
):
    options = ["--lessons=40", f"--from={custom_directory}"]
    main(["export", "nbgrader", str(course), *options])
    main(["init", str(course / "handout/40_choir"), *options, "--no-solutions"])
    run_nbgrader(course, "generate_assignment", assignment)
    source, release, handout = (
        course / edition / assignment / f"{assignment}.ipynb"
        for edition in ("source", "release", "handout")
    )
    for path in (release, handout):
        text = path.read_text("utf-8")
        for marker in ("SOLUTION", "Model answer", "Instructor", "Seed 7", "mistakes="):
            assert marker not in text
    answer_key = nbformat.read(source, 4)
    check_ids = {cell.id for cell in answer_key.cells if is_check(cell)}
    without_checks = make_submission(handout, answer_key, "correct")
    without_checks.cells = [cell for cell in without_checks.cells if cell.id not in check_ids]
    submissions = {
        "correct": make_submission(release, answer_key, "correct"),
        "incorrect": make_submission(release, answer_key, "incorrect"),
        "empty_handout": make_submission(handout, answer_key, "empty"),
        "correct_handout_without_checks": without_checks,
    }
    for student, notebook in submissions.items():
        directory = course / "submitted" / student / assignment
        directory.mkdir(parents=True)
        nbformat.write(notebook, directory / source.name)
    run_nbgrader(course, "autograde", assignment)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        results = {
            student: gradebook.find_submission(assignment, student) for student in submissions
        }
        assert {student: result.score for student, result in results.items()} == {
            student: max_score if student.startswith("correct") else 0 for student in submissions
        }
        assert not results["empty_handout"].needs_manual_grade


def test_answer_keys_pass_their_checks(exported_course):
    notebooks = {path: nbformat.read(path, 4) for path in exported_course.glob("source/*/*.ipynb")}
    assert len(notebooks) == len(PROBLEM_SETS)
    with execute_notebook(nbformat.v4.new_notebook()) as kernel:
        for path, notebook in notebooks.items():
            kernel.evaluate_expression(f"__import__('os').chdir({str(path.parent)!r})")
            kernel.execute_cells(notebook)
    for notebook in notebooks.values():
        check_cells = list(filter(is_check, notebook.cells))
        assert [cell.outputs[0].text for cell in check_cells] == ["✓ Right.\n"] * 5
        assert all("digits=3" in cell.source for cell in check_cells)


@pytest.mark.parametrize("topic", PROBLEM_SETS)
def test_problem_set_handout_contains_no_answers(exported_course, topic):
    text = (exported_course / f"handout/problems_{topic}/problems_{topic}.ipynb").read_text("utf-8")
    for marker in ("nl.check", "key=", "The truth", "Seed", "SOLUTION"):
        assert marker not in text


def test_second_export_writes_only_missing_files(course, read_files):
    main(["export", "nbgrader", str(course), "--lessons=15"])
    for path in (*course.glob("source/*/*.ipynb"), course / "nbgrader_config.py"):
        path.write_text("my edit")
    expected = read_files(course)
    shutil.rmtree(course / "handout/problems_influence")
    main(["export", "problems", str(course), "--seed=7"])
    main(["export", "nbgrader", str(course), "--lessons=15"])
    assert read_files(course) == expected


def test_export_with_different_seed_is_rejected(course, read_files):
    expected = read_files(course)
    with pytest.raises(SystemExit, match="--seed 3.*another seed"):
        main(["export", "problems", str(course), "--seed=3"])
    assert read_files(course) == expected


def test_unmodified_legacy_config_is_migrated(tmp_path):
    config_path = tmp_path / "nbgrader_config.py"
    config_path.write_text(LEGACY_CONFIG, newline="")
    main(["export", "nbgrader", str(tmp_path), "--lessons=15"])
    assert "add_missing_cells = True" in config_path.read_text()


def test_different_seeds_generate_different_networks():
    def get_edge_sets(seed):
        return [
            set(G.edges)
            for data in simulate_problem_data(seed).values()
            for G in data.graphs.values()
        ]

    assert all(
        first != second for first, second in zip(get_edge_sets(1), get_edge_sets(2), strict=True)
    )
