"""A zoomable node-link diagram of any network."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.controls import choice
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.traced_value import (
    TracedValue,
    format_source,
    include_dragged_positions,
    trace_variable,
)
from netlab.network.core import Network
from netlab.network.groups import Groups, as_grouping
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions, as_drawable_network
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.plot.scene.node_style import map_values_to_colours
from netlab.results.display import format_count


class _ZoomableExplorer(SceneExplorer):
    is_zoomable = True


@public
def network(G: GraphLike, groups: Groups | None = None, *, pos: Positions = None) -> Explorer:
    """Draw a network that you can hover over, drag, zoom, search, and colour and size by attribute.

    Parameters
    ----------
    groups
        The groups that initially colour the actors.

    Returns
    -------
    Explorer
        Its `result` is the actors' positions after any drags, to pass on as `pos=`. So is its
        `pos`.

    Examples
    --------
    >>> explorer = nl.explore.network(nl.datasets.florentine()).set(size="wealth")
    >>> ax = nl.plot.network(nl.datasets.florentine(), pos=explorer.pos)

    References
    ----------
    See docs/explorers.md.
    """
    variable_name = trace_variable(G, "G").source
    input_network = deepcopy(as_drawable_network(G))
    if not len(input_network):
        raise NetlabError("The network explorer requires `G` to have at least 1 actor, got 0.")
    diagram = NodeLinkDiagram(input_network, pos)
    adjacency = abs(input_network.ties).sign()
    layout_source = None
    if isinstance(pos, str | None):
        layout_source = (
            f"nl.plot.layout({variable_name}, {pos!r})"
            if pos
            else f"nl.plot.layout({variable_name})"
        )
    attributes = pd.DataFrame(
        [dict(data) for data in input_network.node_data], input_network.index
    )[input_network.attribute_names]
    degrees = (
        {"ties": adjacency.sum(axis=1)}
        if not input_network.directed
        else {"ties sent": adjacency.sum(axis=1), "ties received": adjacency.sum(axis=0)}
    )
    numeric_attributes = (
        pd.DataFrame(degrees, input_network.index)
        .astype(int)
        .assign(**attributes.select_dtypes("number").rename(columns=str))
    )
    colour_options = _build_colour_options(input_network, attributes, numeric_attributes, groups)
    initial_positions = dict(
        zip(input_network.actors, map(tuple, diagram.points.tolist()), strict=True)
    )

    def draw_scene(scene: Scene, colour: str, size: str | None) -> tuple[str, TracedValue]:
        sizes = (
            None
            if size is None
            else (numeric_attributes[size] - min(numeric_attributes[size].min(), 0)).fillna(0)
        )
        diagram.draw_network(
            scene.split_panels(1)[0], size=sizes, legend=True, **colour_options[colour]
        )
        for measure in degrees:
            scene.add_tooltip_field(measure, numeric_attributes[measure])
        assert scene.pos is not None
        positions = (
            TracedValue(format_source(scene.pos), scene.pos)
            if layout_source is None
            else include_dragged_positions(TracedValue(layout_source, initial_positions), scene.pos)
        )
        tie_count = len(input_network.to_edge_arrays()[0])
        caption = (
            f"{format_count(len(input_network), 'actor')} and {format_count(tie_count, 'tie')}."
        )
        if "colours" in colour_options[colour]:
            caption += f" Orange is low on {colour}, and blue is high."
        return f"{caption} Ctrl with the mouse wheel zooms.", positions

    initial_colour = groups if isinstance(groups, str) else None
    controls = {
        "colour": choice("Colour", list(colour_options), initial_colour),
        "size": choice(
            "Size", {"the same": None} | {column: column for column in numeric_attributes}
        ),
    }
    return _ZoomableExplorer("a network", draw_scene, controls, (9, 5.6))


def _build_colour_options(
    input_network: Network,
    attributes: pd.DataFrame,
    numeric_attributes: pd.DataFrame,
    groups: Groups | None,
) -> dict[str, dict[str, Any]]:
    """Return the keyword arguments of `NodeLinkDiagram.draw` for each option of the colour menu.

    A numeric attribute with more unique values than the palette has colours gets a continuous scale.
    """
    options: dict[str, dict[str, Any]] = {}
    if groups is not None:
        as_grouping(input_network, groups, partial=True)
        options[groups if isinstance(groups, str) else "the groups"] = {"groups": deepcopy(groups)}
    options["none"] = {}
    for name, column in attributes.items():
        if (
            isinstance(name, str)
            and column.map(np.isscalar).all()
            and (name not in numeric_attributes or column.nunique() <= len(style.PALETTE))
        ):
            options.setdefault(name, {"groups": name})
    return options | {
        name: {"colours": map_values_to_colours(numeric_attributes[name])}
        for name in numeric_attributes
        if name not in options
    }
