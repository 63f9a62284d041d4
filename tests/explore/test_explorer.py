"""Explorer's updates, undo, drags and results, driven by the browser's messages."""

import pickle

import ipywidgets
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from explorer_helpers import make_example_explorer, make_explorer

import netlab as nl
from netlab.explore.snapshots import WIDGET_VIEW_MIME_TYPE

DRAG_TARGET = (0.25, -1.5)


def get_node_layer(explorer):
    return next(layer for layer in explorer.scene.layers if "layout_id" in layer)


def click_actors(explorer, control_name, *actors):
    indices = [explorer.scene.actor_ids[actor] for actor in actors]
    explorer.handle_message({"name": control_name, "action": {"tool": 0, "actors": indices}})


def drag_first_actor(explorer):
    """Drag the first actor in the first diagram to `DRAG_TARGET`, and return that actor."""
    layer = get_node_layer(explorer)
    explorer.handle_message({"dragged": [layer["layout_id"], layer["actor"][0], *DRAG_TARGET]})
    return list(explorer.scene.actor_ids)[layer["actor"][0]]


def test_undo_restores_a_deselected_starter():
    explorer = nl.explore.outbreak(nl.datasets.line(7), ["A", "B", "C"])
    click_actors(explorer, "starters", "A")
    explorer.handle_message({"undo": True})
    assert explorer.values["starters"] == ("A", "B", "C")
    assert "from 3 starters" in explorer.caption


def test_undo_before_any_click_keeps_the_initial_starters():
    explorer = nl.explore.outbreak(nl.datasets.line(7), ["A", "B"])
    assert not explorer.get_state()["can_undo"]
    explorer.handle_message({"undo": True})
    assert explorer.values["starters"] == ("A", "B")


def test_undo_reverts_edits_of_two_controls_in_reverse_order():
    explorer = nl.explore.homophily(nl.datasets.toy_selection(), "attr1")
    history = []
    for control_name, actors in [("toggles", [1, 6]), ("changes", [2]), ("toggles", [5, 1])]:
        history.append(explorer.values)
        click_actors(explorer, control_name, *actors)
    for expected_values in reversed(history):
        explorer.handle_message({"undo": True})
        assert explorer.values == expected_values
    assert not explorer.get_state()["can_undo"]


def test_undo_reverts_a_reset():
    explorer = nl.explore.three_views(nl.datasets.toy_selection())
    click_actors(explorer, "toggles", 1, 6)
    explorer.handle_message({"name": "toggles", "action": {"clear": True}})
    assert not explorer.result.has_edge(1, 6)
    explorer.handle_message({"undo": True})
    assert explorer.result.has_edge(1, 6)


@pytest.mark.parametrize(
    ("name", "control_name"), [("recover_effects", "selection"), ("any_method", "method")]
)
def test_drag_keeps_new_settings_pending_and_does_not_refit(name, control_name):
    explorer, _ = make_example_explorer(name)
    previous_result = explorer.result
    explorer.handle_message({"set": {control_name: 0}})
    actor = drag_first_actor(explorer)
    assert explorer.get_state()["caption"] == f"Press {explorer.button} to see these settings."
    assert explorer.result is previous_result
    assert explorer.pos[actor] == DRAG_TARGET


def test_drag_without_pending_settings_keeps_the_caption():
    explorer, _ = make_example_explorer("any_method")
    expected_caption = explorer.get_state()["caption"]
    drag_first_actor(explorer)
    assert explorer.get_state()["caption"] == expected_caption


def test_layout_code_includes_the_dragged_actor():
    G = nl.datasets.florentine()
    explorer, namespace = make_explorer("layouts", G)
    explorer.set(layout="spring", attempt=3)
    actor = drag_first_actor(explorer)
    expected = nl.plot.layout(G, "spring", seed=2) | {actor: DRAG_TARGET}
    assert eval(explorer.code, namespace) == explorer.result == explorer.pos == expected


def test_group_weight_code_includes_the_dragged_actor():
    explorer, namespace = make_example_explorer("group_weight")
    assert explorer.set(inside=4).code.startswith("nl.group_weighted_mds(")
    expected = explorer.pos | {drag_first_actor(explorer): DRAG_TARGET}
    pd.testing.assert_frame_equal(eval(explorer.code, namespace), explorer.result)
    assert {actor: tuple(row) for actor, row in explorer.result.iterrows()} == expected


