"""The scene: a figure as plain data, in layers of marks that matplotlib and the browser render.

Lengths are in points, from the top left. A layer has a `kind` and columns, each of which is a scalar
or has one value per mark. A mark's `key` identifies it across consecutive scenes, for transitions,
and its `actor` is the id of the actor that it represents.

- dots: x, y, r, fill, shape; and a `text` label at offset dx, dy.
- ties: from index `source` to index `target` of the layer named in `dots`, with a `curvature`.
- cells: a matrix of `shades` from −1 to 1, in which NaN is missing.
- boxes: x, y, w, h, fill, stroke.
- lines: `points`, colour, width.
- text: x, y, dx, dy, text, size, anchor, and `rotation` in degrees.
- image: x, y, w, h, and a base64-encoded `png`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from netlab.network.core import Actor, Network
from netlab.plot import style
from netlab.results.display import format_value

type Layer = dict[str, Any]
TITLE_HEIGHT = 20
PANEL_GAP = 10
SHADE_LEVELS = 24  # The number of quantised cell shades on each side of 0.
LAYER_DEFAULTS: dict[str, Layer] = {
    "dots": {"r": 3.2, "fill": style.PALETTE[0], "shape": "circle", "edge": 0.6, "opacity": 1},
    "ties": {
        "curvature": 0,
        "colour": style.TIE_COLOUR,
        "width": 1,
        "opacity": 1,
        "dashed": False,
        "arrowhead_size": 0,
    },
    "cells": {},
    "boxes": {"fill": style.LIGHT_BLUE, "stroke": "none", "width": 1, "opacity": 1},
    "lines": {"colour": style.TIE_COLOUR, "width": 1, "dashed": False, "opacity": 1},
    "text": {
        "dx": 0,
        "dy": 0,
        "size": 9,
        "anchor": "middle",
        "rotation": 0,
        "colour": style.TEXT_COLOUR,
        "bold": False,
    },
    "image": {},
}


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


class Scene:
    """A list of layers, with tooltips. `size` is in inches.

    Consecutive scenes of an explorer share `actor_ids`, and `dragged_positions`, which maps
    (layout id, actor id) to the position to which the user dragged that actor.
    """

    def __init__(
        self,
        size: tuple[float, float],
        actor_ids: dict[Actor, int] | None = None,
        dragged_positions: Mapping[tuple[str, int], tuple[float, float]] | None = None,
    ) -> None:
        self.width = 72 * size[0]
        self.height = 72 * size[1]
        self.actor_ids = {} if actor_ids is None else actor_ids
        self.dragged_positions = dragged_positions or {}
        self.layers: list[Layer] = []
        self.tooltips: dict[int, dict[Any, Any]] = {}
        self.pos: dict[Actor, tuple[float, float]] | None = None  # Of the first node-link diagram.

    def split_panels(self, *width_ratios: float) -> list[Panel]:
        """Split the scene into side-by-side panels, with widths proportional to `width_ratios`."""
        widths = (
            np.array(width_ratios)
            / sum(width_ratios)
            * (self.width - PANEL_GAP * len(width_ratios))
        )
        lefts = PANEL_GAP / 2 + np.cumsum(widths + PANEL_GAP) - widths - PANEL_GAP
        return [
            Panel(self, Box(float(left), 2, float(width), self.height - 4), str(index))
            for index, (left, width) in enumerate(zip(lefts, widths, strict=True))
        ]

    def get_actor_ids(self, actors: Iterable[Actor]) -> list[int]:
        """Return the actors' integer ids for an `actor` column, assigning new ids as needed."""
        return [self.actor_ids.setdefault(actor, len(self.actor_ids)) for actor in actors]

    def add_tooltip_field(self, name: Any, values: Any) -> None:
        """Add the field `name` to the actors' tooltips, from a mapping or Series by actor."""
        for actor, value in values.items():
            self.tooltips.setdefault(self.get_actor_ids([actor])[0], {})[name] = value

    def register_actors(self, network: Network) -> list[int]:
        """Return the ids of the network's actors, and add their attributes to their tooltips."""
        actor_ids = self.get_actor_ids(network.actors)
        for actor_id, data in zip(actor_ids, network.node_data, strict=True):
            attributes = {
                name: value for name, value in data.items() if not _is_internal_attribute(name)
            }
            self.tooltips[actor_id] = attributes | self.tooltips.get(actor_id, {})
        return actor_ids

    def to_json(self) -> dict[str, Any]:
        """Return the scene as a JSON-serialisable dict."""
        tooltips = [self.tooltips.get(actor_id, {}) for actor_id in range(len(self.actor_ids))]
        return {
            "width": self.width,
            "height": self.height,
            "names": list(map(str, self.actor_ids)),
            "tooltips": [
                "\n".join(f"{name}: {format_value(value)}" for name, value in fields.items())
                for fields in tooltips
            ],
            "layers": [_serialize_layer(layer) for layer in self.layers],
        }


