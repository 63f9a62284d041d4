"""Ward's linkage, with a k-means approximation for large inputs."""

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from netlab.randomness import Seed, make_rng

MAX_EXACT_POINTS = 5_000  # Above this, the pairwise distance matrix needs too much memory.
KMEANS_ITERATIONS = 4
CHUNK_SIZE = 500


def compute_ward_linkage(points: np.ndarray, seed: Seed) -> np.ndarray:
    """Return Ward's linkage of `points`, in scipy's format."""
    if len(points) <= MAX_EXACT_POINTS:
        return hierarchy.ward(pdist(points))
    return _approximate_ward_linkage(points, make_rng(seed))


def _approximate_ward_linkage(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Apply Ward's method to k-means centres. Each centre's points merge at height 0."""
    point_count = len(points)
    points = ((points - points.mean(axis=0)) / (points.std(axis=0).max() or 1)).astype(np.float32)
    centres = points[rng.choice(point_count, MAX_EXACT_POINTS, replace=False)]
    for _ in range(KMEANS_ITERATIONS):
        half_squared_norms = (centres**2).sum(axis=1) / 2
        chunks = np.array_split(points, point_count // CHUNK_SIZE)
        assignments = np.concatenate(
            [(chunk @ centres.T - half_squared_norms).argmax(axis=1) for chunk in chunks]
        )
        assignments = np.unique(assignments, return_inverse=True)[1]
        membership = sparse.csr_array(
            (np.ones(point_count, np.float32), (assignments, np.arange(point_count)))
        )
        centres = membership @ points / membership.sum(axis=1)[:, None]
    roots = np.full(len(centres), -1)
    merges: list[tuple[int, int, float]] = []
    for point, centre in enumerate(assignments.tolist()):
        if roots[centre] >= 0:
            merges.append((roots[centre], point, 0.0))
        roots[centre] = point_count + len(merges) - 1 if roots[centre] >= 0 else point
    centre_linkage = hierarchy.ward(centres)[:, :3] if len(centres) > 1 else np.zeros((0, 3))
    cluster_ids = np.concatenate(
        [roots, point_count + len(merges) + np.arange(len(centre_linkage))]
    )
    centre_linkage[:, :2] = cluster_ids[centre_linkage[:, :2].astype(int)]
    return np.vstack([merges, centre_linkage])
