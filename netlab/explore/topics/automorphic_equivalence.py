"""Explorers of approximate automorphic equivalence."""

from functools import cache

import numpy as np
import pandas as pd

from netlab.clustering.cluster import LINKAGES, cluster
from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.validation import GraphLike
from netlab.plot.dendrogram_plot import draw_dendrogram
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.positions.automorphic_search import DISPERSION_CRITERIA, automorphic_search
from netlab.positions.maxsim import maxsim


@public
def automorphic(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Vary the number of classes in a search for approximate automorphic equivalence, with a scree plot.

    Parameters
    ----------
    k
        The initial number of classes.

    Returns
    -------
    Explorer
        Its `result` is the classes.

    Examples
    --------
    >>> nl.explore.automorphic(nl.datasets.knoke(), 3).caption
    '3 classes, of sizes 8, 1, 1. Badness of fit: 4.05.'

    References
    ----------
    See lesson 11.
    """
    G = validate_explorer_input(G, "automorphic search", pos, negative=True)
    group_counts = G.get_group_counts(1, 6)

    @cache
    def search_partitions(criterion: str) -> dict[int, TracedValue]:
        return {
            k: trace_call(automorphic_search, G, k, criterion=criterion, seed=1)
            for k in group_counts
        }

    def draw_scene(scene: Scene, k: int, criterion: str) -> tuple[str, TracedValue]:
        partition = search_partitions(criterion)[k]
        network_panel, chart_panel = scene.split_panels(3, 2)
        G.diagram.draw_network(network_panel, partition.value, title="Nearly automorphic classes")
        scree = pd.Series(
            {k: candidate.value.score for k, candidate in search_partitions(criterion).items()},
            name="badness of fit",
        )
        draw_curve(chart_panel, scree.rename_axis("classes"), k, "Scree plot")
        sizes = format_group_sizes(partition.value.sizes, "class")
        return f"{sizes}. Badness of fit: {partition.value.score:.2f}.", partition

    controls = {
        "k": slider("Classes", group_counts, k),
        "criterion": choice("Add up each", list(DISPERSION_CRITERIA)),
    }
    return SceneExplorer("automorphic search", draw_scene, controls)


@public
def maxsim_cut(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Cut the dendrogram of MaxSim distances into a chosen number of classes.

    Parameters
    ----------
    k
        The initial number of classes.

    Returns
    -------
    Explorer
        Its `result` is the classes.

    Examples
    --------
    >>> nl.explore.maxsim_cut(nl.datasets.line(), 4).caption
    '4 classes, of sizes 2, 2, 2, 1. The largest distance inside a class is 0.00.'

    References
    ----------
    See lesson 11.
    """
    G = validate_explorer_input(G, "MaxSim", pos, negative=True)
    distances = trace_call(maxsim, G)

    def draw_scene(scene: Scene, k: int, method: str) -> tuple[str, TracedValue]:
        partition = trace_call(cluster, distances, method).call_method("cut", k)
        network_panel, chart_panel = scene.split_panels(3, 2)
        classes = partition.value
        G.diagram.draw_network(network_panel, classes, title="Classes by MaxSim")
        draw_dendrogram(chart_panel, classes, "Where the tree is cut")
        is_same_class = np.equal.outer(classes.codes, classes.codes)
        max_distance = distances.value.to_numpy()[is_same_class].max()
        sizes = format_group_sizes(classes.sizes, "class")
        return f"{sizes}. The largest distance inside a class is {max_distance:.2f}.", partition

    controls = {
        "k": slider("Classes", G.get_group_counts(1), k),
        "method": choice("Linkage", LINKAGES),
    }
    return SceneExplorer("MaxSim cut", draw_scene, controls)
