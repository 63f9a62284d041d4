"""`Table`: string cells indexed by line number, and their conversion to numbers and names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.errors import AmbiguousDataError, ParseError, make_ambiguity_error, make_parse_error
from netlab.io.options import (
    MISSING_CELL,
    Column,
    OptionSuggestion,
    ReadOptions,
    as_name,
    parse_missing_code,
)

EXCEL_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
NA_STRINGS = ["", "NA", "N/A", "NaN", "nan", "n/a", "na", ".", *EXCEL_ERRORS]
BOOLEAN_STRINGS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}
MATRIX_SYMBOLS = {"x": "1", "X": "1", "-": "", "\N{EN DASH}": ""}  # In manually entered matrices.
TOTAL_LABELS = ["total", "totals", "sum", "grand total", "all"]
ID_COLUMN_NAMES = [
    "id", "name", "actor", "node", "label", "ego", "respondent", "person", "student", "vertex",
]  # fmt: skip
TIMESTAMP_PATTERN = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}:\d\d(?::\d\d)?)(?:[ t,T].*)?"
)
NOBODY_PATTERN = re.compile(r"(?i)(none|nobody|no[ -]?one)( (of|else|in) .*)?\.?|null|nil|-+")
NO_ANSWER_PATTERN = re.compile(
    r"(?i)-\d+|\?+|n/a|absent|missing|unknown|refused|no (answer|response)|(i )?don.?t know"
    r"|not applicable|prefer not to .*"
)
THOUSANDS_PATTERN = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")
FOOTNOTE_PATTERN = re.compile(r"^[*#] |: ")
FORMULA_PATTERN = re.compile(r"'*[=+\-@]")  # Escaped on output with one more leading '.
# Pairs of a thousands separator and a decimal separator.
NUMBER_FORMATS = [(",", "."), (".", ","), (" ", ","), (" ", "."), ("'", ".")]
# The answers of common frequency scales, in increasing order. The first group denotes no tie.
NO_TIE_ANSWERS = ["never", "not at all", "none"]
FREQUENCY_ANSWERS = [
    "rarely", "seldom", "yearly", "occasionally", "sometimes", "monthly", "often", "weekly",
    "very often", "daily", "always",
]  # fmt: skip
MAX_SCALE_ANSWERS = 10
HEADER_SEARCH_ROWS = 10
TYPE_SAMPLE_ROWS = 10_000
MIN_NUMERIC_FRACTION = 0.5
MAX_SUGGESTED_CODES = 3
TITLE_SEARCH_ROWS = 100
FOOTNOTE_SEARCH_ROWS = 100
FOOTNOTE_WORD_MARGIN = 4  # A footnote has more than this many words more than the longest name.
DEFAULT_MAX_NAME_WORDS = 99


@dataclass(frozen=True, eq=False)
class Table:
    """Stripped cells, indexed by line number, without empty rows or empty columns."""

    name: str
    cells: pd.DataFrame
    delimiter: str = ","
    options: ReadOptions = ReadOptions()
    comments: str = ""  # The lines that start with # or % above the table.
    question_texts: Mapping[str, str] = field(default_factory=dict)  # From Qualtrics, by column.
    frame: pd.DataFrame | None = None  # The input DataFrame, indexed by line number.
    omitted: Sequence[str] = ()  # The parts of the input that are not in `cells`.
    notes: Sequence[str] = ()  # Sentences about how the cells were read.

    @property
    def header_row(self) -> list[str]:
        return self.cells.iloc[0].tolist()

    @property
    def body(self) -> pd.DataFrame:
        return self.cells.iloc[1:]

    @property
    def column_count(self) -> int:
        return self.cells.shape[1]

    @property
    def missing_strings(self) -> list[str]:
        """The cell contents that denote a missing value."""
        return [*NA_STRINGS, *self.options.missing_codes]

    def make_parse_error(
        self, line_number: int | None, message: str, *suggestions: OptionSuggestion
    ) -> ParseError:
        return make_parse_error(self.name, line_number, message, *suggestions)

    def make_ambiguity_error(
        self, line_number: int | None, message: str, *suggestions: OptionSuggestion
    ) -> AmbiguousDataError:
        return make_ambiguity_error(self.name, line_number, message, *suggestions)

    def replace_cells(self, cells: pd.DataFrame) -> Table:
        return replace(self, cells=cells)

    def has_header(self) -> bool:
        """Whether the first row is a header: as `header=` says, or if it is non-numeric and unique."""
        if self.options.header is not None or self.frame is not None:
            return self.options.header is not False
        first_row = self.cells.iloc[0]
        recurs_in_body = self.body.isin([cell for cell in first_row if cell]).any(axis=None)
        if self.to_numeric(first_row).notna().any():
            return False
        # A grid's column names recur in its column of respondents.
        return not recurs_in_body or any(
            is_id_column(name) and self.body.iloc[:, index].isin(self.header_row).sum() > 1
            for index, name in enumerate(first_row)
        )

    def get_column_reference(self, index: int) -> Column:
        """Return the column's name if it has a unique one, and otherwise `index`."""
        header = self.header_row
        name = header[index]
        return name if self.cells.index[0] and name and header.count(name) == 1 else index

    def find_columns_containing(self, codes: Iterable[Any]) -> list[int]:
        texts = [f"{code}{suffix}" for code in codes for suffix in ("", ".0")]
        return np.flatnonzero(self.body.isin(texts).any().to_numpy()).tolist()

    def mask_missing_cells(self) -> Table:
        """Apply a dict in `missing=`: replace each column's codes by `MISSING_CELL`."""
        if not self.options.missing_codes_by_column:
            return self
        cells = self.cells.copy()
        top_rows = cells.head(HEADER_SEARCH_ROWS).to_numpy().tolist()
        for column, codes in self.options.missing_codes_by_column.items():
            for row_index, header in enumerate(top_rows):
                if indices := find_columns(header, column, self.frame is not None):
                    start = row_index + isinstance(column, str)
                    for index in indices:
                        masked = self._mask_codes(cells.iloc[start:, index], codes)
                        cells.iloc[start:, index] = masked.to_numpy()
                    break
        return self.replace_cells(cells)

    def _mask_codes(self, cells: pd.Series, codes: list[str]) -> pd.Series:
        separator = self.options.separator or None

        def mask_cell(cell: str) -> str:
            parts = cell.split(str(separator)) if separator else [cell]
            return str(separator).join(
                MISSING_CELL if strip_float_suffix(part.strip()) in codes else part
                for part in parts
            )

        return map_unique(cells, mask_cell)

    def to_numeric(self, column: pd.Series) -> pd.Series:
        """Convert `column` to floats, with NaN for non-numeric cells."""
        codes, unique_cells = pd.factorize(column.to_numpy())
        return pd.Series(self._parse_floats(unique_cells)[codes], column.index)

    def _parse_floats(self, texts: np.ndarray) -> np.ndarray:
        # A comma can be a decimal separator only if it is not the delimiter.
        if self.delimiter != ",":
            texts = np.array([text.replace(",", ".") for text in texts], dtype=object)
        return np.fromiter(map(_parse_float, texts), float, len(texts))

    def compute_value_mask(self, cells: pd.DataFrame) -> np.ndarray:
        """Return whether each cell is a valid matrix entry."""
        codes, unique_cells = pd.factorize(cells.to_numpy().ravel())
        texts = pd.Series(unique_cells, dtype=object)
        is_symbol = texts.isin([*self.missing_strings, *MATRIX_SYMBOLS])
        is_boolean = texts.str.casefold().isin([*BOOLEAN_STRINGS, *self.options.value_map])
        is_value = is_symbol | is_boolean | self.to_numeric(texts).notna()
        return is_value.to_numpy()[codes].reshape(cells.shape)

    def is_numeric_column(self, column: pd.Series) -> bool:
        """Whether at least half of the non-missing cells start with a digit, or are booleans."""
        sample = column.head(TYPE_SAMPLE_ROWS)
        if not (sample != "").any():
            sample = column
        texts = sample[~sample.isin(self.missing_strings)].str.lower()
        is_numeric = texts.str.match(r"-?[\d.]") & ~texts.str.fullmatch(TIMESTAMP_PATTERN.pattern)
        is_answer = texts.isin([*BOOLEAN_STRINGS, *self.options.value_map])
        return bool((is_numeric | is_answer).mean() >= MIN_NUMERIC_FRACTION)

    def parse_values(self, cells: pd.Series) -> pd.Series:
        """Convert `cells`, indexed by line number, to floats. Raise for non-missing text."""
        codes, unique_cells = pd.factorize(cells.to_numpy())
        texts = pd.Series(unique_cells, dtype=object)
        numbers = pd.Series(self._parse_floats(unique_cells))
        missing_codes = pd.Series(self.options.missing_codes, dtype=object)
        is_missing_number = numbers.isin(self.to_numeric(missing_codes).dropna())
        is_missing = texts.isin(self.missing_strings) | is_missing_number
        if not self.options.maps_only_structural_codes:  # `recoding` applies those.
            answers = texts.map(strip_float_suffix).str.casefold()
            numbers = answers.map(self.options.value_map).fillna(numbers)
        numbers = numbers.fillna(texts[numbers.isna()].str.lower().map(BOOLEAN_STRINGS))
        numbers = numbers.mask(is_missing)
        is_invalid = ~np.isfinite(numbers) & ~is_missing
        if is_invalid.any():
            line_number = cells.index[(codes == is_invalid.idxmax()).argmax()]
            has_numbers = bool(numbers.notna().any())
            raise self._make_text_error(line_number, texts[is_invalid].tolist(), has_numbers)
        if ambiguous_text := self._find_ambiguous_number(unique_cells):
            raise self.make_ambiguity_error(
                cells.index[(cells == ambiguous_text).argmax()],
                f"{ambiguous_text!r} could have a decimal separator or a thousands separator. Save "
                "the numbers without thousands separators, or with other than 3 decimal places.",
            )
        return pd.Series(numbers.to_numpy(float)[codes], cells.index)

    def _make_text_error(self, line_number: int, texts: list[str], has_numbers: bool) -> ParseError:
        """Return the error for `texts`, which occur among tie values."""
        message = f"{texts[0]!r} is not a number."
        suggestions = []
        are_answers = len(texts) <= MAX_SCALE_ANSWERS and not re.search(r"^\W?\d[\d.,]*$", texts[0])
        scale = {text.lower(): text for text in texts}
        ranked = [scale[answer] for answer in FREQUENCY_ANSWERS if answer in scale]
        ranks = {scale[answer]: 0 for answer in NO_TIE_ANSWERS if answer in scale}
        ranks |= {text: rank for rank, text in enumerate(ranked, 1)}
        if ranked and not has_numbers:
            meaning = "To rank the answers by frequency"
            suggestions.append(OptionSuggestion(meaning, {"value": ranks}))
        elif are_answers and has_numbers and len(texts) <= MAX_SUGGESTED_CODES:
            codes: Any = list(map(parse_missing_code, texts))
            if self.options.missing_codes_by_column:
                columns = map(self.get_column_reference, self.find_columns_containing(texts))
                codes = dict.fromkeys(columns, codes)
            suggestions.append(OptionSuggestion("If it is a missing value", {"missing": codes}))
        if are_answers:
            template = ", ".join(f"{text!r}: ..." for text in texts)
            message += f" Give each answer a number, with 0 for no tie: value={{{template}}}."
        else:
            message += " Write tie values as numbers, and leave missing values blank."
        error = self.make_parse_error(line_number, message, *suggestions)
        error.answers = texts if are_answers else []
        return error

    def _find_ambiguous_number(self, texts: np.ndarray) -> str | None:
        """Find a number such as 1,234, which is 1234 in English and 1.234 in German."""
        for separator in ",." if self.delimiter == ";" else ",":
            candidates = [text for text in texts if separator in text and text != "."]
            # One unambiguous decimal number determines the separator's meaning for all.
            if candidates and all(map(THOUSANDS_PATTERN.fullmatch, candidates)):
                return str(candidates[0])
        return None

    def apply_rename(self, names: pd.Series) -> pd.Series:
        if self.options.rename is None:
            return names
        return map_unique(names, self.options.apply_rename)

    def stack_names(self, columns: pd.DataFrame, known_names: Iterable[str] = ()) -> pd.Series:
        """Flatten `columns` row by row and split at `separator`, keeping blanks and line numbers.

        `known_names` are not split, although they may contain the separator.
        """
        line_numbers = columns.index.repeat(columns.shape[1])
        cells = pd.Series(columns.to_numpy().ravel(), line_numbers, dtype=object)
        if not self.options.separator:
            return cells
        separator = str(self.options.separator)
        if not separator.strip().isalpha():  # " and " keeps its spaces, or it would split "Sandra".
            separator = separator.strip(" ") or " "
        split_cell = make_name_splitter(separator, known_names)
        return cells.map(split_cell).explode().astype(object)

    def validate_unique_columns(self, column_names: pd.Index, line_number: int | None) -> None:
        if column_names.has_duplicates:
            duplicates = format_list(column_names[column_names.duplicated()])
            message = f"duplicate column name {duplicates}. Give each column a unique name."
            raise self.make_parse_error(line_number, message)

    def validate_no_totals(self, last_labels: Iterable[str]) -> None:
        """Raise if the last row or column has a label such as "Total"."""
        totals = [
            label
            for label in last_labels
            if label.lower() in TOTAL_LABELS and label not in self.options.rename_map
        ]
        if totals:
            raise self.make_ambiguity_error(
                None,
                f"{totals[0]!r} could be an actor, or a row or column of sums.",
                OptionSuggestion("To drop it", {"rename": dict.fromkeys(totals, "")}),
                OptionSuggestion("If it is an actor", {"rename": {name: name for name in totals}}),
            )

    def validate_no_footnote(self, rows: pd.DataFrame) -> None:
        """Raise for trailing prose, such as a source note, which would be parsed as an actor."""
        tail = rows.tail(FOOTNOTE_SEARCH_ROWS)
        is_trailing_single_cell = (tail.iloc[:, 1:] == "").all(axis=1)[::-1].cummin()[::-1]
        is_candidate = is_trailing_single_cell | (tail.index == tail.index[-1])
        names = tail.loc[~is_candidate].to_numpy().ravel()
        max_name_words = max((len(name.split()) for name in names), default=DEFAULT_MAX_NAME_WORDS)
        for line_number, text in tail.loc[is_candidate].iloc[:, 0].items():
            has_marker = FOOTNOTE_PATTERN.search(text) and not any(
                map(FOOTNOTE_PATTERN.search, names)
            )
            is_long = len(text.split()) > max_name_words + FOOTNOTE_WORD_MARGIN
            is_footnote = has_marker or (is_trailing_single_cell[line_number] and is_long)
            if is_footnote and text not in self.options.rename_map:
                raise self.make_ambiguity_error(
                    line_number,
                    f"{text!r} could be a footnote, or an actor's name.",
                    OptionSuggestion("To drop it", {"rename": {text: ""}}),
                    OptionSuggestion("If it is an actor", {"rename": {text: text}}),
                )

    def align_header(self) -> Table:
        """Shift the header right by one column if it omits the row numbers, as R's write.table does."""
        header = self.header_row
        if (
            header[-1]
            or not all(header[:-1])
            or not (self.body.iloc[:, -1] != "").all()
            or not is_row_numbers(self.body.iloc[:, 0])
        ):
            return self
        cells = self.cells.copy()
        cells.iloc[0] = ["", *header[:-1]]
        return self.replace_cells(cells)

    def drop_title(self) -> Table:
        """Drop the leading rows that contain a single text cell."""
        cell_counts = (self.cells.head(TITLE_SEARCH_ROWS) != "").sum(axis=1).to_numpy()
        title_row_count = int((cell_counts > 1).argmax())
        title_cells = self.cells.iloc[:title_row_count, 0]
        if (
            not title_row_count
            or self.frame is not None
            or self.to_numeric(title_cells).notna().any()
            or title_cells.isin(NA_STRINGS).any()
        ):
            return self
        cells = self.cells.iloc[title_row_count:]
        return self.replace_cells(cells.loc[:, (cells != "").any()])


