"""Enumerate maximal k-plexes by branch and bound, in the manner of Bron–Kerbosch."""

import numpy as np

from netlab.numerics.jit import jit_kernel

PRUNED, CANDIDATE, MEMBER, EXCLUDED = range(4)

# The operation count of a branch, in addition to its adjacency lookups.
BRANCH_COST = 500
COST_PER_ACTOR = 10


@jit_kernel
def _count_non_neighbors(adjacency: np.ndarray, actor: int | np.integer, actors: np.ndarray) -> int:
    """Count the actors in `actors` that are not adjacent to `actor`, including itself."""
    non_neighbor_count = len(actors)
    for vertex in actors:
        non_neighbor_count -= adjacency[actor, vertex]
    return non_neighbor_count


@jit_kernel
def _prune_candidates(adjacency: np.ndarray, status: np.ndarray, k: int) -> None:
    """Prune actors with `k` non-adjacent members, or not adjacent to a saturated member."""
    members = np.flatnonzero(status == MEMBER)
    for member in members:
        if _count_non_neighbors(adjacency, member, members) >= k:
            for vertex in range(len(status)):
                if not adjacency[member, vertex] and status[vertex] != MEMBER:
                    status[vertex] = PRUNED
    for vertex in range(len(status)):
        if (
            status[vertex] in (CANDIDATE, EXCLUDED)
            and _count_non_neighbors(adjacency, vertex, members) >= k
        ):
            status[vertex] = PRUNED


@jit_kernel
def enumerate_k_plexes(
    adjacency: np.ndarray,
    initial_status: np.ndarray,
    k: int,
    min_size: int,
    max_operations: int,
    max_sets: int,
) -> tuple[list[np.ndarray], int]:
    """Return the maximal k-plexes with all members and no excluded actor, and the operation count.

    `adjacency` has shape (n, n), and `initial_status` shape (n,). If the members and candidates
    together are not a k-plex, the search branches on a candidate: one branch includes it, and the
    other excludes it.
    """
    plexes = [np.zeros(0, np.int64) for _ in range(0)]
    stack = [initial_status]
    operation_count = 0
    while stack and operation_count <= max_operations and len(plexes) <= max_sets:
        status = stack.pop()
        _prune_candidates(adjacency, status, k)
        active_indices = np.flatnonzero((status == MEMBER) | (status == CANDIDATE))
        excluded_indices = np.flatnonzero(status == EXCLUDED)
        operation_count += (
            BRANCH_COST
            + COST_PER_ACTOR * len(status)
            + len(active_indices) * (len(active_indices) + len(excluded_indices))
        )
        if len(active_indices) < min_size:
            continue
        non_neighbor_counts = np.array(
            [_count_non_neighbors(adjacency, actor, active_indices) for actor in active_indices]
        )
        pivot = active_indices[non_neighbor_counts.argmax()]
        is_plex = non_neighbor_counts.max() <= k
        saturated_indices = active_indices[non_neighbor_counts == k]
        is_extendable = False
        for vertex in excluded_indices:
            non_neighbor_count = _count_non_neighbors(adjacency, vertex, active_indices)
            is_extendable |= non_neighbor_count == 0 or (
                is_plex
                and non_neighbor_count < k
                and _count_non_neighbors(adjacency, vertex, saturated_indices) == 0
            )
        if is_extendable:
            # An excluded actor extends every k-plex of this branch, so none is maximal.
            continue
        if is_plex:
            plexes.append(active_indices)
            continue
        low_degree = active_indices[len(active_indices) - non_neighbor_counts < min_size - k]
        if len(low_degree):
            if (status[low_degree] == CANDIDATE).all():
                status[low_degree] = PRUNED
                stack.append(status)
            continue
        if status[pivot] == MEMBER:
            pivot = active_indices[
                (
                    (status[active_indices] == CANDIDATE) & (adjacency[pivot][active_indices] == 0)
                ).argmax()
            ]
        exclusion_status = status.copy()
        exclusion_status[pivot] = EXCLUDED
        status[pivot] = MEMBER
        stack += [exclusion_status, status]
    return plexes, operation_count
