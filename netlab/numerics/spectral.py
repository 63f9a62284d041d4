"""Perron eigenvectors and walk sums of a sparse non-negative matrix."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from netlab.errors import NetlabError
from netlab.numerics.shortest_paths import label_components

MAX_DENSE_ACTORS = 100  # Up to this size, a dense eigendecomposition is faster.
MAX_SOLVER_OPERATIONS = 1e7  # Actors × ARPACK iterations.
MIN_ARPACK_ITERATIONS = 30
MAX_ARPACK_ITERATIONS = 3_000
ARPACK_TOLERANCE = 1e-12
GMRES_TOLERANCE = 1e-11
EIGENVALUE_TOLERANCE = 1e-9  # Eigenvalues with a smaller relative difference count as equal.
NONCONVERGENCE_MESSAGE = (
    "The centrality scores of `G` did not converge, which happens if it has very long paths. "
    "Use the measure 'pagerank'."
)


def iterate_components(
    matrix: sparse.csr_array, *, strong: bool = False
) -> Iterator[tuple[np.ndarray, sparse.csr_array]]:
    """Yield the indices and submatrix of each component that has more than one actor."""
    labels = label_components(matrix, strong=strong)
    order = np.argsort(labels, stable=True)
    sizes = np.bincount(labels)
    permuted_matrix = matrix[order][:, order]
    for end, component_size in zip(sizes.cumsum()[sizes > 1], sizes[sizes > 1], strict=True):
        yield (
            order[end - component_size : end],
            permuted_matrix[end - component_size : end, end - component_size : end],
        )


def compute_spectral_radius(matrix: sparse.csr_array) -> float:
    """Return the maximum Perron root of the strong components, or 0 for an acyclic graph."""
    return max(
        (
            _compute_perron_pair(component)[0]
            for _, component in iterate_components(matrix, strong=True)
        ),
        default=0.0,
    )


def compute_perron_vector(matrix: sparse.csr_array) -> np.ndarray:
    """Return the unit vector x ≥ 0 with λx = A′x for the largest λ, or NaN for an acyclic graph.

    x is positive on the strong components with Perron root λ and on the actors reachable from them.
    It is 0 on such a component from which another such component is reachable.
    """
    eigenpairs = [
        (indices, *_compute_perron_pair(component.T))
        for indices, component in iterate_components(matrix, strong=True)
    ]
    if not eigenpairs:
        return np.full(matrix.shape[0], np.nan)
    spectral_radius = max(value for _, value, _ in eigenpairs)
    dominant_components = [
        (indices, vector)
        for indices, value, vector in eigenpairs
        if value > spectral_radius * (1 - EIGENVALUE_TOLERANCE)
    ]
    representatives = [indices[0] for indices, _ in dominant_components]
    scores = np.zeros(matrix.shape[0])
    is_downstream = np.zeros(matrix.shape[0], dtype=bool)
    for indices, vector in dominant_components:
        reached_indices = csgraph.breadth_first_order(matrix, indices[0], return_predecessors=False)
        if np.isin(reached_indices, representatives).sum() == 1:
            scores[indices] = vector * np.sqrt(len(indices))
            is_downstream[reached_indices] = True
            is_downstream[indices] = False
    if is_downstream.any():
        inflow = (matrix.T @ scores)[is_downstream] / spectral_radius
        scores[is_downstream] = solve_walk_sum(
            matrix[is_downstream][:, is_downstream].T, 1 / spectral_radius, inflow
        ).clip(min=0)
    return scores / np.linalg.norm(scores)


def solve_walk_sum(matrix: sparse.csr_array, factor: float, start: np.ndarray) -> np.ndarray:
    """Solve (I − factor A) x = start by GMRES: the sum of factorᵏ Aᵏ start over all k ≥ 0."""
    system = sparse.eye_array(len(start)) - factor * matrix
    total, exit_code = linalg.gmres(system, start, rtol=GMRES_TOLERANCE, restart=100, maxiter=100)
    if exit_code:
        raise NetlabError(NONCONVERGENCE_MESSAGE)
    return total


def _compute_perron_pair(component: sparse.csr_array) -> tuple[float, np.ndarray]:
    """Return the largest eigenvalue of a strong component, and its positive unit eigenvector."""
    actor_count = component.shape[0]
    if actor_count <= MAX_DENSE_ACTORS:
        values, vectors = np.linalg.eig(component.toarray())
    else:
        max_iterations = int(
            np.clip(
                MAX_SOLVER_OPERATIONS / actor_count, MIN_ARPACK_ITERATIONS, MAX_ARPACK_ITERATIONS
            )
        )
        try:
            values, vectors = linalg.eigs(
                component,
                1,
                which="LR",
                v0=np.ones(actor_count),
                ncv=40,
                tol=ARPACK_TOLERANCE,
                maxiter=max_iterations,
            )
        except linalg.ArpackNoConvergence:
            raise NetlabError(NONCONVERGENCE_MESSAGE) from None
    leading_index = values.real.argmax()
    return float(values[leading_index].real), np.abs(vectors[:, leading_index])
