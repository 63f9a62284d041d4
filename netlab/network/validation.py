"""Conversion of a user's graph or matrix to a validated `Network`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.errors import AmbiguousInputError, NetlabError, format_list
from netlab.limits import LIMITS, Quantity, check_limit
from netlab.network.core import WITHIN_ATTRIBUTE, Actor, Network
from netlab.network.unknown_pairs import read_unknown_pairs
from netlab.network.within import (
    declare_groups,
    reject_declared_groups,
    reject_undeclared_union,
    resolve_grouping,
)
from netlab.numerics.arrays import make_indicator_matrix

# Not a `type` statement, because `isinstance` does not accept those aliases.
GraphLike: TypeAlias = nx.Graph | pd.DataFrame | np.ndarray | sparse.sparray | Network  # noqa: UP040

ALLOW_ANY_TIES: dict[str, Any] = {
    "missing": True,
    "negative": True,
    "two_mode": True,
    "extreme": True,
    "grouped": True,
}
MAX_ABS_WEIGHT = 1e60  # Products of a few larger values overflow.


def as_network(
    G: GraphLike,
    method: str,
    *,
    weight: str | None = "weight",
    directed: bool = True,
    missing: bool = False,
    negative: bool = False,
    two_mode: bool = False,
    extreme: bool = False,
    grouped: bool = False,
    undeclared_union: bool = True,
    limit: str | None = None,
) -> Network:
    """Convert `G`, and raise an error that names `method` if it does not support the network.

    `directed`, `missing`, `negative`, `two_mode`, `extreme` (magnitudes) and `grouped` (several
    networks in one graph) say what the method supports. `weight=None` counts any positive value as
    a tie. The actor limit is that of `method`, unless `limit` names another subject in `LIMITS`.
    A model or test without `within` passes `undeclared_union=False`, to reject a graph that looks
    like several networks.
    """
    if not isinstance(weight, str | None):
        raise NetlabError(
            f"`weight` must be an attribute name or None, got weight={weight!r}. Use None to "
            "count every tie as 1."
        )
    _check_actor_limit(G, limit or method)
    if isinstance(G, Network):
        network = G
    elif isinstance(G, nx.Graph):
        if weight is not None:
            _validate_weight_attribute(G, weight)
        network = _convert_graph(G, weight or "weight")
    elif weight in ("weight", None):
        network = _convert_matrix(G)
    else:
        raise NetlabError(
            f"A matrix has no attribute {weight!r}: its cells are the tie values. Omit `weight`."
        )
    if not grouped:
        reject_declared_groups(network, method)
    if not undeclared_union:
        reject_undeclared_union(network, method)
    if network.directed and not directed:
        raise NetlabError(
            f"{method} is defined for undirected ties, but `G` is directed. Use nl.symmetrize(G, "
            "'either') or nl.symmetrize(G, 'both') first."
        )
    if network.missing_mask.nnz and not missing:
        nonrespondents = network.get_actor_names(network.find_nonrespondents())
        raise NetlabError(
            f"{method} needs every pair observed, but in `G` the ties of "
            f"{format_list(nonrespondents)} are unknown. Remove those actors with "
            "nl.resolve_unknown(G, 'drop'), or count the pairs as untied with 'absent'."
        )
    if not negative and (network.ties.data < 0).any():
        raise NetlabError(
            f"{method} is undefined for negative values, but in `G` "
            f"{_format_first_tie(network, network.ties.data < 0)} is negative. Keep the positive "
            "ties with nl.dichotomize(G, at_least)."
        )
    if not two_mode and network.two_mode:
        raise NetlabError(
            f"{method} assumes that any two actors could be tied, but `G` has two modes (the "
            "attribute 'bipartite'). Use nl.project(G) for the ties within one mode."
        )
    if weight is None:
        return network.binarize()
    if not extreme and not 1 / MAX_ABS_WEIGHT <= network.max_abs_weight <= MAX_ABS_WEIGHT:
        largest_tie = _format_first_tie(
            network, np.abs(network.ties.data) == network.max_abs_weight
        )
        raise NetlabError(
            f"{method} needs the largest absolute value in `G` to be between "
            f"{1 / MAX_ABS_WEIGHT:g} and {MAX_ABS_WEIGHT:g}, got {network.max_abs_weight:.3g} for "
            f"{largest_tie}. If that is a missing-value code, replace it with NaN. Otherwise "
            f"change the units, with nl.to_matrix(G) / {network.max_abs_weight:.3g}."
        )
    return network


def as_unrestricted_network(G: GraphLike, method: str) -> Network:
    """Convert `G` for display or storage, accepting any tie values and tie attributes."""
    if isinstance(G, nx.Graph):
        _check_actor_limit(G, method)
        return _convert_graph(G, "weight")
    return as_network(G, method, **ALLOW_ANY_TIES)


def _check_actor_limit(G: Any, subject: str) -> None:
    if (subject, Quantity.ACTORS) in LIMITS and isinstance(G, GraphLike):
        actor_count = len(G) if isinstance(G, nx.Graph | Network) else (G.shape or (0,))[0]
        check_limit(subject, Quantity.ACTORS, actor_count)


def get_tie_attribute_names(G: nx.Graph) -> list[Any]:
    """Return the name of every attribute that any tie has."""
    return list(dict.fromkeys(chain.from_iterable(data for *_, data in G.edges(data=True))))


def _validate_weight_attribute(G: nx.Graph, weight: str) -> None:
    """Raise if no tie has `weight`. The default may be absent if no other attribute is numeric."""
    edge_data = chain.from_iterable(neighbors.values() for _, neighbors in G.adjacency())
    if weight == "weight" and not any(edge_data):
        return
    if not G.number_of_edges() or any(weight in data for *_, data in G.edges(data=True)):
        return
    if weight != "weight":
        available_names = format_list(get_tie_attribute_names(G)) or "none"
        raise NetlabError(
            f"`weight` must name a tie attribute, but no tie has an attribute {weight!r}. "
            f"Available attributes: {available_names}."
        )
    numeric_names = dict.fromkeys(
        name
        for *_, data in G.edges(data=True)
        for name, value in data.items()
        if isinstance(value, Real) and not isinstance(value, bool) and value != 1
    )
    if numeric_names:
        suggested_name = next(iter(numeric_names))
        raise AmbiguousInputError(
            "The ties of `G` have no 'weight', but have the numeric attributes "
            f"{format_list(numeric_names)}. Pass weight={suggested_name!r} to use one as the "
            f"values, or weight=None to use none. G = nl.to_graph(G, weight={suggested_name!r}) "
            "selects it for every function."
        )


def build_network(
    actors: Sequence[Actor],
    cells: tuple[np.ndarray, np.ndarray, np.ndarray],
    directed: bool,
    node_data: Sequence[dict[str, Any]] | None = None,
    recorded_missing: sparse.csr_array | None = None,
) -> Network:
    """Build a network from rows, columns and values. NaN is unknown, and repeated cells add up."""
    actor_count = len(actors)
    rows, columns, values = cells
    on_diagonal = rows == columns
    is_nan = np.isnan(values)
    is_loop = on_diagonal & ~is_nan
    is_tie = ~on_diagonal & ~is_nan
    is_missing = ~on_diagonal & is_nan
    tie_coordinates = rows[is_tie].astype(np.int32), columns[is_tie].astype(np.int32)
    ties = sparse.csr_array((values[is_tie], tie_coordinates), shape=(actor_count, actor_count))
    ties.eliminate_zeros()
    missing_mask = (
        make_indicator_matrix(rows[is_missing], columns[is_missing], actor_count)
        if is_missing.any()
        else sparse.csr_array(ties.shape)
    )
    if recorded_missing is not None:
        missing_mask = missing_mask.maximum(recorded_missing)
    if missing_mask.nnz:
        missing_mask = missing_mask if directed else missing_mask.maximum(missing_mask.T)
        # A tie that was added to the graph later makes its pair known.
        is_tied = make_indicator_matrix(*tie_coordinates, actor_count)
        missing_mask = missing_mask - missing_mask.multiply(is_tied)
    loops = np.bincount(rows[is_loop], values[is_loop], minlength=actor_count).astype(float)
    network = Network(
        tuple(actors), ties, loops, missing_mask, directed, node_data or [{}] * actor_count
    )
    if np.isinf(ties.data).any():
        raise NetlabError(
            f"The value of {_format_first_tie(network, np.isinf(ties.data))} is infinite. Tie "
            "values must be finite strengths, not distances. Use 0 for no tie."
        )
    return network


def _format_first_tie(network: Network, mask: np.ndarray) -> str:
    entries = network.ties.tocoo()
    first_index = mask.argmax()
    sender, receiver = network.get_actor_names([entries.row[first_index], entries.col[first_index]])
    return f"the tie from {sender!r} to {receiver!r}"


def _convert_graph(G: nx.Graph, weight: str) -> Network:
    actor_indices = {actor: index for index, actor in enumerate(G)}
    # A subgraph view can list its adjacency in another order than its nodes.
    adjacency = dict(G.adjacency())
    neighbor_dicts = [adjacency[actor] for actor in actor_indices]
    rows = np.repeat(
        np.arange(len(actor_indices)), [len(neighbors) for neighbors in neighbor_dicts]
    )
    columns = np.fromiter(
        map(actor_indices.__getitem__, chain.from_iterable(neighbor_dicts)), int, len(rows)
    )
    edge_data = list(chain.from_iterable(neighbors.values() for neighbors in neighbor_dicts))
    if G.is_multigraph():
        multiplicities = [len(parallel_edges) for parallel_edges in edge_data]
        rows = np.repeat(rows, multiplicities)
        columns = np.repeat(columns, multiplicities)
        edge_data = [data for parallel_edges in edge_data for data in parallel_edges.values()]
    actors = list(actor_indices)
    raw_values = (
        [data.get(weight, 1.0) for data in edge_data] if any(edge_data) else np.ones(len(rows))
    )
    try:
        values = np.array(raw_values, dtype=float).reshape(len(raw_values))
    except TypeError, ValueError:
        invalid_index = next(
            index for index, value in enumerate(raw_values) if not _is_number(value)
        )
        raise NetlabError(
            f"The tie from {actors[rows[invalid_index]]!r} to {actors[columns[invalid_index]]!r} "
            f"has {weight} {raw_values[invalid_index]!r}, which is not a number. Replace it with "
            "one."
        ) from None
    node_data = [data for _, data in G.nodes(data=True)]
    missing_mask = read_unknown_pairs(G, actors, node_data)
    return build_network(actors, (rows, columns, values), G.is_directed(), node_data, missing_mask)


def _is_number(value: Any) -> bool:
    try:
        return np.array(value, dtype=float).ndim == 0
    except TypeError, ValueError:
        return False


def _convert_matrix(matrix: Any) -> Network:
    if sparse.issparse(matrix):
        _validate_square_shape(matrix.shape)
        actors: list[Actor] = list(range(matrix.shape[0]))
        entries = sparse.coo_array(matrix)
        cells = entries.row, entries.col, entries.data.astype(float)
    else:
        actors, values = parse_square_table(matrix)
        rows, columns = values.nonzero()
        cells = rows, columns, values[rows, columns]
    network = build_network(actors, cells, directed=True)
    if isinstance(matrix, pd.DataFrame) and WITHIN_ATTRIBUTE in matrix.attrs:
        network = _restore_groups(network, *matrix.attrs[WITHIN_ATTRIBUTE])
    return infer_directedness(network)


def _restore_groups(network: Network, attribute: str, categories: Sequence[Any]) -> Network:
    """Declare the groups that `to_matrix` recorded by row, unless the table no longer fits them."""
    if len(categories) != len(network):
        return network
    grouped_network = replace(network, node_data=[{attribute: value} for value in categories])
    try:
        resolve_grouping(grouped_network, attribute)
    except NetlabError:
        return network
    return declare_groups(grouped_network, attribute)


def infer_directedness(network: Network) -> Network:
    """Mark `network` as directed if its ties or its unknown pairs are asymmetric."""
    is_asymmetric = (network.ties != network.ties.T).nnz or (
        network.missing_mask != network.missing_mask.T
    ).nnz
    return replace(network, directed=bool(is_asymmetric))


def parse_square_table(matrix: Any) -> tuple[list[Actor], np.ndarray]:
    """Return the actors and values of an adjacency table, with its columns in row order."""
    table = as_table(matrix)
    if {"from", "source", "sender"} & (set(table.columns) - set(table.index)):
        raise NetlabError(
            "`G` must be an adjacency matrix, got an edge list with the columns "
            f"{format_list(table.columns)}. Convert it with nx.from_pandas_edgelist."
        )
    _validate_square_shape(table.shape)
    rows = table.index.tolist()
    columns = table.columns.tolist()
    if rows != columns:
        # pandas reads numbered rows as numbers, and the same names in the header as text.
        get_key = (
            (lambda name: name) if set(rows) == set(columns) else (lambda name: str(name).strip())
        )
        column_by_key = {get_key(name): index for index, name in enumerate(columns)}
        if column_by_key.keys() == set(map(get_key, rows)):
            table = table.iloc[:, [column_by_key[get_key(name)] for name in rows]]
        elif table.index.equals(pd.RangeIndex(len(rows))):
            table = table.set_axis(table.columns, axis=0)
        elif not table.columns.equals(pd.RangeIndex(len(rows))):
            unmatched_rows = [name for name in rows if get_key(name) not in column_by_key]
            raise NetlabError(
                "The rows and columns of `G` must name the same actors, but "
                f"{format_list(unmatched_rows)} have no column. If the columns are events or "
                "organisations, use nl.project."
            )
    return table.index.tolist(), parse_table_values(table)


def as_table(matrix: Any) -> pd.DataFrame:
    """Convert a DataFrame, array or nested list to a DataFrame with unique row and column names."""
    is_rows = isinstance(matrix, list) and all(isinstance(row, list) for row in matrix)
    is_array = isinstance(matrix, np.ndarray) and matrix.ndim == 2
    if is_array or (is_rows and len(set(map(len, matrix))) <= 1):
        return pd.DataFrame(matrix, copy=False)
    if not isinstance(matrix, pd.DataFrame):
        hint = " To load a file, use nl.read(path)." if isinstance(matrix, str) else ""
        if isinstance(matrix, dict):
            hint = " Pass one relation at a time: iterate over the dict's values."
        if isinstance(matrix, list) and all(isinstance(tie, tuple) for tie in matrix):
            hint = " Convert an edge list with nx.DiGraph(ties) or nx.Graph(ties)."
        raise NetlabError(
            "`G` must be a networkx graph, a square DataFrame or a square array, got type "
            f"{type(matrix).__name__}.{hint}"
        )
    for names in (matrix.index, matrix.columns):
        duplicates = [name for name, count in Counter(names).items() if count > 1]
        if duplicates:
            raise NetlabError(
                "Row and column names must be unique, but the table repeats "
                f"{format_list(duplicates)}. Rename or merge the duplicates."
            )
    return matrix


def parse_table_values(table: pd.DataFrame) -> np.ndarray:
    """Return the cells as floats. Raise an error that names the first non-numeric cell."""
    try:
        return table.to_numpy(dtype=float, na_value=np.nan)
    except TypeError, ValueError:
        cells = table.to_numpy(dtype=object, na_value=np.nan)
        row, column = next(
            cell_index for cell_index, value in np.ndenumerate(cells) if not _is_number(value)
        )
        raise NetlabError(
            f"Row {format_list([table.index[row]])}, column "
            f"{format_list([table.columns[column]])} holds {cells[row, column]!r}, which is not a "
            "number. Replace it with a number, or with NaN if it is unknown."
        ) from None


def _validate_square_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise NetlabError(
            f"An adjacency matrix must be square, got shape {' by '.join(map(str, shape))}. For "
            "actors by events use nl.project; for an edge list use nx.from_pandas_edgelist."
        )
