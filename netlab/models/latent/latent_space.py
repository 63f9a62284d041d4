"""The latent space model: the log odds of a tie decrease with the distance between two actors."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.spatial.distance import cdist
from scipy.special import expit

from netlab.clustering.mds_kernel import compute_classical_mds, rotate_to_principal_axes
from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.mcmc.dyad_layout import DyadLayout
from netlab.mcmc.hmc import make_hmc_settings
from netlab.mcmc.runner import Draws, average_over_draws, run_chains
from netlab.models.design import Design
from netlab.models.estimates import TieModel, compute_bernoulli_loglik, make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.latent.dyad_states import (
    compute_state_log_weights,
    compute_states_loglik,
    find_compatible_states,
)
from netlab.models.latent.latent_space_density import make_distance_layout, make_latent_space_chain
from netlab.models.latent.latent_space_modes import (
    find_initial_modes,
    find_local_mode,
    find_mode_with_restarts,
)
from netlab.models.latent.p2 import VARIANCE_LABELS
from netlab.models.mcmc_fit import make_posterior_fit, select_random_draw, summarize_actor_effects
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike
from netlab.numerics.logistic_regression import compute_whitening_matrix, fit_logistic_regression
from netlab.numerics.parallel import limit_blas_threads
from netlab.numerics.shortest_paths import compute_capped_distances, label_components
from netlab.randomness import Seed, make_rng
from netlab.results.display import format_count
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_integer

# Beyond these bounds, the maximum likelihood estimate is treated as infinite.
MAX_POSITION_RANGE = 100
MIN_NEGATIVE_LOGLIK = 1e-2


@public
@limit_blas_threads
def latent_space(
    G: GraphLike,
    formula: str = "edges",
    dimensions: int = 2,
    *,
    method: str = "posterior",
    actor_effects: bool | None = None,
    covariates: Covariates = None,
    max_steps: int | None = None,
    seed: Seed = None,
) -> Fit:
    """Fit a latent space model: log odds of a tie = β′x − |z_i − z_j|, for actor positions z.

    If the formula has a covariate, the log odds also include random sender and receiver effects,
    a_i + b_j. Without them, unequal activity would be mistaken for an effect of the covariate.
    A directed model is then `p2` minus the distance: its `reciprocity` is p2's `mutual`, a log odds
    ratio. An undirected network has one effect for each actor (shown as `sender`).

    The posterior has latentnet's priors: β ~ N(0, 9 / mean x²) and z ~ N(0, σ²I), with σ² scaled
    inverse χ² (scale n^(2/d) / 8, on √n degrees of freedom). The actor effects have `p2`'s prior,
    and the reciprocity has N(0, 9). Unknown pairs are excluded.

    Parameters
    ----------
    dimensions
        The number of dimensions of the space.
    method
        "posterior", or "mle" for maximum likelihood with random restarts. That overestimates the
        distances, and needs a connected network. It has no actor effects, so do not test a
        covariate with it.
    actor_effects
        Whether to include a, b and the reciprocity. By default they are included if the formula has
        any term besides `edges`. False gives the model of the lecture and of latentnet's
        `euclidean`. They need `method="posterior"`.

    Returns
    -------
    Fit
        Its `positions`, with the estimated β, best approximate the probabilities of
        `predict()`. Only their distances mean anything. `loglik` is that of this β and these
        positions. With actor effects, `actors` holds their posterior means, and the positions are
        fitted to the probability of a tie given that the reverse tie is absent.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.sampson()).to_numpy()
    >>> fit = nl.latent_space(y, method="mle", seed=1)
    >>> z = fit.positions.to_numpy()
    >>> log_odds = fit.coefficients["estimate"]["edges"] - np.linalg.norm(z[:, None] - z, axis=2)
    >>> by_pair = (y * log_odds - np.log(1 + np.exp(log_odds))) * (1 - np.eye(18))
    >>> print(round(by_pair.sum(), 2), round(fit.loglik, 2))
    -66.02 -66.02

    References
    ----------
    Hoff, Raftery and Handcock (2002), Latent space approaches to social network analysis, JASA 97.
    Krivitsky, Handcock, Raftery and Hoff (2009), Representing degree distributions, clustering, and
    homophily in social networks with latent cluster random effects models, Social Networks 31.
    """
    validate_choice("method", method, ["posterior", "mle"])
    validate_choice("actor_effects", actor_effects, [None, True, False])
    if actor_effects and method == "mle":
        raise NetlabError(
            "actor_effects=True needs method='posterior', got method='mle': maximum likelihood "
            "cannot fit the random effects. Remove one of the two arguments."
        )
    design = Design.from_formula(
        G, formula, covariates, "latent_space", weight=None, undeclared_union=False
    )
    network = design.network
    rng = make_rng(seed)
    actor_count = len(network)
    term_count = len(design.terms)
    dimensions = validate_integer("dimensions", dimensions, maximum=min(10, actor_count - 1))
    # This raises if a term has no finite estimate.
    fit_logistic_regression(design.X, design.y, design.labels)
    whitening_matrix = compute_whitening_matrix(design.X @ design.basis)
    coefficient_transform = design.basis @ whitening_matrix
    geodesics = compute_capped_distances(network.to_symmetric_adjacency().sign())
    intercept = np.zeros(term_count)
    intercept[design.labels.index("edges")] = 1
    initial_position = np.concatenate(
        [
            np.linalg.solve(whitening_matrix, intercept),
            1.5 * compute_classical_mds(geodesics, dimensions).ravel(),
        ]
    )
    title = f"Latent space model of {actor_count} actors in {format_count(dimensions, 'dimension')}"
    if method == "mle":
        return _fit_maximum_likelihood(
            design,
            make_latent_space_layout(design, whitening_matrix, dimensions, False),
            coefficient_transform,
            initial_position,
            rng,
            title,
        )
    dyads = make_latent_space_layout(design, whitening_matrix, dimensions, True)
    # The search is faster without the effects, which the warm-up then adds.
    modes = find_initial_modes(dyads, initial_position, rng)
    variance_labels = ["positions"]
    if actor_effects is None:
        actor_effects = term_count > 1
    if actor_effects:
        dyads = make_latent_space_layout(
            design, whitening_matrix, dimensions, True, 2 if network.directed else 1
        )
        variance_labels += [*VARIANCE_LABELS, "reciprocity"] if network.directed else ["sender"]
        title += ", with actor effects"
    sample = run_chains(
        partial(make_latent_space_chain, dyads, iter(modes), coefficient_transform),
        {"coefficients": design.labels, "variances": variance_labels},
        make_hmc_settings(dyads),
        rng,
        max_steps,
        lambda draws: LatentSpaceModel(
            network, design, draws, draws["coefficients"][0]
        ).compute_expected_ties(),
    )
    model = LatentSpaceModel(
        network, design, sample.subsample_draws(), sample.pool_chains("coefficients").mean(axis=0)
    )
    positions = _make_positions_table(design, model.positions)
    actors = summarize_actor_effects(sample, network.index) if actor_effects else None
    return make_posterior_fit(
        sample, title, "log odds", model, "presence", positions=positions, actors=actors
    )


@dataclass(frozen=True, eq=False)
class LatentSpaceModel(TieModel):
    """A fitted latent space model. `estimates` are the posterior means of the coefficients.

    `draws` has `coefficients`, `positions` and, with actor effects, `senders` and `receivers` (and
    `reciprocity` if directed).
    """

    design: Design
    draws: Draws
    estimates: np.ndarray

    def _compute_log_odds(self, draws: Draws) -> np.ndarray:
        """Return the log odds for each draw, of shape (draws, n, n)."""
        predictor = np.array([-cdist(positions, positions) for positions in draws["positions"]])
        if "senders" in draws:
            predictor += draws["senders"][:, :, None]
            predictor += draws["receivers"][:, None, :]
        return self.design.add_linear_predictor(predictor, draws["coefficients"])

    def _compute_mean_predictor(self) -> np.ndarray:
        """The posterior mean of the log odds, without the distances."""
        predictor = self.design.compute_linear_predictor(self.estimates)
        if "senders" in self.draws:
            predictor += self.draws["senders"].mean(axis=0)[:, None]
            predictor += self.draws["receivers"].mean(axis=0)
        return predictor

    def _sum_probabilities(self, draws: Draws) -> np.ndarray:
        """Sum each tie's marginal probability over the draws."""
        probabilities = expit(self._compute_log_odds(draws))
        if "reciprocity" in draws:
            # Summing over the reverse tie multiplies the odds by this factor.
            odds_factors = 1 + probabilities.mT * np.expm1(draws["reciprocity"])[:, None, None]
            weights = probabilities * odds_factors
            probabilities = weights / (weights + 1 - probabilities)
        return probabilities.sum(axis=0)

    def compute_expected_ties(self) -> np.ndarray:
        return average_over_draws(self._sum_probabilities, self.draws, self.design.outcomes.size)

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        noise = rng.logistic(size=self.design.outcomes.shape)
        parameters = select_random_draw(self.draws, rng)
        log_odds = self._compute_log_odds(parameters)[0]
        if "reciprocity" not in parameters:
            return noise < log_odds
        # Draw each tie above the diagonal marginally, then its reverse conditionally.
        upper_ties = np.triu(expit(noise) < self._sum_probabilities(parameters), 1)
        return upper_ties | np.tril(noise < log_odds + parameters["reciprocity"] * upper_ties.T, -1)

    @cached_property
    def positions(self) -> np.ndarray:
        """The positions with minimum Kullback–Leibler divergence from the expected ties.

        The posterior mean is biased towards the origin, because it averages over an actor's modes
        (Shortreed, Handcock and Hoff 2006).
        """
        position_draws = self.draws["positions"]
        if len(position_draws) == 1:
            return position_draws[0]
        draws = {name: values for name, values in self.draws.items() if name != "reciprocity"}
        probabilities = average_over_draws(
            self._sum_probabilities, draws, self.design.outcomes.size
        )
        return _compute_minimum_kl_positions(
            probabilities,
            self._compute_mean_predictor(),
            position_draws[:: max(len(position_draws) // 4, 1)],
        )

    def loglik(self) -> float:
        log_odds = self._compute_mean_predictor() - cdist(self.positions, self.positions)
        if "reciprocity" in self.draws:
            weights = compute_state_log_weights(log_odds, self.draws["reciprocity"].mean())
            return compute_states_loglik(weights, find_compatible_states(self.design.outcomes))
        return compute_bernoulli_loglik(self.design.y, log_odds[self.design.observed])


@limit_blas_threads
def _compute_minimum_kl_positions(
    probabilities: np.ndarray, predictor: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Maximise the likelihood with `probabilities` as outcomes, then rescale to match their sum."""
    off_diagonal = ~np.eye(len(probabilities), dtype=bool)
    no_prior = np.eye(1), np.zeros((1, 1)), np.array([starts.shape[2], 0, 1])
    dyads = make_distance_layout(
        probabilities * off_diagonal, 1.0 * off_diagonal, predictor[None], *no_prior
    )
    best_mode = min(
        (find_local_mode(dyads, np.append(1.0, start), 1e-6, fixed_count=1) for start in starts),
        key=lambda result: result.fun,
    )
    positions = best_mode.x[1:].reshape(starts.shape[1:])
    distances = cdist(positions, positions)[off_diagonal]

    def compute_excess_ties(scale: float) -> float:
        return float(
            (expit(predictor[off_diagonal] - scale * distances) - probabilities[off_diagonal]).sum()
        )

    scale = (
        optimize.brentq(compute_excess_ties, 0.5, 2)
        if compute_excess_ties(0.5) > 0 > compute_excess_ties(2)
        else 1
    )
    return rotate_to_principal_axes(scale * positions)


def _make_positions_table(design: Design, positions: np.ndarray) -> pd.DataFrame:
    names = [f"dimension {index + 1}" for index in range(positions.shape[1])]
    return mark_actor_index(pd.DataFrame(positions, design.network.index, names))


def make_latent_space_layout(
    design: Design,
    whitening_matrix: np.ndarray,
    dimensions: int,
    has_prior: bool,
    effect_count: int = 0,
) -> DyadLayout:
    """Build the layout. `whitening_matrix` maps sampled coefficients to the standard basis."""
    actor_count = len(design.network)
    term_matrices = design.standardize_terms(design.build_term_matrices())
    mean_squares = (term_matrices[:, design.observed] ** 2).mean(axis=1)
    degrees_of_freedom = np.sqrt(actor_count) * has_prior
    return make_distance_layout(
        np.nan_to_num(design.outcomes) * design.observed,
        1.0 * design.observed,
        term_matrices,
        whitening_matrix,
        whitening_matrix.T @ np.diag(mean_squares / 9) @ whitening_matrix * has_prior,
        np.array(
            [
                dimensions,
                degrees_of_freedom,
                degrees_of_freedom * actor_count ** (2 / dimensions) / 8,
            ]
        ),
        effect_count,
    )


def _fit_maximum_likelihood(
    design: Design,
    dyads: DyadLayout,
    coefficient_transform: np.ndarray,
    initial_position: np.ndarray,
    rng: np.random.Generator,
    title: str,
) -> Fit:
    network = design.network
    term_count = len(design.terms)
    check_limit(Operation.LATENT_SPACE_MLE, Quantity.ACTORS, len(network))
    components = label_components(network.ties)
    if components.any():
        is_outside = components != np.bincount(components).argmax()
        disconnected_actors = network.get_actor_names(np.flatnonzero(is_outside))
        raise NetlabError(
            f"method='mle' requires a connected network, but {format_list(disconnected_actors)} cannot "
            "reach the largest component, so the estimated distance is infinite. "
            "Use method='posterior'."
        )
    start_count = int(np.clip(200_000 // len(network) ** 2, 20, 100))
    best_mode = find_local_mode(
        dyads, find_mode_with_restarts(dyads, initial_position, rng, start_count, 1e-6).x, 1e-12
    )
    estimates = coefficient_transform @ best_mode.x[:term_count]
    positions = rotate_to_principal_axes(best_mode.x[term_count:].reshape(len(network), -1))
    model = LatentSpaceModel(
        network, design, {"coefficients": estimates[None], "positions": positions[None]}, estimates
    )
    if np.ptp(positions) > MAX_POSITION_RANGE or best_mode.fun < MIN_NEGATIVE_LOGLIK:
        raise NetlabError(
            f"edges has no finite estimate with method='mle' and dimensions={positions.shape[1]}: "
            "some ties are perfectly separated, so the distances diverge. Use method='posterior', "
            "or fewer dimensions."
        )
    # The Fisher information of the coefficients, with the positions profiled out.
    i, j = design.observed.nonzero()
    differences = positions[i] - positions[j]
    distance_jacobian = np.zeros((len(i), *positions.shape))
    distance_jacobian[np.arange(len(i)), i] = differences / np.linalg.norm(
        differences, axis=1, keepdims=True
    ).clip(min=1e-9)
    distance_jacobian[np.arange(len(i)), j] = -distance_jacobian[np.arange(len(i)), i]
    probability = model.compute_expected_ties()[i, j]
    weight = np.sqrt(probability * (1 - probability))[:, None]
    weighted_covariates = weight * (design.X @ coefficient_transform)
    weighted_jacobian = weight * distance_jacobian.reshape(len(i), -1)
    residuals = (
        weighted_covariates
        - weighted_jacobian @ np.linalg.lstsq(weighted_jacobian, weighted_covariates)[0]
    )
    errors = np.sqrt(
        (
            coefficient_transform @ np.linalg.inv(residuals.T @ residuals) @ coefficient_transform.T
        ).diagonal()
    )
    notes = ["Maximum likelihood spreads the actors too far, and so overstates edges."]
    if term_count > 1:
        notes.append("Its standard errors are too small. Test covariates with method='posterior'.")
    return Fit(
        title, "log odds", make_wald_table(estimates, errors, design.labels), model, notes=notes,
        details={"ties": "presence"}, positions=_make_positions_table(design, positions),
    )  # fmt: skip
