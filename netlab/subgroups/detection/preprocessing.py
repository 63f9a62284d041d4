"""Preprocessing for community detection, and conversion of results back to the input order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netlab.network.core import Network
from netlab.network.disconnected import ComponentStructure
from netlab.network.mixing import MixingTotals
from netlab.network.ordering import order_by_name, order_by_structure
from netlab.network.power_transform import (
    SEVERE_SKEW_THRESHOLD,
    apply_power_transform,
    make_power_details,
)
from netlab.results.dendrogram import Dendrogram
from netlab.results.groups import Partition
from netlab.subgroups.detection.hierarchy import find_best_group_count
from netlab.validation import validate_choice


@dataclass(frozen=True, eq=False)
class PreprocessedNetwork:
    """`network` is `original` in a canonical actor order, with skewed weights raised to `power`."""

    original: Network
    network: Network
    order: np.ndarray  # The index in `original` of each actor of `network`.
    power: float

    @classmethod
    def from_network(
        cls,
        original_network: Network,
        temper: bool,
        skew_threshold: float = SEVERE_SKEW_THRESHOLD,
        *,
        is_stochastic: bool = False,
    ) -> PreprocessedNetwork:
        validate_choice("temper", temper, [True, False])
        order = (
            order_by_name(original_network.actors)
            if is_stochastic
            else order_by_structure(original_network)
        )
        network, power = apply_power_transform(
            original_network.extract_subnetwork(order), skew_threshold if temper else np.inf
        )
        return cls(original_network, network, order, power)

    def reorder_actors(self, indices: np.ndarray) -> PreprocessedNetwork:
        return replace(
            self, network=self.network.extract_subnetwork(indices), order=self.order[indices]
        )

    def restore_order(self, rows: Any) -> np.ndarray:
        """Return `rows`, which has one row for each actor, in the original actor order."""
        return np.asarray(rows)[np.argsort(self.order)]

    @property
    def details(self) -> dict[str, Any]:
        return {**make_power_details(self.power), "ties": self.original.tie_type}

    def make_partition(self, labels: Any, method: str, **details: Any) -> Partition:
        """Build a Partition in the original order, scored by modularity on the original weights."""
        partition = Partition.from_labels(self.original.actors, self.restore_order(labels), method)
        return self._add_score(partition, details)

    def cut_dendrogram(self, tree: Dendrogram, k: int | None, **details: Any) -> Partition:
        """Cut `tree` into `k` groups or, if `k` is None, at the highest modularity."""
        group_count = find_best_group_count(self.network, tree) if k is None else k
        tree = tree.reindex(self.original.actors, self.order)
        components = ComponentStructure.from_network(self.network)
        if components is not None:
            indices = np.argsort(self.order)
            tree = replace(
                tree,
                components=ComponentStructure(
                    components.labels[indices], components.ties[indices][:, indices]
                ),
            )
        if k is not None:
            return self._add_score(tree.cut(k), details)
        partition = Partition.from_labels(
            tree.actors, tree.compute_cut_labels(group_count), tree.method, tree=tree
        )
        return self._add_score(partition, details)

    def _add_score(self, partition: Partition, details: dict[str, Any]) -> Partition:
        score = MixingTotals.from_labels(self.original, partition.codes).modularity
        return replace(
            partition, score=score, details={"criterion": "modularity"} | details | self.details
        )
