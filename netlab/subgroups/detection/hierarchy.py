"""Dendrograms of the hierarchical detection methods, and their maximum-modularity cuts."""

from collections.abc import Sequence

import numpy as np

from netlab.clustering.component_linkage import complete_merges
from netlab.network.core import Network
from netlab.numerics.union_find import compute_merge_totals
from netlab.results.dendrogram import Dendrogram, make_linkage

MODULARITY_TOLERANCE = 1e-12


def build_dendrogram(network: Network, merges: Sequence[Sequence[int]], method: str) -> Dendrogram:
    """Build a dendrogram whose heights are the merge order. Unmerged clusters are joined last."""
    merges = complete_merges(merges, len(network))
    linkage = make_linkage(merges, len(network), np.arange(1, len(merges) + 1))
    return Dendrogram(network.actors, linkage, method, "order of merging")


def find_best_group_count(network: Network, tree: Dendrogram) -> int:
    """Return the number of groups in the cut of `tree` with the highest modularity."""
    network = network.orient_across_modes()
    between_weights, sent, received, _ = compute_merge_totals(network.ties, tree.linkage)
    left, right = tree.linkage[:, :2].astype(int).T
    total_weight = network.ties.data.sum() or 1
    expected = (sent[left] * received[right] + sent[right] * received[left]) / total_weight
    gains = np.concatenate([[0], np.cumsum(between_weights - expected) / total_weight])
    # Among equal cuts take the finest, so that isolates remain singletons.
    return len(network) - int((gains >= gains.max() - MODULARITY_TOLERANCE).argmax())
