"""Normalisation of raw cells into a `Table`, for delimited text, workbooks and DataFrames."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.io.errors import ParseError
from netlab.io.options import ReadOptions, as_name
from netlab.io.tabular.table import FORMULA_PATTERN, Table, normalize_label
from netlab.io.tokenizer import validate_digit_counts

QUALTRICS_HEADER_ROWS = 3  # Column names, question texts and import ids.
IMPORT_ID_PATTERN = re.compile(r"""\{ ?["']ImportId["']""")
# Qualtrics' own columns, each with its text in the second header row. V1 is the legacy export's.
QUALTRICS_METADATA = {
    ("StartDate", "start date"), ("EndDate", "end date"), ("RecordedDate", "recorded date"),
    ("ResponseId", "response id"), ("ResponseID", "responseid"), ("V1", "responseid"),
}  # fmt: skip
LEGACY_COLUMN_PATTERN = re.compile(r"V\d+")
QUESTION_ID_PATTERN = re.compile(r"Q(ID)?\d+([._#]\w+)*")
QUESTION_PATTERN = re.compile(r"\S+ \S.*\?")
# Also a prompt that ends in a colon, and the item of a grid, as in "Friends - 1".
QUESTION_TEXT_PATTERN = re.compile(QUESTION_PATTERN.pattern + r"|.+:$|.+ - .")


def make_empty_error(source_name: str) -> ParseError:
    return ParseError(f"{source_name} is empty.")


def build_table(
    source_name: str,
    codes: np.ndarray,
    unique_cells: Any,
    line_numbers: np.ndarray,
    options: ReadOptions,
) -> Table:
    """Build a table from factorised cells, `unique_cells[codes]`, normalising each value once."""
    if options.separator == "\n":
        texts = ["\n".join(map(as_name, cell.strip().splitlines())) for cell in unique_cells]
    else:
        texts = list(map(as_name, unique_cells))
    validate_digit_counts(source_name, texts)
    # Undo the escaping against formula injection.
    texts = [
        text[1:] if text[:1] == "'" and FORMULA_PATTERN.match(text) else text for text in texts
    ]
    is_filled = np.fromiter(map(bool, texts), bool)[codes]
    is_comment = np.array([text.startswith(("# ", "```")) for text in texts])[codes[:, 0]]
    rows = np.flatnonzero(is_filled.sum(axis=1) > is_comment)
    if not len(rows):
        raise make_empty_error(source_name)
    cells = np.array(texts, dtype=object)[codes[rows][:, is_filled[rows].any(axis=0)]]
    table = Table(
        source_name, pd.DataFrame(cells, line_numbers[rows], dtype=object), options=options
    )
    return _drop_qualtrics_rows(table)


def _drop_qualtrics_rows(table: Table) -> Table:
    """Drop the rows of question texts and import ids under the header, and keep the texts."""
    header, *next_rows = table.cells.head(QUALTRICS_HEADER_ROWS).to_numpy().tolist()
    has_import_ids = [any(map(IMPORT_ID_PATTERN.match, row)) for row in next_rows]
    if any(has_import_ids):
        extra_row_count = 1 + has_import_ids.index(True)
    elif next_rows and table.options.header is not False and _has_question_row(table):
        extra_row_count = 1
    else:
        return table
    cells = table.cells.drop(index=table.cells.index[1 : 1 + extra_row_count])
    if has_import_ids[0]:
        return replace(table, cells=cells)
    question_texts = dict(zip(header, next_rows[0], strict=True))
    if normalize_label(question_texts.get("V1", "")) == "responseid":
        # V1 and V2 would otherwise be taken for the endpoints in a table from R.
        cells.iloc[0] = [
            question_texts.pop(name, name) if LEGACY_COLUMN_PATTERN.fullmatch(name) else name
            for name in header
        ]
    return replace(table, cells=cells, question_texts=question_texts)


def _has_question_row(table: Table) -> bool:
    """Whether the second row holds the questions' texts, and not a response."""
    texts = table.cells.iloc[1].tolist()
    columns = list(zip(table.header_row, texts, strict=True))
    if any((name, normalize_label(text)) in QUALTRICS_METADATA for name, text in columns):
        return True
    is_question_text = [
        bool(QUESTION_TEXT_PATTERN.match(text))
        for name, text in columns
        if QUESTION_ID_PATTERN.fullmatch(name)
    ]
    has_questions = 2 * sum(is_question_text) >= len(is_question_text) > 0
    if not all(texts) or not (has_questions or QUESTION_PATTERN.match(texts[0])):
        return False
    has_number = table.to_numeric(table.cells.iloc[1]).notna().any()
    return not (has_number or table.cells.iloc[2:].isin(texts).any(axis=None))
