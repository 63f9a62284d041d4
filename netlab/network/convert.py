"""Conversions between a graph, an adjacency matrix and a table of dyads."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, Literal

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.core import WITHIN_ATTRIBUTE, Network, is_missing_dyad_attribute
from netlab.network.groups import Grouping
from netlab.network.unknown_pairs import record_unknown_pairs
from netlab.network.validation import ALLOW_ANY_TIES, GraphLike, as_network
from netlab.network.within import (
    declare_groups,
    get_member_indices,
    resolve_grouping,
    resolve_several_groups,
    split_by_group,
)
from netlab.validation import validate_type

MAX_EXACT_INTEGER = 2**53  # A float64 represents every integer up to this one.


@public
def to_matrix(G: GraphLike, *, weight: str | None = "weight") -> pd.DataFrame:
    """The adjacency matrix: rows send, columns receive, and unknown pairs are NaN.

    Loops are on the diagonal. `weight=None` gives 1 for each positive value. For a graph of several
    networks, `attrs` keeps the groups, which apply while the table has all its rows in this order.

    Returns
    -------
    DataFrame
        Actors by actors.

    Examples
    --------
    >>> nl.to_matrix(nl.datasets.line(3))
       A  B  C
    A  0  1  0
    B  1  0  1
    C  0  1  0

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 3.
    """
    network = as_network(G, "to_matrix", weight=weight, **ALLOW_ANY_TIES)
    matrix = network.label_matrix(make_dense_matrix(network))
    if (attribute := network.within_attribute) is not None:
        # By row and not by name, so that a renamed table does not keep the actors' names.
        categories = tuple(data.get(attribute) for data in network.node_data)
        matrix.attrs[WITHIN_ATTRIBUTE] = (attribute, categories)
    return matrix


@public
def to_graph(
    G: GraphLike, *, weight: str | None = "weight", within: str | Literal[False] | None = None
) -> nx.Graph:
    """Convert any network input to a new networkx graph, with its values, loops and unknown pairs.

    Parameters
    ----------
    weight
        The attribute that holds the values. In the new graph they are called `weight`.
    within
        The name of an attribute, to declare that its categories are separate networks, or False to
        declare one network. Every function then follows that. By default `G`'s declaration stays.

    Returns
    -------
    Graph
        A networkx Graph or DiGraph.

    Examples
    --------
    >>> list(nl.to_graph([[0, 1], [0, 0]]).edges)
    [(0, 1)]

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 3.
    """
    network = as_network(G, "to_graph", weight=weight, **ALLOW_ANY_TIES)
    if within is None:
        return build_graph(network)
    if within is not False:
        validate_type("within", within, str, "an attribute's name or False")
        resolve_grouping(network, within)
    return build_graph(declare_groups(network, within))


@public
def dyads(
    G: GraphLike, *, attributes: Sequence[str] = (), weight: str | None = "weight"
) -> pd.DataFrame:
    """A table with a row for every dyad, tied or not: `sender`, `receiver` and `tie`.

    An undirected pair comes once, and an unknown tie is NaN. Two-mode data has only the pairs that
    join the modes, and a graph of several networks only the pairs inside each.

    Parameters
    ----------
    attributes
        Names of the actors' attributes. Each adds the columns `sender_<name>` and
        `receiver_<name>`.

    Returns
    -------
    DataFrame
        A row for each pair.

    Examples
    --------
    >>> nl.dyads(nl.datasets.line(3))
      sender receiver  tie
    0      A        B    1
    1      A        C    0
    2      B        C    1

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 13.
    """
    network = as_network(G, "dyads", weight=weight, **ALLOW_ANY_TIES)
    validate_type("attributes", attributes, Iterable | None, "a list of attributes' names")
    senders, receivers, values = _list_dyads(network)
    table = {
        "sender": network.index[senders],
        "receiver": network.index[receivers],
        "tie": downcast_to_integers(values),
    }
    for name in [attributes] if isinstance(attributes, str) else attributes or ():
        column = pd.Series(network.get_attribute(name)).to_numpy()
        table |= {f"sender_{name}": column[senders], f"receiver_{name}": column[receivers]}
    return pd.DataFrame(table)


def _list_dyads(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each possible dyad's sender, receiver and value, group by group."""
    grouping = resolve_several_groups(network) or Grouping(np.zeros(len(network), int), [None])
    check_limit("dyads", Quantity.ORDERED_PAIRS, int(grouping.sizes @ (grouping.sizes - 1)))
    classes = np.arange(len(network)) if network.modes is None else network.modes
    blocks = []
    for indices, subnetwork in zip(
        get_member_indices(grouping), split_by_group(network, grouping), strict=True
    ):
        is_possible = np.not_equal.outer(classes[indices], classes[indices])
        rows, columns = np.nonzero(is_possible if network.directed else np.triu(is_possible))
        blocks.append((indices[rows], indices[columns], subnetwork.to_dense()[rows, columns]))
    senders, receivers, values = map(np.concatenate, zip(*blocks, strict=True))
    return senders, receivers, values


