"""k-plexes: cliques relaxed by degree."""

import numpy as np

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit, get_limit
from netlab.network.validation import GraphLike, as_network
from netlab.results.groups import Cover
from netlab.subgroups.cohesive.k_plexes_kernel import (
    CANDIDATE,
    EXCLUDED,
    MEMBER,
    enumerate_k_plexes,
)
from netlab.validation import validate_integer


@public
def k_plexes(G: GraphLike, k: int, *, min_size: int = 3) -> Cover:
    """Find the k-plexes: maximal sets in which each of s members has at least s − k internal ties.

    A 1-plex is a clique. A set of fewer than 2k − 1 actors can meet the definition and be
    disconnected; such sets are omitted, so every result is connected.

    Parameters
    ----------
    k
        One more than the number of other members to which a member may lack a tie.

    Returns
    -------
    Cover
        The k-plexes, largest first.

    Examples
    --------
    >>> mutual = nl.symmetrize(nl.datasets.knoke(), "both")
    >>> len(nl.k_plexes(mutual, 2))
    24

    >>> y = nl.to_matrix(mutual)
    >>> all(y.loc[[*s], [*s]].sum().min() >= len(s) - 2 for s in nl.k_plexes(mutual, 2))
    True

    References
    ----------
    Seidman and Foster (1978), A graph-theoretic generalization of the clique concept, Journal of
    Mathematical Sociology 6.
    """
    network = as_network(G, "k_plexes", weight=None, directed=False, two_mode=True, grouped=True)
    k = validate_integer("k", k)
    min_size = validate_integer("min_size", min_size)
    graph = network.to_igraph()
    adjacency = network.ties.astype(np.uint8).toarray()
    coreness = np.array(graph.coreness())
    rank = np.argsort(np.argsort(coreness, stable=True))
    is_eligible = coreness >= min_size - k
    # An upper bound on the distance between the members, or possible members, of a connected
    # k-plex.
    max_distance = min(k, 2 if min_size >= 2 * k - 1 else len(network))
    plexes: list[np.ndarray] = []
    operation_count = 0
    max_operations = get_limit("k_plexes", Quantity.OPERATIONS)
    max_sets = get_limit("k_plexes", Quantity.SETS)
    for root in np.flatnonzero(is_eligible).tolist():
        neighborhood = np.array(graph.neighborhood(root, order=max_distance))
        neighborhood = (
            np.arange(len(network)) if min_size < k else neighborhood[is_eligible[neighborhood]]
        )
        status = np.where(rank[neighborhood] > rank[root], CANDIDATE, EXCLUDED).astype(np.uint8)
        status[neighborhood == root] = MEMBER
        local_adjacency = np.ascontiguousarray(adjacency[np.ix_(neighborhood, neighborhood)])
        local_plexes, local_operation_count = enumerate_k_plexes(
            local_adjacency,
            status,
            k,
            min_size,
            max_operations - operation_count,
            max_sets - len(plexes),
        )
        plexes += [neighborhood[members] for members in local_plexes]
        operation_count += local_operation_count
        check_limit("k_plexes", Quantity.OPERATIONS, operation_count, is_lower_bound=True)
        check_limit("k_plexes", Quantity.SETS, len(plexes), is_lower_bound=True)
    connected_plexes = [
        members.tolist()
        for members in plexes
        if len(members) >= 2 * k - 1 or graph.induced_subgraph(members.tolist()).is_connected()
    ]
    return Cover.from_indices(network.actors, connected_plexes, f"{k}-plexes", ties="presence")
