"""The explorer classes, which connect controls to a figure, a caption, a result and its code."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import ipywidgets as widgets
import networkx as nx
from matplotlib.figure import Figure

from netlab.errors import NetlabError
from netlab.explore.controls import Control, Message, Selector
from netlab.explore.inputs import ExplorerInput
from netlab.explore.snapshots import (
    DISPLAY_DPI,
    WIDGET_VIEW_MIME_TYPE,
    delete_stale_scenes,
    render_snapshot,
    write_last_scene,
)
from netlab.explore.static_export import precompute_states
from netlab.explore.traced_value import TracedValue, prepend_imports
from netlab.explore.widget import ExplorerWidget
from netlab.network.core import Actor
from netlab.numerics.parallel import limit_blas_threads
from netlab.plot.interactive import INTERACTIVE_MIME_TYPE, add_figure_image, is_interactive_export
from netlab.plot.scene.core import Scene
from netlab.plot.scene.matplotlib_renderer import render_figure
from netlab.validation import validate_choice

MAX_PREFETCH_SECONDS = 0.5  # A slower prefetch would block the kernel noticeably.
type DrawCallback = Callable[..., Any]


class Explorer:
    """An interactive figure that redraws when a control changes.

    `draw(figure, **values)` gets an empty matplotlib figure and each control's value under the
    control's name. It draws, and returns a caption in plain text, or a caption and a result. If
    drawing is slow, pass a `button` label: then only pressing that button redraws.

    `result` is the result for the current settings. In netlab's built-in explorers, `code` is the
    expression that reproduces it, and `pos` has the actors' positions after any drags, to pass as
    `pos=`.

    >>> from netlab.explore import Explorer, slider
    >>> def draw(figure, n):
    ...     nl.plot.network(nl.datasets.line(n), ax=figure.add_subplot())
    ...     return f"{n - 1} ties"
    >>> Explorer("A line", draw, {"n": slider("Actors", range(2, 9))}).set(n=5).caption
    '4 ties'
    """

    private = False  # If true, only the initial scene may be written to a file.
    is_zoomable = False

    def __init__(
        self,
        title: str,
        draw: DrawCallback,
        controls: Mapping[str, Any],
        size: tuple[float, float] = (9.0, 4.2),
        button: str | None = None,
    ) -> None:
        self.title = title
        self.draw = draw
        self.controls = dict(controls)
        self.size = size
        self.button = button
        self.error: BaseException | None = None
        self._actor_ids: dict[Actor, int] = {}
        self._dragged_positions: dict[tuple[str, int], tuple[float, float]] = {}
        self._undo_stack: list[tuple[Control, Any]] = []  # Each edited control, and its old value.
        self._updates_suspended = True
        self._render_scene(self.values)  # An exception in the first render propagates to the cell.
        self._updates_suspended = False
        self._initial_state = self.get_state()
        for control in self.controls.values():
            if isinstance(control, Control) and control.control_type == "edits":
                control.observe(self._record_edit, "value")
            control.observe(self._handle_control_change, "value")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @property
    def pos(self) -> dict[Actor, tuple[float, float]] | None:
        return self.scene.pos

    def set(self, **values: Any) -> Explorer:
        """Set controls by name, and redraw once."""
        self._updates_suspended = True
        try:
            for name, value in values.items():
                validate_choice("control", name, self.controls)
                control = self.controls[name]
                if isinstance(control, Control):
                    control.set_value(name, value)
                else:
                    control.value = value
        finally:
            self._redraw_scene(self.values)
            self._publish_state()
        return self

    def figure(self) -> Figure:
        """Return the current view as a matplotlib figure."""
        figure = Figure(figsize=self.size, facecolor="white")
        self.draw(figure, **self._rendered_values)
        return figure

    def _call_draw(self, scene: Scene, values: dict[str, Any]) -> Any:
        figure = Figure(figsize=self.size, facecolor="white")
        output = self.draw(figure, **values)
        add_figure_image(scene, figure)
        return output

    def _render_scene(self, values: dict[str, Any]) -> None:
        scene = Scene(self.size, self._actor_ids, self._dragged_positions)
        output = self._call_draw(scene, values)
        caption, result = output if isinstance(output, tuple) else (output, None)
        code = ""
        if isinstance(result, TracedValue):
            traced_result = _detach_graph(result)
            code = traced_result.source
            result = traced_result.value
        self.scene = scene
        self.caption = str(caption or "")
        self.result: Any = result
        self.code = code
        self.error = None
        self._rendered_values = self.values | values
        self._has_pending_settings = False

    def _redraw_scene(self, values: dict[str, Any]) -> None:
        """Render, and record any exception in `error` and `caption`."""
        self._updates_suspended = True
        try:
            self._render_scene(values)
        except KeyboardInterrupt as interrupt:
            self._record_error(interrupt, "Stopped.")
            raise
        except Exception as error:  # Jupyter would put a callback's exception in a hidden log.
            self._record_error(error, str(error) if isinstance(error, NetlabError) else repr(error))
        finally:
            self._updates_suspended = False

    def _record_error(self, error: BaseException, caption: str) -> None:
        self.error = error
        self.caption = caption
        self.result = None
        self.code = ""
        self._has_pending_settings = False

    def _handle_control_change(self, _change: Any = None) -> None:
        if not self._updates_suspended:
            self._request_redraw()
            self._publish_state()

    def _record_edit(self, change: Any) -> None:
        self._undo_stack.append((change.owner, change.old))

    def _undo_edit(self) -> None:
        if self._undo_stack:
            control, previous_value = self._undo_stack[-1]
            remaining_edits = self._undo_stack[:-1]
            control.value = previous_value
            self._undo_stack = remaining_edits  # The assignment above was recorded as an edit.

    def _move_actor(self, diagram_id: str, actor_index: int, x: float, y: float) -> None:
        """Redraw after a drag. Settings that wait for the button stay pending."""
        self._dragged_positions[diagram_id, actor_index] = (float(x), float(y))
        self._redraw_scene(self._rendered_values if self.button else self.values)
        if self.button:
            self._has_pending_settings = self._has_changed_since(self._rendered_values)

    def _has_changed_since(self, values: dict[str, Any]) -> bool:
        return any(values[name] is not value for name, value in self.values.items())

    def _request_redraw(self) -> None:
        """Redraw now or, if there is a `button`, mark the settings as pending."""
        if self.button:
            self._has_pending_settings = True
        else:
            self._redraw_scene(self.values)

    def get_state(self) -> Message:
        """Return the JSON-serialisable state from which the browser renders the explorer."""
        caption = self.caption
        if self._has_pending_settings:
            caption = f"Press {self.button} to see these settings."
        elif isinstance(self.error, Exception):
            caption = f"No picture for these settings. {caption}"
        return {
            "title": self.title,
            "controls": {
                name: control.to_message(self.scene)
                for name, control in self.controls.items()
                if isinstance(control, Control)
            },
            "scene": self.scene.to_json(),
            "caption": caption,
            "code": prepend_imports(self.code),
            "failed": self.error is not None and not self._has_pending_settings,
            "button": self.button,
            "is_zoomable": self.is_zoomable,
            "can_undo": bool(self._undo_stack),
        }

    def _get_persistable_state(self) -> Message:
        """Return the state that may be saved with the notebook."""
        return self._initial_state if self.private else self.get_state()

    def handle_message(self, message: Message) -> None:
        """Apply a message from the browser, and reply with the new state."""
        previous_values = self.values
        try:
            self._updates_suspended = True
            for name, payload in message.get("set", {}).items():
                self.controls[name].handle_input(payload, list(self._actor_ids))
            if "name" in message:
                self.controls[message["name"]].handle_input(
                    message["action"], list(self._actor_ids)
                )
            if message.get("undo"):
                self._undo_edit()
            with self.view.redirect_progress():
                if "dragged" in message:
                    self._move_actor(*message["dragged"])
                elif message.get("run"):
                    self._redraw_scene(self.values)
                elif self._has_changed_since(previous_values):
                    self._request_redraw()
        except KeyboardInterrupt:
            pass  # The caption reports the interrupt.
        finally:
            self._updates_suspended = False
            self._publish_state(
                message.get("message_id"), has_changed=not message.get("request_state")
            )

    def _publish_state(self, request_id: Any = None, has_changed: bool = True) -> None:
        if "view" not in vars(self):  # No widget has been created.
            return
        state = self.get_state()
        self.view.channel.send({"state": json.dumps(state), "message_id": request_id})
        if has_changed and not self.private:
            write_last_scene(self.widget.model_id, state["scene"])

    @cached_property
    def view(self) -> ExplorerWidget:
        delete_stale_scenes()  # This kernel may have no server that does so.
        state = self._get_persistable_state()
        # A front end may save the initial state, so tooltips come with the first reply.
        initial_state = state | {"scene": state["scene"] | {"tooltips": []}}
        return ExplorerWidget(json.dumps(initial_state), self.handle_message)

    @cached_property
    def widget(self) -> widgets.Widget:
        """The widget to display: `view`, below any controls that are ipywidgets."""
        custom_widgets = [
            control for control in self.controls.values() if not isinstance(control, Control)
        ]
        if not custom_widgets:
            return self.view
        return widgets.VBox([*custom_widgets, self.view]).add_class("netlab-widget")

    def __repr__(self) -> str:
        return f"Explorer: {self.title} (run this cell in JupyterLab to use its controls)"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the widget, a PNG snapshot for viewers without a kernel, and constant text."""
        snapshot = render_snapshot(self._get_persistable_state()["scene"])
        data: dict[str, Any] = {"image/png": snapshot, "text/plain": repr(self)}
        # The export creates no widget, which would transmit and save every precomputed scene.
        if not is_interactive_export():
            view = {"version_major": 2, "version_minor": 1, "model_id": self.widget.model_id}
            data[WIDGET_VIEW_MIME_TYPE] = view
        elif not self.private:
            data[INTERACTIVE_MIME_TYPE] = precompute_states(self)
        metadata: dict[str, Any] = {"image/png": {"width": round(self.size[0] * DISPLAY_DPI)}}
        if self.private:
            metadata["netlab_example"] = True
        return data, metadata


