"""The upload explorer, which previews how `read` parses a user's file."""

import tempfile
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from numbers import Integral
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from netlab.descriptive.describe import describe
from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.explore.controls import Control, FileInput, Message, choice, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.file_upload.controls import (
    COLUMN_ROLES,
    AnswerValuesInput,
    ButtonGroup,
    MissingCodesInput,
    RenameInput,
    TablePreview,
)
from netlab.explore.traced_value import TracedValue
from netlab.io.options import DUPLICATE_RULES, LAYOUTS, OptionSuggestion, ReadOptions, format_call
from netlab.io.read import ParseResult, parse_relations, read_preview
from netlab.io.source import UCINET_BINARY_SUFFIXES
from netlab.io.tabular.suggestions import LAYOUT_HINT
from netlab.io.validation import SEPARATORS
from netlab.limits import Operation, Quantity, get_limit
from netlab.plot import style
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count, format_names

EXAMPLE_SURVEY = {
    "name": ["Ana", "Ben", "Chen", "Dara"],
    "year": [1, 1, 2, 2],
    "friend1": ["Ben", "Ana", "Ana", None],
    "friend2": ["Chen", None, "Dara", None],
}
ENCODINGS = {
    "Central European": "cp1250", "Cyrillic": "cp1251", "Greek": "cp1253", "Turkish": "cp1254",
    "Hebrew": "cp1255", "Arabic": "cp1256", "Chinese": "gb18030", "Japanese": "cp932",
    "Korean": "cp949", "old Mac": "mac_roman", "UTF-16": "utf-16-le",
}  # fmt: skip
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
AUTO_DETECT_OPTION = {"find it": None}
POOLED_RELATIONS_LABEL = "all pooled"
MAX_DRAWN_TIES = 5_000  # More would make each redraw slow.
MAX_RELATION_BUTTONS = 50


