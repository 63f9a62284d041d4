import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


def _make_markdown_cell(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def _make_code_cell(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


def _make_answer_cell(starter, solution):
    return _make_code_cell(f"{starter}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION")


@pytest.fixture
def custom_directory(tmp_path):
    """An instructor's directory: an unexecuted lesson, its asset files, and an unreferenced file."""
    cells = [
        _make_markdown_cell(
            "# 40 · The choir\n\n**Who sings with whom?**\n\n**Needs:** lesson 02. ![](hall.svg)"
        ),
        _make_markdown_cell("> **Instructor note.** Hum it first.", "instructor"),
        _make_code_cell('import netlab as nl\n\nchoir = nl.read("data/choir.csv", directed=False)'),
        _make_code_cell("assert len(choir) == 3  # pinned", "test-only"),
        _make_markdown_cell("## 1. Counting voices"),
        _make_markdown_cell("### Exercise 40.1: Size\n\nHow many sing?", "exercise"),
        _make_answer_cell("size = ...", "size = len(choir)"),
        _make_code_cell('nl.check(size, 3, then="A trio.")'),
        _make_markdown_cell(
            "### Exercise 40.2: Ties\n\nWrite a function, use it, and say what you think.",
            "exercise",
        ),
        _make_answer_cell("def ties(G):\n    ...", "def ties(G):\n    return G.number_of_edges()"),
        _make_code_cell('nl.check(ties, cases=[({"G": choir}, 2)])', "points-2"),
        _make_answer_cell("twice = ...", "twice = 2 * ties(choir)"),
        _make_code_cell("nl.check(twice, 4)"),
        _make_markdown_cell(
            "<!-- ### BEGIN SOLUTION -->\nModel answer: sparse.\n<!-- ### END SOLUTION -->",
            "points-3",
        ),
        _make_markdown_cell("A point for each reason.", "marking"),
    ]
    directory = tmp_path / "custom"
    (directory / "data").mkdir(parents=True)
    (directory / "data/choir.csv").write_text("from,to\nAda,Bo\nBo,Cy\n")
    (directory / "hall.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (directory / "marks.csv").write_text("private")
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), directory / "40_choir.ipynb"
    )
    return directory


@pytest.fixture(scope="session")
def read_files():
    """A function that maps the POSIX path of each file, relative to a directory, to its bytes."""

    def read_directory(directory):
        paths = (path for path in directory.rglob("*") if path.is_file())
        return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}

    return read_directory
