"""Logistic regression on pairs of actors."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from netlab.docstrings import public
from netlab.models.design import Design
from netlab.models.estimates import TieModel, make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.regression.dyadic_sandwich import compute_robust_errors, make_robust_table
from netlab.network.cell_layout import as_declared_network
from netlab.network.validation import GraphLike
from netlab.network.within import Within
from netlab.numerics.logistic_regression import fit_logistic_regression
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.fit import Fit, LikelihoodInfo
from netlab.validation import validate_choice


@public
def dyad_logit(
    G: GraphLike,
    formula: str,
    *,
    covariates: Covariates = None,
    standard_errors: str = "robust",
    within: Within = None,
    seed: Seed = None,
) -> Fit:
    """Fit a logistic regression on dyads: log odds of a tie = β′x.

    The estimates, the likelihood and simulations treat the pairs as independent. The default
    standard errors do not. `p2` and `ame` take the same formula and model the dependence. Unknown
    pairs are excluded.

    Parameters
    ----------
    standard_errors
        "robust" gives dyadic cluster-robust standard errors, which allow for correlation between
        pairs that share an actor. They have a jackknife (CR3) small-sample correction and are never
        smaller than the independent ones. Tests use Student's t, with one degree of freedom fewer
        than there are actors. "independent" gives the standard errors and z tests of R's `glm` and
        of the lecture, which are too small if actors differ in activity or ties are reciprocated.
    within
        The classes, villages or other groups between which no tie is possible, in any form of
        `groups`; by default those that `G` declares, or False for one network. The coefficients are
        common to the groups, and fitted to the pairs inside them. Robust standard errors then also
        allow for unequal densities, and from about ten groups they are clustered by group. With
        few groups, add `nodefactor` of the groups to estimate a covariate from inside them alone.

    Returns
    -------
    Fit
        Coefficients in log odds.

    Examples
    --------
    >>> fit = nl.dyad_logit(nl.datasets.toy_selection(), "edges + absdiff('attr1')")
    >>> fit.coefficients["estimate"].round(3).tolist(), round(fit.loglik, 3)
    ([4.139, -1.987], -10.471)

    The lecture's standard errors assume independent ties:

    >>> lecture = nl.dyad_logit(
    ...     nl.datasets.toy_selection(), "edges + absdiff('attr1')", standard_errors="independent"
    ... )
    >>> lecture.coefficients["std_error"].round(3).tolist()
    [1.655, 0.736]

    With an intercept alone, the estimate is the log odds of the density, which is 12 in 30:

    >>> baseline = nl.dyad_logit(nl.datasets.toy_selection(), "edges")
    >>> np.allclose(baseline.coefficients["estimate"], np.log(12 / 18))
    True

    References
    ----------
    Wasserman and Pattison (1996), Logit models and logistic regressions for social networks,
    Psychometrika 61. Aronow, Samii and Assenova (2015), Cluster-robust variance estimation for
    dyadic data, Political Analysis 23.
    """
    validate_unused_seed(seed)
    validate_choice("standard_errors", standard_errors, ["robust", "independent"])
    network = as_declared_network(G, within, "dyad_logit", weight=None, missing=True)
    design = Design.from_network(G, network, formula, covariates, "dyad_logit")
    estimates, loglik, covariance = fit_logistic_regression(design.X, design.y, design.labels)
    probabilities = expit(design.compute_linear_predictor(estimates))
    if standard_errors == "robust":
        fitted = probabilities[design.observed]
        robust_errors = compute_robust_errors(
            design.X, design.y - fitted, fitted * (1 - fitted), design.layout.split(design.observed)
        )
        table = make_robust_table(estimates, robust_errors, design.labels)
        note = f"The standard errors are {robust_errors.description}."
    else:
        table = make_wald_table(estimates, np.sqrt(covariance.diagonal()), design.labels)
        note = "The standard errors assume that ties are independent."
    return Fit(
        f"Logit model of {design.format_dyad_count()}",
        "log odds",
        table,
        DyadLogitModel(network, probabilities, loglik),
        notes=[note],
        details={"ties": "presence", "standard_errors": standard_errors},
        likelihood_info=replace(
            LikelihoodInfo.from_outcomes(len(estimates), network), observation_count=len(design.y)
        ),
    )


@dataclass(frozen=True, eq=False)
class DyadLogitModel(TieModel):
    probabilities: np.ndarray
    max_loglik: float

    def compute_expected_ties(self) -> np.ndarray:
        return self.probabilities

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        return rng.random(self.probabilities.shape) < self.probabilities

    def loglik(self) -> float:
        return self.max_loglik
