"""Kernels for the distances, triangles and degree moments of a batch of graphs."""

import numpy as np

from netlab.numerics.bfs import run_multi_source_bfs
from netlab.numerics.bitset import (
    ONE_U64,
    count_intersection,
    count_trailing_zeros,
    get_bit,
    pack_bits,
)
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.rewiring import edges_to_bitsets, shift_actor_indices

MEASURES = [
    "G50",
    "G75",
    "clustering",
    "local_clustering",
    "k_triangles",
    "degree_sd",
    "degree_skew",
]
DIRECTED_MEASURES = [
    *MEASURES[:5],
    *(f"{direction}_{name}" for direction in ("in", "out") for name in MEASURES[5:]),
]


def compute_measures(ties: np.ndarray, directed: bool = False) -> np.ndarray:
    """Compute `MEASURES`, or `DIRECTED_MEASURES`, for adjacency matrices.

    `ties` has shape (graph_count, actor_count, actor_count). The result has a row for each graph.
    """
    actor_count = ties.shape[1]
    transposed = ties.transpose(0, 2, 1)
    out_bitsets = pack_bits(ties)
    in_bitsets = pack_bits(transposed) if directed else out_bitsets
    out_degrees = ties.sum(axis=2, dtype=np.int64)
    in_degrees = transposed.sum(axis=2, dtype=np.int64) if directed else out_degrees
    distance_counts, transitivity, closed_counts, alternating_triangles = _compute_path_statistics(
        out_bitsets, in_bitsets, directed, int(out_degrees.sum(axis=1).max(initial=0))
    )
    distance_cdf = distance_counts.cumsum(axis=1) / (actor_count * (actor_count - 1))
    quantiles = [
        np.where(distance_cdf[:, -1] >= q, (distance_cdf >= q).argmax(axis=1), np.inf)
        for q in (0.5, 0.75)
    ]
    local_clustering = (closed_counts / (out_degrees * (out_degrees - 1)).clip(min=1)).mean(axis=1)
    degree_moments = [*_compute_sd_and_skew(in_degrees)]
    if directed:
        degree_moments += _compute_sd_and_skew(out_degrees)
    return np.column_stack(
        [*quantiles, transitivity, local_clustering, alternating_triangles, *degree_moments]
    )


