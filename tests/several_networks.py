"""A graph of several classes, which the tests of `within` share."""

import networkx as nx
import numpy as np
from graphs import make_random_graph

import netlab as nl

# Each class's actor count and density.
CLASSES = {"7a": (9, 0.5), "7b": (7, 0.6), "7c": (12, 0.25), "pair": (2, 1), "single": (1, 0)}


def make_classes(*, directed=False, valued=False):
    """Return separate graphs by class, whose actors have the attributes `class`, `kind` and `size`."""
    classes = {}
    for seed, (name, (actor_count, density)) in enumerate(CLASSES.items()):
        graph = make_random_graph(seed, actor_count, density, directed, valued)
        for actor, data in graph.nodes(data=True):
            data.update({"class": name, "kind": actor % 2, "size": actor % 3 + seed})
        classes[name] = nx.relabel_nodes(graph, {actor: f"{name}/{actor}" for actor in graph})
    return classes


def make_union(*, directed=False, valued=False):
    """Return the union of `make_classes`, with interleaved actors and no declaration of groups."""
    union = nx.union_all(make_classes(directed=directed, valued=valued).values())
    actors = list(union.nodes(data=True))
    G = type(union)()
    G.add_nodes_from(actors[index] for index in np.random.default_rng(0).permutation(len(actors)))
    G.add_edges_from(union.edges(data=True))
    return G


def make_declared_union(*, directed=False, valued=False):
    return nl.to_graph(make_union(directed=directed, valued=valued), within="class")


def make_union_with_nonrespondent(nonrespondent="7a/0"):
    """Return an undeclared directed union, in which one actor's whole row is unknown."""
    union = make_union(directed=True)
    matrix = nl.to_matrix(union).astype(float)
    matrix.loc[nonrespondent] = np.nan
    G = nl.to_graph(matrix)
    nx.set_node_attributes(G, dict(union.nodes(data=True)))
    return G
