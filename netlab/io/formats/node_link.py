"""Reader for node-link JSON, as networkx and D3 write it."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import networkx as nx

from netlab.errors import NetlabError, format_list
from netlab.io.formats.graph_markup import MarkupGraph, collect_relations
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions

EDGE_LIST_KEYS = ["edges", "links"]
ENDPOINT_KEYS = ["source", "target"]
LABEL_KEYS = ["name", "label"]
STRUCTURE_KEYS = ["nodes", "directed", "multigraph", "graph"]

type Record = dict[str, Any]


def parse_node_link(source_name: str, text: str, options: ReadOptions) -> dict[str, ParsedRelation]:
    return collect_relations(source_name, "node-link JSON", _iter_graphs(text), options)


def _iter_graphs(text: str) -> Iterator[MarkupGraph]:
    document = json.loads(text)
    keys = list(document) if isinstance(document, dict) else []
    edge_key = next((key for key in EDGE_LIST_KEYS if key in keys), None)
    if "nodes" not in keys or edge_key is None:
        raise NetlabError(
            "node-link JSON needs the keys 'nodes', and 'edges' or 'links', got "
            f"{format_list(keys) or 'no keys'}. For a list of records, use "
            "nl.read(pd.read_json(path))."
        )
    directed = document.get("directed")
    if directed not in (None, True, False):
        raise NetlabError(f"'directed' must be true or false, got {directed!r}.")
    # A null attribute is missing, but a null weight is an unknown pair.
    nodes = [
        {key: value for key, value in node.items() if value is not None}
        for node in (item if isinstance(item, dict) else {"id": item} for item in document["nodes"])
    ]
    edges = document[edge_key]
    if not all(isinstance(edge, dict) and edge.keys() >= set(ENDPOINT_KEYS) for edge in edges):
        raise NetlabError(f"each item of {edge_key!r} needs the keys 'source' and 'target'.")
    has_ids = all("id" in node for node in nodes)
    ids = [str(node["id"] if has_ids else index + 1) for index, node in enumerate(nodes)]
    if duplicates := [name for name, count in Counter(ids).items() if count > 1]:
        raise NetlabError(f"the node id {format_list(duplicates)} is repeated. Make each unique.")
    node_ids = dict(zip(_select_references(nodes, edges), ids, strict=True))
    normalized = {
        "directed": directed is None or directed,
        "multigraph": True,
        "nodes": [node | {"id": name} for node, name in zip(nodes, ids, strict=True)],
        "edges": [
            edge | {key: node_ids[str(edge[key])] for key in ENDPOINT_KEYS} for edge in edges
        ],
    }
    # `key` names the field of a multigraph's edge keys, so in any other graph "key" is data.
    edge_id_key = "key" if document.get("multigraph") else "netlab_key"
    G = nx.node_link_graph(normalized, key=edge_id_key)
    G.graph.update(document.get("graph") or {})
    G.graph.update({key: None for key in keys if key not in [*STRUCTURE_KEYS, edge_key]})
    yield MarkupGraph("", G, [] if has_ids else LABEL_KEYS, directed is not None)


def _select_references(nodes: list[Record], edges: list[Record]) -> list[str]:
    """Return how the edges refer to each node: by id or, as in D3, by index or by name."""
    endpoints = {str(edge[key]) for edge in edges for key in ENDPOINT_KEYS}
    candidates = [
        [str(node[key]) for node in nodes]
        for key in ["id", *LABEL_KEYS]
        if all(key in node for node in nodes)
    ]
    # Numeric ids that miss an endpoint are an error in the file, and not a sign of indices.
    ids = [str(node["id"]) for node in nodes if "id" in node]
    if not any(map(str.isdecimal, ids)):
        candidates.insert(bool(ids), list(map(str, range(len(nodes)))))
    for references in candidates:
        if endpoints <= set(references) and len(set(references)) == len(nodes):
            return references
    unmatched = min((endpoints - set(references) for references in candidates), key=len, default=())
    raise NetlabError(
        f"the ties refer to {format_list(sorted(unmatched or endpoints))}, which is not the id of "
        "exactly one node. Add each actor to 'nodes', with a unique id."
    )
