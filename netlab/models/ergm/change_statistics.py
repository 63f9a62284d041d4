"""Change statistics: the increase in each statistic when one variable goes from 0 to 1.

A variable's conditional log odds are the coefficients times its change statistics (Hunter,
Handcock, Butts, Goodreau and Morris 2008). `state.py` documents the arrays. In these kernels,
`value` is the variable's current value, which does not affect the result.
"""

import numpy as np

from netlab.models.ergm.state import (
    ChainState,
    TermTable,
    as_signed,
    as_unsigned,
    count_intersection,
    count_trailing_zeros,
    get_bit,
    get_dyad_class,
    get_variable,
    toggle_variable,
)
from netlab.models.formula.statistic_kinds import (
    KIND_DEFINITIONS,
    ChangeRoutine,
    CompleteNetwork,
    KindDefinition,
    StatisticKind,
)
from netlab.numerics.bitset import ONE_U64
from netlab.numerics.jit import jit_helper, jit_kernel

# Kernels compare plain integers. A kind's code is its index in `KINDS`, and is never stored.
KINDS = list(StatisticKind)
DYAD = KINDS.index(StatisticKind.DYAD)
MUTUAL = KINDS.index(StatisticKind.MUTUAL)
DEGREE = KINDS.index(StatisticKind.DEGREE)
IN_DEGREE = KINDS.index(StatisticKind.IN_DEGREE)
OUT_DEGREE = KINDS.index(StatisticKind.OUT_DEGREE)
TRANSITIVE_TRIPLE = KINDS.index(StatisticKind.TRANSITIVE_TRIPLE)
CYCLIC_TRIPLE = KINDS.index(StatisticKind.CYCLIC_TRIPLE)
ESP = KINDS.index(StatisticKind.ESP)
NSP = KINDS.index(StatisticKind.NSP)
DSP = KINDS.index(StatisticKind.DSP)
PRECOMPUTED_ROUTINE = ChangeRoutine.PRECOMPUTED.value
MUTUAL_ROUTINE = ChangeRoutine.MUTUAL.value
DEGREE_ROUTINE = ChangeRoutine.DEGREE.value
TRIANGLE_ROUTINE = ChangeRoutine.TRIANGLE.value
SHARED_PARTNER_ROUTINE = ChangeRoutine.SHARED_PARTNER.value


def get_kind_definitions(table: TermTable) -> list[KindDefinition]:
    """Return the record of each term's kind."""
    return [KIND_DEFINITIONS[KINDS[code]] for code in table.kind_codes]


def compute_complete_statistics(table: TermTable, group_sizes: np.ndarray) -> np.ndarray:
    """Return each ERGM term's statistic when every group is complete."""
    covariate_sums = np.diff(table.class_indptr) @ table.dyad_values
    statistics = np.zeros(len(covariate_sums))
    for term, definition in enumerate(get_kind_definitions(table)):
        assert definition.compute_complete_statistic is not None
        network = CompleteNetwork(
            group_sizes, table.directed, covariate_sums[term], table.count_values[term]
        )
        statistics[term] = definition.compute_complete_statistic(network)
    return statistics


@jit_helper(allocates=False, inline="llvm")
def _get_increment(count_values: np.ndarray, term: int, count: int) -> float:
    """Return the change in a count term when one count rises from `count` to `count + 1`."""
    return count_values[term, as_unsigned(count + 1)] - count_values[term, as_unsigned(count)]


@jit_helper(inline="numba")
def _compute_degree_change(
    table: TermTable, state: ChainState, term: int, i: int, j: int, value: int
) -> float:
    kind = table.kind_codes[term]
    degrees = state.degrees
    in_offset = (len(state.edge_indices) + 1) * table.directed
    sender_degree = degrees[i] - value
    receiver_degree = degrees[in_offset + j] - value
    if kind == DEGREE and table.directed:
        sender_degree = sender_degree + degrees[in_offset + i]
        receiver_degree = receiver_degree + degrees[j]
    sender_change = _get_increment(table.count_values, term, sender_degree)
    receiver_change = _get_increment(table.count_values, term, receiver_degree)
    return (kind != IN_DEGREE) * sender_change + (kind != OUT_DEGREE) * receiver_change


