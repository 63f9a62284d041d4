"""The output of interrupts, errors and progress bars in a Jupyter kernel."""

import io
import time

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from tqdm import tqdm

import netlab as nl
from netlab.progress import make_progress_bar


@pytest.fixture(scope="module")
def run_cell():
    """A function that executes code, interrupts the kernel if it prints "go", and returns its output."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(extra_arguments=["--HistoryManager.hist_file=:memory:"])
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)

    def execute_code(code):
        lines = []

        def collect_output(message):
            content = message["content"]
            if content.get("text", "").startswith("go"):
                time.sleep(0.3)
                manager.interrupt_kernel()
            elif message["msg_type"] in ("error", "stream", "execute_result"):
                lines.extend(
                    content.get("traceback")
                    or [content.get("text") or content["data"]["text/plain"]]
                )

        client.execute_interactive(
            code, output_hook=collect_output, timeout=300, stop_on_error=False
        )
        return "\n".join(lines)

    execute_code("import time, netlab as nl; nl.sweep")
    yield execute_code
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_netlab_error_displays_message_without_traceback(run_cell):
    expected = "NetlabError: `expected` is required, got None. Pass it as the second argument."
    assert run_cell("nl.check(1)") == expected


def test_other_exception_displays_traceback(run_cell):
    assert "Traceback" in run_cell("1 / 0")


def test_interrupt_outside_netlab_displays_traceback(run_cell):
    assert "Traceback" in run_cell("print('go', flush=True)\nwhile True: pass")


def test_placeholder_answer_displays_no_output(run_cell):
    assert run_cell("answer = ...\nanswer") == ""


@pytest.mark.parametrize("step", ["sum(range(10_000))", "model.sample(10**6, seed=seed)"])
def test_interrupt_terminates_sweep_threads_with_one_line_message(run_cell, step):
    sweep_code = f"""
model = nl.JointModel(10, -1)
running = set()
model.sample(1)
def loop_forever(k, seed):
    running.add(k)
    try:
        if k == 0:
            print("go", flush=True)
        while True:
            {step}
    finally:
        running.remove(k)
nl.sweep(loop_forever, {{"k": range(6)}}, jobs=2)"""
    assert run_cell(sweep_code) == "Stopped. Run the cell to start again."
    wait_code = "for _ in range(200): time.sleep(0.05 * bool(running))\nrunning"
    assert run_cell(wait_code) == "set()"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"unit": " steps"}, "Trying: 1,680 steps so far"),
        ({"iterable": range(2000), "total": float("inf")}, "Trying: 1,680 so far"),
        ({"iterable": range(2000)}, "Trying: 1,680 of 2,000"),
    ],
)
def test_progress_bar_shows_total_only_if_finite(monkeypatch, options, text):
    monkeypatch.delenv("TQDM_DISABLE")
    with make_progress_bar("Trying", **options) as bar:
        bar.update(1680)
        assert str(bar).startswith(f"{text}, in ")


@pytest.mark.parametrize(
    "simulate",
    [
        lambda: nl.JointModel(30).simulate(3_000_000, every=100_000, seed=1),
        lambda: nl.simulate_ergm(30, "edges + triangle", [-2, 0.1], 20, seed=1),
        lambda: nl.simulate_alaam(nl.datasets.florentine(), [0, 0, 0.1], 20, seed=1),
    ],
    ids=["joint", "ergm", "alaam"],
)
def test_simulation_progress_bar_reaches_total(monkeypatch, simulate):
    bars = []

    def make_undelayed_bar(**options):
        bars.append(tqdm(**options | {"delay": 0, "disable": False, "file": io.StringIO()}))
        return bars[-1]

    simulate()  # Compiling has a notice of its own.
    monkeypatch.setattr("netlab.progress.tqdm", make_undelayed_bar)
    simulate()
    assert {bar.desc for bar in bars} == {"Simulating"}
    assert [bar.n for bar in bars] == pytest.approx([bar.total for bar in bars], rel=1e-3)
