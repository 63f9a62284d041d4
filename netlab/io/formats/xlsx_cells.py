"""The cells of an Excel workbook as Excel displays them, parsed without a dense grid of blanks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from netlab.errors import NetlabError
from netlab.io.errors import make_parse_error
from netlab.limits import Quantity, check_limit

ERROR_TEXT = "#N/A"
TRUE_ATTRIBUTE_VALUES = ("1", "true")
RECALCULATION_PATTERN = re.compile(rb'fullCalcOnLoad="(1|true)"')
MAX_GAP = 100  # Lone cells beyond more empty rows or columns than this are not part of the table.
MAX_UNCHECKED_CELLS = 1_000_000  # A larger grid needs a row that spans at least half of it.
# A format that pads an id with zeros, such as 000, "S"000 or 00000\-0000.
PADDED_FORMAT_PATTERN = re.compile(r'((?:"[^"]*"|\\.)*)(0(?:\\?-?0)+)')
# Excel turns an id such as 7-1 or MAR1 into a date, which it displays as d-mmm or mmm-yy.
PARTIAL_DATE_PATTERN = re.compile(r"(dd?|mmm)\\?-(dd?|mmm|yy)")
MONTH_NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


class Sheet(NamedTuple):
    """A worksheet's non-empty rows and columns. Its cells are `unique_cells[codes]`."""

    title: str
    is_hidden: bool
    codes: np.ndarray
    unique_cells: list[str]
    row_numbers: np.ndarray
    hidden_rows: list[int]
    hidden_columns: list[str]
    outlying_cells: list[
        str
    ]  # The addresses of cells far from the table, which are not in `codes`.
    uncomputed_cells: list[str]  # The addresses of formulas without a stored value.


class _CellParser(WorkSheetParser):
    """openpyxl's public readers create every cell of a sheet's bounding box or of a merged range."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        # A formula that evaluates to text has the type "str", even if the text is empty.
        cell["is_formula"] = element.find(FORMULA_TAG) is not None and element.get("t") != "str"
        return cell


def read_sheets(source_name: str, content: bytes) -> list[Sheet]:
    """Return the workbook's non-empty worksheets."""
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_limit("read", Quantity.BYTES, sum(member.file_size for member in members))
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about unsupported styles.
            return list(_iter_sheets(source_name, content))
    except NetlabError:
        raise
    except Exception as error:  # A corrupt workbook can fail anywhere in zipfile or openpyxl.
        message = f"this is not a readable .xlsx workbook ({str(error) or type(error).__name__})."
        raise make_parse_error(source_name, None, message) from None


