"""The ministep of a SAOM (Snijders 2001): one actor's multinomial logit choice."""

import numpy as np

from netlab.models.saom.state import (
    ALTER_AVERAGE,
    ALTER_IN_DEGREE,
    ALTER_OUT_DEGREE,
    BEHAVIOUR_LEVELS,
    DYADIC,
    EGO_IN_DEGREE,
    EGO_LEVEL,
    EGO_OUT_DEGREE,
    INTERACTION,
    RECIPROCITY,
    THREE_CYCLES,
    TRANSITIVE_TIES,
    TRANSITIVE_TRIPLETS,
    TWO_PATHS,
    ChoiceWorkspace,
    Period,
    SimulationState,
    list_members,
)
from netlab.numerics.bitset import count_intersection
from netlab.numerics.fast_math import fast_exp
from netlab.numerics.jit import jit_helper, jit_kernel

f32 = np.float32
MAX_EXPONENT = f32(60)  # A float32 can hold the sum of many exponentials of this.
OVERFLOW_THRESHOLD = f32(np.exp(MAX_EXPONENT - 1))


@jit_helper(inline="numba")
def _count_triplets(
    state: SimulationState, kind: int, i: int, workspace: ChoiceWorkspace, k: int
) -> None:
    """Set row `k` of the change statistics to the number of `kind` triplets that contain i → j."""
    change_statistics = workspace.change_statistics
    ties = state.ties
    transposed = state.transposed
    width = len(workspace.signs)
    for j in range(width):
        change_statistics[k, j] = 0
    alter_count = list_members(
        state.in_bits if kind == THREE_CYCLES else state.out_bits, i, workspace.alters
    )
    for alter_index in range(alter_count):
        h = workspace.alters[alter_index]
        if kind == THREE_CYCLES:  # j → h → i
            for j in range(width):
                change_statistics[k, j] += f32(transposed[h, j])
        elif kind == TWO_PATHS:  # i → h → j
            for j in range(width):
                change_statistics[k, j] += f32(ties[h, j])
        elif kind == TRANSITIVE_TRIPLETS:
            # The tie closes i → h → j, or is the first leg of i → j → h.
            for j in range(width):
                change_statistics[k, j] += f32(np.uint8(ties[h, j] + transposed[h, j]))
        else:  # TRANSITIVE_RECIPROCATED_TRIPLETS: the same, if the closing tie is reciprocated.
            is_reciprocated = transposed[i, h]
            for j in range(width):
                change_statistics[k, j] += f32(
                    np.uint8((ties[h, j] & transposed[i, j]) + (transposed[h, j] & is_reciprocated))
                )


@jit_helper(inline="numba")
def _count_transitive_ties(
    state: SimulationState, i: int, workspace: ChoiceWorkspace, k: int
) -> None:
    """Set row `k` of the change statistics to the number of ties that i → j makes transitive.

    Those are i → j itself, and each i → h whose only two-path would be i → j → h.
    """
    change_statistics = workspace.change_statistics
    width = len(workspace.signs)
    _count_triplets(state, TWO_PATHS, i, workspace, k)
    for j in range(width):
        change_statistics[k, j] = min(change_statistics[k, j], f32(1))
    for alter_index in range(list_members(state.out_bits, i, workspace.alters)):
        h = workspace.alters[alter_index]
        path_count = count_intersection(state.out_bits, i, state.in_bits, h)
        if path_count <= 1:
            for j in range(width):
                change_statistics[k, j] += f32(
                    np.uint8(state.transposed[h, j] & (state.ties[i, j] >= path_count))
                )


