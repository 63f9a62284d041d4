"""Construction of a `Network` from parsed names and values, shared by all readers."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.errors import format_list
from netlab.io.errors import make_ambiguity_error
from netlab.io.options import OptionSuggestion
from netlab.io.tabular.table import Table
from netlab.limits import Quantity, check_limit, get_limit
from netlab.network.core import Network
from netlab.network.validation import build_network, infer_directedness
from netlab.numerics.arrays import make_indicator_matrix

MAX_DECLARED_ACTORS = get_limit("read", Quantity.DECLARED_ACTORS)
MAX_TOTAL_ACTORS = get_limit("read", Quantity.TOTAL_ACTORS)


@dataclass(frozen=True, eq=False)
class ParsedRelation:
    """A parser's output, with the metadata that later pipeline stages need."""

    network: Network
    description: str  # Completes the sentence "Read as ...".
    structure: str  # "list", "roster" or "matrix".
    declares_direction: bool = False
    is_machine_written: bool = False  # If so, validation warns and does not raise.
    table: Table | None = None
    roles: Mapping[str, Any] = field(default_factory=dict)  # The options that select its columns.
    respondents: Collection[str] | None = None  # The actors with a row, in a list or a roster.
    nominations: pd.Series | None = None  # The receivers' names, indexed by line number.
    notes: Sequence[str] = ()
    omitted: Sequence[str] = ()  # The parts of the input that are not used, as "column 'date'".
    is_netlab_output: bool = False  # If so, an outlying tie value gives a warning, not an error.
    alternatives: Sequence[OptionSuggestion] = ()  # Other than selecting one of its relations.
    is_grouped: bool = False  # Whether the parser has applied `within=`.
    has_rsiena_layout: bool = False  # Whether it is an edge list that may have RSiena's codes.
    # The senders whose every pair is unknown. `missing_mask` would take quadratic memory for them.
    unobserved_senders: Collection[str] = ()
    nonrespondent_indices: Sequence[int] = ()  # The same actors, in the pipeline's output.
    graph: nx.Graph | None = None  # Holds the tie attributes other than weight.

    @cached_property
    def nonrespondents(self) -> list[str]:
        """The actors who are nominated, but have no row."""
        if self.respondents is not None:
            return [str(name) for name in self.network.actors if name not in self.respondents]
        ties = self.network.ties
        is_nominated = np.bincount(ties.indices, minlength=ties.shape[0]) > 0
        indices = np.flatnonzero(is_nominated & (np.diff(ties.indptr) == 0))
        return list(map(str, self.network.get_actor_names(indices)))


