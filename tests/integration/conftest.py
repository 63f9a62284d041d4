"""Deployment tests. They download packages, so they run only when they are named explicitly:

python start.py test tests/integration
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from lab import ROOT


@pytest.fixture(scope="session")
def source_repository():
    """A copy of this checkout as a new git repository, in a world-readable directory."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.chmod(temporary_directory, 0o755)
        repository = Path(temporary_directory, "netlab")
        command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, repository / name)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "A copy"]):
            subprocess.run(["git", *arguments], cwd=repository, check=True)
        yield repository


@pytest.fixture(scope="session")
def run_uv(source_repository, tmp_path_factory):
    """A function that runs start.py's version of uv in `source_repository`."""
    directory = tmp_path_factory.mktemp("uv")
    requirement = runpy.run_path(str(ROOT / "start.py"))["UV_REQUIREMENT"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "-t", directory, requirement], check=True
    )

    def run_command(*arguments):
        command = [directory / "bin/uv", "-q", "--system-certs", *arguments]
        subprocess.run(command, cwd=source_repository, check=True)

    return run_command


@pytest.fixture
def install_packages(run_uv, tmp_path):
    """A function that installs packages into a temporary directory, and returns that directory."""

    def install_into_target(*requirements):
        target = tmp_path / "lib"
        options = ["--python", sys.executable, "--target", target, "-c", "constraints.txt"]
        run_uv("pip", "install", *options, *requirements)
        return target

    return install_into_target
