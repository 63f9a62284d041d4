"""Approximate structural equivalence: distances between tie profiles."""

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.network.core import Network
from netlab.network.relations import Relations, as_relations, get_tie_type, normalize_relations
from netlab.positions.profile_distance_kernel import (
    compute_mismatch_fractions,
    compute_profile_correlations,
    compute_squared_differences,
)
from netlab.validation import validate_choice

MEASURES = ["euclidean", "correlation", "matches", "jaccard"]
DIAGONALS = ["reciprocal", "ignore", "retain"]


@public
def profile_distance(
    G: Relations,
    measure: str = "euclidean",
    diagonal: str = "reciprocal",
    *,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """Compute the distances between actors' tie profiles (approximate structural equivalence).

    A profile is the actor's row, then its column, in each relation.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    measure
        "euclidean"; "correlation", for 1 − r; "matches", the fraction of entries that differ; or
        "jaccard", that fraction among the entries where either actor has a tie (ignoring weights).
        A constant profile has r = 1 with another constant one and r = 0 with the rest, as in
        UCINET.
    diagonal
        How to compare the entries that involve only actors i and j. "reciprocal"
        compares x_ij with x_ji and x_ii with x_jj, "ignore" drops them, as R's sna does, and
        "retain" compares them unchanged.

    Returns
    -------
    DataFrame
        Distances, actors by actors.

    Examples
    --------
    >>> x = nl.to_matrix(nl.datasets.knoke()).to_numpy()
    >>> profiles = np.hstack([x, x.T])
    >>> expected = np.linalg.norm(profiles[:, None] - profiles, axis=2)
    >>> np.allclose(nl.profile_distance(x, diagonal="retain"), expected)
    True

    References
    ----------
    Burt (1976), Positions in networks, Social Forces 55.
    """
    validate_choice("measure", measure, MEASURES)
    if measure == "jaccard":
        networks = prepare_profile_networks(
            G, "profile_distance", None, diagonal, allow_negative=False
        )
    else:
        networks = prepare_profile_networks(G, "profile_distance", weight, diagonal)
    matrices = [network.to_dense(loops=True) for network in networks]
    if measure == "correlation":
        distances = 1 - compute_profile_correlations(matrices, diagonal)
    elif measure == "matches":
        distances = compute_mismatch_fractions(matrices, diagonal)
    elif measure == "euclidean":
        distances = np.sqrt(compute_squared_differences(matrices, diagonal)[0])
    else:
        mismatch_counts, shared_counts = compute_squared_differences(matrices, diagonal)
        distances = mismatch_counts / (mismatch_counts + shared_counts).clip(min=1)
    np.fill_diagonal(distances, 0)
    table = networks[0].label_matrix(distances)
    table.attrs["ties"] = get_tie_type(networks)
    return table


def prepare_profile_networks(
    G: Relations, method: str, weight: str | None, diagonal: str, allow_negative: bool = True
) -> list[Network]:
    validate_choice("diagonal", diagonal, DIAGONALS)
    relations = as_relations(G, method, weight=weight, negative=allow_negative)
    return normalize_relations(list(relations.values()))
