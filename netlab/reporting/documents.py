"""Renderers of a `Report` for each format of `save`. All escape formulas and markup in text."""

import io
import re
from collections.abc import Callable
from html import escape
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netlab.io.escaping import XML_ILLEGAL_CHARACTERS, escape_formula
from netlab.io.tabular.table import FORMULA_PATTERN
from netlab.limits import Operation, Quantity, check_limit
from netlab.results.display import Report, format_column, format_value
from netlab.results.html_table import render_html_table

# Also matches an estimate with its standard error.
NUMBER_PATTERN = re.compile(r"[-<]?\d[\d.,]*\**( \([\d.]+\))?")
LATEX_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "−": "$-$", "²": r"\textsuperscript{2}", "≥": r"$\geq$", "≤": r"$\leq$",
    "α": r"$\alpha$", "β": r"$\beta$", "θ": r"$\theta$", "ρ": r"$\rho$", "σ": r"$\sigma$",
}  # fmt: skip
HTML_STYLE = """
table { border-collapse: collapse; border-block: 2px solid }
thead { border-bottom: 1px solid }
th, td { padding: 0.2em 0.6em }
"""
MAX_FLOAT_ROWS = 40  # A longer LaTeX table is a longtable instead of a float.
MAX_NORMAL_SIZE_COLUMNS = 5  # A LaTeX table with more columns uses a smaller font.
SCIENTIFIC_NOTATION_THRESHOLD = 0.0005  # A smaller magnitude rounds to 0.000.
MAX_ID_MAGNITUDE = 2**128  # A larger integer is a count, and is abbreviated.
MAX_COLUMN_WIDTH = 40  # In characters. LaTeX wraps a wider column.


class FormattedTable(NamedTuple):
    """A table formatted as text. `is_numeric` marks the columns to align right."""

    captions: list[str]
    header: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]
    notes: list[str]


def _flatten_table(table: pd.DataFrame) -> pd.DataFrame:
    """Flatten the header to one row, and turn the index into columns unless it is the default."""
    column_names = table.columns.to_flat_index()
    if table.columns.nlevels > 1:
        column_names = pd.Index([" ".join(map(str, levels)).strip() for levels in column_names])
    table = table.set_axis(column_names, axis=1)
    index = table.index
    if (
        isinstance(index, pd.RangeIndex)
        and index.name is None
        and index.start == 0
        and not index.equals(column_names)
    ):
        return table
    index_columns = index.to_frame(index=False).set_axis(
        [name or "" for name in index.names], axis=1
    )
    return pd.concat([index_columns, table.reset_index(drop=True)], axis=1)


def _build_data_table(report: Report) -> pd.DataFrame:
    """Return the unrounded table. Warnings go in a column, so that they stay with the data."""
    table = _flatten_table(report.table)
    return table.assign(warning=" ".join(report.warnings)) if report.warnings else table


def _format_table(report: Report) -> FormattedTable:
    table = _flatten_table(report.table)
    columns = []
    for name, column in table.items():
        texts = _format_column(name, column)
        columns.append(
            [
                _sanitize_text(text) if is_present else ""
                for text, is_present in zip(texts, column.notna(), strict=True)
            ]
        )
    rows = [list(row) for row in zip(*columns, strict=True)]
    notes = list(report.notes)
    if rows and len(columns) > 1 and rows[-1][0].startswith("* p <") and not any(rows[-1][1:]):
        notes.insert(0, rows.pop()[0])  # The significance legend is a note, not a row.
    is_numeric = [
        index > 0
        and max(map(len, column), default=0) <= MAX_COLUMN_WIDTH
        and 2 * sum(bool(NUMBER_PATTERN.fullmatch(cell)) for cell in column)
        > sum(map(bool, column))
        for index, column in enumerate(columns)
    ]
    captions = [_sanitize_text(text) for text in [*report.warnings, report.heading] if text]
    return FormattedTable(
        captions,
        [_sanitize_text(str(name)) for name in table.columns],
        rows,
        is_numeric,
        list(map(_sanitize_text, notes)),
    )


