"""The local moving phase of Louvain (Blondel et al. 2008), for directed modularity."""

import numpy as np
from scipy import sparse

from netlab.numerics.jit import jit_kernel

MIN_GAIN = 1e-14


def run_local_moving(ties: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Move each actor to the adjacent group with the largest modularity gain, until none moves."""
    adjacency = (ties + ties.T).tocsr()
    total_weight = ties.data.sum() or 1
    csr_arrays = (
        adjacency.indptr.astype(np.int64),
        adjacency.indices.astype(np.int64),
        adjacency.data / total_weight,
    )
    return _move_until_stable(
        *csr_arrays,
        ties.sum(axis=1) / total_weight,
        ties.sum(axis=0) / total_weight,
        labels.astype(np.int64),
    )


@jit_kernel
def _move_until_stable(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    out_strengths: np.ndarray,
    in_strengths: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """Sweep over the actors until no move improves modularity. Updates `labels` in place.

    `indptr`, `indices` and `weights` are the CSR arrays of A + A′, and the other arrays have shape
    (n,). Weights and strengths are fractions of the total weight. The gain from joining group g is
    the weight to g − out_strength × in_strength(g) − in_strength × out_strength(g).
    """
    actor_count = len(labels)
    group_out_strengths = np.zeros(actor_count)
    group_in_strengths = np.zeros(actor_count)
    group_weights = np.zeros(actor_count)
    for actor in range(actor_count):
        group_out_strengths[labels[actor]] += out_strengths[actor]
        group_in_strengths[labels[actor]] += in_strengths[actor]
    has_moved = True
    while has_moved:
        has_moved = False
        for actor in range(actor_count):
            old_group = labels[actor]
            group_out_strengths[old_group] -= out_strengths[actor]
            group_in_strengths[old_group] -= in_strengths[actor]
            for tie in range(indptr[actor], indptr[actor + 1]):
                group_weights[labels[indices[tie]]] += weights[tie] * (indices[tie] != actor)
            new_group = old_group
            best_gain = -np.inf
            for tie in range(indptr[actor] - 1, indptr[actor + 1]):
                group = labels[indices[tie]] if tie >= indptr[actor] else old_group
                expected_weight = (
                    out_strengths[actor] * group_in_strengths[group]
                    + in_strengths[actor] * group_out_strengths[group]
                )
                if group_weights[group] - expected_weight > best_gain + MIN_GAIN:
                    new_group = group
                    best_gain = group_weights[group] - expected_weight
            for tie in range(indptr[actor], indptr[actor + 1]):
                group_weights[labels[indices[tie]]] = 0
            group_out_strengths[new_group] += out_strengths[actor]
            group_in_strengths[new_group] += in_strengths[actor]
            labels[actor] = new_group
            has_moved = has_moved or new_group != old_group
    return labels
