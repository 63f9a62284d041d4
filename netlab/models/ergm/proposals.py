"""Metropolis-Hastings proposals: a mixture of random-dyad, TNT, triadic and reciprocal toggles.

TNT (tie / no tie) follows Morris, Handcock and Hunter (2008). `state.py` documents the arrays.
"""

from typing import NamedTuple

import numpy as np

from netlab.models.ergm.state import (
    ChainState,
    TermTable,
    as_signed,
    as_unsigned,
    count_trailing_zeros,
    get_bit,
    get_dyad_class,
)
from netlab.numerics.bitset import ONE_U64, popcount
from netlab.numerics.jit import jit_helper

ONE_MINUS_EPSILON = 1 - 2**-44  # Keeps a rescaled uniform draw below 1 despite rounding.


class ProposalConfig(NamedTuple):
    """The coefficients of one run, with its proposal distribution, thinning and degree bounds."""

    dyad_log_odds: np.ndarray  # (dyad_class_count,): the contribution of the DYAD terms.
    actor_log_odds: np.ndarray  # (actor_count,): the contribution of the ACTOR terms.
    dyad_probabilities: np.ndarray  # (dyad_class_count,): of drawing one given dyad of the class.
    class_cdf: np.ndarray  # (dyad_class_count + 1,): of drawing a dyad of an earlier class.
    guide_table: np.ndarray  # For inverting `class_cdf`: the first class in each equal interval.
    coefficients: np.ndarray
    toggles_attributes: bool  # ALAAM: the ties are fixed, and the variables are attributes.
    systematic_scan: bool  # Propose the dyads in order, which is faster in dense networks.
    tnt_probability: float  # Of proposing an existing tie, which is faster in sparse networks.
    triadic_probability: float  # Of proposing the endpoints of a two-path.
    reciprocal_probability: float  # Of proposing the reverse of an existing tie.
    queue: np.ndarray  # (queue_length, 3): a buffer for i, j and class of random variables.
    thin: int
    max_out_degree: int
    max_in_degree: int
    is_restricted: bool  # Only dyads with nonzero probability toggle, and are in the edge list.


@jit_helper(allocates=False, inline="llvm")
def read_variable(rows: np.ndarray, row: int) -> tuple[int, int, int]:
    """Return i, j and the class from a row of the edge list or the queue."""
    index = as_unsigned(row)
    return as_signed(rows[index, 0]), as_signed(rows[index, 1]), as_signed(rows[index, 2])


@jit_helper(inline="numba")
def propose_from_edge_list(
    table: TermTable, state: ChainState, config: ProposalConfig, uniform_draw: float
) -> tuple[int, int, int]:
    """Return i, j and the class of a TNT, triadic or reciprocal proposal; j is −1 for no proposal.

    One `uniform_draw` makes all the choices: each rescales the remainder for the next.
    """
    edge_count = state.edge_count[0]
    if uniform_draw < config.tnt_probability:
        edge_index = int(uniform_draw * (ONE_MINUS_EPSILON / config.tnt_probability * edge_count))
        return read_variable(state.edge_list, edge_index)
    uniform_draw -= config.tnt_probability
    if uniform_draw < config.triadic_probability:
        path_draw = uniform_draw * (ONE_MINUS_EPSILON / config.triadic_probability)
        i, j = _draw_two_path_endpoints(state, table.directed, path_draw)
    else:
        remainder = uniform_draw - config.triadic_probability
        edge_draw = remainder * (ONE_MINUS_EPSILON / config.reciprocal_probability)
        j, i, _ = read_variable(state.edge_list, int(edge_draw * edge_count))
    dyad_class = as_signed(get_dyad_class(table, i, j))
    if config.is_restricted and not config.dyad_probabilities[dyad_class]:
        j = -1
    return i, j, dyad_class


@jit_helper(inline="numba")
def _draw_two_path_endpoints(
    state: ChainState, directed: bool, uniform_draw: float
) -> tuple[int, int]:
    """Draw a tie first→middle, then a tie middle→last with last ≠ first. `last` is −1 if none."""
    scaled_draw = uniform_draw * (2 * state.edge_count[0])
    edge_index = as_unsigned(int(scaled_draw) >> 1)
    is_reversed = int(scaled_draw) & (not directed)
    first = as_signed(state.edge_list[edge_index, is_reversed])
    middle = as_signed(state.edge_list[edge_index, 1 - is_reversed])
    candidate_count = state.degrees[middle] - get_bit(state.bitsets, middle, first)
    rank = int((scaled_draw - int(scaled_draw)) * candidate_count)
    word_mask = state.word_masks[middle]
    last = -1
    while word_mask and rank >= 0:
        word = count_trailing_zeros(word_mask)
        word_mask = word_mask & (word_mask - ONE_U64)
        excluded_bit = as_unsigned(word == first >> 6) << as_unsigned(first & 63)
        candidates = state.bitsets[middle, word] & ~excluded_bit
        if rank < popcount(candidates):
            for _ in range(rank):
                candidates &= candidates - ONE_U64
            last = 64 * word + count_trailing_zeros(candidates)
            break
        rank -= popcount(candidates)
    return (first, last) if directed or last < 0 else (min(first, last), max(first, last))


