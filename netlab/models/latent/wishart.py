"""The inverse Wishart prior on the covariance of actors' random effects, for HMC samplers.

The covariance is integrated out of the density, and drawn afterwards from its conditional posterior.
"""

import numpy as np

from netlab.numerics.jit import jit_helper
from netlab.numerics.small_linalg import compute_inverse_cholesky, multiply_transposed


@jit_helper
def compute_marginal_log_prior(
    values: np.ndarray,
    gradient: np.ndarray,
    actor_count: int,
    stride: int,
    width: int,
    prior: np.ndarray,
) -> float:
    """Return the log prior of the first `width` of each actor's `stride` values, and set its gradient.

    `prior` starts with the scale and the degrees of freedom of the inverse Wishart distribution.
    """
    scale = prior[0]
    posterior_df = prior[1] + actor_count
    scatter = np.zeros((width, width))
    for row in range(width):
        for column in range(row + 1):
            product = scale if row == column else 0.0
            for actor in range(actor_count):
                product += values[actor * stride + row] * values[actor * stride + column]
            scatter[row, column] = product
    root = compute_inverse_cholesky(scatter)
    inverse = multiply_transposed(root, root)
    log_prior = 0.0
    for row in range(width):
        log_prior += posterior_df * np.log(root[row, row])
        for actor in range(actor_count):
            product = 0.0
            for column in range(width):
                product += inverse[row, column] * values[actor * stride + column]
            gradient[actor * stride + row] = -posterior_df * product
    return log_prior


def draw_covariances(
    effects: np.ndarray, prior: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw a covariance given each (actors, width) matrix in `effects`, by Bartlett's decomposition."""
    draw_count, actor_count, width = effects.shape
    scatter = prior[0] * np.eye(width) + effects.mT @ effects
    posterior_df = prior[1] + actor_count
    diagonal = np.sqrt(rng.chisquare(posterior_df - np.arange(width), (draw_count, width)))
    bartlett = np.tril(rng.normal(size=scatter.shape), -1) + diagonal[:, None] * np.eye(width)
    factor = np.linalg.solve(bartlett, np.linalg.cholesky(scatter).mT)
    return factor.mT @ factor
