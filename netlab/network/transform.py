"""Network transforms. Each preserves the actors' attributes, their groups and the unknown pairs."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.network.convert import build_graph, downcast_to_integers
from netlab.network.core import Network
from netlab.network.join import mark_actor_index
from netlab.network.missing_cover import find_unknown_cover
from netlab.network.validation import (
    ALLOW_ANY_TIES,
    GraphLike,
    as_network,
    as_table,
    build_network,
    parse_table_values,
)
from netlab.numerics.arrays import make_indicator_matrix
from netlab.validation import validate_choice, validate_float


@public
def symmetrize(G: GraphLike, rule: str = "either", *, weight: str | None = "weight") -> nx.Graph:
    """Symmetrize a network: combine each pair's two directions into one undirected tie.

    A pair stays unknown unless its known direction determines the result: a tie does for "either",
    and a zero for "both". An undirected tie counts as two equal directions, so "sum" doubles it.

    Parameters
    ----------
    rule
        "either" (the larger value), "both" (the smaller), "sum" or "mean".

    Returns
    -------
    Graph
        A new undirected graph, with the actors' attributes.

    Examples
    --------
    >>> G = nx.DiGraph([("a", "b", {"weight": 3}), ("b", "a", {"weight": 1})])
    >>> nl.symmetrize(G, "mean").edges["a", "b"]
    {'weight': 2}

    >>> y = nl.to_matrix(nl.datasets.knoke()).to_numpy()
    >>> np.array_equal(nl.to_matrix(nl.symmetrize(y, "both")), np.minimum(y, y.T))
    True

    References
    ----------
    Hanneman and Riddle (2005), Introduction to Social Network Methods, chapter 6.
    """
    validate_choice("rule", rule, ["either", "both", "sum", "mean"])
    is_additive = rule in ("sum", "mean")
    network = as_network(
        G,
        f"symmetrize(G, {rule!r})",
        weight=weight,
        missing=True,
        negative=is_additive,
        two_mode=True,
        grouped=True,
    )
    if not network.directed and rule != "sum":
        return build_graph(network)
    sent = network.ties
    received = network.ties.T
    missing_mask = network.missing_mask.maximum(network.missing_mask.T)
    if is_additive:
        ties = (sent + received) / (2 if rule == "mean" else 1)
        ties = ties - ties.multiply(missing_mask)
    elif rule == "either":
        ties = sent.maximum(received)
        missing_mask = missing_mask - missing_mask.multiply(ties != 0)
    else:
        ties = sent.minimum(received)
        possible = network.missing_mask + (sent != 0)
        missing_mask = missing_mask.multiply(possible).multiply(possible.T)
    undirected = replace(
        network, ties=ties.tocsr(), missing_mask=missing_mask.tocsr(), directed=False
    )
    return build_graph(undirected, valued=network.valued)


@public
def dichotomize(G: GraphLike, at_least: float = 1, *, weight: str = "weight") -> nx.Graph:
    """Dichotomize a valued network: keep the ties of value `at_least` or more, as binary ties.

    Parameters
    ----------
    at_least
        The minimum value that counts as a tie.
    weight
        The attribute that holds the ties' values.

    Returns
    -------
    Graph
        A new graph, with the actors' attributes.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south())
    >>> nl.dichotomize(women, at_least=4).number_of_edges()
    24

    References
    ----------
    Hanneman and Riddle (2005), Introduction to Social Network Methods, chapter 6.
    """
    if validate_float("at_least", at_least) <= 0:
        raise NetlabError(
            f"`at_least` must be greater than 0, got {at_least}: absent ties would count as ties."
        )
    network = as_network(G, "dichotomize", weight=weight, **ALLOW_ANY_TIES)
    ties = (network.ties >= at_least).astype(float)
    return build_graph(replace(network, ties=ties, loops=(network.loops >= at_least).astype(float)))


@public
def resolve_unknown(
    G: GraphLike, rule: str, *, mode: int | None = None, weight: str | None = "weight"
) -> nx.Graph:
    """Remove the unknown pairs, for the methods that need every pair observed.

    Parameters
    ----------
    rule
        "drop" removes the non-respondents: of each unknown pair, the actor with more unknown
        pairs. "absent" keeps all actors, and counts unknown pairs as untied, which lowers the
        density.
    mode
        For "drop" on two-mode data: 0 removes only actors (rows), and 1 only events (columns). By
        default it removes the rows and columns that together contain the fewest cells. For a judge
        who missed three of 200 cases, it removes those three cases.

    Returns
    -------
    Graph
        A new graph, with the actors' attributes.

    Examples
    --------
    >>> G = nl.to_graph([[0, 1, 1], [1, 0, 0], [np.nan, np.nan, 0]])
    >>> list(nl.resolve_unknown(G, "drop")), len(nl.resolve_unknown(G, "absent"))
    ([0, 1], 3)

    References
    ----------
    Kossinets (2006), Effects of missing data in social networks, Social Networks 28.
    """
    validate_choice("rule", rule, ["drop", "absent"])
    network = as_network(G, "resolve_unknown", weight=weight, **ALLOW_ANY_TIES)
    if mode is not None:
        validate_choice("mode", mode, [0, 1])
        if rule != "drop" or network.modes is None:
            raise NetlabError(
                f"mode={mode!r} needs rule='drop' and two-mode data, got rule={rule!r} and "
                f"{'two' if network.two_mode else 'one'}-mode data. Omit `mode`."
            )
    graph = build_graph(replace(network, missing_mask=make_indicator_matrix([], [], len(network))))
    if rule == "drop":
        graph.remove_nodes_from(network.get_actor_names(_find_actors_to_drop(network, mode)))
    return graph


@public
def project(G: GraphLike, mode: int = 0) -> nx.Graph:
    """One-mode projection of two-mode data: a tie's value is the number of shared affiliations.

    With B the table of affiliations, the values are BB′. Any positive value counts as an
    affiliation.

    Parameters
    ----------
    G
        A graph whose nodes have `bipartite` 0 or 1, or a table of actors by events.
    mode
        0 ties the actors (rows), and 1 the events.

    Returns
    -------
    Graph
        An undirected graph with values.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south())
    >>> women.edges["Evelyn Jefferson", "Laura Mandeville"]
    {'weight': 6}

    >>> B = nl.affiliations(nl.datasets.old_south()).to_numpy()
    >>> np.array_equal(nl.to_matrix(women), B @ B.T * (1 - np.eye(18)))
    True

    References
    ----------
    Breiger (1974), The duality of persons and groups, Social Forces 53.
    """
    validate_choice("mode", mode, [0, 1])
    network, modes = _as_two_mode_network(G, "project")
    selected_indices = np.flatnonzero(modes == mode)
    incidence = network.ties[selected_indices]
    two_path_count = (incidence.sum(axis=0) ** 2).sum()
    check_limit("project", Quantity.TIED_PAIRS, min(two_path_count, len(selected_indices) ** 2))
    shared_counts = (incidence @ incidence.T).tocoo()
    is_off_diagonal = shared_counts.row != shared_counts.col
    node_data = [
        {name: value for name, value in network.node_data[index].items() if name != "bipartite"}
        for index in selected_indices.tolist()
    ]
    cells = (
        shared_counts.row[is_off_diagonal],
        shared_counts.col[is_off_diagonal],
        shared_counts.data[is_off_diagonal],
    )
    names = (
        as_table(G).axes[mode].tolist()
        if _is_table(G)
        else network.get_actor_names(selected_indices)
    )
    return build_graph(build_network(names, cells, False, node_data), valued=True)


@public
def affiliations(G: nx.Graph) -> pd.DataFrame:
    """The affiliation matrix of a two-mode graph: actors (rows) by events (columns), 1 for a tie.

    Parameters
    ----------
    G
        A graph whose nodes have `bipartite` 0 for actors and 1 for events.

    Returns
    -------
    DataFrame
        Actors by events.

    Examples
    --------
    >>> nl.affiliations(nl.datasets.old_south()).shape
    (18, 14)

    References
    ----------
    Breiger (1974), The duality of persons and groups, Social Forces 53.
    """
    if _is_table(G):
        raise NetlabError(
            f"`G` must be a two-mode networkx graph, got type {type(G).__name__}. A table of "
            "actors by events needs no conversion."
        )
    network, modes = _as_two_mode_network(G, "affiliations")
    rows = np.flatnonzero(modes == 0)
    columns = np.flatnonzero(modes == 1)
    check_limit("affiliations", Quantity.CELLS, len(rows) * len(columns))
    incidence = downcast_to_integers(network.ties[rows][:, columns].toarray())
    return mark_actor_index(
        pd.DataFrame(incidence, index=network.index[rows], columns=network.index[columns])
    )


def _find_actors_to_drop(network: Network, mode: int | None) -> np.ndarray:
    if network.modes is None:
        return network.find_nonrespondents()
    indices = find_unknown_cover(network.missing_mask, network.modes, mode)
    if mode is not None and len(indices) == np.count_nonzero(network.modes == mode):
        raise NetlabError(
            f"mode={mode!r} would remove all {len(indices)} actors of that mode, because each "
            "has an unknown pair. Omit `mode`, or use rule='absent'."
        )
    return indices


def _is_table(G: GraphLike) -> bool:
    return not isinstance(G, nx.Graph)


def _as_two_mode_network(G: GraphLike, method: str) -> tuple[Network, np.ndarray]:
    """Return the undirected binary network of both modes, and each node's mode."""
    if _is_table(G):
        return _convert_affiliation_table(as_table(G))
    network = as_network(G, method, weight=None, missing=True, two_mode=True, grouped=True)
    modes = network.declared_modes
    if modes is None:
        raise NetlabError(
            f"{method} needs two-mode data, but `G` does not have both modes. Pass a table of "
            "actors by events, or a graph in which every node has the attribute 'bipartite', 0 "
            "for actors and 1 for events."
        )
    as_network(network, method, two_mode=True, grouped=True)
    senders, receivers, _ = network.to_edge_arrays()
    is_within_mode = modes[senders] == modes[receivers]
    if is_within_mode.any():
        sender, receiver = network.get_actor_names(
            [senders[is_within_mode][0], receivers[is_within_mode][0]]
        )
        raise NetlabError(
            f"`G` has a tie between {sender!r} and {receiver!r}, which are of the same mode. "
            "Remove the tie, or correct their attribute 'bipartite'."
        )
    return replace(network, ties=network.to_symmetric_adjacency().sign(), directed=False), modes


