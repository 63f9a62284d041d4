"""The Gibbs sweep of the AME model (Hoff 2005), which draws each block from its full conditional."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from numba import types

from netlab.models.latent.ame_gibbs_additive import draw_additive_effects, get_free_effects
from netlab.models.latent.ame_gibbs_factors import draw_factors
from netlab.models.latent.ame_state import AmeData, AmeState
from netlab.numerics.jit import compile_single_signature, jit_helper, jit_kernel
from netlab.numerics.small_linalg import draw_precision, draw_truncated_normal

# The two floats are `diagonal_precision` and `cross_precision`.
type GibbsStep = Callable[[AmeData, AmeState, float, float, np.random.Generator], None]
RHO_PROPOSAL_COUNT = 6
MIN_CONDITIONAL_VARIANCE = 1e-6  # Of 1 − ρ².


@jit_kernel(fastmath="reassociate", python_callable=False)
def _draw_latent_outcomes(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    rng: np.random.Generator,
) -> None:
    """Draw the latent z (n, n) by data augmentation (Albert and Chib 1993).

    A probit model draws every z, and a normal model only the missing ones. `diagonal_precision` and
    `cross_precision` are unused.
    """
    y = data.y
    z = state.z
    errors = state.errors
    rho = state.error_parameters[0]
    sd = np.sqrt(state.error_parameters[1])
    conditional_std = np.sqrt(1 - rho * rho)
    for i in range(len(y)):
        for j in range(i):
            if data.probit and data.directed:
                # Try one unconstrained draw of both errors. It usually matches, since most dyads
                # are null.
                error_ij = rng.standard_normal()
                error_ji = rho * error_ij + conditional_std * rng.standard_normal()
                z_ij = z[i, j] - errors[i, j] + error_ij
                z_ji = z[j, i] - errors[j, i] + error_ji
                if not ((y[i, j] - 0.5) * z_ij <= 0 or (y[j, i] - 0.5) * z_ji <= 0):
                    z[i, j] = z_ij
                    errors[i, j] = error_ij
                    z[j, i] = z_ji
                    errors[j, i] = error_ji
                    continue
            for is_reversed in range(2 if data.directed else 1):
                a, b = (j, i) if is_reversed else (i, j)
                mean = z[a, b] - errors[a, b]
                shift = rho * errors[b, a]
                if y[a, b] != y[a, b]:
                    errors[a, b] = shift + sd * conditional_std * rng.standard_normal()
                elif data.probit:
                    sign = 2 * y[a, b] - 1
                    errors[a, b] = shift + sign * conditional_std * draw_truncated_normal(
                        -sign * (mean + shift) / conditional_std, rng
                    )
                z[a, b] = mean + errors[a, b]
            if not data.directed:
                z[j, i], errors[j, i] = z[i, j], errors[i, j]


@jit_helper(inline="numba")
def _draw_error_parameters(
    data: AmeData, state: AmeState, rng: np.random.Generator
) -> tuple[float, float]:
    """Draw σ² from its inverse gamma conditional, and ρ by Metropolis on atanh ρ. Return both precisions."""
    errors = state.errors
    error_parameters = state.error_parameters
    actor_count = len(state.z)
    dyad_count = actor_count * (actor_count - 1) / 2
    sum_of_squares = 0.0
    cross_product = 0.0
    for i in range(actor_count):
        for j in range(i):
            sum_of_squares += errors[i, j] ** 2 + errors[j, i] ** 2
            cross_product += 2 * errors[i, j] * errors[j, i]
    rho = error_parameters[0]
    if not data.probit:
        total = (
            (sum_of_squares - rho * cross_product) / (1 - rho * rho)
            if data.directed
            else sum_of_squares / 2
        )
        error_parameters[1] = (
            (1 + total) / 2 / rng.standard_gamma((1 + dyad_count * (1 + data.directed)) / 2)
        )
    log_density = -np.inf
    # Attempt 0 evaluates the log density at the current ρ.
    for attempt in range(1 + RHO_PROPOSAL_COUNT if data.reciprocal else 0):
        proposal = np.tanh(
            np.arctanh(rho) + (attempt > 0) * 2 * rng.standard_normal() / np.sqrt(dyad_count)
        )
        # The prior 1 / √(1 − ρ²) times the Jacobian 1 − ρ² is √(1 − ρ²).
        conditional_variance = 1 - proposal * proposal
        proposal_log_density = (1 - dyad_count) / 2 * np.log(conditional_variance) - (
            sum_of_squares - proposal * cross_product
        ) / (2 * error_parameters[1] * conditional_variance)
        if (
            conditional_variance > MIN_CONDITIONAL_VARIANCE
            and proposal_log_density > log_density - rng.standard_exponential()
        ):
            rho = proposal
            log_density = proposal_log_density
    error_parameters[0] = rho
    diagonal_precision = 1 / (error_parameters[1] * (1 - rho * rho) * (2 - data.directed))
    return diagonal_precision, -rho * diagonal_precision


@jit_kernel(fastmath="reassociate", python_callable=False)
def _skip_step(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    rng: np.random.Generator,
) -> None:
    """Do nothing: the placeholder for a step that the model does not need."""


def make_sweep_function(
    data: AmeData, state: AmeState, rng: np.random.Generator
) -> Callable[[int], None]:
    """Return a function that runs `sweep_count` Gibbs sweeps on `state`.

    The latent and factor steps are passed as function pointers, so that unused steps are not
    compiled.
    """
    has_latent_outcomes = data.probit or np.isnan(data.y).sum() > len(data.y)
    steps = (
        _draw_latent_outcomes if has_latent_outcomes else _skip_step,
        draw_factors if state.factors.size else _skip_step,
    )
    data_type, state_type, rng_type = map(numba.typeof, (data, state, rng))
    step_signature = types.none(data_type, state_type, types.float64, types.float64, rng_type)
    for step in steps:
        compile_single_signature(step, step_signature)
    step_type = types.FunctionType(step_signature)
    compile_single_signature(
        _run_sweeps, (data_type, state_type, step_type, step_type, rng_type, types.int64)
    )
    return partial(_run_sweeps, data, state, *steps, rng)


@jit_kernel(fastmath="reassociate")
def _run_sweeps(
    data: AmeData,
    state: AmeState,
    latent_step: GibbsStep,
    factor_step: GibbsStep,
    rng: np.random.Generator,
    sweep_count: int,
) -> None:
    """Run `sweep_count` systematic-scan Gibbs sweeps, updating `state` in place."""
    for _ in range(sweep_count):
        latent_step(data, state, 0.0, 0.0, rng)
        diagonal_precision, cross_precision = _draw_error_parameters(data, state, rng)
        draw_additive_effects(data, state, diagonal_precision, cross_precision, rng)
        draw_precision(get_free_effects(data, state), data.wishart[0], state.effect_precision, rng)
        factor_step(data, state, diagonal_precision, cross_precision, rng)
