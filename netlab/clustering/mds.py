"""Classical and stress-minimising multidimensional scaling (MDS)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from netlab.clustering.distances import cap_infinite_distances, parse_distances
from netlab.clustering.mds_kernel import (
    compute_classical_mds,
    minimize_stress,
    rotate_to_principal_axes,
)
from netlab.docstrings import public
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import make_actor_index
from netlab.network.join import mark_actor_index
from netlab.validation import validate_choice, validate_integer

JITTER_SCALE = 1e-4  # Relative to the mean distance.


@public
def mds(
    distances: Any = None,
    dimensions: int = 2,
    *,
    method: str = "classical",
    points: Any = None,
    standardize: bool = False,
) -> pd.DataFrame:
    """Multidimensional scaling (MDS): compute coordinates whose distances approximate `distances`.

    An infinite distance counts as 1.5 times the largest finite one.

    Parameters
    ----------
    distances
        A square table of distances.
    dimensions
        The number of axes.
    method
        "classical" uses the leading eigenvectors. "stress" starts from that solution and minimises
        the squared differences between fitted and input distances (SMACOF).
    points
        Instead of distances, a table with a row for each actor and a column for each variable.
    standardize
        Whether to give each column of `points` a standard deviation of 1 first.

    Returns
    -------
    DataFrame
        Each actor's coordinates. `attrs["stress"]` is the square root of the sum of squared
        differences over the sum of squared distances, so 0 is a perfect fit.

    Examples
    --------
    >>> d = nl.geodesics(nl.datasets.karate()).to_numpy()
    >>> centre = np.eye(34) - 1 / 34
    >>> values, vectors = np.linalg.eigh(-centre @ d**2 @ centre / 2)
    >>> np.allclose(abs(nl.mds(d, 1)), abs(vectors[:, -1:]) * np.sqrt(values[-1]))
    True

    References
    ----------
    Borg and Groenen (2005), Modern Multidimensional Scaling.
    """
    validate_choice("method", method, ["classical", "stress"])
    actors, matrix = parse_distances("mds", distances, points, standardize)
    matrix = cap_infinite_distances(matrix)
    dimensions = validate_integer("dimensions", dimensions, maximum=100)
    coordinates = compute_classical_mds(matrix, dimensions) if actors else np.zeros((0, dimensions))
    if method == "stress" and matrix.any():
        check_limit(Operation.STRESS_MDS, Quantity.ACTORS, len(actors))
        # Jitter separates actors that have identical classical coordinates.
        jitter = (
            np.random.default_rng(0).normal(size=coordinates.shape) * JITTER_SCALE * matrix.mean()
        )
        coordinates = rotate_to_principal_axes(
            minimize_stress(coordinates + jitter, matrix, 1 - np.eye(len(actors)))
        )
    columns = [f"dimension {axis + 1}" for axis in range(dimensions)]
    table = mark_actor_index(
        pd.DataFrame(coordinates, index=make_actor_index(actors), columns=columns)
    )
    input_distances = squareform(matrix, checks=False)
    residual_norm = np.linalg.norm(pdist(coordinates) - input_distances)
    table.attrs["stress"] = float(residual_norm / (np.linalg.norm(input_distances) or 1))
    return table
