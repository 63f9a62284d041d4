"""Actor attributes: type inference from a table's text, and the join to a network by name."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.errors import ParseError, ReadError, make_ambiguity_error, make_parse_error
from netlab.io.grouping import get_local_names, make_group_attributes, qualify_names
from netlab.io.network_builder import from_entries, to_entries
from netlab.io.options import OptionSuggestion, ReadOptions, as_name, parse_missing_code
from netlab.io.tabular.column_roles import (
    find_group_column,
    find_restarting_groups,
    get_groups,
    suggest_within,
)
from netlab.io.tabular.dataframe import parse_dataframe
from netlab.io.tabular.table import (
    ID_COLUMN_NAMES,
    NA_STRINGS,
    TOTAL_LABELS,
    Table,
    is_id_column,
    is_row_numbers,
    normalize_label,
    remove_digit_grouping,
    strip_float_suffix,
)
from netlab.io.typos import find_close_matches, format_typo_questions
from netlab.network.convert import downcast_to_integers
from netlab.network.core import WITHIN_ATTRIBUTE, Network

type ActorAttributes = dict[str, dict[str, Any]]

MAX_LISTED_RENAMES = 12
INTEGER_PATTERN = r"0|-?[1-9][0-9]{0,38}"
MAX_FLOAT_DIGITS = 15
IO_DIRECTORY = (str(Path(__file__).parent),)  # Warnings name the first caller outside it.
SUMMARY_LABELS = [*TOTAL_LABELS, "mean", "average"]


class AttributeTable(dict[str, dict[str, Any]]):
    """Attributes by actor or, if `is_by_group`, by group."""

    is_by_group = False
    omitted: Sequence[str] = ()


def parse_records(table: Table, columns: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a dict for each row, without missing values. Each column gets one inferred type."""
    columns = columns.loc[:, columns.columns != ""]
    table.validate_unique_columns(columns.columns, None)
    records: list[dict[str, Any]] = [{} for _ in range(len(columns))]
    _warn_about_tie_codes(table, columns)
    table = replace(table, options=ReadOptions())  # The other codes are those of the ties.
    for column_name, column in columns.items():
        is_observed = ~column.isin(table.missing_strings)
        cells = column[is_observed]
        numbers = remove_digit_grouping(cells)
        if table.frame is not None and list(table.frame).count(column_name) == 1:
            values = table.frame.loc[cells.index, column_name].tolist()
        elif _has_long_integers(cells):
            values = list(map(int, cells))
        elif np.isfinite(table.to_numeric(numbers)).all() and not cells.str.match(r"0\d").any():
            values = downcast_to_integers(table.parse_values(numbers).to_numpy()).tolist()
        elif cells.str.lower().isin(["true", "false"]).all():
            values = (cells.str.lower() == "true").tolist()
        else:
            values = cells.tolist()
        for row_index, value in zip(np.flatnonzero(is_observed), values, strict=True):
            records[row_index][str(column_name)] = value
    return records


def _warn_about_tie_codes(table: Table, columns: pd.DataFrame) -> None:
    """Warn if an attribute contains a code of a list in `missing=`, which applies only to ties."""
    codes = set(table.options.missing_codes).difference(NA_STRINGS)
    codes_by_column = {
        name: sorted(map(parse_missing_code, codes.intersection(column)), key=str)
        for name, column in columns.items()
        if codes and not codes.isdisjoint(column)
    }
    if codes_by_column:
        warnings.warn(
            f"{table.name}: a list in `missing` applies only to ties, so the attributes "
            f"{format_list(codes_by_column)} are unchanged. To apply it to them, pass a dict of "
            f"every column's codes, which includes {codes_by_column}.",
            skip_file_prefixes=IO_DIRECTORY,
        )


def _has_long_integers(cells: pd.Series) -> bool:
    """Whether `cells` are all integers, and conversion to float could round one."""
    is_long = any(len(cell) > MAX_FLOAT_DIGITS for cell in cells)
    return is_long and bool(cells.str.fullmatch(INTEGER_PATTERN).all())


