"""Reader and writer for UCINET's DL text format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from netlab.errors import format_list
from netlab.io.network_builder import (
    MAX_DECLARED_ACTORS,
    ParsedRelation,
    build_from_edge_list,
    build_from_ucinet_matrix,
    deduplicate_labels,
    make_default_labels,
    make_mode_attributes,
    make_tie_frame,
    mark_nonrespondents,
    merge_mode_labels,
)
from netlab.io.serialization import OutputRelation, rank_actors_by_mode, to_output_entries
from netlab.io.tokenizer import Line, check_relation_count, split_lines
from netlab.network.core import Network

# Each format's name, and its abbreviation.
MATRIX_FORMATS = {"fullmatrix": "fm", "lowerhalf": "lh", "upperhalf": "uh"}
LIST_FORMATS = {"edgelist1": "el1", "edgelist2": "el2", "nodelist1": "nl1", "nodelist2": "nl2"}
LIST_FORMATS |= {"nodelist1b": "nl1b"}
FORMATS = MATRIX_FORMATS | LIST_FORMATS
FORMAT_ALIASES = {alias: name for name in FORMATS for alias in (name, FORMATS[name])}
FORMAT_ALIASES |= {"edgelist": "edgelist1", "nodelist": "nodelist1", "full": "fullmatrix"}

DL_SIGNATURE = re.compile(r"(?i)\s*dl\b(?=[\s,]*(n[rcm]?[\s=]+\d|(format|title|comment|labels)\b))")
AXIS_PATTERN = r"(?:\b(row|col|column|level|matrix)\s+)?"
EMBEDDED_PATTERN = re.compile(AXIS_PATTERN + r"\blabels?\s*+[=:]?\s*+embedded\b:?", re.IGNORECASE)
SECTION_PATTERN = re.compile(r'"[^"]*"|' + AXIS_PATTERN + r"\b(labels?|data)\s*:", re.IGNORECASE)
SETTING_PATTERN = re.compile(r"(format|diagonal|n[rcm]?)\s*=|(format|diagonal)\s+\w", re.IGNORECASE)
# A title or a comment: quoted, or else the rest of its line.
ANNOTATION_PATTERN = re.compile(r"""(?i)\b(title|comments?)\b\s*[=:]?\s*("[^"]*"|.*)""")
ANNOTATION_LINE_PATTERN = re.compile(r"(?i)(title|comments?)\s*=")
NO_ANSWER_TOKEN = "na"
# `serialize_dl` lists an undirected tie in both directions, so its output is never ambiguous.
NETLAB_OUTPUT_PATTERN = re.compile(
    r"DL (N=\d+|NR=\d+ NC=\d+)( NM=\d+)?\nFORMAT = EDGELIST(1\n|2\nROW )LABELS:\n"
    r"(.+\n)+?DATA:\n(!\n)*\d+ \d+ \S+\n"
)
AXIS_ALIASES = {
    "": "both",
    "row": "row",
    "col": "column",
    "column": "column",
    "level": "level",
    "matrix": "level",
}


@dataclass(frozen=True)
class DlHeader:
    """The settings and labels before DATA:. A level is UCINET's term for one relation."""

    source_name: str
    format_name: str
    shape: tuple[int, int]
    level_count: int
    has_diagonal: bool
    embedded_axes: set[str]
    labels: dict[str, list[str]]
    annotations: list[str]  # The keywords of a title or a comment.

    @property
    def is_two_mode_list(self) -> bool:
        return self.format_name.endswith("2")


def parse_dl(source_name: str, text: str, repeats: str | None) -> dict[str, ParsedRelation]:
    header, data = _parse_header(split_lines(source_name, text))
    is_matrix = header.format_name in MATRIX_FORMATS
    networks = _parse_matrices(header, data) if is_matrix else _parse_lists(header, data, repeats)
    names = header.labels.get("level") or make_default_labels(header.level_count)
    is_netlab_output = bool(NETLAB_OUTPUT_PATTERN.match(text))
    return {
        name: ParsedRelation(
            network,
            f"a UCINET {header.format_name}",
            "matrix" if is_matrix else "list",
            is_machine_written=header.is_two_mode_list or is_netlab_output,
            is_netlab_output=is_netlab_output,
            omitted=[f"the {keyword}" for keyword in header.annotations],
        )
        for name, network in zip(deduplicate_labels(names), networks, strict=True)
    }


