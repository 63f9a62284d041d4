"""Node styles: each actor's colour, shape and size."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from netlab.errors import NetlabError
from netlab.network.core import Network
from netlab.network.groups import NO_GROUP, Groups, as_grouping
from netlab.network.join import join_by_actor
from netlab.plot import style
from netlab.validation import validate_type

type Sizes = str | Mapping[Any, float] | pd.Series | None
SECOND_MODE_COLOUR = "#f6d58f"
FIRST_MODE_GREY = "#c8c8c8"
MAX_DISTINCT_GREYS = 3  # With more groups, greyscale figures vary the shape too, if it is unused.
MAX_GREYS = 5  # More shades than this are indistinguishable.


class NodeStyle(NamedTuple):
    """Each actor's fill colour and shape, and the legend's (name, colour, shape) entries."""

    fills: list[str]
    shapes: list[str]
    legend_entries: list[tuple[Any, str, str]]

    @classmethod
    def from_network(
        cls,
        network: Network,
        groups: Groups | None = None,
        colours: Mapping[Any, str] | None = None,
        shape: Groups | None = None,
        greyscale: bool = False,
    ) -> NodeStyle:
        validate_type("colours", colours, Mapping | pd.Series | None, "a dict from actor to colour")
        is_second_mode = (
            np.zeros(len(network), bool)
            if network.declared_modes is None
            else network.declared_modes == 1
        )
        mode_colours = (
            ("#ffffff", FIRST_MODE_GREY) if greyscale else (SECOND_MODE_COLOUR, style.LIGHT_BLUE)
        )
        fills = np.where(is_second_mode, *mode_colours).tolist()
        shapes = np.where(is_second_mode, "square", "circle").tolist()
        legend_entries = []
        if colours is not None:
            fills = [
                _to_hex_colour("#ffffff" if colour is None else colour, greyscale)
                for colour in join_by_actor("colours", colours, network.actors)
            ]
        elif groups is not None:
            grouping = as_grouping(network, groups, partial=True)
            group_count = len(grouping.names)
            labels = grouping.labels.tolist()
            fill_by_label = style.get_colours_by_label(group_count)
            shape_by_label = {}
            if greyscale:
                use_shapes = (
                    group_count > MAX_DISTINCT_GREYS and shape is None and not is_second_mode.any()
                )
                fill_by_label |= _assign_greys(
                    group_count,
                    MAX_DISTINCT_GREYS if use_shapes else group_count,
                    NO_GROUP not in labels,
                )
                if use_shapes:
                    shape_by_label = {
                        label: style.SHAPES[label % len(style.SHAPES)]
                        for label in range(group_count)
                    }
                    shapes = [shape_by_label.get(label, "circle") for label in labels]
            fills = [fill_by_label[label] for label in labels]
            legend_entries = [
                (name, fill_by_label[label], shape_by_label.get(label, "circle"))
                for name, label in style.get_legend_entries(grouping, groups)
            ]
        if shape is not None:
            # Colour entries in the legend are circles, so the circle is then the last shape assigned.
            available_shapes = (
                [*style.SHAPES[1:], style.SHAPES[0]] if legend_entries else style.SHAPES
            )
            shapes, shape_entries = _assign_shapes(network, shape, available_shapes)
            legend_entries = (
                _prefix_legend_entries(groups, legend_entries)
                + _prefix_legend_entries(shape, shape_entries)
                if legend_entries
                else shape_entries
            )
        return cls(fills, shapes, legend_entries)


def _assign_shapes(
    network: Network, shape: Groups, available_shapes: list[str]
) -> tuple[list[str], list[tuple[Any, str, str]]]:
    grouping = as_grouping(network, shape, partial=True, name="shape")
    legend_entries = style.get_legend_entries(grouping, shape)
    if not 0 < len(legend_entries) <= len(style.SHAPES):
        raise NetlabError(
            f"`shape` must have 1 to {len(style.SHAPES)} categories, got {len(grouping.names)}. "
            "Pass it as `groups` to show it by colour."
        )
    shape_by_label = {
        label: shape_name
        for (_, label), shape_name in zip(legend_entries, available_shapes, strict=False)
    }
    return [shape_by_label[label] for label in grouping.labels.tolist()], [
        (name, "#ffffff", shape_by_label[label]) for name, label in legend_entries
    ]


def _prefix_legend_entries(
    attribute: Any, legend_entries: list[tuple[Any, str, str]]
) -> list[tuple[Any, str, str]]:
    """Prefix each entry's name with `attribute`, for a legend that covers two attributes."""
    if not isinstance(attribute, str):
        return legend_entries
    return [
        (name if str(name).startswith(attribute) else f"{attribute}: {name}", colour, shape)
        for name, colour, shape in legend_entries
    ]


def _assign_greys(group_count: int, shade_count: int, include_white: bool) -> dict[int, str]:
    """Map group labels to greys. Without `include_white`, white is reserved for `NO_GROUP`."""
    if shade_count > MAX_GREYS:
        raise NetlabError(
            f"With greyscale=True and shapes already in use, `groups` must have at most "
            f"{MAX_GREYS} groups, got {group_count}. Merge some groups, or pass greyscale=False."
        )
    levels = np.linspace(1 if include_white else 0.8, 0.2, max(shade_count, 2))
    return {label: to_hex(str(levels[label % len(levels)])) for label in range(group_count)}


def _to_hex_colour(colour: Any, greyscale: bool) -> str:
    try:
        hex_colour = to_hex(colour)
    except ValueError:
        raise NetlabError(
            f"`colours` must contain valid colours, got {colour!r}. Use a name such as 'red', or a "
            "hex code such as '#0072b2'."
        ) from None
    return to_hex(str(compute_luma(hex_colour))) if greyscale else hex_colour


def compute_luma(colour: str) -> float:
    return float(np.array(list(bytes.fromhex(colour[1:]))) @ (0.3, 0.59, 0.11) / 255.1)


def map_values_to_colours(values: pd.Series) -> dict[Any, str]:
    """Map each actor's value to a diverging colour: orange below the mean, and blue above it."""
    levels = 0.5 + 0.6 * (values - values.mean()) / (values.max() - values.min() or 1)
    shades = style.DIVERGING_COLOURMAP.with_extremes(bad=style.MISSING_COLOUR)(
        levels.to_numpy(float)
    )
    return dict(zip(values.index, map(to_hex, shades), strict=True))


def compute_relative_radii(network: Network, size: Sizes) -> np.ndarray:
    if size is None:
        return np.ones(len(network))
    if not isinstance(size, str | Mapping | pd.Series):
        raise NetlabError(
            f"`size` must be an attribute name or a mapping from actor to number, got {size!r}."
        )
    actor_values = (
        network.get_attribute(size)
        if isinstance(size, str)
        else join_by_actor("size", size, network.actors)
    )
    values = pd.to_numeric(pd.Series(actor_values), errors="coerce").to_numpy(float)
    is_invalid = ~(np.isfinite(values) & (values >= 0))
    if is_invalid.any():
        index = int(is_invalid.argmax())
        raise NetlabError(
            f"`size` must be a non-negative number for each actor, got {actor_values[index]!r} for "
            f"{network.actors[index]!r}."
        )
    return np.sqrt(0.2 + 5 * values / (values.max() or 1))
