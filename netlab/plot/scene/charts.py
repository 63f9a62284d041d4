"""Standard charts in a scene. Each function returns its `Chart`, for adding further marks."""

from typing import Any

import numpy as np
import pandas as pd

from netlab.plot import style
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.core import Panel

MAX_MARKED_POINTS = 30  # A line with more points has no markers.
MAX_UNIT_BINS = 60
DEFAULT_BIN_COUNT = 20
ROUNDING_TOLERANCE = 1e-12  # Relative. Values that differ by less share one bin.


def draw_lines(
    panel: Panel,
    table: pd.DataFrame | pd.Series,
    title: str | None = None,
    *,
    ylabel: str | None = None,
    x: Any = None,
    y: Any = None,
    max_x: float | None = None,
    width: float = 1.6,
    legend: bool = True,
) -> Chart:
    """Draw a line for each column, against the index. Index values above `until` are hidden."""
    ylabel = ylabel or (str(table.name or "") if isinstance(table, pd.Series) else None)
    table = pd.DataFrame(table)
    colours = style.get_group_colours(table.shape[1])
    if legend and table.shape[1] > 1:
        panel = panel.add_legend(
            [(name, colour, "square") for name, colour in zip(table, colours, strict=True)]
        )
    x_values = table.index.to_numpy(float)
    values = table.to_numpy(float)
    chart = Chart(
        panel,
        x_values if x is None else x,
        values if y is None else y,
        title,
        table.index.name,
        ylabel,
    )
    is_visible = x_values <= (np.inf if max_x is None else max_x)
    for column, colour in zip(values.T, colours, strict=True):
        chart.add_line(x_values[is_visible], column[is_visible], colour, width)
        if len(table) <= MAX_MARKED_POINTS:
            chart.add_points(x_values[is_visible], column[is_visible], fill=colour, r=2.2, edge=0)
    return chart


def draw_curve(
    panel: Panel,
    values: pd.Series,
    current_x: float,
    title: str | None = None,
    *,
    show_future: bool = True,
    **options: Any,
) -> Chart:
    """Draw a line with a marker at `current_x`. Without `show_future`, the line ends there."""
    chart = draw_lines(panel, values, title, max_x=None if show_future else current_x, **options)
    chart.add_marker(current_x, values[current_x])
    return chart


def draw_bars(
    panel: Panel,
    values: pd.Series,
    title: str | None = None,
    *,
    is_actor_index: bool = False,
    x: Any = None,
) -> Chart:
    """Draw a horizontal bar chart, from the top down, with each bar labelled by its value."""
    lengths = np.nan_to_num(values.to_numpy(float), posinf=0, neginf=0)
    rows = np.arange(len(values))
    x_range = np.array(
        [lengths.min(initial=0), lengths.max(initial=0) or 1] if x is None else x, float
    )
    chart = Chart(
        panel,
        x_range + (0, 0.25 * np.ptp(x_range)),
        Scale(names=list(values.index)),
        title,
        values.name,
    )
    keys = (
        panel.scene.get_actor_ids(values.index) if is_actor_index else list(map(str, values.index))
    )
    identity_columns = {"key": keys} | ({"actor": keys} if is_actor_index else {})
    chart.add_boxes(0, lengths, rows - 0.35, rows + 0.35, fill=style.PALETTE[0], **identity_columns)
    value_labels = style.format_bar_labels(values.to_numpy(float))
    chart.add_text(
        lengths.clip(min=0),
        rows,
        value_labels,
        dx=3,
        anchor="start",
        size=min(8.5, chart.y_tick_layer["size"]),
        **identity_columns,
    )
    if is_actor_index:
        chart.set_row_actors(list(values.index))
    return chart


def draw_columns(
    panel: Panel, heights: pd.Series, title: str | None = None, *, y: Any = None
) -> Chart:
    """Draw a vertical bar at each integer in the index of `heights`."""
    positions = heights.index.to_numpy(float)
    x_scale = Scale(positions, pad=0.6 / max(np.ptp(positions), 1))
    chart = Chart(
        panel,
        x_scale,
        [0, heights.max() or 1] if y is None else y,
        title,
        heights.index.name,
        heights.name,
    )
    chart.add_boxes(positions - 0.45, positions + 0.45, 0, heights.to_numpy(float))
    return chart


def draw_histogram(
    panel: Panel, values: pd.Series, mark: float | None = None, title: str | None = None
) -> Chart:
    """Draw a histogram of the finite `values`, with an orange vertical line at `mark`."""
    counts, edges = compute_histogram(values)
    chart = Chart(
        panel,
        [*edges, np.nan if mark is None else mark],
        [0, counts.max() or 1],
        title,
        values.name or "value",
        "count",
    )
    chart.add_boxes(edges[:-1], edges[1:], 0, counts)
    if mark is not None:
        chart.add_vline(mark, width=2)
    return chart


def compute_histogram(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the bin counts and bin edges. Integers over a small range get one bin each."""
    finite_values = values[np.isfinite(values)].to_numpy(float)
    if len(finite_values) and np.ptp(finite_values) < ROUNDING_TOLERANCE * abs(finite_values[0]):
        finite_values = np.full_like(finite_values, finite_values[0])
    has_unit_bins = (
        len(finite_values)
        and (finite_values % 1 == 0).all()
        and np.ptp(finite_values) < MAX_UNIT_BINS
    )
    bins = (
        np.arange(finite_values.min() - 0.5, finite_values.max() + 1)
        if has_unit_bins
        else DEFAULT_BIN_COUNT
    )
    return np.histogram(finite_values, bins)


def draw_intervals(
    panel: Panel,
    table: pd.DataFrame,
    title: str | None = None,
    label: str | None = None,
    *,
    x: Any = (),
) -> Chart:
    """Draw each row's `estimate` and its interval, `lower` to `upper`. The axis includes 0 and `x`."""
    bounds = table[["lower", "upper"]].to_numpy(float)
    rows = np.arange(len(table))
    chart = Chart(panel, [0, *x, *bounds.ravel()], Scale(names=list(table.index)), title, label)
    chart.add_vline(0, style.TIE_COLOUR)
    chart.add_segments(bounds, rows[:, None], colour=style.PALETTE[0], width=2)
    chart.add_points(table["estimate"].to_numpy(float), rows, edge=0)
    return chart
