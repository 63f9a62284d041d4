"""Convergence reporting and reproducibility of the multi-chain runner."""

import numpy as np
import pytest

import netlab as nl
from netlab.mcmc import runner
from netlab.models.mcmc_fit import format_diagnostics

SAMPSON = nl.datasets.sampson()


def test_chains_with_different_predictions_are_not_converged():
    class FixedModeChain:
        def __init__(self, rng):
            self.rng = rng
            self.mode = next(modes)

        def advance(self, draw_count, thin, is_warmup):
            return {
                "coefficients": self.rng.normal(size=(draw_count, 1)),
                "tie": np.full(draw_count, self.mode),
            }

    modes = iter([0.1, 0.1, 0.1, 0.5])
    settings = runner.SamplerSettings(10, 1, 1, 100_000)
    posterior = runner.run_chains(
        FixedModeChain,
        {"coefficients": ["edges"]},
        settings,
        np.random.default_rng(1),
        None,
        lambda draws: draws["tie"].mean(),
    )
    assert not posterior.converged and "differ by 0.40" in format_diagnostics(posterior)
    assert posterior.steps < 10_000


@pytest.fixture(scope="module", params=[nl.p2, nl.ame, nl.latent_space])
def estimator(request):
    return request.param


@pytest.fixture(scope="module")
def short_fit(estimator):
    return estimator(SAMPSON, "edges", max_steps=60, seed=1)


def test_chains_stopped_by_max_steps_are_reported_as_not_converged(short_fit):
    assert not short_fit.converged
    assert repr(short_fit).startswith("NOT CONVERGED")


def test_chains_give_same_draws_serially_and_in_parallel(short_fit, estimator, monkeypatch):
    monkeypatch.setattr(runner, "parallel_map", lambda function, tasks: list(map(function, tasks)))
    assert estimator(SAMPSON, "edges", max_steps=60, seed=1).draws.equals(short_fit.draws)
