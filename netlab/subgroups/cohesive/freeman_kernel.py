"""Count intransitive two-paths at all tie-strength levels in one pass."""

import numpy as np

from netlab.numerics.jit import jit_kernel


@jit_kernel
def count_open_paths(
    indptr: np.ndarray, indices: np.ndarray, ranks: np.ndarray, level_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return difference arrays whose suffix sums count the Winship and Granovetter violations.

    `indptr`, `indices` and `ranks` are the CSR arrays of weight ranks, from 1 to `level_count`.
    Both results have shape (level_count + 1,). A path x–y–z is strong up to the rank of its weaker
    tie, and open at the levels above the rank of x–z.
    """
    open_paths = np.zeros(level_count + 1, np.int64)
    unclosed_paths = np.zeros(level_count + 1, np.int64)
    ranks_from_x = np.zeros(len(indptr) - 1, np.int64)
    for x in range(len(ranks_from_x)):
        for xy in range(indptr[x], indptr[x + 1]):
            ranks_from_x[indices[xy]] = ranks[xy]
        for xy in range(indptr[x], indptr[x + 1]):
            for yz in range(indptr[indices[xy]], indptr[indices[xy] + 1]):
                path_rank = min(ranks[xy], ranks[yz])
                direct_rank = ranks_from_x[indices[yz]]
                if indices[yz] > x and direct_rank < path_rank:
                    open_paths[path_rank] += 1
                    open_paths[direct_rank] -= 1
                    unclosed_paths[path_rank] += direct_rank == 0
        for xy in range(indptr[x], indptr[x + 1]):
            ranks_from_x[indices[xy]] = 0
    return open_paths, unclosed_paths
