"""k-cores: maximal subgraphs with minimum degree k."""

import igraph

from netlab.docstrings import public
from netlab.network.validation import GraphLike, as_network
from netlab.results.groups import Cover
from netlab.validation import validate_integer


@public
def k_cores(G: GraphLike, k: int) -> Cover:
    """Find the k-cores: maximal connected sets in which each member has at least `k` internal ties.

    Parameters
    ----------
    k
        The minimum degree within the set.

    Returns
    -------
    Cover
        The k-cores, largest first.

    Examples
    --------
    Repeatedly remove the actors whose degree is below k:

    >>> y = nl.to_matrix(nl.symmetrize(nl.datasets.knoke(), "both"))
    >>> core = y
    >>> while core.sum().min() < 3:
    ...     core = core.loc[core.sum() >= 3, core.sum() >= 3]
    >>> sorted(core.index), nl.k_cores(y, 3) == [core.index]
    (['COMM', 'INDU', 'MAYR', 'NEWS'], True)

    References
    ----------
    Seidman (1983), Network structure and minimum degree, Social Networks 5.
    """
    network = as_network(G, "k_cores", weight=None, directed=False, two_mode=True, grouped=True)
    cores = find_k_cores(
        network.to_igraph(), list(range(len(network))), validate_integer("k", k, minimum=0)
    )
    return Cover.from_indices(network.actors, cores, f"{k}-cores", ties="presence")


def find_k_cores(graph: igraph.Graph, members: list[int], k: int) -> list[list[int]]:
    members = sorted(members)  # igraph keeps a subgraph's vertices in this order.
    coreness = graph.induced_subgraph(members).coreness()
    retained_indices = [
        member for member, core_number in zip(members, coreness, strict=True) if core_number >= k
    ]
    return [
        [retained_indices[i] for i in component]
        for component in graph.induced_subgraph(retained_indices).connected_components()
    ]
