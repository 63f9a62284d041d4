"""Graph-level statistics: distances, clustering, triangles and degrees."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb

from netlab.descriptive.graph_statistics_kernel import DIRECTED_MEASURES, MEASURES, compute_measures
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.core import Network
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network
from netlab.results.run import Run


@public
def graph_statistics(G: GraphLike | Run, groups: Groups | None = None) -> Any:
    """Compute graph-level statistics: a Series, or for a Run a DataFrame with a row per graph.

    - `density`: in two-mode data, over the pairs that join the modes.
    - `G50`, `G75`: the median and the third quartile of the geodesic distances of all pairs;
      `inf` if too few are connected.
    - `clustering`: 3 × triangles / two-step paths. `local_clustering`: the mean density among an
      actor's neighbours, with 0 for those who have fewer than two.
    - `k_triangles`: the alternating sum, 2 Σ over ties [1 − 2^(−shared partners)].
    - `degree_sd` and `degree_skew`. Like `clustering`, skew is 0 where it would be 0/0.
    - `mixing`: the segregation index of `groups`, or of a Run's attribute; 0 for a single group.

    In a directed network, paths follow tie direction and pairs are ordered. `clustering` is then
    transitivity: the fraction of paths a → b → c that have the tie a → c, which is 0 in a cycle.
    An actor's neighbours are its out-neighbours, and a tie's shared partners are the intermediate
    actors of such paths. The degree measures have the prefixes `in_` and `out_`, and `reciprocity`
    is the fraction of ties that are reciprocated.

    Parameters
    ----------
    G
        A network, or a Run of many.
    groups
        The groups for `mixing`, which is omitted without them.

    Returns
    -------
    Series
        The measures by name; for a Run, a DataFrame with a row for each graph.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.florentine()).to_numpy()
    >>> shared, degree = y @ y, y.sum(axis=1)
    >>> clustering = (shared * y).sum() / (degree * (degree - 1)).sum()
    >>> alternating = (y * (1 - 0.5**shared)).sum()
    >>> np.allclose(nl.graph_statistics(y)[["clustering", "k_triangles"]], [clustering, alternating])
    True

    >>> cycle, triple = nx.DiGraph(["ab", "bc", "ca"]), nx.DiGraph(["ab", "bc", "ac"])
    >>> print(nl.graph_statistics(cycle)["clustering"], nl.graph_statistics(triple)["clustering"])
    0.0 1.0

    References
    ----------
    Snijders, Pattison, Robins and Handcock (2006), New specifications for exponential random graph
    models, Sociological Methodology 36.
    """
    source = as_run_or_network(G, "graph_statistics")
    ties = _to_adjacency_stack(source)
    directed = isinstance(source, Network) and source.directed
    entry_counts = ties.sum(axis=(1, 2), dtype=np.int64)
    names = DIRECTED_MEASURES if directed else MEASURES
    table = pd.DataFrame(compute_measures(ties, directed), columns=names).rename_axis("graph")
    table.insert(0, "edges", entry_counts if directed else entry_counts // 2)
    table.insert(1, "density", entry_counts / _count_ordered_dyads(source, ties.shape[1]))
    if directed:
        table.insert(2, "reciprocity", (ties[0] & ties[0].T).sum() / entry_counts.clip(min=1))
    if isinstance(G, Run):
        counts = G.statistics
        total_degree = 2.0 * counts["edges"]
        group_degree = counts["one"] + 2.0 * counts["both"]
        expected_within = (
            (group_degree**2 + (total_degree - group_degree) ** 2) / total_degree
        ).fillna(0)
        mixing_totals = (
            MixingTotals(*row, 0, 0)
            for row in zip(
                total_degree, total_degree - 2 * counts["one"], expected_within, strict=True
            )
        )
        return table.assign(
            mixing=np.nan_to_num([mixing.compute_segregation() for mixing in mixing_totals])
        )
    if groups is not None:
        network = as_network(G, "graph_statistics with groups", weight=None)
        table["mixing"] = np.nan_to_num(
            MixingTotals.from_labels(
                network, as_grouping(network, groups).labels
            ).compute_segregation()
        )
    return table.iloc[0].rename(None)


@public
def degree_distribution(G: GraphLike | Run) -> pd.Series:
    """Count the actors with each degree; for a Run, average the counts over its graphs.

    Parameters
    ----------
    G
        An undirected network, or a Run of many.

    Returns
    -------
    Series
        The number of actors, by degree from 0.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.line(4)).to_numpy()
    >>> nl.degree_distribution(y).tolist(), np.bincount(y.sum(axis=1)).tolist()
    ([0.0, 2.0, 2.0], [0, 2, 2])

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 4.
    """
    ties = _to_adjacency_stack(
        as_run_or_network(G, "degree_distribution", directed=False, grouped=True)
    )
    counts = np.bincount(ties.sum(axis=2, dtype=np.int64).ravel()) / len(ties)
    return pd.Series(counts, name="actors").rename_axis("degree")


@public
def k_triangles(G: GraphLike) -> pd.Series:
    """Count the k-triangles for each k: a tie together with k of its endpoints' shared partners.

    A triangle counts as three 1-triangles, one for each of its ties.

    Returns
    -------
    Series
        The number of k-triangles, by k from 1.

    Examples
    --------
    >>> nl.k_triangles(nl.datasets.florentine()).tolist()
    [9.0, 1.0]

    >>> y = nl.to_matrix(nl.datasets.florentine()).to_numpy()
    >>> shared = (y @ y)[np.triu(y) > 0]
    >>> print(shared.sum(), (shared * (shared - 1) // 2).sum())
    9 1

    References
    ----------
    Snijders, Pattison, Robins and Handcock (2006), New specifications for exponential random graph
    models, Sociological Methodology 36.
    """
    ties = _to_adjacency_stack(as_run_or_network(G, "k_triangles", directed=False, grouped=True))[
        0
    ].astype(np.float32)
    esp_counts = np.bincount((ties @ ties)[np.triu(ties) > 0].astype(int), minlength=1)
    k_values = pd.RangeIndex(1, len(esp_counts), name="k")
    return pd.Series(
        [esp_counts @ comb(np.arange(len(esp_counts)), k) for k in k_values],
        k_values,
        float,
        "k-triangles",
    )


def as_run_or_network(G: GraphLike | Run, method: str, **network_options: Any) -> Run | Network:
    if isinstance(G, Run):
        return G
    network = as_network(G, method, weight=None, two_mode=True, **network_options)
    if len(network) < 2:
        raise NetlabError(f"{method} requires at least two actors in `G`, got {len(network)}.")
    return network


def _to_adjacency_stack(source: Run | Network) -> np.ndarray:
    if isinstance(source, Run):
        return np.array(source.ties, order="C")
    return source.ties.astype(np.uint8).toarray()[None]


def _count_ordered_dyads(source: Run | Network, actor_count: int) -> int:
    """Count the ordered dyads in which a tie is possible."""
    return (
        source.ordered_dyad_count
        if isinstance(source, Network)
        else actor_count * (actor_count - 1)
    )
