"""Minimise a criterion function over partitions, by enumeration or iterated local search."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numba
import numpy as np
import pandas as pd
from numba import types
from scipy import special

from netlab.clustering.partition_search import search_kernel
from netlab.clustering.partition_search.search_kernel import Criterion, PartitionBuffer
from netlab.clustering.partition_search.state import CriterionData, PartitionState
from netlab.limits import Operation, Quantity, check_limit
from netlab.numerics.jit import compile_single_signature, get_python_function
from netlab.numerics.parallel import parallel_map
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.validation import validate_choice, validate_integer

METHODS = ["auto", "tabu", "annealing", "exhaustive"]
MAX_EQUAL_OPTIMA = 1_000
MAX_HISTORY_ROWS = 600
COST_TOLERANCE = 1e-9
COST_DECIMALS = 8
MAX_STARTS = 100_000

# Exhaustive search.
MAX_AUTO_EXHAUSTIVE_COST = 2_500_000  # Partition count × move cost.
PARTITIONS_PER_TASK = 100_000
MAX_TASK_COUNT = 20_000
MAX_REPORTED_COUNT = 10**30  # Keeps the partition count within the range of a float.

# Iterated local search.
RUN_LENGTH = 40  # Tabu iterations without improvement, or annealing sweeps.
SURROGATE_RUN_LENGTH = 25
SEARCH_BUDGET = 4e6
BUDGET_HALVING_ACTORS = 300
MIN_RUN_BUDGET = 16
RESTART_BATCH_SIZE = 64
INITIAL_RESTART_COUNT = 8
RESTARTS_PER_BATCH = 4
PERTURBATIONS_PER_BATCH = 12
ELITE_COUNT = 4
STALL_LIMITS = {6: 32, 3: 96, 0: 192}  # By the minimum number of initial restarts that agree.
UNEVEN_CONCENTRATION = 0.3
RELABEL_PROBABILITY = 0.3


@dataclass(frozen=True)
class SearchProblem:
    """A criterion function, its data, and the settings of its search."""

    criterion: Criterion
    data: CriterionData
    # Converts a cost to the reported score.
    to_score: Callable[[Any], Any] = lambda cost: cost
    lower_bound: float = -math.inf  # The search stops on reaching this cost.
    ordered: bool = False  # Whether renumbering the groups can change the cost.
    move_cost: float = 1  # Time to evaluate a move, relative to the factions criterion.
    # A smoother criterion, whose optima are initial partitions.
    surrogate: SearchProblem | None = None

    @property
    def shape(self) -> tuple[int, int]:
        data = self.data
        return (len(data.out_indptr) - 1) // data.relation_count, data.rules.shape[1]

    def compute_cost(self, labels: np.ndarray) -> float:
        state = PartitionState.from_labels(self.data, labels)
        return self.criterion(self.data, state, 0, 0, np.empty(self.shape))


class RestartResult(NamedTuple):
    cost: float
    labels: np.ndarray
    history: PartitionBuffer
    # Whether it started from a random partition, independently of other runs.
    is_random_restart: bool = False


class PartitionSearchResult(NamedTuple):
    """The distinct best partitions, the history of the first, and details of the search."""

    problem: SearchProblem
    best_labels: list[np.ndarray]
    history: PartitionBuffer
    optimal: bool
    details: dict[str, Any]
    restart_labels: Sequence[np.ndarray] = ()  # The final labels of each random restart.


def search_partitions(
    problem: SearchProblem, method: str, starts: int | None, seed: Seed
) -> PartitionSearchResult:
    """Find the minimum-cost partition with no empty group.

    `method="auto"` enumerates all partitions if there are few, and otherwise combines simulated
    annealing and tabu search. `starts` fixes the number of random restarts.
    """
    validate_choice("method", method, METHODS)
    if starts is not None:
        validate_integer("starts", starts, maximum=MAX_STARTS)
    rng = make_rng(seed)
    actor_count, k = problem.shape
    partition_count = special.stirling2(actor_count, k, exact=True) * (
        math.factorial(k) if problem.ordered else 1
    )
    if method == "exhaustive":
        check_limit(
            Operation.EXHAUSTIVE_SEARCH,
            Quantity.OPERATIONS,
            min(partition_count, MAX_REPORTED_COUNT) * problem.move_cost,
        )
    should_enumerate = (
        starts is None and partition_count <= MAX_AUTO_EXHAUSTIVE_COST / problem.move_cost
    )
    if method == "exhaustive" or partition_count == 1 or (method == "auto" and should_enumerate):
        return _search_exhaustively(problem, partition_count)
    runs = _run_iterated_local_search(problem, method, starts, rng)
    best_runs = _select_best_runs(runs)
    optimal = best_runs[0].cost <= problem.lower_bound + COST_TOLERANCE
    details = {"search": "tabu and annealing" if method == "auto" else method, "starts": len(runs)}
    best_labels = _deduplicate_partitions([run.labels for run in best_runs])
    restart_labels = [run.labels for run in runs if run.is_random_restart]
    return PartitionSearchResult(
        problem, best_labels, best_runs[0].history, optimal, details, restart_labels
    )


def _compile_kernel(kernel: Any, problem: SearchProblem, last_argument_type: types.Type) -> Any:
    if not all(getattr(function, "signatures", True) for function in (kernel, problem.criterion)):
        examples = (
            problem.data,
            PartitionState.from_labels(problem.data, np.zeros(problem.shape[0], int)),
            PartitionBuffer.from_shape(1, 1),
        )
        data_type, state_type, buffer_type = map(numba.typeof, examples)
        criterion_signature = types.float64(
            data_type, state_type, types.int64, types.int64, types.float64[:, ::1]
        )
        compile_single_signature(problem.criterion, criterion_signature)
        compile_single_signature(
            kernel,
            (
                types.FunctionType(criterion_signature),
                data_type,
                state_type,
                buffer_type,
                types.int64,
                last_argument_type,
            ),
        )
    return kernel


def _search_exhaustively(problem: SearchProblem, partition_count: int) -> PartitionSearchResult:
    actor_count, k = problem.shape
    enumerate_kernel = _compile_kernel(search_kernel.enumerate_partitions, problem, types.boolean)
    # Each label prefix is one short task, which balances the threads and allows interruption.
    prefix_length = min(
        actor_count - 1,
        max(0, math.ceil(math.log(partition_count / PARTITIONS_PER_TASK, max(k, 2)))),
    )
    prefix_length = min(
        prefix_length + (prefix_length > 0),
        int(math.log(MAX_TASK_COUNT, max(k, 2))),
        actor_count - 1,
    )

    def enumerate_with_prefix(prefix: tuple[int, ...]) -> list[RestartResult]:
        state = PartitionState.from_labels(
            problem.data, np.pad(np.array(prefix, int), (0, actor_count - prefix_length))
        )
        buffer = PartitionBuffer.from_shape(MAX_EQUAL_OPTIMA, actor_count)
        row_count = enumerate_kernel(
            problem.criterion, problem.data, state, buffer, prefix_length, problem.ordered
        )
        optima = PartitionBuffer(buffer.labels[:row_count].copy(), buffer.costs[:row_count].copy())
        return [RestartResult(cost, labels, optima) for labels, cost in zip(*optima, strict=True)]

    prefixes = [
        prefix
        for prefix in product(range(k), repeat=prefix_length)
        if problem.ordered
        or all(g <= max(prefix[:i], default=-1) + 1 for i, g in enumerate(prefix))
    ]
    best_runs = _select_best_runs(
        [run for runs in parallel_map(enumerate_with_prefix, prefixes) for run in runs]
    )
    history = PartitionBuffer(best_runs[0].labels[None], np.array([best_runs[0].cost]))
    best_labels = _deduplicate_partitions([run.labels for run in best_runs[:MAX_EQUAL_OPTIMA]])
    return PartitionSearchResult(
        problem, best_labels, history, True, {"search": "exhaustive", "partitions": partition_count}
    )


def _run_iterated_local_search(
    problem: SearchProblem, method: str, starts: int | None, rng: np.random.Generator
) -> list[RestartResult]:
    """Run local searches in batches. After the first batch, most start from a perturbed optimum."""
    actor_count, k = problem.shape
    rng_type = numba.typeof(rng)
    kernels_by_method: dict[str, list[Any]] = {
        "tabu": [search_kernel.run_tabu_search],
        "annealing": [search_kernel.run_annealing],
        "auto": [search_kernel.run_annealing, search_kernel.run_tabu_search],
    }
    for variant in filter(None, [problem, problem.surrogate]):
        kernels = [
            _compile_kernel(kernel, variant, rng_type) for kernel in kernels_by_method[method]
        ]

    def run_local_search(
        variant: SearchProblem,
        kernel: Any,
        labels: np.ndarray,
        run_length: int,
        rng: np.random.Generator,
    ) -> RestartResult:
        buffer = PartitionBuffer.from_shape(MAX_HISTORY_ROWS, actor_count)
        row_count = kernel(
            variant.criterion,
            variant.data,
            PartitionState.from_labels(variant.data, labels),
            buffer,
            run_length,
            rng,
        )
        return RestartResult(
            buffer.costs[0],
            buffer.labels[0].copy(),
            PartitionBuffer(buffer.labels[1:row_count].copy(), buffer.costs[1:row_count]),
        )

    def run_restart(job: tuple[int, RestartResult | None, np.random.Generator]) -> RestartResult:
        run_index, parent, rng = job
        if parent is not None:
            return run_local_search(
                problem,
                kernels[-1],
                _perturb_partition(problem, parent.labels, rng),
                RUN_LENGTH,
                rng,
            )
        labels = _draw_initial_labels(actor_count, k, run_index, rng)
        if problem.surrogate is not None and run_index % 2:
            labels = run_local_search(
                problem.surrogate, kernels[0], labels, SURROGATE_RUN_LENGTH, rng
            ).labels
        elif method == "auto":
            labels = run_local_search(problem, kernels[0], labels, RUN_LENGTH, rng).labels
        return run_local_search(problem, kernels[-1], labels, RUN_LENGTH, rng)._replace(
            is_random_restart=True
        )

    runs: list[RestartResult] = []
    max_runs = max(
        MIN_RUN_BUDGET,
        int(
            SEARCH_BUDGET
            / (actor_count * k * problem.move_cost)
            / (1 + actor_count / BUDGET_HALVING_ACTORS)
        ),
    )
    with make_progress_bar("Searching", total=starts, unit=" walks") as progress_bar:
        for parents in _schedule_batches(problem, runs, starts, max_runs, rng):
            jobs = zip(
                range(len(runs), len(runs) + len(parents)),
                parents,
                rng.spawn(len(parents)),
                strict=True,
            )
            runs += parallel_map(run_restart, jobs)
            runs[:] = _discard_histories(runs)
            progress_bar.update(len(parents))
    return runs


def _schedule_batches(
    problem: SearchProblem,
    runs: list[RestartResult],
    starts: int | None,
    max_runs: int,
    rng: np.random.Generator,
) -> Iterator[Sequence[RestartResult | None]]:
    """Yield each batch's runs to perturb, with None for a random restart.

    The caller extends `runs` between batches.
    """
    if starts is not None:
        yield from (
            [None] * min(RESTART_BATCH_SIZE, starts - completed_count)
            for completed_count in range(0, starts, RESTART_BATCH_SIZE)
        )
        return
    yield [None] * INITIAL_RESTART_COUNT
    # If the initial restarts agree, there are few local optima, so the search can stop sooner.
    agreeing_count = len(_select_best_runs(runs))
    max_stall_runs = next(
        limit for minimum, limit in STALL_LIMITS.items() if agreeing_count >= minimum
    )
    while len(runs) < max_runs:
        costs = np.array([run.cost for run in runs])
        if (
            costs.min() <= problem.lower_bound + COST_TOLERANCE
            or len(runs) - max(INITIAL_RESTART_COUNT, _find_best_index(runs)) >= max_stall_runs
        ):
            return
        elite = np.unique(costs.round(COST_DECIMALS), return_index=True)[1][:ELITE_COUNT]
        last_improvements = [
            np.flatnonzero(costs <= costs[index] + COST_TOLERANCE)[-1] for index in elite[:1]
        ]
        parent_indices = rng.choice(
            [*elite, *last_improvements, *last_improvements], PERTURBATIONS_PER_BATCH
        )
        yield [None] * RESTARTS_PER_BATCH + [runs[index] for index in parent_indices]


def _draw_initial_labels(
    actor_count: int, k: int, run_index: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw random labels. Every fourth restart has very uneven expected group sizes."""
    probabilities = rng.dirichlet(np.full(k, UNEVEN_CONCENTRATION)) if run_index % 4 == 2 else None
    labels = rng.choice(k, actor_count, p=probabilities)
    labels[rng.choice(actor_count, k, replace=False)] = np.arange(k)
    return labels


