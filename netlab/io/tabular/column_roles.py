"""Detection of a table's sender and receiver columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd

from netlab.errors import format_list
from netlab.io.options import MISSING_CELL, Column, OptionSuggestion
from netlab.io.tabular.table import (
    HEADER_SEARCH_ROWS,
    ID_COLUMN_NAMES,
    Table,
    find_columns,
    is_id_column,
    is_placeholder,
    is_row_numbers,
    map_unique,
    normalize_label,
    strip_float_suffix,
)

ENDPOINT_COLUMN_NAMES = [
    ("from", "to"),
    ("source", "target"),
    ("sender", "receiver"),
    ("ego", "alter"),
    ("nominator", "nominee"),
    ("chooser", "chosen"),
    ("send", "receive"),
    ("row", "column"),
]
VALUE_COLUMN_NAMES = [
    "weight", "edge weight", "value", "strength", "count", "score", "tie", "frequency",
]  # fmt: skip
WAVE_COLUMN_NAMES = ["wave", "period", "round", "phase", "timepoint", "time point"]
RELATION_COLUMN_NAMES = [
    "relation", "relationship", "network", "type", "kind", "layer", "tie type", "edge type",
    "relation type", "relationship type", *WAVE_COLUMN_NAMES,
]  # fmt: skip
GROUP_COLUMN_PATTERN = re.compile(
    r"(networkcanvas)?(ego|class|classroom|school|village|town|city|site|household|family|team"
    r"|group|cohort|community|organi[sz]ation|respondent) ?(id|uuid|name|no|nr|number|code)?"
)
NUMBERED_ENDPOINTS_PATTERN = (
    r"(actor|node|vertex|person|name|id|member|worker|family|student) ?[1a],\1 ?[2b]"
)
ORDINAL_PATTERN = r"\b(best|closest|first|second|third|fourth|fifth|\d+(st|nd|rd|th))\b|\d+$"
ID_SAMPLE_ROWS = 1000
MIN_UNIQUE_ID_FRACTION = 0.75
MAX_SENDER_CANDIDATES = 100
MAX_LISTED_COLUMNS = 30


class ColumnRoles(NamedTuple):
    """A table that starts at its header, with its sender column and each relation's receiver columns.

    A table without a header gets a synthetic one of column indices, on line 0.
    """

    table: Table
    sender: int
    receivers_by_relation: Mapping[str, list[int]]

    @property
    def receivers(self) -> list[int]:
        return [index for indices in self.receivers_by_relation.values() for index in indices]

    @property
    def other_columns(self) -> list[int]:
        return sorted(set(range(self.table.column_count)) - {self.sender, *self.receivers})

    def get_column_reference(self, index: int) -> Column:
        return self.table.get_column_reference(index)

    def describe_columns(self, indices: Iterable[int]) -> list[str]:
        """Name the columns at `indices` for `omitted`, except for unnamed row numbers."""
        header = self.table.header_row
        return [
            f"column {self.get_column_reference(index)!r}"
            for index in indices
            if header[index] or not is_row_numbers(self.table.body.iloc[:, index])
        ]

    def as_options(self, *, is_edge_list: bool = False) -> dict[str, Any]:
        """Return the equivalent options of `read`. Only an edge list has a scalar `receiver`."""
        columns = {
            name: list(map(self.get_column_reference, indices))
            for name, indices in self.receivers_by_relation.items()
        }
        receiver: Any = columns
        if len(columns) == 1:
            (receiver,) = columns.values()
            if is_edge_list and len(receiver) == 1:
                (receiver,) = receiver
        options = {"sender": self.get_column_reference(self.sender), "receiver": receiver}
        references = map(self.get_column_reference, [self.sender, *self.receivers])
        if not any(isinstance(reference, str) for reference in references):
            options["header"] = bool(self.table.cells.index[0])
        return options

    def format_columns(self) -> str:
        receivers = format_list(map(self.get_column_reference, self.receivers))
        return f"from column {self.get_column_reference(self.sender)!r} to {receivers}"


def add_index_header(table: Table) -> Table:
    """Prepend a synthetic header of column indices, on line 0."""
    names = list(map(str, range(table.column_count)))
    header = pd.DataFrame([names], [0], table.cells.columns, dtype=object)
    return table.replace_cells(pd.concat([header, table.cells]))


def _drop_rows_before(table: Table, line_number: Any) -> Table:
    return table.replace_cells(table.cells.loc[line_number:])


def locate_header(table: Table) -> Table:
    """Return `table` from the row that has the column names in `sender=` and `receiver=`."""
    options = table.options
    receivers = [column for columns in options.receiver_columns.values() for column in columns]
    names = [column for column in [options.sender, *receivers] if isinstance(column, str)]
    if not names:
        trimmed = table if options.header is False else table.drop_title()
        return trimmed if trimmed.has_header() else add_index_header(table)
    for line_number, cells in table.cells.head(HEADER_SEARCH_ROWS).iterrows():
        if all(find_columns(cells.tolist(), name) for name in names):
            return _drop_rows_before(table, line_number)
    return table.drop_title()


def get_column_index(table: Table, column: Column) -> int:
    """Resolve a column name or index."""
    header = table.header_row
    indices = find_columns(header, column, table.frame is not None)
    if len(indices) > 1:
        message = f"{column!r} matches the columns {indices}. Select one by its index."
        raise table.make_ambiguity_error(None, message)
    if not indices:
        column_names = format_list(header, MAX_LISTED_COLUMNS)
        message = f"there is no column {column!r}. The columns are {column_names}."
        raise table.make_parse_error(None, message)
    return indices[0]


def find_group_column(table: Table) -> int | None:
    """Return the index of the column in `within=`, or None if `table` does not have it."""
    column = table.options.group_column
    if column is None or (isinstance(column, str) and not find_columns(table.header_row, column)):
        return None
    return get_column_index(table, column)


def get_groups(table: Table, index: int, line_numbers: pd.Index) -> pd.Series:
    """Return the group on each of the lines. Raise if one is missing."""
    groups = table.body.iloc[:, index].loc[line_numbers]
    is_missing = groups.isin(["", MISSING_CELL])
    if is_missing.any():
        raise table.make_parse_error(
            is_missing.idxmax(),
            f"within={table.options.within!r} requires a group on every line, but this line has "
            "none. Fill it in.",
        )
    return map_unique(groups, strip_float_suffix)


def is_group_column(column_name: str) -> bool:
    return bool(GROUP_COLUMN_PATTERN.fullmatch(normalize_label(column_name)))


def suggest_within(column: Column) -> OptionSuggestion:
    return OptionSuggestion(f"If each {column!r} is a separate network", {"within": column})


def find_restarting_groups(cells: pd.DataFrame, names: pd.Series) -> list[int]:
    """Return the columns of `cells` that could be groups, in each of which `names` are unique."""
    duplicate_count = names.duplicated().sum()
    return [
        index
        for index, (_, column) in enumerate(cells.items())
        if 2 * column.nunique() <= len(column)
        and (column != "").all()
        and 2 * pd.concat([column, names], axis=1).duplicated().sum() < duplicate_count
    ]


def get_stem(column_name: str) -> str:
    """Strip ordinals: "friend 1", "best friend" and "second friend" all give "friend"."""
    return re.sub(ORDINAL_PATTERN, "", normalize_label(column_name)).strip()


def find_endpoint_columns(header: Iterable[str]) -> list[int] | None:
    """Return the indices of two columns named as a tie's endpoints, such as `From ID` and `To ID`."""
    labels = list(map(normalize_label, header))
    for names in ENDPOINT_COLUMN_NAMES:
        for template in ("{}", r"{} ?(id|name|node|actor|col)"):
            matches = [
                [label for label in labels if re.fullmatch(template.format(name), label)]
                for name in names
            ]
            if all(matches):
                return [labels.index(candidates[0]) for candidates in matches]
    if labels in (["", "v1", "v2"], ["", "x1", "x2"]):  # R's row numbers and default column names.
        return [1, 2]
    # After any other column, name1 and name2 would be a respondent's nominations.
    indices = [
        index for index, label in enumerate(labels) if label and label not in RELATION_COLUMN_NAMES
    ][:2]
    leading_labels = ",".join(labels[index] for index in indices)
    return indices if re.fullmatch(NUMBERED_ENDPOINTS_PATTERN, leading_labels) else None


