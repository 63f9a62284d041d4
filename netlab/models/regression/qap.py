"""Multiple regression QAP, with permutation tests by double semi-partialling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.models.design import Design
from netlab.models.estimates import TieModel, make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.regression.dyad_logit import DyadLogitModel
from netlab.models.regression.dyadic_sandwich import compute_robust_errors, make_robust_table
from netlab.models.regression.qap_permutation import (
    RegressionResult,
    run_grouped_permutation_test,
    run_permutation_test,
)
from netlab.network.cell_layout import as_declared_network
from netlab.network.validation import GraphLike
from netlab.network.within import Within
from netlab.numerics.logistic_regression import (
    compute_whitening_matrix,
    fit_logistic_regression,
    require_full_rank,
)
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_integer

RELATIVE_TOLERANCE = 1e-18  # A smaller fraction of a sum of squares is rounding error.
SIGNIFICANCE_LEVEL = 0.05


@public
def qap(
    G: GraphLike,
    formula: str,
    *,
    covariates: Covariates = None,
    family: str = "linear",
    permutations: int = 2_000,
    weight: str | None = "weight",
    within: Within = None,
    seed: Seed = None,
) -> Fit:
    """Fit a QAP regression (MRQAP), and test each covariate by permuting its rows and columns.

    Pairs that share an actor are not independent, so the classical p-values are too small. A
    permutation of the actors preserves that dependence. The test permutes a covariate's residuals on
    the other covariates (double semi-partialling), and compares t statistics, or score statistics in
    a logistic model. Each standard error is the classical one, times the ratio of the estimate's
    standard deviation when actors are permuted to that when single pairs are.

    Isolates count, and components do not matter. Unknown pairs are excluded, and non-respondents are
    permuted among themselves. The intercept cannot be permuted: its test uses a standard error that
    allows for pairs with an actor in common.

    Parameters
    ----------
    family
        "linear" explains the ties' values, which may be negative, and "logistic" their presence.
    permutations
        The number of permutations for each term.
    within
        The classes, villages or other groups between which no tie is possible, in any form of
        `groups`; by default those that `G` declares, or False for one network. The estimates then
        pool the pairs inside groups, with the robust standard errors of `dyad_logit`. Actors are
        permuted inside groups, so a p-value tests the association there. A term that does not vary
        inside groups gets a t test.

    Returns
    -------
    Fit
        Its `coefficients` have a two-sided `p_value`. A linear fit has `details["r_squared"]`.

    Examples
    --------
    >>> business, marriage = nl.datasets.florentine("business"), nl.datasets.florentine("marriage")
    >>> fit = nl.qap(business, "edges + edgecov('m')", covariates={"m": marriage}, seed=1)
    >>> y, x, pairs = nl.to_matrix(business).values, nl.to_matrix(marriage).values, np.tri(16) == 0
    >>> np.allclose(fit.coefficients["estimate"], np.polyfit(x[pairs], y[pairs], 1)[::-1])
    True
    >>> orders = [np.random.default_rng(seed).permutation(16) for seed in range(500)]
    >>> shuffled = [np.polyfit(x[order][:, order][pairs], y[pairs], 1)[0] for order in orders]
    >>> slope, p = fit.coefficients.loc["edgecov.m", ["estimate", "p_value"]]
    >>> print(np.mean(np.abs(shuffled) >= slope - 1e-9) < 0.01, p < 0.01)
    True True

    References
    ----------
    Dekker, Krackhardt and Snijders (2007), Sensitivity of MRQAP tests to collinearity and
    autocorrelation conditions, Psychometrika 72.
    """
    validate_choice("family", family, ["linear", "logistic"])
    permutation_count = validate_integer("permutations", permutations, 19, 1_000_000)
    rng = make_rng(seed)
    is_linear = family == "linear"
    network = as_declared_network(
        G, within, "qap", weight=weight if is_linear else None, negative=is_linear, missing=True
    )
    design = Design.from_network(G, network, formula, covariates, "qap")
    labels = design.labels
    dyad_count = len(design.y)
    if not dyad_count:
        raise NetlabError(
            "qap requires observed pairs, but every pair of `G` is unknown (NaN) or joins two "
            "groups. Check the missing-value codes and `within`."
        )
    check_limit("qap", Quantity.OPERATIONS, permutation_count * dyad_count * len(labels))
    fit_regression = _fit_least_squares if is_linear else _fit_logit
    full_fit = fit_regression(design.X, design.y, labels)

    reduced_fits = (
        (
            index,
            fit_regression(
                np.delete(design.X, index, axis=1), design.y, labels[:index] + labels[index + 1 :]
            ),
        )
        for index, label in enumerate(labels)
        if label != "edges"
    )
    details: dict[str, Any] = {"ties": network.tie_type, "permutations": permutation_count}
    if not design.layout.is_grouped:
        table, notes = _test_terms(design, full_fit, reduced_fits, permutation_count, rng)
    else:
        details["observations"] = dyad_count
        table, notes = _test_terms_inside_groups(
            design, full_fit, reduced_fits, permutation_count, rng
        )

    expected = design.compute_linear_predictor(full_fit.estimates)
    if is_linear:
        details["r_squared"] = r_squared = float(1 - full_fit.residuals.var() / design.y.var())
        notes.append(f"R squared: {r_squared:.3f}.")
        model: QapLinearModel | DyadLogitModel = QapLinearModel(
            network, expected, float(full_fit.residuals.std()), full_fit.loglik
        )
        scale = "tie values" if network.valued else "probability of a tie"
    else:
        model = DyadLogitModel(network, expit(expected), full_fit.loglik)
        scale = "log odds"
    title = f"{family.capitalize()} QAP regression of {design.format_dyad_count()}"
    return Fit(title, scale, table.drop(columns="z"), model, notes=notes, details=details)


def _test_terms(
    design: Design,
    full_fit: RegressionResult,
    reduced_fits: Iterator[tuple[int, RegressionResult]],
    permutation_count: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the coefficient table of one network, and its notes."""
    labels = design.labels
    errors = full_fit.errors.copy()
    intercept_index = labels.index("edges")
    errors[intercept_index] = _compute_intercept_error(design, full_fit, intercept_index)
    p_values = {}
    if errors[intercept_index] == 0:  # In a perfect fit, a p-value would depend on rounding error.
        p_values["edges"] = np.nan
    for index, reduced_fit in reduced_fits:
        p_values[labels[index]], inflation = run_permutation_test(
            design, index, reduced_fit, full_fit, permutation_count, rng
        )
        errors[index] *= inflation
    table = make_wald_table(full_fit.estimates, errors, labels, df=len(design.network) - 1)
    table.loc[list(p_values), "p_value"] = list(p_values.values())
    note = (
        f"p_value is two-sided, from {permutation_count:,} shuffles of the actors (but for edges)."
    )
    return table, [note]


