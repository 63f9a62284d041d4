"""Explorers of the triad census, conditional uniform graph (CUG) tests and QAP."""

from functools import cache
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd

from netlab.descriptive.cug_statistics import TRIAD_TYPES
from netlab.descriptive.cug_test import cug_test
from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.explore.controls import EditList, choice, make_tie_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import ExplorerInput, validate_explorer_input
from netlab.explore.traced_value import TracedValue, format_source, trace_call
from netlab.network.validation import GraphLike, as_network
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.charts import draw_bars, draw_histogram
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count
from netlab.validation import validate_integer

TRIAD_POSITIONS = {"a": (0, 0), "b": (0.5, 0.87), "c": (1, 0)}
NULL_MODELS = {
    "the number of ties": "edges",
    "the dyad census": "dyads",
    "each actor's degrees": "degrees",
    "degrees and mutual ties": ("degrees", "dyads"),
}
SIMULATION_COUNT = 200
EXAMPLE_COUNT = 10
HISTOGRAM_BIN_COUNT = 20
PERMUTATION_COUNTS = [*range(11), 15, 20, 30, 50, 100, 200, 500]


@public
def triad(G: GraphLike) -> Explorer:
    """Toggle a triad's ties, and see its MAN type, its open two-paths and its count in the census.

    Returns
    -------
    Explorer
        Its `result` is the triad's name.

    Examples
    --------
    >>> print(nl.explore.triad(nl.datasets.sampson()).set(toggles=[("a", "c")]).caption)
    This is 030T, with 1 two-step path: 1 closed and 0 open. The network has 3 such triads.

    References
    ----------
    See lesson 23.
    """
    network = validate_explorer_input(G, "triad", weight=None, two_mode=False).network
    counts = network.to_igraph().as_directed().triad_census()
    census = pd.Series({triad_type: counts[triad_type] for triad_type in TRIAD_TYPES})
    diagram = NodeLinkDiagram(
        nx.empty_graph(TRIAD_POSITIONS, nx.DiGraph), TRIAD_POSITIONS, to_scale=True
    )

    def draw_scene(scene: Scene, start: str, toggles: EditList) -> tuple[str, TracedValue]:
        initial_triad = trace_call(nx.triad_graph, start)
        edited_triad = ExplorerInput(
            initial_triad.source, initial_triad.value, as_network(initial_triad.value, "triad")
        ).toggle_ties(toggles)
        triad_type = trace_call(nx.triad_type, edited_triad)
        has_tie = edited_triad.value.has_edge
        two_paths = [
            (a, b, c)
            for a, b, c in permutations(TRIAD_POSITIONS)
            if has_tie(a, b) and has_tie(b, c)
        ]
        open_paths = [(a, b, c) for a, b, c in two_paths if not has_tie(a, c)]
        network_panel, chart_panel = scene.split_panels(1, 1)
        diagram.draw_network(
            network_panel.apply_margins(50, 0, 50, 0),
            ties=edited_triad.value,
            title=f"Triad {triad_type.value}",
        )
        row = TRIAD_TYPES.index(triad_type.value)
        chart = draw_bars(chart_panel, census, "The network's triads")
        chart.add_boxes(
            chart.x.low,
            chart.x.high,
            row - 0.5,
            row + 0.5,
            fill=style.HIGHLIGHT_COLOUR,
            opacity=0.25,
        )
        caption = (
            f"This is {triad_type.value}, with {format_count(len(two_paths), 'two-step path')}: "
            f"{len(two_paths) - len(open_paths)} closed and {len(open_paths)} open. "
            f"The network has {format_count(census[triad_type.value], 'such triad')}."
        )
        open_path_lines = [f"{a} → {b} → {c} lacks {a} → {c}" for a, b, c in open_paths]
        return "\n".join([caption, *open_path_lines]), triad_type

    controls = {"start": choice("Start from", TRIAD_TYPES, "021C"), "toggles": make_tie_editor()}
    return SceneExplorer("build a triad", draw_scene, controls, (8, 3.8))