def _iter_sheets(source_name: str, content: bytes) -> Iterator[Sheet]:
    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    reader.read()
    workbook = reader.wb
    formats = BUILTIN_FORMATS | dict(enumerate(workbook._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    formats_by_style = {
        index: re.sub(r"\[[^]]*\]|;.*", "", formats.get(style.numFmtId, ""))
        for index, style in enumerate(workbook._cell_styles)
    }
    workbook_xml = reader.archive.read(reader.parser.workbook_part_name)
    needs_recalculation = bool(RECALCULATION_PATTERN.search(workbook_xml))
    for worksheet in workbook.worksheets:
        parser = _CellParser(
            worksheet._get_source(), reader.shared_strings, True, workbook.epoch,
            workbook._date_formats, workbook._timedelta_formats,
        )  # fmt: skip
        cells, uncomputed_cells = _parse_cells(parser, formats_by_style, needs_recalculation)
        if len(cells):
            sheet_name = f"{source_name}, sheet {worksheet.title}"
            yield _build_sheet(sheet_name, worksheet, parser, cells, uncomputed_cells)


def _parse_cells(
    parser: _CellParser, formats_by_style: dict[int, str], needs_recalculation: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Return the row, column and text of each non-blank cell, and the uncomputed formulas."""
    records = []
    formula_values = {}
    for _, row in parser.parse():
        for cell in row:
            value = cell["value"]
            if cell["is_formula"]:
                formula_values[cell["row"], cell["column"]] = value
            if value is None and not cell["is_formula"]:
                continue
            text = ERROR_TEXT
            if value is not None and cell["data_type"] != "e":
                text = _format_value(value, formats_by_style.get(cell["style_id"], ""))
            if text.strip():
                records.append((cell["row"], cell["column"], text))
    # XlsxWriter stores 0 for every formula, and asks Excel to recalculate.
    has_placeholders = needs_recalculation and not any(formula_values.values())
    uncomputed_cells = [
        _format_address(*coordinates)
        for coordinates, value in formula_values.items()
        if value is None or has_placeholders
    ]
    return pd.DataFrame(records, columns=["row", "column", "text"]), uncomputed_cells


def _format_value(value: Any, number_format: str) -> str:
    """Apply the number formats that matter for ids. Other numbers keep their full precision."""
    if isinstance(value, datetime.datetime):
        return _format_date(value, number_format.lower())
    if type(value) not in (int, float) or value != int(value):
        return str(value)
    digits = str(int(value))
    match = PADDED_FORMAT_PATTERN.fullmatch(number_format)
    if not match or value < 0:
        return digits
    prefix, template = (re.sub(r'["\\]', "", part) for part in match.groups())
    remaining = digits.zfill(template.count("0"))
    groups: list[str] = []
    for group in reversed(template.split("-")[1:]):
        groups.insert(0, remaining[-len(group) :])
        remaining = remaining[: -len(group)]
    return prefix + "-".join([remaining, *groups])


def _format_date(value: datetime.datetime, number_format: str) -> str:
    """Return a full date in ISO form, since Excel's own form depends on the computer's locale."""
    if match := PARTIAL_DATE_PATTERN.fullmatch(number_format):
        fields = {
            "d": str(value.day),
            "dd": f"{value:%d}",
            "mmm": MONTH_NAMES[value.month - 1],
            "yy": f"{value:%y}",
        }
        return "-".join(fields[name] for name in match.groups())
    shows_time = not number_format or "h" in number_format or "s" in number_format
    return str(value if shows_time else value.date())


def _format_address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _build_sheet(
    sheet_name: str,
    worksheet: Any,
    parser: _CellParser,
    cells: pd.DataFrame,
    uncomputed_cells: list[str],
) -> Sheet:
    is_outlying = _find_outlying_cells(cells["row"]) | _find_outlying_cells(cells["column"])
    is_outlying &= not is_outlying.all()
    outlying_cells = [
        _format_address(row, column) for row, column, _ in cells[is_outlying].to_numpy()
    ]
    cells = cells[~is_outlying]
    row_numbers, row_indices = np.unique(cells["row"], return_inverse=True)
    column_numbers, column_indices = np.unique(cells["column"], return_inverse=True)
    shape = len(row_numbers), len(column_numbers)
    check_limit("read", Quantity.CELLS, shape[0] * shape[1])
    if shape[0] * shape[1] > MAX_UNCHECKED_CELLS and 2 * np.bincount(row_indices).max() < shape[1]:
        message = (
            f"{len(cells):,} cells are scattered over {shape[0]:,} rows and {shape[1]:,} columns, "
            "with no header row. Copy the table to a new sheet, and name its columns."
        )
        raise make_parse_error(sheet_name, None, message)
    cell_codes, texts = pd.factorize(cells["text"].to_numpy())
    unique_cells = ["", *texts]
    codes = np.zeros(shape, np.int32)
    codes[row_indices, column_indices] = cell_codes + 1
    merged_ranges = _locate_merged_ranges(parser, row_numbers, column_numbers)
    _fill_merged_ranges(codes, unique_cells, merged_ranges)
    hidden_rows = [
        row
        for row in row_numbers.tolist()
        if parser.row_dimensions.get(str(row), {}).get("hidden") in TRUE_ATTRIBUTE_VALUES
    ]
    hidden_columns = [
        get_column_letter(column)
        for span in parser.column_dimensions.values()
        if span.get("hidden") in TRUE_ATTRIBUTE_VALUES
        for column in column_numbers[_locate_span(column_numbers, span["min"], span["max"])]
    ]
    return Sheet(
        worksheet.title, worksheet.sheet_state != "visible", codes, unique_cells, row_numbers,
        hidden_rows, hidden_columns, outlying_cells, uncomputed_cells,
    )  # fmt: skip


def _find_outlying_cells(coordinates: pd.Series) -> np.ndarray:
    """Mask the trailing cells that are each alone in a row (or column), after a gap of `MAX_GAP`."""
    unique_coordinates, counts = np.unique(coordinates, return_counts=True)
    follows_gap = np.diff(unique_coordinates, prepend=unique_coordinates[0]) > MAX_GAP
    is_trailing_single = np.logical_and.accumulate(counts[::-1] == 1)[::-1]
    is_outlying = np.logical_or.accumulate(follows_gap & is_trailing_single)
    return np.isin(coordinates, unique_coordinates[is_outlying])


def _locate_span(numbers: np.ndarray, first: int | str, last: int | str) -> slice:
    """Return the slice of the sorted `numbers` that are from `first` to `last`, inclusive."""
    return slice(*numbers.searchsorted([int(first), int(last) + 1]).tolist())


def _locate_merged_ranges(
    parser: _CellParser, row_numbers: np.ndarray, column_numbers: np.ndarray
) -> list[tuple[slice, slice]]:
    """Return the merged ranges as indices into the grid of non-empty rows and columns."""
    spans = [
        (
            _locate_span(row_numbers, merged.min_row, merged.max_row),
            _locate_span(column_numbers, merged.min_col, merged.max_col),
        )
        for merged in (parser.merged_cells.mergeCell if parser.merged_cells else ())
    ]
    return [span for span in spans if all(axis.stop > axis.start for axis in span)]


def _fill_merged_ranges(
    codes: np.ndarray, unique_cells: list[str], merged_ranges: list[tuple[slice, slice]]
) -> None:
    """Give each cell of a merged range its first cell's value, in place.

    A range that is alone in its row is a title or a note, and stays one cell.
    """
    cell_counts = np.count_nonzero(codes, axis=1)
    header_index = int((cell_counts > 1).argmax())
    header_stop = header_index + 1
    has_column_groups = False
    for rows, columns in merged_ranges:
        is_wide = columns.stop - columns.start > 1
        if is_wide and cell_counts[rows].sum() == 1:
            continue
        codes[rows, columns] = codes[rows.start, columns.start]
        if rows.start == header_index:
            header_stop = max(header_stop, rows.stop)
            has_column_groups |= is_wide
    if has_column_groups and header_stop > header_index + 1:
        # In a header of several rows, "Friends" above "1" and "2" becomes "Friends 1", "Friends 2".
        header = codes[header_index:header_stop]
        names = [" ".join(unique_cells[code] for code in pd.unique(column)) for column in header.T]
        header[:] = 0
        header[-1] = len(unique_cells) + np.arange(len(names))
        unique_cells += names
