"""Community detection from the principal components of the adjacency matrix."""

import numpy as np
import pandas as pd

from netlab.clustering.linear_algebra import compute_principal_components, normalize_signs
from netlab.docstrings import public
from netlab.network.core import Network
from netlab.network.disconnected import ComponentStructure
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.embedding import (
    add_self_loops,
    build_ward_dendrogram,
    normalize_rows,
)
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_integer


@public
def pca_groups(
    G: GraphLike, k: int, *, weight: str | None = "weight", temper: bool = True, seed: Seed = None
) -> Partition:
    """Detect communities by Ward's clustering of the first k − 1 principal component scores.

    An actor's row holds its ties in either direction and a self-loop, normalised to length 1 to
    remove the effect of degree.

    Parameters
    ----------
    k
        The number of groups.

    Returns
    -------
    Partition
        `details` has the `scores`, and the fraction of variance that each component `explains`.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.blue_eye_hip()).to_numpy() + np.eye(15)
    >>> rows = y / np.linalg.norm(y, axis=1, keepdims=True)
    >>> axes, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0))
    >>> nl.pca_groups(y, 3) == nl.cluster(points=axes[:, :2] * lengths[:2]).cut(3)
    True

    References
    ----------
    Moody, lecture "Social Sub-groups", slide 79.
    """
    validate_unused_seed(seed)
    network = as_network(G, "pca_groups", weight=weight, two_mode=True)
    component_count = max(validate_integer("k", k, maximum=len(network)) - 1, 1)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    rows = normalize_rows(add_self_loops(preprocessed_network.network).toarray())
    scores, variance_ratios = compute_principal_components(
        rows, component_count, _select_large_components(preprocessed_network.network, k)
    )
    names = [f"component {n + 1}" for n in range(component_count)]
    table = mark_actor_index(
        pd.DataFrame(
            normalize_signs(preprocessed_network.restore_order(scores)), network.index, names
        )
    )
    tree = build_ward_dendrogram(preprocessed_network.network, scores, "Principal components")
    return preprocessed_network.cut_dendrogram(
        tree, k, scores=table, explains=pd.Series(variance_ratios, names)
    )


def _select_large_components(network: Network, k: int) -> np.ndarray | slice:
    """Select the actors of large components. Each small one would use up a principal component."""
    components = ComponentStructure.from_network(network)
    if components is None:
        return slice(None)
    is_large = components.find_large_components(k)
    if not is_large.any():
        return slice(None)
    return np.flatnonzero(is_large[components.labels])