@public
def nulls(G: GraphLike, *, pos: Positions = None, seed: int = 1) -> Explorer:
    """Choose the null model of a conditional uniform graph (CUG) test, and see graphs drawn from it.

    Returns
    -------
    Explorer
        Its `result` is that of `cug_test`.

    Examples
    --------
    >>> business = nl.datasets.florentine("business")
    >>> nl.explore.nulls(business).set(kept="degrees").result.p_value > 0.05
    True

    References
    ----------
    See lesson 23.
    """
    G = validate_explorer_input(
        G, "nulls", pos, weight=None, two_mode=False, undeclared_union=False
    )
    statistics = ["transitivity", "reciprocity", "mean_distance", "betweenness_centralization"]

    @cache
    def run_test(statistic: str, kept: str) -> TracedValue:
        return trace_call(cug_test, G, statistic, kept, SIMULATION_COUNT, seed=seed)

    @cache
    def sample_graphs(kept: str) -> list[nx.Graph]:
        """Return the observed graph, then the first draws. They do not depend on the statistic."""
        graphs: list[nx.Graph] = []

        def record_graph(graph: nx.Graph) -> int:
            graphs.append(graph)
            return 0

        cug_test(G.network, record_graph, kept, EXAMPLE_COUNT, seed=seed)
        return graphs

    def draw_scene(scene: Scene, kept: str, statistic: str, shown: int) -> tuple[str, TracedValue]:
        traced_test = run_test(statistic, kept)
        observed_panel, simulated_panel, chart_panel = scene.split_panels(1, 1, 1)
        test = traced_test.value
        name = statistic.replace("_", " ")
        for panel, graph, title in [
            (observed_panel, sample_graphs(kept)[0], f"Real: {test.observed:.2f}"),
            (
                simulated_panel,
                sample_graphs(kept)[shown],
                f"Random {shown}: {test.simulated[shown - 1]:.2f}",
            ),
        ]:
            G.diagram.draw_network(
                panel, ties=graph, size=dict(graph.degree), labels=False, title=title
            )
        draw_histogram(
            chart_panel, test.simulated.rename(name), test.observed, "Random, and real (orange)"
        )
        caption = (
            f"The real {name} is {test.observed:.3f}, against a mean of {test.simulated.mean():.3f}"
        )
        return (
            f"{caption} in {SIMULATION_COUNT} random networks. Two-sided p: {test.p_value:.2f}.",
            traced_test,
        )

    directed = G.network.directed
    controls = {
        "kept": choice(
            "Keep",
            {
                label: null_model
                for label, null_model in NULL_MODELS.items()
                if directed or "dyads" not in null_model
            },
        ),
        "statistic": choice(
            "Statistic", [name for name in statistics if directed or name != "reciprocity"]
        ),
        "shown": slider("Random network", range(1, EXAMPLE_COUNT + 1), play=True),
    }
    return SceneExplorer("choose the null", draw_scene, controls, (10, 3.6))


