"""`sweep` on a local Dask cluster."""

import os
import subprocess
import sys

import pandas as pd

CLUSTER_TIMEOUT_SECONDS = 600
# A separate process imports Dask, so its packages never enter the test process.
SWEEP_SCRIPT = """
import os

import joblib
from distributed import Client, LocalCluster

import netlab as nl


def sample_statistics(theta, seed):
    statistics = nl.JointModel(10, theta).sample(20, seed=seed).statistics.mean()
    return {**statistics, "pid": os.getpid()}


if __name__ == "__main__":
    settings = {"theta": [-2, -1, 0, 1]}
    nl.sweep(sample_statistics, settings, seed=1).to_pickle("threads.pkl")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Without a dashboard, the scheduler still serves HTTP, by default on all interfaces.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory="dask",
        ) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        nl.sweep(sample_statistics, settings, seed=1).to_pickle("dask.pkl")
"""


def test_sweep_on_dask_cluster_equals_threaded_result(install_packages, tmp_path):
    search_path = [install_packages("dask", "distributed"), os.environ.get("PYTHONPATH")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, search_path)))}
    (tmp_path / "run_sweep.py").write_text(SWEEP_SCRIPT)
    subprocess.run(
        [sys.executable, "run_sweep.py"],
        cwd=tmp_path,
        env=environment,
        check=True,
        timeout=CLUSTER_TIMEOUT_SECONDS,
    )
    expected = pd.read_pickle(tmp_path / "threads.pkl")
    actual = pd.read_pickle(tmp_path / "dask.pkl")
    assert set(actual.pop("pid")).isdisjoint(expected.pop("pid")), "No call ran on a Dask worker"
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
