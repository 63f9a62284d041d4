"""Mixing matrices and density tables of a partition."""

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.network.convert import downcast_to_integers
from netlab.network.core import Network, make_actor_index
from netlab.network.groups import (
    Grouping,
    Groups,
    as_limited_grouping,
    compute_block_means,
    compute_block_sums,
    compute_block_totals,
)
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import resolve_several_groups


@public
def mixing_matrix(G: GraphLike, groups: Groups, *, weight: str | None = "weight") -> pd.DataFrame:
    """Compute the mixing matrix: the tie count, or total weight, from each group to each group.

    An undirected tie counts once from each end, so a tie inside a group adds 2 to the diagonal.

    Returns
    -------
    DataFrame
        Groups by groups.

    Examples
    --------
    >>> nl.mixing_matrix(nl.datasets.blue_eye_hip(), "style")
            hip  square
    hip      20       3
    square    3      30

    >>> G = nl.datasets.blue_eye_hip()
    >>> Z = pd.get_dummies(pd.Series(dict(G.nodes(data="style"))), dtype=int)
    >>> np.array_equal(nl.mixing_matrix(G, "style"), Z.T @ nl.to_matrix(G) @ Z)
    True

    References
    ----------
    Freeman (1978), Segregation in social networks, Sociological Methods and Research 6.
    """
    network = as_network(
        G, "mixing_matrix", weight=weight, two_mode=True, negative=True, grouped=True
    )
    grouping = as_limited_grouping(network, groups)
    sums = compute_block_sums(network.ties, grouping.labels, len(grouping.names)).toarray()
    return _make_group_table(downcast_to_integers(sums), grouping, network)


@public
def density_table(G: GraphLike, groups: Groups, *, weight: str | None = "weight") -> pd.DataFrame:
    """Compute the mean tie weight from each group (row) to each group (column), over observed
    pairs.

    A block with no observed pair, such as a singleton's diagonal block, has no density: NaN. In
    two-mode data, only the pairs that join the modes count, and in a graph of several networks
    only the pairs inside each.

    Returns
    -------
    DataFrame
        Groups by groups.

    Examples
    --------
    >>> nl.density_table(nl.datasets.blue_eye_hip(), "style").round(2)
             hip  square
    hip     0.67    0.06
    square  0.06    0.42

    The six hip pupils send 20 ties to each other and 3 to the nine squares:

    >>> round(20 / (6 * 5), 2), round(3 / (6 * 9), 2)
    (0.67, 0.06)

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 10.
    """
    network = as_network(
        G, "density_table", weight=weight, two_mode=True, missing=True, negative=True, grouped=True
    )
    grouping = as_limited_grouping(network, groups)
    return _make_group_table(
        compute_block_means(
            *compute_block_totals(network, grouping, resolve_several_groups(network))
        ),
        grouping,
        network,
    )


def _make_group_table(cells: np.ndarray, grouping: Grouping, network: Network) -> pd.DataFrame:
    names = make_actor_index(grouping.names)
    table = pd.DataFrame(cells, index=names, columns=names)
    table.attrs["ties"] = network.tie_type
    return table
