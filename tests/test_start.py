"""start.py. Each test imports a copy of it in a temporary directory."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from netlab.course.cli import main

ROOT = Path(__file__).parents[1]


@pytest.fixture
def uninstalled_start(tmp_path):
    """A copy of start.py, imported as a module, without an environment."""
    for name in ("start.py", "pyproject.toml", "constraints.txt", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def start(uninstalled_start):
    """The same copy with a valid stamp file, in an environment that has no packages."""
    start = uninstalled_start
    venv.create(start.ENVIRONMENT, symlinks=os.name != "nt")
    start.STAMP_PATH.write_text(start.compute_install_hash())
    return start


def test_install_repeats_only_after_failure_or_changed_inputs(uninstalled_start, monkeypatch):
    start = uninstalled_start
    steps = []
    exit_codes = [1, 0, 0, 0]

    def fake_create_venv(*_, **__):
        steps.append("create")
        start.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        start.PYTHON.touch()

    def fake_call_subprocess(command, cwd):
        if "--editable" not in command:
            return 0
        assert "constraints.txt" in command
        steps.append(command[-1])
        return exit_codes.pop(0)

    monkeypatch.setattr(start.venv, "create", fake_create_venv)
    monkeypatch.setattr(start.subprocess, "call", fake_call_subprocess)
    with pytest.raises(SystemExit, match="failed"):
        start.install(testing=False)
    for testing in (False, False, True, True, False):
        start.install(testing)
    start.CONSTRAINTS_PATH.write_text("numpy==2.0")
    start.install(testing=False)
    assert steps == ["create", ".", "create", ".", ".[test,lint]", "create", "."]


def test_other_python_version_creates_environment_with_uv(uninstalled_start, monkeypatch):
    start = uninstalled_start
    commands = []
    start.ENVIRONMENT.mkdir()
    monkeypatch.setattr(start, "REQUIRED_PYTHON_VERSION", "3.99")
    monkeypatch.setattr(start.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(start.subprocess, "call", lambda command, cwd: commands.append(command))
    start.install(testing=False)
    assert commands[1][2:4] == ["uv", "venv"]
    assert commands[1][-3:] == ["--python", "3.99", str(start.ENVIRONMENT)]
    assert [command[0] == str(start.PYTHON) for command in commands] == [False, False, True, True]


def test_command_list_matches_cli_subcommands(uninstalled_start, capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert re.findall(r"(?m)^    (\w+) ", capsys.readouterr().out) == uninstalled_start.COMMANDS


def test_main_forwards_arguments_and_defaults_to_lab(uninstalled_start, monkeypatch):
    start = uninstalled_start
    commands = []
    monkeypatch.setattr(start, "install", lambda _: None)
    monkeypatch.setattr(start.signal, "signal", lambda *_: None)
    monkeypatch.setattr(start.subprocess, "call", lambda command, env: commands.append(command[3:]))
    for arguments in (["fresh", "2"], ["mine", "--no-browser"], []):
        start.main(arguments)
    assert commands == [["fresh", "2"], ["lab", "mine", "--no-browser"], ["lab"]]


def test_environment_without_pyvenv_cfg_is_not_installed(start):
    assert start.is_installed(testing=False)
    (start.ENVIRONMENT / "pyvenv.cfg").unlink()
    assert not start.is_installed(testing=False)


@pytest.mark.skipif(not importlib.util.find_spec("uv"), reason="uv is not installed")
@pytest.mark.parametrize("lost_files", [["pyvenv.cfg"], ["pyvenv.cfg", "installed.txt"]])
def test_another_python_rebuilds_environment_without_pyvenv_cfg(start, monkeypatch, lost_files):
    def run_without_downloads(python, *arguments):
        if arguments[:2] == ("uv", "venv"):
            options = [argument for argument in arguments if argument != "--seed"]
            subprocess.run([sys.executable, "-m", *options, "--offline"], check=True)

    monkeypatch.setattr(
        start, "REQUIRED_PYTHON_VERSION", sys.executable
    )  # It differs from the running version.
    monkeypatch.setattr(start, "create_venv_with_uv", lambda directory: None)
    monkeypatch.setattr(start, "run_module", run_without_downloads)
    start.STAMP_PATH.write_text(start.compute_install_hash())
    for name in lost_files:
        (start.ENVIRONMENT / name).unlink()
    start.install(testing=False)
    assert (start.ENVIRONMENT / "pyvenv.cfg").exists()
    assert start.is_installed(testing=False)


def test_directory_with_user_files_is_not_cleared(start):
    shutil.rmtree(start.ENVIRONMENT)
    start.ENVIRONMENT.mkdir()
    (start.ENVIRONMENT / "thesis.txt").write_text("draft")
    with pytest.raises(SystemExit, match="thesis.txt"):
        start.install(testing=False)
    assert (start.ENVIRONMENT / "thesis.txt").read_text() == "draft"


@pytest.mark.skipif(os.name == "nt", reason="Creating a symbolic link needs a privilege")
def test_target_of_symbolic_link_is_not_cleared(start, tmp_path):
    start.STAMP_PATH.unlink()
    target = start.ENVIRONMENT.rename(tmp_path / "other_environment")
    start.ENVIRONMENT.symlink_to(target)
    with pytest.raises(SystemExit, match="link"):
        start.install(testing=False)
    assert (target / "pyvenv.cfg").exists()


@pytest.mark.parametrize("path", ["lab_extension/remoteEntry.js", "server_settings/netlab.json"])
def test_change_to_copied_file_requires_new_install(start, path):
    copied_path = start.ROOT / "netlab/course" / path
    copied_path.parent.mkdir(parents=True)
    copied_path.write_text("1")
    start.STAMP_PATH.write_text(start.compute_install_hash())
    copied_path.write_text("2")
    assert not start.is_installed(testing=False)
