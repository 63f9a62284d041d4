"""Post-processing shared by GraphML, GML, GEXF and node-link JSON, which networkx parses."""

import copy
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import networkx as nx

from netlab.errors import NetlabError, format_list
from netlab.io.errors import make_parse_error
from netlab.io.network_builder import ParsedRelation, deduplicate_labels
from netlab.io.options import ReadOptions
from netlab.io.tabular.column_roles import RELATION_COLUMN_NAMES
from netlab.io.tabular.table import normalize_label
from netlab.network.validation import as_unrestricted_network

RELATION_ATTRIBUTE = "relation"  # Edge attribute: the name of the tie's relation.
RELATION_LIST_ATTRIBUTE = "netlab_relations"  # Graph attribute: JSON pairs of (name, directed).
MAX_RELATION_COUNT = 100  # More distinct names than this identify ties, not relations.
DRAWING_ATTRIBUTES = ["viz", "graphics"]
# Graph attributes that networkx or `write` adds.
INTERNAL_GRAPH_ATTRIBUTES = {"node_default", "edge_default", "mode", RELATION_LIST_ATTRIBUTE}


class MarkupGraph(NamedTuple):
    """A graph as networkx parsed it. One that declares no direction is parsed as directed."""

    name: str
    graph: nx.Graph
    label_keys: Sequence[str]  # The attributes that name actors. Empty if the node ids do.
    declares_direction: bool = True
    omitted: Sequence[str] = ()
    is_netlab_output: bool = False


def collect_relations(
    source_name: str, format_name: str, graphs: Iterable[MarkupGraph], options: ReadOptions
) -> dict[str, ParsedRelation]:
    """Consume the generator `graphs`, converting any exception to a `ParseError`."""
    try:
        named_relations = [
            pair for graph in graphs for pair in _iter_relations(graph, format_name, options)
        ]
    except NetlabError as error:
        raise make_parse_error(source_name, None, str(error)) from None
    except Exception as error:  # The parsers raise many unrelated exception types.
        message = f"this is not a readable {format_name} file ({error})."
        raise make_parse_error(source_name, None, message) from None
    if not named_relations:
        raise make_parse_error(source_name, None, "the file contains no graph element.")
    names = deduplicate_labels([name for name, _ in named_relations])
    return {name: relation for name, (_, relation) in zip(names, named_relations, strict=True)}


def _iter_relations(
    parsed: MarkupGraph, format_name: str, options: ReadOptions
) -> Iterator[tuple[str, ParsedRelation]]:
    omitted = [*parsed.omitted, *_list_unused_data(parsed.graph)]
    merged = _normalize_graph(parsed.graph, parsed.label_keys)
    graphs: Iterable[tuple[str, nx.Graph]] = [(parsed.name, merged)]
    if RELATION_LIST_ATTRIBUTE in merged.graph:
        graphs = _split_listed_relations(merged)
    elif options.relation is not False:
        graphs = _split_parallel_ties(parsed.name, merged)
    for name, G in graphs:
        conflicts = _find_conflicting_attributes(G)
        for *_, data in G.edges(data=True) if conflicts else ():
            for attribute in conflicts:
                data.pop(attribute, None)
        dropped = [f"the tie attribute {key!r}, in which parallel ties differ" for key in conflicts]
        relation = ParsedRelation(
            as_unrestricted_network(G, "read"),
            f"a {format_name} file",
            "list",
            declares_direction=parsed.declares_direction,
            is_machine_written=parsed.declares_direction,
            is_netlab_output=parsed.is_netlab_output,
            graph=G,
            omitted=[*omitted, *dropped],
        )
        yield name, relation


def _list_unused_data(G: nx.Graph) -> Iterator[str]:
    if any(key in data for data in G.nodes.values() for key in DRAWING_ATTRIBUTES):
        yield "the positions and styles of the drawing"
    if names := [key for key in G.graph if key not in INTERNAL_GRAPH_ATTRIBUTES]:
        yield f"the graph's own {format_list(names)}"