def test_graph_is_editable_after_a_tie_is_removed():
    G = nl.datasets.toy_selection()
    explorer, namespace = make_explorer("three_views", G)
    click_actors(explorer, "toggles", 1, 2)
    for graph in (explorer.result, eval(explorer.code, namespace)):
        graph.add_edge(1, 6)
        assert set(graph.edges) == set(G.edges) - {(1, 2)} | {(1, 6)}


def test_editing_the_result_does_not_change_the_explorer():
    G = nl.datasets.toy_selection()
    explorer = nl.explore.three_views(G)
    explorer.result.clear_edges()
    assert nx.utils.edges_equal(explorer.set().result.edges, G.edges, directed=True)


def test_editing_the_input_graph_does_not_change_the_explorer():
    G = nl.project(nl.datasets.old_south())
    explorer = nl.explore.threshold(G, 3)
    G.clear()
    assert "2 groups" in explorer.set(level=4).caption
    assert pickle.dumps(explorer.result)


def test_dragged_position_persists_in_pos_and_code():
    G = nl.datasets.florentine()
    explorer = nl.explore.network(G)
    diagram_id = get_node_layer(explorer)["layout_id"]
    explorer.handle_message({"dragged": [diagram_id, list(G).index("Medici"), *DRAG_TARGET]})
    expected = nl.plot.layout(G) | {"Medici": DRAG_TARGET}
    assert explorer.set(size="wealth").pos == expected
    assert eval(explorer.code) == expected
    ax = nl.plot.network(G, pos=explorer.pos)
    assert any(np.allclose(point, DRAG_TARGET) for point in ax.collections[-1].get_offsets())


@pytest.fixture
def matplotlib_explorer():
    """An explorer that has an ipywidgets control, and whose `draw` raises for n=2."""

    def draw_figure(figure, n, scale):
        if n == 2:
            raise nl.NetlabError("two")
        figure.add_subplot().plot([0, scale])
        return f"{n} by {scale}", n * scale

    controls = {"n": nl.explore.slider("n", [1, 2, 3]), "scale": ipywidgets.IntSlider(5)}
    return nl.explore.Explorer("test", draw_figure, controls)


def test_draw_error_is_reported_until_next_successful_draw(matplotlib_explorer):
    matplotlib_explorer.controls["n"].value = 2
    state = matplotlib_explorer.get_state()
    assert state["failed"]
    assert state["caption"].endswith("two")
    assert matplotlib_explorer.result is None
    assert matplotlib_explorer.set(n=3).error is None


def test_ipywidgets_slider_works_as_control(matplotlib_explorer):
    matplotlib_explorer.controls["scale"].value = 7
    assert matplotlib_explorer.set(n=3).result == 21
    assert matplotlib_explorer.figure().axes[0].lines[0].get_ydata()[1] == 7
    assert matplotlib_explorer.controls["scale"] in matplotlib_explorer.widget.children


def test_button_defers_redraw_until_clicked():
    explorer = nl.explore.any_method(nl.datasets.blue_eye_hip())
    explorer.handle_message({"set": {"method": 0}})
    assert explorer.get_state()["caption"] == "Press Run to see these settings."
    assert "leiden" in explorer.code
    explorer.handle_message({"run": True})
    assert explorer.code.startswith("nl.factions(")


def test_mime_bundle_has_widget_png_and_text():
    data, _ = nl.explore.layouts(nl.datasets.line())._repr_mimebundle_()
    assert set(data) == {WIDGET_VIEW_MIME_TYPE, "image/png", "text/plain"}
    assert data["image/png"].startswith(b"\x89PNG")


def test_prefetch_receives_next_value_in_direction_of_change():
    explorer = nl.explore.factions(nl.datasets.blue_eye_hip(), 3)
    prefetched_values = []
    explorer.set_prefetch(lambda **settings: prefetched_values.append(settings["k"]))
    for k in (4, 3, 2):
        explorer.handle_message({"set": {"k": explorer.controls["k"].values.index(k)}})
        assert len(explorer.result) == k
    assert prefetched_values == [5, 2]
