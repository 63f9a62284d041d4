"""Marking guides in Markdown, generated from the cells that are tagged "marking"."""

import re
from pathlib import Path

from nbformat import NotebookNode

from netlab.course.files import write_if_missing
from netlab.course.workbook.cells import get_exercises, get_solution, get_title, has_tag, is_check
from netlab.course.workbook.nbgrader_metadata import get_points
from netlab.course.workbook.redaction import inline_attachments

HEADING_OR_HINT = re.compile(r"\A\s*#.*|<details>(?s:.*?)</details>")


def write_marking_guides(output_directory: Path, lessons: dict[str, NotebookNode]) -> None:
    """Write a guide for each of `lessons` that has a cell tagged "marking"."""
    for name, lesson in lessons.items():
        if any(has_tag(cell, "marking") for cell in lesson.cells):
            path = output_directory / f"{Path(name).stem}_marking.md"
            write_if_missing(path, render_marking_guide(lesson))


def render_marking_guide(lesson: NotebookNode) -> str:
    """Return a table of points, and each exercise's prompt, solution and marking criteria."""
    exercises = get_exercises(lesson)
    exercise_cell_ids = {cell.id for cells in exercises.values() for cell in cells}
    general_notes = [
        inline_attachments(cell.source, cell)
        for cell in lesson.cells
        if cell.id not in exercise_cell_ids and _is_grader_note(cell)
    ]
    rows = ["| Task | Points from checks | Points by hand |", "|---|---|---|"]
    sections = []
    total_automatic_points = 0.0
    total_manual_points = 0.0
    for cells in exercises.values():
        title = cells[0].source.strip().splitlines()[0].lstrip("# ")
        graded_cells = [cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")]
        automatic_points = sum(get_points(cell) for cell in graded_cells if is_check(cell))
        manual_points = sum(get_points(cell) for cell in graded_cells if not is_check(cell))
        total_automatic_points += automatic_points
        total_manual_points += manual_points
        rows.append(f"| {title} | {automatic_points:g} | {manual_points:g} |")
        sections.append(f"## {title}")
        sections += filter(
            None, (inline_attachments(_get_guide_text(cell), cell) for cell in cells)
        )
    rows.append(f"| In all | {total_automatic_points:g} | {total_manual_points:g} |")
    blocks = [f"# Marking guide: {get_title(lesson)}", *general_notes, "\n".join(rows), *sections]
    return "\n\n".join(blocks) + "\n"


def _is_grader_note(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and has_tag(cell, "marking", "instructor")


def _get_guide_text(cell: NotebookNode) -> str:
    if has_tag(cell, "exercise"):
        return HEADING_OR_HINT.sub("", cell.source).strip()
    return str(cell.source) if _is_grader_note(cell) else get_solution(cell)
