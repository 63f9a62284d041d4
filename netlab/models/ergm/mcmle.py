"""Monte Carlo maximum likelihood estimation (MCMLE), for an intractable normalising constant.

At the MLE, the expected statistics equal the observed statistics. Each iteration simulates at the
current coefficients and takes a damped Newton step (Geyer and Thompson 1992; Hummel, Hunter and
Handcock 2012). With missing dyads, the observed statistics are replaced by their expectation
under a second chain, which toggles only those dyads (Handcock and Gile 2010).

Whether a model is degenerate must not depend on the seed. So the iterations and the degeneracy
checks use a generator with a fixed seed, and the user's seed affects only the final sample.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from netlab.errors import NetlabError
from netlab.mcmc.runner import INITIAL_DRAW_COUNT, WARMUP_RHAT_THRESHOLD, McmcSample
from netlab.models.ergm.change_statistics import MUTUAL, get_kind_definitions
from netlab.models.ergm.data import ErgmData
from netlab.models.ergm.degeneracy import (
    DISTANCE_TOLERANCE,
    diagnose_failure,
    require_no_complete_mode,
    require_unimodal,
)
from netlab.models.ergm.importance_sampling import (
    compute_weighted_moments,
    maximize_likelihood_ratio,
)
from netlab.models.ergm.mcmle_sampling import (
    MAX_SMALL_VARIABLE_COUNT,
    Discrepancy,
    compute_differences,
    draw_main_sample,
    draw_pilot_sample,
    extend_sample,
)
from netlab.numerics.logistic_regression import CollinearityError
from netlab.numerics.parallel import limit_blas_threads
from netlab.progress import make_progress_bar

FIXED_SEED = 0
MAX_ITERATIONS = 80
RESTART_REJECTION_COUNT = 4  # At this many rejected steps, restart with short steps.
MAX_REJECTION_COUNT = 10
# Step lengths, in standard deviations of the statistics.
LONG_STEP = 2.0
SHORT_STEP = 1.0
# A step is rejected if the distance exceeds FACTOR × the last accepted distance + MARGIN.
REJECTION_DISTANCE_FACTOR = 3
REJECTION_DISTANCE_MARGIN = 10
# Thresholds for the lag-1 autocorrelation of the draws.
THINNING_AUTOCORRELATION = 0.5  # Above this, `thin` doubles.
PILOT_THINNING_AUTOCORRELATION = 0.7  # The same, for pilot samples while no step was rejected.
MAX_AUTOCORRELATION = 0.8  # Above this, the chains are not mixing.
MIN_THIN = 16
MAX_INITIAL_THIN = 50_000
MAX_THIN_DOUBLINGS = 6
MIN_INFORMATION_FRACTION = 0.02  # Below this, Monte Carlo error dominates the observed information.
MIN_SEEDED_DRAWS = 100  # Per chain, from the user's seed.
ZERO_TOLERANCE = 1e-9
MIN_STATISTIC_STD = 1e-6


class McmleResult(NamedTuple):
    coefficients: np.ndarray
    covariance: np.ndarray
    sample: McmcSample
    statistics: np.ndarray  # The observed statistics, averaged over imputations of missing dyads.
    mc_covariance: np.ndarray  # The Monte Carlo covariance at an effective sample size of 1.

    @property
    def thin(self) -> int:
        """The number of steps per effectively independent draw."""
        return int(self.sample.steps // self.sample.ess.min()) + 1


@limit_blas_threads
def fit_mcmle(data: ErgmData, rng: np.random.Generator) -> McmleResult:
    """Return the Monte Carlo MLE, or raise an error that names the term without an estimate."""
    independent_estimates = data.fit_independent_terms()[0]  # Raises for inestimable covariates.
    imputed_data = data.impute_missing(
        independent_estimates, 5 * len(data.values), np.random.default_rng(FIXED_SEED)
    )
    _require_nonzero_statistics(data, imputed_data)
    standardized_data, basis = imputed_data.standardize_covariates()
    result = _iterate_mcmle(standardized_data, np.linalg.solve(basis, independent_estimates), rng)

    def to_original_basis(statistics: np.ndarray) -> np.ndarray:
        differences = statistics - standardized_data.statistics
        return imputed_data.statistics + differences @ np.linalg.inv(basis)

    simulated = result.sample.draws["unconditional"][:, :, -1]
    return McmleResult(
        basis @ result.coefficients,
        basis @ result.covariance @ basis.T,
        replace(result.sample, draws={"statistics": to_original_basis(simulated)}),
        to_original_basis(result.statistics),
        basis @ result.mc_covariance @ basis.T,
    )


def _require_nonzero_statistics(data: ErgmData, imputed_data: ErgmData) -> None:
    definitions = get_kind_definitions(data.chain.table)
    for term in data.dependent_terms:
        is_zero = abs(data.statistics[term]) < ZERO_TOLERANCE
        is_zero_if_imputed = abs(imputed_data.statistics[term]) < ZERO_TOLERANCE
        # Imputed ties can make a degree statistic nonzero, but are no evidence of closure.
        if is_zero and (definitions[term].measures_closure or is_zero_if_imputed):
            raise NetlabError(
                f"{data.labels[term]} has no finite estimate: its observed statistic is 0, the "
                "minimum possible value. Remove the term."
            )


@dataclass
class BacktrackingSearch:
    """The current coefficients, and the last accepted ones to backtrack to."""

    coefficients: np.ndarray
    independent_estimates: np.ndarray
    accepted_coefficients: np.ndarray
    accepted_distance: float = np.inf
    rejected_step_count: int = 0

    @property
    def has_restarted(self) -> bool:
        return self.rejected_step_count >= RESTART_REJECTION_COUNT

    def should_reject(self, distance: float, is_stuck: bool, has_diverged: bool) -> bool:
        max_distance = (
            REJECTION_DISTANCE_FACTOR * self.accepted_distance + REJECTION_DISTANCE_MARGIN
        )
        if np.isinf(distance) or distance > max_distance:
            return True
        return is_stuck and (has_diverged or self.has_restarted)

    def reject_step(self) -> None:
        """Backtrack halfway to the accepted coefficients, or fully if no step was accepted yet."""
        self.rejected_step_count += 1
        has_moved = (self.coefficients != self.accepted_coefficients).any()
        if np.isinf(self.accepted_distance) and has_moved:
            self.coefficients = self.accepted_coefficients
        else:
            self.coefficients = (self.coefficients + self.accepted_coefficients) / 2
        if self.rejected_step_count == RESTART_REJECTION_COUNT:
            # A bimodal sample can have its mean near the data, and so mislead the search. Restart
            # from the dyad-independent model, with short steps that avoid such regions.
            self.coefficients = self.independent_estimates
            self.accepted_coefficients = self.independent_estimates
            self.accepted_distance = np.inf

    def accept_step(self, discrepancy: Discrepancy) -> None:
        """Accept the current coefficients, and take the next damped Newton step."""
        self.accepted_coefficients = self.coefficients
        self.accepted_distance = discrepancy.distance
        max_length = SHORT_STEP if self.has_restarted else LONG_STEP
        damping = min(1, max_length / discrepancy.distance)
        self.coefficients = self.coefficients + discrepancy.newton_step * damping


def _iterate_mcmle(
    data: ErgmData, independent_estimates: np.ndarray, user_rng: np.random.Generator
) -> McmleResult:
    """Step on pilot samples until they match the data, then estimate from a main sample."""
    rng = np.random.default_rng(FIXED_SEED)
    initial_estimates = _compute_initial_estimates(data, independent_estimates, rng)
    search = BacktrackingSearch(initial_estimates, independent_estimates, independent_estimates)
    edge_count = data.as_complete().values.sum()
    variable_count = len(data.values) + len(data.missing_dyads)
    thin = int(np.clip(min(2 * edge_count, variable_count), MIN_THIN, MAX_INITIAL_THIN))
    max_thin = thin * 2**MAX_THIN_DOUBLINGS
    for _ in make_progress_bar(
        "Estimating", iterable=range(MAX_ITERATIONS), total=np.inf, unit=" rounds"
    ):
        pilot_draws = draw_pilot_sample(data, search.coefficients, thin, rng)
        differences = pilot_draws["statistics"] - data.statistics
        discrepancy = Discrepancy.from_draws(data, pilot_draws)
        autocorrelation = _compute_max_autocorrelation(differences)
        # Without rejections or missing dyads, one short step from a pilot sample is accurate.
        is_well_behaved = not search.rejected_step_count and not len(data.missing_dyads)
        tolerance = SHORT_STEP if is_well_behaved else DISTANCE_TOLERANCE
        if discrepancy.distance < tolerance and autocorrelation < MAX_AUTOCORRELATION:
            search.coefficients = search.coefficients + discrepancy.newton_step
            if autocorrelation > THINNING_AUTOCORRELATION and thin < max_thin:
                thin *= 2
            # A large model that needed no restart is far from degeneracy, so one sample suffices.
            needs_fixed_seed = len(data.values) <= MAX_SMALL_VARIABLE_COUNT or search.has_restarted
            sample_rng = rng if needs_fixed_seed else user_rng
            sample = draw_main_sample(data, search.coefficients, thin, sample_rng)
            discrepancy = Discrepancy.from_draws(data, sample.draws)
            if discrepancy.information_fraction < MIN_INFORMATION_FRACTION:
                raise _make_missing_information_error(data, sample)
            if result := _estimate_from_sample(data, search.coefficients, sample):
                _require_nondegenerate(data, result, rng)
                if needs_fixed_seed:
                    return _add_seeded_draws(data, search.coefficients, result, user_rng)
                return result
            if sample.r_hat.max() >= WARMUP_RHAT_THRESHOLD:
                discrepancy = discrepancy._replace(distance=np.inf)
        is_stuck = autocorrelation > MAX_AUTOCORRELATION
        if search.should_reject(discrepancy.distance, is_stuck, _has_diverged(data, differences)):
            search.reject_step()
            if search.rejected_step_count > MAX_REJECTION_COUNT:
                break
        else:
            search.accept_step(discrepancy)
            threshold = (
                PILOT_THINNING_AUTOCORRELATION if is_well_behaved else THINNING_AUTOCORRELATION
            )
            if autocorrelation > threshold and thin < max_thin:
                thin *= 2
    # With only mutual terms, failure means a diverging coefficient, so report the largest one.
    dependent_kinds = data.chain.table.kind_codes[data.dependent_terms]
    has_only_mutual = len(dependent_kinds) and (dependent_kinds == MUTUAL).all()
    raise diagnose_failure(
        data, search.accepted_coefficients if has_only_mutual else discrepancy.t_ratios
    )


def _make_missing_information_error(data: ErgmData, sample: McmcSample) -> NetlabError:
    differences, imputed = compute_differences(data, sample.draws)
    label = data.labels[int((imputed.var(axis=0) / differences.var(axis=0)).argmax())]
    return NetlabError(
        f"{label} has no usable estimate: too few of the dyads that its statistic depends on were "
        "observed. Remove the term."
    )


def _compute_initial_estimates(
    data: ErgmData, independent_estimates: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the MPLE, or `independent_estimates` if there is none: the MLE may still exist."""
    try:
        return data.fit_mple()[0]
    except CollinearityError:
        draws = draw_pilot_sample(data, independent_estimates, len(data.values), rng)
        all_terms_vary = draws["statistics"].std(axis=(0, 1)).min() > MIN_STATISTIC_STD
        if all_terms_vary and np.isinf(Discrepancy.from_draws(data, draws).distance):
            raise  # The terms are collinear in the simulated outcomes too, not only in the data.
    except NetlabError:
        pass
    return independent_estimates


