"""Actor centrality measures."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import get_member_indices, resolve_several_groups, split_by_group
from netlab.numerics.spectral import (
    compute_perron_vector,
    compute_spectral_radius,
    iterate_components,
    solve_walk_sum,
)
from netlab.validation import validate_choice, validate_float, validate_type

CONVERGENCE_MARGIN = 1e-9  # Bonacich power requires |beta| × spectral radius ≤ 1 − this margin.
# Measures that ignore tie values. Each takes an igraph graph.
BINARY_MEASURES: dict[str, Callable[[Any], Any]] = {
    "degree": lambda graph: graph.degree(),
    "out_degree": lambda graph: graph.outdegree(),
    "in_degree": lambda graph: graph.indegree(),
    "closeness": lambda graph: np.nan_to_num(graph.harmonic_centrality(mode="out")),
    "betweenness": lambda graph: graph.betweenness(),
}
WEIGHTED_MEASURES = [
    "strength", "out_strength", "in_strength", "eigenvector", "pagerank", "bonacich", "constraint",
]  # fmt: skip


@public
def centrality(
    G: GraphLike,
    measures: Sequence[str] | str | None = None,
    *,
    beta: float | None = None,
    damping: float = 0.85,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """Compute each actor's centrality: by default degree, closeness and betweenness.

    These measures ignore tie values, and their paths follow tie direction:

    - `degree`, `out_degree`, `in_degree`. In a directed network, `degree` is the sum of the other two.
    - `closeness`: harmonic closeness, the mean of 1 / distance to the other actors. An unreachable
      actor contributes 0, so it is defined in a disconnected network.
    - `betweenness`: the sum, over all pairs of other actors, of the fraction of their shortest paths
      that pass through the actor.

    These measures use tie values:

    - `strength`, `out_strength`, `in_strength`: the degrees, with each tie counted at its value.
    - `eigenvector`: proportional to the sum of the scores of those who send the actor a tie. The
      standard eigenvector is 0 in every component but one. Here each component has its own, whose
      squares sum to its fraction of the ties, so compare scores within a component. An isolate has
      0, and an acyclic directed component has NaN.
    - `pagerank`: the stationary probability of a random walk that follows ties and occasionally
      jumps to a random actor. It suits directed and disconnected networks.
    - `bonacich`: Bonacich power: the ties that the actor sends, plus `beta` times its walks of
      length 2, plus `beta`² times those of length 3, and so on. The squares average 1.
    - `constraint`: Burt's constraint, the extent to which the actor's ties, in either direction,
      lead to mutually connected alters. It is low for a broker, and NaN for an isolate.

    In a graph that declares several networks, each actor's scores are those in its own network, and
    `attrs["beta"]` is a dict by group.

    Parameters
    ----------
    measures
        A list of the names above. By default: the degrees, closeness and betweenness.
    beta
        For `bonacich`. Well-connected alters raise the score if `beta` > 0, and lower it if < 0.
        Its absolute value must be below 1 / the largest eigenvalue. The default is half of that.
    damping
        For `pagerank`: the probability that the walk follows a tie instead of jumping.

    Returns
    -------
    DataFrame
        A row for each actor, and a column for each measure. With `bonacich`, `attrs["beta"]` has the
        value that was used.

    Examples
    --------
    >>> nl.centrality(nl.datasets.line(3))
       degree  closeness  betweenness
    A       1       0.75          0.0
    B       2       1.00          1.0
    C       1       0.75          0.0

    >>> G = nl.datasets.karate()
    >>> distances = nl.geodesics(G).to_numpy() + np.diag([np.inf] * 34)
    >>> np.allclose(nl.centrality(G)["closeness"], (1 / distances).sum(axis=1) / 33)
    True

    >>> y, scores = nl.to_matrix(G).to_numpy(), np.ones(34)
    >>> for _ in range(100):
    ...     scores = y @ scores / np.linalg.norm(y @ scores)
    >>> np.allclose(nl.centrality(G, ["eigenvector"])["eigenvector"], scores)
    True

    References
    ----------
    Freeman (1979), Centrality in social networks, Social Networks 1.
    Bonacich (1987), Power and centrality, American Journal of Sociology 92.
    Burt (1992), Structural Holes.
    """
    names = _parse_measure_names(measures)
    damping = validate_float("damping", damping, 0, 0.999)
    beta = None if beta is None else validate_float("beta", beta)
    uses_weights = any(name in WEIGHTED_MEASURES for name in names)
    network = as_network(
        G, "centrality", weight=weight if uses_weights else None, two_mode=True, grouped=True
    )
    degree_names = ["out_degree", "in_degree"] if network.directed else ["degree"]
    names = names or [*degree_names, "closeness", "betweenness"]
    grouping = resolve_several_groups(network)
    subnetworks = [network] if grouping is None else split_by_group(network, grouping)
    costs = [
        sum(estimate_centrality_cost(name, subnetwork) for subnetwork in subnetworks)
        for name in names
    ]
    check_limit("centrality", Quantity.OPERATIONS, max(costs))
    tables = [_compute_measures(subnetwork, names, beta, damping) for subnetwork in subnetworks]
    if grouping is None:
        return tables[0]
    actor_rows = np.argsort(np.concatenate(get_member_indices(grouping)))
    table = pd.concat(tables, ignore_index=True).iloc[actor_rows].set_axis(network.index)
    table.attrs = {"ties": network.tie_type}
    if "bonacich" in names:
        betas = (group_table.attrs["beta"] for group_table in tables)
        table.attrs["beta"] = dict(zip(grouping.names, betas, strict=True))
    return table


def _compute_measures(
    network: Network, names: list[str], beta: float | None, damping: float
) -> pd.DataFrame:
    if "bonacich" in names:
        beta = _resolve_beta(network, beta)
    graph = network.to_igraph()
    ties = network.ties
    weights = network.to_edge_arrays()[2] / network.max_abs_weight
    weighted_measures: dict[str, Callable[[], Any]] = {
        "strength": lambda: network.to_symmetric_adjacency().sum(axis=1),
        "out_strength": lambda: ties.sum(axis=1),
        "in_strength": lambda: ties.sum(axis=0),
        "eigenvector": lambda: compute_eigenvector_centrality(network),
        "pagerank": lambda: graph.pagerank(damping=damping, weights=weights.tolist()),
        "bonacich": lambda: _compute_bonacich_power(network, beta or 0),
        "constraint": lambda: graph.constraint(weights=weights.tolist()),
    }
    columns = {
        name: BINARY_MEASURES[name](graph) if name in BINARY_MEASURES else weighted_measures[name]()
        for name in names
    }
    table = pd.DataFrame(columns, index=network.index)
    table.attrs = {"ties": network.tie_type} | ({"beta": beta} if "bonacich" in names else {})
    return table


def estimate_centrality_cost(measure: str, network: Network) -> int:
    """Estimate the operation count: a BFS per actor for path measures, all two-paths for constraint."""
    if measure == "constraint":
        return int((np.diff(network.to_symmetric_adjacency().indptr).astype(np.int64) ** 2).sum())
    search_count = len(network) if measure in ("closeness", "betweenness") else 1
    return search_count * (len(network) + network.ties.nnz)


def compute_eigenvector_centrality(network: Network) -> np.ndarray:
    """Return each component's leading eigenvector, with its fraction of ties as squared norm."""
    scores = np.zeros(len(network))
    ties = network.ties / network.max_abs_weight
    total_weight = ties.sum()
    vector_cache: dict[tuple[bytes, ...], np.ndarray] = {}  # Small components are often identical.
    for indices, component in iterate_components(ties):
        cache_key = (
            component.indptr.tobytes(),
            component.indices.tobytes(),
            component.data.tobytes(),
        )
        if cache_key not in vector_cache:
            vector_cache[cache_key] = compute_perron_vector(component) * np.sqrt(
                component.sum() / total_weight
            )
        scores[indices] = vector_cache[cache_key]
    return scores