def _split_sections(lines: list[Line]) -> tuple[dict[str, list[Line]], set[str], list[str]]:
    """Return each section's lines, the axes with embedded labels, and the annotations' keywords."""
    sections: dict[str, list[Line]] = {"settings": []}
    embedded_axes = set()
    open_section = "settings"
    annotations: dict[str, None] = {}
    for index, line in enumerate(lines):
        # In a list of labels, or after one starts, "title" without "=" is a label.
        section = next((match for match in SECTION_PATTERN.finditer(line.text) if match[2]), None)
        annotation = ANNOTATION_PATTERN.search(line.text)
        is_setting = open_section == "settings" or ANNOTATION_LINE_PATTERN.match(line.text)
        if annotation and is_setting and not (section and section.start() < annotation.start()):
            annotations[annotation[1].lower()] = None
            is_quoted = annotation[2].startswith('"')
            end = section.start() if section and not is_quoted else annotation.end()
            line = line._replace(
                text=f"{line.text[: annotation.start()]} {line.text[end:]}".strip()
            )
        if '"' not in line.text:
            axes = EMBEDDED_PATTERN.findall(line.text)
            embedded_axes |= {AXIS_ALIASES[axis.lower()] for axis in axes}
            line = line._replace(text=EMBEDDED_PATTERN.sub(" ", line.text).strip())
        start = 0
        line_section = "settings" if SETTING_PATTERN.match(line.text) else open_section
        for match in filter(lambda match: match[2], SECTION_PATTERN.finditer(line.text)):
            sections[line_section].append(line._replace(text=line.text[start : match.start()]))
            start = match.end()
            if match[2].lower() == "data":
                sections["data"] = [line._replace(text=line.text[start:]), *lines[index + 1 :]]
                if "both" in embedded_axes:
                    embedded_axes |= {"row", "column"}
                return sections, embedded_axes, list(annotations)
            open_section = AXIS_ALIASES[(match[1] or "").lower()]
            line_section = open_section
            sections.setdefault(open_section, [])
        sections[line_section].append(line._replace(text=line.text[start:]))
    raise lines[-1].make_error("the keyword DATA: is missing. Add it before the values.")


def _parse_settings(lines: list[Line]) -> tuple[dict[str, int], str, bool]:
    """Return the dimensions (n, nr, nc, nm), the format's name and whether there is a diagonal."""
    tokens = [
        (line, token) for line in lines for token in re.findall(r"[^\s,=]+", line.text.lower())
    ]
    dimensions = {}
    format_name = "fullmatrix"
    has_diagonal = True
    for (line, key), (_, value) in zip(tokens[1::2], [*tokens[2::2], (None, "")], strict=False):
        if key in ("n", "nr", "nc", "nm", "nl"):
            length = line.parse_integer(value, key.upper(), 1, MAX_DECLARED_ACTORS)
            dimensions[key.replace("l", "m")] = length
        elif key == "format" and value in FORMAT_ALIASES:
            format_name = FORMAT_ALIASES[value]
        elif key == "format":
            raise line.make_error(
                f"FORMAT must be one of {format_list(FORMATS, len(FORMATS))}, got {value!r}."
            )
        elif key == "diagonal" and value in ("present", "absent"):
            has_diagonal = value == "present"
        else:
            setting = f"{key} {value}".strip()
            raise line.make_error(f"{setting!r} is not a supported DL setting.")
    return dimensions, format_name, has_diagonal


def _parse_header(lines: list[Line]) -> tuple[DlHeader, list[Line]]:
    """Return the header and the data lines."""
    sections, embedded_axes, annotations = _split_sections(lines)
    dimensions, format_name, has_diagonal = _parse_settings(sections.pop("settings"))
    data = sections.pop("data")
    row_count = dimensions.get("nr", dimensions.get("n", 0))
    column_count = dimensions.get("nc", dimensions.get("n", 0))
    level_count = dimensions.get("nm", 1)
    if not row_count or not column_count:
        raise lines[0].make_error("the header must specify N, or both NR and NC.")
    check_relation_count(
        lines[0].source_name, lines[0].number, level_count, row_count + column_count
    )
    allows_rectangle = format_name.endswith("2") or (format_name == "fullmatrix" and has_diagonal)
    if row_count != column_count and not allows_rectangle:
        raise lines[0].make_error(
            f"this format requires a square matrix, got NR={row_count} and NC={column_count}."
        )
    counts = {"both": row_count, "row": row_count, "column": column_count, "level": level_count}
    labels = {axis: _parse_labels(sections[axis], counts[axis], axis) for axis in sections}
    if "both" in labels:
        labels.setdefault("row", labels["both"])
        if "n" in dimensions:
            labels.setdefault("column", labels["both"])
    shape = row_count, column_count
    header = DlHeader(
        lines[0].source_name, format_name, shape, level_count, has_diagonal, embedded_axes, labels,
        annotations,
    )  # fmt: skip
    return header, data


