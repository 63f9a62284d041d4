"""Simulation of a SAOM from one wave to the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netlab.models.saom.ministep import (
    compute_behaviour_choice_weights,
    compute_tie_choice_weights,
    sample_choice,
)
from netlab.models.saom.state import (
    ChoiceWorkspace,
    Period,
    SimulationState,
    make_choice_workspace,
    make_empty_state,
    set_ties,
    toggle_tie,
)
from netlab.models.saom.target_statistics import RATE_COUNT, accumulate_target_statistics
from netlab.numerics.jit import get_python_function, jit_helper, jit_kernel
from netlab.numerics.parallel import parallel_map

MINISTEPS_PER_TASK = 15_000  # Amortises the call overhead, and keeps KeyboardInterrupt responsive.


class SimulationResults(NamedTuple):
    """A row for each run. `statistics` and `scores` have the two rates first, then the effects."""

    ties: np.ndarray
    levels: np.ndarray
    statistics: np.ndarray
    scores: np.ndarray  # Gradient of the run's log probability. For a rate, in its logarithm.


class Ministep(NamedTuple):
    """One ministep. `choice` is an alter or, for the behaviour, 0, 1 or 2 for down, stay or up."""

    actor: int
    is_tie_change: bool
    choice: int
    probabilities: np.ndarray


def simulate_period(
    period: Period, parameters: np.ndarray, run_count: int, rng: np.random.Generator
) -> SimulationResults:
    """Simulate `period` `run_count` times. `parameters` has the two rates, then the coefficients."""
    rates = parameters[:RATE_COUNT]
    actor_count = len(period.actor_indices)
    # With constant rates only the number of steps matters, and not the times between them.
    ministep_counts = rng.poisson(actor_count * rates.sum(), run_count)
    results = SimulationResults(
        np.empty((run_count, *period.start_ties.shape), np.uint64),
        np.empty((run_count, len(period.start_ties)), np.uint32),
        np.zeros((run_count, len(parameters))),
        np.zeros((run_count, len(parameters))),
    )
    state = make_empty_state(period)
    workspace = make_choice_workspace(period)
    _run_simulations(
        period,
        parameters,
        ministep_counts,
        rng.random((ministep_counts.sum(), 2)),
        state,
        workspace,
        results,
    )
    results.scores[:, :RATE_COUNT] -= actor_count * rates
    return results


def simulate_statistics_and_scores(
    periods: Sequence[Period], parameters: np.ndarray, run_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Return statistics and scores, of shape (2, periods, runs, parameters), from parallel runs.

    `parameters` has a row for each period.
    """
    tasks = []
    for period, period_parameters in zip(periods, parameters, strict=True):
        estimated_cost = (
            run_count * len(period.actor_indices) * (1 + period_parameters[:RATE_COUNT].sum())
        )
        chunks = np.array_split(
            range(run_count), min(run_count, 2 * (1 + int(estimated_cost / MINISTEPS_PER_TASK / 2)))
        )
        tasks += [(period, period_parameters, len(chunk), rng.spawn(1)[0]) for chunk in chunks]
    task_results = parallel_map(lambda task: np.stack(simulate_period(*task)[2:]), tasks)
    return np.concatenate(task_results, axis=1).reshape(2, len(periods), run_count, -1)


def compute_observed_statistics(period: Period, ties: np.ndarray, levels: np.ndarray) -> np.ndarray:
    state = make_empty_state(period)
    statistics = np.zeros(RATE_COUNT + period.effect_count)
    set_ties(state, ties, ties)
    state.levels[: len(levels)] = levels
    accumulate_target_statistics(period, state, make_choice_workspace(period).alters, statistics)
    return statistics


