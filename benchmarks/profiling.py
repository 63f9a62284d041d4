"""Time, memory and interrupt latency of calls in a forked process. Requires Linux."""

import multiprocessing
import os
import resource
import signal
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import netlab as nl
from benchmarks.tables import format_significant
from netlab.errors import LimitExceededError

TIMEOUT_SECONDS = float(os.environ.get("TIMEOUT_SECONDS", 300))
MAX_MEMORY_BYTES = 12 * 10**9
SIGNAL_INTERVAL_SECONDS = 0.1


class Measurement(NamedTuple):
    seconds: float
    megabytes: float = 0  # Peak memory in excess of the inputs.
    interrupt_latency: float = 0  # The longest delay of a KeyboardInterrupt, in seconds.
    status: str = ""  # Empty on success.

    def __str__(self):
        return f"{self.status} {format_significant(self.seconds, 2)} s".strip()


def get_resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def get_peak_megabytes(pid="self"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure_call(function):
    """Measure one call. SIGALRM simulates SIGINT, since Python handles both at the same points."""
    Path("/proc/self/clear_refs").write_text("5")  # Reset the peak resident set size.
    initial_megabytes = get_resident_megabytes()
    timestamps = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: timestamps.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, SIGNAL_INTERVAL_SECONDS, SIGNAL_INTERVAL_SECONDS)
    try:
        status = "" if getattr(function(), "converged", True) else "not converged in"
    except LimitExceededError:
        status = "limit exceeded in"
    except nl.NetlabError:
        status = "error in"
    timestamps.append(time.perf_counter())
    signal.setitimer(signal.ITIMER_REAL, 0)
    return Measurement(
        timestamps[-1] - timestamps[0],
        get_peak_megabytes() - initial_megabytes,
        np.diff(timestamps).max(),
        status,
    )


def measure_in_subprocess(*functions):
    """Return a Measurement of each function, called in order in one forked process."""

    def send_measurements():
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        sender.send([measure_call(function) for function in functions])

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_measurements)
    process.start()
    process.join(TIMEOUT_SECONDS)
    status = "timed out after" if process.is_alive() else "failed within"
    process.kill()
    if receiver.poll():
        return receiver.recv()
    return [Measurement(TIMEOUT_SECONDS, status=status)] * len(functions)
