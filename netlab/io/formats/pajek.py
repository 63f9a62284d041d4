"""Reader and writer for Pajek's networks, projects, partitions and vectors."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from netlab.io.network_builder import (
    MAX_DECLARED_ACTORS,
    MAX_TOTAL_ACTORS,
    ParsedRelation,
    apply_direction,
    deduplicate_labels,
    make_default_labels,
    make_mode_attributes,
)
from netlab.io.serialization import OutputRelation, rank_actors_by_mode, to_output_entries
from netlab.io.source import warn_about_source
from netlab.io.tokenizer import Line, check_relation_count, is_number, split_lines
from netlab.network.convert import downcast_to_integers
from netlab.network.core import Network
from netlab.network.validation import build_network

TIE_KEYWORDS = ["arcs", "edges", "arcslist", "edgeslist", "matrix"]
ATTRIBUTE_KEYWORDS = ["partition", "vector"]
BLOCK_KEYWORDS = ["network", *ATTRIBUTE_KEYWORDS, "permutation", "cluster", "hierarchy"]
KEYWORDS = [*BLOCK_KEYWORDS, *TIE_KEYWORDS, "vertices", "description"]
UNUSED_KEYWORDS = ["permutation", "cluster", "hierarchy", "description"]
MISSING_CODES = [9_999_998, 999_999_998]
MAX_RELATION_NUMBER = 10_000
DRAWING_OPTION_PATTERN = re.compile(r"[a-z]+\d?$|\[", re.IGNORECASE)
# Lines that have no field beyond those that are read.
VERTEX_LINE_PATTERN = re.compile(r"""\d+([\s,]+("[^"]*"|'[^']*'|[^\s,]+))?""")
TIE_LINE_PATTERN = re.compile(r"(\d+:\s+)?\d+[\s,]+\d+([\s,]+[^\s,[]+)?")
TIME_INTERVALS = "the time intervals"
TIME_INTERVAL_PATTERN = re.compile(r"\s\[\d[-\d*, ]*\]")
# The start of what `serialize_pajek` writes: CRLF, every label quoted, and no padding.
NETLAB_OUTPUT_PATTERN = re.compile(
    rb"(\xef\xbb\xbf% UTF-8\r\n)?(\*Network network\r\n)?\*Vertices \d+( \d+)?\r\n"
    rb'(\d+ "[^"]*"\r\n)++\*(Arcs|Edges)( :1 "[^"]*")?\r\n(\d+ \d+ \S+\r\n)*+(\*|\Z)'
)
INVALID_START_MESSAGE = "a Pajek file must start with *Vertices or *Network."

type Tie = tuple[int, int, float]


class Section(NamedTuple):
    """A header line of the form `*keyword arguments`, and the data lines after it."""

    keyword: str
    arguments: str
    header: Line
    lines: list[Line]


class Block(NamedTuple):
    """A network, partition or vector: its opening section, and the sections that it contains."""

    opening: Section
    sections: list[Section]


@dataclass
class PajekRelation:
    """A relation's ties, by section keyword."""

    name: str = ""
    ties: dict[str, list[Tie]] = field(default_factory=lambda: defaultdict(list))


