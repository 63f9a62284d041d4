"""Conversion of a model's `ChangeSpec`s to the `TermTable` that the kernels read."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from netlab.models.ergm.change_statistics import KINDS
from netlab.models.ergm.state import TermTable, make_shared_partner_offsets
from netlab.models.formula.registry import ChangeSpec
from netlab.models.formula.statistic_kinds import (
    KIND_DEFINITIONS,
    ChangeRoutine,
    StatisticKind,
    parse_kind,
)
from netlab.numerics.logistic_regression import find_representative_indices

COUNT_KINDS = [kind for kind, definition in KIND_DEFINITIONS.items() if definition.compute_counts]
MAX_CELL_CODE_COUNT = 2**32  # Above this, one more layer could overflow 64 bits.


def build_term_table(
    change_specs: Iterable[ChangeSpec],
    actor_count: int,
    directed: bool,
    strata: Any = 0.0,
    is_possible: np.ndarray | None = None,
) -> TermTable:
    """Build the table. Dyads that differ in the matrix `strata` get different dyad classes.

    If the matrix `is_possible` is provided, the table has only the dyads where it is True.
    """
    terms = [(*parse_kind(kind), values) for kind, values in change_specs]
    routines = np.array([KIND_DEFINITIONS[kind].routine for kind, _, _ in terms], np.int64)
    matrix_shape = (actor_count, actor_count)

    def broadcast_values(kinds: Collection[StatisticKind], *shape: int) -> list[np.ndarray]:
        """Return each term's values, or zeros if its kind is not in `kinds`."""
        return [
            np.broadcast_to(values if kind in kinds else 0.0, shape) for kind, _, values in terms
        ]

    # Grouping actors and dyads by their covariates keeps the sampler's arrays in the CPU cache.
    layers = broadcast_values([StatisticKind.DYAD, StatisticKind.MUTUAL], *matrix_shape)
    cell_codes = _factorize_cells([*layers, np.broadcast_to(strata, matrix_shape)])
    actor_classes, dyad_classes, representative_cells = _find_classes(
        cell_codes.reshape(matrix_shape)
    )
    dyads, class_indptr = _sort_dyads_by_class(actor_classes, dyad_classes, directed, is_possible)
    offsets = [
        make_shared_partner_offsets(partner_type, actor_count, directed)
        for _, partner_type, _ in terms
    ]
    dyad_values = np.column_stack([layer[representative_cells] for layer in layers])
    actor_values = np.column_stack(broadcast_values([StatisticKind.ACTOR], actor_count))
    return TermTable(
        kind_codes=np.array([KINDS.index(kind) for kind, _, _ in terms]),
        routines=routines,
        shared_partner_offsets=np.array(offsets, np.uint32),
        dependent_terms=np.flatnonzero(routines != ChangeRoutine.PRECOMPUTED).astype(np.uint32),
        count_values=np.array(broadcast_values(COUNT_KINDS, 2 * actor_count + 1), dtype=float),
        actor_classes=actor_classes.astype(np.uint16),
        dyad_classes=dyad_classes.astype(np.uint32),
        dyad_values=dyad_values.astype(float, order="C"),
        dyads=dyads,
        class_indptr=class_indptr,
        actor_values=actor_values.astype(float, order="C"),
        directed=directed,
    )


def _find_classes(cell_codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """Return the actor classes, the dyad classes, and the (rows, columns) of one cell per class."""
    profiles = [row.tobytes() for row in np.hstack([cell_codes, cell_codes.T])]
    actor_classes = pd.factorize(np.array(profiles, dtype=object))[0]
    representatives = find_representative_indices(actor_classes)
    flat_classes = pd.factorize(cell_codes[np.ix_(representatives, representatives)].ravel())[0]
    rows, columns = divmod(find_representative_indices(flat_classes), len(representatives))
    dyad_classes = flat_classes.reshape(len(representatives), -1)
    return actor_classes, dyad_classes, (representatives[rows], representatives[columns])


def _sort_dyads_by_class(
    actor_classes: np.ndarray,
    dyad_classes: np.ndarray,
    directed: bool,
    is_possible: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return `TermTable.dyads` and `TermTable.class_indptr`."""
    actor_count = len(actor_classes)
    class_count = int(dyad_classes.max()) + 1
    is_excluded = np.eye(actor_count, dtype=bool) if directed else np.tri(actor_count, dtype=bool)
    if is_possible is not None:
        is_excluded |= ~is_possible
    cells = np.flatnonzero(~is_excluded)
    narrow_classes = dyad_classes.astype(np.min_scalar_type(class_count))  # For a faster sort.
    cell_classes = narrow_classes[actor_classes].take(actor_classes, axis=1).ravel()[cells]
    sorted_cells = cells.astype(np.uint32)[np.argsort(cell_classes, stable=True)]
    dyads = np.column_stack(divmod(sorted_cells, actor_count)).astype(np.uint16)
    return dyads, np.append(0, np.bincount(cell_classes, minlength=class_count).cumsum())


def _factorize_cells(layers: list[np.ndarray]) -> np.ndarray:
    """Return a flat array of codes, equal for the cells that are equal in every layer."""
    cell_codes = np.zeros(layers[0].size, dtype=np.uint8)
    code_count = 1
    for layer in (layer.ravel() for layer in layers if any(layer.strides)):
        if code_count > MAX_CELL_CODE_COUNT:
            cell_codes = pd.factorize(cell_codes)[0]
            code_count = len(cell_codes)
        is_binary = ((layer == 0) | (layer == 1)).all()
        layer_codes, unique_values = (
            (layer == 1, (0, 1)) if is_binary else pd.factorize(layer, use_na_sentinel=False)
        )
        code_count *= len(unique_values)
        cell_codes = cell_codes.astype(np.min_scalar_type(code_count))
        cell_codes = cell_codes * len(unique_values) + layer_codes.astype(cell_codes.dtype)
    return cell_codes
