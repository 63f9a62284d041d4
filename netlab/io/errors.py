"""The exceptions that the readers raise."""

from collections.abc import Iterable

from netlab.errors import AmbiguousInputError, NetlabError
from netlab.io.options import OptionSuggestion


class ReadError(NetlabError):
    """Base class. `choices` lists options that resolve the error; `read` formats each as a call."""

    def __init__(self, message: str, choices: Iterable[OptionSuggestion] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)
        self.answers: list[str] = []  # The words that need a number in `value=`.


class ParseError(ReadError):
    """The input is malformed, or is inconsistent with the options."""


class AmbiguousDataError(ReadError, AmbiguousInputError):
    """The input has more than one valid interpretation."""


def make_parse_error(
    source_name: str, line_number: int | None, message: str, *suggestions: OptionSuggestion
) -> ParseError:
    return ParseError(_add_location(source_name, line_number, message), suggestions)


def make_ambiguity_error(
    source_name: str, line_number: int | None, message: str, *suggestions: OptionSuggestion
) -> AmbiguousDataError:
    return AmbiguousDataError(_add_location(source_name, line_number, message), suggestions)


def _add_location(source_name: str, line_number: int | None, message: str) -> str:
    location = f"{source_name}, line {line_number}" if line_number else source_name
    return f"{location}: {message}"
