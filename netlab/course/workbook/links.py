"""Rewriting of the links between lessons, for a subset of the course."""

import re
from collections.abc import Mapping
from copy import deepcopy

from nbformat import NotebookNode

from netlab.course.workbook.cells import get_markdown_cells

LESSON_LINK = re.compile(
    r"(?:(?P<separator> · )?(?P<direction>Previous|Next): )?"
    r"\[(?P<text>[^][]*)\]\((?P<file_name>\d\d_[^()#/]*\.ipynb)(?:#[^()]*)?\)"
)
LEADING_SEPARATOR = re.compile(r"(?m)^ · (?=Next: )")


def restrict_links(
    notebook: NotebookNode, file_name: str, titles: Mapping[str, str]
) -> NotebookNode:
    """Return a copy of `notebook` that links only to lessons whose file names are keys of `titles`.

    Previous and Next point to the nearest such lesson. Other links to absent lessons become text.
    """
    neighbours = {
        "Previous": max((name for name in titles if name < file_name), default=None),
        "Next": min((name for name in titles if name > file_name), default=None),
    }

    def rewrite_link(link: re.Match[str]) -> str:
        if link["file_name"] in titles:
            return link[0]
        if not link["direction"]:
            return link["text"]
        target = neighbours[link["direction"]]
        if not target:
            return ""
        return f"{link['separator'] or ''}{link['direction']}: [{titles[target]}]({target})"

    notebook = deepcopy(notebook)
    for cell in get_markdown_cells(notebook):
        cell.source = LEADING_SEPARATOR.sub("", LESSON_LINK.sub(rewrite_link, cell.source))
    return notebook
