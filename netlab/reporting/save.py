"""`save`: export a table, a result or a figure to a file."""

import io
import os
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from netlab.atomic_write import write_output_file
from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.explore.explorer import Explorer
from netlab.reporting.documents import RENDERERS
from netlab.results.display import Printable, Report
from netlab.validation import validate_choice, validate_type

IMAGE_SUFFIXES = [".png", ".tif", ".tiff", ".svg", ".pdf"]
DOTS_PER_INCH = 300


@public
def save(thing: Any, path: str | os.PathLike[str]) -> None:
    """Save a table, a result or a figure to a file. The suffix of `path` selects the format.

    Word, LaTeX, Markdown and HTML get a formatted table: rounded, and with a result's heading and
    notes. CSV and Excel get full precision. All formats escape text, so no name becomes a formula
    or markup. The write is atomic: an existing file is replaced only once the new one is complete.
    A write-protected file is not replaced, nor is a workbook that has other sheets.

    Parameters
    ----------
    thing
        A DataFrame, a Series or any result. Or a figure, its axes, or an explorer's current state.
    path
        For a table, a name that ends in .docx, .tex, .xlsx, .csv, .md or .html. For a figure,
        one that ends in .png, .tif, .svg or .pdf.

    Returns
    -------
    None

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     nl.save(nl.components(nl.datasets.line(2)), f"{directory}/groups.csv")
    ...     pathlib.Path(directory, "groups.csv").read_text("utf-8-sig").split()
    ['actor,group', 'A,0', 'B,0']

    References
    ----------
    The formats are in docs/files.md. See lesson 21.
    """
    validate_type("path (the second argument)", path, str | os.PathLike, "a file name")
    suffix = Path(path).suffix.lower()
    validate_choice("The file's suffix", suffix, [*RENDERERS, *IMAGE_SUFFIXES])
    is_figure = isinstance(thing, Explorer | Axes | FigureBase)
    if not is_figure and not isinstance(thing, Printable | pd.DataFrame | pd.Series):
        raise NetlabError(
            "`thing` must be a table, a result, a figure or an explorer, got "
            f"{type(thing).__name__}. For a network use nl.write, or nl.plot.network for a figure."
        )
    if is_figure != (suffix in IMAGE_SUFFIXES):
        content_type = "figure" if is_figure else "table"
        valid_suffixes = IMAGE_SUFFIXES if is_figure else list(RENDERERS)
        raise NetlabError(
            f"The suffix of `path` for a {content_type} must be one of "
            f"{format_list(valid_suffixes)}, got {suffix!r}."
        )
    if is_figure:
        content = _render_figure(thing, suffix)
    else:
        report = _build_report(thing, is_formatted=suffix not in (".csv", ".xlsx"))
        content = RENDERERS[suffix](report)
    if suffix == ".xlsx":
        from netlab.io.excel import check_no_sheet_is_lost

        check_no_sheet_is_lost(path, content)
    write_output_file(path, content)


def _render_figure(source: Any, suffix: str) -> bytes:
    buffer = io.BytesIO()
    figure = source.figure() if isinstance(source, Explorer) else source.get_figure(root=True)
    compression_options: Any = (
        {"pil_kwargs": {"compression": "tiff_lzw"}} if "tif" in suffix else {}
    )
    # Journals require embedded TrueType fonts, and text in an SVG stays editable.
    with rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}):
        figure.savefig(
            buffer,
            format=suffix[1:],
            dpi=DOTS_PER_INCH,
            bbox_inches="tight",
            facecolor="white",
            **compression_options,
        )
    return buffer.getvalue()


def _build_report(source: Printable | pd.DataFrame | pd.Series, is_formatted: bool) -> Report:
    if isinstance(source, Printable):
        return (
            source.build_full_report()
            if is_formatted
            else source.build_report()._replace(table=source.to_frame())
        )
    if isinstance(source, pd.Series):
        return Report("", source.to_frame("value" if source.name is None else source.name))
    return Report("", source)
