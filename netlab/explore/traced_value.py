"""Values paired with the expression that computes them. One call yields both, so they agree."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import netlab
from netlab.errors import get_notebook_shell

MODULES_BY_ALIAS = {"nl": netlab, "nl.plot": netlab.plot, "nx": nx, "np": np, "pd": pd}


@dataclass(frozen=True, eq=False)
class TracedValue:
    """A `value`, and the Python expression `source` that evaluates to it."""

    source: str
    value: Any

    def call_method(self, name: str, *args: Any, **kwargs: Any) -> TracedValue:
        return _invoke_traced(f"{self.source}.{name}", getattr(self.value, name), args, kwargs)

    def get_attribute(self, name: str) -> TracedValue:
        return TracedValue(f"{self.source}.{name}", getattr(self.value, name))

    def __getitem__(self, key: Any) -> TracedValue:
        return TracedValue(f"{self.source}[{format_source(key)}]", self.value[_unwrap_values(key)])


def trace_call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> TracedValue:
    """Call a public function of netlab, networkx, numpy or pandas, a built-in, or a method.

    Each argument is a literal or a TracedValue, or a list, tuple or dict of those.
    """
    name = function.__name__
    if args and getattr(type(_unwrap_values(args[0])), name, None) is function:
        return args[0].call_method(name, *args[1:], **kwargs)
    for alias, module in MODULES_BY_ALIAS.items():
        if getattr(module, name, None) is function:
            return _invoke_traced(f"{alias}.{name}", function, args, kwargs)
    return _invoke_traced(name, function, args, kwargs)


def trace_expression(source: str) -> TracedValue:
    """Evaluate a numpy or pandas expression. `source` goes to `eval`, so it must hold no user input."""
    return TracedValue(source, eval(source, dict(MODULES_BY_ALIAS)))


def trace_variable(value: Any, default_name: str) -> TracedValue:
    """Pair `value` with its variable name in the first stack frame outside `netlab.explore`.

    `default_name` is used if no variable there refers to `value`, and preferred if several do.
    """
    if isinstance(value, str | None):
        return TracedValue(repr(value), value)
    frame = inspect.currentframe()
    while (
        frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("netlab.explore.")
    ):
        frame = frame.f_back
    namespace = {**frame.f_globals, **frame.f_locals} if frame else {}
    names = [name for name, bound in namespace.items() if bound is value and name[0].isalpha()]
    return TracedValue(default_name if default_name in names or not names else names[0], value)


def format_source(value: Any) -> str:
    """Return a Python expression for `value`, which may contain TracedValues."""
    if isinstance(value, TracedValue):
        return value.source
    if isinstance(value, Mapping):
        items = (f"{format_source(key)}: {format_source(item)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(format_source, value))}{',' if len(value) == 1 else ''})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _unwrap_values(argument: Any) -> Any:
    """Replace each TracedValue in `argument` by its value, recursively."""
    if isinstance(argument, TracedValue):
        return argument.value
    if isinstance(argument, dict):
        return {key: _unwrap_values(item) for key, item in argument.items()}
    if type(argument) in (list, tuple):
        return type(argument)(map(_unwrap_values, argument))
    return argument


def _invoke_traced(
    name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> TracedValue:
    argument_sources = [format_source(argument) for argument in args]
    argument_sources += [f"{key}={format_source(argument)}" for key, argument in kwargs.items()]
    result = function(*_unwrap_values(args), **_unwrap_values(kwargs))
    return TracedValue(f"{name}({', '.join(argument_sources)})", result)


def include_dragged_positions(
    layout: TracedValue, positions: Mapping[Any, Any] | None
) -> TracedValue:
    """Return `layout`, updated with each entry of the scene's `positions` that differs from it."""
    dragged_positions = {
        actor: xy for actor, xy in (positions or {}).items() if xy != layout.value[actor]
    }
    if not dragged_positions:
        return layout
    return TracedValue(
        f"{layout.source} | {format_source(dragged_positions)}", layout.value | dragged_positions
    )


def prepend_imports(source: str) -> str:
    """Prepend an import for each module alias that `source` uses and the notebook lacks."""
    namespace = getattr(get_notebook_shell(), "user_ns", MODULES_BY_ALIAS)
    imports = [
        f"import {MODULES_BY_ALIAS[alias].__name__} as {alias}\n"
        for alias in ("nx", "np", "pd")
        if alias not in namespace and re.search(rf"\b{alias}\.", source)
    ]
    return "".join(imports) + source
