"""Hamiltonian Monte Carlo (HMC) with a diagonal mass matrix, for compiled log densities.

`log_density_function(dyads, position, gradient)` returns the log density at `position` and fills
`gradient`. A trajectory rarely leaves a mode, so a multimodal model also provides
`extra_transition(log_density_function, dyads, position, rng)`, which updates `position` in place
before each trajectory. A model with latent variables uses it for their Gibbs step.
"""

from collections.abc import Callable

import numba
import numpy as np
from numba import types

from netlab.mcmc.dyad_layout import DyadLayout
from netlab.mcmc.runner import Draws, SamplerSettings
from netlab.numerics.jit import compile_single_signature, jit_kernel

WARMUP_STEPS = 125
# The warm-up iterations after which the mass matrix is re-estimated.
ADAPTATION_WINDOW_ENDS = (10, 25, 50, 100)
# Mean trajectory lengths, in the metric of the mass matrix. Short trajectories reach the typical set
# sooner. Long ones then cross its widest direction, which is the common scale of the actors' values.
INITIAL_PATH_LENGTH = 2.0
PATH_LENGTH = 4.5
INITIAL_STEP_SIZE = 0.6
TARGET_ACCEPT = 0.8
MAX_INTEGRATOR_STEPS = 80
MAX_ENERGY_ERROR = 1000  # A larger error is a divergence.
# Bounds an actor's scale, relative to the median. An outlying actor has a small gradient and hence a
# large scale, which makes the integrator unstable when the actor returns to a dense region.
MAX_SCALE_RATIO = 1.3
# The three-stage integrator of Blanes, Casas and Sanz-Serna (2014), which minimises energy error.
# A row is a stage: the coefficients of its position update, and of the momentum updates around it.
INTEGRATOR_COEFFICIENTS = np.array(
    [[0.296195, 0.118880, 0], [0.407610, 0.381120, 0.381120], [0.296195, 0, 0.118880]]
)
STEP_SIZE, ADAPTATION_COUNT, MEAN_PATH_LENGTH = range(3)  # Indices in `HamiltonianChain.tuning`.

type LogDensityFunction = Callable[[DyadLayout, np.ndarray, np.ndarray], float]
type TransitionFunction = Callable[
    [LogDensityFunction, DyadLayout, np.ndarray, np.random.Generator], None
]


