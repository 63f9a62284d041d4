"""Shared steps of the embedding methods: self-loops, row normalisation and Ward's linkage."""

import numpy as np
from scipy import sparse

from netlab.clustering.component_linkage import link_components
from netlab.clustering.ward import compute_ward_linkage
from netlab.network.core import Network
from netlab.numerics.shortest_paths import label_components
from netlab.randomness import Seed
from netlab.results.dendrogram import Dendrogram


def add_self_loops(network: Network) -> sparse.csr_array:
    """Return the symmetric adjacency matrix, with each actor's mean tie weight on the diagonal."""
    adjacency = network.to_symmetric_adjacency()
    degrees = np.diff(adjacency.indptr)
    return adjacency + sparse.diags_array(
        np.where(degrees, adjacency.sum(axis=1) / degrees.clip(1), 1)
    )


def normalize_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def build_ward_dendrogram(
    network: Network, points: np.ndarray, method: str, seed: Seed = 0
) -> Dendrogram:
    """Cluster `points` by Ward's method, separately within each connected component."""
    component_labels = label_components(network.ties)
    linkage = link_components(
        component_labels, lambda indices: compute_ward_linkage(points[indices], seed)
    )
    return Dendrogram(network.actors, linkage, method)