def _perturb_partition(
    problem: SearchProblem, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Merge one group into another, and re-create it around a random actor.

    Single moves cannot do this, because every intermediate partition has a higher cost.
    """
    labels = labels.astype(np.int64)
    actor_count, k = problem.shape
    source_group, target_group = rng.choice(k, 2, replace=False)
    if problem.ordered and rng.random() < RELABEL_PROBABILITY:
        return rng.permutation(k)[labels]
    labels[labels == source_group] = target_group
    seed_actor = rng.choice(np.flatnonzero(np.bincount(labels, minlength=k)[labels] > 1))
    indptr, indices = problem.data[:2] if rng.random() < 0.5 else problem.data[3:5]
    row = seed_actor + actor_count * rng.integers(problem.data.relation_count)
    is_neighbor = np.isin(
        np.arange(actor_count), indices[indptr[row] : indptr[row + 1]] % actor_count
    )
    is_same_group = labels == labels[seed_actor]
    candidate_masks = [
        is_neighbor,
        is_neighbor & is_same_group,
        is_same_group & (rng.random(actor_count) < 0.5),
        is_same_group & False,
    ]
    moved_labels = np.where(candidate_masks[rng.integers(4)], source_group, labels)
    labels = moved_labels if len(np.unique(moved_labels)) == k else labels
    labels[seed_actor if (labels == labels[seed_actor]).sum() > 1 else []] = source_group
    return labels


def _find_best_index(runs: list[RestartResult]) -> int:
    best_run = _select_best_runs(runs)[0]
    return next(index for index, run in enumerate(runs) if run is best_run)


def _select_best_runs(runs: list[RestartResult]) -> list[RestartResult]:
    min_cost = min(run.cost for run in runs)
    max_cost = min_cost + get_python_function(search_kernel.compute_cost_tolerance)(min_cost)
    return [run for run in runs if run.cost <= max_cost]


def _discard_histories(runs: list[RestartResult]) -> list[RestartResult]:
    """Discard the history of all runs but the best, to save memory."""
    best_index = _find_best_index(runs)
    empty_history = PartitionBuffer.from_shape(0, 0)
    return [
        run if index == best_index else run._replace(history=empty_history)
        for index, run in enumerate(runs)
    ]


def _deduplicate_partitions(partitions: list[np.ndarray]) -> list[np.ndarray]:
    """Remove partitions that differ only in the numbering of their groups."""
    unique_partitions: dict[bytes, np.ndarray] = {}
    for labels in partitions:
        unique_partitions.setdefault(pd.factorize(labels)[0].tobytes(), labels.astype(np.int64))
    return list(unique_partitions.values())
