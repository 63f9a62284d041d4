"""The server extension that removes uploads, as an installed server loads it.

`stored/upload.json` is a notebook that 0.1.0 saved after an upload, with truncated images.
"""

import json
from pathlib import Path

import pytest
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.filemanager import FileContentsManager

from netlab.course.saving import WIDGET_STATE_MIME_TYPE, remove_netlab_widgets
from netlab.explore.snapshots import WIDGET_VIEW_MIME_TYPE

STORED_NOTEBOOK = (Path(__file__).parent / "stored/upload.json").read_text("utf-8")


@pytest.fixture
def notebook():
    return json.loads(STORED_NOTEBOOK)


def get_output_mime_types(notebook):
    return [sorted(output["data"]) for cell in notebook["cells"] for output in cell["outputs"]]


def test_autosave_removes_upload_from_notebook_and_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))

    def add_stamp(model, **_):
        model["content"]["metadata"]["stamp"] = "set by configured hook"

    paths = [tmp_path / "mine.ipynb", tmp_path / ".ipynb_checkpoints/mine-checkpoint.ipynb"]
    paths[1].parent.mkdir()
    for path in paths:
        path.write_text(STORED_NOTEBOOK, "utf-8")
    server = ServerApp()
    server.init_event_logger()
    contents_manager = FileContentsManager(parent=server, root_dir=str(tmp_path))
    server.contents_manager = contents_manager
    contents_manager.pre_save_hook = add_stamp
    server.find_server_extensions()
    assert server.jpserver_extensions["netlab.course.saving"]
    server.jpserver_extensions = {"netlab.course.saving": True}
    server.init_server_extensions()
    server.load_server_extensions()

    contents_manager.save(contents_manager.get("mine.ipynb"), "mine.ipynb")
    assert "secret.csv" in STORED_NOTEBOOK and "set by configured hook" in paths[0].read_text(
        "utf-8"
    )
    for path in paths:
        text = path.read_text("utf-8")
        assert not any(secret in text for secret in ("secret.csv", "FileUploadModel", "buffers"))
        assert get_output_mime_types(json.loads(text)) == [
            ["image/png", "text/plain"],
            ["text/plain"],
            [],
        ]


def test_upload_is_removed_after_its_cell_is_deleted(notebook):
    notebook["cells"] = []
    assert remove_netlab_widgets(notebook) and "secret.csv" not in json.dumps(notebook)


def test_snapshot_taken_after_upload_is_removed(notebook):
    notebook["cells"][0]["source"] = "preview"
    remove_netlab_widgets(notebook)
    assert get_output_mime_types(notebook)[0] == ["text/plain"]


def test_container_widget_that_references_explorer_is_removed(notebook):
    data = notebook["cells"][0]["outputs"][0]["data"]
    box = {"state": {"children": [f"IPY_MODEL_{data[WIDGET_VIEW_MIME_TYPE]['model_id']}"]}}
    notebook["metadata"]["widgets"][WIDGET_STATE_MIME_TYPE]["state"]["box"] = box
    data.update({WIDGET_VIEW_MIME_TYPE: {"model_id": "box"}, "text/plain": "Tab()"})
    remove_netlab_widgets(notebook)
    assert WIDGET_VIEW_MIME_TYPE not in data and '"box"' not in json.dumps(notebook)


def test_widgets_of_other_packages_are_preserved():
    text = STORED_NOTEBOOK.replace("netlab", "other").replace("Explorer: ", "Box: ")
    notebook = json.loads(text)
    assert not remove_netlab_widgets(notebook)
    assert notebook == json.loads(text)
