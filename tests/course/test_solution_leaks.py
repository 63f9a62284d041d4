"""No edition or export for students contains a solution, a hidden test or a mark scheme."""

import base64
import os
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from netlab.course.cli import main
from netlab.course.workbook import handout as handout_module

PUBLIC_IMAGE = base64.b64encode(b"image in the question").decode()
SECRET_IMAGE = base64.b64encode(b"image in the model answer").decode()
DELETED_IMAGE = base64.b64encode(b"image whose reference was deleted").decode()
SOLUTIONS = [
    SECRET_IMAGE,
    "secret_prose",
    "secret_code",
    "secret_whole_cell",
    "secret_beside_check",
]
GRADER_SECRETS = [DELETED_IMAGE, "secret_assertion", "987654", "secret_scheme", "secret_output"]
OVERLAP_TIMEOUT = 0.5  # Seconds for which one run waits for another to finish first.


def make_metadata(grade_id, **fields):
    defaults = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **defaults, **fields}}


def make_lesson():
    answer = new_markdown_cell(
        "![](attachment:question.png)\n\n<!-- ### BEGIN SOLUTION -->\nsecret_prose "
        "![](attachment:my%20answer.png) ![](answer.svg)\n<!-- ### END SOLUTION -->"
    )
    images = {"question.png": PUBLIC_IMAGE, "my answer.png": SECRET_IMAGE, "old.png": DELETED_IMAGE}
    answer["attachments"] = {name: {"image/png": data} for name, data in images.items()}
    assertions = new_code_cell(
        "assert size > 0\n### BEGIN HIDDEN TESTS\nassert size == 3, 'secret_assertion'\n### END HIDDEN TESTS",
        metadata=make_metadata("assertions", grade=True, locked=True, points=1),
        outputs=[new_output("stream", text="secret_output")],
    )
    cells = [
        new_markdown_cell("# 40 · A lesson"),
        new_markdown_cell("### Exercise 40.1: Size", metadata={"tags": ["exercise"]}),
        new_code_cell("size = ...\n### BEGIN SOLUTION\nsize = secret_code = 3\n### END SOLUTION"),
        new_code_cell(
            "nl.check(size, 3)\nif size:\n### BEGIN HIDDEN TESTS\n    nl.check(size * 329218, 987654)"
            "\n### END HIDDEN TESTS\n    pass"
        ),
        assertions,
        new_code_cell(
            "twice = ...\n### BEGIN SOLUTION\ntwice = secret_beside_check = 6\n"
            "### END SOLUTION\nnl.check(twice, 6)"
        ),
        new_code_cell("secret_whole_cell = 1", metadata=make_metadata("whole", solution=True)),
        answer,
        new_markdown_cell(
            "Draw it.\n=== BEGIN MARK SCHEME ===\nsecret_scheme\n=== END MARK SCHEME ===",
            metadata=make_metadata("task", task=True, locked=True, points=1),
        ),
    ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


@pytest.fixture
def lesson_path(tmp_path):
    directory = tmp_path / "lessons"
    directory.mkdir()
    (directory / "answer.svg").write_text("<svg>secret_prose</svg>")
    nbformat.write(make_lesson(), directory / "40_lesson.ipynb")
    return directory / "40_lesson.ipynb"


@pytest.fixture
def run_command(lesson_path):
    def run_cli(*arguments):
        export_options = ["--stills"] if arguments[0] == "export" else []
        main(
            [
                *map(str, arguments),
                "--from",
                str(lesson_path.parent),
                "--lessons=40",
                *export_options,
            ]
        )

    return run_cli


def find_strings(directory, strings):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    assert paths
    text = "".join(path.read_text("utf-8") for path in paths)
    return [string for string in strings if string in text]


@pytest.mark.parametrize("command", [["init"], ["export", "html"], ["export", "slides"]])
def test_edition_without_solutions_contains_no_secret(tmp_path, run_command, command):
    run_command(*command, tmp_path / "output", "--no-solutions")
    assert find_strings(tmp_path / "output", SOLUTIONS + GRADER_SECRETS) == []


def test_handout_keeps_the_question_image_and_the_visible_tests(tmp_path, run_command):
    run_command("init", tmp_path / "output", "--no-solutions")
    cells = nbformat.read(tmp_path / "output/40_lesson.ipynb", 4).cells
    assert cells[4].source == "assert size > 0"
    assert "nl.check(size, key=" in cells[3].source
    assert cells[7].attachments == {"question.png": {"image/png": PUBLIC_IMAGE}}


@pytest.mark.parametrize("command", [["init"], ["export", "html"], ["export", "slides"]])
def test_edition_with_solutions_has_their_images_and_no_hidden_tests(
    tmp_path, run_command, command
):
    run_command(*command, tmp_path / "output", "--solutions")
    (path,) = (tmp_path / "output").glob("40_lesson.*")
    text = path.read_text("utf-8")
    assert [string for string in SOLUTIONS + GRADER_SECRETS if string in text] == SOLUTIONS


def test_nbgrader_release_contains_no_secret_and_source_keeps_the_tests(tmp_path, run_command):
    course = tmp_path / "course"
    run_command("export", "nbgrader", course)
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "40_lesson"]
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    subprocess.run(command, cwd=course, env=os.environ | {"PATH": search_path}, check=True)
    assert find_strings(course / "release", SOLUTIONS + GRADER_SECRETS) == []
    check = nbformat.read(course / "source/40_lesson/40_lesson.ipynb", 4).cells[3]
    assert (
        "if size:\n    ### BEGIN HIDDEN TESTS\n    nl.check(size * 329218, 987654)\n"
        in check.source
    )


