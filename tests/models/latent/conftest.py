import pytest

from netlab.mcmc import runner


@pytest.fixture
def long_chains(monkeypatch):
    monkeypatch.setattr(runner, "INITIAL_DRAW_COUNT", 5_000)