def _find_conflicting_attributes(G: nx.Graph) -> list[str]:
    """Return the tie attributes, other than weight, in which some parallel ties differ."""
    if not G.is_multigraph():
        return []
    conflicts: dict[str, None] = {}
    for _, neighbors in G.adjacency():
        for ties in neighbors.values():
            first, *remaining = ties.values()
            for data in remaining:
                # Compare by repr, since NaN differs from itself.
                keys = (key for key in first | data if repr(first.get(key)) != repr(data.get(key)))
                conflicts |= dict.fromkeys(keys)
    return [key for key in conflicts if key != "weight"]


def _split_parallel_ties(name: str, G: nx.Graph) -> Iterator[tuple[str, nx.Graph]]:
    """Yield a graph for each value of an attribute such as "wave", if parallel ties differ in it."""
    for key in _find_conflicting_attributes(G):
        if normalize_label(key) not in RELATION_COLUMN_NAMES:
            continue
        ties_by_value: dict[str, list[Any]] = {}
        for i, j, data in G.edges(data=True):
            attributes = dict(data)
            ties_by_value.setdefault(str(attributes.pop(key, "")), []).append((i, j, attributes))
        if len(ties_by_value) <= MAX_RELATION_COUNT:
            for value, ties in ties_by_value.items():
                graph = nx.create_empty_copy(G)
                graph.add_edges_from(ties)
                yield f"{name} {value}".strip(), graph
            return
    yield name, G


def _split_listed_relations(G: nx.Graph) -> Iterator[tuple[str, nx.Graph]]:
    """Yield the relations that `write` merged into `G`."""
    graphs = {
        relation_name: nx.DiGraph() if directed else nx.Graph()
        for relation_name, directed in json.loads(G.graph[RELATION_LIST_ATTRIBUTE])
    }
    for graph in graphs.values():
        graph.add_nodes_from(G.nodes(data=True))
    for i, j, data in G.edges(data=True):
        graphs[data.pop(RELATION_ATTRIBUTE)].add_edges_from([(i, j, data)])
    yield from graphs.items()


def add_reverse_edges(edges: list[Element], is_directed: list[bool]) -> list[Element]:
    """In a mixed graph, append the reverse of each undirected edge."""
    if not any(is_directed):
        return list(edges)
    reverse_edges: list[Element] = []
    for edge, is_arc in zip(edges, is_directed, strict=True):
        source, target = edge.attrib["source"], edge.attrib["target"]
        if not is_arc and source != target:
            reverse_edge = copy.deepcopy(edge)
            reverse_edges.append(reverse_edge)
            edge_id = f"{edge.get('id', len(reverse_edges))} back"
            reverse_edge.attrib.update(source=target, target=source, id=edge_id)
    return [*edges, *reverse_edges]


def _normalize_graph(G: nx.Graph, label_keys: Sequence[str]) -> nx.Graph:
    """Relabel nodes by the first of `label_keys` that each has, and store tie values as `weight`."""
    names = []
    for actor, data in G.nodes(data=True):
        label_key = next((key for key in label_keys if key in data), None)
        label = data.pop(label_key, None)
        names.append(str(actor if label in (None, "") else label))
        for key in DRAWING_ATTRIBUTES:
            data.pop(key, None)
        data.update({**G.graph.get("node_default", {}), **data})
    for *_, data in G.edges(data=True):
        data.pop("id", None)
        data.update({**G.graph.get("edge_default", {}), **data})
        for alias in ("Weight", "value"):
            if alias in data and "weight" not in data:
                data["weight"] = data.pop(alias)
    modes = dict(G.nodes(data="type"))  # igraph's attribute for two-mode networks.
    if (
        label_keys
        and all(mode in (0, 1) for mode in modes.values())
        and G.size()
        and all(modes[i] != modes[j] for i, j in G.edges())
    ):
        nx.set_node_attributes(G, {actor: int(mode) for actor, mode in modes.items()}, "bipartite")
    names = [unicodedata.normalize("NFC", name) for name in deduplicate_labels(names)]
    return nx.relabel_nodes(G, dict(zip(G, names, strict=True)))
