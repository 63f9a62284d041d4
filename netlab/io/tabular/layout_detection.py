"""Determine a table's layout, from the options or by inference, and dispatch to its parser."""

import re
from dataclasses import replace
from typing import Any

from netlab.errors import format_list
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import OptionSuggestion, ReadOptions
from netlab.io.tabular.column_roles import (
    VALUE_COLUMN_NAMES,
    ColumnRoles,
    add_index_header,
    collect_names,
    detect_edge_list_roles,
    detect_roster_roles,
    find_endpoint_columns,
    get_column_index,
    get_default_id_column,
    get_stem,
    locate_header,
)
from netlab.io.tabular.edge_list import parse_edge_list
from netlab.io.tabular.matrix import MatrixCells, parse_matrices
from netlab.io.tabular.matrix_detection import (
    detect_one_mode_matrices,
    detect_survey_matrices,
    detect_two_mode_matrix,
)
from netlab.io.tabular.roster import parse_roster, validate_detected_roles
from netlab.io.tabular.suggestions import (
    has_rsiena_layout,
    has_timestamp_column,
    make_layout_error,
    suggest_from_names,
)
from netlab.io.tabular.table import NA_STRINGS, Table, is_row_numbers, normalize_label

LIST_LAYOUTS = ["edgelist", "dyads", "memberships"]
# The options implied by a file's leading comments, such as those of KONECT and SNAP.
COMMENT_OPTIONS: dict[str, dict[str, Any]] = {
    r"% bip": {"layout": "memberships"},
    r"% sym|(?<!not )\bundirected\b": {"directed": False},
    r"% asym|(?<!not )(?<!non-)(?<!un-)\bdirected\b": {"directed": True},
}
RSIENA_COLUMN_NAMES = ["0", "1", "2", "wave"]  # Sender, receiver, value and wave.
ENDPOINT_STEMS = {"node", "actor", "vertex", "person"}
MAX_DUPLICATE_RESPONDENT_FRACTION = 0.25
TYPE_SAMPLE_ROWS = 5
MAX_SMALL_MATRIX_ROWS = 4  # Three actors and a header.


def parse_table_relations(table: Table) -> dict[str, ParsedRelation]:
    table = _apply_comment_options(table).mask_missing_cells()
    options = table.options
    if options.header is not False and table.delimiter in " \t" and min(table.cells.shape) > 2:
        table = table.align_header()
    if options.sender is not None or options.receiver is not None:
        return _parse_selected_columns(locate_header(table))
    layout = options.layout
    edge_list_roles = None if options.header is False else detect_edge_list_roles(table)
    if (
        layout in LIST_LAYOUTS
        or options.value_column is not None
        or (edge_list_roles and not layout and _has_single_receiver(edge_list_roles))
    ):
        return parse_edge_list(edge_list_roles or _assign_default_roles(table))
    trimmed = table if options.header is False else table.drop_title()
    is_explicit = layout is not None
    if layout in (None, "matrix") and (matrices := detect_one_mode_matrices(trimmed, is_explicit)):
        return parse_matrices(trimmed, matrices)
    if (
        layout in (None, "roster")
        and trimmed.column_count > 1
        and (roles := _detect_roster(trimmed, is_explicit))
    ):
        return parse_roster(roles)
    if layout in (None, "two-mode") and (matrix := detect_two_mode_matrix(trimmed, is_explicit)):
        return parse_matrices(trimmed, {"": matrix})
    return parse_edge_list(edge_list_roles or _assign_default_roles(table))


def _apply_comment_options(table: Table) -> Table:
    comments = " ".join(table.comments.lower().split())
    if not comments:
        return table
    matches = [
        options for pattern, options in COMMENT_OPTIONS.items() if re.search(pattern, comments)
    ]
    options = dict(matches[0]) if len(matches) == 1 else {}
    is_numeric = table.to_numeric(table.cells.iloc[0]).notna().all()
    if is_numeric and (options or table.column_count == 2):
        if options and comments.startswith("%"):  # KONECT's fourth column is a timestamp.
            omitted = [f"column {index}" for index in range(3, table.column_count)]
            table = replace(
                table, cells=table.cells.iloc[:, :3], omitted=[*table.omitted, *omitted]
            )
            if "positive" in comments.split()[:3]:
                options["repeats"] = "sum"
        options = {"layout": "edgelist", "header": False} | options
    return replace(table, options=ReadOptions(**options | table.options.get_provided()))