def _estimate_from_sample(
    data: ErgmData, coefficients: np.ndarray, sample: McmcSample
) -> McmleResult | None:
    """Estimate from a `sample` at `coefficients`; None unless it has mixed and matches the data."""
    if sample.r_hat.max() >= WARMUP_RHAT_THRESHOLD:
        return None
    if Discrepancy.from_draws(data, sample.draws).distance >= DISTANCE_TOLERANCE:
        return None
    differences, imputed = compute_differences(data, sample.draws)
    shift, _, covariance = maximize_likelihood_ratio(differences, imputed=imputed)
    if covariance is None or np.linalg.eigvalsh(covariance).min() <= 0:
        return None
    if len(data.missing_dyads) and (differences @ shift).std() > SHORT_STEP:
        return None  # A few importance weights would dominate the estimate.
    _, imputed_mean, imputed_covariance = compute_weighted_moments(imputed, shift)
    mc_covariance = covariance + 2 * covariance @ imputed_covariance @ covariance
    statistics = data.statistics + imputed_mean
    return McmleResult(coefficients + shift, covariance, sample, statistics, mc_covariance)


def _require_nondegenerate(data: ErgmData, result: McmleResult, rng: np.random.Generator) -> None:
    if data.is_constrained:
        return  # The constraint excludes the complete network.
    data = data.impute_missing(result.coefficients, 20 * result.thin, rng).as_complete()
    if len(data.values) <= MAX_SMALL_VARIABLE_COUNT:
        simulated_statistics = result.sample.pool_chains("statistics")
        require_unimodal(data, result.coefficients, simulated_statistics, result.thin, rng)
    if data.outcome == "tie":
        require_no_complete_mode(data, result.coefficients, result.thin, rng)


