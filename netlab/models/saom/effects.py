"""The effects of a SAOM, under RSiena's short names. A registered factory builds each `Effect`.

A network effect gives each tie i → j a value, and actor i's statistic is the sum over i's ties. A
behaviour effect has a `table` indexed by ego's and alter's level. `EffectKind` defines how the
kernels evaluate each kind.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import NetlabError
from netlab.models.saom.context import EffectContext
from netlab.models.saom.panel import Panel, Variable
from netlab.models.saom.state import EffectKind
from netlab.validation import validate_choice, validate_float

MAX_TABLE_VALUES = 7  # A selection table lists every value of a covariate with at most this many.
# A smaller positive decay is probably a parameter that lacks the factor 100.
MIN_GWESP_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class Effect:
    """One effect of an evaluation function, and the target statistic that estimates it."""

    kind: str  # A value of `EffectKind`.
    table: np.ndarray | None = None  # Indexed by a count, or by ego's and alter's level.
    dyad_values: np.ndarray | float | None = None  # Broadcastable to (periods, n, n).
    # Each dyad's weight in the target statistic, if that differs from the effect's statistic.
    target_weights: np.ndarray | float | None = None
    variable_name: str | None = None
    preference_table: pd.DataFrame | None = None  # The statistic by ego's and alter's value.
    covariate: Variable | None = None  # The actor covariate that the effect uses.
    label: str = ""
    factors: tuple[Effect, ...] = ()  # Of an interaction.

    def __post_init__(self) -> None:
        # A plain str keeps the enum class out of pickles.
        object.__setattr__(self, "kind", EffectKind(self.kind).value)

    @property
    def max_abs_value(self) -> float:
        """The largest magnitude of the covariate by which the effect multiplies, or 1 without one."""
        if self.dyad_values is None:
            return math.prod(factor.max_abs_value for factor in self.factors)
        return float(np.abs(self.dyad_values).max())


type EffectFactory = Callable[..., Effect]
NETWORK_EFFECTS: dict[str, EffectFactory] = {}
BEHAVIOUR_EFFECTS: dict[str, EffectFactory] = {}


def register_effect(
    registry: dict[str, EffectFactory], name: str
) -> Callable[[EffectFactory], EffectFactory]:
    return lambda factory: registry.setdefault(name, factory)


@register_effect(NETWORK_EFFECTS, "density")
def make_density_effect(context: EffectContext) -> Effect:
    """Out-degree: the number of ties that the actor sends."""
    return Effect(EffectKind.DYADIC, dyad_values=1.0, target_weights=1.0)


@register_effect(NETWORK_EFFECTS, "recip")
def make_reciprocity_effect(context: EffectContext) -> Effect:
    """Reciprocity: the number of the actor's ties that are reciprocated."""
    return Effect(EffectKind.RECIPROCITY)


@register_effect(NETWORK_EFFECTS, "transTrip")
def make_transitive_triplets_effect(context: EffectContext) -> Effect:
    """Transitive triplets: the two-paths i → h → j that the actor closes with i → j."""
    return Effect(EffectKind.TRANSITIVE_TRIPLETS)


@register_effect(NETWORK_EFFECTS, "transRecTrip")
def make_transitive_reciprocated_triplets_effect(context: EffectContext) -> Effect:
    """Transitive triplets in which the tie i → j is reciprocated."""
    return Effect(EffectKind.TRANSITIVE_RECIPROCATED_TRIPLETS)


@register_effect(NETWORK_EFFECTS, "transTies")
def make_transitive_ties_effect(context: EffectContext) -> Effect:
    """Transitive ties: the number of ties i → j with at least one two-path i → h → j."""
    return Effect(EffectKind.TRANSITIVE_TIES, np.minimum(context.degree_range, 1))


@register_effect(NETWORK_EFFECTS, "cycle3")
def make_three_cycles_effect(context: EffectContext) -> Effect:
    """Three-cycles: i → j → h → i."""
    return Effect(EffectKind.THREE_CYCLES)


