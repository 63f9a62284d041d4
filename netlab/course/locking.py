"""Mutual exclusion between commands that write into one directory."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

LOCK_FILE_NAME = ".netlab-lock"


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Wait for exclusive access to `directory`. The lock ends with the process, even if killed."""
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    lock_path = directory / LOCK_FILE_NAME
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(lock_path))
        except OSError:
            # A read-only workbook can still be opened: a command that must write fails later.
            if os.access(directory, os.W_OK):
                raise
        try:
            yield
        finally:
            # Deleting while locked is safe: filelock retries if it locks an unlinked file.
            with suppress(OSError):
                lock_path.unlink()
                if is_new:
                    directory.rmdir()  # Succeeds only if the command wrote nothing.
