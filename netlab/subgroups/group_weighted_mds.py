"""Multidimensional scaling with increased weights for within-group ties."""

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.clustering.mds import mds
from netlab.docstrings import public
from netlab.network.groups import Groups, as_grouping
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import compute_distances
from netlab.validation import validate_float


@public
def group_weighted_mds(
    G: GraphLike, groups: Groups, *, inside: float = 4, weight: str | None = "weight"
) -> pd.DataFrame:
    """Compute MDS coordinates after multiplying within-group tie weights by `inside`.

    It scales shortest-path distances, with tie length 1 / weight and direction ignored. Groups
    appear compact whether or not they are cohesive, so this is a display and not a test.

    Parameters
    ----------
    inside
        The multiplier for within-group weights. 1 leaves all weights unchanged.

    Returns
    -------
    DataFrame
        Each actor's coordinates in two dimensions.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> hip = [G.nodes[actor]["style"] == "hip" for actor in G]
    >>> weighted = nl.to_matrix(G) * np.where(np.equal.outer(hip, hip), 4, 1)
    >>> expected = nl.mds(nl.geodesics(weighted, weight="weight"), method="stress")
    >>> np.allclose(nl.group_weighted_mds(G, "style"), expected)
    True

    References
    ----------
    Frank and Yasumoto (1998), Linking action to social structure within a system, American Journal
    of Sociology 104.
    """
    network = as_network(G, "group_weighted_mds", weight=weight, two_mode=True)
    labels = as_grouping(network, groups).labels
    ties = network.to_symmetric_adjacency().tocoo()
    multipliers = np.where(
        labels[ties.row] == labels[ties.col], validate_float("inside", inside, minimum=1), 1
    )
    weighted_ties = sparse.csr_array((ties.data * multipliers, ties.coords), shape=ties.shape)
    return mds(network.label_matrix(compute_distances(weighted_ties)), method="stress")
