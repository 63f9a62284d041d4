"""Conversion between notebooks and their JSON text."""

import nbformat
from nbformat import NotebookNode

from netlab.errors import NetlabError

REQUIRED_CELL_FIELDS = {"cell_type", "source", "metadata"}


def parse_notebook(content: bytes, file_name: str) -> NotebookNode:
    """Parse `content`, and upgrade it to the current nbformat, in which every cell has an id."""
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        if notebook.cells and all(set(cell) >= REQUIRED_CELL_FIELDS for cell in notebook.cells):
            return nbformat.v4.upgrade(notebook)
    except ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError:
        pass
    raise NetlabError(
        f"{file_name} is empty or is not a valid notebook. Restore it from a copy, or remove it."
    )


def serialize_notebook(notebook: NotebookNode) -> str:
    return str(nbformat.writes(notebook)) + "\n"
