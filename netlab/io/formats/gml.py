"""Reader for GML."""

import math
import re
from collections.abc import Iterator

import networkx as nx

from netlab.io.formats.graph_markup import MarkupGraph, collect_relations
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions
from netlab.io.tokenizer import is_number

# A comment, or a key with its value: a string, a bare word, or the bracket that opens a list.
ENTRY_PATTERN = re.compile(r"""#.*|([^\s"[\]]++)\s*+("[^"]*+"|\[|[^\s"[\]]++)""")
VALID_KEY_PATTERN = re.compile(r"[A-Za-z]\w*", re.ASCII)
NONFINITE_PATTERN = re.compile(r"[-+]?(inf(inity)?|nan)", re.IGNORECASE)
ID_KEYS = ["id", "source", "target", "name"]


def parse_gml(source_name: str, text: str, options: ReadOptions) -> dict[str, ParsedRelation]:
    return collect_relations(source_name, "GML", _iter_graphs(text), options)


def _iter_graphs(text: str) -> Iterator[MarkupGraph]:
    """Rewrite what other programs write, and networkx rejects, before networkx parses it."""
    aliases: dict[str, str] = {}

    def normalize_entry(match: re.Match[str]) -> str:
        key, value = match.groups()
        if key is None:
            return ""
        if not VALID_KEY_PATTERN.fullmatch(key):  # Such as graph-tool's _pos.
            key = aliases.setdefault(key, f"netlab_key_{len(aliases)}")
        return f"{key} {_normalize_value(key, value)}"

    text = ENTRY_PATTERN.sub(normalize_entry, text)
    if "multigraph" not in text:  # Otherwise networkx raises on parallel edges.
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    G = nx.parse_gml(text, label=None)
    for key, alias in aliases.items():
        for data in [G.graph, *G.nodes.values(), *G.edges.values()]:
            if alias in data:
                data[key] = data.pop(alias)
    yield MarkupGraph("", G, ["label", "name"])


def _normalize_value(key: str, value: str) -> str:
    if value == "[":
        return value
    if value.startswith('"'):
        return re.sub(r"\s*\n\s*", " ", value) if "\n" in value else value
    is_numeric = is_number(value) or (NONFINITE_PATTERN.fullmatch(value) and key not in ID_KEYS)
    if key == "label" or not is_numeric:
        return f'"{value}"'
    if value.lstrip("+-").isdecimal():
        return value
    # networkx needs a decimal point, which igraph omits in 1e-05, and upper case for INF and NAN.
    return "NAN" if math.isnan(float(value)) else f"{float(value):+.17E}"
