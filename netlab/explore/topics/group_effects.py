"""Explorers of action within and between groups."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import linalg

from netlab.docstrings import public
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_groups, validate_explorer_input
from netlab.explore.traced_value import TracedValue, format_source, trace_call, trace_expression
from netlab.network.groups import Groups, as_grouping
from netlab.network.validation import GraphLike
from netlab.plot.scene.charts import draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.subgroups.group_weighted_mds import group_weighted_mds
from netlab.subgroups.indices.modularity import modularity


@public
def group_weight(G: GraphLike, groups: Groups) -> Explorer:
    """Vary the weight of within-group ties in an MDS layout, with the real or shuffled groups.

    Returns
    -------
    Explorer
        Its `result` is the layout, to pass as `pos=`. The figure is Procrustes-aligned across settings.
        After a drag, the result has the coordinates as they are drawn.

    Examples
    --------
    >>> nl.explore.group_weight(nl.datasets.blue_eye_hip(), "style").caption[-17:]
    'Modularity: 0.38.'

    References
    ----------
    See lesson 15.
    """
    G = validate_explorer_input(G, "group weight")
    shuffled_labels = np.random.default_rng(1).permutation(as_grouping(G.network, groups).labels)
    shuffled_groups = dict(zip(G.network.actors, shuffled_labels.tolist(), strict=True))
    labellings = {
        "real": validate_explorer_groups(G, groups),
        "shuffled": TracedValue(format_source(shuffled_groups), shuffled_groups),
    }
    compute_layout = cache(
        lambda which, inside: trace_call(group_weighted_mds, G, labellings[which], inside=inside)
    )

    def draw_scene(scene: Scene, inside: float, which: str) -> tuple[str, TracedValue]:
        coordinates = compute_layout(which, inside).value
        labels = labellings[which].value
        aligned_positions = (
            coordinates
            @ linalg.orthogonal_procrustes(coordinates, compute_layout("real", 1).value)[0]
        )
        title = (
            "All ties alike" if inside == 1 else f"Ties inside groups pull {inside:g} times as hard"
        )
        NodeLinkDiagram(G.network, aligned_positions, to_scale=True).draw_network(
            scene.split_panels(1)[0], labels, title=title, legend=True
        )
        caption = f"The ties never change. These are the {which} groups."
        result = compute_layout(which, inside)
        drawn_coordinates = [list(xy) for xy in (scene.pos or {}).values()]
        if drawn_coordinates != aligned_positions.to_numpy().tolist():  # An actor was dragged.
            result = trace_call(
                pd.DataFrame, drawn_coordinates, list(G.network.actors), list(coordinates.columns)
            )
        return f"{caption} Modularity: {modularity(G.network, labels):z.2f}.", result

    controls = {
        "inside": slider("Weight inside", [1, 1.5, 2, 3, 4, 8]),
        "which": choice("Groups", list(labellings)),
    }
    return SceneExplorer("group weight in MDS", draw_scene, controls, (8, 4.6))


@public
def quasi_ties() -> Explorer:
    """Vary the effects of closeness, identification and their interaction in a Poisson model of help.

    Returns
    -------
    Explorer
        Its `result` is how many times as much help a close colleague gets, at the least and the
        most identification.

    Examples
    --------
    >>> nl.explore.quasi_ties().caption[:24]
    'A close colleague gets 7'

    References
    ----------
    See lesson 15.
    """
    identification = pd.Index(
        np.linspace(-2, 2, 41), name="helper's identification with the school"
    )

    def draw_scene(
        scene: Scene, close: float, identifying: float, interaction: float
    ) -> tuple[str, TracedValue]:
        baseline_log_rates = -1 + identifying * identification.to_numpy()
        log_panel, rate_panel = scene.split_panels(1, 1)
        columns = {
            "close colleague": baseline_log_rates + close + interaction * identification,
            "anyone else": baseline_log_rates,
        }
        log_rates = pd.DataFrame(columns, identification)
        draw_lines(log_panel, log_rates, "As the model sees it", ylabel="log of days", y=[-4, 5])
        draw_lines(
            rate_panel,
            np.exp(log_rates),
            "Days of help",
            ylabel="days",
            y=[0, np.exp(log_rates.max(axis=None))],
        )
        ratios = trace_expression(f"np.exp({close:g} + {interaction:g} * np.array([-2, 2]))")
        return (
            "A close colleague gets {:.1f} times as much help as anyone else from a teacher who "
            "identifies least, and {:.1f} times as much from one who identifies most."
        ).format(*ratios.value), ratios

    controls = {
        "close": slider("Closeness", make_float_range(0, 3, 0.5), 2),
        "identifying": slider("Identification", make_float_range(0, 1, 0.1), 0.5),
        "interaction": slider("Interaction", make_float_range(-1, 0.5, 0.1), 0),
    }
    return SceneExplorer("the quasi-tie interaction", draw_scene, controls, (9, 3.6))
