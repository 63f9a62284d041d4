"""Comparison of an answer with the expected value, accepting equivalent representations."""

import inspect
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from netlab.results.dendrogram import Dendrogram

ABSOLUTE_TOLERANCE = 1e-9
RELATIVE_TOLERANCE = 1e-3
# Relative errors within which a wrong number gets a specific hint.
PERCENTAGE_HINT_TOLERANCE = 0.03
ROUNDING_HINT_TOLERANCE = 0.05
BOOLEAN_SPELLINGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Precision(NamedTuple):
    """The maximum absolute error, or if `tolerance` is None the minimum significant `digits`."""

    tolerance: float | None
    digits: int


def describe_mismatch(answer: Any, expected: Any, precision: Precision) -> str | None:
    """Return None if `answer` matches, or else a description that does not reveal `expected`.

    The type of `expected` selects the comparison: a number, a bool, a string, a set of names, a list
    of sets (groups in any order), a list or tuple (in order), or a dict.
    """
    if inspect.isroutine(answer):
        return "That is a function that has not been called. Add () after its name."
    if isinstance(answer, Dendrogram):
        return "That is the whole tree. Cut it with .cut(k)."
    if isinstance(answer, nx.Graph) and not isinstance(expected, set):
        return "That is a network. One more step gets the answer from it."
    if isinstance(expected, bool):
        return _compare_booleans(_unwrap_scalar(answer), expected)
    if isinstance(expected, Real):
        return _compare_numbers(_unwrap_scalar(answer), expected, precision)
    if isinstance(expected, str):
        return _compare_strings(_unwrap_scalar(answer), expected)
    if not _is_collection(answer):
        return "This needs several values, and there is only one."
    if isinstance(expected, set):
        return _compare_name_sets(answer, expected)
    if isinstance(expected, dict):
        return _compare_mappings(answer, expected, precision)
    if expected and all(isinstance(group, set) for group in expected):
        return _compare_groups(answer, expected)
    return _compare_sequences(answer, expected, precision)


def _is_collection(answer: Any) -> bool:
    return isinstance(answer, Iterable) and not isinstance(answer, str)


def _unwrap_scalar(answer: Any) -> Any:
    """Return the element of a one-element list, set, array or Series, or else `answer`."""
    if isinstance(answer, np.ndarray | np.generic | pd.Series | pd.Index) and answer.size == 1:
        return answer.item()
    if isinstance(answer, list | tuple | set | frozenset) and len(answer) == 1:
        return next(iter(answer))
    return answer


