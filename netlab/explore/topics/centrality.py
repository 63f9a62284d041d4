"""Explorers of centrality, Bonacich power and preferential attachment."""

from functools import cache

import networkx as nx
import pandas as pd

from netlab.descriptive.centrality import centrality
from netlab.descriptive.centralization import centralization
from netlab.docstrings import public
from netlab.explore.controls import EditList, choice, make_float_range, make_tie_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.validation import GraphLike
from netlab.numerics.spectral import compute_spectral_radius
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.charts import draw_bars
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.plot.scene.node_style import map_values_to_colours
from netlab.results.display import format_names
from netlab.validation import validate_integer

MAX_BARS = 20
FINAL_ACTOR_COUNT = 100
HIGHLIGHTED_ACTOR_COUNT = 5


@public
def centralities(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Toggle ties by clicking pairs of actors, and compare three centrality measures.

    Returns
    -------
    Explorer
        Its `result` is the table of the three measures, from the presence of ties.

    Examples
    --------
    >>> print(nl.explore.centralities(nl.datasets.line(3)).caption)
    Highest degree: B. Highest betweenness: B. Highest eigenvector: B.

    References
    ----------
    See lesson 22.
    """
    G = validate_explorer_input(G, "centralities", pos, weight=None)
    degree_measure = "in_degree" if G.network.directed else "degree"

    def draw_scene(scene: Scene, measure: str, toggles: EditList) -> tuple[str, TracedValue]:
        edited_graph = G.toggle_ties(toggles)
        table = trace_call(
            centrality, edited_graph, [degree_measure, "betweenness", measure], weight=None
        )
        scores = table.value.fillna(0).round(9)
        network_panel, *chart_panels = scene.split_panels(2.6, 1, 1, 1)
        added_ties = [tie for tie in edited_graph.value.edges if not G.value.has_edge(*tie)]
        colours = map_values_to_colours(scores[measure])
        title = f"Blue is high on {measure}"
        G.diagram.draw_network(
            network_panel,
            ties=edited_graph.value,
            colours=colours,
            highlight=added_ties,
            title=title,
        )
        top_actor_sentences = []
        for chart_panel, (name, column) in zip(chart_panels, scores.items(), strict=True):
            draw_bars(
                chart_panel, column.nlargest(MAX_BARS).rename(None), name, is_actor_index=True
            )
            scene.add_tooltip_field(name, column)
            top_actors = format_names(list(column.index[column == column.max()]), 3)
            top_actor_sentences.append(f"Highest {name}: {top_actors}.")
        caption = " ".join(top_actor_sentences)
        if toggles:
            actor = G.network.actors[G.network.get_actor_index(toggles[-1][0])]
            original_scores = centrality(G.network, list(scores), weight=None).fillna(0).round(9)
            changes = (
                f"{name} from {original_scores.at[actor, name]:.3g} to {scores.at[actor, name]:.3g}"
                for name in scores
            )
            caption += f"\nThe changes take {actor}'s {', '.join(changes)}."
        return caption, table

    controls = {
        "measure": choice("Third measure", ["eigenvector", "pagerank", "closeness", "bonacich"]),
        "toggles": make_tie_editor(),
    }
    return SceneExplorer("centralities as ties change", draw_scene, controls, (10.5, 4.6))


@public
def power(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Vary β in Bonacich power centrality, from negative (bargaining) to positive (prestige).

    Returns
    -------
    Explorer
        Its `result` is the table of Bonacich power.

    Examples
    --------
    >>> print(nl.explore.power(nl.datasets.line(5)).set(share=-0.9).caption)
    β is -0.5196: well-connected partners weaken you. Most powerful: B, D.

    References
    ----------
    See lesson 22.
    """
    G = validate_explorer_input(G, "power", pos)
    beta_limit = 1 / (compute_spectral_radius(G.network.ties) or G.network.max_abs_weight)
    beta_fractions = [-0.99, *make_float_range(-0.9, 0.9, 0.1), 0.99]
    tables = {
        fraction: trace_call(
            centrality, G, ["bonacich"], beta=float(f"{fraction * beta_limit:.4g}")
        )
        for fraction in beta_fractions
    }
    scores_by_fraction = pd.DataFrame(
        {fraction: table.value["bonacich"] for fraction, table in tables.items()}
    )
    # The bars are always ordered by the score at beta = 0, which is proportional to degree.
    bar_actors = scores_by_fraction[0].round(9).nlargest(MAX_BARS).index
    score_range = [
        min(scores_by_fraction.min(axis=None), 0),
        scores_by_fraction.max(axis=None) or 1,
    ]

    def draw_scene(scene: Scene, share: float) -> tuple[str, TracedValue]:
        scores = scores_by_fraction[share].round(9).rename(None)
        network_panel, chart_panel = scene.split_panels(3, 2)
        G.diagram.draw_network(
            network_panel,
            colours=map_values_to_colours(scores),
            size=scores.clip(lower=0),
            title="Large and blue is powerful",
        )
        draw_bars(
            chart_panel,
            scores.loc[bar_actors],
            "Power, in order of degree",
            is_actor_index=True,
            x=score_range,
        )
        scene.add_tooltip_field("power", scores)
        if share > 0:
            effect = "strengthen you"
        elif share < 0:
            effect = "weaken you"
        else:
            effect = "count as any other"
        top_actors = format_names(list(scores.index[scores == scores.max()]), 3)
        beta = tables[share].value.attrs["beta"]
        caption = f"β is {beta:g}: well-connected partners {effect}. Most powerful: {top_actors}."
        return caption, tables[share]

    controls = {"share": slider("β, as a share of its limit", beta_fractions, 0)}
    return SceneExplorer("Bonacich power", draw_scene, controls)


@public
def growth(*, seed: int = 1) -> Explorer:
    """Step through network growth by preferential attachment, with one tie for each new actor.

    Returns
    -------
    Explorer
        Its `result` is the network so far, with the actors numbered in order of arrival.

    Examples
    --------
    >>> len(nl.explore.growth().set(arrived=50).result)
    50

    References
    ----------
    See lesson 22.
    """
    validate_integer("seed", seed, minimum=0)

    def generate_network(actor_count: int, preference: float, history: int) -> TracedValue:
        """With the same seed, a smaller network is a subgraph of a larger one."""
        history_seed = seed + history - 1
        graph = nx.gn_graph(
            actor_count, lambda degree: degree**preference, seed=history_seed
        ).to_undirected()
        source = (
            f"nx.gn_graph({actor_count}, lambda degree: degree**{preference}, "
            f"seed={history_seed}).to_undirected()"
        )
        return TracedValue(source, graph)

    @cache
    def lay_out_final_network(preference: float, history: int) -> tuple[NodeLinkDiagram, int]:
        graph = generate_network(FINAL_ACTOR_COUNT, preference, history).value
        return NodeLinkDiagram(graph), max(degree for _, degree in graph.degree)

    def draw_scene(
        scene: Scene, arrived: int, preference: float, history: int
    ) -> tuple[str, TracedValue]:
        current_graph = generate_network(arrived, preference, history)
        diagram, max_degree = lay_out_final_network(preference, history)
        padded_graph = nx.compose(nx.empty_graph(FINAL_ACTOR_COUNT), current_graph.value)
        future_actors = range(arrived, FINAL_ACTOR_COUNT)
        degrees = pd.Series(dict(current_graph.value.degree))
        network_panel, chart_panel = scene.split_panels(3, 2)
        colours = dict.fromkeys(range(arrived), style.LIGHT_BLUE)
        colours |= dict.fromkeys(range(HIGHLIGHTED_ACTOR_COUNT), style.HIGHLIGHT_COLOUR)
        diagram.draw_network(
            network_panel,
            ties=padded_graph,
            colours=colours,
            size=dict(padded_graph.degree),
            faded=future_actors,
            title="The first five to arrive are orange",
        )
        chart = Chart(
            chart_panel,
            [0, FINAL_ACTOR_COUNT],
            [0, max_degree],
            "Who has the ties",
            "order of arrival",
            "degree",
        )
        chart.add_points(
            degrees.index, degrees, actors=list(degrees.index), fill=list(colours.values())
        )
        scene.add_tooltip_field("degree", degrees)
        hub_caption = f"The biggest hub is actor {degrees.idxmax()}, with degree {degrees.max()}."
        return (
            f"{hub_caption} Centralization: {centralization(current_graph.value):.2f}.",
            current_graph,
        )

    controls = {
        "arrived": slider("Actors so far", range(5, FINAL_ACTOR_COUNT + 1, 5), 30, play=True),
        "preference": slider("Preference", [0, 0.5, 1, 1.5, 2], 1),
        "history": slider("History", range(1, 5)),
    }
    return SceneExplorer("a growing network", draw_scene, controls)
