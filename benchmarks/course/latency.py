"""Latency of the import, lesson cells, commands and large networks. Requires Linux."""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import pandas as pd

from benchmarks.cases import CallInputs, get_call
from benchmarks.paths import import_test_helper
from benchmarks.profiling import get_peak_megabytes, get_resident_megabytes, measure_in_subprocess
from benchmarks.tables import format_significant, print_header, print_row
from benchmarks.timing import time_after_warmup, time_call
from netlab.course.execution import execute_notebook
from netlab.course.workbook.lessons import load_lessons

WARMUP_ACTOR_COUNT = 30
FUNCTIONS_BY_ACTOR_COUNT = {
    5_000: ["profile_distance", "cluster", "concor"],
    1_000: ["factions", "fit_blockmodel", "kliquefinder", "automorphic_search", "rege"],
    500: ["p1", "cross_nested_poisson"],
    2_000: ["ergm"],
    100_000: ["rnm", "mcl", "leiden"],
}
COMMANDS = [
    "--help", "init workbook", "fresh 4 workbook", "progress workbook", "doctor", "export html",
    "export slides", "export nbgrader", "export problems sets --seed 1",
    "refresh workbook/solutions/04_clustering.ipynb", "compile",
]  # fmt: skip
STARTUP_SCRIPTS = {
    "Python's start and `import netlab`": "import netlab",
    "The same, with a first `describe`": "import netlab as nl; nl.describe(nl.datasets.karate())",
}


def run_python(*arguments, **options):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, **options)


def time_commands(directory):
    def time_command(command, **options):
        return time_call(lambda: run_python("-m", "netlab", *command.split(), **options))[1]

    durations = {
        f"`netlab {command}`": time_command(command, cwd=directory) for command in COMMANDS
    }
    cold_environment = os.environ | {"NUMBA_CACHE_DIR": str(directory / "empty")}
    durations["`netlab compile`, nothing compiled"] = time_command("compile", env=cold_environment)
    lab = import_test_helper("lab")
    start_time = time.perf_counter()
    with lab.run_lab_server(directory):
        durations["`netlab lab`, until it serves"] = time.perf_counter() - start_time
    return durations


def get_cell_seconds(cell):
    timestamps = cell.metadata.execution
    start_time = datetime.fromisoformat(timestamps["iopub.status.busy"])
    end_time = datetime.fromisoformat(timestamps["iopub.status.idle"])
    return (end_time - start_time).total_seconds()


def run_lesson(notebook, cache_directory):
    """Return the slowest cell's seconds, the total with kernel startup, and peak megabytes."""
    start_time = time.perf_counter()
    with execute_notebook(notebook, NUMBA_CACHE_DIR=cache_directory) as kernel:
        total_seconds = time.perf_counter() - start_time
        megabytes = get_peak_megabytes(kernel.pid)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return max(map(get_cell_seconds, code_cells)), total_seconds, megabytes


def measure_lesson(notebook):
    """Run a lesson with a cold JIT cache, and then with a warm one."""
    with tempfile.TemporaryDirectory() as cache_directory:
        cold_cell_seconds, _, cold_megabytes = run_lesson(notebook, cache_directory)
        warm_cell_seconds, total_seconds, warm_megabytes = run_lesson(notebook, cache_directory)
    return {
        "cold_cell_seconds": cold_cell_seconds,
        "warm_cell_seconds": warm_cell_seconds,
        "total_seconds": total_seconds,
        "cold_megabytes": cold_megabytes,
        "warm_megabytes": warm_megabytes,
    }


def measure_large_networks(directory):
    """Yield one table row per actor count."""
    for actor_count, function_names in FUNCTIONS_BY_ACTOR_COUNT.items():
        warmup_inputs = CallInputs(WARMUP_ACTOR_COUNT, False, directory)
        inputs = CallInputs(actor_count, False, directory)
        measurements = {}
        for name in function_names:
            call = get_call(name)
            _, measurements[name] = measure_in_subprocess(
                warmup_inputs.compile_call(call), inputs.compile_call(call)
            )
        peak_megabytes = max(measurement.megabytes for measurement in measurements.values())
        total_megabytes = get_resident_megabytes() + peak_megabytes
        times = ", ".join(f"`{name}` {measurement}" for name, measurement in measurements.items())
        yield f"{actor_count:,} actors", f"{times}; at most {total_megabytes:,.0f} MB"


def main(*lesson_selection):
    notebooks = load_lessons(lesson_selection or None)
    with tempfile.TemporaryDirectory() as directory:
        network_rows = [] if lesson_selection else list(measure_large_networks(Path(directory)))
        command_durations = {} if lesson_selection else time_commands(Path(directory))
    table = pd.DataFrame(
        {name[:2]: measure_lesson(notebook) for name, notebook in notebooks.items()}
    ).T

    print_header("Measure", "Result")
    for label, script in STARTUP_SCRIPTS.items():
        _, seconds = time_after_warmup(lambda: run_python("-c", script))
        print_row(label, f"{seconds:.3g} s")
    for label, value, unit in [
        ("Longest cell, nothing compiled", table["cold_cell_seconds"].max(), "s"),
        ("Longest cell, later", table["warm_cell_seconds"].max(), "s"),
        ("All lessons, with their kernels' starts", table["total_seconds"].sum(), "s"),
        ("A kernel's peak memory, nothing compiled", table["cold_megabytes"].max(), "MB"),
        ("A kernel's peak memory, later", table["warm_megabytes"].max(), "MB"),
    ]:
        print_row(label, f"{value:.3g} {unit}")
    for row in network_rows:
        print_row(*row)

    print_header(
        "Lesson",
        "Longest cell, nothing compiled",
        "Later",
        "Whole lesson",
        "Peak memory: first, later",
    )
    for lesson, (*durations, cold_megabytes, warm_megabytes) in table.iterrows():
        memory = f"{cold_megabytes:.0f}, {warm_megabytes:.0f} MB"
        print_row(lesson, *(f"{seconds:.1f} s" for seconds in durations), memory)

    print_header("Command", "Time")
    for command, seconds in command_durations.items():
        print_row(command, f"{format_significant(seconds, 2)} s")
