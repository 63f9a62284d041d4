"""Union-find for merge trees: the merges that ties induce, and the tie totals of each cluster."""

import numpy as np
from scipy import sparse

from netlab.numerics.jit import jit_kernel


def compute_merges_from_ties(
    sources: np.ndarray, targets: np.ndarray, actor_count: int
) -> list[list[int]]:
    """Return the merges that result from adding the ties in order to an empty graph."""
    pairs = np.column_stack([sources, targets]).astype(np.int64)
    _, _, merges = _run_union_find(pairs, actor_count)
    return merges.tolist()


def compute_merge_totals(ties: sparse.csr_array, linkage: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the tie value between each merge's clusters, and three totals for each cluster.

    The totals are the values sent, received and within the cluster.
    """
    entries = ties.tocoo()
    merges = linkage[:, :2].astype(np.int64)
    endpoints = entries.row.astype(np.int64), entries.col.astype(np.int64)
    return _accumulate_merge_totals(merges, *endpoints, entries.data, ties.shape[0])


@jit_kernel
def _run_union_find(
    pairs: np.ndarray, actor_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge the clusters of each row of `pairs` (m, 2), by union by size without path compression.

    A pair holds actors, or the cluster `actor_count` + r that merge r created. Returns each actor's
    parent (n), the merge that assigned that parent (n), and the merges (at most n − 1, 2).
    """
    parent = np.arange(actor_count)
    union_time = np.full(actor_count, actor_count)
    subtree_sizes = np.ones(actor_count, np.int64)
    cluster_by_root = np.arange(actor_count)
    root_by_cluster = np.arange(2 * actor_count)
    merges = np.empty((actor_count, 2), np.int64)
    merge_count = 0
    for pair in range(len(pairs)):
        left_root = root_by_cluster[pairs[pair, 0]]
        right_root = root_by_cluster[pairs[pair, 1]]
        while parent[left_root] != left_root:
            left_root = parent[left_root]
        while parent[right_root] != right_root:
            right_root = parent[right_root]
        if left_root != right_root:
            merges[merge_count, 0] = cluster_by_root[left_root]
            merges[merge_count, 1] = cluster_by_root[right_root]
            smaller_root, larger_root = (
                (right_root, left_root)
                if subtree_sizes[left_root] > subtree_sizes[right_root]
                else (left_root, right_root)
            )
            parent[smaller_root] = larger_root
            union_time[smaller_root] = merge_count
            subtree_sizes[larger_root] += subtree_sizes[smaller_root]
            cluster_by_root[larger_root] = actor_count + merge_count
            root_by_cluster[actor_count + merge_count] = larger_root
            merge_count += 1
    return parent, union_time, merges[:merge_count]


@jit_kernel
def _accumulate_merge_totals(
    merges: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    values: np.ndarray,
    actor_count: int,
) -> tuple[np.ndarray, ...]:
    """Add each tie's value to the merge that joins its endpoints, their lowest common ancestor.

    `merges` is (m, 2); `senders`, `receivers` and `values` have one entry per tie. Returns
    `between_weight` (m), and `sent`, `received` and `within` (n + m).
    """
    parent, union_time, _ = _run_union_find(merges, actor_count)
    cluster_count = actor_count + len(merges)
    between_weight = np.zeros(len(merges))
    sent = np.zeros(cluster_count)
    received = np.zeros(cluster_count)
    within = np.zeros(cluster_count)
    for tie in range(len(values)):
        source = senders[tie]
        target = receivers[tie]
        joining_merge = 0
        sent[source] += values[tie]
        received[target] += values[tie]
        while source != target:
            if union_time[source] > union_time[target]:
                source, target = target, source
            joining_merge = union_time[source]
            source = parent[source]
        between_weight[joining_merge] += values[tie]
    for merge in range(len(merges)):
        left = merges[merge, 0]
        right = merges[merge, 1]
        sent[actor_count + merge] = sent[left] + sent[right]
        received[actor_count + merge] = received[left] + received[right]
        within[actor_count + merge] = within[left] + within[right] + between_weight[merge]
    return between_weight, sent, received, within