@jit_helper(inline="numba")
def _compute_triangle_change(
    table: TermTable, state: ChainState, term: int, i: int, j: int
) -> float:
    kind = table.kind_codes[term]
    in_offset = (len(state.edge_indices) + 1) * table.directed
    bitsets = state.bitsets
    word_masks = state.word_masks
    change = 0
    if kind != TRANSITIVE_TRIPLE:
        change += count_intersection(bitsets, word_masks, j, in_offset + i)
    if kind != CYCLIC_TRIPLE and table.directed:
        change += count_intersection(bitsets, word_masks, i, in_offset + j)
        change += count_intersection(bitsets, word_masks, i, j)
        change += count_intersection(bitsets, word_masks, in_offset + i, in_offset + j)
    return 1.0 * change


@jit_helper(inline="numba")
def _compute_undirected_esp_change(
    table: TermTable, state: ChainState, term: int, i: int, j: int, value: int
) -> float:
    """Specialize `_compute_shared_partner_change`: here its two loops visit the same actors."""
    bitsets = state.bitsets
    word_masks = state.word_masks
    count_values = table.count_values
    partner_count = 0
    change = 0.0
    word_mask = word_masks[i] & word_masks[j]
    while word_mask:
        word = count_trailing_zeros(word_mask)
        word_mask = word_mask & (word_mask - ONE_U64)
        partners = bitsets[i, word] & bitsets[j, word]
        while partners:
            k = 64 * word + count_trailing_zeros(partners)
            partners = partners & (partners - ONE_U64)
            partner_count += 1
            ik_count = count_intersection(bitsets, word_masks, i, k)
            jk_count = count_intersection(bitsets, word_masks, j, k)
            ik_change = _get_increment(count_values, term, ik_count - value)
            jk_change = _get_increment(count_values, term, jk_count - value)
            change += ik_change + jk_change
    return change + count_values[term, as_unsigned(partner_count)]


@jit_helper(inline="numba")
def _compute_shared_partner_change(
    table: TermTable, state: ChainState, term: int, i: int, j: int, value: int
) -> float:
    """Compute an ESP, NSP or DSP change statistic.

    The tie i→j makes j a shared partner of some dyads with i, and i of some dyads with j. The dyad
    (i, j) itself also enters the ESP sum and leaves the NSP sum.
    """
    kind = table.kind_codes[term]
    offsets = table.shared_partner_offsets
    bitsets = state.bitsets
    word_masks = state.word_masks
    partner_count = count_intersection(
        bitsets, word_masks, offsets[term, 0, 1] + i, offsets[term, 0, 2] + j
    )
    dyad_sign = (kind == ESP) - 1.0 * (kind == NSP)
    change = dyad_sign * table.count_values[term, as_unsigned(partner_count)]
    is_rtp = offsets[term, 0, 1] > len(state.edge_indices) + 1
    for loop in range(4 * get_bit(bitsets, j, i) if is_rtp else 2):
        anchor, partner = (j, i) if offsets[term, loop, 0] else (i, j)
        anchor_row = offsets[term, loop, 1] + anchor
        k_offset = offsets[term, loop, 2]
        candidate_row = offsets[term, loop, 3] + partner
        tie_row = offsets[term, loop, 4] + anchor
        word_mask = (
            word_masks[candidate_row] & word_masks[tie_row if kind == ESP else candidate_row]
        )
        while word_mask:
            word = count_trailing_zeros(word_mask)
            word_mask = word_mask & (word_mask - ONE_U64)
            candidates = bitsets[candidate_row, word]
            if kind != DSP:
                candidates &= bitsets[tie_row, word] if kind == ESP else ~bitsets[tie_row, word]
            while candidates:
                k = 64 * word + count_trailing_zeros(candidates)
                candidates = candidates & (candidates - ONE_U64)
                if k != anchor:
                    count = (
                        count_intersection(bitsets, word_masks, anchor_row, k_offset + k) - value
                    )
                    change += _get_increment(table.count_values, term, count)
    return change


@jit_helper(inline="numba")
def _compute_contagion_change(table: TermTable, state: ChainState, i: int) -> float:
    """Count the ties between actor i and the actors with the attribute."""
    attribute_row = len(state.edge_indices)
    bitsets = state.bitsets
    word_masks = state.word_masks
    change = count_intersection(bitsets, word_masks, i, attribute_row)
    if table.directed:
        change += count_intersection(bitsets, word_masks, attribute_row + 1 + i, attribute_row)
    return 1.0 * change


