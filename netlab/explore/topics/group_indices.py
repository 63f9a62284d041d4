"""Explorers of the segregation index, the odds ratio and modularity."""

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.explore.controls import EditList, make_float_range, make_group_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, format_source, trace_call
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.subgroups.indices.mixing_matrix import mixing_matrix
from netlab.subgroups.planted_groups import planted_groups
from netlab.validation import validate_choice

MAX_ANNOTATED_GROUPS = 8


@public
def groupness(G: GraphLike, groups: Groups, *, pos: Positions = None) -> Explorer:
    """Reassign actors to groups by clicking, and see the mixing matrix and three indices change.

    Returns
    -------
    Explorer
        Its `result` is each actor's group, as a dict.

    Examples
    --------
    >>> print(nl.explore.groupness(nl.datasets.blue_eye_hip(), "style").caption)
    Now: segregation 0.779, odds ratio 16.35, modularity 0.377

    References
    ----------
    See lesson 03.
    """
    G = validate_explorer_input(G, "groupness", pos)
    network = G.network
    initial_grouping = as_grouping(G.network, groups)
    group_names = [*map(str, initial_grouping.names), "(new)"]

    def draw_scene(scene: Scene, moved: EditList) -> tuple[str, TracedValue]:
        group_indices = initial_grouping.labels.copy()
        for actor, group in moved:
            validate_choice("group", group, group_names)
            group_indices[network.get_actor_index(actor)] = group_names.index(group)
        members_by_group = {
            name: network.get_actor_names(np.flatnonzero(group_indices == index))
            for index, name in enumerate(group_names)
        }
        network_panel, matrix_panel = scene.split_panels(3, 2)
        G.diagram.draw_network(network_panel, members_by_group, title="Groups", legend=True)
        mixing = mixing_matrix(network, members_by_group)
        Heatmap.from_network(mixing, numbers=len(mixing) <= MAX_ANNOTATED_GROUPS).draw_matrix(
            matrix_panel.apply_margins(right=20, bottom=30), "Mixing matrix"
        )
        caption = f"Now: {_format_indices(MixingTotals.from_labels(network, group_indices))}"
        if moved:
            initial_mixing = MixingTotals.from_labels(network, initial_grouping.labels)
            caption += f"\nAt the start: {_format_indices(initial_mixing)}"
        labels = dict(
            zip(network.actors, (group_names[index] for index in group_indices), strict=True)
        )
        return caption, TracedValue(format_source(labels), labels)

    return SceneExplorer(
        "move actors between groups", draw_scene, {"moved": make_group_editor(group_names)}
    )


@public
def planted_indices(*, seed: int = 1) -> Explorer:
    """Vary a planted partition's group count, size and densities, and see how each index responds.

    Returns
    -------
    Explorer
        Its `result` is the simulated network.

    Examples
    --------
    >>> nl.explore.planted_indices().set(p_out=0).caption[:45]
    'Expected: segregation 1.000, odds ratio infin'

    References
    ----------
    See lesson 03.
    """
    group_counts = pd.RangeIndex(2, 9, name="number of groups")

    def draw_scene(
        scene: Scene, count: int, size: int, p_in: float, p_out: float
    ) -> tuple[str, TracedValue]:
        planted_graph = trace_call(planted_groups, [size] * count, p_in, p_out, seed=seed)
        network = as_network(planted_graph.value, "planted_indices")
        matrix_panel, chart_panel = scene.split_panels(1, 1)
        Heatmap.from_network(network, "group", labels=False).draw_matrix(
            matrix_panel, "Matrix, sorted by group"
        )
        expected_mixing = {k: _compute_expected_mixing(k, size, p_in, p_out) for k in group_counts}
        table = pd.DataFrame(
            [
                (mixing.compute_segregation(), mixing.modularity)
                for mixing in expected_mixing.values()
            ],
            group_counts,
            ["segregation", "modularity"],
        )
        y_range = [min(0, table.min(axis=None)), 1]
        title = "Expected at this size and density"
        chart = draw_lines(chart_panel, table, title, ylabel="index", y=y_range, max_x=count)
        chart.add_points([count] * 2, table.loc[count], fill=style.get_group_colours(2))
        simulated_indices = _format_indices(
            MixingTotals.from_labels(network, np.repeat(np.arange(count), size))
        )
        expected_indices = _format_indices(expected_mixing[count])
        caption = f"Expected: {expected_indices}.\nThis one random network: {simulated_indices}."
        return caption, planted_graph

    controls = {
        "count": slider("Groups", group_counts),
        "size": slider("Size of each", range(5, 21, 5), 15),
        "p_in": slider("Density inside", make_float_range(0.1, 0.9, 0.1), 0.6),
        "p_out": slider("Density between", [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3], 0.1),
    }
    return SceneExplorer("planted groups and the indices", draw_scene, controls, (9, 4))


def _compute_expected_mixing(
    group_count: int, group_size: int, p_in: float, p_out: float
) -> MixingTotals:
    dyad_count = group_count * group_size * (group_count * group_size - 1)
    internal_dyad_count = group_count * group_size * (group_size - 1)
    expected_tie_count = p_in * internal_dyad_count + p_out * (dyad_count - internal_dyad_count)
    return MixingTotals(
        expected_tie_count,
        p_in * internal_dyad_count,
        expected_tie_count / group_count,
        dyad_count,
        internal_dyad_count,
    )


def _format_indices(mixing: MixingTotals) -> str:
    template = (
        "segregation {segregation:z.3f}, odds ratio {odds_ratio:.2f}, modularity {modularity:z.3f}"
    )
    return (
        template.format(**mixing.cohesion_indices)
        .replace("nan", "undefined")
        .replace("inf", "infinite")
    )
