"""A SAOM's specification and fitted model: simulation, prediction and goodness of fit."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, ClassVar

import networkx as nx
import numpy as np
import pandas as pd

from netlab.descriptive.cug_statistics import TRIAD_TYPES
from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.estimates import compute_streaming_mean
from netlab.models.formula.covariates import Covariates
from netlab.models.saom.context import EffectContext
from netlab.models.saom.effects import BEHAVIOUR_EFFECTS, NETWORK_EFFECTS, Effect
from netlab.models.saom.formula import build_effects
from netlab.models.saom.panel import Panel, require_variation
from netlab.models.saom.simulation import MINISTEPS_PER_TASK, simulate_period
from netlab.models.saom.state import (
    DYADIC,
    KINDS,
    MAX_FACTORS,
    EffectKind,
    Period,
    compute_padded_size,
)
from netlab.models.saom.target_statistics import RATE_COUNT
from netlab.network.convert import build_graph
from netlab.network.core import Network
from netlab.network.validation import build_network
from netlab.numerics.bitset import pack_bits, unpack_bits
from netlab.validation import validate_choice, validate_type

PREDICTION_SIMULATION_COUNT = 1000  # For `SaomModel.predict`.

type PeriodEnd = tuple[np.ndarray, np.ndarray]  # The adjacency matrix and the behaviour's values.


@dataclass(frozen=True, eq=False)
class SaomSpecification:
    """Parameters come in this order: network rates and effects, behaviour rates and effects.

    Rates are ordered by group and then by period. With `groups`, the arrays are in the groups'
    effects, and this specification's effects hold only labels, covariates and preference tables.
    """

    panel: Panel
    network_effects: Sequence[Effect]
    behaviour_effects: Sequence[Effect]
    groups: Mapping[Any, SaomSpecification] = field(default_factory=dict)  # By the group's name.

    @classmethod
    def from_formulas(
        cls, panel: Panel, formula: str, influence: str | None, covariates: Covariates
    ) -> SaomSpecification:
        if isinstance(covariates, pd.DataFrame):
            covariates = {str(name): column for name, column in covariates.items()}
        pooled_context = EffectContext(panel, panel, covariates)
        contexts = [replace(pooled_context, panel=group) for group in panel.group_panels]
        if panel.behaviour_name is not None:
            require_variation(panel.behaviour_name, panel.behaviour_values)
        network_effects = build_effects(contexts, formula, NETWORK_EFFECTS)
        if panel.behaviour_name is None:
            if influence is not None:
                raise NetlabError(
                    f"influence={influence!r} needs behaviour=, the name of the attribute that it "
                    "models. Add behaviour=, or remove influence=."
                )
            behaviour_effects: list[list[Effect]] = [[] for _ in contexts]
        else:
            validate_type(
                "influence", influence, str | None, 'text, such as "linear + quad + avAlt"'
            )
            if influence is None:
                influence = "linear + quad + avAlt" if len(panel.levels) > 2 else "linear + avAlt"
            behaviour_effects = build_effects(contexts, influence, BEHAVIOUR_EFFECTS)
        groups = list(map(cls, panel.group_panels, network_effects, behaviour_effects, strict=True))
        if not panel.groups:
            return groups[0]
        return cls(
            panel,
            _pool_effects(panel, network_effects),
            _pool_effects(panel, behaviour_effects),
            dict(zip(panel.groups, groups, strict=True)),
        )

    @property
    def effects(self) -> list[Effect]:
        return [*self.network_effects, *self.behaviour_effects]

    @property
    def group_specifications(self) -> list[SaomSpecification]:
        """The specifications of the groups, or this one alone if the panel is one network."""
        return list(self.groups.values()) or [self]

    @property
    def labels(self) -> list[str]:
        prefixes = [f"{name}." for name in self.groups] or [""]
        periods = [
            f"{prefix}{m + 1}" for prefix in prefixes for m in range(self.panel.period_count)
        ]
        labels = [f"rate.{period}" for period in periods]
        labels += [effect.label for effect in self.network_effects]
        if self.behaviour_effects:
            labels += [f"rate.{self.panel.behaviour_name}.{period}" for period in periods]
        return labels + [effect.label for effect in self.behaviour_effects]

    @property
    def parameter_indices(self) -> np.ndarray:
        """For each period of each group (row), the indices of its two rates and of the coefficients.

        Without a behaviour, the second rate has index −1.
        """
        rate_count = self.panel.period_count * len(self.group_specifications)
        behaviour_effect_count = len(self.behaviour_effects)
        behaviour_start = rate_count + len(self.network_effects)
        coefficient_indices = [
            *range(rate_count, behaviour_start),
            *(behaviour_start + rate_count + np.arange(behaviour_effect_count)),
        ]
        return np.array(
            [
                [m, behaviour_start + m if behaviour_effect_count else -1, *coefficient_indices]
                for m in range(rate_count)
            ]
        )

    def split_by_group(self, parameters: np.ndarray) -> list[tuple[SaomSpecification, np.ndarray]]:
        """Return each group, with its two rates and the coefficients in a row for each period."""
        groups = self.group_specifications
        rows = np.append(parameters, 0.0)[self.parameter_indices]
        return list(zip(groups, np.split(rows, len(groups)), strict=True))

    def build_period(self, m: int, *, allow_both_directions: bool = False) -> Period:
        """Build the kernels' arrays for period `m`.

        Unless `allow_both_directions`, a direction of change that the period does not show is disallowed, as
        with RSiena's up-only and down-only periods.
        """
        panel = self.panel
        effects = self.effects
        effect_count = len(effects)
        network_effect_count = len(self.network_effects)
        factor_counts = np.ones(effect_count, np.uint32)
        factor_rows = np.arange(effect_count, dtype=np.uint32)[:, None].repeat(MAX_FACTORS, axis=1)
        network_rows = list(range(network_effect_count))
        for k, effect in enumerate(self.effects):
            if effect.kind == EffectKind.INTERACTION:
                rows = range(len(effects), len(effects) + len(effect.factors))
                effects += effect.factors
                factor_counts[k] = len(rows)
                factor_rows[k, : len(rows)] = rows
                if k < network_effect_count:
                    network_rows = [*rows, *network_rows]
        actor_count = len(panel.actors)
        width = compute_padded_size(actor_count)
        level_count = len(panel.levels)
        tie_changes = panel.tie_changes.iloc[m]
        observed_directions = [
            tie_changes["made"],
            tie_changes["dropped"],
            *(np.any(sign * panel.behaviour_changes[m] > 0) for sign in (1, -1)),
        ]
        kinds = np.array([KINDS.index(EffectKind(effect.kind)) for effect in effects])
        period = Period(
            start_ties=pack_bits(panel.start_ties[m]),
            start_levels=np.pad(panel.imputed_levels[m], (0, width - actor_count)),
            observed_dyads=pack_bits(panel.observed_mask[m]),
            is_level_observed=1.0 * ~np.isnan(panel.behaviour_changes[m]),
            is_present=np.pad(panel.is_present[m], (0, width - actor_count)).astype(np.float32),
            actor_indices=np.flatnonzero(panel.is_present[m]),
            allowed_changes=(np.array(observed_directions, bool) | allow_both_directions).astype(
                np.float32
            ),
            network_effect_count=network_effect_count,
            effect_count=effect_count,
            network_rows=np.array(network_rows, np.uint32),
            factor_counts=factor_counts,
            factor_rows=factor_rows,
            kinds=kinds,
            target_kinds=np.where(
                [effect.target_weights is None for effect in effects], kinds, DYADIC
            ),
            count_tables=np.zeros((len(effects), actor_count + 1)),
            level_tables=np.zeros((len(effects), level_count, level_count)),
            dyad_values=np.zeros((len(effects), actor_count, width), np.float32),
            target_weights=np.zeros((len(effects), actor_count, actor_count)),
        )
        for k, effect in enumerate(effects):
            if effect.table is not None:
                tables = period.count_tables if effect.table.ndim == 1 else period.level_tables
                tables[k] = effect.table
            for values, destination in [
                (effect.dyad_values, period.dyad_values),
                (effect.target_weights, period.target_weights),
            ]:
                if values is not None:
                    by_period = np.broadcast_to(values, panel.observed_mask.shape)
                    destination[k, :, :actor_count] = by_period[m]
        return period

    def simulate_period_ends(
        self,
        m: int,
        parameters: np.ndarray,
        rng: np.random.Generator,
        simulation_count: int,
        *,
        in_batches: bool = False,
    ) -> Iterator[PeriodEnd]:
        """Yield the ends of `simulation_count` simulations of period `m` of one network.

        `parameters` has a row for each period. `in_batches` is faster, and uses `rng` differently.
        """
        period = self.build_period(m)
        actor_count = len(period.start_ties)
        estimated_cost = actor_count * (1 + parameters[m, :RATE_COUNT].sum())
        batch_size = 1 + int(MINISTEPS_PER_TASK / estimated_cost) if in_batches else 1
        for start in range(0, simulation_count, batch_size):
            run_count = min(batch_size, simulation_count - start)
            runs = simulate_period(period, parameters[m], run_count, rng)
            yield from zip(
                unpack_bits(runs.ties, actor_count), self.panel.levels[runs.levels], strict=True
            )

    def make_graph(self, m: int, group_ends: Sequence[PeriodEnd]) -> nx.Graph:
        """Return a graph with the actors and attributes of wave `m`, in the state `group_ends`."""
        wave = self.panel.waves[m]
        node_data = [dict(attributes) for attributes in wave.node_data]
        endpoints = []
        for group, (ties, behaviour_values) in zip(
            self.panel.group_panels, group_ends, strict=True
        ):
            group_indices, wave_indices = _match_actors(group, m, wave)
            endpoints.append(wave_indices[np.argwhere(ties[np.ix_(group_indices, group_indices)])])
            if self.panel.behaviour_name is not None:
                for index, value in zip(wave_indices, behaviour_values[group_indices], strict=True):
                    node_data[index][self.panel.behaviour_name] = int(value)
        senders, receivers = np.vstack(endpoints).T
        cells = senders, receivers, np.ones(len(senders))
        return build_graph(build_network(wave.actors, cells, True, node_data))


def _match_actors(group: Panel, m: int, wave: Network) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices, in `group` and in the pooled `wave`, of the group's actors in wave `m`."""
    actors = group.waves[m].actors
    wave_indices = np.array([wave.actor_indices[actor] for actor in actors], dtype=int)
    return group.get_indices(actors), wave_indices


