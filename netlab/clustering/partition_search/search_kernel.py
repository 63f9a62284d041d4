"""Tabu search, simulated annealing and exhaustive enumeration of partitions.

`state.py` defines the criterion interface and the shapes of the arrays.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netlab.clustering.partition_search.state import CriterionData, PartitionState
from netlab.numerics.jit import jit_helper, jit_kernel

RELATIVE_COST_TOLERANCE = 1e-9
ACTORS_PER_HISTORY_STRIDE = 50
MIN_INITIAL_TEMPERATURE_RATIO = 0.2  # Relative to the mean absolute cost change of a move.
FINAL_TEMPERATURE_RATIO = 0.05  # Relative to the initial temperature.
MAX_UPHILL_RATIO = 12  # Moves with a larger cost increase / temperature get no Gumbel noise.
MIN_TABU_TENURE = 2
BASE_TENURE_RANGE = 8  # The random part of the tenure is below this + actor_count / 8.

type Criterion = Callable[[CriterionData, PartitionState, int, int, np.ndarray], float]


class PartitionBuffer(NamedTuple):
    """Preallocated partitions: `labels` has shape (rows, actors), and `costs` shape (rows,)."""

    labels: np.ndarray
    costs: np.ndarray

    @classmethod
    def from_shape(cls, row_count: int, actor_count: int) -> PartitionBuffer:
        return cls(np.empty((row_count, actor_count), np.int16), np.empty(row_count))


@jit_helper(allocates=False, inline="llvm")
def _move_actor(data: CriterionData, state: PartitionState, actor: int, new_group: int) -> None:
    labels, sizes, sent, received, blocks = state
    old_group = labels[actor]
    k = len(sizes)
    for relation in range(len(blocks) // k):
        row = relation * len(labels) + actor
        block_offset = relation * k
        for group in range(k):
            blocks[block_offset + old_group, group] -= sent[row, group]
            blocks[block_offset + new_group, group] += sent[row, group]
            blocks[block_offset + group, old_group] -= received[row, group]
            blocks[block_offset + group, new_group] += received[row, group]
        for tie in range(data.out_indptr[row], data.out_indptr[row + 1]):
            received[data.out_indices[tie], old_group] -= data.out_weights[tie]
            received[data.out_indices[tie], new_group] += data.out_weights[tie]
        for tie in range(data.in_indptr[row], data.in_indptr[row + 1]):
            sent[data.in_indices[tie], old_group] -= data.in_weights[tie]
            sent[data.in_indices[tie], new_group] += data.in_weights[tie]
    sizes[old_group] -= 1
    sizes[new_group] += 1
    labels[actor] = new_group


@jit_helper(inline="numba")
def _record_partition(
    buffer: PartitionBuffer, row: int, state: PartitionState, cost: float
) -> None:
    for actor, label in enumerate(state.labels):
        buffer.labels[row, actor] = label
    buffer.costs[row] = cost


@jit_helper(inline="numba")
def compute_cost_tolerance(cost: float) -> float:
    """Return the difference below which two costs count as equal."""
    return RELATIVE_COST_TOLERANCE * (1 + abs(cost))


@jit_kernel
def run_tabu_search(
    criterion: Criterion,
    data: CriterionData,
    state: PartitionState,
    buffer: PartitionBuffer,
    max_stall_iterations: int,
    rng: np.random.Generator,
) -> int:
    """Tabu search (Glover 1989): make the best non-tabu move, even if it raises the cost.

    A moved actor is tabu for a random tenure, unless its move gives a new best cost. The search
    stops after `max_stall_iterations` without improvement. Returns the number of rows written to
    `buffer`: row 0 is the best partition, and the rest are the history, at intervals of `stride`.
    """
    labels = state.labels
    sizes = state.sizes
    actor_count = len(labels)
    k = len(sizes)
    move_costs = np.empty((actor_count, k))
    tabu_until = np.zeros(actor_count, np.int64)
    stride = 1 + actor_count // ACTORS_PER_HISTORY_STRIDE
    row_count = 1
    best_cost = np.inf
    best_step = 0
    for step in range(stride * (len(buffer.costs) - 1)):
        cost = criterion(data, state, 0, actor_count, move_costs)
        tolerance = compute_cost_tolerance(cost)
        if step % stride == 0:
            _record_partition(buffer, row_count, state, cost)
            row_count += 1
        if cost < best_cost - tolerance:
            _record_partition(buffer, 0, state, cost)
            best_cost = cost
            best_step = step
        if step - best_step >= max_stall_iterations:
            break
        min_cost = np.inf
        best_actor = -1
        target_group = -1
        equal_move_count = 0
        for actor in range(actor_count):
            if sizes[labels[actor]] == 1:
                continue
            for group in range(k):
                new_cost = move_costs[actor, group]
                if new_cost > min_cost + tolerance or group == labels[actor]:
                    continue
                if tabu_until[actor] > step and new_cost >= best_cost - tolerance:
                    continue
                equal_move_count = 1 if new_cost < min_cost - tolerance else equal_move_count + 1
                # Break ties uniformly, by reservoir sampling.
                if equal_move_count == 1 or rng.random() * equal_move_count < 1:
                    min_cost = new_cost
                    best_actor = actor
                    target_group = group
        if best_actor >= 0:
            _move_actor(data, state, int(best_actor), int(target_group))
            tenure_range = min(actor_count / 2, BASE_TENURE_RANGE + actor_count / 8)
            tabu_until[best_actor] = step + MIN_TABU_TENURE + int(rng.random() * tenure_range)
    return row_count


@jit_kernel
def run_annealing(
    criterion: Criterion,
    data: CriterionData,
    state: PartitionState,
    buffer: PartitionBuffer,
    sweep_count: int,
    rng: np.random.Generator,
) -> int:
    """Simulated annealing: sample each actor's group with probability ∝ exp(−cost / temperature).

    The initial temperature is near the mean cost change of a move. After `sweep_count` sweeps it is
    0. Returns the number of rows written to `buffer`: the best partition, then one for each sweep.
    """
    labels = state.labels
    sizes = state.sizes
    actor_count = len(labels)
    k = len(sizes)
    move_costs = np.empty((actor_count, k))
    cost = criterion(data, state, 0, actor_count, move_costs)
    _record_partition(buffer, 0, state, cost)
    _record_partition(buffer, 1, state, cost)
    total_change = 0.0
    change_count = 0
    for new_cost in move_costs.flat:
        if abs(new_cost - cost) > compute_cost_tolerance(cost):
            total_change = total_change + abs(new_cost - cost)
            change_count = change_count + 1
    initial_temperature = (
        total_change / change_count if change_count else 1.0
    ) * MIN_INITIAL_TEMPERATURE_RATIO ** rng.random()
    for sweep in range(len(buffer.costs) - 2):
        temperature = (
            initial_temperature * FINAL_TEMPERATURE_RATIO ** (sweep / sweep_count)
            if sweep < sweep_count
            else 0.0
        )
        previous_cost = cost
        for actor in range(actor_count):
            if sizes[labels[actor]] == 1:
                continue
            cost = criterion(data, state, actor, actor + 1, move_costs)
            target_group = labels[actor]
            min_cost = np.inf
            for group in range(k):
                # Gumbel-max trick: the minimum of cost + Gumbel noise has that distribution.
                move_penalty = (group != labels[actor]) * compute_cost_tolerance(cost)
                new_cost = move_costs[actor, group] + move_penalty
                if new_cost < cost + MAX_UPHILL_RATIO * temperature:
                    new_cost += temperature * np.log(rng.standard_exponential())
                if new_cost < min_cost:
                    target_group = group
                    min_cost = new_cost
            if target_group != labels[actor]:
                cost = move_costs[actor, target_group]
                _move_actor(data, state, actor, int(target_group))
                if (
                    cost < buffer.costs[0] - compute_cost_tolerance(cost)
                    and sweep > sweep_count // 2
                ):
                    _record_partition(buffer, 0, state, cost)
        _record_partition(buffer, sweep + 2, state, cost)
        if cost < buffer.costs[0] - compute_cost_tolerance(cost):
            _record_partition(buffer, 0, state, cost)
        if sweep >= sweep_count and cost >= previous_cost - compute_cost_tolerance(cost):
            return sweep + 3
    return len(buffer.costs)


@jit_kernel
def enumerate_partitions(
    criterion: Criterion,
    data: CriterionData,
    state: PartitionState,
    buffer: PartitionBuffer,
    prefix_length: int,
    has_ordered_groups: bool,
) -> int:
    """Enumerate, by backtracking, all partitions that keep the first `prefix_length` labels.

    Unless the groups are `has_ordered_groups`, labels form restricted growth strings, so that no partition is
    repeated. Returns the number of minimum-cost partitions written to `buffer`.
    """
    actor_count = len(state.labels)
    k = len(state.sizes)
    move_costs = np.empty((actor_count, k))
    assignment = np.full(actor_count, -1)
    group_sizes = np.zeros(k, np.int64)
    nonempty_count = 0
    row_count = 0
    best_cost = np.inf
    actor = prefix_length
    for prefix_actor in range(prefix_length):
        nonempty_count += group_sizes[state.labels[prefix_actor]] == 0
        group_sizes[state.labels[prefix_actor]] += 1
    while actor >= prefix_length:
        group = assignment[actor]
        if group >= 0:
            group_sizes[group] -= 1
            nonempty_count -= group_sizes[group] == 0
        elif actor == actor_count - 1:
            criterion(data, state, actor, actor_count, move_costs)
        group += 1
        while (
            group < k and k - nonempty_count - (group_sizes[group] == 0) > actor_count - actor - 1
        ):
            group += 1  # Too few actors would be left to fill the empty groups.
        if group >= (k if has_ordered_groups else min(nonempty_count + 1, k)):
            assignment[actor] = -1
            actor -= 1
            continue
        assignment[actor] = group
        nonempty_count += group_sizes[group] == 0
        group_sizes[group] += 1
        if actor < actor_count - 1:
            if group != state.labels[actor]:
                _move_actor(data, state, actor, group)
            actor += 1
            continue
        cost = move_costs[actor, group]
        if cost < best_cost - compute_cost_tolerance(cost):
            best_cost = cost
            row_count = 0
        if cost <= best_cost + compute_cost_tolerance(cost) and row_count < len(buffer.costs):
            _record_partition(buffer, row_count, state, cost)
            buffer.labels[row_count, actor] = group
            row_count += 1
    return row_count
