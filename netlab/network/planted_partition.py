"""The planted-partition likelihood, and agglomerative merging of groups by it."""

import numpy as np

from netlab.numerics.jit import jit_kernel

# Smaller values are rounding error.
MIN_COUNT = 1e-9
MIN_LOGLIK_GAIN = 1e-9
MIN_DENSITY = 1e-12


@jit_kernel
def compute_planted_partition_loglik(
    within_weight: float, within_dyad_count: float, total_weight: float, dyad_count: float
) -> float:
    """Return the Bernoulli log-likelihood with one tie probability within groups and one between."""
    loglik = 0.0
    for block_weight, block_dyad_count in (
        (within_weight, within_dyad_count),
        (total_weight - within_weight, dyad_count - within_dyad_count),
    ):
        for outcome_count in (block_weight, block_dyad_count - block_weight):
            loglik += (
                outcome_count * np.log(outcome_count / block_dyad_count)
                if outcome_count > MIN_COUNT
                else 0.0
            )
    return loglik


@jit_kernel
def merge_groups_by_likelihood(
    between_weight: np.ndarray, sizes: np.ndarray, totals: tuple[float, float, float, float]
) -> np.ndarray:
    """Merge groups greedily by tie density, and return the labels with the highest likelihood.

    `between_weight` (k, k) holds the tie totals and `sizes` (k) the group sizes; both are overwritten.
    `totals` are the arguments of `compute_planted_partition_loglik`. Returns each group's label
    (k).
    """
    within_weight, within_dyad_count, total_weight, dyad_count = totals
    group_count = len(sizes)
    labels = np.arange(len(sizes))
    best_loglik = (
        compute_planted_partition_loglik(within_weight, within_dyad_count, total_weight, dyad_count)
        + MIN_LOGLIK_GAIN
    )
    best_labels = labels.copy()
    while True:
        max_density = MIN_DENSITY
        target = -1
        source = -1
        for i in range(group_count):
            for j in range(i + 1, group_count if sizes[i] else 0):
                if sizes[j] and between_weight[i, j] > max_density * sizes[i] * sizes[j]:
                    max_density = between_weight[i, j] / sizes[i] / sizes[j]
                    target = i
                    source = j
        if target < 0:
            return best_labels
        within_weight += between_weight[target, source]
        within_dyad_count += 2 * sizes[target] * sizes[source]
        sizes[target] = sizes[target] + sizes[source]
        sizes[source] = 0
        for group in range(group_count):
            between_weight[target, group] += between_weight[source, group]
            between_weight[group, target] = between_weight[target, group]
            labels[group] = target if labels[group] == source else labels[group]
        loglik = compute_planted_partition_loglik(
            within_weight, within_dyad_count, total_weight, dyad_count
        )
        if loglik > best_loglik:
            best_loglik = loglik
            best_labels = labels.copy()
