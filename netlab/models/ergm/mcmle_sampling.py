"""The MCMC samples that MCMLE uses, and their discrepancy from the observed statistics."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from netlab.mcmc.runner import (
    CHAIN_COUNT,
    Draws,
    McmcSample,
    SamplerSettings,
    advance_chains,
    concatenate_draws,
    run_chains,
)
from netlab.models.ergm.data import ErgmData
from netlab.models.ergm.grouped_chain import ErgmChain

MAX_SMALL_VARIABLE_COUNT = 10_000  # Up to this many dyads or actors, extra chains are cheap.
LARGE_MODEL_SUBDRAWS = 4  # Above it `thin` is large, so the estimate also uses intermediate states.
PILOT_DRAWS = 64
PILOT_DRAWS_PER_TERM = 8
PILOT_BURN_IN_DRAWS = 16
MAX_PILOT_SCALE = 4  # Missing dyads multiply the pilot sample's size by at most its square.
MAIN_BURN_IN_DRAWS = 10
MAX_MAIN_DRAWS = 2_000
MAIN_STEP_COST = 50.0
# Fractions of the complete-data information that the observed dyads hold.
SUFFICIENT_INFORMATION_FRACTION = 0.4  # Below this, the main sample is enlarged.
MIN_STEP_INFORMATION_FRACTION = 0.1  # A lower bound, which keeps Newton steps short.
MAX_SAMPLE_GROWTH = 30
SINGULARITY_TOLERANCE = 1e-9
MIN_DISTANCE = 1e-6


class Discrepancy(NamedTuple):
    """The discrepancy between the mean simulated statistics and the observed statistics."""

    newton_step: np.ndarray
    distance: float  # The step's length in standard deviations; inf for collinear statistics.
    t_ratios: np.ndarray  # For each term, the mean difference over its standard deviation.
    information_fraction: float = 1.0  # Observed over complete information, in the worst direction.

    @classmethod
    def from_draws(cls, data: ErgmData, draws: Draws) -> Discrepancy:
        differences, imputed = compute_differences(data, draws)
        mean = differences.mean(axis=0)
        std = differences.std(axis=0).clip(min=SINGULARITY_TOLERANCE)
        scaled = (differences - mean) / std
        scaled_imputed = (imputed - imputed.mean(axis=0)) / std
        correlation = scaled.T @ scaled / len(scaled)
        t_ratios = (mean - imputed.mean(axis=0)) / std
        if np.linalg.eigvalsh(correlation).min() < SINGULARITY_TOLERANCE:
            return cls(0 * mean, np.inf, t_ratios)
        # Along the generalized eigenvectors the statistics are uncorrelated, and each eigenvalue
        # is the fraction of missing information.
        imputed_covariance = scaled_imputed.T @ scaled_imputed / len(scaled_imputed)
        missing_fractions, eigenvectors = eigh(imputed_covariance, correlation)
        observed_fractions = (1 - missing_fractions).clip(min=MIN_STEP_INFORMATION_FRACTION)
        whitened_step = -(t_ratios @ eigenvectors) / observed_fractions
        return cls(
            newton_step=eigenvectors @ whitened_step / std,
            distance=max(float(np.linalg.norm(whitened_step)), MIN_DISTANCE),
            t_ratios=t_ratios,
            information_fraction=max(1 - missing_fractions.max(), SINGULARITY_TOLERANCE),
        )


def compute_differences(data: ErgmData, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
    """Return simulated minus observed statistics, for the unconditional and conditional chains."""
    term_count = len(data.labels)
    unconditional = draws["unconditional"].reshape(-1, term_count)
    return unconditional - data.statistics, draws["imputed"].reshape(-1, term_count)


@dataclass(eq=False)
class _ChainPair:
    """An unconditional chain and, if dyads are missing, a chain conditional on the observed dyads.

    Its draws have three parts. "unconditional" is the first chain's statistics, including any
    subdraws. "imputed" is the conditional chain's statistics minus the data's. "statistics" is
    their difference, which is centred on the data at the MLE and shows if either chain mixes badly.
    """

    data: ErgmData
    coefficients: np.ndarray
    rng: np.random.Generator

    @cached_property
    def chains(self) -> tuple[ErgmChain, ErgmChain | None]:
        """Created lazily, so that each worker thread makes its own copies."""
        chain = self.data.chain
        missing_dyads = self.data.missing_dyads
        return chain.copy(), chain.restrict_to_dyads(missing_dyads) if len(missing_dyads) else None

    def advance(self, count: int, thin: int, is_warmup: bool) -> Draws:
        unconditional_chain, conditional_chain = self.chains
        is_large = len(self.data.values) > MAX_SMALL_VARIABLE_COUNT
        subdraw_count = LARGE_MODEL_SUBDRAWS if is_large else 1
        unconditional = self._draw_statistics(
            unconditional_chain, count * subdraw_count, -(-thin // subdraw_count)
        ).reshape(count, subdraw_count, -1)
        imputed = np.zeros((count, len(self.data.labels)))
        if conditional_chain:
            imputation_thin = self.data.count_imputation_steps(thin)
            imputed = self._draw_statistics(conditional_chain, count, imputation_thin)
            imputed -= self.data.statistics
        # R-hat uses ranks, so rounding errors must not distinguish equal counts in different chains.
        statistics = (unconditional[:, -1] - imputed).round(7)
        return {"unconditional": unconditional, "statistics": statistics, "imputed": imputed}

    def _draw_statistics(self, chain: ErgmChain, draw_count: int, thin: int) -> np.ndarray:
        coefficients = self.data.append_fixed(self.coefficients)
        draws = chain.draw_sample(coefficients, draw_count, thin, self.rng)
        return draws.statistics[:, : len(self.data.labels)]


def _run_new_chains(
    data: ErgmData,
    coefficients: np.ndarray,
    burn_in_draws: int,
    draw_count: int,
    thin: int,
    rng: np.random.Generator,
) -> Draws:
    """Start chains at the data. Each returned array has the axes (chain, draw, ..., term)."""
    chains = [_ChainPair(data, coefficients, chain_rng) for chain_rng in rng.spawn(CHAIN_COUNT)]
    draws = advance_chains(chains, burn_in_draws + draw_count, thin)
    return {name: values[:, burn_in_draws:] for name, values in draws.items()}


def draw_pilot_sample(
    data: ErgmData, coefficients: np.ndarray, thin: int, rng: np.random.Generator
) -> Draws:
    """Draw a short sample for one Newton step. Missing dyads add noise, so they enlarge it."""
    growth = min(1 + len(data.missing_dyads) / len(data.values), MAX_PILOT_SCALE) ** 2
    draw_count = int((PILOT_DRAWS + PILOT_DRAWS_PER_TERM * len(coefficients)) * growth)
    return _run_new_chains(data, coefficients, PILOT_BURN_IN_DRAWS, draw_count, thin, rng)


def draw_main_sample(
    data: ErgmData, coefficients: np.ndarray, thin: int, rng: np.random.Generator
) -> McmcSample:
    """Draw the sample for the final estimate, until R-hat and ESS indicate convergence."""
    settings = SamplerSettings(
        warmup_steps=MAIN_BURN_IN_DRAWS * thin,
        thin=thin,
        step_cost=MAIN_STEP_COST,
        max_steps=MAX_MAIN_DRAWS * thin,
    )
    make_chain = partial(_ChainPair, data, coefficients)
    sample = run_chains(make_chain, {"statistics": data.labels}, settings, rng)
    # The observed information is a difference of two covariances, so a small one needs more draws.
    information_fraction = Discrepancy.from_draws(data, sample.draws).information_fraction
    growth = min((SUFFICIENT_INFORMATION_FRACTION / information_fraction) ** 2, MAX_SAMPLE_GROWTH)
    if growth <= 1 or not sample.converged:
        return sample
    return extend_sample(data, coefficients, sample, int(len(sample) * (growth - 1)) + 1, rng)


def extend_sample(
    data: ErgmData,
    coefficients: np.ndarray,
    sample: McmcSample,
    draw_count: int,
    rng: np.random.Generator,
) -> McmcSample:
    """Return `sample` with `draw_count` more draws per chain."""
    new_draws = _run_new_chains(
        data, coefficients, MAIN_BURN_IN_DRAWS, draw_count, sample.thin, rng
    )
    draws = concatenate_draws([sample.draws, new_draws])
    step_count = sample.steps + draw_count * sample.thin
    return McmcSample.from_draws(draws, sample.monitored, step_count, sample.thin)