def parse_attribute_table(table: Table, actors: Iterable[str]) -> AttributeTable:
    """Index the rows by the first column, or by an id column that matches more of `actors`."""
    actor_set = set(actors)
    table = _merge_header_rows(table.drop_title(), actor_set).mask_missing_cells()
    header = table.header_row
    if header[0] in actor_set and normalize_label(header[0]) not in ID_COLUMN_NAMES:
        raise table.make_parse_error(
            table.cells.index[0],
            f"expected a header row, got the actor {header[0]!r}. Add a row of column names.",
        )
    omitted = [f"{part} of {table.name}" for part in table.omitted]
    last_label = next(filter(None, table.cells.iloc[-1]))
    if last_label.lower() in SUMMARY_LABELS and last_label not in actor_set:
        table = table.replace_cells(table.cells.iloc[:-1])
        omitted.append(f"row {last_label!r} of {table.name}")
    body = table.body
    group_index = find_group_column(table)
    groups = None if group_index is None else get_groups(table, group_index, body.index)
    id_index = _find_id_column(table, actor_set, group_index, groups)
    names = body.iloc[:, id_index]
    if (names == "").any():
        message = "each row needs a unique, non-blank name, got ''."
        raise table.make_parse_error((names == "").idxmax(), message)
    if groups is None:
        names = pd.Series(_resolve_names(names, actor_set, table.options), body.index, dtype=object)
    elif id_index == group_index:
        names = groups
    else:
        names = _qualify_ids(table, groups, names)
    other_indices = [index for index in range(len(header)) if index not in (id_index, group_index)]
    columns = body.iloc[:, other_indices].set_axis(
        [header[index] for index in other_indices], axis=1
    )
    omitted += [
        f"column {index} of {table.name}"
        for index in other_indices
        if not header[index] and not is_row_numbers(body.iloc[:, index])
    ]
    names = _select_rows(table, columns, names[names != ""])
    records = parse_records(table, columns.loc[names.index])
    if groups is not None:
        for record, group in zip(records, groups.loc[names.index], strict=True):
            record |= make_group_attributes(str(table.options.within), group)
    attributes = AttributeTable(zip(names, records, strict=True))
    attributes.is_by_group = id_index == group_index
    attributes.omitted = omitted
    return attributes


def _merge_header_rows(table: Table, actors: set[str]) -> Table:
    """Reduce a header of two rows to one, and align that of R's write.table."""
    upper = table.header_row
    cells = table.cells
    if len(cells) > 2 and table.frame is None and _is_second_header_row(table, actors):
        lower = cells.iloc[1].tolist()
        # An upper row with blanks has titles that span columns. Otherwise the lower one has units.
        has_titles = not all(upper) or not is_id_column(upper[0]) and is_id_column(lower[0])
        pairs = zip(lower, upper, strict=True) if has_titles else zip(upper, lower, strict=True)
        cells = cells.iloc[1:].copy()
        cells.iloc[0] = [name or fallback for name, fallback in pairs]
    elif upper[-1] == "" and upper[0] != "":  # R omits the column name of the row names.
        cells = cells.copy()
        cells.iloc[0] = ["", *upper[:-1]]
    return table.replace_cells(cells)


def _is_second_header_row(table: Table, actors: set[str]) -> bool:
    """Whether the second row has no actor, and has an id label or text above every numeric column."""
    row = table.cells.iloc[1]
    if not actors.isdisjoint(row) or table.to_numeric(row).notna().any():
        return False
    if normalize_label(row.iloc[0]) in ID_COLUMN_NAMES and table.cells.iloc[2, 0] != row.iloc[0]:
        return True
    labels = [
        label
        for label, (_, column) in zip(row, table.cells.iloc[2:].items(), strict=True)
        if table.to_numeric(column[~column.isin(NA_STRINGS)]).notna().mean() == 1
    ]
    has_labels = any(label not in NA_STRINGS for label in labels)
    return has_labels and (
        not row.iloc[0] or is_id_column(row.iloc[0]) or not all(table.header_row)
    )


