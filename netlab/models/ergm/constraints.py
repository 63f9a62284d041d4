"""Parsing and validation of `constraints`, which restrict an ERGM's sample space."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from netlab.errors import NetlabError, format_list
from netlab.models.ergm.chain import UNBOUNDED_DEGREE, UNCONSTRAINED, Constraint
from netlab.models.ergm.edge_swap import SWAP_CONSTRAINTS
from netlab.models.formula.parser import parse_formula
from netlab.models.formula.registry import ChangeSpec
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.models.formula.term_builder import call_term_function
from netlab.network.cell_layout import CellLayout
from netlab.network.core import Network
from netlab.numerics.logistic_regression import (
    ROUNDING_TOLERANCE,
    CollinearityError,
    require_full_rank,
)
from netlab.validation import validate_integer, validate_type


class PreservedQuantity(NamedTuple):
    """What an edge swap constraint holds fixed."""

    description: str
    constant_kinds: tuple[StatisticKind, ...]  # The kinds of statistic that then cannot vary.


CONSTRAINT_CHOICES = '"bd(maxout=5)", "edges", "degrees", "odegrees" or "idegrees"'
PRESERVED_QUANTITIES = {
    "edges": PreservedQuantity("number of ties", ()),
    "odegrees": PreservedQuantity("out-degrees", (StatisticKind.OUT_DEGREE,)),
    "idegrees": PreservedQuantity("in-degrees", (StatisticKind.IN_DEGREE,)),
    "degrees": PreservedQuantity(
        "degrees", (StatisticKind.DEGREE, StatisticKind.IN_DEGREE, StatisticKind.OUT_DEGREE)
    ),
}


def parse_constraints(text: str | None, network: Network) -> tuple[Constraint, bool]:
    """Return the constraint, which `network` must satisfy, and whether `text` has "observed"."""
    validate_type("constraints", text, str | None, f"a string: {CONSTRAINT_CHOICES}")
    if text is None:
        return UNCONSTRAINED, False
    try:
        calls = [call for (call,) in parse_formula(text)]
    except ValueError:
        raise NetlabError(
            f"Cannot parse constraints={text!r}. Choose from {CONSTRAINT_CHOICES}."
        ) from None
    for call in calls:
        has_arguments = call.arguments or call.keywords
        if call.name != "bd" and (
            call.name not in [*SWAP_CONSTRAINTS, "observed"] or has_arguments
        ):
            raise NetlabError(
                f"constraints={text!r} is not supported. Choose from {CONSTRAINT_CHOICES}."
            )
    names = sorted(call.name for call in calls)
    if names in (["bd"], ["bd", "observed"]):
        bounds_call = next(call for call in calls if call.name == "bd")
        return call_term_function(_make_degree_bounds, network, bounds_call), "observed" in names
    if names == ["observed"]:
        return UNCONSTRAINED, True
    if len(names) > 1 and names != ["idegrees", "odegrees"]:
        raise NetlabError(
            f"constraints={text!r} is not supported: netlab cannot combine {format_list(names)}. "
            "Choose one."
        )
    if not network.directed and names[0] in ("odegrees", "idegrees"):
        raise NetlabError(
            f"constraints={text!r} is not defined for undirected ties. Use 'degrees'."
        )
    preserved = names[0] if len(names) == 1 else "degrees"
    if network.missing_mask.nnz:
        nonrespondents = network.get_actor_names(network.find_nonrespondents())
        raise NetlabError(
            f"constraints={text!r} requires the observed {PRESERVED_QUANTITIES[preserved].description}"
            f", but ties of {format_list(nonrespondents)} are unknown. Use a degree bound, such as "
            "constraints='bd(maxout=5)', or remove those actors with nl.resolve_unknown(G, 'drop')."
        )
    return Constraint(preserved), False


def _make_degree_bounds(network: Network, *, maxout: Any = None, maxin: Any = None) -> Constraint:
    """Implement statnet's `bd` constraint."""
    if maxin is not None and not network.directed:
        raise NetlabError(
            f"maxin={maxin!r} is not defined for undirected ties. Use maxout to bound their degrees."
        )
    if maxout is None and maxin is None:
        raise NetlabError("bd requires maxout or maxin, as in constraints='bd(maxout=5)'.")
    max_out_degree = _validate_degree_bound("maxout", maxout, network, axis=1)
    max_in_degree = _validate_degree_bound("maxin", maxin, network, axis=0)
    return Constraint(None, max_out_degree, max_in_degree if network.directed else max_out_degree)


