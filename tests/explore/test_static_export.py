import base64
import gzip
import json
import re

import netlab as nl
from netlab.explore import static_export
from netlab.explore.explorer import SceneExplorer
from netlab.plot.interactive import INTERACTIVE_MIME_TYPE


def make_clamped_explorer(rendered_captions):
    """Return an explorer whose `length` limits its `step` slider, and record each caption."""
    step_slider = nl.explore.slider("Step", range(6))

    def draw_scene(scene, step, length):
        caption = f"{step_slider.limit_options(length)} of {length}"
        rendered_captions.append(caption)
        return caption

    controls = {"step": step_slider, "length": nl.explore.slider("Length", [2, 4])}
    return SceneExplorer("runs", draw_scene, controls)


def test_large_grid_is_subsampled_with_note(monkeypatch):
    monkeypatch.setattr(static_export, "MAX_SCENES", 32)
    explorer = nl.explore.joint_model()
    initial_values = explorer.values
    html = static_export.render_embedded_html(static_export.precompute_states(explorer), "<img>")
    data = json.loads(gzip.decompress(base64.b64decode(re.search('gzip="(.*?)"', html)[1])))
    assert len(data["states"]) == 32
    assert "only some" in data["note"]
    assert data["controls"]["beta2"]["options"] == ["0", "4"]
    assert explorer.values == initial_values


def test_subsampling_retains_priority_values():
    explorer = nl.explore.outbreak(nl.datasets.line(7), ["A"]).set(threshold=2)
    selectors = {name: control for name, control in explorer.controls.items() if name != "starters"}
    option_indices = static_export._subsample_options(selectors, static_export.MAX_SCENES)
    assert option_indices["step"][:7] == list(range(7))


def test_clamped_states_are_reused_without_rendering(monkeypatch):
    monkeypatch.setenv("NETLAB_LIVE", "1")
    rendered_captions = []
    data, _ = make_clamped_explorer(rendered_captions)._repr_mimebundle_()
    assert [state["caption"] for state in data[INTERACTIVE_MIME_TYPE]["states"]] == [
        f"{min(step, length - 1)} of {length}" for step in range(6) for length in (2, 4)
    ]
    assert rendered_captions.count("1 of 2") == rendered_captions.count("3 of 4") == 2


def test_export_creates_no_widget(monkeypatch):
    monkeypatch.setenv("NETLAB_LIVE", "1")
    explorer = make_clamped_explorer([])
    explorer._repr_mimebundle_()
    assert "view" not in vars(explorer)
