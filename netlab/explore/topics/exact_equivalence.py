"""Explorers of the exact equivalences."""

from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import EditList, choice, make_group_editor
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, format_source, trace_call
from netlab.network.validation import GraphLike
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Scene
from netlab.positions.automorphic import automorphic_equivalence
from netlab.positions.equivalence_test import equivalence_test
from netlab.positions.regular import regular_equivalence
from netlab.positions.structural import structural_equivalence

MAX_CLASSES = 8
EQUIVALENCES = {
    "structural": structural_equivalence,
    "automorphic": automorphic_equivalence,
    "regular": regular_equivalence,
}


@public
def equivalences(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Compare structural, automorphic and regular equivalence, by their classes and blocks.

    Returns
    -------
    Explorer
        Its `result` is the classes.

    Examples
    --------
    >>> nl.explore.equivalences(nl.datasets.wasserman_faust()).set(kind="regular").caption
    '3 classes, of sizes 1, 3, 5.'

    References
    ----------
    See lesson 09.
    """
    G = validate_explorer_input(G, "equivalences", pos, negative=True)

    def draw_scene(scene: Scene, kind: str) -> tuple[str, TracedValue]:
        classes = trace_call(EQUIVALENCES[kind], G)
        G.draw_with_blocks(scene, classes.value, classes.value.method, "class")
        return f"{format_group_sizes(classes.value.sizes, 'class')}.", classes

    return SceneExplorer(
        "kinds of equivalence", draw_scene, {"kind": choice("Equivalence", list(EQUIVALENCES))}
    )


@public
def colouring(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Assign actors to classes by clicking, and test the partition for each type of equivalence.

    Returns
    -------
    Explorer
        Its `result` is each actor's class, as a dict.

    Examples
    --------
    >>> print(nl.explore.colouring(nx.cycle_graph(5)).caption)
    Structural: no, because 1 has 1 tie to 2, and 0 has none.
    Automorphic: yes.
    Regular: yes.

    References
    ----------
    See lesson 09.
    """
    G = validate_explorer_input(G, "colouring", pos, negative=True)
    network = G.network

    def draw_scene(scene: Scene, moved: EditList) -> tuple[str, TracedValue]:
        labels = dict.fromkeys(network.actors, 0)
        sentences = []
        labels |= {
            network.actors[network.get_actor_index(actor)]: class_index
            for actor, class_index in moved
        }
        G.draw_with_blocks(scene, labels, "Your classes", "class")
        for equivalence in EQUIVALENCES:
            reasons = equivalence_test(network, labels, equivalence).faults["because"].tolist()
            outcome = f"no, because {reasons[0]}" if reasons else "yes"
            sentences.append(f"{equivalence.capitalize()}: {outcome}.")
        return "\n".join(sentences), TracedValue(format_source(labels), labels)

    # Every actor starts in class 0, so its tool comes last.
    class_indices = [*range(1, min(len(network), MAX_CLASSES)), 0]
    return SceneExplorer(
        "colour it yourself", draw_scene, {"moved": make_group_editor(class_indices, "class")}
    )
