"""Explorers of cliques and their relaxations."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import EditList, choice, make_tie_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.validation import GraphLike
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.results.display import format_count, format_names
from netlab.results.groups import Cover
from netlab.subgroups.cohesive.k_components import k_components
from netlab.subgroups.cohesive.k_cores import k_cores
from netlab.subgroups.cohesive.k_plexes import k_plexes
from netlab.subgroups.cohesive.n_cliques import n_clans, n_cliques
from netlab.validation import validate_integer

SUBGROUP_METHODS: dict[str, Callable[..., Cover]] = {
    "n-clique": n_cliques,
    "n-clan": n_clans,
    "k-plex": k_plexes,
    "k-core": k_cores,
    "k-component": k_components,
}
MAX_DISPLAYED_SETS = 20
UNSELECTED_SET_SHADE = 0.35
MAX_K = 1_000


@public
def relatives(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Choose a clique relaxation and its n or k, and page through the subgroups that it finds.

    Returns
    -------
    Explorer
        Its `result` is all the sets.

    Examples
    --------
    >>> print(nl.explore.relatives(nl.datasets.blue_eye_hip()).caption)
    6 sets, holding 13 of 15 actors; 7 of them are in more than one.
    Set 0: 3, 10, 11, 12.

    References
    ----------
    See lesson 05.
    """
    G = validate_explorer_input(G, "clique relatives", pos, weight=None, directed=False)
    network = G.network
    set_slider = slider("Show set", range(MAX_DISPLAYED_SETS))
    find_subgroups = cache(lambda kind, number: trace_call(SUBGROUP_METHODS[kind], G, number))

    def draw_scene(scene: Scene, kind: str, number: int, shown: int) -> tuple[str, TracedValue]:
        cover = find_subgroups(kind, number)
        network_panel, chart_panel = scene.split_panels(3, 2.2)
        subgroups = cover.value
        shown = set_slider.limit_options(len(cover.value))
        if not len(subgroups):
            G.diagram.draw_network(network_panel, [], title=f"No {subgroups.method}")
            return "No set meets this definition.", cover
        internal_ties = [
            pair for pair in combinations(subgroups[shown], 2) if G.value.has_edge(*pair)
        ]
        G.diagram.draw_network(
            network_panel,
            [subgroups[shown]],
            title=f"{subgroups.method}: set {shown}",
            highlight=internal_ties,
        )
        incidence = subgroups.incidence()
        is_selected = np.arange(len(subgroups))[:MAX_DISPLAYED_SETS] == shown
        shades = np.where(is_selected, 1, UNSELECTED_SET_SHADE)
        cells = incidence[:, :MAX_DISPLAYED_SETS].toarray() * shades
        Heatmap(
            cells, network.actors, range(cells.shape[1]), (True, False), numbers=False
        ).draw_matrix(chart_panel, "Who is in which set")
        membership_counts = incidence.sum(axis=1)
        caption = (
            f"{format_count(len(subgroups), 'set')}, holding {(membership_counts > 0).sum()} of "
            f"{len(network)} actors; {(membership_counts > 1).sum()} of them are in more than one."
        )
        if len(subgroups) > MAX_DISPLAYED_SETS:
            caption += f" The largest {MAX_DISPLAYED_SETS} are shown."
        members = format_names(network.get_actor_names(subgroups.member_indices[shown]))
        return f"{caption}\nSet {shown}: {members}.", cover

    controls = {
        "kind": choice("Kind", list(SUBGROUP_METHODS)),
        "number": slider("n or k", range(1, 5)),
        "shown": set_slider,
    }
    return SceneExplorer("cliques and their relatives", draw_scene, controls)


@public
def cores(G: GraphLike, k: int = 3, *, pos: Positions = None) -> Explorer:
    """Toggle ties by clicking pairs of actors, and compare the k-cores with the k-components.

    Parameters
    ----------
    k
        The initial k.

    Returns
    -------
    Explorer
        Its `result` is the k-components.

    Examples
    --------
    >>> nl.explore.cores(nx.complete_graph(4)).caption
    '3-cores: 1 set, of size 4. 3-components: 1 set, of size 4.'

    References
    ----------
    See lesson 05.
    """
    G = validate_explorer_input(G, "cores", pos, weight=None, directed=False)

    def draw_scene(scene: Scene, toggles: EditList, k: int) -> tuple[str, TracedValue]:
        edited_graph = G.toggle_ties(toggles)
        sentences = []
        added_ties = [
            pair
            for pair in toggles
            if edited_graph.value.has_edge(*pair) and not G.value.has_edge(*pair)
        ]
        for panel, find_subgroups in zip(
            scene.split_panels(1, 1), (k_cores, k_components), strict=True
        ):
            cover = trace_call(find_subgroups, edited_graph, k)
            subgroups = cover.value
            G.diagram.draw_network(
                panel,
                subgroups,
                ties=edited_graph.value,
                highlight=added_ties,
                title=subgroups.method,
                legend=True,
            )
            summary = format_group_sizes(subgroups.sizes, "set") if len(subgroups) else "none"
            sentences.append(f"{subgroups.method}: {summary}.")
        return " ".join(sentences), cover

    controls = {
        "k": slider("k", range(1, max(validate_integer("k", k, maximum=MAX_K), 5) + 1), k),
        "toggles": make_tie_editor(),
    }
    return SceneExplorer("cores and components", draw_scene, controls, (9, 3.6))
