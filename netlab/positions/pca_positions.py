"""Positions from the principal components of the actors' profiles."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from netlab.clustering.linear_algebra import compute_leading_eigenpairs
from netlab.docstrings import public
from netlab.network.join import mark_actor_index
from netlab.network.ordering import order_by_name
from netlab.network.relations import Relations, get_tie_type
from netlab.positions.profile_distance import prepare_profile_networks
from netlab.positions.profile_distance_kernel import compute_profile_correlations
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.dendrogram import Dendrogram
from netlab.results.groups import Partition
from netlab.validation import validate_integer


@public
def pca_positions(
    G: Relations,
    k: int,
    *,
    components: int | None = None,
    diagonal: str = "reciprocal",
    weight: str | None = "weight",
    seed: Seed = None,
) -> Partition:
    """Cluster actors, by Ward's method, on the principal components of their profile correlations.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    k
        The number of classes.
    components
        The number of principal components, which is `k` unless it is given.
    diagonal
        As in `profile_distance`.

    Returns
    -------
    Partition
        `details` has the actors' `loadings`, and the fraction of variance that each component
        `explains`.

    Examples
    --------
    >>> G = nl.datasets.knoke()
    >>> r = 1 - nl.profile_distance(G, "correlation")
    >>> values, vectors = np.linalg.eigh(r)
    >>> loadings = pd.DataFrame(vectors[:, -3:] * np.sqrt(values[-3:]), r.index)
    >>> nl.pca_positions(G, 3) == nl.cluster(points=loadings).cut(3)
    True

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 9.
    """
    validate_unused_seed(seed)
    networks = prepare_profile_networks(G, "pca_positions", weight, diagonal)
    actor_count = len(networks[0])
    index = networks[0].index
    k = validate_integer("k", k, maximum=actor_count)
    component_count = (
        k if components is None else validate_integer("components", components, maximum=actor_count)
    )
    # Makes the merges independent of the input order.
    order = order_by_name(networks[0].actors)
    r = compute_profile_correlations(
        [network.extract_subnetwork(order).to_dense(loops=True) for network in networks], diagonal
    )
    eigenvalues, eigenvectors = compute_leading_eigenpairs(r, component_count)
    names = [f"component {number + 1}" for number in range(component_count)]
    loadings = eigenvectors * np.sqrt(eigenvalues.clip(min=0))
    linkage = hierarchy.ward(pdist(loadings)) if actor_count > 1 else np.zeros((0, 4))
    tree = Dendrogram(networks[0].actors, linkage, "Positions by PCA")
    tree = tree.reindex(tree.actors, order)
    details = {
        "loadings": mark_actor_index(pd.DataFrame(loadings[np.argsort(order)], index, names)),
        "explains": pd.Series(eigenvalues.clip(min=0) / actor_count, names),
        "ties": get_tie_type(networks),
    }
    return Partition.from_labels(
        tree.actors, tree.compute_cut_labels(k), tree.method, tree=tree, details=details
    )