@jit_helper(inline="numba")
def compute_change_statistics(
    period: Period, state: SimulationState, i: int, workspace: ChoiceWorkspace
) -> None:
    """Fill `workspace.change_statistics` (effects, padded n) for the network effects of actor `i`.

    Entry (k, j) is i's statistic k with the tie i → j, minus that without it. For an interaction it
    is the product of the factors' entries.
    """
    change_statistics = workspace.change_statistics
    ties = state.ties
    transposed = state.transposed
    width = change_statistics.shape[1]
    table = period.count_tables
    for row_index in range(len(period.network_rows)):
        k = period.network_rows[row_index]
        kind = period.kinds[k]
        if kind == DYADIC:
            for j in range(width):
                change_statistics[k, j] = period.dyad_values[k, i, j]
        elif kind == RECIPROCITY:
            for j in range(width):
                change_statistics[k, j] = transposed[i, j]
        elif kind == BEHAVIOUR_LEVELS:
            ego_level = state.levels[i]
            for j in range(len(ties)):
                change_statistics[k, j] = period.level_tables[k, ego_level, state.levels[j]]
        elif kind == ALTER_IN_DEGREE:
            for j in range(len(ties)):
                change_statistics[k, j] = table[k, np.uint32(state.in_degrees[j] + 1 - ties[i, j])]
        elif kind == ALTER_OUT_DEGREE:
            for j in range(len(ties)):
                change_statistics[k, j] = table[k, state.out_degrees[j]]
        elif kind == EGO_OUT_DEGREE:
            degree = int(np.int64(state.out_degrees[i]))
            current_statistic = degree * table[k, degree]
            creation_change = f32((degree + 1) * table[k, degree + 1] - current_statistic)
            dissolution_change = f32(
                current_statistic - (degree - 1) * table[k, max(degree - 1, 0)]
            )
            for j in range(width):
                change_statistics[k, j] = dissolution_change if ties[i, j] else creation_change
        elif kind == INTERACTION:
            for j in range(width):
                change_statistics[k, j] = 1
            for factor_index in range(period.factor_counts[k]):
                row = period.factor_rows[k, factor_index]
                for j in range(width):
                    change_statistics[k, j] *= change_statistics[row, j]
        elif kind == TRANSITIVE_TIES:
            _count_transitive_ties(state, i, workspace, k)
        else:  # The kinds that count triplets or two-paths.
            _count_triplets(state, kind, i, workspace, k)
            if kind == TWO_PATHS:
                for j in range(len(ties)):
                    change_statistics[k, j] = table[k, np.uint32(change_statistics[k, j])]


@jit_helper(inline="numba")
def _compute_clipped_exp(x: np.float32) -> np.float32:
    return fast_exp(min(x, MAX_EXPONENT))


@jit_kernel(allocates=False, fastmath="all", inline="llvm")
def compute_tie_choice_weights(
    period: Period,
    state: SimulationState,
    coefficients: np.ndarray,
    i: int,
    workspace: ChoiceWorkspace,
) -> np.float32:
    """Fill `workspace.weights` (padded n,) with exp(evaluation function change), and return their
    sum.

    Choice j toggles the tie i → j, and choice `i` changes nothing.
    """
    change_statistics = workspace.change_statistics
    signs = workspace.signs
    weights = workspace.weights
    width = len(signs)
    creation_sign = period.allowed_changes[0]
    dissolution_sign = -period.allowed_changes[1]
    compute_change_statistics(period, state, i, workspace)
    for j in range(width):
        signs[j] = period.is_present[j] * (dissolution_sign if state.ties[i, j] else creation_sign)
    signs[i] = 0
    total = f32(0)
    # The second pass runs only after an overflow, and subtracts the maximum utility.
    for pass_index in range(2):
        for j in range(width):
            weights[j] = 0
        for k in range(period.network_effect_count):
            coefficient = f32(coefficients[k])
            for j in range(width):
                weights[j] += coefficient * change_statistics[k, j]
        shift = f32(0)
        if pass_index:
            for j in range(width):
                shift = max(shift, signs[j] * weights[j])
        total = f32(0)
        for j in range(width):
            weights[j] = abs(signs[j]) * _compute_clipped_exp(signs[j] * weights[j] - shift)
            total += weights[j]
        weights[i] = _compute_clipped_exp(-shift)
        if total < OVERFLOW_THRESHOLD:
            break
    return total + weights[i]


