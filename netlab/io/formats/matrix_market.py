"""Reader for the Matrix Market format."""

import io
import re

import pandas as pd
from scipy import sparse
from scipy.io import mminfo, mmread

from netlab.io.errors import make_parse_error
from netlab.io.network_builder import (
    MAX_DECLARED_ACTORS,
    ParsedRelation,
    apply_direction,
    from_entries,
    make_default_labels,
    make_mode_attributes,
    merge_mode_labels,
)

BANNER_PATTERN = re.compile(r"\s*+%++\s*+MatrixMarket(.*)", re.IGNORECASE)
COMMENT_PATTERN = re.compile(r"(?m)^[ \t]*%+(.*)")
SIZE_PATTERN = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*", re.ASCII)
ENDPOINT_COUNT = 2


def parse_matrix_market(source_name: str, text: str) -> dict[str, ParsedRelation] | None:
    """Parse a square matrix as a one-mode network, and any other as a two-mode network.

    Return None for a file with neither a banner nor a size line, which is a plain edge list.
    """
    banner_match = BANNER_PATTERN.match(text)
    lines = list(filter(None, map(str.strip, COMMENT_PATTERN.sub("", text).split("\n"))))
    size_line = _find_size_comment(text, lines)
    if size_line:
        lines.insert(0, size_line)
    elif not banner_match and not _starts_with_size_line(lines):
        return None
    has_values = len(lines[-1].split()) > ENDPOINT_COUNT if len(lines) > 1 else False
    banner = f" matrix coordinate {'real' if has_values else 'pattern'} general"
    if banner_match:
        banner = banner_match[1].lower()
    content = "\n".join([f"%%MatrixMarket{banner}", *lines, ""]).encode()
    try:
        row_count, column_count, entry_count, _, field, symmetry = mminfo(io.BytesIO(content))
        is_too_large = max(row_count, column_count) > MAX_DECLARED_ACTORS
        if field == "complex" or is_too_large or entry_count > len(content):
            raise ValueError(
                f"it declares {entry_count:,} {field} entries in {row_count:,} by {column_count:,}"
            )
        matrix = sparse.coo_array(mmread(io.BytesIO(content), spmatrix=False))
    except (ValueError, OverflowError) as error:
        message = f"this is not a readable Matrix Market file ({error})."
        raise make_parse_error(source_name, None, message) from None
    omitted = []
    used_field_count = ENDPOINT_COUNT + (field != "pattern")
    if len(lines) > 1 and len(lines[-1].split()) > used_field_count:
        omitted.append(f"the fields after the first {used_field_count} of each entry")
    entries = pd.DataFrame({"i": matrix.row, "j": matrix.col, "value": matrix.data.astype(float)})
    if symmetry == "symmetric":  # A file that lists both triangles would double its values.
        entries = entries.drop_duplicates()
    column_offset = 0 if row_count == column_count else row_count
    actors = make_default_labels(row_count)
    node_data = None
    if column_offset:
        actors = merge_mode_labels(actors, make_default_labels(column_count))
        node_data = make_mode_attributes(row_count, len(actors))
    network = from_entries(entries.assign(j=entries["j"] + column_offset), actors, True, node_data)
    relation = ParsedRelation(
        apply_direction(source_name, network, False if column_offset else None),
        "a Matrix Market file",
        # Without a banner, nothing says whether one triangle stands for a symmetric matrix.
        "matrix" if banner_match else "list",
        is_machine_written=bool(banner_match),
        omitted=omitted,
    )
    return {"": relation}


def _find_size_comment(text: str, lines: list[str]) -> str | None:
    """Return the size line, if a comment has it, as in some archives' files."""
    for comment in COMMENT_PATTERN.findall(text):
        if match := SIZE_PATTERN.fullmatch(comment):
            first, second, third = match.groups()
            if int(third) == len(lines):
                return f"{first} {second} {third}"
            if int(first) == len(lines) and BANNER_PATTERN.match(text):  # KONECT's order.
                return f"{second} {third} {first}"
    return None


def _starts_with_size_line(lines: list[str]) -> bool:
    """Whether the first line counts the others, has an extra field, or declares a square matrix."""
    match = SIZE_PATTERN.fullmatch(lines[0]) if lines else None
    if not match:
        return False
    is_square = match[1] == match[2] and int(match[3]) > 1
    has_extra_field = len(lines[-1].split()) == ENDPOINT_COUNT
    return int(match[3]) == len(lines) - 1 or has_extra_field or is_square
