"""Bar charts, line charts, histograms and scatter plots in netlab's style."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.groups import Grouping, Groups, as_grouping
from netlab.network.join import has_actor_index
from netlab.network.validation import build_network
from netlab.plot import style
from netlab.plot.figure import resolve_axes
from netlab.plot.scene.charts import MAX_MARKED_POINTS, compute_histogram
from netlab.plot.scene.labels import compute_chart_label_offsets
from netlab.validation import validate_choice, validate_type

MAX_TICK_LABELS = 10  # On the x axis of a line chart.
MAX_INSIDE_LEGEND_ENTRIES = 4
MAX_LARGE_MARKERS = 60  # A scatter plot with more points has smaller markers.


@public
def bars(
    values: pd.Series, *, ax: Axes | None = None, title: str | None = None, label: str | None = None
) -> Axes:
    """Draw a horizontal bar chart, from the top down, with each bar labelled by its value.

    Parameters
    ----------
    values
        A Series of numbers.
    label
        The label of the value axis.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> ax = nl.plot.bars(nl.centrality(nl.datasets.line())["degree"])

    References
    ----------
    See lesson 01.
    """
    values = _to_float_table("values", values, pd.Series)
    check_limit(Operation.BAR_CHART, Quantity.BARS, len(values))
    ax = resolve_axes(ax, (6.0, 1.2 + 0.22 * len(values)))
    rows = np.arange(len(values))
    bar_container = ax.barh(rows, values.where(np.isfinite(values), 0), 0.7, color=style.PALETTE[0])
    ax.bar_label(bar_container, style.format_bar_labels(values.to_numpy()), padding=3, fontsize=8.5)
    ax.set_yticks(rows, [style.truncate_label(name) for name in values.index], **style.LITERAL_TEXT)
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.margins(x=0.15)
    ax.xaxis.set_major_locator(style.make_tick_locator())
    style.format_axes(ax, title, label or values.name)
    ax.tick_params(axis="y", length=0)
    return ax


@public
def lines(
    table: pd.DataFrame | pd.Series,
    *,
    ax: Axes | None = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Axes:
    """Draw a line chart: one line for each column, against the index.

    Parameters
    ----------
    table
        A DataFrame or a Series of numbers.
    xlabel
        The x-axis label, by default the index's name.
    ylabel
        The y-axis label.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south())
    >>> ax = nl.plot.lines(nl.transitivity_levels(women)[["granovetter", "winship"]])

    References
    ----------
    See lesson 14.
    """
    ylabel = ylabel or (str(table.name or "") if isinstance(table, pd.Series) else None)
    table = _to_float_table("table", table, pd.DataFrame)
    ax = resolve_axes(ax)
    x_values = _configure_x_axis(ax, table.index)
    colours = style.get_group_colours(table.shape[1])
    has_markers = len(table) <= MAX_MARKED_POINTS
    line_artists = [
        ax.plot(
            x_values, table.iloc[:, index].to_numpy(float), color=colour,
            marker=style.MARKERS[index % len(style.MARKERS)] if has_markers else "", markersize=4.5,
        )[0]
        for index, colour in enumerate(colours)
    ]  # fmt: skip
    ax.yaxis.set_major_locator(style.make_tick_locator())
    if len(line_artists) > 1:
        legend_options = (
            style.LEGEND_OUTSIDE if len(line_artists) > MAX_INSIDE_LEGEND_ENTRIES else {}
        )
        style.add_legend(ax, line_artists, list(table.columns), **legend_options)
    style.format_axes(ax, title, xlabel or table.index.name, ylabel)
    return ax


def _configure_x_axis(ax: Axes, index: pd.Index) -> np.ndarray:
    """Set the x ticks, and return each row's x value. Non-numeric labels are evenly spaced."""
    index = index.to_flat_index().infer_objects()
    if isinstance(index, pd.DatetimeIndex):
        return index.to_numpy()
    if pd.api.types.is_numeric_dtype(index):
        ax.xaxis.set_major_locator(style.make_tick_locator(8, pd.api.types.is_integer_dtype(index)))
        return index.to_numpy()
    positions = np.arange(len(index))
    tick_slice = slice(None, None, 1 + len(index) // (MAX_TICK_LABELS + 1))
    ax.set_xticks(
        positions[tick_slice],
        list(map(style.truncate_label, index[tick_slice])),
        **style.LITERAL_TEXT,
    )
    return positions


@public
def histogram(
    values: pd.Series,
    mark: float | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Draw a histogram, with a vertical line at `mark`. Infinite values are omitted.

    Parameters
    ----------
    values
        A Series of numbers.
    mark
        A value to mark as the observed one.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> result = nl.small_world(nl.datasets.kapferer(), seed=1)
    >>> ax = nl.plot.histogram(result.simulated["clustering"], mark=0.39)

    References
    ----------
    See lesson 17.
    """
    validate_type("mark", mark, Real | None, "a number")
    values = _to_float_table("values", values, pd.Series)
    ax = resolve_axes(ax)
    ax.stairs(*compute_histogram(values), fill=True, color=style.LIGHT_BLUE)
    if mark is not None:
        style.add_legend(
            ax, [ax.axvline(mark, color=style.HIGHLIGHT_COLOUR, linewidth=2)], ["observed"]
        )
    style.format_axes(ax, title, str(values.name or "value"), "count")
    return ax


@public
def scatter(
    table: pd.DataFrame,
    x: Any = None,
    y: Any = None,
    *,
    groups: Groups | None = None,
    labels: bool = False,
    ax: Axes | None = None,
    title: str | None = None,
    to_scale: bool = False,
) -> Axes:
    """Draw a scatter plot of the columns `x` and `y` (by default the first two).

    A row with a missing value in either column is omitted.

    Parameters
    ----------
    table
        A DataFrame with at least two columns.
    x
        The column on the horizontal axis.
    y
        The column on the vertical axis.
    groups
        What colours the points: a column's name, or groups of the rows' names.
    labels
        Whether to show the rows' names.
    to_scale
        Whether both axes have the same units.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> table = nl.centrality(nl.datasets.florentine())
    >>> ax = nl.plot.scatter(table, "degree", "betweenness", labels=True)

    References
    ----------
    See lesson 03.
    """
    if not isinstance(table, pd.DataFrame) or table.shape[1] < 2:
        raise NetlabError(
            "`table` must be a DataFrame with at least two columns, got "
            f"{type(table).__name__} of shape {getattr(table, 'shape', 'unknown')}."
        )
    x = table.columns[0] if x is None else x
    y = table.columns[1] if y is None else y
    for column in (x, y):
        validate_choice("column", column, table.columns)
    points = _to_float_table("x and y", table[[x, y]], pd.DataFrame).to_numpy()
    ax = resolve_axes(ax)
    colours = [style.PALETTE[0]] * len(table)
    if groups is not None:
        grouping = _group_rows(table, groups)
        colours = style.get_actor_colours(grouping)
        fills = style.get_colours_by_label(len(grouping.names))
        legend_entries = [
            (name, fills[label], "circle") for name, label in style.get_legend_entries(grouping, "")
        ]
        if isinstance(groups, str) and legend_entries:
            style.add_marker_legend(ax, legend_entries, title=groups, **style.LEGEND_OUTSIDE)
    marker_area = 42 if len(table) <= MAX_LARGE_MARKERS else 20
    ax.scatter(
        points[:, 0],
        points[:, 1],
        s=marker_area,
        c=colours,
        edgecolors=style.TEXT_COLOUR,
        linewidths=0.4,
        zorder=3,
    )
    ax.margins(0.1)
    ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
    if to_scale:
        ax.set_aspect("equal", adjustable="datalim")
    style.format_axes(ax, title, x, y)
    if labels and (is_finite := np.isfinite(points).all(axis=1)).any():
        _label_points(
            ax, points[is_finite], list(map(style.truncate_label, table.index[is_finite]))
        )
    return ax


def _group_rows(table: pd.DataFrame, groups: Groups) -> Grouping:
    if isinstance(groups, str):  # A column is matched by position, so index labels may repeat.
        validate_choice("groups", groups, table.columns)
        table = table.reset_index(drop=True)
        groups = table[groups]
    elif (
        isinstance(groups, pd.Series)
        and table.index.name is None
        and not has_actor_index(table)
        and table.index.isin(groups.index).all()
    ):
        # Row numbers may match row numbers here: `table` can be filtered from groups' own table.
        groups = groups.rename_axis(["row"] * groups.index.nlevels)
    empty_indices = np.zeros(0, dtype=int)
    row_network = build_network(
        table.index.tolist(), (empty_indices, empty_indices, np.zeros(0)), directed=False
    )
    return as_grouping(row_network, groups, partial=True)


def _label_points(ax: Axes, points: np.ndarray, texts: list[str]) -> None:
    ax.autoscale_view()
    ax.apply_aspect()
    offsets = compute_chart_label_offsets(
        ax.transData.transform(points) * 72 / ax.figure.dpi, texts, 8.5
    )
    for text, point, offset in zip(texts, points, offsets, strict=True):
        style.add_label(ax, text, point, offset, 8.5)


def _to_float_table(name: str, data: Any, table_type: type) -> Any:
    try:
        return table_type(data).astype(float)
    except (TypeError, ValueError) as error:
        raise NetlabError(
            f"`{name}` must be a numeric pandas {table_type.__name__}, got {type(data).__name__}: {error}"
        ) from None
