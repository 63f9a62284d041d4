"""Exact maximum likelihood estimation of the joint model of ties and an attribute."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.mcmc.diagnostics import compute_rhat_and_ess
from netlab.models.estimates import make_wald_table
from netlab.models.formula.covariates import Attribute
from netlab.models.influence.joint_model import (
    BLOCK_STATISTICS,
    PARAMETERS,
    JointModel,
    compute_conditional_moments,
    count_block_dyads,
)
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import reject_undeclared_union
from netlab.numerics.newton import maximize_newton
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.fit import Fit, LikelihoodInfo
from netlab.results.run import Run
from netlab.validation import validate_float

TIE_PARAMETER_INDICES = [PARAMETERS.index(name) for name in ("theta", "beta1", "beta2")]
ALPHA1_INDEX = PARAMETERS.index("alpha1")
ALPHA2_INDEX = PARAMETERS.index("alpha2")
MIN_ATTRIBUTED_RANGE = 2  # The range of m across networks that identifies both α₁ and α₂.
SEPARATION_VARIANCE_THRESHOLD = 1e6  # A larger variance indicates an infinite estimate.


@public
def fit_joint(
    graphs: Iterable[GraphLike] | Run,
    attribute: Attribute = "attributed",
    *,
    alpha2: float | None = None,
    seed: Seed = None,
) -> Fit:
    """Fit the joint model to several independent networks by exact maximum likelihood.

    Parameters
    ----------
    graphs
        A list of networks, or a Run. The graphs of a Metropolis run are autocorrelated, so the
        standard errors use their effective sample size.
    attribute
        The name of the binary attribute.
    alpha2
        A fixed value for α₂. A single network does not identify both α₁ and α₂.

    Returns
    -------
    Fit
        `details["model"]` is the JointModel at the estimates.

    Examples
    --------
    At the estimate, the expected statistics equal the mean statistics of the graphs:

    >>> graphs = nl.JointModel(12, -1, 0, -0.1, -0.3, 0.6).sample(100, seed=1).graphs
    >>> observed = np.mean([nl.JointModel.statistics(G) for G in graphs], axis=0)
    >>> np.allclose(nl.fit_joint(graphs).details["model"].expected(), observed)
    True

    References
    ----------
    Robins and Johnston (2004), Joint social selection and social influence models for networks.
    """
    validate_unused_seed(seed)
    mcmc_run = graphs if isinstance(graphs, Run) and graphs.acceptance else None
    if mcmc_run and "ties" not in mcmc_run.acceptance:
        raise NetlabError(
            "graphs is a run with fixed ties, which does not identify the tie parameters. "
            "Use nl.alaam."
        )
    networks = _as_networks(graphs)
    for network in networks:
        reject_undeclared_union(network, "fit_joint", outcome=attribute)
    observed = np.array([JointModel.statistics(network, attribute) for network in networks])
    actor_counts = [len(network) for network in networks]
    unique_actor_counts, network_counts = np.unique(actor_counts, return_counts=True)
    attributed_range = np.ptp(observed[:, ALPHA1_INDEX])
    if alpha2 is None and attributed_range < MIN_ATTRIBUTED_RANGE:
        raise NetlabError(
            "alpha1 and alpha2 are not separately identified: the numbers of attributed actors in "
            f"graphs must differ by at least {MIN_ATTRIBUTED_RANGE}, got {attributed_range:g}. "
            "Add networks, or fix alpha2, as in alpha2=0."
        )
    labels = [name for name in PARAMETERS if name != "alpha2" or alpha2 is None]
    selection_matrix = np.eye(len(PARAMETERS))[:, [name in labels for name in PARAMETERS]]
    fixed_coefficients = np.zeros(len(PARAMETERS))
    if alpha2 is not None:
        fixed_coefficients[ALPHA2_INDEX] = validate_float("alpha2", alpha2)

    def evaluate_objective(estimates: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        coefficients = fixed_coefficients + selection_matrix @ estimates
        gradient = observed.sum(axis=0)
        information = np.zeros((len(PARAMETERS), len(PARAMETERS)))
        loglik = gradient @ coefficients
        for actor_count, network_count in zip(unique_actor_counts, network_counts, strict=True):
            log_weights, means, variances = compute_conditional_moments(actor_count, coefficients)
            probabilities = softmax(log_weights)
            deviations = means - probabilities @ means
            loglik = loglik - network_count * logsumexp(log_weights)
            gradient = gradient - network_count * probabilities @ means
            # The law of total covariance, conditioning on m.
            between_covariance = (deviations.T * probabilities) @ deviations
            within_covariance = (
                BLOCK_STATISTICS.T * (probabilities @ variances)
            ) @ BLOCK_STATISTICS
            information += network_count * (between_covariance + within_covariance)
        free_information = selection_matrix.T @ information @ selection_matrix
        return loglik, selection_matrix.T @ gradient, free_information

    initial_estimates = selection_matrix.T @ _compute_initial_estimates(
        observed, actor_counts, alpha2
    )
    estimates, loglik, covariance = maximize_newton(evaluate_objective, initial_estimates)
    if covariance is None or covariance.max() > SEPARATION_VARIANCE_THRESHOLD:
        raise NetlabError(
            f"{labels[np.abs(estimates).argmax()]} has no finite estimate. graphs must contain both "
            "tied and untied dyads in each block (neither, one or both actors attributed)."
        )
    coefficients = fixed_coefficients + selection_matrix @ estimates
    model = JointModel(max(actor_counts), *coefficients.tolist())
    variances = covariance.diagonal()
    if mcmc_run:
        ess = compute_rhat_and_ess((observed @ selection_matrix @ covariance)[None])[1]
        variances = variances * len(mcmc_run) / ess.clip(1, len(mcmc_run))
    total_statistics = pd.Series(observed.sum(axis=0))
    return Fit(
        f"Joint model of {len(networks)} networks",
        "log odds",
        make_wald_table(estimates, np.sqrt(variances), labels),
        FittedJointModel(model, float(loglik)),
        converged=mcmc_run is None or mcmc_run.mixed,
        details={"model": model, "ties": "presence"},
        likelihood_info=LikelihoodInfo.from_outcomes(len(labels), *networks, total_statistics),
    )


@dataclass(frozen=True)
class FittedJointModel:
    model: JointModel
    max_loglik: float

    def loglik(self) -> float:
        return self.max_loglik

    def predict(self) -> pd.Series:
        return self.model.expected()

    def simulate(self, rng: np.random.Generator, draw_count: int) -> list[nx.Graph]:
        return list(self.model.sample(draw_count, seed=rng).graphs)


def _as_networks(graphs: Any) -> list[Network]:
    if isinstance(graphs, Run):
        graphs = graphs.graphs
    elif isinstance(graphs, GraphLike) or not isinstance(graphs, Iterable):
        graphs = [graphs]
    networks = [as_network(G, "fit_joint", weight=None, directed=False) for G in graphs]
    if not networks or min(map(len, networks)) < 2:
        raise NetlabError(
            "graphs must be a non-empty list of networks with at least two actors each, got the "
            f"actor counts [{format_list(map(len, networks))}]."
        )
    return networks


def _compute_initial_estimates(
    observed: np.ndarray, actor_counts: list[int], alpha2: float | None
) -> np.ndarray:
    """Match the block densities, and the mean and variance of m. Newton's method diverges from 0."""
    n = max(actor_counts)
    m = observed[:, ALPHA1_INDEX]
    block_design = BLOCK_STATISTICS[:, TIE_PARAMETER_INDICES]
    tie_counts = np.linalg.solve(block_design.T, observed[:, TIE_PARAMETER_INDICES].sum(axis=0))
    dyad_counts = count_block_dyads(np.array(actor_counts), m).sum(axis=0)
    block_log_odds = np.log((tie_counts + 0.5) / (dyad_counts - tie_counts + 0.5))
    estimates = np.zeros(len(PARAMETERS))
    estimates[TIE_PARAMETER_INDICES] = np.linalg.solve(block_design, block_log_odds)
    # Choose the α's so that the log weights of m are locally those of a normal distribution.
    mode = int(np.clip(round(m.mean()), 1, n - 1))
    log_weights = compute_conditional_moments(n, estimates)[0]
    first_difference = (log_weights[mode + 1] - log_weights[mode - 1]) / 2
    second_difference = log_weights[mode + 1] - 2 * log_weights[mode] + log_weights[mode - 1]
    if alpha2 is None:
        alpha2 = -second_difference - 1 / (m.var() + 0.25)
    estimates[ALPHA2_INDEX] = alpha2
    estimates[ALPHA1_INDEX] = -first_difference - estimates[ALPHA2_INDEX] * (mode - 0.5)
    return estimates
