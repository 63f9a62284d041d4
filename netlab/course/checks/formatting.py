"""Formatting of values and exceptions for feedback messages."""

import inspect
import textwrap
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.results.display import format_count

MAX_ITEMS = 40
MAX_TIES = 15
MAX_TABLE_ROWS = 12
MAX_TABLE_COLUMNS = 12
MAX_ARRAY_ELEMENTS = 150
INDENT = "    "


def format_error(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def format_value(value: Any) -> str:
    """Format `value` as Python source, or as a description if it is a table, matrix or network."""
    if isinstance(value, nx.Graph):
        return _format_network(value)
    if isinstance(value, pd.DataFrame):
        text = value.to_string(max_rows=MAX_TABLE_ROWS, max_cols=MAX_TABLE_COLUMNS)
        return "this table:\n" + textwrap.indent(text, INDENT)
    if isinstance(value, pd.Series):
        return "this column:\n" + textwrap.indent(value.to_string(max_rows=MAX_TABLE_ROWS), INDENT)
    if isinstance(value, np.ndarray) and value.ndim > 1:
        text = np.array2string(value, precision=4, threshold=MAX_ARRAY_ELEMENTS)
        return "this array:\n" + textwrap.indent(text, INDENT)
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return f"np.array({format_value(value.tolist())})"
    if isinstance(value, np.ndarray | np.generic):
        return format_value(value.item())
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, dict):
        entries = [f"{format_value(key)}: {format_value(item)}" for key, item in value.items()]
        return _format_items("{}", entries)
    if isinstance(value, set | frozenset) and value:
        items = sorted(map(format_value, value), key=lambda text: (len(text), text))
        return _format_items("{}", items)
    if isinstance(value, list) or (isinstance(value, tuple) and len(value) != 1):
        brackets = "[]" if isinstance(value, list) else "()"
        return _format_items(brackets, list(map(format_value, value)))
    return getattr(value, "__name__", "") if inspect.isroutine(value) else repr(value)


def _format_items(brackets: str, items: list[str]) -> str:
    suffix = f", and {len(items) - MAX_ITEMS} more" if len(items) > MAX_ITEMS else ""
    return f"{brackets[0]}{', '.join(items[:MAX_ITEMS])}{suffix}{brackets[1]}"


def _format_network(G: nx.Graph) -> str:
    direction = "a directed" if G.is_directed() else "an undirected"
    connector = "→" if G.is_directed() else "–"
    ties = [
        f"{source}{connector}{target}" + ("" if weight == 1 else f" ({format_value(weight)})")
        for source, target, weight in G.edges(data="weight", default=1)
    ]
    counts = f"{format_count(len(G), 'actor')} and {format_count(len(ties), 'tie')}"
    text = f"{direction} network of {counts}"
    if 0 < len(ties) <= MAX_TIES:
        text += f": {', '.join(ties)}"
    isolates = list(nx.isolates(G))
    return f"{text}. Without ties: {format_list(isolates)}." if isolates and ties else f"{text}."
