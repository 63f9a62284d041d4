"""The p2 model: p1 with covariates and random actor effects."""

from functools import partial

import numpy as np

from netlab.docstrings import public
from netlab.mcmc.dyad_layout import DyadLayout
from netlab.mcmc.hmc import HamiltonianChain, make_hmc_settings
from netlab.mcmc.runner import run_chains
from netlab.models.design import Design, require_directed
from netlab.models.formula.covariates import Covariates
from netlab.models.formula.registry import ChangeSpec
from netlab.models.latent.dyad_states import DyadStateModel
from netlab.models.latent.p2_density import (
    compute_p2_log_density,
    draw_p2_initial_position,
    make_p2_draws,
)
from netlab.models.mcmc_fit import make_posterior_fit, summarize_actor_effects
from netlab.network.validation import GraphLike
from netlab.numerics.logistic_regression import compute_whitening_matrix, fit_logistic_regression
from netlab.numerics.parallel import limit_blas_threads
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit

VARIANCE_LABELS = ["sender", "covariance", "receiver"]


@public
@limit_blas_threads
def p2(
    G: GraphLike,
    formula: str = "edges + mutual",
    *,
    covariates: Covariates = None,
    max_steps: int | None = None,
    seed: Seed = None,
) -> Fit:
    """Fit the p2 model by MCMC: p1 with covariates and random effects (a_i, b_i) ~ N(0, Σ).

    Terms of pairs act on the density, `nodeocov` and `nodeofactor` on senders, `nodeicov` and
    `nodeifactor` on receivers, and `mutual:term` on reciprocity. p2 always has `mutual`, so it is
    added after `edges` if the formula lacks it. Unknown ties are summed over.

    The priors are those of R's dyads: N(0, 10²) for edges and mutual, N(0, (10 / sd x)²) for a
    slope, and inverse Wishart(I, 3) for Σ.

    Returns
    -------
    Fit
        Its `variances` hold Σ, and its `actors` the effects.

    Examples
    --------
    The likelihood of a pair is the weight of its state over that of all four states:

    >>> y = nl.to_matrix(nl.datasets.sampson()).to_numpy()
    >>> fit = nl.p2(y, "edges + mutual", seed=1)
    >>> theta, rho = fit.coefficients["estimate"]
    >>> eta = theta + np.add.outer(fit.actors["sender"].values, fit.actors["receiver"].values)
    >>> all_four = 1 + np.exp(eta) + np.exp(eta.T) + np.exp(eta + eta.T + rho)
    >>> by_pair = y * eta + y.T * eta.T + rho * y * y.T - np.log(all_four)
    >>> print(fit.converged, abs(np.triu(by_pair, 1).sum() - fit.loglik) < 0.5)
    True True

    References
    ----------
    van Duijn, Snijders and Zijlstra (2004), p2: a random effects model with covariates for directed
    graphs, Statistica Neerlandica 58.
    """
    design = Design.from_formula(
        G, formula, covariates, "p2", allow_mutual=True, weight=None, undeclared_union=False
    )
    network = design.network
    actor_count = len(design.network)
    require_directed(network, "p2", "nl.ame")
    if "mutual" not in design.labels:
        terms = list(design.terms.items())
        insert_index = design.labels.index("edges") + 1
        design = Design(
            network,
            dict([*terms[:insert_index], ("mutual", ChangeSpec("mutual")), *terms[insert_index:]]),
        )
    standardized_X = design.X @ design.basis
    initial_coefficients = fit_logistic_regression(standardized_X, design.y, design.labels)[0]
    whitening_matrix = compute_whitening_matrix(standardized_X)
    dyads = make_p2_layout(design, whitening_matrix)
    make_draws = partial(make_p2_draws, design.basis @ whitening_matrix)

    def make_chain(rng: np.random.Generator) -> HamiltonianChain:
        position = draw_p2_initial_position(
            np.linalg.solve(whitening_matrix, initial_coefficients), actor_count, rng
        )
        return HamiltonianChain(
            compute_p2_log_density,
            dyads,
            position,
            len(position) - 2 * actor_count,
            make_draws,
            rng,
        )

    monitored = {"coefficients": design.labels, "variances": VARIANCE_LABELS}
    sample = run_chains(make_chain, monitored, make_hmc_settings(dyads), make_rng(seed), max_steps)
    model = DyadStateModel(network, design, sample.subsample_draws())
    actors = summarize_actor_effects(sample, network.index)
    return make_posterior_fit(
        sample, f"p2 model of {actor_count} actors", "log odds", model, "presence", actors=actors
    )


def make_p2_layout(design: Design, whitening_matrix: np.ndarray) -> DyadLayout:
    """Build the layout. `whitening_matrix` maps sampled coefficients to the standard basis."""
    dyad_terms, mutual_terms = (
        design.standardize_terms(design.build_term_matrices(kind)) for kind in ("dyad", "mutual")
    )
    std = (dyad_terms + mutual_terms)[:, design.observed].std(axis=1)
    precision = np.diag((np.where(std == 0, 1, std) / 10) ** 2)
    y = design.outcomes
    outcomes = np.array([y != 1, y.T != 1, y != 0, y.T != 0])
    predictor_terms = [dyad_terms, dyad_terms.mT, mutual_terms]
    return DyadLayout.from_matrices(
        outcomes,
        y == 1,
        predictor_terms,
        whitening_matrix,
        whitening_matrix.T @ precision @ whitening_matrix,
        np.zeros(0),
    )