def _qualify_ids(table: Table, groups: pd.Series, ids: pd.Series) -> pd.Series:
    names = table.apply_rename(ids.map(strip_float_suffix))
    return qualify_names(groups, names).where(names != "", "")


def _find_id_column(
    table: Table, actors: set[str], group_index: int | None, groups: pd.Series | None
) -> int:
    """Return the column of the actors' names, which is that of the groups if each has one row."""
    header = table.header_row
    body = table.body
    id_columns = [index for index, name in enumerate(header) if is_id_column(name)]
    if group_index is None or groups is None:
        candidates = [*id_columns, 0]
        if not header[0] and len(header) > 1 and not id_columns:
            candidates = [1, 0] if is_row_numbers(body.iloc[:, 0]) else [0, 1]
        elif len(header) > 1 and not id_columns and not body.iloc[:, 0].is_unique:
            candidates = [1, 0]  # The first column may be groups.
        return max(
            candidates,
            key=lambda index: _count_matches(body.iloc[:, index], actors, table.options),
        )
    if groups.is_unique or len(header) == 1:
        return group_index

    def rank_column(index: int) -> tuple[bool, bool, int]:
        names = _qualify_ids(table, groups, body.iloc[:, index])
        match_count = len(actors.intersection(names))
        is_id = index in id_columns or header[index].lower().endswith("id")
        return bool(match_count) and is_id, bool(match_count) and names.is_unique, match_count

    return max((index for index in range(len(header)) if index != group_index), key=rank_column)


def _select_rows(table: Table, columns: pd.DataFrame, names: pd.Series) -> pd.Series:
    """Return `names` without duplicates. Raise if their rows differ, unless `repeats` selects one."""
    options = table.options
    if names.is_unique:
        return names
    if options.repeats in ("first", "last"):
        return names.drop_duplicates(keep="first" if options.repeats == "first" else "last")
    columns = columns.loc[names.index]
    is_conflict = names.duplicated() & ~pd.concat([names, columns], axis=1).duplicated()
    if not is_conflict.any():
        return names.drop_duplicates()
    message = f"each row needs a unique name, but {names[is_conflict].iloc[0]!r} has several rows."
    group_names = columns.columns[find_restarting_groups(columns, names)]
    suggestions = [
        OptionSuggestion("To keep the first row", {"repeats": "first"}),
        OptionSuggestion("To keep the last row", {"repeats": "last"}),
    ]
    if len(group_names) and names[is_conflict].nunique() > 1:
        message += (
            f" If the ids restart in each {group_names[0]!r}, both this table and that of the ties "
            "need that column, under the same name."
        )
        suggestions = [suggest_within(name) for name in group_names if options.within is None]
    raise table.make_ambiguity_error(is_conflict.idxmax(), message, *suggestions)


def parse_attribute_frame(
    frame: pd.DataFrame, actors: Iterable[str], options: ReadOptions
) -> AttributeTable:
    """Index the rows by `frame.index` or, if that is only row numbers, by an id column."""
    actor_set = set(actors)
    options = options.select_attribute_options()
    if options.group_column is not None and options.group_column in [*frame, *frame.index.names]:
        return parse_attribute_table(parse_dataframe(frame, options), actor_set)
    for column, codes in options.missing_codes_by_column.items():
        if column in frame:
            frame = frame.copy()
            frame[column] = (
                frame[column].astype(object).mask(frame[column].map(as_name).isin(codes))
            )
    if pd.api.types.is_integer_dtype(frame.index) and not frame.index.name and frame.shape[1]:
        id_columns = [name for name in frame if normalize_label(str(name)) in ID_COLUMN_NAMES]
        if id_columns or isinstance(frame.index, pd.RangeIndex):
            column_name = id_columns[0] if id_columns else frame.columns[0]
            names = frame[column_name].map(as_name)
            index_match_count = _count_matches(frame.index.map(str), actor_set, options)
            min_match_count = max(index_match_count, 0 if id_columns else 1)
            if names.is_unique and _count_matches(names, actor_set, options) >= min_match_count:
                frame = frame.set_index(column_name)
    records = [
        {str(name): value for name, value in row.items() if pd.notna(value)}
        for row in frame.to_dict("records")
    ]
    return _index_by_actor(
        "attributes", map(as_name, frame.index), records or [{}] * len(frame), actor_set, options
    )


