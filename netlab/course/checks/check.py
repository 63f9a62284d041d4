"""`check`: feedback on an exercise."""

import os
import reprlib
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr
from typing import Any

from netlab.course.checks.answer_checker import (
    CORRECT,
    NOT_ATTEMPTED,
    AnswerChecker,
    has_placeholder,
)
from netlab.course.checks.answer_checksum import publish_answer_checksums
from netlab.course.checks.comparison import Precision
from netlab.course.checks.key_encoding import decode_key
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.validation import validate_integer

MAX_DIGITS = 15
ASCII_SUBSTITUTES = str.maketrans({"✓": "+", "✗": "x", "○": "o", "→": "->"})


@public
def check(
    answer: Any,
    expected: Any = None,
    *,
    cases: Sequence[Any] | None = None,
    mistakes: Sequence[tuple[Any, str]] = (),
    then: str = "",
    tolerance: float | None = None,
    digits: int = 2,
    via: Callable[[Any], Any] | None = None,
    key: str | None = None,
) -> None:
    """Compare `answer` with the expected value, and print feedback.

    The feedback says that the exercise is not attempted, wrong (with the reason), or right. Any
    equivalent form passes: a number rounded to enough digits, names in any order or case, groups in
    any order. Under nbgrader, or with NETLAB_STRICT=1, any other answer raises AssertionError.

    Parameters
    ----------
    answer
        The student's answer.
    expected
        The correct answer.
    cases
        Test cases for a function, instead of `expected`: pairs of keyword arguments and a result.
    mistakes
        Pairs of a likely wrong answer and its feedback message. With `cases`, the wrong answer
        is the function's result in the first case that it fails.
    then
        A message to print after a correct answer.
    tolerance
        The maximum absolute error of a number. It overrides `digits`.
    digits
        The minimum number of significant digits of a rounded number.
    via
        A function that is applied to `answer` before the comparison, such as `len`.
    key
        In the student edition, the encoded `expected`, `mistakes`, `then`, `tolerance` and `digits`.

    Returns
    -------
    None
        The feedback is printed.

    Examples
    --------
    >>> nl.check(0.17, 0.1667)
    ✓ Right.
    >>> def count_pairs(n):
    ...     return n * (n - 1) / 2
    >>> nl.check(count_pairs, cases=[({"n": 4}, 6), ({"n": 1}, 0)])
    ✓ Right.

    References
    ----------
    See lesson 00.
    """
    if key is not None:
        secret_arguments = decode_key(key)
        if cases is not None:  # The student edition shows the arguments, and encodes the results.
            cases = _zip_cases(cases, secret_arguments.pop("expected"))
        return check(answer, cases=cases, via=via, **secret_arguments)
    if cases is not None:
        _validate_cases(cases, expected, via)
    elif expected is None:
        raise NetlabError("`expected` is required, got None. Pass it as the second argument.")
    precision = Precision(tolerance, validate_integer("digits", digits, maximum=MAX_DIGITS))
    checker = AnswerChecker(mistakes, precision)
    with redirect_stderr(sys.stdout):  # nbgrader scores 0 for a cell that writes to stderr.
        if has_placeholder(answer):
            feedback = NOT_ATTEMPTED
        elif cases is not None:
            feedback = checker.check_function(answer, cases)
        elif via is not None:
            feedback = checker.check_transformed(via, answer, expected)
        else:
            feedback = checker.check_value(answer, expected)
    is_correct = feedback == CORRECT
    is_strict = os.environ.get("NETLAB_STRICT") == "1" or "NBGRADER_EXECUTION" in os.environ
    if is_strict and not is_correct:
        raise AssertionError(feedback)
    print(_replace_unencodable(f"{feedback} {then}".strip() if is_correct else feedback))
    if is_correct and not is_strict:
        publish_answer_checksums()
    return None


def _replace_unencodable(text: str) -> str:
    """Replace the characters that stdout cannot encode: on Windows, a pipe uses a code page."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(ASCII_SUBSTITUTES)
    return text.encode(encoding, "replace").decode(encoding)


def _zip_cases(arguments: Sequence[Any], results: Sequence[Any]) -> list[Any]:
    if len(arguments) != len(results):
        raise NetlabError(
            f"`cases` must have length {len(results)} to match `key`, got {len(arguments)}. "
            "Undo your edits to this cell."
        )
    return list(zip(arguments, results, strict=True))


def _validate_cases(cases: Any, expected: Any, via: Any) -> None:
    for name, value in {"expected": expected, "via": via}.items():
        if value is not None:
            raise NetlabError(
                f"`{name}` cannot be combined with `cases`, got {name}={reprlib.repr(value)}. "
                "Omit it: each case contains its own expected result."
            )
    if not cases or not all(
        isinstance(case, tuple | list) and len(case) == 2 and isinstance(case[0], Mapping)
        for case in cases
    ):
        raise NetlabError(
            '`cases` must be a list of (arguments, result) pairs, such as [({"n": 4}, 6)], got '
            f"{reprlib.repr(cases)}."
        )
