"""Explorers of a network's representations: diagram, matrix, edge list and layout."""

import networkx as nx
import numpy as np

from netlab import plot
from netlab.docstrings import public
from netlab.explore.controls import EditList, choice, make_tie_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_groups, validate_explorer_input
from netlab.explore.traced_value import TracedValue, include_dragged_positions, trace_call
from netlab.network.core import Actor
from netlab.network.groups import Groups
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Panel, Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count

MAX_LISTED_TIES = 16


@public
def three_views(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Toggle a tie, and see it in the node-link diagram, the adjacency matrix and the edge list.

    Returns
    -------
    Explorer
        Its `result` is the edited graph.

    Examples
    --------
    >>> nl.explore.three_views(nl.datasets.toy_selection()).set(toggles=[(1, 6)]).caption
    '13 ties. Added the tie from 1 to 6: row 1, column 6 of the matrix.'

    References
    ----------
    See lesson 00.
    """
    G = validate_explorer_input(G, "three views", pos, missing=True, negative=True)

    def draw_scene(scene: Scene, toggles: EditList) -> tuple[str, TracedValue]:
        edited_graph = G.toggle_ties(toggles)
        last_toggled = [pair for pair in toggles[-1:] if pair[0] != pair[1]]
        graph = edited_graph.value
        added_ties = [pair for pair in last_toggled if graph.has_edge(*pair)]
        network_panel, matrix_panel, list_panel = scene.split_panels(4, 3.8, 1.6)
        G.diagram.draw_network(
            network_panel,
            ties=graph,
            title="Picture",
            highlight=added_ties,
            dashed=[] if added_ties else last_toggled,
        )
        heatmap = Heatmap.from_network(graph).draw_matrix(matrix_panel, "Matrix")
        _draw_edge_list(list_panel.add_title("Edge list"), graph, added_ties)
        tie_summary = format_count(graph.number_of_edges(), "tie")
        if not last_toggled:
            return f"{tie_summary}.", edited_graph
        endpoint_indices = [G.network.get_actor_index(actor) for actor in last_toggled[0]]
        if graph.is_directed():
            heatmap.add_outline(endpoint_indices[:1], endpoint_indices[1:])
        else:
            heatmap.add_outline(endpoint_indices, endpoint_indices[::-1])
        source, target = last_toggled[0]
        action = "Added" if added_ties else "Removed"
        caption = (
            f"{tie_summary}. {action} the tie from {source} to {target}: "
            f"row {source}, column {target} of the matrix."
        )
        return caption, edited_graph

    return SceneExplorer(
        "one network, three views", draw_scene, {"toggles": make_tie_editor()}, (9, 3.8)
    )


def _draw_edge_list(panel: Panel, graph: nx.Graph, added_ties: list[tuple[Actor, Actor]]) -> None:
    """Write at most MAX_LISTED_TIES ties, scrolled so that the tie in `added_ties` is visible."""
    new_ties = (
        added_ties if graph.is_directed() else added_ties + [pair[::-1] for pair in added_ties]
    )
    ties = list(graph.edges)
    connector = " → " if graph.is_directed() else " – "
    new_row = next((row for row, pair in enumerate(ties) if pair in new_ties), 0)
    first_row = max(0, new_row - MAX_LISTED_TIES + 2)
    rows = ties[first_row : first_row + MAX_LISTED_TIES]
    if len(ties) > MAX_LISTED_TIES:
        rows.append(("…", "…"))
    texts = [
        connector.join(style.truncate_label(endpoint, 8) for endpoint in pair) for pair in rows
    ]
    is_new = [pair in new_ties for pair in rows]
    box = panel.box
    panel.add_layer(
        "text",
        "ties",
        key=texts,
        x=[box.left + box.width / 2] * len(rows),
        text=texts,
        size=9.5,
        bold=is_new,
        y=box.top + 8 + np.arange(len(rows)) * box.height / (MAX_LISTED_TIES + 1.5),
        colour=[
            style.HIGHLIGHT_COLOUR if is_new_tie else style.TEXT_COLOUR for is_new_tie in is_new
        ],
    )


LAYOUT_CAPTIONS = {
    "distance": "Distances on the page follow the number of steps between actors.",
    "spring": "Ties pull like springs and all actors repel. Each attempt starts at random.",
    "circle": "Actors stand in a ring, in the order in which the data lists them.",
    "random": "Actors are dropped anywhere. Nearness means nothing.",
}


@public
def layouts(G: GraphLike, groups: Groups | None = None) -> Explorer:
    """Draw the same network with different layout algorithms.

    Returns
    -------
    Explorer
        Its `result` is the layout with any actors that were dragged, to pass as `pos=`.

    Examples
    --------
    >>> nl.explore.layouts(nl.datasets.florentine()).set(layout="circle").caption[:24]
    'Actors stand in a ring, '

    References
    ----------
    See lesson 00.
    """
    G = validate_explorer_input(G, "layouts", missing=True, negative=True, grouped=True)
    colour_groups = validate_explorer_groups(G, groups).value
    tie_summary = format_count(len(G.network.to_edge_arrays()[0]), "tie")

    def draw_scene(scene: Scene, layout: str, attempt: int) -> tuple[str, TracedValue]:
        positions = trace_call(plot.layout, G, layout, seed=attempt - 1)
        title = f"{layout.capitalize()} layout"
        NodeLinkDiagram(G.network, positions.value).draw_network(
            scene.split_panels(1)[0], colour_groups, title=title, legend=True
        )
        caption = f"{LAYOUT_CAPTIONS[layout]} The {tie_summary} never change."
        return caption, include_dragged_positions(positions, scene.pos)

    controls = {
        "layout": choice("Layout", list(LAYOUT_CAPTIONS)),
        "attempt": slider("Attempt", range(1, 7)),
    }
    return SceneExplorer("layouts", draw_scene, controls, (7.5, 4.2))
