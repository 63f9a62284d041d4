"""Parallel ties in a multigraph that is to be written: separate relations, or repeats of one tie."""

import re
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from netlab.errors import NetlabError
from netlab.io.formats.graph_markup import RELATION_ATTRIBUTE

GENERATED_KEY = re.compile(r"e?\d+")  # Edge ids, as networkx reads them from GraphML and GEXF.
MAX_RELATION_COUNT = 100  # More distinct keys than this identify ties, not relations.


def split_relations(G: Any) -> Any:
    """Return a dict of networks if every tie of the multigraph `G` names its relation, else `G`.

    The name is the tie's attribute "relation", or else its key.
    """
    if not isinstance(G, nx.MultiGraph):
        return G
    ties = list(G.edges(keys=True, data=True))
    names = [data.get(RELATION_ATTRIBUTE) for *_, data in ties]
    name_attribute: str | None = RELATION_ATTRIBUTE
    if not all(isinstance(name, str) and name for name in names):
        names = [key for _, _, key, _ in ties]
        name_attribute = None
        if not all(map(_is_relation_name, names)):
            return G
    if not 0 < len(set(names)) <= MAX_RELATION_COUNT:
        return G
    relations = {name: nx.create_empty_copy(G) for name in dict.fromkeys(names)}
    for name, (source, target, key, data) in zip(names, ties, strict=True):
        attributes = {field: value for field, value in data.items() if field != name_attribute}
        relations[name].add_edges_from([(source, target, key, attributes)])
    return relations


def check_parallel_ties(G: Any) -> None:
    """Raise if summing the parallel ties of `G` would merge ties that differ in meaning."""
    if not isinstance(G, nx.MultiGraph):
        return
    for source, neighbors in G.adjacency():
        for target, ties in neighbors.items():
            if len(ties) > 1 and (difference := next(_find_differences(ties), None)):
                raise NetlabError(
                    f"G has parallel ties from {source!r} to {target!r} that differ in {difference}. "
                    "A file has one tie for each pair and relation, so nothing was written. Pass a "
                    "dict with a network for each relation, as in {'friend': F, 'foe': H}, or sum "
                    "the ties' values with without=['parallel ties']."
                )


def get_shared_attributes(G: nx.Graph, source: Any, target: Any) -> dict[str, Any]:
    """Return the attributes, other than weight, on which all ties from `source` to `target` agree."""
    first, *remaining = G[source][target].values() if G.is_multigraph() else [G[source][target]]
    return {
        name: value
        for name, value in first.items()
        if name != "weight" and all(_is_equal(value, data.get(name)) for data in remaining)
    }


def _find_differences(ties: Mapping[Any, Mapping[str, Any]]) -> Iterator[str]:
    if any(map(_is_relation_name, ties)):
        yield f"their keys, {list(ties)[:2]!r}"
    first, *remaining = ties.values()
    for data in remaining:
        for name in {**first, **data}:
            if name != "weight" and not _is_equal(first.get(name), data.get(name)):
                yield f"the attribute {name!r}, {[first.get(name), data.get(name)]!r}"
    weights = [data.get("weight", 1) for data in ties.values()]
    weights = [weight for weight in weights if isinstance(weight, Real)]
    if any(weight < 0 for weight in weights) and not all(weight <= 0 for weight in weights):
        yield f"the sign of their weights, {[min(weights), max(weights)]!r}"


def _is_relation_name(key: Any) -> bool:
    return isinstance(key, str) and bool(key) and not GENERATED_KEY.fullmatch(key)


def _is_equal(first: Any, second: Any) -> bool:
    return first is second or np.array_equal(np.array(first, object), np.array(second, object))
