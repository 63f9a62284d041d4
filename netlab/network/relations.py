"""Conversion and validation of several relations on the same actors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np
from scipy import sparse

from netlab.errors import NetlabError, format_list
from netlab.limits import LIMITS, Quantity, check_limit
from netlab.network.actor_ids import validate_id_spelling
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.arrays import factorize_rows, round_significant

type Relations = GraphLike | Sequence[GraphLike] | Mapping[str, GraphLike]


def as_relations(G: Any, method: str, **allowed: Any) -> dict[Any, Network]:
    """Convert a network, or a list or dict of networks, to Networks in the first one's actor order.

    A list's relations are called A, B, C and so on. `allowed` goes to `as_network`.
    """
    if isinstance(G, Mapping):
        relations = dict(G)
    elif isinstance(G, list | tuple) and G and not _is_row(G[0]) or getattr(G, "ndim", 0) == 3:
        relations = {_make_relation_name(index): relation for index, relation in enumerate(G)}
    else:
        relations = {"A": G}
    if not relations:
        raise NetlabError(f"{method} needs at least one relation, got G={G!r}.")
    networks: dict[Any, Network] = {}
    for name, relation in relations.items():
        networks[name] = as_network(relation, method, two_mode=True, **allowed)
        if (method, Quantity.CELLS) in LIMITS:
            check_limit(method, Quantity.CELLS, len(relations) * len(networks[name]) ** 2)
    reference = next(iter(networks.values()))
    return {name: _align_actors(reference, network, name) for name, network in networks.items()}


def normalize_relations(networks: Sequence[Network]) -> list[Network]:
    """Scale each of several relations by its root mean square tie value, to remove its units.

    A binary relation is unchanged.
    """
    return list(networks) if len(networks) == 1 else list(map(_scale_by_rms_weight, networks))


def _scale_by_rms_weight(network: Network) -> Network:
    ties = network.ties.copy()
    loops = round_significant(network.loops / network.max_abs_weight)
    ties.data = round_significant(ties.data / network.max_abs_weight)
    rms_weight = np.sqrt(np.mean(ties.data**2)) if ties.nnz else np.abs(loops).max(initial=0) or 1
    return replace(network, ties=ties / rms_weight, loops=loops / rms_weight)


def get_tie_type(networks: Sequence[Network]) -> str:
    return "values" if any(network.valued for network in networks) else "presence"


def encode_dyad_types(networks: Sequence[Network]) -> tuple[sparse.csr_array, np.ndarray]:
    """Encode each dyad's type: its sent and received values in every relation.

    Returns a matrix with the type (from 1) of each dyad that has any tie, and a row of values for
    each type: sent in the first relation, received in it, sent in the second, and so on.
    """
    layers = [layer for network in networks for layer in (network.ties, network.ties.T.tocsr())]
    pattern = sum(abs(layer) for layer in layers).tocoo()  # type: ignore[union-attr]
    if not pattern.nnz:
        return pattern.tocsr().astype(np.int64), np.zeros((0, len(layers)))
    values = np.column_stack([layer[pattern.row, pattern.col] for layer in layers])
    dyad_types = factorize_rows(values)
    first_indices = np.unique(dyad_types, return_index=True)[1]
    type_matrix = sparse.csr_array((dyad_types + 1, pattern.coords), shape=pattern.shape)
    return type_matrix, values[first_indices]


def _make_relation_name(index: int) -> str:
    return ascii_uppercase[index] if index < len(ascii_uppercase) else f"R{index + 1}"


def _is_row(item: Any) -> bool:
    return isinstance(item, list) and not any(isinstance(cell, list) for cell in item)


def _align_actors(reference: Network, network: Network, name: Any) -> Network:
    if network.actors == reference.actors:
        return network
    unmatched_actors = [
        actor
        for actor in (*reference.actors, *network.actors)
        if actor not in reference.actor_indices or actor not in network.actor_indices
    ]
    if unmatched_actors:
        validate_id_spelling(
            {"the first relation": reference.actors, f"relation {name!r}": network.actors}
        )
        raise NetlabError(
            f"All relations in `G` must have the same actors, but relation {name!r} differs from "
            f"the first in {format_list(unmatched_actors)}. Add them as isolates with "
            "G.add_nodes_from(actors)."
        )
    return network.extract_subnetwork([network.actor_indices[actor] for actor in reference.actors])