def parse_pajek(source_name: str, text: str, is_netlab_output: bool) -> dict[str, ParsedRelation]:
    """Return every relation of every network, with the partitions and vectors that follow it."""
    all_sections = _split_sections(source_name, text)
    blocks = _group_blocks(all_sections)
    unused_sections = [
        f"the section {section.header.text!r}"
        for section in all_sections
        if section.keyword in UNUSED_KEYWORDS
    ]
    titles = {
        index: _parse_title(opening.arguments) or opening.keyword
        for index, (opening, _) in enumerate(blocks)
        if opening.keyword in ATTRIBUTE_KEYWORDS
    }
    attribute_names = dict(zip(titles, deduplicate_labels(list(titles.values())), strict=True))
    declared_sizes = {
        sections[0].arguments.split()[0]
        for opening, sections in blocks
        if opening.keyword == "network" and sections and sections[0].arguments
    }
    names: list[str] = []
    parsed_relations = []
    total_actor_count = 0
    for block_index, block in enumerate(blocks):
        if block.opening.keyword != "network":
            continue
        actors, first_mode_size = _parse_vertices(block)
        relations = _parse_relations(block.sections[1:], len(actors), first_mode_size)
        header = block.opening.header
        check_relation_count(source_name, header.number, len(names) + len(relations), 1)
        total_actor_count += len(actors) * len(relations)
        if total_actor_count > MAX_TOTAL_ACTORS:
            raise header.make_error(
                f"the relations have {total_actor_count:,} actors in total, which is more than "
                f"netlab can read ({MAX_TOTAL_ACTORS:,}). Split the file."
            )
        node_data: list[dict[str, Any]] = [{} for _ in actors]
        if first_mode_size:
            node_data = make_mode_attributes(first_mode_size, len(actors))
        is_strict = len(declared_sizes) == 1 and not first_mode_size
        omitted = [*_list_unused_fields(block), *unused_sections]
        for index, name in attribute_names.items():
            if index < block_index or not _assign_attribute(
                node_data, name, blocks[index], first_mode_size, is_strict
            ):
                omitted.append(f"the {blocks[index].opening.keyword} {name!r}")
        network_name = _parse_title(block.opening.arguments) if len(relations) == 1 else ""
        for number, relation in relations.items():
            network = _build_network(source_name, actors, relation, node_data, first_mode_size > 0)
            is_matrix = bool(relation.ties["matrix"])
            names.append(relation.name or network_name or number)
            parsed_relations.append(
                ParsedRelation(
                    network,
                    "a Pajek file",
                    "matrix" if is_matrix else "list",
                    declares_direction=not is_matrix,
                    is_machine_written=not is_matrix,
                    omitted=omitted,
                    is_netlab_output=is_netlab_output,
                )
            )
    if not names:
        raise blocks[0].opening.header.make_error(
            "the file contains no network. Pass partitions and vectors as attributes=."
        )
    return dict(zip(deduplicate_labels(names), parsed_relations, strict=True))


def is_netlab_pajek(content: str | bytes) -> bool:
    return isinstance(content, bytes) and bool(NETLAB_OUTPUT_PATTERN.match(content))


def parse_pajek_attribute(source_name: str, text: str) -> list[Any]:
    """Return the values of a `.clu` or `.vec` file in vertex order, with None for missing."""
    return _parse_attribute_values(_group_blocks(_split_sections(source_name, text))[0])


def _assign_attribute(
    node_data: list[dict[str, Any]], name: str, block: Block, first_mode_size: int, is_strict: bool
) -> bool:
    """Assign `block`'s values to all actors or to one mode, whichever has the same length.

    Any other length is an error if `is_strict`. Otherwise it is another network's: return False.
    """
    values = _parse_attribute_values(block)
    actor_count = len(node_data)
    second_mode_size = actor_count - first_mode_size
    if len(values) != actor_count and is_strict:
        raise block.opening.header.make_error(
            f"{actor_count} values expected, {len(values)} found."
        )
    offset = first_mode_size if len(values) == second_mode_size != first_mode_size else 0
    if len(values) not in (actor_count, first_mode_size, second_mode_size):
        return False
    for data, value in zip(node_data[offset:], values, strict=False):
        if value is not None:
            data[name] = value
    return True


def _list_unused_fields(block: Block) -> list[str]:
    """Describe what follows a vertex's label or a tie's value, with the first example of each."""
    examples = {}
    for section in block.sections:
        if section.keyword not in ("vertices", "arcs", "edges"):
            continue
        is_vertices = section.keyword == "vertices"
        for line in section.lines:
            if "[" in line.text and TIME_INTERVAL_PATTERN.search(line.text):
                description = TIME_INTERVALS
            elif is_vertices:
                description = "the fields after the vertices' labels"
            else:
                description = "the fields after the ties' values"
            used_fields = VERTEX_LINE_PATTERN if is_vertices else TIE_LINE_PATTERN
            if description not in examples and not used_fields.fullmatch(line.text):
                examples[description] = line.number
    if TIME_INTERVALS in examples:
        warn_about_source(
            f"{block.opening.header.source_name} has time intervals, as on line "
            f"{examples[TIME_INTERVALS]}. They are not read, so the ties of all periods are pooled. "
            "For separate periods, generate a network for each in Pajek."
        )
    return [f"{description} (as on line {number})" for description, number in examples.items()]


def _parse_title(text: str) -> str:
    """Strip the file suffix and size that Pajek appends, as in "Age.vec (21)"."""
    title = re.sub(r"\(\d+\)$", "", text.strip().strip('"')).rstrip()
    return re.sub(r"(?i)\.(net|clu|vec)$", "", title)


