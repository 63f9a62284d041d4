"""An explorer of the triadic closure that appears when separate networks are pooled."""

from functools import cache
from math import ceil, sqrt

import networkx as nx
import numpy as np

from netlab.descriptive.cug_test import cug_test
from netlab.docstrings import public
from netlab.explore.controls import slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.traced_value import TracedValue, format_source, trace_call
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count
from netlab.validation import validate_integer

CLASS_SIZE = 15
CLASS_COUNTS = [1, 2, 3, 4, 6, 9]
TIE_PROBABILITIES = [0.2, 0.3, 0.4, 0.5]
CLASS_SPACING = 2.5  # Between the centres of two classes, each on a circle of radius 1.
SIMULATION_COUNT = 199
BIN_EDGES = np.linspace(0, 0.7, 57)
NULL_MODEL_TITLES = ["Pooled: rewired across classes", "Rewired inside each class"]


@public
def pooling(*, seed: int = 1) -> Explorer:
    """Pool classes whose ties are independent, and test for triadic closure with two null models.

    Both null models keep each actor's degree. Only the second keeps ties inside their classes.

    Returns
    -------
    Explorer
        Its `result` is a list of two results of `cug_test`: pooled, and within classes.

    Examples
    --------
    >>> pooled, within = nl.explore.pooling().result
    >>> pooled.p_value < 0.05 < within.p_value
    True

    References
    ----------
    See lesson 28.
    """
    validate_integer("seed", seed, minimum=0)

    @cache
    def run_tests(class_count: int, probability: float) -> tuple[nx.Graph, TracedValue]:
        G = trace_call(nx.planted_partition_graph, class_count, CLASS_SIZE, probability, 0, seed)
        tests = [
            trace_call(
                cug_test, G, "transitivity", "degrees", SIMULATION_COUNT, within=within, seed=seed
            )
            for within in (False, "block")
        ]
        return G.value, TracedValue(format_source(tests), [test.value for test in tests])

    def draw_scene(scene: Scene, class_count: int, probability: float) -> tuple[str, TracedValue]:
        G, tests = run_tests(class_count, probability)
        network_panel, *chart_panels = scene.split_panels(1.1, 1, 1)
        classes = format_count(class_count, "class")
        diagram = NodeLinkDiagram(G, _compute_class_positions(class_count), to_scale=True)
        diagram.draw_network(network_panel, "block", labels=False, title=f"{classes}, random ties")
        for panel, test, title in zip(chart_panels, tests.value, NULL_MODEL_TITLES, strict=True):
            counts = np.histogram(test.simulated, BIN_EDGES)[0]
            label = "transitivity (orange: observed)"
            chart = Chart(panel, BIN_EDGES, [0, counts.max()], title, label, "rewired networks")
            chart.add_boxes(BIN_EDGES[:-1], BIN_EDGES[1:], 0, counts)
            chart.add_vline(test.observed, width=2)
        pooled, within = tests.value
        caption = (
            f"The transitivity of {classes} is {pooled.observed:.2f}. "
            f"The pooled null model expects {pooled.simulated.mean():.2f} (p = {pooled.p_value:.2f}). "
            f"Inside classes it expects {within.simulated.mean():.2f} (p = {within.p_value:.2f})."
        )
        return caption, tests

    controls = {
        "class_count": slider("Classes", CLASS_COUNTS, 4),
        "probability": slider("Tie probability", TIE_PROBABILITIES, 0.3),
    }
    return SceneExplorer("pool the classes", draw_scene, controls, (10, 3.6))


def _compute_class_positions(class_count: int) -> dict[int, tuple[float, float]]:
    """Place each class on a circle, and the circles on a grid."""
    class_indices, member_indices = np.divmod(np.arange(class_count * CLASS_SIZE), CLASS_SIZE)
    rows, columns = np.divmod(class_indices, ceil(sqrt(class_count)))
    angles = 2 * np.pi * member_indices / CLASS_SIZE
    x = CLASS_SPACING * columns + np.cos(angles)
    y = -CLASS_SPACING * rows + np.sin(angles)
    return dict(enumerate(zip(x.tolist(), y.tolist(), strict=True)))
