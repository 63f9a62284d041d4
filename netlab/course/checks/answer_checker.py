"""Feedback messages for a student's value or function."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from netlab.course.checks.comparison import Precision, describe_mismatch
from netlab.course.checks.formatting import format_error, format_value
from netlab.course.checks.function_calls import (
    CallRecord,
    CallRecorder,
    call_with_copies,
    has_placeholder_in_source,
)

NOT_ATTEMPTED = "○ Not attempted yet. Replace the ... above with your answer, and run both cells."
CORRECT = "✓ Right."
INCORRECT = "✗ Not yet."
MAX_LISTED_CALLS = 5
# Mismatch descriptions that are redundant when the actual and expected values are both printed.
REDUNDANT_MISMATCH = re.compile(
    r"\S+ is too (high|low)\.|It should not be (True|False)\.|Look again\."
)


@dataclass
class AnswerChecker:
    """Builds the feedback on a value, on a function, or on the result of applying `via` to either."""

    mistakes: Sequence[tuple[Any, str]]
    precision: Precision

    def check_value(self, answer: Any, expected: Any) -> str:
        if answer is None:
            return f"{INCORRECT} Your answer is None. print() shows a value, but does not keep it."
        mismatch = describe_mismatch(answer, expected, self.precision)
        if not mismatch:
            return CORRECT
        return f"{INCORRECT} {self._find_mistake_message(answer) or mismatch}"

    def check_function(self, function: Any, cases: Sequence[Any]) -> str:
        if not callable(function):
            return (
                f"{INCORRECT} This needs a function, made with def, and yours is "
                f"{format_value(function)}."
            )
        for passed_count, (arguments, expected) in enumerate(cases):
            call = call_with_copies(function, arguments)
            if self._is_failed_call(call, expected):
                summary = f"Your function passes {passed_count} of {len(cases)} cases, then fails. "
                prefix = summary if passed_count else ""
                return self._describe_failed_call(call, expected, call.result, prefix)
        return CORRECT

    def check_transformed(self, via: Callable[[Any], Any], answer: Any, expected: Any) -> str:
        recorder = CallRecorder(answer)
        try:
            actual = via(recorder if inspect.isfunction(answer) else answer)
        except Exception as error:  # Any exception from the student's code becomes feedback.
            if recorder.calls and _has_no_result(recorder.calls[-1]):
                return self._describe_failed_call(recorder.calls[-1], None, None)
            items = answer if isinstance(answer, list | tuple) else [answer]
            if any(item is None for item in items):
                return self.check_value(None, expected)
            return f"{INCORRECT} Trying your answer gave {format_error(error)}"
        if (
            actual is None
            or has_placeholder(actual)
            or describe_mismatch(actual, expected, self.precision)
        ):
            return self._describe_transformed_mismatch(recorder.calls, actual, expected)
        return CORRECT

    def _is_failed_call(self, call: CallRecord, expected: Any) -> bool:
        return _has_no_result(call) or bool(
            describe_mismatch(call.result, expected, self.precision)
        )

    def _describe_transformed_mismatch(
        self, calls: list[CallRecord], actual: Any, expected: Any
    ) -> str:
        """Attribute the mismatch to one of `calls` if its result is a wrong element of `actual`."""
        pairs = _pair_elements(actual, expected)
        # Results such as True are singletons, so calls are matched to elements by position.
        if len(pairs) != len(calls):
            pairs = [(actual, expected)] if len(calls) == 1 else []
        for call, (actual_element, expected_element) in zip(calls, pairs, strict=False):
            if call.result is actual_element and self._is_failed_call(call, expected_element):
                return self._describe_failed_call(call, expected_element, actual)
        if call_without_result := next(filter(_has_no_result, calls), None):
            return self._describe_failed_call(call_without_result, None, None)
        if has_placeholder(actual):
            return NOT_ATTEMPTED
        actual_line = f"From your answer the check works out {format_value(actual)}"
        mistake_message = self._find_mistake_message(actual)
        if not mistake_message:
            lines = [actual_line, str(describe_mismatch(actual, expected, self.precision))]
        elif _has_only_booleans(actual):  # Booleans computed by `via` add nothing to the message.
            lines = [mistake_message]
        else:
            lines = [mistake_message, actual_line]
        listed_calls = [call for call in calls if not call.describe_arguments()][:MAX_LISTED_CALLS]
        if listed_calls:
            lines.append("It made these calls:")
            lines += [
                f"    {call.format_call()} gives {format_value(call.result)}"
                for call in listed_calls
            ]
        return f"{INCORRECT} " + "\n".join(lines)

    def _describe_failed_call(
        self, call: CallRecord, expected: Any, actual: Any, prefix: str = ""
    ) -> str:
        """Format `call` with its result and a hint. `actual` is looked up in `self.mistakes`."""
        if _has_no_result(call) and (
            has_placeholder(call.result) or has_placeholder_in_source(call.function)
        ):
            return NOT_ATTEMPTED
        hint = ""
        if call.error:
            location = call.format_error_location()
            result_line = f"stops with {format_error(call.error)}{location}"
            if "unexpected keyword argument" in str(call.error) and not location:
                hint = "Keep the names in the def line as they were given."
        elif call.result is None:
            result_line = "gives None"
            hint = "Does your function end with return?"
        else:
            result_line = f"gives {format_value(call.result)}"
            hint = self._find_mistake_message(actual) or self._make_hint(call.result, expected)
        lines = [
            f"{INCORRECT} {prefix}The call",
            f"    {call.format_call()}",
            result_line,
            "" if expected is None else f"It should give {format_value(expected)}",
            hint,
            *call.describe_arguments(),
        ]
        return "\n".join(filter(None, lines))

    def _make_hint(self, result: Any, expected: Any) -> str:
        """Describe the mismatch, or return "" if printing both values already shows it."""
        mismatch = describe_mismatch(result, expected, self.precision) or ""
        # In a function, a small error comes from the method more often than from rounding.
        if mismatch.startswith("It is close"):
            return "It is close. Check each step of the method, and do not round."
        return "" if REDUNDANT_MISMATCH.fullmatch(mismatch) else mismatch

    def _find_mistake_message(self, answer: Any) -> str:
        """Return the message of the first entry of `self.mistakes` that matches `answer`, or ""."""
        for wrong_answer, message in self.mistakes:
            if not describe_mismatch(answer, wrong_answer, self.precision):
                return message
        return ""


def has_placeholder(answer: Any) -> bool:
    """Return whether `answer` is, or contains, the `...` of the starter code."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, list | tuple | set):
        return any(map(has_placeholder, answer))
    return answer is ...


def _pair_elements(actual: Any, expected: Any) -> list[tuple[Any, Any]]:
    """Pair the elements of two dicts by key, or of two sequences by index."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return [(actual[key], expected[key]) for key in actual if key in expected]
    if isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        return list(zip(actual, expected, strict=False))
    return []


def _has_no_result(call: CallRecord) -> bool:
    return call.error is not None or call.result is None or has_placeholder(call.result)


def _has_only_booleans(value: Any) -> bool:
    elements = value.values() if isinstance(value, dict) else [value]
    return all(format_value(element) in ("True", "False") for element in elements)
