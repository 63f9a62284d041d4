"""Run several MCMC chains until they converge, with a progress bar."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import Protocol

import numpy as np

from netlab.mcmc.diagnostics import compute_rhat_and_ess
from netlab.numerics.parallel import MAX_THREADS, parallel_map, raise_if_cancelled
from netlab.progress import make_progress_bar
from netlab.validation import validate_integer

CHAIN_COUNT = 4
RHAT_THRESHOLD = 1.01
MIN_ESS = 400
# Converged chains differ by less than this in the predicted probability of every tie.
PREDICTION_DIFFERENCE_THRESHOLD = 0.3
INITIAL_DRAW_COUNT = 250  # Per chain.
MAX_RETAINED_DRAWS = 1_000  # Per chain.
WARMUP_RHAT_THRESHOLD = 1.1  # Above this R-hat, the earliest draws are discarded as warm-up.
# Sampling stops if this multiple of the steps leaves this fraction of the prediction difference.
STALL_STEP_FACTOR = 3
STALL_DIFFERENCE_FRACTION = 0.9
type Draws = dict[str, np.ndarray]  # For each parameter block, an array with a row per draw.
BATCH_CELLS = 100_000  # The number of values that fit in the CPU cache.
EXPENSIVE_STEP_COST = 5e5  # Above this operation count per step, convergence is checked more often.
CHUNK_COST = 2e7  # The approximate operation count between checks for KeyboardInterrupt.


class Chain(Protocol):
    def advance(self, draw_count: int, thin: int, is_warmup: bool) -> Draws:
        """Take `draw_count` × `thin` steps, and return every `thin`-th state."""


@dataclass(frozen=True)
class SamplerSettings:
    """Warm-up length, initial thinning interval, operation count per step, and iteration limit."""

    warmup_steps: int
    thin: int
    step_cost: float
    max_steps: int


@dataclass(frozen=True)
class McmcSample:
    """Draws of shape (chains, draws, ...) for each parameter block, with convergence diagnostics.

    `monitored` gives the parameter labels of the blocks that `r_hat` and `ess` cover.
    """

    draws: Draws
    monitored: Mapping[str, Sequence[str]]
    steps: int
    thin: int
    r_hat: np.ndarray
    ess: np.ndarray
    max_prediction_difference: float = 0

    @classmethod
    def from_draws(
        cls, draws: Draws, monitored: Mapping[str, Sequence[str]], steps: int, thin: int
    ) -> McmcSample:
        table = np.concatenate([draws[name] for name in monitored], axis=2)
        return cls(draws, monitored, steps, thin, *compute_rhat_and_ess(table))

    def __len__(self) -> int:
        return next(iter(self.draws.values())).shape[1]

    def select_draws(self, selection: slice) -> McmcSample:
        return replace(
            self, draws={name: values[:, selection] for name, values in self.draws.items()}
        )

    @property
    def converged(self) -> bool:
        is_precise = self.r_hat.max() < RHAT_THRESHOLD and self.ess.min() >= MIN_ESS
        return bool(is_precise and self.max_prediction_difference < PREDICTION_DIFFERENCE_THRESHOLD)

    def pool_chains(self, name: str) -> np.ndarray:
        """Return the draws of block `name`, concatenated over the chains."""
        return np.concatenate(self.draws[name])

    def subsample_draws(self, target_count: int = 400) -> Draws:
        """Return about `target_count` evenly spaced draws, which a Fit stores for prediction."""
        stride = max(CHAIN_COUNT * len(self) // target_count, 1)
        return {name: self.pool_chains(name)[::stride].copy() for name in self.draws}


def concatenate_draws(batches: Sequence[Draws], axis: int = 1) -> Draws:
    return {name: np.concatenate([batch[name] for batch in batches], axis) for name in batches[0]}


def advance_chains(
    chains: Sequence[Chain], draw_count: int, thin: int, is_warmup: bool = False
) -> Draws:
    per_chain = parallel_map(methodcaller("advance", draw_count, thin, is_warmup), chains)
    return {
        name: np.array([chain_draws[name] for chain_draws in per_chain]) for name in per_chain[0]
    }


def run_chains(
    make_chain: Callable[[np.random.Generator], Chain],
    monitored: Mapping[str, Sequence[str]],
    settings: SamplerSettings,
    rng: np.random.Generator,
    max_steps: int | None = None,
    predict: Callable[[Draws], np.ndarray] | None = None,
) -> McmcSample:
    """Sample until every `monitored` parameter meets `RHAT_THRESHOLD` and `MIN_ESS`.

    Chains can meet both and still have different latent positions. If `predict` is provided, which
    maps draws to tie probabilities, the chains must also agree on those.

    Each chain has its own generator, and the schedule depends only on the data, so a seed gives the
    same draws for any number of cores.
    """
    step_limit = (
        settings.max_steps
        if max_steps is None
        else validate_integer("max_steps", max_steps, minimum=20)
    )
    chains = [make_chain(child) for child in rng.spawn(CHAIN_COUNT)]
    steps = 0

    def advance_in_chunks(draw_count: int, thin: int, is_warmup: bool = False) -> Draws:
        nonlocal steps
        batches = []
        chunk_size = max(int(CHUNK_COST / settings.step_cost / thin), 1)
        for batch_size in np.diff([*range(0, draw_count, chunk_size), draw_count]).tolist():
            batches.append(advance_chains(chains, batch_size, thin, is_warmup))
            steps += batch_size * thin
            bar.update(batch_size * thin)
        return concatenate_draws(batches)

    with make_progress_bar("Sampling", unit=" steps") as bar:
        thin = min(settings.thin, max(step_limit // 500, 1))
        advance_in_chunks(
            max(min(settings.warmup_steps, step_limit // 2) // thin, 1), thin, is_warmup=True
        )
        draws = advance_in_chunks(min(INITIAL_DRAW_COUNT, (step_limit - steps) // thin), thin)
        # The first sample in which only the predictions differed.
        first_disagreement: McmcSample | None = None
        while True:
            sample = McmcSample.from_draws(draws, monitored, steps, thin)
            should_stop = steps + 2 * thin > step_limit
            summary = f"R-hat {sample.r_hat.max():.2f}, effective sample {sample.ess.min():.0f}"
            bar.set_postfix_str(f"{summary} of {MIN_ESS}", refresh=False)
            if predict and (sample.converged or should_stop):
                sample = replace(
                    sample,
                    max_prediction_difference=_compute_max_prediction_difference(sample, predict),
                )
                first_disagreement = first_disagreement or sample
                # Chains in separate modes do not converge with more steps.
                should_stop |= (
                    steps > STALL_STEP_FACTOR * first_disagreement.steps
                    and sample.max_prediction_difference
                    > STALL_DIFFERENCE_FRACTION * first_disagreement.max_prediction_difference
                )
            if should_stop or sample.converged:
                return sample
            if sample.r_hat.max() > WARMUP_RHAT_THRESHOLD:
                sample = sample.select_draws(slice(len(sample) // 5, None))
            if len(sample) > MAX_RETAINED_DRAWS * 2 // 3:
                sample = sample.select_draws(slice(1, None, 2))
                thin = 2 * thin
            extra_count = max(len(sample) // 4, 80) // (
                3 if settings.step_cost > EXPENSIVE_STEP_COST else 1
            )
            extra_count = min(extra_count, (step_limit - steps) // thin)
            draws = concatenate_draws([sample.draws, advance_in_chunks(extra_count, thin)])


def average_over_draws(
    compute_batch_sum: Callable[[Draws], np.ndarray], draws: Draws, cell_count: int
) -> np.ndarray:
    """Return the posterior mean of an array with `cell_count` cells, computed in batches of draws."""
    draw_count = len(draws["coefficients"])
    batch_size = max(BATCH_CELLS // cell_count, 1)
    batch_starts = np.arange(0, draw_count, batch_size)

    def sum_chunk(starts: np.ndarray) -> np.ndarray:
        total = np.zeros(())
        for start in starts:
            raise_if_cancelled()
            batch = {name: values[start : start + batch_size] for name, values in draws.items()}
            total = total + compute_batch_sum(batch)
        return total

    # The chunks do not depend on the core count, so neither does the rounding error.
    chunks = np.array_split(batch_starts, min(len(batch_starts), MAX_THREADS))
    sums = parallel_map(sum_chunk, chunks) if len(chunks) > 1 else [sum_chunk(batch_starts)]
    return np.sum(sums, axis=0) / draw_count


def _compute_max_prediction_difference(
    sample: McmcSample, predict: Callable[[Draws], np.ndarray]
) -> float:
    draws = sample.select_draws(slice(None, None, max(len(sample) // 100, 1))).draws
    per_chain = [
        predict({name: values[chain] for name, values in draws.items()})
        for chain in range(CHAIN_COUNT)
    ]
    return float(np.ptp(per_chain, axis=0).max())