@jit_helper(allocates=False, inline="llvm")
def compute_change_statistics(
    table: TermTable, state: ChainState, coefficients: np.ndarray, i: int, j: int, value: int
) -> float:
    """Write the dependent terms' change statistics for the variable (i, j) to `state.changes`.

    Returns those terms' contribution to the variable's conditional log odds.
    """
    log_odds = 0.0
    for term in table.dependent_terms:
        routine = table.routines[term]
        if i == j:  # Contagion is the only dependent term of an attribute.
            change = _compute_contagion_change(table, state, i)
        elif table.kind_codes[term] == ESP and not table.directed:
            change = _compute_undirected_esp_change(table, state, term, i, j, value)
        elif routine == MUTUAL_ROUTINE:
            covariate = table.dyad_values[get_dyad_class(table, i, j), term]
            change = get_bit(state.bitsets, j, i) * covariate
        elif routine == DEGREE_ROUTINE:
            change = _compute_degree_change(table, state, term, i, j, value)
        elif routine == TRIANGLE_ROUTINE:
            change = _compute_triangle_change(table, state, term, i, j)
        elif routine == SHARED_PARTNER_ROUTINE:
            change = _compute_shared_partner_change(table, state, term, i, j, value)
        else:  # Contagion, when a tie is toggled.
            change = get_variable(state, i, i) * get_variable(state, j, j)
        state.changes[term] = change
        log_odds += coefficients[term] * change
    return log_odds


@jit_helper(inline="numba")
def commit_toggle(table: TermTable, state: ChainState, i: int, j: int, sign: int) -> None:
    """Call `commit_toggle_in_class`, for a caller that does not have the variable's class."""
    class_index = i if i == j else as_signed(get_dyad_class(table, i, j))
    commit_toggle_in_class(table, state, i, j, class_index, sign)


@jit_helper(allocates=False, inline="llvm")
def commit_toggle_in_class(
    table: TermTable, state: ChainState, i: int, j: int, class_index: int, sign: int
) -> None:
    """Update the statistics and edge list for a toggle whose changes are in `state.changes`.

    `class_index` is the variable's row of `dyad_values`, or of `actor_values`.
    """
    covariates = table.actor_values if i == j else table.dyad_values
    row = as_unsigned(class_index)
    for term in range(len(table.routines)):
        is_dependent = table.routines[term] != PRECOMPUTED_ROUTINE
        change = state.changes[term] if is_dependent else covariates[row, term]
        state.statistics[term] += sign * change
    if i != j:
        # Branch-free update: append a new tie, or overwrite a removed tie with the last one.
        edge_list = state.edge_list
        end = as_unsigned(state.edge_count[0])
        last = as_unsigned(state.edge_count[0] - (sign < 0))
        edge_index = as_signed(state.edge_indices[i, j]) if sign < 0 else state.edge_count[0]
        edge_list[end, 0] = i
        edge_list[end, 1] = j
        edge_list[end, 2] = class_index
        for column in range(3):
            edge_list[as_unsigned(edge_index), column] = edge_list[last, column]
        state.edge_indices[edge_list[last, 0], edge_list[last, 1]] = edge_index
        state.edge_indices[i, j] = -1 if sign < 0 else edge_index
        state.edge_count[0] += sign


@jit_kernel(allocates=False)
def evaluate_toggles(
    table: TermTable, state: ChainState, variables: np.ndarray, changes: np.ndarray
) -> None:
    """Write the change statistics of `variables` (count, 2) to `changes` (count, dependent terms).

    If `changes` has no rows, apply the toggles instead. Applying a network's ties to the empty
    network gives its statistics. One kernel serves both uses, to save compilation time.
    """
    for row in range(len(variables)):
        i, j = variables[row, 0], variables[row, 1]
        value = get_variable(state, i, j)
        # The log odds are unused, so any array of the right length serves as coefficients.
        compute_change_statistics(table, state, state.statistics, i, j, value)
        if len(changes):
            for column in range(len(table.dependent_terms)):
                changes[row, column] = state.changes[table.dependent_terms[column]]
        else:
            toggle_variable(state, table.directed, i, j, 1 - 2 * value)
            commit_toggle(table, state, i, j, 1 - 2 * value)
