"""Explorers of Freeman's transitivity models for valued ties."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import choice, slider, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.core import Network
from netlab.network.transform import dichotomize
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.results.dendrogram import Dendrogram
from netlab.results.display import format_count, format_names, format_value
from netlab.subgroups.cohesive.freeman import (
    MODELS,
    forbidden_triads,
    freeman_groups,
    transitivity_levels,
)

MAX_LEVELS = 25
MAX_HIGHLIGHTED_TRIADS = 6
MAX_LISTED_TRIADS = 3


@public
def threshold(G: GraphLike, start: float | None = None, *, pos: Positions = None) -> Explorer:
    """Vary the threshold for a strong tie, and see Freeman's groups and the forbidden triads.

    Parameters
    ----------
    start
        The initial threshold.

    Returns
    -------
    Explorer
        Its `result` is the groups.

    Examples
    --------
    >>> women = nl.project(nl.datasets.old_south())
    >>> nl.explore.threshold(women, 4).caption
    "24 strong ties in 2 groups. No forbidden triads: Granovetter's model holds."

    References
    ----------
    See lesson 02.
    """
    G = validate_explorer_input(G, "threshold", pos, directed=False)
    levels = transitivity_levels(G.network)

    def draw_scene(scene: Scene, level: float, model: str, mark: bool) -> tuple[str, TracedValue]:
        groups = trace_call(freeman_groups, G, model, level=level)
        triads = forbidden_triads(G.network, level, model)
        highlighted_triads = (
            triads.itertuples() if mark and len(triads) <= MAX_HIGHLIGHTED_TRIADS else []
        )
        group_summary = format_count(len(groups.value), "group")
        network_panel, chart_panel = scene.split_panels(7, 3)
        G.diagram.draw_network(
            network_panel,
            groups.value,
            ties=dichotomize(G.network, level),
            legend=True,
            dashed=zip(triads["one"], triads["other"], strict=True) if mark else (),
            highlight=[
                (endpoint, triad.middle)
                for triad in highlighted_triads
                for endpoint in (triad.one, triad.other)
            ],
            title=f"Ties of {format_value(level)} or more: {group_summary}",
        )
        triad_counts = levels[model].rename("count").rename_axis("threshold")
        chart = draw_curve(
            chart_panel, triad_counts, level, "Forbidden triads", y=[0, 1.08 * triad_counts.max()]
        )
        chart.add_text(level, len(triads), [f"{len(triads):,}"], dy=-11)
        tie_summary = f"{format_count(levels.at[level, 'ties'], 'strong tie')} in {group_summary}."
        return f"{tie_summary} {_format_model_check(triads, model, triad_counts, mark)}", groups

    controls = {
        "level": slider("Threshold", _select_levels(G.network), start),
        "model": choice("Model", {name.capitalize(): name for name in MODELS}),
        "mark": switch("Mark forbidden triads", True),
    }
    return SceneExplorer("tie threshold", draw_scene, controls, (9, 4.4))


def _format_model_check(
    triads: pd.DataFrame, model: str, triad_counts: pd.Series, is_marked: bool
) -> str:
    """Return a caption that lists the forbidden triads, or states whether `model` holds."""
    if len(triads):
        examples = triads.head(MAX_LISTED_TRIADS).itertuples()
        paths = format_names([f"{triad.one}–{triad.middle}–{triad.other}" for triad in examples])
        separator = ":" if len(triads) <= MAX_LISTED_TRIADS else ", such as"
        caption = f"{format_count(len(triads), 'forbidden triad')}{separator} {paths}."
        if is_marked:
            caption += " A dashed line marks each missing tie that the model requires."
        return caption
    if model == "winship" and triad_counts.any():
        return (
            "No forbidden triads at this level. Winship's model fails all the same, "
            "since it allows none at any level."
        )
    return f"No forbidden triads: {model.capitalize()}'s model holds."


@public
def nested_levels(G: GraphLike, start: float | None = None, *, pos: Positions = None) -> Explorer:
    """Raise the tie threshold, and see the nested groups of Winship's model.

    Parameters
    ----------
    start
        The initial level.

    Returns
    -------
    Explorer
        Its `result` is the groups.

    Examples
    --------
    >>> nl.explore.nested_levels(nl.project(nl.datasets.old_south()), 5).caption
    'At 5 or more: 2 groups, of sizes 4, 3. Every group is a clique.'

    References
    ----------
    See lesson 02.
    """
    G = validate_explorer_input(G, "nested levels", pos, directed=False)
    network = G.network
    levels = _select_levels(G.network)
    # In single-linkage order, each group at each level is a contiguous range of rows.
    distances = squareform(max(levels) - network.to_dense(), checks=False)
    order = Dendrogram(network.actors, hierarchy.single(distances), "Single").leaves()
    row_indices = np.argsort(order)
    covers = [trace_call(freeman_groups, G, "winship", level=level) for level in levels]
    # A group keeps the colour of its first member, so that colours are stable across levels.
    first_members = list(
        dict.fromkeys(members[0] for cover in covers for members in cover.value.member_indices)
    )
    colour_by_actor = dict(
        zip(first_members, style.get_group_colours(len(first_members)), strict=True)
    )

    def draw_scene(scene: Scene, level: float) -> tuple[str, TracedValue]:
        level_index = levels.index(level)
        network_panel, chart_panel = scene.split_panels(3, 2)
        groups = covers[level_index].value
        strong_ties = dichotomize(network, level)
        colours = {
            network.actors[index]: colour_by_actor[group[0]]
            for group in groups.member_indices
            for index in group
        }
        G.diagram.draw_network(
            network_panel,
            ties=strong_ties,
            colours=colours,
            title=f"Ties of {format_value(level)} or more",
        )
        names = network.get_actor_names(order)
        chart = Chart(
            chart_panel,
            Scale(names=list(map(format_value, levels))),
            Scale(names=names),
            "Groups at each level",
            "least strength",
        )
        chart.set_row_actors(names)
        for column, cover in enumerate(covers[: level_index + 1]):
            rows = [row_indices[list(members)] for members in cover.value.member_indices]
            fills = [
                colour_by_actor[members[0]] if column == level_index else style.GRID_COLOUR
                for members in cover.value.member_indices
            ]
            tops = [group_rows.min() - 0.38 for group_rows in rows]
            bottoms = [group_rows.max() + 0.38 for group_rows in rows]
            chart.add_boxes(column - 0.4, column + 0.4, tops, bottoms, fill=fills)
        is_all_cliques = strong_ties.size() == sum(size * (size - 1) // 2 for size in groups.sizes)
        caption = f"At {format_value(level)} or more: {format_group_sizes(groups.sizes)}. "
        caption += "Every group is a clique." if is_all_cliques else "Not every group is a clique."
        return caption, covers[level_index]

    return SceneExplorer(
        "nested levels", draw_scene, {"level": slider("Level", levels, start, play=True)}
    )


def _select_levels(network: Network) -> list[float]:
    """Return the unique tie values, subsampled to at most MAX_LEVELS."""
    levels = transitivity_levels(network).index.tolist()
    if not levels:
        raise NetlabError("`G` must have at least 1 tie to choose a threshold from, got 0.")
    return [
        levels[index]
        for index in np.unique(np.linspace(0, len(levels) - 1, MAX_LEVELS).round().astype(int))
    ]
