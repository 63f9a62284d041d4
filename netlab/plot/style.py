"""Colours, shapes and text formatting shared by all figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from netlab.network.groups import MULTIPLE_GROUPS, NO_GROUP, Grouping

# Okabe and Ito's colours, then Paul Tol's: both sets are safe for colour-blind readers.
PALETTE = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#f0e442",
    "#882255", "#999933", "#332288", "#44aa99", "#661100", "#aa4499",
]  # fmt: skip
TEXT_COLOUR = "#1f2933"
TIE_COLOUR = "#8794a1"
GRID_COLOUR = "#dde2e7"
HIGHLIGHT_COLOUR = "#d55e00"
LIGHT_BLUE = "#a9d0ea"
POSITIVE_COLOUR = "#0b5a91"
NEGATIVE_COLOUR = "#b34a00"
MISSING_COLOUR = "#c4c9ce"
DIVERGING_COLOURMAP = LinearSegmentedColormap.from_list(
    "signed", [NEGATIVE_COLOUR, "#ffffff", POSITIVE_COLOUR]
)
# Text inside a node. Like the node's fill, these colours do not change in a dark theme.
TEXT_ON_LIGHT = "#111111"
TEXT_ON_DARK = "#fefefe"
# Approximate glyph widths in em. Other capitals are 0.72, and other characters 0.62.
GLYPH_WIDTHS = dict.fromkeys("iljtfrI .-", 0.33) | dict.fromkeys("mwMW", 0.95)


def _make_polygon(
    vertex_count: int, rotation_degrees: float, radius: float, inner_radius: float | None = None
) -> list[list[float]]:
    radii = (
        [radius] * vertex_count if inner_radius is None else [radius, inner_radius] * vertex_count
    )
    angles = np.radians(rotation_degrees) + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([radii * np.sin(angles), -np.cos(angles) * radii]).round(3).tolist()


# The vertices of each shape, for a node of radius 1, with y downward.
SHAPE_VERTICES = {
    "circle": [],
    "square": _make_polygon(4, 45, 1.3),
    "up": _make_polygon(3, 0, 1.45),
    "diamond": _make_polygon(4, 0, 1.3),
    "down": _make_polygon(3, 180, 1.45),
    "star": _make_polygon(5, 0, 1.5, 0.75),
    "right": _make_polygon(3, 90, 1.45),
    "left": _make_polygon(3, 270, 1.45),
}
SHAPES = list(SHAPE_VERTICES)
MARKERS = "osD^vP*X"  # For the lines of a chart.
LEGEND_OUTSIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}

# Disables mathtext, so that dollar signs in user-supplied names are drawn literally.
LITERAL_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def set_title(ax: Axes, title: str | None, y: float = 1.0) -> None:
    # An explicit y stops matplotlib from measuring every tick label to position the title.
    if title:
        ax.set_title(title, y=y, fontsize=11, fontweight="bold", color=TEXT_COLOUR, **LITERAL_TEXT)


def format_axes(ax: Axes, title: str | None, xlabel: Any = None, ylabel: Any = None) -> None:
    """Set the title and axis labels, and style the spines and ticks."""
    set_title(ax, title)
    for axis, text in [(ax.xaxis, xlabel), (ax.yaxis, ylabel)]:
        if text is not None:
            axis.set_label_text(str(text), fontsize=10, color=TEXT_COLOUR, **LITERAL_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(TIE_COLOUR)
    ax.tick_params(labelsize=9, color=TIE_COLOUR, labelcolor=TEXT_COLOUR)


def make_tick_locator(max_intervals: int = 5, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(max_intervals, steps=[1, 2, 5, 10], integer=integer)


def get_group_colours(group_count: int) -> list[str]:
    if group_count <= len(PALETTE):
        return PALETTE[:group_count]
    # Golden-ratio steps give consecutive indices distant colours.
    return [to_hex(colormaps["turbo"](index * 0.618034 % 1)) for index in range(group_count)]


def get_colours_by_label(group_count: int) -> dict[int, str]:
    """Map group labels to colours: white for `NO_GROUP`, and black for `MULTIPLE_GROUPS`."""
    return dict(enumerate(get_group_colours(group_count))) | {
        NO_GROUP: "#ffffff",
        MULTIPLE_GROUPS: TEXT_COLOUR,
    }


def get_actor_colours(grouping: Grouping) -> list[str]:
    return list(
        map(get_colours_by_label(len(grouping.names)).__getitem__, grouping.labels.tolist())
    )


def add_legend(ax: Axes, handles: Sequence[Any], names: Sequence[Any], **options: Any) -> None:
    legend_artist = ax.legend(handles, [" "] * len(names), frameon=False, fontsize=9, **options)
    legend_artist.get_title().set(**LITERAL_TEXT)
    for text, name in zip(legend_artist.get_texts(), names, strict=True):
        # Set after creation, since matplotlib omits legend labels that start with "_".
        text.set(text=str(name), **LITERAL_TEXT)


def get_legend_entries(grouping: Grouping, attribute: Any = None) -> list[tuple[Any, int]]:
    """Return (name, label) for each non-empty group; none if groups outnumber `PALETTE`."""
    prefix = attribute if isinstance(attribute, str) else "group"
    nonempty_labels = (
        np.flatnonzero(grouping.sizes).tolist() if len(grouping.names) <= len(PALETTE) else []
    )
    names = [grouping.names[label] for label in nonempty_labels]
    names = [f"{prefix} {name}".strip() if type(name) is int else name for name in names]
    special_entries = [("no group", NO_GROUP), ("several", MULTIPLE_GROUPS)]
    return [
        *zip(names, nonempty_labels, strict=True),
        *(entry for entry in special_entries if (grouping.labels == entry[1]).any()),
    ]


def add_marker_legend(ax: Axes, entries: Sequence[tuple[Any, str, str]], **options: Any) -> None:
    """Add a legend from (name, colour, shape) entries."""
    handles = [
        Line2D(
            [],
            [],
            ls="",
            marker=get_marker(shape)[0],
            ms=8 * get_marker(shape)[1],
            mfc=fill,
            mec=TEXT_COLOUR,
            mew=0.6,
        )
        for _, fill, shape in entries
    ]
    add_legend(ax, handles, [name for name, *_ in entries], handletextpad=0, **options)


def get_marker(shape: str) -> tuple[Any, float]:
    """Return a matplotlib marker, and the scale factor that undoes matplotlib's normalisation."""
    if not SHAPE_VERTICES[shape]:
        return "o", 1.0
    vertices = np.array([*SHAPE_VERTICES[shape], SHAPE_VERTICES[shape][0]]) * (1, -1)
    return Path(vertices, closed=True), float(np.abs(vertices).max())


