"""Conversion and validation of distance matrices."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.network.core import Actor, make_actor_index
from netlab.network.join import mark_actor_index
from netlab.network.validation import as_table, parse_square_table, parse_table_values

# An infinite distance becomes this multiple of the largest finite one.
INFINITE_DISTANCE_FACTOR = 1.5
CONSTANT_COLUMN_TOLERANCE = 1e-12
DISTANCE_TOLERANCE = 1e-7  # Relative to the largest finite distance.


@public
def to_distances(similarities: Any) -> pd.DataFrame:
    """Convert similarities to distances by subtracting each from the maximum. The diagonal is 0.

    Parameters
    ----------
    similarities
        A square table in which larger numbers mean more similar.

    Returns
    -------
    DataFrame
        Distances, ready for `cluster` and `mds`.

    Examples
    --------
    >>> nl.to_distances([[1, 0.75], [0.75, 1]])
          0     1
    0  0.00  0.25
    1  0.25  0.00

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 9.
    """
    actors, matrix = parse_square_table(similarities)
    if np.isinf(matrix).any():
        raise NetlabError(
            "`similarities` must be finite, got an infinite value. Geodesics are already "
            "distances: pass them to nl.cluster or nl.mds directly."
        )
    distances = (np.nanmax(matrix) if matrix.size else 0) - matrix
    np.fill_diagonal(distances, 0)
    return mark_actor_index(
        pd.DataFrame(distances, index=make_actor_index(actors), columns=make_actor_index(actors))
    )


def cap_infinite_distances(matrix: np.ndarray) -> np.ndarray:
    is_finite = np.isfinite(matrix)
    return (
        matrix
        if is_finite.all()
        else np.where(is_finite, matrix, INFINITE_DISTANCE_FACTOR * matrix[is_finite].max() or 1)
    )


def parse_distances(
    method: str, distances: Any, points: Any, standardize: bool
) -> tuple[list[Actor], np.ndarray]:
    """Return the actors and a validated distance matrix, from `distances` or `points`."""
    if (distances is None) == (points is None):
        raise NetlabError(
            f"{method} requires either `distances` or `points`, got "
            f"{'neither' if points is None else 'both'}. Pass exactly one."
        )
    if standardize and points is None:
        raise NetlabError(
            f"standardize={standardize!r} requires `points`, got `distances`. "
            "Omit `standardize`, or pass variables as points=."
        )
    if hasattr(distances, "edges"):
        raise NetlabError(
            f"`distances` must be a table, got a graph. Use nl.{method}(nl.geodesics(G))."
        )
    dimension_count = np.ndim(distances if points is None else points)
    if dimension_count != 2:
        raise NetlabError(
            f"`{'distances' if points is None else 'points'}` must have 2 dimensions, got "
            f"{dimension_count}. Pass a table with a row for each actor."
        )
    table = as_table(distances if points is None else points)
    check_limit(method, Quantity.ROWS, len(table))
    if points is not None:
        values = parse_table_values(table)
        is_incomplete = ~np.isfinite(values).all(axis=1)
        if is_incomplete.any():
            raise NetlabError(
                "`points` must be finite, got missing or infinite values in rows "
                f"{format_list(table.index[is_incomplete])}. Use points.dropna()."
            )
        if standardize and len(values) > 1:
            std = values.std(axis=0, ddof=1)
            values = values / np.where(
                std > CONSTANT_COLUMN_TOLERANCE * np.abs(values).max(axis=0), std, np.inf
            )
        return table.index.tolist(), squareform(pdist(values))[: len(table), : len(table)]
    if table.shape[0] != table.shape[1]:
        raise NetlabError(
            f"`distances` must be a square table, got shape {table.shape}. "
            f"For a table of variables, use nl.{method}(points=...)."
        )
    actors, matrix = parse_square_table(table)
    tolerance = DISTANCE_TOLERANCE * np.abs(matrix[np.isfinite(matrix)]).max(initial=0)
    checks = {
        "have no missing values": lambda: np.isnan(matrix),
        "have a zero diagonal (convert similarities with nl.to_distances, or pass variables as "
        "points=)": lambda: np.diag(np.abs(np.diag(matrix)) > tolerance),
        "not be negative": lambda: matrix < -tolerance,
        "be symmetric (for geodesics, use nl.symmetrize(G) first)": (
            lambda: matrix > matrix.T + tolerance
        ),
    }
    for requirement, find_violations in checks.items():
        violations = find_violations()
        if violations.any():
            i, j = np.unravel_index(violations.argmax(), violations.shape)
            raise NetlabError(
                f"`distances` must {requirement}, got {matrix[i, j]:g} "
                f"from {actors[i]!r} to {actors[j]!r}."
            )
    return actors, matrix.clip(min=0)
