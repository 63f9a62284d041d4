"""The ERGM coefficients that are fixed before estimation: offsets, and infinite estimates.

In this module, `adjacency` is a cell array in `layout`, with NaN for missing dyads.
"""

import reprlib
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np

from netlab.errors import NetlabError, format_list
from netlab.models.estimates import Coefficients, align_coefficients
from netlab.models.formula.registry import ChangeSpec, Term
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.network.cell_layout import CellLayout


def resolve_offsets(
    terms: Sequence[Term],
    offset_coef: Coefficients | float | None,
    adjacency: np.ndarray,
    layout: CellLayout,
) -> dict[str, float]:
    """Validate `offset_coef`, and return each offset term's coefficient by label."""
    change_specs = {term.label: term.change_spec for term in terms if term.is_offset}
    if offset_coef is None:
        if change_specs:
            raise NetlabError(
                f"offset_coef is required for {format_list(change_specs)}. Pass one coefficient per "
                "offset term, as offset_coef=[...]."
            )
        return {}
    if not change_specs:
        raise NetlabError(
            f"offset_coef={reprlib.repr(offset_coef)} applies to terms inside offset(), and the "
            "formula has none."
        )
    provided = [offset_coef] if isinstance(offset_coef, Real) else offset_coef
    coefficients = validate_coefficients(change_specs, provided).tolist()
    offsets = dict(zip(change_specs, coefficients, strict=True))
    for label, value in offsets.items():
        if np.isinf(value) and not _is_network_possible(
            change_specs[label], value, adjacency, layout
        ):
            raise NetlabError(
                f"offset_coef={value} for {label} excludes the observed network: some of the term's "
                f"dyads are {'tied' if value < 0 else 'untied'}. Use a finite coefficient."
            )
    return offsets


def validate_coefficients(
    change_specs: Mapping[str, ChangeSpec], provided: Coefficients
) -> np.ndarray:
    """Return one coefficient per term. An infinite one forbids or forces the term's ties."""
    coefficients = align_coefficients(provided, list(change_specs), allow_infinite=True)
    for (label, (kind, values)), coefficient in zip(
        change_specs.items(), coefficients, strict=True
    ):
        allows_infinite = kind == StatisticKind.DYAD or (
            kind == StatisticKind.MUTUAL and coefficient < 0
        )
        if np.isinf(coefficient) and not (allows_infinite and np.min(values) >= 0):
            raise NetlabError(
                f"The coefficient of {label} must be finite, got {coefficient}. Only a non-negative "
                "covariate can have an infinite coefficient, and mutual can have -inf."
            )
    return coefficients


def find_infinite_estimates(
    terms: Sequence[Term], adjacency: np.ndarray, layout: CellLayout
) -> dict[str, float]:
    """Return −∞ for each term with none of its dyads tied, and +∞ for each with all of them tied.

    The likelihood is monotone in such a coefficient. The limit fixes the term's dyads, and the
    other terms are fitted to the remaining dyads.
    """
    off_diagonal = layout.off_diagonal
    is_observed = off_diagonal & ~np.isnan(adjacency)
    tie_indices = np.nonzero(adjacency == 1)
    estimates = {}
    for term in terms:
        kind, values = term.change_spec
        is_dyad = kind == StatisticKind.DYAD
        is_mutual = kind == StatisticKind.MUTUAL
        if term.is_offset or not (is_dyad or is_mutual) or np.min(values) < 0:
            continue
        support = np.broadcast_to(np.greater(values, 0), adjacency.shape)
        if is_dyad and 0 < support[tie_indices].sum() < np.count_nonzero(support & is_observed):
            continue  # The common case: only some of its dyads are tied.
        is_empty_category = term.is_category_count and not support[off_diagonal].any()
        if not (support[is_observed].any() or is_empty_category):
            continue  # None of its dyads was observed, so it has no estimate.
        if is_dyad and support[is_observed].all():
            continue  # Fixing its dyads would leave none to fit.
        if is_mutual and (support & (adjacency == 1) & np.isnan(layout.transpose(adjacency))).any():
            continue  # A missing dyad may reciprocate one of its ties.
        if _is_network_possible(term.change_spec, -np.inf, adjacency, layout):
            estimates[term.label] = -np.inf
        elif is_dyad and _is_network_possible(term.change_spec, np.inf, adjacency, layout):
            estimates[term.label] = np.inf
    return estimates


def _is_network_possible(
    change_spec: ChangeSpec, coefficient: float, adjacency: np.ndarray, layout: CellLayout
) -> bool:
    """Return whether the network has nonzero probability under the term's infinite `coefficient`."""
    off_diagonal = layout.off_diagonal
    support = (np.broadcast_to(change_spec.values, adjacency.shape) > 0) & off_diagonal
    outcomes = (
        adjacency * layout.transpose(adjacency)
        if change_spec.kind == StatisticKind.MUTUAL
        else adjacency
    )
    forbidden_value = 1 if coefficient < 0 else 0
    return not (outcomes[support] == forbidden_value).any()