def _add_seeded_draws(
    data: ErgmData, coefficients: np.ndarray, result: McmleResult, user_rng: np.random.Generator
) -> McmleResult:
    """Re-estimate with extra draws from `user_rng`, unless that would change `converged`."""
    draw_count = max(2 * INITIAL_DRAW_COUNT - len(result.sample), MIN_SEEDED_DRAWS)
    sample = extend_sample(data, coefficients, result.sample, draw_count, user_rng)
    extended_result = _estimate_from_sample(data, coefficients, sample)
    if extended_result and extended_result.sample.converged == result.sample.converged:
        return extended_result
    return result


def _has_diverged(data: ErgmData, differences: np.ndarray) -> bool:
    """Return whether any draw's statistics are of a different magnitude than the observed ones."""
    max_differences = 4 * np.abs(data.statistics) + 30 * np.sqrt(len(data.values))
    return bool((np.abs(differences).max(axis=(0, 1)) > max_differences).any())


def _compute_max_autocorrelation(draws: np.ndarray) -> float:
    """Return the largest lag-1 autocorrelation over the terms of `draws` (chain, draw, term)."""
    variogram = (np.diff(draws, axis=1) ** 2).mean(axis=(0, 1))
    return float((1 - variogram / (2 * draws.var(axis=(0, 1))).clip(min=1e-12)).max())
