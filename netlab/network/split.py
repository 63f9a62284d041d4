"""`split_network`: one graph for each group of a study of several networks."""

from typing import Any

import networkx as nx

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.convert import add_actors, build_graph
from netlab.network.core import Network
from netlab.network.union_detection import find_undeclared_union
from netlab.network.unknown_pairs import record_unknown_pairs
from netlab.network.validation import GraphLike, as_unrestricted_network
from netlab.network.within import Within, resolve_grouping, split_by_group


@public
def split_network(G: GraphLike, within: Within = None) -> dict[Any, nx.Graph]:
    """Split a graph of several classes, villages or egos into one network for each.

    Each network is a new graph, with its actors' and ties' attributes and its unknown pairs. A tie
    between two groups raises an error, since it would be lost.

    Parameters
    ----------
    within
        The groups: an attribute's name, a mapping or Series from actor to group, or a list of
        sets. By default they are those that `G` declares, as after `nl.read(..., within=)`.

    Returns
    -------
    dict
        The networks, by group name.

    Examples
    --------
    >>> G = nx.Graph([("a", "b"), ("c", "d"), ("d", "e")])
    >>> networks = nl.split_network(G, {"7a": {"a", "b"}, "7b": {"c", "d", "e"}})
    >>> {name: list(network) for name, network in networks.items()}
    {'7a': ['a', 'b'], '7b': ['c', 'd', 'e']}

    References
    ----------
    Snijders and Baerveldt (2003), A multilevel network study of the effects of delinquent behavior
    on friendship evolution, Journal of Mathematical Sociology 27.
    """
    network = as_unrestricted_network(G, "split_network")
    grouping = resolve_grouping(network, within)
    if grouping is None:
        union = find_undeclared_union(network)
        raise NetlabError(
            f"split_network needs groups, got within={within!r}"
            f"{' and a graph that declares none' if within is None else ''}. Name the attribute "
            f"that holds them, as in within={union.attribute if union else 'class'!r}."
        )
    is_valued = network.valued
    graphs = [
        _copy_group_graph(G, subnetwork)
        if isinstance(G, nx.Graph)
        else build_graph(subnetwork, valued=is_valued)
        for subnetwork in split_by_group(network, grouping)
    ]
    return dict(zip(grouping.names, graphs, strict=True))


def _copy_group_graph(G: nx.Graph, subnetwork: Network) -> nx.Graph:
    """Copy the subgraph of `G` on the actors of `subnetwork`, in their order, with all attributes."""
    graph = G.__class__()
    graph.graph.update(G.graph)
    add_actors(graph, subnetwork)
    edge_options = {"keys": True} if G.is_multigraph() else {}
    edges = G.edges(list(subnetwork.actors), data=True, **edge_options)
    # An edge of weight 0 or NaN is no tie, and may join two groups.
    graph.add_edges_from(edge for edge in edges if edge[1] in subnetwork.actor_indices)
    record_unknown_pairs(graph, subnetwork)
    return graph
