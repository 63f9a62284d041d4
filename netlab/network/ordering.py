"""Actor orderings that make results independent of the input order, or improve memory locality."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy import sparse
from scipy.sparse import csgraph

from netlab.network.core import Actor, Network
from netlab.numerics.arrays import round_significant

MAX_REFINEMENT_ITERATIONS = 10
MAX_UNORDERED_ACTORS = 500  # Up to this size, the order does not affect speed.
TWO_PATH_DIVISOR = 10  # Reordering helps only with fewer than actors² / 10 two-paths.


def order_by_name(actors: Sequence[Actor]) -> np.ndarray:
    """Return the actor indices sorted by name: the order in which seeded draws are assigned."""
    indices = range(len(actors))
    if set(map(type, actors)) <= {int, np.int64} or set(map(type, actors)) == {str}:
        return np.array(sorted(indices, key=actors.__getitem__), dtype=np.int64)  # type: ignore[arg-type]
    return np.array(sorted(indices, key=lambda index: repr(actors[index])), dtype=np.int64)


def order_by_structure(network: Network) -> np.ndarray:
    """Return the actor indices sorted by Weisfeiler–Lehman hash, and then by name.

    Deterministic methods break ties in this order, so that renaming does not change their results.
    """
    tie_hashes = network.ties.copy()
    tie_hashes.data = hash_array(
        round_significant(tie_hashes.data / network.max_abs_weight)
    ) | np.uint64(1)
    return order_by_hashes(tie_hashes, network.actors)


def order_by_locality(network: Network) -> np.ndarray:
    """Return an order in which actors with shared neighbours are adjacent, for memory locality.

    If the two-paths already reach many of the actors, no order helps, and the input order is kept.
    """
    actor_count = len(network)
    adjacency = network.to_symmetric_adjacency().sign()
    if (adjacency.sum(axis=1) ** 2).sum() >= actor_count**2 / TWO_PATH_DIVISOR or not adjacency.nnz:
        return np.arange(actor_count)
    # A low-weight tie from each actor to the next makes the spanning tree connected.
    shared_partners = (
        (adjacency @ adjacency) * adjacency + adjacency + sparse.eye_array(actor_count, k=1) / 2
    )
    return csgraph.depth_first_order(
        csgraph.minimum_spanning_tree(-shared_partners), 0, False, False
    )


def order_by_reverse_bfs(network: Network) -> np.ndarray:
    """Return the actor indices in reverse breadth-first order from each component's first actor.

    Greedy merging breaks ties by index, and is faster if neighbours have nearby indices.
    """
    actor_count = len(network)
    ties = network.to_symmetric_adjacency()
    if actor_count <= MAX_UNORDERED_ACTORS:
        return np.arange(actor_count)
    # A virtual root, tied to the first actor of each component, lets one search reach all.
    component_roots = np.unique(csgraph.connected_components(ties, connection="strong")[1], True)[1]
    rooted_indices = np.append(ties.indices, np.sort(component_roots))
    rooted_adjacency = sparse.csr_array(
        (np.ones(len(rooted_indices)), rooted_indices, np.append(ties.indptr, len(rooted_indices))),
        (actor_count + 1, actor_count + 1),
    )
    return csgraph.breadth_first_order(rooted_adjacency, actor_count, return_predecessors=False)[
        :0:-1
    ]


def order_by_hashes(tie_hashes: Any, actors: Sequence[Actor]) -> np.ndarray:
    """Sort the actors by colour refinement on `tie_hashes`, an (n, n) array of uint64 hashes.

    Each iteration hashes the neighbours' hashes into an actor's. Integer sums, unlike
    floating-point sums, do not depend on the order. Actors with equal hashes are sorted by name.
    """
    actor_hashes = np.ones(len(actors), dtype=np.uint64)
    distinct_count = 1
    for _ in range(MAX_REFINEMENT_ITERATIONS):
        actor_hashes = hash_array(
            hash_array(actor_hashes + tie_hashes @ actor_hashes) + tie_hashes.T @ actor_hashes
        )
        previous_count = distinct_count
        distinct_count = len(pd.unique(actor_hashes))
        if distinct_count in (previous_count, len(actors)):
            break
    order = np.arange(len(actors))
    duplicate_indices = np.flatnonzero(pd.Index(actor_hashes).duplicated(keep=False))
    order[duplicate_indices] = duplicate_indices[
        order_by_name([actors[index] for index in duplicate_indices.tolist()])
    ]
    return order[np.argsort(actor_hashes[order], stable=True)]
