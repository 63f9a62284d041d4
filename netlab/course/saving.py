"""A Jupyter server extension that removes netlab's widgets, and so uploads, from saved notebooks.

Installing netlab enables it, through `server_settings/netlab.json`. Other widgets are preserved.
"""

import base64
import json
import os
import re
from copy import deepcopy
from pathlib import Path
from typing import Any

from tornado.ioloop import PeriodicCallback

from netlab.course.files import write_file
from netlab.explore.snapshots import (
    MAX_SCENE_AGE_SECONDS,
    WIDGET_VIEW_MIME_TYPE,
    create_scene_directory,
    delete_stale_scenes,
    get_last_snapshot,
)

SCENE_CLEANUP_INTERVAL_SECONDS = 3600
WIDGET_STATE_MIME_TYPE = "application/vnd.jupyter.widget-state+json"
NETLAB_DOM_CLASSES = {"netlab-explorer", "netlab-widget"}
MODEL_REFERENCE = re.compile(r'"(?:IPY_MODEL_|anywidget:)([^"]+)"')
EXPLORER_REPR = re.compile(r"Explorer: .* \(run this cell in JupyterLab", re.DOTALL)
# Notebooks saved with 0.1.0 contain progress bar widgets, identifiable only by their labels.
LEGACY_PROGRESS_BAR_REPR = re.compile(
    r"Compiling\. This happens only once\.|"
    r"(Estimating|Moving actors|Removing ties|Sampling|Searching|Shuffling|Simulating|Sweeping): "
)
SNAPSHOT_NOTICE_OUTPUT = {
    "output_type": "display_data",
    "data": {"text/plain": "This is a still picture. Run the cell to use the explorer."},
    "metadata": {},
}

type JsonObject = dict[str, Any]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # A registered hook runs after any hook in the server's configuration.
    server.contents_manager.register_pre_save_hook(_clean_before_save)
    create_scene_directory()
    _delete_expiring_scenes()
    PeriodicCallback(_delete_expiring_scenes, 1000 * SCENE_CLEANUP_INTERVAL_SECONDS).start()


def _delete_expiring_scenes() -> None:
    """Delete each scene that would exceed its maximum age before the next cleanup."""
    delete_stale_scenes(MAX_SCENE_AGE_SECONDS - SCENE_CLEANUP_INTERVAL_SECONDS)


def _clean_before_save(model: JsonObject, path: str, contents_manager: Any, **_: Any) -> None:
    if model.get("type") != "notebook" or not model.get("content"):
        return
    remove_netlab_widgets(model["content"])
    # An autosave does not update the checkpoint, which may contain an upload from an earlier save.
    checkpoints = contents_manager.checkpoints
    if hasattr(checkpoints, "checkpoint_path"):
        _clean_checkpoint(Path(checkpoints.checkpoint_path("checkpoint", path)))


def remove_netlab_widgets(notebook: JsonObject) -> bool:
    """Replace each explorer with its last snapshot, and return whether `notebook` was modified."""
    widget_metadata = notebook.get("metadata", {}).get("widgets", {})
    models = widget_metadata.get(WIDGET_STATE_MIME_TYPE, {}).get("state", {})
    code_cells = [cell for cell in notebook.get("cells", []) if cell["cell_type"] == "code"]
    uses_netlab = any("netlab" in "".join(cell["source"]) for cell in code_cells)
    netlab_model_ids = _find_netlab_model_ids(models)
    for model_id in netlab_model_ids:
        del models[model_id]
    if netlab_model_ids and not models:
        del notebook["metadata"]["widgets"]
    is_modified = bool(netlab_model_ids)
    for cell in code_cells:
        for output in list(cell["outputs"]):
            data = output.get("data", {})
            if WIDGET_VIEW_MIME_TYPE not in data:
                continue
            text = "".join(data.get("text/plain", ""))
            if uses_netlab and LEGACY_PROGRESS_BAR_REPR.match(text):
                data.clear()
                is_modified = True
            elif (
                EXPLORER_REPR.match(text)
                or data[WIDGET_VIEW_MIME_TYPE].get("model_id") in netlab_model_ids
            ):
                _replace_view_with_snapshot(cell, output)
                is_modified = True
    return is_modified


def _replace_view_with_snapshot(cell: JsonObject, output: JsonObject) -> None:
    data = output["data"]
    view = data.pop(WIDGET_VIEW_MIME_TYPE)
    if _is_legacy_upload_preview(cell, output):
        data.pop("image/png", None)
    elif snapshot := get_last_snapshot(str(view.get("model_id"))):
        data["image/png"] = base64.b64encode(snapshot).decode()
    cell["outputs"].insert(cell["outputs"].index(output) + 1, deepcopy(SNAPSHOT_NOTICE_OUTPUT))


def _is_legacy_upload_preview(cell: JsonObject, output: JsonObject) -> bool:
    """In 0.1.0, the snapshot of a preview that a later cell redisplayed showed the uploaded rows."""
    return (
        "".join(output["data"].get("text/plain", "")).startswith("Explorer: upload and preview")
        and "upload()" not in "".join(cell["source"])
        and not output.get("metadata", {}).get("netlab_example")
    )


def _find_netlab_model_ids(models: JsonObject) -> set[str]:
    """Return the ids of explorers, their descendants, and every model that references those."""
    references = {
        model_id: set(MODEL_REFERENCE.findall(json.dumps(model))) & models.keys()
        for model_id, model in models.items()
    }
    selected_ids = {
        model_id
        for model_id, model in models.items()
        if NETLAB_DOM_CLASSES.intersection(model.get("state", {}).get("_dom_classes", ()))
    }
    while (
        children := {child for parent in selected_ids for child in references[parent]}
        - selected_ids
    ):
        selected_ids |= children
    while (
        parents := {parent for parent in models if references[parent] & selected_ids} - selected_ids
    ):
        selected_ids |= parents
    return selected_ids


def _clean_checkpoint(path: Path) -> None:
    content = path.read_bytes() if path.is_file() else b""
    if b"application/vnd.jupyter.widget-" not in content:
        return
    notebook = json.loads(content)
    original_stat = path.stat()
    if remove_netlab_widgets(notebook):
        write_file(path, json.dumps(notebook, indent=1))
        # Jupyter displays the modification time as the checkpoint's date.
        os.utime(path, (original_stat.st_atime, original_stat.st_mtime))
