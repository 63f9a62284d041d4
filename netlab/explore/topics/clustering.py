"""Explorers of hierarchical clustering, of a network's geodesic distances or of `points=`."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from netlab.clustering.cluster import LINKAGES, cluster
from netlab.descriptive.geodesics import geodesics
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.captions import format_partition
from netlab.explore.controls import Control, choice, slider, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call, trace_variable
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.validation import GraphLike, as_table
from netlab.plot import style
from netlab.plot.dendrogram_plot import draw_dendrogram
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.core import Panel, Scene
from netlab.results.dendrogram import Dendrogram
from netlab.results.display import format_names
from netlab.results.groups import Partition

MAX_CLUSTERS = 8
MAX_LABELLED_POINTS = 30
MAX_TOOLTIP_COLUMNS = 6


@public
def merging(
    G: GraphLike | None = None,
    *,
    points: Any = None,
    method: str = "centroid",
    pos: Positions = None,
) -> Explorer:
    """Step through agglomerative clustering, one merge at a time, beside its dendrogram.

    Parameters
    ----------
    points
        Instead of a network, a table with a row for each actor.
    method
        The initial linkage.

    Returns
    -------
    Explorer
        Its `result` is the clusters that are left.

    Examples
    --------
    >>> nl.explore.merging(nl.datasets.line(3)).set(step=1).caption
    'Step 1 joins B with C, at distance 1.00.'

    References
    ----------
    See lesson 04.
    """
    build_tree, draw_clusters = _prepare_clustering(G, points, pos)
    actor_count = len(build_tree(method).value.actors)

    def draw_scene(scene: Scene, step: int, method: str) -> tuple[str, TracedValue]:
        clusters = _drop_components(build_tree(method)).call_method("cut", actor_count - step)
        network_panel, chart_panel = scene.split_panels(3, 2)
        draw_clusters(network_panel, clusters.value, f"Clusters left: {len(clusters.value)}")
        draw_dendrogram(chart_panel, clusters.value, "The tree so far", merge_count=step)
        if not step:
            return "Each is a cluster of one.", clusters
        tree = build_tree(method).value
        *children, height, _ = tree.linkage[step - 1]
        merged_names = (
            format_names([tree.actors[index] for index in sorted(tree.leaves(int(node)))], 8)
            for node in children
        )
        template = "Step {} joins {} with {}, at distance {:.2f}."
        return template.format(step, *merged_names, height), clusters

    controls = {
        "step": slider("Step", range(actor_count), play=True),
        "method": choice("Linkage", LINKAGES, method),
    }
    return SceneExplorer("merge step by step", draw_scene, controls)


def _drop_components(tree: TracedValue) -> TracedValue:
    """Return `tree` without its `components`, so that `cut` counts an isolate as a cluster."""
    if tree.value.components is None:
        return tree
    return trace_call(
        Dendrogram, tree.get_attribute("actors"), tree.get_attribute("linkage"), tree.value.method
    )


@public
def tree_cut(
    G: GraphLike | None = None, k: int = 2, *, points: Any = None, pos: Positions = None
) -> Explorer:
    """Cut a dendrogram, with a choice of linkage, standardisation and number of clusters.

    Parameters
    ----------
    k
        The initial number of clusters.
    points
        Instead of a network, a table with a row for each actor.

    Returns
    -------
    Explorer
        Its `result` is the clusters.

    Examples
    --------
    >>> nl.explore.tree_cut(nl.datasets.blue_eye_hip(), 3).caption
    '3 clusters, of sizes 5, 4, 6.'

    References
    ----------
    See lesson 04.
    """
    build_tree, draw_clusters = _prepare_clustering(G, points, pos)

    def draw_scene(
        scene: Scene, k: int, method: str, **scaling_options: bool
    ) -> tuple[str, TracedValue]:
        clusters = build_tree(method, **scaling_options).call_method("cut", k)
        network_panel, chart_panel = scene.split_panels(3, 2)
        draw_clusters(network_panel, clusters.value, clusters.value.method)
        draw_dendrogram(chart_panel, clusters.value, "Where the tree is cut")
        return format_partition(clusters.value, "cluster"), clusters

    max_count = min(len(build_tree("ward").value.actors), MAX_CLUSTERS)
    controls: dict[str, Control] = {
        "k": slider("Clusters", range(1, max_count + 1), k),
        "method": choice("Linkage", LINKAGES),
    }
    if G is None:
        controls["standardize"] = switch("Standardize")
    return SceneExplorer("cut a tree", draw_scene, controls)


def _prepare_clustering(
    G: GraphLike | None, points: Any, pos: Positions
) -> tuple[Callable[..., TracedValue], Callable[[Panel, Partition, str], None]]:
    """Validate `G` or `points`. Return a function that clusters it, and one that draws clusters."""
    if (G is None) == (points is None):
        received = "neither" if G is None else "both"
        raise NetlabError(
            f"Pass exactly one of `G` (a network) and `points` (a table), got {received}."
        )
    if G is not None:
        network = validate_explorer_input(G, "clustering", pos, directed=False)
        return (
            cache(partial(trace_call, cluster, trace_call(geodesics, network))),
            lambda panel, groups, title: network.diagram.draw_network(panel, groups, title=title),
        )
    table = TracedValue(trace_variable(points, "points").source, as_table(points).copy())
    check_limit(Operation.EXPLORER, Quantity.ACTORS, len(table.value))
    if min(table.value.shape) < 2:
        raise NetlabError(
            f"`points` must have at least 2 rows and 2 columns, got shape {table.value.shape}."
        )
    return (
        cache(
            lambda method, **scaling_options: trace_call(
                cluster, points=table, method=method, **scaling_options
            )
        ),
        partial(_draw_points, table.value),
    )


def _draw_points(table: pd.DataFrame, panel: Panel, groups: Partition, title: str) -> None:
    """Draw a scatter plot of the first two columns, with a line from each point to its centroid."""
    points = table.iloc[:, :2].astype(float)
    x, y = np.stack([points, points.groupby(groups.codes).transform("mean")]).T
    chart = Chart(panel, Scale(x, pad=0.1), Scale(y, pad=0.1), title, *table.columns[:2])
    chart.add_segments(x, y, width=0.8)
    fills = np.array(style.get_group_colours(len(groups)))[groups.codes]
    chart.add_points(
        x[:, 0],
        y[:, 0],
        actors=groups.actors,
        labels=len(table) <= MAX_LABELLED_POINTS,
        fill=fills,
        r=4,
    )
    for name, column in table.iloc[:, :MAX_TOOLTIP_COLUMNS].items():
        panel.scene.add_tooltip_field(name, column)
