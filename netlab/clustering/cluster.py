"""Agglomerative hierarchical clustering."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from netlab.clustering.component_linkage import link_components
from netlab.clustering.distances import cap_infinite_distances, parse_distances
from netlab.clustering.linear_algebra import compute_squared_distances
from netlab.docstrings import public
from netlab.network.core import Actor
from netlab.network.disconnected import ComponentStructure
from netlab.network.ordering import order_by_hashes
from netlab.numerics.shortest_paths import label_components
from netlab.results.dendrogram import Dendrogram
from netlab.validation import validate_choice

LINKAGES = ["ward", "average", "centroid", "median", "single", "complete"]
TIE_CHECK_ROW_COUNT = 20  # Rows that are checked for equal distances.
TIE_BREAK_SCALE = 1e-10
TIE_BREAK_EXPONENT = 1.01
HEIGHT_DIGITS = 8  # Rounding merge heights to this precision removes the tie-break perturbation.


@public
def cluster(
    distances: Any = None, method: str = "ward", *, points: Any = None, standardize: bool = False
) -> Dendrogram:
    """Agglomerative hierarchical clustering: repeatedly merge the two nearest clusters.

    Components at infinite distance are merged last, and a cut leaves small ones outside its groups.
    Among pairs at equal distance, the one with the most similar rows of `distances` merges first.

    Parameters
    ----------
    distances
        A square table of distances.
    method
        The linkage, or distance between two clusters: "single" (their nearest members), "complete"
        (their farthest), "average" (over all pairs), "centroid" (their means), "median" (as
        "centroid", but a merge takes the midpoint) or "ward" (the increase in the sum of squares).
    points
        Instead of distances, a table with a row for each actor and a column for each variable.
    standardize
        Whether to give each column of `points` a standard deviation of 1 first.

    Returns
    -------
    Dendrogram
        The tree of merges. Its `cut(k)` gives k groups.

    Examples
    --------
    >>> nl.cluster(nl.geodesics(nl.datasets.blue_eye_hip())).cut(3).sizes
    [5, 4, 6]

    Four points on a line form two pairs, which then join at the mean distance across them:

    >>> x = np.array([0, 2, 7, 11])
    >>> distances = abs(np.subtract.outer(x, x))
    >>> print(nl.cluster(distances, "average").linkage[:, 2], distances[:2, 2:].mean())
    [2. 4. 8.] 8.0

    References
    ----------
    Ward (1963), Hierarchical grouping to optimize an objective function, JASA 58.
    """
    validate_choice("method", method, LINKAGES)
    actors, matrix = parse_distances("cluster", distances, points, standardize)
    order = _compute_canonical_order(matrix, actors)
    ordered_matrix = matrix if order is None else matrix[np.ix_(order, order)]
    is_finite = np.isfinite(ordered_matrix)
    component_labels = (
        np.zeros(len(actors), int)
        if is_finite.all()
        else label_components(sparse.csr_array(is_finite))
    )
    ordered_matrix = cap_infinite_distances(ordered_matrix)

    def compute_component_linkage(indices: np.ndarray) -> np.ndarray:
        submatrix = (
            ordered_matrix
            if len(indices) == len(ordered_matrix)
            else ordered_matrix[np.ix_(indices, indices)]
        )
        return (
            hierarchy.linkage(squareform(submatrix, checks=False), method)
            if order is None
            else _link_with_tie_breaking(submatrix, method)
        )

    tree = Dendrogram(
        tuple(actors),
        link_components(component_labels, compute_component_linkage),
        f"{method.capitalize()} linkage",
    )
    if order is not None:
        tree = tree.reindex(actors, order)
        component_labels = component_labels[np.argsort(order)]
    if not component_labels.any():
        return tree
    is_min_distance = matrix == matrix.min(where=matrix > 0, initial=np.finfo(float).max)
    return replace(
        tree,
        components=ComponentStructure(
            component_labels, sparse.csr_array(is_min_distance).astype(float), True
        ),
    )


def _compute_canonical_order(distances: np.ndarray, actors: list[Actor]) -> np.ndarray | None:
    """Return a row order independent of the input order, or None if no distances are equal."""
    sorted_rows = np.sort(distances[:TIE_CHECK_ROW_COUNT])
    if (sorted_rows[:, 1:] != sorted_rows[:, :-1]).all():
        return None
    scale = distances.max(where=np.isfinite(distances), initial=0) or 1
    bit_patterns = (distances / scale).astype(np.float32).view(np.uint32).astype(np.uint64)
    return order_by_hashes(bit_patterns * bit_patterns, actors)[::-1]  # The direction is arbitrary.


def _link_with_tie_breaking(distances: np.ndarray, method: str) -> np.ndarray:
    condensed_distances = squareform(distances, checks=False)
    max_distance = distances.max()
    if not max_distance:
        return hierarchy.linkage(condensed_distances, method)
    # In a binary network all adjacent pairs are at distance 1, and an early merge across a bridge
    # is never undone. A perturbation too small to change any other comparison favours pairs with
    # similar rows. With the exponent, a set of equivalent actors merges before a bridge.
    perturbation = squareform(compute_squared_distances(distances), checks=False) / (
        len(distances) * max_distance**2
    )
    linkage = hierarchy.linkage(
        condensed_distances * (1 + TIE_BREAK_SCALE * perturbation**TIE_BREAK_EXPONENT), method
    )
    linkage[:, 2] = linkage[:, 2].round(HEIGHT_DIGITS - int(np.log10(max_distance)))
    return linkage