def _pool_effects(panel: Panel, effects_by_group: Sequence[Sequence[Effect]]) -> list[Effect]:
    """Return effects without arrays, whose preference tables are the groups' means by actor count."""
    weights = [len(group.actors) / len(panel.actors) for group in panel.group_panels]
    pooled_effects = []
    for group_effects in zip(*effects_by_group, strict=True):
        effect = replace(group_effects[0], table=None, dyad_values=None, target_weights=None)
        if (table := effect.preference_table) is not None:
            tables = np.array([group_effect.preference_table for group_effect in group_effects])
            mean_table = pd.DataFrame(np.average(tables, 0, weights), table.index, table.columns)
            effect = replace(effect, preference_table=mean_table)
        pooled_effects.append(effect)
    return pooled_effects


@dataclass(frozen=True, eq=False)
class SaomModel:
    """A fitted SAOM. It simulates and predicts the last wave, starting from the previous one."""

    specification: SaomSpecification
    parameters: np.ndarray
    gof_statistics: ClassVar[tuple[str, ...]] = ("degree", "triads", "behaviour")

    def loglik(self) -> float:
        raise NetlabError("saom is fitted by the method of moments, so it has no likelihood.")

    def predict(self) -> pd.DataFrame:
        panel = self.specification.panel
        rng = np.random.default_rng(0)
        m = panel.period_count - 1
        wave = panel.waves[m]
        check_limit(Operation.PREDICTION, Quantity.ACTORS, len(wave))
        probabilities = np.zeros((len(wave), len(wave)))
        for group, parameters in self.specification.split_by_group(self.parameters):
            period_ends = group.simulate_period_ends(
                m, parameters, rng, PREDICTION_SIMULATION_COUNT, in_batches=bool(panel.groups)
            )
            mean_ties = compute_streaming_mean(ties for ties, _ in period_ends)
            group_indices, wave_indices = _match_actors(group.panel, m, wave)
            probabilities[np.ix_(wave_indices, wave_indices)] = mean_ties[
                np.ix_(group_indices, group_indices)
            ]
        return wave.label_matrix(probabilities)

    def simulate(self, rng: np.random.Generator, simulation_count: int) -> list[nx.Graph]:
        m = self.specification.panel.period_count - 1
        runs = [
            group.simulate_period_ends(m, parameters, rng, simulation_count)
            for group, parameters in self.specification.split_by_group(self.parameters)
        ]
        return [
            self.specification.make_graph(m, group_ends) for group_ends in zip(*runs, strict=True)
        ]

    @property
    def default_gof_statistics(self) -> tuple[str, ...]:
        return (
            self.gof_statistics
            if self.specification.behaviour_effects
            else self.gof_statistics[:-1]
        )

    def compute_gof_statistics(
        self, names: Sequence[str], rng: np.random.Generator, simulation_count: int
    ) -> Iterator[dict[tuple[str, Any], float]]:
        """Yield the counts summed over groups and periods: first observed, then for each simulation."""
        for name in names:
            validate_choice("statistics", name, self.default_gof_statistics)
        panel = self.specification.panel
        observed_ends = [
            (group.ties[m] == 1, group.behaviour_values[m])
            for group in panel.group_panels
            for m in range(1, len(panel.waves))
        ]
        yield self._count_statistics(names, observed_ends)
        runs = [
            group.simulate_period_ends(m, parameters, rng, simulation_count)
            for group, parameters in self.specification.split_by_group(self.parameters)
            for m in range(panel.period_count)
        ]
        for period_ends in zip(*runs, strict=True):
            yield self._count_statistics(names, period_ends)

    def _count_statistics(
        self, names: Sequence[str], period_ends: Sequence[PeriodEnd]
    ) -> dict[tuple[str, Any], float]:
        """Count over the dyads and actors that both waves of each period observed."""
        import igraph

        pooled_panel = self.specification.panel
        periods = product(pooled_panel.group_panels, range(pooled_panel.period_count))
        counts = Counter[tuple[str, Any]]()
        for (panel, m), (all_ties, behaviour_values) in zip(periods, period_ends, strict=True):
            observed_mask = panel.observed_mask[m]
            present_in_both = panel.is_present[m] & panel.is_present[m + 1]
            ties = (all_ties > 0) & observed_mask
            distributions: dict[str, Any] = {}
            if "degree" in names:
                for family, axis in {"out-degree": 1, "in-degree": 0}.items():
                    distributions[family] = enumerate(
                        np.bincount(ties.sum(axis)[observed_mask.any(axis)])
                    )
            if "triads" in names:
                graph = igraph.Graph(
                    present_in_both.sum(),
                    np.argwhere(ties[present_in_both][:, present_in_both]).tolist(),
                    True,
                )
                distributions["triads"] = zip(TRIAD_TYPES, tuple(graph.triad_census()), strict=True)
            if "behaviour" in names:
                observed_values = behaviour_values[~np.isnan(panel.behaviour_changes[m])]
                distributions["behaviour"] = (
                    (int(v), (observed_values == v).sum()) for v in pooled_panel.levels
                )
            for family, distribution in distributions.items():
                counts.update({(family, value): int(count) for value, count in distribution})
        return dict(counts)

    def compute_preference_tables(self, effects: Sequence[Effect]) -> dict[str, pd.DataFrame]:
        """Return each variable's evaluation function, by ego's value (rows) and alter's (columns)."""
        coefficients = dict(zip(self.specification.labels, self.parameters, strict=True))
        tables: dict[str, Any] = {}
        for effect in effects:
            if effect.variable_name is not None and effect.preference_table is not None:
                contribution = coefficients[effect.label] * effect.preference_table
                tables[effect.variable_name] = tables.get(effect.variable_name, 0) + contribution
        return tables
