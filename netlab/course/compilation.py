"""Ahead-of-time compilation of the numba kernels that the lessons use."""

import contextlib
import os
import signal
import subprocess
import sys
import zlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

LOWEST_PRIORITY = 19  # The maximum POSIX niceness.


def precompile_kernels(selection: list[str] | None = None) -> None:
    """Execute the selected lessons, which compiles and caches exactly the kernels that they use."""
    # Imported here, so that `netlab lab` starts without loading numba and pandas.
    from netlab.course.execution import execute_notebook
    from netlab.course.workbook.lessons import load_lessons

    signal.signal(
        signal.SIGTERM, lambda *_: sys.exit(1)
    )  # Unwinding shuts the Jupyter kernel down.
    for name, notebook in load_lessons(selection).items():
        with execute_notebook(notebook, TQDM_DISABLE="1"):
            print(f"Compiled the code for {name}", flush=True)
    if selection is None:
        with contextlib.suppress(OSError):  # The installation may be read-only.
            _get_stamp_path().touch()


def _get_stamp_path() -> Path:
    """Return the file that marks a finished `netlab compile`, named by a checksum of its inputs."""
    package_directory = Path(__file__).parents[1]
    environment = (sys.version, metadata.version("numba"), os.environ.get("NUMBA_CACHE_DIR"))
    checksum = zlib.crc32(repr(environment).encode())
    for path in sorted(package_directory.rglob("*.py")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return package_directory / "__pycache__" / f"compiled-{checksum:08x}"


@contextlib.contextmanager
def compile_in_background() -> Iterator[None]:
    """Compile at the lowest priority while the block runs, unless an earlier run has finished."""
    if _get_stamp_path().exists():
        yield
        return
    print("Any code that is not yet compiled is being compiled in the background.", flush=True)
    process = subprocess.Popen(
        [sys.executable, "-Pm", "netlab", "compile"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    with contextlib.suppress(AttributeError, OSError):  # Windows has no os.setpriority.
        os.setpriority(os.PRIO_PROCESS, process.pid, LOWEST_PRIORITY)
    try:
        yield
    finally:
        process.terminate()