def _detach_graph(result: TracedValue) -> TracedValue:
    """Return `result` with a graph that the user can edit without changing the explorer."""
    if isinstance(result.value, nx.Graph) and nx.is_frozen(result.value):
        return result.call_method("copy")
    if isinstance(result, ExplorerInput):
        return TracedValue(result.source, result.value.copy())
    return result


class SceneExplorer(Explorer):
    """An explorer whose `draw(scene, **values)` fills a Scene, and returns (caption, TracedValue)."""

    _prefetch: Callable[..., Any] | None = None

    def set_prefetch(self, cached_function: Callable[..., Any]) -> SceneExplorer:
        """After a selector changes, call `cached_function` with its next value in that direction."""
        self._prefetch = cached_function
        return self

    def handle_message(self, message: Message) -> None:
        previous_indices = {
            name: self.controls[name].index
            for name in message.get("set", {})
            if isinstance(self.controls[name], Selector)
        }
        super().handle_message(message)
        for name, previous_index in previous_indices.items():
            control = self.controls[name]
            next_index = control.index + (1 if control.index > previous_index else -1)
            if self._prefetch and 0 <= next_index < control.enabled_count:
                start_time = time.perf_counter()
                # An error is reported if the user selects that value.
                with suppress(NetlabError, KeyboardInterrupt):
                    self._prefetch(**self.values | {name: control.values[next_index]})
                if time.perf_counter() - start_time > MAX_PREFETCH_SECONDS:
                    self._prefetch = None

    def figure(self) -> Figure:
        return render_figure(self.scene.width, self.scene.height, self.scene.layers)

    @limit_blas_threads
    def _call_draw(self, scene: Scene, values: dict[str, Any]) -> Any:
        return self.draw(scene, **values)
