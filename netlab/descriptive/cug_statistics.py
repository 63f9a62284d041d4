"""The named statistics of `cug_test`. Each takes an edge array of shape (edge_count, 2).

On several networks, a count is summed over the groups, a ratio is the ratio of such sums, and a
centralization is the groups' mean.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from netlab.descriptive.centrality import BINARY_MEASURES
from netlab.descriptive.centralization import compute_centralization, compute_max_difference_sum
from netlab.descriptive.graph_statistics_kernel import count_edge_list_two_paths
from netlab.descriptive.random_graphs import GroupLayout
from netlab.errors import NetlabError
from netlab.network.core import Network
from netlab.network.validation import as_network

TRIAD_TYPES = [
    "003", "012", "102", "021D", "021U", "021C", "111D", "111U",
    "030T", "030C", "201", "120D", "120U", "120C", "210", "300",
]  # fmt: skip
UNDIRECTED_TRIADS = ["003", "102", "201", "300"]
MIN_GROUP_SIZE = 3  # Centralization is undefined for fewer actors.


def _count_two_paths(layout: GroupLayout, edges: np.ndarray) -> np.ndarray:
    return count_edge_list_two_paths(
        edges, layout.actor_offsets, layout.edge_offsets, layout.directed
    )


def _compute_transitivity(layout: GroupLayout, edges: np.ndarray) -> float:
    two_path_count, closed_count, _ = _count_two_paths(layout, edges).sum(axis=1).tolist()
    return closed_count / max(two_path_count, 1)


def count_mutual_dyads(layout: GroupLayout, edges: np.ndarray) -> np.ndarray:
    """Return each group's number of mutual dyads. An undirected edge is one."""
    return _count_two_paths(layout, edges)[2] // 2


def _compute_triad_census(layout: GroupLayout, edges: np.ndarray) -> dict[str, int]:
    graph = _build_igraph(layout, edges)
    union_census = (graph if layout.directed else graph.as_directed()).triad_census()
    census = {triad_type: union_census[triad_type] for triad_type in TRIAD_TYPES}
    if len(layout.sizes) > 1:
        # A triad that spans groups has at most one tied dyad, so only three types include any.
        mutual_counts = count_mutual_dyads(layout, edges)
        outsider_counts = layout.actor_count - layout.sizes
        census["102"] -= int(mutual_counts @ outsider_counts)
        if layout.directed:
            census["012"] -= int((layout.edge_counts - 2 * mutual_counts) @ outsider_counts)
        triad_count = int((layout.sizes * (layout.sizes - 1) * (layout.sizes - 2)).sum()) // 6
        census["003"] = triad_count - sum(census[triad_type] for triad_type in TRIAD_TYPES[1:])
    return census if layout.directed else {name: census[name] for name in UNDIRECTED_TRIADS}


def _compute_centralization(measure: str, layout: GroupLayout, edges: np.ndarray) -> float:
    if "degree" in measure:  # np.bincount is much faster than building an igraph graph.
        endpoints = {"out_degree": edges[:, 0], "in_degree": edges[:, 1]} if layout.directed else {}
        scores = np.bincount(endpoints.get(measure, edges.ravel()), minlength=layout.actor_count)
    else:
        scores = np.asarray(BINARY_MEASURES[measure](_build_igraph(layout, edges)))
    if len(layout.sizes) == 1:
        return compute_centralization(scores, measure, layout.directed)
    first_actors = layout.actor_offsets[:-1]
    differences = np.maximum.reduceat(scores, first_actors).repeat(layout.sizes) - scores
    is_defined = layout.sizes >= MIN_GROUP_SIZE
    sizes = layout.sizes[is_defined]
    difference_sums = np.add.reduceat(differences, first_actors)[is_defined]
    if measure == "closeness":  # igraph averages over all other actors, in any group.
        difference_sums = difference_sums * (layout.actor_count - 1) / (sizes - 1)
    return np.mean(difference_sums / compute_max_difference_sum(sizes, measure, layout.directed))


def _build_igraph(layout: GroupLayout, edges: np.ndarray) -> Any:
    import igraph

    return igraph.Graph(n=layout.actor_count, edges=edges.tolist(), directed=layout.directed)


STATISTICS: dict[str, Callable[[GroupLayout, np.ndarray], Any]] = {
    "transitivity": _compute_transitivity,
    "reciprocity": lambda layout, edges: (
        2 * count_mutual_dyads(layout, edges).sum() / max(len(edges), 1)
    ),
    "mutual": lambda layout, edges: count_mutual_dyads(layout, edges).sum(),
    "triad_census": _compute_triad_census,
    "isolates": lambda layout, edges: layout.actor_count - len(np.unique(edges)),
    "components": lambda layout, edges: len(
        _build_igraph(layout, edges).connected_components("weak")
    ),
    "mean_distance": lambda layout, edges: _build_igraph(layout, edges).average_path_length(),
} | {
    f"{measure}_centralization": partial(_compute_centralization, measure)
    for measure in BINARY_MEASURES
}


FIXED_BY_DYAD_CENSUS = {"reciprocity", "mutual"}
FIXED_BY_DEGREES = {
    "isolates",
    "degree_centralization",
    "in_degree_centralization",
    "out_degree_centralization",
}


def select_default_null(name: str, directed: bool) -> list[str]:
    """Return the strictest `given` under which the named statistic can vary."""
    conditions = ["edges"]
    if name not in FIXED_BY_DEGREES:
        conditions.append("degrees")
    if directed and name not in FIXED_BY_DYAD_CENSUS:
        conditions.append("dyads")
    return conditions


def make_named_statistic(
    name: str, network: Network, layout: GroupLayout
) -> tuple[Callable[[np.ndarray], Any], float]:
    """Return the statistic as a function of an edge array, and its estimated operation count."""
    if name in ("reciprocity", "mutual") and not network.directed:
        raise NetlabError(
            f"statistic={name!r} needs directed ties, got an undirected network, in which every "
            "tie is mutual. Pass a directed network, or choose another statistic."
        )
    if name in ("transitivity", "triad_census") or name.endswith("centralization"):
        # Raises for two-mode data, where these are undefined.
        as_network(network, name, grouped=True)
    is_path_based = name.startswith(("closeness", "betweenness", "mean_distance", "triad"))
    cost_per_tie = layout.sizes if is_path_based else 10 + layout.sizes / 64
    entry_counts = layout.edge_counts * (1 if layout.directed else 2)
    return partial(STATISTICS[name], layout), float(cost_per_tie @ (layout.sizes + entry_counts))
