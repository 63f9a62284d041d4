"""Storage of a value for each ordered pair, at a cost that follows the pairs inside groups.

A cell array of one network is its (actor_count, actor_count) matrix, or anything that broadcasts
to it. For several groups it is flat: each group's matrix in row-major order, concatenated.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import Network
from netlab.network.groups import as_grouping
from netlab.network.validation import GraphLike
from netlab.network.within import Within, declare_groups, get_member_indices, restrict_unknown_pairs
from netlab.network.within_input import as_network_within

GROUP_ATTRIBUTE = "netlab_group"  # It holds the groups if `within` was not an attribute name.


class Block(NamedTuple):
    """Consecutive groups, which are stored in one block-diagonal matrix."""

    actors: np.ndarray  # Their members' indices in the network, group by group.
    group_sizes: np.ndarray
    cells: slice  # Their part of a flattened cell array.
    is_inside: np.ndarray  # (len(actors), len(actors)): whether a cell is inside a group.

    def to_matrix(self, values: Any) -> Any:
        """Return the block's part of a cell array, with 0 between groups."""
        if not np.ndim(values):
            return values
        if len(self.group_sizes) == 1:
            return values.ravel()[self.cells].reshape(self.is_inside.shape)
        matrix = np.zeros(self.is_inside.shape, dtype=values.dtype)
        matrix[self.is_inside] = values.ravel()[self.cells]
        return matrix


@dataclass(frozen=True, eq=False)
class CellLayout:
    """The cells of one network. `members` has each group's actor indices, in increasing order."""

    members: list[np.ndarray]

    @cached_property
    def group_sizes(self) -> np.ndarray:
        return np.array([len(indices) for indices in self.members])

    @property
    def is_grouped(self) -> bool:
        return len(self.members) > 1

    @property
    def cell_count(self) -> int:
        """The number of cells, including the diagonal."""
        return int(self.group_sizes @ self.group_sizes)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.members[0]),) * 2

    @cached_property
    def senders(self) -> np.ndarray:
        """Each cell's sender. `values[senders]` converts values by actor to a cell array."""
        return self.members[0][:, None]

    @cached_property
    def receivers(self) -> np.ndarray:
        return self.transpose(self.senders)

    @property
    def off_diagonal(self) -> np.ndarray:
        return self.senders != self.receivers

    def transpose(self, values: Any) -> Any:
        """Return the cell array that has the value of (j, i) in the cell (i, j)."""
        return np.transpose(values)

    def gather(self, matrix: sparse.csr_array) -> np.ndarray:
        """Convert a sparse actor-by-actor matrix to a cell array. Other cells are ignored."""
        return matrix.toarray()

    def gather_ties(self, network: Network) -> np.ndarray:
        """Return the cell array of tie values, with NaN for unknown pairs."""
        values = self.gather(network.ties)
        if network.missing_mask.nnz:
            values[self.gather(network.missing_mask) > 0] = np.nan
        return values

    def find_nonzero(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the senders and receivers of the nonzero cells, in storage order."""
        return divmod(np.flatnonzero(values), len(values))

    def split(self, values: Any) -> list[np.ndarray]:
        """Return each group's matrix, as a read-only view of the cell array `values`."""
        flat_values = np.broadcast_to(values, self.shape).reshape(-1)
        parts = np.split(flat_values, np.cumsum(self.group_sizes**2)[:-1])
        return [
            part.reshape(size, size) for part, size in zip(parts, self.group_sizes, strict=True)
        ]

    def join(self, matrices: Iterable[np.ndarray]) -> np.ndarray:
        """Invert `split`."""
        return np.concatenate([matrix.ravel() for matrix in matrices]).reshape(self.shape)

    def make_blocks(self, max_actor_count: int) -> list[Block]:
        """Pack consecutive groups into blocks, to amortize the overhead of a call per matrix.

        A group with more than `max_actor_count` actors is a block of its own.
        """
        partition: list[list[np.ndarray]] = []
        free_count = 0
        for indices in self.members:
            if len(indices) > free_count:
                partition.append([])
                free_count = max_actor_count
            partition[-1].append(indices)
            free_count -= len(indices)
        blocks = []
        start = 0
        for members in partition:
            sizes = np.array([len(indices) for indices in members])
            labels = np.repeat(np.arange(len(sizes)), sizes)
            cells = slice(start, start + int(sizes @ sizes))
            blocks.append(Block(np.concatenate(members), sizes, cells, labels[:, None] == labels))
            start = cells.stop
        return blocks


class GroupedCellLayout(CellLayout):
    """The cells inside several groups."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.cell_count,)

    @cached_property
    def senders(self) -> np.ndarray:
        return np.concatenate([np.repeat(indices, len(indices)) for indices in self.members])

    @cached_property
    def _transposed_cells(self) -> np.ndarray:
        return self.join(matrix.T for matrix in self.split(np.arange(self.cell_count)))

    def transpose(self, values: Any) -> Any:
        return values[self._transposed_cells] if np.ndim(values) else values

    def gather(self, matrix: sparse.csr_array) -> np.ndarray:
        return matrix[self.senders, self.receivers]

    def find_nonzero(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = np.flatnonzero(values)
        return self.senders[cells], self.receivers[cells]


def make_cell_layout(network: Network) -> CellLayout:
    """Return the layout for the groups that `network` declares."""
    if network.within_attribute is not None:
        grouping = as_grouping(network, network.within_attribute, name="within")
        if len(grouping.names) > 1:
            return GroupedCellLayout(get_member_indices(grouping))
    return CellLayout([np.arange(len(network))])


def as_declared_network(
    G: GraphLike, within: Within, method: str, **network_options: Any
) -> Network:
    """Convert `G` to a network that declares the groups of `within`, for `make_cell_layout`.

    Pairs between groups are impossible, so they are no longer unknown.
    """
    network, grouping = as_network_within(G, within, method, **network_options)
    if grouping is None:
        is_declared = within is not None and network.within_attribute is not None
        return declare_groups(network, None) if is_declared else network
    check_limit(Operation.GROUPED_MODEL, Quantity.ACTORS, len(network))
    check_limit(Operation.GROUPED_MODEL, Quantity.CELLS, int(grouping.sizes @ grouping.sizes))
    if isinstance(within, str):
        return declare_groups(network, within)
    if within is None:
        return restrict_unknown_pairs(network, grouping)
    node_data = [
        {**data, GROUP_ATTRIBUTE: grouping.names[label]}
        for data, label in zip(network.node_data, grouping.labels, strict=True)
    ]
    return declare_groups(replace(network, node_data=node_data), GROUP_ATTRIBUTE)