@jit_helper(inline="numba")
def fill_queue(table: TermTable, config: ProposalConfig, rng: np.random.Generator) -> None:
    """Draw random variables in a batch, so that their cache misses overlap."""
    queue = config.queue
    for row in range(len(queue)):
        uniform_draw = rng.random()
        if config.toggles_attributes:
            actor = int(uniform_draw * len(table.actor_classes))
            queue[row, 0] = queue[row, 1] = queue[row, 2] = actor
            continue
        dyad_class = as_signed(config.guide_table[int(uniform_draw * len(config.guide_table))])
        while uniform_draw >= config.class_cdf[dyad_class + 1]:
            dyad_class += 1
        remainder = uniform_draw - config.class_cdf[dyad_class]
        rank = int(remainder / config.dyad_probabilities[dyad_class])
        indptr = table.class_indptr
        index = as_unsigned(min(indptr[dyad_class] + rank, indptr[dyad_class + 1] - 1))
        i, j = table.dyads[index, 0], table.dyads[index, 1]
        queue[row, 0] = i
        queue[row, 1] = j
        queue[row, 2] = dyad_class


@jit_helper(inline="numba")
def compute_proposal_ratio(
    table: TermTable,
    state: ChainState,
    config: ProposalConfig,
    i: int,
    j: int,
    dyad_class: int,
    value: int,
) -> float:
    """Return q(this toggle) / q(its reverse), the inverse of the Hastings ratio."""
    other_edge_count = state.edge_count[0] - value
    dyad_probability = config.dyad_probabilities[dyad_class]
    random_probability = (
        1 - config.tnt_probability - config.triadic_probability - config.reciprocal_probability
    ) * dyad_probability
    # The triadic and reciprocal proposal probabilities, times the number of ties.
    local_weight = 0.0
    if config.triadic_probability:
        local_weight = config.triadic_probability * _sum_two_path_weights(
            table, state, config, i, j
        )
    if config.reciprocal_probability:
        local_weight += config.reciprocal_probability * (state.edge_indices[j, i] >= 0)
    q_remove = (config.tnt_probability + local_weight) * (1 / (other_edge_count + 1))
    q_remove += random_probability
    q_add = (
        random_probability + local_weight * (1 / other_edge_count)
        if other_edge_count
        else dyad_probability
    )
    return (q_remove if value else q_add) / (q_add if value else q_remove)


@jit_helper(inline="numba")
def _sum_two_path_weights(
    table: TermTable, state: ChainState, config: ProposalConfig, i: int, j: int
) -> float:
    """Return the probability that `_draw_two_path_endpoints` gives (i, j), times the edge count."""
    bitsets = state.bitsets
    edge_indices = state.edge_indices
    in_row = (len(edge_indices) + 1) * table.directed + j
    total_weight = 0.0
    word_mask = state.word_masks[i] & state.word_masks[in_row]
    while word_mask:
        word = count_trailing_zeros(word_mask)
        word_mask = word_mask & (word_mask - ONE_U64)
        intermediaries = bitsets[i, word] & bitsets[in_row, word]
        while intermediaries:
            k = 64 * word + count_trailing_zeros(intermediaries)
            intermediaries = intermediaries & (intermediaries - ONE_U64)
            listed_fraction = 1.0  # Of the ties that can start this path, those in the edge list.
            if config.is_restricted and table.directed:
                listed_fraction = 1.0 * (edge_indices[i, k] >= 0)
            elif config.is_restricted:
                listed_fraction = 0.5 * (edge_indices[min(i, k), max(i, k)] >= 0)
                listed_fraction += 0.5 * (edge_indices[min(j, k), max(j, k)] >= 0)
            candidate_count = state.degrees[k] - (get_bit(bitsets, k, i) if table.directed else 1)
            total_weight += listed_fraction / candidate_count
    return total_weight


@jit_helper(inline="numba")
def is_below_degree_bounds(
    table: TermTable, state: ChainState, config: ProposalConfig, i: int, j: int
) -> bool:
    """Return whether the degree bounds allow adding the tie i→j."""
    in_offset = (len(state.edge_indices) + 1) * table.directed
    can_send = state.degrees[i] < config.max_out_degree
    can_receive = state.degrees[in_offset + j] < config.max_in_degree
    return can_send & can_receive
