"""Sociograms (node-link diagrams) and their layouts."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from netlab.docstrings import public
from netlab.network.core import Actor
from netlab.network.groups import Groups
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.figure import resolve_axes
from netlab.plot.interactive import RenderedScene, register_scene
from netlab.plot.node_layout import Positions, as_drawable_network, compute_layout
from netlab.plot.scene.matplotlib_renderer import make_axes_panel, render_layers
from netlab.plot.scene.node_link import ActorPairs, NodeLinkDiagram
from netlab.plot.scene.node_style import NodeStyle, Sizes
from netlab.randomness import Seed
from netlab.validation import validate_choice

MAX_SINGLE_ROW_LEGEND_ENTRIES = 5


@public
def layout(
    G: GraphLike, method: str = "distance", *, seed: Seed = 0
) -> dict[Actor, tuple[float, float]]:
    """Compute a position for each actor, to pass as `pos=` so that several plots are comparable.

    Parameters
    ----------
    method
        "distance" minimises the stress between drawn distances and path lengths, with strong ties
        shorter; above 400 actors it falls back to "spring" (Fruchterman-Reingold). "layers" puts
        senders above receivers, or one mode above the other. The others are "circle" and "random".

    Returns
    -------
    dict
        Each actor's x and y.

    Examples
    --------
    >>> sorted(nl.plot.layout(nl.datasets.line(3)))
    ['A', 'B', 'C']

    References
    ----------
    See lesson 01.
    """
    drawable = as_drawable_network(G)
    points = compute_layout(drawable, method, seed).tolist()
    return {actor: (x, y) for actor, (x, y) in zip(drawable.actors, points, strict=True)}


@public
def network(
    G: GraphLike,
    groups: Groups | None = None,
    *,
    ax: Axes | None = None,
    pos: Positions = None,
    title: str | None = None,
    size: Sizes = None,
    shape: Groups | None = None,
    colours: Mapping[Any, str] | None = None,
    greyscale: bool = False,
    labels: bool | None = None,
    legend: bool = True,
    highlight: ActorPairs = (),
    dashed: ActorPairs = (),
    to_scale: bool = False,
    loops: bool = False,
) -> Axes:
    """Draw a sociogram: actors as nodes, and ties as lines, thicker if stronger and orange if negative.

    Parameters
    ----------
    groups
        What colours the actors: an attribute's name, a mapping, or a list of sets. An actor in no
        group is white, and one in several is black.
    size
        What sets the nodes' areas: an attribute's name, or numbers by actor.
    shape
        A second attribute, or other groups, to show by up to eight shapes. Without it, the second
        mode of two-mode data is square.
    colours
        A colour for each actor, instead of `groups`.
    greyscale
        Whether to draw for print, in greys. More than three groups then differ in shape too, and
        negative ties are dashed.
    labels
        Whether to show the names. By default they show for up to 60 actors.
    legend
        Whether to show the legend of colours and shapes. It also names the attribute in `size`.
    highlight
        Pairs to mark with a strong line, whether or not they are tied.
    dashed
        Pairs to mark with a dashed line.
    to_scale
        Whether to preserve the aspect ratio of `pos`, as coordinates from `mds` require.
    loops
        Whether to draw a loop on each actor who is tied to itself.

    Returns
    -------
    Axes
        Its coordinates are those of `pos`.

    Examples
    --------
    >>> ax = nl.plot.network(nl.datasets.blue_eye_hip(), "style", shape="eyes", title="Friends")

    References
    ----------
    See lesson 00.
    """
    validate_choice("loops", loops, [False, True])
    validate_choice("greyscale", greyscale, [False, True])
    diagram = NodeLinkDiagram(G, pos, to_scale)
    node_style = NodeStyle.from_network(diagram.network, groups, colours, shape, greyscale)
    ax = resolve_axes(ax, (7.2, 4.8))
    ax.set_axis_off()
    style.set_title(ax, title)
    if not len(diagram.network):
        return ax
    if legend and node_style.legend_entries:
        column_count = MAX_SINGLE_ROW_LEGEND_ENTRIES
        if len(node_style.legend_entries) > column_count:
            column_count = -(-len(node_style.legend_entries) // 2)
        legend_position = {"loc": "upper center", "bbox_to_anchor": (0.5, 0.0), "borderaxespad": 0}
        size_caption = f"Larger dots are higher on {size}" if isinstance(size, str) else None
        style.add_marker_legend(
            ax,
            node_style.legend_entries,
            ncols=column_count,
            columnspacing=0.8,
            title=size_caption,
            title_fontsize=9,
            **legend_position,
        )
    panel = make_axes_panel(ax)
    node_layer = diagram.add_marks(
        panel,
        diagram.network,
        node_style,
        size=size,
        labels=labels,
        highlight=highlight,
        dashed=dashed,
        loops=loops,
        greyscale=greyscale,
    )
    x_scale, x_offset, y_scale, y_offset = node_layer["transform"]
    to_data = Affine2D().translate(-x_offset, -y_offset).scale(1 / x_scale, 1 / y_scale)
    artists = render_layers(ax, panel.scene.layers, to_data)
    (left, top), (right, bottom) = to_data.transform([(0, 0), panel.box[2:]])
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect=-y_scale / x_scale)
    register_scene(ax, RenderedScene(panel.scene, to_data + ax.transData, artists))
    return ax
