"""Frank's KliqueFinder: greedy maximisation of the odds ratio of a within-group tie."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.network.core import Network
from netlab.network.mixing import MixingTotals
from netlab.network.planted_partition import compute_planted_partition_loglik
from netlab.network.power_transform import MODERATE_SKEW_THRESHOLD
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import reject_undeclared_union
from netlab.numerics.rewiring import map_over_rewirings
from netlab.numerics.shortest_paths import label_components
from netlab.randomness import Seed, make_rng
from netlab.results.groups import Partition
from netlab.subgroups.detection.kliquefinder_kernel import UNASSIGNED, grow_groups
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_integer

MIN_DEGREE = 2  # Actors with fewer neighbours are assigned last.
MODULARITY_TOLERANCE = 1e-9
PROXIMITY_DECIMALS = 9


@public
def kliquefinder(
    G: GraphLike,
    *,
    simulations: int = 99,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by KliqueFinder: maximise the odds ratio of a within-group tie.

    Actors with fewer than two neighbours are initially excluded. Three unassigned actors with many
    direct and shared ties seed a group; the best single move is made until none improves the ratio;
    a group with fewer than three members is dissolved; then the next seed is tried. Finally, each
    remaining actor joins a group in which it has a tie, and a component without a group becomes
    one.

    The odds ratio is infinite for any partition into small cliques, so by itself it fragments large
    groups. netlab therefore adds a step: groups merge while that raises the likelihood of Frank's
    model, logit P(tie) = θ₀ + θ₁ × same group, and the moves then resume.

    A search finds groups in any network. So the same search runs on rewired networks, which
    preserve each actor's mutual, outgoing and incoming ties and their total weights. The test
    statistic is modularity: θ would rank tiny random cliques above large real groups, and the
    likelihood would treat a core of high-degree actors as a group.

    Parameters
    ----------
    simulations
        The number of rewired networks, or 0 for no test.
    temper
        Whether to power-transform skewed weights first, since each is measured against the largest.

    Returns
    -------
    Partition
        Its `score` is the odds ratio (1 where that is 0/0). `details` has `theta`, which is half of
        its logarithm as in Frank's program, the `likelihood_ratio`, the `modularity`, and all three
        for the `simulated` networks. `p_value` is the fraction of networks, including the observed
        one, whose groups have at least the observed modularity.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> result = nl.kliquefinder(G, seed=1)
    >>> result.sizes, round(result.score, 2), round(nl.odds_ratio(G, result), 2)
    ([5, 4, 6], 27.7, 27.7)
    >>> is_extreme = result.details["simulated"]["modularity"] >= nl.modularity(G, result) - 1e-9
    >>> print(result.details["p_value"] == (1 + is_extreme.sum()) / 100)
    True

    References
    ----------
    Frank (1995), Identifying cohesive subgroups, Social Networks 17.
    """
    network = as_network(G, "kliquefinder", weight=weight)
    simulations = validate_integer("simulations", simulations, 0, 100_000)
    if simulations:
        reject_undeclared_union(network, "kliquefinder's test")
    rng = make_rng(seed)
    preprocessed_network = PreprocessedNetwork.from_network(
        network, temper, MODERATE_SKEW_THRESHOLD
    )
    labels = _detect_groups(preprocessed_network.network)
    fit = _compute_fit_statistics(preprocessed_network.network, labels, preprocessed_network.power)
    details: dict[str, object] = {"criterion": "odds ratio", **fit}
    if simulations:
        simulated = _simulate_null_fits(preprocessed_network, simulations, rng)
        extreme_count = (simulated["modularity"] >= fit["modularity"] - MODULARITY_TOLERANCE).sum()
        details |= {"p_value": float(1 + extreme_count) / (1 + simulations), "simulated": simulated}
    score = math.exp(2 * fit["theta"])
    labels = preprocessed_network.restore_order(labels)
    return Partition.from_labels(
        network.actors,
        labels,
        "KliqueFinder",
        score=score,
        details=details | preprocessed_network.details,
    )


def _detect_groups(network: Network) -> np.ndarray:
    """Return group labels. Seeds are the tied pairs, by decreasing direct and shared tie weight."""
    ties = network.ties / network.max_abs_weight
    adjacency = ties + ties.T
    dense_matrix = adjacency.toarray()
    is_eligible = np.diff(adjacency.indptr) >= MIN_DEGREE
    proximity = dense_matrix + adjacency @ dense_matrix / 2
    pairs = np.argwhere(np.triu(dense_matrix * np.outer(is_eligible, is_eligible)))
    seeds = pairs[np.argsort(-proximity[tuple(pairs.T)].round(PROXIMITY_DECIMALS), stable=True)]
    labels = grow_groups(dense_matrix, seeds, proximity, is_eligible)
    return np.where(labels == UNASSIGNED, len(network) + label_components(adjacency), labels)


def _simulate_null_fits(
    preprocessed_network: PreprocessedNetwork, simulations: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the fit statistics of the groups detected in rewired networks."""
    network = preprocessed_network.network
    power = preprocessed_network.power

    def fit_rewired(matrix: np.ndarray) -> dict[str, float]:
        rewired_network = replace(network, ties=sparse.csr_array(matrix) ** power)
        return _compute_fit_statistics(rewired_network, _detect_groups(rewired_network), power)

    # Rewiring must preserve the strengths of the original weights, not the transformed ones.
    original_weights = (network.ties.toarray() / network.max_abs_weight) ** (1 / power)
    return pd.DataFrame(map_over_rewirings(fit_rewired, original_weights, simulations, rng))


def _compute_fit_statistics(network: Network, labels: np.ndarray, power: float) -> dict[str, float]:
    """Return the fit statistics. θ uses the weights from before the transform by `power`."""
    mixing = MixingTotals.from_labels(network, labels)
    unit = network.max_abs_weight
    original_mixing = (
        mixing
        if power == 1
        else MixingTotals.from_labels(replace(network, ties=network.ties ** (1 / power)), labels)
    )
    ratio = original_mixing.odds_ratio
    network_totals = (mixing.total_weight / unit, float(mixing.dyad_count))
    loglik = compute_planted_partition_loglik(
        mixing.within_weight / unit, mixing.within_dyad_count, *network_totals
    )
    null_loglik = compute_planted_partition_loglik(0.0, 0.0, *network_totals)
    if math.isnan(ratio):
        theta = 0.0
    elif ratio:
        theta = math.log(ratio) / 2
    else:
        theta = -math.inf
    return {
        "theta": theta,
        "likelihood_ratio": (loglik - null_loglik) * (1 + network.directed),
        "modularity": mixing.modularity,
    }
