"""Linear algebra and random draws for small matrices, for use in kernels.

At these sizes, explicit loops run and compile much faster than calls to LAPACK.
"""

import numpy as np

from netlab.numerics.jit import jit_helper


@jit_helper
def compute_inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """Return R, the inverse of the lower Cholesky factor of `matrix` (d, d), so that R′R = matrix⁻¹."""
    dimension = len(matrix)
    lower = np.zeros((dimension, dimension))
    inverse_factor = np.zeros((dimension, dimension))
    for row in range(dimension):
        for column in range(row + 1):
            residual = matrix[row, column]
            for k in range(column):
                residual -= lower[row, k] * lower[column, k]
            lower[row, column] = (
                np.sqrt(residual) if row == column else residual / lower[column, column]
            )
        inverse_factor[row, row] = 1 / lower[row, row]
        for column in range(row):
            for k in range(column, row):
                inverse_factor[row, column] -= (
                    lower[row, k] * inverse_factor[k, column] / lower[row, row]
                )
    return inverse_factor


@jit_helper
def multiply_transposed(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left.T @ right`, for shapes (n, p) and (n, q)."""
    product = np.zeros((left.shape[1], right.shape[1]))
    for k in range(len(left)):
        for row in range(left.shape[1]):
            for column in range(right.shape[1]):
                product[row, column] += left[k, row] * right[k, column]
    return product


@jit_helper(inline="numba")
def draw_normal(
    inverse_factor: np.ndarray, linear_term: np.ndarray, out: np.ndarray, rng: np.random.Generator
) -> None:
    """Draw `out` (d) from N(Q⁻¹ linear_term, Q⁻¹), given `compute_inverse_cholesky(Q)` (d, d)."""
    for k in range(len(inverse_factor)):
        out[k] = 0.0
    for row in range(len(inverse_factor)):
        whitened_draw = rng.standard_normal()
        for k in range(row + 1):
            whitened_draw += inverse_factor[row, k] * linear_term[k]
        for k in range(row + 1):
            out[k] += inverse_factor[row, k] * whitened_draw


@jit_helper
def draw_precision(
    values: np.ndarray, prior: np.ndarray, out: np.ndarray, rng: np.random.Generator
) -> None:
    """Draw `out` (d, d) from the Wishart posterior of a precision, by Bartlett's decomposition.

    `values` (n, d) has mean zero. `prior` holds the diagonal of the inverse scale matrix, and the
    degrees of freedom.
    """
    dimension = len(out)
    scatter_matrix = multiply_transposed(values, values)
    bartlett = np.zeros((dimension, dimension))
    for row in range(dimension):
        scatter_matrix[row, row] += prior[0]
        bartlett[row, row] = np.sqrt(2 * rng.standard_gamma((prior[1] + len(values) - row) / 2))
        for column in range(row):
            bartlett[row, column] = rng.standard_normal()
    precision_factor = multiply_transposed(bartlett, compute_inverse_cholesky(scatter_matrix))
    precision = multiply_transposed(precision_factor, precision_factor)
    for row in range(dimension):
        for column in range(dimension):
            out[row, column] = precision[row, column]


@jit_helper
def draw_truncated_normal(lower_bound: float, rng: np.random.Generator) -> float:
    """Draw a standard normal above `lower_bound`, by rejection sampling.

    A non-negative bound uses the exponential proposal of Robert (1995).
    """
    rate = (lower_bound + np.sqrt(lower_bound * lower_bound + 4)) / 2
    while True:
        if lower_bound < 0:
            draw = rng.standard_normal()
            if draw > lower_bound:
                return draw
        else:
            draw = lower_bound + rng.standard_exponential() / rate
            if (draw - rate) ** 2 < 2 * rng.standard_exponential():
                return draw
