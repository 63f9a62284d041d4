"""The adjusted Rand index, and the agreement between the restarts of a search."""

from collections.abc import Sequence

import numpy as np

# Some restarts end in a local optimum even for well-separated groups.
MIN_AGREEMENT_FRACTION = 0.75


def count_overlaps(labels_a: np.ndarray, labels_b: np.ndarray) -> np.ndarray:
    """Return, for each actor, the size of the intersection of its groups in two partitions."""
    cells = labels_a.astype(np.int64) * (int(labels_b.max(initial=0)) + 1) + labels_b
    _, cell_indices, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return counts[cell_indices]


def compute_adjusted_rand_index(labels_a: np.ndarray, labels_b: np.ndarray) -> float:
    actor_count = len(labels_a)
    pair_count_a, pair_count_b = (
        int(np.bincount(labels)[labels].sum()) - actor_count for labels in (labels_a, labels_b)
    )
    shared_pair_count = int(count_overlaps(labels_a, labels_b).sum()) - actor_count
    pair_count = actor_count * (actor_count - 1)
    denominator = (pair_count_a + pair_count_b) * pair_count - 2 * pair_count_a * pair_count_b
    # The denominator is 0 if both partitions are one group, or both are all singletons.
    return (
        2 * (shared_pair_count * pair_count - pair_count_a * pair_count_b) / denominator
        if denominator
        else 1.0
    )


def make_disagreement_details(
    best_labels: np.ndarray, restart_labels: Sequence[np.ndarray]
) -> dict[str, str]:
    """Return the `starts_disagree` detail, unless `MIN_AGREEMENT_FRACTION` of restarts agree."""
    if len(restart_labels) < 2:
        return {}
    rand_indices = np.array(
        [compute_adjusted_rand_index(best_labels, labels) for labels in restart_labels]
    )
    is_identical = rand_indices == 1
    if is_identical.mean() >= MIN_AGREEMENT_FRACTION:
        return {}
    return {
        "starts_disagree": f"{is_identical.sum()} of {len(restart_labels)} random starts ended in "
        "these groups, and the others agree with them at "
        f"{rand_indices[~is_identical].mean():.2f} (see nl.stability)"
    }