@jit_kernel(fastmath="reassociate", python_callable=False)
def _skip_transition(
    log_density_function: LogDensityFunction,
    dyads: DyadLayout,
    position: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Leave `position` unchanged: the default `extra_transition`."""


def make_hmc_settings(dyads: DyadLayout) -> SamplerSettings:
    """Return settings whose `max_steps` limits sampling to a few minutes at any network size."""
    step_cost = 2.0 * (dyads.outcomes.size + dyads.columns.size) + 2_000
    return SamplerSettings(
        WARMUP_STEPS,
        1,
        step_cost,
        max_steps=int(np.clip(5e8 / dyads.actor_count**2, 1_000, 20_000)),
    )


class HamiltonianChain:
    """One HMC chain, which adapts its mass matrix and step size during warm-up.

    The first `global_count` entries of `position` are global parameters, and the rest are actor
    parameters. `make_draws` converts an array of positions to named draws.
    """

    def __init__(
        self,
        log_density_function: LogDensityFunction,
        dyads: DyadLayout,
        position: np.ndarray,
        global_count: int,
        make_draws: Callable[[np.ndarray, np.random.Generator], Draws],
        rng: np.random.Generator,
        extra_transition: TransitionFunction = _skip_transition,
        path_length: float = PATH_LENGTH,
    ) -> None:
        _compile_kernels(log_density_function, extra_transition, dyads, rng)
        self.log_density_function = log_density_function
        self.extra_transition = extra_transition
        self.dyads = dyads
        self.position = position
        self.global_count = global_count
        self.make_draws = make_draws
        self.rng = rng
        self.path_length = path_length
        self.inverse_mass_sqrt = np.where(
            np.arange(len(position)) < global_count, 2 / dyads.actor_count, 0.2
        )
        self.tuning = np.array([INITIAL_STEP_SIZE, 0, INITIAL_PATH_LENGTH])
        self.window: list[np.ndarray] = []
        self.warmup_count = 0

    @np.errstate(all="ignore")  # A divergent trajectory may overflow, and is rejected.
    def advance(self, draw_count: int, thin: int, is_warmup: bool) -> Draws:
        # The position and the gradient after each trajectory.
        states = np.empty((draw_count * thin, 2, len(self.position)))
        completed_count = 0
        while completed_count < len(states):
            steps_to_window_ends = [
                end - self.warmup_count
                for end in ADAPTATION_WINDOW_ENDS
                if is_warmup and end > self.warmup_count
            ]
            batch = states[
                completed_count : completed_count + min([len(states), *steps_to_window_ends])
            ]
            _run_hmc(
                self.log_density_function,
                self.extra_transition,
                self.dyads,
                self.position,
                self.inverse_mass_sqrt,
                self.tuning,
                batch,
                is_warmup,
                self.rng,
            )
            completed_count += len(batch)
            if steps_to_window_ends:
                self._adapt_mass_matrix(batch)
        return self.make_draws(states[thin - 1 :: thin, 0].copy(), self.rng)

    def _adapt_mass_matrix(self, states: np.ndarray) -> None:
        """Add `states` to the window, and update the mass matrix if the window is complete.

        An actor parameter's scale is the conditional standard deviation implied by the gradients.
        The marginal one is too large, because the latent positions can rotate together. The few
        global parameters tolerate larger scales, and get the geometric mean of the two.
        """
        self.window.append(states.copy())
        self.warmup_count += len(states)
        if self.warmup_count in ADAPTATION_WINDOW_ENDS:
            window_states = np.vstack(self.window)
            self.window = []
            positions, gradients = window_states[len(window_states) // 5 :].transpose(1, 0, 2)
            self.inverse_mass_sqrt = 1 / np.sqrt((gradients**2).mean(axis=0) + 1e-4)
            global_scales, actor_scales = np.split(self.inverse_mass_sqrt, [self.global_count])
            marginal_stds = positions[:, : self.global_count].std(axis=0)
            global_scales *= np.sqrt((marginal_stds / global_scales).clip(min=1))
            max_scale = MAX_SCALE_RATIO * np.median(actor_scales) if len(actor_scales) else 0
            actor_scales.clip(max=max_scale, out=actor_scales)
            self.tuning[ADAPTATION_COUNT] = 0
            if self.warmup_count == ADAPTATION_WINDOW_ENDS[-2]:
                self.tuning[MEAN_PATH_LENGTH] = PATH_LENGTH
            if self.warmup_count == ADAPTATION_WINDOW_ENDS[-1]:
                self.tuning[MEAN_PATH_LENGTH] = self.path_length * _compute_path_length_factor(
                    positions[:, : self.global_count]
                )


def _compute_path_length_factor(values: np.ndarray) -> float:
    """Return the path length multiplier that moves the slowest column by one standard deviation."""
    mean_squared_jump = (np.diff(values, axis=0) ** 2).mean(axis=0)
    return float(np.sqrt((values.var(axis=0) / (mean_squared_jump + 1e-30)).max()).clip(0.7, 4))


def _compile_kernels(
    log_density_function: LogDensityFunction,
    extra_transition: TransitionFunction,
    dyads: DyadLayout,
    rng: np.random.Generator,
) -> None:
    """Compile both callbacks as function pointers, so that all models share one `_run_hmc`."""
    vector_type = types.float64[::1]
    layout_type = numba.typeof(dyads)
    rng_type = numba.typeof(rng)
    density_signature = types.float64(layout_type, vector_type, vector_type)
    transition_signature = types.none(
        types.FunctionType(density_signature), layout_type, vector_type, rng_type
    )
    compile_single_signature(log_density_function, density_signature)
    compile_single_signature(extra_transition, transition_signature)
    function_types = types.FunctionType(density_signature), types.FunctionType(transition_signature)
    states_type = types.float64[:, :, ::1]
    compile_single_signature(
        _run_hmc,
        (
            *function_types,
            layout_type,
            vector_type,
            vector_type,
            vector_type,
            states_type,
            types.boolean,
            rng_type,
        ),
    )


@jit_kernel
def _run_hmc(
    log_density_function: LogDensityFunction,
    extra_transition: TransitionFunction,
    dyads: DyadLayout,
    position: np.ndarray,
    inverse_mass_sqrt: np.ndarray,
    tuning: np.ndarray,
    states: np.ndarray,
    is_warmup: bool,
    rng: np.random.Generator,
) -> None:
    """Run one HMC transition (Neal 2011) for each row of `states`, updating `position` in place.

    `position` and `inverse_mass_sqrt` have shape (dimension,). `states` (iterations, 2, dimension)
    receives each position and its gradient. The step size and the path length are jittered. If
    `is_warmup`, the step size in `tuning` is adapted to `TARGET_ACCEPT` by stochastic
    approximation.
    """
    dimension = len(position)
    gradient = np.empty(dimension)
    proposal_gradient = np.empty(dimension)
    proposal = np.empty(dimension)
    momentum = np.empty(dimension)
    for iteration in range(len(states)):
        extra_transition(log_density_function, dyads, position, rng)
        log_density = log_density_function(dyads, position, gradient)
        step_size = tuning[STEP_SIZE] * (0.7 + 0.5 * rng.random())
        initial_energy = -log_density
        proposal_log_density = log_density
        for k in range(dimension):
            momentum[k] = rng.standard_normal()
            proposal[k] = position[k]
            proposal_gradient[k] = gradient[k]
            initial_energy += momentum[k] * momentum[k] / 2
        path_length = tuning[MEAN_PATH_LENGTH] * (0.4 + 1.2 * rng.random())
        for stage in range(3 * int(min(path_length / step_size + 1, MAX_INTEGRATOR_STEPS))):
            coefficients = INTEGRATOR_COEFFICIENTS[stage % 3]
            for k in range(dimension):
                momentum[k] += (
                    step_size * coefficients[1] * inverse_mass_sqrt[k] * proposal_gradient[k]
                )
                proposal[k] += step_size * coefficients[0] * inverse_mass_sqrt[k] * momentum[k]
            proposal_log_density = log_density_function(dyads, proposal, proposal_gradient)
            for k in range(dimension):
                momentum[k] += (
                    step_size * coefficients[2] * inverse_mass_sqrt[k] * proposal_gradient[k]
                )
            # A divergence. The negated comparison also catches NaN.
            if not proposal_log_density > -initial_energy - MAX_ENERGY_ERROR - dimension:
                break
        log_accept_ratio = initial_energy + proposal_log_density
        for k in range(dimension):
            log_accept_ratio -= momentum[k] * momentum[k] / 2
        accept_probability = (
            np.exp(min(log_accept_ratio, 0.0)) if log_accept_ratio == log_accept_ratio else 0.0
        )
        is_accepted = rng.random() < accept_probability
        for k in range(dimension):
            if is_accepted:
                position[k] = proposal[k]
                gradient[k] = proposal_gradient[k]
            states[iteration, 0, k] = position[k]
            states[iteration, 1, k] = gradient[k]
        if is_warmup:
            tuning[ADAPTATION_COUNT] += 1
            tuning[STEP_SIZE] *= np.exp(
                2 * (accept_probability - TARGET_ACCEPT) / (1 + tuning[ADAPTATION_COUNT]) ** 0.7
            )