def _count_matches(names: Iterable[str], actors: set[str], options: ReadOptions) -> int:
    return len(actors.intersection(_resolve_names(names, actors, options)))


def _resolve_names(names: Iterable[str], actors: set[str], options: ReadOptions) -> list[str]:
    """Apply `rename`, and add or remove a spreadsheet's ".0" suffix to match `actors`."""

    def resolve_name(name: str) -> str:
        default = options.apply_rename(strip_float_suffix(name))
        variants = [options.apply_rename(name), default, f"{name}.0"]
        return next((variant for variant in variants if variant in actors), default)

    return list(map(resolve_name, names))


def _index_by_actor(
    source_name: str,
    names: Iterable[str],
    records: list[dict[str, Any]],
    actors: set[str],
    options: ReadOptions,
) -> AttributeTable:
    index = pd.Index(_resolve_names(names, actors, options), dtype=object)
    duplicates = index[index.duplicated() & (index != "")]
    if len(duplicates):
        raise ParseError(
            f"{source_name} lists {format_list(duplicates)} more than once. "
            "Keep one row for each actor."
        )
    return AttributeTable(
        (name, record) for name, record in zip(index, records, strict=True) if name
    )


def match_local_names(
    source_name: str, attributes: ActorAttributes, networks: list[Network]
) -> ActorAttributes:
    """Index by qualified names a table that has no column of groups. The ids must not restart."""
    local_names = get_local_names(networks[0])
    if any(WITHIN_ATTRIBUTE in data for data in attributes.values()):
        return attributes
    if not local_names.keys().isdisjoint(attributes):
        return {name: data for name, data in attributes.items() if name in local_names}
    actors = {name: actor for actor, name in local_names.items()}
    if len(actors) < len(local_names):
        message = (
            f"the table has no column {networks[0].within_attribute!r}, so its ids match actors in "
            "several groups. Add that column, under the same name as in the table of ties."
        )
        raise make_parse_error(source_name, None, message)
    return {actors.get(name, name): data for name, data in attributes.items()}


def join_group_attributes(network: Network, attributes: ActorAttributes) -> Network:
    """Give each actor its group's attributes. A name that actors already have gets a prefix."""
    within = str(network.within_attribute)
    taken_names = set(network.attribute_names) - {within}
    records = {
        group: {
            f"{within}_{name}" if name in taken_names else name: value
            for name, value in record.items()
        }
        for group, record in attributes.items()
    }
    node_data = [{**data, **records.get(data[within], {})} for data in network.node_data]
    return replace(network, node_data=node_data)


def join_attributes(
    networks: list[Network],
    attributes: ActorAttributes,
    source_name: str,
    options: ReadOptions,
    *,
    add_isolates: bool,
) -> list[Network]:
    """Join by actor name. Raise for probable typos, and warn about other unmatched names."""
    actor_modes: dict[Any, Any] = {
        actor: data.get("bipartite")
        for network in networks
        for actor, data in zip(network.actors, network.node_data, strict=True)
    }
    matched_modes = {actor_modes[name] for name in attributes if name in actor_modes}
    matched_modes = matched_modes or set(actor_modes.values())
    missing_names = [
        actor
        for actor, mode in actor_modes.items()
        if actor not in attributes and mode in matched_modes
    ]
    extra_names = [name for name in attributes if name not in actor_modes]
    unconfirmed_names = [name for name in missing_names if name not in options.rename_map]
    typos = find_close_matches(unconfirmed_names, extra_names)
    has_match = len(missing_names) < len(actor_modes)
    if typos or (actor_modes and not has_match):
        raise _make_join_error(source_name, missing_names, extra_names, typos, has_match)
    if missing_names:
        warnings.warn(
            f"{source_name} has no row for {format_list(missing_names)}.",
            skip_file_prefixes=IO_DIRECTORY,
        )
    # In a survey of personal networks, alters without ties are usual.
    if extra_names and not (add_isolates and networks[0].within_attribute):
        outcome = "They are added without ties" if add_isolates else "They are ignored"
        warnings.warn(
            f"{source_name} also lists {format_list(extra_names)}. {outcome}.",
            skip_file_prefixes=IO_DIRECTORY,
        )
    defaults = {"bipartite": min(matched_modes)} if matched_modes in ({0}, {1}) else {}
    attributes = {name: defaults | data for name, data in attributes.items()}
    return [_merge_attributes(network, attributes, add_isolates) for network in networks]


