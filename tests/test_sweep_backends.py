"""`sweep` with each joblib backend."""

import joblib

import netlab as nl


def test_sweep_result_is_independent_of_jobs_and_backend():
    def simulate_statistics(theta, beta2, seed):
        return nl.JointModel(8, theta, beta2=beta2).sample(3, seed=seed).statistics

    settings = {"theta": [-1, 0], "beta2": [0, 1]}
    table = nl.sweep(simulate_statistics, settings, seed=1)
    assert table.shape == (12, 8) and list(table)[:3] == ["theta", "beta2", "graph"]
    assert table.equals(nl.sweep(simulate_statistics, settings, jobs=1, seed=1))
    with joblib.parallel_config(backend="loky"):
        assert table.equals(nl.sweep(simulate_statistics, settings, jobs=2, seed=1))
