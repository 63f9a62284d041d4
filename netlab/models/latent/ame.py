"""Hoff's additive and multiplicative effects (AME) model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.mcmc.hmc import make_hmc_settings
from netlab.mcmc.runner import Chain, Draws, SamplerSettings, average_over_draws, run_chains
from netlab.models.design import Design
from netlab.models.estimates import TieModel
from netlab.models.formula.covariates import Covariates
from netlab.models.latent.ame_gibbs_chain import AmeGibbsChain
from netlab.models.latent.ame_hmc_chain import make_probit_chain, make_probit_layout, should_use_hmc
from netlab.models.latent.ame_state import AmeData
from netlab.models.mcmc_fit import make_posterior_fit, select_random_draw, summarize_actor_effects
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.logistic_regression import (
    compute_whitening_matrix,
    fit_logistic_regression,
    require_full_rank,
)
from netlab.numerics.parallel import limit_blas_threads
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_integer


@public
@limit_blas_threads
def ame(
    G: GraphLike,
    formula: str,
    family: str = "probit",
    rank: int = 0,
    prior: str = "default",
    *,
    sender: bool = True,
    receiver: bool = True,
    reciprocity: bool = True,
    covariates: Covariates = None,
    weight: str | None = "weight",
    max_steps: int | None = None,
    seed: Seed = None,
) -> Fit:
    """Fit an additive and multiplicative effects (AME) model by MCMC.

    The model is z_ij = β′x_ij + a_i + b_j + u_i′v_j + e_ij.
    a and b are the actors' effects, and u and v their latent factors. Undirected ties have one
    effect for each actor (shown as `sender`), and u_i′Λu_j. Unknown ties are imputed.

    Parameters
    ----------
    family
        "probit", in which a tie is present when z > 0, or "normal", in which z is its value.
    rank
        The number of latent factors.
    prior
        "default" is amen 1.4.4's for probit, and ignores the units of the values for normal.
        "lecture" is amen 1.3's.
    sender
        Whether to include the sender effects a.
    receiver
        Whether to include the receiver effects b.
    reciprocity
        Whether e_ij and e_ji are correlated.

    Returns
    -------
    Fit
        It has the `actors`' effects and, with a rank, their `factors`.

    Examples
    --------
    >>> fit = nl.ame(nl.datasets.sampson(), "edges + nodematch('group')", seed=1)
    >>> fit.converged, list(fit.variances.index)
    (True, ['sender', 'covariance', 'receiver', 'reciprocity'])

    In the normal family, an expected value is the intercept plus the two actors' effects:

    >>> y = np.log(1 + nl.to_matrix(nl.datasets.baker_journals()))
    >>> fit = nl.ame(y, "edges", "normal", seed=1)
    >>> a, b = fit.actors["sender"].values, fit.actors["receiver"].values
    >>> z = fit.coefficients["estimate"]["edges"] + np.add.outer(a, b)
    >>> np.allclose(fit.predict(), z * (1 - np.eye(20)), atol=0.05)
    True

    References
    ----------
    Hoff (2021), Additive and multiplicative effects network models, Statistical Science 36.
    """
    validate_choice("family", family, ["probit", "normal"])
    validate_choice("prior", prior, ["default", "lecture"])
    probit = family == "probit"
    if probit and weight not in ("weight", None):  # A tie whose value is 0 is absent.
        G = as_network(G, "ame", weight=weight, missing=True)
    design = Design.from_formula(
        G,
        formula,
        covariates,
        "ame",
        weight=None if probit else weight,
        negative=not probit,
        undeclared_union=False,
    )
    network = design.network
    term_count = len(design.terms)
    actor_count = len(network)
    rank = validate_integer("rank", rank, 0, min(20, len(network) - 1))
    if probit:
        # This also raises if a term has no finite estimate.
        initial_coefficients = fit_logistic_regression(design.X, design.y, design.labels)[0]
    else:
        require_full_rank(design.X, design.labels)
        if not np.ptp(design.y):
            raise NetlabError(
                "family='normal' requires tie values that vary, but every pair of `G` has the "
                f"same value, {design.y[0]:g}. Check `weight`."
            )
    # The outcomes are standardised for sampling, except with prior="lecture".
    outcome_mean, outcome_scale = (
        (0.0, 1.0) if probit or prior == "lecture" else (design.y.mean(), design.y.std())
    )
    has_effect = [sender, receiver] if network.directed else [sender and receiver]
    loading = (np.eye(2) if network.directed else np.ones((2, 1)))[:, np.flatnonzero(has_effect)]
    data = _make_ame_data(
        design,
        (design.outcomes - outcome_mean) / outcome_scale,
        probit,
        rank,
        prior,
        loading,
        reciprocity,
    )
    has_variance = {
        "sender": has_effect[0],
        "covariance": loading.shape[1] == 2,
        "receiver": network.directed and receiver,
        "reciprocity": data.reciprocal,
        "residual": not probit,
    }
    monitored = {
        "coefficients": design.labels,
        "variances": [name for name in has_variance if has_variance[name]],
    }
    coefficient_offset = outcome_mean * (np.array(design.labels) == "edges")
    step_cost = actor_count**2 * (8.0 + term_count + 2 * rank) + 5_000
    # A few minutes at any network size.
    default_max_steps = int(np.clip(5e9 / actor_count**2, 5_000, 200_000))
    settings = SamplerSettings(
        *((1_000, 10) if probit or rank else (200, 2)), step_cost, default_max_steps
    )

    def predict_probabilities(draws: Draws) -> np.ndarray:
        """Return the probability of each tie or, in the normal family, of an above-average value."""
        expected = AmeModel(network, design, probit, draws).predict().to_numpy()
        return expected if probit else special.ndtr((expected - design.y.mean()) / design.y.std())

    make_chain: Callable[[np.random.Generator], Chain]
    make_chain = partial(AmeGibbsChain, data, rank, coefficient_offset, design.basis, outcome_scale)
    if probit and should_use_hmc(data, (design.X @ initial_coefficients)[design.y == 0].max()):
        whitening_matrix = compute_whitening_matrix(design.X @ design.basis)
        dyads = make_probit_layout(data, rank, whitening_matrix)
        make_chain = partial(make_probit_chain, data, dyads, rank, whitening_matrix, design.basis)
        settings = make_hmc_settings(dyads)
    sample = run_chains(
        make_chain,
        monitored,
        settings,
        make_rng(seed),
        max_steps,
        predict_probabilities if rank else None,
    )
    fitted_model = AmeModel(network, design, probit, sample.subsample_draws())
    return make_posterior_fit(
        sample,
        f"AME model of {actor_count} actors, rank {rank}",
        "probit" if probit else "linear",
        fitted_model,
        network.tie_type,
        details={"rank": rank},
        actors=summarize_actor_effects(sample, network.index),
        factors=fitted_model.compute_factor_table(rank) if rank else None,
    )


def _make_ame_data(
    design: Design,
    y: np.ndarray,
    probit: bool,
    rank: int,
    prior: str,
    loading: np.ndarray,
    reciprocity: bool,
) -> AmeData:
    actor_count = len(y)
    directed = design.network.directed
    x = design.standardize_terms(design.build_term_matrices())
    flat_covariates = x.reshape(len(x), -1)
    observed_mask = ~np.isnan(y)
    gram = flat_covariates @ flat_covariates.T
    observed_count = observed_mask.sum()
    if prior == "lecture":
        precision = gram / actor_count**2
        wishart = np.array([[1.0, 3], [1, rank + 2]])
    else:
        covariance = np.linalg.inv(
            gram / observed_count + np.diag(gram.diagonal()) / observed_count**2
        )
        edges = design.labels.index("edges")
        covariance[edges, edges] += np.sqrt(observed_count) - observed_count / actor_count**2
        precision = np.linalg.inv(covariance)
        # Scale the prior of the actor effects to the residuals of the covariates.
        coefficients = np.linalg.lstsq(x[:, design.observed].T, y[design.observed])[0] * (
            not probit
        )
        wishart = _compute_wishart_priors(y - np.tensordot(coefficients, x, 1), probit, rank)
    # A single effect, or an undirected u, gets the marginal of the two-sided prior.
    wishart[:, 1] -= [2 - loading.shape[1], 0 if directed or prior == "lecture" else rank]
    x = x * (1 - np.eye(actor_count))
    flat_covariates = x.reshape(len(x), -1)
    flat_transposed = x.transpose(0, 2, 1).reshape(len(x), -1)
    return AmeData(
        y=_as_c_array(y),
        x=_as_c_array(x),
        margins=_as_c_array(np.stack([x.sum(axis=2), x.sum(axis=1)], axis=2)),
        products=_as_c_array(
            [flat_covariates @ flat_covariates.T, flat_covariates @ flat_transposed.T]
        ),
        loading=_as_c_array(loading),
        prior_precision=_as_c_array(precision),
        wishart=_as_c_array(wishart),
        probit=probit,
        directed=directed,
        reciprocal=bool(reciprocity and directed),
    )


def _as_c_array(values: Any) -> np.ndarray:
    return np.array(values, float, order="C")


def _compute_wishart_priors(y: np.ndarray, probit: bool, rank: int) -> np.ndarray:
    """Return the inverse Wishart scale and degrees of freedom, for the effects and for the factors.

    The priors are centred on the variance of the row and column means. They are stronger for a
    sparse binary network, which has little information about each actor.
    """
    observed_mask = ~np.isnan(y) | np.eye(len(y), dtype=bool)
    mean = np.nanmean(y)
    intercept = special.ndtri(mean) if probit else 0
    deviations = np.nan_to_num(y - mean) * (
        np.sqrt(2 * np.pi) * np.exp(intercept**2 / 2) if probit else 1
    )
    row_means, column_means = (
        deviations.sum(axis=axis) / observed_mask.sum(axis=axis) for axis in (1, 0)
    )
    variance = max((row_means.var(ddof=1) + column_means.var(ddof=1)) / 2, 0.1 / len(y))
    probability = special.ndtr(intercept + np.add.outer(row_means, column_means))
    prior_strength = 0.25 / (probability * (1 - probability)).mean() if probit else 1
    degrees_of_freedom = np.round(np.array([4, 2 * rank + 2]) * prior_strength)
    return np.column_stack([degrees_of_freedom * variance, degrees_of_freedom])


@dataclass(frozen=True, eq=False)
class AmeModel(TieModel):
    """A fitted AME model. `draws` has the blocks that `make_ame_draws` returns."""

    design: Design
    probit: bool
    draws: Draws

    def _compute_latent_mean(self, draws: Draws) -> np.ndarray:
        """Return E[z] for each draw, of shape (draws, n, n)."""
        u, v = np.split(draws["factors"], 2, axis=2)
        a = draws["senders"][..., None]
        b = draws["receivers"][..., None]
        ones = np.ones_like(a)
        z = np.concatenate([a, ones, u], axis=2) @ np.concatenate([ones, b, v], axis=2).mT
        return self.design.add_linear_predictor(z, draws["coefficients"])

    def _compute_posterior_mean(
        self, link: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> np.ndarray:
        cell_count = self.design.outcomes.size
        return average_over_draws(
            lambda draws: link(self._compute_latent_mean(draws)).sum(axis=0), self.draws, cell_count
        )

    def compute_factor_table(self, rank: int) -> pd.DataFrame:
        """Return the truncated SVD of the posterior mean of u′v. Rotation leaves u and v unidentified."""
        u, v = np.split(self.draws["factors"], 2, axis=2)
        left, singular_values, right = np.linalg.svd(np.tensordot(u, v, ([0, 2], [0, 2])) / len(u))
        table = np.hstack(
            [side[:, :rank] * np.sqrt(singular_values[:rank]) for side in (left, right.T)]
        )
        names = [f"{side} {index + 1}" for side in ("sender", "receiver") for index in range(rank)]
        return mark_actor_index(pd.DataFrame(table, self.network.index, names))

    def compute_expected_ties(self) -> np.ndarray:
        return self._compute_posterior_mean(special.ndtr if self.probit else np.asarray)

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        draw = select_random_draw(self.draws, rng)
        rho = draw["reciprocity"]
        variance = draw["residual"]
        errors = rng.normal(0, np.sqrt(variance), self.design.outcomes.shape)
        z = (
            self._compute_latent_mean(draw)[0]
            + np.triu(errors)
            + np.tril(rho * errors.T + np.sqrt(1 - rho**2) * errors, -1)
        )
        return z > 0 if self.probit else z

    def loglik(self) -> float:
        """Return the log-likelihood at the posterior means of E[z], ρ and σ²."""
        mean = self._compute_posterior_mean()
        y = self.design.outcomes
        rho = self.draws["reciprocity"].mean()
        variance = self.draws["residual"].mean()
        complete_dyads = self.design.observed & self.design.observed.T
        upper_dyads = np.triu(complete_dyads)
        single_ties = self.design.observed & ~complete_dyads
        if self.probit:
            signs = 2 * y - 1
            h = (signs * mean)[upper_dyads]
            k = (signs * mean).T[upper_dyads]
            r = rho * (signs * signs.T)[upper_dyads]
            return float(
                np.log(_compute_bivariate_normal_cdf(h, k, r)).sum()
                + special.log_ndtr((signs * mean)[single_ties]).sum()
            )
        errors = y - mean
        conditional_errors = (errors.T - rho * errors)[upper_dyads]
        error_blocks = [
            (errors[upper_dyads | single_ties], variance),
            (conditional_errors, variance * (1 - rho**2)),
        ]
        return float(
            sum(-(e @ e / v + len(e) * np.log(2 * np.pi * v)) / 2 for e, v in error_blocks)
        )


def _compute_bivariate_normal_cdf(h: np.ndarray, k: np.ndarray, r: np.ndarray) -> np.ndarray:
    """Return P(X < h, Y < k) for standard normals with correlation `r`, by Owen's T function."""
    h = np.where(h == 0, 1e-12, h)
    k = np.where(k == 0, 1e-12, k)
    root = np.sqrt(1 - r**2)
    owen = special.owens_t(h, (k - r * h) / (h * root)) + special.owens_t(
        k, (h - r * k) / (k * root)
    )
    return ((special.ndtr(h) + special.ndtr(k) - (h * k < 0)) / 2 - owen).clip(min=1e-300)
