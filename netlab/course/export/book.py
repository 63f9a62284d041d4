"""Export of the lessons as an HTML book, with a table of contents, a glossary and search."""

import json
import re
from itertools import batched, chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from bs4 import BeautifulSoup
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
from netlab.course.workbook.cells import SOLUTION_REGION, get_solution, get_title
from netlab.course.workbook.lessons import read_glossary

NAVIGATION_BAR = (
    '<nav class="top"><a href="index.html">Contents</a> <a href="glossary.html">Glossary</a>'
    '<form action="search.html" role="search">'
    '<input type="search" name="q" aria-label="Search the book" placeholder="Search"></form></nav>'
)
HEADING = re.compile(r'<h([123]) id="(.*?)">(.*?)<a class="anchor-link".*?</h\1>')
GLOSSARY_ROW = re.compile(r"(?m)^\| (.+?) \| (.+) \| (\d\d) \|$")
# Every lesson ends with these sections, so the table of contents omits them.
COMMON_HEADINGS = ("Summary", "To discuss", "References", "In other programs", "Going further")
WORD_STEM_LENGTH = 8


class SearchEntry(NamedTuple):
    """One section in the search index. search.js depends on the order of the fields."""

    url: str
    lesson_title: str
    heading: str
    text: str


def write_book(site: Site) -> Path:
    pages = {}
    topics = {}
    entries_by_lesson = {}
    for name, notebook in site.lessons.items():
        stem = Path(name).stem
        title = get_title(notebook)
        body = "\n".join(
            _render_cell(cell, result_html, site.include_solutions[name])
            for cell, result_html in get_visible_cells(notebook)
        )
        headings = [(anchor, text) for level, anchor, text in HEADING.findall(body) if level == "2"]
        links = " · ".join(f'<a href="#{anchor}">{text}</a>' for anchor, text in headings)
        topics[name] = [
            (anchor, text) for anchor, text in headings if not text.startswith(COMMON_HEADINGS)
        ]
        entries_by_lesson[name[:2]] = _index_sections(stem, title, body)
        body = body.replace("</h1>", f"</h1><nav>{links}</nav>", 1)
        pages[stem] = Page(title, body + render_inline_script("book.js"))
    glossary_html, glossary_entries = _render_glossary(entries_by_lesson)
    search_entries = list(chain(glossary_entries, *entries_by_lesson.values()))
    pages["glossary"] = Page("Glossary", glossary_html)
    pages["index"] = Page("netlab", render_contents(site.lessons, topics))
    pages["search"] = Page("Search", _render_search_page(search_entries))
    return write_pages(
        site, {stem: Page(page.title, NAVIGATION_BAR + page.body) for stem, page in pages.items()}
    )


def _render_cell(cell: NotebookNode, result_html: str, include_solutions: bool) -> str:
    is_code = cell.cell_type == "code"
    solution = get_solution(cell)
    if not solution:
        return (
            render_code(cell.source) + render_outputs(cell)
            if is_code
            else render_markdown(cell.source)
        )
    html = render_code(SOLUTION_REGION.sub("", cell.source)) if is_code else ""
    if include_solutions:
        html += f"<details><summary>Solution</summary>{render_markdown(solution)}{result_html}</details>"
    return html


def _render_search_page(entries: list[SearchEntry]) -> str:
    index_json = json.dumps(entries).replace(
        "<", "\\u003c"
    )  # No text can close the script element.
    return (
        '<h1>Search</h1><p id="count" role="status"></p><div id="found"></div>'
        f'<script type="application/json" id="sections">{index_json}</script>'
        + render_inline_script("search.js")
    )


def _index_sections(stem: str, lesson_title: str, body: str) -> list[SearchEntry]:
    """Return a search entry for each heading in `body`."""
    _, *fields = HEADING.split(body)
    return [
        SearchEntry(
            f"{quote(stem)}.html#{anchor}",
            lesson_title,
            _extract_text(heading),
            _extract_text(html),
        )
        for _level, anchor, heading, html in batched(fields, 4, strict=True)
    ]


def _extract_text(html: str) -> str:
    """Return the text of `html` without outputs or collapsed content, which may contain solutions."""
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for element in soup.select("details, .output, script, style"):
        element.extract()
    return " ".join(soup.get_text().split())


def _render_glossary(
    entries_by_lesson: dict[str, list[SearchEntry]],
) -> tuple[str, list[SearchEntry]]:
    """Return the glossary's HTML, with each term linked to its first use, and its search entries."""
    glossary_entries: list[SearchEntry] = []

    def link_row(row: re.Match[str]) -> str:
        term, definition, lesson_number = row.groups()
        anchor = f"term-{len(glossary_entries)}"
        text = _extract_text(render_markdown(definition))
        glossary_entries.append(SearchEntry(f"glossary.html#{anchor}", "Glossary", term, text))
        reference = lesson_number
        if sections := entries_by_lesson.get(lesson_number):
            reference = f'<a href="{_find_first_use(term, sections).url}">{lesson_number}</a>'
        return f'| <span id="{anchor}">{term}</span> | {definition} | {reference} |'

    markdown = GLOSSARY_ROW.sub(link_row, read_glossary())
    return render_markdown(markdown), glossary_entries


def _find_first_use(term: str, sections: list[SearchEntry]) -> SearchEntry:
    """Return the first section after the introduction that contains `term`, or else its word stem."""
    phrase = re.split(r"[,(]", term.lower())[0].strip()
    word_stem = phrase.partition(" ")[0][:WORD_STEM_LENGTH]
    for query in (phrase, word_stem):
        for section in sections[1:]:
            if re.search(
                rf"(?<!\w){re.escape(query)}", f"{section.heading} {section.text}".lower()
            ):
                return section
    return sections[0]
