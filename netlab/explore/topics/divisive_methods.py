"""Explorers of Girvan-Newman, Markov clustering, and the recovery of planted partitions."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from netlab.descriptive.components import components
from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.validation import GraphLike, as_network
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.results.display import format_names
from netlab.subgroups.detection.edge_betweenness import edge_betweenness
from netlab.subgroups.detection.every_method import DETECTION_METHOD_CALLS
from netlab.subgroups.detection.mcl import iterate_transition_matrices, mcl
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.subgroups.indices.agreement import agreement
from netlab.subgroups.indices.modularity import modularity
from netlab.subgroups.planted_groups import planted_groups

MAX_SLIDER_OPTIONS = 101
MIN_ATTRACTOR_FLOW = 0.01  # An attractor's column sum in the final transition matrix exceeds this.


@public
def tie_removal(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Step through the Girvan-Newman algorithm, which removes the tie of highest betweenness.

    Returns
    -------
    Explorer
        Its `result` is the components after the removals so far.

    Examples
    --------
    >>> print(nl.explore.tie_removal(nx.barbell_graph(3, 0)).caption)
    1 component, of size 6. Modularity: 0.00.
    Next to go: 2–3, with betweenness 9.0.

    References
    ----------
    See lesson 08.
    """
    G = validate_explorer_input(G, "tie removal", pos)
    removal_table = trace_call(edge_betweenness, G).get_attribute("details")["removed"].value
    ties = list(zip(removal_table["sender"], removal_table["receiver"], strict=True))
    removal_counts = np.unique(
        np.linspace(0, len(ties), MAX_SLIDER_OPTIONS).round().astype(int)
    ).tolist()
    components_by_count = {
        count: trace_call(components, G.make_restricted_view(ties=ties[:count]))
        for count in removal_counts
    }
    scores = pd.Series(
        {
            count: modularity(G.network, partition.value)
            for count, partition in components_by_count.items()
        },
        name="modularity",
    )

    def draw_scene(scene: Scene, count: int) -> tuple[str, TracedValue]:
        partition = components_by_count[count]
        network_panel, chart_panel = scene.split_panels(3, 2)
        remaining_graph = G.make_restricted_view(ties=ties[:count]).value
        title = f"Ties removed: {count}"
        G.diagram.draw_network(
            network_panel,
            partition.value,
            ties=remaining_graph,
            title=title,
            highlight=ties[count : count + 1],
        )
        draw_curve(
            chart_panel,
            scores.rename_axis("ties removed"),
            count,
            "Fit of the pieces",
            show_future=False,
        )
        sizes = format_group_sizes(partition.value.sizes, "component")
        caption = f"{sizes}. Modularity: {scores[count]:z.2f}."
        if count < len(ties):
            caption += "\nNext to go: {}–{}, with betweenness {:.1f}.".format(
                *ties[count], removal_table["betweenness"][count]
            )
        return caption, partition

    return SceneExplorer(
        "remove ties", draw_scene, {"count": slider("Ties removed", removal_counts, play=True)}
    )