def add_label(
    ax: Axes,
    name: Any,
    point: Any,
    offset: Any,
    font_size: float,
    max_length: int = 24,
    **properties: Any,
) -> None:
    """Draw `name` at `offset`, in points, from `point`, in data coordinates."""
    transform = offset_copy(
        ax.transData, ax.get_figure(root=True), offset[0], offset[1], units="points"
    )
    properties = {
        "ha": "center",
        "va": "center",
        "color": TEXT_COLOUR,
        "zorder": 4,
        **LITERAL_TEXT,
        **properties,
    }
    ax.text(
        point[0],
        point[1],
        truncate_label(name, max_length),
        transform=transform,
        fontsize=font_size,
        **properties,
    )


def get_size_in_points(ax: Axes) -> np.ndarray:
    return np.array([ax.bbox.width, ax.bbox.height]) * 72 / ax.figure.dpi


def estimate_text_width(name: Any, font_size: float, max_length: int = 24) -> float:
    """Estimate the width of `name` in points, without the cost of text layout."""
    widths = (
        GLYPH_WIDTHS.get(character, 0.72 if character.isupper() else 0.62)
        for character in truncate_label(name, max_length)
    )
    return font_size * sum(widths)


def truncate_label(name: Any, max_length: int = 24) -> str:
    text = " ".join(str(name).split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_bar_labels(values: np.ndarray) -> list[str]:
    """Format `values` with two decimals, or with enough for two significant digits of the largest."""
    max_magnitude = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    decimals = max(2, 1 - int(np.floor(np.log10(max_magnitude))))
    return [f"{round(value, decimals):z.10g}" for value in values.tolist()]