def find_columns(header: list[str], column: Column, is_frame: bool = False) -> list[int]:
    """Resolve an index or a name: the exact matches, or else those up to case and punctuation."""
    name = as_name(column)
    if not isinstance(column, str) and not (is_frame and name in header):
        return [int(column)] if 0 <= column < len(header) else []
    exact_matches = [index for index, cell in enumerate(header) if as_name(cell) == name]
    label = normalize_label(name)
    return exact_matches or [
        index for index, cell in enumerate(header) if label and normalize_label(cell) == label
    ]


def make_name_splitter(separator: str, known_names: Iterable[str]) -> Callable[[str], list[str]]:
    """Return a function that splits a cell at `separator`, but keeps each of `known_names` whole.

    If every known name has the same number of parts, as in "Roe, Ida", so has any other name.
    """
    known_parts = {
        tuple(map(str.strip, name.split(separator))): name for name in known_names if name
    }
    part_counts = sorted(set(map(len, known_parts)), reverse=True)
    default_count = part_counts[0] if len(part_counts) == 1 else 1

    def split_cell(cell: str) -> list[str]:
        parts = cell.split(separator)
        keys = tuple(map(str.strip, parts))
        if part_counts in ([], [1]):
            return list(keys)
        names = []
        start = 0
        while start < len(parts):
            matches = (keys[start : start + count] for count in part_counts)
            match = next((key for key in matches if key in known_parts), None)
            stop = start + (len(match) if match else default_count)
            if not match and not all(keys[start:stop]):
                stop = start + 1
            names.append(known_parts[match] if match else separator.join(parts[start:stop]).strip())
            start = stop
        return names

    return split_cell