@jit_kernel(allocates=False, fastmath="all", inline="llvm")
def compute_behaviour_statistic(
    period: Period,
    state: SimulationState,
    k: int,
    i: int,
    level: int,
    alters: np.ndarray,
    alter_count: int,
) -> float:
    """Return actor `i`'s statistic for behaviour effect `k` at `level`, given i's `alters`."""
    kind = period.kinds[k]
    table = period.level_tables
    if kind == EGO_LEVEL:
        return table[k, level, 0] * period.dyad_values[k, i, i]
    if kind == EGO_IN_DEGREE:
        return table[k, level, 0] * state.in_degrees[i]
    total = 0.0
    for alter_index in range(alter_count):
        total += table[k, level, state.levels[alters[alter_index]]]
    return total / alter_count if kind == ALTER_AVERAGE and alter_count else total


@jit_kernel(allocates=False, fastmath="all", inline="llvm")
def compute_behaviour_choice_weights(
    period: Period,
    state: SimulationState,
    coefficients: np.ndarray,
    i: int,
    workspace: ChoiceWorkspace,
) -> np.float32:
    """Set `workspace.weights[:3]` for decreasing, keeping and increasing i's level. Return their sum.

    An interaction is its first factor's statistic, times the other factors' slopes in i's level.
    """
    change_statistics = workspace.change_statistics
    alters = workspace.alters
    weights = workspace.weights
    level = int(np.int64(state.levels[i]))
    max_level = period.level_tables.shape[1] - 1
    alter_count = list_members(state.out_bits, i, alters)
    decrease_utility = 0.0
    increase_utility = 0.0
    for k in range(period.network_effect_count, period.effect_count):
        multiplier = 1.0
        for factor_index in range(1, period.factor_counts[k]):
            row = period.factor_rows[k, factor_index]
            multiplier *= compute_behaviour_statistic(
                period, state, row, i, min(1, max_level), alters, alter_count
            ) - compute_behaviour_statistic(period, state, row, i, 0, alters, alter_count)
        for choice in range(3):
            new_level = min(max(level + choice - 1, 0), max_level)
            change_statistics[k, choice] = multiplier * compute_behaviour_statistic(
                period, state, period.factor_rows[k, 0], i, new_level, alters, alter_count
            )
        decrease_utility += coefficients[k] * (change_statistics[k, 0] - change_statistics[k, 1])
        increase_utility += coefficients[k] * (change_statistics[k, 2] - change_statistics[k, 1])
    can_decrease = period.allowed_changes[3] * (level > 0)
    can_increase = period.allowed_changes[2] * (level < max_level)
    shift = max(decrease_utility * can_decrease, increase_utility * can_increase, 0.0)
    weights[0] = can_decrease * _compute_clipped_exp(f32(decrease_utility - shift))
    weights[1] = _compute_clipped_exp(f32(-shift))
    weights[2] = can_increase * _compute_clipped_exp(f32(increase_utility - shift))
    return weights[0] + weights[1] + weights[2]


@jit_kernel(allocates=False, fastmath="all", inline="llvm")
def sample_choice(
    weights: np.ndarray, choice_count: int, threshold: float | np.float32, default_choice: int
) -> int:
    """Sample by inverse CDF: return the first index at which cumulative `weights` exceed `threshold`."""
    block_start = 0
    # Blocks of four shorten the chain of dependent subtractions.
    while block_start + 4 < choice_count:
        block_sum = (weights[block_start] + weights[block_start + 1]) + (
            weights[block_start + 2] + weights[block_start + 3]
        )
        if threshold < block_sum:
            break
        threshold = threshold - block_sum
        block_start = block_start + 4
    for choice in range(block_start, choice_count):
        threshold -= weights[choice]
        if threshold < 0:
            return choice
    return default_choice  # Reached only through rounding error.
