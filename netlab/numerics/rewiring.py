"""Degree-preserving randomisation by double-edge swaps.

`rewire_edges` works on a binary edge list, in one bit of memory per dyad. `rewire_matrix` works on
a dense valued matrix, and also preserves mutual degrees and, approximately, strengths.
`rewire_preserving_dyads` applies its swaps to a binary edge list.

An edge list can hold several networks. Group g has the actors from `actor_offsets[g]` and the edges
from `edge_offsets[g]`, up to the next offset. No swap involves two groups.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from netlab.numerics.bitset import get_bit, toggle_bit
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.parallel import parallel_map
from netlab.progress import make_progress_bar

ATTEMPTS_PER_EDGE = 15
VALUED_ATTEMPT_FACTOR = 8  # The strength penalty rejects many swaps of unequal weights.
MIN_EMPTY_FRACTION = 0.1  # Above a density of 1 minus this, the attempt count stops growing.
STRENGTH_TOLERANCE = 0.25  # The SD of an actor's change in strength, in units of its RMS weight.
MIN_RMS_WEIGHT = 1e-9  # Keeps an isolate's penalty weight finite.
BATCH_SIZE = 10  # Rewirings per update of the progress bar.


@jit_kernel
def rewire_edges(
    edges: np.ndarray,
    actor_offsets: np.ndarray,
    edge_offsets: np.ndarray,
    densities: np.ndarray,
    directed: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return a rewired copy of `edges`, of shape (edge_count, 2), with the same degrees.

    A swap requires two empty dyads, so a group's number of attempts grows with its density.
    """
    rewired = edges.copy()
    for group in range(len(densities)):
        group_edges = rewired[edge_offsets[group] : edge_offsets[group + 1]]
        if len(group_edges) > 1 and densities[group] < 1:
            empty_fraction = max(1 - densities[group], MIN_EMPTY_FRACTION)
            attempt_count = int(ATTEMPTS_PER_EDGE * len(group_edges) / empty_fraction**2)
            actor_count = actor_offsets[group + 1] - actor_offsets[group]
            shift_actor_indices(group_edges, -actor_offsets[group])
            _swap_binary_edges(group_edges, actor_count, directed, attempt_count, rng)
            shift_actor_indices(group_edges, actor_offsets[group])
    return rewired


