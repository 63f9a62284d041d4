"""Maximal cliques and clique overlap."""

import igraph
import pandas as pd

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit, get_limit
from netlab.network.core import make_actor_index
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.results.groups import Cover
from netlab.validation import validate_choice, validate_integer

MAX_IGRAPH_MIN_SIZE = 3


@public
def cliques(G: GraphLike, *, min_size: int = 3) -> Cover:
    """Find the maximal cliques: maximal sets in which every pair is tied.

    Returns
    -------
    Cover
        The cliques, largest first.

    Examples
    --------
    >>> mutual = nl.symmetrize(nl.datasets.knoke(), "both")
    >>> nl.cliques(mutual).sizes
    [4, 3, 3, 3, 3, 3]

    By brute force over the sets of three or more actors:

    >>> from itertools import combinations
    >>> sets = [set(s) for size in range(3, 6) for s in combinations(mutual, size)]
    >>> full = [s for s in sets if nx.density(mutual.subgraph(s)) == 1]
    >>> nl.cliques(mutual) == [s for s in full if not any(s < other for other in full)]
    True

    References
    ----------
    Luce and Perry (1949), A method of matrix analysis of group structure, Psychometrika 14.
    """
    network = as_network(G, "cliques", weight=None, directed=False, two_mode=True, grouped=True)
    member_sets = find_maximal_cliques(network.to_igraph(), min_size, "cliques")
    return Cover.from_indices(network.actors, member_sets, "Cliques", ties="presence")


@public
def clique_overlap(G: GraphLike | Cover, *, of: str = "actors", min_size: int = 3) -> pd.DataFrame:
    """Count the cliques that each pair of actors shares: ZZ′ for the membership matrix Z.

    The counts are similarities: apply `nl.to_distances` before clustering.

    Parameters
    ----------
    G
        An undirected network, or a Cover such as k-plexes.
    of
        "actors", or "cliques" for Z′Z, the members that each pair of cliques shares.

    Returns
    -------
    DataFrame
        A square table of counts.

    Examples
    --------
    >>> mutual = nl.symmetrize(nl.datasets.knoke(), "both")
    >>> print(nl.clique_overlap(mutual).loc["COMM", "MAYR"])
    5

    >>> Z = nl.cliques(mutual).membership
    >>> np.array_equal(nl.clique_overlap(mutual), Z @ Z.T)
    True

    References
    ----------
    Everett and Borgatti (1998), Analyzing clique overlap, Connections 21.
    """
    validate_choice("of", of, ["actors", "cliques"])
    cover = G if isinstance(G, Cover) else cliques(G, min_size=min_size)
    names = (
        make_actor_index(cover.actors)
        if of == "actors"
        else pd.RangeIndex(len(cover), name="group")
    )
    check_limit("clique_overlap", Quantity.ROWS, len(names))
    incidence = cover.incidence() if of == "actors" else cover.incidence().T
    return mark_actor_index(
        pd.DataFrame((incidence @ incidence.T).toarray(), index=names, columns=names)
    )


def find_maximal_cliques(graph: igraph.Graph, min_size: int, method: str) -> list[tuple[int, ...]]:
    min_size = validate_integer("min_size", min_size)
    # With a large `min`, igraph's search over the smaller cliques would be unbounded.
    member_sets = graph.maximal_cliques(
        min=min(min_size, MAX_IGRAPH_MIN_SIZE), max_results=get_limit(method, Quantity.SETS) + 1
    )
    check_limit(method, Quantity.SETS, len(member_sets), is_lower_bound=True)
    return [members for members in member_sets if len(members) >= min_size]
