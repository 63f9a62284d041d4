"""Conversion of a DataFrame to a `Table` of strings, and restoration of its actor ids' types."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.io.errors import make_parse_error
from netlab.io.options import ReadOptions, as_name
from netlab.io.tabular.parsing import build_table, make_empty_error
from netlab.io.tabular.table import Table
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network

DATAFRAME_NAME = "The DataFrame"
SAMPLE_ROWS = 100


def parse_dataframe(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """Convert `frame`, with its column names on line 1. An index of actors becomes a column."""
    check_limit("read", Quantity.CELLS, frame.size)
    if frame.empty:
        raise make_empty_error(DATAFRAME_NAME)
    if _has_actor_index(frame, options):
        index_names = [name or "" for name in frame.index.names]
        frame = pd.concat([frame.index.to_frame().set_axis(index_names, axis=1), frame], axis=1)
    column_names = list(map(as_name, frame.columns))
    unique_cells = list(column_names)
    column_codes = []
    for index, name in enumerate(column_names):
        try:
            codes, values = pd.factorize(frame.iloc[:, index])
        except TypeError:
            message = f"column {name!r} contains lists. Give each item a row with .explode()."
            raise make_parse_error(DATAFRAME_NAME, None, message) from None
        column_codes.append(np.append(index, codes + len(unique_cells) + 1))
        unique_cells.append("")  # For the code -1, a missing value.
        unique_cells += [
            value if isinstance(value, str) else as_name(value) for value in values.tolist()
        ]
    line_numbers = 1 + np.arange(len(frame) + 1)
    table = build_table(
        DATAFRAME_NAME, np.column_stack(column_codes), unique_cells, line_numbers, options
    )
    if options.header is False:
        table = table.replace_cells(table.body)
    return replace(table, frame=frame.set_axis(column_names, axis=1).set_axis(line_numbers[1:]))


def _has_actor_index(frame: pd.DataFrame, options: ReadOptions) -> bool:
    """An unnamed integer index is row numbers, except in a matrix."""
    index = frame.index
    if any(index.names) or not pd.api.types.is_integer_dtype(index):
        return True
    if options.sender is not None or options.layout not in (None, "matrix", "two-mode"):
        return False
    is_square = len(index) == frame.shape[1]
    if is_square and {*map(as_name, index)} == {*map(as_name, frame.columns)}:
        return True
    sample = frame.head(SAMPLE_ROWS)
    is_binary = bool((sample.isin([0, 1]) | sample.isna()).all(axis=None))
    return is_binary and not (is_square and index.equals(pd.RangeIndex(len(index))))


def restore_id_types(network: Network, frame: pd.DataFrame, options: ReadOptions) -> Network:
    """Replace each actor's name by its original value in `frame`, such as 7 for "7"."""
    new_names = options.rename.values() if isinstance(options.rename, Mapping) else ()
    sources: list[Any] = [column for _, column in frame.items()]
    if _has_actor_index(frame, options):
        sources.append(frame.index)
    sources += [frame.columns, pd.Series(list(new_names), dtype=object)]

    def find_actor_ids(source: Any) -> dict[str, Any]:
        values = source.dropna().unique().tolist()
        return {
            name: value for value in values if (name := as_name(value)) in network.actor_indices
        }

    non_string_sources = [source for source in sources if not pd.api.types.is_string_dtype(source)]
    if not any(map(find_actor_ids, non_string_sources)):
        return network
    ids: dict[Any, Any] = {}
    # The column with the most actors takes precedence.
    for source_ids in sorted(map(find_actor_ids, sources), key=len, reverse=True):
        ids = source_ids | ids
    ids = {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in ids.items()
        if not isinstance(value, str)
    }
    names = list(map(str, network.actors))
    # If all ids are integers, also convert those from the attributes or from a split cell.
    if ids and all(type(value) is int for value in ids.values()) and all(map(str.isdecimal, names)):
        ids = {name: int(name) for name in names if str(int(name)) == name}
    return replace(network, actors=tuple(ids.get(name, name) for name in names))
