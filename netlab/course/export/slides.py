"""Export of each lesson as an HTML slide deck."""

import math
import re
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

from nbformat import NotebookNode

from netlab.course.export.contents import render_contents
from netlab.course.export.html import (
    Page,
    get_visible_cells,
    render_code,
    render_inline_script,
    render_markdown,
    render_outputs,
    write_pages,
)
from netlab.course.export.site import Site
from netlab.course.workbook.cells import SOLUTION_REGION, get_solution, get_title, has_tag

# Lengths are in characters.
MAX_PROSE_LENGTH = 620  # About eight lines at the slides' font size.
MAX_INTRODUCTION_LENGTH = 220  # Shorter prose shares a slide with the code that follows it.
MAX_OMITTED_STARTER_LENGTH = 60  # Longer starter code gets a slide.
MAX_TABLE_ROWS = 10
# Code and its output share a slide only within these limits.
MAX_CODE_SLIDE_LINES = 13
MAX_SOLUTION_LINES = 9
MAX_RESULT_LINES = 6
IMAGE_HEIGHT_IN_LINES = 10
MAX_SECTION_LEVEL = 2
MARKDOWN_TABLE = re.compile(r"^(?P<header>\|.*\n\|[-:| ]+\n)(?P<rows>(?:\|.*\n?)+)", re.MULTILINE)
MARKDOWN_BLOCK = re.compile(r"<details>.*?</details>|```.*?```|\S.*?(?=\n\n|\Z)", re.DOTALL)
DETAILS_ELEMENT = re.compile(r"<details><summary>(.*?)</summary>(.*?)</details>", re.DOTALL)


def write_slides(site: Site) -> Path:
    pages = {"index": Page("netlab", render_contents(site.lessons, {}))}
    for name, notebook in site.lessons.items():
        slides = _merge_introductions(_render_slides(notebook, site.include_solutions[name]))
        deck = "\n".join(f'<section tabindex="-1"><div>{slide}</div></section>' for slide in slides)
        pages[Path(name).stem] = Page(get_title(notebook), deck + render_inline_script("slides.js"))
    return write_pages(site, pages)


def _render_slides(notebook: NotebookNode, include_solutions: bool) -> Iterator[str]:
    """Yield the HTML of each slide: a chunk of prose or a code cell, under the current heading."""
    heading = ""
    section_heading = ""
    for cell, result_html in get_visible_cells(notebook):
        if solution := get_solution(cell):
            starter_code = SOLUTION_REGION.sub("", cell.source)
            if cell.cell_type == "code" and len(starter_code) > MAX_OMITTED_STARTER_LENGTH:
                yield heading + render_code(starter_code)
            if include_solutions:
                yield from _render_solution_slides(heading, solution, result_html)
        elif cell.cell_type == "code":
            if "Exercise" in heading:
                heading = section_heading
            yield from _render_code_slides(heading, cell)
        else:
            text = cell.source
            if not has_tag(
                cell, "exercise"
            ):  # Hints stay collapsed, and explanations are expanded.
                continues_subsection = DETAILS_ELEMENT.match(text) or (
                    "Explorer" in heading and text.startswith("**")
                )
                if not continues_subsection:
                    heading = section_heading
                text = DETAILS_ELEMENT.sub(r"**What happened?**\2", text)
            for section in re.split(r"(?m)^(?=#{1,3} )", text):
                if match := re.match(r"(#{1,3}) .*", section):
                    heading = render_markdown(match[0])
                    section = section[match.end() :]
                    if len(match[1]) <= MAX_SECTION_LEVEL:
                        section_heading = heading
                yield from (heading + render_markdown(chunk) for chunk in _split_markdown(section))


def _render_code_slides(heading: str, cell: NotebookNode) -> list[str]:
    code_html = render_code(cell.source)
    output_html = render_outputs(cell)
    if not output_html:
        return [] if cell.source.startswith(("import", "from")) else [heading + code_html]
    line_count = (
        cell.source.count("\n")
        + output_html.count("<tr")
        + IMAGE_HEIGHT_IN_LINES * output_html.count("<img")
        + sum(text.count("\n") for text in re.findall(r"(?s)<pre>.*?</pre>", output_html))
    )
    if line_count <= MAX_CODE_SLIDE_LINES:
        return [heading + code_html + output_html]
    return [heading + code_html, heading + output_html]


def _render_solution_slides(heading: str, solution: str, result_html: str) -> list[str]:
    """Render `solution`. If it and `result_html` are short, they share the last slide."""
    slides = [
        heading + render_markdown(f"**Solution**\n\n{chunk}") for chunk in _split_markdown(solution)
    ]
    needs_result_slide = result_html and (
        solution.count("\n") > MAX_SOLUTION_LINES
        or "<img" in result_html
        or "<table" in result_html
        or result_html.count("\n") > MAX_RESULT_LINES
    )
    if needs_result_slide:
        slides.append(heading + result_html)
    else:
        slides[-1] += result_html
    return slides


def _merge_introductions(slides: Iterator[str]) -> list[str]:
    """Merge each code slide into the preceding slide, if that is short prose with the same heading."""
    merged_slides = [""]
    for slide in slides:
        previous_slide = merged_slides[-1]
        heading, code_tag, remainder = slide.partition('<div class="highlight"')
        is_introduction = (
            len(previous_slide) < len(heading) + MAX_INTRODUCTION_LENGTH
            and "Predict" not in previous_slide
            and "<div" not in previous_slide
        )
        has_same_heading = heading.endswith(("</h2>", "</h3>")) and previous_slide.startswith(
            heading
        )
        if code_tag and is_introduction and has_same_heading:
            merged_slides[-1] += code_tag + remainder
        else:
            merged_slides.append(slide)
    return merged_slides[1:]


def _split_markdown(text: str) -> list[str]:
    """Split `text` between paragraphs. A formula, list or table stays with the preceding paragraph."""
    chunks = [""]
    for block in MARKDOWN_BLOCK.findall(MARKDOWN_TABLE.sub(_split_table, text)):
        is_too_long = len(chunks[-1] + block) > MAX_PROSE_LENGTH
        is_table_continuation = block.startswith("|") and chunks[-1].endswith("|\n\n")
        if is_table_continuation or (is_too_long and not block.startswith(("$$", "|", "- ", "<"))):
            chunks.append("")
        chunks[-1] += f"{block}\n\n"
    return [chunk for chunk in chunks if chunk]


def _split_table(table: re.Match[str]) -> str:
    """Split a long table into tables of about equal length, each with the same header."""
    rows = table["rows"].splitlines()
    table_count = math.ceil(len(rows) / MAX_TABLE_ROWS)
    batches = batched(rows, math.ceil(len(rows) / table_count), strict=False)
    return "\n\n".join(table["header"] + "\n".join(batch) for batch in batches) + "\n"