@pytest.mark.parametrize("delimiter", ["### BEGIN HIDDEN TESTS", "### BEGIN SOLUTION"])
@pytest.mark.parametrize("command", [["init"], ["export", "html"]])
def test_unmatched_delimiter_writes_no_lesson(
    tmp_path, lesson_path, run_command, command, delimiter
):
    nbformat.write(new_notebook(cells=[new_code_cell(f"{delimiter}\nx = 1")]), lesson_path)
    with pytest.raises(SystemExit, match="BEGIN"):
        run_command(*command, tmp_path / "output", "--no-solutions")
    assert not list(tmp_path.glob("output/40_*"))


def test_removing_solutions_deletes_their_image_files(tmp_path, run_command):
    run_command("export", "html", tmp_path / "book")
    assert (tmp_path / "book/answer.svg").exists()
    run_command("export", "html", tmp_path / "book", "--no-solutions")
    assert find_strings(tmp_path / "book", SOLUTIONS) == []


@pytest.mark.parametrize("parent_command", [["init"], ["export", "html"]])
@pytest.mark.parametrize("command", [["init"], ["export", "html"], ["export", "slides"]])
def test_subdirectory_of_a_handout_gets_no_solutions(
    tmp_path, run_command, parent_command, command
):
    run_command(*parent_command, tmp_path / "handout", "--no-solutions")
    run_command(*command, tmp_path / "handout/week/5")
    assert find_strings(tmp_path / "handout/week/5", SOLUTIONS) == []


def test_default_export_directory_inside_a_handout_gets_no_solutions(
    tmp_path, run_command, monkeypatch
):
    run_command("init", tmp_path / "handout", "--no-solutions")
    for name in (".netlab-lessons", "glossary.md"):  # Often lost when a hand-out is sent.
        (tmp_path / "handout" / name).unlink()
    monkeypatch.chdir(tmp_path / "handout")
    run_command("export", "html")
    assert find_strings(tmp_path / "handout/book", SOLUTIONS) == []


@pytest.mark.parametrize("name", ["handout", "release"])
def test_student_directory_of_a_grading_course_gets_no_solutions(tmp_path, run_command, name):
    run_command("export", "nbgrader", tmp_path / "course")
    run_command("export", "html", tmp_path / "course" / name / "book")
    assert find_strings(tmp_path / "course" / name, SOLUTIONS) == []


def test_explicit_solutions_option_applies_inside_a_handout(tmp_path, run_command):
    run_command("init", tmp_path / "handout", "--no-solutions")
    run_command("export", "html", tmp_path / "handout/book", "--solutions")
    assert find_strings(tmp_path / "handout/book", SOLUTIONS) == SOLUTIONS


@pytest.mark.parametrize("arguments", [["nbgrader"], ["problems", "--seed=1"]])
def test_keys_are_rejected_inside_a_handout(tmp_path, run_command, arguments):
    run_command("init", tmp_path / "handout", "--no-solutions")
    with pytest.raises(SystemExit, match="is a hand-out"):
        main(["export", arguments[0], str(tmp_path / "handout/grading"), *arguments[1:]])
    assert not (tmp_path / "handout/grading").exists()


@pytest.mark.parametrize("command", [["init"], ["export", "html"], ["export", "nbgrader"]])
def test_handout_is_rejected_above_existing_solutions(tmp_path, run_command, command):
    run_command(*command, tmp_path / "handout/week/5")
    with pytest.raises(SystemExit, match="already contains solutions"):
        run_command("init", tmp_path / "handout", "--no-solutions")


def test_concurrent_init_adds_no_solutions_to_a_handout(tmp_path, run_command, monkeypatch):
    handout = tmp_path / "handout"
    first_run_paused = threading.Event()
    second_run_finished = threading.Event()
    write_manifest = handout_module.write_manifest

    def pause_first_run(directory, manifest):
        if not first_run_paused.is_set():
            first_run_paused.set()
            second_run_finished.wait(OVERLAP_TIMEOUT)
        write_manifest(directory, manifest)

    monkeypatch.setattr(handout_module, "write_manifest", pause_first_run)
    with ThreadPoolExecutor() as executor:
        first_run = executor.submit(run_command, "init", handout, "--no-solutions")
        assert first_run_paused.wait(60)
        run_command("init", handout)
        second_run_finished.set()
        first_run.result()
    assert find_strings(handout, SOLUTIONS) == []


def test_export_replaces_no_page_if_one_is_write_protected(tmp_path, run_command):
    run_command("export", "html", tmp_path / "book", "--no-solutions")
    (tmp_path / "book/index.html").chmod(0o444)
    with pytest.raises(SystemExit, match="write-protected"):
        run_command("export", "html", tmp_path / "book", "--solutions")
    assert find_strings(tmp_path / "book", SOLUTIONS) == []
