"""Freeman's graph centralization."""

from typing import Any

import numpy as np

from netlab.descriptive.centrality import (
    BINARY_MEASURES,
    compute_eigenvector_centrality,
    estimate_centrality_cost,
)
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.arrays import round_significant
from netlab.validation import validate_choice


@public
def centralization(G: GraphLike, measure: str = "degree") -> float:
    """Compute Freeman's centralization: 0 if all actors are equally central, and at most 1.

    It sums each actor's difference from the highest score, and divides by the maximum of that sum
    over all networks of this size. A star attains the maximum, except for the eigenvector, where a
    single tie does. Tie values are ignored. Isolates count, and the network may be disconnected.

    Parameters
    ----------
    measure
        "degree", "in_degree", "out_degree", "closeness" or "betweenness", as `centrality` defines
        them; or, for undirected ties, "eigenvector".

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> G = nl.datasets.florentine()
    >>> degree = nl.to_matrix(G).sum(axis=1)
    >>> print(nl.centralization(G, "degree") == (degree.max() - degree).sum() / (15 * 14))
    True
    >>> nl.centralization(nx.star_graph(5), "betweenness")
    1.0

    References
    ----------
    Freeman (1979), Centrality in social networks, Social Networks 1.
    """
    validate_choice("measure", measure, [*BINARY_MEASURES, "eigenvector"])
    if measure == "eigenvector":
        network = as_network(G, "Eigenvector centralization", weight=None, directed=False)
    else:
        network = as_network(G, "centralization", weight=None)
    if len(network) < 3:
        raise NetlabError(f"centralization requires at least 3 actors in `G`, got {len(network)}.")
    check_limit("centralization", Quantity.OPERATIONS, estimate_centrality_cost(measure, network))
    if measure == "eigenvector":
        return compute_centralization(
            round_significant(compute_eigenvector_centrality(network)), measure, network.directed
        )
    return compute_centralization(
        BINARY_MEASURES[measure](network.to_igraph()), measure, network.directed
    )


def compute_centralization(scores: Any, measure: str, directed: bool) -> float:
    """Return the sum of differences from the highest score, divided by its theoretical maximum."""
    difference_sum = np.sum(np.max(scores) - np.asarray(scores))
    return float(difference_sum / compute_max_difference_sum(len(scores), measure, directed))


def compute_max_difference_sum(n: Any, measure: str, directed: bool) -> Any:
    """Return the denominator of the centralization of `n` actors. `n` may be an array."""
    direction_count = 2 if directed else 1
    max_directed_degree_sum = (n - 1) * (n - 1 if directed else n - 2)
    return {
        "degree": direction_count * (n - 1) * (n - 2),
        "in_degree": max_directed_degree_sum,
        "out_degree": max_directed_degree_sum,
        "closeness": n - 1 if directed else (n - 2) / 2,
        "betweenness": direction_count * (n - 1) ** 2 * (n - 2) / 2,
        "eigenvector": (n - 2) / np.sqrt(2),
    }[measure]
