"""Explorers of block types and of compound relations."""

from functools import cache

import numpy as np

from netlab.docstrings import public
from netlab.explore.captions import format_group_sizes
from netlab.explore.controls import choice, make_actor_menu, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input, validate_explorer_relations
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.convert import build_graph
from netlab.network.core import Actor
from netlab.network.relations import Relations
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.positions.fit_blockmodel import fit_blockmodel
from netlab.positions.roles import compose
from netlab.results.display import format_count, format_names
from netlab.validation import validate_integer

BLOCK_TYPE_SETS = [
    ("null", "complete"),
    ("null", "regular"),
    ("null", "complete", "regular"),
    ("null", "row-regular"),
    ("null", "column-regular"),
]
BLOCK_TYPE_ABBREVIATIONS = {"row-regular": "row-reg", "column-regular": "col-reg"}


@public
def block_types(G: GraphLike, k: int = 3) -> Explorer:
    """Choose the permitted block types, and see the best generalised blockmodel and its errors.

    Parameters
    ----------
    k
        The initial number of classes.

    Returns
    -------
    Explorer
        Its `result` is the classes.

    Examples
    --------
    >>> nl.explore.block_types(nl.datasets.knoke()).caption[-10:]
    '18 errors.'

    References
    ----------
    See lesson 12.
    """
    G = validate_explorer_input(G, "block types", weight=None)
    fit_model = cache(
        lambda k, blocks: trace_call(fit_blockmodel, G, k, list(blocks), weight=None, seed=1)
    )

    def draw_scene(scene: Scene, k: int, blocks: tuple[str, ...]) -> tuple[str, TracedValue]:
        partition = fit_model(k=k, blocks=blocks)
        matrix_panel, image_panel = scene.split_panels(5, 4)
        Heatmap.from_network(G.network, partition.value).draw_matrix(
            matrix_panel, "Sorted by class"
        )
        types, errors = (
            partition.get_attribute("details")[name].value.to_numpy()
            for name in ("image", "errors")
        )
        shades = np.select([types == "null", types == "complete"], [0, 0.5], 0.2)
        image_heatmap = Heatmap(shades, range(k), range(k), numbers=False, vmax=1).draw_matrix(
            image_panel, "Each block's type and errors"
        )
        rows, columns = np.indices((k, k)).reshape(2, -1)
        image_heatmap.add_text(
            "types",
            rows,
            columns,
            [BLOCK_TYPE_ABBREVIATIONS.get(name, name) for name in types.flat],
            dy=-6,
            size=min(10, 42 / k),
        )
        image_heatmap.add_text(
            "errors", rows, columns, list(map(str, errors.flat)), dy=7, bold=True
        )
        return (
            f"{format_group_sizes(partition.value.sizes, 'class')}. {format_count(errors.sum(), 'error')}.",
            partition,
        )

    controls = {
        "k": slider(
            "Classes", G.get_group_counts(2, 5), min(validate_integer("k", k), len(G.network))
        ),
        "blocks": choice("Blocks may be", {", ".join(types): types for types in BLOCK_TYPE_SETS}),
    }
    return SceneExplorer("block types", draw_scene, controls, (9, 4.4)).set_prefetch(fit_model)


@public
def composition(G: Relations, *, pos: Positions = None) -> Explorer:
    """Select an actor, and see its ties in the composition of two relations.

    Parameters
    ----------
    G
        A dict or list of relations.

    Returns
    -------
    Explorer
        Its `result` is the compound relation.

    Examples
    --------
    >>> family = {name: nl.datasets.family(name) for name in ["child", "son"]}
    >>> nl.explore.composition(family).set(second="son").caption
    "Ada's child's son: Gus, Jon. In all, 4 such ties."

    References
    ----------
    See lesson 12.
    """
    relations = validate_explorer_relations(G, "composition", pos, weight=None)[1]
    graphs = {name: build_graph(relation.network) for name, relation in relations.items()}
    first_relation = next(iter(relations.values()))

    def draw_scene(scene: Scene, actor: Actor, first: str, second: str) -> tuple[str, TracedValue]:
        traced_compound = trace_call(compose, relations[first], relations[second])
        network_panel, matrix_panel = scene.split_panels(3, 2.2)
        compound = traced_compound.value
        path_ties = [(actor, middle) for middle in graphs[first][actor]]
        path_ties += [(middle, end) for _, middle in path_ties for end in graphs[second][middle]]
        first_relation.diagram.draw_network(
            network_panel,
            ties=graphs[first].to_directed(),
            title=f"From {actor}: {first}, then {second}",
            colours=dict.fromkeys(compound[actor], style.PALETTE[1]) | {actor: style.PALETTE[0]},
            highlight=[tie for tie in path_ties if tie[0] != tie[1]],
        )
        Heatmap.from_network(compound).draw_matrix(matrix_panel, f"Row's {first}'s {second}")
        reached_names = format_names(list(compound[actor])) or "nobody"
        tie_summary = format_count(compound.number_of_edges(), "such tie")
        return (
            f"{actor}'s {first}'s {second}: {reached_names}. In all, {tie_summary}.",
            traced_compound,
        )

    controls = {
        "actor": make_actor_menu("Start at", first_relation.network.actors),
        "first": choice("Follow", list(relations)),
        "second": choice("and then", list(relations)),
    }
    return SceneExplorer("compose two relations", draw_scene, controls)