def _format_column(name: Any, column: pd.Series) -> list[str]:
    """Format floats with three decimals, integers with none, and tiny values in scientific notation."""
    if not pd.api.types.is_float_dtype(column):
        return list(map(_format_cell, column.tolist()))
    column = column.astype(float)
    magnitudes = column[np.isfinite(column)].abs()
    if name not in ("z", "p_value") and (magnitudes % 1 == 0).all():
        return [f"{value:z.0f}" for value in column]
    if name != "p_value" and (magnitudes[magnitudes > 0] < SCIENTIFIC_NOTATION_THRESHOLD).any():
        return [
            f"{value:.1e}" if 0 < abs(value) < SCIENTIFIC_NOTATION_THRESHOLD else f"{value:z.3f}"
            for value in column
        ]
    return format_column(name, column)


def _format_cell(value: Any) -> str:
    if isinstance(value, set | frozenset):
        return ", ".join(sorted(map(str, value)))
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < MAX_ID_MAGNITUDE:
        return str(value)
    return format_value(value)


def _sanitize_text(text: str) -> str:
    return " ".join(XML_ILLEGAL_CHARACTERS.sub(" ", text).split())


def _render_csv(report: Report) -> bytes:
    def escape_cell(value: Any) -> Any:
        text = str(value)
        if not FORMULA_PATTERN.match(text):
            return value
        return (
            value
            if isinstance(value, Real) or NUMBER_PATTERN.fullmatch(text)
            else escape_formula(text)
        )

    table = _build_data_table(report)
    columns = [
        column
        if pd.api.types.is_numeric_dtype(column)
        else pd.Series(map(escape_cell, column), column.index, object, column.name)
        for _, column in table.items()
    ]
    table = pd.concat(columns, axis=1) if columns else table
    # Excel detects UTF-8 only from a byte order mark.
    return table.rename(columns=escape_cell).to_csv(index=False).encode("utf-8-sig", "replace")


def _render_excel(report: Report) -> bytes:
    from netlab.io.excel import render_workbook

    sheets: dict[str, pd.DataFrame | list[str]] = {"table": _build_data_table(report)}
    if report.heading:
        sheets["notes"] = [*report.warnings, report.heading, *report.notes]
    return render_workbook(sheets)


def _render_word(report: Report) -> bytes:
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Pt

    check_limit(Operation.WORD_TABLE, Quantity.CELLS, report.table.size)
    check_limit(
        Operation.WORD_TABLE, Quantity.COLUMNS, report.table.shape[1] + report.table.index.nlevels
    )
    formatted_table = _format_table(report)
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    normal_style = document.styles["Normal"]
    normal_style.font.name = "Times New Roman"
    normal_style.font.size = Pt(10)
    normal_style.paragraph_format.space_before = normal_style.paragraph_format.space_after = Pt(2)
    for text in formatted_table.captions:
        document.add_paragraph().add_run(text).bold = True
    rows = [formatted_table.header, *formatted_table.rows]
    table = document.add_table(len(rows), len(formatted_table.header))
    section = document.sections[0]
    available_width = section.page_width - section.left_margin - section.right_margin  # type: ignore[operator]
    character_widths = np.array(
        [min(max(map(len, column)), MAX_COLUMN_WIDTH) + 3 for column in zip(*rows, strict=True)]
    )
    widths = (
        (character_widths * min(Pt(6), available_width / (character_widths.sum() or 1)))
        .astype(int)
        .tolist()
    )
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for index, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        # Journal style: borders above and below the header, and below the last row.
        sides = ["top", "bottom"] if index == 0 else ["bottom"] * (index == len(rows) - 1)
        borders = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        for cell, text, is_numeric, width in zip(
            row.cells, texts, formatted_table.is_numeric, widths, strict=True
        ):
            cell.width = width
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_numeric else None
            if borders:
                cell._tc.get_or_add_tcPr().append(
                    parse_xml(f"<w:tcBorders {nsdecls('w')}>{borders}</w:tcBorders>")
                )
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    for text in formatted_table.notes:
        document.add_paragraph().add_run(text).font.size = Pt(9)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _escape_latex(text: str) -> str:
    escaped_text = text.translate(str.maketrans(LATEX_ESCAPES))
    if NUMBER_PATTERN.fullmatch(text):
        return re.sub(
            r"^-", "$-$", re.sub(r"(\{\*\})+", lambda stars: f"$^{{{stars[0]}}}$", escaped_text)
        )
    return re.sub(r"-(?=-)", "-{}", escaped_text)


