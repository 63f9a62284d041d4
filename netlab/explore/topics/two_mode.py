"""Explorers of two-mode networks: their two projections, and the backbones of one."""

import networkx as nx
import numpy as np
from scipy import stats

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import ActorSelection, choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import ExplorerInput, validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.core import Actor
from netlab.network.transform import affiliations, dichotomize, project
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.plot.scene.node_style import SECOND_MODE_COLOUR
from netlab.results.display import format_count

MAX_SLIDER_OPTIONS = 60
MAX_CONSECUTIVE_COUNTS = 30  # The slider has every tie count up to this, and a sample above it.


@public
def duality(G: GraphLike) -> Explorer:
    """Remove people or events from a two-mode network by clicking, and see both projections.

    Parameters
    ----------
    G
        A two-mode graph, whose nodes have `bipartite` 0 for people and 1 for events.

    Returns
    -------
    Explorer
        Its `result` is the projection onto the people, with all of its values.

    Examples
    --------
    >>> print(nl.explore.duality(nl.datasets.old_south()).set(struck=["E9"]).caption)
    77 attendances make 120 ties among the people, and 53 ties among the events.

    References
    ----------
    See lesson 25.
    """
    G = _validate_two_mode(G, "duality")
    full_projections = [project(G.value, mode) for mode in (0, 1)]
    circular_diagrams = [
        NodeLinkDiagram(projection, "circle", to_scale=True) for projection in full_projections
    ]
    bipartite_positions = {
        node: (mode, -height)
        for mode, projection in enumerate(full_projections)
        for node, height in zip(projection, np.linspace(0, 3, len(projection)), strict=True)
    }
    bipartite_diagram = NodeLinkDiagram(G.value, bipartite_positions)
    max_weight = max(
        value
        for projection in full_projections
        for *_, value in [(1,), *projection.edges(data="weight")]
    )

    def draw_scene(scene: Scene, struck: tuple[Actor, ...], least: int) -> tuple[str, TracedValue]:
        struck = tuple(G.network.get_actor_names(map(G.network.get_actor_index, struck)))
        remaining_graph = G.make_restricted_view(
            ties=[tie for tie in G.value.edges if set(tie) & set(struck)]
        )
        projections = [trace_call(project, remaining_graph, mode) for mode in (0, 1)]
        people_panel, bipartite_panel, event_panel = scene.split_panels(1.25, 1, 1.05)
        bipartite_diagram.draw_network(
            bipartite_panel, ties=remaining_graph.value, faded=struck, title="Both modes"
        )
        tie_summaries = []
        for panel, diagram, projection, title, fill in zip(
            (people_panel, event_panel),
            circular_diagrams,
            projections,
            ("People", "Events"),
            (style.LIGHT_BLUE, SECOND_MODE_COLOUR),
            strict=True,
        ):
            visible_graph = projection.value.copy()
            visible_graph.remove_edges_from(
                set(visible_graph.edges) - set(dichotomize(visible_graph, least).edges)
            )
            faded = set(struck) & set(visible_graph)
            colours = dict.fromkeys(visible_graph, fill)
            diagram.draw_network(
                panel, ties=visible_graph, colours=colours, faded=faded, title=title
            )
            tie_summaries.append(format_count(visible_graph.number_of_edges(), "tie"))
        attendances = format_count(remaining_graph.value.number_of_edges(), "attendance")
        caption = (
            f"{attendances} make {tie_summaries[0]} among the people, "
            f"and {tie_summaries[1]} among the events."
        )
        return caption, projections[0]

    controls = {
        "least": slider("Least shared", range(1, min(max_weight, MAX_SLIDER_OPTIONS) + 1)),
        "struck": ActorSelection(
            "strike out a person or an event, or bring it back", label="Bring all back"
        ),
    }
    return SceneExplorer("both modes and both projections", draw_scene, controls, (10.5, 4.4))


