"""Locate the labels and cells of a matrix in a table.

With `is_explicit`, the options request this layout, so the plausibility checks are skipped.
"""

import re
from collections import defaultdict

import pandas as pd

from netlab.errors import format_list
from netlab.io.errors import AmbiguousDataError
from netlab.io.network_builder import make_default_labels
from netlab.io.options import OptionSuggestion
from netlab.io.tabular.column_roles import ColumnRoles, find_id_candidates
from netlab.io.tabular.matrix import MatrixCells, validate_labels
from netlab.io.tabular.suggestions import LAYOUT_HINT
from netlab.io.tabular.table import (
    MATRIX_SYMBOLS,
    MAX_SCALE_ANSWERS,
    NA_STRINGS,
    TOTAL_LABELS,
    Table,
    is_id_column,
    is_row_numbers,
    normalize_label,
)
from netlab.io.typos import find_close_matches

# A question and an actor: "Talk? [Ana]" (Google Forms), "Talk? - Ana" (Qualtrics) or "X1" (R).
GRID_COLUMN_PATTERN = re.compile(r"(.*?) ?\[(.+)\]|(.+) - (.+)|(?i:x|v|id)[ _]?()(\d+)")
RSIENA_CELLS = {"0", "1", "9", "10", "11", "NA"}
MAX_ID_CANDIDATES = 20
SAMPLE_ROWS = 20


def detect_one_mode_matrices(table: Table, is_explicit: bool) -> dict[str, MatrixCells]:
    """Return the table's square matrices by relation name, or an empty dict."""
    if matrix := _detect_square_matrix(table, is_explicit):
        return {"": matrix}
    first_row = table.header_row
    first_column = table.cells.iloc[:, 0].tolist()
    has_header = table.options.header
    if has_header is None:
        has_header = not (first_row[0] and _is_value(table, first_row[0]))
    if has_header and len(first_column) > 2:
        for sender in find_id_candidates(table)[:MAX_ID_CANDIDATES]:
            columns = [index for index in range(len(first_row)) if index != sender]
            if matrices := detect_survey_matrices(table, sender, columns, is_explicit):
                return matrices
    if not is_explicit:
        return {}
    if len(first_column) == len(first_row) and set(first_column[1:]).isdisjoint(first_row[1:]):
        return {"": MatrixCells(first_column[1:], None, table.cells.iloc[1:, 1:])}
    raise _make_label_mismatch_error(table, first_column[1:], first_row[1:])


def detect_survey_matrices(
    table: Table, sender: int, column_indices: list[int], is_explicit: bool
) -> dict[str, MatrixCells]:
    """Return a matrix for each question with a column per respondent. Non-respondents' rows are NA."""
    body = table.body[table.apply_rename(table.body.iloc[:, sender]) != ""]
    repeats = table.options.repeats
    if repeats in ("first", "last"):
        body = body[~table.apply_rename(body.iloc[:, sender]).duplicated(repeats)]
    # The labels stay as in the file: `recoding` applies `rename` to the network.
    row_labels = body.iloc[:, sender].tolist()
    respondents = set(row_labels)
    if 2 * len(column_indices) <= len(respondents):
        return {}
    matrices = {}
    used_columns = {sender}
    for question, columns in _group_by_question(table, row_labels, column_indices).items():
        matched_names = [name for name in columns if name in respondents]
        if 2 * len(matched_names) <= len(respondents) or len(matched_names) < 2:
            continue
        if len(matched_names) < len(respondents):
            if question == "" and not is_explicit:  # V1 and V2 may be any two variables.
                continue
            dropped = {name: "" for name in row_labels if name not in columns}
            meaning = "To drop the rows that have no column"
            suggestion = OptionSuggestion(meaning, {"rename": dropped})
            raise _make_label_mismatch_error(table, row_labels, list(columns), suggestion)
        if question is None and table.options.receiver is None:
            columns = _drop_attribute_columns(table, columns, matched_names)
        if not is_explicit and not question:
            if question is None and not _has_actor_columns(table, sender, columns, matched_names):
                continue
            if not _has_only_answers(table, body.iloc[:, list(columns.values())]):
                continue
        validate_labels(
            table, row_labels, OptionSuggestion("To keep the last response", {"repeats": "last"})
        )
        nonrespondents = [name for name in columns if name not in respondents]
        actors = [*row_labels, *nonrespondents]
        cells = body.iloc[:, [columns[name] for name in actors]]
        missing_rows = pd.DataFrame("NA", [0] * len(nonrespondents), cells.columns, dtype=object)
        roles = ColumnRoles(table, sender, {"": sorted(columns.values())})
        matrix = MatrixCells(actors, None, pd.concat([cells, missing_rows]), roles)
        matrices[normalize_label(question or "")] = matrix
    for matrix in matrices.values():
        used_columns.update(matrix.roles.receivers if matrix.roles else ())
    attribute_columns = [index for index in range(table.column_count) if index not in used_columns]
    return {
        name: matrix._replace(attribute_columns=attribute_columns)
        for name, matrix in matrices.items()
    }


