"""CONCOR: convergence of iterated correlations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netlab.clustering.linear_algebra import compute_leading_eigenpairs
from netlab.docstrings import public
from netlab.network.ordering import order_by_name
from netlab.network.relations import Relations, get_tie_type
from netlab.positions.profile_distance import prepare_profile_networks
from netlab.positions.profile_distance_kernel import compute_profile_correlations
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.dendrogram import Dendrogram, make_linkage
from netlab.results.groups import Partition
from netlab.validation import validate_integer

HEIGHT_LABEL = "level of split (the first is highest)"
MAX_ITERATIONS = 100
MAX_HISTORY_ACTORS = 300  # Up to this actor count, the first split's iterations are stored.
MAX_FLOAT64_ACTORS = 1_000
CONVERGED_CORRELATION = 0.999
FIXED_POINT_TOLERANCE = 1e-9
MIN_ROW_NORM = 1e-12
MAX_EIGENVECTORS = 40
EIGENVALUE_TOLERANCE = 1e-6
MIN_SQUARED_LOADING = 1e-9
SIGN_TOLERANCE = 1e-7


@public
def concor(
    G: Relations,
    splits: int = 2,
    *,
    diagonal: str = "reciprocal",
    weight: str | None = "weight",
    seed: Seed = None,
) -> Partition:
    """Partition actors by CONCOR: recursive bisection by iterated correlation, `splits` levels
    deep.

    It starts from the profile correlations (see `profile_distance`), and each class continues from
    its own submatrix. Isolates form a separate class, and a class whose profiles all correlate
    perfectly is not split. If the iteration does not converge, the signs of the leading eigenvector
    determine the split.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    splits
        How many levels deep to split.
    diagonal
        As in `profile_distance`.

    Returns
    -------
    Partition
        Its `tree` has the splits. For up to 300 actors, `details["iterations"]` has the first
        split's matrices.

    Examples
    --------
    >>> both = [nl.datasets.knoke("information"), nl.datasets.knoke("money")]
    >>> r = 1 - nl.profile_distance(both, "correlation")
    >>> for _ in range(20):
    ...     r = r.corr()
    >>> nl.concor(both, 1) == [r.index[r["COUN"] > 0], r.index[r["COUN"] < 0]]
    True

    References
    ----------
    Breiger, Boorman and Arabie (1975), An algorithm for clustering relational data, Journal of
    Mathematical Psychology 12.
    """
    validate_unused_seed(seed)
    networks = prepare_profile_networks(G, "concor", weight, diagonal)
    splits = validate_integer("splits", splits, 0, 30)
    network = networks[0]
    # Makes the splits independent of the input order.
    order = order_by_name(network.actors)
    initial_correlations = compute_profile_correlations(
        [relation.extract_subnetwork(order).to_dense(loops=True) for relation in networks], diagonal
    )
    has_ties = (
        sum(
            abs(relation.ties).sum(axis=0) + abs(relation.ties).sum(axis=1) for relation in networks
        )
        > 0
    )
    classes = [members for members in [np.flatnonzero(has_ties)] if len(members)]
    isolates = [members for members in [np.flatnonzero(~has_ties)] if len(members)]
    # In top-down order: an actor from each side of a split, and its height.
    joins = [
        (members[0], isolate_indices[0], splits + 1)
        for members in classes
        for isolate_indices in isolates
    ]
    iterations = []
    for height in range(splits, 0, -1):
        halves = []
        for members in classes:
            rows, inverse_order = np.unique(np.argsort(order)[members], return_inverse=True)
            for matrix in _iterate_correlations(initial_correlations[np.ix_(rows, rows)]):
                if height == splits and len(members) <= MAX_HISTORY_ACTORS:
                    names = network.index[members]
                    iterations.append(
                        pd.DataFrame(matrix[np.ix_(inverse_order, inverse_order)], names, names)
                    )
            side = _compute_split_mask(matrix)[inverse_order]
            side = side == side[0]
            halves += [half for half in (members[side], members[~side]) if len(half)]
            if not side.all():
                joins.append((members[side][0], members[~side][0], height))
        classes = halves
    class_count = len(classes + isolates)
    joins += [(members[0], actor, 0) for members in classes + isolates for actor in members[1:]]
    tree = Dendrogram(
        network.actors, _build_linkage(joins[::-1], len(network)), "CONCOR", HEIGHT_LABEL
    )
    details = {"splits": splits, "iterations": tuple(iterations), "ties": get_tie_type(networks)}
    return Partition.from_labels(
        network.actors, tree.compute_cut_labels(class_count), "CONCOR", tree=tree, details=details
    )


def _iterate_correlations(r: np.ndarray) -> Iterator[np.ndarray]:
    """Yield `r` and its iterated row correlations, until all are ±1 or a fixed point is reached."""
    if len(r) > MAX_FLOAT64_ACTORS:
        r = r.astype(np.float32)  # Twice as fast, and only the signs are needed.
    for _ in range(MAX_ITERATIONS):
        yield r
        if np.abs(r).min() > CONVERGED_CORRELATION:
            return
        centred = r - r.mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(min=MIN_ROW_NORM)
        previous_correlations = r
        r = centred @ centred.T
        if np.abs(r - previous_correlations).max() < FIXED_POINT_TOLERANCE:
            return


def _compute_split_mask(r: np.ndarray) -> np.ndarray:
    """Return a mask of the actors on the first actor's side of the split."""
    if np.abs(r).min() > CONVERGED_CORRELATION:
        return r[0] > 0
    # Equidistant classes give a repeated leading eigenvalue. Project the first actor onto its
    # eigenspace.
    eigenvalues, eigenvectors = compute_leading_eigenpairs(r, min(len(r), MAX_EIGENVECTORS))
    eigenspace = eigenvectors[:, eigenvalues > eigenvalues[0] * (1 - EIGENVALUE_TOLERANCE)]
    projection = (
        eigenspace @ eigenspace[np.argmax((eigenspace**2).sum(axis=1) > MIN_SQUARED_LOADING)]
    )
    return (projection > SIGN_TOLERANCE) == (projection[0] > SIGN_TOLERANCE)


def _build_linkage(joins: list[tuple[int, int, int]], actor_count: int) -> np.ndarray:
    """Build a linkage from bottom-up `joins`, which identify each side by its first actor."""
    cluster_ids = list(range(actor_count))
    merges = []
    for left, right, _ in joins:
        merges.append((cluster_ids[left], cluster_ids[right]))
        cluster_ids[left] = actor_count + len(merges) - 1
    return make_linkage(merges, actor_count, np.array([height for *_, height in joins]))
