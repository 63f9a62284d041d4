"""Tokenization of line-oriented formats: DL, Pajek, VNA and KliqueFinder."""

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from netlab.io.errors import ParseError, make_parse_error
from netlab.io.network_builder import MAX_TOTAL_ACTORS
from netlab.io.tabular.table import NA_STRINGS

UCINET_MISSING_THRESHOLD = 1e37  # UCINET stores a missing value as 1e38.
MAX_FILE_RELATIONS = 10_000
MAX_DIGITS = sys.int_info.default_max_str_digits  # `int` raises ValueError for more.
LONG_NUMBER_PATTERN = re.compile(rf"(?<!\d)\d{{{MAX_DIGITS + 1}}}")
TOKEN_PATTERN = re.compile(r""""([^"]*)"|'([^']*)'(?![^\s,])|([^\s,]+)""")


class Line(NamedTuple):
    """A line of text, with its location for error messages."""

    source_name: str
    number: int
    text: str

    def make_error(self, message: str) -> ParseError:
        return make_parse_error(self.source_name, self.number, message)

    def split_tokens(self) -> list[str]:
        """Split at spaces and commas outside quotation marks."""
        if self.text.count('"') % 2:
            raise self.make_error('unclosed quotation mark. Add the closing " on this line.')
        return ["".join(groups).strip() for groups in TOKEN_PATTERN.findall(self.text)]

    def parse_value(self, token: str) -> float:
        """Return `token` as a float, or NaN if it is a missing value."""
        if token in NA_STRINGS:
            return np.nan
        if not is_number(token) or float(token) <= -UCINET_MISSING_THRESHOLD:
            raise self.make_error(f"a value must be a number, got {token!r}.")
        return np.nan if float(token) >= UCINET_MISSING_THRESHOLD else float(token)

    def parse_integer(self, token: str, field_name: str, minimum: int, maximum: int) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", token) or not minimum <= int(token) <= maximum:
            raise self.make_error(
                f"{field_name} must be an integer from {minimum} to {maximum:,}, got {token!r}."
            )
        return int(token)


def split_lines(source_name: str, text: str) -> list[Line]:
    """Return the non-blank lines of `text`, stripped."""
    numbered_lines = enumerate(map(str.strip, text.split("\n")), 1)
    lines = [Line(source_name, number, line) for number, line in numbered_lines if line]
    validate_digit_counts(source_name, (line.text for line in lines))
    return lines


def validate_digit_counts(source_name: str, texts: Iterable[str]) -> None:
    if any(LONG_NUMBER_PATTERN.search(text) for text in texts if len(text) > MAX_DIGITS):
        message = f"a number has more than {MAX_DIGITS:,} digits. Check for missing delimiters."
        raise make_parse_error(source_name, None, message)


def check_relation_count(
    source_name: str, line_number: int | None, relation_count: int, actor_count: int
) -> None:
    """Raise before building more networks than a few bytes of a header should be able to demand."""
    if relation_count > MAX_FILE_RELATIONS or relation_count * actor_count > MAX_TOTAL_ACTORS:
        message = (
            f"{relation_count:,} relations of {actor_count:,} actors are more than netlab can "
            "read. Split the file."
        )
        raise make_parse_error(source_name, line_number, message)


def is_number(token: str) -> bool:
    return bool(re.fullmatch(r"[-+]?([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][-+]?[0-9]++)?", token))
