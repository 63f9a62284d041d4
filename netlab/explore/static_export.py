"""Precomputes explorers' states for the book and the slides, which run without a kernel."""

import base64
import gzip
import json
import math
from itertools import product
from typing import Any, Protocol

import numpy as np

from netlab.explore.bundler import build_bundle
from netlab.explore.controls import Message, Selector, Switch
from netlab.plot.scene.core import Scene

MAX_SCENES = 400
MAX_RASTER_SCENES = 24  # A matplotlib image is many times the size of a vector scene.
SLIDER_SUBSAMPLING_WEIGHT = 3  # Sliders lose options before menus do.
ANY_OPTION = -1  # A wildcard in a tuple of option indices.


class ExportableExplorer(Protocol):
    """The part of `Explorer` that the export uses."""

    title: str
    controls: dict[str, Any]
    scene: Scene
    is_zoomable: bool

    @property
    def values(self) -> dict[str, Any]: ...

    def set(self, **values: Any) -> Any: ...

    def get_state(self) -> Message: ...


def precompute_states(explorer: ExportableExplorer) -> Message:
    """Render `explorer` on the grid of its sliders, menus and switches, subsampled if it is large."""
    initial_values = explorer.values
    initial_state = explorer.get_state()
    controls = {
        name: control
        for name, control in explorer.controls.items()
        if isinstance(control, Selector | Switch)
    }
    is_raster = any(layer["kind"] == "image" for layer in explorer.scene.layers)
    option_indices = _subsample_options(controls, MAX_RASTER_SCENES if is_raster else MAX_SCENES)
    part_indices: dict[str, int] = {}
    states: list[Message] = []
    # Once `limit_options` clamps a control, its later options all give the same state.
    clamped_states: dict[tuple[int, ...], Message] = {}
    for indices in product(*option_indices.values()):
        patterns = [(*indices[:k], ANY_OPTION, *indices[k + 1 :]) for k in range(len(indices))]
        clamped_state = next(filter(None, map(clamped_states.get, patterns)), None)
        if clamped_state:
            states.append(clamped_state)
            continue
        values = {
            name: _get_option_values(controls[name])[index]
            for name, index in zip(option_indices, indices, strict=True)
        }
        explorer.set(**values)
        states.append(_compact_state(explorer.get_state(), option_indices, part_indices))
        for pattern, (name, value) in zip(patterns, values.items(), strict=True):
            if controls[name].value != value:
                clamped_states[pattern] = states[-1]
    explorer.set(**{name: initial_values[name] for name in controls})

    notes = []
    if any(
        len(option_indices[name]) < len(_get_option_values(controls[name])) for name in controls
    ):
        notes.append("This page has only some of the settings. The notebook has them all.")
    if len(controls) < len(explorer.controls):
        notes.append("To edit this picture, open the lesson's notebook.")
    return {
        "title": explorer.title,
        "is_zoomable": explorer.is_zoomable,
        "controls": _restrict_controls(initial_state, option_indices),
        "note": " ".join(notes),
        "states": states,
        "parts": list(part_indices),
    }


def render_embedded_html(data: Message, fallback_html: str) -> str:
    """Return HTML that shows `fallback_html` until the page's script renders `data` in its place."""
    compressed_data = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    encoded_data = base64.b64encode(compressed_data).decode()
    return f'<div class="netlab-interactive" data-gzip="{encoded_data}">{fallback_html}</div>'


def render_script_tag() -> str:
    """Return the script element to append to a page that uses `render_embedded_html`."""
    return f'<script type="module">{build_bundle("static_page.js")}</script>'


def _compact_state(
    state: Message, option_indices: dict[str, list[int]], part_indices: dict[str, int]
) -> Message:
    """Return the fields of `state` that vary, with the scene's parts interned in `part_indices`.

    Most layers are identical in many scenes, so each is stored once and referred to by index.
    """

    def intern_part(part: Any) -> int:
        return part_indices.setdefault(json.dumps(part, separators=(",", ":")), len(part_indices))

    scene = state["scene"] | {"layers": list(map(intern_part, state["scene"]["layers"]))}
    scene |= {"names": intern_part(scene["names"]), "tooltips": intern_part(scene["tooltips"])}
    controls = _restrict_controls(state, option_indices)
    return {key: state[key] for key in ("caption", "code", "failed")} | {
        "scene": scene,
        "enabled_count": {name: control.get("enabled_count") for name, control in controls.items()},
    }


def _get_option_values(control: Selector | Switch) -> list[Any]:
    return control.values if isinstance(control, Selector) else [False, True]


def _subsample_options(
    controls: dict[str, Selector | Switch], max_states: int
) -> dict[str, list[int]]:
    """Return the option indices to export for each control, for at most `max_states` combinations.

    The current value and `priority_values` are selected first, then others by farthest-point sampling.
    """
    counts = {name: len(_get_option_values(control)) for name, control in controls.items()}
    weights = {
        name: SLIDER_SUBSAMPLING_WEIGHT if control.control_type == "slider" else 1
        for name, control in controls.items()
    }
    while math.prod(counts.values()) > max_states:
        counts[max(counts, key=lambda name: (counts[name] - 1) * weights[name])] -= 1
    option_indices = {}
    for name, control in controls.items():
        values = _get_option_values(control)
        priority_values = [control.value, *getattr(control, "priority_values", ())]
        selected_indices = list(dict.fromkeys(map(values.index, priority_values)))
        while len(selected_indices) < counts[name]:
            distances = abs(np.subtract.outer(range(len(values)), selected_indices)).min(axis=1)
            selected_indices.append(int(distances.argmax()))
        option_indices[name] = sorted(selected_indices[: counts[name]])
    return option_indices


def _restrict_controls(state: Message, option_indices: dict[str, list[int]]) -> Message:
    return {
        name: _restrict_options(state["controls"][name], indices)
        for name, indices in option_indices.items()
    }


def _restrict_options(control: Message, indices: list[int]) -> Message:
    """Return the serialised `control` with only the options at `indices`."""
    if control["kind"] == "switch":
        return control
    restricted_control = dict(control)
    for key in ("options", "actors"):
        if key in control:
            restricted_control[key] = [control[key][index] for index in indices]
    restricted_control["value"] = max(sum(index <= control["value"] for index in indices) - 1, 0)
    restricted_control["enabled_count"] = sum(index < control["enabled_count"] for index in indices)
    return restricted_control
