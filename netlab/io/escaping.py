"""Escaping of text for spreadsheets and XML."""

import re
from typing import Any

from netlab.io.tabular.table import FORMULA_PATTERN

XML_ILLEGAL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape_formula(cell: Any) -> Any:
    """Escape `cell` against CSV formula injection with a leading ', which the reader removes."""
    if isinstance(cell, int | float) or cell is None:
        return cell
    text = str(cell)
    return f"'{text}" if FORMULA_PATTERN.match(text) else text
