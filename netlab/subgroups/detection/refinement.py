"""The merging and local search steps of CROWDS and JIGGLE."""

import numpy as np
from scipy import sparse

from netlab.network.core import Network
from netlab.network.groups import compute_block_sums
from netlab.network.mixing import MixingTotals
from netlab.network.planted_partition import merge_groups_by_likelihood
from netlab.numerics.union_find import compute_merge_totals
from netlab.results.dendrogram import Dendrogram
from netlab.subgroups.detection.local_moving_kernel import run_local_moving

EXPECTED_WEIGHT_TOLERANCE = 1e-12  # Relative to the total weight.


def merge_by_segregation(network: Network, tree: Dendrogram) -> np.ndarray:
    """Label actors by applying the merges of `tree` that raise both clusters' segregation.

    A merge also requires more weight between the clusters than expected, and that all merges below
    it were applied.
    """
    between_weights, sent, received, within_weights = compute_merge_totals(
        network.ties, tree.linkage
    )
    actor_count = len(network)
    total_weight = network.ties.data.sum() or 1
    expected_cut = sent + received - 2 * sent * received / total_weight
    segregation = 1 - (sent + received - 2 * within_weights) / np.where(
        expected_cut > EXPECTED_WEIGHT_TOLERANCE * total_weight, expected_cut, np.inf
    )
    merges = tree.linkage[:, :2].astype(int)
    is_accepted = np.arange(len(sent)) < actor_count
    for cluster_id, (left, right) in enumerate(merges, start=actor_count):
        exceeds_expected = (
            between_weights[cluster_id - actor_count] * total_weight
            > sent[left] * received[right] + sent[right] * received[left]
        )
        is_more_segregated = segregation[cluster_id] > max(segregation[left], segregation[right])
        is_accepted[cluster_id] = (
            is_accepted[left] and is_accepted[right] and exceeds_expected and is_more_segregated
        )
    roots = np.arange(len(sent))
    for cluster_id in np.flatnonzero(is_accepted)[actor_count:][::-1]:
        roots[merges[cluster_id - actor_count]] = roots[cluster_id]
    return np.unique(roots[:actor_count], return_inverse=True)[1]


def maximize_modularity(ties: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Alternate local moving of actors and of whole groups, until neither raises modularity."""
    while True:
        labels = np.unique(run_local_moving(ties, labels), return_inverse=True)[1]
        singleton_labels = np.arange(labels.max(initial=-1) + 1)
        merged_labels = run_local_moving(
            compute_block_sums(ties, labels, len(singleton_labels)), singleton_labels
        )
        if (merged_labels == singleton_labels).all():
            return labels
        labels = merged_labels[labels]


def merge_by_likelihood(network: Network, labels: np.ndarray) -> np.ndarray:
    """Merge groups by planted-partition likelihood, since modularity splits a dominant group."""
    group_count = int(labels.max(initial=-1)) + 1
    mixing = MixingTotals.from_labels(network, labels)
    unit = network.max_abs_weight
    between_weights = compute_block_sums(network.ties + network.ties.T, labels, group_count) / unit
    connected_groups = np.flatnonzero(
        np.diff(between_weights.indptr) > (between_weights.diagonal() > 0)
    )
    totals = (
        mixing.within_weight / unit,
        mixing.within_dyad_count,
        mixing.total_weight / unit,
        float(mixing.dyad_count),
    )
    merge_targets = np.arange(group_count)
    sizes = np.bincount(labels)[connected_groups].astype(float)
    merge_targets[connected_groups] = connected_groups[
        merge_groups_by_likelihood(
            between_weights[connected_groups][:, connected_groups].toarray(), sizes, totals
        )
    ]
    return merge_targets[labels]