def _compute_bonacich_power(network: Network, beta: float) -> np.ndarray:
    power = solve_walk_sum(network.ties, beta, network.ties.sum(axis=1) / network.max_abs_weight)
    return power / np.sqrt(np.mean(power**2)) if power.any() else power


def _resolve_beta(network: Network, beta: float | None) -> float:
    spectral_radius = (
        compute_spectral_radius(network.ties / network.max_abs_weight) * network.max_abs_weight
    )
    if beta is None:
        return 0.5 / (spectral_radius or network.max_abs_weight)
    if abs(beta) * spectral_radius > 1 - CONVERGENCE_MARGIN:
        raise NetlabError(
            f"`beta` must be between {-1 / spectral_radius:.4g} and {1 / spectral_radius:.4g} "
            f"(1 / the largest eigenvalue), got {beta:g}: the series of walk counts diverges "
            "outside that range. Omit `beta` to use half of the upper bound."
        )
    return beta


def _parse_measure_names(measures: Sequence[str] | str | None) -> list[str]:
    if measures is None:
        return []
    validate_type("measures", measures, str | list | tuple | pd.Index, "a list of measure names")
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise NetlabError(
            f"`measures` must name at least one measure, got {measures!r}. Omit it for the default "
            "measures."
        )
    for name in names:
        validate_choice("measure", name, [*BINARY_MEASURES, *WEIGHTED_MEASURES])
    return names
