"""The axes of a chart in a scene: scales, ticks, and clipping of out-of-range marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netlab.plot import style
from netlab.plot.scene.core import Layer, Panel
from netlab.plot.scene.labels import compute_chart_label_offsets

MIN_FONT_SIZE = 5  # In points. Smaller tick labels are omitted.
MIN_RELATIVE_RANGE = 1e-13  # A smaller range is rounding error, and counts as constant.
MIN_RELATIVE_TICK_RANGE = 1e-3  # Over a smaller range, tick labels would be indistinguishable.
CLIP_TOLERANCE = 0.01  # In points.


class Scale:
    """A linear axis over `values` or, with `names`, a categorical axis at positions 0, 1, …."""

    def __init__(
        self, values: Any = (), names: Sequence[Any] | None = None, pad: float = 0.04
    ) -> None:
        self.is_categorical = names is not None
        if names is not None:
            self.low = -0.6
            self.high = max(len(names), 1) - 0.4
            self.ticks = np.arange(len(names), dtype=float)
            self.tick_labels = [style.truncate_label(name, 30) for name in names]
            return
        numbers = np.asarray(values, float).ravel()
        finite_values = numbers[np.isfinite(numbers)]
        minimum, maximum = (
            (finite_values.min(), finite_values.max()) if len(finite_values) else (0, 1)
        )
        padding = (
            pad * (maximum - minimum)
            if maximum - minimum > MIN_RELATIVE_RANGE * abs(maximum)
            else 0.5
        )
        self.low = minimum - padding
        self.high = maximum + padding
        is_integer = maximum - minimum >= 2 and (finite_values % 1 == 0).all()
        ticks = np.asarray(
            style.make_tick_locator(6, bool(is_integer)).tick_values(self.low, self.high)
        )
        has_ticks = maximum - minimum > MIN_RELATIVE_TICK_RANGE * abs(maximum)
        self.ticks = ticks[(ticks >= self.low) & (ticks <= self.high) & has_ticks]
        self.tick_labels = [f"{round(tick, 12) + 0.0:,g}".replace("-", "−") for tick in self.ticks]

    def normalize_values(self, values: Any) -> np.ndarray:
        """Map `values` to fractions of the axis. Out-of-range values are below 0 or above 1."""
        return ((np.asarray(values, float) - self.low) / (self.high - self.low)).clip(-1e3, 1e3)


class Chart:
    """Axes in a panel. `x` and `y` are Scales, or the values to span. Categories run top to bottom.

    An out-of-range mark is clipped to the edge, and drawn as a triangle that points outward.
    """

    def __init__(
        self,
        panel: Panel,
        x: Any,
        y: Any,
        title: str | None = None,
        xlabel: Any = None,
        ylabel: Any = None,
    ) -> None:
        self.x, self.y = (axis if isinstance(axis, Scale) else Scale(axis) for axis in (x, y))
        bottom_margin = 17 + 14 * bool(xlabel)
        font_size = min(
            9, 0.9 * (panel.box.height - bottom_margin - 20) / max(len(self.y.ticks), 1)
        )
        max_label_width = max(
            (style.estimate_text_width(text, font_size, 30) for text in self.y.tick_labels),
            default=0,
        )
        left_margin = (
            (max(max_label_width, 20) if font_size >= MIN_FONT_SIZE else 0) + 7 + 14 * bool(ylabel)
        )
        self.panel = panel.add_title(
            title, panel.box.left + (left_margin + panel.box.width) / 2
        ).apply_margins(left_margin, 2, 8, bottom_margin)
        box = self.panel.box
        self._add_ticks(font_size)
        if xlabel:
            label_font_size = min(9.5, panel.box.width / style.estimate_text_width(xlabel, 1, 60))
            half_width = style.estimate_text_width(xlabel, label_font_size, 60) / 2
            x = min(box.left + box.width / 2, panel.box.right - half_width)
            self.panel.add_layer(
                "text",
                "x label",
                x=[x],
                y=box.bottom + 25,
                text=style.truncate_label(xlabel, 60),
                size=label_font_size,
            )
        if ylabel:
            self.panel.add_layer(
                "text",
                "y label",
                text=style.truncate_label(ylabel, 40),
                size=9.5,
                rotation=-90,
                x=[panel.box.left + 6],
                y=box.top + box.height / 2,
            )

    def _add_ticks(self, font_size: float) -> None:
        box = self.panel.box
        add_layer = self.panel.add_layer
        label_width = max(
            (style.estimate_text_width(text, 9) + 5 for text in self.x.tick_labels), default=1
        )
        stride = int(np.ceil(label_width * len(self.x.ticks) / box.width)) or 1
        x = self._transform_x(self.x.ticks[::stride])
        y = self._transform_y(self.y.ticks)
        lines = [np.array([(box.left, box.top), (box.left, box.bottom), (box.right, box.bottom)])]
        lines += [np.array([(position, box.bottom), (position, box.bottom + 3)]) for position in x]
        lines += [
            np.array([(box.left - 3, position), (box.left, position)])
            for position in y
            if not self.y.is_categorical
        ]
        add_layer("lines", "axes", points=lines, width=0.8)
        add_layer(
            "text",
            "x ticks",
            key=self.x.tick_labels[::stride],
            x=x,
            y=box.bottom + 10,
            text=self.x.tick_labels[::stride],
        )
        y_label_slice = slice(None if font_size >= MIN_FONT_SIZE else 0)
        keys = (
            {}
            if len(set(self.y.tick_labels)) < len(y)
            else {"key": self.y.tick_labels[y_label_slice]}
        )
        self.y_tick_layer = add_layer(
            "text",
            "y ticks",
            x=(box.left - 5 + 0 * y)[y_label_slice],
            y=y[y_label_slice],
            text=self.y.tick_labels[y_label_slice],
            size=font_size,
            anchor="end",
            **keys,
        )

    def _transform_x(self, values: Any) -> np.ndarray:
        return self.panel.box.left + self.panel.box.width * self.x.normalize_values(values)

    def _transform_y(self, values: Any) -> np.ndarray:
        fractions = self.y.normalize_values(values)
        return self.panel.box.top + self.panel.box.height * (
            fractions if self.y.is_categorical else 1 - fractions
        )

    def transform_points(self, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return scene coordinates clipped to the axes, and the side that each exceeds, or ""."""
        box = self.panel.box
        scene_x, scene_y = np.broadcast_arrays(self._transform_x(x), self._transform_y(y))
        exceeds_side = [
            scene_x < box.left - CLIP_TOLERANCE,
            scene_x > box.right + CLIP_TOLERANCE,
            scene_y < box.top - CLIP_TOLERANCE,
            scene_y > box.bottom + CLIP_TOLERANCE,
        ]
        clipped_points = np.stack(
            [scene_x.clip(box.left, box.right), scene_y.clip(box.top, box.bottom)], axis=-1
        )
        return clipped_points, np.select(exceeds_side, ["left", "right", "up", "down"], "")

    def set_row_actors(self, actors: Sequence[Any]) -> None:
        """Link each y tick label to an actor, for highlighting and tooltips."""
        if len(self.y_tick_layer["x"]):
            self.y_tick_layer["key"] = self.y_tick_layer["actor"] = self.panel.scene.get_actor_ids(
                actors
            )

    def add_points(
        self,
        x: Any,
        y: Any,
        *,
        actors: Sequence[Any] | None = None,
        labels: bool = False,
        name: str = "dots",
        **properties: Any,
    ) -> Layer:
        """Add points, omitting those with a missing coordinate. `actors` links each to an actor."""
        points, overflow_sides = self.transform_points(np.atleast_1d(x), np.atleast_1d(y))
        finite_indices = np.flatnonzero(np.isfinite(points).all(axis=1))
        properties = _select_marks(properties, finite_indices)
        properties["shape"] = np.where(
            overflow_sides[finite_indices] == "",
            properties.get("shape", "circle"),
            overflow_sides[finite_indices],
        )
        layer = self.panel.add_layer(
            "dots",
            name,
            x=points[finite_indices, 0],
            y=points[finite_indices, 1],
            clip_box=tuple(self.panel.box),
            **properties,
        )
        if actors is not None:
            visible_actors = [actors[index] for index in finite_indices.tolist()]
            layer["key"] = layer["actor"] = self.panel.scene.get_actor_ids(visible_actors)
            if labels and visible_actors:
                texts = list(map(style.truncate_label, visible_actors))
                dx, dy = compute_chart_label_offsets(points[finite_indices] * (1, -1), texts, 8.5).T
                layer |= {
                    "text": texts,
                    "dx": dx,
                    "dy": -dy,
                    "size": 8.5,
                    "colour": style.TEXT_COLOUR,
                }
        return layer

    def add_marker(self, x: float, y: float) -> Layer:
        """Add the orange marker that shows the current control value."""
        return self.add_points(x, y, name="mark", fill=style.HIGHLIGHT_COLOUR, r=4.5, edge=0)

    def add_line(
        self, x: Any, y: Any, colour: str = style.PALETTE[0], width: float = 1.6, **properties: Any
    ) -> None:
        """Add a polyline, with breaks at missing and out-of-range points."""
        points, overflow_sides = self.transform_points(x, y)
        is_inside = (overflow_sides == "") & np.isfinite(points).all(axis=1)
        is_exit_point = (overflow_sides != "") & (
            (np.convolve(is_inside, [1, 0, 1])[1:-1] > 0) | (not is_inside.any())
        )
        visible_indices = np.flatnonzero(is_inside | is_exit_point)
        runs = np.split(visible_indices, np.flatnonzero(np.diff(visible_indices) > 1) + 1)
        polylines = [points[run] for run in runs if len(run) > 1 and is_inside[run].any()]
        self.panel.add_layer(
            "lines",
            "curve",
            points=polylines,
            colour=colour,
            width=width,
            clip_box=tuple(self.panel.box),
            **properties,
        )
        if is_exit_point.any():
            self.add_points(
                np.asarray(x, float)[is_exit_point][:: 1 + is_exit_point.sum() // 8],
                np.asarray(y, float)[is_exit_point][:: 1 + is_exit_point.sum() // 8],
                name="overflow",
                fill=colour,
                edge=0,
            )

    def add_segments(self, x: Any, y: Any, **properties: Any) -> Layer:
        """Add a polyline through the points in each row of `x` and `y`."""
        points, overflow_sides = self.transform_points(x, y)
        is_finite = np.isfinite(points).all(axis=(1, 2))
        properties = _select_marks(properties, is_finite)
        if (overflow_sides != "").any():
            x, y = (values[overflow_sides != ""] for values in np.broadcast_arrays(x, y))
            self.add_points(x, y, name="overflow", fill=style.TIE_COLOUR, edge=0)
        return self.panel.add_layer(
            "lines",
            "segments",
            points=points[is_finite],
            clip_box=tuple(self.panel.box),
            **properties,
        )

    def add_vline(self, x: float, colour: str = style.HIGHLIGHT_COLOUR, **properties: Any) -> None:
        """Add a vertical line at `x`."""
        self.add_segments([[x, x]], [[self.y.low, self.y.high]], colour=colour, **properties)

    def add_boxes(self, left: Any, right: Any, low: Any, high: Any, **properties: Any) -> Layer:
        left, right, low, high = np.broadcast_arrays(*map(np.atleast_1d, (left, right, low, high)))
        corners, overflow_sides = self.transform_points(
            np.column_stack([left, right]), np.column_stack([low, high])
        )
        x, y = corners.min(axis=1).T
        w, h = np.ptp(corners, axis=1).T
        layer = self.panel.add_layer(
            "boxes", "boxes", x=x, y=y, w=w, h=h, clip_box=tuple(self.panel.box), **properties
        )
        is_clipped = overflow_sides[:, 1] != ""
        if is_clipped.any():
            self.add_points(
                right[is_clipped], high[is_clipped], name="overflow", fill=style.TIE_COLOUR, edge=0
            )
        return layer

    def add_heatmap(self, shades: np.ndarray) -> None:
        """Fill the axes with a heatmap of `shades`, from −1 to 1, whose first row is at the top."""
        box = self.panel.box
        rows, columns = shades.shape
        self.panel.add_layer(
            "cells",
            "shades",
            x=box.left,
            y=box.top,
            w=box.width / columns,
            h=box.height / rows,
            shades=shades,
            rows=list(range(rows)),
            columns=list(range(columns)),
            actor_axes=[False, False],
        )

    def add_text(self, x: Any, y: Any, texts: Sequence[str], **properties: Any) -> Layer:
        points, _ = self.transform_points(np.atleast_1d(x), np.atleast_1d(y))
        return self.panel.add_layer(
            "text", "annotations", x=points[:, 0], y=points[:, 1], text=list(texts), **properties
        )


def _select_marks(properties: dict[str, Any], selection: np.ndarray) -> dict[str, Any]:
    """Return the layer columns in `properties`, restricted to the marks in `selection`."""
    return {
        key: np.asarray(column)[selection] if np.ndim(column) else column
        for key, column in properties.items()
    }
