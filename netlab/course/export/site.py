"""The output directory and lessons of an HTML export, and the files that it may replace."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from netlab.atomic_write import check_writable
from netlab.course.export.pages import (
    BACKUP_DIRECTORY_NAME,
    add_page_header,
    compute_page_checksum,
    find_exported_pages,
    has_solutions,
    read_page,
    verify_page_checksum,
)
from netlab.course.files import write_file, write_if_missing
from netlab.course.workbook.cells import get_markdown_cells, get_title
from netlab.course.workbook.editions import make_student_edition
from netlab.course.workbook.lessons import find_lesson_files, load_lessons, read_asset_files
from netlab.course.workbook.links import restrict_links
from netlab.errors import NetlabError


class Site(NamedTuple):
    """One export. `lessons` and `include_solutions` are keyed by the lessons' file names."""

    output_directory: Path
    format: str  # "book" or "slides"
    lessons: dict[str, NotebookNode]
    include_solutions: dict[str, bool]
    custom_directory: Path | None

    def write_files(self, html_by_stem: dict[str, str]) -> None:
        """Write the pages and their assets. Write nothing if an edited or foreign file conflicts."""
        new_pages = {
            self.output_directory / f"{stem}.html": add_page_header(html)
            for stem, html in html_by_stem.items()
        }
        existing_pages = {
            path: read_page(path) for path in new_pages if path.exists() and path.stat().st_size
        }
        legacy_pages = {
            path: html
            for path, html in existing_pages.items()
            if not verify_page_checksum(path, html)
        }
        for path, html in legacy_pages.items():
            if has_solutions(html) and not has_solutions(new_pages[path]):
                raise NetlabError(
                    f"{path} contains solutions, which would remain in its backup. Choose a new DIR."
                )
        for path in existing_pages:
            check_writable(path)
        self._delete_solution_assets(
            {path.stem for path, html in existing_pages.items() if has_solutions(html)}
        )
        for path, html in legacy_pages.items():
            backup_name = f"{path.stem}.{compute_page_checksum(html)}.html"
            write_if_missing(self.output_directory / BACKUP_DIRECTORY_NAME / backup_name, html)
        for path, html in new_pages.items():
            write_file(path, html)
        self._write_linked_assets()

    def _write_linked_assets(self) -> None:
        """Copy the images and files that the exported Markdown cells link to."""
        for name, lesson in self.lessons.items():
            edition = make_student_edition(lesson, include_solutions=self.include_solutions[name])
            edition.cells = get_markdown_cells(edition)
            for relative_path, content in read_asset_files(edition, self.custom_directory).items():
                write_if_missing(self.output_directory / relative_path, content)

    def _delete_solution_assets(self, stems_with_solutions: set[str]) -> None:
        """Delete the unmodified copies of files that only a removed solution refers to."""
        source_directory = self.custom_directory
        if (
            source_directory is None
            or source_directory.resolve() == self.output_directory.resolve()
        ):
            return
        previous_assets: dict[str, bytes] = {}
        required_assets: dict[str, bytes] = {}
        for name, lesson in self.lessons.items():
            edition = make_student_edition(lesson, include_solutions=self.include_solutions[name])
            required_assets |= read_asset_files(edition, source_directory)
            if Path(name).stem in stems_with_solutions and not self.include_solutions[name]:
                previous_edition = make_student_edition(lesson, include_solutions=True)
                previous_assets |= read_asset_files(previous_edition, source_directory)
        for relative_path in previous_assets.keys() - required_assets.keys():
            path = self.output_directory / relative_path
            is_copy = path.is_file() and not path.samefile(source_directory / relative_path)
            if is_copy and path.read_bytes() == previous_assets[relative_path]:
                path.unlink()


def plan_site(
    output_directory: Path,
    site_format: str,
    selection: Sequence[str] | None,
    include_solutions: bool | None,
    custom_directory: Path | None = None,
) -> Site:
    """Extend an earlier export in `site_format`, or use a subdirectory of one in the other format.

    Solutions that an earlier export omitted remain omitted, unless `include_solutions` is True.
    """
    top_level_pages = find_exported_pages(output_directory)
    pages = top_level_pages
    while pages and all(page.format != site_format for page in pages):
        output_directory /= site_format
        pages = find_exported_pages(output_directory)
    had_solutions = {
        f"{page.stem}.ipynb": page.has_solutions for page in pages if page.format == site_format
    }
    lesson_files = find_lesson_files(custom_directory)
    for name in had_solutions:
        if int(name[:2]) not in lesson_files:
            raise NetlabError(
                f"{output_directory} contains {Path(name).stem}.html, which is not a built-in lesson. "
                "Pass the directory of its notebook with --from, or delete the page."
            )
    selected_lessons = load_lessons(selection, custom_directory)
    previous_numbers = [
        name[:2]
        for name in had_solutions.keys() - selected_lessons
        if lesson_files[int(name[:2])].name == name
    ]
    previous_lessons = load_lessons(previous_numbers, custom_directory)
    lessons = dict(sorted((selected_lessons | previous_lessons).items()))
    titles = {name: get_title(lesson) for name, lesson in lessons.items()}
    lessons = {name: restrict_links(lesson, name, titles) for name, lesson in lessons.items()}
    for lesson in lessons.values():
        make_student_edition(
            lesson
        )  # Raises on an unmatched delimiter, before any page is written.
    default_flag = all(page.has_solutions for page in pages or top_level_pages)
    solution_flags = {name: had_solutions.get(name, default_flag) for name in lessons}
    if include_solutions is not None:
        # --solutions applies to the selected lessons only, and --no-solutions to every page.
        affected_names = selected_lessons if include_solutions else lessons
        solution_flags |= dict.fromkeys(affected_names, include_solutions)
    return Site(output_directory, site_format, lessons, solution_flags, custom_directory)
