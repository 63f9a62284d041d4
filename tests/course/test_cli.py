"""The `netlab` command: directory selection and error reporting."""

from pathlib import Path

import pytest

from netlab.course import cli
from netlab.course.cli import main


@pytest.fixture
def launched_directories(monkeypatch):
    """The directories that `netlab lab` would have opened in JupyterLab."""
    directories = []
    monkeypatch.setattr(
        cli, "_launch_jupyterlab", lambda directory, _: directories.append(directory)
    )
    return directories


def test_lab_adds_no_solutions_to_handout(tmp_path, launched_directories):
    main(["init", str(tmp_path), "--no-solutions"])
    main(["lab", "--browser", "firefox", str(tmp_path)])
    assert launched_directories == [tmp_path]
    assert not (tmp_path / "solutions").exists()


@pytest.mark.parametrize("retained_glob", ["*", "[!.]*", "*.ipynb"])
def test_lab_inside_handout_opens_current_directory(
    tmp_path, monkeypatch, launched_directories, retained_glob
):
    main(["init", str(tmp_path), "--lessons=2", "--no-solutions"])
    for path in set(tmp_path.iterdir()) - set(tmp_path.glob(retained_glob)):
        path.unlink()
    monkeypatch.chdir(tmp_path)
    main(["lab"])
    assert launched_directories == [Path(".")]
    assert len(list(tmp_path.rglob("*.ipynb"))) == 1


def test_os_error_exits_with_message(tmp_path):
    (tmp_path / "regular_file").write_text("")
    with pytest.raises(SystemExit, match="netlab: .*regular_file"):
        main(["init", str(tmp_path / "regular_file")])
