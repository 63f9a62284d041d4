"""Interactive network figures for the HTML export: scenes overlaid on a raster of the figure."""

import base64
import io
import os
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Transform

from netlab.plot.scene.core import Scene

INTERACTIVE_MIME_TYPE = "application/vnd.netlab.live+json"
DOTS_PER_INCH = 150


class RenderedScene(NamedTuple):
    """A scene drawn in matplotlib. `transform` maps scene points to figure pixels."""

    scene: Scene
    transform: Transform
    artists: list[Artist]


_scenes_by_axes: WeakKeyDictionary[Axes, RenderedScene] = WeakKeyDictionary()


def is_interactive_export() -> bool:
    return bool(os.environ.get("NETLAB_LIVE"))


def register_scene(ax: Axes, rendered_scene: RenderedScene) -> None:
    if is_interactive_export():
        _scenes_by_axes[ax] = rendered_scene


def build_interactive_bundle(figure: Figure) -> dict[str, Any]:
    """Return the figure's interactive MIME bundle. It is empty unless `register_scene` stored a scene."""
    rendered_scenes = [_scenes_by_axes[ax] for ax in figure.axes if ax in _scenes_by_axes]
    if not rendered_scenes:
        return {}
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    figure_scene = Scene(tuple(figure.get_size_inches()))
    artists = [artist for rendered_scene in rendered_scenes for artist in rendered_scene.artists]
    for artist in artists:
        artist.set_visible(False)
    add_figure_image(figure_scene, figure)
    for artist in artists:
        artist.set_visible(True)
    for index, rendered_scene in enumerate(rendered_scenes):
        _merge_scene(figure_scene, rendered_scene, 72 / figure.dpi, str(index))
    return {
        INTERACTIVE_MIME_TYPE: {
            "title": repr(figure),
            "scene": figure_scene.to_json() | {"white_background": True},
        }
    }


def add_figure_image(scene: Scene, figure: Figure) -> None:
    """Add `figure` to `scene` as a full-size PNG layer."""
    buffer = io.BytesIO()
    figure.savefig(
        buffer,
        format="png",
        dpi=DOTS_PER_INCH,
        facecolor="white",
        pil_kwargs={"compress_level": 1},
    )
    png = base64.b64encode(buffer.getvalue()).decode()
    scene.split_panels(1)[0].add_layer(
        "image", "figure", x=0, y=0, w=scene.width, h=scene.height, png=png
    )


def _merge_scene(
    figure_scene: Scene, rendered_scene: RenderedScene, points_per_pixel: float, prefix: str
) -> None:
    def transform_points(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        figure_x, figure_y = (
            rendered_scene.transform.transform(np.column_stack([x, y])) * points_per_pixel
        ).T
        return figure_x, figure_scene.height - figure_y

    actor_ids = figure_scene.get_actor_ids(rendered_scene.scene.actor_ids)
    figure_scene.tooltips |= {
        actor_ids[actor_id]: fields for actor_id, fields in rendered_scene.scene.tooltips.items()
    }
    for layer in rendered_scene.scene.layers:
        layer = layer | {"id": prefix + layer["id"]}
        if layer["kind"] == "ties":
            layer["dots"] = prefix + layer["dots"]
        else:
            left, top, width, height = layer["box"]
            (left, right), (top, bottom) = transform_points(
                [left, left + width], [top, top + height]
            )
            layer["x"], layer["y"] = transform_points(layer["x"], layer["y"])
            layer |= {
                "actor": actor_ids,
                "key": actor_ids,
                "layout_id": prefix,
                "transform": (1, 0, 1, 0),
            }
            layer["box"] = (left, top, right - left, bottom - top)
        figure_scene.layers.append(layer)