def detect_edge_list_roles(table: Table) -> ColumnRoles | None:
    """Search the first rows for the header of an edge list."""
    for line_number, cells in table.cells.head(HEADER_SEARCH_ROWS).iterrows():
        endpoints = find_endpoint_columns(cells)
        if not endpoints:
            continue
        sender, receiver = endpoints
        trimmed = _drop_rows_before(table, line_number)
        sender_name = cells.iloc[sender]
        # A column name occurs once, whereas an actor named Node1 recurs in the body.
        if not (trimmed.body.to_numpy() == sender_name).any():
            return ColumnRoles(trimmed, sender, {"": [receiver]})
        if normalize_label(sender_name) in dict(ENDPOINT_COLUMN_NAMES):
            raise table.make_parse_error(
                trimmed.cells.index[0],
                f"the column name {sender_name!r} occurs again in a later row. "
                "Keep only the first header.",
            )
    return None


def collect_names(
    table: Table, column_indices: Sequence[int], known_names: Iterable[str] = ()
) -> set[str]:
    """Return the case-folded, non-missing names in the columns."""
    unique_cells = table.stack_names(table.body.iloc[:, list(column_indices)], known_names).unique()
    names = table.apply_rename(pd.Series(map(strip_float_suffix, unique_cells), dtype=object))
    return set(map(str.casefold, names.tolist())) - set(map(str.casefold, table.missing_strings))


