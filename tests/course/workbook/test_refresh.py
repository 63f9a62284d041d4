"""`netlab refresh`."""

import base64
import io

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.nbgraderformat import MetadataValidator
from PIL import Image

from netlab.course.cli import main


def write_notebook(directory, *cells):
    path = directory / "lesson.ipynb"
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def make_grey_png(intensity):
    buffer = io.BytesIO()
    Image.new("RGB", (9, 9), (intensity,) * 3).quantize().save(buffer, "png", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


def test_refresh_stores_outputs_and_modifies_no_other_file(tmp_path):
    sibling_path = tmp_path / "lesson.draft"
    sibling_path.write_text("my draft")
    path = write_notebook(tmp_path, new_code_cell("6 * 7"))
    main(["refresh", str(path)])
    (cell,) = nbformat.read(path, 4).cells
    assert cell.outputs[0].data == {"text/plain": "42"}
    assert cell.metadata == {}
    assert sibling_path.read_text() == "my draft"


def test_refresh_does_not_overwrite_concurrent_edit(tmp_path):
    source = "import pathlib; pathlib.Path('lesson.ipynb').write_text('my edit')"
    path = write_notebook(tmp_path, new_code_cell(source))
    with pytest.raises(SystemExit, match="modified during execution"):
        main(["refresh", str(path)])
    assert path.read_text() == "my edit"


def test_refresh_writes_nothing_to_stderr(tmp_path, capfd):
    main(["refresh", str(write_notebook(tmp_path, new_code_cell("1")))])
    assert capfd.readouterr().err == ""


def test_refresh_writes_valid_nbgrader_metadata(custom_directory):
    path = custom_directory / "40_choir.ipynb"
    main(["refresh", str(path)])
    notebook = nbformat.read(path, 4)
    MetadataValidator().validate_nb(notebook)
    entries = [cell.metadata.nbgrader for cell in notebook.cells if "nbgrader" in cell.metadata]
    assert {entry.grade_id: entry.get("points") for entry in entries} == {
        "answer-40-1": None,
        "check-40-1": 1,
        "answer-40-2": None,
        "check-40-2": 2,
        "answer-40-2-step2": None,
        "check-40-2-step2": 1,
        "answer-40-2-step3": 3,
    }


def test_refresh_reuses_stored_image_within_colour_tolerance(tmp_path):
    cells = [
        new_code_cell(
            "from PIL import Image\nImage.new('RGB', (9, 9), (100,) * 3)",
            outputs=[new_output("display_data", {"image/png": make_grey_png(intensity)})],
        )
        for intensity in (102, 200)
    ]
    path = write_notebook(tmp_path, *cells)
    main(["refresh", str(path)])
    reused, replaced = (cell.outputs[0].data["image/png"] for cell in nbformat.read(path, 4).cells)
    assert reused == make_grey_png(102)
    assert replaced != make_grey_png(200)
