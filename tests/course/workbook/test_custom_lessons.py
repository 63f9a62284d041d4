"""Custom lessons, which an instructor adds with `--from`."""

import pytest

import netlab as nl
from netlab.course.cli import main
from netlab.course.workbook.lessons import load_lessons


@pytest.fixture
def handout(custom_directory, tmp_path):
    directory = tmp_path / "handout"
    main(
        [
            "init",
            str(directory),
            "--from",
            str(custom_directory),
            "--lessons=2,40",
            "--no-solutions",
        ]
    )
    return directory


def test_handout_contains_only_public_content_of_custom_lesson(handout, read_files):
    files = read_files(handout)
    assert {"02_groups.ipynb", "40_choir.ipynb", "data/choir.csv", "hall.svg"} <= set(files)
    for secret in (b"private", b"Hum it", b"pinned", b"sparse", b"each reason", b"A trio"):
        assert secret not in files["40_choir.ipynb"] + files[".netlab-originals/40_choir.ipynb"]
    assert "marks.csv" not in files
    assert "Next: [40 · The choir]" in files["02_groups.ipynb"].decode()


def test_custom_lesson_is_restored_without_source_directory(
    handout, custom_directory, tmp_path, read_files
):
    expected = read_files(handout)
    custom_directory.rename(tmp_path / "moved")
    (handout / "40_choir.ipynb").unlink()
    main(["init", str(handout)])
    assert read_files(handout) == expected
    assert nl.fresh_copy(40, handout).read_bytes() == expected["40_choir.ipynb"]
    assert nl.my_progress(handout).loc["40_choir"].tolist() == [0, 2, "40.1 40.2"]


def test_custom_lesson_replaces_built_in_lesson_with_same_number(custom_directory, tmp_path):
    (custom_directory / "40_choir.ipynb").rename(custom_directory / "02_choir.ipynb")
    workbook = tmp_path / "workbook"
    main(["init", str(workbook), "--from", str(custom_directory), "--lessons=1-2"])
    main(["init", str(workbook)])
    assert sorted(path.stem for path in workbook.glob("*.ipynb")) == ["01_describing", "02_choir"]


def test_lesson_range_may_span_unused_numbers(custom_directory):
    *_, last_name = load_lessons()
    assert list(load_lessons([f"{last_name[:2]}-40"], custom_directory)) == [
        last_name,
        "40_choir.ipynb",
    ]


def test_unknown_lesson_error_lists_available_ranges(custom_directory):
    with pytest.raises(nl.NetlabError, match=r"no lesson '39'.* from 0 to \d+ .*or 40,"):
        load_lessons(["39"], custom_directory)


def test_invalid_custom_directory_is_rejected_before_writing(custom_directory, tmp_path):
    def get_error_message(source_directory, output_directory=tmp_path / "output"):
        with pytest.raises(SystemExit) as raised:
            main(["init", str(output_directory), "--from", str(source_directory), "--lessons=40"])
        return str(raised.value)

    assert "contains no lessons" in get_error_message(custom_directory / "data")
    assert "absent" in get_error_message(custom_directory / "absent")
    assert "must be different directories" in get_error_message(custom_directory, custom_directory)
    (custom_directory / "40_other.ipynb").write_text("{")
    assert "same lesson number" in get_error_message(custom_directory)
    (custom_directory / "40_choir.ipynb").unlink()
    assert "40_other.ipynb is empty or is not a valid" in get_error_message(custom_directory)
    assert not (tmp_path / "output").exists()


def test_marking_guide_contains_points_solutions_and_notes(custom_directory, tmp_path, read_files):
    options = ["--from", str(custom_directory), "--lessons=40"]
    main(["export", "nbgrader", str(tmp_path / "course"), *options])
    guide = (tmp_path / "course/marking/40_choir_marking.md").read_text("utf-8")
    assert "| Exercise 40.2: Ties | 3 | 3 |\n| In all | 4 | 3 |" in guide
    assert all(text in guide for text in ("Hum it", "len(choir)", "sparse", "each reason"))
    main(["init", str(tmp_path / "workbook"), *options])
    assert (tmp_path / "workbook/solutions/40_choir_marking.md").read_text("utf-8") == guide
    assert not any(b"pinned" in content for content in read_files(tmp_path / "workbook").values())
