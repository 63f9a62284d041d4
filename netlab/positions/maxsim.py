"""MaxSim: approximate automorphic equivalence from sorted proximity profiles."""

import numpy as np
import pandas as pd

from netlab.clustering.linear_algebra import compute_squared_distances
from netlab.docstrings import public
from netlab.network.core import Network
from netlab.network.relations import Relations, as_relations, get_tie_type, normalize_relations
from netlab.numerics.shortest_paths import compute_distances


@public
def maxsim(G: Relations, *, weight: str | None = "weight") -> pd.DataFrame:
    """Compute MaxSim distances: the Euclidean distances between actors' sorted proximities.

    For binary ties, proximity is 1 / geodesic distance, and 0 where there is no path; weights are
    used directly. An actor's row and column are each sorted, without the diagonal, and
    concatenated. Automorphic actors are at distance 0, but the converse does not hold. Despite the
    name, the result is a distance matrix, suitable for `cluster`.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.

    Returns
    -------
    DataFrame
        Distances, actors by actors.

    Examples
    --------
    >>> G = nl.datasets.line()
    >>> proximity = np.sort(1 / (nl.geodesics(G).to_numpy() + np.diag([np.inf] * 7)))
    >>> profiles = np.hstack([proximity, proximity])  # Rows and columns are equal here.
    >>> np.allclose(nl.maxsim(G), np.linalg.norm(profiles[:, None] - profiles, axis=2))
    True

    References
    ----------
    Hanneman and Riddle (2005), Introduction to Social Network Methods, chapter 14.
    """
    networks = list(as_relations(G, "maxsim", weight=weight, negative=True).values())
    profiles = np.hstack(
        [
            matrix
            for network in normalize_relations(networks)
            for matrix in _compute_sorted_proximities(network)
        ]
    )
    table = networks[0].label_matrix(np.sqrt(compute_squared_distances(profiles)))
    table.attrs["ties"] = get_tie_type(networks)
    return table


def _compute_sorted_proximities(network: Network) -> list[np.ndarray]:
    off_diagonal = ~np.eye(len(network), dtype=bool)
    if (network.ties.data != network.max_abs_weight).any():
        proximity = network.to_dense()
    else:  # Constant weights are equivalent to binary ties.
        distances = compute_distances(network.binarize().ties)
        proximity = network.max_abs_weight / np.where(off_diagonal, distances, np.inf)
    shape = len(network), max(len(network) - 1, 0)
    return [np.sort(matrix[off_diagonal].reshape(shape)) for matrix in (proximity, proximity.T)]
