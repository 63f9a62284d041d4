"""The translation of a SAOM formula into effects, with RSiena's rules for interactions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from netlab.errors import NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.formula.parser import TermCall, parse_formula
from netlab.models.formula.term_builder import call_term_function
from netlab.models.saom.context import EffectContext
from netlab.models.saom.effects import BEHAVIOUR_EFFECTS, NETWORK_EFFECTS, Effect, EffectFactory
from netlab.models.saom.state import MAX_FACTORS, EffectKind

# RSiena's interaction types. An ego effect has the same value for all of an actor's ties. A dyadic
# effect's value for a tie is also its change statistic.
EGO_EFFECTS = ("egoX",)
DYADIC_EFFECTS = (
    "density", "recip", "gwespFF", "inPop", "outPop", "outPopSqrt", "altX", "simX", "sameX",
    "egoXaltX", "X",
)  # fmt: skip
NONLINEAR_BEHAVIOUR_EFFECTS = ("quad", "avSim", "totSim")


def build_effects(
    contexts: Sequence[EffectContext], formula: str, registry: dict[str, EffectFactory]
) -> list[list[Effect]]:
    """Return the effects of `formula` for each group's context."""
    covariates = contexts[0].covariates
    if not isinstance(covariates, Mapping | None):
        raise NetlabError(
            "`covariates` must be a dict, such as {'neighbours': neighbours}, got "
            f"{type(covariates).__name__}."
        )
    terms = parse_formula(formula)
    for calls in terms:
        _validate_term(calls, formula, registry)
    factor_labels = [sorted(map(_make_label, calls)) for calls in terms]
    if duplicates := {":".join(key) for key in factor_labels if factor_labels.count(key) > 1}:
        raise NetlabError(
            f"The formula {formula!r} has {format_list(sorted(duplicates))} twice. "
            "Remove the duplicate."
        )
    panel = contexts[0].pooled_panel
    row_count = len(terms) + sum(len(calls) for calls in terms if len(calls) > 1)
    check_limit(Operation.MODEL, Quantity.VALUES, row_count * panel.period_count * panel.cell_count)
    return [[_build_term(context, calls, registry) for calls in terms] for context in contexts]


def _make_label(call: TermCall) -> str:
    arguments = [*call.arguments, *(value for _, value in call.keywords)]
    return ".".join(map(str, [call.name, *arguments]))


def _validate_term(
    calls: Sequence[TermCall], formula: str, registry: dict[str, EffectFactory]
) -> None:
    names = [call.name for call in calls]
    for name in names:
        if name not in registry:
            raise NetlabError(
                f"Unknown effect {name!r} in {formula!r}. {_suggest_effect(name, registry)}"
            )
    prefix = f"The interaction {':'.join(map(_make_label, calls))} is not defined"
    if len(names) > MAX_FACTORS:
        raise NetlabError(f"{prefix}: the maximum is {MAX_FACTORS} effects, got {len(names)}.")
    if registry is BEHAVIOUR_EFFECTS:
        nonlinear_names = [name for name in names if name in NONLINEAR_BEHAVIOUR_EFFECTS]
        if len(nonlinear_names) > 1:
            raise NetlabError(
                f"{prefix}: only one of its effects may be nonlinear in the actor's own level, "
                f"got {format_list(nonlinear_names)}. Remove all but one of those."
            )
        return
    non_ego_names = [name for name in names if name not in EGO_EFFECTS]
    non_dyadic_names = [name for name in non_ego_names if name not in DYADIC_EFFECTS]
    if len(non_ego_names) > 1 and non_dyadic_names:
        raise NetlabError(
            f"{prefix}: RSiena does not class {non_dyadic_names[0]} as dyadic (a value of one tie "
            "that the actor's other choices leave unchanged), so it interacts only with egoX. The "
            f"dyadic effects, which interact with each other, are {', '.join(DYADIC_EFFECTS)}."
        )


def _suggest_effect(name: str, registry: dict[str, EffectFactory]) -> str:
    """Correct only case and underscores: a similar name, such as gwespBB, is another effect."""
    if name in NETWORK_EFFECTS | BEHAVIOUR_EFFECTS:
        return f"It belongs in {'the formula' if name in NETWORK_EFFECTS else 'influence='}."
    if match := {key.lower(): key for key in registry}.get(name.lower().replace("_", "")):
        return f"Did you mean {match}?"
    return f"The effects are {', '.join(registry)}."


def _build_term(
    context: EffectContext, calls: Sequence[TermCall], registry: dict[str, EffectFactory]
) -> Effect:
    # The kernels expect a nonlinear behaviour effect to be the first factor.
    ordered_calls = sorted(calls, key=lambda call: call.name not in NONLINEAR_BEHAVIOUR_EFFECTS)
    factors = [call_term_function(registry[call.name], context, call) for call in ordered_calls]
    if len(factors) == 1:
        effect = factors[0]
    elif registry is BEHAVIOUR_EFFECTS:
        effect = _multiply_behaviour_effects(factors)
    else:
        effect = _multiply_network_effects(factors)
    return replace(effect, label=":".join(map(_make_label, calls)))


def _multiply_network_effects(factors: Sequence[Any]) -> Effect:
    """Build the product of the tie values. It has a selection table if it reads only one variable."""
    effect = Effect(EffectKind.INTERACTION, factors=tuple(factors))
    if all(factor.kind == EffectKind.DYADIC for factor in factors):
        effect = replace(
            effect,
            kind=EffectKind.DYADIC,
            dyad_values=math.prod(factor.dyad_values for factor in factors),
            target_weights=math.prod(factor.target_weights for factor in factors),
        )
    variable_name = factors[0].variable_name
    if variable_name is None or any(factor.variable_name != variable_name for factor in factors):
        return effect
    preference_table: Any = math.prod(factor.preference_table for factor in factors)
    return replace(effect, variable_name=variable_name, preference_table=preference_table)


def _multiply_behaviour_effects(factors: Sequence[Any]) -> Effect:
    """Build the first factor's statistic, times the other factors' slopes in the actor's level."""
    slopes = [factor.preference_table.diff().iloc[-1] for factor in factors[1:]]
    return Effect(
        EffectKind.INTERACTION,
        variable_name=factors[0].variable_name,
        preference_table=math.prod(slopes, start=factors[0].preference_table),
        factors=tuple(factors),
    )
