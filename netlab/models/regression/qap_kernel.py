"""Inner products of a matrix with fixed matrices, under joint row and column permutations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from netlab.numerics.jit import jit_kernel
from netlab.numerics.parallel import parallel_map

OPERATIONS_PER_TASK = 5e7
MAX_PERMUTATIONS_PER_TASK = 500


def compute_permuted_sums(
    matrix: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
    strata: np.ndarray,
    directed: bool,
    permutation_count: int,
    rng: np.random.Generator,
    report_progress: Callable[[int], Any],
) -> np.ndarray:
    """Return Σ wM² and each Σ TM, in a row for `matrix` M and then a row for each permutation of
    it.

    `matrix` and `weights` are (n, n), and `targets` is (n, targets, n). Actors are permuted within
    `strata`. Unless `directed`, only the upper triangle is read. `report_progress` receives the
    number of permutations in each finished batch.
    """
    actor_count = len(matrix)
    by_stratum = np.argsort(strata, stable=True)
    batch_size = int(np.clip(OPERATIONS_PER_TASK // targets.size, 1, MAX_PERMUTATIONS_PER_TASK))
    batch_sizes = [
        min(batch_size, permutation_count - offset)
        for offset in range(0, permutation_count, batch_size)
    ]

    def run_batch(job: tuple[int, np.random.Generator]) -> np.ndarray:
        task_size, task_rng = job
        orders = np.empty((task_size, actor_count), np.uint32)
        keys = strata + task_rng.random((task_size, actor_count))
        orders[:, by_stratum] = np.argsort(keys, axis=1)
        sums = _compute_inner_products(matrix, weights, targets, orders, directed)
        report_progress(len(sums))
        return sums

    observed_sums = _compute_inner_products(
        matrix, weights, targets, np.arange(actor_count, dtype=np.uint32)[None], directed
    )
    permuted_sums = parallel_map(
        run_batch, zip(batch_sizes, rng.spawn(len(batch_sizes)), strict=True)
    )
    return np.vstack([observed_sums, *permuted_sums])


@jit_kernel(fastmath="reassociate")
def _compute_inner_products(
    matrix: np.ndarray, weights: np.ndarray, targets: np.ndarray, orders: np.ndarray, directed: bool
) -> np.ndarray:
    """Return the sums of `compute_permuted_sums` for `orders` (permutations, n)."""
    actor_count = len(matrix)
    sums = np.zeros((len(orders), 1 + targets.shape[1]))
    row = np.empty(actor_count)
    for permutation_index in range(len(orders)):
        order = orders[permutation_index]
        for i in range(actor_count):
            # Unsigned indices avoid numba's check for a negative index on each read.
            first = np.uint64(0 if directed else i + 1)
            last = np.uint64(actor_count)
            for j in range(first, last):
                row[j] = matrix[order[i], order[j]]
            total = 0.0
            for j in range(first, last):
                total += weights[i, j] * row[j] * row[j]
            sums[permutation_index, 0] += total
            for target in range(targets.shape[1]):
                total = 0.0
                for j in range(first, last):
                    total += targets[i, target, j] * row[j]
                sums[permutation_index, 1 + target] += total
    return sums
