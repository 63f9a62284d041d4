"""Candidate interpretations of an ambiguous table, each with the options that select it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from netlab.errors import format_list
from netlab.io.errors import AmbiguousDataError
from netlab.io.options import LAYOUTS, OptionSuggestion
from netlab.io.tabular.column_roles import (
    MIN_UNIQUE_ID_FRACTION,
    VALUE_COLUMN_NAMES,
    ColumnRoles,
    add_index_header,
    collect_names,
    get_default_id_column,
    get_stem,
)
from netlab.io.tabular.table import Table, is_row_numbers, normalize_label

CANDIDATE_SEPARATORS = [None, ";", ",", "|"]
TIME_COLUMN_PATTERN = re.compile(r"\b(time|timestamp|date|start|end|onset|terminus)$")
MAX_COLUMNS = 300
RSIENA_COLUMN_COUNT = 4
SAMPLE_ROWS = 2000
MAX_TIMESTAMP_OVERLAP = 0.1  # The fraction of timestamps that may equal a sender's id.
MIN_RECEIVER_OVERLAP = 1 / 3  # The fraction of a receiver column's names that must be senders.
LAYOUT_HINT = (
    "Select its columns with sender= and receiver=, or set layout= to one of "
    f"{format_list(LAYOUTS)}."
)


def make_layout_error(
    table: Table, message: str, *suggestions: OptionSuggestion
) -> AmbiguousDataError:
    """Return an error that lists `suggestions`, followed by the inferred ones."""
    return table.make_ambiguity_error(
        table.cells.index[0], f"{message} {LAYOUT_HINT}", *suggestions, *suggest_options(table)
    )


def suggest_options(table: Table) -> list[OptionSuggestion]:
    """Return the distinct interpretations of `table`, the most likely first."""
    table = table.drop_title() if table.cells.index[0] else table.replace_cells(table.body)
    sample = table.replace_cells(table.cells.head(SAMPLE_ROWS))
    with_header = sample if sample.has_header() else add_index_header(sample)
    if len(table.cells) != table.column_count and has_rsiena_layout(table):
        meaning = "If the columns are sender, receiver, value and wave, as in RSiena"
        return [OptionSuggestion(meaning, {"layout": "edgelist", "header": False})]
    candidates = [*_suggest_event_log(with_header), *suggest_from_names(with_header)]
    # Selecting the first two columns by name is equivalent to an edge list with a header.
    first_two_columns = dict(zip(["sender", "receiver"], sample.header_row, strict=False))
    seen_options = []
    if any(candidate.options == first_two_columns for candidate in candidates):
        seen_options.append({"layout": "edgelist", "header": True})
    suggestions = []
    for candidate in [*candidates, *_suggest_from_shape(sample)]:
        if candidate.options not in seen_options:
            seen_options.append(candidate.options)
            suggestions.append(candidate)
    return suggestions


def has_rsiena_layout(table: Table) -> bool:
    """Whether four columns are a sender, a receiver, a value and a wave numbered from 1."""
    cells = table.cells
    if table.column_count != RSIENA_COLUMN_COUNT or cells.iloc[:, 0].is_unique:
        return False
    waves = set(cells.iloc[:, 3])
    return bool(
        waves == {str(wave) for wave in range(1, len(waves) + 1)}
        and len(waves) < len(cells)
        and cells.iloc[:, :2].apply(table.to_numeric).notna().all(axis=None)
        and not cells.iloc[:, [0, 1, 3]].duplicated().any()
    )


def _suggest_event_log(table: Table) -> Iterator[OptionSuggestion]:
    if has_timestamp_column(table.replace_cells(table.body)):
        options = ColumnRoles(table, 1, {"": [2]}).as_options(is_edge_list=True)
        meaning = "If it is an event log: a time and two actors"
        yield OptionSuggestion(meaning, options | {"repeats": "count", "directed": False})


def has_timestamp_column(table: Table) -> bool:
    """Whether column 0 is non-decreasing numbers that rarely match the actor ids in column 1."""
    cells = table.cells.head(SAMPLE_ROWS)
    if cells.shape[1] < 3 or not len(cells) or is_row_numbers(cells.iloc[:, 0]):
        return False
    timestamps, senders, receivers = (cells.iloc[:, index] for index in range(3))
    is_sorted = table.to_numeric(timestamps).is_monotonic_increasing
    if not is_sorted or (senders == receivers).any() or (receivers == "").any():
        return False
    sender_median = table.to_numeric(senders).median()
    receiver_median = table.to_numeric(receivers).median()
    has_common_ids = (
        receivers.isin(senders).any() or sender_median / 2 < receiver_median < 2 * sender_median
    )
    overlap = timestamps.drop_duplicates().isin(senders).mean()
    return bool(has_common_ids and overlap < MAX_TIMESTAMP_OVERLAP)


def suggest_from_names(table: Table) -> Iterator[OptionSuggestion]:
    """Suggest column roles from the overlap of the columns' names. `table` has a header."""
    header = table.header_row
    body = table.body
    if len(header) > MAX_COLUMNS or not len(body):
        return
    # A column of names such as "Roe, Ida" shows where not to split the others.
    name_columns = {get_default_id_column(table)}
    name_columns.update(
        index
        for index, (_, column) in enumerate(body.items())
        if all(cell.count(",") == 1 for cell in column)
    )
    known_names = {
        index: body.iloc[:, sorted(name_columns - {index})].to_numpy().ravel()
        for index in range(len(header))
    }
    names_by_column = {
        index: {
            separator: collect_names(
                _replace_separator(table, separator), [index], known_names[index]
            )
            for separator in CANDIDATE_SEPARATORS
        }
        for index in range(len(header))
        if (header[index] or not is_row_numbers(body.iloc[:, index]))
        and not TIME_COLUMN_PATTERN.search(normalize_label(header[index]))
    }
    candidates = []
    for sender in names_by_column:
        sender_names = names_by_column[sender][None]
        other_columns = {
            index: names for index, names in names_by_column.items() if index != sender
        }
        separators = _find_receiver_columns(sender_names, other_columns)
        matched_names = sender_names & set().union(
            *(names_by_column[index][separator] for index, separator in separators.items())
        )
        if matched_names:
            has_text = not all(map(str.isdecimal, matched_names))
            is_unique = body.iloc[:, sender].nunique() >= MIN_UNIQUE_ID_FRACTION * len(body)
            score = has_text, sender < min(separators), is_unique, len(matched_names)
            candidates.append((score, sender, separators, is_unique))
    if candidates:
        _, sender, separators, is_unique = max(candidates, key=lambda candidate: candidate[0])
        yield from _suggest_for_sender(table, sender, separators, is_roster=is_unique)


