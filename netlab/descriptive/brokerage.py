"""Gould-Fernandez brokerage roles."""

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.groups import Groups, as_grouping
from netlab.network.validation import GraphLike, as_network

MAX_PATHS_PER_BATCH = 5_000_000


@public
def brokerage(G: GraphLike, groups: Groups) -> pd.DataFrame:
    """Count each actor's Gould-Fernandez brokerage roles.

    Actor b brokers each path a → b → c in which a has no tie to c. The groups determine the role:

    - `coordinator`: all three are in one group.
    - `consultant`: a and c are in one group, and b is outside it.
    - `representative`: b is in a's group, and c is not.
    - `gatekeeper`: b is in c's group, and a is not.
    - `liaison`: the three are in three groups.

    Tie values are ignored. An undirected tie counts in both directions, so each pair of b's
    neighbours counts twice, as in R's sna. Only two-paths count, so the network may be disconnected.

    Returns
    -------
    DataFrame
        A row for each actor, and a column of counts for each role.

    Examples
    --------
    >>> G = nx.DiGraph([("a", "b"), ("b", "c")])
    >>> nl.brokerage(G, [{"a"}, {"b", "c"}]).loc["b"].idxmax()
    'gatekeeper'

    The roles add up to all the open paths through an actor:

    >>> G = nl.datasets.knoke()
    >>> y = nl.to_matrix(G).to_numpy()
    >>> open_paths = np.einsum("ab,bc,ac->b", y, y, 1 - y - np.eye(10))
    >>> np.array_equal(nl.brokerage(G, "sector").sum(axis=1), open_paths)
    True

    References
    ----------
    Gould and Fernandez (1989), Structures of mediation, Sociological Methodology 19.
    """
    network = as_network(G, "brokerage", weight=None, two_mode=True, grouped=True)
    ties = network.ties
    actor_count = len(network)
    check_limit("brokerage", Quantity.OPERATIONS, (ties.sum(axis=1) ** 2).sum())
    labels = as_grouping(network, groups).labels
    membership = sparse.csr_array(
        (np.ones(actor_count), (np.arange(actor_count), labels)), shape=(actor_count, actor_count)
    )
    within_ties, between_ties = _split_ties_by_group(ties, labels)
    # A path is closed if a has a tie to c, or is c.
    closing_ties = ties + sparse.eye_array(actor_count, format="csr")
    consultant_paths = ((between_ties.T @ membership) * (between_ties @ membership)).sum(axis=1)
    consultant = consultant_paths - _count_closed_paths(
        between_ties, between_ties, _split_ties_by_group(closing_ties, labels)[0]
    )

    def count_open_paths(first_step: sparse.csr_array, second_step: sparse.csr_array) -> np.ndarray:
        return first_step.sum(axis=0) * second_step.sum(axis=1) - _count_closed_paths(
            first_step, second_step, closing_ties
        )

    roles = {
        "coordinator": count_open_paths(within_ties, within_ties),
        "consultant": consultant,
        "representative": count_open_paths(within_ties, between_ties),
        "gatekeeper": count_open_paths(between_ties, within_ties),
        "liaison": count_open_paths(between_ties, between_ties) - consultant,
    }
    table = pd.DataFrame(roles, index=network.index).astype(np.int64)
    table.attrs["ties"] = "presence"
    return table


def _split_ties_by_group(
    ties: sparse.csr_array, labels: np.ndarray
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the within-group ties and the between-group ties."""
    entries = ties.tocoo()
    is_same_group = labels[entries.row] == labels[entries.col]
    within_ties = sparse.csr_array(
        (entries.data[is_same_group], (entries.row[is_same_group], entries.col[is_same_group])),
        ties.shape,
    )
    return within_ties, ties - within_ties


def _count_closed_paths(
    first_step: sparse.csr_array, second_step: sparse.csr_array, closing_ties: sparse.csr_array
) -> np.ndarray:
    """For each b, count the two-paths a → b → c that have a → c in `closing_ties`.

    a → b is in `first_step` and b → c in `second_step`. Each sender a uses the cheaper of two
    equivalent matrix products; the choice matters for hubs.
    """
    second_transposed = second_step.T.tocsr()
    is_hub = closing_ties @ second_transposed.sum(axis=1) < first_step.sum(
        axis=1
    ) * closing_ties.sum(axis=1)
    hubs = np.flatnonzero(is_hub)
    non_hubs = np.flatnonzero(~is_hub)
    non_hub_counts = _compute_masked_product(
        first_step[non_hubs].T.tocsr(), closing_ties[non_hubs], second_step
    ).sum(axis=1)
    return non_hub_counts + _compute_masked_product(
        closing_ties[hubs], second_transposed, first_step[hubs]
    ).sum(axis=0)


def _compute_masked_product(
    left: sparse.csr_array, right: sparse.csr_array, mask: sparse.csr_array
) -> sparse.csr_array:
    """Return `(left @ right) * mask`, in row batches, since the full product may exceed memory."""
    batch_indices = (left @ right.sum(axis=1)).cumsum() // MAX_PATHS_PER_BATCH
    row_batches = np.split(np.arange(left.shape[0]), np.flatnonzero(np.diff(batch_indices)) + 1)
    return sparse.vstack([(left[rows] @ right) * mask[rows] for rows in row_batches])