def _group_by_question(
    table: Table, row_labels: list[str], column_indices: list[int]
) -> dict[str | None, dict[str, int]]:
    """Map each question to its column index by actor, spelled as in `row_labels`.

    The question is None for columns that are named only by an actor.
    """

    def make_key(name: str) -> str:
        return table.options.apply_rename(name).casefold()

    labels_by_key = {make_key(label): label for label in row_labels}
    header = table.header_row
    questions: dict[str | None, dict[str, int]] = defaultdict(dict)
    for index in column_indices:
        question = None
        name = header[index]
        match = GRID_COLUMN_PATTERN.fullmatch(table.question_texts.get(name, name))
        if make_key(name) not in labels_by_key and match:
            question, name = (group for group in match.groups() if group is not None)
        questions[question][labels_by_key.get(make_key(name), name)] = index
    return questions


def _drop_attribute_columns(
    table: Table, columns: dict[str, int], matched_names: list[str]
) -> dict[str, int]:
    """Drop the columns without a row that contain ids, or text that no actor's column has."""
    answers = set(table.body.iloc[:, [columns[name] for name in matched_names]].to_numpy().ravel())

    def is_attribute(name: str) -> bool:
        cells = table.body.iloc[:, [columns[name]]]
        other_cells = cells[~cells.iloc[:, 0].isin(answers)]
        is_metadata = is_id_column(name) or not name
        return is_metadata or not _has_only_values(table, other_cells)

    return {
        name: index
        for name, index in columns.items()
        if name in matched_names or not is_attribute(name)
    }


def _has_only_answers(table: Table, cells: pd.DataFrame) -> bool:
    """Whether `cells` are values, or the few words of a scale, which `value=` can convert."""
    if _has_only_values(table, cells):
        return True
    answers = set(cells.to_numpy().ravel()) - {""}
    is_scale = len(answers) <= min(MAX_SCALE_ANSWERS, cells.size / 2)
    return is_scale and answers.isdisjoint(table.header_row)


def _has_actor_columns(
    table: Table, sender: int, columns: dict[str, int], matched_names: list[str]
) -> bool:
    """Whether all `columns` are actors. Raise if those without a row could be attributes."""
    header = table.header_row
    matched_indices = [columns[name] for name in matched_names]
    matched_cells = table.body.iloc[:, matched_indices]
    if not _has_only_answers(table, matched_cells):
        return False
    extra_indices = [index for name, index in columns.items() if name not in matched_names]
    is_respelled = any(header[columns[name]] != name for name in matched_names)
    tie_values = {"0", "1", *table.missing_strings, *matched_cells.to_numpy().ravel()}
    max_rating = 2 * matched_cells.apply(table.to_numeric).max().max()  # Some may be unused.
    tie_indices = [
        index
        for index in extra_indices
        if tie_values.issuperset(table.body.iloc[:, index])
        or min(matched_indices) < index < max(matched_indices)
        or table.to_numeric(table.body.iloc[:, index]).max() <= max_rating
    ]
    if not extra_indices or (is_respelled and extra_indices == tie_indices):
        return True
    candidates = [("If the columns without a row are attributes", matched_indices)]
    if tie_indices:
        names = format_list(header[index] for index in tie_indices)
        candidates.insert(0, (f"If {names} did not respond", matched_indices + tie_indices))
    suggestions = [
        OptionSuggestion(meaning, ColumnRoles(table, sender, {"": sorted(indices)}).as_options())
        for meaning, indices in candidates
    ]
    raise _make_label_mismatch_error(table, matched_names, list(columns), *suggestions)


