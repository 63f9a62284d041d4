"""The distribution's metadata, and the cost of importing it."""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_import_does_not_load_pandas_numba_or_matplotlib():
    code = "import sys, netlab; print({'pandas', 'numba', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_dependency_has_compatible_pinned_version():
    project = PYPROJECT["project"]
    pins = [*map(Requirement, (ROOT / "constraints.txt").read_text().splitlines())]
    optional = [entry for extra in project["optional-dependencies"].values() for entry in extra]
    for requirement in map(Requirement, project["dependencies"] + optional):
        versions = [
            str(pin.specifier).removeprefix("==") for pin in pins if pin.name == requirement.name
        ]
        assert versions, requirement
        assert all(version in requirement.specifier for version in versions), requirement


def test_distribution_includes_every_package_file():
    config = PYPROJECT["tool"]["setuptools"]
    included = {ROOT / name for names in config["data-files"].values() for name in names}
    for package in config["packages"]:
        directory = ROOT / config["package-dir"].get(package, package.replace(".", "/"))
        patterns = config["package-data"]["*"] + config["package-data"].get(package, [])
        included |= {path for pattern in ["*.py", *patterns] for path in directory.glob(pattern)}
    for package_directory in config["package-dir"].values():
        paths = {path for path in (ROOT / package_directory).rglob("*.*") if path.is_file()}
        hidden = {
            path for path in paths if any(part[0] in "._" for part in path.relative_to(ROOT).parts)
        }
        assert paths - hidden <= included