def simulate_ministeps(
    period: Period, parameters: np.ndarray, ministep_count: int, rng: np.random.Generator
) -> list[Ministep]:
    """Return the first `ministep_count` ministeps of a run, with their choice probabilities."""
    state = make_empty_state(period)
    workspace = make_choice_workspace(period)
    ministeps = []
    set_ties(state, period.start_ties, period.start_ties)
    for uniform_draws in rng.random((ministep_count, 2)):
        scores = np.zeros(len(parameters))
        actor, choice = get_python_function(_take_ministep)(
            period, parameters, uniform_draws[0], uniform_draws[1], state, workspace, scores
        )
        weights = workspace.weights[: len(state.ties) if scores[0] else 3].astype(float)
        ministeps.append(
            Ministep(int(actor), bool(scores[0]), int(choice), weights / weights.sum())
        )
    return ministeps


@jit_kernel(allocates=False, fastmath="all", inline="llvm")
def _run_simulations(
    period: Period,
    parameters: np.ndarray,
    ministep_counts: np.ndarray,
    uniform_draws: np.ndarray,
    state: SimulationState,
    workspace: ChoiceWorkspace,
    results: SimulationResults,
) -> None:
    """Simulate one run for each of `ministep_counts` (runs,), and fill its row of `results`.

    `uniform_draws` has shape (total ministeps, 2).
    """
    first_step = 0
    for run_index in range(len(ministep_counts)):
        set_ties(state, period.start_ties, period.start_ties)
        for i in range(len(state.levels)):
            state.levels[i] = period.start_levels[i]
        scores = results.scores[run_index]
        for step in range(first_step, first_step + ministep_counts[run_index]):
            _take_ministep(
                period,
                parameters,
                uniform_draws[step, 0],
                uniform_draws[step, 1],
                state,
                workspace,
                scores,
            )
        first_step += ministep_counts[run_index]
        for i in range(len(state.out_bits)):
            results.levels[run_index, i] = state.levels[i]
            for word in range(state.out_bits.shape[1]):
                results.ties[run_index, i, word] = state.out_bits[i, word]
        accumulate_target_statistics(period, state, workspace.alters, results.statistics[run_index])


@jit_helper(inline="numba")
def _take_ministep(
    period: Period,
    parameters: np.ndarray,
    actor_draw: float,
    choice_draw: float,
    state: SimulationState,
    workspace: ChoiceWorkspace,
    scores: np.ndarray,
) -> tuple[int, int]:
    """Apply one ministep to `state`, add its score to `scores`, and return the actor and the
    choice.

    `actor_draw` selects the actor, and its remainder selects the network or the behaviour. An
    effect's score is its chosen change statistic minus the expected one.
    """
    change_statistics = workspace.change_statistics
    signs = workspace.signs
    weights = workspace.weights
    coefficients = parameters[RATE_COUNT:]
    actor_index = int(actor_draw * len(period.actor_indices))
    i = period.actor_indices[actor_index]
    variable_draw = actor_draw * len(period.actor_indices) - actor_index
    if variable_draw * (parameters[0] + parameters[1]) >= parameters[1]:
        total = compute_tie_choice_weights(period, state, coefficients, i, workspace)
        choice = sample_choice(weights, len(state.ties), choice_draw * total, i)
        scores[0] += 1
        for k in range(period.network_effect_count):
            expected = np.float32(0)
            for j in range(len(weights)):
                expected += weights[j] * signs[j] * change_statistics[k, j]
            scores[RATE_COUNT + k] += (
                signs[choice] * change_statistics[k, choice] - expected / total
            )
        if choice != i:
            toggle_tie(state, i, choice)
    else:
        total = compute_behaviour_choice_weights(period, state, coefficients, i, workspace)
        choice = sample_choice(weights, 3, choice_draw * total, 1)
        scores[1] += 1
        for k in range(period.network_effect_count, period.effect_count):
            for alternative in range(3):
                scores[RATE_COUNT + k] += (
                    (change_statistics[k, choice] - change_statistics[k, alternative])
                    * weights[alternative]
                    / total
                )
        state.levels[i] = np.int64(state.levels[i]) + choice - 1
    return i, choice