def make_default_labels(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def deduplicate_labels(labels: Sequence[str]) -> list[str]:
    """Append its 1-based index to each duplicate label, as in "Lee (3)"."""
    counts = Counter(labels)
    names = [
        name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(labels, 1)
    ]
    return names if len(counts) == len(labels) else deduplicate_labels(names)


def make_mode_attributes(first_mode_size: int, actor_count: int) -> list[dict[str, Any]]:
    return [{"bipartite": int(index >= first_mode_size)} for index in range(actor_count)]


def make_tie_frame(rows: Iterable[tuple[int, int, int, float]]) -> pd.DataFrame:
    """Convert tuples of (line number, sender, receiver, value) for `build_from_edge_list`."""
    frame = pd.DataFrame(list(rows), columns=["line", "sender", "receiver", "value"])
    return frame.astype({"sender": int, "receiver": int, "value": float}).set_index("line")


def build_from_edge_list(
    source_name: str,
    actors: Sequence[str],
    ties: pd.DataFrame,
    directed: bool | None,
    node_data: Sequence[dict[str, Any]] | None = None,
    repeats: str | None = None,
) -> Network:
    """Build a network from the columns sender, receiver and value, indexed by line number.

    Duplicate rows count once, unless `repeats` names an aggregation.
    """
    endpoints = ties[["sender", "receiver"]].to_numpy(np.int64)
    if directed is False:
        endpoints = np.sort(endpoints, axis=1)
    values = ties["value"].to_numpy(float)
    dyad_keys = endpoints @ [len(actors), 1]
    _, first_rows, dyad_indices = np.unique(dyad_keys, return_index=True, return_inverse=True)
    if repeats == "count":
        values = np.sign(abs(values))
    if repeats is not None:
        groups = pd.Series(values).groupby(dyad_indices)
        aggregates = groups.sum(min_count=1) if repeats in ("count", "sum") else groups.agg(repeats)
        values = aggregates.to_numpy()[dyad_indices]
    first_values = values[first_rows[dyad_indices]]
    is_conflict = (first_values != values) & ~(np.isnan(first_values) & np.isnan(values))
    if is_conflict.any():
        row = is_conflict.argmax()
        sender, receiver = endpoints[row]
        raise make_ambiguity_error(
            source_name,
            ties.index[row],
            f"the tie between {actors[sender]!r} and {actors[receiver]!r} has the value "
            f"{values[row]:g}, but {first_values[row]:g} on line "
            f"{ties.index[first_rows[dyad_indices[row]]]}. Combine the values with repeats=.",
            OptionSuggestion("To sum the values", {"repeats": "sum"}),
            OptionSuggestion("To take their mean", {"repeats": "mean"}),
            OptionSuggestion("To keep the last value", {"repeats": "last"}),
        )
    triplets = endpoints[first_rows, 0], endpoints[first_rows, 1], values[first_rows]
    return apply_direction(source_name, build_network(actors, triplets, True, node_data), directed)


def to_entries(network: Network) -> pd.DataFrame:
    """Return the ties, loops and missing dyads (NaN) in COO form: columns `i`, `j` and `value`."""
    matrix = network.ties + sparse.diags_array(network.loops) + network.missing_mask * np.nan
    entries = matrix.tocoo()
    return pd.DataFrame({"i": entries.row, "j": entries.col, "value": entries.data})


def from_entries(entries: pd.DataFrame, actors: Any, directed: bool, node_data: Any) -> Network:
    senders = entries["i"].to_numpy(int)
    receivers = entries["j"].to_numpy(int)
    values = entries["value"].to_numpy(float)
    return build_network(actors, (senders, receivers, values), directed, node_data)


def get_group_labels(network: Network) -> np.ndarray:
    """Return each actor's group index, which is 0 if `network` declares no groups."""
    attribute = network.within_attribute
    labels = (
        [data.get(attribute) for data in network.node_data] if attribute else [0] * len(network)
    )
    return pd.factorize(pd.Series(labels, dtype=object), use_na_sentinel=False)[0]


def check_unknown_pair_limit(groups: np.ndarray, nonrespondent_indices: Any) -> None:
    pair_count = np.bincount(groups)[groups[nonrespondent_indices]].sum()
    check_limit("read", Quantity.UNKNOWN_PAIRS, int(pair_count))


def mark_nonrespondents(network: Network, indices: np.ndarray) -> Network:
    """Mark as missing every untied dyad inside a group whose sender is in `indices`."""
    if not len(indices):
        return network
    actor_count = len(network)
    groups = get_group_labels(network)
    check_unknown_pair_limit(groups, indices)
    membership = sparse.csr_array((np.ones(actor_count), (np.arange(actor_count), groups)))
    rows, receivers = (membership[indices] @ membership.T).nonzero()
    senders = indices[rows]
    # Ties are possible only between different labels: modes, or else single actors.
    labels = np.arange(actor_count) if network.declared_modes is None else network.declared_modes
    is_possible = labels[senders] != labels[receivers]
    mask = network.missing_mask.maximum(
        make_indicator_matrix(senders[is_possible], receivers[is_possible], actor_count)
    )
    if not network.directed:
        mask = mask.maximum(mask.T)
    return replace(network, missing_mask=(mask - mask.multiply(abs(network.ties).sign())).tocsr())


def build_from_matrix(
    source_name: str, rows: Sequence[str], columns: Sequence[str] | None, values: np.ndarray
) -> Network:
    """Build a one-mode network if `columns` is None, and otherwise a two-mode network."""
    senders, receivers = values.nonzero()
    weights = values[senders, receivers].astype(float)
    if columns is None:
        network = build_network(rows, (senders, receivers, weights), True)
        return apply_direction(source_name, network, None)
    actors = merge_mode_labels(rows, columns)
    node_data = make_mode_attributes(len(rows), len(actors))
    network = build_network(actors, (senders, receivers + len(rows), weights), True, node_data)
    return apply_direction(source_name, network, False)


def merge_mode_labels(rows: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Concatenate the labels, with a prefix on `columns` if any label is in both."""
    prefix = "" if set(rows).isdisjoint(columns) else "column "
    return deduplicate_labels([*rows, *(f"{prefix}{name}" for name in columns)])


def build_from_ucinet_matrix(
    source_name: str, rows: Sequence[str] | None, columns: Sequence[str] | None, values: np.ndarray
) -> Network:
    """As in UCINET, a square matrix is one-mode unless its row and column labels are disjoint."""
    row_count, column_count = values.shape
    if rows and columns and row_count == column_count:  # UCINET's labels are case-insensitive.
        row_labels = {name.casefold(): name for name in rows}
        if len(row_labels) == row_count:
            columns = [row_labels.get(name.casefold(), name) for name in columns]
    if row_count != column_count or (rows and columns and set(rows).isdisjoint(columns)):
        rows = rows or make_default_labels(row_count)
        columns = columns or make_default_labels(column_count)
        return build_from_matrix(source_name, rows, columns, values)
    if rows and columns and len(set(rows)) == row_count and set(rows) == set(columns):
        values = values[:, pd.Index(columns).get_indexer(pd.Index(rows))]
    actors = deduplicate_labels(rows or columns or make_default_labels(row_count))
    return build_from_matrix(source_name, actors, None, values)


def apply_direction(source_name: str, network: Network, directed: bool | None) -> Network:
    """Apply `directed=`. If it is None, a symmetric network is undirected."""
    if directed is None:
        return infer_directedness(network)
    if directed or not network.directed:
        return replace(network, directed=directed)
    ties = network.ties
    reciprocated = ties.multiply(abs(ties).sign().T)
    is_asymmetric = reciprocated != reciprocated.T
    if is_asymmetric.nnz:
        dyad = network.get_actor_names(indices[0] for indices in is_asymmetric.nonzero())
        raise make_ambiguity_error(
            source_name,
            None,
            f"directed=False requires symmetric values, but the tie between {format_list(dyad)} "
            "has a different value in each direction.",
            OptionSuggestion("Read it as directed, and then use nl.symmetrize", {"directed": True}),
        )
    ties = ties + ties.T - reciprocated
    mask = network.missing_mask.maximum(network.missing_mask.T)
    mask = mask - mask.multiply(abs(ties).sign())
    return replace(network, directed=False, ties=ties.tocsr(), missing_mask=mask.tocsr())