def _make_join_error(
    source_name: str,
    missing_names: list[str],
    extra_names: list[str],
    typos: dict[str, str],
    has_match: bool,
) -> ReadError:
    message = (
        "the actor names do not match the network's. "
        f"Only in the network: {format_list(missing_names)}. "
        f"Only in the attributes: {format_list(extra_names) or 'none'}."
    )
    if not typos:
        return make_parse_error(source_name, None, f"{message} Match them with rename=.")
    suggestions = [OptionSuggestion("If so, to merge them", {"rename": _make_rename_option(typos)})]
    if has_match:
        identity = {name: name for name in typos}
        suggestions.append(OptionSuggestion("If they are different actors", {"rename": identity}))
    message = f"{message} {format_typo_questions(typos)}"
    return make_ambiguity_error(source_name, None, message, *suggestions)


def _merge_attributes(
    network: Network, attributes: Mapping[Any, dict[str, Any]], add_isolates: bool
) -> Network:
    existing = dict(zip(network.actors, network.node_data, strict=True))
    actors = list(existing | dict(attributes)) if add_isolates else list(existing)
    node_data = [{**existing.get(actor, {}), **attributes.get(actor, {})} for actor in actors]
    return from_entries(to_entries(network), actors, network.directed, node_data)


def reorder_actors(network: Network, names: Iterable[str]) -> Network:
    """Sort the actors by mode, then in the order of `names`. Unlisted actors come last."""
    ranks: dict[Any, int] = {name: index for index, name in enumerate(names)}
    order = np.argsort([ranks.get(actor, len(ranks)) for actor in network.actors], kind="stable")
    if (modes := network.declared_modes) is not None:
        order = order[modes[order].argsort(kind="stable")]
    return network.extract_subnetwork(order)


def warn_about_case_variants(source_name: str, network: Network) -> None:
    """Warn about categories such as 7a and 7A, which a model would treat as distinct."""
    for name in network.attribute_names:
        texts = [data[name] for data in network.node_data if isinstance(data.get(name), str)]
        categories = pd.Series(list(dict.fromkeys(texts)), dtype=object)
        if 2 * len(categories) > len(texts):  # Mostly unique values are free text.
            continue
        variants = categories[categories.map(str.casefold).duplicated(keep=False)]
        if len(variants):
            warnings.warn(
                f"{source_name}: the attribute {name!r} has "
                f"{format_list(sorted(variants, key=str.casefold))}, which differ only in case. "
                "They are read as different categories.",
                skip_file_prefixes=IO_DIRECTORY,
            )


class PrefixRemover(NamedTuple):
    """A `rename` function whose repr is its source code."""

    prefix: str

    def __call__(self, name: str) -> str:
        return name.removeprefix(self.prefix)

    def __repr__(self) -> str:
        return f"lambda name: name.removeprefix({self.prefix!r})"


def _make_rename_option(typos: dict[str, str]) -> dict[str, str] | PrefixRemover:
    """Return `typos`, or a function if there are many and all differ by the same prefix."""
    pairs = [sorted(pair, key=len) for pair in typos.items()]
    prefixes = {longer.removesuffix(shorter) for shorter, longer in pairs}
    if len(pairs) > MAX_LISTED_RENAMES and len(prefixes) == 1 and not min(prefixes)[-1].isdecimal():
        return PrefixRemover(min(prefixes))
    return typos