@register_effect(NETWORK_EFFECTS, "gwespFF")
def make_gwesp_effect(context: EffectContext, parameter: float = 69) -> Effect:
    """Geometrically weighted shared partners i → h → j. The decay is parameter / 100."""
    decay = validate_float("gwespFF's parameter", parameter, 0, 1000) / 100
    if 0 < decay < MIN_GWESP_DECAY:
        raise NetlabError(
            f"gwespFF's parameter is 100 times the decay, as in RSiena, got {parameter!r}. "
            "For a decay of 0.69, use gwespFF(69)."
        )
    weights = np.exp(decay) * (1 - (1 - np.exp(-decay)) ** context.degree_range)
    return Effect(EffectKind.TWO_PATHS, weights)


@register_effect(NETWORK_EFFECTS, "inPop")
def make_in_popularity_effect(context: EffectContext) -> Effect:
    """In-degree popularity: the sum of the alters' in-degrees."""
    return Effect(EffectKind.ALTER_IN_DEGREE, context.degree_range)


@register_effect(NETWORK_EFFECTS, "inPopSqrt")
def make_in_popularity_sqrt_effect(context: EffectContext) -> Effect:
    """The sum of the square roots of the alters' in-degrees."""
    return Effect(EffectKind.ALTER_IN_DEGREE, np.sqrt(context.degree_range))


@register_effect(NETWORK_EFFECTS, "outPop")
def make_out_popularity_effect(context: EffectContext) -> Effect:
    """Out-degree popularity: the sum of the alters' out-degrees."""
    return Effect(EffectKind.ALTER_OUT_DEGREE, context.degree_range)


@register_effect(NETWORK_EFFECTS, "outPopSqrt")
def make_out_popularity_sqrt_effect(context: EffectContext, parameter: int = 1) -> Effect:
    """The sum of the square roots of the alters' out-degrees. parameter=0 matches RSiena 1.6.5."""
    validate_choice("outPopSqrt's parameter", parameter, [0, 1])
    # Parameter 0 changes only the target statistic, to the alters' untransformed out-degrees in the
    # earlier wave.
    start_degrees = None if parameter else context.panel.start_ties.sum(axis=2)[:, None, :]
    return Effect(
        EffectKind.ALTER_OUT_DEGREE, np.sqrt(context.degree_range), target_weights=start_degrees
    )


@register_effect(NETWORK_EFFECTS, "outAct")
def make_out_activity_effect(context: EffectContext) -> Effect:
    """Out-degree activity: the actor's out-degree, squared."""
    return Effect(EffectKind.EGO_OUT_DEGREE, context.degree_range)


@register_effect(NETWORK_EFFECTS, "outActSqrt")
def make_out_activity_sqrt_effect(context: EffectContext) -> Effect:
    """The actor's out-degree, to the power 1.5."""
    return Effect(EffectKind.EGO_OUT_DEGREE, np.sqrt(context.degree_range))


@register_effect(NETWORK_EFFECTS, "egoX")
def make_ego_effect(context: EffectContext, name: str) -> Effect:
    """For each tie, ego's value of the covariate."""
    variable = context.get_variable(name)
    return _make_selection_effect(
        context, variable, lambda ego, alter: ego - variable.mean, reads_alter=False
    )


@register_effect(NETWORK_EFFECTS, "altX")
def make_alter_effect(context: EffectContext, name: str) -> Effect:
    """For each tie, alter's value of the covariate."""
    variable = context.get_variable(name)
    return _make_selection_effect(
        context, variable, lambda ego, alter: alter - variable.mean, reads_ego=False
    )


@register_effect(NETWORK_EFFECTS, "simX")
def make_similarity_effect(context: EffectContext, name: str) -> Effect:
    """For each tie, the similarity of ego's and alter's values."""
    variable = context.get_variable(name)
    return _make_selection_effect(context, variable, variable.compute_similarity)


@register_effect(NETWORK_EFFECTS, "sameX")
def make_same_value_effect(context: EffectContext, name: str) -> Effect:
    """The number of ties to alters with the same value or category."""
    variable = context.get_variable(name, allow_categories=True)
    return _make_selection_effect(
        context, variable, lambda ego, alter: 1.0 * (ego == alter), allow_categories=True
    )


@register_effect(NETWORK_EFFECTS, "egoXaltX")
def make_ego_alter_product_effect(context: EffectContext, name: str) -> Effect:
    """For each tie, the product of the two values."""
    variable = context.get_variable(name)
    return _make_selection_effect(
        context, variable, lambda ego, alter: (ego - variable.mean) * (alter - variable.mean)
    )