def _compute_sd_and_skew(degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = degrees - degrees.mean(axis=1, keepdims=True)
    std = degrees.std(axis=1)
    skew = (centred * centred * centred).mean(axis=1) / np.where(std > 0, std**3, 1)
    return std, skew


@jit_helper(inline="numba")
def _count_two_paths(
    edges: np.ndarray,
    out_bitsets: np.ndarray,
    partner_bitsets: np.ndarray,
    directed: bool,
    partner_counts: np.ndarray,
) -> tuple[int, int, int]:
    """Count two-paths a → b → c with c ≠ a, those closed by a → c, and reciprocated ties.

    Transitivity is the second count divided by the first. `edges` has shape (edge_count, 2). An
    undirected edge is listed once, and counts in both directions. The bitsets have shape
    (actor_count, word_count). For each edge a → b, `partner_counts` receives the size of the
    intersection of `out_bitsets[a]` and `partner_bitsets[b]`. `partner_bitsets` may hold in- or
    out-neighbours: either counts each transitive triple once, at one of its source's two edges.
    """
    out_degrees = np.empty(len(out_bitsets), np.int64)
    for actor in range(len(out_bitsets)):
        out_degrees[actor] = count_intersection(out_bitsets, actor, out_bitsets, actor)
    two_path_count = closed_count = reciprocated_count = 0
    for edge in range(len(edges)):
        source, target = edges[edge, 0], edges[edge, 1]
        partner_count = count_intersection(out_bitsets, source, partner_bitsets, target)
        partner_counts[edge] = partner_count
        if directed:
            is_reciprocated = get_bit(out_bitsets, target, source)
            two_path_count += out_degrees[target] - is_reciprocated
            closed_count += partner_count
            reciprocated_count += is_reciprocated
        else:
            two_path_count += out_degrees[source] + out_degrees[target] - 2
            closed_count += 2 * partner_count
            reciprocated_count += 2
    return two_path_count, closed_count, reciprocated_count


@jit_kernel
def count_edge_list_two_paths(
    edges: np.ndarray, actor_offsets: np.ndarray, edge_offsets: np.ndarray, directed: bool
) -> np.ndarray:
    """Count each group's two-paths, closed two-paths and reciprocated ties: shape (3, group_count).

    `edges` has shape (edge_count, 2). The offsets give each group's first actor and first edge, and
    end with the totals.
    """
    counts = np.empty((3, len(actor_offsets) - 1), np.int64)
    partner_counts = np.empty(len(edges), np.uint32)
    for group in range(len(actor_offsets) - 1):
        group_edges = edges[edge_offsets[group] : edge_offsets[group + 1]].copy()
        shift_actor_indices(group_edges, -actor_offsets[group])
        actor_count = actor_offsets[group + 1] - actor_offsets[group]
        bitsets = edges_to_bitsets(group_edges, actor_count, directed)
        counts[0, group], counts[1, group], counts[2, group] = _count_two_paths(
            group_edges, bitsets, bitsets, directed, partner_counts
        )
    return counts


@jit_kernel
def _compute_path_statistics(
    out_bitsets: np.ndarray, in_bitsets: np.ndarray, directed: bool, max_entry_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Count distances by bit-parallel BFS, and shared partners by bitset intersection.

    The bitsets have shape (graph_count, actor_count, word_count), and no graph has more than
    `max_entry_count` set bits. Returns, with a row for each graph: the number of ordered pairs at
    each distance; transitivity; each actor's closed two-paths; and the alternating k-triangle
    statistic with λ = 2 (Snijders, Pattison, Robins and Handcock, 2006).
    """
    graph_count, actor_count, word_count = out_bitsets.shape
    distance_counts = np.zeros((graph_count, actor_count))
    transitivity = np.zeros(graph_count)
    closed_counts = np.zeros((graph_count, actor_count))
    alternating_triangles = np.zeros(graph_count)
    decay_powers = 0.5 ** np.arange(actor_count)
    indptr = np.zeros(actor_count + 1, np.int64)
    indices = np.empty(max_entry_count, np.uint32)
    edges = np.empty((max_entry_count, 2), np.uint32)
    partner_counts = np.empty(max_entry_count, np.uint32)
    for graph in range(graph_count):
        bitsets = out_bitsets[graph]
        entry_count = edge_count = 0
        for actor in range(actor_count):
            for word in range(word_count):
                remaining_bits = bitsets[actor, word]
                while remaining_bits:
                    neighbour = 64 * word + count_trailing_zeros(remaining_bits)
                    remaining_bits &= remaining_bits - ONE_U64
                    indices[entry_count] = neighbour
                    entry_count += 1
                    # Written unconditionally and kept by the increment, which avoids a branch.
                    edges[edge_count, 0] = actor
                    edges[edge_count, 1] = neighbour
                    edge_count += directed | (neighbour < actor)
            indptr[actor + 1] = entry_count
        two_path_count, closed_count, _ = _count_two_paths(
            edges[:edge_count], bitsets, in_bitsets[graph], directed, partner_counts
        )
        transitivity[graph] = closed_count / max(two_path_count, 1)
        alternating_sum = 0.0
        for edge in range(edge_count):
            partner_count = partner_counts[edge]
            closed_counts[graph, edges[edge, 0]] += partner_count
            if not directed:
                closed_counts[graph, edges[edge, 1]] += partner_count
            alternating_sum += 2 * (1 - decay_powers[partner_count])
        alternating_triangles[graph] = alternating_sum
        for first_source in range(0, actor_count, 64):
            run_multi_source_bfs(
                indptr, indices, first_source, np.empty((0, 0)), distance_counts[graph]
            )
        distance_counts[graph, 0] = 0
    return distance_counts, transitivity, closed_counts, alternating_triangles
