"""Writing lessons into a student's workbook directory."""

import os
import re
import reprlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from netlab.course.files import write_file, write_if_missing
from netlab.course.grading.marking_guide import write_marking_guides
from netlab.course.locking import lock_directory
from netlab.course.workbook.cells import get_title
from netlab.course.workbook.editions import make_student_edition
from netlab.course.workbook.lessons import (
    LESSON_GLOB,
    find_lesson_files,
    load_lessons,
    read_asset_files,
    read_glossary,
)
from netlab.course.workbook.links import restrict_links
from netlab.course.workbook.manifest import (
    ORIGINALS_DIRECTORY_NAME,
    Manifest,
    read_manifest,
    write_manifest,
)
from netlab.course.workbook.serialization import parse_notebook, serialize_notebook
from netlab.course.workbook.solution_detection import find_handout, find_solution_file
from netlab.course.workbook.validation import validate_workbook_directory
from netlab.docstrings import public
from netlab.errors import NetlabError

INSTALL_CELL_TEMPLATE = """# Run this cell first. It installs netlab, unless this machine has it already.
from importlib.metadata import distributions

if not any(distributions(name="netlab-course")):
    %pip install --quiet "netlab-course @ {}\""""


def write_workbook(
    directory: Path,
    *,
    selection: Sequence[str] | None = None,
    include_solutions: bool | None = None,
    custom_directory: Path | None = None,
    install_url: str | None = None,
) -> list[Path]:
    """Write the lessons that are missing from `directory`, and return their paths.

    No lesson is overwritten. Options that are None take their values from the directory's manifest.
    A new directory includes solutions by default, unless it is inside a hand-out.
    """
    with lock_directory(
        directory
    ):  # A concurrent run must not read the manifest before it is written.
        previous_manifest = read_manifest(directory)
        original_lessons = _find_originals(directory)
        if custom_directory is not None and custom_directory.resolve() == directory.resolve():
            raise NetlabError(
                f"DIR and --from must be different directories, got {directory} for both. "
                "Choose another DIR."
            )
        custom_paths = custom_directory.glob(LESSON_GLOB) if custom_directory else ()
        custom_names = {path.name for path in custom_paths}
        numbers = None
        if previous_manifest.lesson_numbers or selection:
            numbers = [
                number
                for number in previous_manifest.lesson_numbers
                if number not in original_lessons
            ]
            numbers += selection or ()
        lessons = {
            name: lesson
            for name, lesson in load_lessons(numbers, custom_directory).items()
            if name[:2] not in original_lessons or name in custom_names
        }
        is_subset = previous_manifest.lesson_numbers or (
            selection and not any(directory.glob(LESSON_GLOB))
        )
        manifest = Manifest(
            sorted({*original_lessons, *(name[:2] for name in lessons)}) if is_subset else [],
            _resolve_include_solutions(directory, include_solutions, previous_manifest),
            _normalize_install_url(install_url) if install_url else previous_manifest.install_url,
        )
        # Written first, so that a rerun after an interruption uses the same options.
        write_manifest(directory, manifest)
        return _write_missing_files(directory, lessons, manifest, custom_directory, custom_names)


def _resolve_include_solutions(
    directory: Path, requested_value: bool | None, previous_manifest: Manifest
) -> bool:
    if requested_value is False and (solution_path := find_solution_file(directory)):
        raise NetlabError(
            f"{directory} already contains solutions, in {solution_path}. With --no-solutions, "
            "choose a new DIR."
        )
    if requested_value is not None:
        return requested_value
    if previous_manifest.include_solutions is not None:
        return previous_manifest.include_solutions
    return not find_handout(directory)


