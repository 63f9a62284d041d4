"""Parser for tables with a row for each tie, dyad or membership."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import parse_records
from netlab.io.grouping import make_group_attributes, qualify_name
from netlab.io.network_builder import (
    ParsedRelation,
    build_from_edge_list,
    make_mode_attributes,
    mark_nonrespondents,
    merge_mode_labels,
)
from netlab.io.options import MISSING_CELL, OptionSuggestion
from netlab.io.tabular.column_roles import (
    RELATION_COLUMN_NAMES,
    VALUE_COLUMN_NAMES,
    ColumnRoles,
    find_group_column,
    get_groups,
    suggest_within,
)
from netlab.io.tabular.edge_columns import (
    IS_UNDIRECTED,
    RECEIVER,
    SENDER,
    extract_group_attributes,
    find_numeric_columns,
    find_relation_columns,
    get_data_columns,
    get_original_name,
    get_value_label,
    parse_direction_column,
    suggest_pooling,
)
from netlab.io.tabular.table import BOOLEAN_STRINGS, TOTAL_LABELS, Table, normalize_label
from netlab.io.typos import validate_spelling
from netlab.results.display import format_count

FALSE_STRINGS = {"0", "0.0", *(text for text, value in BOOLEAN_STRINGS.items() if not value)}
MAX_SUGGESTED_COLUMNS = 4
OUTPUT_COLUMN_NAMES = {"source", "target", "weight", "type", "relation"}  # Those of `write`.


def parse_edge_list(roles: ColumnRoles) -> dict[str, ParsedRelation]:
    """Return the relations in an edge list, a dyad table or a list of memberships."""
    table = roles.table
    options = table.options
    raw_rows = _extract_rows(roles)
    rows = parse_direction_column(table, raw_rows)
    has_type_column = "type" in raw_rows and "type" not in rows
    is_machine_written = has_type_column or bool(table.comments and not table.cells.index[0])
    senders = rows[SENDER]
    nominations = rows[RECEIVER]
    should_validate = options.layout is None and not is_machine_written
    if should_validate:
        table.validate_no_footnote(table.body.iloc[:, [roles.sender, *roles.receivers]])
        if not nominations.iloc[-1].isalpha() and senders.iloc[-1] not in senders.to_numpy()[:-1]:
            table.validate_no_totals(senders.tail(1))
    rows, actors, first_mode_size = _factorize_actors(table, rows, should_validate)
    node_data = make_mode_attributes(first_mode_size, len(actors)) if first_mode_size else None
    partner_counts = np.full(len(actors), len(actors) - 1)
    group_index = find_group_column(table)
    if group_index is not None:
        rows, actors, node_data, partner_counts = _qualify_actors(
            roles, group_index, rows, actors, node_data
        )
    rows, node_data = _move_groups_to_actors(table, rows, len(actors), node_data)
    is_sender = np.bincount(rows[SENDER], minlength=len(actors)) > 0
    respondents = set(actors if first_mode_size else compress(actors, is_sender.tolist()))
    is_dyad_table = options.layout == "dyads" or (
        not first_mode_size and _is_dyad_table(table, rows, partner_counts)
    )
    layout_name = "a dyad table" if is_dyad_table else "an edge list"
    if first_mode_size:
        layout_name = "a list of memberships"
    relation_columns = find_relation_columns(table, rows)
    alternatives = suggest_pooling(table, relation_columns)
    value_columns = _find_relation_value_columns(table, rows, is_dyad_table, relation_columns)
    unused_labels = {"", *get_data_columns(rows)} - {*relation_columns, *value_columns.values()}
    labels = list(map(normalize_label, table.header_row))
    relations = {}
    for name, relation_rows in _split_relations(table, rows, relation_columns, value_columns):
        directed = False if first_mode_size else options.directed
        if IS_UNDIRECTED in relation_rows and directed is None:
            directed = not relation_rows[IS_UNDIRECTED].all()
        tie_rows = relation_rows[relation_rows[RECEIVER] >= 0]  # The others only declare an actor.
        values, value_column = _parse_tie_values(table, tie_rows)
        ties = tie_rows[[SENDER, RECEIVER]].set_axis(["sender", "receiver"], axis=1)
        ties = ties.assign(value=values)
        notes = _describe_duplicates(ties, options.repeats, len(actors))
        if directed and IS_UNDIRECTED in tie_rows:
            ties = _add_reverse_ties(ties, tie_rows[IS_UNDIRECTED].to_numpy())
        network = build_from_edge_list(
            table.name, actors, ties, directed, node_data, options.repeats
        )
        # Rows with the value 0 show that each respondent's non-ties are listed too.
        lists_nonties = (
            not (is_machine_written or first_mode_size or notes or options.layout)
            and 2 * is_sender.sum() > len(actors)
            and (values == 0).any()
        )
        if (is_dyad_table or lists_nonties) and len(ties) >= partner_counts[is_sender].sum():
            nonrespondents = np.flatnonzero([actor not in respondents for actor in actors])
            network = mark_nonrespondents(network, nonrespondents)
        description = f"{layout_name}, {roles.format_columns()}"
        role_options = roles.as_options(is_edge_list=True)
        if value_column:
            description += f", with values in {value_column!r}"
            role_options["value"] = value_column
        omitted_labels = unused_labels - ({value_column} if value_column else set())
        relations[name] = ParsedRelation(
            network,
            description,
            "list",
            declares_direction=directed is not None,
            is_machine_written=is_machine_written,
            table=table,
            roles=role_options,
            respondents=respondents,
            nominations=nominations,
            notes=notes,
            omitted=roles.describe_columns(
                index for index in roles.other_columns if labels[index] in omitted_labels
            ),
            is_netlab_output=has_type_column and OUTPUT_COLUMN_NAMES.issuperset(table.header_row),
            alternatives=alternatives,
            is_grouped=group_index is not None,
            has_rsiena_layout=not table.cells.index[0] and "wave" in labels,
        )
    return relations


def _qualify_actors(
    roles: ColumnRoles,
    group_index: int,
    rows: pd.DataFrame,
    names: list[str],
    mode_data: list[dict[str, Any]] | None,
) -> tuple[pd.DataFrame, list[str], list[dict[str, Any]], np.ndarray]:
    """Make an actor of each pair of a group and a name.

    Return the rows, the actors, their attributes, and each one's number of possible partners.
    """
    table = roles.table
    attribute = table.header_row[group_index]
    if group_index in roles.receivers:
        message = f"`within` and `receiver` must differ, but both select {attribute!r}."
        raise table.make_parse_error(None, message)
    group_codes, groups = pd.factorize(get_groups(table, group_index, rows.index).to_numpy())
    endpoints = rows[[SENDER, RECEIVER]].to_numpy()
    keys = np.where(endpoints < 0, np.nan, group_codes[:, None] * len(names) + endpoints)
    actor_indices, unique_keys = pd.factorize(keys.ravel())
    actor_groups, name_indices = np.divmod(unique_keys.astype(int), len(names))
    actors = []
    node_data = []
    for group, index in zip(groups[actor_groups], name_indices, strict=True):
        actors.append(qualify_name(group, names[index]))
        modes = mode_data[index] if mode_data else {}
        node_data.append(modes | make_group_attributes(attribute, group))
    rows = rows.drop(columns=normalize_label(attribute), errors="ignore")
    rows = rows.assign(**{SENDER: actor_indices[::2], RECEIVER: actor_indices[1::2]})
    return rows, actors, node_data, np.bincount(actor_groups)[actor_groups] - 1


def _move_groups_to_actors(
    table: Table, rows: pd.DataFrame, actor_count: int, node_data: list[dict[str, Any]] | None
) -> tuple[pd.DataFrame, list[dict[str, Any]] | None]:
    """Convert each column of groups, in which every actor has one value, to an attribute."""
    columns = extract_group_attributes(table, rows, actor_count)
    if not columns:
        return rows, node_data
    cells = {get_original_name(table, label): values for label, values in columns.items()}
    records = parse_records(replace(table, frame=None), pd.DataFrame(cells, dtype=object))
    if node_data:
        records = [record | data for record, data in zip(records, node_data, strict=True)]
    return rows.drop(columns=list(columns)), records


def _add_reverse_ties(ties: pd.DataFrame, is_undirected: np.ndarray) -> pd.DataFrame:
    """Represent each undirected tie of a mixed network as two arcs."""
    edges = ties[is_undirected & (ties["sender"] != ties["receiver"]).to_numpy()]
    return pd.concat([ties, edges.rename(columns={"sender": "receiver", "receiver": "sender"})])


def _extract_rows(roles: ColumnRoles) -> pd.DataFrame:
    """Return a row for each nomination, with its line's other cells under normalised names."""
    table = roles.table
    body = table.body
    labels = list(map(normalize_label, table.header_row))
    labelled_indices = [index for index, label in enumerate(labels) if label]
    last_index = max(roles.sender, *roles.receivers, *labelled_indices)
    has_extra_fields = (body.iloc[:, last_index + 1 :] != "").any(axis=1)
    if has_extra_fields.any():
        raise table.make_parse_error(
            has_extra_fields.idxmax(),
            "there are more fields than column names. A name or number that contains "
            f"{table.delimiter!r} needs quotation marks, and each column needs a name.",
        )
    other_indices = [index for index in roles.other_columns if labels[index]]
    rows = body.iloc[:, other_indices].set_axis([labels[index] for index in other_indices], axis=1)
    table.validate_unique_columns(rows.columns, table.cells.index[0])
    senders = body.iloc[:, roles.sender]
    receivers = table.stack_names(body.iloc[:, roles.receivers], senders)
    if len(receivers) > len(rows):
        rows = rows.loc[receivers.index]
        senders = senders.loc[receivers.index]
    rows = rows.assign(
        **{SENDER: table.apply_rename(senders).array, RECEIVER: table.apply_rename(receivers).array}
    )
    # Drop the senders that `rename` removed. A blank in the file is an error, unless it is a code.
    options = table.options
    is_invalid = (senders == "").to_numpy() & (
        "" not in [*options.missing_codes, *options.rename_map]
    )
    rows = rows[is_invalid | (rows[SENDER] != "").to_numpy()]
    if options.missing_codes_by_column:
        rows = rows[rows[SENDER] != MISSING_CELL]
    if len(rows) and _is_total_row(table, rows.iloc[-1]):
        rows = rows.iloc[:-1]
    if not len(rows):
        raise table.make_parse_error(None, "the table has a header, but no ties.")
    is_blank = rows[SENDER] == ""
    if is_blank.any():
        raise table.make_parse_error(
            is_blank.idxmax(),
            "the sender's name is blank.",
            OptionSuggestion("To drop such lines", {"rename": {"": ""}}),
        )
    return rows