def _has_single_receiver(roles: ColumnRoles) -> bool:
    """Whether the receiver column is not one of several nomination columns with its stem."""
    header = roles.table.header_row
    body = roles.table.body
    if not header[0] and roles.sender == 1 and get_stem(header[1]) in ("v", "x"):
        return len(body) > 2 and not body.iloc[:, 1:].isin(["0", "1"]).all(axis=None)
    other_stems = [get_stem(header[index]) for index in roles.other_columns]
    return get_stem(header[roles.receivers[0]]) not in other_stems


def _parse_selected_columns(table: Table) -> dict[str, ParsedRelation]:
    """Parse a table for which `sender=` or `receiver=` was passed."""
    options = table.options
    layout = options.layout
    header = table.header_row
    receivers_by_relation = {
        name: [get_column_index(table, column) for column in columns]
        for name, columns in options.receiver_columns.items()
    }
    receivers = [index for indices in receivers_by_relation.values() for index in indices]
    sender = (
        _infer_sender(table, receivers)
        if options.sender is None
        else get_column_index(table, options.sender)
    )
    if sender in receivers:
        message = f"`sender` and `receiver` must differ, but both select {header[sender]!r}."
        raise table.make_parse_error(None, message)
    columns = receivers or [index for index in range(len(header)) if index != sender]
    if layout == "two-mode":
        row_labels = table.body.iloc[:, sender].tolist()
        column_labels = [header[index] for index in columns]
        matrix = MatrixCells(row_labels, column_labels, table.body.iloc[:, columns])
        roles = ColumnRoles(table, sender, {"": columns})
        omitted = [*table.omitted, *roles.describe_columns(roles.other_columns)]
        return parse_matrices(replace(table, omitted=omitted), {"": matrix})
    if layout in (None, "matrix"):
        matrices = detect_survey_matrices(table, sender, columns, bool(receivers or layout))
        if matrices:
            return parse_matrices(table, matrices)
    if layout == "matrix":
        raise make_layout_error(
            table, f"layout='matrix' requires a column for each actor in {header[sender]!r}."
        )
    roles = (
        ColumnRoles(table, sender, receivers_by_relation)
        if receivers
        else _infer_receivers(table, sender)
    )
    has_scalar_receiver = len(roles.receivers) == 1 and not isinstance(
        options.receiver, list | tuple | dict
    )
    is_checkbox_question = (
        options.separator
        and not find_endpoint_columns(header)
        and table.body.iloc[:, sender].duplicated().mean() < MAX_DUPLICATE_RESPONDENT_FRACTION
    )
    if (
        layout in LIST_LAYOUTS
        or (options.value_column is not None and options.value_column is not False)
        or (not layout and has_scalar_receiver and not is_checkbox_question)
    ):
        return parse_edge_list(roles)
    stems = {get_stem(header[index]) for index in roles.receivers}
    if list(roles.receivers_by_relation) == [""] and len(stems) == 1:
        roles = roles._replace(receivers_by_relation={stems.pop(): roles.receivers})
    return parse_roster(roles)


def _infer_sender(table: Table, receivers: list[int]) -> int:
    """Return the column that contains the most nominees."""
    nominees = collect_names(table, receivers)
    default_column = get_default_id_column(table)
    candidates = [index for index in range(table.column_count) if index not in receivers]
    if not candidates:
        message = "`receiver` selects every column. Leave one column for the senders."
        raise table.make_parse_error(None, message)
    return max(
        candidates,
        key=lambda index: (len(collect_names(table, [index]) & nominees), index == default_column),
    )


def _infer_receivers(table: Table, sender: int) -> ColumnRoles:
    if table.column_count == 2:
        return ColumnRoles(table, sender, {"": [1 - sender]})
    if roles := detect_roster_roles(table, sender):
        validate_detected_roles(roles)
        return roles
    endpoints = find_endpoint_columns(table.header_row) or []
    if receivers := [index for index in endpoints if index != sender]:
        return ColumnRoles(table, sender, {"": receivers[-1:]})
    raise make_layout_error(
        table, f"cannot infer the receiver columns for sender={table.options.sender!r}."
    )


def _detect_roster(table: Table, is_explicit: bool) -> ColumnRoles | None:
    """Return a roster's roles. With `is_explicit` (layout="roster"), never return None."""
    if table.options.header is not False and (roles := detect_roster_roles(table)):
        if not is_explicit:
            _validate_inferred_roster(roles)
        validate_detected_roles(roles)
        return roles
    if not is_explicit:
        return None
    if not table.has_header():
        return ColumnRoles(add_index_header(table), 0, {"": list(range(1, table.column_count))})
    # All columns after the sender are nominations, unless one contains no respondent.
    sender = get_default_id_column(table)
    receivers = list(range(sender + 1, table.column_count))
    respondents = collect_names(table, [sender])
    nominee_sets = [collect_names(table, [index]) for index in receivers]
    has_unrelated_column = any(len(names) > 1 and not names & respondents for names in nominee_sets)
    if not receivers or (has_unrelated_column and any(suggest_from_names(table))):
        raise make_layout_error(
            table, f"some columns contain none of the respondents in {table.header_row[sender]!r}."
        )
    return ColumnRoles(table, sender, {"": receivers})


