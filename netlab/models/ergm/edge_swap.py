"""The Metropolis kernel for networks with a fixed edge count or fixed degrees.

No single toggle preserves those, so an edge swap removes up to three ties and adds as many. The
proposal is symmetric (Rao, Jana and Bandyopadhyay 1996).
"""

from typing import NamedTuple

import numpy as np

from netlab.models.ergm.change_statistics import commit_toggle, compute_change_statistics
from netlab.models.ergm.metropolis import ChainDraws, record_draw
from netlab.models.ergm.proposals import ProposalConfig
from netlab.models.ergm.state import (
    ChainState,
    TermTable,
    as_signed,
    get_dyad_class,
    toggle_variable,
)
from netlab.numerics.bitset import get_bit
from netlab.numerics.jit import jit_helper, jit_kernel

# statnet's names of the constraints. The kernel receives an index into this list.
SWAP_CONSTRAINTS = ["edges", "odegrees", "idegrees", "degrees"]
OUT_DEGREES = SWAP_CONSTRAINTS.index("odegrees")
IN_DEGREES = SWAP_CONSTRAINTS.index("idegrees")
DEGREES = SWAP_CONSTRAINTS.index("degrees")
# The first axis of an `EdgeSwap`'s arrays.
REMOVED = 0
ADDED = 1
MAX_SWAP_SIZE = 3


class EdgeSwap(NamedTuple):
    """Buffers for the ties that one swap removes and adds."""

    dyads: np.ndarray  # (2, MAX_SWAP_SIZE, 2)
    changes: np.ndarray  # (2, MAX_SWAP_SIZE, term_count): their change statistics.


def allocate_edge_swap(table: TermTable) -> EdgeSwap:
    return EdgeSwap(
        np.zeros((2, MAX_SWAP_SIZE, 2), np.int64),
        np.zeros((2, MAX_SWAP_SIZE, len(table.kind_codes))),
    )


@jit_kernel(allocates=False)
def run_edge_swaps(
    table: TermTable,
    state: ChainState,
    config: ProposalConfig,
    draws: ChainDraws,
    constraint_code: int,
    swap: EdgeSwap,
    rng: np.random.Generator,
) -> None:
    """Run `config.thin` Metropolis edge swaps per row of `draws`. See `state.py` for the arrays."""
    for draw_index in range(len(draws.statistics)):
        for _ in range(config.thin if state.edge_count[0] else 0):
            swap_size = _propose_swap(
                state, table.directed, constraint_code, swap.dyads, rng.random(), rng.random()
            )
            if swap_size and _is_valid_swap(state, swap.dyads, swap_size):
                _try_swap(table, state, config, swap, swap_size, rng.random())
        record_draw(state, draws, draw_index)


@jit_helper(allocates=False, inline="llvm")
def _propose_swap(
    state: ChainState,
    directed: bool,
    constraint_code: int,
    dyads: np.ndarray,
    edge_draw: float,
    target_draw: float,
) -> int:
    """Write a swap of the random tie a→b to `dyads`, and return the number of ties that it moves."""
    actor_count = len(state.edge_indices)
    edge_index = int(edge_draw * state.edge_count[0])
    a, b = int(state.edge_list[edge_index, 0]), int(state.edge_list[edge_index, 1])
    if constraint_code != DEGREES:  # The tie gets a new sender, a new receiver, or both.
        c, d = divmod(int(target_draw * actor_count * actor_count), actor_count)
        c = a if constraint_code == OUT_DEGREES else c
        d = b if constraint_code == IN_DEGREES else d
        _set_replacement(dyads, directed, 0, a, b, c, d)
        return 1
    edge_index, is_reversed = divmod(int(target_draw * 2 * state.edge_count[0]), 2)
    is_reversed = 0 if directed else is_reversed
    c = int(state.edge_list[edge_index, is_reversed])
    d = int(state.edge_list[edge_index, 1 - is_reversed])
    if directed and b == c and get_bit(state.bitsets, d, a):
        # Double edge swaps cannot reverse a 3-cycle, so irreducibility needs this move.
        _set_replacement(dyads, directed, 0, a, b, b, a)
        _set_replacement(dyads, directed, 1, b, d, d, b)
        _set_replacement(dyads, directed, 2, d, a, a, d)
        return 3
    _set_replacement(dyads, directed, 0, a, b, a, d)  # a→b and c→d swap their receivers.
    _set_replacement(dyads, directed, 1, c, d, c, b)
    return 2


@jit_helper(allocates=False, inline="llvm")
def _set_replacement(
    dyads: np.ndarray, directed: bool, index: int, a: int, b: int, c: int, d: int
) -> None:
    """Record that c→d replaces a→b. An undirected tie has its smaller endpoint first."""
    dyads[REMOVED, index, 0], dyads[REMOVED, index, 1] = (a, b) if directed or a < b else (b, a)
    dyads[ADDED, index, 0], dyads[ADDED, index, 1] = (c, d) if directed or c < d else (d, c)


@jit_helper(inline="numba")
def _is_valid_swap(state: ChainState, dyads: np.ndarray, swap_size: int) -> bool:
    """Return whether the swap adds no self-loop and no existing tie."""
    conflict_count = 0
    for index in range(swap_size):
        i, j = dyads[ADDED, index, 0], dyads[ADDED, index, 1]
        conflict_count += (i == j) + get_bit(state.bitsets, i, j)
    return conflict_count == 0


@jit_helper(inline="numba")
def _compute_log_odds(
    table: TermTable, state: ChainState, config: ProposalConfig, i: int, j: int
) -> float:
    """Return the conditional log odds of the tie i→j, which must be absent."""
    covariate_log_odds = config.dyad_log_odds[get_dyad_class(table, i, j)]
    return covariate_log_odds + compute_change_statistics(
        table, state, config.coefficients, i, j, as_signed(0)
    )


@jit_helper(allocates=False, inline="llvm")
def _try_swap(
    table: TermTable,
    state: ChainState,
    config: ProposalConfig,
    swap: EdgeSwap,
    swap_size: int,
    acceptance_draw: float,
) -> None:
    """Apply the swap, then commit it with the Metropolis acceptance probability or revert it."""
    log_ratio = 0.0
    for phase in range(2):
        for index in range(swap_size):
            i, j = swap.dyads[phase, index, 0], swap.dyads[phase, index, 1]
            if phase == REMOVED:
                toggle_variable(state, table.directed, i, j, -1)
            log_ratio += (2 * phase - 1) * _compute_log_odds(table, state, config, i, j)
            if phase == ADDED:
                toggle_variable(state, table.directed, i, j, 1)
            for term in table.dependent_terms:
                swap.changes[phase, index, term] = state.changes[term]
    is_accepted = acceptance_draw < np.exp(log_ratio)
    for phase in range(2):
        for index in range(swap_size):
            i, j = swap.dyads[phase, index, 0], swap.dyads[phase, index, 1]
            if is_accepted:
                for term in table.dependent_terms:
                    state.changes[term] = swap.changes[phase, index, term]
                commit_toggle(table, state, i, j, 2 * phase - 1)
            else:
                toggle_variable(state, table.directed, i, j, 1 - 2 * phase)
