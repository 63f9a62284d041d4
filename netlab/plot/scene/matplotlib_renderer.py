"""The matplotlib back end for scenes."""

import base64
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from netlab.plot import style
from netlab.plot.scene.core import Box, Layer, Panel, Scene

DASH_PATTERN = (0, (3, 2.5))
ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}
# Up to this many rows and columns, pcolormesh is several times faster than imshow.
MAX_MESH_SIZE = 150


def render_figure(width: float, height: float, layers: Iterable[Layer]) -> Figure:
    """Render a scene's layers as a new figure. `width` and `height` are in points."""
    figure = Figure(figsize=(width / 72, height / 72), facecolor="white")
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    render_layers(ax, layers, Affine2D())
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="auto")
    return figure


def make_axes_panel(ax: Axes) -> Panel:
    """Return a panel that fills a new scene of the size of `ax`."""
    width, height = style.get_size_in_points(ax).tolist()
    return Panel(Scene((width / 72, height / 72)), Box(0, 0, width, height), "axes")


def render_layers(ax: Axes, layers: Iterable[Layer], to_data: Affine2D) -> list[Artist]:
    """Render `layers` into `ax`, and return the new artists.

    `to_data` maps scene points to data coordinates. Sizes and offsets stay in points.
    """
    existing_artists = set(ax.get_children())
    layers = list(layers)
    renderer = MatplotlibRenderer(ax, to_data, {layer["id"]: layer for layer in layers})
    for index, layer in enumerate(layers, start=1):
        renderer.layer_index = index
        getattr(renderer, f"render_{layer['kind']}")(layer)
    return [artist for artist in ax.get_children() if artist not in existing_artists]


def _broadcast_columns(layer: Layer, names: str, mark_count: int) -> list[np.ndarray]:
    return [np.broadcast_to(layer.get(name, 0), mark_count) for name in names.split()]


def _get_rgba_colours(layer: Layer, name: str, mark_count: int) -> np.ndarray:
    names, opacity = _broadcast_columns(layer, f"{name} opacity", mark_count)
    unique_names, inverse = np.unique(names, return_inverse=True)
    colours = to_rgba_array(unique_names.tolist())[inverse]
    colours[:, 3] *= opacity
    return colours


