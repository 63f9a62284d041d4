"""Progress of one student or of a class, read from saved notebooks."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from nbformat import NotebookNode

from netlab.course.checks.answer_checker import CORRECT, INCORRECT
from netlab.course.checks.answer_checksum import compute_source_checksum, get_answer_checksums
from netlab.course.workbook.cells import get_exercises, is_check
from netlab.course.workbook.editions import ANSWER_PLACEHOLDER
from netlab.course.workbook.lessons import LESSON_GLOB
from netlab.course.workbook.serialization import parse_notebook
from netlab.course.workbook.validation import validate_workbook_directory
from netlab.docstrings import public
from netlab.errors import NetlabError

MAX_BLOCKING_EXERCISES = 10


class ExerciseStatus(IntEnum):
    NOT_ATTEMPTED = 0
    ATTEMPTED = 1
    COMPLETED = 2


class LessonProgress(NamedTuple):
    """Progress merged over a student's copies of a lesson. `is_corrupt` means none could be read."""

    name: str
    statuses: dict[str, ExerciseStatus]
    is_corrupt: bool

    @property
    def remaining_exercises(self) -> list[str]:
        return [
            number for number, status in self.statuses.items() if status < ExerciseStatus.COMPLETED
        ]

    @property
    def completed_count(self) -> int:
        return len(self.statuses) - len(self.remaining_exercises)

    @property
    def is_started(self) -> bool:
        return any(self.statuses.values())


type ClassProgress = dict[str, dict[str, LessonProgress]]  # By student, then by lesson number.


@public
def my_progress(folder: str | os.PathLike[str] = ".") -> pd.DataFrame:
    """Count the completed exercises of each saved lesson in a directory, and list the remaining ones.

    An exercise is completed when its checks have passed and the answer has not changed since. An
    open question is completed when it has an answer. All copies of a lesson count together.

    Parameters
    ----------
    folder
        The directory that contains the lessons.

    Returns
    -------
    DataFrame
        A row for each lesson.

    Examples
    --------
    >>> import tempfile
    >>> from netlab.course.cli import main
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     main(["init", directory, "--lessons", "13"])  # doctest: +ELLIPSIS
    ...     nl.my_progress(directory)["done"].tolist()
    Wrote 2 ...
    [0]

    References
    ----------
    See lesson 00.
    """
    directory = validate_workbook_directory(folder)
    rows = {}
    for number, lesson in _read_lesson_progress(directory.glob(LESSON_GLOB)).items():
        if lesson.is_corrupt:
            remaining_text = f"Damaged. Run nl.fresh_copy({int(number)})."
        else:
            remaining_text = " ".join(lesson.remaining_exercises)
        rows[lesson.name] = {
            "done": lesson.completed_count,
            "of": len(lesson.statuses),
            "to do": remaining_text,
        }
    if not rows:
        raise NetlabError(
            f"`folder` contains no lessons, got {directory.resolve()}. Pass the directory that "
            "contains notebooks such as 02_groups.ipynb."
        )
    return pd.DataFrame.from_dict(rows, orient="index")


