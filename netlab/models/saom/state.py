"""The arrays that the SAOM kernels read, and the simulation state that they update."""

from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from netlab.numerics.bitset import ONE_U64, count_trailing_zeros, get_bit, toggle_bit
from netlab.numerics.jit import jit_kernel


class EffectKind(StrEnum):
    """How the kernels evaluate an `Effect`. Pickles store the values, so a change needs a migration."""

    # Network effects: the value of the tie i → j.
    DYADIC = auto()  # `dyad_values` at i and j.
    BEHAVIOUR_LEVELS = auto()  # `table` at the current levels of i and j.
    RECIPROCITY = auto()  # 1 if j → i.
    TRANSITIVE_TRIPLETS = auto()  # The number of two-paths i → h → j.
    TRANSITIVE_RECIPROCATED_TRIPLETS = auto()  # That number, if j → i.
    THREE_CYCLES = auto()  # The number of two-paths j → h → i.
    TWO_PATHS = auto()  # `table` at the number of two-paths i → h → j.
    ALTER_IN_DEGREE = auto()  # `table` at j's in-degree.
    ALTER_OUT_DEGREE = auto()  # `table` at j's out-degree.
    EGO_OUT_DEGREE = auto()  # `table` at i's out-degree.
    # Behaviour effects: the statistic of actor i.
    EGO_LEVEL = auto()  # `table` at i's level, times `dyad_values` at i and i.
    EGO_IN_DEGREE = auto()  # `table` at i's level, times i's in-degree.
    ALTER_TOTAL = auto()  # The sum over i's alters j of `table` at the levels of i and j.
    ALTER_AVERAGE = auto()  # The mean of the same.
    # Network effect: 1 if there is a two-path i → h → j, which `table` holds by their number.
    TRANSITIVE_TIES = auto()
    # Either type of effect: the product of `factors`.
    INTERACTION = auto()


# The kernels compare integer codes, for equality only. A kind's code is its index in `KINDS`.
KINDS = tuple(EffectKind)
DYADIC = KINDS.index(EffectKind.DYADIC)
BEHAVIOUR_LEVELS = KINDS.index(EffectKind.BEHAVIOUR_LEVELS)
RECIPROCITY = KINDS.index(EffectKind.RECIPROCITY)
TRANSITIVE_TRIPLETS = KINDS.index(EffectKind.TRANSITIVE_TRIPLETS)
THREE_CYCLES = KINDS.index(EffectKind.THREE_CYCLES)
TWO_PATHS = KINDS.index(EffectKind.TWO_PATHS)
ALTER_IN_DEGREE = KINDS.index(EffectKind.ALTER_IN_DEGREE)
ALTER_OUT_DEGREE = KINDS.index(EffectKind.ALTER_OUT_DEGREE)
EGO_OUT_DEGREE = KINDS.index(EffectKind.EGO_OUT_DEGREE)
EGO_LEVEL = KINDS.index(EffectKind.EGO_LEVEL)
EGO_IN_DEGREE = KINDS.index(EffectKind.EGO_IN_DEGREE)
ALTER_AVERAGE = KINDS.index(EffectKind.ALTER_AVERAGE)
TRANSITIVE_TIES = KINDS.index(EffectKind.TRANSITIVE_TIES)
INTERACTION = KINDS.index(EffectKind.INTERACTION)

MAX_FACTORS = 3
LANE_COUNT = 32  # Rows are padded to a multiple of this, so SIMD loops have no scalar remainder.
CACHE_LINE = 64


class Period(NamedTuple):
    """The interval between two waves. Tie sets have a bitset per row, and levels are zero-based."""

    start_ties: np.ndarray  # With the unknown ties imputed.
    start_levels: np.ndarray
    observed_dyads: np.ndarray  # The dyads that both waves observed.
    is_level_observed: np.ndarray  # 1 for an actor whose behaviour both waves observed.
    is_present: np.ndarray  # (padded n,): 1 for an actor who is in the earlier wave.
    actor_indices: np.ndarray  # The indices of those actors.
    # Flags: create a tie, dissolve one, increase a level, decrease one.
    allowed_changes: np.ndarray
    network_effect_count: int  # The behaviour effects follow the network effects.
    effect_count: int  # In the arrays by effect, the interactions' factors follow this many rows.
    network_rows: np.ndarray  # The rows of the network effects, after the rows of their factors.
    factor_counts: np.ndarray  # (effects,). An effect that is no interaction is its only factor.
    factor_rows: np.ndarray  # (effects, MAX_FACTORS).
    kinds: np.ndarray  # The kind code of each effect.
    target_kinds: np.ndarray  # The kind code of each effect's target statistic.
    count_tables: np.ndarray  # (effects, n + 1), indexed by a degree or a two-path count.
    level_tables: np.ndarray  # (effects, levels, levels), indexed by ego's and alter's level.
    dyad_values: np.ndarray  # (effects, n, padded n), for the evaluation function.
    target_weights: np.ndarray  # (effects, n, n), for the target statistics.


