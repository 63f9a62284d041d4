"""A power transform of skewed tie values, so that a few large ties do not dominate a partition."""

from dataclasses import replace

import numpy as np

from netlab.network.core import Network
from netlab.numerics.arrays import round_significant

# Coefficients of variation.
MODERATE_SKEW_THRESHOLD = 0.5  # That of ratings from 1 to 5.
SEVERE_SKEW_THRESHOLD = 2**0.5  # The effective number of ties is then a third of their count.
THRESHOLD_TOLERANCE = 1e-9
BISECTION_ITERATIONS = 12


def apply_power_transform(network: Network, threshold: float) -> tuple[Network, float]:
    """Return the network with its values raised to a power, and that power.

    The power is 1 unless the coefficient of variation exceeds `threshold`. Then bisection finds the
    power that reduces it to MODERATE_SKEW_THRESHOLD. The order of the values is preserved.
    """
    scaled_values = np.abs(network.ties.data) / network.max_abs_weight
    if (
        not network.valued
        or _compute_variation_coefficient(scaled_values) <= threshold + THRESHOLD_TOLERANCE
    ):
        return network, 1.0
    lower = 0.0
    upper = 1.0
    for _ in range(BISECTION_ITERATIONS):
        midpoint = (lower + upper) / 2
        if _compute_variation_coefficient(scaled_values**midpoint) > MODERATE_SKEW_THRESHOLD:
            upper = midpoint
        else:
            lower = midpoint
    ties = network.ties.copy()
    ties.data = np.sign(ties.data) * round_significant(scaled_values) ** upper
    return replace(network, ties=ties), upper


def make_power_details(power: float) -> dict[str, float]:
    """Return the entry of a result's `details` that reports the transform, if there was one."""
    return {} if power == 1 else {"skewed_values_raised_to": round(power, 2)}


def _compute_variation_coefficient(values: np.ndarray) -> float:
    return float(values.std() / values.mean())
