"""Newton–Raphson maximization of a concave log-likelihood."""

from collections.abc import Callable

import numpy as np

MAX_ITERATIONS = 40
MAX_STEP_HALVINGS = 30
MIN_INFORMATION = 1e-300  # Prevents division by zero.
STEP_TOLERANCE = 1e-7
VALUE_TOLERANCE = 1e-10  # The relative decrease that counts as rounding error.

type Objective = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


def maximize_newton(
    objective: Objective, start: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Maximize `objective` with step halving. Return the maximizer, maximum and covariance.

    `objective` returns the value, gradient and information matrix. The covariance is None if the
    iteration does not converge, as when the maximum is at infinity.
    """
    estimates = start
    value, gradient, information = objective(estimates)
    for _ in range(MAX_ITERATIONS):
        scale = np.sqrt(np.abs(information.diagonal()).clip(min=MIN_INFORMATION))
        scaled_information = information / np.outer(scale, scale)
        try:
            step = np.linalg.solve(scaled_information, gradient / scale) / scale
        except np.linalg.LinAlgError:
            break
        if (np.abs(step) <= STEP_TOLERANCE * (1 + np.abs(estimates))).all():
            return estimates, value, np.linalg.inv(scaled_information) / np.outer(scale, scale)
        for _ in range(MAX_STEP_HALVINGS):
            candidate = objective(estimates + step)
            if candidate[0] >= value - VALUE_TOLERANCE * abs(value):
                break
            step /= 2
        estimates = estimates + step
        value, gradient, information = candidate
    return estimates, value, None
