"""Invariants of the built-in lessons. nbval separately executes the worked edition."""

import json
import re
from importlib.resources import files
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import netlab as nl
from netlab.course.checks.answer_checker import CORRECT, NOT_ATTEMPTED
from netlab.course.checks.comparison import Precision, describe_mismatch
from netlab.course.checks.key_encoding import decode_key
from netlab.course.execution import execute_notebook
from netlab.course.export.contents import parse_prerequisites
from netlab.course.grading.marking_guide import render_marking_guide
from netlab.course.grading.problem_sets import PROBLEM_SETS
from netlab.course.workbook.cells import (
    SOLUTION_REGION,
    get_exercises,
    get_markdown_cells,
    get_solution,
    has_tag,
    is_check,
)
from netlab.course.workbook.editions import make_student_edition
from netlab.course.workbook.lessons import load_lessons, read_glossary

LESSONS = load_lessons()
LABS = [name for name in LESSONS if name >= "30"]
RESET_KERNEL_CODE = "%reset -f\n__import__('matplotlib.pyplot').pyplot.close('all')"
MAX_NOTEBOOK_LENGTH = 1_000_000
MAX_CELL_LINES = 25


def get_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def get_outputs(notebook):
    return [output for cell in get_code_cells(notebook) for output in cell.outputs]


def decode_checks(notebook):
    """Return, for each check, whether it has `cases`, and the arguments encoded in its key."""
    return [
        ("cases=" in cell.source, decode_key(key))
        for cell in get_code_cells(notebook)
        for key in re.findall(r"key='([\w+/=]{16,})'\)", cell.source)
    ]


@pytest.fixture(scope="module", params=LESSONS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def stored_notebook(name):
    """The lesson as it is committed, including its test-only cells."""
    return nbformat.reads((files("netlab.notebooks") / name).read_text("utf-8"), 4)


@pytest.fixture(scope="module")
def kernel():
    """One kernel for all lessons, which renders no figures: imports and rendering dominate the time."""
    setup = new_notebook(cells=[new_code_cell("%config InlineBackend.figure_formats = set()")])
    with execute_notebook(
        setup, NETLAB_STRICT="0", PYTHONWARNINGS="error::RuntimeWarning"
    ) as kernel:
        yield kernel


def test_unmodified_student_edition_reports_every_check_as_not_attempted(name, kernel):
    edition = make_student_edition(LESSONS[name])
    edition.cells.insert(0, new_code_cell(RESET_KERNEL_CODE))
    kernel.execute_cells(edition)
    text = "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for output in get_outputs(edition)
    )
    assert re.findall("^[○✓✗].*", text, re.MULTILINE) == [NOT_ATTEMPTED] * len(
        decode_checks(edition)
    )
    assert "Ellipsis" not in text


def test_checks_accept_solutions_and_explain_listed_mistakes(name):
    # nbval re-executes these cells in strict mode, so the stored outputs are current.
    check_cells = list(filter(is_check, LESSONS[name].cells))
    stdout = "".join(output.get("text", "") for cell in check_cells for output in cell.outputs)
    checks = decode_checks(make_student_edition(LESSONS[name]))
    assert stdout.count(CORRECT) == len(checks) >= max(len(check_cells), 4)
    for has_cases, arguments in checks:
        expected = arguments.pop("expected")
        results = expected if has_cases else [expected]
        precision = Precision(arguments.get("tolerance"), arguments.get("digits", 2))
        assert not any(describe_mismatch(result, result, precision) for result in results)
        assert arguments.get("mistakes"), f"The check with expected={expected} has no `mistakes`."
        cases = [({}, result) for result in results]
        for wrong_answer, message in arguments["mistakes"]:
            with pytest.raises(AssertionError, match=re.escape(message)):
                if has_cases:
                    nl.check(lambda result=wrong_answer: result, cases=cases, **arguments)
                else:
                    nl.check(wrong_answer, expected, **arguments)


def test_student_edition_contains_no_solutions_notes_or_outputs(name):
    edition = make_student_edition(LESSONS[name])
    nbformat.validate(edition)
    text = nbformat.writes(edition)
    for marker in ("SOLUTION", "Model answer", "Instructor note", "mistakes=", "output_type"):
        assert marker not in text


def test_stored_nbgrader_metadata_is_current(name, stored_notebook):
    cells = [cell for cell in stored_notebook.cells if not has_tag(cell, "test-only")]
    assert cells == LESSONS[name].cells, "Run `netlab refresh`, which writes nbgrader's metadata."


