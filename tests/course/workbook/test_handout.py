"""`netlab init` and `netlab fresh`."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import netlab as nl
from netlab.course.cli import main
from netlab.course.workbook.cells import get_exercises
from netlab.course.workbook.lessons import load_lessons

# For each n, a child process runs `init`, and is killed after its nth call that may modify a file.
KILL_SCRIPT = """
import itertools, os, signal, sys
import netlab.course.workbook.handout
from netlab.course.cli import main

def make_kill_hook(remaining_calls):
    def count_call(frame, event, function):
        nonlocal remaining_calls
        if event == "c_return" and function.__name__ in ("mkdir", "open", "write", "replace"):
            if frame.f_code.co_filename.endswith("atomic_write.py") or function.__name__ != "replace":
                remaining_calls -= 1
            if not remaining_calls:
                os.kill(os.getpid(), signal.SIGKILL)
    return count_call

main(["init", "complete", *sys.argv[1:]])
for n in itertools.count(1):
    if not os.fork():
        sys.setprofile(make_kill_hook(n))
        main(["init", f"killed{n}", *sys.argv[1:]])
        os._exit(0)
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""


def list_lesson_numbers(directory):
    return sorted(path.name[:2] for path in directory.glob("*.ipynb"))


def read_without_keys(directory):
    """Read all files without the checks' keys, which depend on each process's set ordering."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {
        path.relative_to(directory): re.sub(rb"key='.*?'", b"", path.read_bytes()) for path in paths
    }


def test_init_writes_both_editions_without_overwriting(tmp_path):
    main(["init", str(tmp_path)])
    for directory in (tmp_path, tmp_path / "solutions"):
        assert sorted(path.name for path in directory.glob("*.ipynb")) == list(load_lessons())
    (tmp_path / "00_start.ipynb").write_text("my work")
    (tmp_path / "02_groups.ipynb").unlink()
    main(["init", str(tmp_path)])
    assert (tmp_path / "00_start.ipynb").read_text() == "my work"
    assert (tmp_path / "02_groups.ipynb").exists()


def test_manifest_preserves_selection_and_no_solutions_option(tmp_path, read_files):
    main(["init", str(tmp_path), "--lessons", "0,3-4", "--no-solutions"])
    for path in tmp_path.glob("*.ipynb"):
        path.unlink()
    main(["init", str(tmp_path)])
    assert list_lesson_numbers(tmp_path) == ["00", "03", "04"]
    main(["init", str(tmp_path), "--lessons", "13"])
    main(["fresh", "4", str(tmp_path)])
    main(["fresh", "4", str(tmp_path)])
    assert list_lesson_numbers(tmp_path) == ["00", "03", "04", "04", "04", "13"]
    content = b"".join(read_files(tmp_path).values())
    for marker in (b"Show the solution", b"Model answer", b"Instructor note"):
        assert marker not in content


def test_init_rejects_unknown_lesson_number(tmp_path):
    with pytest.raises(SystemExit, match="no lesson '40'"):
        main(["init", str(tmp_path), "--lessons", "40"])


@pytest.mark.parametrize("lesson", [39, -1, "2-3", 2.5, None])
def test_fresh_copy_rejects_invalid_lesson(tmp_path, lesson):
    with pytest.raises(nl.NetlabError, match="no lesson"):
        nl.fresh_copy(lesson, tmp_path)


@pytest.fixture(scope="module")
def self_study_workbook(tmp_path_factory):
    directory = tmp_path_factory.mktemp("self_study")
    main(["init", str(directory), "--lessons", "13"])
    return directory


def test_self_study_edition_has_collapsed_solution_for_each_exercise(self_study_workbook):
    notebook = nbformat.read(self_study_workbook / "13_selection.ipynb", 4)
    nbformat.validate(notebook)
    for cells in get_exercises(notebook).values():
        assert any("Show the solution" in cell.source for cell in cells)


def test_worked_edition_counts_as_completed(self_study_workbook):
    exercise_count = len(
        get_exercises(nbformat.read(self_study_workbook / "13_selection.ipynb", 4))
    )
    progress = nl.my_progress(self_study_workbook / "solutions")
    assert progress.iloc[0].tolist() == [exercise_count, exercise_count, ""]


def test_no_solutions_option_is_rejected_in_self_study_workbook(self_study_workbook):
    with pytest.raises(SystemExit, match="already contains solutions"):
        main(["init", str(self_study_workbook), "--no-solutions"])


def test_handout_links_only_to_included_lessons(tmp_path):
    main(["init", str(tmp_path), "--lessons=0,3-4", "--no-solutions"])
    main(["fresh", "3", str(tmp_path)])
    texts = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("*.ipynb")}
    for text in texts.values():
        assert all((tmp_path / name).exists() for name in re.findall(r"\]\((\w+\.ipynb)", text))
    assert re.search(r"Next: \[03 · [^]]+\]\(03_groupness.ipynb\)", texts["00_start"])
    assert "Previous: [00 · " in texts["03_groupness_fresh"]
    assert "Next:" not in texts["04_clustering"]


def test_install_from_adds_install_cell_to_every_notebook(tmp_path):
    main(["init", str(tmp_path), "--lessons=2", "--install-from", "https://example.org/n.git@v1"])
    main(["init", str(tmp_path), "--lessons=3"])
    main(["fresh", "2", str(tmp_path)])
    sources = [nbformat.read(path, 4).cells[0].source for path in tmp_path.rglob("*.ipynb")]
    assert len(sources) == 5
    assert all('"netlab-course @ git+https://example.org/n.git@v1"' in source for source in sources)


@pytest.mark.parametrize("url", ["netlab", 'https://example.org/"; rm x'])
def test_install_from_rejects_invalid_url(tmp_path, url):
    with pytest.raises(SystemExit, match="--install-from must be the URL"):
        main(["init", str(tmp_path), "--lessons=2", "--install-from", url])


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="Requires fork and SIGKILL")
@pytest.mark.parametrize("options", [["--lessons=0"], ["--lessons=0", "--no-solutions"]])
def test_killed_init_leaves_complete_files_and_is_resumable(tmp_path, options):
    subprocess.run([sys.executable, "-c", KILL_SCRIPT, *options], cwd=tmp_path, check=True)
    expected = read_without_keys(tmp_path / "complete")
    file_counts = set()
    for directory in tmp_path.glob("killed*"):
        written = {
            path: content
            for path, content in read_without_keys(directory).items()
            if not path.name.endswith((".netlab-tmp", ".netlab-lock"))
        }
        assert written.items() <= expected.items()
        file_counts.add(len(written))
        main(["init", str(directory), *([] if written else options)])
        assert read_without_keys(directory) == expected
    assert file_counts == set(range(len(expected) + 1))


@pytest.mark.parametrize(
    "byte_counts",  # None means that the file is complete.
    [
        {"glossary.md": 0},
        {"glossary.md": None},
        {"glossary.md": None, "solutions/00_start.ipynb": 0},
        {"glossary.md": None, "solutions/00_start.ipynb": 8192},
        {"glossary.md": None, "solutions/00_start.ipynb": None, "00_start.ipynb": 0},
        {"glossary.md": None, "00_start.ipynb": None},
    ],
)
def test_init_repairs_truncated_files_of_format_1_workbook(tmp_path, byte_counts):
    main(["init", str(tmp_path / "complete"), "--lessons=0"])
    expected = read_without_keys(tmp_path / "complete")
    for name, byte_count in byte_counts.items():
        path = tmp_path / "killed" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(expected[Path(name)][:byte_count])
    (tmp_path / "killed/.netlab-lessons").write_text("00")
    main(["init", str(tmp_path / "killed")])
    repaired = read_without_keys(tmp_path / "killed")
    backup_sizes = [
        len(repaired.pop(path)) for path in list(repaired) if path.suffix == ".cut-short"
    ]
    assert repaired == expected
    assert backup_sizes == [byte_count for byte_count in byte_counts.values() if byte_count]


def test_format_1_handout_gets_no_solutions(tmp_path, read_files):
    main(["init", str(tmp_path), "--lessons=0", "--no-solutions"])
    (tmp_path / ".netlab-lessons").write_text("00")
    main(["init", str(tmp_path), "--lessons=1"])
    main(["fresh", "0", str(tmp_path)])
    assert not any(b"Show the solution" in content for content in read_files(tmp_path).values())
    assert len(list(tmp_path.rglob("*.ipynb"))) == 3
