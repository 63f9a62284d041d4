"""Heatmaps of adjacency matrices."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from netlab.docstrings import public
from netlab.network.groups import Groups
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.figure import resolve_axes
from netlab.plot.scene.heatmap import Heatmap
from netlab.plot.scene.matplotlib_renderer import make_axes_panel, render_layers


@public
def matrix(
    G: GraphLike,
    groups: Groups | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
    numbers: bool | None = None,
    labels: bool | None = None,
) -> Axes:
    """Draw the adjacency matrix as a heatmap. Rows are senders, and unknown pairs are grey.

    Parameters
    ----------
    G
        A network. Any other table of numbers, such as actors by events, is drawn as it is.
    groups
        Groups by which to sort the actors, with lines between the blocks.
    numbers
        Whether to print the values. By default small valued tables do, and larger ones get a
        colour bar.
    labels
        Whether to show the names. By default they show for up to 45 rows or columns.

    Returns
    -------
    Axes
        A cell's centre is at (column index, row index), from 0.

    Examples
    --------
    >>> ax = nl.plot.matrix(nl.datasets.blue_eye_hip(), "style")

    References
    ----------
    See lesson 00.
    """
    heatmap = Heatmap.from_network(G, groups, numbers=numbers, labels=labels)
    row_count, column_count = heatmap.cells.shape
    is_integer = (heatmap.finite_values == heatmap.finite_values.round()).all()
    side_inches = float(
        np.clip(2.2 + (0.17 if is_integer else 0.27) * max(row_count, column_count), 3.2, 5.8)
    )
    ax = resolve_axes(ax, (side_inches + 0.6, side_inches))
    ax.set_axis_off()
    style.set_title(ax, title)
    if heatmap.cells.size:
        panel = make_axes_panel(ax)
        box = heatmap.fit_box(panel.box)
        cell_layout = heatmap.add_marks(panel._replace(box=box))
        to_data = (
            Affine2D()
            .translate(-box.left, -box.top)
            .scale(1 / cell_layout.cell_width, 1 / cell_layout.cell_height)
        )
        render_layers(ax, panel.scene.layers, to_data.translate(-0.5, -0.5))
        ax.set(
            xlim=(-0.5, column_count - 0.5),
            ylim=(row_count - 0.5, -0.5),
            aspect=cell_layout.cell_height / cell_layout.cell_width,
        )
    return ax
