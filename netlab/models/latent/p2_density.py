"""The p2 model's log posterior and its gradient, for Hamiltonian Monte Carlo.

A position is the coefficients; Σ's Cholesky factor [[eˢ, 0], [c, eᵗ]] as s, c, t; and the standard
normal scores of the non-centred actor effects. A dyad's linear predictors are for i → j, j → i and
mutuality. Its four outcomes indicate whether y_ij and y_ji may be 0, and whether they may be 1.
"""

import numpy as np

from netlab.mcmc.dyad_layout import (
    DyadLayout,
    Workspace,
    accumulate_coefficient_gradient,
    accumulate_effect_gradient,
    add_actor_effects,
    compute_coefficient_log_prior,
    get_actor_gradient,
    initialize_linear_predictors,
    make_workspace,
    set_actor_parameter,
)
from netlab.mcmc.runner import Draws
from netlab.numerics.fast_math import (
    MAX_EXPONENT,
    MIN_EXPONENT,
    ONE_F32,
    ZERO_F32,
    Float32,
    fast_exp,
    fast_log,
)
from netlab.numerics.jit import jit_helper, jit_kernel


def draw_p2_initial_position(
    coefficients: np.ndarray, actor_count: int, rng: np.random.Generator
) -> np.ndarray:
    centre = np.concatenate([coefficients, [-0.5, 0, -0.5], np.zeros(2 * actor_count)])
    return centre + rng.normal(0, 0.3, len(centre))


def make_p2_draws(
    coefficient_transform: np.ndarray, positions: np.ndarray, _: np.random.Generator
) -> Draws:
    """Transform `positions` (draws, dimension) to the coefficients, Σ and the actor effects."""
    coefficients, factor, scores = np.split(
        positions, [len(coefficient_transform), len(coefficient_transform) + 3], axis=1
    )
    sender_std = np.exp(factor[:, [0]])
    cross_loading = factor[:, [1]]
    conditional_std = np.exp(factor[:, [2]])
    sender_score, receiver_score = np.split(scores, 2, axis=1)
    return {
        "coefficients": coefficients @ coefficient_transform.T,
        "variances": np.hstack(
            [sender_std**2, sender_std * cross_loading, cross_loading**2 + conditional_std**2]
        ),
        "senders": sender_std * sender_score,
        "receivers": cross_loading * sender_score + conditional_std * receiver_score,
    }