def get_default_id_column(table: Table) -> int:
    """Return the first column named as an id, or else the first that is not row numbers or groups."""
    header = table.header_row
    group_index = find_group_column(table)
    for index, name in enumerate(header):
        if normalize_label(name) in ID_COLUMN_NAMES and index != group_index:
            return index
    if len(header) <= 2 or header[1][-1:].isdigit():
        return 0
    if not header[0] or group_index == 0:
        return 1
    sample = table.body.head(ID_SAMPLE_ROWS)
    if is_group_column(header[0]) or normalize_label(header[0]) in WAVE_COLUMN_NAMES:
        return int(not sample.iloc[:, 0].is_unique)
    return len(find_restarting_groups(sample.iloc[:, :1], sample.iloc[:, 1]))


def find_id_candidates(table: Table) -> list[int]:
    """Return the default id column, followed by the other columns of mostly unique values."""
    candidates = [get_default_id_column(table)]
    sample = table.body.head(ID_SAMPLE_ROWS)
    for index, (_, column) in enumerate(sample.items()):
        cells = column[column != ""]
        is_mostly_unique = cells.nunique() >= MIN_UNIQUE_ID_FRACTION * len(cells)
        if 2 * len(cells) > len(sample) and is_mostly_unique and index != candidates[0]:
            candidates.append(index)
    return candidates


def _is_measurement(cells: set[str], respondents: set[str]) -> bool:
    """Whether a column has several numbers and nothing else, although no respondent is a number."""
    return (
        len(cells) > 1
        and all(map(str.isdecimal, cells))
        and not any(map(str.isdecimal, respondents))
    )


def detect_roster_roles(table: Table, sender: int | None = None) -> ColumnRoles | None:
    """Find columns with a common stem, such as friend1 and friend2, that contain respondents.

    Without `sender`, the sender column is the one that contains the most nominees.
    """
    by_stem = defaultdict(list)
    for index, name in enumerate(table.header_row):
        by_stem[get_stem(name)].append(index)
    groups = {stem: indices for stem, indices in by_stem.items() if stem and len(indices) > 1}
    if not groups:
        return None
    collect_nominees = cache(partial(collect_names, table))
    best_roles = None
    best_score = 0
    default_column = get_default_id_column(table)
    candidates = find_id_candidates(table)[:MAX_SENDER_CANDIDATES] if sender is None else [sender]
    for candidate in candidates:
        respondents = collect_names(table, [candidate])
        is_id = candidate in (default_column, sender) or is_id_column(table.header_row[candidate])
        max_score = len(respondents) * (len(table.cells) + is_id)
        if max_score <= best_score:
            continue
        receivers_by_relation = {}
        matched_names = set()
        for stem, indices in groups.items():
            receivers = [
                index
                for index in indices
                if index != candidate
                and not _is_measurement(collect_nominees((index,)), respondents)
            ]
            nominees = collect_nominees(tuple(receivers))
            if len(receivers) > 1 and nominees & respondents and not nominees <= {"0", "1"}:
                receivers_by_relation[stem] = receivers
                matched_names |= nominees & respondents
        # Numbers can match by coincidence, so they count only for an id column.
        text_match_count = sum(
            not (name.isdecimal() or is_placeholder(name)) for name in matched_names
        )
        score = text_match_count * len(table.cells) + len(matched_names) * is_id
        if score > best_score:
            best_roles = ColumnRoles(table, candidate, receivers_by_relation)
            best_score = score
    return best_roles
