"""The columns of an edge list that change what a tie means: its direction, group and relation."""

import re

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.options import OptionSuggestion
from netlab.io.tabular.column_roles import (
    RELATION_COLUMN_NAMES,
    VALUE_COLUMN_NAMES,
    get_column_index,
    is_group_column,
    suggest_within,
)
from netlab.io.tabular.table import TIMESTAMP_PATTERN, Table, normalize_label

# Internal columns. They start with a space, so they cannot collide with a normalised column name.
SENDER = " sender"
RECEIVER = " receiver"
IS_UNDIRECTED = " undirected"

NON_WEIGHT_COLUMN_PATTERN = re.compile(
    r"^(x|unnamed \d+|width|opacity|colou?r|label .*|(start|end) time)$|(edge|node|tie|uu)id$"
    r"|\b(id|key|index|label|year|month|date|timestamp)$"
)
# By column name, whether each cell denotes an undirected tie. Gephi has Type, and Kumu Direction.
DIRECTION_COLUMNS = {
    "type": {"directed": False, "undirected": True},
    "direction": {"directed": False, "undirected": True, "mutual": True},
    "directed": {"true": False, "yes": False, "1": False, "false": True, "no": True, "0": True},
}
NETWORK_CANVAS_COLUMN = "networkcanvasegouuid"  # Network Canvas' ties are undirected.
MAX_INFERRED_RELATIONS = 50


def get_data_columns(rows: pd.DataFrame) -> list[str]:
    """Return the column names, without the internal ones."""
    return [name for name in rows if not str(name).startswith(" ")]


def get_original_name(table: Table, label: str) -> str:
    """Return the header's spelling of the normalised column name `label`."""
    return next((name for name in table.header_row if normalize_label(name) == label), label)


def get_value_label(table: Table) -> str | None:
    """Return the normalised name of the column that `value=` selects."""
    column = table.options.value_column
    if column is None or column is False:
        return None
    return normalize_label(table.header_row[get_column_index(table, column)])


def find_numeric_columns(table: Table, rows: pd.DataFrame) -> list[str]:
    """Return the columns that could contain tie values."""
    return [
        name
        for name in get_data_columns(rows)
        if not (NON_WEIGHT_COLUMN_PATTERN.search(name) or is_group_column(name))
        and table.is_numeric_column(rows[name])
    ]


def parse_direction_column(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Replace a column that states the ties' direction by the boolean column `IS_UNDIRECTED`."""
    directed = table.options.directed
    for name, meanings in DIRECTION_COLUMNS.items():
        cells = [cell for cell in rows[name].unique() if cell] if name in rows else []
        if not cells or name == get_value_label(table):
            continue
        if unknown_cells := [cell for cell in cells if cell.lower() not in meanings]:
            if name == "type" or directed is not None:  # A column Type may name relations.
                continue
            raise table.make_ambiguity_error(
                (rows[name] == unknown_cells[0]).idxmax(),
                f"column {get_original_name(table, name)!r} may give each tie's direction, but it "
                f"contains {format_list(unknown_cells)}, not {format_list(meanings)}. No option "
                "reverses some of the rows: for that, swap their two names in the file.",
                OptionSuggestion("If each tie runs from sender to receiver", {"directed": True}),
                OptionSuggestion("If the ties are undirected", {"directed": False}),
            )
        undirected_cells = [cell for cell in cells if meanings[cell.lower()]]
        # A blank is undirected in Gephi's mixed networks, and directed in Kumu's.
        is_undirected: pd.Series | bool = bool(undirected_cells) and not directed
        if 0 < len(undirected_cells) < len(cells):
            is_undirected = rows[name].isin(undirected_cells + [""] * (name == "type"))
        return rows.drop(columns=name).assign(**{IS_UNDIRECTED: is_undirected})
    if directed is None and NETWORK_CANVAS_COLUMN in map(normalize_label, table.header_row):
        return rows.assign(**{IS_UNDIRECTED: True})
    return rows


def extract_group_attributes(
    table: Table, rows: pd.DataFrame, actor_count: int
) -> dict[str, np.ndarray]:
    """Return each actor's value in each column of groups. Raise if an actor has several."""
    options = table.options
    endpoints = rows[[SENDER, RECEIVER]].to_numpy().ravel()
    is_actor = endpoints >= 0
    attributes = {}
    for label in filter(is_group_column, get_data_columns(rows)):
        if label == get_value_label(table):
            continue
        groups = rows[label].to_numpy().repeat(2)[is_actor]
        actor_groups = np.full(actor_count, "", dtype=object)
        actor_groups[endpoints[is_actor]] = groups
        if (actor_groups[endpoints[is_actor]] == groups).all():
            attributes[label] = actor_groups
            continue
        name = get_original_name(table, label)
        message = (
            f"some names occur with several values of column {name!r}, so they could be "
            "different actors in separate networks."
        )
        if options.within is None:
            one_network = OptionSuggestion("If it is one network", {"within": False})
            raise table.make_ambiguity_error(None, message, suggest_within(name), one_network)
        if options.within is not False and options.relation is not False:
            raise table.make_ambiguity_error(
                None,
                f"{message} `within` takes one column, so in that case combine {name!r} and "
                f"{options.within!r} into one.",
                OptionSuggestion("If they are the same actors", {"relation": False}),
            )
    return attributes


def find_relation_columns(table: Table, rows: pd.DataFrame) -> list[str]:
    """Return the columns that are named as relations, or that distinguish the rows of one pair."""
    options = table.options
    if options.relation is False:
        return []
    value_label = get_value_label(table)
    labels = [label for label in get_data_columns(rows) if label != value_label]
    named = [label for label in labels if label in RELATION_COLUMN_NAMES]
    candidates = [
        label
        for label in labels
        if label not in [*named, *VALUE_COLUMN_NAMES] and not is_group_column(label)
    ]
    if options.repeats or not candidates:
        return named
    if not value_label and set(VALUE_COLUMN_NAMES).isdisjoint(labels):
        value_candidates = find_numeric_columns(table, rows[candidates])
        candidates = [label for label in candidates if label not in value_candidates]
    key = [SENDER, RECEIVER, *named]
    duplicates = rows[rows.duplicated(key, keep=False).to_numpy() & (rows[RECEIVER] >= 0)]
    pair_count = len(duplicates.drop_duplicates(key))
    for label in candidates if pair_count else ():
        levels = rows[label].unique()
        if (
            len(levels) <= min(MAX_INFERRED_RELATIONS, len(rows) / 2)
            and all(levels)
            and not any(map(TIMESTAMP_PATTERN.fullmatch, levels))
            and len(duplicates.drop_duplicates([*key, label])) > pair_count
        ):
            return [*named, label]
    return named


def suggest_pooling(table: Table, relation_columns: list[str]) -> list[OptionSuggestion]:
    """Return the interpretations in which `relation_columns` do not define relations."""
    names = [get_original_name(table, label) for label in relation_columns]
    suggestions = [
        suggest_within(name)
        for name in names
        if normalize_label(name) not in RELATION_COLUMN_NAMES and table.options.within is None
    ]
    meaning = f"To pool the rows, whatever their {format_list(names)}"
    return [*suggestions, OptionSuggestion(meaning, {"relation": False})] if names else []