@jit_kernel(fastmath="reassociate")
def compute_p2_log_density(dyads: DyadLayout, position: np.ndarray, gradient: np.ndarray) -> float:
    """Return the log posterior at `position` (dimension,), and fill `gradient` (dimension,)."""
    coefficient_count = len(dyads.prior_precision)
    actor_count = dyads.actor_count
    score_start = coefficient_count + 3
    workspace = make_workspace(dyads, position, 1)
    s = position[coefficient_count]
    c = position[coefficient_count + 1]
    t = position[coefficient_count + 2]
    sd_a = np.exp(s)
    sd_b = np.exp(t)
    for actor in range(actor_count):
        sender_score = position[score_start + actor]
        receiver_score = position[score_start + actor_count + actor]
        set_actor_parameter(workspace, actor_count, 0, 0, actor, sd_a * sender_score)
        set_actor_parameter(
            workspace, actor_count, 1, 0, actor, c * sender_score + sd_b * receiver_score
        )
    log_density = 0.0
    for diagonal_index in range(len(dyads.outcomes)):
        initialize_linear_predictors(dyads, workspace, diagonal_index)
        for predictor_index in range(2):
            add_actor_effects(
                workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        log_density += float(compute_dyad_state_loglik(dyads.outcomes[diagonal_index], workspace))
        for predictor_index in range(2):
            accumulate_effect_gradient(
                workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        accumulate_coefficient_gradient(dyads, workspace, diagonal_index)
    log_density += compute_coefficient_log_prior(dyads, workspace, position, gradient)

    # The inverse Wishart prior with its Jacobian: −3s − 4t − trace(Σ⁻¹) / 2.
    inverse_a = 1 / sd_a**2
    inverse_b = 1 / sd_b**2
    inverse_c = (c / sd_a / sd_b) ** 2
    log_density -= 3 * s + 4 * t + (inverse_a + inverse_b + inverse_c) / 2
    gradient[coefficient_count] = inverse_a + inverse_c - 3
    gradient[coefficient_count + 1] = -c * inverse_a * inverse_b
    gradient[coefficient_count + 2] = inverse_b + inverse_c - 4
    for actor in range(actor_count):
        sender_score = position[score_start + actor]
        receiver_score = position[score_start + actor_count + actor]
        sender_gradient = get_actor_gradient(workspace, actor_count, 0, 0, actor)
        receiver_gradient = get_actor_gradient(workspace, actor_count, 1, 0, actor)
        log_density -= (sender_score * sender_score + receiver_score * receiver_score) / 2
        gradient[score_start + actor] = (
            sd_a * sender_gradient + c * receiver_gradient - sender_score
        )
        gradient[score_start + actor_count + actor] = sd_b * receiver_gradient - receiver_score
        gradient[coefficient_count] += sd_a * sender_score * sender_gradient
        gradient[coefficient_count + 1] += sender_score * receiver_gradient
        gradient[coefficient_count + 2] += sd_b * receiver_score * receiver_gradient
    return log_density


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def compute_dyad_state_loglik(outcomes: np.ndarray, workspace: Workspace) -> Float32:
    """Return one diagonal's multinomial log-likelihood, and set `workspace.predictor_gradient`.

    `outcomes` has shape (4, lanes). A dyad's likelihood is the total weight of the states that are
    compatible with them, divided by that of all four states.
    """
    odds = workspace.linear_predictors
    predictor_gradient = workspace.predictor_gradient
    clipped_excess = workspace.buffer
    loglik = ZERO_F32
    for predictor_index in range(3):
        for lane_index in range(odds.shape[1]):
            predictor = odds[predictor_index, lane_index]
            clipped_predictor = predictor if predictor < MAX_EXPONENT else MAX_EXPONENT
            clipped_predictor = (
                clipped_predictor if clipped_predictor > MIN_EXPONENT else MIN_EXPONENT
            )
            odds[predictor_index, lane_index] = fast_exp(clipped_predictor)
            clipped_excess[predictor_index, lane_index] = predictor - clipped_predictor
    for lane_index in range(odds.shape[1]):
        odds_ij = odds[0, lane_index]
        odds_ji = odds[1, lane_index]
        mutual_odds = odds[2, lane_index] * odds_ij * odds_ji
        may_lack_ij = outcomes[0, lane_index]
        may_lack_ji = outcomes[1, lane_index]
        may_have_ij = outcomes[2, lane_index]
        may_have_ji = outcomes[3, lane_index]
        weight_ij = may_have_ij * may_lack_ji * odds_ij
        weight_ji = may_lack_ij * may_have_ji * odds_ji
        mutual_weight = may_have_ij * may_have_ji * mutual_odds
        is_dyad = may_lack_ij + may_have_ij > ZERO_F32
        observed_weight = (
            may_lack_ij * may_lack_ji + weight_ij + weight_ji + mutual_weight
            if is_dyad
            else ONE_F32
        )
        inverse_observed_weight = ONE_F32 / observed_weight
        inverse_normalizer = ONE_F32 / (ONE_F32 + odds_ij + odds_ji + mutual_odds)
        loglik += fast_log(observed_weight * inverse_normalizer if is_dyad else ONE_F32)
        inverse_normalizer = inverse_normalizer if is_dyad else ZERO_F32
        mutual_gradient = mutual_weight * inverse_observed_weight - mutual_odds * inverse_normalizer
        predictor_gradient[0, lane_index] = (
            weight_ij * inverse_observed_weight - odds_ij * inverse_normalizer + mutual_gradient
        )
        predictor_gradient[1, lane_index] = (
            weight_ji * inverse_observed_weight - odds_ji * inverse_normalizer + mutual_gradient
        )
        predictor_gradient[2, lane_index] = mutual_gradient
    for predictor_index in range(3):  # Beyond the clipping range, the log-likelihood is linear.
        for lane_index in range(odds.shape[1]):
            loglik += (
                clipped_excess[predictor_index, lane_index]
                * predictor_gradient[predictor_index, lane_index]
            )
    return loglik
