"""Greedy modularity maximisation (Clauset–Newman–Moore)."""

import igraph
import numpy as np

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.ordering import order_by_reverse_bfs
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.hierarchy import build_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork


@public
def fast_greedy(
    G: GraphLike,
    *,
    k: int | None = None,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by greedy modularity maximisation (Clauset–Newman–Moore).

    Starting from singletons, it merges the two groups with the largest modularity gain. Merges are
    never undone, so an early error persists.

    Parameters
    ----------
    k
        The number of groups. By default, the number that maximises modularity.

    Returns
    -------
    Partition
        Its `score` is modularity, and its `tree` has all the merges.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> groups = [{actor} for actor in G]
    >>> while len(groups) > 3:
    ...     pairs = [(a, b) for a in groups for b in groups if a != b]
    ...     merged = [[g for g in groups if g not in (a, b)] + [a | b] for a, b in pairs]
    ...     groups = max(merged, key=lambda option: nx.community.modularity(G, option))
    >>> nl.fast_greedy(G, k=3) == groups
    True

    References
    ----------
    Clauset, Newman and Moore (2004), Finding community structure in very large networks,
    Physical Review E 70.
    """
    validate_unused_seed(seed)
    network = as_network(G, "fast_greedy", weight=weight, directed=False, two_mode=True)
    max_degree = np.diff(network.ties.indptr).max(initial=0)
    check_limit("fast_greedy", Quantity.DEGREE, max_degree)
    check_limit("fast_greedy", Quantity.TIES, network.ties.nnz / 2)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    preprocessed_network = preprocessed_network.reorder_actors(
        order_by_reverse_bfs(preprocessed_network.network)
    )
    network = preprocessed_network.network
    weights = network.to_edge_arrays()[2].tolist() if network.valued else None
    merges, _ = igraph.GraphBase.community_fastgreedy(network.to_igraph(), weights)
    return preprocessed_network.cut_dendrogram(build_dendrogram(network, merges, "Fast greedy"), k)
