"""The disk cache of compiled kernels, exercised on a small package in a temporary directory."""

import importlib
import os
import shutil
import stat
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

import numba
import pytest

from netlab.numerics import jit_cache, source_digest

KERNEL_SOURCE = """
from netlab.numerics.jit import jit_kernel
{import_statement}

@jit_kernel
def add_offset(value):
    return value + {helper_name}()

@jit_kernel
def get_first_field(pair):
    return pair.first

@jit_kernel
def apply_function(function):
    return function()

def make_constant_kernel(constant):
    return jit_kernel(lambda: constant)
"""
HELPER_SOURCE = """
from netlab.numerics.jit import jit_helper

@jit_helper(inline="numba")
def get_offset():
    return {offset}
"""
HELPER_PATH = "numerics/offsets.py"
KERNEL_PATH = "models/kernels.py"
Pair = namedtuple("Pair", "first second")


class SamplePackage:
    """A package whose kernel and helper are in different directories."""

    def __init__(self, directory, monkeypatch):
        self.directory = directory
        self.monkeypatch = monkeypatch
        self.cache_directory = directory / "__pycache__/kernels"
        for path in ("__init__.py", "models/__init__.py", "numerics/__init__.py"):
            self.write_file(path, "")
        self.write_kernel("from sample.numerics.offsets import get_offset", "get_offset")
        self.write_helper(1)

    def write_file(self, relative_path, source):
        path = self.directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)

    def write_kernel(self, import_statement, helper_name):
        source = KERNEL_SOURCE.format(import_statement=import_statement, helper_name=helper_name)
        self.write_file(KERNEL_PATH, source)

    def write_helper(self, offset):
        self.write_file(HELPER_PATH, HELPER_SOURCE.format(offset=offset))

    def unload_modules(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
            del sys.modules[name]

    def import_kernels(self):
        """Import the package from its files, as a new process would."""
        self.unload_modules()
        importlib.invalidate_caches()
        self.monkeypatch.setattr(source_digest, "IMPORT_TIME_NS", time.time_ns())
        return importlib.import_module("sample.models.kernels")

    def call_kernel(self, value=2):
        """Return the result of `add_offset` after a new import, and whether it came from the cache."""
        kernel = self.import_kernels().add_offset
        return kernel(value), bool(kernel.stats.cache_hits)

    def list_entries(self):
        return sorted(self.cache_directory.glob("*"))


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(jit_cache.AppDirs, "user_cache_dir", str(tmp_path / "user"))
    package = SamplePackage(tmp_path / "sample", monkeypatch)
    yield package
    package.unload_modules()


def make_read_only(directory, monkeypatch):
    """Permission bits do not restrict the superuser, so fail the attempt to create a file."""
    touch = Path.touch

    def touch_unless_read_only(path):
        if path.is_relative_to(directory):
            raise PermissionError
        touch(path)

    monkeypatch.setattr(Path, "touch", touch_unless_read_only)


def test_second_import_loads_kernel_from_cache(package):
    assert package.call_kernel() == (3, False)
    assert package.call_kernel() == (3, True)


@pytest.mark.parametrize(
    ("import_statement", "helper_name"),
    [
        ("from sample.numerics.offsets import get_offset", "get_offset"),
        ("from sample.numerics.offsets import (\n    get_offset as renamed,\n)", "renamed"),
        ("from sample.numerics.offsets import *", "get_offset"),
        ("from sample.numerics import offsets", "offsets.get_offset"),
        ("import sample.numerics.offsets", "sample.numerics.offsets.get_offset"),
        ("import os, sample.numerics.offsets as module", "module.get_offset"),
        ("from ..numerics.offsets import get_offset", "get_offset"),
        ("from ..numerics import offsets", "offsets.get_offset"),
        ("try: 1 / 0\nexcept Exception: from ..numerics import offsets", "offsets.get_offset"),
        ("from . import intermediate", "intermediate.get_offset"),
        ("from sample.exporting import get_offset", "get_offset"),
        ("from sample.lazy import get_offset", "get_offset"),
    ],
)
def test_helper_change_in_another_directory_invalidates_cache(
    package, import_statement, helper_name
):
    reexport = "from ..numerics.offsets import get_offset\n"
    package.write_file("models/intermediate.py", f"from . import kernels\n{reexport}")  # A cycle.
    package.write_file("exporting/__init__.py", reexport)
    package.write_file("lazy/inner.py", reexport)
    package.write_file("lazy/__init__.pyi", "from .inner import get_offset")
    package.write_file(
        "lazy/__init__.py",
        "import lazy_loader\n__getattr__, *_ = lazy_loader.attach_stub(__name__, __file__)",
    )
    package.write_kernel(import_statement, helper_name)
    assert package.call_kernel() == (3, False)
    assert package.call_kernel() == (3, True)
    package.write_helper(100)
    assert package.call_kernel() == (102, False)


def test_star_import_of_package_follows_its_submodules(package):
    package.write_file("numerics/__init__.py", "__all__ = ['offsets']")
    package.write_kernel("from sample.numerics import *", "offsets.get_offset")
    package.call_kernel()
    package.write_helper(100)
    assert package.call_kernel() == (102, False)


def test_edit_that_preserves_size_and_mtime_invalidates_cache(package):
    package.call_kernel()
    status = (package.directory / HELPER_PATH).stat()
    package.write_helper(7)
    os.utime(package.directory / HELPER_PATH, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert package.call_kernel() == (9, False)


def test_new_mtime_and_unrelated_module_keep_cache_valid(package):
    package.call_kernel()
    package.write_helper(1)
    package.write_file("numerics/unrelated.py", "VALUE = 1")
    assert package.call_kernel() == (3, True)


def test_edit_after_import_does_not_store_old_code_under_new_key(package):
    kernels = package.import_kernels()
    time.sleep(0.05)  # File timestamps are coarser than the clock.
    package.write_helper(100)
    assert kernels.add_offset(2) == 3
    assert package.call_kernel() == (102, False)


def test_field_order_of_named_tuple_argument_is_part_of_key(package, monkeypatch):
    monkeypatch.setattr(Pair, "__module__", "sample_types")
    assert package.import_kernels().get_first_field(Pair(first=1, second=2)) == 1
    reordered_type = namedtuple("Pair", "second first", module="sample_types")
    assert package.import_kernels().get_first_field(reordered_type(first=1, second=2)) == 1


def test_closure_is_not_cached(package):
    make_constant_kernel = package.import_kernels().make_constant_kernel
    assert [make_constant_kernel(constant)() for constant in (1, 100)] == [1, 100]
    assert package.list_entries() == []


def test_overload_for_one_function_argument_is_not_cached(package):
    assert package.import_kernels().apply_function(numba.njit(lambda: 1)) == 1
    assert package.list_entries() == []


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:1000] + bytes([content[1000] ^ 1]) + content[1001:],
    ],
    ids=["empty", "truncated", "flipped_bit"],
)
def test_corrupt_entry_is_recompiled_and_replaced(package, corrupt):
    package.call_kernel()
    [path] = package.list_entries()
    path.write_bytes(corrupt(path.read_bytes()))
    assert package.call_kernel() == (3, False)
    assert package.call_kernel() == (3, True)