def _convert_affiliation_table(table: pd.DataFrame) -> tuple[Network, np.ndarray]:
    if not isinstance(table.index, pd.RangeIndex) and set(table.index) == set(table.columns):
        raise NetlabError(
            f"`G` has the same row and column names ({format_list(table.index, 3)}), so it is "
            "one-mode. project needs actors in the rows and events in the columns."
        )
    values = parse_table_values(table)
    has_missing = np.isnan(values).any(axis=1)
    if has_missing.any():
        raise NetlabError(
            f"`G` has missing values in row {table.index[has_missing].tolist()[0]!r}. If they "
            "mean no affiliation, use table.fillna(0)."
        )
    has_negative = (values < 0).any(axis=1)
    if has_negative.any():
        raise NetlabError(
            f"`G` has a negative value in row {table.index[has_negative].tolist()[0]!r}. If it "
            "means no affiliation, use table.clip(lower=0)."
        )
    incidence = sparse.csr_array(values > 0).astype(float)
    adjacency = sparse.block_array([[None, incidence], [incidence.T, None]]).tocoo()
    # Actor 1 and event 1 are different nodes, so each name includes its mode.
    names = [(0, name) for name in table.index] + [(1, name) for name in table.columns]
    network = build_network(names, (adjacency.row, adjacency.col, adjacency.data), directed=False)
    return network, np.repeat([0, 1], table.shape)
