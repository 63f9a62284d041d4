"""Small networks that many tests share."""

import networkx as nx
import numpy as np

SPECIAL_CHARACTER_NAMES = ["$x^{$", "<b>bold</b>", 7, (1, 2), "_under", 2.5, "Søren", "=1+1"]


def make_random_graph(seed, actor_count=9, density=0.4, directed=False, valued=False):
    G = nx.gnp_random_graph(actor_count, density, seed=seed, directed=directed)
    rng = np.random.default_rng(seed)
    for _, _, data in G.edges(data=True) if valued else []:
        data["weight"] = int(rng.integers(1, 6))
    return G


def relabel_and_shuffle(G, seed=0):
    """Return a copy with new names and a random actor order, and the mapping to the new names."""
    rng = np.random.default_rng(seed)
    actors = list(G)
    new_names = {
        actor: f"n{name_index}"
        for actor, name_index in zip(G, rng.permutation(len(G)), strict=True)
    }
    H = type(G)()
    H.add_nodes_from(
        (new_names[actors[index]], G.nodes[actors[index]]) for index in rng.permutation(len(G))
    )
    H.add_edges_from(
        (new_names[source], new_names[target], data) for source, target, data in G.edges(data=True)
    )
    return H, new_names


def relabel_groups(groups, new_names):
    return [{new_names[actor] for actor in group} for group in groups]


def parse_weighted_graph(text, graph_class=nx.Graph):
    """Parse a graph from text such as "ab5 bc1"."""
    return graph_class([(tie[0], tie[1], {"weight": float(tie[2:] or 1)}) for tie in text.split()])


def make_edge_case_networks():
    """Return edge-case networks, for each of which a method must return a result or raise."""
    base = nx.barbell_graph(4, 0)
    valued = base.copy()
    nx.set_edge_attributes(valued, {tie: 1 + sum(tie) % 3 for tie in base.edges}, "weight")
    directed = base.to_directed()
    directed.remove_edges_from([(3, 4), (0, 1)])
    missing = nx.to_numpy_array(directed)
    missing[2] = np.nan
    return {
        "undirected": base,
        "directed": directed,
        "valued": valued,
        "disconnected": nx.disjoint_union_all([nx.complete_graph(n) for n in (4, 3, 1)]),
        "empty": nx.empty_graph(5),
        "complete": nx.complete_graph(5),
        "pair": nx.path_graph(2),
        "one actor": nx.empty_graph(1),
        "no actors": nx.Graph(),
        "mixed names": nx.relabel_nodes(base, dict(enumerate(SPECIAL_CHARACTER_NAMES))),
        "signed": parse_weighted_graph("ab2 bc-1 cd1 ac1"),
        "missing": missing,
    }


def enumerate_partitions(actor_count, k):
    """Return every partition of `actor_count` actors into exactly k groups, as label arrays."""
    rows = [[0]]
    for _ in range(actor_count - 1):
        rows = [[*row, label] for row in rows for label in range(min(max(row) + 2, k))]
    return [np.array(row) for row in rows if max(row) == k - 1]
