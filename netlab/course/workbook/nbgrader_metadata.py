"""nbgrader's cell metadata, generated from a lesson's exercises."""

import re
from collections import Counter

from nbformat import NotebookNode

from netlab.course.workbook.cells import HIDDEN_TAGS, get_exercises, get_solution, has_tag, is_check

NBGRADER_SCHEMA_VERSION = 3


def add_nbgrader_metadata(notebook: NotebookNode) -> None:
    """Set the metadata of each exercise's answer cells and check cells, in place."""
    points_by_id = {cell.id: get_points(cell) for cell in notebook.cells}
    for cell in notebook.cells:
        if has_generated_grade_id(cell):
            del cell.metadata["nbgrader"]  # A copied cell has a duplicate grade_id.
    for number, cells in get_exercises(notebook).items():
        step_counts: Counter[str] = Counter()
        for cell in cells:
            is_answer = bool(get_solution(cell))
            if has_tag(cell, *HIDDEN_TAGS) or not (is_answer or is_check(cell)):
                continue
            role = "answer" if is_answer else "check"
            step_counts[role] += 1
            suffix = f"-step{step_counts[role]}" if step_counts[role] > 1 else ""
            is_graded = cell.cell_type == "markdown" or is_check(cell)
            cell.metadata["nbgrader"] = {
                "grade": is_graded,
                "grade_id": f"{role}-{number.replace('.', '-')}{suffix}",
                "locked": not is_answer,
                "schema_version": NBGRADER_SCHEMA_VERSION,
                "solution": is_answer,
                "task": False,
            }
            if is_graded:
                cell.metadata["nbgrader"]["points"] = points_by_id[cell.id]


def has_generated_grade_id(cell: NotebookNode) -> bool:
    grade_id = cell.metadata.get("nbgrader", {}).get("grade_id", "")
    return bool(re.match(r"(answer|check)-\d", grade_id))


def get_points(cell: NotebookNode) -> float:
    """Return the points from a tag such as points-3, or else from nbgrader's metadata, or else 1."""
    match = re.search(r"\bpoints-(\d+)\b", " ".join(cell.metadata.get("tags", [])))
    return int(match[1]) if match else cell.metadata.get("nbgrader", {}).get("points", 1)
