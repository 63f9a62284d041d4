"""Rendering of Markdown, outputs and solutions as self-contained HTML, for the book and the slides."""

import ast
import re
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from netlab.course.checks.formatting import format_value
from netlab.course.checks.syntax import find_check_calls, get_check_arguments
from netlab.course.export.site import Site
from netlab.course.workbook.cells import HIDDEN_TAGS, drop_tagged_cells, get_solution, is_check
from netlab.course.workbook.check_encoding import encode_checks
from netlab.course.workbook.redaction import (
    GRADER_REGION,
    inline_attachments,
    remove_grader_regions,
)
from netlab.explore.static_export import render_embedded_html, render_script_tag
from netlab.plot.interactive import INTERACTIVE_MIME_TYPE

MAX_DISPLAYED_CASES = 2
NOTEBOOK_LINK = re.compile(r'<a href="([^"/:#]+)\.(?:ipynb|md)(#[^"]*)?">(.*?)</a>')


class VisibleCell(NamedTuple):
    """A cell to export. For a solution, `result_html` has its outputs and its checks' expected values."""

    cell: NotebookNode
    result_html: str


class Page(NamedTuple):
    title: str
    body: str


class MathMLRenderer(IPythonRenderer):
    """Jupyter's Markdown renderer, with formulas as MathML, which browsers render natively."""

    def block_math(self, body: str) -> str:
        # Browsers do not wrap MathML, so formulas separated by \qquad become separate elements.
        formulas = [body] if "\\begin" in body else re.split(r"\\qquad\b", body)
        if not all(map(_has_balanced_delimiters, formulas)):
            formulas = [body]
        mathml = "".join(
            convert(formula, display="block") for formula in formulas if formula.strip()
        )
        return f'<div class="formulas">{mathml}</div>'

    def inline_math(self, body: str) -> str:
        return convert(body)


def _has_balanced_delimiters(latex: str) -> bool:
    return latex.count("{") == latex.count("}") and latex.count("\\left") == latex.count("\\right")


def render_markdown(markdown: str) -> str:
    return str(MarkdownWithMath(renderer=MathMLRenderer(escape=False)).render(markdown))


def render_code(source: str) -> str:
    return render_markdown(f"```python\n{source.strip()}\n```")


def render_inline_script(file_name: str) -> str:
    return f"<script>{_read_web_asset(file_name)}</script>"


def _read_web_asset(file_name: str) -> str:
    return (files("netlab.course.export") / "web" / file_name).read_text(encoding="utf-8")


def get_visible_cells(notebook: NotebookNode) -> list[VisibleCell]:
    """Return the cells to export. A check cell is merged into the result of the preceding solution."""
    visible_cells: list[VisibleCell] = []
    for cell in drop_tagged_cells(notebook, *HIDDEN_TAGS).cells:
        is_hidden_test = cell.cell_type == "code" and GRADER_REGION.search(cell.source)
        remove_grader_regions(cell)
        if is_hidden_test and not is_check(cell) and not get_solution(cell):
            continue
        cell.source = inline_attachments(cell.source, cell)
        if get_solution(cell):
            if is_check(cell):
                cell.source = encode_checks(cell.source)
            result_html = render_outputs(cell) if cell.cell_type == "code" else ""
            visible_cells.append(VisibleCell(cell, result_html))
        elif not is_check(cell):
            visible_cells.append(VisibleCell(cell, ""))
        elif visible_cells and get_solution(visible_cells[-1].cell):
            answer_cell, result_html = visible_cells.pop()
            visible_cells.append(
                VisibleCell(answer_cell, result_html + _render_expected_values(cell))
            )
    return visible_cells


def _render_expected_values(check_cell: NotebookNode) -> str:
    """Render the values that the checks expect. `netlab refresh` verifies them against the solution."""
    fragments = []
    for call in find_check_calls(ast.parse(check_cell.source)):
        if not call.args:
            continue
        arguments = get_check_arguments(call)
        answer_name = ast.unparse(call.args[0])
        lines = []
        for case in getattr(arguments.get("cases"), "elts", [])[:MAX_DISPLAYED_CASES]:
            case_arguments, case_result = case.elts
            result = format_value(ast.literal_eval(case_result))
            lines.append(
                f"{answer_name}({_format_keyword_arguments(case_arguments)}) gives {result}"
            )
        if "expected" in arguments and "via" not in arguments:
            qualifier = "about " if "tolerance" in arguments else ""
            expected = format_value(ast.literal_eval(arguments["expected"]))
            lines.append(f"{answer_name} is {qualifier}{expected}")
        if lines:
            fragments.append("<pre>{}</pre>".format(escape("\n".join(lines))))
        if "then" in arguments:
            fragments.append(f"<p>{escape(ast.literal_eval(arguments['then']))}</p>")
    return f'<div class="output result">{"".join(fragments)}</div>' if fragments else ""


def _format_keyword_arguments(arguments: ast.expr) -> str:
    if not isinstance(arguments, ast.Dict):
        return f"**{ast.unparse(arguments)}"
    return ", ".join(
        (f"{key.value!s}=" if isinstance(key, ast.Constant) else "**") + ast.unparse(value)
        for key, value in zip(arguments.keys, arguments.values, strict=True)
    )


def render_outputs(cell: NotebookNode) -> str:
    html = "".join(
        _render_mime_bundle(output.get("data", {"text/plain": output.get("text")}))
        for output in cell.outputs
    )
    return f'<div class="output">{html}</div>' if html else ""


def _render_mime_bundle(bundle: NotebookNode) -> str:
    text = bundle.get("text/plain") or ""
    if "image/png" not in bundle:
        return bundle.get("text/html") or (text and f"<pre>{escape(text)}</pre>")
    alt_text = text.partition(" (run this cell")[0]
    snapshot = f'<img alt="{escape(alt_text)}" src="data:image/png;base64,{bundle["image/png"]}">'
    if INTERACTIVE_MIME_TYPE in bundle:
        return render_embedded_html(bundle[INTERACTIVE_MIME_TYPE], snapshot)
    if alt_text.startswith("Explorer"):
        snapshot += "<small>A still picture. In JupyterLab it has controls.</small>"
    return snapshot


def write_pages(site: Site, pages: dict[str, Page]) -> Path:
    """Write `pages`, keyed by file stem, and return the index's path. Notebook links become page links."""
    stylesheet = _read_web_asset("pages.css") + HtmlFormatter().get_style_defs(".highlight")

    def rewrite_link(link: re.Match[str]) -> str:
        quoted_stem, anchor, text = link.groups("")
        if unquote(quoted_stem) not in pages:
            return text
        return f'<a href="{quoted_stem}.html{anchor}">{text}</a>'

    html_by_stem = {}
    for stem, (title, body) in pages.items():
        body = NOTEBOOK_LINK.sub(rewrite_link, body)
        body = re.sub(r"(?s)<table\b.*?</table>", r'<div class="wide">\g<0></div>', body)
        if 'class="netlab-interactive"' in body:
            body += render_script_tag()
        html_by_stem[stem] = (
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(title)}</title><style>{stylesheet}</style>"
            f'<body class="{"book" if stem == "index" else site.format}">{body}</body></html>'
        )
    site.write_files(html_by_stem)
    return site.output_directory / "index.html"
