"""Explorers of ego networks, and of the bias from survey non-response."""

import networkx as nx
import numpy as np

from netlab.descriptive.centrality import centrality
from netlab.docstrings import public
from netlab.explore.controls import ActorSelection, choice, make_actor_menu, slider, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.core import Actor
from netlab.network.ordering import order_by_name
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.randomness import make_rng
from netlab.results.display import format_count

MIN_AXIS_RANGE = 1e-9  # Keeps the axes valid when every score is 0.


@public
def ego(G: GraphLike, start: Actor = None, *, pos: Positions = None) -> Explorer:
    """Select an ego, and see its ego network's density, effective size and constraint.

    Parameters
    ----------
    G
        An undirected network. Only the presence of ties is read.
    start
        The initial ego.

    Returns
    -------
    Explorer
        Its `result` is the personal network, with ego.

    Examples
    --------
    >>> print(nl.explore.ego(nl.datasets.kapferer(), "Kalundwe").caption)
    Kalundwe has 5 alters, with 1 tie and 9 holes among them.
    Density 0.10, effective size 4.6, constraint 0.22.

    References
    ----------
    See lesson 24.
    """
    G = validate_explorer_input(G, "ego", pos, weight=None, directed=False)
    network = G.network
    scores = centrality(G.network, ["degree", "constraint"])

    def draw_scene(scene: Scene, ego: Actor) -> tuple[str, TracedValue]:
        ego_index = network.get_actor_index(ego)
        alter_indices = network.ties[[ego_index]].indices
        # Alters are evenly spaced on a circle, in the order of their angles from ego in the layout.
        layout_angles = np.angle(
            (G.diagram.points[alter_indices] - G.diagram.points[ego_index]) @ (1, 1j)
        )
        alter_indices = alter_indices[np.argsort(layout_angles)]
        alters = network.get_actor_names(alter_indices)
        circle_angles = np.linspace(-np.pi, np.pi, len(alter_indices), endpoint=False)
        colours = dict.fromkeys(alters, style.LIGHT_BLUE) | {ego: style.HIGHLIGHT_COLOUR}
        network_panel, ego_panel = scene.split_panels(3, 2.2)
        non_neighbours = [actor for actor in network.actors if actor not in colours]
        ego_ties = [(ego, alter) for alter in alters]
        G.diagram.draw_network(
            network_panel,
            colours=colours,
            highlight=ego_ties,
            faded=non_neighbours,
            title="The whole network",
        )
        if alters:
            points = zip(np.cos(circle_angles), np.sin(circle_angles), strict=True)
            positions = dict(zip(alters, points, strict=True))
            title = f"The ties among {ego}'s alters"
            NodeLinkDiagram(
                network.extract_subnetwork(alter_indices), positions, to_scale=True
            ).draw_network(ego_panel, title=title)
        for name, column in scores.items():
            scene.add_tooltip_field(name, column.dropna())
        alter_count = len(alters)
        tie_count = network.extract_subnetwork(alter_indices).ties.nnz // 2
        dyad_count = alter_count * (alter_count - 1) // 2
        ego_graph = trace_call(nx.ego_graph, G, ego)
        if not alter_count:
            return f"{ego} has no alters.", ego_graph
        density_text = f"Density {tie_count / dyad_count:.2f}" if dyad_count else "No density"
        effective_size = alter_count - 2 * tie_count / alter_count
        caption = (
            f"{ego} has {format_count(alter_count, 'alter')}, "
            f"with {format_count(tie_count, 'tie')} and "
            f"{format_count(dyad_count - tie_count, 'hole')} among them.\n"
            f"{density_text}, effective size {effective_size:.1f}, "
            f"constraint {scores['constraint'].iloc[ego_index]:.2f}."
        )
        return caption, ego_graph

    return SceneExplorer(
        "pick an ego", draw_scene, {"ego": make_actor_menu("Ego", network.actors, start)}, (10, 4.6)
    )


