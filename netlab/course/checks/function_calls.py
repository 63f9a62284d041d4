"""Calling a student's function, and formatting the call so that the student can reproduce it."""

import ast
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import networkx as nx

from netlab.course.checks.formatting import format_value

MAX_INLINE_ARGUMENT_LENGTH = 60


@dataclass
class CallRecord:
    """One function call, with its result or its exception."""

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    result: Any = None
    error: Exception | None = None

    def format_call(self) -> str:
        arguments = [
            f"{name}={self._format_inline(value) or name}" for name, value in self.arguments.items()
        ]
        if len(arguments) == 1 and not self._format_inline(*self.arguments.values()):
            arguments = list(self.arguments)
        return f"{getattr(self.function, '__name__', 'function')}({', '.join(arguments)})"

    def describe_arguments(self) -> list[str]:
        """Return a description of each argument whose value `format_call` omits."""
        descriptions = (
            f"Here {self._format_inline(value) or name} is {format_value(value)}"
            for name, value in self.arguments.items()
            if self._format_inline(value) != format_value(value)
        )
        return list(dict.fromkeys(descriptions))

    def format_error_location(self) -> str:
        """Quote the innermost line of the traceback that is in the student's cell, or return ""."""
        file_name = getattr(getattr(self.function, "__code__", None), "co_filename", None)
        frames = traceback.extract_tb(self.error.__traceback__) if self.error else []
        lines = [frame.line for frame in frames if frame.filename == file_name and frame.line]
        return f"\nin the line\n    {lines[-1]}" if lines else ""

    def _format_inline(self, value: Any) -> str:
        """Return the formatted `value` if it is short, else its global variable name, else ""."""
        text = format_value(value)
        is_short = len(text) <= MAX_INLINE_ARGUMENT_LENGTH and "\n" not in text
        if is_short and not isinstance(value, nx.Graph):
            return text
        for name, global_value in getattr(self.function, "__globals__", {}).items():
            if global_value is value and not name.startswith("_"):
                return name
        return ""


def call_with_copies(function: Callable[..., Any], arguments: Mapping[str, Any]) -> CallRecord:
    """Call `function` on deep copies of `arguments`, so that a mutation affects no later cell."""
    try:
        return CallRecord(function, arguments, result=function(**deepcopy(dict(arguments))))
    except Exception as error:  # Any exception from the student's code becomes feedback.
        return CallRecord(function, arguments, error=error)


class CallRecorder:
    """A wrapper around `function` that records each call in `calls`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.calls: list[CallRecord] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        parameter_names = inspect.signature(self.function).parameters
        call = CallRecord(self.function, dict(zip(parameter_names, args, strict=False)) | kwargs)
        self.calls.append(call)
        try:
            call.result = self.function(*args, **kwargs)
        except Exception as error:
            call.error = error
            raise
        return call.result


def has_placeholder_in_source(function: Callable[..., Any]) -> bool:
    """Return whether the source of `function` contains `...` outside a subscript."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except OSError, TypeError, SyntaxError:
        return False
    subscripts = [node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)]
    return _count_ellipses(tree) > sum(map(_count_ellipses, subscripts))


def _count_ellipses(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.Constant) and node.value is ... for node in ast.walk(tree))