def _is_total_row(table: Table, row: pd.Series) -> bool:
    cells = row.drop([SENDER, RECEIVER, *RELATION_COLUMN_NAMES], errors="ignore").astype(object)
    has_number = bool(table.to_numeric(cells).notna().any())
    return row[SENDER].lower() in TOTAL_LABELS and not row[RECEIVER] and has_number


def _factorize_actors(
    table: Table, rows: pd.DataFrame, should_validate: bool
) -> tuple[pd.DataFrame, list[str], int]:
    """Replace names by actor indices, with -1 for a blank.

    Return the rows, the actors, and the size of the first mode (0 if one-mode).
    """
    is_two_mode = table.options.layout == "memberships"
    endpoints = [rows[SENDER], rows[RECEIVER]]
    columns_by_mode = [[column] for column in endpoints] if is_two_mode else [endpoints]
    index_arrays = []
    names_by_mode: list[list[str]] = []
    for columns in columns_by_mode:
        codes, unique_names = pd.factorize(np.column_stack(columns).ravel())
        offset = sum(map(len, names_by_mode))
        is_actor = unique_names != ""
        actor_indices = np.where(is_actor, offset + is_actor.cumsum() - 1, -1)
        index_arrays.append(actor_indices[codes].reshape(len(rows), -1))
        names = unique_names[is_actor].tolist()
        names_by_mode.append(names)
        if should_validate or is_two_mode:
            validate_spelling(table, names, columns)
        elif IS_UNDIRECTED not in rows:
            numeric_names = [name for name in names if name[0].isdecimal() and name[-1].isdecimal()]
            if any(name.endswith(".0") for name in numeric_names):
                validate_spelling(table, numeric_names, columns)
    senders, receivers = np.hstack(index_arrays).T
    actors = merge_mode_labels(*names_by_mode) if is_two_mode else names_by_mode[0]
    first_mode_size = len(names_by_mode[0]) if is_two_mode else 0
    return rows.assign(**{SENDER: senders, RECEIVER: receivers}), actors, first_mode_size


