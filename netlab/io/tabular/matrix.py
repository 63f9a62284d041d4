"""Parser for adjacency and incidence matrices, once their labels and cells have been located."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import parse_records
from netlab.io.network_builder import ParsedRelation, build_from_matrix
from netlab.io.options import OptionSuggestion
from netlab.io.tabular.column_roles import ColumnRoles
from netlab.io.tabular.table import MATRIX_SYMBOLS, Table

# In a survey this small, one triangle of the grid can be blank by chance.
MAX_ACTORS_FOR_ACCIDENTAL_TRIANGLE = 4


class MatrixCells(NamedTuple):
    """A matrix's labels and unparsed cells.

    `column_labels` is None for a one-mode matrix, whose columns are in the order of its rows.
    `roles` and `attribute_columns` are set only for a grid question in a survey.
    """

    row_labels: list[str]
    column_labels: list[str] | None
    cells: pd.DataFrame
    roles: ColumnRoles | None = None
    attribute_columns: Sequence[int] = ()


def parse_matrices(table: Table, matrices: dict[str, MatrixCells]) -> dict[str, ParsedRelation]:
    return {name: _parse_matrix(table, matrix) for name, matrix in matrices.items()}


def _parse_matrix(table: Table, matrix: MatrixCells) -> ParsedRelation:
    row_labels = matrix.row_labels
    column_labels = matrix.column_labels
    validate_labels(table, row_labels)
    validate_labels(table, column_labels or [])
    table.validate_no_totals(row_labels[-1:] + (column_labels or [])[-1:])
    network = build_from_matrix(table.name, row_labels, column_labels, _parse_cells(table, matrix))
    if not matrix.roles:
        description = "an incidence matrix of actors by events"
        if column_labels is None:
            description = "an adjacency matrix, with senders in the rows"
        return ParsedRelation(network, description, "matrix", table=table)
    line_numbers = matrix.cells.index[matrix.cells.index > 0]  # Non-respondents' rows have line 0.
    attributes = table.body.loc[line_numbers].iloc[:, list(matrix.attribute_columns)]
    attribute_names = [table.header_row[index] for index in matrix.attribute_columns]
    records = parse_records(table, attributes.set_axis(attribute_names, axis=1))
    nonrespondents = row_labels[len(records) :]
    notes = [f"The ties from {format_list(nonrespondents)} are unknown."] if nonrespondents else []
    return ParsedRelation(
        replace(network, node_data=records + [{} for _ in nonrespondents]),
        f"a grid, {matrix.roles.format_columns()}",
        "matrix",
        table=table,
        roles=matrix.roles.as_options(),
        notes=notes,
        omitted=matrix.roles.describe_columns(
            index for index in matrix.attribute_columns if not table.header_row[index]
        ),
    )


def _parse_cells(table: Table, matrix: MatrixCells) -> np.ndarray:
    """Return the values. A blank is NaN if the matrix has explicit zeros, and otherwise 0."""
    options = table.options
    shape = matrix.cells.shape
    line_numbers = matrix.cells.index.repeat(shape[1])
    cells = pd.Series(matrix.cells.to_numpy().ravel(), line_numbers, dtype=object)
    cells = cells.replace(
        {
            symbol: text
            for symbol, text in MATRIX_SYMBOLS.items()
            if symbol not in options.missing_codes
        }
    )
    values = table.parse_values(cells).to_numpy(copy=True).reshape(shape)
    is_blank = (cells == "").to_numpy(copy=True).reshape(shape)
    is_one_mode = matrix.column_labels is None
    is_dyad = np.ones(shape, bool)
    if is_one_mode:
        np.fill_diagonal(is_dyad, False)
    has_zeros = (values[is_dyad] == 0).any()
    observed = values[is_dyad & ~np.isnan(values)]
    # A survey names its column of respondents, but so does a matrix with a column of remarks.
    is_survey = bool(matrix.roles and table.header_row[matrix.roles.sender])
    if is_one_mode and not (is_survey and shape[0] <= MAX_ACTORS_FOR_ACCIDENTAL_TRIANGLE):
        triangles = (np.triu(is_dyad), np.tril(is_dyad))
        blank_triangle = next((mask for mask in triangles if is_blank[mask].all()), None)
        if blank_triangle is not None and (options.directed or not len(observed)):
            has_zeros = False  # The blank triangle is not mirrored, so its blanks are zeros.
        elif blank_triangle is not None:
            if options.directed is None and not has_zeros and is_blank[blank_triangle.T].any():
                raise table.make_ambiguity_error(
                    None,
                    "all ties are on one side of the diagonal, so they may be undirected.",
                    OptionSuggestion("If they are undirected", {"directed": False}),
                    OptionSuggestion("If they are directed", {"directed": True}),
                )
            values[blank_triangle] = values.T[blank_triangle]
            is_blank[blank_triangle] = is_blank.T[blank_triangle]
    if table.frame is not None and is_one_mode:  # In the output of `to_matrix`, NaN is missing.
        has_zeros |= (values.diagonal() == 0).all()
    is_blank_dyad = is_blank & is_dyad
    if not has_zeros and is_blank_dyad.any() and "" not in options.missing_codes:
        is_valued = len(set(observed)) > 1
        if is_valued and is_blank_dyad.sum() < len(observed) and options.missing is None:
            raise table.make_ambiguity_error(
                matrix.cells.index[is_blank_dyad.any(axis=1).argmax()],
                "a blank cell could mean no tie, or a missing value.",
                OptionSuggestion("If it is no tie", {"missing": []}),
                OptionSuggestion("If it is unknown", {"missing": [""]}),
            )
        values[is_blank] = 0
    return values


def validate_labels(table: Table, labels: list[str], *suggestions: OptionSuggestion) -> None:
    """Raise if a label is blank or a duplicate. `suggestions` apply to duplicates."""
    if not all(labels):
        message = f"row or column {labels.index('') + 1} of the matrix has no label. Add its name."
        raise table.make_parse_error(None, message)
    index = pd.Index(labels, dtype=object)
    if index.has_duplicates:
        duplicates = format_list(index[index.duplicated()])
        message = f"duplicate row or column label {duplicates}. Labels must be unique."
        raise table.make_parse_error(None, message, *suggestions)