@public
def backbone(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Extract a projection's backbone by co-occurrence, Newman's weights or a hypergeometric test.

    Parameters
    ----------
    G
        A two-mode graph, whose nodes have `bipartite` 0 for people and 1 for events.

    Returns
    -------
    Explorer
        Its `result` is the graph of the ties that are kept. Equally strong ties stay or go together.

    Examples
    --------
    >>> nl.explore.backbone(nl.datasets.old_south()).set(kept=20).result.number_of_edges()
    24

    References
    ----------
    See lesson 25.
    """
    G = _validate_two_mode(G, "backbone")
    table = affiliations(G.value)
    projection = project(G.value)
    if not projection.number_of_edges():
        raise NetlabError(
            "The projection of `G` onto its people has 0 ties. A backbone requires at least "
            "two people who share an event."
        )
    names = list(table.index)
    incidence = table.to_numpy(float)
    diagram = NodeLinkDiagram(projection, pos)
    event_counts = incidence.sum(axis=1)
    cooccurrence = incidence @ incidence.T
    sources, targets = np.triu(cooccurrence, 1).nonzero()
    newman_weights = incidence / (incidence.sum(axis=0) - 1).clip(min=1) @ incidence.T
    p_values = stats.hypergeom.sf(
        cooccurrence[sources, targets] - 1,
        table.shape[1],
        event_counts[sources],
        event_counts[targets],
    )
    # Each rule has the ties' strengths, and a function that formats the cut-off for the caption.
    rules = {
        "events shared": (
            cooccurrence[sources, targets],
            lambda cutoff: f"share {cutoff:g} or more events",
        ),
        "attention": (
            newman_weights[sources, targets],
            lambda cutoff: f"have attention of {cutoff:.2f} or more",
        ),
        "beyond chance": (-p_values, lambda cutoff: f"have a p-value of {-cutoff:.3f} or less"),
    }

    def draw_scene(scene: Scene, rule: str, kept: int) -> tuple[str, TracedValue]:
        strengths = rules[rule][0].round(12)
        format_cutoff = rules[rule][1]
        cutoff = np.sort(strengths)[-kept]
        selected_ties = zip(sources[strengths >= cutoff], targets[strengths >= cutoff], strict=True)
        backbone_graph = trace_call(nx.Graph, [(names[i], names[j]) for i, j in selected_ties])
        graph = nx.compose(nx.empty_graph(names), backbone_graph.value)
        sorted_components = sorted(
            nx.connected_components(backbone_graph.value), key=len, reverse=True
        )
        network_panel, chart_panel = scene.split_panels(3, 2)
        diagram.draw_network(
            network_panel, sorted_components, ties=graph, title=f"The backbone: {rule}"
        )
        degrees = [graph.degree[name] for name in names]
        chart = Chart(
            chart_panel,
            [0, event_counts.max()],
            [0, len(names) - 1],
            "Who keeps the ties",
            "events attended",
            "ties kept",
        )
        chart.add_points(event_counts, degrees, actors=names)
        scene.add_tooltip_field("events", dict(zip(names, event_counts, strict=True)))
        tie_summary = format_count(graph.number_of_edges(), "tie")
        isolate_count = len(names) - len(backbone_graph.value)
        isolate_note = (
            f" That leaves {format_count(isolate_count, 'actor')} without a tie."
            if isolate_count
            else ""
        )
        component_summary = format_group_sizes(list(map(len, sorted_components)), "piece")
        caption = f"{tie_summary}, of the pairs that {format_cutoff(cutoff)}."
        return f"{caption}\n{component_summary}.{isolate_note}", backbone_graph

    coarse_counts = range(len(sources), 0, -(1 + len(sources) // MAX_SLIDER_OPTIONS))
    tie_counts = sorted({*range(1, min(len(sources), MAX_CONSECUTIVE_COUNTS) + 1), *coarse_counts})
    controls = {
        "rule": choice("Strength is", list(rules)),
        "kept": slider("Ties to keep", tie_counts, tie_counts[len(tie_counts) * 2 // 3]),
    }
    return SceneExplorer("three backbones", draw_scene, controls)


def _validate_two_mode(G: GraphLike, explorer_name: str) -> ExplorerInput:
    explorer_input = validate_explorer_input(G, explorer_name, weight=None, directed=False)
    if not explorer_input.network.two_mode:
        raise NetlabError(
            f"The {explorer_name} explorer requires `G` to be two-mode, got a one-mode network. "
            "Its nodes must have the attribute 'bipartite', 0 for people and 1 for events, "
            "with ties only between the two."
        )
    return explorer_input