def _parse_labels(lines: list[Line], expected_count: int, axis: str) -> list[str]:
    tokens = [token for line in lines for token in line.split_tokens()]
    fields = [part.strip(' "') for line in lines for part in line.text.split(",") if part.strip()]
    for labels in (tokens, fields):
        if len(labels) == expected_count:
            return labels
    noun = "labels" if axis == "both" else f"{axis} labels"
    raise lines[0].make_error(f"{expected_count} {noun} expected, {len(tokens)} found.")


def _parse_matrices(header: DlHeader, data: list[Line]) -> Iterator[Network]:
    row_count, column_count = header.shape
    is_full = header.format_name == "fullmatrix"
    tokens = [(line, token) for line in data for token in line.split_tokens() if token != "!"]
    value_count = row_count * column_count if is_full else row_count * (row_count + 1) // 2
    if not header.has_diagonal:
        value_count -= row_count
    column_label_count = column_count if "column" in header.embedded_axes else 0
    labels_per_row = int("row" in header.embedded_axes)
    tokens_per_level = column_label_count + labels_per_row * row_count + value_count
    expected_count = tokens_per_level * header.level_count
    if len(tokens) != expected_count:
        raise data[-1].make_error(f"{expected_count:,} values expected, {len(tokens):,} found.")
    rows, columns = np.indices(header.shape, sparse=True)
    is_stored = {
        "fullmatrix": rows + columns >= 0,
        "lowerhalf": rows >= columns,
        "upperhalf": rows <= columns,
    }[header.format_name]
    is_stored &= header.has_diagonal | (rows != columns)
    label_mask = np.ones((row_count, labels_per_row), bool)
    value_mask = np.hstack([~label_mask, is_stored])[np.hstack([label_mask, is_stored])]
    for level in range(header.level_count):
        level_tokens = tokens[level * tokens_per_level : (level + 1) * tokens_per_level]
        body = list(zip(level_tokens[column_label_count:], value_mask, strict=True))
        values = np.zeros(header.shape)
        values[is_stored] = [
            line.parse_value(token) for (line, token), is_value in body if is_value
        ]
        if not is_full:
            values = np.where(is_stored, values, values.T)
        row_labels = [token for (_, token), is_value in body if not is_value]
        column_labels = [token for _, token in level_tokens[:column_label_count]]
        yield build_from_ucinet_matrix(
            header.source_name,
            row_labels or header.labels.get("row"),
            column_labels or header.labels.get("column"),
            values,
        )


