"""Atomic file writes: an interruption leaves each file complete or absent."""

import json
import zlib
from pathlib import Path

from netlab.atomic_write import write_atomic


def write_file(path: Path, content: str | bytes) -> None:
    """Create the parent directories of `path`, and replace it atomically."""
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, content)


def write_if_missing(path: Path, content: str | bytes) -> bool:
    """Write `content` unless `path` exists, and return whether it was written.

    An empty file counts as missing. So does a truncated notebook, which is renamed as a backup.
    """
    if path.is_symlink() or path.is_dir():
        return False
    existing_content = path.read_bytes() if path.exists() else b""
    if existing_content:
        if not _is_truncated_notebook(existing_content):
            return False
        path.replace(path.with_name(f"{path.name}.{zlib.crc32(existing_content):08x}.cut-short"))
    write_file(path, content)
    return True


def _is_truncated_notebook(content: bytes) -> bool:
    """Return whether `content` starts like a notebook's JSON and lacks the closing brace."""
    try:
        json.loads(content)
    except ValueError:
        return content.startswith(b'{\n "cells"') and b"\n}" not in content
    return False
