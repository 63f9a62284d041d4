"""The Jupyter widget that connects an explorer to the browser.

Only the initial state is a synchronised trait. Updates are custom messages, which no front end saves.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import anywidget
import ipywidgets
import traitlets

from netlab.errors import get_notebook_shell
from netlab.explore.bundler import build_bundle
from netlab.explore.controls import Message


class ExplorerWidget(anywidget.AnyWidget):
    """Renders an explorer. Messages travel in both directions through `channel`.

    If a module takes over 2 s to load, anywidget 0.11 drops every later message to that widget,
    state updates included. `channel` is a plain ipywidgets model, which has no such timeout.
    """

    _esm = build_bundle("widget.js")
    initial_state = traitlets.Unicode().tag(sync=True)  # The initial state, as JSON.
    channel = anywidget.WidgetTrait().tag(sync=True)

    def __init__(self, initial_state: str, message_handler: Callable[[Message], None]) -> None:
        # The save hook finds the widget by its class, so that must be in the initial state.
        super().__init__(
            initial_state=initial_state, channel=ipywidgets.Widget(), _dom_classes=["netlab-widget"]
        )
        self._message_handler = message_handler
        self.channel.on_msg(self._forward_message)

    def _forward_message(self, _widget: Any, message: Message, buffers: list[memoryview]) -> None:
        if buffers:
            message["action"]["content"] = buffers[0]
        self._message_handler(message)

    @contextmanager
    def redirect_progress(self) -> Iterator[None]:
        """Send progress bars to this widget, since Jupyter puts a callback's output in a hidden log."""

        def intercept_output(output: Message) -> Message | None:
            data = output["content"].get("data")
            if data is None or "display_id" not in output["content"].get("transient", {}):
                return output
            self.channel.send({"progress": data.get("text/plain", "")})
            return None

        publisher = getattr(get_notebook_shell(), "display_pub", None)
        if publisher is None:
            yield
            return
        publisher.register_hook(intercept_output)
        try:
            yield
        finally:
            publisher.unregister_hook(intercept_output)
