"""QAP's permutation tests by double semi-partialling, in one network or inside groups.

No permutation needs a refit. The statistic is the inner product of the permuted covariate with the
residuals of the reduced fit, divided by the norm of its component orthogonal to that fit's
covariates.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from netlab.models.design import Design
from netlab.models.regression.qap_kernel import compute_permuted_sums
from netlab.network.ordering import order_by_name
from netlab.numerics.logistic_regression import (
    RANK_TOLERANCE,
    ROUNDING_TOLERANCE,
    compute_whitening_matrix,
)
from netlab.progress import make_progress_bar

MIN_NORM_FRACTION = 1e-12  # Of the observed sum of squares: the floor of a permuted one.
TIE_TOLERANCE = 1e-9  # Statistics within this relative distance are equal.
MIN_WEIGHT = 1e-12  # Prevents division by zero where a fitted probability rounds to 0 or 1.


class RegressionResult(NamedTuple):
    estimates: np.ndarray
    errors: np.ndarray  # Standard errors that assume independent dyads.
    residuals: np.ndarray
    weights: np.ndarray  # Each pair's variance, divided by `dispersion`.
    dispersion: float
    loglik: float


def run_permutation_test(
    design: Design,
    term_index: int,
    reduced_fit: RegressionResult,
    full_fit: RegressionResult,
    permutation_count: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Return a term's p-value in one network, and the inflation factor of its standard error."""
    other_X = np.delete(design.X, term_index, axis=1)
    whitening_matrix = compute_whitening_matrix(other_X)
    partial_coefficients = (
        whitening_matrix @ np.linalg.lstsq(other_X @ whitening_matrix, design.X[:, term_index])[0]
    )
    residualized_covariate = design.compute_linear_predictor(
        np.insert(-partial_coefficients, term_index, 1)
    )
    sqrt_weights = np.sqrt(reduced_fit.weights)[:, None]
    nuisance_basis = sqrt_weights * np.linalg.qr(sqrt_weights * (other_X @ whitening_matrix))[0]
    targets = [reduced_fit.residuals, full_fit.residuals, *nuisance_basis.T]
    with make_progress_bar("Permuting", total=permutation_count) as bar:
        sums = _permute_covariate(
            design,
            residualized_covariate,
            reduced_fit.weights,
            targets,
            permutation_count,
            rng,
            bar.update,
        )
    sum_of_squares, reduced_products, full_products = sums[:, :3].T
    residual_norms = _compute_norms(
        sum_of_squares - (sums[:, 3:] ** 2).sum(axis=1), sum_of_squares[0]
    )
    independent_error = np.sqrt(full_fit.residuals @ full_fit.residuals / reduced_fit.weights.sum())
    permutation_error = np.sqrt(np.mean((full_products / residual_norms)[1:] ** 2))
    p_value = _compute_p_value(reduced_products / residual_norms)
    return p_value, permutation_error / (independent_error or 1)


def run_grouped_permutation_test(
    groups: Sequence[Design],
    term_index: int,
    reduced_fit: RegressionResult,
    permutation_count: int,
    rng: np.random.Generator,
) -> tuple[float, float] | None:
    """Return a term's p-value and the sign of its association inside groups, if it varies there.

    The other terms, the intercept among them, are partialled out in each group separately. With
    common coefficients, groups that differ in density would leave the other terms in the residuals.
    The inner products and the squared norms are then summed over the groups.
    """
    row_offsets = np.cumsum([len(group.X) for group in groups[:-1]])
    products = np.zeros(1 + permutation_count)
    squared_norms = np.zeros(1 + permutation_count)
    with make_progress_bar("Permuting", total=permutation_count * len(groups)) as bar:
        for group, residuals, weights in zip(
            groups,
            np.split(reduced_fit.residuals, row_offsets),
            np.split(reduced_fit.weights.clip(min=MIN_WEIGHT), row_offsets),
            strict=True,
        ):
            partialled = _partial_out_other_terms(group, term_index)
            if partialled is None:
                bar.update(permutation_count)
                continue
            covariate, other_X = partialled
            sqrt_weights = np.sqrt(weights)[:, None]
            nuisance_basis = sqrt_weights * np.linalg.qr(sqrt_weights * other_X)[0]
            projected = residuals - nuisance_basis @ ((residuals / weights) @ nuisance_basis)
            projected *= np.linalg.norm(projected) > RANK_TOLERANCE * np.linalg.norm(residuals)
            targets = [projected, *nuisance_basis.T]
            sums = _permute_covariate(
                group, covariate, weights, targets, permutation_count, rng, bar.update
            )
            products += sums[:, 1]
            squared_norms += sums[:, 0] - (sums[:, 2:] ** 2).sum(axis=1)
    if not squared_norms[0]:
        return None
    p_value = _compute_p_value(products / _compute_norms(squared_norms, squared_norms[0]))
    return p_value, float(np.sign(products[0]))


