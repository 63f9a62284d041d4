"""Diagnostics of an installation. Each check returns an error message with a remedy, or None.

Each check imports its own dependencies, so that an ImportError fails only that check.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

REINSTALL_HINT = "Run `python start.py` again, or `pip install .` in netlab's source directory."
WIDGET_EXTENSION_PACKAGES = {
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab-widgets",
    "anywidget": "anywidget",
}


def _check_packages() -> str | None:
    unsatisfied_requirements = []
    for requirement in map(Requirement, metadata.requires("netlab-course") or ()):
        if requirement.marker is None:
            distributions = metadata.distributions(name=requirement.name)
            version = next((distribution.version for distribution in distributions), None)
            if version is None or not requirement.specifier.contains(version, prereleases=True):
                unsatisfied_requirements.append(f'"{requirement}"')
    if not unsatisfied_requirements:
        return None
    return f"Requirements are not satisfied. Run: pip install {' '.join(unsatisfied_requirements)}"


def _check_package_data() -> str | None:
    from netlab import datasets
    from netlab.course.workbook.lessons import load_lessons

    if load_lessons(["0"]) and len(datasets.sampson()):
        return None
    return f"Lesson 00 or the Sampson data set is missing. {REINSTALL_HINT}"


def _check_kernelspec() -> str | None:
    from jupyter_client.kernelspec import get_kernel_spec

    executable = get_kernel_spec("python3").argv[0]
    if Path(executable).name == executable:  # Jupyter replaces "python" with sys.executable.
        executable = sys.executable
    command = [executable, "-I", "-c", "import netlab"]
    if shutil.which(executable) and not subprocess.run(command, capture_output=True).returncode:
        return None
    return (
        f"The python3 kernelspec runs {executable}, which cannot import netlab. "
        "Run: python -m ipykernel install --sys-prefix"
    )


def _has_lab_extension(name: str) -> bool:
    from jupyter_core.paths import jupyter_path

    return any(map(os.path.isdir, jupyter_path("labextensions", name)))


def _check_widget_extensions() -> str | None:
    for extension, package in WIDGET_EXTENSION_PACKAGES.items():
        if not _has_lab_extension(extension):
            return (
                f"The JupyterLab extension {extension} is missing. "
                f"Run: pip install --force-reinstall --no-deps {package}"
            )
    return None


def _check_lab_extension() -> str | None:
    if _has_lab_extension("netlab-course"):
        return None
    return (
        "The JupyterLab extension netlab-course is missing, so a double click on a Markdown cell "
        f"does not enter edit mode. {REINSTALL_HINT}"
    )


def _check_server_extension() -> str | None:
    from jupyter_core.paths import jupyter_config_path
    from jupyter_server.extension.config import ExtensionConfigManager

    from netlab.course import saving

    config_manager = ExtensionConfigManager(read_config_path=jupyter_config_path())
    if config_manager.get_jpserver_extensions().get(saving.__name__):
        return None
    return (
        "The server extension that removes uploads from saved notebooks is not enabled. "
        f"Run: jupyter server extension enable --sys-prefix {saving.__name__}"
    )


def _check_compilation() -> str | None:
    from netlab import datasets
    from netlab.descriptive.small_world import small_world
    from netlab.numerics.jit_cache import find_writable_directory

    small_world(datasets.florentine(), seed=1)
    if find_writable_directory("netlab") is None:
        return (
            "No cache directory is writable, so each notebook compiles again. Set NUMBA_CACHE_DIR "
            "to a directory that you can write to."
        )
    return None


CHECKS: dict[str, Callable[[], str | None]] = {
    "Packages": _check_packages,
    "Lessons and data": _check_package_data,
    "Jupyter kernel": _check_kernelspec,
    "Widget extensions": _check_widget_extensions,
    "JupyterLab extension": _check_lab_extension,
    "Server extension": _check_server_extension,
    "Compiled code": _check_compilation,
}


def run_diagnostics() -> bool:
    """Print the result of each check, and return whether all passed."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # The same setting as in `netlab lab`.
    failure_count = 0
    for name, check in CHECKS.items():
        try:
            message = check()
        except Exception as error:  # A broken installation can raise any exception.
            message = f"{type(error).__name__}: {error}. {REINSTALL_HINT}"
        print(f"FAIL  {name}. {message}" if message else f"ok    {name}")
        failure_count += bool(message)
    return failure_count == 0
