"""An explorer that runs any community detection or positional method on a network."""

from collections.abc import Callable
from functools import cache

from netlab.clustering.cluster import cluster
from netlab.docstrings import public
from netlab.explore.captions import format_partition
from netlab.explore.controls import choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.transform import symmetrize
from netlab.network.validation import GraphLike
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Scene
from netlab.positions.concor import concor
from netlab.positions.profile_distance import profile_distance
from netlab.subgroups.detection.every_method import DETECTION_METHOD_CALLS
from netlab.subgroups.indices.modularity import modularity

POSITION_METHOD_CALLS: dict[str, Callable[[TracedValue, int], TracedValue]] = {
    "positions: profiles": lambda G, k: trace_call(
        cluster, trace_call(profile_distance, G)
    ).call_method("cut", k),
    "positions: CONCOR": lambda G, k: trace_call(concor, G, max((k - 1).bit_length(), 1)),
}


@public
def any_method(G: GraphLike, k: int = 2, *, pos: Positions = None) -> Explorer:
    """Run any community detection method or positional analysis, and see its partition.

    Community detection methods run on the symmetrised network.

    Parameters
    ----------
    k
        The initial number of groups, for the methods that require it.

    Returns
    -------
    Explorer
        Its `result` is the groups or the positions.

    Examples
    --------
    >>> nl.explore.any_method(nl.datasets.blue_eye_hip()).set(method="Leiden").caption[:8]
    '3 groups'

    References
    ----------
    See lesson 21.
    """
    G = validate_explorer_input(G, "any method", pos)
    undirected_graph = trace_call(symmetrize, G) if G.network.directed else G

    @cache
    def run_method(method: str, k: int) -> TracedValue:
        if method in POSITION_METHOD_CALLS:
            return POSITION_METHOD_CALLS[method](G, k)
        return DETECTION_METHOD_CALLS[method](trace_call, undirected_graph, k, 1)

    def draw_scene(scene: Scene, method: str, k: int) -> tuple[str, TracedValue]:
        partition = run_method(method, k)
        G.draw_with_blocks(scene, partition.value, method)
        score = modularity(undirected_graph.value, partition.value)
        return f"{format_partition(partition.value)} Modularity: {score:z.2f}.", partition

    controls = {
        "method": choice("Method", [*DETECTION_METHOD_CALLS, *POSITION_METHOD_CALLS], "Leiden"),
        "k": slider("Groups, if it asks", G.get_group_counts(), k),
    }
    return SceneExplorer("any method", draw_scene, controls, (9, 4.2), button="Run")
