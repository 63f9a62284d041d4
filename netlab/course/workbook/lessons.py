"""Loading of the worked lessons, built-in and custom, and of the files that they reference."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from nbformat import NotebookNode

from netlab.course.workbook.cells import drop_tagged_cells
from netlab.course.workbook.nbgrader_metadata import add_nbgrader_metadata, has_generated_grade_id
from netlab.course.workbook.redaction import delimit_whole_cell_solution
from netlab.course.workbook.serialization import parse_notebook
from netlab.errors import NetlabError

LESSON_GLOB = "[0-9][0-9]_*.ipynb"
# A lesson number, a file name or a range: "2", "02_groups.ipynb" or "3-5".
SELECTION_TOKEN = re.compile(r"(?P<first>\d{1,2})(?:_\w+(?:\.ipynb)?|-(?P<last>\d{1,2}))?")
# Text in quotes or parentheses: a path in code or in a Markdown link. Matches may overlap.
QUOTED_PATH = re.compile(r"""(?=["'(](?:\./)?([^"'()\n]{1,200})["')])""")


def load_lessons(
    selection: Iterable[str] | None = None, custom_directory: Path | None = None
) -> dict[str, NotebookNode]:
    """Return the worked lessons by file name, in order.

    `selection` contains numbers and ranges such as "3-5", and None selects all lessons. A lesson in
    `custom_directory` replaces the built-in lesson with the same number.
    """
    lesson_files = find_lesson_files(custom_directory)
    numbers = set(lesson_files)
    if selection is not None:
        numbers &= _parse_selection(selection, numbers)
    lessons = {}
    for number in sorted(numbers):
        file = lesson_files[number]
        lesson = drop_tagged_cells(parse_notebook(file.read_bytes(), file.name), "test-only")
        for cell in lesson.cells:
            if not has_generated_grade_id(cell):
                delimit_whole_cell_solution(cell)
        add_nbgrader_metadata(lesson)
        lessons[file.name] = lesson
    return lessons


def find_lesson_files(custom_directory: Path | None = None) -> dict[int, Traversable]:
    built_in_files = _index_by_number(files("netlab.notebooks").iterdir())
    if custom_directory is None:
        return built_in_files
    custom_files = _index_by_number(custom_directory.iterdir())
    if not custom_files:
        raise NetlabError(
            f"The --from directory {custom_directory} contains no lessons. A lesson's file name "
            "must start with two digits and an underscore, as in 40_my_topic.ipynb."
        )
    return built_in_files | custom_files


def _index_by_number(entries: Iterable[Traversable]) -> dict[int, Traversable]:
    lesson_files: dict[int, Traversable] = {}
    for file in sorted(entries, key=lambda entry: entry.name):
        if not fnmatch(file.name, LESSON_GLOB):
            continue
        number = int(file.name[:2])
        if number in lesson_files:
            raise NetlabError(
                f"{lesson_files[number].name} and {file.name} have the same lesson number. "
                "Rename one of them."
            )
        lesson_files[number] = file
    return lesson_files


def _parse_selection(selection: Iterable[str], available_numbers: set[int]) -> set[int]:
    """Expand numbers and ranges. A range may span a gap, but its endpoints must be in `available_numbers`."""
    selected_numbers: set[int] = set()
    for token in re.findall(r"[^\s,]+", " ".join(selection)):
        numbers = _parse_range(token)
        if not numbers or not {numbers[0], numbers[-1]} <= available_numbers:
            raise NetlabError(
                f"There is no lesson {token!r}. Lesson numbers must be from "
                f"{_format_ranges(available_numbers)}, as in 0,3-5."
            )
        selected_numbers.update(numbers)
    return selected_numbers


def _parse_range(token: str) -> range:
    """Return the lesson numbers in `token`, or an empty range if it is malformed."""
    match = SELECTION_TOKEN.fullmatch(token)
    if not match:
        return range(0)
    return range(int(match["first"]), int(match["last"] or match["first"]) + 1)


def _format_ranges(numbers: set[int]) -> str:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    range_ends = sorted(number for number in numbers if number + 1 not in numbers)
    return " or ".join(
        f"{start} to {end}" if start < end else str(start)
        for start, end in zip(starts, range_ends, strict=True)
    )


def read_asset_files(notebook: NotebookNode, custom_directory: Path | None) -> dict[str, bytes]:
    """Read the data files and images in `custom_directory` that `notebook` references, by path."""
    if custom_directory is None:
        return {}
    referenced_paths = QUOTED_PATH.findall("\n".join(cell.source for cell in notebook.cells))
    existing_paths = {
        path.relative_to(custom_directory).as_posix()
        for path in custom_directory.rglob("*")
        if path.suffix != ".ipynb"
    }
    return {
        relative_path: (custom_directory / relative_path).read_bytes()
        for relative_path in sorted(existing_paths.intersection(referenced_paths))
        if (custom_directory / relative_path).is_file()
    }


def read_glossary() -> str:
    return (files("netlab.notebooks") / "glossary.md").read_text(encoding="utf-8")
