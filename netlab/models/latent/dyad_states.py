"""The four dyad states of p1 and p2: null, i → j, j → i and mutual."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from netlab.mcmc.runner import Draws, average_over_draws
from netlab.models.design import Design
from netlab.models.estimates import TieModel
from netlab.models.mcmc_fit import select_random_draw

# The columns are y_ij, y_ji and their product.
DYAD_STATES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1]], dtype=float)


def compute_state_log_weights(log_odds: np.ndarray, mutual: np.ndarray | float) -> np.ndarray:
    """Return y_ij η_ij + y_ji η_ji + y_ij y_ji ρ_ij for each dyad i < j (row) and state (column)."""
    i, j = np.triu_indices(len(log_odds), 1)
    return (
        np.column_stack(
            [log_odds[i, j], log_odds[j, i], np.broadcast_to(mutual, log_odds.shape)[i, j]]
        )
        @ DYAD_STATES.T
    )


def find_compatible_states(outcomes: np.ndarray) -> np.ndarray:
    """Return a mask of shape (dyads, 4) of the states that are compatible with `outcomes`."""
    i, j = np.triu_indices(len(outcomes), 1)
    return (outcomes[i, j, None] != 1 - DYAD_STATES[:, 0]) & (
        outcomes[j, i, None] != 1 - DYAD_STATES[:, 1]
    )


def make_adjacency_from_dyads(ties: np.ndarray, actor_count: int) -> np.ndarray:
    """Build an adjacency matrix from `ties`, whose columns are y_ij and y_ji for each dyad i < j."""
    matrix = np.zeros((actor_count, actor_count))
    i, j = np.triu_indices(actor_count, 1)
    matrix[i, j] = ties[:, 0]
    matrix[j, i] = ties[:, 1]
    return matrix


def compute_states_loglik(log_weights: np.ndarray, is_compatible: np.ndarray) -> float:
    return float(
        (logsumexp(log_weights, axis=1, b=is_compatible) - logsumexp(log_weights, axis=1)).sum()
    )


@dataclass(frozen=True, eq=False)
class DyadStateModel(TieModel):
    """A fitted p1 or p2 model. `draws` has `coefficients`, `senders` and `receivers`.

    `infinite_log_odds` is an offset for the ties that infinite actor effects determine.
    """

    design: Design
    draws: Draws
    infinite_log_odds: np.ndarray | float = 0.0

    def _compute_log_weights(self, draws: Draws, draw_index: int = 0) -> np.ndarray:
        coefficients = draws["coefficients"][draw_index]
        effects = np.add.outer(draws["senders"][draw_index], draws["receivers"][draw_index])
        log_odds = (
            self.infinite_log_odds + self.design.compute_linear_predictor(coefficients) + effects
        )
        return compute_state_log_weights(
            log_odds, self.design.compute_linear_predictor(coefficients, "mutual")
        )

    def compute_expected_ties(self) -> np.ndarray:
        def sum_state_probabilities(draws: Draws) -> np.ndarray:
            draw_indices = range(len(draws["coefficients"]))
            return np.sum(
                [softmax(self._compute_log_weights(draws, k), axis=1) for k in draw_indices], axis=0
            )

        probabilities = average_over_draws(
            sum_state_probabilities, self.draws, self.design.outcomes.size
        )
        return make_adjacency_from_dyads(probabilities @ DYAD_STATES, len(self.network))

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        log_weights = self._compute_log_weights(select_random_draw(self.draws, rng))
        return make_adjacency_from_dyads(
            DYAD_STATES[(log_weights + rng.gumbel(size=log_weights.shape)).argmax(axis=1)],
            len(self.network),
        )

    def loglik(self) -> float:
        means = {name: values.mean(axis=0, keepdims=True) for name, values in self.draws.items()}
        return compute_states_loglik(
            self._compute_log_weights(means), find_compatible_states(self.network.to_dense())
        )