def test_entry_under_another_overloads_name_is_a_miss(package):
    package.call_kernel(2)
    [integer_path] = package.list_entries()
    package.call_kernel(2.0)
    [float_path] = set(package.list_entries()) - {integer_path}
    shutil.copyfile(integer_path, float_path)
    assert package.call_kernel(2.0) == (3.0, False)


def test_failed_save_leaves_no_stale_code(package, monkeypatch):
    def fail_to_replace(*arguments):
        raise OSError("No space left on device")

    package.call_kernel()
    entries = package.list_entries()
    package.write_helper(100)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_to_replace)
        assert package.call_kernel() == (102, False)
    assert package.list_entries() == entries
    assert package.call_kernel() == (102, False)


@pytest.mark.parametrize("sets_cache_directory", [False, True])
def test_read_only_install_and_user_cache_each_supply_their_overloads(
    package, monkeypatch, tmp_path, sets_cache_directory
):
    package.call_kernel(2)
    make_read_only(package.directory, monkeypatch)
    if sets_cache_directory:
        monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "configured"))
    assert package.call_kernel(2.0) == (3.0, False)
    assert package.call_kernel(2) == (3, True)
    assert package.call_kernel(2.0) == (3.0, True)
    assert len(package.list_entries()) == 1


def test_numba_cache_dir_replaces_cache_of_writable_install(package, monkeypatch, tmp_path):
    package.call_kernel()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "configured"))
    assert package.call_kernel() == (3, False)
    assert package.call_kernel() == (3, True)


def test_kernel_runs_without_writable_directory(package, monkeypatch, tmp_path):
    make_read_only(tmp_path, monkeypatch)
    assert [package.call_kernel() for _ in range(2)] == [(3, False), (3, False)]


def test_entry_has_permissions_of_ordinary_file(package):
    package.call_kernel()
    [path] = package.list_entries()
    expected_mode = stat.S_IMODE((package.directory / HELPER_PATH).stat().st_mode)
    assert stat.S_IMODE(path.stat().st_mode) == expected_mode


def test_eviction_deletes_least_recently_used_entry(package, monkeypatch):
    for offset in (1, 2):
        package.write_helper(offset)
        package.call_kernel()
    entry_bytes = package.list_entries()[0].stat().st_size
    monkeypatch.setattr(jit_cache, "MAX_DIRECTORY_BYTES", 2.5 * entry_bytes)
    for path in package.list_entries():
        os.utime(path, (0, 0))
    cache_hits = []
    for offset in (1, 3, 1, 2):
        package.write_helper(offset)
        cache_hits.append(package.call_kernel()[1])
    assert cache_hits == [True, False, True, False]
    assert len(package.list_entries()) == 2


def test_concurrent_processes_save_valid_entries(package):
    code = "from sample.models.kernels import add_offset as f; print(*(f(x) for x in {}))"
    processes = [
        subprocess.Popen(
            [sys.executable, "-B", "-c", code.format(values)],
            cwd=package.directory.parent,
            stdout=subprocess.PIPE,
            text=True,
        )
        for values in ([2, 2.0], [2.0, 2], [2, 2.0])
    ]
    outputs = [process.communicate()[0].strip() for process in processes]
    assert outputs == ["3 3.0", "3.0 3", "3 3.0"]
    assert [package.call_kernel(value) for value in (2, 2.0)] == [(3, True), (3.0, True)]
    assert len(package.list_entries()) == 2
