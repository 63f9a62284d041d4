"""Serialise rows and text as delimited files, gzip archives and workbooks."""

import csv
import gzip
import io

import openpyxl
from hypothesis import strategies as st

from generated_files.networks import draw_choice

TITLE = "Friendship survey (spring term)"


def draw_text_file(draw, suffix, text, encodings=("utf-8", "utf-8-sig")):
    """Return a file's name and bytes, with a random line ending, encoding and compression."""
    content = text.replace("\n", draw_choice(draw, "\n", "\r\n")).encode(
        draw_choice(draw, *encodings)
    )
    if draw_choice(draw, False, False, True):
        return f"ties{suffix}.gz", gzip.compress(content, mtime=0)
    return f"ties{suffix}", content


def write_workbook(rows_by_sheet):
    """Return a workbook's name and bytes. As in Excel, a typed integer is stored as a number."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append([_convert_to_excel_value(cell) for cell in row])
    buffer = io.BytesIO()
    workbook.save(buffer)
    return "ties.xlsx", buffer.getvalue()


def _convert_to_excel_value(cell):
    if isinstance(cell, str) and cell.isdecimal() and str(int(cell)) == cell:
        return int(cell)
    return None if cell == "" else cell


def format_rows(rows, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def draw_table_file(draw, rows, *, is_edited=True):
    """Return a table's name and bytes. An edited table may have a title and blank rows."""
    rows = list(rows)
    if is_edited and draw(st.booleans()):
        blank_row = draw_choice(draw, [], [""] * len(rows[0]))
        rows.insert(draw(st.integers(1, len(rows))), blank_row)
    if is_edited and draw_choice(draw, False, False, True):
        padding = draw_choice(draw, [], [""] * (len(rows[0]) - 1))
        rows = [[TITLE, *padding], *draw_choice(draw, [], [[]]), *rows]
    delimiter = draw_choice(draw, ",", ";", "\t", "|", None)
    if delimiter is None:
        return write_workbook({"Sheet1": rows})
    if delimiter == ";":
        rows = [
            [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row]
            for row in rows
        ]
    text = format_rows(rows, delimiter, draw_choice(draw, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC))
    suffix = draw_choice(draw, ".tsv" if delimiter == "\t" else ".csv", ".txt")
    return draw_text_file(draw, suffix, text, ("utf-8", "utf-8-sig", "cp1252", "utf-16"))
