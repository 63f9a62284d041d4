"""Geodesics: the lengths of shortest paths."""

import pandas as pd

from netlab.docstrings import public
from netlab.network.convert import downcast_to_integers
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import compute_distances


@public
def geodesics(G: GraphLike, *, weight: str | None = None) -> pd.DataFrame:
    """Compute the geodesic (shortest-path) distance from each row's actor to each column's.

    Paths follow the direction of ties.

    Parameters
    ----------
    weight
        None to count steps. With an attribute's name a step has length 1 / value, so that strong
        ties are short.

    Returns
    -------
    DataFrame
        Actors by actors, with `inf` where there is no path.

    Examples
    --------
    >>> nl.geodesics(nl.datasets.line(3))
       A  B  C
    A  0  1  2
    B  1  0  1
    C  2  1  0

    The distance is the length of the shortest walk, and powers of the matrix count walks:

    >>> y = nl.to_matrix(nl.datasets.knoke()).to_numpy()
    >>> walks = np.array([np.linalg.matrix_power(y, length) for length in range(10)])
    >>> np.array_equal(nl.geodesics(y), (walks > 0).argmax(axis=0))
    True

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 4.
    """
    network = as_network(G, "geodesics", weight=weight, two_mode=True, grouped=True)
    return network.label_matrix(downcast_to_integers(compute_distances(network.ties)))