def _validate_degree_bound(parameter: str, value: Any, network: Network, axis: int) -> int:
    if value is None:
        return UNBOUNDED_DEGREE
    bound = min(validate_integer(parameter, value), UNBOUNDED_DEGREE)
    degrees = network.ties.sum(axis=axis)
    if violating_actors := network.get_actor_names(np.flatnonzero(degrees > bound)):
        raise NetlabError(
            f"{parameter}={value} excludes the observed network: it is exceeded by "
            f"{format_list(violating_actors)}, with up to {degrees.max():.0f} ties. "
            f"Increase {parameter}."
        )
    return bound


def require_unsaturated_bounds(
    constraint: Constraint, network: Network, layout: CellLayout
) -> None:
    """Raise if every respondent's degree equals its bound, since the MLE of edges is then +∞."""
    alter_counts = np.empty(len(network), np.int64)
    alter_counts[np.concatenate(layout.members)] = np.repeat(
        layout.group_sizes - 1, layout.group_sizes
    )
    for parameter, bound, axis, directed_alternative in [
        ("maxout", constraint.max_out_degree, 1, "odegrees"),
        ("maxin", constraint.max_in_degree, 0, "idegrees"),
    ]:
        degrees = network.ties.sum(axis=axis)
        is_saturated = degrees == bound
        missing_counts = network.missing_mask.sum(axis=axis)
        is_uninformative = (missing_counts == alter_counts) | (degrees == alter_counts)
        if is_saturated.any() and (is_saturated | is_uninformative).all():
            alternative = directed_alternative if network.directed else "degrees"
            hint = f"use constraints='{alternative}'"
            if missing_counts.any():
                hint = f"remove the nonrespondents with nl.resolve_unknown(G, 'drop'), and {hint}"
            raise NetlabError(
                f"edges has no finite estimate: every respondent's degree equals {parameter}={bound}. "
                f"To condition on the degrees, {hint}."
            )


def find_constant_terms(
    change_specs: Mapping[str, ChangeSpec], constraint: Constraint, layout: CellLayout
) -> list[str]:
    """Return the terms that are constant on the sample space. Raise if a combination is constant."""
    if not constraint.preserved:
        return []
    quantity = PRESERVED_QUANTITIES[constraint.preserved]
    constant_labels = []
    residuals_by_label = {}
    for label, (kind, values) in change_specs.items():
        if kind == StatisticKind.DYAD:
            residuals = np.concatenate(
                [
                    _residualize_covariate(constraint.preserved, part)
                    for part in layout.split(values)
                ]
            )
            if np.abs(residuals).max() > ROUNDING_TOLERANCE * np.abs(values).max():
                residuals_by_label[label] = residuals
            else:
                constant_labels.append(label)
        elif kind in quantity.constant_kinds:
            constant_labels.append(label)
    if residuals_by_label:
        design_matrix = np.column_stack(list(residuals_by_label.values()))
        try:
            require_full_rank(design_matrix, list(residuals_by_label))
        except CollinearityError as error:
            raise CollinearityError(f"Conditional on the {quantity.description}, {error}") from None
    return constant_labels


def _residualize_covariate(preserved: str, values: np.ndarray) -> np.ndarray:
    """Return each dyad's residual after removing the row and column effects that are preserved."""
    actor_count = len(values)
    if actor_count < (3 if preserved == "degrees" else 2):  # The constraint fixes every dyad.
        return np.zeros(actor_count * (actor_count - 1))
    off_diagonal = ~np.eye(actor_count, dtype=bool)
    centred = (values - values[off_diagonal].mean()) * off_diagonal
    row_sums = centred.sum(axis=1)
    column_sums = centred.sum(axis=0)
    if preserved == "degrees":  # Two-way least squares for a table without its diagonal.
        effects = np.add.outer(
            (actor_count - 1) * row_sums + column_sums, row_sums + (actor_count - 1) * column_sums
        )
        return (centred - effects / (actor_count * (actor_count - 2)))[off_diagonal]
    margin = {"edges": 0, "odegrees": row_sums[:, None], "idegrees": column_sums}[preserved]
    return (centred - margin / (actor_count - 1))[off_diagonal]


def format_constraint(constraint: Constraint, directed: bool, is_grouped: bool) -> str:
    """Describe the constraint as a phrase that follows "networks", for a fit's notes."""
    if constraint.preserved:
        scope = " in each group" if is_grouped else ""
        return f"with the same {PRESERVED_QUANTITIES[constraint.preserved].description}{scope}"
    if directed:
        bounds = {"sends": constraint.max_out_degree, "receives": constraint.max_in_degree}
    else:
        bounds = {"has": constraint.max_out_degree}
    phrases = [
        f"{verb} more than {bound}" for verb, bound in bounds.items() if bound < UNBOUNDED_DEGREE
    ]
    return f"in which nobody {' or '.join(phrases)} ties"
