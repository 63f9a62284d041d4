"""Girvan–Newman community detection."""

import heapq
from collections.abc import Iterator

import igraph
import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.union_find import compute_merges_from_ties
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.hierarchy import build_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork

BETWEENNESS_TOLERANCE = 1e-9  # Relative difference below which two values count as equal.


@public
def edge_betweenness(
    G: GraphLike,
    *,
    k: int | None = None,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by Girvan–Newman: repeatedly remove the tie with the highest betweenness.

    With weights, a tie's betweenness is divided by its weight, so strong ties are removed last.

    Parameters
    ----------
    k
        The number of groups. By default, the number that maximises modularity.

    Returns
    -------
    Partition
        Its `score` is modularity, and `details["removed"]` lists the ties in order.

    Examples
    --------
    >>> graph = nl.datasets.karate()
    >>> while nx.is_connected(graph):
    ...     betweenness = nx.edge_betweenness_centrality(graph)
    ...     graph.remove_edge(*max(betweenness, key=betweenness.get))
    >>> nl.edge_betweenness(nl.datasets.karate(), k=2) == list(nx.connected_components(graph))
    True

    References
    ----------
    Newman and Girvan (2004), Finding and evaluating community structure in networks; Newman (2004),
    Analysis of weighted networks. Physical Review E 69 and 70.
    """
    validate_unused_seed(seed)
    network = as_network(G, "edge_betweenness", weight=weight, two_mode=True)
    operation_count = len(network) * len(network.to_edge_arrays()[2]) ** 2
    check_limit("edge_betweenness", Quantity.OPERATIONS, operation_count)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    network = preprocessed_network.network
    senders, receivers, weights = network.to_edge_arrays()
    removal_steps = list(
        make_progress_bar("Removing ties", iterable=iterate_removals(network), total=len(weights))
    )
    order = [tie for tie, _ in removal_steps]
    endpoints = preprocessed_network.order[np.array([senders[order], receivers[order]])]
    endpoints = endpoints if network.directed else np.sort(endpoints, axis=0)
    removed_ties = {
        "sender": preprocessed_network.original.index[endpoints[0]],
        "receiver": preprocessed_network.original.index[endpoints[1]],
        "betweenness": [betweenness for _, betweenness in removal_steps],
    }
    merges = compute_merges_from_ties(senders[order[::-1]], receivers[order[::-1]], len(network))
    tree = build_dendrogram(network, merges, "Edge betweenness")
    return preprocessed_network.cut_dendrogram(tree, k, removed=pd.DataFrame(removed_ties))


def iterate_removals(network: Network) -> Iterator[tuple[int, float]]:
    """Yield each tie's index in `network.to_edge_arrays()` and its betweenness, in removal order."""
    weights = network.to_edge_arrays()[2]
    full_graph = network.to_igraph()
    full_graph.es["tie_index"] = range(len(weights))
    queue: list[tuple[float, int, int, igraph.Graph]] = []

    def enqueue_components(graph: igraph.Graph) -> None:
        # A removal changes betweenness only within its own component.
        for component in (
            [graph] if graph.is_connected("weak") else graph.decompose("weak", minelements=2)
        ):
            if component.ecount():
                tie_indices = np.array(component.es["tie_index"])
                scores = component.edge_betweenness() / weights[tie_indices]
                max_edge = int(
                    np.where(
                        scores >= scores.max() * (1 - BETWEENNESS_TOLERANCE),
                        tie_indices,
                        len(weights),
                    ).argmin()
                )
                heapq.heappush(
                    queue,
                    (-float(f"{scores[max_edge]:.9g}"), tie_indices[max_edge], max_edge, component),
                )

    enqueue_components(full_graph)
    while queue:
        betweenness, tie_index, edge, component = heapq.heappop(queue)
        yield tie_index, -betweenness
        component.delete_edges(edge)
        enqueue_components(component)