def make_class_tables(directory: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tabulate progress by student, and the blocking exercises. Each subdirectory is one student's."""
    class_progress = {
        path.name: _read_lesson_progress(_find_student_notebooks(path))
        for path in sorted(directory.iterdir())
        if path.is_dir() and not path.name.startswith(".")
    }
    if not any(class_progress.values()):
        raise NetlabError(
            f"{directory.resolve()} and its subdirectories contain no lessons. Pass a workbook "
            "directory as DIR, or a directory with a subdirectory for each student."
        )
    return _tabulate_students(class_progress), _tabulate_blocking_exercises(class_progress)


def _find_student_notebooks(directory: Path) -> Iterator[Path]:
    for path in directory.rglob(LESSON_GLOB):
        parts = path.relative_to(directory).parts
        if not any(part == "solutions" or part.startswith(".") for part in parts):
            yield path


def _tabulate_students(class_progress: ClassProgress) -> pd.DataFrame:
    """Return a row for each student, with a column for each lesson that any student has started."""
    active_numbers = {
        number
        for lessons in class_progress.values()
        for number, lesson in lessons.items()
        if lesson.is_started or lesson.is_corrupt
    }
    rows = {}
    for student, lessons in class_progress.items():
        started_numbers = [number for number, lesson in lessons.items() if lesson.is_started]
        rows[student] = {
            "at": max(started_numbers, default="not begun" if lessons else "no lessons"),
            "done": sum(lesson.completed_count for lesson in lessons.values()),
        } | {number: _format_completion(lessons.get(number)) for number in sorted(active_numbers)}
    return pd.DataFrame.from_dict(rows, orient="index")


def _format_completion(lesson: LessonProgress | None) -> str:
    if lesson is None:
        return "-"
    return "damaged" if lesson.is_corrupt else f"{lesson.completed_count}/{len(lesson.statuses)}"


def _tabulate_blocking_exercises(class_progress: ClassProgress) -> pd.DataFrame:
    """An exercise blocks a student if it is the first incomplete one of a lesson that they started."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for lessons in class_progress.values():
        for lesson in lessons.values():
            if not lesson.is_started:
                continue
            first_remaining = next(iter(lesson.remaining_exercises), None)
            for number, status in lesson.statuses.items():
                counts[number]["stopped here"] += number == first_remaining
                counts[number]["tried, not done"] += status == ExerciseStatus.ATTEMPTED
                counts[number]["done"] += status == ExerciseStatus.COMPLETED
    sort_columns = ["stopped here", "tried, not done"]
    table = pd.DataFrame.from_dict(counts, orient="index", columns=[*sort_columns, "done"])
    table = table[table[sort_columns].any(axis=1)]
    return table.sort_values(sort_columns, ascending=False).head(MAX_BLOCKING_EXERCISES)


def _read_lesson_progress(paths: Iterable[Path]) -> dict[str, LessonProgress]:
    """Return progress by lesson number. An exercise has its maximum status over all copies."""
    paths_by_number = defaultdict(list)
    for path in sorted(paths, key=lambda path: (path.name[:2], len(path.name), path.name)):
        paths_by_number[path.name[:2]].append(path)
    return {number: _merge_copies(copies) for number, copies in paths_by_number.items()}


def _merge_copies(paths: list[Path]) -> LessonProgress:
    copies = {path: _read_statuses(path) for path in paths}
    merged_statuses: dict[str, ExerciseStatus] = {}
    for statuses in filter(None, copies.values()):
        for number, status in statuses.items():
            merged_statuses[number] = max(status, merged_statuses.get(number, status))
    # A readable notebook without exercises, such as a student's notes, does not name the row.
    name = next((path.stem for path, statuses in copies.items() if statuses != {}), paths[0].stem)
    return LessonProgress(
        name, merged_statuses, is_corrupt=not merged_statuses and None in copies.values()
    )


def _read_statuses(path: Path) -> dict[str, ExerciseStatus] | None:
    """Return the status of each exercise, or None if `path` is not a readable notebook."""
    try:
        notebook = parse_notebook(path.read_bytes(), path.name)
        checksums = {
            compute_source_checksum(cell.source)
            for cell in notebook.cells
            if cell.cell_type == "code"
        }
        return {
            number: _get_exercise_status(cells, checksums)
            for number, cells in get_exercises(notebook).items()
        }
    except NetlabError, OSError, AttributeError, TypeError:
        return None


def _get_exercise_status(cells: list[NotebookNode], source_checksums: set[str]) -> ExerciseStatus:
    step_statuses = []
    answer_execution_count = 0
    for cell in cells:
        if "nbgrader" not in cell.metadata:
            continue
        if is_check(cell):
            step_statuses.append(_get_check_status(cell, answer_execution_count, source_checksums))
        elif cell.cell_type == "code":
            answer_execution_count = cell.execution_count or 0
        elif cell.source.strip() in ("", ANSWER_PLACEHOLDER):
            step_statuses.append(ExerciseStatus.NOT_ATTEMPTED)
        else:
            step_statuses.append(ExerciseStatus.COMPLETED)
    if set(step_statuses) == {ExerciseStatus.COMPLETED}:
        return ExerciseStatus.COMPLETED
    return ExerciseStatus.ATTEMPTED if any(step_statuses) else ExerciseStatus.NOT_ATTEMPTED


def _get_check_status(
    check_cell: NotebookNode, answer_execution_count: int, source_checksums: set[str]
) -> ExerciseStatus:
    stdout = "".join(output.get("text", "") for output in check_cell.outputs)
    if INCORRECT in stdout:
        return ExerciseStatus.ATTEMPTED
    if CORRECT not in stdout:
        return ExerciseStatus.NOT_ATTEMPTED
    if answer_checksums := get_answer_checksums(check_cell):
        is_stale = not answer_checksums <= source_checksums
    else:  # Without checksums, the only evidence of an edit is that the answer ran after the check.
        is_stale = answer_execution_count > (check_cell.execution_count or answer_execution_count)
    return ExerciseStatus.ATTEMPTED if is_stale else ExerciseStatus.COMPLETED
