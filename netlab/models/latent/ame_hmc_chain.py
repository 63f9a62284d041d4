"""One HMC chain of the probit AME model: its layout, its initial position and its draws."""

import numpy as np
from scipy import special

from netlab.mcmc.dyad_layout import DyadLayout
from netlab.mcmc.hmc import PATH_LENGTH, HamiltonianChain
from netlab.mcmc.runner import Draws
from netlab.models.latent.ame_gibbs_chain import compute_initial_factors, make_ame_draws
from netlab.models.latent.ame_probit_density import (
    compute_probit_log_density,
    draw_tied_latent_outcomes,
)
from netlab.models.latent.ame_state import AmeData
from netlab.models.latent.wishart import draw_covariances

# The log density saturates if a non-tie's linear predictor is far above this log odds.
MAX_NONTIE_PREDICTOR = 6
MAX_TIE_LOAD = 8  # Of actor count × density². Above it, Gibbs sampling is faster.
# Above this size, the scale of the factors mixes too slowly for warm-up to estimate the path length.
LARGE_ACTOR_COUNT = 400


def should_use_hmc(data: AmeData, max_nontie_predictor: float) -> bool:
    """Return whether HMC is faster than Gibbs sampling, and numerically safe.

    The two are equally fast at density 0.3 with 100 actors. Gibbs sampling improves with density,
    and HMC slows with degree. `max_nontie_predictor` is the largest log odds that the covariates
    give a dyad without a tie.
    """
    tie_load = len(data.y) * np.nanmean(data.y) ** 2
    return bool(max_nontie_predictor < MAX_NONTIE_PREDICTOR and tie_load < MAX_TIE_LOAD)


def make_probit_layout(data: AmeData, rank: int, whitening_matrix: np.ndarray) -> DyadLayout:
    """Build the layout. `whitening_matrix` maps sampled coefficients to those of `data.x`."""
    signs = np.nan_to_num(2 * data.y - 1)
    x = data.x
    structure = [data.directed, data.reciprocal, *map(any, data.loading), rank]
    return DyadLayout.from_matrices(
        np.array([signs, signs.T * data.directed]),
        (signs > 0) | (signs.T > 0),
        [x, x.mT] if data.directed else [x],
        whitening_matrix,
        whitening_matrix.T @ data.prior_precision @ whitening_matrix,
        np.append(structure, data.wishart),
    )


def make_probit_chain(
    data: AmeData,
    dyads: DyadLayout,
    rank: int,
    whitening_matrix: np.ndarray,
    basis: np.ndarray,
    rng: np.random.Generator,
) -> HamiltonianChain:
    """Build a chain. `basis` @ `whitening_matrix` maps its coefficients to the units of the data."""
    actor_count = len(data.y)
    effect_count = data.loading.shape[1]
    u, v, signs = compute_initial_factors(data, rank, rng)
    effect_std = np.sqrt(data.wishart[0, 0] / data.wishart[0, 1])
    actor_parameters = np.hstack(
        [rng.normal(0, effect_std, (actor_count, effect_count)), u, v[:, : rank * data.directed]]
    )
    constant = np.linalg.lstsq(data.products[0], data.margins[..., 0].sum(axis=1))[0]
    initial_coefficients = np.linalg.solve(
        whitening_matrix, special.ndtri(np.nanmean(data.y)) * constant
    )
    global_parameters = [
        initial_coefficients,
        rng.uniform(-0.5, 1, int(data.reciprocal)),
        signs[: rank * (not data.directed)],
    ]
    block_ends = np.cumsum([len(block) for block in global_parameters])

    def make_draws(positions: np.ndarray, rng: np.random.Generator) -> Draws:
        beta, atanh, eigenvalues, actor_values = np.split(positions, block_ends, axis=1)
        effects, factors = np.split(
            actor_values.reshape(len(actor_values), actor_count, -1), [effect_count], axis=2
        )
        if not data.directed:
            factors = np.concatenate([factors, factors * eigenvalues[:, None]], axis=2)
        covariance = draw_covariances(effects, data.wishart[0], rng)
        error_parameters = np.column_stack([np.tanh(atanh.sum(axis=1)), np.ones(len(beta))])
        return make_ame_draws(
            data,
            beta @ (basis @ whitening_matrix).T,
            covariance,
            error_parameters,
            effects @ data.loading.T,
            factors,
        )

    chain_dyads = dyads._replace(latent=np.full((len(dyads.ties), 3), 0.5))
    position = np.concatenate([*global_parameters, actor_parameters.ravel()])
    path_length = (
        PATH_LENGTH * np.sqrt(actor_count / LARGE_ACTOR_COUNT)
        if rank and actor_count > LARGE_ACTOR_COUNT
        else PATH_LENGTH
    )
    return HamiltonianChain(
        compute_probit_log_density,
        chain_dyads,
        position,
        block_ends[-1],
        make_draws,
        rng,
        draw_tied_latent_outcomes,
        path_length,
    )
