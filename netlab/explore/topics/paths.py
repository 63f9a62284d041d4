"""Explorers of shortest paths and cut vertices."""

from itertools import islice, pairwise

import networkx as nx

from netlab.descriptive.centrality import centrality
from netlab.descriptive.components import components
from netlab.descriptive.geodesics import geodesics
from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import make_actor_menu
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.convert import build_graph
from netlab.network.core import Actor
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_bars
from netlab.plot.scene.core import Scene
from netlab.results.display import format_count

MAX_PATHS = 200
MAX_LISTED_PATHS = 4
MAX_BARS = 6


@public
def paths(
    G: GraphLike, start: Actor = None, end: Actor = None, *, pos: Positions = None
) -> Explorer:
    """Select two actors, and see every shortest path between them.

    Parameters
    ----------
    start
        The initial source actor.
    end
        The initial target actor.

    Returns
    -------
    Explorer
        Its `result` is the list of paths or, where there is none or there are over 200, the
        distance.

    Examples
    --------
    >>> print(nl.explore.paths(nl.datasets.line(3), "A", "C").caption)
    Distance 2, by 1 shortest path.
    A – B – C

    References
    ----------
    See lesson 01.
    """
    G = validate_explorer_input(G, "paths", pos, weight=None)
    graph = build_graph(G.network)
    actors = G.network.actors

    def draw_scene(scene: Scene, start: Actor, end: Actor) -> tuple[str, TracedValue]:
        is_reachable = nx.has_path(graph, start, end)
        shortest_paths = (
            list(islice(nx.all_shortest_paths(graph, start, end), MAX_PATHS + 1))
            if is_reachable
            else []
        )
        colours = {actor: style.PALETTE[1] for path in shortest_paths for actor in path}
        G.diagram.draw_network(
            scene.split_panels(1)[0],
            colours=colours | dict.fromkeys([start, end], style.PALETTE[0]),
            highlight=[tie for path in shortest_paths for tie in pairwise(path)],
            title=f"Shortest paths from {start} to {end}",
        )
        if 0 < len(shortest_paths) <= MAX_PATHS:
            result = trace_call(list, trace_call(nx.all_shortest_paths, G, start, end))
            count_text = format_count(len(shortest_paths), "shortest path")
        else:
            result = trace_call(geodesics, G).get_attribute("at")[start, end]
            count_text = f"over {MAX_PATHS} shortest paths"
        if not shortest_paths:
            return f"No path leads from {start} to {end}, so the distance is infinite.", result
        path_texts = [" – ".join(map(str, path)) for path in shortest_paths[:MAX_LISTED_PATHS]]
        summary = f"Distance {len(shortest_paths[0]) - 1}, by {count_text}."
        return "\n".join([summary, *path_texts]), result

    controls = {
        "start": make_actor_menu("From", actors, start),
        "end": make_actor_menu("To", actors, actors[-1] if end is None else end),
    }
    return SceneExplorer("shortest paths", draw_scene, controls, (7.5, 4.2))


@public
def removal(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Remove an actor, and see the components and the betweenness in the remaining network.

    Returns
    -------
    Explorer
        Its `result` is the components that are left.

    Examples
    --------
    >>> print(nl.explore.removal(nl.datasets.line(3)).set(actor="B").caption)
    2 components, of sizes 1, 1.
    0% of pairs can reach each other.

    References
    ----------
    See lesson 01.
    """
    G = validate_explorer_input(G, "removal", pos, weight=None)
    graph = build_graph(G.network)

    def draw_scene(scene: Scene, actor: Actor) -> tuple[str, TracedValue]:
        removed_actors = [] if actor is None else [actor]
        remaining_graph = G.make_restricted_view(removed_actors)
        removed_ties = [
            (actor, neighbour)
            for removed_actor in removed_actors
            for neighbour in nx.all_neighbors(graph, removed_actor)
        ]
        partition = trace_call(components, remaining_graph)
        betweenness = centrality(remaining_graph.value)["betweenness"]
        sorted_components = sorted(partition.value, key=len, reverse=True)
        network_panel, chart_panel = scene.split_panels(3, 2)
        drawn_graph = nx.restricted_view(
            graph, [], removed_ties + [tie[::-1] for tie in removed_ties]
        )
        title = f"Without {actor}" if removed_actors else "Everyone present"
        G.diagram.draw_network(
            network_panel,
            sorted_components,
            ties=drawn_graph,
            dashed=removed_ties,
            faded=removed_actors,
            title=title,
        )
        draw_bars(chart_panel, betweenness.nlargest(MAX_BARS), "Most between", is_actor_index=True)
        scene.add_tooltip_field("betweenness", betweenness.round(1))
        sizes = [len(component) for component in sorted_components]
        dyad_count = max(sum(sizes) * (sum(sizes) - 1), 1)
        connected_fraction = sum(size * (size - 1) for size in sizes) / dyad_count
        suffix = ", ignoring direction." if graph.is_directed() else "."
        caption = (
            f"{format_group_sizes(sizes, 'component')}.\n"
            f"{connected_fraction:.0%} of pairs can reach each other{suffix}"
        )
        return caption, partition

    return SceneExplorer(
        "remove an actor",
        draw_scene,
        {"actor": make_actor_menu("Remove", G.network.actors, none_label="(nobody)")},
    )
