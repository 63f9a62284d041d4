"""The upload explorer's controls: a preview of the file, and options that depend on its content."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from netlab.errors import NetlabError
from netlab.explore.controls import Control, Message
from netlab.io.options import as_list, parse_missing_code
from netlab.io.tabular.column_roles import ColumnRoles, find_endpoint_columns, get_column_index
from netlab.io.tabular.table import Table
from netlab.network.core import Actor
from netlab.plot.scene.core import Scene
from netlab.validation import validate_type

COLUMN_ROLES = ["sender", "receiver", "value", "within"]
MAX_PREVIEW_ROWS = 5
MAX_PREVIEW_COLUMNS = 200
MAX_PREVIEW_LINES = 10
MAX_ANSWER_FIELDS = 30
MAX_CELL_LENGTH = 40
MAX_LINE_LENGTH = 100
MAX_DUPLICATE_SENDER_FRACTION = 0.25  # From here on, rows are taken to be ties, not respondents.


def _truncate_text(text: str, max_length: int = MAX_CELL_LENGTH) -> str:
    text = text.replace("\n", " ↵ ")
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def _parse_entries(text: str) -> dict[str, str]:
    """Parse "key = value; key = value"."""
    entries = (entry.partition("=") for entry in text.split(";") if "=" in entry)
    return {key.strip(): value.strip() for key, _, value in entries}


def _format_entries(entries: Mapping[Any, Any]) -> str:
    return "; ".join(f"{key} = {value}" for key, value in entries.items())


class TablePreview(Control):
    """A table's first rows. `value` has the options of `read` in `COLUMN_ROLES`, set by clicks."""

    control_type = "table_preview"

    def __init__(self, label: str) -> None:
        super().__init__(label, {})
        self.set_content("", None, {})

    def set_content(
        self, title: str, content: Table | str | None, columns_by_role: Mapping[str, Any]
    ) -> None:
        """Preview a table with its column roles, or the text of a file that is not tabular."""
        self.title = title
        self.table = content if isinstance(content, Table) else None
        self.lines: list[str] = []
        if isinstance(content, str):
            self.lines = content.split("\n", MAX_PREVIEW_LINES)[:MAX_PREVIEW_LINES]
        self.roles: dict[int, str] = {}
        if not self.table:
            return
        for role in COLUMN_ROLES:
            option = columns_by_role.get(role)
            column_groups = option.values() if isinstance(option, Mapping) else [option]
            columns = [column for group in column_groups for column in as_list(group)]
            for column in columns:
                if column is not False:
                    with suppress(NetlabError):  # The caption reports an unknown column.
                        self.roles[get_column_index(self.table, column)] = role

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        """Toggle a column's role. Only "receiver" can be assigned to several columns.

        With "extend", the receivers also take the columns between this one and the nearest receiver.
        """
        if self.table is None:
            return
        clicked_index = payload["column"]
        clicked_role = payload["role"]
        roles = {
            index: role
            for index, role in self.roles.items()
            if role != clicked_role or role == "receiver"
        }
        roles[clicked_index] = "" if self.roles.get(clicked_index) == clicked_role else clicked_role
        receiver_indices = [index for index, role in self.roles.items() if role == "receiver"]
        if payload.get("extend") and clicked_role == "receiver" and receiver_indices:
            nearest_index = min(receiver_indices, key=lambda index: abs(index - clicked_index))
            first_index, last_index = sorted([nearest_index, clicked_index])
            for index in range(first_index, last_index):
                roles.setdefault(index, "receiver")
        get_reference = ColumnRoles(self.table, 0, {}).get_column_reference
        columns_by_role = {
            role: [get_reference(index) for index in sorted(roles) if roles[index] == role]
            for role in COLUMN_ROLES
        }
        options: dict[str, Any] = {
            role: columns[0] for role, columns in columns_by_role.items() if columns
        }
        receivers = columns_by_role["receiver"]
        if len(receivers) > 1 or (receivers and self._is_survey(options)):
            options["receiver"] = receivers
        if self.value.get("within") is False:
            options.setdefault("within", False)
        self.value = options

    def _is_survey(self, options: dict[str, Any]) -> bool:
        """Return whether each row is a respondent, and not a tie."""
        table = self.table
        if (
            table is None
            or "value" in options
            or "sender" not in options
            or find_endpoint_columns(table.header_row)
        ):
            return False
        id_columns = [options[role] for role in ("within", "sender") if role in options]
        senders = table.body.iloc[:, [get_column_index(table, column) for column in id_columns]]
        duplicate_fraction = senders.duplicated().mean()
        return len(table.header_row) > 2 and duplicate_fraction < MAX_DUPLICATE_SENDER_FRACTION

    def to_message(self, scene: Scene) -> Message:
        if self.table is None:
            column_names = []
            rows = [[_truncate_text(line.expandtabs(4), MAX_LINE_LENGTH)] for line in self.lines]
        else:
            cells = self.table.cells.iloc[: MAX_PREVIEW_ROWS + 1, :MAX_PREVIEW_COLUMNS]
            column_names, *rows = cells.map(_truncate_text).to_numpy().tolist()
        return {
            "kind": self.control_type,
            "label": self.label,
            "title": self.title,
            "headings": column_names,
            "rows": rows,
            "roles": [self.roles.get(index, "") for index in range(len(column_names))],
        }