@public
def shuffle(
    G: GraphLike, other: GraphLike | None = None, *, pos: Positions = None, seed: int = 1
) -> Explorer:
    """Permute a network's actors (QAP) or its dyads, and correlate each permutation with another.

    Parameters
    ----------
    other
        The network to shuffle, on the same actors. By default it is a copy of `G`.

    Returns
    -------
    Explorer
        Its `result` is the list of the shuffled network's ties.

    Examples
    --------
    >>> business, marriage = nl.datasets.florentine("business"), nl.datasets.florentine("marriage")
    >>> nl.explore.shuffle(business, marriage).caption
    'The real correlation is 0.37.'

    References
    ----------
    See lesson 23.
    """
    permuted_input = validate_explorer_input(
        G if other is None else other, "shuffle", pos, weight=None, two_mode=False
    )
    network = validate_explorer_input(
        G, "shuffle", weight=None, two_mode=False, undeclared_union=False
    ).network
    actors = permuted_input.network.actors
    actor_count = len(network)
    directed = permuted_input.network.directed
    unshared_actors = sorted(set(actors) ^ set(network.actors), key=str)
    if unshared_actors:
        raise NetlabError(
            "`G` and `other` must have the same actors, but only one of them has "
            f"{format_list(unshared_actors)}."
        )
    if directed != network.directed:
        raise NetlabError(
            "`G` and `other` must be both directed or both undirected, but only "
            f"`{'other' if directed else 'G'}` is directed. Convert it with nl.symmetrize."
        )
    fixed_network = network.extract_subnetwork([network.get_actor_index(actor) for actor in actors])
    dyad_mask = (
        ~np.eye(actor_count, dtype=bool)
        if directed
        else np.tri(actor_count, dtype=bool).T & ~np.eye(actor_count, dtype=bool)
    )
    adjacency = permuted_input.network.to_dense()
    fixed_values = fixed_network.to_dense()[dyad_mask]
    if not np.ptp(fixed_values) or not np.ptp(adjacency[dyad_mask]):
        parameter = "other" if np.ptp(fixed_values) else "G"
        raise NetlabError(
            f"`{parameter}` is empty or complete, so the correlation is undefined. "
            "Pass a network that has both tied and untied dyads."
        )
    validate_integer("seed", seed, minimum=0)

    def permute_dyads(what: str, permutation_index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the actor permutation and the dyads' values. Permutation 0 is the identity."""
        rng = np.random.default_rng([seed, permutation_index])
        order = np.arange(actor_count)
        if what == "pairs" and permutation_index:
            return order, rng.permutation(adjacency[dyad_mask])
        order = rng.permutation(actor_count) if permutation_index else order
        return order, adjacency[order][:, order][dyad_mask]

    @cache
    def compute_correlations(what: str) -> np.ndarray:
        indices = range(PERMUTATION_COUNTS[-1] + 1)
        return np.array(
            [np.corrcoef(permute_dyads(what, index)[1], fixed_values)[0, 1] for index in indices]
        ).round(9)

    def draw_scene(scene: Scene, what: str, count: int) -> tuple[str, TracedValue]:
        order, dyad_values = permute_dyads(what, count)
        all_correlations = compute_correlations(what)
        ties = [
            tuple(fixed_network.get_actor_names(pair))
            for pair in np.argwhere(dyad_mask)[dyad_values > 0].tolist()
        ]
        graph = nx.empty_graph(actors, nx.DiGraph if directed else nx.Graph)
        graph.add_edges_from(ties)
        fixed_panel, permuted_panel, chart_panel = scene.split_panels(1.2, 1.2, 1)
        permuted_input.diagram.draw_network(fixed_panel, ties=fixed_network, title="This one stays")
        positions = dict(zip(actors, permuted_input.diagram.points[order], strict=True))
        common_ties = [
            (source, target)
            for source, target in ties
            if fixed_network.ties[
                fixed_network.get_actor_index(source), fixed_network.get_actor_index(target)
            ]
        ]
        title = f"Shuffle {count}" if count else "Not yet shuffled"
        NodeLinkDiagram(graph, positions).draw_network(
            permuted_panel, highlight=common_ties, title=f"{title}; shared ties are orange"
        )
        bin_edges = np.histogram_bin_edges(all_correlations, HISTOGRAM_BIN_COUNT)
        counts = np.histogram(all_correlations[1 : count + 1], bin_edges)[0]
        chart = Chart(
            chart_panel,
            bin_edges,
            [0, max(counts.max(), 5)],
            "Shuffles so far",
            "correlation",
            "count",
        )
        chart.add_boxes(bin_edges[:-1], bin_edges[1:], 0, counts)
        chart.add_vline(all_correlations[0], width=2)
        caption = f"The real correlation is {all_correlations[0]:.2f}."
        if count:
            extreme_count = (abs(all_correlations[1 : count + 1]) >= abs(all_correlations[0])).sum()
            caption += f" This shuffle gives {all_correlations[count]:z.2f}."
            caption += f" Shuffles as far from 0 as the real one: {extreme_count} of {count}."
        return caption, TracedValue(format_source(ties), ties)

    controls = {
        "count": slider("Shuffles", PERMUTATION_COUNTS, play=True),
        "what": choice("Shuffle", {"actors (QAP)": "actors", "single pairs": "pairs"}),
    }
    return SceneExplorer("shuffle rows and columns", draw_scene, controls, (10.5, 3.8))
