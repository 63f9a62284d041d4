"""Logistic regression, with checks for collinearity and separation that name the term."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netlab.errors import NetlabError, format_list
from netlab.numerics.arrays import factorize_rows
from netlab.numerics.newton import maximize_newton

ROUNDING_TOLERANCE = 1e-12  # Relative to a column's magnitude; smaller values are rounding error.
MAX_WHITENED_VARIANCE = 1e6  # A larger variance triggers the check for separation.
MIN_NORM = 1e-300  # Prevents division by zero.
RANK_TOLERANCE = 1e-8  # Relative to a column's centred norm.
MIN_COLLINEAR_COEFFICIENT = 1e-6
SEPARATION_MARGIN = 1e-3  # The mean margin at which the separating direction is normalized.
MIN_DIRECTION_FRACTION = 1e-7  # Of the separating direction's largest component.


class CollinearityError(NetlabError):
    """A term is a linear combination of other terms, so its coefficient is not identified."""


def fit_logistic_regression(
    X: np.ndarray,
    y: np.ndarray,
    labels: Sequence[str],
    outcome: str = "tie",
    offset: np.ndarray | None = None,
    trial_counts: np.ndarray | None = None,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Fit by maximum likelihood, and return the estimates, log-likelihood and covariance.

    `X` is (rows, terms), and `offset` is a fixed part of each row's log odds. With `trial_counts`,
    `y` counts each row's successes. Raises NetlabError, naming the term, if an estimate does not
    exist.
    """
    # Aggregate identical rows: most dyads have the same covariates as many others.
    row_codes = factorize_rows(X if offset is None else np.column_stack([X, offset]))
    unique_rows = find_representative_indices(row_codes)
    X = X[unique_rows]
    trials = np.bincount(row_codes, trial_counts)
    successes = np.bincount(row_codes, y)
    offsets = np.zeros(len(X)) if offset is None else offset[unique_rows]
    if not len(labels):
        failures = trials - successes
        loglik = -successes @ np.logaddexp(0, -offsets) - failures @ np.logaddexp(0, offsets)
        return np.zeros(0), float(loglik), np.zeros((0, 0))
    if not 0 < successes.sum() < trials.sum():
        require_no_separation(X[successes > 0], X[successes < trials], labels, outcome)
    row_count = max(len(X), min(int(trials.sum()), X.shape[1]))
    require_full_rank(np.resize(X, (row_count, X.shape[1])), labels)
    whitening_matrix = compute_whitening_matrix(X)
    whitened_design = X @ whitening_matrix

    def evaluate_objective(estimates: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_odds = whitened_design @ estimates + offsets
        minor_odds = np.exp(-np.abs(log_odds))
        is_positive = log_odds > 0
        major_probability = 1 / (1 + minor_odds)
        success_probability = np.where(
            is_positive, major_probability, minor_odds * major_probability
        )
        failure_probability = np.where(
            is_positive, minor_odds * major_probability, major_probability
        )
        signed_counts = np.where(is_positive, successes - trials, successes)
        loglik = signed_counts @ log_odds - trials @ np.log1p(minor_odds)
        gradient = whitened_design.T @ (
            successes * failure_probability - (trials - successes) * success_probability
        )
        information = (
            whitened_design.T * (trials * success_probability * failure_probability)
        ) @ whitened_design
        return loglik, gradient, information

    estimates, loglik, covariance = maximize_newton(
        evaluate_objective, -offsets @ whitened_design / len(X)
    )
    if covariance is None or np.abs(covariance).max() > MAX_WHITENED_VARIANCE:
        require_no_separation(X[successes > 0], X[successes < trials], labels, outcome)
    if covariance is None:
        raise NetlabError(
            f"The estimates of {format_list(labels)} did not converge, because some terms are "
            "nearly collinear. Drop one of them from the formula."
        )
    return (
        whitening_matrix @ estimates,
        float(loglik),
        whitening_matrix @ covariance @ whitening_matrix.T,
    )


def find_representative_indices(codes: np.ndarray) -> np.ndarray:
    """Return, for each code from 0, one index at which it occurs in `codes`."""
    indices = np.empty(codes.max(initial=-1) + 1, np.int64)
    indices[codes] = np.arange(len(codes))
    return indices


def compute_whitening_matrix(X: np.ndarray) -> np.ndarray:
    """Return W such that the columns of XW are orthogonal with mean square 1."""
    return np.linalg.inv(np.asarray(np.linalg.qr(X, mode="r")) / np.sqrt(len(X)))


def compute_standard_basis(
    values: np.ndarray, term_types: Sequence[Any], labels: Sequence[str]
) -> np.ndarray:
    """Return B such that `values` @ B is invariant to each covariate's location and scale.

    B maps the standardized coefficients to those of `values`. A two-valued term is recoded to 0 and
    1. Any other is residualized on the two-valued terms of its type, an interaction also on the
    main effects, and scaled to a maximum absolute value of 1.
    """
    basis = np.eye(len(labels))
    type_array = np.array(term_types)
    minimum = values.min(axis=0)
    maximum = values.max(axis=0)
    is_binary = ((values == minimum) | (values == maximum)).all(axis=0)
    for term in np.flatnonzero(is_binary & (minimum < maximum)):
        is_intercept = (type_array == type_array[term]) & (minimum == 1) & (maximum == 1)
        for intercept in np.flatnonzero(is_intercept)[:1]:
            basis[intercept, term] = -minimum[term]
        basis[:, term] /= maximum[term] - minimum[term]
    is_interaction = np.array([":" in label.removeprefix("mutual:") for label in labels])
    for term in sorted(np.flatnonzero(~is_binary), key=is_interaction.__getitem__):
        is_regressor = is_binary | (is_interaction[term] & ~is_interaction)
        centring_basis = basis[:, (type_array == type_array[term]) & is_regressor]
        centred = (
            basis[:, term]
            - centring_basis @ np.linalg.lstsq(values @ centring_basis, values[:, term])[0]
        )
        residual_scale = np.abs(values @ centred).max()
        # A collinear term is left unchanged, so that `require_full_rank` can name it.
        if residual_scale > ROUNDING_TOLERANCE * np.abs(values[:, term]).max():
            basis[:, term] = centred / residual_scale
    return basis


def require_full_rank(X: np.ndarray, labels: Sequence[str]) -> None:
    """Raise for the first column of `X` that is a linear combination of the preceding columns."""
    if len(X) < X.shape[1]:
        raise NetlabError(
            f"The model has {X.shape[1]} terms but only {len(X)} observations. Drop some terms "
            "from the formula."
        )
    scaled_design = X / np.linalg.norm(X, axis=0).clip(min=MIN_NORM)
    r_factor = np.asarray(np.linalg.qr(scaled_design, mode="r"))
    # Compare each column's residual norm with its standard deviation, which is shift-invariant.
    thresholds = np.maximum(
        RANK_TOLERANCE * np.sqrt(len(X)) * scaled_design.std(axis=0), ROUNDING_TOLERANCE
    )
    for column in np.flatnonzero(np.abs(r_factor.diagonal()) < thresholds)[:1]:
        if not X[:, column].any():
            raise NetlabError(
                f"{labels[column]} has no estimate: it is 0 for every observation. Drop the term, "
                "or exclude that category with levels=."
            )
        coefficients = np.linalg.solve(r_factor[:column, :column], r_factor[:column, column])
        collinear_labels = [
            label
            for label, coefficient in zip(labels, coefficients, strict=False)
            if abs(coefficient) > MIN_COLLINEAR_COEFFICIENT
        ]
        raise CollinearityError(
            f"{labels[column]} has no estimate: it is collinear with "
            f"{format_list(collinear_labels)}, so their coefficients are not identified. Drop one "
            "of these terms."
        )


def require_no_separation(
    success_rows: np.ndarray, failure_rows: np.ndarray, labels: Sequence[str], outcome: str = "tie"
) -> None:
    """Raise if the data have complete or quasi-complete separation, so the MLE is infinite.

    A linear program finds a direction with a non-negative product with all `success_rows` and a
    non-positive product with all `failure_rows`. Minimizing its L1 norm selects few terms.
    """
    if not len(success_rows) and not len(failure_rows):
        raise NetlabError(
            f"{labels[0]} has no estimate: no {outcome} was observed, present or absent."
        )
    if not len(success_rows) or not len(failure_rows):
        raise NetlabError(
            f"{labels[0]} has no finite estimate: the {outcome} is "
            f"{'never' if len(failure_rows) else 'always'} present."
        )
    all_rows = np.vstack([success_rows, failure_rows])
    if (all_rows == 1).all(axis=0).any():  # With an intercept, covariates can be shifted.
        shifts = all_rows.min(axis=0) * (np.ptp(all_rows, axis=0) > 0)
        success_rows = success_rows - shifts
        failure_rows = failure_rows - shifts
    rows = np.unique(np.vstack([success_rows, -failure_rows]), axis=0)
    rows = rows / np.abs(rows).max(axis=0).clip(min=MIN_NORM)
    signed_rows = np.hstack([rows, -rows])
    from scipy import optimize  # Slow to import, and rarely needed.

    solution = optimize.linprog(
        np.ones(signed_rows.shape[1]),
        -signed_rows,
        np.zeros(len(rows)),
        signed_rows.mean(axis=0)[None],
        [SEPARATION_MARGIN],
    )
    if solution.success:
        direction = np.subtract(*solution.x.reshape(2, -1))
        separating_labels = [
            label
            for label, component in zip(labels, direction, strict=True)
            if abs(component) > MIN_DIRECTION_FRACTION * np.abs(direction).max()
        ]
        reported_labels = [
            label for label in separating_labels if label != labels[0]
        ] or separating_labels
        raise NetlabError(
            f"{' with '.join(reported_labels)} has no finite estimate: for some of its values the "
            f"{outcome} is always present or always absent (separation). Drop the term, or that "
            "category with levels=."
        )
