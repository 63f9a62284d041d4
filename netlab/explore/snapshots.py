"""PNG snapshots of explorers, and each one's last scene, which is saved with the notebook.

The server extension creates a private directory, and deletes it when the server stops. The kernel
writes each scene's visible marks there, and the server's save hook renders them. A kernel that has
no such server writes nothing.
"""

import atexit
import io
import json
import os
import shutil
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

from netlab.atomic_write import write_atomic

RENDER_DPI = 110  # Higher than DISPLAY_DPI, for sharper text.
DISPLAY_DPI = 88
MAX_SCENE_AGE_SECONDS = 7 * 24 * 3600
SCENE_DIRECTORY_VARIABLE = "NETLAB_SCENE_DIRECTORY"
WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# Layer columns that identify actors and marks for the browser, and that matplotlib never draws.
INTERACTION_COLUMNS = {"actor", "key", "members", "layout_id", "transform", "slider_bindings"}


def render_snapshot(scene: dict[str, Any]) -> bytes:
    """Render the output of `Scene.to_json` as a PNG."""
    # The Jupyter server imports this module at startup, and matplotlib is slow to import.
    from netlab.plot.scene.core import parse_layer
    from netlab.plot.scene.matplotlib_renderer import render_figure

    figure = render_figure(scene["width"], scene["height"], map(parse_layer, scene["layers"]))
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=RENDER_DPI, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def write_last_scene(model_id: str, scene: dict[str, Any]) -> None:
    """Write the visible marks of a `Scene.to_json` dict, for the server's save hook."""
    if path := _get_scene_path(model_id):
        with suppress(OSError):  # Then the notebook keeps the initial snapshot.
            write_atomic(path, json.dumps(_select_visible_marks(scene)), mode=0o600, sync=False)


def get_last_snapshot(model_id: str) -> bytes | None:
    """Return a PNG of the explorer's last scene, or None if it is unchanged since its cell ran."""
    if path := _get_scene_path(model_id):
        with suppress(OSError):
            return _render_scene_file(path, path.stat().st_mtime_ns)
    return None


def create_scene_directory() -> None:
    """Create this server's scene directory, and pass its path to the kernels that it starts."""
    directory = _get_scene_root() / str(os.getpid())
    with suppress(OSError):  # Then notebooks keep each explorer's initial snapshot.
        directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory.mkdir(mode=0o700, exist_ok=True)
        atexit.register(shutil.rmtree, directory, ignore_errors=True)
        os.environ[SCENE_DIRECTORY_VARIABLE] = str(directory)


def delete_stale_scenes(max_age_seconds: float = MAX_SCENE_AGE_SECONDS) -> None:
    """Delete scenes older than `max_age_seconds`, and the directories of killed servers."""
    from jupyter_server.utils import check_pid

    for path in list(_get_scene_root().rglob("*")):
        with suppress(OSError):  # Another process may have deleted it.
            if path.name.isdecimal() and path.is_dir():
                if not check_pid(int(path.name)):
                    shutil.rmtree(path)
            elif time.time() - path.stat().st_mtime > max_age_seconds:
                path.unlink()


def _select_visible_marks(scene: dict[str, Any]) -> dict[str, Any]:
    """Return the scene without tooltips, or any name that is not drawn."""
    layers = []
    for layer in scene["layers"]:
        visible = {name: layer[name] for name in layer if name not in INTERACTION_COLUMNS}
        if layer["kind"] == "cells":  # Labels are text layers. These keys only give the shape.
            visible |= {axis: list(range(len(layer[axis]))) for axis in ("rows", "columns")}
        layers.append(visible)
    return {"width": scene["width"], "height": scene["height"], "layers": layers}


@lru_cache(64)
def _render_scene_file(path: Path, _modified_time_ns: int) -> bytes:
    return render_snapshot(json.loads(path.read_text("utf-8")))


def _get_scene_root() -> Path:
    return Path(jupyter_runtime_dir(), "netlab-scenes")


def _get_scene_path(model_id: str) -> Path | None:
    directory = os.environ.get(SCENE_DIRECTORY_VARIABLE)
    # `model_id` may come from a notebook, and must not name another file.
    return Path(directory, f"{model_id}.json") if directory and model_id.isalnum() else None
