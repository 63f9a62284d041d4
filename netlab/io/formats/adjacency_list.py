"""Reader for networkx's adjacency lists: a line for each actor, followed by its alters."""

import re
from collections.abc import Iterator

import networkx as nx

from netlab.errors import format_list
from netlab.io.errors import make_ambiguity_error
from netlab.io.formats.graph_markup import MarkupGraph, collect_relations
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import OptionSuggestion, ReadOptions
from netlab.io.tabular.parsing import make_empty_error

COMMENT_PATTERN = re.compile(r"(?m)^#.*|(?<=[ \t])#(?!\S).*")
# `nx.write_multiline_adjlist` gives each alter a line, which ends in a dict of tie attributes.
TIE_ATTRIBUTES_PATTERN = re.compile(r"(?m)[^\n]\{('.*)?\}$")
DELIMITERS = "\t,;| "
NO_COMMENT_MARKER = "\0"  # networkx would cut a name such as C# at its default marker.


def parse_adjacency_list(
    source_name: str, text: str, options: ReadOptions
) -> dict[str, ParsedRelation]:
    lines = list(filter(None, map(str.strip, COMMENT_PATTERN.sub("", text).split("\n"))))
    if not lines:
        raise make_empty_error(source_name)
    is_multiline = bool(TIE_ATTRIBUTES_PATTERN.search(text))
    delimiter = options.delimiter or _detect_delimiter(
        source_name, lines[: 1 if is_multiline else None]
    )
    graphs = _iter_graphs(lines, delimiter, is_multiline)
    return collect_relations(source_name, "networkx adjacency list", graphs, options)


def _detect_delimiter(source_name: str, lines: list[str]) -> str:
    text = re.sub(r"(?<=[\t,;|]) +", "", "\n".join(lines))
    candidates = [delimiter for delimiter in DELIMITERS if delimiter in text]
    if len(candidates) < 2:
        return candidates[0] if candidates else " "
    raise make_ambiguity_error(
        source_name,
        None,
        f"any of {format_list(candidates)} could be the delimiter between names.",
        *(OptionSuggestion(f"If it is {text!r}", {"delimiter": text}) for text in candidates),
    )


def _iter_graphs(lines: list[str], delimiter: str, is_multiline: bool) -> Iterator[MarkupGraph]:
    if is_multiline:
        G = nx.parse_multiline_adjlist(iter(lines), NO_COMMENT_MARKER, delimiter, nx.DiGraph)
    else:
        split_at = None if delimiter == " " else delimiter
        rows = ("\n".join(filter(None, map(str.strip, line.split(split_at)))) for line in lines)
        G = nx.parse_adjlist(filter(None, rows), NO_COMMENT_MARKER, "\n", nx.DiGraph)
    yield MarkupGraph("", G, [], declares_direction=False)
