"""Validation of the `folder` argument of `fresh_copy` and `my_progress`."""

import os
from pathlib import Path

from netlab.errors import NetlabError
from netlab.validation import validate_type


def validate_workbook_directory(folder: str | os.PathLike[str]) -> Path:
    validate_type("folder", folder, str | os.PathLike, "the path of a directory")
    directory = Path(folder).expanduser()
    if not directory.is_dir():
        raise NetlabError(
            f"`folder` must be an existing directory, got {directory.resolve()}. Pass the directory "
            "that contains your lessons."
        )
    return directory
