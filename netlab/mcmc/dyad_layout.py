"""A SIMD layout of all dyads, and the kernels that log densities share for it.

The dyad matrix is stored by cyclic diagonal. Lane i of diagonal k is the dyad (i, (i + k + 1) mod
n), so the parameters of both endpoints are contiguous in memory, and n // 2 diagonals cover every
dyad. A dyad has one or more linear predictors, such as one for i → j and one for j → i. Each is
covariates times coefficients, plus the contribution of the two actors' parameters. A log density
computes its gradient with respect to a diagonal's predictors, and the kernels here backpropagate
it.
"""

from typing import NamedTuple

import numpy as np

from netlab.numerics.fast_math import ZERO_F32, Float32
from netlab.numerics.jit import jit_helper

LANE_COUNT = 8  # Diagonals are padded to a multiple of this, with outcomes of 0.
MAX_PREDICTORS = 3


class DyadLayout(NamedTuple):
    """The data and the prior that a log density reads."""

    actor_count: int
    outcomes: np.ndarray  # (diagonals, rows, lanes). Each model defines its rows.
    ties: np.ndarray  # (tied dyads, 3): diagonal index, i and j, sorted by diagonal.
    columns: np.ndarray  # (diagonals, columns, lanes): the covariates that are not constant.
    column_predictors: np.ndarray  # The index of the predictor that each column contributes to.
    loadings: np.ndarray  # Maps coefficients to column weights, then to predictor intercepts.
    prior_precision: np.ndarray
    constants: np.ndarray
    latent: np.ndarray  # Latent variables of one chain, with a row for each row of `ties`.

    @classmethod
    def from_matrices(
        cls,
        outcomes: np.ndarray,
        tie_mask: np.ndarray,
        predictor_terms: list[np.ndarray],
        whitening_matrix: np.ndarray,
        prior_precision: np.ndarray,
        constants: np.ndarray,
    ) -> DyadLayout:
        """Build the layout from `outcomes` (rows, n, n) and each predictor's terms (terms, n, n).

        Cell (i, j) describes the dyad with i as ego. `whitening_matrix` maps the sampled
        coefficients to the terms' coefficients.
        """
        actor_count = len(tie_mask)
        lane_indices = np.arange(-(-actor_count // LANE_COUNT) * LANE_COUNT)
        offsets = np.arange(1, actor_count // 2 + 1)[:, None]
        i, j = np.broadcast_arrays(
            lane_indices % actor_count, (lane_indices + offsets) % actor_count
        )
        # For even n, the last diagonal would contain each dyad twice.
        is_dyad = lane_indices < np.where(2 * offsets == actor_count, offsets, actor_count)
        columns = []
        column_predictors = []
        loadings = []
        intercepts = np.zeros((len(predictor_terms), len(whitening_matrix)))
        for predictor_index, term_matrices in enumerate(predictor_terms):
            for term_matrix, loading in zip(term_matrices, whitening_matrix, strict=True):
                column = term_matrix[i, j]
                if np.ptp(column):
                    columns.append(column.astype(Float32))
                    column_predictors.append(predictor_index)
                    loadings.append(loading)
                else:
                    intercepts[predictor_index] += column[0, 0] * loading
        diagonal_index, lane_index = np.nonzero(is_dyad & tie_mask[i, j])
        return cls(
            actor_count,
            _stack_by_diagonal(outcomes[:, i, j] * is_dyad),
            np.column_stack([diagonal_index, lane_index, j[diagonal_index, lane_index]]),
            _stack_by_diagonal(np.reshape(columns, (-1, *i.shape))),
            np.array(column_predictors, np.int64),
            np.array([*loadings, *intercepts]),
            np.array(prior_precision, float, order="C"),
            np.array(constants, float),
            np.zeros((0, 0)),
        )


def _stack_by_diagonal(stack: np.ndarray) -> np.ndarray:
    return np.array(stack.transpose(1, 0, 2), Float32, order="C")


class Workspace(NamedTuple):
    """Buffers for one evaluation of a log density.

    Actor parameters are stored twice in a row, so that a cyclic shift is a contiguous slice.
    """

    weights: np.ndarray  # `DyadLayout.loadings` times the coefficients.
    weight_gradient: np.ndarray
    actor_parameters: np.ndarray  # (2, parameters, 2 × lanes). Role 0 is sender, 1 is receiver.
    actor_gradient: np.ndarray  # The same shape as `actor_parameters`.
    linear_predictors: np.ndarray  # (MAX_PREDICTORS, lanes), for the current diagonal.
    predictor_gradient: np.ndarray
    buffer: np.ndarray


@jit_helper
def make_workspace(dyads: DyadLayout, position: np.ndarray, parameter_count: int) -> Workspace:
    """Allocate a workspace for `parameter_count` parameters per actor and role.

    `position` starts with the coefficients.
    """
    lane_count = dyads.outcomes.shape[2]
    weights = np.zeros((2, len(dyads.loadings)))
    for row in range(len(dyads.loadings)):
        for k in range(dyads.loadings.shape[1]):
            weights[0, row] += dyads.loadings[row, k] * position[k]
    actor_buffers = np.zeros((2, 2, parameter_count, 2 * lane_count), np.float32)
    diagonal_buffers = np.zeros((3, MAX_PREDICTORS, lane_count), np.float32)
    return Workspace(
        weights[0],
        weights[1],
        actor_buffers[0],
        actor_buffers[1],
        diagonal_buffers[0],
        diagonal_buffers[1],
        diagonal_buffers[2],
    )


@jit_helper(allocates=False, inline="llvm")
def set_actor_parameter(
    workspace: Workspace,
    actor_count: int,
    role: int,
    parameter_index: int,
    actor: int,
    value: float,
) -> None:
    workspace.actor_parameters[role, parameter_index, actor] = workspace.actor_parameters[
        role, parameter_index, actor + actor_count
    ] = value


@jit_helper(allocates=False, inline="llvm")
def get_actor_gradient(
    workspace: Workspace, actor_count: int, role: int, parameter_index: int, actor: int
) -> float:
    return float(
        workspace.actor_gradient[role, parameter_index, actor]
        + workspace.actor_gradient[role, parameter_index, actor + actor_count]
    )


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def initialize_linear_predictors(
    dyads: DyadLayout, workspace: Workspace, diagonal_index: int
) -> None:
    """Set one diagonal's linear predictors to covariates times coefficients."""
    column_count = len(dyads.column_predictors)
    lane_count = workspace.linear_predictors.shape[1]
    for predictor_index in range(len(workspace.weights) - column_count):
        intercept = np.float32(workspace.weights[column_count + predictor_index])
        predictors = workspace.linear_predictors[predictor_index]
        for lane_index in range(lane_count):
            predictors[lane_index] = intercept
    for column in range(column_count):
        weight = np.float32(workspace.weights[column])
        values = dyads.columns[diagonal_index, column]
        predictors = workspace.linear_predictors[dyads.column_predictors[column]]
        for lane_index in range(lane_count):
            predictors[lane_index] += weight * values[lane_index]


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def accumulate_coefficient_gradient(
    dyads: DyadLayout, workspace: Workspace, diagonal_index: int
) -> None:
    """Backpropagate one diagonal's gradient through `initialize_linear_predictors`."""
    column_count = len(dyads.column_predictors)
    lane_count = workspace.linear_predictors.shape[1]
    for predictor_index in range(len(workspace.weights) - column_count):
        total = ZERO_F32
        predictor_gradient = workspace.predictor_gradient[predictor_index]
        for lane_index in range(lane_count):
            total += predictor_gradient[lane_index]
        workspace.weight_gradient[column_count + predictor_index] += total
    for column in range(column_count):
        total = ZERO_F32
        values = dyads.columns[diagonal_index, column]
        predictor_gradient = workspace.predictor_gradient[dyads.column_predictors[column]]
        for lane_index in range(lane_count):
            total += predictor_gradient[lane_index] * values[lane_index]
        workspace.weight_gradient[column] += total


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def add_actor_effects(
    workspace: Workspace, predictor_index: int, sender_offset: int, receiver_offset: int
) -> None:
    """Add a_i + b_j + u_i′v_j to one linear predictor.

    Lane 0 has the sender at `sender_offset` and the receiver at `receiver_offset`. Actor parameter
    0 is a or b, and the others are u or v.
    """
    predictors = workspace.linear_predictors[predictor_index]
    sender_values = workspace.actor_parameters[0, 0, sender_offset:]
    receiver_values = workspace.actor_parameters[1, 0, receiver_offset:]
    for lane_index in range(len(predictors)):
        predictors[lane_index] += sender_values[lane_index] + receiver_values[lane_index]
    for parameter_index in range(1, workspace.actor_parameters.shape[1]):
        sender_values = workspace.actor_parameters[0, parameter_index, sender_offset:]
        receiver_values = workspace.actor_parameters[1, parameter_index, receiver_offset:]
        for lane_index in range(len(predictors)):
            predictors[lane_index] += sender_values[lane_index] * receiver_values[lane_index]


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def accumulate_effect_gradient(
    workspace: Workspace, predictor_index: int, sender_offset: int, receiver_offset: int
) -> None:
    """Backpropagate one predictor's gradient through `add_actor_effects`."""
    predictor_gradient = workspace.predictor_gradient[predictor_index]
    sender_gradient = workspace.actor_gradient[0, 0, sender_offset:]
    receiver_gradient = workspace.actor_gradient[1, 0, receiver_offset:]
    for lane_index in range(len(predictor_gradient)):
        sender_gradient[lane_index] += predictor_gradient[lane_index]
        receiver_gradient[lane_index] += predictor_gradient[lane_index]
    for parameter_index in range(1, workspace.actor_parameters.shape[1]):
        sender_values = workspace.actor_parameters[0, parameter_index, sender_offset:]
        receiver_values = workspace.actor_parameters[1, parameter_index, receiver_offset:]
        sender_gradient = workspace.actor_gradient[0, parameter_index, sender_offset:]
        receiver_gradient = workspace.actor_gradient[1, parameter_index, receiver_offset:]
        for lane_index in range(len(predictor_gradient)):
            sender_gradient[lane_index] += (
                predictor_gradient[lane_index] * receiver_values[lane_index]
            )
            receiver_gradient[lane_index] += (
                predictor_gradient[lane_index] * sender_values[lane_index]
            )


@jit_helper(allocates=False, inline="llvm")
def compute_coefficient_log_prior(
    dyads: DyadLayout, workspace: Workspace, position: np.ndarray, gradient: np.ndarray
) -> float:
    """Return the coefficients' normal log prior, and set their entries of the posterior `gradient`.

    Call it after all diagonals have been accumulated.
    """
    log_prior = 0.0
    for k in range(len(dyads.prior_precision)):
        gradient[k] = 0.0
        for column in range(len(dyads.prior_precision)):
            gradient[k] -= dyads.prior_precision[k, column] * position[column]
        log_prior += position[k] * gradient[k] / 2
        for row in range(len(dyads.loadings)):
            gradient[k] += dyads.loadings[row, k] * workspace.weight_gradient[row]
    return log_prior