def downcast_to_integers(values: np.ndarray) -> np.ndarray:
    """Convert `values` to int64 if all are integers, so that tables show 1 and not 1.0."""
    is_integral = (values == np.round(values)).all() and np.abs(values).max(
        initial=0
    ) < MAX_EXACT_INTEGER
    return values.astype(np.int64) if is_integral else values


def make_dense_matrix(network: Network, order: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return the dense adjacency matrix with its loops, permuted by `order` while still sparse."""
    adjacency = (network.ties + sparse.diags_array(network.loops)).tocsr()[order][:, order]
    if not network.missing_mask.nnz:
        adjacency.data = downcast_to_integers(adjacency.data)
    matrix = adjacency.toarray()
    if network.missing_mask.nnz:
        matrix[network.missing_mask[order][:, order].nonzero()] = np.nan
    return matrix


def build_graph(network: Network, *, valued: bool = False) -> nx.Graph:
    """Convert `network` to networkx. Ties get a `weight` if any value is not 1, or if `valued`."""
    G = nx.DiGraph() if network.directed else nx.Graph()
    add_actors(G, network)
    senders, receivers, values = network.to_edge_arrays()
    loop_indices = network.loops.nonzero()[0]
    values = np.concatenate([values, network.loops[loop_indices]])
    if valued or (values != 1).any():
        edge_data = [{"weight": value} for value in downcast_to_integers(values).tolist()]
    else:
        edge_data = [{} for _ in range(len(values))]
    _add_ties(G, np.append(senders, loop_indices), np.append(receivers, loop_indices), edge_data)
    record_unknown_pairs(G, network)
    return G


def add_actors(G: nx.Graph, network: Network) -> None:
    """Add the actors of `network` to `G` with their attributes, except the record of unknown pairs."""
    G.add_nodes_from(
        (
            actor,
            {name: value for name, value in data.items() if not is_missing_dyad_attribute(name)},
        )
        for actor, data in zip(network.actors, network.node_data, strict=True)
    )


def _add_ties(G: Any, senders: np.ndarray, receivers: np.ndarray, edge_data: list[Any]) -> None:
    """Do the same as `add_edges_from`, three times as fast, with one dict update per actor."""
    actors = np.fromiter(G, object, len(G))
    edge_dicts = np.fromiter(edge_data, object, len(edge_data))
    if G.is_directed():
        directions = [(G._succ, senders, receivers), (G._pred, receivers, senders)]
    else:
        endpoints = np.column_stack([senders, receivers])
        edge_dicts = edge_dicts.repeat(2)
        directions = [(G._adj, endpoints.ravel(), endpoints[:, ::-1].ravel())]
    for adjacency, sources, targets in directions:
        order = sources.argsort(kind="stable")
        entries = zip(actors[targets[order]].tolist(), edge_dicts[order].tolist(), strict=True)
        degrees = np.bincount(sources, minlength=len(G)).tolist()
        for neighbors, degree in zip(adjacency.values(), degrees, strict=True):
            neighbors.update(islice(entries, degree))
