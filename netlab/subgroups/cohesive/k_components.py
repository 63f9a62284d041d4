"""k-components: maximal k-vertex-connected subgraphs."""

from itertools import combinations

import igraph

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.validation import GraphLike, as_network
from netlab.results.groups import Cover
from netlab.subgroups.cohesive.k_cores import find_k_cores
from netlab.validation import validate_integer


@public
def k_components(G: GraphLike, k: int) -> Cover:
    """Find the k-components: maximal sets that stay connected after removing any k − 1 members.

    Each has more than `k` members, and `k` vertex-disjoint paths join each pair. Two k-components
    share fewer than k actors.

    Parameters
    ----------
    k
        The minimum vertex connectivity.

    Returns
    -------
    Cover
        The k-components, largest first.

    Examples
    --------
    >>> G = nx.barbell_graph(4, 0)
    >>> [(len(s), nx.node_connectivity(G.subgraph(s))) for s in nl.k_components(G, 3)]
    [(4, 3), (4, 3)]

    References
    ----------
    Moody and White (2003), Structural cohesion and embeddedness, American Sociological Review 68.
    """
    network = as_network(
        G, "k_components", weight=None, directed=False, two_mode=True, grouped=True
    )
    components = find_k_components(network.to_igraph(), validate_integer("k", k))
    return Cover.from_indices(network.actors, components, f"{k}-components", ties="presence")


def find_k_components(graph: igraph.Graph, k: int) -> list[list[int]]:
    """Return the k-components' vertices, by splitting k-cores at cuts of fewer than `k` vertices."""
    stack = list(graph.biconnected_components() if k > 1 else graph.connected_components())
    components = []
    while stack:
        for members in find_k_cores(graph, stack.pop(), k):
            subgraph = graph.induced_subgraph(members)
            cut = _find_vertex_cut(subgraph, k) if k > 2 else set()
            if not cut:
                components.append(members)
                continue
            remaining_indices = [index for index in range(len(members)) if index not in cut]
            for component in subgraph.induced_subgraph(remaining_indices).connected_components():
                stack.append(
                    [members[index] for index in [*cut, *(remaining_indices[i] for i in component)]]
                )
    return components


def compute_vertex_connectivity(graph: igraph.Graph) -> int:
    """Return the minimum number of vertices whose removal disconnects `graph` or leaves one."""
    if graph.vcount() < 2 or not graph.is_connected():
        return 0
    if not graph.is_biconnected():
        return 1
    min_cut_size = min(graph.degree())
    while min_cut_size > 2:
        cut = _find_vertex_cut(graph, min_cut_size)
        if not cut:
            break
        min_cut_size = len(cut)
    return int(min_cut_size)


def _find_vertex_cut(graph: igraph.Graph, k: int) -> set[int]:
    """Return a vertex cut of fewer than `k` vertices in a connected graph, or an empty set.

    Such a cut separates the pivot from a non-neighbour or, if it contains the pivot, separates two
    of its neighbours (Esfahanian and Hakimi 1984). Only those pairs need a maximum flow.
    """
    actor_count = graph.vcount()
    check_limit("k_components", Quantity.OPERATIONS, actor_count * graph.ecount())
    # Vertex splitting: each actor becomes two vertices, joined by an arc of capacity 1.
    arcs = [
        arc for a, b in graph.get_edgelist() for arc in ((a + actor_count, b), (b + actor_count, a))
    ]
    flow_graph = igraph.Graph(
        2 * actor_count, [(a, a + actor_count) for a in range(actor_count)] + arcs, directed=True
    )
    capacities = [1] * actor_count + [k] * len(arcs)
    neighbors = [set(adjacency_list) for adjacency_list in graph.get_adjlist()]
    pivot = min(range(actor_count), key=lambda actor: len(neighbors[actor]))
    # No cut smaller than k separates these from the pivot.
    inseparable_actors = {pivot} | neighbors[pivot]
    pairs = [(pivot, target) for target in graph.bfs(pivot)[0]]
    for source, target in pairs + list(combinations(neighbors[pivot], 2)):
        fan_targets = inseparable_actors if source == pivot else neighbors[source]
        if (
            target != source
            and target not in neighbors[source]
            and not _has_disjoint_paths(neighbors, target, fan_targets, k)
        ):
            cut = flow_graph.mincut(source + actor_count, target, capacities)
            if cut.value < k:
                return set(cut.cut)
        inseparable_actors.add(target)
    return set()


def _has_disjoint_paths(neighbors: list[set[int]], actor: int, targets: set[int], k: int) -> bool:
    """Whether a greedy search finds `k` disjoint paths of length 1 or 2 to distinct `targets`."""
    reached_targets = neighbors[actor] & targets
    for middle in neighbors[actor] - targets:
        if len(reached_targets) < k:
            endpoints = (neighbors[middle] & targets) - reached_targets
            if endpoints:
                reached_targets.add(endpoints.pop())
    return len(reached_targets) >= k