@public
def inflation(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Vary the inflation of Markov clustering (MCL), and step through its transition matrices.

    Returns
    -------
    Explorer
        Its `result` is the groups at the end.

    Examples
    --------
    >>> nl.explore.inflation(nl.datasets.karate()).caption[:26]
    '2 groups, of sizes 15, 19,'

    References
    ----------
    See lesson 08.
    """
    G = validate_explorer_input(G, "inflation", pos, directed=False)
    preprocessed_network = PreprocessedNetwork.from_network(G.network, True)
    step_slider = slider("Round", [*range(11), 15, 20, 50], play=True)

    @cache
    def run_mcl(exponent: float) -> tuple[TracedValue, list[Any]]:
        partition = trace_call(mcl, G, exponent)
        return partition, list(iterate_transition_matrices(preprocessed_network.network, exponent))

    def draw_scene(scene: Scene, inflation: float, rounds: int) -> tuple[str, TracedValue]:
        partition, transition_matrices = run_mcl(inflation)
        network_panel, chart_panel = scene.split_panels(3, 2.4)
        last_iteration = len(transition_matrices) - 1
        option_count = 1 + sum(option < last_iteration for option in step_slider.values)
        iteration = min(step_slider.limit_options(option_count), last_iteration)
        G.diagram.draw_network(network_panel, partition.value, title="The groups at the end")
        order = np.argsort(partition.value.codes, stable=True)
        matrix_indices = np.argsort(preprocessed_network.order)[order]
        names = G.network.get_actor_names(order)
        # The square root makes small transition probabilities visible.
        cells = np.sqrt(
            transition_matrices[iteration].toarray()[np.ix_(matrix_indices, matrix_indices)]
        )
        heatmap = Heatmap(cells, names, names, (True, True), labels=False, numbers=False)
        heatmap.draw_matrix(chart_panel, f"Flow from row to column, round {iteration}")
        final_flow = preprocessed_network.restore_order(transition_matrices[-1].sum(axis=0))
        attractors = G.network.get_actor_names(np.flatnonzero(final_flow > MIN_ATTRACTOR_FLOW))
        caption = (
            f"{format_group_sizes(partition.value.sizes)}, after {last_iteration} rounds. "
            f"Modularity: {partition.value.score:.2f}.\n"
            f"In the end the flow runs to {format_names(attractors, 12)}."
        )
        return caption, partition

    controls = {
        "inflation": slider("Inflation", [1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 6], 2),
        "rounds": step_slider,
    }
    return SceneExplorer("flow and inflation", draw_scene, controls)


@public
def recovery(sizes: tuple[int, ...] = (15, 15, 15, 15), p_in: float = 0.5) -> Explorer:
    """Vary the density between planted groups, and see how well each method recovers them.

    Parameters
    ----------
    sizes
        The size of each planted group.
    p_in
        The density inside the groups.

    Returns
    -------
    Explorer
        Its `result` is the groups that the method found.

    Examples
    --------
    >>> nl.explore.recovery().caption
    'Simulated. 4 groups, of sizes 15, 15, 15, 15. Agreement with the truth: 1.00.'

    References
    ----------
    See lesson 08.
    """
    sizes = tuple(sizes)
    between_densities = [
        round(p_in * fraction, 4) for fraction in (0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
    ]
    check_limit(Operation.EXPLORER, Quantity.ACTORS, len(planted_groups(sizes, 0, 0)))

    @lru_cache(64)
    def simulate_and_detect(
        p_out: float, method: str, network: int
    ) -> tuple[TracedValue, TracedValue]:
        planted_graph = trace_call(planted_groups, list(sizes), p_in, p_out, seed=network)
        planted_graph = TracedValue(
            planted_graph.source, as_network(planted_graph.value, "recovery")
        )
        return planted_graph, DETECTION_METHOD_CALLS[method](
            trace_call, planted_graph, len(sizes), 1
        )

    def draw_scene(scene: Scene, **settings: Any) -> tuple[str, TracedValue]:
        planted_graph, partition = simulate_and_detect(**settings)
        truth_panel, detected_panel = scene.split_panels(1, 1)
        Heatmap.from_network(planted_graph.value, "group", labels=False).draw_matrix(
            truth_panel, "Sorted by the truth"
        )
        Heatmap.from_network(planted_graph.value, partition.value, labels=False).draw_matrix(
            detected_panel, f"Sorted by {settings['method']}"
        )
        score = agreement(planted_graph.value, partition.value, "group")
        group_sizes = format_group_sizes(partition.value.sizes)
        return f"Simulated. {group_sizes}. Agreement with the truth: {score:z.2f}.", partition

    controls = {
        "p_out": slider("Density between", between_densities),
        "method": choice("Method", list(DETECTION_METHOD_CALLS), "Leiden"),
        "network": choice("Network", range(1, 6)),
    }
    explorer = SceneExplorer("noise against recovery", draw_scene, controls, (9, 3.9))
    return explorer.set_prefetch(simulate_and_detect)
