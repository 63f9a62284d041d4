"""Reader and writer for delimited text, such as CSV and TSV."""

import csv
import io
import re
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd

from netlab.io.errors import make_ambiguity_error, make_parse_error
from netlab.io.options import OptionSuggestion, ReadOptions
from netlab.io.serialization import OutputRelation, to_edge_list
from netlab.io.tabular.parsing import build_table, make_empty_error
from netlab.io.tabular.table import Table
from netlab.limits import Quantity, check_limit

QUOTED_PATTERN = re.compile(r'"[^"]*"')
# The leading comments of SNAP and KONECT. `#,name` and Netzschleuder's `# source,`
# and `# index,` start headers, and `#a,#b` is a tie.
COMMENTS_PATTERN = re.compile(
    r"(?i)(?:\s*+[#%](?! *(?:source|from|index) *,)(?:[ #%].*|[^,;\t\n]*)\n)*"
)
UNCLOSED_QUOTE_MESSAGE = 'unclosed quotation mark. Add the closing " at the end of the cell.'
SAMPLE_LENGTH = 20_000
SAMPLE_LINE_COUNT = 50


def parse_delimited(source_name: str, text: str, options: ReadOptions) -> Table:
    comments_match = COMMENTS_PATTERN.match(text)
    comments = comments_match[0] if comments_match else ""
    text = "\n" * comments.count("\n") + text[len(comments) :]
    if not text.strip():
        raise make_empty_error(source_name)
    delimiter = options.delimiter
    is_numeric = comments and not re.search(r"[^\d\s.eE+-]", text)
    if is_numeric and delimiter in (None, " "):  # Such files mix tabs and spaces.
        text = text.replace("\t", " ")
    unquoted_text = QUOTED_PATTERN.sub('""', text)
    if directive := re.match(r"sep=(.)\n", text):  # Excel's delimiter declaration.
        delimiter = delimiter or directive[1]
        text = text[directive.end() - 1 :]
    elif delimiter is None:
        sample_lines = unquoted_text.lstrip()[:SAMPLE_LENGTH].split("\n")[:SAMPLE_LINE_COUNT]
        delimiter = _detect_delimiter(source_name, "\n".join(sample_lines))
    lines = text.split("\n")
    column_count = 1 + max(map(str.count, lines, repeat(delimiter)))
    if unquoted_text.count("\n") < len(lines) - 1:  # A quoted cell may span several lines.
        delimiter_count = max(row.count(delimiter) for row in unquoted_text.split("\n"))
        column_count = max(column_count, 1 + delimiter_count)
    check_limit("read", Quantity.CELLS, len(lines) * column_count)
    try:
        cells = pd.read_csv(
            io.StringIO(text), sep=delimiter, header=None, names=range(column_count), dtype=object,
            na_filter=False, skip_blank_lines=False, skipinitialspace=True, low_memory=False,
        )  # fmt: skip
    except pd.errors.ParserError:
        unbalanced = (number for number, line in enumerate(lines, 1) if line.count('"') % 2)
        raise make_parse_error(
            source_name, next(unbalanced, None), UNCLOSED_QUOTE_MESSAGE
        ) from None
    codes, unique_cells = pd.factorize(cells.to_numpy().ravel())
    codes = codes.reshape(cells.shape)
    newline_counts = np.fromiter(map(str.count, unique_cells, repeat("\n")), int)[codes].sum(axis=1)
    line_numbers = 1 + np.arange(len(codes)) + newline_counts.cumsum() - newline_counts
    for row in np.flatnonzero(newline_counts):
        start = line_numbers[row]
        row_lines = lines[start - 1 : start + newline_counts[row]]
        _validate_multiline_row(source_name, start, row_lines, delimiter)
    table = build_table(source_name, codes, unique_cells, line_numbers, options)
    return replace(table, delimiter=delimiter, comments=comments)


def _detect_delimiter(source_name: str, sample: str) -> str:
    lines = [line for line in sample.split("\n") if line]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t,;|"}
    candidates = [delimiter for delimiter in counts if 2 * counts[delimiter] > max(counts.values())]
    if "\t" in candidates or len(candidates) < 2:  # Names contain spaces and commas, but no tabs.
        return candidates[0] if candidates else " "
    on_every_line = [delimiter for delimiter in candidates if counts[delimiter] == len(lines)]
    if len(on_every_line) == 1:
        return on_every_line[0]
    # A comma before a space is usually part of a name, as in "Lee, Ana;Kim, Ben".
    if len(on_every_line) == 2 and "," in on_every_line and not re.search(r",(?! )", sample):
        other = on_every_line[1]
        if all("," in name for line in lines for name in line.split(other)[:2]):
            return other
        raise make_ambiguity_error(
            source_name,
            None,
            f"every line has both ',' and {other!r}, so either could be the delimiter.",
            *(
                OptionSuggestion(f"If {text!r} separates the columns", {"delimiter": text})
                for text in (other, ",")
            ),
        )
    from clevercsv import Detector  # It is slow to import, and rarely needed.

    dialect = Detector().detect(sample, candidates)
    return (dialect and dialect.delimiter) or candidates[0]


def _validate_multiline_row(
    source_name: str, line_number: int, lines: list[str], delimiter: str
) -> None:
    """Raise if two unmatched quotation marks have merged the rows between them into one cell."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise make_parse_error(source_name, line_number, UNCLOSED_QUOTE_MESSAGE) from None


def serialize_delimited(relations: list[OutputRelation], delimiter: str) -> bytes:
    # Excel decodes a file as UTF-8 only if it starts with a byte order mark.
    return to_edge_list(relations).to_csv(sep=delimiter, index=False).encode("utf-8-sig")