def _render_latex(report: Report) -> bytes:
    formatted_table = _format_table(report)
    wrap_flags = [
        max(map(len, column)) > MAX_COLUMN_WIDTH
        for column in zip(formatted_table.header, *formatted_table.rows, strict=True)
    ]
    wrapped_spec = f"p{{{0.6 / (sum(wrap_flags) or 1):.2f}\\linewidth}}"
    alignments = ["r" if is_numeric else "l" for is_numeric in formatted_table.is_numeric]
    column_specs = "".join(
        wrapped_spec if wraps else alignment
        for wraps, alignment in zip(wrap_flags, alignments, strict=True)
    )
    header, *rows = (
        " & ".join(map(_escape_latex, row)) + r" \\"
        for row in [formatted_table.header, *formatted_table.rows]
    )
    caption = (
        rf"\caption{{{_escape_latex(' '.join(formatted_table.captions))}}}"
        if formatted_table.captions
        else ""
    )
    notes = [
        rf"\par\smallskip{{\footnotesize {_escape_latex(' '.join(formatted_table.notes))}\par}}"
    ] * bool(formatted_table.notes)
    if len(rows) > MAX_FLOAT_ROWS:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{column_specs}}}",
        ]
        lines += [rf"{caption} \\"] * bool(caption) + [
            r"\toprule",
            header,
            r"\midrule",
            r"\endfirsthead",
        ]
        lines += [
            r"\toprule",
            header,
            r"\midrule",
            r"\endhead",
            *rows,
            r"\bottomrule",
            r"\end{longtable}",
            *notes,
        ]
    else:
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", r"\centering", caption]
        lines += [r"\small"] if len(formatted_table.header) > MAX_NORMAL_SIZE_COLUMNS else []
        lines += [rf"\begin{{tabular}}{{{column_specs}}}", r"\toprule", header, r"\midrule", *rows]
        lines += [r"\bottomrule", r"\end{tabular}", *notes, r"\end{table}"]
    return "\n".join([*filter(None, lines), ""]).encode()


def _escape_markdown(text: str) -> str:
    escaped_text = re.sub(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return escape(escaped_text, quote=False)


def _render_markdown(report: Report) -> bytes:
    formatted_table = _format_table(report)
    header, *rows = (
        list(map(_escape_markdown, row)) for row in [formatted_table.header, *formatted_table.rows]
    )
    delimiter_row = ["--:" if is_numeric else ":--" for is_numeric in formatted_table.is_numeric]
    table = "\n".join(f"| {' | '.join(row)} |" for row in [header, delimiter_row, *rows])
    blocks = [
        *(f"**{_escape_markdown(text)}**" for text in formatted_table.captions),
        table,
        *map(_escape_markdown, formatted_table.notes),
    ]
    return ("\n\n".join(blocks) + "\n").encode()


def _render_html(report: Report) -> bytes:
    formatted_table = _format_table(report)
    lines = [
        '<!doctype html>\n<meta charset="utf-8">',
        f"<title>{escape(report.heading or 'Table')}</title>\n<style>{HTML_STYLE}</style>",
        *(f"<p><b>{escape(text)}</b></p>" for text in formatted_table.captions),
        render_html_table(formatted_table.header, formatted_table.rows, formatted_table.is_numeric),
        *(f"<p><small>{escape(text)}</small></p>" for text in formatted_table.notes),
    ]
    return "\n".join([*lines, ""]).encode()


RENDERERS: dict[str, Callable[[Report], bytes]] = {
    ".docx": _render_word,
    ".tex": _render_latex,
    ".xlsx": _render_excel,
    ".csv": _render_csv,
    ".md": _render_markdown,
    ".html": _render_html,
}
