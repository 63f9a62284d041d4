"""The method of simulated moments: find parameters whose expected statistics equal the targets.

The score function method estimates the Jacobian (Schweinberger and Snijders 2007), so one batch of
simulations gives a Newton step. Batches are small while the estimate is far from the solution.

With several groups, most parameters are rates, each of which has one period's data. Moments are
therefore accumulated by period, and the number of runs follows the number of effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netlab.models.saom.moment_equations import MomentEquations
from netlab.numerics.parallel import limit_blas_threads
from netlab.progress import make_progress_bar

# A converged fit is below both.
MAX_OVERALL_RATIO = 0.2
MAX_T_RATIO = 0.1
POOLING_RATIO = 1.0  # Below this overall ratio, batches grow and are pooled.
MAX_RECHECK_RATIO = 3.0  # Above this overall ratio, repeated checks would not converge.
# In standard deviations of one ministep's change statistics. For a rate, on the log scale.
MAX_STEP_LENGTH = 0.7
MAX_INITIAL_ITERATIONS = 60
SLOW_ITERATION_COUNT = 10  # After this many initial iterations, the batches grow.
# A step is halved if it takes the overall ratio above this factor times its value, plus this margin.
REJECTION_FACTOR = 1.2
REJECTION_MARGIN = 0.5
MIN_STEP_FRACTION = 0.1
MAX_CONVERGENCE_CHECKS = 8
MIN_EIGENVALUE = 1e-7  # A correlation matrix with a smaller eigenvalue is singular.
MIN_NULL_LOADING = 0.02  # A parameter with a larger loading on the null space is unidentified.
JACOBIAN_SMOOTHING = 0.5  # The weight of earlier batches in the initial phase's Jacobian.
# Runs in a convergence check, per unit of log(rates): the largest t-ratio grows with their number.
RUNS_PER_LOG_RATE_COUNT = 400
MIN_RATE_SLOPE = 0.2  # Of a group's distance in its log rate, in standard deviations.


class UnidentifiedError(Exception):
    """The statistics do not identify the parameters at `parameter_indices`."""

    def __init__(self, parameter_indices: np.ndarray) -> None:
        self.parameter_indices = parameter_indices


@dataclass(frozen=True)
class SimulationBatch:
    """Estimates from a batch of simulations at the parameter vector `point`."""

    equations: MomentEquations
    point: np.ndarray
    run_count: int
    deviation: np.ndarray  # The mean of the simulated statistics, minus the targets.
    covariance: np.ndarray
    jacobian: np.ndarray  # Derivatives of the statistics (rows) by the parameters (columns).
    information: np.ndarray  # The covariance of the scores.
    is_at_boundary: np.ndarray  # Whether a target is the minimum or maximum of its simulations.
    # The groups' rates that would exceed their upper bounds. Their equations are omitted.
    is_capped: np.ndarray

    @classmethod
    def simulate_at(
        cls, equations: MomentEquations, point: np.ndarray, run_count: int
    ) -> SimulationBatch:
        totals, mean_scores, covariance, jacobian, information = equations.estimate_moments(
            point, run_count
        )
        deviations = (totals - equations.targets).round(7)
        # Scores have expectation 0, so their mean is a control variate for the deviation.
        control_variate = jacobian @ _invert_covariance(information) @ mean_scores
        deviation = deviations.mean(axis=0) - control_variate
        is_at_boundary = (deviations.min(axis=0) == 0) | (deviations.max(axis=0) == 0)
        is_group_rate = equations.is_group_rate
        is_capped = is_group_rate & (point >= equations.upper_bounds) & (deviation < 0)
        # A rate's slope has a sampling variance of ministeps / runs, in units of the distance's
        # variance. Shrink it towards distance² / ministeps, which is exact if no change is undone
        # and every ministep makes one, and tends to 0 as the distance saturates.
        indices = np.flatnonzero(is_group_rate)
        ministep_counts = equations.count_ministeps(point)[indices]
        prior_slopes = totals.mean(axis=0)[indices] ** 2 / ministep_counts
        weights = run_count / (run_count + ministep_counts)
        jacobian[indices, indices] = np.maximum(
            weights * jacobian[indices, indices] + (1 - weights) * prior_slopes,
            MIN_RATE_SLOPE * _compute_stds(covariance)[indices],
        )
        return cls(
            equations,
            point,
            run_count,
            np.where(is_capped, 0, deviation),
            covariance,
            jacobian,
            information,
            is_at_boundary & ~is_group_rate,
            is_capped,
        )

    @property
    def t_ratios(self) -> np.ndarray:
        return self.deviation / _compute_stds(self.covariance)

    @cached_property
    def overall_ratio(self) -> float:
        return self.compute_overall_ratio(self.deviation)

    @property
    def converged(self) -> bool:
        return self.overall_ratio < MAX_OVERALL_RATIO and bool(
            np.abs(self.t_ratios).max() < MAX_T_RATIO
        )

    def compute_overall_ratio(self, deviation: np.ndarray) -> float:
        """Return the maximum t-ratio over linear combinations of the statistics.

        The groups' distances enter singly, and as each period's total. Over all their combinations,
        simulation error alone would give a ratio of √(rates / runs).
        """
        pooling = self.equations.pooling_matrix
        pooled_deviation = pooling @ deviation
        precision = _invert_covariance(pooling @ self.covariance @ pooling.T)
        return max(
            float(np.sqrt(abs(pooled_deviation @ precision @ pooled_deviation))),
            float(np.abs(deviation / _compute_stds(self.covariance)).max()),
        )


@dataclass(frozen=True)
class Solution:
    final_batch: SimulationBatch  # Independent simulations at the estimate.
    covariance: np.ndarray  # Of the estimate.
    simulation_count: int


@dataclass
class MomentSolver:
    """Solves `equations` by stochastic Newton steps."""

    equations: MomentEquations
    simulation_count: int = 0

    @property
    def pooled_parameter_count(self) -> int:
        """The number of parameters that the model would have for one network."""
        return len(self.equations.pooling_matrix)

    @limit_blas_threads
    def solve(self) -> Solution:
        with make_progress_bar("Fitting", bar_format="{desc}") as self.progress_bar:
            final_batch, nearby_batches = self._refine_estimate(self._find_initial_estimate())
        inverse = _invert_jacobian(
            _pool_batches(nearby_batches, "jacobian"), nearby_batches[-1], damping=0
        )
        covariance = inverse @ _pool_batches(nearby_batches, "covariance") @ inverse.T
        return Solution(final_batch, covariance, self.simulation_count)

    def _simulate_batch(self, point: np.ndarray, run_count: int) -> SimulationBatch:
        batch = SimulationBatch.simulate_at(self.equations, point, run_count)
        self.simulation_count += run_count
        self.progress_bar.set_description_str(
            f"Fitting: overall ratio {batch.overall_ratio:.2f} "
            f"after {self.simulation_count:,} simulations",
            False,
        )
        self.progress_bar.update()
        return batch

    def _find_initial_estimate(self) -> SimulationBatch:
        """Take damped Newton steps on small batches. Halve a step that greatly increases the deviation."""
        run_count = max(60, 8 * self.pooled_parameter_count)
        batch = self._simulate_batch(self.equations.initial_point, run_count)
        pooling = self.equations.pooling_matrix
        _require_nonsingular(batch.information, pooling)
        _require_nonsingular(batch.covariance, pooling)
        jacobian = batch.jacobian
        step_fraction = 1.0
        for iteration in range(MAX_INITIAL_ITERATIONS):
            if batch.overall_ratio < POOLING_RATIO:
                break
            step = (
                -_invert_jacobian(
                    jacobian, batch, damping=0.5 * self.pooled_parameter_count / run_count
                )
                @ batch.deviation
            )
            trial = self._simulate_batch(self._apply_step(batch, step, step_fraction), run_count)
            max_trial_ratio = REJECTION_FACTOR * batch.overall_ratio + REJECTION_MARGIN
            if (
                batch.compute_overall_ratio(trial.deviation) > max_trial_ratio
                and step_fraction > MIN_STEP_FRACTION
            ):
                step_fraction /= 2
                continue
            # The Jacobian's rows scale with the statistics' standard deviations.
            std_ratios = _compute_stds(trial.covariance) / _compute_stds(batch.covariance)
            jacobian = (
                JACOBIAN_SMOOTHING * std_ratios[:, None] * jacobian
                + (1 - JACOBIAN_SMOOTHING) * trial.jacobian
            )
            batch = trial
            step_fraction = min(1.0, 2 * step_fraction)
            # Slow progress indicates that the Jacobian estimate is too noisy.
            run_count += 20 * (iteration > SLOW_ITERATION_COUNT)
        return batch

    def _refine_estimate(
        self, batch: SimulationBatch
    ) -> tuple[SimulationBatch, Sequence[SimulationBatch]]:
        """Iterate with growing batches. Each tests the current estimate and is pooled into the next."""
        parameter_count = self.pooled_parameter_count
        nearby_batches = [batch]
        log_rate_count = np.log1p(self.equations.is_group_rate.sum())
        full_batch_size = max(
            1000, 80 * parameter_count, int(RUNS_PER_LOG_RATE_COUNT * log_rate_count)
        )
        check_sizes = [full_batch_size] * (
            MAX_CONVERGENCE_CHECKS if batch.overall_ratio < MAX_RECHECK_RATIO else 1
        )
        for run_count in [20 * parameter_count + 20, 50 * parameter_count, *check_sizes]:
            jacobian = _pool_batches(nearby_batches, "jacobian")
            last_batch = nearby_batches[-1]
            # Extrapolate each batch's deviation to the last point, with less weight on distant
            # batches.
            deviations = [
                other.deviation + jacobian @ (last_batch.point - other.point)
                for other in nearby_batches
            ]
            variances = [
                1 / other.run_count + (other.overall_ratio**2 / 10) ** 2 for other in nearby_batches
            ]
            deviation = np.average(deviations, axis=0, weights=1 / np.array(variances))
            # Extrapolation fails for a group's rate whose distance saturates, and would stall it.
            is_distant_rate = self.equations.is_group_rate & (
                np.abs(last_batch.t_ratios) > MAX_T_RATIO
            )
            deviation[is_distant_rate] = last_batch.deviation[is_distant_rate]
            damping = 0.2 * parameter_count / sum(other.run_count for other in nearby_batches)
            step = -_invert_jacobian(jacobian, last_batch, damping) @ deviation
            batch = self._simulate_batch(self._apply_step(last_batch, step, 1.0), run_count)
            nearby_batches = [
                other for other in nearby_batches if other.overall_ratio < POOLING_RATIO
            ] + [batch]
            if run_count == full_batch_size and batch.converged:
                break
        return batch, nearby_batches

    def _apply_step(
        self, batch: SimulationBatch, step: np.ndarray, step_fraction: float
    ) -> np.ndarray:
        """Return the point after `step_fraction` of `step`, which is clipped to `MAX_STEP_LENGTH`."""
        is_group_rate = self.equations.is_group_rate
        # The groups' rates are clipped singly, so that their number does not shorten the step.
        scaled_step = np.where(is_group_rate, 0, step) / np.sqrt(
            self.equations.count_ministeps(batch.point)
        )
        step_length = np.sqrt(scaled_step @ batch.information @ scaled_step)
        step = step_fraction * step / max(1, step_length / MAX_STEP_LENGTH)
        step[is_group_rate] = step[is_group_rate].clip(-MAX_STEP_LENGTH, MAX_STEP_LENGTH)
        return np.minimum(batch.point + step, self.equations.upper_bounds)


def _pool_batches(batches: Sequence[SimulationBatch], name: str) -> np.ndarray:
    weights = [batch.run_count / (1 + (batch.overall_ratio / 0.5) ** 2) for batch in batches]
    return np.average([getattr(batch, name) for batch in batches], axis=0, weights=weights)


def _invert_jacobian(jacobian: np.ndarray, batch: SimulationBatch, damping: float) -> np.ndarray:
    """Return the inverse of `jacobian`, with zeros in the rows and columns of capped rates.

    `damping` regularises directions dominated by sampling error. The slopes of the groups' rates are
    regularised already.
    """
    is_damped = ~batch.equations.is_group_rate
    penalty = damping * batch.information * np.outer(is_damped, is_damped)
    block = np.ix_(~batch.is_capped, ~batch.is_capped)
    weighted = jacobian[block].T @ _invert_covariance(batch.covariance[block])
    inverse = np.zeros_like(jacobian)
    inverse[block] = _invert_covariance(weighted @ jacobian[block] + penalty[block]) @ weighted
    return inverse


def _compute_stds(covariance: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(covariance.diagonal(), 1e-12))


def _invert_covariance(covariance: np.ndarray) -> np.ndarray:
    """Invert on the correlation scale, for unit invariance, with a ridge against singularity."""
    scale = np.outer(_compute_stds(covariance), _compute_stds(covariance))
    return np.linalg.inv(covariance / scale + 1e-10 * np.eye(len(scale))) / scale


def _require_nonsingular(covariance: np.ndarray, pooling: np.ndarray) -> None:
    covariance = pooling @ covariance @ pooling.T
    stds = _compute_stds(covariance)
    eigenvalues, eigenvectors = np.linalg.eigh(covariance / np.outer(stds, stds))
    is_singular = eigenvalues < MIN_EIGENVALUE
    if is_singular.any():
        loadings = np.linalg.norm(eigenvectors[:, is_singular], axis=1)
        raise UnidentifiedError(np.flatnonzero(loadings @ pooling > MIN_NULL_LOADING))