def _split_sections(source_name: str, text: str) -> list[Section]:
    sections: list[Section] = []
    for line in split_lines(source_name, text):
        if (
            " " in line.text.expandtabs()
            and not re.search(r'"|, ', line.text)
            and not line.text.startswith("*")
        ):
            line = line._replace(text=re.sub(r"(?<=\d),(?=\d)", ".", line.text))  # Decimal commas.
        if match := re.match(r"\*\s*([a-z]*)(.*)", line.text, re.IGNORECASE):
            keyword = match[1].lower()
            if keyword not in KEYWORDS:
                raise line.make_error(f"*{match[1]} is not a supported Pajek section.")
            sections.append(Section(keyword, match[2].strip(), line, []))
        elif not line.text.startswith("%"):
            if not sections:
                raise line.make_error(INVALID_START_MESSAGE)
            sections[-1].lines.append(line)
    if not sections:
        raise Line(source_name, 1, "").make_error(INVALID_START_MESSAGE)
    return sections


def _group_blocks(sections: list[Section]) -> list[Block]:
    blocks: list[Block] = []
    for section in sections:
        if section.keyword in BLOCK_KEYWORDS:
            blocks.append(Block(section, []))
        elif section.keyword != "description":
            blocks = blocks or [Block(section._replace(keyword="network", arguments=""), [])]
            blocks[-1].sections.append(section)
    return blocks or [Block(sections[0], [])]


def _parse_vertex_counts(block: Block) -> tuple[int, int]:
    """Return the number of vertices, and the size of the first mode (0 if one-mode)."""
    if not block.sections or block.sections[0].keyword != "vertices":
        raise block.opening.header.make_error(
            "the first section must be *Vertices, with the number of actors."
        )
    header = block.sections[0].header
    tokens = [*block.sections[0].arguments.partition("%")[0].split(), "0"]
    count = header.parse_integer(tokens[0], "the number of vertices", 1, MAX_DECLARED_ACTORS)
    return count, header.parse_integer(tokens[1], "the size of the first mode", 0, count - 1)


def _parse_vertices(block: Block) -> tuple[list[str], int]:
    actor_count, first_mode_size = _parse_vertex_counts(block)
    labels = make_default_labels(actor_count)
    seen = set()
    for line in block.sections[0].lines:
        tokens = [*line.split_tokens(), ""]
        index = line.parse_integer(tokens[0], "a vertex number", 1, actor_count) - 1
        if index in seen:
            raise line.make_error(f"vertex {index + 1} is listed twice.")
        seen.add(index)
        labels[index] = tokens[1] or labels[index]
    return deduplicate_labels(labels), first_mode_size


def _parse_values(section: Section, expected_count: int) -> list[float]:
    values = [line.parse_value(token) for line in section.lines for token in line.split_tokens()]
    if len(values) != expected_count:
        raise section.header.make_error(
            f"{expected_count:,} values expected, {len(values):,} found."
        )
    return values


def _parse_attribute_values(block: Block) -> list[Any]:
    actor_count, _ = _parse_vertex_counts(block)
    array = np.array(_parse_values(block.sections[0], actor_count))
    observed_mask = ~np.isnan(array) & ~np.isin(array, MISSING_CODES)
    values = downcast_to_integers(np.where(observed_mask, array, 0)).tolist()
    return [
        value if is_observed else None
        for value, is_observed in zip(values, observed_mask, strict=True)
    ]


def _parse_relations(
    sections: list[Section], actor_count: int, first_mode_size: int
) -> dict[str, PajekRelation]:
    relations: dict[str, PajekRelation] = defaultdict(PajekRelation)
    for section in sections:
        if section.keyword not in TIE_KEYWORDS:
            raise section.header.make_error(
                "duplicate *Vertices section. Start each network with *Network."
            )
        match = re.match(r":\s*(\d+)\s*(.*)", section.arguments)
        default_number = match[1] if match else "1"
        if match:
            relation = relations[default_number]
            relation.name = relation.name or _parse_title(match[2])
        for number, tie in _parse_ties(section, default_number, actor_count, first_mode_size):
            relations[number].ties[section.keyword].append(tie)
        if match or not relations:  # An empty section still determines the direction.
            relations[default_number].ties.setdefault(section.keyword, [])
    return relations or {"1": PajekRelation()}


