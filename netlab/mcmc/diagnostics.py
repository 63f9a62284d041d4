"""R-hat and effective sample size (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

from functools import lru_cache

import numpy as np
from scipy import fft, special


def compute_rhat_and_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return rank-normalised split R-hat and bulk ESS for `draws` (chains, draws, parameters)."""
    half_length = draws.shape[1] // 2
    parameter_count = draws.shape[2]
    if half_length < 2:
        return np.full(parameter_count, np.inf), np.zeros(parameter_count)
    by_parameter = draws.transpose(2, 0, 1)
    split_chains = np.concatenate(
        [by_parameter[..., :half_length], by_parameter[..., -half_length:]], axis=1
    )
    with np.errstate(all="ignore"):
        bulk = _rank_normalize(split_chains)
        tails = _rank_normalize(
            abs(split_chains - np.median(split_chains, axis=(1, 2), keepdims=True))
        )
        r_hat = np.sqrt(_compute_variance_ratio(bulk))
        r_hat = np.where(
            np.isnan(r_hat), np.inf, np.fmax(r_hat, np.sqrt(_compute_variance_ratio(tails)))
        )
        ess = np.where(np.ptp(bulk, axis=(1, 2)) > 0, _compute_ess(bulk), bulk[:1].size)
    has_nan = np.isnan(split_chains).any(axis=(1, 2))
    return np.where(has_nan, np.inf, r_hat), np.where(has_nan, 0, ess)


def _rank_normalize(values: np.ndarray) -> np.ndarray:
    """Replace each parameter's draws by the normal scores of their ranks. Ties get the mean rank."""
    draw_count = values[:1].size
    order = (
        values.reshape(-1, draw_count).argsort() + np.arange(0, values.size, draw_count)[:, None]
    ).ravel()
    sorted_values = values.ravel()[order]
    is_run_start = np.ones(values.size + 1, dtype=bool)
    is_run_start[1:-1] = sorted_values[1:] != sorted_values[:-1]
    is_run_start[::draw_count] = True
    run_starts = np.flatnonzero(is_run_start)
    run_lengths = np.diff(run_starts)
    scores = np.empty(values.size)
    scores[order] = _compute_normal_scores(draw_count)[
        2 * (run_starts[:-1] % draw_count) + run_lengths + 1
    ].repeat(run_lengths)
    return scores.reshape(values.shape)


@lru_cache(4)
def _compute_normal_scores(draw_count: int) -> np.ndarray:
    """Return Blom's normal scores for `draw_count` values, indexed by twice the rank."""
    return special.ndtri((np.arange(2 * draw_count + 1) / 2 - 3 / 8) / (draw_count + 1 / 4))


def _compute_variance_ratio(chains: np.ndarray) -> np.ndarray:
    """Return the pooled variance divided by the within-chain variance, which is R-hat squared."""
    within_variance = chains.var(axis=2, ddof=1).mean(axis=1)
    return 1 - 1 / chains.shape[2] + chains.mean(axis=2).var(axis=1, ddof=1) / within_variance


def _compute_ess(chains: np.ndarray) -> np.ndarray:
    """Return the draw count divided by the integrated autocorrelation time.

    The time is estimated by Geyer's initial monotone sequence: sums over pairs of consecutive lags,
    made non-increasing and truncated at the first negative sum.
    """
    chain_length = chains.shape[2]
    draw_count = chains[:1].size
    fft_length = fft.next_fast_len(2 * chain_length, real=True)
    spectrum = fft.rfft(chains - chains.mean(axis=2, keepdims=True), fft_length)
    covariance = (
        fft.irfft((spectrum * spectrum.conj()).real.mean(axis=1), fft_length)[:, :chain_length]
        / chain_length
    )
    within_variance = covariance[:, :1] * chain_length / (chain_length - 1)
    correlation = 1 - (1 - covariance / within_variance) / _compute_variance_ratio(chains)[:, None]
    correlation[:, 0] = 1
    lag_pair_count = max((chain_length - 1) // 2, 1)
    even_lag_correlations = correlation[:, : 2 * lag_pair_count : 2]
    odd_lag_correlations = correlation[:, 1 : 2 * lag_pair_count : 2]
    pair_sums = np.minimum.accumulate(even_lag_correlations + odd_lag_correlations, axis=1).clip(
        min=0
    )
    pair_sums[:, -1] = 0
    next_lag = even_lag_correlations[
        np.arange(len(even_lag_correlations)), (pair_sums > 0).sum(axis=1)
    ].clip(min=0)
    return draw_count / np.maximum(
        2 * pair_sums.sum(axis=1) - 1 + next_lag, 1 / np.log10(draw_count)
    )
