"""The importance sampling approximation to the log-likelihood (Geyer and Thompson 1992)."""

import numpy as np

from netlab.numerics.newton import maximize_newton


def compute_weighted_moments(
    statistics: np.ndarray, shift: np.ndarray, log_weights: np.ndarray | float = 0.0
) -> tuple[float, np.ndarray, np.ndarray]:
    """Reweight the rows of `statistics` for a `shift` in the coefficients.

    Returns the log of the total importance weight, the weighted mean and the weighted covariance.
    """
    shifted_log_weights = log_weights + statistics @ shift
    max_log_weight = shifted_log_weights.max()
    weights = np.exp(shifted_log_weights - max_log_weight)
    total_weight = weights.sum()
    mean = weights @ statistics / total_weight
    centred = statistics - mean
    covariance = (centred.T * weights) @ centred / total_weight
    return max_log_weight + np.log(total_weight), mean, covariance


def maximize_likelihood_ratio(
    differences: np.ndarray,
    log_weights: np.ndarray | float = 0.0,
    imputed: np.ndarray | None = None,
) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Find the coefficient shift at which `differences`, simulated minus observed, have mean 0.

    With missing dyads, their mean must instead equal that of `imputed`, the same differences from
    the conditional chain. Returns the shift, the maximum and the covariance, as `maximize_newton`.
    """
    conditional = 0 * differences[:1] if imputed is None or not imputed.any() else imputed

    def evaluate_objective(shift: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_total, mean, covariance = compute_weighted_moments(differences, shift, log_weights)
        conditional_log_total, conditional_mean, conditional_covariance = compute_weighted_moments(
            conditional, shift
        )
        return (
            conditional_log_total - log_total,
            conditional_mean - mean,
            covariance - conditional_covariance,
        )

    return maximize_newton(evaluate_objective, np.zeros(differences.shape[1]))