class MatplotlibRenderer:
    """Renders scene layers as matplotlib artists, with a `render_` method for each layer kind."""

    def __init__(self, ax: Axes, to_data: Affine2D, layers: dict[str, Layer]) -> None:
        self.ax = ax
        self.to_data = to_data
        self.layers = layers
        self.layer_index = 0

    @property
    def _artist_options(self) -> dict[str, Any]:
        return {"zorder": 1 + self.layer_index / (len(self.layers) + 1), "clip_on": False}

    def _to_data_coordinates(self, x: Any, y: Any) -> np.ndarray:
        points = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(float)
        return self.to_data.transform(points.reshape(-1, 2)).reshape(points.shape)

    def render_dots(self, layer: Layer) -> None:
        mark_count = len(layer["x"])
        if not mark_count:
            return
        points = self._to_data_coordinates(layer["x"], layer["y"])
        fills = _get_rgba_colours(layer, "fill", mark_count)
        strokes = _get_rgba_colours(layer | {"stroke": style.TEXT_COLOUR}, "stroke", mark_count)
        radii, shapes = _broadcast_columns(layer, "r shape", mark_count)
        for shape in np.unique(shapes).tolist():
            has_shape = shapes == shape
            marker, marker_scale = style.get_marker(shape)
            self.ax.scatter(
                points[has_shape, 0],
                points[has_shape, 1],
                s=(2 * marker_scale * radii[has_shape]) ** 2,
                c=fills[has_shape],
                marker=marker,
                edgecolors=strokes[has_shape],
                linewidths=layer["edge"],
                **self._artist_options,
            )
        if "text" in layer:
            background = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
            properties = {"anchor": "middle", "rotation": 0, "bold": False}
            self.render_text(
                layer | properties, bbox=None if layer.get("has_inside_labels") else background
            )

    def render_ties(self, layer: Layer) -> None:
        mark_count = len(layer["source"])
        if not mark_count:
            return
        node_layer = self.layers[layer["dots"]]
        sources, targets = layer["source"], layer["target"]
        positions = np.add(node_layer["x"], 1j * np.array(node_layer["y"]))
        (radii,) = _broadcast_columns(node_layer, "r", len(node_layer["x"]))
        curvatures, widths = _broadcast_columns(layer, "curvature width", mark_count)
        colours = _get_rgba_colours(layer, "colour", mark_count)
        start = positions[sources, None]
        vector = (positions[targets] - positions[sources])[:, None]
        t = np.linspace(0, 1, 20 if curvatures.any() else 2)
        paths = start + vector * t * (1 + 1j * curvatures[:, None] * (1 - t))
        if layer.get("is_loop"):  # For a loop, `curvature` is the angle from the node to the loop.
            unit_circle = np.exp(2j * np.pi * np.linspace(0, 1, 30))
            paths = start + radii[sources, None] * (
                1.3 * np.exp(1j * curvatures[:, None]) + 0.9 * unit_circle
            )
        lines = LineCollection(
            list(self._to_data_coordinates(paths.real, paths.imag)),
            colors=colours,
            linewidths=widths,
            linestyles=DASH_PATTERN if layer["dashed"] else "-",
            **self._artist_options,
        )
        self.ax.add_collection(lines, autolim=False)
        if layer["arrowhead_size"]:
            directions = np.exp(1j * np.angle(vector[:, 0] * (1 - 1j * curvatures)))
            self._render_arrowheads(
                positions[targets], directions, radii[targets], layer["arrowhead_size"], colours
            )

    def _render_arrowheads(
        self, tips: np.ndarray, directions: np.ndarray, radii: np.ndarray, size: float, colours: Any
    ) -> None:
        """Add the arrowheads as one collection, sized in points, with tips on the targets' outlines."""
        triangle = np.array([0, -1 + 0.36j, -1 - 0.36j, 0]) * size
        vertices = (triangle - radii[:, None] - 0.5) * directions[:, None]
        arrowheads = PathCollection(
            [Path(np.column_stack([shape.real, -shape.imag]), closed=True) for shape in vertices],
            offsets=self._to_data_coordinates(tips.real, tips.imag),
            offset_transform=self.ax.transData,
            transform=Affine2D().scale(1 / 72) + self.ax.figure.dpi_scale_trans,
            facecolors=colours,
            linewidths=0,
            **self._artist_options,
        )
        self.ax.add_collection(arrowheads, autolim=False)

    def render_cells(self, layer: Layer) -> None:
        shades = layer["shades"]
        left, right = layer["x"], layer["x"] + layer["w"] * shades.shape[1]
        top, bottom = layer["y"], layer["y"] + layer["h"] * shades.shape[0]
        (left, top), (right, bottom) = self._to_data_coordinates([left, right], [top, bottom])
        properties: dict[str, Any] = {
            "cmap": style.DIVERGING_COLOURMAP.with_extremes(bad=style.MISSING_COLOUR),
            "vmin": -1,
            "vmax": 1,
        }
        if max(shades.shape) <= MAX_MESH_SIZE:
            edges = (
                np.linspace(left, right, shades.shape[1] + 1),
                np.linspace(top, bottom, len(shades) + 1),
            )
            self.ax.pcolormesh(
                *edges, np.ma.masked_invalid(shades), **properties, **self._artist_options
            )
        else:
            self.ax.imshow(
                shades, extent=(left, right, bottom, top), **properties, **self._artist_options
            )

    def render_boxes(self, layer: Layer) -> None:
        if mark_count := len(layer["x"]):
            x, y, w, h = _broadcast_columns(layer, "x y w h", mark_count)
            corners = self._to_data_coordinates(
                np.array([x, x + w, x + w, x]).T, np.array([y, y, y + h, y + h]).T
            )
            fills = _get_rgba_colours(layer, "fill", mark_count)
            strokes = _get_rgba_colours(layer, "stroke", mark_count)
            shapes = PolyCollection(
                list(corners),
                facecolors=fills,
                edgecolors=strokes,
                linewidths=layer["width"],
                **self._artist_options,
            )
            self.ax.add_collection(shapes, autolim=False)

    def render_lines(self, layer: Layer) -> None:
        if mark_count := len(layer["points"]):
            lines = LineCollection(
                [self.to_data.transform(np.array(points, float)) for points in layer["points"]],
                colors=_get_rgba_colours(layer, "colour", mark_count),
                linewidths=layer["width"],
                linestyles=DASH_PATTERN if layer["dashed"] else "-",
                **self._artist_options,
            )
            self.ax.add_collection(lines, autolim=False)

    def render_text(self, layer: Layer, **properties: Any) -> None:
        columns = _broadcast_columns(
            layer, "text dx dy size anchor rotation colour bold", len(layer["x"])
        )
        for point, text, dx, dy, font_size, anchor, rotation, colour, bold in zip(
            self._to_data_coordinates(layer["x"], layer["y"]), *columns, strict=True
        ):
            style.add_label(
                self.ax,
                text,
                point,
                (dx, -dy),
                font_size,
                max_length=400,
                ha=ALIGNMENT[anchor],
                rotation=-rotation,
                rotation_mode="anchor",
                color=str(colour),
                fontweight="bold" if bold else "normal",
                **properties,
            )

    def render_image(self, layer: Layer) -> None:
        pixels = imread(io.BytesIO(base64.b64decode(layer["png"])))
        extent = layer["x"], layer["x"] + layer["w"], layer["y"] + layer["h"], layer["y"]
        self.ax.imshow(pixels, extent=extent, **self._artist_options)
