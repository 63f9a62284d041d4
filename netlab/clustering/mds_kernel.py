"""Classical MDS and SMACOF on arrays (Borg and Groenen 2005)."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from netlab.clustering.linear_algebra import compute_leading_eigenpairs, normalize_signs

MAX_ITERATIONS = 300
STRESS_TOLERANCE = 1e-6  # The relative decrease in stress at convergence.


def compute_classical_mds(distances: np.ndarray, dimensions: int) -> np.ndarray:
    """Torgerson's classical MDS: the leading eigenvectors of the double-centred squared distances.

    `distances` has shape (n, n), and the result (n, dimensions).
    """
    gram = -0.5 * distances**2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    eigenvalues, eigenvectors = compute_leading_eigenpairs(gram, min(dimensions, len(distances)))
    points = eigenvectors * np.sqrt(eigenvalues.clip(min=0))
    return np.pad(points, [(0, 0), (0, dimensions - points.shape[1])])


def minimize_stress(points: np.ndarray, distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Minimise Σ w_ij (|x_i − x_j| − d_ij)² by majorization (SMACOF), starting from `points`.

    `points` has shape (n, dimensions); `distances` and `weights` have shape (n, n).
    """
    laplacian = np.diag(weights.sum(axis=1)) - weights
    inverse_laplacian = linalg.inv(laplacian + weights.mean())
    weighted_distances = weights * distances
    previous_stress = np.inf
    for _ in range(MAX_ITERATIONS):
        fitted_distances = cdist(points, points)
        stress = np.vdot(weights, (fitted_distances - distances) ** 2)
        if previous_stress - stress <= STRESS_TOLERANCE * stress:
            break
        ratios = np.divide(
            weighted_distances,
            fitted_distances,
            out=np.zeros_like(fitted_distances),
            where=fitted_distances > 0,
        )
        points = inverse_laplacian @ (ratios.sum(axis=1)[:, None] * points - ratios @ points)
        previous_stress = stress
    return points


def rotate_to_principal_axes(points: np.ndarray) -> np.ndarray:
    """Centre `points` and rotate them so that the first axis has the largest variance."""
    centred = points - points.mean(axis=0)
    return normalize_signs(centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1])