@register_effect(NETWORK_EFFECTS, "X")
def make_dyadic_covariate_effect(context: EffectContext, name: str) -> Effect:
    """For each tie, the value of a dyadic covariate: a network in `covariates`."""
    values = context.get_dyadic_covariate(name)
    return Effect(EffectKind.DYADIC, dyad_values=values, target_weights=values)


def _make_selection_effect(
    context: EffectContext,
    variable: Variable,
    evaluate: Callable[[Any, Any], np.ndarray],
    reads_ego: bool = True,
    reads_alter: bool = True,
    allow_categories: bool = False,
) -> Effect:
    """Build a network effect from `evaluate(ego, alter)`. Its target uses the earlier wave's values."""
    is_observed = ~np.isnan(variable.values)
    imputed = np.nan_to_num(variable.values, nan=variable.mean)
    dyad_values = evaluate(imputed[:, :, None], imputed[:, None, :])
    target_weights = (
        dyad_values
        * (is_observed[:, :, None] if reads_ego else 1)
        * (is_observed[:, None] if reads_alter else 1)
    )
    if variable.name == context.panel.behaviour_name:
        return Effect(
            EffectKind.BEHAVIOUR_LEVELS,
            _evaluate_on_grid(evaluate, context.panel.levels),
            None,
            target_weights,
            variable.name,
            _make_preference_table(evaluate, context.pooled_panel.levels),
        )
    covariate = context.get_pooled_variable(variable.name, allow_categories)
    table_values = np.unique(covariate.values[~np.isnan(covariate.values)])
    if variable.categories:
        table_values = table_values[:MAX_TABLE_VALUES]
    elif len(table_values) > MAX_TABLE_VALUES:
        table_values = np.linspace(table_values[0], table_values[-1], 5)
    names = dict(enumerate(variable.categories[:MAX_TABLE_VALUES]))
    table = _make_preference_table(evaluate, table_values).rename(index=names, columns=names)
    return Effect(
        EffectKind.DYADIC, None, dyad_values, target_weights, variable.name, table, covariate
    )


def _evaluate_on_grid(evaluate: Callable[[Any, Any], np.ndarray], values: np.ndarray) -> np.ndarray:
    return evaluate(*np.meshgrid(values, values, indexing="ij"))


def _make_preference_table(
    evaluate: Callable[[Any, Any], np.ndarray], values: np.ndarray
) -> pd.DataFrame:
    table = _evaluate_on_grid(evaluate, values)
    return pd.DataFrame(table, pd.Index(values, name="ego"), pd.Index(values, name="alter"))


@register_effect(BEHAVIOUR_EFFECTS, "linear")
def make_linear_shape_effect(context: EffectContext) -> Effect:
    """Linear shape: the actor's level, which models a general trend."""
    behaviour = context.panel.behaviour
    return _make_behaviour_effect(
        context, EffectKind.EGO_LEVEL, lambda ego, alter: ego - behaviour.mean, dyad_values=1.0
    )


@register_effect(BEHAVIOUR_EFFECTS, "quad")
def make_quadratic_shape_effect(context: EffectContext) -> Effect:
    """Quadratic shape: the squared level. It favours the mean if negative, the extremes if positive."""
    behaviour = context.panel.behaviour
    return _make_behaviour_effect(
        context,
        EffectKind.EGO_LEVEL,
        lambda ego, alter: (ego - behaviour.mean) ** 2,
        dyad_values=1.0,
    )


@register_effect(BEHAVIOUR_EFFECTS, "avAlt")
def make_average_alter_effect(context: EffectContext) -> Effect:
    """The actor's level times the mean level of its alters."""
    behaviour = context.panel.behaviour
    return _make_behaviour_effect(
        context,
        EffectKind.ALTER_AVERAGE,
        lambda ego, alter: (ego - behaviour.mean) * (alter - behaviour.mean),
        counts_missing_alters=True,
    )


@register_effect(BEHAVIOUR_EFFECTS, "totAlt")
def make_total_alter_effect(context: EffectContext) -> Effect:
    """The actor's level times the sum of its alters' levels."""
    behaviour = context.panel.behaviour
    return _make_behaviour_effect(
        context,
        EffectKind.ALTER_TOTAL,
        lambda ego, alter: (ego - behaviour.mean) * (alter - behaviour.mean),
    )


