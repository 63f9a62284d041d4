"""Explorers of graph statistics and their distributions in Bernoulli graphs."""

from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy import special

from netlab.descriptive.graph_statistics import graph_statistics
from netlab.descriptive.graph_statistics_kernel import MEASURES
from netlab.docstrings import public
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.models.influence.joint_model import JointModel
from netlab.network.validation import GraphLike
from netlab.plot.scene.charts import draw_histogram, draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count

GRAPH_COUNT = 200
MIN_DENSITY = 1e-9  # Keeps the log odds finite.
EQUALITY_TOLERANCE = 1e-12


@public
def bernoulli_null(G: GraphLike) -> Explorer:
    """Compare a network's statistic with its null distribution in Bernoulli graphs of any density.

    Returns
    -------
    Explorer
        Its `result` is the measure in each of the 200 graphs.

    Examples
    --------
    >>> nl.explore.bernoulli_null(nl.datasets.kapferer()).caption[:16]
    'Observed: 0.39. '

    References
    ----------
    See lesson 17.
    """
    network = validate_explorer_input(
        G, "Bernoulli", weight=None, directed=False, undeclared_union=False
    ).network
    observed = graph_statistics(network)
    actor_count = len(network)
    observed_density = round(float(observed["density"]), 3)
    diagram = NodeLinkDiagram(nx.empty_graph(actor_count), "circle")

    @cache
    def simulate_graphs(density: float) -> tuple[nx.Graph, TracedValue]:
        """The joint model without its attribute is the Bernoulli graph."""
        log_odds = round(float(special.logit(np.clip(density, MIN_DENSITY, 1 - MIN_DENSITY))), 4)
        sample = trace_call(JointModel, actor_count, log_odds).call_method(
            "sample", GRAPH_COUNT, seed=1
        )
        return nx.Graph(sample.value.ties[0]), trace_call(graph_statistics, sample)

    def draw_scene(scene: Scene, density: float, measure: str) -> tuple[str, TracedValue]:
        example, table = simulate_graphs(density)
        network_panel, chart_panel = scene.split_panels(4, 5)
        null_values = table[measure].value
        observed_value = observed[measure]
        diagram.draw_network(network_panel, ties=example, labels=False, title="One Bernoulli graph")
        draw_histogram(
            chart_panel,
            null_values,
            observed_value,
            f"{GRAPH_COUNT} of them, and the network in orange",
        )
        finite_values = null_values[np.isfinite(null_values)]
        clauses = [
            f"Observed: {observed_value:.2f}.".replace("inf", "infinite"),
            f"At density {density:g} (the network's own is {observed_density:g})",
        ]
        if len(finite_values) < GRAPH_COUNT:
            clauses.append(
                f"the distance is infinite in {GRAPH_COUNT - len(finite_values)} graphs, "
                "which the chart leaves out;"
            )
            if len(finite_values):
                clauses.append(f"the mean of the others is {finite_values.mean():.2f}, and")
        else:
            clauses.append(f"the mean is {null_values.mean():.2f}, and")
        clauses.append(
            f"{(null_values >= observed_value - EQUALITY_TOLERANCE).mean():.0%} reach the observed value."
        )
        return " ".join(clauses), table[measure]

    controls = {
        "density": slider(
            "Density",
            sorted({*make_float_range(0.05, 0.6, 0.05), observed_density}),
            observed_density,
        ),
        "measure": choice("Measure", MEASURES, "clustering"),
    }
    return SceneExplorer("density and the null distributions", draw_scene, controls, (9, 3.8))


@public
def k_triangles() -> Explorer:
    """Add triangles on one shared tie or in a chain, and see the alternating k-triangle statistic.

    Returns
    -------
    Explorer
        Its `result` is the alternating sum.

    Examples
    --------
    >>> nl.explore.k_triangles().caption
    '3 triangles, with an alternating sum of 7.75. The last one added 2.25.'

    References
    ----------
    See lesson 17.
    """
    triangle_counts = pd.RangeIndex(1, 8, name="triangles")
    arrangements = ["on one tie", "in a chain"]
    graphs_and_positions = {
        (arrangement, count): _build_triangles(count, arrangement == arrangements[0])
        for arrangement in arrangements
        for count in triangle_counts
    }
    traced_sums = {
        key: trace_call(graph_statistics, graph)["k_triangles"]
        for key, (graph, _) in graphs_and_positions.items()
    }
    sums = pd.DataFrame(
        {
            arrangement: [traced_sums[arrangement, count].value for count in triangle_counts]
            for arrangement in arrangements
        },
        triangle_counts,
    )

    def draw_scene(scene: Scene, count: int, built: str) -> tuple[str, TracedValue]:
        graph, positions = graphs_and_positions[built, count]
        network_panel, chart_panel = scene.split_panels(3, 2)
        NodeLinkDiagram(graph.value, positions).draw_network(
            network_panel, labels=False, title=f"Triangles {built}"
        )
        total = sums[built][count]
        draw_lines(chart_panel, sums, "Alternating k-triangles").add_marker(count, total)
        increment = total - sums[built].get(count - 1, 0)
        caption = (
            f"{format_count(count, 'triangle')}, with an alternating sum of {total:.2f}. "
            f"The last one added {increment:.2f}."
        )
        return caption, traced_sums[built, count]

    controls = {
        "count": slider("Triangles", triangle_counts, 3),
        "built": choice("Built", arrangements),
    }
    return SceneExplorer("k-triangles", draw_scene, controls, (9, 3.6))


def _build_triangles(
    triangle_count: int, is_stacked: bool
) -> tuple[TracedValue, dict[int, tuple[float, float]]]:
    """Return a graph of triangles that share one tie or form a chain, and its layout."""
    triangles = [
        (0, 1, k + 2) if is_stacked else (2 * k, 2 * k + 1, 2 * k + 2)
        for k in range(triangle_count)
    ]
    graph = trace_call(
        nx.Graph,
        list(dict.fromkeys(pair for triangle in triangles for pair in combinations(triangle, 2))),
    )
    stacked_positions = {0: (0.0, 0.0), 1: (2.0, 0.0)} | {
        k + 2: (1.0, 0.5 * (k + 1)) for k in range(triangle_count)
    }
    return graph, stacked_positions if is_stacked else {k: (k, 1.5 * (k % 2)) for k in graph.value}
