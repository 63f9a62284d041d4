"""Cluster-robust standard errors for a regression on pairs of actors, in one network or several."""

from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np
import pandas as pd

from netlab.models.estimates import make_wald_table
from netlab.numerics.logistic_regression import compute_whitening_matrix

LEVERAGE_TOLERANCE = 1e-8  # A leverage within this distance of 1 is treated as 1.
MIN_CLUSTER_COUNT = 10  # With fewer groups, clustering by group leaves too few degrees of freedom.
VALUES_PER_BATCH = 2**15  # Actors are processed in batches of about this many covariate values.


class DyadRows(NamedTuple):
    """One group's observed dyads: the True cells of the square `observed_mask`, in row-major order."""

    X: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray
    observed_mask: np.ndarray


class RobustErrors(NamedTuple):
    errors: np.ndarray
    df: np.ndarray  # Each term's degrees of freedom for Student's t.
    description: str


def make_robust_table(
    estimates: np.ndarray, robust_errors: RobustErrors, labels: Sequence[str]
) -> pd.DataFrame:
    """Return Wald intervals and t tests, each with its term's degrees of freedom."""
    errors, term_df, _ = robust_errors
    tables = {df: make_wald_table(estimates, errors, labels, df) for df in set(term_df)}
    rows = [tables[df].to_numpy()[index] for index, df in enumerate(term_df)]
    return pd.DataFrame(rows, list(labels), tables[term_df[0]].columns)


def compute_robust_errors(
    X: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    observed_masks: Sequence[np.ndarray],
    dispersion: float = 1.0,
) -> RobustErrors:
    """Return sandwich standard errors for the dyads of one or more groups.

    The rows of `X`, `residuals` and `weights` correspond to the True cells of each group's square
    mask in turn, in row-major order. An outcome's variance is its weight times `dispersion`. The
    cost is linear in the number of dyads.

    Groups differ in density, which correlates all of a group's dyads. With many groups the variance
    is therefore clustered by group (CR3), and bounded below by the dyadic variance. With few, it is
    the sum of two parts, from the groups' mean residuals and from the deviations from those means,
    and the degrees of freedom are Satterthwaite's. A term that varies only inside groups then keeps
    its power, and one that varies between them is judged by the number of groups.
    """
    # The information matrix is the identity in this basis, whatever the units of X.
    basis = compute_whitening_matrix(X * np.sqrt(weights)[:, None]) / np.sqrt(len(X))
    masks = [mask for mask in observed_masks if mask.any()]
    dyad_counts = np.array([mask.sum() for mask in masks])
    parts = (np.split(values, dyad_counts.cumsum()[:-1]) for values in (X, residuals, weights))
    groups = list(starmap(DyadRows, zip(*parts, masks, strict=True)))
    actor_df = sum(int((mask | mask.T).any(axis=0).sum()) for mask in masks) - 1

    caveat = ""
    if len(groups) == 1:
        variance = _compute_dyadic_variance(groups, basis, dispersion)
        df = np.full(len(basis), actor_df)
        method = "dyadic cluster-robust"
    # Kish's effective count is the number of groups if they are of equal size, and otherwise less.
    elif dyad_counts.sum() ** 2 >= MIN_CLUSTER_COUNT * (dyad_counts @ dyad_counts):
        variance = np.maximum(
            _compute_dyadic_variance(groups, basis, dispersion),
            _compute_group_clustered_variance(groups, basis),
        )
        df = np.full(len(basis), len(groups) - 1)
        method = "clustered by group"
    else:
        between_variance, between_df = _compute_between_variance(groups, basis)
        centred_groups = list(map(_centre_residuals, groups))
        variance = between_variance + _compute_dyadic_variance(centred_groups, basis, dispersion)
        between_fraction = between_variance / np.where(variance > 0, variance, 1)
        df = 1 / (between_fraction**2 / max(between_df, 1) + (1 - between_fraction) ** 2 / actor_df)
        method = "dyadic cluster-robust, and allow for the groups' unequal densities"
        if between_df < LEVERAGE_TOLERANCE * len(groups):
            caveat = (
                ". The terms fit each group's density exactly, so a term that is constant in a "
                "group only compares these groups, and does not show why they differ"
            )
    df_range = " to ".join(dict.fromkeys(f"{bound:,.0f}" for bound in (df.min(), df.max())))
    return RobustErrors(np.sqrt(variance), df, f"{method} (t tests, {df_range} df){caveat}")


