"""Serialisation of .xlsx workbooks with openpyxl, shared by `write` and `save`."""

import io
import os
import re
import warnings
import zipfile
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from netlab.errors import NetlabError, format_list
from netlab.io.escaping import XML_ILLEGAL_CHARACTERS
from netlab.limits import Operation, Quantity, check_limit

MAX_EXACT_INTEGER = 10**15 - 1  # Excel keeps 15 significant digits.
MAX_EXACT_FLOAT_INTEGER = 2**53
MAX_CELL_LENGTH = 32_767
WIDTH_SAMPLE_ROWS = 200
MIN_COLUMN_WIDTH = 12
MAX_COLUMN_WIDTH = 60
COLUMN_PADDING = 2
# A ZIP archive, and the OLE container of a password-protected workbook.
WORKBOOK_SIGNATURE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
# Followed by the sheets' names, in the workbook's `keywords` property.
SHEET_LIST_PREFIX = "netlab_sheets:"


class _InMemoryWriter(ExcelWriter):
    """openpyxl stages each sheet in a temporary file, which a killed process would leave behind."""

    def write_worksheet(self, sheet: Any) -> None:
        sheet.close()
        self._archive.writestr(sheet.path[1:], sheet._writer.read())
        self.manifest.append(sheet)


def render_workbook(sheets: Mapping[str, pd.DataFrame | list[str]]) -> bytes:
    """Serialise `sheets` by name: a DataFrame with its header row, or lines of text in one column."""
    workbook = Workbook(write_only=True)
    workbook.properties.keywords = SHEET_LIST_PREFIX + ",".join(sheets)
    for name, content in sheets.items():
        if isinstance(content, pd.DataFrame):
            check_limit(Operation.EXCEL_SHEET, Quantity.ROWS, len(content))
            check_limit(Operation.EXCEL_SHEET, Quantity.COLUMNS, content.shape[1])
        _fill_sheet(workbook.create_sheet(name), content)
    buffer = io.BytesIO()
    _InMemoryWriter(workbook, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED)).save()
    return buffer.getvalue()


def _fill_sheet(sheet: Any, content: pd.DataFrame | list[str]) -> None:
    has_header = isinstance(content, pd.DataFrame)
    table = pd.DataFrame(content)
    header = [_convert_value(str(name)) for name in table.columns]
    # Convert first: an error after the first row would leave openpyxl's XML stream unclosed.
    columns = [list(map(_convert_value, column)) for _, column in table.items()]
    for index, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        texts = [name, *(value for value in column[:WIDTH_SAMPLE_ROWS] if isinstance(value, str))]
        width = max(MIN_COLUMN_WIDTH, max(map(len, texts)) + COLUMN_PADDING)
        sheet.column_dimensions[get_column_letter(index)].width = min(width, MAX_COLUMN_WIDTH)
    sheet._writer = WorksheetWriter(sheet, io.BytesIO())
    sheet._writer.write_top()
    if has_header:
        header_cells = [_make_cell(sheet, name) for name in header]
        for cell in header_cells:
            cell.font = Font(bold=True)
        sheet.append(header_cells)
    for row in zip(*columns, strict=True):
        sheet.append([_make_cell(sheet, value) for value in row])


def _convert_value(value: Any) -> Any:
    """Return None, a number that Excel holds exactly or to 15 digits, or else text."""
    if pd.isna(value) is True:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_EXACT_FLOAT_INTEGER:
        value = int(value)  # pandas turns a column of ids with a missing value into floats.
    if isinstance(value, Integral):
        return value if abs(int(value)) <= MAX_EXACT_INTEGER else str(value)
    if isinstance(value, Real | np.bool_) and abs(float(value)) < np.inf:
        return value
    text = XML_ILLEGAL_CHARACTERS.sub(" ", str(value))
    if len(text) > MAX_CELL_LENGTH:
        raise NetlabError(
            f"An Excel cell holds at most {MAX_CELL_LENGTH:,} characters, got {len(text):,} in "
            f"{text[:20]!r}... Use another format, such as .csv."
        )
    return text


def _make_cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"  # Otherwise openpyxl makes a formula of text that starts with "=".
    return cell


def check_no_sheet_is_lost(path: str | os.PathLike[str], content: bytes) -> None:
    """Raise if replacing the workbook at `path` with `content` would delete a user's other sheets.

    A sheet may be replaced by one of its name, if it is the only one, or if netlab wrote it.
    """
    try:
        old_content = Path(path).expanduser().read_bytes()
        if not WORKBOOK_SIGNATURE.match(old_content):
            return
        old_names, generated_names = _read_sheet_names(old_content)
    except FileNotFoundError, NotADirectoryError, IsADirectoryError:
        return
    except Exception as error:  # A damaged workbook can fail anywhere in zipfile or openpyxl.
        raise NetlabError(
            f"path={str(path)!r} is a workbook whose sheets cannot be listed ({error}), so it was "
            "not replaced. Choose another path, or delete that file first."
        ) from None
    new_names, _ = _read_sheet_names(content)
    lost_names = [name for name in old_names if name not in {*new_names, *generated_names}]
    if lost_names and len(old_names) > 1:
        raise NetlabError(
            f"path={str(path)!r} is a workbook whose sheets {format_list(lost_names)} would be lost, so "
            "it was not replaced. Choose another path, or delete that file first."
        )


def _read_sheet_names(content: bytes) -> tuple[list[str], list[str]]:
    """Return the names of all sheets, and of those that `render_workbook` wrote."""
    with warnings.catch_warnings(action="ignore"):  # About features that are not needed.
        # `load_workbook` would parse every row of a sheet that does not state its dimensions.
        reader = ExcelReader(io.BytesIO(content), read_only=True)
        reader.read_manifest()
        reader.read_workbook()
        reader.read_properties()
    _, _, generated_names = (reader.wb.properties.keywords or "").partition(SHEET_LIST_PREFIX)
    return [sheet.name for sheet in reader.parser.sheets], generated_names.split(",")
