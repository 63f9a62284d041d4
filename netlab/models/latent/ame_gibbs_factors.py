"""The Gibbs step for the actors' latent factors u and v."""

import numpy as np

from netlab.models.latent.ame_state import AmeData, AmeState
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.small_linalg import (
    compute_inverse_cholesky,
    draw_normal,
    draw_precision,
    multiply_transposed,
)


@jit_kernel(fastmath="reassociate", python_callable=False)
def draw_factors(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    rng: np.random.Generator,
) -> None:
    """Draw each actor's u and v jointly from their full conditional (Hoff 2005), then their
    precision.

    Updates `state.factors` (n, 2 × rank) and `state.errors` (n, n) in place.
    """
    errors = state.errors
    actor_count = len(state.z)
    rank = state.factors.shape[1] // 2
    free_count = len(state.factor_precision)
    factors = np.ascontiguousarray(state.factors.T)
    gram = multiply_transposed(state.factors, state.factors)
    precision = np.empty((free_count, free_count))
    linear_term = np.empty(free_count)
    increment = np.zeros(2 * rank)
    row_errors = np.empty(actor_count)
    column_errors = np.empty(actor_count)
    multiplicity = 2 - data.directed  # An undirected u_i acts on the row and on the column.
    for i in range(actor_count):
        for j in range(actor_count):
            row_errors[j], column_errors[j] = (
                diagonal_precision * errors[i, j] + cross_precision * errors[j, i],
                diagonal_precision * errors[j, i] + cross_precision * errors[i, j],
            )
        for f in range(2 * rank):
            for g in range(2 * rank):
                gram[f, g] -= factors[f, i] * factors[g, i]
        for f in range(free_count):  # u_i multiplies the alters' v, and v_i multiplies their u.
            paired_factor = (f + rank) % (2 * rank)
            weighted = row_errors if f < rank else column_errors
            total = 0.0
            for j in range(actor_count):
                total += weighted[j] * factors[paired_factor, j]
            linear_term[f] = multiplicity * total
            for g in range(free_count):
                weight = diagonal_precision if (f < rank) == (g < rank) else cross_precision
                precision[f, g] = (
                    state.factor_precision[f, g]
                    + multiplicity * weight * gram[paired_factor, (g + rank) % (2 * rank)]
                )
                linear_term[f] -= state.factor_precision[f, g] * factors[g, i]
        draw_normal(compute_inverse_cholesky(precision), linear_term, increment, rng)
        column_errors[:] = 0.0
        for r in range(rank):
            if not data.directed:
                increment[rank + r] = state.eigenvalues[r] * increment[r]
            for j in range(actor_count):
                errors[i, j] -= increment[r] * factors[rank + r, j]
                column_errors[j] += increment[rank + r] * factors[r, j]
        for j in range(actor_count):  # Column access is strided, so the column is updated once.
            errors[j, i] -= column_errors[j]
        errors[i, i] = 0.0
        for f in range(2 * rank):
            factors[f, i] += increment[f]
            state.factors[i, f] = factors[f, i]
        for f in range(2 * rank):
            for g in range(2 * rank):
                gram[f, g] += factors[f, i] * factors[g, i]
    if not data.directed:
        _draw_eigenvalues(state, factors, diagonal_precision, rng)
    draw_precision(
        state.factors[:, :free_count].copy(), data.wishart[1], state.factor_precision, rng
    )


@jit_helper(inline="numba")
def _draw_eigenvalues(
    state: AmeState, factors: np.ndarray, diagonal_precision: float, rng: np.random.Generator
) -> None:
    """Draw the diagonal of Λ, which has a standard normal prior. `factors` is (2 × rank, n)."""
    errors = state.errors
    actor_count = len(state.z)
    rank = len(factors) // 2
    for r in range(rank):
        gradient = -state.eigenvalues[r]
        information = 1.0
        for i in range(actor_count):
            for j in range(i):
                gradient += 2 * diagonal_precision * errors[i, j] * factors[r, i] * factors[r, j]
                information += 2 * diagonal_precision * (factors[r, i] * factors[r, j]) ** 2
        increment = gradient / information + rng.standard_normal() / np.sqrt(information)
        state.eigenvalues[r] += increment
        for i in range(actor_count):
            state.factors[i, rank + r] = state.eigenvalues[r] * factors[r, i]
            for j in range(actor_count):
                errors[i, j] -= increment * factors[r, i] * factors[r, j] * (i != j)
