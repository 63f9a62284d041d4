"""Reader and writer for GraphML."""

import copy
import io
import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from netlab.io.formats.graph_markup import (
    RELATION_ATTRIBUTE,
    RELATION_LIST_ATTRIBUTE,
    MarkupGraph,
    add_reverse_edges,
    collect_relations,
)
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions
from netlab.io.serialization import OutputRelation
from netlab.network.convert import build_graph

# The start of what networkx writes for `serialize_graphml`.
NETLAB_OUTPUT_PATTERN = re.compile(rb"<\?xml version='1.0' encoding='utf-8'\?>\s+<graphml xmlns=")


def parse_graphml(
    source_name: str, content: bytes, options: ReadOptions
) -> dict[str, ParsedRelation]:
    return collect_relations(source_name, "GraphML", _iter_graphs(content), options)


def _iter_graphs(content: bytes) -> Iterator[MarkupGraph]:
    """Yield each top-level graph, with its nested graphs flattened into it."""
    root = ElementTree.fromstring(content)
    has_new_keys = _normalize_keys(root)
    graphs = root.findall("{*}graph")
    key_elements = [element for element in root if element not in graphs]
    for number, graph in enumerate(graphs, 1):
        subgraphs = [graph, *graph.findall(".//{*}graph")]
        edges = []
        defaults = []
        # The format has no default direction.
        declares_direction = "edgedefault" in graph.attrib or any(
            "directed" in edge.attrib for edge in graph.iterfind(".//{*}edge")
        )
        if not declares_direction:
            graph.set("edgedefault", "directed")
        for subgraph in subgraphs:
            subgraph_edges = subgraph.findall("{*}edge")
            default = subgraph.get("edgedefault", graph.get("edgedefault"))
            edges += subgraph_edges
            defaults += [default == "directed"] * len(subgraph_edges)
        is_directed = [
            edge.get("directed", str(default).lower()) in ("true", "1")
            for edge, default in zip(edges, defaults, strict=True)
        ]
        is_flat = len(graphs) == len(subgraphs) == 1 and is_directed == defaults
        if not is_flat:
            _flatten_graph(graph, edges, is_directed)
            root[:] = [*key_elements, graph]
        is_unchanged = is_flat and declares_direction and not has_new_keys
        G = nx.read_graphml(io.BytesIO(content if is_unchanged else ElementTree.tostring(root)))
        # Node ids are the names, unless they are generated (n0, n1, ...), as igraph's are.
        has_generated_ids = list(G) == [f"n{index}" for index in range(len(G))]
        yield MarkupGraph(
            graph.get("id", str(number)) if len(graphs) > 1 else "",
            G,
            ["name"] if has_generated_ids else [],
            declares_direction,
            ["the nesting of graphs inside nodes"] if len(subgraphs) > 1 else [],
            is_netlab_output=bool(NETLAB_OUTPUT_PATTERN.match(content)),
        )


def _normalize_keys(root: ElementTree.Element) -> bool:
    """Rewrite the key elements that networkx would misread, and return whether there were any."""
    is_changed = False
    for key in root.findall("{*}key"):
        if "attr.name" not in key.attrib and "yfiles.type" not in key.attrib:
            key.set("attr.name", key.attrib["id"])
            is_changed = True
        if key.get("for", "all") == "all" and key.find("{*}default") is not None:
            # networkx applies only the defaults that are for "node" or for "edge".
            edge_key = copy.deepcopy(key)
            edge_key.attrib.update({"id": f"{key.get('id')} of edges", "for": "edge"})
            root.insert(0, edge_key)
            key.set("for", "node")
            is_changed = True
    return is_changed


def _flatten_graph(
    graph: ElementTree.Element, edges: list[ElementTree.Element], is_directed: list[bool]
) -> None:
    """Move all nested nodes and `edges` into `graph`, and give the edges one direction."""
    nodes = graph.findall(".//{*}node")
    for element in [*nodes, *edges]:
        element[:] = element.findall("{*}data")
        element.attrib.pop("directed", None)
        element.attrib.pop("yfiles.foldertype", None)
    graph[:] = [
        *graph.findall("{*}data"),
        *graph.findall("{*}hyperedge"),
        *nodes,
        *add_reverse_edges(edges, is_directed),
    ]
    if edges:
        graph.set("edgedefault", "directed" if any(is_directed) else "undirected")


def serialize_graphml(relations: list[OutputRelation]) -> bytes:
    graphs = [build_graph(relation.network) for relation in relations]
    for graph, relation in zip(graphs, relations, strict=True):
        nx.set_edge_attributes(graph, relation.tie_attributes)
    G = _merge_relations(relations, graphs) if relations[0].name else graphs[0]
    for data in [*G.nodes.values(), *G.edges.values()]:
        for name, value in list(data.items()):
            if not isinstance(value, str | int | float):
                del data[name]
    buffer = io.BytesIO()
    nx.write_graphml_xml(G, buffer, infer_numeric_types=True)
    return buffer.getvalue()


def _merge_relations(relations: list[OutputRelation], graphs: list[nx.Graph]) -> nx.Graph:
    """Merge `graphs` into one multigraph, since other programs read only a file's first graph."""
    directed = any(graph.is_directed() for graph in graphs)
    multigraph: Any = nx.MultiDiGraph() if directed else nx.MultiGraph()
    multigraph.graph[RELATION_LIST_ATTRIBUTE] = json.dumps(
        [(name, network.directed) for name, network, _ in relations]
    )
    multigraph.add_nodes_from(graphs[0].nodes(data=True))
    defaults = {"weight": 1} if any(relation.network.valued for relation in relations) else {}
    ties = (
        (i, j, defaults | data | {RELATION_ATTRIBUTE: relation.name})
        for relation, graph in zip(relations, graphs, strict=True)
        for i, j, data in (graph.to_directed() if directed else graph).edges(data=True)
    )
    multigraph.add_edges_from((i, j, f"e{key}", data) for key, (i, j, data) in enumerate(ties))
    return multigraph
