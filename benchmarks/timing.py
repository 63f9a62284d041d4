"""Wall-clock timing in the current process."""

import time
from statistics import median


def time_call(function):
    """Return the result of one call and its duration in seconds."""
    start_time = time.perf_counter()
    result = function()
    return result, time.perf_counter() - start_time


def time_after_warmup(function, repeat_count=3):
    """Return the result of a warm-up call, and the median seconds of `repeat_count` more calls."""
    result = function()
    return result, median(time_call(function)[1] for _ in range(repeat_count))


def time_interleaved(peer_function, netlab_function, repeat_count=15):
    """Return each function's results and median seconds. Interleaving equalises machine load."""
    results = ([], [])
    durations = ([], [])
    for _ in range(repeat_count):
        for index, function in enumerate([peer_function, netlab_function]):
            result, seconds = time_call(function)
            results[index].append(result)
            durations[index].append(seconds)
    return results, list(map(median, durations))
