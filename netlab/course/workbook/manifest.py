"""The hidden file in which a workbook directory stores the options of `netlab init`."""

from pathlib import Path
from typing import NamedTuple

from netlab.course.files import write_file, write_if_missing
from netlab.course.workbook.editions import SOLUTION_SUMMARY
from netlab.course.workbook.lessons import LESSON_GLOB

MANIFEST_FILE_NAME = ".netlab-lessons"
# Unmodified student editions of custom lessons, which cannot be regenerated from the package.
ORIGINALS_DIRECTORY_NAME = ".netlab-originals"
SOLUTION_TOKENS = {True: "solutions", False: "no-solutions"}


class Manifest(NamedTuple):
    """The options with which a workbook directory was written."""

    lesson_numbers: list[str]  # Two digits each. An empty list selects all lessons.
    include_solutions: bool | None  # None for a new directory.
    install_url: str | None = None


def read_manifest(directory: Path) -> Manifest:
    """Read the manifest. If it is absent or from 0.1.0, infer `include_solutions` from the files."""
    path = directory / MANIFEST_FILE_NAME
    tokens = path.read_text("utf-8").split() if path.exists() else []
    numbers = [token for token in tokens if token.isdigit()]
    for include_solutions, solution_token in SOLUTION_TOKENS.items():
        if solution_token in tokens:
            install_url = next((token for token in tokens if "://" in token), None)
            return Manifest(numbers, include_solutions, install_url)
    return Manifest(numbers, _infer_include_solutions(directory))


def _infer_include_solutions(directory: Path) -> bool | None:
    if any(directory.glob(f"solutions/{LESSON_GLOB}")):
        return True
    if any(SOLUTION_SUMMARY.encode() in path.read_bytes() for path in directory.glob("*.ipynb")):
        return True
    # Checkpoints show that a hand-out was opened, even if its lessons have been deleted.
    was_opened = all((directory / name).exists() for name in ("glossary.md", ".ipynb_checkpoints"))
    return False if was_opened or any(directory.glob(LESSON_GLOB)) else None


def write_manifest(directory: Path, manifest: Manifest) -> None:
    solution_token = SOLUTION_TOKENS[bool(manifest.include_solutions)]
    text = " ".join(filter(None, [*manifest.lesson_numbers, solution_token, manifest.install_url]))
    path = directory / MANIFEST_FILE_NAME
    if not write_if_missing(path, text) and path.read_text("utf-8") != text:
        write_file(path, text)
