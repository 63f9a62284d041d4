"""Pairwise comparison of tie profiles, by matrix products.

A profile is an actor's row and column in each of the (n, n) `matrices`, and results have shape (n,
n). `diagonal` selects how the entries that involve the two compared actors are treated.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from netlab.limits import Operation, Quantity, check_limit

CANCELLATION_TOLERANCE = 1e-13
MIN_RELATIVE_SQUARED_GAP = 1e-9  # Below this, matrix products cannot resolve distinct weights.
RECOMPUTE_THRESHOLD = 1e-8
CORRELATION_TOLERANCE = 1e-12
MAX_INDICATOR_VALUES = 10  # With more distinct values, profiles are compared directly.


def compute_squared_differences(
    matrices: list[np.ndarray], diagonal: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squared differences and the inner products of all pairs of profiles."""
    products = _multiply_profiles(matrices, diagonal)
    squared_norms = _sum_profiles([matrix**2 for matrix in matrices], diagonal)
    squared_norms += squared_norms.T
    squares = squared_norms - 2 * products
    squares[squares <= CANCELLATION_TOLERANCE * squared_norms] = 0
    values = np.unique(np.hstack([0, *(matrix[matrix != 0] for matrix in matrices)]))
    min_gap = np.diff(values).min(initial=np.inf)
    if min_gap**2 < MIN_RELATIVE_SQUARED_GAP * squared_norms.max(initial=0):
        # With very large weights, cancellation loses small differences: recompute those directly.
        for i, j in zip(
            *np.triu(squares < RECOMPUTE_THRESHOLD * squared_norms, 1).nonzero(), strict=True
        ):
            squares[i, j] = squares[j, i] = _compute_pair_distance(matrices, diagonal, i, j)
    return squares, products


def compute_mismatch_fractions(matrices: list[np.ndarray], diagonal: str) -> np.ndarray:
    length = _get_profile_length(matrices, diagonal)
    match_counts = reduce(np.add, (_count_equal_entries(matrix, diagonal) for matrix in matrices))
    return (length - match_counts) / max(length, 1)


def compute_profile_correlations(matrices: list[np.ndarray], diagonal: str) -> np.ndarray:
    """Return Pearson's r for each pair of profiles, with UCINET's rule for constant profiles."""
    length = _get_profile_length(matrices, diagonal)
    totals = _sum_profiles(matrices, diagonal)
    scaled_variance = length * _sum_profiles([matrix**2 for matrix in matrices], diagonal)
    is_constant = scaled_variance - totals**2 <= CORRELATION_TOLERANCE * scaled_variance
    scaled_variance -= totals**2
    scaled_variance[is_constant] = np.inf
    r = length * _multiply_profiles(matrices, diagonal)
    r -= totals * totals.T
    r /= np.sqrt(scaled_variance * scaled_variance.T)
    r[(is_constant & is_constant.T) | (r > 1 - CORRELATION_TOLERANCE)] = 1
    np.fill_diagonal(r, 1)
    return r.clip(min=-1)


def _get_profile_length(matrices: list[np.ndarray], diagonal: str) -> int:
    return 2 * len(matrices) * max(len(matrices[0]) - 2 * (diagonal == "ignore"), 0)


def _combine_dyad_entries(
    matrix: np.ndarray, diagonal: str, combine: Callable[..., np.ndarray]
) -> np.ndarray | float:
    """For each (i, j), sum `combine(entry_i, entry_j)` over the entries that involve i or j."""
    loops_i = matrix.diagonal()[:, None]
    loops_j = matrix.diagonal()[None, :]
    compared_entries = {
        "ignore": [],
        "retain": [(loops_i, matrix.T), (matrix, loops_j), (loops_i, matrix), (matrix.T, loops_j)],
        "reciprocal": [
            (matrix, matrix.T),
            (matrix.T, matrix),
            (loops_i, loops_j),
            (loops_i, loops_j),
        ],
    }
    return sum((combine(*pair) for pair in compared_entries[diagonal]), 0.0)


def _compute_pair_distance(matrices: list[np.ndarray], diagonal: str, i: int, j: int) -> float:
    total = 0.0
    for matrix in matrices:
        differences = np.delete(
            [matrix[i] - matrix[j], matrix[:, i] - matrix[:, j]], [i, j], axis=1
        )
        dyad_term = _combine_dyad_entries(
            matrix[np.ix_([i, j], [i, j])], diagonal, lambda a, b: (a - b) ** 2
        )
        total += (differences**2).sum() + np.broadcast_to(dyad_term, (2, 2))[0, 1]
    return total


def _replace_diagonal(matrix: np.ndarray, fill: float = 0) -> np.ndarray:
    """Copy `matrix` with `fill` on the diagonal. With 0, row products skip both actors' entries."""
    off_diagonal = matrix.astype(float)
    np.fill_diagonal(off_diagonal, fill)
    return off_diagonal


def _sum_profiles(matrices: list[np.ndarray], diagonal: str) -> np.ndarray:
    """Return the sum of i's profile, as it is aligned for comparison with j's."""
    total = np.zeros_like(matrices[0])
    for matrix in matrices:
        symmetrized = _replace_diagonal(matrix + matrix.T)
        total += symmetrized.sum(axis=1)[:, None] - symmetrized
        total += _combine_dyad_entries(matrix, diagonal, lambda entry, _: entry)
    return total


def _multiply_profiles(matrices: list[np.ndarray], diagonal: str) -> np.ndarray:
    """Return the inner product of the profiles of each i and j."""
    total = np.zeros_like(matrices[0], dtype=float)
    for matrix in matrices:
        off_diagonal = _replace_diagonal(matrix)
        total += off_diagonal @ off_diagonal.T
        total += off_diagonal.T @ off_diagonal
        total += _combine_dyad_entries(matrix, diagonal, np.multiply)
    return total


def _count_equal_entries(matrix: np.ndarray, diagonal: str) -> np.ndarray:
    values = pd.unique(matrix.ravel())
    if 0 < len(values) <= MAX_INDICATOR_VALUES:
        return sum(_multiply_profiles([1.0 * (matrix == value)], diagonal) for value in values)  # type: ignore[return-value]
    check_limit(Operation.EXACT_MATCHING, Quantity.ACTORS, len(matrix))
    # NaN compares unequal to every value, which excludes both actors' entries.
    profiles = np.hstack([_replace_diagonal(matrix, np.nan), _replace_diagonal(matrix.T, np.nan)])
    match_counts = np.round((1 - cdist(profiles, profiles, "hamming")) * profiles.shape[1])
    return match_counts + _combine_dyad_entries(matrix, diagonal, np.equal)
