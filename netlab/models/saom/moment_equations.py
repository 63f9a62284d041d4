"""The moment equations of a SAOM: the free parameters, their targets and simulated moments."""

import math
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from netlab.models.saom.effects import Effect
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.simulation import (
    compute_observed_statistics,
    simulate_statistics_and_scores,
)
from netlab.models.saom.state import EffectKind
from netlab.models.saom.target_statistics import RATE_COUNT
from netlab.numerics.bitset import pack_bits

MAX_RATE = 100
# A small group can change more than any rate explains. Its rate stops at this multiple of the
# initial value, but not below `MIN_GROUP_RATE_CAP`, since the distance has saturated by then.
GROUP_RATE_CAP_FACTOR = 10
MIN_GROUP_RATE_CAP = 20
PERIODS_PER_CHUNK = 64  # Bounds the memory for simulated statistics and scores.


class Moments(NamedTuple):
    """Estimates from a batch of runs, with a column for each free parameter."""

    totals: np.ndarray  # (runs, parameters): the statistics, summed over groups and periods.
    mean_scores: np.ndarray
    covariance: np.ndarray
    jacobian: np.ndarray
    information: np.ndarray


class MomentEquations:
    """A `point` holds the free parameters, with the rates on the log scale to keep them positive.

    A rate is not free, but 0, if its group shows no change in its period.
    """

    def __init__(self, specification: SaomSpecification, rng: np.random.Generator) -> None:
        self.specification = specification
        self.rng = rng
        groups = specification.group_specifications
        period_count = specification.panel.period_count
        indices = specification.parameter_indices
        label_count = len(specification.labels)
        # The solver uses covariates of order 1, so that its tolerances hold in any units.
        scaled_effects, effect_scales = zip(
            *map(_rescale_effect, zip(*(group.effects for group in groups), strict=True)),
            strict=True,
        )
        network_effect_count = len(specification.network_effects)
        self.periods = []
        observed_rows = []
        for group, effects in zip(groups, zip(*scaled_effects, strict=True), strict=True):
            scaled_group = SaomSpecification(
                group.panel, effects[:network_effect_count], effects[network_effect_count:]
            )
            for m in range(period_count):
                period = scaled_group.build_period(m)
                end_ties = pack_bits(group.panel.ties[m + 1] == 1)
                end_levels = group.panel.imputed_levels[m + 1]
                self.periods.append(period)
                observed_rows.append(compute_observed_statistics(period, end_ties, end_levels))
        self.observed_statistics = np.array(observed_rows)
        has_changed = self.observed_statistics[:, :RATE_COUNT] > 0
        self.is_free = np.ones(label_count, bool)
        self.is_free[np.setdiff1d(indices[:, :RATE_COUNT][~has_changed], -1)] = False
        self.parameter_count = int(self.is_free.sum())
        # For each period, the indices in a point. A rate of 0 has the index `parameter_count`.
        point_indices = np.full(label_count + 1, self.parameter_count)
        point_indices[np.flatnonzero(self.is_free)] = range(self.parameter_count)
        self.point_indices = point_indices[indices]
        self.labels = np.array(specification.labels)[self.is_free]
        self.scales = np.ones(self.parameter_count)
        self.scales[self.point_indices[0, RATE_COUNT:]] = effect_scales
        self.is_rate = np.isin(range(self.parameter_count), self.point_indices[:, :RATE_COUNT])
        self.is_group_rate = self.is_rate & bool(specification.groups)
        # A three-cycle is counted in thirds, whose sum has rounding error.
        self.targets = self._sum_by_parameter(self.observed_statistics).round(10)
        self.initial_point = self._compute_initial_point()
        group_caps = GROUP_RATE_CAP_FACTOR * self.to_parameters(self.initial_point)
        self.upper_bounds = np.select(
            [self.is_group_rate, self.is_rate],
            [np.log(group_caps.clip(MIN_GROUP_RATE_CAP, MAX_RATE)), np.log(MAX_RATE)],
            np.inf,
        )
        # Each row sums one period's distances over the groups, or selects one effect's statistic.
        first_group_indices = np.tile(indices[:period_count], (len(groups), 1))
        pooling = np.zeros((label_count + 1, self.parameter_count + 1))
        pooling[first_group_indices, self.point_indices] = 1
        self.pooling_matrix = pooling[pooling[:, :-1].any(axis=1), :-1]

    def to_parameters(self, point: np.ndarray) -> np.ndarray:
        return np.exp(point, out=point.copy(), where=self.is_rate)

    def estimate_moments(self, point: np.ndarray, run_count: int) -> Moments:
        """Simulate every period `run_count` times.

        Periods are independent, so omitting cross-period products only reduces variance.
        """
        size = self.parameter_count + 1
        totals = np.zeros((size, run_count))
        mean_scores = np.zeros(size)
        covariance, jacobian, information = np.zeros((3, size, size))
        parameters = self.split_by_period(point)
        for chunk in batched(range(len(self.periods)), PERIODS_PER_CHUNK, strict=False):
            rows = list(chunk)
            results = simulate_statistics_and_scores(
                [self.periods[row] for row in rows], parameters[rows], run_count, self.rng
            )
            for indices, statistics, scores in zip(self.point_indices[rows], *results, strict=True):
                block = np.ix_(indices, indices)
                centred = statistics - statistics.mean(axis=0)
                totals[indices] += statistics.T
                mean_scores[indices] += scores.mean(axis=0)
                covariance[block] += centred.T @ centred / (run_count - 1)
                jacobian[block] += centred.T @ scores / (run_count - 1)
                information[block] += scores.T @ scores / run_count
        matrices = (matrix[:-1, :-1] for matrix in (covariance, jacobian, information))
        return Moments(totals[:-1].T, mean_scores[:-1], *matrices)

    def count_ministeps(self, point: np.ndarray) -> np.ndarray:
        """Return the expected number of ministeps per run that involve each parameter."""
        rates = self.split_by_period(point)[:, :RATE_COUNT]
        rate_indices = (
            [0, 1]
            + [0] * len(self.specification.network_effects)
            + [1] * len(self.specification.behaviour_effects)
        )
        actor_counts = np.array([[len(period.actor_indices)] for period in self.periods])
        return self._sum_by_parameter((actor_counts * rates)[:, rate_indices])

    def _compute_initial_point(self) -> np.ndarray:
        """Return rates and a density that approximate the observed changes. Other effects are 0."""
        panels = self.specification.panel.group_panels
        created, dissolved, maintained, _ = self.specification.panel.tie_changes.to_numpy().T
        dyad_counts = np.concatenate([panel.observed_mask.sum(axis=(1, 2)) for panel in panels])
        actor_counts = np.array([len(period.actor_indices) for period in self.periods])
        rates = np.ones(self.parameter_count + 1)
        rates[self.point_indices[:, 0]] = (
            actor_counts * 2 * (created + dissolved) / np.maximum(dyad_counts, 1)
        )
        level_changes = [changes for panel in panels for changes in panel.behaviour_changes]
        rates[self.point_indices[:, 1]] = [
            1.5 * (np.nansum(changes**2) / max(np.isfinite(changes).sum(), 1))
            for changes in level_changes
        ]
        point = np.log(np.minimum(rates[:-1], MAX_RATE / 2))
        creation_probability = (created.sum() + 1) / (
            (dyad_counts - dissolved - maintained).sum() + 2
        )
        dissolution_probability = (dissolved.sum() + 1) / ((dissolved + maintained).sum() + 2)
        point[self.labels == "density"] = np.log(creation_probability / dissolution_probability) / 2
        return point

    def split_by_period(self, point: np.ndarray) -> np.ndarray:
        return np.append(self.to_parameters(point), 0.0)[self.point_indices]

    def _sum_by_parameter(self, by_period: np.ndarray) -> np.ndarray:
        """Sum the periods' (rows) rate and effect columns into one value per free parameter."""
        sums = np.bincount(self.point_indices.ravel(), by_period.ravel(), self.parameter_count + 1)
        return sums[:-1]


def _rescale_effect(group_effects: tuple[Effect, ...]) -> tuple[list[Effect], float]:
    """Return one effect of every group, divided by a common scale, and that scale.

    The scale is a power of 2 near the largest covariate value, so that the division is exact.
    """
    if group_effects[0].kind == EffectKind.INTERACTION:
        group_factors = zip(*(effect.factors for effect in group_effects), strict=True)
        scaled_factors, scales = zip(*map(_rescale_effect, group_factors), strict=True)
        pairs = zip(group_effects, zip(*scaled_factors, strict=True), strict=True)
        return [replace(effect, factors=factors) for effect, factors in pairs], math.prod(scales)
    if group_effects[0].dyad_values is None:
        return list(group_effects), 1.0
    magnitude = max(effect.max_abs_value for effect in group_effects)
    scale = float(2 ** np.round(np.log2(magnitude))) if magnitude else 1.0
    scaled_effects = [
        replace(
            effect,
            dyad_values=np.asarray(effect.dyad_values) / scale,
            target_weights=np.asarray(effect.target_weights) / scale,
        )
        for effect in group_effects
    ]
    return scaled_effects, scale
