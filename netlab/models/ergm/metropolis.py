"""The Metropolis-Hastings kernel that toggles one tie or attribute per step."""

from typing import NamedTuple

import numpy as np

from netlab.models.ergm.change_statistics import commit_toggle_in_class, compute_change_statistics
from netlab.models.ergm.proposals import (
    ProposalConfig,
    compute_proposal_ratio,
    fill_queue,
    is_below_degree_bounds,
    propose_from_edge_list,
    read_variable,
)
from netlab.models.ergm.state import (
    ChainState,
    TermTable,
    as_signed,
    get_dyad_class,
    get_variable,
    toggle_variable,
)
from netlab.numerics.jit import jit_helper, jit_kernel

# Of proposing a dyad that the systematic scan visits. At 1, log odds of 0 make the chain periodic.
PROPOSAL_PROBABILITY = 0.95


class ChainDraws(NamedTuple):
    """The output arrays of a run."""

    statistics: np.ndarray  # (draw_count, term_count)
    bitsets: np.ndarray  # (draw_count or 0, actor_count + 1, word_count): ties, then the attribute.


@jit_kernel(allocates=False)
def run_metropolis(
    table: TermTable,
    state: ChainState,
    config: ProposalConfig,
    draws: ChainDraws,
    rng: np.random.Generator,
) -> None:
    """Run Metropolis-Hastings for `config.thin` steps, or one fewer, per row of `draws`.

    See Snijders (2002) for the algorithm, and `state.py` for the arrays.
    """
    edge_list_probability = (
        config.tnt_probability + config.triadic_probability + config.reciprocal_probability
    )
    queued_count = 0
    scan_index = int(rng.random() * len(table.dyads))
    next_proposal_draw = rng.random()  # Drawn one step ahead, to hide the generator's latency.
    for draw_index in range(len(draws.statistics)):
        # If every toggle is accepted, a fixed step count reaches only the states of one parity.
        skips_step = config.thin > 1 and rng.random() < 0.5
        for _ in range(config.thin - skips_step):
            proposal_draw = next_proposal_draw
            next_proposal_draw = rng.random() if edge_list_probability else 0.0
            acceptance_draw = 1 - rng.random()
            if config.systematic_scan:
                scan_index = (scan_index or len(table.dyads)) - 1
                acceptance_draw = acceptance_draw * (1 / PROPOSAL_PROBABILITY)
                i, j = as_signed(table.dyads[scan_index, 0]), as_signed(table.dyads[scan_index, 1])
                class_index = as_signed(get_dyad_class(table, i, j))
            elif proposal_draw < edge_list_probability and state.edge_count[0]:
                i, j, class_index = propose_from_edge_list(table, state, config, proposal_draw)
            else:
                if not queued_count:
                    fill_queue(table, config, rng)
                    queued_count = len(config.queue)
                queued_count -= 1
                i, j, class_index = read_variable(config.queue, queued_count)
            if j >= 0 and acceptance_draw <= 1:
                _try_toggle(table, state, config, i, j, class_index, acceptance_draw)
        record_draw(state, draws, draw_index)


@jit_helper(inline="numba")
def _try_toggle(
    table: TermTable,
    state: ChainState,
    config: ProposalConfig,
    i: int,
    j: int,
    class_index: int,
    acceptance_draw: float,
) -> None:
    """Toggle the variable (i, j) with the Metropolis-Hastings acceptance probability."""
    value = get_variable(state, i, j)
    if not value | is_below_degree_bounds(table, state, config, i, j):
        return
    if config.tnt_probability:
        acceptance_draw *= compute_proposal_ratio(table, state, config, i, j, class_index, value)
    sign = 1 - 2 * value
    covariate_log_odds = (
        config.actor_log_odds[class_index] if i == j else config.dyad_log_odds[class_index]
    )
    dependent_log_odds = compute_change_statistics(table, state, config.coefficients, i, j, value)
    log_ratio = sign * (covariate_log_odds + dependent_log_odds)
    if np.log(acceptance_draw) < log_ratio:
        toggle_variable(state, table.directed, i, j, sign)
        commit_toggle_in_class(table, state, i, j, class_index, sign)


@jit_helper(inline="numba")
def record_draw(state: ChainState, draws: ChainDraws, draw_index: int) -> None:
    for term in range(len(state.statistics)):
        draws.statistics[draw_index, term] = state.statistics[term]
    for row in range(draws.bitsets.shape[1] if len(draws.bitsets) else 0):
        for word in range(state.bitsets.shape[1]):
            draws.bitsets[draw_index, row, word] = state.bitsets[row, word]