class UploadExplorer(SceneExplorer):
    """`graph` is the network as it was last read, or None if it could not be."""

    private = True

    def __init__(self) -> None:
        separators = {
            {"\n": "a new line", " ": "a space"}.get(separator, separator): separator
            for separator in SEPARATORS
        }
        self._preview = TablePreview("The first rows")
        self._suggestion_buttons = ButtonGroup("", on_click=self._apply_suggestion)
        self._answer_values = AnswerValuesInput("The value of each answer (0 is no tie):")
        controls: dict[str, Control] = {
            "ties": FileInput("Ties"),
            "attributes": FileInput("Attributes"),
            "columns": self._preview,
            "advice": self._suggestion_buttons,
            "answer_values": self._answer_values,
            "layout": choice("Layout", AUTO_DETECT_OPTION | {name: name for name in LAYOUTS}),
            "directed": choice(
                "Direction", AUTO_DETECT_OPTION | {"directed": True, "undirected": False}
            ),
            "header": choice("Header", AUTO_DETECT_OPTION | {"yes": True, "no": False}),
            "delimiter": choice("Between columns", AUTO_DETECT_OPTION | DELIMITERS),
            "separator": choice("Between names", {"not said": None, "nothing": False} | separators),
            "repeats": choice("Repeats", {"once": None} | {rule: rule for rule in DUPLICATE_RULES}),
            "missing": MissingCodesInput("Missing codes", None),
            "rename": RenameInput("Rename (old = new;)", None),
            "encoding": choice("Encoding", AUTO_DETECT_OPTION | ENCODINGS),
            "valueless": switch("No values"),
            "relation": ButtonGroup("Relation", 1),
            "colour": ButtonGroup("Colour"),
        }
        self._default_values = {
            name: control.value
            for name, control in controls.items()
            if not isinstance(control, FileInput)
        }
        controls["ties"].observe(self._reset_options, "value")
        super().__init__("upload and preview", self._draw_preview, controls, (9, 4.2))

    @property
    def graph(self) -> nx.Graph | None:
        return self.result

    def set(self, **values: Any) -> Explorer:
        """Set controls by name. Also accepts `read`'s `sender`, `receiver`, `value` and `within`."""
        roles = {role: values.pop(role) for role in COLUMN_ROLES if role in values}
        if roles:
            previous_roles = {} if "ties" in values else self._preview.value
            values = _convert_to_control_values(roles, previous_roles) | values
        # A new file resets the other controls, so "ties" is set first.
        return super().set(**dict(sorted(values.items(), key=lambda item: item[0] != "ties")))

    def figure(self) -> Figure:
        if not self.scene.layers:
            raise NetlabError(
                "The upload explorer has no figure to save, because it has not drawn a network. "
                f"{self.caption}"
            )
        return super().figure()

    def get_state(self) -> Message:
        # The error is the label of the suggestion buttons, so the caption need not repeat it.
        return super().get_state() | ({"caption": ""} if self._suggestion_buttons.options else {})

    def _reset_options(self, change: Any) -> None:
        """Reset the options, attributes, actor ids and positions, which belong to the previous file."""
        was_suspended = self._updates_suspended
        self._updates_suspended = True
        for name, value in self._default_values.items():
            self.controls[name].value = value
        if change.old:  # Attributes that were uploaded before any ties belong to the new file.
            self.controls["attributes"].value = ()
        self._actor_ids.clear()
        self._dragged_positions.clear()
        self._updates_suspended = was_suspended

    def _get_read_options(self) -> ReadOptions:
        values = self.values | self._preview.value
        if values["valueless"]:
            values["value"] = False
        elif numbers := self._answer_values.value:
            column = values.get("value")
            values["value"] = numbers if column is None else {column: numbers}
        if _is_relation_number(values["relation"]):  # _select_relation applies it after parsing.
            del values["relation"]
        return ReadOptions(**{field.name: values.get(field.name) for field in fields(ReadOptions)})

    def _apply_suggestion(self, suggestion: OptionSuggestion) -> None:
        options = {"value": None} | self._get_read_options().merge_suggestion(suggestion)
        for name, value in _convert_to_control_values(options, {}).items():
            self.controls[name].value = value

    def _draw_preview(
        self, scene: Scene, ties: Any, attributes: Any, **_: Any
    ) -> str | tuple[str, TracedValue]:
        for control in self.controls.values():
            if isinstance(control, ButtonGroup):
                control.options = {}
        self._suggestion_buttons.label = ""  # The previous error may quote the previous file.
        self._show_relation_option()
        options = self._get_read_options()
        with (
            tempfile.TemporaryDirectory() as directory,
            warnings.catch_warnings(record=True) as caught_warnings,
        ):
            warnings.simplefilter("always", UserWarning)
            files = _write_uploads(ties, Path(directory, "ties"))
            attribute_files = _write_uploads(attributes, Path(directory, "attributes"))
            source = files[0] if files else pd.DataFrame(EXAMPLE_SURVEY)
            try:
                if len(files) > 1:
                    raise NetlabError(
                        f"`ties` must be one file, got {format_list(file.name for file in files)}. "
                        "Choose one file, or the two files of one UCINET dataset."
                    )
                relations = parse_relations(
                    source, list(attribute_files), options, single_relation=False
                )
                name = self._select_relation(relations)
            except NetlabError as error:
                self._answer_values.set_answers(getattr(error, "answers", ()))
                self._update_preview(source, options, None)
                return self._show_read_error(scene, error, directory)
            self._update_preview(source, options, relations[name])
        self._answer_values.set_answers(())
        graph = relations[name].graph
        read_options = dict(options.get_provided())
        if len(relations) > 1:
            read_options["relation"] = name
        if attribute_files:
            read_options["attributes"] = [file.name for file in attribute_files]
        source_expression = repr(files[0].name) if files else f"pd.DataFrame({EXAMPLE_SURVEY})"
        lines = _format_summary(graph)
        lines += [
            str(warning.message) for warning in caught_warnings if warning.category is UserWarning
        ]
        lines += self._draw_network(scene, graph)
        code = format_call("read", source_expression, read_options)
        return "\n".join(lines), TracedValue(code, graph)

    def _show_relation_option(self) -> None:
        """If `relation` is a name or False, show it with a button that reverts it."""
        control = self.controls["relation"]
        if not _is_relation_number(control.value):
            label = POOLED_RELATIONS_LABEL if control.value is False else str(control.value)
            control.options = {"list the relations": 1, label: control.value}

    def _select_relation(self, relations: dict[str, ParseResult]) -> str:
        names = list(relations)
        control = self.controls["relation"]
        if not _is_relation_number(control.value):
            return names[0]
        numbers_by_name = {
            name: number for number, name in enumerate(names[:MAX_RELATION_BUTTONS], 1)
        }
        if len(names) > 1:
            relation = relations[names[0]].relation
            can_pool = relation.table is not None and relation.structure == "list"
            control.options = numbers_by_name | (
                {POOLED_RELATIONS_LABEL: False} if can_pool else {}
            )
        if not 1 <= control.value <= len(names):
            control.options = numbers_by_name
            raise NetlabError(
                f"`relation` must be from 1 to {len(names)}, got {control.value}. "
                f"This file has the relations {format_list(names)}."
            )
        return names[control.value - 1]

    def _update_preview(
        self, source: Path | pd.DataFrame, options: ReadOptions, parsed: ParseResult | None
    ) -> None:
        title = (
            source.name if isinstance(source, Path) else "An example. Press Ties to choose a file."
        )
        rows: Any = parsed and parsed.relation.table
        if rows is None:
            with suppress(NetlabError):
                rows = read_preview(source, options)
        if isinstance(source, Path):
            title = getattr(rows, "name", title)
        detected_roles = dict(parsed.relation.roles if parsed else {})
        self._preview.set_content(title, rows, detected_roles | self._preview.value)

    def _show_read_error(self, scene: Scene, error: NetlabError, directory: str) -> str:
        """Show `error` with a button for each suggested set of options, and return its text."""
        button_hint = "Give the columns their roles with the buttons above them."
        message = str(error).replace(LAYOUT_HINT, button_hint).replace(directory, "")
        self._suggestion_buttons.label = f"Not read yet. {message}"
        self._suggestion_buttons.options = {
            suggestion.meaning: suggestion for suggestion in getattr(error, "choices", ())
        }
        scene.height = 1
        return self._suggestion_buttons.label

    def _draw_network(self, scene: Scene, graph: nx.Graph) -> list[str]:
        if (
            not 0 < len(graph) <= get_limit(Operation.EXPLORER, Quantity.ACTORS)
            or graph.size() > MAX_DRAWN_TIES
        ):
            scene.height = 1
            return ["It is too large to draw here. Try nl.explore.network."] if len(graph) else []
        diagram = NodeLinkDiagram(graph)
        colour_control = self.controls["colour"]
        unique_values = {
            name: set(map(str, diagram.network.get_attribute(name)))
            for name in diagram.network.attribute_names
        }
        categorical_names = [
            name
            for name, values in unique_values.items()
            if 1 < len(values) < min(len(graph), len(style.PALETTE) + 1)
        ]
        colour_control.options = (
            {"none": None} | {name: name for name in categorical_names} if categorical_names else {}
        )
        groups = colour_control.value if colour_control.value in unique_values else None
        diagram.draw_network(scene.split_panels(1)[0], groups, legend=groups is not None)
        return []