def test_grade_ids_are_unique(stored_notebook):
    grade_ids = [
        cell.metadata.nbgrader.grade_id
        for cell in stored_notebook.cells
        if "nbgrader" in cell.metadata
    ]
    assert len(set(grade_ids)) == len(grade_ids)


def test_lesson_has_instructor_note(stored_notebook):
    assert any(has_tag(cell, "instructor") for cell in stored_notebook.cells)


def test_lesson_stores_no_widget_state(stored_notebook):
    assert "widgets" not in stored_notebook.metadata


def test_notebook_and_cells_are_within_length_limits(stored_notebook):
    assert len(json.dumps(stored_notebook)) < MAX_NOTEBOOK_LENGTH
    for cell in get_code_cells(stored_notebook):
        assert (
            is_check(cell)
            or len(SOLUTION_REGION.sub("", cell.source).splitlines()) <= MAX_CELL_LINES
        )


def test_every_code_cell_was_executed_without_errors_or_warnings(stored_notebook):
    for cell in get_code_cells(stored_notebook):
        assert cell.execution_count, "nbval skips a cell that was not executed"
    for output in get_outputs(stored_notebook):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"


def test_notebook_links_point_to_existing_lessons(stored_notebook):
    markdown = " ".join(cell.source for cell in get_markdown_cells(stored_notebook))
    assert set(re.findall(r"\]\((\S+\.ipynb)\)", markdown)) <= set(LESSONS)


def test_lesson_other_than_lab_has_at_least_two_explorers(name, stored_notebook):
    reprs = [
        output.get("data", {}).get("text/plain", "") for output in get_outputs(stored_notebook)
    ]
    assert name in LABS or sum(text.startswith("Explorer") for text in reprs) >= 2


def test_prerequisites_are_earlier_lessons(name):
    earlier_numbers = {int(other[:2]) for other in LESSONS if other < name}
    assert set(parse_prerequisites(LESSONS[name])) <= earlier_numbers


def test_every_exercise_is_numbered_and_graded(name):
    exercises = get_exercises(LESSONS[name])
    assert len(exercises) >= 5
    for number, cells in exercises.items():
        assert number.startswith(f"{int(name[:2])}.")
        assert any(cell.metadata.get("nbgrader", {}).get("grade") for cell in cells), number


def test_course_has_enough_multiline_coding_exercises():
    line_counts = []
    for lesson in LESSONS.values():
        for cells in get_exercises(lesson).values():
            sources = [
                cell.source for cell in cells if cell.cell_type == "code" and get_solution(cell)
            ]
            solution = "".join(
                region for source in sources for region in SOLUTION_REGION.findall(source)
            )
            if solution:
                line_counts.append(len(re.findall(r"(?m)^ *[^#\s]", solution)))
    assert len(line_counts) >= 140
    assert line_counts.count(1) <= 0.4 * len(line_counts)


@pytest.mark.parametrize("lab_name", LABS)
def test_marking_notes_appear_only_in_marking_guide(lab_name):
    lab = LESSONS[lab_name]
    notes = [cell.source for cell in lab.cells if has_tag(cell, "marking")]
    guide = render_marking_guide(lab)
    edition = make_student_edition(lab, include_solutions=True)
    assert notes
    assert all(note in guide for note in notes)
    assert not {cell.source for cell in edition.cells} & set(notes)


def test_glossary_terms_occur_in_referenced_lessons():
    texts = {
        name[:2]: " ".join(cell.source for cell in lesson.cells).lower()
        for name, lesson in LESSONS.items()
    }
    entries = re.findall(r"^\| ([\w-]+).* \| (\d\d) \|$", read_glossary(), re.MULTILINE)
    assert len(entries) > 100
    assert [term for term, number in entries if term.lower()[:8] not in texts[number]] == []


@pytest.mark.parametrize("column_index", [2, 3, 4])
def test_teaching_schedule_respects_prerequisites(column_index):
    manual = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (?:Before|\d+) \|.*", manual)
    prerequisites = {int(name[:2]): parse_prerequisites(lesson) for name, lesson in LESSONS.items()}
    scheduled_numbers = set()
    for week in (row.split("|")[column_index] for row in rows):
        for number in map(int, re.findall(r"\d\d", week)):
            assert set(prerequisites[number]) <= scheduled_numbers, number
            scheduled_numbers.add(number)
        for topic in re.findall(r"(\w+) set", week):
            lesson_range = PROBLEM_SETS[topic].lesson_range
            assert f"| `{topic}` | {lesson_range} |" in manual
            assert int(lesson_range[-2:]) in scheduled_numbers
    assert len(scheduled_numbers) > 14
