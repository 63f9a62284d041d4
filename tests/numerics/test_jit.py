"""The JIT decorators' options, and the agreement of every kernel with its uncompiled source."""

import gc
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import kernel_cases
import numpy as np
import pytest
from numba.core import event

import netlab as nl
from netlab.mcmc.runner import CHAIN_COUNT
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.jit_cache import KernelCache

PACKAGE_DIRECTORY = Path(nl.__file__).parent
SOURCE_PATHS = sorted(PACKAGE_DIRECTORY.rglob("*.py"))
HMC_TOLERANCE = 0.01


def test_kernel_without_allocation_cannot_create_array():
    with pytest.raises(Exception, match="NRT|Only accept returning"):
        jit_kernel(allocates=False)(lambda length: np.zeros(length))(3)


@pytest.mark.parametrize("inline", [None, "llvm", "numba"])
def test_helper_divides_by_zero_as_numpy_does(inline):
    @jit_helper(inline=inline)
    def compute_reciprocal(value):
        return 1 / value

    assert jit_kernel(lambda value: compute_reciprocal(value))(0.0) == np.inf


@pytest.mark.parametrize(
    ("fastmath", "expected_instruction"),
    [(None, "fadd double"), ("reassociate", "fadd reassoc nsz contract"), ("all", "fadd fast")],
)
def test_fastmath_sets_llvm_flags(fastmath, expected_instruction):
    add = jit_kernel(fastmath=fastmath)(lambda left, right: left + right)
    add(1.0, 2.0)
    assert expected_instruction in add.inspect_llvm(add.signatures[0])


def test_compiling_leaves_garbage_collector_thresholds_unchanged():
    observed_thresholds = []

    class ThresholdRecorder(event.Listener):
        def on_start(self, compile_event):
            observed_thresholds.append(gc.get_threshold())

        on_end = on_start

    def get_one():
        return 1

    get_one.__module__ = "netlab.example"  # Only netlab's kernels trigger the notice.
    expected = gc.get_threshold()
    with event.install_listener("numba:compile", ThresholdRecorder()):
        jit_kernel(get_one)()
    assert set(observed_thresholds) == {expected}


def discover_kernel_names():
    """Import every module of the package, and return the qualified names of all its kernels."""
    kernel_names = set()
    for path in SOURCE_PATHS:
        if not path.stem.startswith("__"):
            parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
            importlib.import_module(".".join(parts))
    for cache in gc.get_objects():
        if type(cache) is KernelCache and cache.function.__code__.co_filename.startswith(
            str(PACKAGE_DIRECTORY)
        ):
            kernel_names.add(f"{cache.function.__module__}.{cache.function.__qualname__}")
    return kernel_names


@pytest.fixture(scope="module")
def uncompiled_run():
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "NUMBA_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, kernel_cases.__file__], env=environment)
    return json.loads(output)


def test_cases_execute_every_kernel(uncompiled_run):
    kernel_names = discover_kernel_names()
    assert kernel_names
    missing = sorted(kernel_names - set(uncompiled_run["executed"]))
    assert not missing, f"Add a case to tests/kernel_cases.py that executes {missing}"


@pytest.mark.parametrize("case_name", kernel_cases.EXACT_CASES)
def test_compiled_result_equals_uncompiled_result_on_one_thread(uncompiled_run, case_name):
    expected = uncompiled_run["results"][case_name]
    np.testing.assert_allclose(kernel_cases.run_case(case_name), expected, atol=1e-6, strict=True)


@pytest.mark.parametrize("case_name", kernel_cases.HMC_CASES)
def test_compiled_hmc_chain_follows_uncompiled_chain(uncompiled_run, case_name):
    """Rounding can change one chain's accept decision. A bug would make every chain differ."""
    errors = np.abs(kernel_cases.run_case(case_name) - uncompiled_run["results"][case_name])
    assert errors.reshape(CHAIN_COUNT, -1).max(axis=1).min() < HMC_TOLERANCE
