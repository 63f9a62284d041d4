"""Run the partition search on a network, and convert its result to a `Partition`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.clustering.partition_agreement import make_disagreement_details
from netlab.clustering.partition_search.search import (
    PartitionSearchResult,
    SearchProblem,
    search_partitions,
)
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.disconnected import ComponentStructure
from netlab.network.ordering import order_by_name
from netlab.network.power_transform import (
    SEVERE_SKEW_THRESHOLD,
    apply_power_transform,
    make_power_details,
)
from netlab.randomness import Seed, make_rng
from netlab.results.groups import Partition
from netlab.validation import validate_integer

SMALL_NETWORK_SIZE = 12  # Up to this actor count, isolates are also assigned to groups.
MAX_ALTERNATIVES = 20


def find_best_partition(
    network: Network,
    k: int,
    make_problem: Callable[[Network], SearchProblem],
    name: str,
    method: str,
    starts: int | None,
    seed: Seed,
    *,
    is_cohesive: bool = False,
    temper: bool = False,
    **details: Any,
) -> Partition:
    """Return the `k` groups that minimise the criterion of `make_problem(network)`.

    With `is_cohesive`, isolates and small components stay outside the groups.
    """
    order = order_by_name(network.actors)
    rng = make_rng(seed)
    ordered_network = network.extract_subnetwork(order)
    transformed_network, power = apply_power_transform(
        ordered_network, SEVERE_SKEW_THRESHOLD if temper else np.inf
    )
    result_cache: dict[int, PartitionSearchResult] = {}

    def search_subnetwork(indices: np.ndarray) -> PartitionSearchResult:
        if len(indices) not in result_cache:
            result_cache[len(indices)] = search_partitions(
                make_problem(transformed_network.extract_subnetwork(indices)), method, starts, rng
            )
        return result_cache[len(indices)]

    components = (
        ComponentStructure.from_network(ordered_network)
        if is_cohesive and len(network) > SMALL_NETWORK_SIZE
        else None
    )
    grouped_indices = np.arange(len(network))
    if components is not None:
        grouped_indices = components.select_grouped_actors(
            k, lambda indices: search_subnetwork(indices).best_labels[0]
        )
    result = search_subnetwork(grouped_indices)
    inverse_order = np.argsort(order)
    problem = (
        result.problem
        if power == 1
        else make_problem(ordered_network.extract_subnetwork(grouped_indices))
    )
    score = float(problem.to_score(problem.compute_cost(result.best_labels[0]))) + 0.0

    def make_partition(labels: np.ndarray) -> Partition:
        all_labels = (
            labels if components is None else components.complete_labels(grouped_indices, labels)
        )
        return Partition.from_labels(
            network.actors,
            all_labels[inverse_order],
            name,
            keep_order=problem.ordered,
            grouped_indices=order[grouped_indices],
            score=score,
            optimal=result.optimal and power == 1,
        )

    steps = pd.RangeIndex(len(result.history.costs), name="step")
    columns = np.argsort(order[grouped_indices])
    details |= result.details | make_power_details(power)
    details["equally_good"] = len(result.best_labels)
    if not result.optimal or len(result.best_labels) > 1:
        details |= make_disagreement_details(result.best_labels[0], result.restart_labels)
    details["alternatives"] = tuple(
        map(make_partition, result.best_labels[1 : 1 + MAX_ALTERNATIVES])
    )
    return replace(
        make_partition(result.best_labels[0]),
        details=details,
        history=pd.DataFrame(
            result.history.labels[:, columns], steps, network.index[order[grouped_indices][columns]]
        ),
        scores=pd.Series(result.problem.to_score(result.history.costs), steps, name="score"),
    )


def validate_group_count(method: str, k: int, network: Network) -> int:
    k = validate_integer("k", k, maximum=len(network))
    check_limit(method, Quantity.GROUPS, k)
    return k


def compute_weight_unit(method: str, network: Network) -> float:
    """Return the median absolute weight. Dividing by it keeps typical ties above rounding error."""
    unit = float(np.median(np.abs(network.ties.data))) if network.ties.nnz else 1.0
    check_limit(method, Quantity.WEIGHT_RATIO, network.max_abs_weight / unit)
    return unit
