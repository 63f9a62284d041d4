"""The table of contents, and an SVG diagram of the lessons' prerequisites."""

import re
import textwrap
from collections import defaultdict
from html import escape
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import quote

import networkx as nx
from nbformat import NotebookNode
from scipy.optimize import isotonic_regression

from netlab.course.export.html import render_markdown
from netlab.course.workbook.cells import get_title


class CoursePart(NamedTuple):
    title: str
    lesson_numbers: range
    colour: str


COURSE_PARTS = [
    CoursePart("First steps", range(2), "#e4e7eb"),
    CoursePart("Subgroups", range(2, 9), "#cfe6f5"),
    CoursePart("Positions and roles", range(9, 13), "#fbe3b8"),
    CoursePart("Selection and influence", range(13, 21), "#c9ebdf"),
    CoursePart("Your own data", range(21, 22), "#e4e7eb"),
    CoursePart("Further lessons", range(22, 29), "#f1dae7"),
    CoursePart("Labs", range(30, 34), "#faf5bd"),
]
DEFAULT_PART = CoursePart("More lessons", range(0), "#e4e7eb")
# The diagram's dimensions, in pixels.
NODE_WIDTH = 132
NODE_HEIGHT = 66
COLUMN_SPACING = 144
ROW_SPACING = 92
LINE_HEIGHT = 14
BASELINE_OFFSET = 3
CONTROL_POINT_OFFSET = 12
MAX_LABEL_LINE_LENGTH = 19
MAX_LABEL_LINES = 3

type Topics = dict[str, list[tuple[str, str]]]  # The anchor and text of each heading, by file name.


def parse_prerequisites(notebook: NotebookNode) -> list[int]:
    """Parse the numbers in the first cell's sentence, such as "**Needs:** lessons 01 and 03 to 05."."""
    match = re.search(r"\*\*Needs:\*\*([^*.;\n]*)", notebook.cells[0].source)
    ranges = re.findall(r"\b(\d\d)(?:(?: to |–)(\d\d))?\b", match[1]) if match else []
    return sorted(
        {number for first, last in ranges for number in range(int(first), int(last or first) + 1)}
    )


def render_contents(lessons: dict[str, NotebookNode], topics: Topics) -> str:
    """List the lessons by course part, each with its opening question, topics and prerequisites."""
    file_names = {int(name[:2]): name for name in lessons}
    entries_by_part = defaultdict(list)
    for number, name in file_names.items():
        url = _get_page_url(name)
        question = re.search(r"(?m)^\*\*([^*].*\?)\*\*$", lessons[name].cells[0].source)
        topic_links = " · ".join(
            f'<a href="{url}#{anchor}">{re.sub(r"^[0-9. ·]+", "", text)}</a>'
            for anchor, text in topics.get(name, [])
        )
        prerequisite_links = ", ".join(
            _render_lesson_link(prerequisite, file_names)
            for prerequisite in parse_prerequisites(lessons[name])
        )
        entries_by_part[_get_course_part(number).title].append(
            f'<h3><a href="{url}">{escape(get_title(lessons[name]))}</a></h3>'
            + (render_markdown(question[1]) if question else "")
            + (f"<nav>{topic_links}</nav>" if topic_links else "")
            + (f"<nav>Needs {prerequisite_links}.</nav>" if prerequisite_links else "")
        )
    parts = "".join(
        f"<h2>{title}</h2>{''.join(entries)}" for title, entries in entries_by_part.items()
    )
    heading = "<h1>netlab: a workbook on social network analysis</h1>"
    diagram = _render_prerequisite_diagram(lessons, file_names)
    return f'{heading}{diagram}<div class="contents">{parts}</div>'


def _render_lesson_link(number: int, file_names: dict[int, str]) -> str:
    if number not in file_names:
        return f"{number:02}"
    return f'<a href="{_get_page_url(file_names[number])}">{number:02}</a>'


def _get_page_url(file_name: str) -> str:
    return f"{quote(Path(file_name).stem)}.html"


def _get_course_part(number: int) -> CoursePart:
    return next((part for part in COURSE_PARTS if number in part.lesson_numbers), DEFAULT_PART)


