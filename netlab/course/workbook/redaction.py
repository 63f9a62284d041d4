"""The parts of a cell that students must not receive, in nbgrader's notation."""

import re
from collections.abc import Callable
from textwrap import dedent, indent
from urllib.parse import quote

from nbformat import NotebookNode

from netlab.errors import NetlabError

# nbgrader accepts any text around a delimiter, as in "### BEGIN HIDDEN TESTS".
GRADER_REGION = re.compile(
    r"^.*BEGIN (HIDDEN TESTS|MARK SCHEME).*\n(?s:.*?)^.*END \1.*\n?", re.MULTILINE
)
GRADER_DELIMITER = re.compile(r"(BEGIN|END) (HIDDEN TESTS|MARK SCHEME)")
ANY_REGION = re.compile(
    r"^.*BEGIN (?P<name>SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n(?P<body>(?s:.*?))^.*END (?P=name).*",
    re.MULTILINE,
)
PLACEHOLDER = "__netlab_region_{}__"


def remove_grader_regions(cell: NotebookNode) -> None:
    """Delete the hidden tests and mark schemes of `cell`, and any output that they produced."""
    source, region_count = GRADER_REGION.subn("", cell.source)
    if delimiter := GRADER_DELIMITER.search(source):
        raise NetlabError(
            f"Cell {cell.id} has an unmatched {delimiter[0]!r} line. Add the other delimiter."
        )
    if region_count:
        cell.source = source.rstrip()
        if cell.cell_type == "code":
            cell.outputs = []


def delimit_whole_cell_solution(cell: NotebookNode) -> None:
    """Add delimiters to an answer cell that has none: nbgrader treats all of it as the solution."""
    if not cell.metadata.get("nbgrader", {}).get("solution") or "SOLUTION" in cell.source:
        return
    if cell.cell_type == "code":
        template = "# Write your answer here.\n### BEGIN SOLUTION\n{}\n### END SOLUTION"
    else:
        template = "<!-- ### BEGIN SOLUTION -->\n{}\n<!-- ### END SOLUTION -->"
    cell.source = template.format(cell.source)


def inline_attachments(text: str, cell: NotebookNode) -> str:
    """Replace each reference in `text` to an attachment of `cell` with a data URL."""
    for name, bundle in cell.get("attachments", {}).items():
        for mime_type, data in bundle.items():
            url = f"data:{mime_type};base64,{''.join(''.join(data).split())}"
            text = url.join(_compile_reference_pattern(name).split(text))
    return text


def inline_secret_attachments(cell: NotebookNode) -> None:
    """Move the images of solutions and mark schemes into their text, and delete unused ones.

    Attachments belong to the whole cell, so removing a region would otherwise not remove them.
    """
    cell.source = ANY_REGION.sub(lambda region: inline_attachments(region[0], cell), cell.source)
    referenced_names = {
        name: bundle
        for name, bundle in cell.pop("attachments", {}).items()
        if _compile_reference_pattern(name).search(cell.source)
    }
    if referenced_names:
        cell["attachments"] = referenced_names


def _compile_reference_pattern(name: str) -> re.Pattern[str]:
    encodings = "|".join(map(re.escape, [name, quote(name), name.replace(" ", "%20")]))
    return re.compile(rf"""attachment:(?:{encodings})(?=[\s)"'>]|$)""")


def transform_outside_regions(source: str, transform: Callable[[str], str]) -> str:
    """Apply `transform`, which may drop comments, to code while keeping its delimited regions."""
    regions: dict[str, str] = {}

    def mask_region(region: re.Match[str]) -> str:
        placeholder = PLACEHOLDER.format(len(regions))
        begin_line, *_, end_line = region[0].splitlines()
        regions[placeholder] = f"{begin_line.strip()}\n{dedent(region['body'])}{end_line.strip()}"
        code_line = re.search(r"^([ \t]*)[^\s#]", region["body"], re.MULTILINE)
        return (code_line[1] if code_line else "") + placeholder

    return re.sub(
        r"(?m)^( *)({})$".format(PLACEHOLDER.format(r"\d+")),
        lambda line: indent(regions[line[2]], line[1]),
        transform(ANY_REGION.sub(mask_region, source)),
    )