def _parse_lists(header: DlHeader, data: list[Line], repeats: str | None) -> Iterator[Network]:
    receiver_axis = "column" if header.is_two_mode_list else "row"
    axes = ["row", receiver_axis]
    lengths = dict(zip(["row", "column"], header.shape, strict=True))
    labels = {axis: list(header.labels.get(axis, ())) for axis in axes}
    indices = {
        axis: {label.casefold(): index for index, label in enumerate(labels[axis])} for axis in axes
    }

    def resolve_actor(line: Line, token: str, axis: str) -> int:
        if axis not in header.embedded_axes:
            return line.parse_integer(token, "an actor number", 1, lengths[axis]) - 1
        if token.casefold() not in indices[axis]:  # UCINET's labels are case-insensitive.
            if len(labels[axis]) == lengths[axis]:
                raise line.make_error(
                    f"the label {token!r} exceeds the {lengths[axis]} actors declared in the header."
                )
            indices[axis][token.casefold()] = len(labels[axis])
            labels[axis].append(token)
        return indices[axis][token.casefold()]

    has_no_answer_token = _has_no_answer_token(header, data, receiver_axis)
    levels: list[list[tuple[int, int, int, float]]] = [[]]
    unanswered: list[tuple[int, int]] = []  # The level and the sender of each NA receiver.
    offset = lengths["row"] if header.is_two_mode_list else 0
    row_index = 0
    for line in data:
        if line.text.strip() == "!":
            levels.append([])
            row_index = 0
            continue
        tokens = line.split_tokens()
        if not tokens:
            continue
        receivers = tokens[1:]
        value = 1.0
        if header.format_name == "nodelist1b":
            # There is one line for each actor in order, and it starts with the out-degree.
            out_degree = line.parse_integer(tokens[0], "the number of ties", 0, lengths["row"])
            if out_degree != len(receivers) or row_index == lengths["row"]:
                raise line.make_error(
                    f"NODELIST1B requires {lengths['row']} lines, each with a count followed by "
                    f"that many actors, got {line.text!r} as row {row_index + 1}."
                )
            sender = row_index
            row_index += 1
        else:
            sender = resolve_actor(line, tokens[0], "row")
        if header.format_name.startswith("edge") and len(tokens) > 2:
            if len(tokens) > 3:
                raise line.make_error(
                    f"a tie has two actors and an optional value, got {len(tokens)} fields."
                )
            receivers = tokens[1:2]
            value = line.parse_value(tokens[2])
        if has_no_answer_token and NO_ANSWER_TOKEN in map(str.casefold, receivers):
            unanswered.append((len(levels) - 1, sender))
            receivers = [token for token in receivers if token.casefold() != NO_ANSWER_TOKEN]
        levels[-1] += [
            (line.number, sender, offset + resolve_actor(line, token, receiver_axis), value)
            for token in receivers
        ]
    if len(levels) == header.level_count + 1 and not levels[-1]:
        levels.pop()
    if len(levels) != header.level_count:
        raise data[-1].make_error(f"{header.level_count} relations expected, {len(levels)} found.")
    rows, columns = (
        labels[axis] + make_default_labels(lengths[axis])[len(labels[axis]) :] for axis in axes
    )
    actors = merge_mode_labels(rows, columns) if offset else deduplicate_labels(rows)
    node_data = make_mode_attributes(offset, len(actors)) if offset else None
    directed = False if offset else None
    for index, ties in enumerate(levels):
        network = build_from_edge_list(
            header.source_name, actors, make_tie_frame(ties), directed, node_data, repeats
        )
        nonrespondents = {sender for level, sender in unanswered if level == index}
        nonrespondents -= {sender for _, sender, _, _ in ties}
        yield mark_nonrespondents(network, np.array(sorted(nonrespondents), int))


def _has_no_answer_token(header: DlHeader, data: list[Line], receiver_axis: str) -> bool:
    """Whether the receiver NA means no answer. As an embedded label, it may be an actor's name."""
    if receiver_axis not in header.embedded_axes:
        return True
    if not any(NO_ANSWER_TOKEN in line.text.casefold() for line in data):
        return False
    field_count = 2 if header.format_name.startswith("edge") else None
    rows = [line.split_tokens()[:field_count] for line in data if line.text.strip() != "!"]
    declared = [*header.labels.get(receiver_axis, ())]
    if not header.is_two_mode_list:
        declared += [tokens[0] for tokens in rows if tokens]
    names = set(map(str.casefold, declared))
    receivers = {token.casefold() for tokens in rows for token in tokens[1:]}
    return NO_ANSWER_TOKEN not in names and len(names | receivers) > header.shape[1]


def serialize_dl(relations: list[OutputRelation]) -> bytes:
    ranks, first_mode_size = rank_actors_by_mode(relations)
    labels = list(map(_quote_label, relations[0].network.get_actor_names(ranks.argsort())))
    level_setting = f" NM={len(relations)}" if len(relations) > 1 else ""
    if first_mode_size:
        rows = labels[:first_mode_size]
        columns = labels[first_mode_size:]
        lines = [f"DL NR={len(rows)} NC={len(columns)}{level_setting}", "FORMAT = EDGELIST2"]
        lines += ["ROW LABELS:", *rows, "COLUMN LABELS:", *columns]
    else:
        lines = [f"DL N={len(labels)}{level_setting}", "FORMAT = EDGELIST1", "LABELS:", *labels]
    if relations[0].name:
        lines += ["MATRIX LABELS:", *(_quote_label(relation.name) for relation in relations)]
    for index, relation in enumerate(relations):
        entries = to_output_entries(relation.network, both_directions=True)
        ties = zip(ranks[entries["i"]], ranks[entries["j"]], entries["value"], strict=True)
        lines.append("!" if index else "DATA:")
        lines += [
            f"{i + 1} {j + 1 - first_mode_size} {'1E38' if value is None else value}"
            for i, j, value in ties
            if j >= first_mode_size
        ]
    return "\r\n".join([*lines, ""]).encode()


def _quote_label(label: Any) -> str:
    """Quote only where necessary, since igraph keeps the quotation marks in the name."""
    return label if re.fullmatch(r"[\w.-]+", label) else f'"{label}"'
