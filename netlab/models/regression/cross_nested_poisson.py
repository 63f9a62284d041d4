"""Poisson regression on dyads, with crossed random effects of senders and receivers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.design import Design, require_directed
from netlab.models.estimates import Z95, TieModel, make_effects_table, make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.regression.laplace import LaplaceApproximation
from netlab.network.validation import GraphLike
from netlab.numerics.logistic_regression import (
    compute_whitening_matrix,
    require_full_rank,
    require_no_separation,
)
from netlab.numerics.parallel import limit_blas_threads
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.fit import ESTIMATE_COLUMNS, Fit, LikelihoodInfo


@public
@limit_blas_threads
def cross_nested_poisson(
    G: GraphLike,
    formula: str,
    *,
    covariates: Covariates = None,
    weight: str | None = "weight",
    seed: Seed = None,
) -> Fit:
    """Fit a Poisson regression with crossed random effects of senders and receivers.

    The model is log E[count from i to j] = β′x + a_i + b_j, with independent normal a and b.

    The effects are integrated out by Laplace's approximation, as in lme4's `glmer`. Unknown pairs
    are excluded.

    Real counts are often overdispersed or reciprocated, or have correlated sender and receiver
    effects. Where the data show one of these, the coefficients' standard errors include a sandwich
    correction.

    Parameters
    ----------
    weight
        The attribute that holds the counts.

    Returns
    -------
    Fit
        It has the `actors`' effects. `details["dispersion"]` is near 1 if the counts vary as
        Poisson counts should.

    Examples
    --------
    >>> fit = nl.cross_nested_poisson(nl.datasets.teachers("help"), "edges")
    >>> a, b = fit.actors["sender"].values, fit.actors["receiver"].values
    >>> rates = np.exp(fit.coefficients["estimate"]["edges"] + np.add.outer(a, b))
    >>> np.allclose(fit.predict(), rates * (1 - np.eye(len(a))))
    True

    References
    ----------
    Frank (2009), Quasi-ties: directing resources to members of a collective, American Behavioral
    Scientist 52.
    """
    validate_unused_seed(seed)
    design = Design.from_formula(
        G, formula, covariates, "cross_nested_poisson", weight=weight, undeclared_union=False
    )
    network = design.network
    X = design.X
    y = design.y
    term_count = len(design.terms)
    require_directed(network, "cross_nested_poisson", "nl.ame")
    is_fractional = y != y.round()
    if is_fractional.any():
        dyad = np.argwhere(design.observed)[is_fractional.argmax()]
        sender, receiver = network.get_actor_names(dyad)
        raise NetlabError(
            f"The tie values of `G` must be integer counts, got {y[is_fractional][0]:g} from "
            f"{sender!r} to {receiver!r}. Use nl.ame with family='normal'."
        )
    require_full_rank(X, design.labels)
    if np.linalg.matrix_rank(X[y > 0] @ design.basis, rtol=1e-7) < term_count:
        require_no_separation(X[y > 0], X, design.labels)
    whitening_matrix = compute_whitening_matrix(X)
    laplace = LaplaceApproximation(X @ whitening_matrix, y, design.observed)
    parameters, loglik, covariance, converged = laplace.maximize_likelihood()
    estimates = whitening_matrix @ parameters[:term_count]
    effects = parameters[term_count:, None] * laplace.scores.reshape(2, -1)
    rates = np.exp(
        design.compute_linear_predictor(estimates) + np.add.outer(effects[0], effects[1])
    )
    fitted_rates = rates[design.observed]
    dispersion = float(
        ((y - fitted_rates) ** 2 / fitted_rates).sum()
        / max(len(y) - term_count - laplace.effective_parameter_count, 1)
    )
    excess, causes = laplace.compute_excess_covariance(fitted_rates, parameters[term_count:])
    errors = np.sqrt(
        np.abs(
            (
                whitening_matrix @ covariance[:term_count, :term_count] @ whitening_matrix.T
            ).diagonal()
        )
        + (whitening_matrix @ excess @ whitening_matrix.T).diagonal().clip(min=0)
    )
    effect_errors = np.abs(parameters[term_count:, None]) * np.sqrt(
        laplace.score_covariance.diagonal().reshape(2, -1)
    )
    return Fit(
        f"Cross-nested Poisson model of {len(y):,} pairs",
        "log rate",
        make_wald_table(estimates, errors, design.labels),
        PoissonModel(network, rates, loglik),
        _make_variance_table(
            np.abs(parameters[term_count:]), np.sqrt(np.abs(covariance.diagonal()[term_count:]))
        ),
        converged,
        notes=[f"The coefficients' standard errors allow for {cause}." for cause in causes],
        details={"dispersion": dispersion, "ties": network.tie_type},
        likelihood_info=LikelihoodInfo.from_outcomes(term_count + 2, network),
        actors=make_effects_table(effects, effect_errors, network.index),
    )


@dataclass(frozen=True, eq=False)
class PoissonModel(TieModel):
    rates: np.ndarray
    max_loglik: float

    def compute_expected_ties(self) -> np.ndarray:
        return self.rates

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        return rng.poisson(self.rates)

    def loglik(self) -> float:
        return self.max_loglik


def _make_variance_table(stds: np.ndarray, errors: np.ndarray) -> pd.DataFrame:
    """Convert `stds` to variances. The interval is on the log scale, unless it includes 0."""
    excludes_zero = stds > 2 * errors
    ratio = np.exp(Z95 * errors / np.maximum(stds, 2 * errors))
    lower = excludes_zero * stds / ratio
    upper = np.where(excludes_zero, stds * ratio, stds + Z95 * errors)
    columns = np.column_stack([stds**2, 2 * stds * errors, lower**2, upper**2])
    return pd.DataFrame(columns, ["sender", "receiver"], ESTIMATE_COLUMNS)
