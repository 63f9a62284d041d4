"""Approximate automorphic equivalence, by partition search."""

import numpy as np
import pandas as pd

from netlab.clustering.partition_search.best_partition import (
    compute_weight_unit,
    find_best_partition,
    validate_group_count,
)
from netlab.clustering.partition_search.search import SearchProblem
from netlab.clustering.partition_search.state import CriterionData
from netlab.docstrings import public
from netlab.limits import Quantity, get_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.positions.block_criterion import (
    DEVIATION,
    VARIANCE,
    estimate_move_cost,
    evaluate_block_criterion,
)
from netlab.randomness import Seed, make_rng
from netlab.results.groups import Partition
from netlab.validation import validate_choice, validate_integer

DISPERSION_CRITERIA = {"deviation": DEVIATION, "variance": VARIANCE}


@public
def automorphic_search(
    G: GraphLike,
    k: int,
    *,
    criterion: str = "deviation",
    method: str = "auto",
    starts: int | None = None,
    weight: str | None = "weight",
    seed: Seed = None,
) -> Partition:
    """Search for `k` approximately automorphic classes, by minimising dispersion within blocks.

    In each block, take each row's and each column's sum of squared ties. The score is the total
    dispersion of the row sums and of the column sums. Orbits score 0, but a score of 0 does not
    imply orbits.

    Parameters
    ----------
    k
        The number of classes.
    criterion
        "deviation" adds standard deviations, and "variance" variances. Hanneman and Riddle describe
        the second, but their printed result is the first's.
    method
        The search algorithm, as in `factions`.
    starts
        A fixed number of random starts, as in `factions`.

    Returns
    -------
    Partition
        Its `score` is the dispersion, and its details are those of `factions`.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.knoke())
    >>> best = nl.automorphic_search(y, 3)
    >>> blocks = [y.loc[[*rows], [*columns]].to_numpy() ** 2 for rows in best for columns in best]
    >>> score = sum(block.sum(axis=1).std() + block.sum(axis=0).std() for block in blocks)
    >>> print(best.sizes, round(best.score, 4), round(score, 4))
    [8, 1, 1] 4.054 4.054

    References
    ----------
    Hanneman and Riddle (2005), Introduction to Social Network Methods, chapter 14.
    """
    validate_choice("criterion", criterion, DISPERSION_CRITERIA)
    network = as_network(G, "automorphic_search", weight=weight, negative=True, two_mode=True)
    k = validate_group_count("automorphic_search", k, network)
    unit = compute_weight_unit("automorphic_search", network)
    scale = unit ** (2 if criterion == "deviation" else 4)

    def make_problem(subnetwork: Network) -> SearchProblem:
        rules = np.full((k, k), DISPERSION_CRITERIA[criterion])
        data = CriterionData.from_layers([(subnetwork.ties / unit) ** 2], rules, [])
        return SearchProblem(
            evaluate_block_criterion,
            data,
            to_score=lambda cost: scale * cost,
            lower_bound=0,
            move_cost=estimate_move_cost(data),
        )

    return find_best_partition(
        network,
        k,
        make_problem,
        "Automorphic search",
        method,
        starts,
        seed,
        criterion=criterion,
        ties=network.tie_type,
    )


@public
def automorphic_scree(
    G: GraphLike,
    most: int = 6,
    *,
    criterion: str = "deviation",
    weight: str | None = "weight",
    seed: Seed = None,
) -> pd.Series:
    """Compute the best `automorphic_search` score for 1 to `most` classes, for `plot.lines`.

    Parameters
    ----------
    most
        The largest number of classes to try.
    criterion
        "deviation" or "variance", as in `automorphic_search`.

    Returns
    -------
    Series
        The score, by the number of classes.

    Examples
    --------
    >>> nl.automorphic_scree(nl.datasets.line(5), 3).round(2).tolist()
    [0.98, 0.94, 0.0]

    References
    ----------
    Hanneman and Riddle (2005), Introduction to Social Network Methods, chapter 14.
    """
    network = as_network(G, "automorphic_scree", weight=weight, negative=True, two_mode=True)
    rng = make_rng(seed)
    most = validate_integer("most", most, maximum=get_limit("automorphic_scree", Quantity.GROUPS))
    class_counts = pd.RangeIndex(1, min(most, len(network)) + 1, name="classes")
    scores = [
        automorphic_search(network, k, criterion=criterion, seed=rng).score for k in class_counts
    ]
    return pd.Series(scores, class_counts, dtype=float, name="badness of fit")