def _render_prerequisite_diagram(
    lessons: dict[str, NotebookNode], file_names: dict[int, str]
) -> str:
    """Draw a tree. A lesson's parent is its last direct prerequisite, and its label lists the others."""
    prerequisites = {
        number: [
            prerequisite_number
            for prerequisite_number in parse_prerequisites(lessons[name])
            if prerequisite_number < number
        ]
        for number, name in file_names.items()
    }
    for previous_number, number in pairwise(
        file_names
    ):  # The default prerequisite is the previous lesson.
        prerequisites[number] = prerequisites[number] or [previous_number]
    reduction = nx.transitive_reduction(
        nx.DiGraph(
            (prerequisite_number, number)
            for number in prerequisites
            for prerequisite_number in prerequisites[number]
        )
    )
    exported_graph = reduction.subgraph(file_names)
    tree = nx.DiGraph(
        (max(exported_graph.pred[number]), number)
        for number in sorted(exported_graph)
        if exported_graph.pred[number]
    )
    if not tree:
        return ""
    positions = _compute_tree_layout(tree)
    elements = [_render_edge(positions[parent], positions[child]) for parent, child in tree.edges]
    for number, position in sorted(positions.items()):
        name = file_names[number]
        other_prerequisites = sorted(set(reduction.pred[number]) - set(tree.pred[number]))
        elements.append(
            _render_node(name, get_title(lessons[name]), other_prerequisites, *position)
        )
    width = max(x for x, _ in positions.values()) + NODE_WIDTH
    height = max(y for _, y in positions.values()) + NODE_HEIGHT
    return (
        "<h2>A map of the course</h2><p>Each lesson needs those on the way down to it.</p>"
        f'<div class="wide"><svg class="map" width="{width:g}" '
        f'viewBox="-1 -1 {width + 2:g} {height + 2:g}">{"".join(elements)}</svg></div>'
    )


def _render_edge(parent_position: tuple[float, float], child_position: tuple[float, float]) -> str:
    """Draw a cubic Bézier curve from the bottom of the parent node to the top of the child node."""
    start_x = parent_position[0] + NODE_WIDTH / 2
    start_y = parent_position[1] + NODE_HEIGHT
    end_x = child_position[0] + NODE_WIDTH / 2
    end_y = child_position[1]
    return (
        f'<path d="M{start_x:g} {start_y:g}C{start_x:g} {start_y + CONTROL_POINT_OFFSET:g} '
        f'{end_x:g} {end_y - CONTROL_POINT_OFFSET:g} {end_x:g} {end_y:g}"/>'
    )


def _render_node(
    file_name: str, title: str, other_prerequisites: list[int], x: float, y: float
) -> str:
    lines = textwrap.wrap(title, MAX_LABEL_LINE_LENGTH, max_lines=MAX_LABEL_LINES, placeholder="…")
    if other_prerequisites:
        lines.append(f"(also {', '.join(f'{number:02}' for number in other_prerequisites)})")
    label = "".join(
        f'<tspan x="{x + NODE_WIDTH / 2:g}" dy="{LINE_HEIGHT}">{escape(line)}</tspan>'
        for line in lines
    )
    label_y = y + (NODE_HEIGHT - LINE_HEIGHT * len(lines)) / 2 - BASELINE_OFFSET
    colour = _get_course_part(int(file_name[:2])).colour
    return (
        f'<a href="{_get_page_url(file_name)}"><title>{escape(title)}</title>'
        f'<rect x="{x:g}" y="{y:g}" width="{NODE_WIDTH}" height="{NODE_HEIGHT}" rx="6" fill="{colour}"/>'
        f'<text y="{label_y:g}">{label}</text></a>'
    )


def _compute_tree_layout(tree: nx.DiGraph) -> dict[int, tuple[float, float]]:
    """Return a layered layout in which each node is as close to its parent's column as possible."""
    rows = list(nx.topological_generations(tree))
    column_count = max(map(len, rows))
    centre_column = (column_count - 1) / 2
    columns: dict[int, float] = {}
    for row in rows:
        targets = {
            node: mean([columns[parent] for parent in tree.pred[node]] or [centre_column])
            for node in row
        }
        row.sort(key=lambda node: (targets[node], node))
        # Nodes do not overlap if column minus index is non-decreasing: an isotonic regression.
        offsets = isotonic_regression([targets[node] - index for index, node in enumerate(row)]).x
        for index, node in enumerate(row):
            columns[node] = index + min(max(float(offsets[index]), 0), column_count - len(row))
    return {
        node: (round(columns[node] * COLUMN_SPACING), depth * ROW_SPACING)
        for depth, row in enumerate(rows)
        for node in row
    }