class Panel(NamedTuple):
    """A rectangular region of a scene. `name` is the prefix of its layers' ids."""

    scene: Scene
    box: Box
    name: str

    def add_layer(self, kind: str, name: str, **columns: Any) -> Layer:
        layer = {"kind": kind, "id": f"{self.name}.{name}", **LAYER_DEFAULTS[kind], **columns}
        while any(other["id"] == layer["id"] for other in self.scene.layers):
            layer["id"] += "+"
        self.scene.layers.append(layer)
        return layer

    def apply_margins(
        self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0
    ) -> Panel:
        width = max(self.box.width - left - right, 1)
        height = max(self.box.height - top - bottom, 1)
        return self._replace(box=Box(self.box.left + left, self.box.top + top, width, height))

    def add_title(self, title: str | None, centre: float | None = None) -> Panel:
        """Add `title`, and return the panel that remains below it."""
        if not title:
            return self
        title = style.truncate_label(title, 80)
        font_size = min(11, self.box.width / style.estimate_text_width(title, 1.08, 80))
        half_width = style.estimate_text_width(title, 1.08 * font_size, 80) / 2
        preferred_x = self.box.left + self.box.width / 2 if centre is None else centre
        x = min(max(preferred_x, self.box.left + half_width), self.box.right - half_width)
        self.add_layer(
            "text", "title", x=[x], y=self.box.top + 8, text=title, size=font_size, bold=True
        )
        return self.apply_margins(top=TITLE_HEIGHT)

    def add_legend(self, entries: list[tuple[Any, str, str]]) -> Panel:
        """Add a legend of (name, colour, shape) at the bottom, and return the panel above it."""
        if not entries:
            return self
        names, fills, shapes = zip(*entries, strict=True)
        widths = np.array([style.estimate_text_width(name, 9) + 22 for name in names])
        rows = np.zeros(len(widths), int)
        x_offsets = np.zeros(len(widths))
        for index in range(1, len(widths)):
            x_offset = x_offsets[index - 1] + widths[index - 1]
            wraps = x_offset + widths[index] > self.box.width
            rows[index] = rows[index - 1] + wraps
            x_offsets[index] = 0 if wraps else x_offset
        x = self.box.left + (self.box.width - np.bincount(rows, widths)[rows]) / 2 + x_offsets + 8
        y = self.box.bottom - 6 - 13 * (rows.max() - rows)
        self.add_layer("dots", "legend", x=x, y=y, r=4, fill=list(fills), shape=list(shapes))
        self.add_layer(
            "text",
            "legend labels",
            x=x,
            y=y,
            dx=7,
            text=list(map(style.truncate_label, names)),
            anchor="start",
        )
        return self.apply_margins(bottom=13 * (rows.max() + 1) + 2)


def _is_internal_attribute(name: Any) -> bool:
    return name == "bipartite" or str(name).startswith("netlab_")


def _serialize_layer(layer: Layer) -> Layer:
    serialized = {
        name: _to_json_value(column)
        for name, column in layer.items()
        if name not in ("shades", "transform")
    }
    if "transform" in layer:
        serialized["transform"] = [float(coefficient) for coefficient in layer["transform"]]
    if layer["kind"] == "dots":
        serialized["shape_vertices"] = {
            shape: style.SHAPE_VERTICES[shape]
            for shape in set(np.atleast_1d(layer["shape"]).tolist())
        }
    if layer["kind"] == "cells":  # Sparse encoding: the flat cell indices of each shade.
        levels = np.nan_to_num(
            np.round(layer["shades"].ravel() * SHADE_LEVELS), nan=SHADE_LEVELS + 1
        )
        serialized["shade_groups"] = [
            {
                "shade": None if level > SHADE_LEVELS else level / SHADE_LEVELS,
                "cells": np.flatnonzero(levels == level).tolist(),
            }
            for level in np.unique(levels).tolist()
            if level
        ]
    return serialized


def _to_json_value(column: Any) -> Any:
    if isinstance(column, np.ndarray | np.generic):
        return (column.round(2) if column.dtype.kind == "f" else column).tolist()
    if isinstance(column, list | tuple) and column and not isinstance(column[0], str):
        return [_to_json_value(item) for item in column]
    return round(column, 2) if isinstance(column, float) else column


def parse_layer(layer: Layer) -> Layer:
    """Convert a layer of `Scene.to_json()` back to the form that the matplotlib renderer takes."""
    if layer["kind"] != "cells":
        return layer
    shades = np.zeros((len(layer["rows"]), len(layer["columns"])))
    for shade_group in layer["shade_groups"]:
        shades.flat[shade_group["cells"]] = (
            np.nan if shade_group["shade"] is None else shade_group["shade"]
        )
    return layer | {"shades": shades}
