"""A content-addressed disk cache of compiled kernels, which replaces numba's own.

numba's cache watches only the kernel's own source file, and keeps an index that can disagree with
its data files. Here each overload is one file, named by a digest of all that its machine code
depends on. A file that is missing or fails its checksum is a cache miss.
"""

import hashlib
import json
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize, sigutils, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.misc.appdirs import AppDirs

from netlab.atomic_write import TEMPORARY_SUFFIX, write_atomic
from netlab.numerics.source_digest import compute_source_digest, find_package_directory

MAX_DIRECTORY_BYTES = 100_000_000
CHECKSUM_BYTES = hashlib.sha256().digest_size
CODEGEN_SETTINGS = ("OPT", "BOUNDSCHECK", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


class KernelCache(NullCache):
    """The cache of one kernel, with the interface that a numba dispatcher calls."""

    def __init__(self, function: Callable[..., Any], numba_options: Mapping[str, Any]) -> None:
        self.function = function
        self.numba_options = numba_options

    def load_overload(self, signature: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        if (key := self._compute_key(signature, target_context.codegen())) is None:
            return None
        for directory in list_cache_directories(self.function.__module__):
            if (payload := _read_entry(directory / key)) is not None:
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        key = self._compute_key(signature, result.codegen)
        # Dynamic globals are memory addresses, which are valid only in this process.
        if key is None or result.library.has_dynamic_globals:
            return
        if (directory := find_writable_directory(self.function.__module__)) is not None:
            _write_entry(directory / key, serialize.dumps(result._reduce()))
            _evict_entries(directory)

    def _compute_key(self, signature: Any, codegen: Any) -> str | None:
        """Return the overload's file name, or None if the source does not determine its code."""
        function = self.function
        if function.__closure__ or "<" in function.__qualname__:
            return None
        if (source_digest := compute_source_digest(function.__module__)) is None:
            return None
        argument_types, return_type = sigutils.normalize_signature(signature)
        dependencies = [
            [function.__module__, function.__qualname__, function.__code__.co_firstlineno],
            source_digest,
            self.numba_options,
            [_describe_type(numba_type) for numba_type in (return_type, *argument_types)],
            [sys.version, numba.__version__, llvmlite.__version__, np.__version__],
            [repr(getattr(config, name)) for name in CODEGEN_SETTINGS],
            codegen.magic_tuple(),  # The operating system, and the CPU with its features.
        ]
        serialized = json.dumps(dependencies, sort_keys=True, default=sorted)
        if " at 0x" in serialized:  # An argument's type is one function, named by its address.
            return None
        return f"{function.__name__}-{hashlib.sha256(serialized.encode()).hexdigest()[:32]}.kernel"


def list_cache_directories(module_name: str) -> list[Path]:
    """Return the directories that may hold a module's kernels, in order of preference.

    NUMBA_CACHE_DIR replaces a package's own directory only if that is writable, so that the kernels
    of a read-only shared install are always used.
    """
    user_directory = Path(AppDirs("netlab", appauthor=False).user_cache_dir, "kernels")
    package_directory = find_package_directory(module_name.partition(".")[0])
    install_directories = [package_directory / "__pycache__/kernels"] if package_directory else []
    if not config.CACHE_DIR:  # type: ignore[attr-defined]
        return [*install_directories, user_directory]
    configured_directory = Path(config.CACHE_DIR, "netlab-kernels")  # type: ignore[attr-defined]
    read_only = [directory for directory in install_directories if not is_writable(directory)]
    if is_writable(configured_directory):
        return [configured_directory, *read_only]
    return [configured_directory, *install_directories, user_directory]


def find_writable_directory(module_name: str) -> Path | None:
    """Return the directory to which a module's kernels are saved, or None if none is writable."""
    return next(filter(is_writable, list_cache_directories(module_name)), None)


def is_writable(directory: Path) -> bool:
    """Create `directory` and a file in it, since `os.access` ignores Windows's access lists."""
    probe_path = directory / f"{uuid.uuid4().hex}{TEMPORARY_SUFFIX}"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        probe_path.touch()
        probe_path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _describe_type(numba_type: Any) -> Any:
    """A type's name omits a named tuple's module and field order, on which machine code depends."""
    if isinstance(numba_type, types.FunctionType):
        signature = numba_type.signature
        return ["function", *map(_describe_type, (signature.return_type, *signature.args))]
    description = [str(numba_type)]
    if isinstance(numba_type, types.NamedTuple | types.NamedUniTuple):
        description += [numba_type.instance_class.__module__, *numba_type.fields]
    if isinstance(numba_type, types.BaseTuple):
        description += map(_describe_type, numba_type.types)  # type: ignore[attr-defined]
    return description


def _compute_checksum(path: Path, payload: bytes) -> bytes:
    """The checksum covers the file name, so an entry is invalid under another key."""
    return hashlib.sha256(path.name.encode() + payload).digest()


def _read_entry(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    payload = content[CHECKSUM_BYTES:]
    if content[:CHECKSUM_BYTES] != _compute_checksum(path, payload):
        return None
    with suppress(OSError):
        os.utime(path)  # Eviction reads the modification time as the time of last use.
    return payload


def _write_entry(path: Path, payload: bytes) -> None:
    with suppress(OSError):  # On a full disk, the next process compiles again.
        write_atomic(path, _compute_checksum(path, payload) + payload, sync=False)


def _evict_entries(directory: Path) -> None:
    """Delete the least recently used files until `directory` is within MAX_DIRECTORY_BYTES."""
    statuses = {}
    for path in (*directory.glob("*.kernel"), *directory.glob(f"*{TEMPORARY_SUFFIX}")):
        with suppress(OSError):  # Another process may delete a file at any time.
            statuses[path] = path.stat()
    total_bytes = 0
    for path in sorted(statuses, key=lambda path: statuses[path].st_mtime_ns, reverse=True):
        total_bytes += statuses[path].st_size
        if total_bytes > MAX_DIRECTORY_BYTES:
            with suppress(OSError):
                path.unlink()