@register_effect(BEHAVIOUR_EFFECTS, "avSim")
def make_average_similarity_effect(context: EffectContext) -> Effect:
    """The actor's mean similarity to its alters."""
    return _make_behaviour_effect(
        context, EffectKind.ALTER_AVERAGE, context.panel.behaviour.compute_similarity
    )


@register_effect(BEHAVIOUR_EFFECTS, "totSim")
def make_total_similarity_effect(context: EffectContext) -> Effect:
    """The actor's total similarity to its alters."""
    return _make_behaviour_effect(
        context, EffectKind.ALTER_TOTAL, context.panel.behaviour.compute_similarity
    )


@register_effect(BEHAVIOUR_EFFECTS, "indeg")
def make_in_degree_effect(context: EffectContext) -> Effect:
    """The actor's level times its in-degree."""
    degrees = _get_observed_start_ties(context.panel).sum(axis=1)
    return _make_level_interaction(context, EffectKind.EGO_IN_DEGREE, degrees)


@register_effect(BEHAVIOUR_EFFECTS, "outdeg")
def make_out_degree_effect(context: EffectContext) -> Effect:
    """The actor's level times its out-degree."""
    degrees = _get_observed_start_ties(context.panel).sum(axis=2)
    return _make_level_interaction(context, EffectKind.ALTER_TOTAL, degrees)


@register_effect(BEHAVIOUR_EFFECTS, "effFrom")
def make_effect_from_covariate(context: EffectContext, name: str) -> Effect:
    """The actor's level times its value of a covariate."""
    if name == context.panel.behaviour_name:
        raise NetlabError(
            f"effFrom requires a covariate, got the behaviour {name!r}. For the effect of the "
            "behaviour on itself, use quad."
        )
    variable = context.get_variable(name)
    centred = np.nan_to_num(variable.values - variable.mean)
    effect = _make_level_interaction(context, EffectKind.EGO_LEVEL, centred)
    return replace(
        effect, dyad_values=centred[:, :, None], covariate=context.get_pooled_variable(name, False)
    )


def _get_observed_start_ties(panel: Panel) -> np.ndarray:
    """Return the ties on which the behaviour's target statistics are computed."""
    return panel.start_ties & panel.nonmissing_mask


def _make_behaviour_effect(
    context: EffectContext,
    kind: EffectKind,
    evaluate: Callable[[Any, Any], np.ndarray],
    dyad_values: float | None = None,
    counts_missing_alters: bool = False,
) -> Effect:
    """Build a behaviour effect from `evaluate(ego, alter)`.

    Its target statistic excludes actors whose level is missing in either wave. If
    `counts_missing_alters`, they still count in the denominator of an average.
    """
    panel = context.panel
    is_observed = ~np.isnan(panel.behaviour_changes)
    ties = (
        np.eye(is_observed.shape[1])[None]
        if kind == EffectKind.EGO_LEVEL
        else _get_observed_start_ties(panel)
    )
    target_weights = 1.0 * ties * is_observed[:, :, None] * is_observed[:, None]
    if kind == EffectKind.ALTER_AVERAGE:
        target_weights /= np.maximum(
            (ties if counts_missing_alters else target_weights).sum(axis=2, keepdims=True), 1
        )
    table_multiplier = 1
    if kind == EffectKind.ALTER_TOTAL:
        # The preference table is for an actor with the mean out-degree.
        table_multiplier = panel.start_ties.sum() / max(panel.is_present[:-1].sum(), 1)
    return Effect(
        kind,
        _evaluate_on_grid(evaluate, panel.levels),
        dyad_values,
        target_weights,
        panel.behaviour_name,
        table_multiplier * _make_preference_table(evaluate, context.pooled_panel.levels),
    )


def _make_level_interaction(
    context: EffectContext, kind: EffectKind, factors: np.ndarray
) -> Effect:
    """Multiply the linear shape by `factors` (periods, n). The preference table uses their mean."""
    shape: Any = make_linear_shape_effect(context)
    is_present = context.panel.is_present[:-1]
    table_multiplier = factors[is_present].sum() / max(is_present.sum(), 1)
    target_weights = shape.target_weights * factors[:, :, None]
    return Effect(
        kind,
        shape.table,
        None,
        target_weights,
        shape.variable_name,
        table_multiplier * shape.preference_table,
    )
