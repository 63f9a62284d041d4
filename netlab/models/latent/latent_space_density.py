"""The latent space model's log posterior and its gradient, and its reflection proposal.

A position is the coefficients, then each actor's coordinates, then each actor's random effects:
none, one (undirected), or a sender and a receiver effect. The variance σ² of the coordinates and
the covariance Σ of the effects are integrated out. The constants are the dimensions, the degrees of
freedom and sum of squares of σ²'s prior, the number of effects per actor, and Σ's prior.
A dyad's outcomes are its tie count and its trial count, for each linear predictor in turn.

With two effects, the model is p2 minus the distance. The outcomes and predictors are then those of
`p2_density`, and the last coefficient is the reciprocity.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import block_diag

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
from netlab.mcmc.hmc import HamiltonianChain, LogDensityFunction
from netlab.mcmc.runner import Draws
from netlab.models.latent.p2_density import compute_dyad_state_loglik
from netlab.models.latent.wishart import compute_marginal_log_prior, draw_covariances
from netlab.numerics.fast_math import ONE_F32, ZERO_F32, Float32, fast_exp, fast_log
from netlab.numerics.jit import jit_helper, jit_kernel

MIN_SQUARED_DISTANCE = Float32(1e-12)  # Avoids division by zero for coincident actors.
EFFECT_COUNT = 3  # Index in `DyadLayout.constants`.
# Index in `DyadLayout.constants` of Σ's prior scale. Its degrees of freedom follow.
EFFECT_PRIOR = 4
INITIAL_EFFECT_STD = 0.5
RECIPROCITY_PRIOR_VARIANCE = 9  # The same as the intercept's.


def make_distance_layout(
    ties: np.ndarray,
    trials: np.ndarray,
    term_matrices: np.ndarray,
    whitening_matrix: np.ndarray,
    prior_precision: np.ndarray,
    position_constants: np.ndarray,
    effect_count: int = 0,
) -> DyadLayout:
    """Build the layout, with a linear predictor per direction, or one if the terms are symmetric."""
    if effect_count == 2:
        # An unknown tie may be either absent or present.
        may_be_absent = 1 - ties
        may_be_present = 1 - trials + ties
        outcomes = [may_be_absent, may_be_absent.T, may_be_present, may_be_present.T]
        term_matrices = np.concatenate([term_matrices, np.zeros((1, *ties.shape))])
        reciprocity_terms = np.zeros(term_matrices.shape)
        reciprocity_terms[-1] = 1
        predictor_terms = [term_matrices, term_matrices.mT, reciprocity_terms]
        whitening_matrix = block_diag(whitening_matrix, 1)
        prior_precision = block_diag(prior_precision, 1 / RECIPROCITY_PRIOR_VARIANCE)
    elif np.allclose(term_matrices, term_matrices.mT, rtol=0, atol=1e-9):
        outcomes = [ties + ties.T, trials + trials.T]
        predictor_terms = [term_matrices]
    else:
        outcomes = [ties, trials, ties.T, trials.T]
        predictor_terms = [term_matrices, term_matrices.mT]
    # p2's inverse Wishart(I, 3) prior for two effects, and its marginal distribution for one.
    constants = np.append(position_constants, [effect_count, 1, effect_count + 1])
    return DyadLayout.from_matrices(
        np.array(outcomes),
        ties + ties.T >= 1,
        predictor_terms,
        whitening_matrix,
        prior_precision,
        constants,
    )


def make_latent_space_chain(
    dyads: DyadLayout,
    modes: Iterator[np.ndarray],
    coefficient_transform: np.ndarray,
    rng: np.random.Generator,
) -> HamiltonianChain:
    """Build a chain that starts near the next of `modes` (coefficients and coordinates only)."""
    term_count = len(coefficient_transform)
    coefficient_count = len(dyads.prior_precision)
    dimensions, degrees_of_freedom, prior_sum_of_squares = dyads.constants[:EFFECT_COUNT]
    effect_count = int(dyads.constants[EFFECT_COUNT])
    effects_start = coefficient_count + dyads.actor_count * int(dimensions)

    def make_draws(positions: np.ndarray, rng: np.random.Generator) -> Draws:
        coordinates = positions[:, coefficient_count:effects_start]
        sum_of_squares = prior_sum_of_squares + (coordinates**2).sum(axis=1)
        draws = {
            "coefficients": positions[:, :term_count] @ coefficient_transform.T,
            "variances": (
                sum_of_squares
                / rng.chisquare(degrees_of_freedom + coordinates.shape[1], len(coordinates))
            )[:, None],
            "positions": coordinates.reshape(len(coordinates), -1, int(dimensions)),
        }
        if effect_count:
            effects = positions[:, effects_start:].reshape(len(positions), -1, effect_count)
            covariances = draw_covariances(effects, dyads.constants[EFFECT_PRIOR:], rng)
            rows, columns = np.triu_indices(effect_count)
            draws["variances"] = np.hstack([draws["variances"], covariances[:, rows, columns]])
            draws["senders"] = effects[:, :, 0]
            draws["receivers"] = effects[:, :, -1]
        if effect_count == 2:
            draws["reciprocity"] = positions[:, term_count]
            draws["variances"] = np.column_stack([draws["variances"], draws["reciprocity"]])
        return draws

    start = np.insert(next(modes), term_count, rng.normal(size=coefficient_count - term_count))
    start[coefficient_count:] += rng.normal(0, 0.5, len(start) - coefficient_count)
    start = np.append(start, rng.normal(0, INITIAL_EFFECT_STD, dyads.actor_count * effect_count))
    return HamiltonianChain(
        compute_latent_space_log_density,
        dyads,
        start,
        coefficient_count,
        make_draws,
        rng,
        propose_reflections,
    )


@jit_kernel(fastmath="reassociate")
def compute_latent_space_log_density(
    dyads: DyadLayout, position: np.ndarray, gradient: np.ndarray
) -> float:
    """Return the log posterior at `position` (dimension,), and fill `gradient` (dimension,)."""
    coefficient_count = len(dyads.prior_precision)
    actor_count = dyads.actor_count
    dimensions = int(dyads.constants[0])
    degrees_of_freedom = dyads.constants[1]
    sum_of_squares = dyads.constants[2]
    effect_count = int(dyads.constants[EFFECT_COUNT])
    effects = position[coefficient_count + actor_count * dimensions :]
    effect_gradient = gradient[coefficient_count + actor_count * dimensions :]
    workspace = make_workspace(dyads, position, dimensions)
    total = 0.0
    effect_workspace = _create_effect_workspace(workspace, effects, actor_count, effect_count)
    for actor in range(actor_count):
        for axis in range(dimensions):
            coordinate = position[coefficient_count + actor * dimensions + axis]
            set_actor_parameter(workspace, actor_count, 0, axis, actor, coordinate)
            sum_of_squares += coordinate**2
    for diagonal_index in range(len(dyads.outcomes)):
        initialize_linear_predictors(dyads, workspace, diagonal_index)
        # With actor effects, a dyad has one linear predictor per effect.
        for predictor_index in range(effect_count):
            add_actor_effects(
                effect_workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        _compute_squared_distances(workspace, diagonal_index + 1)
        if effect_count == 2:
            total += float(
                _compute_reciprocal_loglik(
                    dyads.outcomes[diagonal_index], workspace, effect_workspace
                )
            )
        else:
            total += float(_compute_bernoulli_loglik(dyads.outcomes[diagonal_index], workspace))
        _accumulate_coordinate_gradient(workspace, diagonal_index + 1)
        for predictor_index in range(effect_count):
            accumulate_effect_gradient(
                effect_workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        accumulate_coefficient_gradient(dyads, workspace, diagonal_index)
    posterior_df = degrees_of_freedom + actor_count * dimensions if degrees_of_freedom else 0.0
    for actor in range(actor_count):
        for axis in range(dimensions):
            k = coefficient_count + actor * dimensions + axis
            coordinate_gradient = get_actor_gradient(
                workspace, actor_count, 1, axis, actor
            ) - get_actor_gradient(workspace, actor_count, 0, axis, actor)
            gradient[k] = coordinate_gradient - posterior_df * position[k] / sum_of_squares
    if effect_count:
        prior = dyads.constants[EFFECT_PRIOR:]
        total += compute_marginal_log_prior(
            effects, effect_gradient, actor_count, effect_count, effect_count, prior
        )
        for role in range(2):
            for actor in range(actor_count):
                index = actor * effect_count + role * (effect_count - 1)
                effect_gradient[index] += get_actor_gradient(
                    effect_workspace, actor_count, role, 0, actor
                )
    return (
        total
        + compute_coefficient_log_prior(dyads, workspace, position, gradient)
        - posterior_df / 2 * np.log(sum_of_squares)
    )


@jit_helper
def _create_effect_workspace(
    workspace: Workspace, effects: np.ndarray, actor_count: int, effect_count: int
) -> Workspace:
    """Return a workspace that shares the linear predictors, with `effects` as its actor parameters."""
    buffers = np.zeros((2, 2, 1, workspace.actor_parameters.shape[2]), np.float32)
    effect_workspace = Workspace(
        workspace.weights,
        workspace.weight_gradient,
        buffers[0],
        buffers[1],
        workspace.linear_predictors,
        workspace.predictor_gradient,
        np.zeros(workspace.buffer.shape, np.float32),
    )
    for role in range(2 if effect_count else 0):
        for actor in range(actor_count):
            index = actor * effect_count + role * (effect_count - 1)
            set_actor_parameter(effect_workspace, actor_count, role, 0, actor, effects[index])
    return effect_workspace


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _compute_squared_distances(workspace: Workspace, offset: int) -> None:
    """Write one diagonal's squared distances to `workspace.buffer[0]`, and zero `buffer[1]`.

    `buffer[1]` then accumulates the gradient per unit distance.
    """
    coordinates = workspace.actor_parameters[0]
    squared_distances = workspace.buffer[0]
    unit_gradients = workspace.buffer[1]
    for lane_index in range(len(squared_distances)):
        squared_distances[lane_index] = MIN_SQUARED_DISTANCE
        unit_gradients[lane_index] = ZERO_F32
    for axis in range(len(coordinates)):
        ego_coordinates = coordinates[axis]
        alter_coordinates = coordinates[axis, offset:]
        for lane_index in range(len(squared_distances)):
            difference = ego_coordinates[lane_index] - alter_coordinates[lane_index]
            squared_distances[lane_index] += difference * difference


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _compute_reciprocal_loglik(
    outcomes: np.ndarray, workspace: Workspace, effect_workspace: Workspace
) -> Float32:
    """Return p2's log-likelihood at the linear predictors minus the distances, and set gradients."""
    distances = workspace.buffer[0]
    unit_gradients = workspace.buffer[1]
    for lane_index in range(len(distances)):
        distances[lane_index] = np.sqrt(distances[lane_index])
    for predictor_index in range(2):
        linear_predictors = workspace.linear_predictors[predictor_index]
        for lane_index in range(len(distances)):
            linear_predictors[lane_index] -= distances[lane_index]
    # `effect_workspace` has its own buffer, so this call preserves the distances.
    loglik = compute_dyad_state_loglik(outcomes, effect_workspace)
    for lane_index in range(len(distances)):
        unit_gradients[lane_index] = (
            workspace.predictor_gradient[0, lane_index]
            + workspace.predictor_gradient[1, lane_index]
        ) / distances[lane_index]
    return loglik


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _compute_bernoulli_loglik(outcomes: np.ndarray, workspace: Workspace) -> Float32:
    """Return the log-likelihood of conditionally independent ties, and set its gradients."""
    squared_distances = workspace.buffer[0]
    unit_gradients = workspace.buffer[1]
    total = ZERO_F32
    for predictor_index in range(len(outcomes) // 2):
        ties = outcomes[2 * predictor_index]
        trials = outcomes[2 * predictor_index + 1]
        predictors = workspace.linear_predictors[predictor_index]
        predictor_gradient = workspace.predictor_gradient[predictor_index]
        for lane_index in range(len(squared_distances)):
            distance = np.sqrt(squared_distances[lane_index])
            log_odds = predictors[lane_index] - distance
            exp_negative_abs = fast_exp(-abs(log_odds))
            is_positive = log_odds > ZERO_F32
            total += (
                ties[lane_index] - trials[lane_index] if is_positive else ties[lane_index]
            ) * log_odds
            total -= trials[lane_index] * fast_log(ONE_F32 + exp_negative_abs)
            residual = ties[lane_index] - trials[lane_index] * (
                ONE_F32 if is_positive else exp_negative_abs
            ) / (ONE_F32 + exp_negative_abs)
            predictor_gradient[lane_index] = residual
            unit_gradients[lane_index] += residual / distance
    return total


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _accumulate_coordinate_gradient(workspace: Workspace, offset: int) -> None:
    coordinates = workspace.actor_parameters[0]
    unit_gradients = workspace.buffer[1]
    for axis in range(len(coordinates)):
        ego_coordinates = coordinates[axis]
        alter_coordinates = coordinates[axis, offset:]
        ego_gradient = workspace.actor_gradient[0, axis]
        alter_gradient = workspace.actor_gradient[1, axis, offset:]
        for lane_index in range(len(unit_gradients)):
            coordinate_gradient = unit_gradients[lane_index] * (
                ego_coordinates[lane_index] - alter_coordinates[lane_index]
            )
            ego_gradient[lane_index] += coordinate_gradient
            alter_gradient[lane_index] += coordinate_gradient


@jit_kernel(fastmath="reassociate", python_callable=False)
def propose_reflections(
    log_density_function: LogDensityFunction,
    dyads: DyadLayout,
    position: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Run Metropolis steps that reflect a group of actors so that two actors swap positions.

    In one dimension this lets groups change order. Acceptance is delayed (Christen and Fox 2005):
    the first stage uses the change in total tie length, which is cheap and rejects most proposals,
    and the second uses the rest of the log density.
    """
    coefficient_count = len(dyads.prior_precision)
    dimensions = int(dyads.constants[0])
    actor_count = dyads.actor_count
    proposal = np.empty(len(position))
    gradient = np.empty(len(position))
    is_reflected = np.empty(actor_count, np.bool_)
    log_density = np.nan
    has_reciprocity = dyads.constants[EFFECT_COUNT] == 2
    first_tie_row = 2 if has_reciprocity else 0
    tie_row_stride = 1 if has_reciprocity else 2
    for k in range(len(position)):
        proposal[k] = position[k]
    # In two or more dimensions, HMC can also reorder groups.
    for _ in range(30 if dimensions == 1 else 3):
        first_pole = int(rng.random() * actor_count)
        second_pole = (first_pole + 1 + int(rng.random() * (actor_count - 1))) % actor_count
        _reflect_actors(
            position, coefficient_count, dimensions, first_pole, second_pole, proposal, is_reflected
        )
        tie_length_change = 0.0
        for tie in range(len(dyads.ties)):
            diagonal_index = dyads.ties[tie, 0]
            i = dyads.ties[tie, 1]
            j = dyads.ties[tie, 2]
            if is_reflected[i] != is_reflected[j]:
                a = coefficient_count + i * dimensions
                b = coefficient_count + j * dimensions
                length_change = _compute_distance(proposal, a, b, dimensions) - _compute_distance(
                    position, a, b, dimensions
                )
                for row in range(first_tie_row, dyads.outcomes.shape[1], tie_row_stride):
                    tie_length_change += dyads.outcomes[diagonal_index, row, i] * length_change
        if tie_length_change < -np.log(rng.random()):
            if np.isnan(log_density):
                log_density = log_density_function(dyads, position, gradient)
            proposal_log_density = log_density_function(dyads, proposal, gradient)
            if log_density - proposal_log_density - tie_length_change < -np.log(rng.random()):
                log_density = proposal_log_density
                for k in range(coefficient_count, len(position)):
                    position[k] = proposal[k]


@jit_helper(allocates=False, inline="llvm")
def _reflect_actors(
    position: np.ndarray,
    coefficient_count: int,
    dimensions: int,
    first_pole: int,
    second_pole: int,
    proposal: np.ndarray,
    is_reflected: np.ndarray,
) -> None:
    """Reflect the actors in the ball whose diameter joins the two poles, across its equator.

    Writes the coordinates to `proposal` (dimension,) and the membership to `is_reflected` (n,).
    """
    a = coefficient_count + first_pole * dimensions
    b = coefficient_count + second_pole * dimensions
    squared_diameter = _compute_distance(position, a, b, dimensions) ** 2
    for actor in range(len(is_reflected)):
        actor_start = coefficient_count + actor * dimensions
        projection = 0.0
        dot_product = 0.0
        for axis in range(dimensions):
            from_a = position[actor_start + axis] - position[a + axis]
            from_b = position[actor_start + axis] - position[b + axis]
            projection += (from_a + from_b) * (from_a - from_b) / squared_diameter
            dot_product += from_a * from_b
        is_reflected[actor] = dot_product <= 0
        for axis in range(dimensions):
            shift = is_reflected[actor] * projection * (position[b + axis] - position[a + axis])
            proposal[actor_start + axis] = position[actor_start + axis] - shift


@jit_helper(allocates=False, inline="llvm")
def _compute_distance(position: np.ndarray, i: int, j: int, dimensions: int) -> float:
    squared_distance = 0.0
    for axis in range(dimensions):
        squared_distance += (position[i + axis] - position[j + axis]) ** 2
    return np.sqrt(squared_distance)