@public
def lost_respondents(G: GraphLike, *, pos: Positions = None, seed: int = 1) -> Explorer:
    """Remove respondents by clicking or at random, and compare observed with true centrality.

    Returns
    -------
    Explorer
        Its `result` is the table of the measure, in the network that the survey would see.

    Examples
    --------
    >>> print(nl.explore.lost_respondents(nl.datasets.kapferer()).set(missing=["Chisokone"]).caption)
    With 1 of 39 missing, the survey sees 134 of 158 ties.
    Among those who answered, measured and true betweenness have a rank correlation of 0.98.

    References
    ----------
    See lesson 24.
    """
    G = validate_explorer_input(G, "lost respondents", pos, weight=None)
    network = G.network
    actor_count = len(G.network)
    measures = [
        "betweenness",
        "in_degree" if network.directed else "degree",
        "closeness",
        "eigenvector",
    ]
    true_scores = centrality(network, measures).round(9)
    random_order = network.get_actor_names(
        make_rng(seed).permutation(order_by_name(network.actors))
    )

    def draw_scene(
        scene: Scene, missing: tuple[Actor, ...], at_random: int, measure: str, reported: bool
    ) -> tuple[str, TracedValue]:
        selected_actors = network.get_actor_names(map(network.get_actor_index, missing))
        nonrespondents = list(dict.fromkeys([*selected_actors, *random_order[:at_random]]))
        respondents = [actor for actor in network.actors if actor not in nonrespondents]
        if reported:
            # A directed tie is reported by its sender, and an undirected tie by either endpoint.
            lost_ties = [
                (source, target)
                for source, target in G.value.edges
                if source in nonrespondents and (network.directed or target in nonrespondents)
            ]
            observed_graph = G.make_restricted_view(ties=lost_ties)
        else:
            observed_graph = G.make_restricted_view(nonrespondents)
        observed_scores = trace_call(centrality, observed_graph, [measure], weight=None)
        respondent_indices = list(map(network.get_actor_index, respondents))
        row_indices = observed_scores.value.index.get_indexer(true_scores.index[respondent_indices])
        expected = true_scores[measure].iloc[respondent_indices]
        measured = (
            observed_scores.value[measure].iloc[row_indices].round(9).set_axis(expected.index)
        )

        network_panel, chart_panel = scene.split_panels(3, 2)
        padded_graph = nx.compose(nx.create_empty_copy(G.value), observed_graph.value)
        colours = dict.fromkeys(respondents, style.LIGHT_BLUE)
        G.diagram.draw_network(
            network_panel,
            ties=padded_graph,
            colours=colours,
            faded=nonrespondents,
            title="What the survey sees",
        )
        max_score = np.nanmax([*true_scores[measure], *measured, MIN_AXIS_RANGE])
        chart = Chart(
            chart_panel,
            [0, max_score],
            [0, max_score],
            f"Each respondent's {measure}",
            "true",
            "measured",
        )
        chart.add_line([0, max_score], [0, max_score], style.TIE_COLOUR, 1, dashed=True)
        chart.add_points(expected, measured, actors=respondents)
        scene.add_tooltip_field("true", expected.dropna())
        scene.add_tooltip_field("measured", measured.dropna())
        tie_summary = f"{padded_graph.number_of_edges()} of {G.value.number_of_edges()} ties"
        caption = (
            f"With {len(nonrespondents)} of {actor_count} missing, the survey sees {tie_summary}."
        )
        is_comparable = expected.notna() & measured.notna()
        if min(expected[is_comparable].nunique(), measured[is_comparable].nunique()) > 1:
            rank_correlation = expected[is_comparable].rank().corr(measured[is_comparable].rank())
            caption += (
                f"\nAmong those who answered, measured and true {measure} have a rank correlation "
                f"of {rank_correlation:.2f}."
            )
        return caption, observed_scores

    controls = {
        "at_random": slider(
            "Lost at random", range(0, actor_count // 2 + 1, 1 + actor_count // 50)
        ),
        "measure": choice("Measure", measures),
        "reported": switch("Keep what others report about them"),
        "missing": ActorSelection(
            "take an actor out of the survey, or put it back", label="Put all back"
        ),
    }
    return SceneExplorer("lose respondents", draw_scene, controls, (10, 4.6))