def _detect_square_matrix(table: Table, is_explicit: bool) -> MatrixCells | None:
    header = table.options.header
    cells = table.cells
    row_count, column_count = cells.shape
    if header is not False and row_count > 1:
        matrix = _match_labels(table, is_explicit) or _detect_column_labels(table, is_explicit)
        if matrix:
            return matrix
    first_row = table.header_row
    first_column = cells.iloc[:, 0].tolist()
    may_have_numeric_labels = (
        header is None
        and first_row[1:] == first_column[1:]
        and column_count > 2
        and _has_numeric_labels(cells)
        and (column_count > 3 or first_row[1:] == make_default_labels(column_count - 1))
    )
    is_unlabelled = (
        row_count == column_count
        and not header
        and not may_have_numeric_labels
        and _has_only_values(table, cells)
    )
    if is_unlabelled and (is_explicit or (column_count > 2 and _is_adjacency_matrix(table, cells))):
        return MatrixCells(make_default_labels(column_count), None, cells)
    if is_explicit and column_count == row_count + 1 and header is False:
        return MatrixCells(first_column, None, cells.iloc[:, 1:])
    return None


def _match_labels(table: Table, is_explicit: bool) -> MatrixCells | None:
    """Detect a matrix whose first row and label column list the same actors."""
    first_row = table.header_row
    body = table.body
    # Each candidate is the column labels, and the index of the column of row labels.
    candidates = [(first_row[1:], 0)]
    if first_row[-1] == "":  # The header has no corner cell.
        candidates.append((first_row[:-1], 0))
    if first_row[0] == "":  # R's row numbers precede the row labels.
        candidates.append((first_row[2:], 1))
    for column_labels, label_index in candidates:
        row_labels = body.iloc[:, label_index].tolist() if label_index < len(first_row) else []
        order = _find_column_order(row_labels, column_labels)
        # With a numeric corner cell, the first row and column may be a symmetric matrix's values.
        has_corner = not first_row[0] or not first_row[-1] or not _is_value(table, first_row[0])
        if order and (
            table.options.header or has_corner or (is_explicit and _has_numeric_labels(table.cells))
        ):
            return MatrixCells(row_labels, None, body.iloc[:, label_index + 1 :].iloc[:, order])
    return None


def _detect_column_labels(table: Table, is_explicit: bool) -> MatrixCells | None:
    """Detect a matrix with column labels, but no row labels."""
    labels = table.header_row
    body = table.body
    if len(body) != len(labels) or not all(labels) or len(set(labels)) != len(labels):
        return None
    is_text = not any(_is_value(table, label) for label in labels)
    if is_explicit or (
        (is_text or labels == make_default_labels(len(labels)))
        and (body.iloc[:, 0] != "").any()
        and _is_adjacency_matrix(table, body)
    ):
        return MatrixCells(labels, None, body)
    return None


def _has_numeric_labels(cells: pd.DataFrame) -> bool:
    """Whether the first row is 1, 2, 3, ..., or unique values that do not occur in the body."""
    labels = cells.iloc[0, 1:].tolist()
    occurs_in_body = cells.iloc[1:, 1:].isin(labels).any(axis=None)
    is_unique = len(set(labels)) == len(labels) and not occurs_in_body
    return labels == make_default_labels(len(labels)) or is_unique


