"""Argument validators, which raise `NetlabError`."""

import math
import reprlib
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from netlab.errors import NetlabError, format_list

MAX_LISTED_CHOICES = 20


def validate_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Raise unless `value` is in `choices`. `name` is the parameter, for the message."""
    if value not in list(choices):
        raise NetlabError(
            f"{name}={value!r} is not a valid option. Choose from "
            f"{format_list(choices, MAX_LISTED_CHOICES)}."
        )


def validate_integer(name: str, value: Any, minimum: int = 1, maximum: float = math.inf) -> int:
    """Return `value` as an int. Raise unless it is an integer from `minimum` to `maximum`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not minimum <= int(value) <= maximum
    ):
        bounds = (
            f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum:,}"
        )
        raise NetlabError(f"{name} must be an integer {bounds}, got {value!r}.")
    return int(value)


def validate_float(
    name: str, value: Any, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return `value` as a float. Raise unless it is finite and from `minimum` to `maximum`."""
    with suppress(OverflowError):  # An integer can be too large for a float.
        if isinstance(value, Real) and math.isfinite(value) and minimum <= float(value) <= maximum:
            return float(value)
    bounds = f" of at least {minimum:g}" if minimum > -math.inf else ""
    bounds = f" from {minimum:g} to {maximum:g}" if maximum < math.inf else bounds
    raise NetlabError(f"{name} must be a number{bounds}, got {value!r}.")


def validate_type(name: str, value: Any, expected_type: Any, description: str) -> None:
    """Raise unless `value` is an instance of `expected_type`, which `description` names."""
    if not isinstance(value, expected_type):
        raise NetlabError(f"{name} must be {description}, got {reprlib.repr(value)}.")
