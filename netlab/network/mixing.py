"""Within-group and between-group tie totals, for modularity, segregation and the odds ratio."""

import math
from typing import NamedTuple

import numpy as np

from netlab.network.core import Network
from netlab.network.groups import compute_block_sums, count_sizes_by_mode

RELATIVE_TOLERANCE = 1e-12  # A smaller fraction of the total weight is rounding error.


class MixingTotals(NamedTuple):
    """The parts of a mixing matrix that the indices need, over ordered pairs."""

    total_weight: float
    within_weight: float
    expected_within_weight: float  # Σ sent_g × received_g / total, from the margins.
    dyad_count: float
    within_dyad_count: float
    max_weight: float = 1  # The maximum tie value.

    @classmethod
    def from_labels(cls, network: Network, labels: np.ndarray) -> MixingTotals:
        group_count = int(labels.max(initial=0)) + 1
        total_weight = float(network.ties.data.sum())
        oriented_ties = network.orient_across_modes().ties
        mixing = compute_block_sums(oriented_ties, labels, group_count)
        margin_product = float(mixing.sum(axis=0) @ mixing.sum(axis=1))
        if network.modes is None:
            sizes = np.bincount(labels, minlength=group_count)
            dyad_count = len(labels) * (len(labels) - 1)
            within_dyad_count = sizes @ (sizes - 1)
        else:
            row_mode_sizes, column_mode_sizes = count_sizes_by_mode(
                network.modes, labels, group_count
            )
            dyad_count = 2 * row_mode_sizes.sum() * column_mode_sizes.sum()
            within_dyad_count = 2 * row_mode_sizes @ column_mode_sizes
        # 2 for undirected two-mode ties, which `oriented_ties` holds in one direction only.
        direction_count = total_weight / oriented_ties.data.sum() if total_weight else 0.0
        return cls(
            total_weight=total_weight,
            within_weight=float(direction_count * mixing.trace()),
            expected_within_weight=float(direction_count**2 * margin_product / (total_weight or 1)),
            dyad_count=int(dyad_count) - network.missing_mask.nnz,
            within_dyad_count=float(
                within_dyad_count
                - compute_block_sums(network.missing_mask, labels, group_count).trace()
            ),
            max_weight=network.max_abs_weight,
        )

    @property
    def modularity(self) -> float:
        return (
            (self.within_weight - self.expected_within_weight) / self.total_weight
            if self.total_weight
            else 0.0
        )

    def compute_segregation(self, expected: str = "margins") -> float:
        """Return Freeman's segregation index, or NaN if no between-group tie is expected."""
        if expected == "margins":
            expected_between = self.total_weight - self.expected_within_weight
        else:
            expected_between = self.total_weight * (
                1 - self.within_dyad_count / max(self.dyad_count, 1)
            )
        between_weight = self.total_weight - self.within_weight
        return (
            (expected_between - between_weight) / expected_between
            if expected_between > RELATIVE_TOLERANCE * self.total_weight
            else math.nan
        )

    @property
    def cohesion_indices(self) -> dict[str, float]:
        return {
            "segregation": self.compute_segregation(),
            "odds_ratio": self.odds_ratio,
            "modularity": self.modularity,
        }

    @property
    def odds_ratio(self) -> float:
        """The odds of a tie within groups over the odds between groups, or NaN for 0/0."""
        between_weight = self.total_weight - self.within_weight
        absent_within = self.max_weight * self.within_dyad_count - self.within_weight
        absent_between = (
            self.max_weight * (self.dyad_count - self.within_dyad_count) - between_weight
        )
        tolerance = RELATIVE_TOLERANCE * self.total_weight
        numerator = self.within_weight * absent_between if absent_between > tolerance else 0.0
        denominator = (
            between_weight * absent_within
            if min(between_weight, absent_within) > tolerance
            else 0.0
        )
        if denominator:
            return numerator / denominator
        return math.inf if numerator else math.nan
