"""Install netlab into a virtual environment in this directory, and run it.

python start.py [DIR] [options]   open the workbook in JupyterLab (options go to `netlab lab`)
python start.py COMMAND [...]     run any `netlab` command, as in: python start.py fresh 2
python start.py test [options]    run the tests (options go to pytest)
"""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".netlab-env"
RELATIVE_PYTHON_PATH = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = ENVIRONMENT / RELATIVE_PYTHON_PATH
# The latest version for which every dependency has a wheel.
REQUIRED_PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
STAMP_PATH = ENVIRONMENT / "installed.txt"
CONSTRAINTS_PATH = ROOT / "constraints.txt"  # The dependency versions that were tested.
# Even an editable install copies these files, so a change to one needs a new install.
COPIED_DIRECTORIES = [ROOT / "netlab/course/lab_extension", ROOT / "netlab/course/server_settings"]
UV_REQUIREMENT = "uv==0.14.1"  # uv installs the dependencies in seconds, and pip in a minute.
INSTALL_UV_COMMAND = ["pip", "install", "--quiet", "--disable-pip-version-check", UV_REQUIREMENT]
UV_OPTIONS = ["--quiet", "--system-certs"]
COMMANDS = ["lab", "init", "fresh", "progress", "export", "doctor", "compile", "refresh"]
# The top-level entries that venv, uv, installed packages and file managers create in an environment.
ENVIRONMENT_ENTRIES = {
    "bin", "scripts", "lib", "lib64", "include", "etc", "share", "man",
    ".lock", ".gitignore", "cachedir.tag", ".ds_store",
}  # fmt: skip


def compute_install_hash() -> str:
    """Hash every input whose change requires a new install."""
    content = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS_PATH.read_bytes()
    for directory in COPIED_DIRECTORIES:
        content += b"".join(path.read_bytes() for path in sorted(directory.glob("*.js*")))
    return hashlib.sha256(content + os.fsencode(f"{ROOT} {REQUIRED_PYTHON_VERSION}")).hexdigest()


def is_installed(testing: bool) -> bool:
    """Return whether the stamp file, which is written last, records the current install hash."""
    tokens = STAMP_PATH.read_text().split() if STAMP_PATH.exists() and PYTHON.exists() else []
    if compute_install_hash() not in tokens or (testing and "test" not in tokens):
        return False
    # The base interpreter may have been removed. Without pyvenv.cfg, it runs outside the environment.
    probe = "import sys; sys.exit(sys.prefix == sys.base_prefix)"
    return subprocess.call([str(PYTHON), "-ISc", probe], cwd=ROOT) == 0


def check_environment_replaceable() -> None:
    """Exit unless ENVIRONMENT is absent or is a complete or partial environment, since it is cleared."""
    if not os.path.lexists(ENVIRONMENT):
        return
    if ENVIRONMENT.resolve() != ENVIRONMENT or not ENVIRONMENT.is_dir():
        reason = "it is a link or a file"
    else:
        names = sorted(path.name for path in ENVIRONMENT.iterdir())
        unexpected = [name for name in names if name.lower() not in ENVIRONMENT_ENTRIES]
        if not unexpected or "pyvenv.cfg" in names or STAMP_PATH.name in names:
            return
        reason = f"it is not a Python environment and contains {unexpected[0]!r}"
    sys.exit(f"Cannot replace {ENVIRONMENT}: {reason}. Move or rename it, and run start.py again.")


def run_module(python: Path, *arguments: str) -> None:
    exit_code = subprocess.call([str(python), "-m", *arguments], cwd=ROOT)
    if exit_code:
        sys.exit(
            f"The installation failed: {arguments[0]} exited with code {exit_code}. "
            "Fix the error above, and run start.py again."
        )


def create_venv_with_uv(directory: Path) -> None:
    venv.create(directory, clear=True, symlinks=os.name != "nt", with_pip=True)
    run_module(directory / RELATIVE_PYTHON_PATH, *INSTALL_UV_COMMAND)


def create_environment() -> None:
    version = REQUIRED_PYTHON_VERSION
    if sys.version.startswith(f"{version}."):
        create_venv_with_uv(ENVIRONMENT)
        return
    print(
        f"netlab requires Python {version}, which is downloaded if it is not installed.", flush=True
    )
    with tempfile.TemporaryDirectory() as bootstrap_directory:
        create_venv_with_uv(Path(bootstrap_directory))
        # Without --force, uv does not clear a directory that has no pyvenv.cfg.
        command = ["uv", "venv", "--clear", "--force", "--seed", *UV_OPTIONS, "--python", version]
        run_module(Path(bootstrap_directory, RELATIVE_PYTHON_PATH), *command, str(ENVIRONMENT))
    run_module(PYTHON, *INSTALL_UV_COMMAND)


def install(testing: bool) -> None:
    if is_installed(testing):
        return
    print(f"Installing netlab in {ENVIRONMENT}. This happens only once.", flush=True)
    if not is_installed(testing=False):
        check_environment_replaceable()
        # An empty stamp file still identifies the directory if this install is interrupted.
        if STAMP_PATH.exists():
            STAMP_PATH.write_text("")
        create_environment()
    command = ["uv", "pip", "install", *UV_OPTIONS, "--constraint", CONSTRAINTS_PATH.name]
    if testing:  # The tests start Python hundreds of times, and may not be able to cache bytecode.
        command.append("--compile-bytecode")
    requirement = ".[test,lint]" if testing else "."
    run_module(PYTHON, *command, "--python", str(PYTHON), "--editable", requirement)
    STAMP_PATH.write_text(f"{compute_install_hash()} {'test' if testing else ''}")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (users may run this file with any Python version)
        sys.exit(f"start.py requires Python 3.11 or later, got {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = arguments[:1] == ["test"]
    try:
        install(testing)
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run start.py again to finish the installation.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"Cannot create {ENVIRONMENT}: {error}\nClose any running netlab, and run start.py again."
        )
    # The child process handles SIGINT: JupyterLab asks for confirmation before it shuts down.
    signal.signal(signal.SIGINT, lambda *_: None)
    if testing:
        pytest = ["-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        return subprocess.call([str(PYTHON), *pytest, *arguments[1:]], cwd=ROOT)
    command = arguments if arguments and arguments[0] in COMMANDS else ["lab", *arguments]
    environment = {"NETLAB_WORKBOOK": str(ROOT / "workbook"), **os.environ}
    # With -P, a directory named netlab in the working directory does not shadow the package.
    return subprocess.call([str(PYTHON), "-Pm", "netlab", *command], env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
