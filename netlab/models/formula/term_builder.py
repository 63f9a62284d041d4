"""Expansion of a parsed formula into `Term` objects for one network."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np

from netlab.errors import NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.formula import covariate_terms, structural_terms  # noqa: F401 (they fill TERMS)
from netlab.models.formula.aliases import ALIASES, make_unknown_term_error
from netlab.models.formula.covariates import Covariates, FormulaData, has_actor_names
from netlab.models.formula.parser import TermCall, parse_formula
from netlab.models.formula.registry import (
    ANY,
    DIRECTED,
    TERMS,
    UNDIRECTED,
    ChangeSpec,
    Term,
    make_covariate_term,
)
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.network.core import Network
from netlab.network.validation import GraphLike


def build_terms(
    G: GraphLike,
    network: Network,
    formula: str,
    covariates: Covariates,
    model_name: str,
    *,
    allow_offsets: bool = False,
) -> list[Term]:
    """Build the terms of `formula` for `network`, which was converted from `G`.

    If `network` declares groups, the terms cover only the cells inside them.
    """
    if not isinstance(covariates, Mapping | None):
        raise NetlabError(
            f"covariates must be a dict, such as {{'fall': fall}}, got {reprlib.repr(covariates)}."
        )
    data = FormulaData(network, covariates or {}, has_named_actors=has_actor_names(G))
    terms = []
    for calls in parse_formula(formula):
        for term in _expand_interaction(calls, data):
            if term.is_offset and not allow_offsets:
                raise NetlabError(
                    f"{model_name} does not support offset terms, got {term.label}. Use nl.ergm."
                )
            terms.append(term)
            check_limit(Operation.MODEL, Quantity.VALUES, len(terms) * data.layout.cell_count)
    labels = [term.label for term in terms]
    if duplicates := {label for label in labels if labels.count(label) > 1}:
        raise NetlabError(
            f"formula has duplicate terms: {format_list(sorted(duplicates))}. List each term once."
        )
    return terms


def get_change_specs(terms: Iterable[Term]) -> dict[str, ChangeSpec]:
    return {term.label: term.change_spec for term in terms}


def call_term_function(function: Callable[..., Any], data: Any, call: TermCall) -> Any:
    """Call `function` with `data` and the call's arguments. A mismatch reports the signature."""
    signature = inspect.signature(function)
    try:
        bound = signature.bind(data, *call.arguments, **dict(call.keywords))
    except TypeError:
        expected = ", ".join(
            f"{name}=" if parameter.kind is parameter.KEYWORD_ONLY else name
            for name, parameter in list(signature.parameters.items())[1:]
        )
        received = ", ".join(
            [*map(repr, call.arguments), *(f"{name}={value!r}" for name, value in call.keywords)]
        )
        requirement = (
            f"has the signature {call.name}({expected})" if expected else "takes no arguments"
        )
        raise NetlabError(f"{call.name} {requirement}, got {call.name}({received}).") from None
    return function(*bound.args, **bound.kwargs)


def _expand_interaction(calls: Iterable[TermCall], data: FormulaData) -> list[Term]:
    return reduce(partial(_multiply_terms, data), (_expand_call(call, data) for call in calls))


def _expand_offset(call: TermCall, data: FormulaData) -> list[Term]:
    if len(call.arguments) != 1 or call.keywords:
        raise NetlabError(
            "offset takes exactly one positional argument, the term, got "
            f"{len(call.arguments)} positional and {len(call.keywords)} keyword arguments. "
            "Write offset(term), and pass its coefficient in offset_coef=."
        )
    inner_terms = [term for calls in call.arguments[0] for term in _expand_interaction(calls, data)]
    return [replace(term, label=f"offset({term.label})", is_offset=True) for term in inner_terms]


def _expand_call(call: TermCall, data: FormulaData) -> list[Term]:
    if call.name == "offset":
        return _expand_offset(call, data)
    name = ALIASES.get(call.name, call.name)
    if name not in TERMS:
        raise make_unknown_term_error(name)
    definition = TERMS[name]
    network_type = DIRECTED if data.network.directed else UNDIRECTED
    if definition.network_type not in (ANY, network_type):
        hint = f"Use {definition.alternative}." if definition.alternative else "Remove the term."
        raise NetlabError(f"The term {call.name} is not defined for {network_type} ties. {hint}")
    terms = []
    for term in call_term_function(definition.make_terms, data, call):
        terms.append(term)
        check_limit(Operation.MODEL, Quantity.VALUES, len(terms) * data.layout.cell_count)
    return terms


def _multiply_terms(
    data: FormulaData, left_terms: list[Term], right_terms: list[Term]
) -> list[Term]:
    """Return the interaction of each left term with each right term."""
    check_limit(Operation.INTERACTION, Quantity.TERMS, len(left_terms) * len(right_terms))
    interactions = []
    for right, left in product(right_terms, left_terms):
        label = f"{left.label}:{right.label}"
        kinds = {left.change_spec.kind, right.change_spec.kind}
        if left.is_offset or right.is_offset:
            raise NetlabError(
                f"The interaction {label} contains an offset. Put the interaction inside offset()."
            )
        if kinds - {StatisticKind.DYAD, StatisticKind.MUTUAL} or kinds == {StatisticKind.MUTUAL}:
            raise NetlabError(
                f"The interaction {label} is not defined: a covariate term can interact only with "
                "another covariate term or with mutual."
            )
        kind = StatisticKind.MUTUAL if StatisticKind.MUTUAL in kinds else StatisticKind.DYAD
        values = left.change_spec.values * right.change_spec.values
        if kind == StatisticKind.MUTUAL and not np.array_equal(
            values, data.layout.transpose(values)
        ):
            raise NetlabError(
                f"The interaction {label} requires a symmetric covariate, such as nodecov."
            )
        is_category_count = left.is_category_count or right.is_category_count
        interactions.append(make_covariate_term(data, label, values, kind, is_category_count))
    return interactions
