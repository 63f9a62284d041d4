"""Bit-parallel breadth-first search: 64 sources at a time, one per bit of a word."""

import numpy as np
from scipy import sparse

from netlab.numerics.bitset import ONE_U64, count_trailing_zeros, popcount
from netlab.numerics.jit import jit_kernel
from netlab.numerics.parallel import parallel_map

SOURCES_PER_WORD = 64


def compute_bfs_distances(ties: sparse.csr_array) -> np.ndarray:
    """Return the unweighted distance from each row to each column, or inf if unreachable."""
    actor_count = ties.shape[0]
    transposed = ties.T.tocsr()
    indptr = transposed.indptr.astype(np.int64)
    indices = transposed.indices.astype(np.uint32)
    distances = np.full((actor_count, actor_count), np.inf)
    parallel_map(
        lambda first_source: run_multi_source_bfs(
            indptr, indices, first_source, distances, np.zeros(actor_count)
        ),
        range(0, actor_count, SOURCES_PER_WORD),
    )
    return distances


@jit_kernel
def run_multi_source_bfs(
    indptr: np.ndarray,
    indices: np.ndarray,
    first_source: int,
    distances: np.ndarray,
    distance_counts: np.ndarray,
) -> None:
    """Run multi-source BFS (Then et al. 2014) from up to 64 actors, starting at `first_source`.

    `indptr` (n + 1) and `indices` (ties) are the CSR adjacency. Adds the number of pairs at each
    distance to `distance_counts` (n), and fills the sources' columns of `distances` (n, n) unless
    that array has no rows.
    """
    actor_count = len(indptr) - 1
    source_count = min(SOURCES_PER_WORD, actor_count - first_source)
    visited = np.zeros(actor_count, np.uint64)
    next_bits = np.zeros(actor_count, np.uint64)
    frontier = np.empty(actor_count, np.int64)
    frontier_bits = np.empty(actor_count, np.uint64)
    queue = np.arange(first_source, first_source + actor_count)
    queue_length = source_count
    for column in range(source_count):
        source = first_source + column
        next_bits[source] = visited[source] = ONE_U64 << np.uint64(column)
    distance = 0
    unvisited_count = actor_count * source_count
    while queue_length:
        for index in range(queue_length):
            actor = frontier[index] = queue[index]
            source_bits = frontier_bits[index] = next_bits[actor]
            next_bits[actor] = 0
            distance_counts[distance] += popcount(source_bits)
            unvisited_count -= popcount(source_bits)
            while source_bits and len(distances):
                distances[actor, first_source + count_trailing_zeros(source_bits)] = distance
                source_bits &= source_bits - ONE_U64
        frontier_length = queue_length if unvisited_count else 0
        queue_length = 0
        distance += 1
        for index in range(frontier_length):
            for tie in range(indptr[frontier[index]], indptr[frontier[index] + 1]):
                neighbor = indices[tie]
                new_bits = frontier_bits[index] & ~visited[neighbor]
                if new_bits:
                    if not next_bits[neighbor]:
                        queue[queue_length] = neighbor
                        queue_length += 1
                    next_bits[neighbor] |= new_bits
                    visited[neighbor] |= new_bits
