"""Freeman's groups: the Granovetter and Winship models of strong-tie transitivity."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.convert import downcast_to_integers
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import label_components
from netlab.results.groups import Cover, Partition
from netlab.subgroups.cohesive.freeman_kernel import count_open_paths
from netlab.validation import validate_choice, validate_float

MODELS = ["granovetter", "winship"]
LEVEL_DIGITS = 12
MIN_WEIGHT_SCALE = 1e-200  # Keeps the logarithm finite in a network without ties.


@public
def transitivity_levels(G: GraphLike, *, weak: float = 0, weight: str = "weight") -> pd.DataFrame:
    """Count the violations of Granovetter's and Winship's models at each strong-tie threshold.

    A path x–y–z of strong ties violates Winship's model unless x–z is also strong. It violates
    Granovetter's unless x–z is at least a weak tie.

    Parameters
    ----------
    weak
        The value that a tie must exceed to count as weak.
    weight
        The attribute that holds the ties' values.

    Returns
    -------
    DataFrame
        For each level: the strong `ties`, the paths that violate `granovetter` and `winship`, and the
        `groups`, which are components with a strong tie.

    Examples
    --------
    >>> nl.transitivity_levels(nl.project(nl.datasets.old_south())).loc[3:5]
           ties  granovetter  winship  groups
    level
    3        46            2       76       1
    4        24            0       29       2
    5         9            0        0       2

    >>> y = nl.to_matrix(nl.project(nl.datasets.old_south())).to_numpy()
    >>> strong = 1 * (y >= 3)
    >>> paths = np.triu(strong @ strong, 1)
    >>> print(paths[y == 0].sum(), paths[y < 3].sum())
    2 76

    References
    ----------
    Freeman (1992), The sociological concept of "group", American Journal of Sociology 98.
    """
    return _tabulate_levels(_parse_valued_network(G, "transitivity_levels", weight), weak)


@public
def freeman_groups(
    G: GraphLike,
    model: str = "granovetter",
    *,
    level: float | None = None,
    weak: float = 0,
    weight: str = "weight",
) -> Cover:
    """Find Freeman's groups: the strong-tie components at the lowest level where `model` holds.

    If it holds at no level, there are no groups.

    Parameters
    ----------
    model
        "granovetter" or "winship". See `transitivity_levels`.
    level
        The strength to use instead. `details["forbidden_triads"]` then says whether the model
        holds.
    weak
        The value that a tie must exceed to count as weak.
    weight
        The attribute that holds the ties' values.

    Returns
    -------
    Cover
        The groups, with the level in `details["level"]`.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south())
    >>> groups = nl.freeman_groups(women)
    >>> groups.sizes, groups.details["level"]
    ([8, 6], 4)
    >>> groups == [part for part in nl.components(nl.dichotomize(women, 4)) if len(part) > 1]
    True

    References
    ----------
    Freeman (1992), The sociological concept of "group", American Journal of Sociology 98.
    """
    validate_choice("model", model, MODELS)
    network = _parse_valued_network(G, "freeman_groups", weight)
    violations = _tabulate_levels(network, weak)[model]
    method = f"{model.capitalize()}'s model"
    if level is None:
        valid_levels = violations.index[violations == 0].tolist()
        if not valid_levels:
            return Cover.from_indices(
                network.actors, [], f"{method} holds at no level", level=None, ties=network.tie_type
            )
        level = valid_levels[0]
    violation_count = _get_violation_count(violations, level, weak)
    labels = label_components(network.ties >= level)
    components = Partition.from_labels(network.actors, labels, method).member_indices
    groups = [component for component in components if len(component) > 1]
    return Cover.from_indices(
        network.actors,
        groups,
        method,
        level=level,
        forbidden_triads=violation_count,
        ties=network.tie_type,
    )


@public
def forbidden_triads(
    G: GraphLike,
    level: float,
    model: str = "granovetter",
    *,
    weak: float = 0,
    weight: str = "weight",
) -> pd.DataFrame:
    """List the paths `one`–`middle`–`other` of strong ties that violate the model at a level.

    Parameters
    ----------
    level
        The minimum value of a strong tie.
    model
        "granovetter" or "winship". See `transitivity_levels`.
    weak
        The value that a tie must exceed to count as weak.
    weight
        The attribute that holds the ties' values.

    Returns
    -------
    DataFrame
        A row for each path. `strength` is the value between `one` and `other`, which is too low.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south(first_names=True))
    >>> nl.forbidden_triads(women, 3)
             one   middle  other  strength
    0  Charlotte   Evelyn  Pearl         0
    1  Charlotte  Theresa  Pearl         0

    References
    ----------
    Granovetter (1973), The strength of weak ties, American Journal of Sociology 78.
    """
    validate_choice("model", model, MODELS)
    network = _parse_valued_network(G, "forbidden_triads", weight)
    violation_count = _get_violation_count(_tabulate_levels(network, weak)[model], level, weak)
    check_limit("forbidden_triads", Quantity.TRIADS, violation_count)
    strong_ties = network.ties >= level
    triads = [np.zeros((4, 0))]
    neighborhoods = (
        np.split(strong_ties.indices, strong_ties.indptr[1:-1]) if violation_count else []
    )
    for middle, neighbors in enumerate(neighborhoods):
        closing_weights = network.ties[neighbors][:, neighbors].toarray()
        is_violation = closing_weights < level if model == "winship" else closing_weights <= weak
        i, j = np.triu(is_violation, 1).nonzero()
        middles = np.full(len(i), middle)
        triads.append(np.array([neighbors[i], middles, neighbors[j], closing_weights[i, j]]))
    *indices, strength = np.hstack(triads)
    columns = zip(["one", "middle", "other"], indices, strict=True)
    table = pd.DataFrame(
        {name: network.index[actor_indices.astype(int)] for name, actor_indices in columns}
    )
    return table.assign(strength=downcast_to_integers(strength))


def _get_violation_count(counts_by_level: pd.Series, level: float, weak: float) -> int:
    """Return the violation count at `level`, which equals that at the next observed weight."""
    if validate_float("level", level) <= weak:
        raise NetlabError(
            f"`level` must be greater than `weak`, got level={level} and weak={weak}. "
            "Raise `level` or lower `weak`."
        )
    return int(counts_by_level[counts_by_level.index >= level].head(1).sum())


def _parse_valued_network(G: GraphLike, method: str, weight: str) -> Network:
    network = as_network(G, method, weight=weight, directed=False)
    ties = network.ties.copy()  # Rounded, so that 0.1 + 0.2 and 0.3 are one level.
    ties.data = ties.data.round(
        LEVEL_DIGITS - int(np.log10(ties.data.max(initial=MIN_WEIGHT_SCALE)))
    )
    return replace(network, ties=ties)


def _tabulate_levels(network: Network, weak: float) -> pd.DataFrame:
    validate_float("weak", weak, minimum=0)
    ties = network.ties.multiply(network.ties > weak).tocsr()
    ties.eliminate_zeros()
    degrees = np.diff(ties.indptr).astype(float)
    check_limit(Operation.FREEMAN_GROUPS, Quantity.TWO_PATHS, degrees @ (degrees - 1) / 2)
    levels, ranks = np.unique(ties.data, return_inverse=True)
    rank_matrix = sparse.csr_array((ranks + 1, ties.indices, ties.indptr), shape=ties.shape)

    def compute_suffix_sums(counts: np.ndarray) -> np.ndarray:
        return counts[::-1].cumsum()[::-1][1:]

    def count_ranks_at_least(rank_values: np.ndarray) -> np.ndarray:
        return compute_suffix_sums(np.bincount(rank_values.astype(int), minlength=len(levels) + 1))

    open_paths, unclosed_paths = count_open_paths(
        rank_matrix.indptr, rank_matrix.indices, rank_matrix.data, len(levels)
    )
    # In a spanning forest, the component count is the actor count minus the tie count.
    max_ranks = rank_matrix.max(axis=1).toarray() if len(levels) else np.zeros(0)
    forest = -csgraph.minimum_spanning_tree(-rank_matrix).data if len(levels) else np.zeros(0)
    columns = {
        "ties": count_ranks_at_least(rank_matrix.data) // 2,
        "granovetter": compute_suffix_sums(unclosed_paths),
        "winship": compute_suffix_sums(open_paths),
        "groups": count_ranks_at_least(max_ranks) - count_ranks_at_least(forest),
    }
    return pd.DataFrame(columns, index=pd.Index(downcast_to_integers(levels), name="level"))
