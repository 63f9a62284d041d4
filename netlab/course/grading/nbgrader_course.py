"""Export of an nbgrader course: its configuration, and an assignment for each lesson."""

from collections.abc import Sequence
from pathlib import Path

from netlab.course.files import write_file, write_if_missing
from netlab.course.grading.marking_guide import write_marking_guides
from netlab.course.workbook.editions import (
    ANSWER_PLACEHOLDER,
    make_grading_edition,
    make_student_edition,
)
from netlab.course.workbook.lessons import load_lessons, read_asset_files
from netlab.course.workbook.links import restrict_links
from netlab.course.workbook.serialization import serialize_notebook

# The complete nbgrader_config.py of 0.1.0, which the current configuration extends.
LEGACY_CONFIG = """c = get_config()
# nbgrader's own stub raises an error, which would stop Run All at the first exercise.
c.ClearSolutions.code_stub = {"python": "# Put your answer in place of the ... above."}
"""
CONFIG = f"""{LEGACY_CONFIG}# As in netlab's hand-outs, so that an open question left untouched is marked 0.
c.ClearSolutions.text_stub = {ANSWER_PLACEHOLDER!r}
# A right answer earns its mark even if the cell that checks it is missing.
c.OverwriteCells.add_missing_cells = True
# On a busy machine, compiling and a fit can outlast nbgrader's 30 seconds.
c.Execute.timeout = 300
"""


def write_nbgrader_config(course_directory: Path) -> None:
    """Write the configuration if it is missing or equals `LEGACY_CONFIG`. An edited one is kept."""
    path = course_directory / "nbgrader_config.py"
    if not write_if_missing(path, CONFIG) and path.read_bytes() == LEGACY_CONFIG.encode():
        write_file(path, CONFIG)


def write_nbgrader_course(
    course_directory: Path, selection: Sequence[str] | None, custom_directory: Path | None = None
) -> list[Path]:
    """Write each missing assignment with its asset files, and return the new notebooks' paths."""
    lessons = load_lessons(selection, custom_directory)
    write_nbgrader_config(course_directory)
    write_marking_guides(course_directory / "marking", lessons)
    written_paths = []
    for name, lesson in lessons.items():
        assignment_directory = course_directory / "source" / Path(name).stem
        notebook = restrict_links(make_grading_edition(lesson), name, {})
        assets = read_asset_files(make_student_edition(lesson), custom_directory)
        for relative_path, content in assets.items():
            write_if_missing(assignment_directory / relative_path, content)
        if write_if_missing(assignment_directory / name, serialize_notebook(notebook)):
            written_paths.append(assignment_directory / name)
    return written_paths
