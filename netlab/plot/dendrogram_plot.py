"""Dendrogram plots."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit
from netlab.plot import style
from netlab.plot.figure import resolve_axes
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.core import Panel
from netlab.results.dendrogram import Dendrogram
from netlab.results.groups import Partition

MIN_FONT_SIZE = 5  # In points. Smaller leaf labels are omitted.


@public
def dendrogram(
    tree: Dendrogram | Partition,
    k: int | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Draw a dendrogram, with the actors on the left. `k` colours the groups of that cut.

    Parameters
    ----------
    tree
        A Dendrogram, or a Partition, which shows its own tree cut into its groups.
    k
        The number of groups to colour.

    Returns
    -------
    Axes
        The plot, with merge heights on the x axis.

    Examples
    --------
    >>> tree = nl.Dendrogram(("a", "b", "c"), [[0, 1, 1, 2], [2, 3, 4, 3]], "Example")
    >>> ax = nl.plot.dendrogram(tree, k=2)

    References
    ----------
    See lesson 04.
    """
    cut = None
    if isinstance(tree, Partition) and tree.tree is not None:
        cut = tree if k is None else None
        tree = tree.tree
    if not isinstance(tree, Dendrogram):
        raise NetlabError(
            "`tree` must be a Dendrogram, or a Partition that has one, from nl.cluster or a "
            f"hierarchical method. Got {type(tree).__name__} without a merge tree."
        )
    actor_count = len(tree.actors)
    check_limit(Operation.DENDROGRAM, Quantity.ACTORS, actor_count)
    ax = resolve_axes(ax, (6.4, float(np.clip(1.2 + 0.19 * actor_count, 2.8, 8))))
    style.format_axes(ax, title, tree.height_label)
    ax.spines["left"].set_visible(False)
    ax.yaxis.set_visible(False)
    if not actor_count:
        return ax
    tree_layout = DendrogramLayout.from_tree(tree, cut or tree.cut(1 if k is None else k))
    ax.add_collection(
        LineCollection(
            list(tree_layout.links), colors=tree_layout.colours[actor_count:], linewidths=1.5
        )
    )
    ax.set(xlim=(0, 1.04 * tree_layout.max_height), ylim=(actor_count - 0.4, -0.6))
    ax.xaxis.set_major_locator(style.make_tick_locator())
    if tree_layout.cut_height is not None:
        ax.axvline(
            tree_layout.cut_height, color=style.HIGHLIGHT_COLOUR, linestyle="--", linewidth=1
        )
    font_size = min(9.5, 0.95 * style.get_size_in_points(ax)[1] / actor_count)
    ax.scatter(
        [0] * actor_count,
        tree_layout.rows,
        s=min(font_size, 5) ** 2,
        c=tree_layout.colours[:actor_count],
        clip_on=False,
        zorder=3,
    )
    if font_size >= MIN_FONT_SIZE:
        for row, leaf in enumerate(np.argsort(tree_layout.rows)):
            style.add_label(ax, tree.actors[leaf], (0, row), (-5, 0), font_size, ha="right")
    return ax


def draw_dendrogram(
    panel: Panel, cut: Partition, title: str | None = None, merge_count: int | None = None
) -> None:
    """Draw the dendrogram of `cut` in a scene. `merges` limits it to that many first merges."""
    assert cut.tree is not None
    tree = cut.tree
    actor_count = len(cut.actors)
    tree_layout = DendrogramLayout.from_tree(tree, cut)
    merge_slice = slice(merge_count)
    leaves = [tree.actors[leaf] for leaf in np.argsort(tree_layout.rows)]
    chart = Chart(
        panel,
        Scale([0, tree_layout.max_height], pad=0.03),
        Scale(names=leaves),
        title,
        tree.height_label,
    )
    chart.set_row_actors(leaves)
    x, y = tree_layout.links[merge_slice].transpose(2, 0, 1)
    links = chart.add_segments(
        x, y, colour=tree_layout.colours[actor_count:][merge_slice], width=1.5
    )
    actor_ids = np.array(panel.scene.get_actor_ids(leaves))
    links["members"] = [
        actor_ids[first : last + 1] for first, last in tree_layout.spans[merge_slice]
    ]
    if tree_layout.cut_height is not None:
        chart.add_vline(tree_layout.cut_height, dashed=True)
    chart.add_points(
        0 * tree_layout.rows,
        tree_layout.rows,
        actors=tree.actors,
        fill=tree_layout.colours[:actor_count],
        r=2.5,
        edge=0,
    )


class DendrogramLayout(NamedTuple):
    """A dendrogram's geometry, in (height, row) coordinates. `colours` lists leaves, then merges."""

    rows: np.ndarray
    links: np.ndarray
    spans: list[tuple[int, int]]  # Each merge's first and last row.
    colours: list[str]
    max_height: float
    cut_height: float | None

    @classmethod
    def from_tree(cls, tree: Dendrogram, cut: Partition) -> DendrogramLayout:
        actor_count = len(tree.actors)
        palette = style.get_group_colours(len(cut.groups))
        labels = cut.codes.tolist()
        order = np.argsort(tree.leaves())
        rows = order.astype(float).tolist()
        heights = [0.0] * actor_count
        links = []
        spans = [(row, row) for row in order.tolist()]
        for (left, right), height in zip(
            tree.linkage[:, :2].astype(int), tree.linkage[:, 2], strict=True
        ):
            links.append(
                [
                    (heights[left], rows[left]),
                    (height, rows[left]),
                    (height, rows[right]),
                    (heights[right], rows[right]),
                ]
            )
            rows.append((rows[left] + rows[right]) / 2)
            heights.append(height)
            spans.append((min(spans[left] + spans[right]), max(spans[left] + spans[right])))
            labels.append(labels[left] if labels[left] == labels[right] else -1)
        colours = [
            palette[label] if 0 <= label < len(palette) else style.TIE_COLOUR for label in labels
        ]
        has_cut_height = 1 < len(cut) < actor_count and heights[-len(cut)] < heights[1 - len(cut)]
        cut_height = (heights[-len(cut)] + heights[1 - len(cut)]) / 2 if has_cut_height else None
        return cls(
            order,
            np.reshape(links, (-1, 4, 2)),
            spans[actor_count:],
            colours,
            max(heights) or 1,
            cut_height,
        )
