"""Explorers of the search for factions."""

from functools import cache

from netlab.docstrings import public
from netlab.explore.captions import format_partition
from netlab.explore.controls import choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.validation import GraphLike
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Scene
from netlab.results.display import format_value
from netlab.subgroups.detection.factions import CRITERIA
from netlab.subgroups.detection.factions import factions as search_for_factions
from netlab.subgroups.indices.modularity import modularity


@public
def factions(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Choose the number of factions and the criterion, and see the best partition found.

    Parameters
    ----------
    k
        The initial number of groups.

    Returns
    -------
    Explorer
        Its `result` is the groups.

    Examples
    --------
    >>> print(nl.explore.factions(nl.datasets.knoke()).set(criterion="hamming").caption)
    2 groups, of sizes 7, 3. Hamming: 25 (proven best). Modularity: 0.082.

    References
    ----------
    See lesson 06.
    """
    G = validate_explorer_input(G, "factions", pos)
    find_factions = cache(
        lambda k, criterion: trace_call(search_for_factions, G, k, criterion, seed=1)
    )

    def draw_scene(scene: Scene, k: int, criterion: str) -> tuple[str, TracedValue]:
        partition = find_factions(k=k, criterion=criterion).value
        G.draw_with_blocks(scene, partition, f"Factions by {criterion}")
        optimality_note = " (proven best)" if partition.optimal else ""
        score = format_value(round(partition.score, 3))
        caption = (
            f"{format_partition(partition)} {criterion.capitalize()}: {score}{optimality_note}."
        )
        if criterion != "modularity":
            caption += f" Modularity: {modularity(G.network, partition):.3f}."
        return caption, find_factions(k=k, criterion=criterion)

    controls = {
        "k": slider("Groups", G.get_group_counts(), k),
        "criterion": choice("Criterion", CRITERIA, "correlation"),
    }
    return SceneExplorer("factions", draw_scene, controls).set_prefetch(find_factions)


@public
def search_replay(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Replay one run of tabu search or simulated annealing for factions, from a random start.

    Parameters
    ----------
    k
        The number of groups.

    Returns
    -------
    Explorer
        Its `result` is each actor's group at this step.

    Examples
    --------
    >>> nl.explore.search_replay(nl.datasets.karate()).caption[:7]
    'Step 0 '

    References
    ----------
    See lesson 06.
    """
    G = validate_explorer_input(G, "search replay", pos)
    run_search = cache(
        lambda method, start: trace_call(
            search_for_factions, G, k, method=method, starts=1, seed=start
        )
    )

    def draw_scene(scene: Scene, progress: int, method: str, start: int) -> tuple[str, TracedValue]:
        search = run_search(method, start)
        network_panel, chart_panel = scene.split_panels(3, 2)
        scores = search.value.scores.rename("correlation")
        step = round(progress / 100 * (len(scores) - 1))
        groups = search.get_attribute("history").get_attribute("iloc")[step]
        G.diagram.draw_network(network_panel, groups.value, title=f"Step {step}")
        draw_curve(chart_panel, scores, step, "The score so far", show_future=False)
        caption = f"Step {step} of {len(scores) - 1}: correlation {scores[step]:.3f}."
        return f"{caption} The best of this walk is {search.value.score:.3f}.", groups

    controls = {
        "progress": slider("Progress (%)", range(0, 101, 2), play=True),
        "method": choice("Search", ["tabu", "annealing"]),
        "start": choice("Random start", range(1, 9)),
    }
    return SceneExplorer("replay a search", draw_scene, controls)