@jit_kernel
def rewire_preserving_dyads(
    edges: np.ndarray, actor_offsets: np.ndarray, edge_offsets: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return a rewired copy of the directed `edges`, of shape (edge_count, 2), in row-major order.

    Every actor keeps its in-degree, out-degree and mutual degree.
    """
    rewired = np.empty_like(edges)
    dyads = np.empty_like(edges)
    for group in range(len(actor_offsets) - 1):
        first_actor = actor_offsets[group]
        actor_count = actor_offsets[group + 1] - first_actor
        matrix = np.zeros((actor_count, actor_count))
        for edge in range(edge_offsets[group], edge_offsets[group + 1]):
            matrix[edges[edge, 0] - first_actor, edges[edge, 1] - first_actor] = 1
        dyad_count = 0
        for i in range(actor_count):
            for j in range(i + 1, actor_count):
                if _get_dyad_class(matrix, i, j):
                    dyads[dyad_count, 0] = i
                    dyads[dyad_count, 1] = j
                    dyad_count += 1
        if dyad_count > 1:
            attempt_count = ATTEMPTS_PER_EDGE * dyad_count
            penalty_weights = np.zeros(actor_count)  # In a binary matrix, no strength changes.
            _swap_valued_dyads(matrix, dyads[:dyad_count], penalty_weights, attempt_count, rng)
        edge = edge_offsets[group]
        for i in range(actor_count):
            for j in range(actor_count):
                if matrix[i, j]:
                    rewired[edge, 0] = first_actor + i
                    rewired[edge, 1] = first_actor + j
                    edge += 1
    return rewired


def rewire_matrix(matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a rewired copy of the adjacency `matrix`, with the same multiset of weights.

    Every actor keeps its in-degree, out-degree and mutual degree exactly, and its in-strength and
    out-strength to within a fraction of its RMS weight. A dyad's two weights move together.
    """
    squared_weights = matrix**2 + matrix.T**2
    is_tied = (matrix != 0) | (matrix.T != 0)
    rms_weights = np.sqrt(squared_weights.sum(axis=1) / (2 * is_tied.sum(axis=1)).clip(min=1))
    penalty_weights = 1 / (2 * (STRENGTH_TOLERANCE * rms_weights.clip(min=MIN_RMS_WEIGHT)) ** 2)
    rewired = matrix.copy()
    dyads = np.ascontiguousarray(np.argwhere(np.triu(is_tied)))
    if len(dyads) > 1:
        is_valued = bool(np.ptp(matrix[matrix != 0]))
        attempt_count = ATTEMPTS_PER_EDGE * len(dyads) * (VALUED_ATTEMPT_FACTOR if is_valued else 1)
        _swap_valued_dyads(rewired, dyads, penalty_weights, attempt_count, rng)
    return rewired


def map_over_rewirings(
    statistic: Callable[[np.ndarray], Any],
    matrix: np.ndarray,
    rewiring_count: int,
    rng: np.random.Generator,
) -> list[Any]:
    """Evaluate `statistic` on `rewiring_count` independent rewirings of `matrix`, in parallel."""
    results: list[Any] = []
    with make_progress_bar("Shuffling", total=rewiring_count) as progress_bar:
        while batch_size := min(BATCH_SIZE, rewiring_count - len(results)):
            results += parallel_map(
                lambda task_rng: statistic(rewire_matrix(matrix, task_rng)), rng.spawn(batch_size)
            )
            progress_bar.update(batch_size)
    return results


@jit_helper
def shift_actor_indices(edges: np.ndarray, shift: int) -> None:
    """Add `shift` to both endpoints of `edges`, of shape (edge_count, 2), in place."""
    for edge in range(len(edges)):
        edges[edge, 0] += shift
        edges[edge, 1] += shift


@jit_helper(inline="numba")
def _sample_half_edge(edge_count: int, rng: np.random.Generator) -> tuple[int, int]:
    """Sample an edge index and one of its endpoints, 0 or 1, uniformly."""
    half_edge = int(rng.random() * 2 * edge_count)
    return half_edge // 2, half_edge % 2


@jit_helper(inline="numba")
def _toggle_edge(bitsets: np.ndarray, sender: int, receiver: int, directed: bool) -> None:
    toggle_bit(bitsets, sender, receiver)
    if not directed:
        toggle_bit(bitsets, receiver, sender)


@jit_helper(inline="numba")
def edges_to_bitsets(edges: np.ndarray, actor_count: int, directed: bool) -> np.ndarray:
    """Return each actor's out-neighbours as a bitset, with shape (actor_count, word_count)."""
    bitsets = np.zeros((actor_count, actor_count // 64 + 1), np.uint64)
    for edge in range(len(edges)):
        _toggle_edge(bitsets, edges[edge, 0], edges[edge, 1], directed)
    return bitsets


@jit_kernel
def _swap_binary_edges(
    edges: np.ndarray,
    actor_count: int,
    directed: bool,
    attempt_count: int,
    rng: np.random.Generator,
) -> None:
    """Apply double-edge swaps in place to `edges`, of shape (edge_count, 2).

    a → b and c → d become a → d and c → b, unless that creates a loop or a parallel edge. Swaps
    cannot reverse a directed 3-cycle, so an attempt that fails on one may reverse it instead.
    """
    bitsets = edges_to_bitsets(edges, actor_count, directed)
    for _ in range(attempt_count):
        first_edge = _sample_half_edge(len(edges), rng)[0]
        second_edge, random_bit = _sample_half_edge(len(edges), rng)
        endpoint = 0 if directed else random_bit
        a, b = edges[first_edge, 0], edges[first_edge, 1]
        c, d = edges[second_edge, endpoint], edges[second_edge, 1 - endpoint]
        if a != d and c != b and not get_bit(bitsets, a, d) and not get_bit(bitsets, c, b):
            for sender, receiver in ((a, b), (c, d), (a, d), (c, b)):
                _toggle_edge(bitsets, sender, receiver, directed)
            edges[first_edge, 1] = d
            edges[second_edge, 1 - endpoint] = b
        elif b == c and random_bit and get_bit(bitsets, d, a):
            if get_bit(bitsets, b, a) or get_bit(bitsets, d, b) or get_bit(bitsets, a, d):
                continue
            third_edge = 0
            while edges[third_edge, 0] != d or edges[third_edge, 1] != a:
                third_edge += 1
            for sender, receiver in ((a, b), (b, d), (d, a)):
                _toggle_edge(bitsets, sender, receiver, False)
            edges[first_edge, 1] = d
            edges[second_edge, 1] = a
            edges[third_edge, 1] = b


@jit_helper(inline="numba")
def _get_dyad_class(matrix: np.ndarray, i: int, j: int) -> int:
    """Return 0 for a null dyad, 1 for i → j only, 2 for j → i only, and 3 for a mutual dyad."""
    return (matrix[i, j] != 0) + 2 * (matrix[j, i] != 0)


@jit_helper(inline="numba")
def _swap_dyad_weights(matrix: np.ndarray, a: int, b: int, c: int, d: int) -> None:
    """Swap both weights of dyad (a, b) with those of dyad (c, d)."""
    matrix[a, b], matrix[c, d] = matrix[c, d], matrix[a, b]
    matrix[b, a], matrix[d, c] = matrix[d, c], matrix[b, a]


@jit_helper(inline="numba")
def _compute_penalty_change(
    deviations: np.ndarray, actor: int, out_change: float, in_change: float
) -> float:
    """Return the change in the sum of `actor`'s squared out- and in-strength deviations."""
    out_term = out_change * (2 * deviations[actor, 0] + out_change)
    in_term = in_change * (2 * deviations[actor, 1] + in_change)
    return out_term + in_term


@jit_kernel
def _swap_valued_dyads(
    matrix: np.ndarray,
    dyads: np.ndarray,
    penalty_weights: np.ndarray,
    attempt_count: int,
    rng: np.random.Generator,
) -> None:
    """Apply Metropolis double-edge swaps in place, with a quadratic penalty on strength changes.

    `matrix` has shape (actor_count, actor_count), `dyads` (tied_dyad_count, 2) and
    `penalty_weights` (actor_count,). A proposal swaps the weights of (a, b) with (a, d), and of
    (c, d) with (c, b). (a, b) and (c, d) must have the same dyad class, and so must (a, d) and
    (c, b). Only the strengths of b and d can change.
    """
    deviations = np.zeros((len(matrix), 2))
    for _ in range(attempt_count):
        first_dyad, first_endpoint = _sample_half_edge(len(dyads), rng)
        second_dyad, second_endpoint = _sample_half_edge(len(dyads), rng)
        a, b = dyads[first_dyad, first_endpoint], dyads[first_dyad, 1 - first_endpoint]
        c, d = dyads[second_dyad, second_endpoint], dyads[second_dyad, 1 - second_endpoint]
        if a in (c, d) or b in (c, d):
            continue
        cross_class = _get_dyad_class(matrix, a, d)
        if _get_dyad_class(matrix, a, b) != _get_dyad_class(matrix, c, d):
            continue
        if cross_class != _get_dyad_class(matrix, c, b):
            continue
        out_change = matrix[d, a] + matrix[d, c] - matrix[b, a] - matrix[b, c]
        in_change = matrix[a, d] + matrix[c, d] - matrix[a, b] - matrix[c, b]
        penalty = penalty_weights[b] * _compute_penalty_change(deviations, b, out_change, in_change)
        penalty += penalty_weights[d] * _compute_penalty_change(
            deviations, d, -out_change, -in_change
        )
        if penalty > 0 and rng.standard_exponential() < penalty:
            continue
        _swap_dyad_weights(matrix, a, b, a, d)
        _swap_dyad_weights(matrix, c, d, c, b)
        deviations[b, 0] += out_change
        deviations[b, 1] += in_change
        deviations[d, 0] -= out_change
        deviations[d, 1] -= in_change
        if not cross_class:
            dyads[first_dyad, 1 - first_endpoint] = d
            dyads[second_dyad, 1 - second_endpoint] = b