def _compute_dyadic_variance(
    groups: Sequence[DyadRows], basis: np.ndarray, dispersion: float
) -> np.ndarray:
    """Return the variances that allow correlation between dyads with a common actor.

    This is the estimator of Aronow, Samii and Assenova (2015): the variance clustered by actor,
    minus the variance clustered by unordered pair, which the first term counts twice. It is biased
    downwards with few actors and can be negative, so two corrections are applied. Each actor's
    score is adjusted for leverage (CR3, the one-step jackknife), and each variance is bounded below
    by the pair-clustered variance and by the model-based variance.
    """
    actor_variance = np.zeros(len(basis))
    pair_variance = np.zeros(len(basis))
    for X, residuals, weights, observed_mask in groups:
        actor_count = len(observed_mask)
        row_indices = np.zeros(observed_mask.shape, np.intp)
        row_indices[observed_mask] = np.arange(len(X))
        batch_size = max(VALUES_PER_BATCH // (2 * actor_count * len(basis)), 1)
        for start in range(0, actor_count, batch_size):
            actors = slice(start, start + batch_size)
            # Both have shape (batch_size, 2 × actor_count): outgoing dyads, then incoming dyads.
            rows = np.hstack([row_indices[actors], row_indices.T[actors]])
            is_observed = np.hstack([observed_mask[actors], observed_mask.T[actors]])
            covariates = (X[rows] @ basis) * is_observed[..., None]
            scores = covariates * residuals[rows, None]
            pair_scores = scores[:, :actor_count] + scores[:, actor_count:]
            leverages = (covariates * weights[rows, None]).mT @ covariates
            steps = _adjust_for_leverage(pair_scores.sum(axis=1), leverages)
            actor_variance += ((steps @ basis.T) ** 2).sum(axis=0)
            pair_variance += ((pair_scores @ basis.T) ** 2).sum(axis=(0, 1)) / 2
    model_variance = dispersion * (basis**2).sum(axis=1)
    return np.max([actor_variance - pair_variance, pair_variance, model_variance], axis=0)


def _compute_group_clustered_variance(groups: Sequence[DyadRows], basis: np.ndarray) -> np.ndarray:
    variance = np.zeros(len(basis))
    for X, residuals, weights, _ in groups:
        covariates = X @ basis
        leverage = (covariates.T * weights) @ covariates
        variance += (basis @ _adjust_for_leverage(residuals @ covariates, leverage)) ** 2
    return variance


def _compute_between_variance(
    groups: Sequence[DyadRows], basis: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return the HC3 variances from the groups' means, and their residual degrees of freedom."""
    total_weights = np.array([group.weights.sum() for group in groups])
    total_residuals = np.array([group.residuals.sum() for group in groups])
    means = np.array([group.weights @ group.X for group in groups]) @ basis / total_weights[:, None]
    residual_fractions = 1 - total_weights * (means**2).sum(axis=1)  # 1 minus the leverages.
    # A group with its own intercept has leverage 1 and residual 0, and contributes 0.
    divisors = np.where(residual_fractions > LEVERAGE_TOLERANCE, residual_fractions, np.inf)
    variance = (total_residuals / divisors) ** 2 @ (means @ basis.T) ** 2
    return variance, float(residual_fractions.sum())


def _centre_residuals(group: DyadRows) -> DyadRows:
    shift = group.residuals.sum() / group.weights.sum()
    return group._replace(residuals=group.residuals - shift * group.weights)


def _adjust_for_leverage(score: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    """Return (I − `leverage`)⁺ `score`: the one-step change in the estimate without a cluster.

    The shapes are (..., terms) and (..., terms, terms). A direction that only this cluster
    identifies has leverage 1 and score 0, and contributes 0.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(leverage)
    divisors = np.where(eigenvalues < 1 - LEVERAGE_TOLERANCE, 1 - eigenvalues, np.inf)
    return np.matvec(eigenvectors, np.vecmat(score, eigenvectors) / divisors)
