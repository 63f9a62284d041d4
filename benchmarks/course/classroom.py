"""Time and memory of one lesson run in many concurrent kernels."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from threading import Barrier

import psutil

from netlab.course.execution import execute_notebook
from netlab.course.workbook.lessons import load_lessons


def run_kernel(notebook, barrier):
    """Return the lesson's end time, and the kernel's memory while all kernels are running."""
    try:
        with execute_notebook(notebook) as kernel:
            end_time = time.perf_counter()
            barrier.wait()
            memory_info = psutil.Process(kernel.pid).memory_full_info()
            barrier.wait()
    except BaseException:
        barrier.abort()
        raise
    return end_time, memory_info


def main(kernel_count=30, lesson="04"):
    kernel_count = int(kernel_count)
    notebooks = [next(iter(load_lessons([lesson]).values())) for _ in range(kernel_count)]
    barrier = Barrier(kernel_count)
    start_time = time.perf_counter()
    with ThreadPoolExecutor(kernel_count) as pool:
        results = pool.map(partial(run_kernel, barrier=barrier), notebooks)
        end_times, memory_infos = zip(*results, strict=True)
    seconds = max(end_times) - start_time
    rss_megabytes = median(info.rss for info in memory_infos) / 1e6
    pss_megabytes = median(info.pss for info in memory_infos) / 1e6
    print(
        f"{kernel_count} kernels that start and run lesson {lesson} at once are all done in "
        f"{seconds:.0f} s. Each holds {rss_megabytes:.0f} MB, or {pss_megabytes:.0f} MB with "
        "shared libraries counted once."
    )