def _normalize_name(value: Any) -> Any:
    """Convert to a case-folded string, recursively, so that 1, 1.0 and " 1" compare equal."""
    if isinstance(value, tuple | list):
        return tuple(map(_normalize_name, value))
    if isinstance(value, set | frozenset):
        return frozenset(map(_normalize_name, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().casefold()


def _normalize_names(values: Iterable[Any]) -> frozenset[Any]:
    return frozenset(map(_normalize_name, values))


def _describe_count_error(actual_count: int, expected_count: int) -> str:
    return "too many" if actual_count > expected_count else "too few"


def _compare_booleans(answer: Any, expected: bool) -> str | None:
    if _is_collection(answer) or _normalize_name(answer) not in BOOLEAN_SPELLINGS:
        return "Answer True or False."
    actual = BOOLEAN_SPELLINGS[_normalize_name(answer)]
    return None if actual == expected else f"It should not be {actual}."


def _compare_strings(answer: Any, expected: str) -> str | None:
    if _is_collection(answer):
        return "Give one name or word, in quotation marks."
    if _normalize_name(answer).removeprefix("nl.") == _normalize_name(expected):
        return None
    return "Look again." if isinstance(answer, str) else "That is a value. Give the name."


def _compare_numbers(answer: Any, expected: Any, precision: Precision) -> str | None:
    try:
        actual = float(answer)
    except TypeError, ValueError:
        if hasattr(answer, "score"):
            return "That is the whole result. This needs one number from it, such as its .score."
        if _is_collection(answer):
            return "This needs one number, not several. Pick one out, count them, or sum them up."
        return "This needs one number."
    if math.isnan(actual):
        return "That is NaN, which means 'not a number'. Is something divided by zero?"
    expects_integer = isinstance(expected, int)
    if precision.tolerance is not None or expects_integer:
        is_match = abs(actual - expected) <= (precision.tolerance or ABSOLUTE_TOLERANCE)
    else:
        is_match = _is_equal_to_digits(actual, expected, precision.digits)
    if is_match:
        return None
    if isinstance(answer, bool):
        return f"This needs a number, and {answer} is the answer to a question of yes or no."
    if not expects_integer:
        if math.isclose(actual, 100 * expected, rel_tol=PERCENTAGE_HINT_TOLERANCE):
            return "That looks like a percentage. Give it as a share of 1."
        if math.isclose(actual, expected, rel_tol=ROUNDING_HINT_TOLERANCE):
            return "It is close. If you rounded along the way, keep more digits."
    message = f"{actual:.4g} is too {'high' if actual > expected else 'low'}."
    is_rounded_to_one_digit = not expects_integer and actual in _get_rounding_candidates(
        expected, 1
    )
    return f"{message} If you rounded, keep more digits." if is_rounded_to_one_digit else message


def _is_equal_to_digits(actual: float, expected: float, digits: int) -> bool:
    """Return whether `actual` is `expected` rounded to `digits` or more, or differs only beyond."""
    last_digit_unit = 10.0 ** (Decimal(str(float(expected))).adjusted() + 1 - digits)
    relative_bound = RELATIVE_TOLERANCE * max(abs(actual), abs(expected))
    tolerance = max(min(relative_bound, last_digit_unit / 2), ABSOLUTE_TOLERANCE)
    rounded_values = _get_rounding_candidates(expected, digits) | _get_rounding_candidates(
        expected, digits + 1
    )
    return abs(actual - expected) <= tolerance or actual in rounded_values


def _get_rounding_candidates(value: float, digits: int) -> set[float]:
    """Round to `digits` significant digits. A halfway value, such as 0.125, gives both results."""
    epsilon = 2 * 10.0 ** -max(digits + 2, 4)
    return {float(f"{value * (1 + sign * epsilon):.{digits}g}") for sign in (-1, 1)}


def _compare_sequences(answer: Any, expected: Any, precision: Precision) -> str | None:
    if isinstance(answer, set | frozenset):
        return "A set has no order. Give a list, in square brackets."
    items = answer.to_numpy().tolist() if isinstance(answer, pd.DataFrame) else list(answer)
    if len(items) != len(expected):
        count_error = _describe_count_error(len(items), len(expected))
        return f"It has {len(items)} items, which is {count_error}."
    for position, (item, expected_item) in enumerate(zip(items, expected, strict=True), start=1):
        if mismatch := describe_mismatch(item, expected_item, precision):
            return f"Item {position} is off. {mismatch}"
    return None


def _compare_name_sets(answer: Any, expected: set[Any]) -> str | None:
    expected_names = _normalize_names(expected)
    if isinstance(answer, pd.Series) and pd.api.types.is_numeric_dtype(answer):
        # In a boolean mask or a filtered column, the names are in the index.
        nonzero_labels = answer.index[answer != 0]
        if answer.dtype == bool or _normalize_names(nonzero_labels) == expected_names:
            answer = nonzero_labels
    items_by_name = {_normalize_name(item): item for item in answer}
    if any(isinstance(item, set | frozenset) for item in items_by_name.values()):
        return (
            "That is a list of groups, and this needs the names. Take one group out, as with [0]."
        )
    unexpected_items = [item for name, item in items_by_name.items() if name not in expected_names]
    if unexpected_items:
        return f"{min(map(str, unexpected_items))} does not belong."
    if not items_by_name and expected_names:
        return "That is empty, and the answer is not."
    if len(items_by_name) != len(expected_names):
        return "All of those belong, but there are more."
    return None


def _compare_groups(answer: Any, expected: list[set[Any]]) -> str | None:
    if isinstance(answer, Mapping) and all(map(_is_collection, answer.values())):
        answer = answer.values()
    elif isinstance(answer, Mapping | pd.Series):
        labels = dict(answer.items())
        answer = [
            [actor for actor in labels if labels[actor] == label] for label in set(labels.values())
        ]
    groups = list(answer)
    submitted_count = len(groups)
    if not all(map(_is_collection, groups)):
        return "Give a list of groups, such as [{1, 2}, {3, 4}]."
    if min(map(len, expected)) > 1:  # Singleton groups are optional if `expected` has none.
        groups = [group for group in map(list, groups) if len(group) > 1]
    actual_groups = set(map(_normalize_names, groups))
    expected_groups = set(map(_normalize_names, expected))
    if len(groups) != len(expected_groups):
        count_error = _describe_count_error(len(groups), len(expected_groups))
        note = "" if len(groups) == submitted_count else " Groups of one are not counted."
        return f"You have {len(groups)}, which is {count_error} groups.{note}"
    if actual_groups != expected_groups:
        return f"Right so far: {len(actual_groups & expected_groups)} of your groups."
    return None


def _compare_mappings(answer: Any, expected: dict[Any, Any], precision: Precision) -> str | None:
    if isinstance(answer, pd.DataFrame):
        return 'That is a whole table. Pick one column out, as with ["name of the column"].'
    if not isinstance(answer, Mapping | pd.Series):
        if all(isinstance(item, tuple) and len(item) == 2 for item in answer):
            return _compare_mappings(dict(answer), expected, precision)
        return "Give a value for each name, in a dict or a column of a table."
    actual = {_normalize_name(key): value for key, value in answer.items()}
    expected_keys = _normalize_names(expected)
    unexpected_keys = [
        key for key, _ in answer.items() if _normalize_name(key) not in expected_keys
    ]
    missing_keys = [key for key in expected if _normalize_name(key) not in actual]
    messages = [f"{key} does not belong." for key in unexpected_keys[:1]]
    messages += [f"There is no entry for {key}." for key in missing_keys[:1]]
    if messages:
        return " ".join(messages)
    for key, expected_value in expected.items():
        if mismatch := describe_mismatch(actual[_normalize_name(key)], expected_value, precision):
            return f"Look at the entry for {key}. {mismatch}"
    return None
