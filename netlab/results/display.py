"""Text and HTML rendering of results: a heading, warnings, a table and notes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from netlab.results.html_table import render_html_table

MAX_DISPLAY_ROWS = 25
MIN_ABBREVIATED_INTEGER = 10**15
MIN_FIXED_POINT_VALUE = 1e-3
MIN_P_VALUE = 0.001
NOT_CONVERGED = "NOT CONVERGED"


class Report(NamedTuple):
    heading: str
    table: pd.DataFrame
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Printable:
    """Base class that derives a result's text and HTML representations from its `Report`."""

    def build_report(self) -> Report:
        raise NotImplementedError

    def build_full_report(self) -> Report:
        """Build the report for a saved document, without truncation."""
        return self.build_report()

    def to_frame(self) -> pd.DataFrame:
        """Return the complete result as a new DataFrame, with unrounded numbers."""
        return self.build_report().table.copy()

    def __repr__(self) -> str:
        report = self.build_report()
        rows, notes = _format_rows_and_notes(report)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        right_aligned = _get_right_alignment(report.table)
        lines = [
            "  ".join(
                cell.rjust(width) if is_right else cell.ljust(width)
                for cell, width, is_right in zip(row, widths, right_aligned, strict=True)
            ).rstrip()
            for row in rows
        ]
        return "\n".join([*report.warnings, report.heading, *filter(None, lines), *notes])

    def _repr_html_(self) -> str:
        report = self.build_report()
        rows, notes = _format_rows_and_notes(report)
        parts = [f'<p style="color:#d55e00"><b>{escape(text)}</b></p>' for text in report.warnings]
        parts.append(f"<p><b>{escape(report.heading)}</b></p>")
        if rows:
            parts.append(render_html_table(rows[0], rows[1:], _get_right_alignment(report.table)))
        parts += [f"<div><small>{escape(text)}</small></div>" for text in notes]
        # These classes stop MathJax from reading a name with dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


class Details(Mapping[str, Any]):
    """An immutable, picklable mapping of method-specific results."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, name: str) -> Any:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        formatted_items = (
            f"{name}={format_value(value)}"
            if is_scalar(value)
            else f"{name}=<{type(value).__name__}>"
            for name, value in self.items()
        )
        return f"Details({', '.join(formatted_items)})"


def mark_unconverged(title: str, converged: bool) -> str:
    """Return `title`, prefixed with a warning unless `converged`."""
    return title if converged else f"{NOT_CONVERGED}: {title}"


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | Real)


def format_value(value: Any) -> str:
    """Format a scalar for display."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and abs(value) >= MIN_ABBREVIATED_INTEGER:
        return f"about 10^{math.log10(abs(value)):.0f}"
    if isinstance(value, float):
        # Adding 0.0 converts -0.0 to 0.0.
        if abs(value) >= MIN_FIXED_POINT_VALUE:
            return f"{round(value, 4) + 0.0:.10g}"
        return f"{value + 0.0:.2g}"
    return str(value)


def format_column(name: Any, column: pd.Series) -> list[str]:
    """Format a column for display. A missing test statistic is blank, and no p-value prints as 0."""
    values = column.tolist()
    if not pd.api.types.is_float_dtype(column):
        return list(map(format_value, values))
    if name == "p_value":
        return list(map(_format_p_value, values))
    if name == "z":
        return ["" if pd.isna(z) else f"{z:.2f}" for z in values]
    return list(map("{:.3f}".format, values))


def format_count(count: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def format_names(names: Sequence[Any], max_names: int = 30) -> str:
    suffix = f" and {len(names) - max_names:,} more" if len(names) > max_names else ""
    return ", ".join(map(str, names[:max_names])) + suffix


def _format_p_value(p_value: float) -> str:
    if pd.isna(p_value):
        return ""
    return f"<{MIN_P_VALUE}" if p_value < MIN_P_VALUE else f"{p_value:.3f}"


def _get_right_alignment(table: pd.DataFrame) -> list[bool]:
    return [False, *map(pd.api.types.is_numeric_dtype, table.dtypes)]


def _format_rows_and_notes(report: Report) -> tuple[list[list[str]], list[str]]:
    table = report.table
    notes = list(report.notes)
    if not len(table):
        return [], notes
    if len(table) > MAX_DISPLAY_ROWS:
        notes.insert(0, f"The first {MAX_DISPLAY_ROWS} of {len(table):,} rows are shown.")
        table = table.head(MAX_DISPLAY_ROWS)
    columns = [[str(table.index.name or ""), *map(str, table.index)]]
    for name, column in table.items():
        columns.append([str(name), *format_column(name, column)])
    return [list(row) for row in zip(*columns, strict=True)], notes
