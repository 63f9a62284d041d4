"""The grading edition and the student edition, both derived from a worked lesson."""

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from netlab.course.workbook.cells import (
    HIDDEN_TAGS,
    SOLUTION_REGION,
    drop_tagged_cells,
    get_solution,
    is_check,
)
from netlab.course.workbook.check_encoding import encode_checks
from netlab.course.workbook.redaction import inline_secret_attachments, remove_grader_regions
from netlab.errors import NetlabError

SOLUTION_SUMMARY = "Still stuck? Show the solution"
ANSWER_PLACEHOLDER = "*Double-click here and write your answer.*"


def make_grading_edition(lesson: NotebookNode) -> NotebookNode:
    """Return nbgrader's source notebook: with solutions and encoded checks, without notes or outputs."""
    notebook = drop_tagged_cells(lesson, *HIDDEN_TAGS)
    notebook.metadata.pop("widgets", None)  # Saved widget state contains outputs.
    for cell in notebook.cells:
        inline_secret_attachments(cell)
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
        if is_check(cell):
            cell.source = encode_checks(cell.source)
            if not get_solution(cell):
                cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def make_student_edition(lesson: NotebookNode, *, include_solutions: bool = False) -> NotebookNode:
    """Remove the solutions. With `include_solutions`, add each in a collapsed cell below its answer."""
    notebook = make_grading_edition(lesson)
    cells = []
    pending_solutions = []
    for cell in notebook.cells:
        is_end_of_answer = is_check(cell) or cell.cell_type == "markdown"
        remove_grader_regions(cell)
        if solution := get_solution(cell):
            pending_solutions.append(solution)
        _remove_solution(cell)
        cells.append(cell)
        if include_solutions and pending_solutions and is_end_of_answer:
            text = "\n\n".join(pending_solutions)
            source = f"<details><summary>{SOLUTION_SUMMARY}</summary>\n\n{text}\n\n</details>"
            cells.append(new_markdown_cell(source, id=f"{cell.id}-solution"))
            pending_solutions = []
    notebook.cells = cells
    return notebook


def _remove_solution(cell: NotebookNode) -> None:
    if cell.cell_type == "code":
        cell.source = SOLUTION_REGION.sub("", cell.source).rstrip()
    else:
        cell.source = SOLUTION_REGION.sub(ANSWER_PLACEHOLDER, cell.source)
    if "SOLUTION" in cell.source:
        raise NetlabError(
            f"Cell {cell.id} has an unmatched '### BEGIN SOLUTION' or '### END SOLUTION' line. "
            "Add the other delimiter."
        )
