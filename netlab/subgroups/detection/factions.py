"""Factions: the partition into k groups that best fits disjoint cliques."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from netlab.clustering.partition_search.best_partition import (
    find_best_partition,
    validate_group_count,
)
from netlab.clustering.partition_search.search import SearchProblem
from netlab.clustering.partition_search.state import CriterionData
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import compute_capped_distances
from netlab.randomness import Seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.factions_kernel import evaluate_faction_criterion
from netlab.validation import validate_choice

CRITERIA = ["hamming", "correlation", "density", "modularity"]
VARIANCE_TOLERANCE = 1e-12


@public
def factions(
    G: GraphLike,
    k: int,
    criterion: str = "correlation",
    *,
    on: str = "ties",
    method: str = "auto",
    starts: int | None = None,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Search for factions: the `k` groups that best approximate disjoint cliques.

    Over ordered pairs, the `criterion`, which is also the result's `score`, is one of

    - `"correlation"`, between the ties and being in the same group;
    - `"hamming"`, the absent ties inside groups plus the ties between them (lower is better). With
      values, a pair within costs the largest value minus its own. This is UCINET's default, and in
      a sparse network it prefers groups of equal size to the true ones;
    - `"density"`, the mean tie inside groups;
    - `"modularity"`.

    Parameters
    ----------
    k
        The number of groups.
    criterion
        What to optimise, from the list above.
    on
        "ties", or "geodesics" to fit path lengths, with one more than the longest where there is no
        path. The correlation is then with proximity, and the density is the mean distance within
        (lower is better).
    method
        "tabu", "annealing", "exhaustive" or "auto", which enumerates all partitions if there are few.
    starts
        A fixed number of random starts. By default it restarts until it stops improving.

    Returns
    -------
    Partition
        `details` has `equally_good` (how many best partitions were seen) and the `alternatives`.
        `history` and `scores` are those of the best run.

    Examples
    --------
    The minimum error count over all bipartitions of ten actors:

    >>> from itertools import product
    >>> y = nl.to_matrix(nl.datasets.knoke()).to_numpy() + np.eye(10)
    >>> errors = [(y != np.equal.outer(sides, sides)).sum() for sides in product([0, 1], repeat=10)]
    >>> best = nl.factions(nl.datasets.knoke(), 2, "hamming")
    >>> print(min(errors), best.score, best.optimal)
    25 25.0 True

    References
    ----------
    de Amorim, Barthélemy and Ribeiro (1992), Clustering and clique partitioning: simulated
    annealing and tabu search approaches, Journal of Classification 9.
    """
    validate_choice("criterion", criterion, CRITERIA)
    validate_choice("on", on, ["ties", "geodesics"])
    uses_means = criterion in ("correlation", "density")
    if on == "geodesics" and not uses_means:
        raise NetlabError(
            f"on='geodesics' requires `criterion` to be 'correlation' or 'density', got "
            f"{criterion!r}, which counts ties."
        )
    network = as_network(
        G, "factions", weight=weight if on == "ties" else None, negative=uses_means and on == "ties"
    )
    k = validate_group_count("factions", k, network)
    validate_choice("temper", temper, [True, False])
    return find_best_partition(
        network,
        k,
        lambda subnetwork: _make_factions_problem(subnetwork, k, criterion, on),
        "Factions",
        method,
        starts,
        seed,
        is_cohesive=True,
        temper=temper,
        criterion=criterion,
        on=on,
        ties=network.tie_type,
    )


def _make_factions_problem(network: Network, k: int, criterion: str, on: str) -> SearchProblem:
    fitted_network = network
    if on == "geodesics":
        fitted_network = replace(
            network, ties=sparse.csr_array(-compute_capped_distances(network.ties))
        )
    unit = fitted_network.max_abs_weight
    ties = fitted_network.ties / fitted_network.max_abs_weight
    dyad_count = len(network) * (len(network) - 1)
    total_weight = ties.data.sum()
    scaled_variance = dyad_count * (ties.data @ ties.data) - total_weight**2
    constants = [
        total_weight,
        dyad_count,
        scaled_variance if scaled_variance > VARIANCE_TOLERANCE * total_weight**2 else 0,
    ]
    data = CriterionData.from_layers([ties], np.full((k, k), CRITERIA.index(criterion)), constants)
    scale = {"hamming": unit, "density": unit if on == "geodesics" else -unit}.get(criterion, -1)
    lower_bound = {"hamming": 0, "density": -ties.max()}.get(criterion, -1)
    return SearchProblem(evaluate_faction_criterion, data, lambda cost: scale * cost, lower_bound)
