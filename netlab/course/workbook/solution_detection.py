"""Detection of hand-outs and of files with solutions, so that no command combines the two."""

import os
import re
from contextlib import suppress
from pathlib import Path

from netlab.course.export.pages import BACKUP_DIRECTORY_NAME, find_exported_pages
from netlab.course.workbook.check_encoding import CHECK_COMMENT
from netlab.course.workbook.editions import SOLUTION_SUMMARY
from netlab.course.workbook.lessons import LESSON_GLOB
from netlab.course.workbook.manifest import (
    MANIFEST_FILE_NAME,
    ORIGINALS_DIRECTORY_NAME,
    read_manifest,
)

# The hidden directories in which Jupyter or netlab stores copies of lessons.
HIDDEN_COPY_DIRECTORIES = {".ipynb_checkpoints", ORIGINALS_DIRECTORY_NAME, BACKUP_DIRECTORY_NAME}
SOLUTION_MARKER = re.compile(
    f"{SOLUTION_SUMMARY}|BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)".encode()
)


def find_handout(directory: Path) -> Path | None:
    """Return the nearest directory meant for students that is or contains `directory`, if any."""
    for path in dict.fromkeys([directory.resolve(), Path(os.path.abspath(directory))]):
        for candidate in [path, *path.parents]:
            with suppress(OSError):
                # In an export's output directory, `plan_site` decides for each page.
                pages = [] if candidate == path else find_exported_pages(candidate)
                if _is_handout(candidate) or not all(page.has_solutions for page in pages):
                    return candidate
    return None


def _is_handout(directory: Path) -> bool:
    if (
        directory.name in ("handout", "release")
        and (directory.parent / "nbgrader_config.py").exists()
    ):
        return True
    is_workbook = (
        (directory / MANIFEST_FILE_NAME).exists()
        or (directory / "glossary.md").exists()
        # Only the notebooks may have been copied. Those for students have encoded checks.
        or any(CHECK_COMMENT.encode() in path.read_bytes() for path in directory.glob(LESSON_GLOB))
    )
    return is_workbook and read_manifest(directory).include_solutions is False


def find_solution_file(root: Path) -> Path | None:
    """Return a notebook, page or marking guide with solutions, at any depth under `root`."""
    for directory, subdirectories, file_names in root.walk():
        subdirectories[:] = [
            name for name in subdirectories if name[0] != "." or name in HIDDEN_COPY_DIRECTORIES
        ]
        for page in find_exported_pages(directory):
            if page.has_solutions:
                return directory / f"{page.stem}.html"
        for path in (directory / name for name in file_names):
            if path.match(f"solutions/{LESSON_GLOB}") or path.match("[0-9][0-9]_*_marking.md"):
                return path
            if (
                path.suffix == ".ipynb"
                and path.is_file()
                and SOLUTION_MARKER.search(path.read_bytes())
            ):
                return path
    return None