def _parse_ties(
    section: Section, default_number: str, actor_count: int, first_mode_size: int
) -> Iterator[tuple[str, Tie]]:
    """Yield each tie with the number of its relation."""
    if section.keyword == "matrix":
        row_count = first_mode_size or actor_count
        column_count = actor_count - first_mode_size
        for index, value in enumerate(_parse_values(section, row_count * column_count)):
            if value:
                row, column = divmod(index, column_count)
                yield default_number, (row, first_mode_size + column, value)
        return
    for line in section.lines:
        number = default_number
        tokens = line.split_tokens()
        value = 1.0
        if tokens and tokens[0].endswith(":"):  # A prefix such as "2:" selects the relation.
            prefix = tokens.pop(0)[:-1]
            number = str(line.parse_integer(prefix, "a relation number", 0, MAX_RELATION_NUMBER))
        if not section.keyword.endswith("list"):
            if len(tokens) < 2:
                raise line.make_error(f"a tie needs two vertex numbers, got {line.text!r}.")
            # Drawing options such as `c Blue` may follow, with or without a value before them.
            if len(tokens) > 2 and (
                is_number(tokens[2]) or not DRAWING_OPTION_PATTERN.match(tokens[2])
            ):
                value = line.parse_value(tokens[2])
            tokens = tokens[:2]
        indices = [
            line.parse_integer(token, "a vertex number", 1, actor_count) - 1 for token in tokens
        ]
        for receiver in indices[1:]:
            yield number, (indices[0], receiver, value)


def _build_network(
    source_name: str,
    actors: list[str],
    relation: PajekRelation,
    node_data: list[dict[str, Any]],
    two_mode: bool,
) -> Network:
    """Sum parallel ties (Pajek's multiple lines), but count those in adjacency lists once."""
    ties = relation.ties
    has_only_empty_arcs = "arcs" in ties and not any(ties.values()) and "edges" not in ties
    directed = bool(has_only_empty_arcs or ties["arcs"] or ties["arcslist"])
    listed_edges = {(min(i, j), max(i, j), value) for i, j, value in ties["edgeslist"]}
    edges = [*ties["edges"], *listed_edges]
    arcs = [*ties["arcs"], *set(ties["arcslist"])]
    if two_mode:
        edges += ties["matrix"]
    else:
        arcs += ties["matrix"]
    arcs += edges + [(j, i, value) for i, j, value in edges if i != j]
    senders, receivers, values = np.array(arcs, dtype=float).reshape(-1, 3).T
    network = build_network(
        actors, (senders.astype(int), receivers.astype(int), values), True, node_data
    )
    return apply_direction(source_name, network, directed or None)


def serialize_pajek(relations: list[OutputRelation], is_project: bool) -> bytes:
    """Serialise as `.net`, or as `.paj` with the numeric attributes if `is_project`."""
    ranks, first_mode_size = rank_actors_by_mode(relations)
    first_network = relations[0].network
    order = ranks.argsort()
    vertices_header = f"*Vertices {len(first_network)}"
    lines = ["*Network network"] if is_project else []
    lines.append(f"{vertices_header} {first_mode_size}" if first_mode_size else vertices_header)
    labels = first_network.get_actor_names(order)
    lines += [f'{number} "{label}"' for number, label in enumerate(labels, 1)]
    for number, (name, network, _) in enumerate(relations, 1):
        entries = to_output_entries(network).dropna()
        keyword = "*Arcs" if network.directed else "*Edges"
        rows = zip(ranks[entries["i"]] + 1, ranks[entries["j"]] + 1, entries["value"], strict=True)
        lines.append(f'{keyword} :{number} "{name}"' if name else keyword)
        lines += [f"{i} {j} {value}" for i, j, value in rows]
    for name in first_network.attribute_names if is_project else ():
        values = [first_network.node_data[index].get(name, MISSING_CODES[0]) for index in order]
        if all(isinstance(value, int | float) for value in values):
            # Adding 0 converts a bool to an int.
            lines += [f"*Vector {name}", vertices_header, *(str(value + 0) for value in values)]
    if not all(map(str.isascii, lines)):
        # Pajek needs a byte order mark to read UTF-8. networkx ignores it on a comment line.
        lines.insert(0, "\N{BYTE ORDER MARK}% UTF-8")
    return "\r\n".join([*lines, ""]).encode()
