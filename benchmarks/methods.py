"""Time every function at 30 and 300 actors and at its limit, on sparse and dense networks.

Each call runs in its own forked process, with a timeout and a memory limit. Requires Linux.
"""

import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmarks.cases import CALLS_BY_ACTOR_LIMIT, CallInputs
from benchmarks.profiling import measure_in_subprocess
from benchmarks.tables import print_header, print_row

SMALL_ACTOR_COUNT = 30
MEDIUM_ACTOR_COUNT = 300
MAX_DENSE_ACTOR_COUNT = 5_000


def measure_calls(limits_by_call, directory):
    """Return six measurements per call, in the order of the table's columns."""
    measurements = defaultdict(list)
    small_inputs = CallInputs(SMALL_ACTOR_COUNT, False, directory)
    for call in limits_by_call:
        function = small_inputs.compile_call(call)
        measure_in_subprocess(function)  # Populate the JIT cache.
        measurements[call] += measure_in_subprocess(function, function)
    for is_at_limit, is_dense in product([False, True], repeat=2):
        previous_actor_count = None
        for call, limit in limits_by_call.items():
            max_actor_count = min(limit, MAX_DENSE_ACTOR_COUNT) if is_dense else limit
            actor_count = max_actor_count if is_at_limit else MEDIUM_ACTOR_COUNT
            if actor_count != previous_actor_count:
                inputs = CallInputs(actor_count, is_dense, directory)
                previous_actor_count = actor_count
            _, measurement = measure_in_subprocess(
                small_inputs.compile_call(call), inputs.compile_call(call)
            )
            measurements[call].append(measurement)
            print(call, actor_count, is_dense, repr(measurement), file=sys.stderr, flush=True)
    return measurements


def main(*function_names):
    limits_by_call = {
        call: limit
        for limit, calls in CALLS_BY_ACTOR_LIMIT.items()
        for call in calls
        if not function_names or call.split("(")[0] in function_names
    }
    with tempfile.TemporaryDirectory() as directory:
        measurements = measure_calls(limits_by_call, Path(directory))
    size_columns = ["30, first", "30, again", "300", "300, dense"]
    print_header("Call", *size_columns, "Limit", "At the limit", "Dense", "Interrupt latency")
    for call, row in sorted(measurements.items()):
        limit_cells = [f"{measurement}, {measurement.megabytes:,.0f} MB" for measurement in row[4:]]
        latency = max(measurement.interrupt_latency for measurement in row[2:])
        print_row(
            f"`{call}`", *row[:4], f"{limits_by_call[call]:,}", *limit_cells, f"{latency:.1f} s"
        )
