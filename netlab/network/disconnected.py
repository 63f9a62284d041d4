"""Partitioning a disconnected network into k groups, not counting isolates and small components."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from netlab.network.core import Network
from netlab.network.power_transform import MODERATE_SKEW_THRESHOLD, apply_power_transform
from netlab.numerics.shortest_paths import label_components

MIN_GROUP_SIZE = 3


class ComponentStructure(NamedTuple):
    """Each actor's component, and the ties scaled to [0, 1] for evaluating a partition."""

    labels: np.ndarray
    ties: sparse.csr_array
    has_infinite_distances: bool = False  # True if derived from a distance matrix.

    @classmethod
    def from_network(cls, network: Network) -> ComponentStructure | None:
        """Return the structure of `network`, or None if it is connected."""
        labels = label_components(network.ties)
        if not labels.any():
            return None
        transformed_network = apply_power_transform(network, MODERATE_SKEW_THRESHOLD)[0]
        return cls(
            labels, (transformed_network.ties / transformed_network.max_abs_weight).maximum(0)
        )

    def find_large_components(self, k: int) -> np.ndarray:
        """Return a mask of the components with at least MIN_GROUP_SIZE actors and n / 2k actors."""
        return np.bincount(self.labels) >= max(MIN_GROUP_SIZE, len(self.labels) / (2 * k))

    def select_grouped_actors(
        self, k: int, partition_actors: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Return the indices of the actors to partition into `k` groups.

        Large components are always selected. Small ones are added, largest first, while the
        planted-partition likelihood does not decrease. `partition_actors` maps indices to `k`
        labels.
        """
        sizes = np.bincount(self.labels)
        is_large = self.find_large_components(k)
        components_are_groups = (
            self.has_infinite_distances and len(sizes) == k and is_large.sum() > 1
        )
        if k == 1 or components_are_groups or sizes[is_large].sum() < 2 * k:
            return np.arange(len(self.labels))
        # An isolate is a group only if the network has exactly k components.
        eligible_count = len(sizes) if len(sizes) == k else min(k, (sizes >= MIN_GROUP_SIZE).sum())
        rank = np.argsort(np.argsort(-sizes, stable=True))[self.labels]
        large_count = is_large.sum()
        extra_count = 0
        best_indices = np.flatnonzero(rank < large_count)
        best_loglik = (
            self.compute_loglik(best_indices, partition_actors(best_indices))
            if large_count < eligible_count
            else 0
        )
        while large_count + extra_count < eligible_count:
            extra_count = min(extra_count + 1 + extra_count // 4, eligible_count - large_count)
            candidate_indices = np.flatnonzero(rank < large_count + extra_count)
            loglik = self.compute_loglik(candidate_indices, partition_actors(candidate_indices))
            if loglik < best_loglik:
                break
            best_indices = candidate_indices
            best_loglik = loglik
        return best_indices

    def complete_labels(self, indices: np.ndarray, group_labels: np.ndarray) -> np.ndarray:
        """Extend `group_labels` to all actors, with a new label for each unselected component."""
        all_labels = len(self.labels) + self.labels.astype(np.int64)
        all_labels[indices] = np.unique(group_labels, return_inverse=True)[1]
        return all_labels

    def compute_loglik(self, indices: np.ndarray, group_labels: np.ndarray) -> float:
        # Imported here so that importing a result type does not import numba.
        from netlab.network.planted_partition import compute_planted_partition_loglik

        group_labels = self.complete_labels(indices, group_labels)
        ties = self.ties.tocoo()
        sizes = np.bincount(group_labels)
        within_weight = ties.data[group_labels[ties.row] == group_labels[ties.col]].sum()
        dyad_count = len(group_labels) * (len(group_labels) - 1.0)
        return compute_planted_partition_loglik(
            within_weight, float(sizes @ (sizes - 1)), ties.data.sum(), dyad_count
        )
