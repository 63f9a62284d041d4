"""Queries on a lesson's cells: tags, exercises, checks and solutions."""

import re
from copy import deepcopy

from nbformat import NotebookNode

from netlab.course.workbook.redaction import inline_attachments

SOLUTION_REGION = re.compile(
    r"^.*### BEGIN SOLUTION.*\n((?s:.*?))^.*### END SOLUTION.*\n?", re.MULTILINE
)
EXERCISE_NUMBER = re.compile(r"\s*#+ [^\d\n:]*(\d+(?:\.\d+)?[a-z]?)\b")
HIDDEN_TAGS = ("instructor", "marking", "test-only")  # Students do not receive these cells.


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    """Return whether `cell` has any of `tags`."""
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def is_check(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code" and "nl.check(" in cell.source)


def drop_tagged_cells(notebook: NotebookNode, *tags: str) -> NotebookNode:
    """Return a deep copy of `notebook` without the cells that have any of `tags`."""
    notebook = deepcopy(notebook)
    notebook.cells = [cell for cell in notebook.cells if not has_tag(cell, *tags)]
    return notebook


def get_markdown_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "markdown"]


def get_title(notebook: NotebookNode) -> str:
    markdown = "\n".join(cell.source for cell in get_markdown_cells(notebook))
    heading = re.search(r"^# +(.+)", markdown, re.MULTILINE)
    return heading[1].strip() if heading else "Untitled"


def get_exercises(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """Map each exercise number to its prompt cell and the cells up to the next prompt."""
    exercises: dict[str, list[NotebookNode]] = {}
    current_cells: list[NotebookNode] = []
    for cell in notebook.cells:
        # A prompt whose heading has no number is a further step of the current exercise.
        if has_tag(cell, "exercise") and (match := EXERCISE_NUMBER.match(cell.source)):
            current_cells = exercises.setdefault(match[1], [])
        current_cells.append(cell)
    return exercises


def get_solution(cell: NotebookNode) -> str:
    """Return the solution or model answer in `cell` as Markdown, or "" if it has none."""
    text = inline_attachments("".join(SOLUTION_REGION.findall(cell.source)).rstrip(), cell)
    return f"```python\n{text}\n```" if text and cell.cell_type == "code" else text