@public
def upload() -> UploadExplorer:
    """Upload a file, assign its columns' roles, and preview the network that `read` returns.

    Where the file is ambiguous, each interpretation has a button. For a survey's grid, mark the
    column of names as the sender and the people's columns as receivers; Shift selects a range.
    Answers in words get a field for their values. A new file of ties resets every option, and
    drops the previous file's attributes.

    The file goes only to the computer that runs the notebook, and is not kept there. Neither it nor
    its preview is saved in the notebook.

    Returns
    -------
    Explorer
        Its `result`, also called `graph`, is the network. Its `code` reads the file in the same
        way, once the file is in the notebook's directory.

    Examples
    --------
    >>> len(nl.explore.upload().graph)
    4

    References
    ----------
    See lesson 21.
    """
    return UploadExplorer()


def _is_relation_number(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _convert_to_control_values(
    options: Mapping[str, Any], previous_roles: Mapping[str, Any]
) -> dict[str, Any]:
    """Distribute options of `read` over the controls. Three controls share `value`."""
    values = {name: option for name, option in options.items() if name not in COLUMN_ROLES}
    roles = {**previous_roles, **{role: options[role] for role in COLUMN_ROLES if role in options}}
    if "value" in options:
        value = options["value"]
        column = ReadOptions(value=value).value_column
        numbers = value if isinstance(value, Mapping) else {}
        roles["value"] = None if column is False else column
        values["valueless"] = column is False
        values["answer_values"] = numbers if column is None else numbers.get(column, {})
    values["columns"] = {role: column for role, column in roles.items() if column is not None}
    return values


def _write_uploads(uploads: Any, directory: Path) -> list[Path]:
    """Write `uploads` to `directory`, and return their paths, with one path per UCINET dataset."""
    directory.mkdir()
    paths = [directory / Path(file["name"]).name for file in uploads]
    for path, file in zip(paths, uploads, strict=True):
        path.write_bytes(file["content"])
    return [
        path
        for path in paths
        if path.suffix.lower() != UCINET_BINARY_SUFFIXES[1] or len(paths) == 1
    ]


def _format_summary(graph: nx.Graph) -> list[str]:
    """Return a line of counts, and a line on how the file was parsed and what was left out."""
    description = describe(graph, within=False)
    counts = [
        (description.actors, "actor"),
        (description.ties, "tie"),
        (description.isolates, "isolate"),
        (description.missing_pairs, "unknown pair"),
        (description.loops, "loop"),
    ]
    formatted_counts = ", ".join(
        format_count(count, noun) for count, noun in counts if count or noun == "tie"
    )
    return [
        f"{formatted_counts}. Attributes: {format_names(description.attributes, 8) or 'none'}.",
        description.reading.replace("\n", " "),
    ]