class SimulationState(NamedTuple):
    """The ties, in each representation that a kernel needs, and the behaviour levels."""

    out_bits: np.ndarray  # A bitset of each actor's outgoing ties.
    in_bits: np.ndarray
    ties: np.ndarray  # (n, padded n), as uint8.
    transposed: np.ndarray  # The transpose of `ties`.
    out_degrees: np.ndarray
    in_degrees: np.ndarray
    levels: np.ndarray


class ChoiceWorkspace(NamedTuple):
    """Buffers for one ministep, with a column for each alter."""

    change_statistics: np.ndarray  # (effects, padded n).
    signs: np.ndarray  # 1 to create the tie, −1 to dissolve it, and 0 if neither is allowed.
    weights: np.ndarray  # Unnormalised choice probabilities.
    alters: np.ndarray  # The indices of ego's neighbours.


def compute_padded_size(actor_count: int) -> int:
    return -(-actor_count // LANE_COUNT) * LANE_COUNT


def make_empty_state(period: Period) -> SimulationState:
    actor_count = len(period.start_ties)
    width = len(period.is_present)
    return SimulationState(
        np.zeros_like(period.start_ties),
        np.zeros_like(period.start_ties),
        np.zeros((actor_count, width), np.uint8),
        np.zeros((actor_count, width), np.uint8),
        np.zeros(width, np.uint32),
        np.zeros(width, np.uint32),
        period.start_levels.copy(),
    )


def make_choice_workspace(period: Period) -> ChoiceWorkspace:
    """Allocate the buffers aligned to a cache line, which makes a ministep 20% faster."""
    width = len(period.is_present)
    row_count = len(period.kinds) + 2
    buffer = np.zeros(row_count * width + LANE_COUNT, np.float32)
    offset = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    rows = buffer[offset : offset + row_count * width].reshape(row_count, width)
    return ChoiceWorkspace(rows[2:], rows[0], rows[1], np.zeros(width, np.uint32))


@jit_kernel(allocates=False)
def toggle_tie(state: SimulationState, i: int, j: int) -> None:
    """Create or dissolve the tie i → j in every representation of `state`."""
    toggle_bit(state.out_bits, i, j)
    toggle_bit(state.in_bits, j, i)
    is_tied = get_bit(state.out_bits, i, j)
    state.ties[i, j] = state.transposed[j, i] = is_tied
    state.out_degrees[i] = np.int64(state.out_degrees[i]) + 2 * is_tied - 1
    state.in_degrees[j] = np.int64(state.in_degrees[j]) + 2 * is_tied - 1


@jit_kernel(allocates=False)
def set_ties(state: SimulationState, ties: np.ndarray, mask: np.ndarray) -> None:
    """Set the ties of `state` to `ties` & `mask` (n, words), toggling only those that differ."""
    for i in range(len(ties)):
        for word in range(ties.shape[1]):
            differing_bits = state.out_bits[i, word] ^ (ties[i, word] & mask[i, word])
            while differing_bits:
                toggle_tie(state, i, 64 * word + count_trailing_zeros(differing_bits))
                differing_bits &= differing_bits - ONE_U64


@jit_kernel(allocates=False)
def list_members(bitsets: np.ndarray, row: int, alters: np.ndarray) -> int:
    """Write the indices of the set bits in `bitsets[row]` to `alters`, and return their number."""
    alter_count = 0
    for word in range(bitsets.shape[1]):
        bits = bitsets[row, word]
        while bits:
            alters[alter_count] = 64 * word + count_trailing_zeros(bits)
            bits &= bits - ONE_U64
            alter_count += 1
    return alter_count
