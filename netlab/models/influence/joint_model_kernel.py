"""The joint model's Metropolis kernel. A tie's odds depend only on its endpoints' attributes."""

from typing import NamedTuple

import numpy as np

from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.parallel import raise_if_cancelled
from netlab.progress import make_progress_bar

STEPS_PER_CHUNK = 1_000_000  # Between two checks for cancellation.
# The rows, then the columns, of `toggle_counts`.
TIES, ATTRIBUTES = range(2)
PROPOSED, ACCEPTED = range(2)


class JointChain(NamedTuple):
    """The state and parameters of one chain."""

    state: np.ndarray  # (n + 1, n): the adjacency matrix, with the attribute as the last row.
    coefficients: tuple[float, ...]
    tie_odds: np.ndarray  # (3,): by the number of endpoints with the attribute.
    toggles_ties: bool
    toggles_attributes: bool

    def draw_sample(
        self, draw_count: int, thin: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the state after every `thin` steps, and the proposed and accepted toggle counts."""
        draws = np.empty((draw_count, *self.state.shape), np.uint8)
        toggle_counts = np.zeros((2, 2), np.int64)
        total_steps = draw_count * thin
        with make_progress_bar("Simulating", total=total_steps, unit=" steps") as progress_bar:
            for start in range(0, total_steps, STEPS_PER_CHUNK):
                raise_if_cancelled()
                step_count = min(STEPS_PER_CHUNK, total_steps - start)
                steps_to_draw = thin - start % thin
                remaining_draws = draws[start // thin :]
                _run_metropolis(
                    self, step_count, thin, steps_to_draw, remaining_draws, toggle_counts, rng
                )
                progress_bar.update(step_count)
        return draws, toggle_counts


@jit_kernel(allocates=False)
def _run_metropolis(
    chain: JointChain,
    step_count: int,
    thin: int,
    steps_to_draw: int,
    draws: np.ndarray,
    toggle_counts: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Run random-scan Metropolis steps (Robins and Johnston 2004).

    Writes the state to `draws` (draw_count, n + 1, n), first after `steps_to_draw` steps and then
    every `thin` steps, and adds to `toggle_counts` (2, 2).
    """
    state = chain.state
    actor_count = state.shape[1]
    draw_index = 0
    # An attribute gets two choices, because either endpoint can propose a dyad.
    alter_count = (actor_count - 1) * chain.toggles_ties
    choice_count = alter_count + 2 * chain.toggles_attributes
    for _ in range(step_count):
        steps_to_draw -= 1
        # If every toggle is accepted, a fixed step count reaches only the states of one parity.
        if steps_to_draw or thin == 1 or rng.random() < 0.5:
            proposal_draw = rng.random() * actor_count
            acceptance_draw = rng.random()
            i = int(proposal_draw)
            j = int((proposal_draw - i) * choice_count)
            if j < alter_count:
                toggle_counts[TIES, PROPOSED] += 1
                toggle_counts[TIES, ACCEPTED] += _try_tie_toggle(
                    chain, i, j + (j >= i), acceptance_draw
                )
            else:
                toggle_counts[ATTRIBUTES, PROPOSED] += 1
                toggle_counts[ATTRIBUTES, ACCEPTED] += _try_attribute_toggle(
                    chain, i, acceptance_draw
                )
        if not steps_to_draw:
            for row in range(actor_count + 1):
                for column in range(actor_count):
                    draws[draw_index, row, column] = state[row, column]
            draw_index += 1
            steps_to_draw = thin


@jit_helper(inline="numba")
def _try_tie_toggle(chain: JointChain, i: int, j: int, acceptance_draw: float) -> bool:
    state = chain.state
    odds = chain.tie_odds[state[-1, i] + state[-1, j]]
    is_accepted = acceptance_draw * odds < 1 if state[i, j] else acceptance_draw < odds
    state[i, j] = state[j, i] = state[i, j] ^ is_accepted
    return is_accepted


@jit_helper(inline="numba")
def _try_attribute_toggle(chain: JointChain, i: int, acceptance_draw: float) -> bool:
    state = chain.state
    _, alpha1, alpha2, beta1, beta2 = chain.coefficients
    attributed_others = -np.int64(state[-1, i])
    degree = np.int64(0)
    attributed_neighbours = np.int64(0)
    for j in range(state.shape[1]):
        attributed_others += state[-1, j]
        degree += state[i, j]
        attributed_neighbours += state[i, j] & state[-1, j]
    log_odds = alpha1 + alpha2 * attributed_others + beta1 * degree + beta2 * attributed_neighbours
    is_accepted = np.log(1 - acceptance_draw) <= (-log_odds if state[-1, i] else log_odds)
    state[-1, i] ^= is_accepted
    return is_accepted