def _validate_inferred_roster(roles: ColumnRoles) -> None:
    """Raise if the table could also be a numbered edge list, or a table of counts."""
    table = roles.table
    if table.column_count == 3 and ENDPOINT_STEMS & set(roles.receivers_by_relation):
        edge_list_options = ColumnRoles(table, 1, {"": [2]}).as_options(is_edge_list=True)
        raise table.make_ambiguity_error(
            None,
            "the table could be a roster (layout='roster'), or an edge list with row numbers.",
            OptionSuggestion("If each line is a tie", edge_list_options),
            OptionSuggestion("If it is a roster", roles.as_options()),
        )


def _assign_default_roles(table: Table) -> ColumnRoles:
    """Use the first two columns as endpoints, for an edge list without recognised column names."""
    options = table.options
    column_count = table.column_count
    if column_count < 2:
        raise table.make_parse_error(
            None,
            "found 1 column. Each row needs two names, separated by a comma, semicolon or tab.",
        )
    header = options.header
    is_explicit = options.layout is not None
    if header is None and options.layout == "memberships":
        table = table.drop_title()
        header = table.has_header()
    if header is None and table.frame is not None and (is_explicit or column_count == 2):
        header = True
        if not is_explicit and not table.body.iloc[:, 0].isin(table.body.iloc[:, 1]).any():
            raise make_layout_error(
                table, f"the columns {format_list(table.header_row)} have no name in common."
            )
    if header is None and (
        (is_explicit and column_count > 3)
        or (column_count > 2 and normalize_label(table.header_row[2]) in VALUE_COLUMN_NAMES)
    ):
        header = True
    if header:
        return ColumnRoles(table, 0, {"": [1]})
    if header is False and is_explicit and has_rsiena_layout(table):
        table = add_index_header(table)
        table.cells.iloc[0] = RSIENA_COLUMN_NAMES
        column_count = 3
    elif column_count > 3 or (header is None and not is_explicit and _matches_other_layout(table)):
        raise make_layout_error(table, "the table's layout is ambiguous.")
    if header is None and not _is_first_row_a_tie(table):
        raise make_layout_error(
            table, f"{format_list(table.header_row)} could be a header or a tie."
        )
    if table.cells.index[0]:
        table = add_index_header(table)
    if column_count == 3 and options.value_column is None:
        value = {2: options.value} if options.value_map else 2
        table = replace(table, options=replace(options, value=value))
    return ColumnRoles(table, 0, {"": [1]})


def _is_first_row_a_tie(table: Table) -> bool:
    first_row = table.cells.iloc[0]
    endpoints = table.body.iloc[:, :2]
    is_numeric = table.cells.iloc[:, :2].apply(table.to_numeric).notna()
    matches_body = is_numeric.iloc[0].equals(is_numeric.iloc[1:].all())
    # 0, 1, 2 are pandas' default column names, unless 0 is also an actor.
    is_default_header = table.header_row == ["0", "1", "2"][: len(first_row)]
    matches_body &= not is_default_header or (endpoints == "0").any(axis=None)
    recurs_in_body = endpoints.isin(table.header_row[:2]).any(axis=None)
    return bool(matches_body and (recurs_in_body or table.to_numeric(first_row).notna().any()))


def _matches_other_layout(table: Table) -> bool:
    """Whether a table without a header could be a matrix, a roster or an event log."""
    cells = table.cells
    if not all(table.header_row[:2]):
        return True
    sample = cells.head(TYPE_SAMPLE_ROWS)
    if len(cells) > 1 and all(part.isin(["0", "1"]).all(axis=None) for part in (sample, cells)):
        return True
    if table.column_count == 2:
        return False
    is_numeric = sample.apply(table.to_numeric).notna() | sample.isin(NA_STRINGS)
    is_matrix = len(cells) <= MAX_SMALL_MATRIX_ROWS and is_numeric.iloc[1:].all(axis=None)
    is_ragged = ((cells.iloc[:, 1] != "") & (cells.iloc[:, 2] == "")).any()
    has_header = not is_numeric.iloc[0, 2] or (is_numeric.iloc[0, 1] and not is_numeric.iloc[0, 0])
    return bool(
        is_matrix
        or is_ragged
        or has_header
        or has_timestamp_column(table)
        or is_row_numbers(cells.iloc[:, 0])
    )
