"""Shortest paths and components of a sparse matrix."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from netlab.limits import Operation, Quantity, check_limit

MAX_SCIPY_ACTORS = 200  # Up to this size, scipy finishes before numba has been imported.
OPERATIONS_PER_CHUNK = 10**7  # Python handles an interrupt only between calls to scipy.
MAX_SPARSE_DENSITY = 0.02  # Above this density, the dense matrix product is faster.


def compute_distances(ties: sparse.csr_array) -> np.ndarray:
    """Return all shortest path lengths. A tie's length is the reciprocal of its value."""
    actor_count = ties.shape[0]
    if actor_count > MAX_SCIPY_ACTORS and (ties.data == 1).all():
        from netlab.numerics.bfs import compute_bfs_distances

        return compute_bfs_distances(ties)
    check_limit(Operation.WEIGHTED_PATHS, Quantity.OPERATIONS, actor_count * ties.nnz)
    lengths = ties.copy()
    distances = np.empty((actor_count, actor_count))
    lengths.data = 1 / lengths.data
    for rows in np.array_split(
        np.arange(actor_count), 1 + actor_count * (actor_count + ties.nnz) // OPERATIONS_PER_CHUNK
    ):
        distances[rows] = csgraph.dijkstra(lengths, indices=rows) if len(rows) else 0
    return distances


def compute_capped_distances(ties: sparse.csr_array) -> np.ndarray:
    """Return `compute_distances`, with inf replaced by the largest finite distance plus 1."""
    distances = compute_distances(ties)
    return np.minimum(distances, distances[np.isfinite(distances)].max() + 1)


def count_two_paths(ties: sparse.csr_array) -> np.ndarray:
    """Return the square of the adjacency matrix, as a dense array."""
    dense_matrix = ties.toarray()
    return (
        dense_matrix if ties.nnz > MAX_SPARSE_DENSITY * dense_matrix.size else ties
    ) @ dense_matrix


def label_components(ties: sparse.csr_array, *, strong: bool = False) -> np.ndarray:
    """Return each actor's weak component, or its strong component if `strong`."""
    return csgraph.connected_components(ties, connection="strong" if strong else "weak")[1]
