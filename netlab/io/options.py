"""The options of `read`, and suggested values for them."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from netlab.errors import NetlabError
from netlab.validation import validate_choice, validate_type

LAYOUTS = ["edgelist", "dyads", "matrix", "two-mode", "roster", "memberships"]
DUPLICATE_RULES = ["count", "sum", "mean", "max", "first", "last"]
MAX_FLOAT_ID = 1e16  # From here on, str(float) uses exponent notation.
MISSING_CELL = "#N/A"  # Replaces each cell that a dict in `missing` selects.
STRUCTURAL_ZERO = 10  # RSiena's codes for a tie that is impossible, or certain.
STRUCTURAL_ONE = 11

type Column = str | int
type Receivers = Column | list[Column] | Mapping[str, Column | list[Column]]
type ValueOption = Column | bool | Mapping[Any, Any]
type RenameOption = Mapping[Any, Any] | Callable[[str], Any]


class OptionSuggestion(NamedTuple):
    """One interpretation of the input, and the options that select it."""

    meaning: str
    options: dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read`, validated on construction."""

    relation: Any = None
    layout: str | None = None
    sender: Column | None = None
    receiver: Receivers | None = None
    separator: str | bool | None = None
    value: ValueOption | None = None
    header: bool | None = None
    missing: Any = None
    repeats: str | None = None
    rename: RenameOption | None = None
    directed: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    within: Column | bool | None = None

    def __post_init__(self) -> None:
        for name in ("directed", "header"):
            validate_type(name, getattr(self, name), bool | np.bool_ | int | None, "True or False")
            validate_choice(name, getattr(self, name), [None, True, False])
        for name, choices in [("layout", LAYOUTS), ("repeats", DUPLICATE_RULES)]:
            validate_type(name, getattr(self, name), str | None, "a string")
            validate_choice(name, getattr(self, name), [None, *choices])
        validate_type("encoding", self.encoding, str | None, "a codec name such as 'cp1250'")
        validate_type(
            "rename", self.rename, Mapping | Callable | None, "a dict such as {'ana': 'Ana'}"
        )
        if self.separator is not False:
            validate_type("separator", self.separator, str | None, "a string such as ';', or False")
        for columns in self.receiver_columns.values():
            for column in columns:
                _validate_column("receiver", column)
        if self.sender is not None:
            _validate_column("sender", self.sender)
        for name, selection in [("value", self.value_column), ("within", self.within)]:
            if selection is not None and selection is not False:
                _validate_column(name, selection)
        for number in self._value_parts[1].values():
            validate_type("Each tie value in `value`", number, Real, "a number")
        validate_type("delimiter", self.delimiter, str | None, "one character, such as ';'")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise NetlabError(
                "`delimiter` must be one character other than a quotation mark or a line break, "
                f"such as ';' or '\\t', got {self.delimiter!r}."
            )
        has_receivers = self.receiver_columns and all(self.receiver_columns.values())
        if self.receiver is not None and not has_receivers:
            raise NetlabError(f"`receiver` must name at least one column, got {self.receiver!r}.")
        code_lists = [self.missing]
        if isinstance(self.missing, Mapping):
            code_lists = list(self.missing.values())
            for column in self.missing:
                _validate_column("missing", column)
        for code in chain.from_iterable(map(as_list, code_lists)):
            validate_type("Each missing code", code, str | Real, "a number or a string")

    @cached_property
    def receiver_columns(self) -> dict[str, list[Column]]:
        """The receiver columns, by relation name."""
        if isinstance(self.receiver, Mapping):
            return {str(name): as_list(columns) for name, columns in self.receiver.items()}
        return {} if self.receiver is None else {"": as_list(self.receiver)}

    @cached_property
    def missing_codes(self) -> list[str]:
        """The codes in the columns of ties: nominations and tie values."""
        if isinstance(self.missing, Mapping):
            return [MISSING_CELL]
        return [as_name(code) for code in as_list(self.missing)]

    @cached_property
    def missing_codes_by_column(self) -> dict[Column, list[str]]:
        pairs = self.missing.items() if isinstance(self.missing, Mapping) else ()
        return {column: list(map(as_name, as_list(codes))) for column, codes in pairs}

    @cached_property
    def _value_parts(self) -> tuple[Any, Mapping[Any, Any]]:
        """Split `value`, which is a column, {answer: number} or {column: {answer: number}}."""
        if not isinstance(self.value, Mapping):
            return self.value, {}
        if len(self.value) == 1 and isinstance(next(iter(self.value.values())), Mapping):
            return next(iter(self.value.items()))
        return None, self.value

    @property
    def value_column(self) -> Column | bool | None:
        column: Column | bool | None = self._value_parts[0]
        return column

    @cached_property
    def value_map(self) -> dict[str, float]:
        """The tie value of each case-folded answer."""
        pairs = self._value_parts[1].items()
        return {as_name(answer).casefold(): float(number) for answer, number in pairs}

    @property
    def maps_only_structural_codes(self) -> bool:
        return self.value_map.keys() <= {str(STRUCTURAL_ZERO), str(STRUCTURAL_ONE)}

    @property
    def group_column(self) -> Column | None:
        return None if self.within is False else self.within

    def select_attribute_options(self) -> ReadOptions:
        """Return the options that also apply to a table of attributes."""
        return ReadOptions(
            missing=self.missing if isinstance(self.missing, Mapping) else None,
            repeats=self.repeats,
            rename=self.rename,
            encoding=self.encoding,
            within=self.within,
        )

    @cached_property
    def rename_map(self) -> dict[str, str]:
        pairs = self.rename.items() if isinstance(self.rename, Mapping) else ()
        return {as_name(old): as_name(new) for old, new in pairs}

    def apply_rename(self, name: str) -> str:
        """Return the new name, or "" if the actor is to be dropped."""
        if callable(self.rename) and name:
            return as_name(self.rename(name))
        return self.rename_map.get(name, name)

    def get_provided(self) -> dict[str, Any]:
        """Return the options that are not None."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def merge_suggestion(self, suggestion: OptionSuggestion) -> dict[str, Any]:
        """Override the provided options with `suggestion`. Lists and dicts of codes are extended."""
        suggested = suggestion.options
        merged = self.get_provided() | suggested
        if isinstance(suggested.get("missing"), Mapping):
            merged["missing"] = dict(self.missing or {})
            for column, codes in suggested["missing"].items():
                merged["missing"][column] = [*as_list(merged["missing"].get(column)), *codes]
        elif suggested.get("missing") and not isinstance(self.missing, Mapping):
            merged["missing"] = [*as_list(self.missing), *suggested["missing"]]
        if suggested.get("value", False) is not False:
            column, numbers = ReadOptions(value=suggested["value"])._value_parts
            numbers = {**self._value_parts[1], **numbers}
            column = self.value_column if column is None else column
            if numbers:
                merged["value"] = numbers if column is None else {column: numbers}
        if isinstance(self.rename, Mapping) and isinstance(suggested.get("rename"), Mapping):
            merged["rename"] = {**self.rename, **suggested["rename"]}
        return merged


def _validate_column(parameter: str, column: Any) -> None:
    if isinstance(column, bool) or not isinstance(column, str | Integral):
        raise NetlabError(f"`{parameter}` must be a column name or index, got {column!r}.")


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def as_name(value: Any) -> str:
    """Convert `value` to an NFC string with collapsed whitespace. 2.0 becomes "2"."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", " ".join(value.split()))
    if isinstance(value, float | np.floating):
        is_integer = float(value).is_integer() and abs(float(value)) < MAX_FLOAT_ID
        return str(int(value) if is_integer else value)
    return "" if value is None else as_name(str(value))


def parse_missing_code(text: str) -> str | int:
    """Return `text` as an int if that conversion is lossless, and otherwise unchanged."""
    return int(text) if text.removeprefix("-").isdecimal() and str(int(text)) == text else text


def format_call(function_name: str, source: str, options: Mapping[str, Any]) -> str:
    """Return the source code of a call with the first argument `source` and keyword `options`."""
    arguments = (
        f"{name}={getattr(value, '__name__', None) or repr(value)}"
        for name, value in options.items()
    )
    return f"nl.{function_name}({', '.join([source, *arguments])})"