def _is_dyad_table(table: Table, rows: pd.DataFrame, partner_counts: np.ndarray) -> bool:
    """Whether every dyad is listed, with a numeric column that is 0 or false for some."""
    options = table.options
    if (
        options.layout
        or options.repeats
        or options.value_column is not None
        or {*VALUE_COLUMN_NAMES, *RELATION_COLUMN_NAMES} & set(rows)
    ):
        return False
    dyads = rows[(rows[SENDER] != rows[RECEIVER]) & (rows[RECEIVER] >= 0)]
    actor_count = len(partner_counts)
    senders = dyads[SENDER].unique()
    complete_counts = [partner_counts.sum() // 2]
    if 2 * len(senders) > actor_count:
        complete_counts.append(partner_counts[senders].sum())
    if (
        actor_count < 2
        or len(dyads) not in complete_counts
        or dyads.duplicated([SENDER, RECEIVER]).any()
    ):
        return False
    unique_values = {
        name: {cell.lower() for cell in dyads[name].unique()} for name in get_data_columns(dyads)
    }
    false_strings = FALSE_STRINGS | {text for text, value in options.value_map.items() if not value}
    if any(
        values & false_strings and name in find_numeric_columns(table, dyads)
        for name, values in unique_values.items()
    ):
        return actor_count > 2 or len(rows) == actor_count**2
    recognized = {"1", *map(str.lower, table.missing_strings), *BOOLEAN_STRINGS}
    binary_columns = [
        name for name, values in unique_values.items() if len(values) == 2 and values - recognized
    ]
    if actor_count > 2 and binary_columns:
        raise table.make_ambiguity_error(
            None,
            f"every pair is listed, so column {binary_columns[0]!r} may indicate which are ties. "
            "If so, give its answers the values 1 and 0, with value={answer: number}.",
            *(
                OptionSuggestion(f"If {name!r} contains the tie values", {"value": name})
                for name in find_numeric_columns(table, dyads)
            ),
            OptionSuggestion("If every line is a tie", {"value": False}),
        )
    return False


def _find_relation_value_columns(
    table: Table, rows: pd.DataFrame, is_dyad_table: bool, relation_columns: list[str]
) -> dict[str, str]:
    """Return the columns that each contain one relation's values, by relation name."""
    requested = table.options.relation
    if relation_columns:
        return {}
    if requested is not None and normalize_label(str(requested)) in rows:
        return {str(requested): normalize_label(str(requested))}
    if not is_dyad_table:
        return {}
    if labels := find_numeric_columns(table, rows):
        return {label: label for label in labels}
    message = "layout='dyads' requires a numeric column for each relation, but there is none."
    raise table.make_parse_error(None, message)


def _split_relations(
    table: Table, rows: pd.DataFrame, relation_columns: list[str], value_columns: dict[str, str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each relation's name and rows: grouped by a relation column, or one for each column."""
    for name, column in value_columns.items():
        # The row of a self-dyad often contains a placeholder, such as "-" or "x".
        is_placeholder = (rows[SENDER] == rows[RECEIVER]) & table.to_numeric(rows[column]).isna()
        weights = rows[column].mask(is_placeholder, "")
        yield name, rows.drop(columns=get_data_columns(rows)).assign(weight=weights)
    if value_columns:
        return
    if not relation_columns:
        ignored = set(RELATION_COLUMN_NAMES) - {get_value_label(table)}
        yield "", rows.drop(columns=list(ignored), errors="ignore")
        return
    first_column, *other_columns = relation_columns
    names = rows[first_column]
    is_retained = ((rows[RECEIVER] >= 0) | (names != "")).to_numpy()
    if other_columns:
        names = names.str.cat(rows[other_columns], sep=" ")
    rows = rows.drop(columns=relation_columns)
    if not is_retained.any():
        yield "", rows
    for name, group in rows[is_retained].groupby(names.to_numpy()[is_retained], sort=False):
        yield str(name), group


def _parse_tie_values(table: Table, rows: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Return the tie values, and the name of their column ("" if there is none)."""
    value = table.options.value_column
    if column := get_value_label(table):
        if column not in rows:
            message = f"value={value!r} selects a column of names or relations, not of tie values."
            raise table.make_parse_error(None, message)
        return table.parse_values(rows[column]).to_numpy(), column
    candidates = [
        name
        for name in get_data_columns(rows)
        if name in VALUE_COLUMN_NAMES and (rows[name] != "").any()
    ]
    if len(candidates) == 1:
        (column,) = candidates
        values = table.parse_values(rows[column]).to_numpy()
        if value is False:
            return np.sign(abs(values)), ""
        return values, column if column in map(normalize_label, table.header_row) else ""
    if value is None and table.options.value_map:
        answers = table.options.value_map.keys()
        candidates = [
            name
            for name in get_data_columns(rows)
            if not answers.isdisjoint(map(str.casefold, rows[name].unique()))
        ]
        if len(candidates) == 1:
            return table.parse_values(rows[candidates[0]]).to_numpy(), candidates[0]
        if not candidates and len(rows):
            message = f"no column contains the answers in `value`: {format_list(answers)}."
            raise table.make_parse_error(None, message)
    if value is None and table.options.repeats != "count":
        # A covariate such as `rank` or `same_sex` is indistinguishable from tie values.
        _validate_no_value_candidates(table, rows, candidates or find_numeric_columns(table, rows))
    return np.ones(len(rows)), ""


def _validate_no_value_candidates(table: Table, rows: pd.DataFrame, candidates: list[str]) -> None:
    if not candidates:
        return
    suggestions = [
        OptionSuggestion(f"If {name!r} contains the tie values, with 0 for no tie", {"value": name})
        for name in candidates[:MAX_SUGGESTED_COLUMNS]
    ]
    if len(candidates) > 1:
        suggestions.append(OptionSuggestion("If each is a relation", {"layout": "dyads"}))
    if table.options.within is None:
        # The lines of a group are consecutive, so the column changes once for each group.
        suggestions += [
            suggest_within(get_original_name(table, name))
            for name in candidates[:MAX_SUGGESTED_COLUMNS]
            if 1 < rows[name].ne(rows[name].shift()).sum() == rows[name].nunique() <= len(rows) / 2
        ]
    meaning = "If every line is a tie, whatever its numbers"
    suggestions.append(OptionSuggestion(meaning, {"value": False}))
    message = f"{format_list(candidates)} may contain the tie values."
    raise table.make_ambiguity_error(None, message, *suggestions)


def _describe_duplicates(ties: pd.DataFrame, repeats: str | None, actor_count: int) -> list[str]:
    duplicate_count = int((ties["sender"] * actor_count + ties["receiver"]).duplicated().sum())
    if not duplicate_count:
        return []
    if repeats:
        return [f"The rows of each pair are aggregated by {repeats!r}."]
    return [
        f"Ignored {format_count(duplicate_count, 'duplicate row')}; repeats='count' counts them."
    ]
