"""Combine the linkages of connected components into one linkage."""

from collections.abc import Callable, Sequence

import numpy as np

from netlab.clustering.distances import INFINITE_DISTANCE_FACTOR
from netlab.results.dendrogram import make_linkage


def link_components(
    component_labels: np.ndarray, compute_linkage: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Combine `compute_linkage(indices)` of each component. Components merge last, smallest first."""
    actor_count = len(component_labels)
    members = np.split(
        np.argsort(component_labels, stable=True), np.cumsum(np.bincount(component_labels))[:-1]
    )
    merges = [np.zeros((0, 2), int)]
    heights = [np.zeros(0)]
    sort_keys = [np.zeros(0)]
    cluster_id = actor_count
    for indices in (indices for indices in members if len(indices) > 1):
        linkage = compute_linkage(indices)
        cluster_ids = np.concatenate([indices, cluster_id + np.arange(len(linkage))])
        merges.append(cluster_ids[linkage[:, :2].astype(int)])
        heights.append(linkage[:, 2])
        # Centroid linkage is not monotonic.
        sort_keys.append(np.maximum.accumulate(linkage[:, 2]))
        cluster_id += len(linkage)
    order = np.argsort(np.concatenate(sort_keys), stable=True)
    sorted_ids = np.concatenate([np.arange(actor_count), actor_count + np.argsort(order)])
    all_merges = complete_merges(sorted_ids[np.vstack(merges)[order]].tolist(), actor_count)
    within_heights = np.concatenate(heights)[order]
    between_heights = np.full(
        len(all_merges) - len(within_heights),
        INFINITE_DISTANCE_FACTOR * within_heights.max(initial=0) or 1.0,
    )
    return make_linkage(all_merges, actor_count, np.concatenate([within_heights, between_heights]))


def complete_merges(merges: Sequence[Sequence[int]], actor_count: int) -> list[Sequence[int]]:
    """Append merges that join the remaining clusters into one, smallest first."""
    if len(merges) == actor_count - 1:
        return list(merges)
    sizes = dict.fromkeys(range(actor_count), 1)
    for cluster_id, (left, right) in enumerate(merges, start=actor_count):
        sizes[cluster_id] = sizes.pop(left) + sizes.pop(right)
    roots = sorted(sizes, key=sizes.__getitem__)
    merges = list(merges)
    for index, root in enumerate(roots[1:]):
        merges.append((actor_count + len(merges) - 1 if index else roots[0], root))
    return merges