def _partial_out_other_terms(
    group: Design, term_index: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a term's residuals on the others, as a matrix, and an orthogonal basis of the others.

    In one group, terms may be constant or collinear. Returns None if no residual remains.
    """
    if not len(group.X):
        return None
    means = group.X.mean(axis=0)
    centred = group.X - means
    scales = np.linalg.norm(centred, axis=0)
    is_varying = scales > ROUNDING_TOLERANCE * np.linalg.norm(group.X, axis=0)
    if not is_varying[term_index]:
        return None
    is_other = is_varying & (np.arange(len(means)) != term_index)
    left, singular_values, right = np.linalg.svd(
        centred[:, is_other] / scales[is_other], full_matrices=False
    )
    rank = np.count_nonzero(singular_values > RANK_TOLERANCE)
    projections = centred[:, term_index] @ left[:, :rank]
    coefficients = np.zeros(len(means))
    coefficients[is_other] = (
        -(projections / singular_values[:rank]) @ right[:rank] / scales[is_other]
    )
    coefficients[term_index] = 1
    if np.linalg.norm(centred @ coefficients) <= RANK_TOLERANCE * scales[term_index]:
        return None
    covariate = group.compute_linear_predictor(coefficients) - means @ coefficients
    return covariate, np.column_stack([np.ones(len(centred)), left[:, :rank]])


def _permute_covariate(
    design: Design,
    covariate: np.ndarray,
    weights: np.ndarray,
    targets: Sequence[np.ndarray],
    permutation_count: int,
    rng: np.random.Generator,
    report_progress: Callable[[int], Any],
) -> np.ndarray:
    """Call `compute_permuted_sums`, permuting non-respondents among themselves.

    `covariate` is a matrix. `weights` and each of `targets` have a value for each observed dyad.
    """
    network = design.network
    order = order_by_name(network.actors)
    ordered_covariate = np.ascontiguousarray(covariate[np.ix_(order, order)])
    np.fill_diagonal(ordered_covariate, 0)
    missing_mask = network.missing_mask
    alter_count = len(network) - 1
    strata = (missing_mask.sum(axis=1) > alter_count / 2) + 2 * (
        missing_mask.sum(axis=0) > alter_count / 2
    )
    return compute_permuted_sums(
        ordered_covariate,
        _as_matrix(design, weights, order),
        np.stack([_as_matrix(design, target, order) for target in targets], axis=1),
        strata[order],
        network.directed,
        permutation_count,
        rng,
        report_progress,
    )


def _compute_norms(squared_norms: np.ndarray, observed_sum_of_squares: float) -> np.ndarray:
    return np.sqrt(np.maximum(squared_norms, MIN_NORM_FRACTION * observed_sum_of_squares))


def _compute_p_value(statistics: np.ndarray) -> float:
    """Return the two-sided p-value of the first of `statistics`."""
    magnitudes = np.abs(statistics)
    threshold = magnitudes[0] * (1 - TIE_TOLERANCE) - TIE_TOLERANCE * magnitudes.max()
    return float(np.mean(magnitudes >= threshold))


def _as_matrix(design: Design, values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Scatter `values`, one per observed dyad, into a zero matrix with the actors in `order`."""
    matrix = np.zeros(design.observed.shape)
    matrix[design.observed] = values
    matrix = matrix if design.network.directed else matrix + matrix.T
    return np.ascontiguousarray(matrix[np.ix_(order, order)])
