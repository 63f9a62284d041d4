"""Explorers of approximate structural equivalence."""

from functools import cache

import networkx as nx
import pandas as pd

from netlab.clustering.cluster import cluster
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_relations
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.relations import Relations
from netlab.plot import style
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.positions.blockmodel import blockmodel
from netlab.positions.concor import concor
from netlab.positions.profile_distance import MEASURES, profile_distance
from netlab.results.display import format_count, format_names

MAX_ANNOTATED_ACTORS = 10


@public
def concor_steps(G: Relations) -> Explorer:
    """Step through CONCOR's iterated correlation matrices.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.

    Returns
    -------
    Explorer
        Its `result` is the correlations at this iteration.

    Examples
    --------
    >>> nl.explore.concor_steps(nl.datasets.knoke()).caption[:12]
    'Iteration 1:'

    References
    ----------
    See lesson 10.
    """
    split = trace_call(concor, validate_explorer_relations(G, "CONCOR", negative=True)[0], 1)
    partition = split.value
    correlation_history = split.get_attribute("details")["iterations"]
    if not correlation_history.value:
        raise NetlabError("`G` must have at least 1 tie for CONCOR to correlate, got 0.")
    order = [
        actor
        for actor in partition.labels.sort_values(kind="stable").index
        if actor in correlation_history.value[0].index
    ]
    iterations = pd.RangeIndex(1, len(correlation_history.value) + 1, name="iteration")
    mean_abs_correlation = pd.Series(
        [correlations.abs().mean(axis=None) for correlations in correlation_history.value],
        iterations,
        name="mean size of a correlation",
    )

    def draw_scene(scene: Scene, iteration: int) -> tuple[str, TracedValue]:
        current_correlations = correlation_history[iteration - 1]
        matrix_panel, chart_panel = scene.split_panels(3, 2)
        cells = current_correlations.value.reindex(index=order, columns=order).to_numpy(float)
        Heatmap(
            cells, order, order, (True, True), numbers=len(order) <= MAX_ANNOTATED_ACTORS, vmax=1
        ).draw_matrix(matrix_panel, "Blue is positive, orange negative")
        draw_curve(chart_panel, mean_abs_correlation, iteration, "Toward ±1", show_future=False)
        caption = f"Iteration {iteration}: the correlations run from {cells.min():.2f} to 1."
        block_names = "; ".join(
            format_names([actor for actor in order if actor in block], 12) for block in partition
        )
        if iteration == len(iterations):
            caption += f" The split: {block_names}."
        return caption, current_correlations

    return SceneExplorer(
        "CONCOR by iteration",
        draw_scene,
        {"iteration": slider("Iteration", iterations, play=True)},
        (9, 4.4),
    )


@public
def class_count(G: Relations, k: int = 2) -> Explorer:
    """Vary the number of structural equivalence classes and the density cut-off of the blockmodel.

    Parameters
    ----------
    G
        A network, or a list or dict of relations. The classes come from all of them.
    k
        The initial number of classes.

    Returns
    -------
    Explorer
        Its `result` is the blockmodel.

    Examples
    --------
    >>> nl.explore.class_count(nl.datasets.knoke()).caption[:10]
    '2 classes,'

    References
    ----------
    See lesson 10.
    """
    all_relations, relations = validate_explorer_relations(G, "positions")
    first_relation = next(iter(relations.values()))
    build_tree = cache(
        lambda measure: trace_call(cluster, trace_call(profile_distance, all_relations, measure))
    )

    def draw_scene(
        scene: Scene, k: int, measure: str, cutoff: float, relation: str = ""
    ) -> tuple[str, TracedValue]:
        classes = build_tree(measure).call_method("cut", k)
        selected_relation = relations.get(relation, first_relation)
        cutoff_options = (
            {"cutoff": cutoff * selected_relation.network.max_abs_weight} if cutoff else {}
        )
        traced_model = trace_call(blockmodel, selected_relation, classes, **cutoff_options)
        matrix_panel, density_panel, image_panel = scene.split_panels(4, 3, 2.6)
        model = traced_model.value
        reduced_graph = traced_model.value.reduced_graph
        Heatmap.from_network(selected_relation.network, classes.value, numbers=False).draw_matrix(
            matrix_panel, "Sorted by class"
        )
        Heatmap.from_network(model.density, numbers=True).draw_matrix(density_panel, "Densities")
        # The prefix prevents a class's index from colliding with an actor's name.
        names = {class_index: f"C{class_index}" for class_index in reduced_graph}
        colours = dict(zip(names.values(), style.get_group_colours(len(names)), strict=True))
        reduced_graph = nx.relabel_nodes(reduced_graph, names)
        nx.set_node_attributes(
            reduced_graph,
            {
                name: format_names(sorted(map(str, members)))
                for name, members in reduced_graph.nodes(data="members")
            },
            "members",
        )
        NodeLinkDiagram(reduced_graph, "circle").draw_network(
            image_panel, colours=colours, loops=True, title="Reduced graph"
        )
        caption = f"{format_group_sizes(classes.value.sizes, 'class')}. R² = {model.r_squared:.2f}."
        tie_summary = format_count(model.image.sum(axis=None), "tie")
        return (
            f"{caption} At a cut-off of {model.cutoff:.2f} the image has {tie_summary}.",
            traced_model,
        )

    cutoffs = {"mean": 0.0} | {
        f"{fraction * first_relation.network.max_abs_weight:g}": fraction
        for fraction in make_float_range(0.1, 1, 0.1)
    }
    controls = {
        "k": slider("Classes", first_relation.get_group_counts(1), k),
        "cutoff": slider("Cut-off", cutoffs),
        "measure": choice("Measure", MEASURES),
    }
    if len(relations) > 1:
        controls["relation"] = choice("Show", list(relations))
    return SceneExplorer("classes and image", draw_scene, controls, (9.4, 3.7))
