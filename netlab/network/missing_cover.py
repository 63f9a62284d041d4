"""The actors to remove from a two-mode network so that no unknown pair remains."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def find_unknown_cover(
    missing_mask: sparse.csr_array, modes: np.ndarray, mode: int | None = None
) -> np.ndarray:
    """Return the indices of actors that together include one endpoint of every unknown pair.

    With `mode`, all are of that mode. Otherwise their rows and columns hold the fewest cells of the
    two-mode table. Unknown pairs inside a mode cannot be tied, and are ignored.
    """
    rows = np.flatnonzero(modes == 0)
    columns = np.flatnonzero(modes == 1)
    cells = (missing_mask + missing_mask.T)[rows][:, columns].sign()
    if mode is not None:
        return (rows, columns)[mode][np.unique(cells.nonzero()[mode])]
    # A minimum-weight vertex cover of a bipartite graph is a minimum cut (König-Egerváry).
    row_costs = sparse.csr_array(np.full((1, len(rows)), len(columns)))
    column_costs = sparse.csr_array(np.full((len(columns), 1), len(rows)))
    empty_block = sparse.csr_array((1, 1))
    capacity = sparse.block_array(
        [
            [empty_block, row_costs, None, None],
            [None, None, cells * len(modes), None],  # Exceeds any actor's cost, so is never cut.
            [None, None, None, column_costs],
            [empty_block, None, None, None],
        ],
        format="csr",
    ).astype(np.int32)
    source = 0
    sink = len(modes) + 1
    residual = capacity - csgraph.maximum_flow(capacity, source, sink).flow
    reached_indices = csgraph.breadth_first_order(residual > 0, source, return_predecessors=False)
    is_reached = np.isin(np.arange(1, sink), reached_indices)
    return np.union1d(rows[~is_reached[: len(rows)]], columns[is_reached[len(rows) :]])
