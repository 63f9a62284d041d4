"""An explorer's controls. Each has a `value`, and serialises its state for the browser."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import traitlets

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.network.core import Actor
from netlab.network.join import reject_mask
from netlab.plot.scene.core import Scene
from netlab.results.display import format_value
from netlab.validation import validate_choice, validate_type

type Message = dict[str, Any]
type EditList = tuple[tuple[Actor, Any], ...]
TIE_TOOL = object()  # Sentinel for the edit tool that takes two actors, or a matrix cell.


class Control(traitlets.HasTraits):
    """Base class of controls. `control_type` selects the component that the browser renders."""

    value = traitlets.Any()
    control_type = ""

    def __init__(self, label: str, value: Any) -> None:
        super().__init__(value=value)
        self.label = str(label)

    def set_value(self, name: str, value: Any) -> None:
        """Validate and set a value from `Explorer.set`. `name` is used in error messages."""
        self.value = value

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        """Update `value` from a browser message, which refers to actors by index in `actors`."""
        self.value = payload

    def to_message(self, scene: Scene) -> Message:
        """Return the JSON-serialisable state from which the browser renders the control."""
        return {"kind": self.control_type, "label": self.label, "value": self.value}


class Selector(Control):
    """A slider or menu over `values`, of which only the first `enabled_count` can be selected."""

    def __init__(
        self, control_type: str, label: str, options: Iterable[Any], initial_value: Any
    ) -> None:
        if isinstance(options, Mapping):
            items = list(options.items())
        else:
            items = [(option, option) for option in options]
        self.control_type = control_type
        self.option_labels = [format_value(option_label) for option_label, _ in items]
        self.values = [value for _, value in items]
        self.enabled_count = len(items)
        self.is_playable = False
        self.selects_actor = False
        self.priority_values: list[Any] = []  # Retained when the static export subsamples options.
        if not items:
            raise NetlabError(f"The control {label!r} has no options. Pass at least one.")
        if initial_value is not None and initial_value not in self.values:
            raise NetlabError(
                f"The initial value of the control {label!r} must be one of "
                f"{format_list(self.values)}, got {initial_value!r}."
            )
        initial_index = 0 if initial_value is None else self.values.index(initial_value)
        super().__init__(label, self.values[initial_index])

    @property
    def index(self) -> int:
        return self.values.index(self.value)

    def limit_options(self, option_count: int) -> Any:
        """Enable only the first `option_count` options, and return the clamped value. Call it in `draw`."""
        self.enabled_count = min(max(option_count, 1), len(self.values))
        self.value = self.values[min(self.index, self.enabled_count - 1)]
        return self.value

    def set_value(self, name: str, value: Any) -> None:
        validate_choice(name, value, self.values)
        self.value = self.values[self.values.index(value)]

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        self.value = self.values[payload]

    def to_message(self, scene: Scene) -> Message:
        message = super().to_message(scene) | {
            "value": self.index,
            "options": list(self.option_labels),
            "enabled_count": self.enabled_count,
        }
        if self.selects_actor:
            message["actors"] = [scene.actor_ids.get(value, -1) for value in self.values]
        return message | {"play": self.is_playable}


class Switch(Control):
    """A checkbox."""

    control_type = "switch"

    def set_value(self, name: str, value: Any) -> None:
        validate_choice(name, value, [False, True])
        self.value = bool(value)


class ClickEditor(Control):
    """Records clicks on the figure as edits. `tools` maps each tool's label to its value.

    `value` lists the edits in order: (actor, tool value), or (actor, actor) for `TIE_TOOL`.
    """

    control_type = "edits"

    def __init__(self, tools: Mapping[str, Any], label: str = "Start over") -> None:
        super().__init__(label, ())
        self.tools = dict(tools)

    def set_value(self, name: str, value: Any) -> None:
        validate_type(name, value, list | tuple, "a list of pairs")
        self.value = tuple(map(tuple, value))

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        if payload.get("clear"):
            self.value = ()
            return
        tool = list(self.tools.values())[payload["tool"]]
        clicked_actors = [actors[index] for index in payload["actors"]]
        edit = tuple(clicked_actors) if tool is TIE_TOOL else (clicked_actors[0], tool)
        self.value = (*self.value, edit)

    def to_message(self, scene: Scene) -> Message:
        tools = [{"text": label, "pair": tool is TIE_TOOL} for label, tool in self.tools.items()]
        return super().to_message(scene) | {"value": len(self.value), "tools": tools}


class ActorSelection(Control):
    """A tuple of selected actors. A click on an actor toggles its membership."""

    control_type = "edits"

    def __init__(
        self, tool_label: str, initial_actors: Iterable[Actor] = (), label: str = "Choose nobody"
    ) -> None:
        super().__init__(label, tuple(initial_actors))
        self.tool_label = tool_label

    def set_value(self, name: str, value: Any) -> None:
        validate_type(name, value, list | tuple | set | pd.Index, "a list of actors")
        reject_mask(name, value, ())
        self.value = tuple(value)

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        if payload.get("clear"):
            self.value = ()
            return
        clicked_actor = actors[payload["actors"][0]]
        if clicked_actor in self.value:
            self.value = tuple(actor for actor in self.value if actor != clicked_actor)
        else:
            self.value = (*self.value, clicked_actor)

    def to_message(self, scene: Scene) -> Message:
        tools = [{"text": self.tool_label, "pair": False}]
        return super().to_message(scene) | {"value": len(self.value), "tools": tools}


class FileInput(Control):
    """Uploaded files, each a dict of `name` and `content`. They are held only in kernel memory."""

    control_type = "files"

    def __init__(self, label: str) -> None:
        super().__init__(label, ())
        self._chunks: dict[str, list[bytes]] = {}

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        """Buffer one chunk of a file. Files are chunked since Jupyter limits the message size."""
        if payload.get("first"):
            self._chunks = {}
        if "name" in payload:
            self._chunks.setdefault(payload["name"], []).append(bytes(payload["content"]))
        if payload.get("last"):
            files = tuple(
                {"name": name, "content": b"".join(chunks)} for name, chunks in self._chunks.items()
            )
            self._chunks = {}
            self.value = files

    def to_message(self, scene: Scene) -> Message:
        return super().to_message(scene) | {"value": len(self.value)}


@public
def slider(
    label: str, options: Iterable[Any], start: Any = None, *, play: bool = False
) -> Selector:
    """Create a slider over discrete values. The figure redraws while it is dragged.

    Parameters
    ----------
    label
        The text beside it.
    options
        Its values, or a mapping from option labels to values.
    start
        The initial value. The default is the first option.
    play
        Whether it has buttons to play and to step, for example through an algorithm's iterations.

    Returns
    -------
    Control
        Its `value` is the selected value.

    Examples
    --------
    >>> nl.explore.slider("Level", range(1, 8), 4).value
    4

    References
    ----------
    See docs/explorers.md.
    """
    control = Selector("slider", label, options, start)
    control.is_playable = play
    return control


@public
def choice(label: str, options: Iterable[Any], start: Any = None) -> Selector:
    """Create a drop-down menu.

    Parameters
    ----------
    label
        The text beside it.
    options
        Its values, or a mapping from option labels to values.
    start
        The initial value. The default is the first option.

    Returns
    -------
    Control
        Its `value` is the selected value.

    Examples
    --------
    >>> nl.explore.choice("Ties", {"weak": 1, "strong": 4}).value
    1

    References
    ----------
    See docs/explorers.md.
    """
    return Selector("menu", label, options, start)


@public
def switch(label: str, start: bool = False) -> Switch:
    """Create a checkbox.

    Parameters
    ----------
    label
        The text beside it.
    start
        Whether it is initially checked.

    Returns
    -------
    Control
        Its `value` is True or False.

    Examples
    --------
    >>> nl.explore.switch("Show names").value
    False

    References
    ----------
    See docs/explorers.md.
    """
    return Switch(label, bool(start))


def make_actor_menu(
    label: str, actors: Sequence[Actor], initial_actor: Actor = None, none_label: str | None = None
) -> Selector:
    """Return a menu that a click on an actor also sets. Clicks cycle through several such menus.

    With `none_label`, the first option has that label and the value None.
    """
    options = {none_label: None} if none_label else {}
    control = choice(label, options | {actor: actor for actor in actors}, initial_actor)
    control.selects_actor = True
    return control


def make_tie_editor() -> ClickEditor:
    """Return a control whose edits are the dyads to toggle."""
    return ClickEditor({"add or remove a tie": TIE_TOOL}, "Restore the ties")


def make_group_editor(groups: Iterable[Any], noun: str = "group") -> ClickEditor:
    """Return a control whose edits are (actor, new group) pairs."""
    return ClickEditor({f"move an actor to {noun} {group}": group for group in groups})


def make_float_range(first: float, last: float, step: float) -> list[float]:
    """Return evenly spaced slider values from `first` to `last`, inclusive."""
    step_count = round((last - first) / step)
    # Adding 0.0 converts integers to floats, and -0.0 to 0.0.
    return [round(first + index * step, 6) + 0.0 for index in range(step_count + 1)]
