"""The geometry of a heatmap: its cells, labels, printed values and blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import Network
from netlab.network.groups import Grouping, Groups, as_grouping
from netlab.network.validation import GraphLike, parse_table_values
from netlab.plot import style
from netlab.plot.node_layout import as_drawable_network
from netlab.plot.scene.core import Box, Panel

MAX_LABELS = 45
GROUP_STRIP_WIDTH = 22
COLOUR_BAR_WIDTH = 42
# Minimum cell heights, in points.
MIN_LABEL_HEIGHT = 7
MIN_GRID_LINE_HEIGHT = 5
MIN_VALUE_HEIGHT = 11
MAX_PRINTED_CELLS = 400
MAX_CELLS_WITH_ZEROS = 100  # A larger table omits its zeros.
WHITE_TEXT_THRESHOLD = 0.62  # A cell above this fraction of `vmax` has white text.


@dataclass(frozen=True)
class Heatmap:
    """A matrix to draw as a heatmap. `actors` says whether its rows, and its columns, are actors."""

    cells: np.ndarray
    rows: Sequence[Any]
    columns: Sequence[Any]
    actors: tuple[bool, bool] = (False, False)
    labels: bool | None = None
    numbers: bool | None = None
    vmax: float | None = None  # The value that gets the darkest shade, if not the largest.
    blocks: Grouping | None = None
    network: Network | None = None

    @classmethod
    def from_network(cls, G: GraphLike, groups: Groups | None = None, **options: Any) -> Heatmap:
        """Create a heatmap of `G`, sorted by `groups`. Without `groups`, a DataFrame is used as is."""
        if isinstance(G, pd.DataFrame) and groups is None:
            check_limit(Operation.FIGURE, Quantity.ACTORS, min(G.shape))
            return cls(parse_table_values(G), list(G.index), list(G.columns), **options)
        network = as_drawable_network(G)
        order = np.arange(len(network))
        blocks = None
        if groups is not None and len(network):
            blocks = as_grouping(network, groups, partial=True)
            order = np.argsort(blocks.labels % (len(blocks.names) + 2), kind="stable")
            blocks = Grouping(blocks.labels[order], blocks.names)
        cells = network.to_dense(loops=True)[np.ix_(order, order)]
        names = network.get_actor_names(order)
        return cls(cells, names, names, (True, True), blocks=blocks, network=network, **options)

    @property
    def finite_values(self) -> np.ndarray:
        return self.cells[np.isfinite(self.cells)]

    def draw_matrix(self, panel: Panel, title: str | None = None) -> HeatmapLayout:
        """Draw the heatmap, with its labels and colour bar, inside `panel`."""
        panel = panel.add_title(title)
        heatmap = self
        for _ in range(2):  # The second pass reclaims the margins of labels too small to draw.
            left_margin, bottom_margin = (
                min(
                    _estimate_max_width(heatmap._format_labels(names), 8.5) + 5, panel.box.width / 4
                )
                for names in (heatmap.rows, heatmap.columns)
            )
            right_margin = (
                4
                + GROUP_STRIP_WIDTH * (heatmap.blocks is not None)
                + COLOUR_BAR_WIDTH * (heatmap.numbers is None and heatmap._is_valued)
            )
            box = heatmap.fit_box(
                panel.apply_margins(
                    left_margin, 2, right_margin, max(bottom_margin, 14) if bottom_margin > 5 else 2
                ).box
            )
            if heatmap.labels is None and box.height / len(heatmap.rows) < MIN_LABEL_HEIGHT:
                heatmap = replace(heatmap, labels=False)
        return heatmap.add_marks(panel._replace(box=box))

    def fit_box(self, available_box: Box) -> Box:
        """Return the largest cell area in `available_box`. Cells are square, or wider in a tall table."""
        row_count, column_count = self.cells.shape
        aspect_ratio = float(np.clip(row_count / column_count, 1, 2))
        cell_height = min(
            available_box.width / column_count / aspect_ratio, available_box.height / row_count
        )
        width = cell_height * aspect_ratio * column_count
        height = cell_height * row_count
        return Box(
            available_box.left + (available_box.width - width) / 2,
            available_box.top + (available_box.height - height) / 2,
            width,
            height,
        )

    def add_marks(self, panel: Panel) -> HeatmapLayout:
        """Fill `panel.box` with the cells, and add the labels outside it."""
        scene = panel.scene
        box = panel.box
        row_count, column_count = self.cells.shape
        if self.network is not None:
            scene.register_actors(self.network)
        keys = [
            scene.get_actor_ids(names) if is_actor_axis else list(map(str, names))
            for names, is_actor_axis in zip((self.rows, self.columns), self.actors, strict=True)
        ]
        layout = HeatmapLayout(panel, box.width / column_count, box.height / row_count, *keys)
        vmax = self.vmax or np.abs(self.finite_values).max(initial=0) or 1
        shades = np.where(np.isfinite(self.cells), self.cells / vmax, np.nan).clip(-1, 1)
        panel.add_layer(
            "cells",
            "cells",
            x=box.left,
            y=box.top,
            w=layout.cell_width,
            h=layout.cell_height,
            shades=shades,
            rows=keys[0],
            columns=keys[1],
            actor_axes=list(self.actors),
        )
        if layout.cell_height > MIN_GRID_LINE_HEIGHT:
            layout.add_grid_lines(
                "grid", range(1, row_count), range(1, column_count), style.GRID_COLOUR, 0.5
            )
        layout.add_grid_lines("frame", [0, row_count], [0, column_count], style.TIE_COLOUR, 0.8)
        font_size = float(np.clip(0.8 * layout.cell_height, 3, 9.5))
        self._add_labels(layout, font_size)
        values_fit = (
            self._is_valued
            and layout.cell_height >= MIN_VALUE_HEIGHT
            and self.cells.size <= MAX_PRINTED_CELLS
        )
        if values_fit if self.numbers is None else self.numbers:
            self._add_values(layout, font_size, vmax)
        elif self._is_valued and self.numbers is None:
            self._add_colour_bar(panel, vmax)
        if self.blocks is not None:
            self._add_blocks(layout, self.blocks)
        return layout

    @property
    def _is_valued(self) -> bool:
        return not np.isin(self.finite_values, (0, 1)).all()

    def _format_labels(self, names: Sequence[Any]) -> list[str]:
        is_visible = len(names) <= MAX_LABELS if self.labels is None else self.labels
        return [style.truncate_label(name) for name in names] if is_visible else []

    def _add_labels(self, layout: HeatmapLayout, font_size: float) -> None:
        box = layout.panel.box
        if rows := self._format_labels(self.rows):
            actor_columns = {"actor": layout.rows} if self.actors[0] else {}
            y = layout.get_cell_centres(np.arange(len(rows)), 0)[1]
            layout.panel.add_layer(
                "text",
                "rows",
                key=layout.rows,
                x=box.left + 0 * y,
                y=y,
                dx=-3,
                text=rows,
                size=font_size,
                anchor="end",
                **actor_columns,
            )
        if columns := self._format_labels(self.columns):
            properties: dict[str, Any] = (
                {"rotation": -90, "anchor": "end", "dy": 3}
                if _estimate_max_width(columns, font_size) > 0.95 * layout.cell_width
                else {"dy": 3 + font_size / 2}
            )
            properties |= (
                {"actor": layout.columns, "is_column_label": True} if self.actors[1] else {}
            )
            x = layout.get_cell_centres(0, np.arange(len(columns)))[0]
            layout.panel.add_layer(
                "text",
                "columns",
                key=layout.columns,
                x=x,
                y=box.bottom,
                text=columns,
                size=font_size,
                **properties,
            )

    def _add_values(self, layout: HeatmapLayout, font_size: float, vmax: float) -> None:
        template = (
            "{:.0f}" if (self.finite_values == self.finite_values.round()).all() else "{:.2f}"
        )
        rows, columns = np.nonzero(
            np.isfinite(self.cells)
            & ((self.cells != 0) | (self.cells.size <= MAX_CELLS_WITH_ZEROS))
        )
        values = self.cells[rows, columns]
        texts = list(map(template.format, values))
        value_font_size = min(font_size, 1.5 * layout.cell_width / max(map(len, texts), default=1))
        layout.add_text(
            "numbers",
            rows,
            columns,
            texts,
            size=value_font_size,
            colour=np.where(
                abs(values) > WHITE_TEXT_THRESHOLD * vmax, "#ffffff", style.TEXT_COLOUR
            ),
        )

    def _add_colour_bar(self, panel: Panel, vmax: float) -> None:
        box = panel.box
        min_shade = -1 if (self.finite_values < 0).any() else 0
        left = box.right + 8 + GROUP_STRIP_WIDTH * (self.blocks is not None)
        bar_top = box.top + 0.15 * box.height
        bar_height = 0.7 * box.height
        step_count = 24
        panel.add_layer(
            "cells",
            "scale",
            x=left,
            y=bar_top,
            w=7,
            h=bar_height / step_count,
            shades=np.linspace(1, min_shade, step_count)[:, None],
            rows=list(range(step_count)),
            columns=[0],
            actor_axes=[False, False],
        )
        tick_labels = [
            f"{value + 0.0:.3g}" for value in (vmax, vmax * (1 + min_shade) / 2, vmax * min_shade)
        ]
        panel.add_layer(
            "text",
            "scale labels",
            x=[left + 10] * 3,
            y=bar_top + bar_height * np.array([0, 0.5, 1]),
            text=tick_labels,
            size=8,
            anchor="start",
        )

    def _add_blocks(self, layout: HeatmapLayout, blocks: Grouping) -> None:
        """Add the block boundaries, and each group's colour and name along the right side."""
        panel = layout.panel
        rows = np.arange(len(blocks.labels))
        boundaries = np.flatnonzero(np.diff(blocks.labels)) + 1
        layout.add_grid_lines("blocks", boundaries, boundaries, style.TEXT_COLOUR, 1.3)
        panel.add_layer(
            "boxes",
            "band",
            key=layout.rows,
            actor=layout.rows,
            x=panel.box.right + 3 + 0 * rows,
            y=panel.box.top + rows * layout.cell_height,
            w=5,
            h=layout.cell_height + 0.2,
            fill=style.get_actor_colours(blocks),
        )
        group_labels = [
            (style.truncate_label(name), rows[blocks.labels == label].mean())
            for label, (name, group_size) in enumerate(zip(blocks.names, blocks.sizes, strict=True))
            if group_size * layout.cell_height >= max(style.estimate_text_width(name, 8.5), 9)
        ]
        y = layout.get_cell_centres(np.array([row for _, row in group_labels]), 0)[1]
        rotations = [90 * (len(name) > 1) for name, _ in group_labels]
        panel.add_layer(
            "text",
            "groups",
            x=panel.box.right + 0 * y,
            y=y,
            dx=15,
            text=[name for name, _ in group_labels],
            size=8.5,
            rotation=rotations,
        )