def remove_digit_grouping(cells: pd.Series) -> pd.Series:
    """Convert numbers such as 1,250.5, 1.250,5 or 1 250,5, if all of `cells` have one format."""
    for thousands, decimal in NUMBER_FORMATS:
        grouped = rf"-?[1-9]\d{{0,2}}(?:{re.escape(thousands)}\d{{3}})+"
        fraction = rf"{re.escape(decimal)}\d+"
        # Without a fraction, 101,102 could be a list of ids.
        evidence = grouped if thousands in " '" else grouped + fraction
        if (
            cells.str.match(evidence).any()
            and cells.str.fullmatch(rf"(?:{grouped}|-?\d+)(?:{fraction})?").all()
        ):
            plain = cells.str.replace(thousands, "").str.replace(decimal, ".")
            return plain.map(lambda text: f"{text}e0")  # The exponent makes 1.250 unambiguous.
    return cells


def _parse_float(text: str) -> float:
    """Return NaN for invalid text, including "1_2", which `float` accepts."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    try:
        return np.nan if "_" in text else float(text)
    except ValueError:
        return np.nan


def map_unique(cells: pd.Series, function: Callable[[str], str]) -> pd.Series:
    """Map `function` over `cells`, calling it once for each unique value."""
    codes, unique_cells = pd.factorize(cells.to_numpy())
    results = np.array([function(cell) for cell in unique_cells], dtype=object)
    return pd.Series(results[codes], cells.index, dtype=object)


def strip_float_suffix(cell: str) -> str:
    """Convert "2.0" to "2". pandas and Excel write ids as floats in a column with blanks."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def normalize_label(label: str) -> str:
    """Convert `label` to lower case, and replace punctuation by spaces."""
    return re.sub(r"[\W_]+", " ", label).strip().lower()


def is_placeholder(name: str) -> bool:
    """Whether `name` is a usual way to write nobody, or no answer."""
    return bool(NOBODY_PATTERN.fullmatch(name) or NO_ANSWER_PATTERN.fullmatch(name))


def is_id_column(column_name: str) -> bool:
    """Whether the last word of `column_name` denotes an id, as in "Your name"."""
    return normalize_label(column_name).rpartition(" ")[2] in ID_COLUMN_NAMES


def is_row_numbers(column: Iterable[str]) -> bool:
    """Whether `column` is consecutive integers from 0 (pandas) or 1 (R)."""
    cells = list(column)
    start = int(cells[:1] == ["1"])
    return all(cell == str(number) for number, cell in enumerate(cells, start))
