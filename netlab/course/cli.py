"""The `netlab` command. Each subcommand imports its modules lazily, to keep `--help` fast."""

import argparse
import io
import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from netlab.errors import NetlabError

# JupyterLab options that are declared here, so that argparse does not parse their values as DIR.
JUPYTER_OPTIONS = ["port", "browser", "ip"]
DEFAULT_EXPORT_DIRECTORIES = {
    "html": "book",
    "slides": "slides",
    "nbgrader": "grading",
    "problems": "grading",
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _build_parser()
    options, unknown_arguments = parser.parse_known_args(arguments)
    is_lab = options.handler is _run_lab
    if any(not is_lab or not argument.startswith("-") for argument in unknown_arguments):
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    options.jupyter_arguments = unknown_arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe cannot encode every path.
        sys.stdout.reconfigure(errors="replace")
    try:
        options.handler(options)
    except KeyboardInterrupt:
        sys.exit("netlab: Interrupted. Run the command again to finish.")
    except (NetlabError, OSError) as error:
        sys.exit(f"netlab: {error}")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("netlab", description="A workbook on social network analysis.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    handlers = {
        "lab": _run_lab,
        "init": _run_init,
        "fresh": _run_fresh,
        "progress": _run_progress,
        "export": _run_export,
        "doctor": _run_doctor,
        "compile": _run_compile,
        "refresh": _run_refresh,
    }
    commands = {}
    for name, handler in handlers.items():
        commands[name] = subparsers.add_parser(
            name, help=handler.__doc__, description=handler.__doc__, allow_abbrev=False
        )
        commands[name].set_defaults(handler=handler)
    commands["fresh"].add_argument("lesson", help="the lesson number")
    commands["export"].add_argument("format", choices=list(DEFAULT_EXPORT_DIRECTORIES))
    commands["export"].add_argument(
        "--seed", type=int, help="for problems: a non-negative integer that students cannot guess"
    )
    commands["export"].add_argument(
        "--stills",
        action="store_true",
        help="for html and slides: use the stored outputs instead of executing the lessons",
    )
    commands["init"].add_argument(
        "--install-from",
        metavar="URL",
        help="start each lesson with a cell that installs netlab from this git repository or wheel",
    )
    commands["lab"].set_defaults(install_from=None)
    commands["refresh"].add_argument("notebooks", type=Path, nargs="+", metavar="NOTEBOOK")
    for name in ("lab", "init", "fresh", "progress", "export"):
        commands[name].add_argument(
            "directory", type=_parse_path, metavar="DIR", nargs=None if name == "init" else "?"
        )
    for name in ("lab", "init", "export", "compile"):
        commands[name].add_argument(
            "--lessons", action="append", help="lesson numbers and ranges, such as 0,3-5"
        )
    for name in ("lab", "init", "export"):
        commands[name].add_argument(
            "--from",
            dest="custom_directory",
            type=_parse_path,
            metavar="DIR",
            help="add the custom lessons in this directory",
        )
        commands[name].add_argument(
            "--solutions",
            action=argparse.BooleanOptionalAction,
            help="include or omit solutions and model answers",
        )
    lab_parser = commands["lab"]
    for name in JUPYTER_OPTIONS:
        lab_parser.add_argument(f"--{name}", help="passed to JupyterLab")
    lab_parser.epilog = (
        "Other options, such as --no-browser, are passed to JupyterLab. Write them as --name=value."
    )
    return parser


def _parse_path(text: str) -> Path:
    return Path(text).expanduser()


def _list_notebooks(directory: Path) -> list[Path]:
    """Return the lessons in `directory`, followed by its problem sets."""
    from netlab.course.workbook.lessons import LESSON_GLOB

    return sorted([*directory.glob(LESSON_GLOB), *directory.glob("problems_*.ipynb")])


def _resolve_workbook_directory(options: argparse.Namespace) -> Path:
    """Return DIR, or else the current directory if it is a workbook, or else the default."""
    from netlab.course.workbook.manifest import MANIFEST_FILE_NAME

    if options.directory:
        return Path(options.directory)
    if Path(MANIFEST_FILE_NAME).exists() or _list_notebooks(Path()):
        return Path()
    return Path(os.environ.get("NETLAB_WORKBOOK", "workbook"))


def _run_init(options: argparse.Namespace) -> None:
    """Write the lessons that are missing from a directory. No file is overwritten."""
    from netlab.course.workbook.handout import write_workbook

    directory = _resolve_workbook_directory(options)
    written_paths = write_workbook(
        directory,
        selection=options.lessons,
        include_solutions=options.solutions,
        custom_directory=options.custom_directory,
        install_url=options.install_from,
    )
    print(f"Wrote {len(written_paths)} new notebooks to {directory}. Existing files are unchanged.")


def _run_lab(options: argparse.Namespace) -> None:
    """Write the lessons, and open them in JupyterLab."""
    from netlab.course.workbook.manifest import MANIFEST_FILE_NAME

    directory = _resolve_workbook_directory(options)
    # The manifest is a hidden file, often lost when a hand-out is sent. Add no lessons in that case.
    is_handout_without_manifest = _list_notebooks(directory) and not any(
        (directory / name).exists() for name in (MANIFEST_FILE_NAME, "solutions")
    )
    has_init_options = options.lessons or options.custom_directory or options.solutions is not None
    if not is_handout_without_manifest or has_init_options:
        _run_init(options)
    declared_arguments = [
        f"--{name}={getattr(options, name)}" for name in JUPYTER_OPTIONS if getattr(options, name)
    ]
    _launch_jupyterlab(directory, [*options.jupyter_arguments, *declared_arguments])


def _launch_jupyterlab(directory: Path, user_arguments: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    from netlab.course.compilation import compile_in_background

    # Otherwise a user-level "python3" kernelspec takes precedence, and it may not have netlab.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # Put `netlab` on PATH for cells and terminals, since the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # A terminal may start in another directory.
    os.environ["NETLAB_WORKBOOK"] = str(directory.resolve())
    defaults = {
        "ServerApp.ip": "127.0.0.1",
        # Without encryption, other users of the machine can read the kernel's messages.
        "MappingKernelManager.transport_encryption": "auto",
        "ServerApp.root_dir": directory.resolve(),
        "LabApp.default_url": f"/lab/tree/{quote(_list_notebooks(directory)[0].name)}",
        "LabApp.app_settings_dir": Path(__file__).parent / "lab_settings",
    }
    if os.name != "nt":  # By default Jupyter may start a login shell, which resets PATH.
        defaults["ServerApp.terminado_settings"] = {
            "shell_command": [os.environ.get("SHELL", "sh")]
        }
    overridden_options = {
        argument.lstrip("-").split("=")[0].split(".")[-1] for argument in user_arguments
    }
    default_arguments = [
        f"--{name}={value}"
        for name, value in defaults.items()
        if name.split(".")[1] not in overridden_options
    ]
    with compile_in_background():
        LabApp.launch_instance(argv=[*default_arguments, *user_arguments])


def _run_fresh(options: argparse.Namespace) -> None:
    """Write an unmodified copy of a lesson under a new file name."""
    from netlab.course.workbook.handout import fresh_copy

    print("Wrote", fresh_copy(options.lesson, _resolve_workbook_directory(options)))


def _run_progress(options: argparse.Namespace) -> None:
    """Show the completed exercises of one student, or of a class with a subdirectory for each."""
    from netlab.course.workbook.progress import make_class_tables, my_progress

    directory = _resolve_workbook_directory(options)
    if options.directory is None and not directory.exists():
        directory = Path()
    if _list_notebooks(directory) or not directory.is_dir():
        print(my_progress(directory).to_string())
        return
    student_table, blocking_exercises = make_class_tables(directory)
    print(student_table.to_string())
    if len(blocking_exercises):
        print(f"\nThe exercises that stop most students\n{blocking_exercises.to_string()}")


def _run_export(options: argparse.Namespace) -> None:
    """Export an HTML book, slides, an nbgrader course, or problem sets with answer keys."""
    from netlab.course.locking import lock_directory

    output_directory = options.directory or Path(DEFAULT_EXPORT_DIRECTORIES[options.format])
    if options.format in ("html", "slides"):
        with lock_directory(output_directory):
            index_path = _export_pages(options, output_directory)
        print(f"Open {index_path}.")
        return
    with lock_directory(output_directory):
        written_paths = _export_grading(options, output_directory)
    print(
        f"Wrote {len(written_paths)} new notebooks to {output_directory}. Do not give students "
        f"{output_directory / 'source'}, which contains the answer keys."
    )


def _export_grading(options: argparse.Namespace, output_directory: Path) -> list[Path]:
    from netlab.course.workbook.solution_detection import find_handout

    if options.solutions is False:
        raise NetlabError(
            f"`export {options.format}` writes answer keys, so it does not accept --no-solutions. "
            "For a hand-out, use `netlab init DIR --no-solutions`."
        )
    if handout := find_handout(output_directory / "source"):
        raise NetlabError(
            f"{handout} is a hand-out, and must not contain answer keys. Choose a DIR outside it, "
            f"got {str(output_directory)!r}."
        )
    if options.format == "nbgrader":
        from netlab.course.grading.nbgrader_course import write_nbgrader_course

        return write_nbgrader_course(output_directory, options.lessons, options.custom_directory)
    if options.seed is None:
        raise NetlabError(
            "`export problems` requires --seed. Pass a non-negative integer that students cannot guess."
        )
    if options.lessons or options.custom_directory:
        option = "--lessons" if options.lessons else "--from"
        raise NetlabError(f"`export problems` does not accept {option}. Remove that option.")
    from netlab.course.grading.problem_export import write_problem_sets

    return write_problem_sets(output_directory, options.seed)


def _export_pages(options: argparse.Namespace, output_directory: Path) -> Path:
    from netlab.course.execution import execute_for_export
    from netlab.course.export.book import write_book
    from netlab.course.export.site import plan_site
    from netlab.course.export.slides import write_slides
    from netlab.course.workbook.solution_detection import find_handout

    is_book = options.format == "html"
    site = plan_site(
        output_directory,
        "book" if is_book else "slides",
        options.lessons,
        options.solutions,
        options.custom_directory,
    )
    if not options.stills:
        execute_for_export(site.lessons, site.custom_directory)
    # Tested last: a parent directory may have become a hand-out while the lessons ran.
    if options.solutions is None and (handout := find_handout(site.output_directory)):
        print(f"Solutions are omitted, because {handout} is a hand-out. Override with --solutions.")
        site = site._replace(include_solutions=dict.fromkeys(site.lessons, False))
    return write_book(site) if is_book else write_slides(site)


def _run_doctor(_: argparse.Namespace) -> None:
    """Check the installation, and print a remedy for each failure."""
    from netlab.course.doctor import run_diagnostics

    if not run_diagnostics():
        sys.exit(1)


def _run_compile(options: argparse.Namespace) -> None:
    """Precompile the code that the lessons would otherwise compile on first use."""
    from netlab.course.compilation import precompile_kernels

    precompile_kernels(options.lessons)


def _run_refresh(options: argparse.Namespace) -> None:
    """For authors: execute lessons and store their outputs."""
    from netlab.course.workbook.refresh import refresh_notebook

    for path in options.notebooks:
        refresh_notebook(path)
        print(f"Executed {path}.")
