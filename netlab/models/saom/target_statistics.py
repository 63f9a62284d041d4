"""The target statistics of the method of moments, for an observed or simulated end of a period."""

import numpy as np

from netlab.models.saom.state import (
    ALTER_IN_DEGREE,
    ALTER_OUT_DEGREE,
    DYADIC,
    EGO_OUT_DEGREE,
    INTERACTION,
    RECIPROCITY,
    THREE_CYCLES,
    TRANSITIVE_TIES,
    TRANSITIVE_TRIPLETS,
    TWO_PATHS,
    Period,
    SimulationState,
    list_members,
    set_ties,
)
from netlab.numerics.bitset import count_intersection, popcount
from netlab.numerics.jit import jit_kernel

RATE_COUNT = 2  # Statistics and scores start with the network rate and the behaviour rate.


@jit_kernel(allocates=False)
def accumulate_target_statistics(
    period: Period, state: SimulationState, alters: np.ndarray, statistics: np.ndarray
) -> None:
    """Add the target statistics of `state` to `statistics` (RATE_COUNT + effects,).

    This removes the ties outside `period.observed_dyads` from `state`. `alters` is a buffer.
    """
    set_ties(state, state.out_bits, period.observed_dyads)
    second_level = min(1, period.level_tables.shape[1] - 1)
    for i in range(len(state.out_bits)):
        for word in range(state.out_bits.shape[1]):
            changed = (
                state.out_bits[i, word] ^ period.start_ties[i, word]
            ) & period.observed_dyads[i, word]
            statistics[0] += popcount(changed)
        level = int(np.int64(state.levels[i]))
        statistics[1] += period.is_level_observed[i] * abs(level - np.int64(period.start_levels[i]))
        alter_count = list_members(state.out_bits, i, alters)
        for k in range(period.network_effect_count):
            statistics[RATE_COUNT + k] += _compute_network_statistic(
                period, state, k, i, alters, alter_count
            )
        # Cross-lagged statistics: using the ties at the start separates influence from selection.
        alter_count = list_members(period.start_ties, i, alters)
        for k in range(period.network_effect_count, period.effect_count):
            total = _compute_lagged_statistic(
                period, state, period.factor_rows[k, 0], i, level, alters, alter_count
            )
            # The other factors of an interaction are linear in the level, and give their slopes.
            for factor_index in range(1, period.factor_counts[k]):
                row = period.factor_rows[k, factor_index]
                total *= _compute_lagged_statistic(
                    period, state, row, i, second_level, alters, alter_count
                ) - _compute_lagged_statistic(period, state, row, i, 0, alters, alter_count)
            statistics[RATE_COUNT + k] += total


@jit_kernel(allocates=False, inline="llvm")
def _compute_lagged_statistic(
    period: Period,
    state: SimulationState,
    k: int,
    i: int,
    level: int,
    alters: np.ndarray,
    alter_count: int,
) -> float:
    """Return actor `i`'s contribution, at `level`, to the target statistic of behaviour effect `k`."""
    total = period.target_weights[k, i, i] * period.level_tables[k, level, 0]
    for alter_index in range(alter_count):
        j = alters[alter_index]
        total += period.target_weights[k, i, j] * period.level_tables[k, level, state.levels[j]]
    return total


@jit_kernel(allocates=False, inline="llvm")
def _compute_network_statistic(
    period: Period, state: SimulationState, k: int, i: int, alters: np.ndarray, alter_count: int
) -> float:
    """Return actor `i`'s contribution to the target statistic of network effect `k`."""
    total = 0.0
    kind = period.target_kinds[k]
    if kind != INTERACTION:
        for alter_index in range(alter_count):
            total += _compute_tie_statistic(period, state, kind, k, i, alters[alter_index])
        return total
    for alter_index in range(alter_count):
        product = 1.0
        for factor_index in range(period.factor_counts[k]):
            row = period.factor_rows[k, factor_index]
            product *= _compute_tie_statistic(
                period, state, period.target_kinds[row], row, i, alters[alter_index]
            )
        total += product
    return total


@jit_kernel(allocates=False, inline="llvm")
def _compute_tie_statistic(
    period: Period, state: SimulationState, kind: int, k: int, i: int, j: int
) -> float:
    """Return the contribution of the tie i → j to the target statistic of `kind` in row `k`."""
    table = period.count_tables
    if kind == DYADIC:
        return period.target_weights[k, i, j]
    if kind == RECIPROCITY:
        return float(state.transposed[i, j])
    if kind == ALTER_IN_DEGREE:
        return table[k, state.in_degrees[j]]
    if kind == ALTER_OUT_DEGREE:
        return table[k, state.out_degrees[j]]
    if kind == EGO_OUT_DEGREE:
        return table[k, state.out_degrees[i]]
    if kind == THREE_CYCLES:  # A cycle is counted once for each of its three ties.
        return count_intersection(state.out_bits, j, state.in_bits, i) / 3
    path_count = count_intersection(state.out_bits, i, state.in_bits, j)
    if kind in (TWO_PATHS, TRANSITIVE_TIES):
        return table[k, path_count]
    return float(path_count) if kind == TRANSITIVE_TRIPLETS or state.transposed[i, j] else 0.0
