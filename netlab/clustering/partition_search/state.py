"""The data and the partition state that a search shares with its criterion function.

A criterion is a kernel `criterion(data, state, start, stop, move_costs)`. It returns the cost of
the current partition, and for each actor i in `range(start, stop)` it sets `move_costs[i, g]` to
the cost after moving i to group g. `move_costs` has shape (n, k), for n actors and k groups. Lower
is better.

Relations are stacked: relation r starts at row r × n of arrays indexed by actor, and at row r × k
of arrays indexed by group.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from netlab.numerics.jit import jit_kernel


class CriterionData(NamedTuple):
    """CSR arrays of outgoing and incoming ties, and the parameters of the criterion."""

    out_indptr: np.ndarray
    out_indices: np.ndarray
    out_weights: np.ndarray
    in_indptr: np.ndarray
    in_indices: np.ndarray
    in_weights: np.ndarray
    rules: np.ndarray  # Integer block types, of shape (relations × k, k).
    constants: np.ndarray

    @classmethod
    def from_layers(
        cls, layers: Sequence[sparse.csr_array], rules: np.ndarray, constants: list[float]
    ) -> CriterionData:
        """Stack the adjacency matrices of the relations block-diagonally."""
        actor_count = layers[0].shape[0]
        degrees = np.concatenate([[0], *(np.diff(layer.indptr) for layer in layers)])
        indices = np.concatenate(
            [layer.indices + r * actor_count for r, layer in enumerate(layers)]
        )
        weights = np.concatenate([layer.data for layer in layers])
        # scipy's block_diag does the same, several times more slowly.
        ties = sparse.csr_array(
            (weights, indices, degrees.cumsum()), (actor_count * len(layers),) * 2
        )
        csr_arrays = [
            (
                matrix.indptr.astype(np.int64),
                matrix.indices.astype(np.int64),
                matrix.data.astype(float),
            )
            for matrix in (ties, ties.tocsc())
        ]
        settings = np.array(rules, dtype=np.int64, order="C"), np.array(constants, dtype=float)
        return cls(*csr_arrays[0], *csr_arrays[1], *settings)

    @property
    def relation_count(self) -> int:
        return len(self.rules) // self.rules.shape[1]


class PartitionState(NamedTuple):
    """A partition, with the running totals from which a move is evaluated incrementally."""

    labels: np.ndarray
    sizes: np.ndarray
    sent: np.ndarray  # (relations × n, k): total weight from each actor to each group.
    # (relations × n, k): total weight to each actor from each group.
    received: np.ndarray
    blocks: np.ndarray  # (relations × k, k): total weight from each group to each group.

    @classmethod
    def from_labels(cls, data: CriterionData, labels: np.ndarray) -> PartitionState:
        return cls(*_compute_totals(data, labels.astype(np.int64)))


@jit_kernel
def _compute_totals(data: CriterionData, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    actor_count = len(labels)
    row_count = len(data.out_indptr) - 1
    k = data.rules.shape[1]
    sizes = np.zeros(k)
    blocks = np.zeros(data.rules.shape)
    sent = np.zeros((row_count, k))
    received = np.zeros((row_count, k))
    for label in labels:
        sizes[label] += 1
    for row in range(row_count):
        group_label = labels[row % actor_count]
        for tie in range(data.out_indptr[row], data.out_indptr[row + 1]):
            neighbor = data.out_indices[tie]
            weight = data.out_weights[tie]
            sent[row, labels[neighbor % actor_count]] += weight
            received[neighbor, group_label] += weight
        for group in range(k):
            blocks[row // actor_count * k + group_label, group] += sent[row, group]
    return labels, sizes, sent, received, blocks