def detect_two_mode_matrix(table: Table, is_explicit: bool) -> MatrixCells | None:
    """Return the table as an incidence matrix of actors by events, or None."""
    header = table.options.header
    cells = table.cells
    first_row = table.header_row
    if is_explicit and (
        header is False or (header is None and first_row[0] and _has_only_values(table, cells))
    ):
        row_count, column_count = cells.shape
        return MatrixCells(make_default_labels(row_count), make_default_labels(column_count), cells)
    lacks_corner = first_row[-1] == "" and first_row[0] != ""
    row_labels = cells.iloc[1:, 0].tolist()
    column_labels = first_row[:-1] if lacks_corner else first_row[1:]
    body = cells.iloc[1:, 1:]
    if not is_explicit:
        if (
            header is False
            or min(len(row_labels), len(column_labels)) < 2
            or not all(column_labels)
        ):
            return None
        has_text_labels = not any(_is_value(table, label) for label in column_labels)
        if (first_row[0] and not has_text_labels) or not _has_only_values(table, body):
            return None
        if not set(row_labels).isdisjoint(column_labels):
            raise _make_label_mismatch_error(table, row_labels, column_labels)
        is_binary = body.isin(["0", "1", *MATRIX_SYMBOLS, *NA_STRINGS]).all(axis=None)
        # Non-binary rows with row numbers may be an edge list written by R or pandas.
        may_be_edge_list = not is_binary and (first_row[0] or is_row_numbers(row_labels))
        if len(row_labels) == len(column_labels) or may_be_edge_list:
            return None
    return MatrixCells(row_labels, column_labels, body)


def _find_column_order(row_labels: list[str], column_labels: list[str]) -> list[int]:
    """Return each row's column index, or an empty list if the labels are not the same actors."""
    if len(row_labels) != len(column_labels) or not all(row_labels):
        return []
    is_numbered = row_labels == make_default_labels(len(row_labels))
    if is_numbered and column_labels == [f"V{label}" for label in row_labels]:
        return list(range(len(row_labels)))
    indices = {label: index for index, label in enumerate(column_labels)}
    for convert_label in (str, _to_r_name):
        converted = list(map(convert_label, row_labels))
        if set(converted) == set(column_labels) and len(indices) == len(column_labels):
            return [indices[label] for label in converted]
    return []


def _to_r_name(name: str) -> str:
    """Convert `name` as R's make.names does."""
    prefix = "X" if name[:1].isdigit() else ""
    return prefix + re.sub(r"\W", ".", name)


def _is_value(table: Table, cell: str) -> bool:
    return _has_only_values(table, pd.DataFrame([[cell]], dtype=object))


def _has_only_values(table: Table, cells: pd.DataFrame) -> bool:
    # The sample rejects most tables without a full scan.
    sample = cells.head(SAMPLE_ROWS)
    return bool(table.compute_value_mask(sample).all() and table.compute_value_mask(cells).all())


def _is_adjacency_matrix(table: Table, cells: pd.DataFrame) -> bool:
    """Whether `cells` are binary or have a constant diagonal, unlike a square edge list or roster."""
    diagonal = set(cells.to_numpy().diagonal()) - set(NA_STRINGS)
    return _has_only_values(table, cells) and (
        diagonal <= {"0", "0.0", "0,0"}
        or (len(diagonal) == 1 and len(cells) > 3 and all(cells.to_numpy().diagonal()))
        or (diagonal <= RSIENA_CELLS - {"1"} and bool(cells.isin(RSIENA_CELLS).all(axis=None)))
        or bool(cells.isin(["0", "1", *NA_STRINGS]).all(axis=None))
    )


def _make_label_mismatch_error(
    table: Table, row_labels: list[str], column_labels: list[str], *suggestions: OptionSuggestion
) -> AmbiguousDataError:
    row_only = sorted(set(row_labels) - set(column_labels))
    column_only = sorted(set(column_labels) - set(row_labels))
    typos = find_close_matches(row_only, column_only)
    if not typos and len(row_only) == len(column_only) == 1:
        typos = {row_only[0]: column_only[0]}
    if typos:
        suggestions = (
            OptionSuggestion("If the names are misspellings", {"rename": typos}),
            *suggestions,
        )
    if totals := [label for label in [*row_only, *column_only] if label.lower() in TOTAL_LABELS]:
        options = {"rename": dict.fromkeys(totals, "")}
        suggestions = (OptionSuggestion("To drop the totals", options),)
    return table.make_ambiguity_error(
        None,
        f"a matrix must have the same actors in its {len(row_labels)} rows and "
        f"{len(column_labels)} columns. Only in rows: {format_list(row_only) or 'none'}. "
        f"Only in columns: {format_list(column_only) or 'none'}. {LAYOUT_HINT}",
        *suggestions,
    )
