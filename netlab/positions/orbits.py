"""Orbits of the automorphism group, by BLISS (through igraph) or by enumeration."""

import math

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.limits import Quantity, check_limit
from netlab.numerics.arrays import make_indicator_matrix
from netlab.numerics.jit import jit_kernel
from netlab.numerics.shortest_paths import label_components
from netlab.positions.color_refinement import (
    build_dyad_arcs,
    find_twin_classes,
    hash_rows,
    refine_colors,
    sum_hashes,
)

REFINEMENT_ITERATIONS = 3
MIN_REDUCTION_ACTORS = 50
MAX_REDUCTION_DEPTH = 40


def compute_orbits(dyad_types: sparse.csr_array, colors: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the orbit labels and the number of colour-preserving automorphisms.

    In empirical networks, most actors have a unique colour after three refinement iterations. They
    are fixed points, and one more iteration encodes the other actors' ties to them, so they are
    removed.
    """
    arcs = build_dyad_arcs(dyad_types)
    for _ in range(REFINEMENT_ITERATIONS):
        colors = refine_colors(arcs, colors, use_multiset=True)
    candidates = np.flatnonzero(np.bincount(colors)[colors] > 1)
    orbit_labels = len(colors) + np.arange(len(colors))
    automorphism_count = 1
    if len(candidates):
        colors = pd.factorize(refine_colors(arcs, colors, use_multiset=True)[candidates])[0]
        orbit_labels[candidates], automorphism_count = _compute_reduced_orbits(
            dyad_types[candidates][:, candidates], colors
        )
    return pd.factorize(orbit_labels)[0], automorphism_count


def _compute_reduced_orbits(
    dyad_types: sparse.csr_array, colors: np.ndarray, depth: int = 0
) -> tuple[np.ndarray, int]:
    """Collapse twins and leaves into colours, recursively, and then run BLISS.

    BLISS stores a permutation for each generator, which would exhaust memory for the thousands of
    twins and leaves in a large network.
    """
    actor_count = len(colors)
    sources, targets, arc_types = build_dyad_arcs(dyad_types)
    if actor_count < MIN_REDUCTION_ACTORS or depth > MAX_REDUCTION_DEPTH:
        return _run_bliss(dyad_types, colors)
    classes = find_twin_classes(dyad_types, colors)
    _, representatives, class_sizes = np.unique(classes, return_index=True, return_counts=True)
    if len(representatives) < actor_count:
        internal_types = np.zeros(actor_count, dtype=np.int64)
        is_internal = classes[sources] == classes[targets]
        internal_types[sources[is_internal]] = arc_types[is_internal]
        reduced_colors = hash_rows(
            colors[representatives], class_sizes, internal_types[representatives]
        )
        orbit_labels, automorphism_count = _compute_reduced_orbits(
            dyad_types[representatives][:, representatives],
            pd.factorize(reduced_colors)[0],
            depth + 1,
        )
        return orbit_labels[classes], automorphism_count * math.prod(
            map(math.factorial, class_sizes[class_sizes > 1].tolist())
        )
    degree = np.diff(dyad_types.indptr)
    is_leaf_arc = (degree[sources] == 1) & (degree[targets] > 1)
    if not is_leaf_arc.any():
        return _run_bliss(dyad_types, colors)
    leaves = sources[is_leaf_arc]
    parents = targets[is_leaf_arc]
    leaf_hashes = hash_rows(colors[sources[is_leaf_arc]], arc_types[is_leaf_arc])
    retained_indices = np.setdiff1d(np.arange(actor_count), leaves)
    reduced_colors = hash_rows(colors, sum_hashes(parents, leaf_hashes, actor_count))[
        retained_indices
    ]
    orbit_labels = np.zeros(actor_count, dtype=np.uint64)
    orbit_labels[retained_indices], automorphism_count = _compute_reduced_orbits(
        dyad_types[retained_indices][:, retained_indices],
        pd.factorize(reduced_colors)[0],
        depth + 1,
    )
    orbit_labels[leaves] = hash_rows(orbit_labels[parents], leaf_hashes)
    return pd.factorize(orbit_labels)[0], automorphism_count


def _run_bliss(dyad_types: sparse.csr_array, colors: np.ndarray) -> tuple[np.ndarray, int]:
    actor_count = len(colors)
    operation_count = actor_count * len(pd.unique(label_components(dyad_types)))
    check_limit("automorphic_equivalence", Quantity.OPERATIONS, operation_count)
    sources, targets, arc_types = build_dyad_arcs(dyad_types)
    # BLISS colours only vertices, so arcs of any but the most frequent type are subdivided by a
    # coloured vertex.
    is_common_type = arc_types == np.bincount(arc_types, minlength=1).argmax()
    subdivision_vertices = actor_count + np.arange((~is_common_type).sum())
    tails = np.concatenate(
        [sources[is_common_type], sources[~is_common_type], subdivision_vertices]
    )
    heads = np.concatenate(
        [targets[is_common_type], subdivision_vertices, targets[~is_common_type]]
    )
    graph = igraph.Graph(
        actor_count + len(subdivision_vertices),
        list(zip(tails.tolist(), heads.tolist(), strict=True)),
        True,
    )
    vertex_colors = np.concatenate(
        [colors, colors.max(initial=0) + arc_types[~is_common_type]]
    ).tolist()
    generators = np.array(
        [generator[:actor_count] for generator in graph.automorphism_group(color=vertex_colors)],
        dtype=np.int32,
    )
    if not len(generators):
        return np.arange(actor_count), 1
    generator_indices, moved_actors = np.nonzero(generators != np.arange(actor_count))
    orbit_labels = label_components(
        make_indicator_matrix(
            moved_actors, generators[generator_indices, moved_actors], actor_count
        )
    )
    return orbit_labels, graph.count_automorphisms(color=vertex_colors)


def compute_orbits_by_enumeration(dyad_types: sparse.csr_array) -> tuple[np.ndarray, int]:
    """Return the orbit labels and the automorphism count, by testing every permutation."""
    actor_count = dyad_types.shape[0]
    orbit_matrix, automorphism_count = _enumerate_automorphisms(
        dyad_types.toarray().astype(np.int64)
    )
    labels = label_components(sparse.csr_array(orbit_matrix)) if actor_count else np.zeros(0, int)
    return labels, automorphism_count


@jit_kernel
def _enumerate_automorphisms(dyad_types: np.ndarray) -> tuple[np.ndarray, int]:
    """Test all permutations of the (n, n) `dyad_types`, in the order of Heap's algorithm.

    Returns an (n, n) matrix with 1 where an automorphism maps i to j, and the automorphism count.
    """
    actor_count = len(dyad_types)
    permutation = np.arange(actor_count)
    swap_counts = np.zeros(actor_count, np.int64)
    orbit_matrix = np.eye(actor_count)
    automorphism_count = 1
    level = 1
    while level < actor_count:
        if swap_counts[level] == level:
            swap_counts[level] = 0
            level += 1
            continue
        swap_index = swap_counts[level] if level % 2 else 0
        permutation[level], permutation[swap_index] = permutation[swap_index], permutation[level]
        swap_counts[level] += 1
        level = 1
        cell = 0
        while (
            cell < actor_count * actor_count
            and dyad_types[cell // actor_count, cell % actor_count]
            == dyad_types[permutation[cell // actor_count], permutation[cell % actor_count]]
        ):
            cell += 1
        if cell == actor_count * actor_count:
            automorphism_count += 1
            for actor in range(actor_count):
                orbit_matrix[actor, permutation[actor]] = 1
    return orbit_matrix, automorphism_count