@dataclass(frozen=True)
class HeatmapLayout:
    """A heatmap's cell geometry, for adding further marks. `rows` and `columns` are mark keys."""

    panel: Panel
    cell_width: float
    cell_height: float
    rows: list[Any]
    columns: list[Any]

    def get_cell_centres(self, rows: Any, columns: Any) -> tuple[np.ndarray, np.ndarray]:
        box = self.panel.box
        x = box.left + np.add(columns, 0.5) * self.cell_width
        y = box.top + np.add(rows, 0.5) * self.cell_height
        return x, y

    def add_text(
        self, name: str, rows: Any, columns: Any, texts: Sequence[str], **properties: Any
    ) -> None:
        x, y = self.get_cell_centres(rows, columns)
        keys = [
            f"{self.rows[row]} {self.columns[column]}"
            for row, column in zip(rows, columns, strict=True)
        ]
        self.panel.add_layer("text", name, key=keys, x=x, y=y, text=list(texts), **properties)

    def add_outline(self, rows: Any, columns: Any) -> None:
        x, y = self.get_cell_centres(rows, columns)
        self.panel.add_layer(
            "boxes",
            "outlined",
            x=x - self.cell_width / 2,
            y=y - self.cell_height / 2,
            w=self.cell_width,
            h=self.cell_height,
            fill="none",
            stroke=style.HIGHLIGHT_COLOUR,
            width=2.5,
        )

    def add_grid_lines(self, name: str, rows: Any, columns: Any, colour: str, width: float) -> None:
        """Add a line before each index in `rows` and in `columns`."""
        box = self.panel.box
        lines = [
            [(box.left, y), (box.right, y)] for y in box.top + np.array(rows) * self.cell_height
        ]
        lines += [
            [(x, box.top), (x, box.bottom)] for x in box.left + np.array(columns) * self.cell_width
        ]
        self.panel.add_layer(
            "lines", name, points=np.reshape(lines, (-1, 2, 2)), colour=colour, width=width
        )


def _estimate_max_width(names: Sequence[Any], font_size: float) -> float:
    return max((style.estimate_text_width(name, font_size) for name in names), default=0)
