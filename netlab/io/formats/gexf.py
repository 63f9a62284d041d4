"""Reader for Gephi's GEXF."""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import networkx as nx

from netlab.io.formats.graph_markup import MarkupGraph, add_reverse_edges, collect_relations
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions

NAMESPACE_PATTERN = re.compile(rb"http://(www\.)?gexf\.net/1\.[123](draft)?")
SUPPORTED_NAMESPACE = b"http://www.gexf.net/1.2draft"
# GEXF 1.3's attribute types that networkx lacks. Any other unknown type is read as text.
TYPE_ALIASES = {"byte": "long", "short": "long", "biginteger": "long", "bigdecimal": "double"}
SUPPORTED_TYPES = ["int", "integer", "long", "float", "double", "boolean", "string"]
UNSUPPORTED_TIME_ATTRIBUTES = {"timestamp", "timestamps", "intervals", "startopen", "endopen"}


def parse_gexf(source_name: str, content: bytes, options: ReadOptions) -> dict[str, ParsedRelation]:
    return collect_relations(source_name, "GEXF", _iter_graphs(content), options)


def _iter_graphs(content: bytes) -> Iterator[MarkupGraph]:
    """Yield a graph for each value of the edge attribute `kind`."""
    # Gephi writes version 1.3 with a namespace that networkx does not recognise.
    root = ElementTree.fromstring(NAMESPACE_PATTERN.sub(SUPPORTED_NAMESPACE, content))
    graph = root.findall("{*}graph")[0]
    _normalize_types(graph)
    omitted = []
    if any(not UNSUPPORTED_TIME_ATTRIBUTES.isdisjoint(element.attrib) for element in graph.iter()):
        omitted.append("the timestamps of actors and ties")
    container = graph.find("{*}edges")
    if container is None:
        container = ElementTree.Element("edges")
    all_edges = list(container)
    default_type = graph.get("defaultedgetype", "undirected")
    for name in dict.fromkeys(edge.get("kind", "") for edge in all_edges) or [""]:
        edges = [edge for edge in all_edges if edge.get("kind", "") == name]
        is_directed = [edge.attrib.pop("type", default_type) == "directed" for edge in edges]
        has_arcs = any(is_directed) if edges else default_type == "directed"
        graph.set("defaultedgetype", "directed" if has_arcs else "undirected")
        container[:] = add_reverse_edges(edges, is_directed)
        G = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
        yield MarkupGraph(name, G, ["label"], omitted=omitted)


def _normalize_types(graph: ElementTree.Element) -> None:
    """Replace the types of attributes and times by ones that networkx can convert, in place."""
    for attribute in graph.iterfind("{*}attributes/{*}attribute"):
        type_name = attribute.get("type", "").lower()
        if type_name not in SUPPORTED_TYPES:
            type_name = TYPE_ALIASES.get(type_name, "string")
        attribute.set("type", type_name)
    time_format = graph.get("timeformat", "double")
    graph.set("timeformat", time_format if time_format in SUPPORTED_TYPES else "string")