def _replace_separator(table: Table, separator: str | None) -> Table:
    return replace(table, options=replace(table.options, separator=separator))


def _find_receiver_columns(
    sender_names: set[str], names_by_column: dict[int, dict[str | None, set[str]]]
) -> dict[int, str | None]:
    """Map each column that overlaps `sender_names` to the separator that maximises the overlap."""
    separators = {}
    for index, names_by_separator in names_by_column.items():
        overlaps = {
            separator: len(names & sender_names) / (len(names) or 1)
            for separator, names in names_by_separator.items()
        }
        separator = max(overlaps, key=overlaps.__getitem__)
        is_binary = names_by_separator[separator] <= {"0", "1"}
        if overlaps[separator] >= MIN_RECEIVER_OVERLAP and not is_binary:
            separators[index] = separator
    return separators


def _suggest_for_sender(
    table: Table, sender: int, separators: dict[int, str | None], *, is_roster: bool
) -> Iterator[OptionSuggestion]:
    header = table.header_row
    groups = defaultdict(list)
    for index, separator in separators.items():
        groups[get_stem(header[index]), separator].append(index)
    candidates = [(separator, indices) for (_, separator), indices in groups.items()]
    if len(groups) > 1 and is_roster and not any(separators.values()):
        candidates.insert(0, (None, list(separators)))
    has_value_column = any(normalize_label(name) in VALUE_COLUMN_NAMES for name in header)
    for separator, indices in candidates:
        roles = ColumnRoles(table, sender, {"": indices})
        separator_option = {"separator": separator} if separator else {}
        if (
            separator
            or len(indices) > 1
            or (is_roster and len(header) > 2 and not has_value_column)
        ):
            meaning = f"If each line is a respondent, with nominations {roles.format_columns()}"
            yield OptionSuggestion(meaning, roles.as_options() | separator_option)
        if len(indices) == 1 and not (separator and is_roster):
            meaning = f"If each line is a tie {roles.format_columns()}"
            yield OptionSuggestion(meaning, roles.as_options(is_edge_list=True) | separator_option)


def _suggest_from_shape(table: Table) -> Iterator[OptionSuggestion]:
    header = table.header_row
    body = table.body
    row_count, column_count = table.cells.shape
    if column_count < 2:
        return
    has_header = table.has_header()
    is_value = table.compute_value_mask(table.cells)
    if row_count == column_count and is_value.all():
        meaning = "If it is a matrix without labels"
        yield OptionSuggestion(meaning, {"layout": "matrix", "header": False})
    if row_count == column_count and is_value[1:, 1:].all():
        yield OptionSuggestion(
            "If it is a matrix with labels", {"layout": "matrix", "header": True}
        )
    if (
        column_count > 2
        and is_value[1:, 1:].all()
        and body.iloc[:, 0].is_unique
        and all(header[1:])
    ):
        meaning = "If its columns are events or groups"
        yield OptionSuggestion(meaning, {"layout": "two-mode", "header": True})
    if column_count <= 3 and is_value[1:, 2:].all():
        if not body.iloc[:, 0].isin(body.iloc[:, 1]).any():
            meaning = "If each line is a person and an event or group"
            yield OptionSuggestion(meaning, {"layout": "memberships", "header": has_header})
        if header[0]:
            meaning = "If it is an edge list with a header"
            yield OptionSuggestion(meaning, {"layout": "edgelist", "header": True})
        if header[0] and is_value[0, 2:].all() and table.frame is None:
            meaning = "If it is an edge list without a header"
            yield OptionSuggestion(meaning, {"layout": "edgelist", "header": False})
    if row_count != column_count and not has_header and table.cells.isin(["0", "1"]).all(axis=None):
        meaning = "If it is an incidence matrix without labels"
        yield OptionSuggestion(meaning, {"layout": "two-mode", "header": False})
    if column_count > 2 and not has_header and table.cells.iloc[:, 0].is_unique:
        meaning = "If it is an adjacency list: an actor, then its nominees"
        yield OptionSuggestion(meaning, {"layout": "roster", "header": False})
