"""Installation by start.py, by a hosted notebook's first cell, and on Windows Python under Wine."""

import os
import shutil
import subprocess

import nbformat
import pytest
from lab import ROOT, require_program

from netlab.course.cli import main
from netlab.course.workbook.cells import get_exercises

PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
LESSON_SCRIPT = """
from netlab.course.execution import execute_notebook
from netlab.course.workbook.lessons import load_lessons
with execute_notebook(load_lessons(["2"])["02_groups.ipynb"], NETLAB_STRICT="1") as kernel:
    explorers = "[x for x in Out.values() if isinstance(x, nl.explore.Explorer) and 'threshold' in x.title]"
    print(kernel.evaluate_expression(explorers + "[0].set(level=4).caption"))
"""


@pytest.mark.parametrize("version", ["3.11", "3.14", "3.15"])
def test_start_installs_working_environment_from_each_python_version(
    source_repository, tmp_path, version
):
    python = require_program(f"python{version}")
    clone = shutil.copytree(
        source_repository, tmp_path / "netlab", ignore=shutil.ignore_patterns("build")
    )
    for command in (["init", clone / "workbook", "--lessons=2"], ["fresh", "2"]):
        subprocess.run([python, clone / "start.py", *command], cwd=tmp_path, check=True)
    assert (clone / "workbook/02_groups_fresh.ipynb").exists()
    stdout = subprocess.check_output(
        [clone / ".netlab-env/bin/python", "-c", LESSON_SCRIPT], cwd=clone / "workbook"
    )
    assert b"24 strong ties" in stdout


@pytest.mark.parametrize("platform", ["x86_64-manylinux_2_28", "windows", "aarch64-apple-darwin"])
def test_pinned_dependencies_have_wheels(run_uv, tmp_path, monkeypatch, platform):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    platform_options = [
        f"--python-platform={platform}",
        f"--python-version={PYTHON_VERSION}",
        "--only-binary=:all:",
    ]
    run_uv(
        "pip",
        "compile",
        "pyproject.toml",
        "-c",
        "constraints.txt",
        *platform_options,
        "-o",
        tmp_path / "all.txt",
    )
    assert "jupyterlab==" in (tmp_path / "all.txt").read_text()


def test_install_cell_installs_netlab_in_empty_environment(source_repository, run_uv, tmp_path):
    main(
        [
            "init",
            str(tmp_path),
            "--lessons=2",
            "--no-solutions",
            "--install-from",
            source_repository.as_uri(),
        ]
    )
    venv_directory = tmp_path / "venv"
    run_uv("venv", "--seed", venv_directory)
    run_uv("pip", "install", "--python", venv_directory, "ipykernel", "nbclient")
    assert subprocess.run(
        [venv_directory / "bin/python", "-c", "import netlab"], cwd=tmp_path
    ).returncode
    environment = os.environ | {"NETLAB_STRICT": "0", "JUPYTER_PREFER_ENV_PATH": "1"}
    command = [venv_directory / "bin/jupyter-execute", "--inplace", "02_groups.ipynb"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    _, *exercise_cells = get_exercises(nbformat.read(tmp_path / "02_groups.ipynb", 4))["2.1"]
    assert "Not attempted" in str(exercise_cells)
    subprocess.run([venv_directory / "bin/python", "-c", "import netlab"], cwd=tmp_path, check=True)


def test_commands_and_lesson_run_on_windows_python_under_wine(source_repository, run_uv, tmp_path):
    wine = require_program("wine")
    micromamba = require_program("micromamba")
    prefix = tmp_path / "python"
    create_command = [
        micromamba,
        "create",
        "-qy",
        "-p",
        prefix,
        "-c",
        "conda-forge",
        "--platform=win-64",
    ]
    subprocess.run([*create_command, f"python={PYTHON_VERSION}"], check=True)
    (prefix / "DLLs/_wmi.pyd").unlink()  # This optional module crashes Wine 8.
    platform_options = ["--python-platform=windows", f"--python-version={PYTHON_VERSION}"]
    # A later jsonschema needs rpds, which Wine 8 cannot load.
    overrides_path = tmp_path / "overrides.txt"
    overrides_path.write_text("jsonschema==4.17.3")
    pins = (source_repository / "constraints.txt").read_text().replace("\njsonschema==", "\n# ")
    (tmp_path / "pins.txt").write_text(pins)
    version_options = ["-c", tmp_path / "pins.txt", "--overrides", overrides_path]
    run_uv(
        "pip",
        "install",
        *platform_options,
        "-t",
        prefix / "Lib/site-packages",
        *version_options,
        ".",
    )
    environment = os.environ | {
        "WINEPREFIX": str(tmp_path / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
        "WINEPATH": f"Z:{prefix};Z:{prefix}/Library/bin",
    }

    def run_python(*arguments):
        command = [wine, prefix / "python.exe", *arguments]
        process = subprocess.run(
            command, cwd=tmp_path, env=environment, input=b"", capture_output=True
        )
        assert not process.returncode, process.stderr.decode("cp1252", "replace")
        return process.stdout

    assert run_python("-c", "import os, netlab; print(os.name); netlab.check(1, 1)").split() == [
        b"nt",
        b"+",
        b"Right.",
    ]
    run_python("-m", "netlab", "init", "class/Zoë", "--lessons=2")
    assert b"02_groups_fresh.ipynb" in run_python("-m", "netlab", "fresh", "2", "class/Zoë")
    assert b"not begun" in run_python("-m", "netlab", "progress", "class")
    assert b"24 strong ties" in run_python("-c", LESSON_SCRIPT)
