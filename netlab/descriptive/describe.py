"""`describe`: summary statistics of a network."""

import math
from collections.abc import Mapping
from dataclasses import FrozenInstanceError
from typing import Any, Literal, overload

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.io.provenance import get_provenance
from netlab.network.core import Network, make_actor_index
from netlab.network.groups import Grouping, compute_block_means, count_sizes_by_mode
from netlab.network.validation import GraphLike, as_unrestricted_network, get_tie_attribute_names
from netlab.network.within import (
    Within,
    resolve_grouping,
    resolve_several_groups,
    restrict_unknown_pairs,
)
from netlab.numerics.shortest_paths import label_components
from netlab.results.display import Details, Printable, Report, format_names, format_value

NUMERIC_FIELDS = [
    "actors", "ties", "directed", "valued", "density", "reciprocity", "components", "isolates",
    "loops", "missing_pairs",
]  # fmt: skip
SUMMARY_FIELDS = [
    "actors", "ties", "directed", "valued", "value_range", "density", "reciprocity", "components",
    "isolates", "isolated", "loops", "missing_pairs", "modes", "attributes", "tie_attributes", "reading",
]  # fmt: skip
MAX_LISTED_ISOLATES = 8


class NetworkSummary(Printable, Details):
    """Summary statistics of a network, by name: `summary["density"]` or `summary.density`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "_items":
            raise FrozenInstanceError(name)
        super().__setattr__(name, value)

    def to_frame(self) -> pd.DataFrame:
        """Return the numeric fields as one row. Reciprocity is NaN for an undirected network."""
        row = pd.DataFrame({name: [self[name]] for name in NUMERIC_FIELDS}, ["network"])
        return row if self.directed else row.assign(reciprocity=math.nan)

    def build_report(self) -> Report:
        rows = {name: format_value(self[name]) for name in ("actors", "ties", "density")}
        if self.modes:
            rows["actors"] += " ({} of one mode, {} of the other)".format(*self.modes)
        if self.directed:
            rows["reciprocity"] = format_value(self.reciprocity)
        rows["values"] = " to ".join(map(format_value, self.value_range)) if self.valued else "none"
        rows["components"] = str(self.components)
        rows["isolates"] = str(self.isolates or "none")
        if self.isolated:
            rows["isolated"] = format_names(self.isolated, MAX_LISTED_ISOLATES)
        rows["loops"] = str(self.loops)
        rows["unknown pairs"] = str(self.missing_pairs)
        rows["attributes"] = format_names(self.attributes) or "none"
        if tie_attributes := [name for name in self.get("tie_attributes", ()) if name != "weight"]:
            rows["tie attributes"] = format_names(tie_attributes)
        heading = f"{'A directed' if self.directed else 'An undirected'} network"
        notes = [self["reading"]] if self.get("reading") else []
        return Report(heading, pd.DataFrame({"": rows}, dtype=object), notes)


@overload
def describe(G: Mapping[Any, GraphLike], *, within: Within = None) -> pd.DataFrame: ...
@overload
def describe(G: GraphLike, *, within: Literal[False]) -> NetworkSummary: ...
@overload
def describe(G: GraphLike, *, within: Within = None) -> NetworkSummary | pd.DataFrame: ...
@public
def describe(
    G: GraphLike | Mapping[Any, GraphLike], *, within: Within = None
) -> NetworkSummary | pd.DataFrame:
    """Compute a network's summary statistics. Run it first, to check that the data was read correctly.

    Density is ties over observed pairs, without loops; in two-mode data, over pairs that join the
    modes. Reciprocity is the fraction of ties that are reciprocated, among those whose reverse tie
    is observed. Both are NaN if the denominator is 0. Components ignore direction.

    Parameters
    ----------
    G
        The network, or a dict of networks by name.
    within
        The groups that are separate networks, in any form of `groups`. By default they are those
        that `G` declares. False describes `G` as one network.

    Returns
    -------
    NetworkSummary
        A mapping with the keys `actors`, `ties`, `directed`, `valued`, `value_range`, `density`,
        `reciprocity`, `components`, `isolates` (a count), `isolated` (their names), `loops`,
        `missing_pairs`, `modes`, `attributes` (the actors'), `tie_attributes` and `reading` (how
        `nl.read` parsed the file). A dict or several groups give a DataFrame, with a row for each
        network. For groups, its `attrs["reading"]` has the `reading`.

    Examples
    --------
    >>> nl.describe(nl.datasets.florentine("marriage")).isolated
    ('Pucci',)

    >>> y = nl.to_matrix(nl.datasets.knoke()).to_numpy()
    >>> summary = nl.describe(y)
    >>> np.allclose([summary.density, summary.reciprocity], [y.sum() / 90, (y * y.T).sum() / y.sum()])
    True

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 4.
    """
    if not isinstance(G, Mapping):
        return _describe_graph(G, within)
    if not G:
        raise NetlabError(
            "`G` must contain at least one network, got an empty dict. Pass a dict such as "
            "{'before': G, 'after': H}."
        )
    results = [_describe_graph(graph, within) for graph in G.values()]
    tables = [
        result.to_frame() if isinstance(result, NetworkSummary) else result for result in results
    ]
    table = pd.concat(tables)
    names = make_actor_index(G)
    if all(isinstance(result, NetworkSummary) for result in results):
        return table.set_axis(names)
    return table.set_axis(
        pd.MultiIndex.from_arrays([names.repeat(list(map(len, tables))), table.index])
    )


def _describe_graph(G: GraphLike, within: Within) -> NetworkSummary | pd.DataFrame:
    network = as_unrestricted_network(G, "describe")
    reading = get_provenance(G) if isinstance(G, nx.Graph) else ""
    if within is None:
        grouping = resolve_several_groups(network)
        within = network.within_attribute
    else:
        grouping = resolve_grouping(network, within)
    if grouping is None:
        tie_attributes = get_tie_attribute_names(G) if isinstance(G, nx.Graph) else ()
        return _summarize_network(network, tuple(tie_attributes), reading)
    columns = _compute_numeric_fields(restrict_unknown_pairs(network, grouping), grouping)
    index = make_actor_index(grouping.names).rename(within if isinstance(within, str) else "group")
    table = pd.DataFrame(columns, index)
    table.attrs["reading"] = reading
    return table if network.directed else table.assign(reciprocity=math.nan)


def _summarize_network(
    network: Network, tie_attributes: tuple[Any, ...], reading: str
) -> NetworkSummary:
    columns = _compute_numeric_fields(network, Grouping(np.zeros(len(network), int), [None]))
    values = network.ties.data
    fields = {name: column.item() for name, column in columns.items()} | {
        "value_range": (float(values.min()), float(values.max())) if len(values) else (),
        "isolated": tuple(network.get_actor_names(np.flatnonzero(_find_isolates(network)))),
        "modes": () if network.modes is None else tuple(np.bincount(network.modes).tolist()),
        "attributes": tuple(network.attribute_names),
        "tie_attributes": tie_attributes,
        "reading": reading,
    }
    return NetworkSummary({name: fields[name] for name in SUMMARY_FIELDS})


def _compute_numeric_fields(network: Network, grouping: Grouping) -> dict[str, np.ndarray]:
    """Return each of `NUMERIC_FIELDS` by group. No tie or unknown pair may join two groups."""
    group_count = len(grouping.names)

    def count_by_group(actor_selection: np.ndarray) -> np.ndarray:
        return np.bincount(grouping.labels[actor_selection], minlength=group_count)

    def count_entries(matrix: sparse.csr_array) -> np.ndarray:
        return count_by_group(matrix.nonzero()[0])

    adjacency = abs(network.ties).sign()
    entries_per_tie = 1 if network.directed else 2
    entry_counts = count_entries(adjacency)
    missing_counts = count_entries(network.missing_mask)
    if network.modes is None:
        dyad_counts = grouping.sizes * (grouping.sizes - 1)
    else:
        mode_sizes = count_sizes_by_mode(network.modes, grouping.labels, group_count)
        dyad_counts = 2 * mode_sizes.prod(axis=0)
    mutual_counts = count_entries(adjacency.multiply(adjacency.T))
    unknown_reverse_counts = count_entries(adjacency.multiply(network.missing_mask.T))
    component_representatives = np.unique(label_components(adjacency), return_index=True)[1]
    return {
        "actors": grouping.sizes,
        "ties": entry_counts // entries_per_tie,
        "directed": np.full(group_count, network.directed),
        "valued": count_entries(network.ties != adjacency) > 0,
        "density": compute_block_means(entry_counts, dyad_counts - missing_counts),
        "reciprocity": compute_block_means(mutual_counts, entry_counts - unknown_reverse_counts),
        "components": count_by_group(component_representatives),
        "isolates": count_by_group(_find_isolates(network)),
        "loops": count_by_group(network.loops != 0),
        "missing_pairs": missing_counts // entries_per_tie,
    }


def _find_isolates(network: Network) -> np.ndarray:
    """Return a mask of the actors who neither send nor receive a tie."""
    in_degrees = np.bincount(network.ties.indices, minlength=len(network))
    return in_degrees + np.diff(network.ties.indptr) == 0
