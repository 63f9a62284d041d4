"""The probit AME model's log posterior and its gradient, for Hamiltonian Monte Carlo.

Gibbs sampling draws the latent z of every dyad. In a sparse network these carry little information,
but cause autocorrelation over hundreds of sweeps. Here they are integrated out, except for one z in
each dyad with a tie, whose bivariate probability would otherwise underflow.

A position is β, atanh ρ, Λ, and then each actor's free effects and factors. Their covariances are
integrated out. A dyad's outcomes are y_ij and y_ji, coded 1 for a tie, −1 for none and 0 if unknown.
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
from netlab.mcmc.hmc import LogDensityFunction
from netlab.models.latent.wishart import compute_marginal_log_prior
from netlab.numerics.fast_math import (
    HALF_F32,
    INV_SQRT_2PI,
    ONE_F32,
    ZERO_F32,
    Float32,
    fast_exp,
    fast_log,
    fast_scaled_normal_tail,
)
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.small_linalg import draw_truncated_normal

# The linear predictor of an excluded tie, whose probability is then 10⁻¹².
EXCLUDED_PREDICTOR = Float32(-7)
MIN_PROBABILITY = Float32(1e-20)
MAX_QUADRATURE_NODES = 16
# Gauss–Legendre rules on [0, 1], indexed by node count: the abscissae, then the weights.
QUADRATURE_RULES = np.zeros((MAX_QUADRATURE_NODES + 1, 2, MAX_QUADRATURE_NODES))
for _node_count in range(1, MAX_QUADRATURE_NODES + 1):
    QUADRATURE_RULES[_node_count, :, :_node_count] = (
        np.polynomial.legendre.leggauss(_node_count) + np.c_[[1, 0]]
    ) / 2
Z, TIE_PREDICTOR, REVERSE_PREDICTOR = range(3)  # Columns of `DyadLayout.latent`.
# Indices in `DyadLayout.constants`. From WISHART: each prior's scale and degrees of freedom.
DIRECTED, RECIPROCAL, SENDERS, RECEIVERS, RANK, WISHART = range(6)


@jit_helper(allocates=False, inline="llvm")
def _get_position_layout(dyads: DyadLayout) -> tuple[int, int, int, int]:
    """Return the start indices of Λ and of the actor parameters, and the effect and factor counts."""
    directed = int(dyads.constants[DIRECTED])
    rank = int(dyads.constants[RANK])
    eigenvalue_start = len(dyads.prior_precision) + int(dyads.constants[RECIPROCAL])
    effect_count = int(dyads.constants[SENDERS] + directed * dyads.constants[RECEIVERS])
    return (
        eigenvalue_start,
        eigenvalue_start + rank * (1 - directed),
        effect_count,
        rank * (1 + directed),
    )


@jit_helper(allocates=False, inline="llvm")
def _locate_actor_parameter(dyads: DyadLayout, role: int, parameter_index: int) -> tuple[int, int]:
    """Return a parameter's offset among an actor's values, and the index of its eigenvalue.

    Either is −1 if the model does not have it.
    """
    eigenvalue_start, _, effect_count, _ = _get_position_layout(dyads)
    directed = dyads.constants[DIRECTED] > 0
    if not parameter_index:
        return (role * (effect_count - 1) if dyads.constants[SENDERS + role] else -1), -1
    if directed:
        return effect_count + role * int(dyads.constants[RANK]) + parameter_index - 1, -1
    return effect_count + parameter_index - 1, (
        eigenvalue_start + parameter_index - 1 if role else -1
    )


@jit_kernel(fastmath="reassociate")
def compute_probit_log_density(
    dyads: DyadLayout, position: np.ndarray, gradient: np.ndarray
) -> float:
    """Return the log posterior at `position` (dimension,), and fill `gradient` (dimension,)."""
    coefficient_count = len(dyads.prior_precision)
    actor_count = dyads.actor_count
    parameter_count = 1 + int(dyads.constants[RANK])
    eigenvalue_start, actor_start, effect_count, factor_count = _get_position_layout(dyads)
    workspace = make_workspace(dyads, position, parameter_count)
    stride = effect_count + factor_count
    for row in range(2 * parameter_count):
        role = row % 2
        parameter_index = row // 2
        offset, scale_index = _locate_actor_parameter(dyads, role, parameter_index)
        for actor in range(actor_count if offset >= 0 else 0):
            value = position[actor_start + actor * stride + offset]
            set_actor_parameter(
                workspace,
                actor_count,
                role,
                parameter_index,
                actor,
                value * position[scale_index] if scale_index >= 0 else value,
            )

    rho = np.tanh(position[coefficient_count]) if eigenvalue_start > coefficient_count else 0.0
    log_density, rho_gradient = _compute_loglik(
        dyads, workspace, rho, np.empty((MAX_QUADRATURE_NODES, 3), np.float32)
    )
    log_density += compute_coefficient_log_prior(dyads, workspace, position, gradient)
    # The prior 1 / √(1 − ρ²) times the Jacobian 1 − ρ² is √(1 − ρ²).
    if eigenvalue_start > coefficient_count:
        log_density += np.log(1 - rho * rho) / 2
        gradient[coefficient_count] = rho_gradient * (1 - rho * rho) - rho
    for k in range(eigenvalue_start, actor_start):
        log_density = log_density - position[k] ** 2 / 2
        gradient[k] = -position[k]
    for block in range(2):
        start = actor_start + block * effect_count
        width = factor_count if block else effect_count
        prior = dyads.constants[WISHART + 2 * block :]
        log_density += compute_marginal_log_prior(
            position[start:], gradient[start:], actor_count, stride, width, prior
        )

    for row in range(2 * parameter_count):
        role = row % 2
        parameter_index = row // 2
        offset, scale_index = _locate_actor_parameter(dyads, role, parameter_index)
        for actor in range(actor_count if offset >= 0 else 0):
            k = actor_start + actor * stride + offset
            parameter_gradient = get_actor_gradient(
                workspace, actor_count, role, parameter_index, actor
            )
            gradient[k] += (
                parameter_gradient * position[scale_index]
                if scale_index >= 0
                else parameter_gradient
            )
            if scale_index >= 0:
                gradient[scale_index] += parameter_gradient * position[k]
    return log_density


@jit_helper(inline="numba")
def _compute_loglik(
    dyads: DyadLayout, workspace: Workspace, rho: float, nodes: np.ndarray
) -> tuple[float, float]:
    """Return the log-likelihood of all dyads, and its derivative with respect to `rho`."""
    nodes = nodes[: _set_quadrature_nodes(rho, nodes)]
    predictor_count = 1 + int(dyads.constants[DIRECTED])
    total = 0.0
    rho_gradient = 0.0
    tie_index = 0
    for diagonal_index in range(len(dyads.outcomes)):
        initialize_linear_predictors(dyads, workspace, diagonal_index)
        for predictor_index in range(predictor_count):
            add_actor_effects(
                workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        loglik, derivative = _compute_null_dyad_loglik(
            dyads.outcomes[diagonal_index], workspace, nodes, rho
        )
        total = total + float(loglik)
        rho_gradient = rho_gradient + derivative
        while tie_index < len(dyads.ties) and dyads.ties[tie_index, 0] == diagonal_index:
            tie_loglik, tie_derivative = _compute_tied_dyad_loglik(dyads, workspace, tie_index, rho)
            total = total + tie_loglik
            rho_gradient = rho_gradient + tie_derivative
            tie_index = tie_index + 1
        for predictor_index in range(predictor_count):
            accumulate_effect_gradient(
                workspace,
                predictor_index,
                predictor_index * (diagonal_index + 1),
                (1 - predictor_index) * (diagonal_index + 1),
            )
        accumulate_coefficient_gradient(dyads, workspace, diagonal_index)
    return total, rho_gradient


@jit_helper(allocates=False, inline="llvm")
def _set_quadrature_nodes(rho: float, nodes: np.ndarray) -> int:
    """Fill `nodes` (MAX_QUADRATURE_NODES, 3) with rows w, a, b, and return the number used.

    Φ₂(h, k; ρ) = Φ(h) Φ(k) + Σ w exp(b h k − a (h² + k²)), by quadrature over asin ρ (Drezner and
    Wesolowsky 1990). The node count gives the log of a probability above 0.01 a relative error of
    10⁻⁴.
    """
    node_count = (
        int(min(1.8 + 2.6 * abs(np.arctanh(rho)), MAX_QUADRATURE_NODES)) if abs(rho) > 0 else 0
    )
    angle = np.arcsin(rho)
    for node in range(node_count):
        sine = np.sin(angle * QUADRATURE_RULES[node_count, 0, node])
        nodes[node, 0] = angle * QUADRATURE_RULES[node_count, 1, node] / (2 * np.pi)
        nodes[node, 1] = 0.5 / (1 - sine * sine)
        nodes[node, 2] = sine / (1 - sine * sine)
    return node_count


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _compute_null_dyad_loglik(
    outcomes: np.ndarray, workspace: Workspace, nodes: np.ndarray, rho: float
) -> tuple[Float32, float]:
    """Return Σ log P(z_ij ≤ 0, z_ji ≤ 0) over one diagonal's null dyads, and its derivative in ρ.

    `outcomes` has shape (2, lanes). Sets `workspace.predictor_gradient`.
    """
    predictors_ij = workspace.buffer[0]
    predictors_ji = workspace.buffer[1]
    probability = workspace.buffer[2]
    gradient_ij = workspace.predictor_gradient[0]
    gradient_ji = workspace.predictor_gradient[1]
    for lane_index in range(len(predictors_ij)):
        y_ij = outcomes[0, lane_index]
        y_ji = outcomes[1, lane_index]
        h = workspace.linear_predictors[0, lane_index]
        k = workspace.linear_predictors[1, lane_index]
        predictors_ij[lane_index] = (
            h if (y_ij < ZERO_F32) & (y_ji <= ZERO_F32) else EXCLUDED_PREDICTOR
        )
        predictors_ji[lane_index] = (
            k if (y_ji < ZERO_F32) & (y_ij <= ZERO_F32) else EXCLUDED_PREDICTOR
        )
    for lane_index in range(len(predictors_ij)):
        h = predictors_ij[lane_index]
        k = predictors_ji[lane_index]
        gaussian_h = fast_exp(-HALF_F32 * h * h)
        gaussian_k = fast_exp(-HALF_F32 * k * k)
        tail_h = gaussian_h * fast_scaled_normal_tail(h)
        tail_k = gaussian_k * fast_scaled_normal_tail(k)
        null_probability_ij = tail_h if h > ZERO_F32 else ONE_F32 - tail_h
        null_probability_ji = tail_k if k > ZERO_F32 else ONE_F32 - tail_k
        probability[lane_index] = null_probability_ij * null_probability_ji
        gradient_ij[lane_index] = -INV_SQRT_2PI * gaussian_h * null_probability_ji
        gradient_ji[lane_index] = -INV_SQRT_2PI * gaussian_k * null_probability_ij
    for node in range(len(nodes)):
        w = nodes[node, 0]
        a = nodes[node, 1]
        b = nodes[node, 2]
        for lane_index in range(len(predictors_ij)):
            h = predictors_ij[lane_index]
            k = predictors_ji[lane_index]
            exponent_derivative_h = b * k - (a + a) * h
            exponent_derivative_k = b * h - (a + a) * k
            term = w * fast_exp(HALF_F32 * (h * exponent_derivative_h + k * exponent_derivative_k))
            probability[lane_index] += term
            gradient_ij[lane_index] += term * exponent_derivative_h
            gradient_ji[lane_index] += term * exponent_derivative_k
    # The derivative of Φ₂ with respect to ρ is the bivariate normal density.
    a = np.float32(0.5 / (1 - rho * rho))
    b = np.float32(rho / (1 - rho * rho))
    total = ZERO_F32
    rho_gradient = ZERO_F32
    for lane_index in range(len(predictors_ij)):
        h = predictors_ij[lane_index]
        k = predictors_ji[lane_index]
        clipped_probability = (
            probability[lane_index]
            if probability[lane_index] > MIN_PROBABILITY
            else MIN_PROBABILITY
        )
        inverse_probability = ONE_F32 / clipped_probability
        total += fast_log(clipped_probability)
        rho_gradient += fast_exp(b * h * k - a * (h * h + k * k)) * inverse_probability
        gradient_ij[lane_index] *= inverse_probability
        gradient_ji[lane_index] *= inverse_probability
    return total, rho_gradient / (2 * np.pi * np.sqrt(1 - rho * rho))


@jit_helper(allocates=False, inline="llvm")
def _get_tie_direction(dyads: DyadLayout, tie_index: int) -> tuple[int, float]:
    """Return the direction (0 or 1) of the tie whose z is sampled, and the reverse outcome."""
    diagonal_index = dyads.ties[tie_index, 0]
    lane_index = dyads.ties[tie_index, 1]
    direction = 0 if dyads.outcomes[diagonal_index, 0, lane_index] > 0 else 1
    return direction, dyads.outcomes[diagonal_index, 1 - direction, lane_index]


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _compute_tied_dyad_loglik(
    dyads: DyadLayout, workspace: Workspace, tie_index: int, rho: float
) -> tuple[float, float]:
    """Return log p(z) + log P(reverse outcome | z) for one tied dyad, and its derivative in ρ."""
    direction, sign = _get_tie_direction(dyads, tie_index)
    lane_index = dyads.ties[tie_index, 1]
    inverse_conditional_std = 1 / np.sqrt(1 - rho * rho)
    tie_predictor = workspace.linear_predictors[direction, lane_index]
    reverse_predictor = workspace.linear_predictors[1 - direction, lane_index]
    dyads.latent[tie_index, TIE_PREDICTOR] = tie_predictor
    dyads.latent[tie_index, REVERSE_PREDICTOR] = reverse_predictor
    error = dyads.latent[tie_index, Z] - tie_predictor
    margin = np.float32(sign * (reverse_predictor + rho * error) * inverse_conditional_std)
    # For a negative margin, the Gaussian factor cancels from the derivative and is added in log
    # space, which avoids underflow.
    is_negative = margin < ZERO_F32
    tail = fast_scaled_normal_tail(margin)
    gaussian = ONE_F32 if is_negative else fast_exp(-HALF_F32 * margin * margin)
    probability = tail if is_negative else ONE_F32 - gaussian * tail
    derivative = sign * inverse_conditional_std * INV_SQRT_2PI * gaussian / probability
    workspace.predictor_gradient[direction, lane_index] = error - rho * derivative
    workspace.predictor_gradient[1 - direction, lane_index] = derivative
    loglik = (
        fast_log(probability) - (error * error + (margin * margin if is_negative else ZERO_F32)) / 2
    )
    return loglik, derivative * (
        error + rho * reverse_predictor
    ) * inverse_conditional_std * inverse_conditional_std


@jit_kernel(fastmath="reassociate", python_callable=False)
def draw_tied_latent_outcomes(
    log_density_function: LogDensityFunction,
    dyads: DyadLayout,
    position: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Run two Gibbs steps on each tied dyad's two z, and store the tie's z in `dyads.latent`."""
    coefficient_count = len(dyads.prior_precision)
    rho = np.tanh(position[coefficient_count]) if dyads.constants[RECIPROCAL] else 0.0
    conditional_std = np.sqrt(1 - rho * rho)
    # This stores the linear predictors in `dyads.latent`.
    log_density_function(dyads, position, np.empty(len(position)))
    for tie_index in range(len(dyads.ties)):
        tie_predictor = dyads.latent[tie_index, TIE_PREDICTOR]
        reverse_predictor = dyads.latent[tie_index, REVERSE_PREDICTOR]
        sign = _get_tie_direction(dyads, tie_index)[1]
        error = dyads.latent[tie_index, Z] - tie_predictor
        for _ in range(2):
            shift = rho * error
            if sign:
                reverse_error = shift + sign * conditional_std * draw_truncated_normal(
                    -sign * (reverse_predictor + shift) / conditional_std, rng
                )
            else:
                reverse_error = shift + conditional_std * rng.standard_normal()
            error = rho * reverse_error + conditional_std * draw_truncated_normal(
                -(tie_predictor + rho * reverse_error) / conditional_std, rng
            )
        dyads.latent[tie_index, Z] = tie_predictor + error
