"""Unknown pairs as node attributes, which survive networkx's copy, subgraph, reverse and relabel.

The attributes refer to actors by ids that do not depend on the names, so relabelling a graph leaves
no name in it. In a graph that an earlier release made, the ids are the original names.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from netlab.errors import AmbiguousInputError, format_list
from netlab.network.core import (
    ID_ATTRIBUTE,
    RECEIVER_ATTRIBUTE,
    SOURCE_ATTRIBUTE_PREFIX,
    UNKNOWN_ATTRIBUTE,
    Actor,
    Network,
    is_source_attribute,
)
from netlab.numerics.arrays import make_indicator_matrix

ID_PART_BYTES = 8
ID_PATTERN = re.compile(r"([0-9a-f]{16})-[0-9a-f]{16}")  # The network's part, and the actor's.


def record_unknown_pairs(
    G: nx.Graph, network: Network, nonrespondent_indices: Sequence[int] = ()
) -> None:
    """Add the unknown pairs of `network` to the nodes of its graph `G`.

    Every pair from an actor in `nonrespondent_indices` to its group is unknown too. Those actors
    share one set of ids for each group, so memory is linear in the number of actors.
    """
    if not network.missing_mask.nnz and not len(nonrespondent_indices):
        return
    actor_ids = _generate_actor_ids(network, nonrespondent_indices)
    node_data = list(G.nodes.values())
    indptr = network.missing_mask.indptr
    for index in np.union1d(*network.missing_mask.nonzero()):
        receivers = network.missing_mask.indices[indptr[index] : indptr[index + 1]]
        node_data[index][ID_ATTRIBUTE] = actor_ids[index]
        node_data[index][UNKNOWN_ATTRIBUTE] = frozenset(
            actor_ids[receiver] for receiver in receivers
        )
    if len(nonrespondent_indices):
        groups = [data.get(network.within_attribute) for data in node_data]
        members = defaultdict(list)
        for data, group, actor_id in zip(node_data, groups, actor_ids, strict=True):
            data[ID_ATTRIBUTE] = actor_id
            members[group].append(actor_id)
        shared_ids = {group: frozenset(ids) for group, ids in members.items()}
        for index in nonrespondent_indices:
            node_data[index][UNKNOWN_ATTRIBUTE] = shared_ids[groups[index]]
    if network.directed:
        # One unreciprocated tie for each sender shows later whether the graph has been reversed.
        is_tied = abs(network.ties).sign()
        for sender, receiver in dict(zip(*(is_tied > is_tied.T).nonzero(), strict=True)).items():
            node_data[sender][ID_ATTRIBUTE] = actor_ids[sender]
            node_data[sender][RECEIVER_ATTRIBUTE] = actor_ids[receiver]
            node_data[receiver][ID_ATTRIBUTE] = actor_ids[receiver]
    # `nx.compose` overwrites the other attributes of a shared actor, but keeps both of these keys.
    source_attribute = f"{SOURCE_ATTRIBUTE_PREFIX}{_get_network_part(actor_ids[0])}"
    for data in node_data:
        if ID_ATTRIBUTE in data:
            data[source_attribute] = None


def read_unknown_pairs(
    G: nx.Graph, actors: Sequence[Actor], node_data: Sequence[Mapping[str, Any]]
) -> sparse.csr_array | None:
    """Return a matrix with 1 for each unknown pair, or None if `G` has no record of any."""
    actor_ids = {
        index: data[ID_ATTRIBUTE] for index, data in enumerate(node_data) if ID_ATTRIBUTE in data
    }
    if not actor_ids:
        return None
    get_key = _select_key_function(list(actor_ids.values()))
    index_by_key = {get_key(actor_id): index for index, actor_id in actor_ids.items()}
    duplicates = [
        actors[index]
        for index, actor_id in actor_ids.items()
        if index_by_key[get_key(actor_id)] != index
    ]
    if duplicates:
        raise _make_merge_error(duplicates, "renamed copies of a network")
    _validate_no_overwritten_ids(actors, node_data, actor_ids)
    resolved: dict[int, tuple[np.ndarray, list[Hashable]]] = {}  # By the identity of a shared set.
    receiver_arrays = []
    absent_ids = {}
    reversed_balance = 0
    for sender in actor_ids:
        receiver_ids = node_data[sender].get(UNKNOWN_ATTRIBUTE, ())
        if id(receiver_ids) not in resolved:
            indices = [index_by_key.get(get_key(actor_id), -1) for actor_id in receiver_ids]
            is_absent = np.array(indices, dtype=np.int32) < 0
            resolved[id(receiver_ids)] = (
                np.array(indices, dtype=np.int32)[~is_absent],
                list(compress(receiver_ids, is_absent)),
            )
        receivers, absent_receiver_ids = resolved[id(receiver_ids)]
        receiver_arrays.append(receivers[receivers != sender])
        if absent_receiver_ids:
            absent_ids[actors[sender]] = absent_receiver_ids[-1]
        receiver = index_by_key.get(get_key(node_data[sender].get(RECEIVER_ATTRIBUTE)))
        if receiver is not None:
            reversed_balance += G.has_edge(actors[receiver], actors[sender])
            reversed_balance -= G.has_edge(actors[sender], actors[receiver])
    _validate_absent_ids(G, absent_ids)
    rows = np.repeat(np.fromiter(actor_ids, np.int32), list(map(len, receiver_arrays)))
    columns = np.concatenate(receiver_arrays)
    if reversed_balance > 0:
        return make_indicator_matrix(columns, rows, len(actors))
    return make_indicator_matrix(rows, columns, len(actors))


def _generate_actor_ids(network: Network, nonrespondent_indices: Sequence[int]) -> list[str]:
    """Derive pseudorandom ids from the matrices alone, so that equal input gives equal graphs.

    Row numbers would collide in a union of graphs, and would reveal the order of the roster.
    """
    digest = hashlib.shake_128()
    for matrix in (network.ties, network.missing_mask):
        cell_indices = np.ravel_multi_index(matrix.nonzero(), matrix.shape)
        digest.update(np.sort(cell_indices).astype("<i8").tobytes())
    digest.update(np.array(nonrespondent_indices, dtype="<i8").tobytes())
    hex_parts = digest.digest(ID_PART_BYTES * (len(network) + 1)).hex(" ", ID_PART_BYTES)
    network_part, *actor_parts = hex_parts.split()
    return [f"{network_part}-{actor_part}" for actor_part in actor_parts]


def _get_network_part(actor_id: Hashable) -> str | None:
    match = ID_PATTERN.fullmatch(actor_id) if isinstance(actor_id, str) else None
    return match[1] if match else None


def _select_key_function(actor_ids: list[Hashable]) -> Callable[[Hashable], Hashable]:
    """Compare ids by value or, in a union of networks with equal matrices, by identity.

    Such networks have equal ids in distinct string objects. Copying and pickling preserve that.
    """
    has_duplicates = len(set(actor_ids)) < len(actor_ids)
    if has_duplicates and all(map(_get_network_part, actor_ids)):
        return id
    return lambda actor_id: actor_id


def _validate_no_overwritten_ids(
    actors: Sequence[Actor],
    node_data: Sequence[Mapping[str, Any]],
    actor_ids: Mapping[int, Hashable],
) -> None:
    """Raise if `nx.compose` has replaced an actor's record with that from another network."""
    shared_actors = [
        actors[index] for index in actor_ids if sum(map(is_source_attribute, node_data[index])) > 1
    ]
    if shared_actors:
        raise _make_merge_error(shared_actors, "overlapping networks")
    # Networks with equal matrices have equal keys, but a shared actor's id then has fewer copies.
    copy_counts = Counter(actor_ids.values())
    if len(copy_counts) == len(actor_ids):
        return
    max_copy_counts = Counter[str | None]()
    for actor_id, count in copy_counts.items():
        max_copy_counts |= Counter({_get_network_part(actor_id): count})
    shared_actors = [
        actors[index]
        for index, actor_id in actor_ids.items()
        if copy_counts[actor_id] < max_copy_counts[_get_network_part(actor_id)]
    ]
    if shared_actors:
        raise _make_merge_error(shared_actors, "overlapping networks")


def _validate_absent_ids(G: nx.Graph, absent_ids: Mapping[Actor, Hashable]) -> None:
    """`absent_ids` maps a sender to the id of an unknown receiver that no node has.

    Usually that receiver was removed. But `nx.compose` overwrites the id of an actor who is in both
    graphs, and a graph from an earlier release has no source attribute that would show it.
    """
    if not absent_ids:
        return
    parts = {actor: _get_network_part(actor_id) for actor, actor_id in G.nodes(data=ID_ATTRIBUTE)}
    for sender, absent_id in absent_ids.items():
        if _get_network_part(absent_id) != parts[sender]:
            raise _make_merge_error([sender], "overlapping networks")
    if len(set(parts.values()) - {None}) > 1 and any(
        parts[source] and parts[target] and parts[source] != parts[target]
        for source, target in G.edges()
    ):
        raise _make_merge_error(list(absent_ids), "overlapping networks")


def _make_merge_error(actors: Sequence[Actor], sources: str) -> AmbiguousInputError:
    return AmbiguousInputError(
        f"G was made by joining {sources} with unknown pairs, so the unknown ties of "
        f"{format_list(actors)} are ambiguous. Join the tables from nl.to_matrix instead."
    )
