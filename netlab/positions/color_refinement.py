"""Colour refinement (1-dimensional Weisfeiler–Leman), for the exact equivalences.

Sets are compared by sums of 64-bit hashes, with a collision probability of about 10⁻¹⁹.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.limits import Quantity, check_limit
from netlab.numerics.arrays import make_indicator_matrix
from netlab.numerics.shortest_paths import label_components

type TypedArcs = tuple[np.ndarray, np.ndarray, np.ndarray]  # Sources, targets and arc types.


def build_dyad_arcs(dyad_types: sparse.csr_array) -> TypedArcs:
    entries = dyad_types.tocoo()
    return entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data


def hash_rows(*columns: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row of the integer `columns`."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes + column.astype(np.uint64) + np.uint64(1))
    return hashes


def sum_hashes(sources: np.ndarray, hashes: np.ndarray, actor_count: int) -> np.ndarray:
    sums = np.zeros(actor_count, dtype=np.uint64)
    np.add.at(sums, sources, hashes)
    return sums


def refine_colors(arcs: TypedArcs, colors: np.ndarray, *, use_multiset: bool = False) -> np.ndarray:
    """Split each colour by the set of (arc type, neighbour colour), or by their multiset."""
    sources, targets, arc_types = arcs
    arc_hashes = hash_rows(arc_types, colors[targets])
    selected = (
        slice(None) if use_multiset else ~pd.Index(hash_rows(arc_hashes, sources)).duplicated()
    )
    return pd.factorize(
        hash_rows(colors, sum_hashes(sources[selected], arc_hashes[selected], len(colors)))
    )[0]


def iterate_color_refinement(
    arcs: TypedArcs, colors: np.ndarray, method: str
) -> Iterator[np.ndarray]:
    """Yield the colours after each iteration, until they are stable."""
    operation_count = 0
    while True:
        refined_colors = refine_colors(arcs, colors)
        if len(pd.unique(refined_colors)) <= len(pd.unique(colors)):
            return
        operation_count += len(colors) + len(arcs[0])
        check_limit(method, Quantity.OPERATIONS, operation_count)
        colors = refined_colors
        yield colors


def find_twin_classes(dyad_types: sparse.csr_array, colors: np.ndarray) -> np.ndarray:
    """Label the classes of twins: actors of one colour whose transposition is an automorphism."""
    actor_count = len(colors)
    sources, targets, arc_types = build_dyad_arcs(dyad_types)
    arc_hashes = hash_rows(targets, arc_types)
    profile = sum_hashes(sources, arc_hashes, actor_count) + hash_rows(colors)
    # Adjacent actors are twins if their tie is symmetric and their other ties are equal.
    is_twin = profile[sources] - arc_hashes == profile[targets] - hash_rows(sources, arc_types)
    _, representatives, profile_labels = np.unique(profile, return_index=True, return_inverse=True)
    pairs = (
        np.concatenate([sources[is_twin], np.arange(actor_count)]),
        np.concatenate([targets[is_twin], representatives[profile_labels]]),
    )
    return label_components(make_indicator_matrix(*pairs, actor_count))
