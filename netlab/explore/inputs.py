"""Validation and copying of an explorer's arguments, and operations on the input network."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx

from netlab.errors import NetlabError
from netlab.explore.traced_value import TracedValue, trace_call, trace_variable
from netlab.limits import Operation
from netlab.network.convert import build_graph
from netlab.network.core import Actor, Network
from netlab.network.groups import Groups, as_grouping
from netlab.network.relations import Relations, as_relations
from netlab.network.validation import GraphLike, as_network, as_unrestricted_network
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Panel, Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.plot.scene.node_link import NodeLinkDiagram

MIN_ACTORS = 2


@dataclass(frozen=True, eq=False)
class ExplorerInput(TracedValue):
    """An explorer's network. `value` is a copy of the graph, so the caller may edit the original."""

    network: Network
    pos: Positions = None

    @cached_property
    def diagram(self) -> NodeLinkDiagram:
        return NodeLinkDiagram(self.network, self.pos)

    def get_group_counts(self, minimum: int = 2, maximum: int = 8) -> range:
        """Return the group counts from `minimum` to `maximum`, capped at the number of actors."""
        actor_count = len(self.network)
        return range(min(minimum, actor_count), min(maximum, actor_count) + 1)

    def draw_with_blocks(
        self, scene: Scene, groups: Groups, title: str, noun: str = "group"
    ) -> None:
        """Draw the network, coloured by group, beside its adjacency matrix sorted by group."""
        network_panel, matrix_panel = scene.split_panels(3, 2.4)
        self.diagram.draw_network(network_panel, groups, title=title)
        heatmap = Heatmap.from_network(self.network, groups, numbers=False)
        heatmap.draw_matrix(matrix_panel, f"Sorted by {noun}")

    def make_restricted_view(
        self, actors: Iterable[Actor] = (), ties: Iterable[tuple[Actor, Actor]] = ()
    ) -> TracedValue:
        """Return a view of the graph that excludes `actors` and `ties`."""
        actors = list(actors)
        ties = list(ties)
        return trace_call(nx.restricted_view, self, actors, ties) if actors or ties else self

    def toggle_ties(self, dyads: Iterable[tuple[Actor, Actor]]) -> TracedValue:
        """Return the graph with each of `dyads` toggled in order. Loops are ignored."""
        graph = self.value
        changes = type(graph)()  # Has an edge for each dyad that is toggled an odd number of times.
        for source, target in dyads:
            if source == target:
                continue
            if changes.has_edge(source, target):
                changes.remove_edge(source, target)
            else:
                changes.add_edge(source, target)
        removed_ties = [dyad for dyad in changes.edges if graph.has_edge(*dyad)]
        added_ties = [dyad for dyad in changes.edges if not graph.has_edge(*dyad)]
        view = self.make_restricted_view(ties=removed_ties)
        if not added_ties:
            return view
        return trace_call(nx.compose, view, trace_call(type(graph), added_ties))


def validate_explorer_input(
    G: GraphLike,
    explorer_name: str,
    pos: Positions = None,
    default_name: str = "G",
    **network_options: Any,
) -> ExplorerInput:
    """Validate and copy `G`. `network_options` are passed to `as_network`.

    `default_name` stands for `G` in the generated code if no variable of the caller refers to it.
    """
    # A method that does not support two-mode networks raises its own error.
    network_options = {"two_mode": True} | network_options
    caller = f"The {explorer_name} explorer"
    actor_count = len(as_network(G, caller, limit=Operation.EXPLORER, **network_options))
    if actor_count < MIN_ACTORS:
        raise NetlabError(
            f"{caller} requires a network with at least {MIN_ACTORS} actors, got {actor_count}."
        )
    source = trace_variable(G, default_name).source
    if type(G) in (nx.Graph, nx.DiGraph):
        graph = G.copy()  # type: ignore[union-attr]
    else:
        source = f"nl.to_graph({source})"
        graph = build_graph(as_unrestricted_network(G, explorer_name))
    network = as_network(graph, explorer_name, **network_options)
    explorer_input = ExplorerInput(source, graph, network, deepcopy(pos))
    if pos is not None:
        explorer_input.diagram  # noqa: B018 (validates `pos` now, even if it is first drawn later)
    return explorer_input


def validate_explorer_relations(
    G: Relations, explorer_name: str, pos: Positions = None, **network_options: Any
) -> tuple[TracedValue, dict[Any, ExplorerInput]]:
    """Validate and copy one or more relations. Return them as one traced value, and by name."""
    caller = f"The {explorer_name} explorer"
    names = list(as_relations(G, caller, limit=Operation.EXPLORER, **network_options))
    if isinstance(G, GraphLike) or (len(names) == 1 and not isinstance(G, Mapping) and len(G) > 1):
        relation = validate_explorer_input(G, explorer_name, pos, **network_options)
        return relation, {names[0]: relation}
    container = trace_variable(G, "G")
    keys = names if isinstance(G, Mapping) else range(len(names))
    relations = {}
    for name, key in zip(names, keys, strict=True):
        item = container[key]
        relations[name] = validate_explorer_input(
            item.value, explorer_name, pos, item.source, **network_options
        )
    graphs = {name: relation.value for name, relation in relations.items()}
    return TracedValue(container.source, graphs), relations


def validate_explorer_groups(G: ExplorerInput, groups: Groups | None) -> TracedValue:
    """Validate `groups`, and copy it to a dict from actor to group name unless it is a string."""
    traced_groups = trace_variable(groups, "groups")
    if groups is None:
        return traced_groups
    labels, names = as_grouping(G.network, groups)
    if isinstance(groups, str):
        return traced_groups
    membership = dict(zip(G.network.actors, (names[label] for label in labels), strict=True))
    return TracedValue(traced_groups.source, membership)


def draw_binary_attribute(
    panel: Panel, diagram: NodeLinkDiagram, graph: nx.Graph, labels: bool | None = None
) -> None:
    """Draw a simulated `graph`, coloured by its node attribute "attributed"."""
    colours = {
        actor: style.HIGHLIGHT_COLOUR if has_attribute else style.LIGHT_BLUE
        for actor, has_attribute in graph.nodes(data="attributed")
    }
    title = "One draw; orange has the attribute"
    diagram.draw_network(panel, ties=graph, colours=colours, labels=labels, title=title)
