"""R-hat and effective sample size, compared with ArviZ."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from pytest import approx
from scipy.signal import lfilter

from netlab.mcmc.diagnostics import compute_rhat_and_ess


@pytest.mark.parametrize("chain_count", [1, 4])
@pytest.mark.parametrize("draw_count", [4, 9, 50, 251, 1000])
def test_rhat_and_ess_match_arviz(chain_count, draw_count):
    noise = np.random.default_rng(draw_count).normal(size=(chain_count, draw_count))
    draws = np.stack(
        [
            *(
                lfilter([1], [1, -autocorrelation], noise)
                for autocorrelation in (-0.7, 0, 0.6, 0.99)
            ),
            noise + np.arange(chain_count)[:, None],  # Different means.
            noise * np.arange(1, chain_count + 1)[:, None],  # Different variances.
            np.round(noise * 2),
            np.exp(5 * noise),
        ],
        axis=2,
    )
    r_hat, ess = compute_rhat_and_ess(draws)
    assert ess == approx(array_stats.ess(draws, chain_axis=0, draw_axis=1), rel=0.005)
    if chain_count > 1:  # ArviZ does not compute R-hat for one chain.
        assert r_hat == approx(array_stats.rhat(draws, chain_axis=0, draw_axis=1))


def test_rhat_is_infinite_for_constant_or_nan_draws():
    draws = np.random.default_rng(1).normal(size=(4, 100, 3))
    draws[..., 0] = 7
    draws[2, 5, 1] = np.nan
    assert np.isinf(compute_rhat_and_ess(draws)[0]).tolist() == [True, True, False]


def test_rhat_is_infinite_for_fewer_than_four_draws():
    draws = np.random.default_rng(1).normal(size=(4, 3, 3))
    assert np.isinf(compute_rhat_and_ess(draws)[0]).all()