def _write_missing_files(
    directory: Path,
    lessons: dict[str, NotebookNode],
    manifest: Manifest,
    custom_directory: Path | None,
    custom_names: set[str],
) -> list[Path]:
    include_solutions = bool(manifest.include_solutions)
    titles = _read_titles(directory) | {name: get_title(lesson) for name, lesson in lessons.items()}
    contents: dict[Path, str | bytes] = {
        directory / path.name: path.read_bytes() for path in _find_originals(directory).values()
    }
    for name, lesson in lessons.items():
        editions = {directory / "solutions": lesson} if include_solutions else {}
        editions[directory] = make_student_edition(lesson, include_solutions=include_solutions)
        for output_directory, edition in editions.items():
            for relative_path, content in read_asset_files(edition, custom_directory).items():
                contents[output_directory / relative_path] = content
            contents[output_directory / name] = _serialize_edition(edition, name, titles, manifest)
        if name in custom_names:
            write_file(directory / ORIGINALS_DIRECTORY_NAME / name, contents[directory / name])
    if include_solutions:
        write_marking_guides(directory / "solutions", lessons)
    write_if_missing(directory / "glossary.md", read_glossary())
    written_paths = [path for path, content in contents.items() if write_if_missing(path, content)]
    return [path for path in written_paths if path.suffix == ".ipynb"]


def _find_originals(directory: Path) -> dict[str, Path]:
    """Return the stored copies of custom lessons, by two-digit lesson number."""
    paths = (directory / ORIGINALS_DIRECTORY_NAME).glob(LESSON_GLOB)
    return {path.name[:2]: path for path in paths}


def _read_titles(directory: Path) -> dict[str, str]:
    """Return the titles of the lessons in `directory`, which are the valid link targets."""
    numbers = [
        file.name[:2] for file in find_lesson_files().values() if (directory / file.name).exists()
    ]
    titles = {name: get_title(lesson) for name, lesson in load_lessons(numbers).items()}
    for path in _find_originals(directory).values():
        titles[path.name] = get_title(parse_notebook(path.read_bytes(), path.name))
    return titles


def _normalize_install_url(url: str) -> str:
    """Validate `url`, and add the "git+" prefix that pip requires for a repository."""
    if not re.fullmatch(r"[a-z+]+://[\w.:/@%~+-]+", url):
        raise NetlabError(
            "--install-from must be the URL of a git repository or a wheel, such as "
            f"https://example.org/netlab.git@v1, got {url!r}."
        )
    if url.startswith("git+") or url.endswith((".whl", ".zip", ".tar.gz")):
        return url
    return f"git+{url}"


def _serialize_edition(
    edition: NotebookNode, file_name: str, titles: dict[str, str], manifest: Manifest
) -> str:
    notebook = restrict_links(edition, file_name, titles)
    if manifest.install_url:
        source = INSTALL_CELL_TEMPLATE.format(manifest.install_url)
        notebook.cells.insert(0, new_code_cell(source, id="install-netlab"))
    return serialize_notebook(notebook)


@public
def fresh_copy(lesson: int | str, folder: str | os.PathLike[str] = ".") -> Path:
    """Write an unmodified copy of a lesson under a new file name. Your own copy is unchanged.

    Exercises completed in either copy count in `my_progress`.

    Parameters
    ----------
    lesson
        The lesson number.
    folder
        The directory that contains the lessons.

    Returns
    -------
    Path
        The new file, such as `02_groups_fresh.ipynb`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     nl.fresh_copy(2, directory).name
    '02_groups_fresh.ipynb'

    References
    ----------
    See lesson 00.
    """
    directory = validate_workbook_directory(folder)
    match = re.fullmatch(r"(?P<number>\d{1,2})(_\w+(\.ipynb)?)?", str(lesson))
    if not match:
        raise NetlabError(
            f"There is no lesson {reprlib.repr(str(lesson))}. `lesson` must be one lesson number, "
            "such as 2."
        )
    content: str | bytes
    if original_lesson := _find_originals(directory).get(match["number"].zfill(2)):
        file_name = original_lesson.name
        content = original_lesson.read_bytes()
    else:
        ((file_name, notebook),) = load_lessons([match["number"]]).items()
        manifest = read_manifest(directory)
        edition = make_student_edition(notebook, include_solutions=bool(manifest.include_solutions))
        content = _serialize_edition(edition, file_name, _read_titles(directory), manifest)
    suffixes = (str(copy_number) if copy_number > 1 else "" for copy_number in count(1))
    paths = (directory / f"{Path(file_name).stem}_fresh{suffix}.ipynb" for suffix in suffixes)
    return next(path for path in paths if write_if_missing(path, content))
