"""Explorers of the community detection methods that embed actors or build a dendrogram."""

from functools import cache, partial

import pandas as pd

from netlab.docstrings import public
from netlab.explore.captions import format_partition
from netlab.explore.controls import choice, slider, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_groups, validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.groups import Groups
from netlab.network.validation import GraphLike
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_style import NodeStyle
from netlab.subgroups.detection.fast_greedy import fast_greedy
from netlab.subgroups.detection.leading_eigenvector import leading_eigenvector
from netlab.subgroups.detection.pca_groups import pca_groups
from netlab.subgroups.detection.rnm import rnm
from netlab.subgroups.detection.rnm import rnm_rounds as run_rnm_rounds


@public
def rnm_rounds(G: GraphLike, groups: Groups | None = None, *, pos: Positions = None) -> Explorer:
    """Step through recursive neighbourhood means (RNM) on two random variables.

    Parameters
    ----------
    groups
        Groups that only colour the actors. The method does not see them.

    Returns
    -------
    Explorer
        Its `result` is the opinions after this round.

    Examples
    --------
    >>> nl.explore.rnm_rounds(nl.datasets.karate(), "club").caption[:9]
    'Round 0: '

    References
    ----------
    See lesson 07.
    """
    G = validate_explorer_input(G, "RNM", pos)
    colour_groups = validate_explorer_groups(G, groups).value
    fills = NodeStyle.from_network(G.network, colour_groups).fills

    def draw_scene(
        scene: Scene, rounds: int, include_self: bool, zoom: bool
    ) -> tuple[str, TracedValue]:
        history = trace_call(
            run_rnm_rounds, G, rounds, variables=2, include_self=include_self, seed=1
        )
        opinions = history.value[-1]
        network_panel, chart_panel = scene.split_panels(3, 2.3)
        G.diagram.draw_network(network_panel, colour_groups, title="The network")
        x, y = opinions.to_numpy().T
        x_range, y_range = (x, y) if zoom else ([0, 1], [0, 1])
        chart = Chart(
            chart_panel, x_range, y_range, f"Opinions after round {rounds}", *opinions.columns
        )
        chart.add_points(x, y, actors=G.network.actors, fill=fills)
        relative_std = opinions.std().mean() / history.value[0].std().mean()
        return (
            f"Round {rounds}: the opinions' spread is {relative_std:.1%} of what it was at the start.",
            history[-1],
        )

    controls = {
        "rounds": slider("Round", [*range(11), 15, 20, 30, 50, 100], play=True),
        "zoom": switch("Zoom in"),
        "include_self": switch("Count one's own opinion", True),
    }
    return SceneExplorer("RNM round by round", draw_scene, controls)


@public
def group_count(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Vary the number of groups for each method, and compare the partitions' modularity.

    Parameters
    ----------
    k
        The initial number of groups.

    Returns
    -------
    Explorer
        Its `result` is the groups.

    Examples
    --------
    >>> nl.explore.group_count(nl.datasets.blue_eye_hip()).caption
    '2 groups, of sizes 9, 6. Modularity: 0.38.'

    References
    ----------
    See lesson 07.
    """
    G = validate_explorer_input(G, "group count", pos, directed=False)
    group_counts = G.get_group_counts(1, 12)
    methods = {
        "RNM": partial(trace_call, rnm, G, seed=1),
        "principal components": partial(trace_call, pca_groups, G),
        "leading eigenvector": partial(trace_call, leading_eigenvector, G),
        "fast greedy": partial(trace_call, fast_greedy, G),
    }
    compute_partitions = cache(lambda method: {k: methods[method](k=k) for k in group_counts})

    def draw_scene(scene: Scene, k: int, method: str) -> tuple[str, TracedValue]:
        partition = compute_partitions(method)[k].value
        network_panel, chart_panel = scene.split_panels(3, 2)
        G.diagram.draw_network(network_panel, partition, title=partition.method)
        scores = pd.Series(
            {k: candidate.value.score for k, candidate in compute_partitions(method).items()},
            name="modularity",
        )
        draw_curve(
            chart_panel,
            scores.rename_axis("groups"),
            k,
            "Fit by number of groups",
            show_future=False,
        )
        return (
            f"{format_partition(partition)} Modularity: {partition.score:.2f}.",
            compute_partitions(method)[k],
        )

    controls = {"k": slider("Groups", group_counts, k), "method": choice("Method", list(methods))}
    return SceneExplorer("how many groups?", draw_scene, controls)