class ButtonGroup(Control):
    """Buttons whose `options` are set by `draw`. A click calls `on_click`, or else sets `value`."""

    control_type = "suggestions"

    def __init__(
        self, label: str, initial_value: Any = None, on_click: Callable[[Any], None] | None = None
    ) -> None:
        super().__init__(label, initial_value)
        self.on_click = on_click
        self.options: dict[str, Any] = {}

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        if payload < len(self.options):  # A second click may arrive after the buttons are removed.
            selected_value = list(self.options.values())[payload]
            if self.on_click:
                self.on_click(selected_value)
            else:
                self.value = selected_value

    def to_message(self, scene: Scene) -> Message:
        values = list(self.options.values())
        pressed_index = None
        if not self.on_click:
            pressed_index = values.index(self.value) if self.value in values else 0
        return super().to_message(scene) | {"value": pressed_index, "options": list(self.options)}


class AnswerValuesInput(Control):
    """A number field for each textual answer, such as "Weekly". `value` maps answers to tie values."""

    control_type = "answer_values"

    def __init__(self, label: str) -> None:
        super().__init__(label, {})
        self.answers: list[str] = []

    def set_value(self, name: str, value: Any) -> None:
        validate_type(name, value, Mapping, "a dict such as {'Never': 0, 'Daily': 1}")
        self.value = dict(value)

    def set_answers(self, unmapped_answers: Sequence[str]) -> None:
        """Show the mapped answers and `unmapped_answers`. Existing fields keep their order."""
        answers = dict.fromkeys([*self.value, *unmapped_answers[:MAX_ANSWER_FIELDS]])
        retained_answers = [answer for answer in self.answers if answer in answers]
        self.answers = list(dict.fromkeys([*retained_answers, *answers]))

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        """Set one answer's value. A blank field sends None, which removes the value."""
        numbers = self.value | {payload["answer"]: payload["number"]}
        self.value = {answer: number for answer, number in numbers.items() if number is not None}

    def to_message(self, scene: Scene) -> Message:
        numbers = [
            float(self.value[answer]) if isinstance(self.value.get(answer), Real) else None
            for answer in self.answers
        ]
        return super().to_message(scene) | {"value": numbers, "answers": self.answers}


class MissingCodesInput(Control):
    """A text field for `missing=`: codes such as "99, absent", or by column, "age = -1; f1 = 99"."""

    control_type = "text"
    NO_CODES_TOKEN = "(none)"
    BLANK_TOKEN = "(blank)"

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        if "=" not in payload:
            self.value = self._parse_codes(payload) if payload.strip(", ") else None
            return
        # A column's index and a numeric name have the same text, so an existing key keeps its type.
        columns = {str(key): key for key in self.value} if isinstance(self.value, Mapping) else {}
        self.value = {
            columns.get(name, name): self._parse_codes(text)
            for name, text in _parse_entries(payload).items()
        }

    def _parse_codes(self, text: str) -> list[str | int]:
        return [
            "" if token == self.BLANK_TOKEN else parse_missing_code(token)
            for token in map(str.strip, text.split(","))
            if token not in ("", self.NO_CODES_TOKEN)
        ]

    def _format_codes(self, codes: Any) -> str:
        tokens = [str(code) or self.BLANK_TOKEN for code in as_list(codes)]
        return ", ".join(tokens) or self.NO_CODES_TOKEN

    def to_message(self, scene: Scene) -> Message:
        if isinstance(self.value, Mapping):
            text = _format_entries(
                {column: self._format_codes(codes) for column, codes in self.value.items()}
            )
        else:
            text = "" if self.value is None else self._format_codes(self.value)
        return super().to_message(scene) | {"value": text}


class RenameInput(Control):
    """A text field for `rename=`, with semicolon-separated entries such as "ana = Ana; test ="."""

    control_type = "text"

    def handle_input(self, payload: Any, actors: Sequence[Actor]) -> None:
        self.value = _parse_entries(payload) or None

    def to_message(self, scene: Scene) -> Message:
        text = _format_entries(self.value) if isinstance(self.value, Mapping) else ""
        if callable(self.value):
            text = repr(self.value)
        return super().to_message(scene) | {"value": text}
