"""Access to the test suite's helper modules and reference files."""

import importlib
import sys
from pathlib import Path

TESTS_DIRECTORY = Path(__file__).parents[1] / "tests"


def import_test_helper(module_name):
    """Import a top-level module of tests/, which is not a package."""
    if str(TESTS_DIRECTORY) not in sys.path:
        sys.path.insert(0, str(TESTS_DIRECTORY))
    return importlib.import_module(module_name)
