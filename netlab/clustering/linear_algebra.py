"""Eigenpairs, principal components and pairwise distances of dense arrays."""

import numpy as np
from scipy.sparse import linalg as sparse_linalg

MAX_DENSE_SIZE = 500  # Up to this size, a full eigendecomposition is used.
MIN_ROWS_PER_EIGENPAIR = 10  # With fewer, ARPACK is not used.
CANCELLATION_TOLERANCE = 1e-13
SIGN_TOLERANCE = 1e-6


def compute_leading_eigenpairs(
    symmetric: np.ndarray, component_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `component_count` largest eigenvalues and their eigenvectors, with normalised signs."""
    row_count = len(symmetric)
    if (
        row_count > MAX_DENSE_SIZE
        and component_count < row_count / MIN_ROWS_PER_EIGENPAIR
        and symmetric.any()
    ):
        initial_vector = np.random.default_rng(0).normal(size=row_count)
        eigenvalues, eigenvectors = sparse_linalg.eigsh(
            symmetric, component_count, which="LA", v0=initial_vector
        )
    else:
        # Compute all: for a subset, LAPACK can return none if the largest eigenvalue is repeated.
        eigenvalues, eigenvectors = np.linalg.eigh(symmetric)
    return eigenvalues[::-1][:component_count], normalize_signs(
        eigenvectors[:, ::-1][:, :component_count]
    )


def compute_squared_distances(rows: np.ndarray) -> np.ndarray:
    """Return the (n, n) squared Euclidean distances of `rows`. Equal rows get exactly 0."""
    squares = rows @ rows.T
    squared_norms = squares.diagonal().copy()
    squares *= -2
    squares += np.add.outer(squared_norms, squared_norms)
    squares[squares <= CANCELLATION_TOLERANCE * np.add.outer(squared_norms, squared_norms)] = 0
    return squares


def compute_principal_components(
    rows: np.ndarray, component_count: int, fit_indices: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n, count) principal component scores and the explained variance ratios.

    The components are fitted to the rows at `fit_indices`. Other rows score 0.
    """
    scores = np.zeros((len(rows), component_count))
    variance_ratios = np.zeros(component_count)
    if len(rows):
        centred = rows[fit_indices] - rows[fit_indices].mean(axis=0)
        gram = centred @ centred.T
        eigenvalues, eigenvectors = compute_leading_eigenpairs(
            gram, min(component_count, len(centred))
        )
        eigenvalues = eigenvalues.clip(min=0)
        scores[fit_indices, : len(eigenvalues)] = eigenvectors * np.sqrt(eigenvalues)
        variance_ratios[: len(eigenvalues)] = eigenvalues / (gram.trace() or 1)
    return scores, variance_ratios


def normalize_signs(columns: np.ndarray) -> np.ndarray:
    """Make each column's first non-negligible entry negative, so that signs are reproducible."""
    pivot_rows = (np.abs(columns) > SIGN_TOLERANCE * np.abs(columns).max(axis=0)).argmax(axis=0)
    return columns * np.where(columns[pivot_rows, np.arange(columns.shape[1])] > 0, -1, 1)