def _test_terms_inside_groups(
    design: Design,
    full_fit: RegressionResult,
    reduced_fits: Iterator[tuple[int, RegressionResult]],
    permutation_count: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the coefficient table of several networks, and its notes."""
    groups = design.split_by_group()
    observed_masks = [group.observed for group in groups]
    robust_errors = compute_robust_errors(
        design.X, full_fit.residuals, full_fit.weights, observed_masks, full_fit.dispersion
    )
    table = make_robust_table(full_fit.estimates, robust_errors, design.labels)
    # In a perfect fit, a t test would depend on rounding error.
    table["p_value"] = table["p_value"].where(robust_errors.errors > 0)
    unpermuted_labels = design.labels
    reversed_labels = []
    for index, reduced_fit in reduced_fits:
        result = run_grouped_permutation_test(groups, index, reduced_fit, permutation_count, rng)
        if result is None:
            continue
        p_value, sign = result
        label = design.labels[index]
        table.loc[label, "p_value"] = p_value
        unpermuted_labels.remove(label)
        if p_value <= SIGNIFICANCE_LEVEL and sign * full_fit.estimates[index] < 0:
            reversed_labels.append(label)
    notes = [
        f"p_value is two-sided, from {permutation_count:,} permutations of the actors inside each "
        f"group (but for {', '.join(unpermuted_labels)}).",
        f"The standard errors are {robust_errors.description}.",
    ]
    if reversed_labels:
        notes.append(
            f"Inside groups, the association with {format_list(reversed_labels)} has the opposite "
            "sign to the estimate, which also reflects the differences between groups."
        )
    return table, notes


def _fit_least_squares(X: np.ndarray, y: np.ndarray, labels: list[str]) -> RegressionResult:
    require_full_rank(X, labels)
    if not np.ptp(y):
        raise NetlabError(
            f"qap requires tie values that vary, but every pair of `G` has the same value, {y[0]:g}."
        )
    if len(y) == len(labels):
        raise NetlabError(
            f"`formula` must have fewer terms than the {len(y)} observed pairs, got {len(labels)}. "
            "Remove a term."
        )
    whitening_matrix = compute_whitening_matrix(X)
    whitened_X = X @ whitening_matrix
    whitened_estimates = np.linalg.lstsq(whitened_X, y)[0]
    residuals = y - whitened_X @ whitened_estimates
    residuals *= residuals @ residuals > RELATIVE_TOLERANCE * len(y) * y.var()
    sum_of_squares = residuals @ residuals
    dispersion = sum_of_squares / (len(y) - len(labels))
    errors = np.sqrt((whitening_matrix**2).sum(axis=1) / len(y) * dispersion)
    loglik = (
        -len(y) / 2 * (np.log(2 * np.pi * sum_of_squares / len(y)) + 1)
        if sum_of_squares
        else np.inf
    )
    return RegressionResult(
        whitening_matrix @ whitened_estimates,
        errors,
        residuals,
        np.ones(len(y)),
        dispersion,
        float(loglik),
    )


def _fit_logit(X: np.ndarray, y: np.ndarray, labels: list[str]) -> RegressionResult:
    estimates, loglik, covariance = fit_logistic_regression(X, y, labels)
    probability = expit(X @ estimates)
    errors = np.sqrt(covariance.diagonal())
    return RegressionResult(
        estimates, errors, y - probability, probability * (1 - probability), 1.0, loglik
    )


def _compute_intercept_error(design: Design, full_fit: RegressionResult, term_index: int) -> float:
    """Return the intercept's dyadic cluster-robust standard error, from the influence values."""
    whitening_matrix = compute_whitening_matrix(design.X * np.sqrt(full_fit.weights)[:, None])
    influence_values = (
        (design.X @ whitening_matrix)
        @ whitening_matrix[term_index]
        * full_fit.residuals
        / len(design.y)
    )
    dyad_influence = np.zeros(design.observed.shape)
    dyad_influence[design.observed] = influence_values
    dyad_influence += dyad_influence.T
    dyad_variance = (dyad_influence**2).sum() / 2
    actor_variance = (dyad_influence.sum(axis=1) ** 2).sum()
    variance = max(actor_variance - dyad_variance, dyad_variance)
    return (
        float(np.sqrt(variance))
        if variance > RELATIVE_TOLERANCE * (influence_values @ influence_values)
        else 0.0
    )


@dataclass(frozen=True, eq=False)
class QapLinearModel(TieModel):
    """A fitted linear model: each dyad's value is its mean plus an independent normal error."""

    means: np.ndarray
    residual_std: float
    max_loglik: float

    def compute_expected_ties(self) -> np.ndarray:
        return self.means

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(self.means, self.residual_std)

    def loglik(self) -> float:
        return self.max_loglik
