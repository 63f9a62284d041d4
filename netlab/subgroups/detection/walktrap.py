"""Walktrap: agglomerative clustering on random-walk distances."""

from dataclasses import replace

import igraph
import numpy as np

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.ordering import order_by_locality
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.hierarchy import build_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_integer


@public
def walktrap(
    G: GraphLike,
    *,
    k: int | None = None,
    steps: int = 4,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by Walktrap: merge adjacent groups with similar random-walk distributions.

    Each actor's profile is the probability of being at each actor after `steps` steps of a random
    walk with self-loops. Adjacent groups merge by Ward's criterion on these profiles. The walk
    ignores tie direction, while the score respects it.

    Parameters
    ----------
    k
        The number of groups. By default, the number that maximises modularity.
    steps
        The length of the walks. Longer walks give larger groups.

    Returns
    -------
    Partition
        Its `score` is modularity, and its `tree` has all the merges.

    Examples
    --------
    The first merge joins the two tied actors with the most similar profiles:

    >>> y = nl.to_matrix(nl.datasets.kapferer()).to_numpy()
    >>> looped = y + np.eye(len(y))
    >>> degree = looped.sum(axis=1)
    >>> profiles = np.linalg.matrix_power(looped / degree[:, None], 4) / np.sqrt(degree)
    >>> nearest = min(np.argwhere(y), key=lambda tie: np.linalg.norm(np.subtract(*profiles[tie])))
    >>> set(nl.walktrap(y).tree.linkage[0, :2]) == set(nearest)
    True

    References
    ----------
    Pons and Latapy (2006), Computing communities in large networks using random walks, Journal of
    Graph Algorithms and Applications 10.
    """
    validate_unused_seed(seed)
    network = as_network(G, "walktrap", weight=weight, two_mode=True)
    steps = validate_integer("steps", steps, maximum=100)
    check_limit(
        "walktrap",
        Quantity.DEGREE,
        np.diff(network.to_symmetric_adjacency().indptr).max(initial=0),
    )
    check_limit(
        "walktrap",
        Quantity.OPERATIONS,
        len(network) * network.to_symmetric_adjacency().nnz / 2 * steps,
    )
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    preprocessed_network = preprocessed_network.reorder_actors(
        order_by_locality(preprocessed_network.network)
    )
    network = preprocessed_network.network
    undirected = replace(
        network, ties=network.to_symmetric_adjacency() / network.max_abs_weight, directed=False
    )
    weights = undirected.to_edge_arrays()[2].tolist() if undirected.valued else None
    merges, _ = igraph.GraphBase.community_walktrap(undirected.to_igraph(), weights, steps)
    return preprocessed_network.cut_dendrogram(
        build_dendrogram(network, merges, "Walktrap"), k, steps=steps
    )
