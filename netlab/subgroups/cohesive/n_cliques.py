"""n-cliques and n-clans: cliques that are relaxed by distance."""

import igraph
import numpy as np

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import compute_distances
from netlab.results.groups import Cover
from netlab.subgroups.cohesive.cliques import find_maximal_cliques
from netlab.validation import validate_integer


@public
def n_cliques(G: GraphLike, n: int, *, min_size: int = 3) -> Cover:
    """Find the n-cliques: maximal sets with pairwise distances of at most `n` in the whole network.

    Parameters
    ----------
    n
        The maximum geodesic distance between two members.

    Returns
    -------
    Cover
        The n-cliques, largest first.

    Examples
    --------
    They are the cliques of the network that ties all who are within n steps:

    >>> G = nl.datasets.blue_eye_hip()
    >>> nl.n_cliques(G, 2) == nl.cliques(1 * (nl.geodesics(G) <= 2))
    True

    References
    ----------
    Luce (1950), Connectivity and generalized cliques, Psychometrika 15.
    """
    network = as_network(G, "n_cliques", weight=None, directed=False, two_mode=True, grouped=True)
    member_sets = _find_n_cliques(network, n, min_size, "n_cliques")
    return Cover.from_indices(network.actors, member_sets, f"{n}-cliques", ties="presence")


@public
def n_clans(G: GraphLike, n: int, *, min_size: int = 3) -> Cover:
    """Find the n-clans: n-cliques whose induced subgraph has a diameter of at most `n`.

    Parameters
    ----------
    n
        The maximum geodesic distance between two members.

    Returns
    -------
    Cover
        The n-clans, largest first.

    Examples
    --------
    >>> cycle = nx.cycle_graph(6)
    >>> cliques = nl.n_cliques(cycle, 2)
    >>> clans = [s for s in cliques if nl.geodesics(cycle.subgraph(s)).max(axis=None) <= 2]
    >>> len(cliques), len(clans), nl.n_clans(cycle, 2) == clans
    (8, 6, True)

    References
    ----------
    Mokken (1979), Cliques, clubs and clans, Quality and Quantity 13.
    """
    network = as_network(G, "n_clans", weight=None, directed=False, two_mode=True, grouped=True)
    candidates = _find_n_cliques(network, n, min_size, "n_clans")
    graph = network.to_igraph()
    member_sets = [
        members
        for members in candidates
        if min(graph.induced_subgraph(members).neighborhood_size(order=n)) == len(members)
    ]
    return Cover.from_indices(network.actors, member_sets, f"{n}-clans", ties="presence")


def _find_n_cliques(network: Network, n: int, min_size: int, method: str) -> list[tuple[int, ...]]:
    is_within_distance = np.triu(compute_distances(network.ties) <= validate_integer("n", n), 1)
    check_limit(method, Quantity.REACHABLE_PAIRS, int(is_within_distance.sum()))
    graph = igraph.Graph(len(network), np.argwhere(is_within_distance).tolist())
    return find_maximal_cliques(graph, min_size, method)
