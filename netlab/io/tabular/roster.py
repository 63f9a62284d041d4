"""Parser for rosters: a row for each respondent, and columns that contain its nominations."""

from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import parse_records
from netlab.io.grouping import make_group_attributes, qualify_names
from netlab.io.network_builder import ParsedRelation, build_from_edge_list
from netlab.io.options import OptionSuggestion
from netlab.io.tabular.column_roles import (
    WAVE_COLUMN_NAMES,
    ColumnRoles,
    collect_names,
    find_group_column,
    find_restarting_groups,
    get_groups,
    is_group_column,
    suggest_within,
)
from netlab.io.tabular.table import map_unique, normalize_label, strip_float_suffix
from netlab.io.typos import MAX_FUZZY_CANDIDATES, find_close_matches, validate_spelling

# Column stems that do not identify a nomination question.
GENERIC_STEMS = ["q", "v", "x", "var", "item", "question", "rating", "score", "scale"]
MAX_TYPO_QUERIES = 20
MAX_TYPO_NOTES = 3
MAX_RATING = 10
MAX_SELF_NOMINATION_FRACTION = 0.25
MIN_ALIAS_FRACTION = 0.5  # A column that equals the sender column more often is a copy of it.


def parse_roster(roles: ColumnRoles) -> dict[str, ParsedRelation]:
    """Return a relation for each question and wave. The other columns are attributes."""
    table = roles.table
    if table.options.relation is False:
        return _parse_wave(roles._replace(receivers_by_relation={"": roles.receivers}))
    wave_indices = [
        index
        for index in roles.other_columns
        if normalize_label(table.header_row[index]) in WAVE_COLUMN_NAMES
        and index != find_group_column(table)
        and table.body.iloc[:, index].nunique() > 1
    ]
    if not wave_indices or table.body.iloc[:, roles.sender].is_unique:
        return _parse_wave(roles)
    relations = {}
    for wave, rows in table.body.groupby(table.body.iloc[:, wave_indices[0]], sort=False):
        wave_table = table.replace_cells(pd.concat([table.cells.head(1), rows]))
        questions = _parse_wave(roles._replace(table=wave_table))
        for name, relation in questions.items():
            relations[f"{name} {wave}" if len(questions) > 1 else str(wave)] = relation
    return relations


def _parse_wave(roles: ColumnRoles) -> dict[str, ParsedRelation]:
    table = roles.table
    group_index = find_group_column(table)
    body, senders = _select_responses(roles, group_index)
    respondents = set(senders)
    answers = {
        name: _parse_nominations(roles, body, indices, respondents)
        for name, indices in roles.receivers_by_relation.items()
    }
    local_nominations = pd.concat([nominees for nominees, _ in answers.values()])
    names = pd.concat([senders, local_nominations])
    validate_spelling(table, names.unique().tolist(), [senders, local_nominations], respondents)
    if group_index is not None:
        groups = get_groups(table, group_index, body.index)
        names = qualify_names(groups, names)
        senders = qualify_names(groups, senders)
        respondents = set(senders)
        answers = {
            name: (qualify_names(groups, nominees), missing_lines)
            for name, (nominees, missing_lines) in answers.items()
        }
    _validate_duplicate_responses(roles, body, senders)
    names = names.drop_duplicates()
    actors = pd.Index(names, dtype=object)
    sender_indices = pd.Series(actors.get_indexer(pd.Index(senders)), body.index)
    node_data = _parse_attributes(roles, body, sender_indices, len(actors))
    if group_index is not None:
        for data, group in zip(node_data, groups.loc[names.index], strict=True):
            data |= make_group_attributes(table.header_row[group_index], group)
    unsurveyed_indices = np.arange(len(respondents), len(actors))
    typos = find_close_matches(
        actors[len(respondents) :][:MAX_TYPO_QUERIES].tolist(),
        actors[: len(respondents)][:MAX_FUZZY_CANDIDATES].tolist(),
    )
    typo_notes = [
        f"Is {typo!r} a misspelling of {name!r}? If so, use rename=."
        for typo, name in typos.items()
    ][:MAX_TYPO_NOTES]
    unnamed_columns = [index for index in roles.other_columns if not table.header_row[index]]
    relations = {}
    for name, (nominees, missing_lines) in answers.items():
        columns = roles.receivers_by_relation[name]
        endpoints = {
            "sender": sender_indices.loc[nominees.index],
            "receiver": actors.get_indexer(pd.Index(nominees)),
        }
        ties = pd.DataFrame(endpoints).assign(value=1.0)
        network = build_from_edge_list(
            table.name, actors.tolist(), ties, True, node_data, table.options.repeats
        )
        nonrespondents = np.append(
            np.setdiff1d(sender_indices.loc[missing_lines], ties["sender"]), unsurveyed_indices
        )
        notes = []
        if len(nonrespondents):
            notes.append(f"The ties from {format_list(actors[nonrespondents])} are unknown.")
        blank_senders = np.setdiff1d(
            sender_indices[(body.iloc[:, columns] == "").all(axis=1)],
            np.append(nonrespondents, ties["sender"]),
        )
        if len(blank_senders):
            notes.append(
                f"{format_list(actors[blank_senders])} left every nomination blank, which counts "
                "as no ties. missing=[''] counts it as non-response."
            )
        relation_roles = roles._replace(receivers_by_relation={"": columns})
        relations[name] = ParsedRelation(
            network,
            f"a roster, {relation_roles.format_columns()}",
            "roster",
            table=table,
            roles=relation_roles.as_options(),
            respondents=respondents,
            nominations=local_nominations,
            notes=notes + typo_notes,
            omitted=roles.describe_columns(unnamed_columns),
            is_grouped=group_index is not None,
            unobserved_senders=frozenset(actors[nonrespondents]),
        )
    return relations


def _select_responses(
    roles: ColumnRoles, group_index: int | None
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the retained rows, and the respondent of each."""
    table = roles.table
    options = table.options
    body = table.body
    if len(body) and options.layout is None:
        table.validate_no_footnote(body)
    raw_names = body.iloc[:, roles.sender]
    table.validate_no_totals(raw_names.tail(1))
    is_anonymous = (raw_names == "") & (body.iloc[:, roles.receivers] != "").any(axis=1)
    if is_anonymous.any() and "" not in [*options.missing_codes, *options.rename_map]:
        raise table.make_parse_error(
            is_anonymous.idxmax(),
            "the respondent's name is blank.",
            OptionSuggestion("To drop such lines", {"rename": {"": ""}}),
        )
    senders = table.apply_rename(map_unique(raw_names, strip_float_suffix))
    senders = senders[senders != ""]
    is_code = senders.isin(options.missing_codes)
    if is_code.any():
        raise table.make_parse_error(
            is_code.idxmax(),
            f"`missing` contains {senders[is_code].iloc[0]!r}, which is a respondent's name. "
            "Remove it from `missing`, or rename the respondent.",
        )
    if not len(senders):
        raise table.make_parse_error(None, "the table has a header, but no responses.")
    actors = senders
    if group_index is not None:
        actors = qualify_names(get_groups(table, group_index, senders.index), senders)
    if options.repeats in ("first", "last"):
        _validate_duplicate_responses(roles, body.loc[actors.index], actors)
        senders = senders[
            ~actors.duplicated(keep="first" if options.repeats == "first" else "last")
        ]
    return body.loc[senders.index], senders


def _validate_duplicate_responses(
    roles: ColumnRoles, body: pd.DataFrame, actors: pd.Series
) -> None:
    """Raise if the rows of one name differ, unless `repeats` or `within` says what they are."""
    if actors.is_unique:
        return
    table = roles.table
    options = table.options
    columns = [index for index in range(table.column_count) if table.header_row[index]]
    responses = body.iloc[:, [index for index in columns if index != roles.sender]]
    is_conflict = actors.duplicated() & ~pd.concat([actors, responses], axis=1).duplicated()
    if not is_conflict.any():
        return
    candidates = []
    if options.within is None:
        other_columns = roles.other_columns
        indices = find_restarting_groups(body.iloc[:, other_columns], actors)
        candidates = [other_columns[index] for index in indices]
    group_columns = [index for index in candidates if is_group_column(table.header_row[index])]
    has_restarting_ids = bool(group_columns) and actors[is_conflict].nunique() > 1
    if (options.repeats or options.relation is False) and not has_restarting_ids:
        return
    suggestions = [
        suggest_within(roles.get_column_reference(index)) for index in group_columns or candidates
    ]
    if has_restarting_ids:
        suggestions.append(OptionSuggestion("If it is one network", {"within": False}))
    else:
        suggestions += [
            OptionSuggestion("To keep the last response", {"repeats": "last"}),
            OptionSuggestion("To keep the first response", {"repeats": "first"}),
            OptionSuggestion("To keep the nominations of all its rows", {"repeats": "max"}),
        ]
    raise table.make_ambiguity_error(
        is_conflict.idxmax(),
        f"respondent {actors[is_conflict].iloc[0]!r} has a duplicate row with different answers. "
        "If these are two people in one network, give them different names in the file.",
        *suggestions,
    )


def _parse_nominations(
    roles: ColumnRoles, body: pd.DataFrame, column_indices: list[int], respondents: set[str]
) -> tuple[pd.Series, pd.Index]:
    """Return one question's nominees by line number, and the lines that have a missing code."""
    table = roles.table
    columns = body.iloc[:, column_indices]
    known_names = respondents.union(body.iloc[:, roles.sender])
    names = table.apply_rename(
        map_unique(table.stack_names(columns, known_names), strip_float_suffix)
    )
    is_respondent = names.isin(respondents)
    is_code = names.isin(table.missing_strings) & ~is_respondent & (names != "")
    is_zero_padding = (names == "0") & ~is_respondent & (table.options.layout == "roster")
    missing_lines = names.index[is_code].unique()
    if "" in table.options.missing_codes:
        missing_lines = missing_lines.union(body.index[(columns == "").all(axis=1)])
    return names[(names != "") & ~is_code & ~is_zero_padding], missing_lines


def _parse_attributes(
    roles: ColumnRoles, body: pd.DataFrame, sender_indices: pd.Series, actor_count: int
) -> list[dict[str, Any]]:
    table = roles.table
    header = table.header_row
    column_names = [header[index] for index in roles.other_columns]
    records = parse_records(table, body.iloc[:, roles.other_columns].set_axis(column_names, axis=1))
    node_data: list[dict[str, Any]] = [{} for _ in range(actor_count)]
    for index, record in zip(sender_indices, records, strict=True):
        node_data[index] = node_data[index] | record | node_data[index]  # The first row wins.
    return node_data


def validate_detected_roles(roles: ColumnRoles) -> None:
    """Raise if a nomination column may be ratings, or an attribute column may be nominations."""
    table = roles.table
    groups = roles.receivers_by_relation
    nomination_groups = {
        stem: indices
        for stem, indices in groups.items()
        if not _is_rating_scale(roles, stem, indices)
    }
    rating_columns = [
        index for stem in groups if stem not in nomination_groups for index in groups[stem]
    ]
    if rating_columns:
        suggestions = [OptionSuggestion("If they are nominations", roles.as_options())]
        if nomination_groups:
            options = roles._replace(receivers_by_relation=nomination_groups).as_options()
            suggestions.insert(0, OptionSuggestion("If they are ratings", options))
        column_names = format_list(map(roles.get_column_reference, rating_columns))
        message = f"the columns {column_names} could contain ratings or actor ids."
        raise table.make_ambiguity_error(None, message, *suggestions)
    actors = collect_names(table, [roles.sender, *roles.receivers])
    for index in roles.other_columns:
        column = table.body.iloc[:, index]
        names = collect_names(table, [index])
        is_sender_alias = (column == table.body.iloc[:, roles.sender]).mean() > MIN_ALIAS_FRACTION
        if (
            names
            and names <= actors
            and table.to_numeric(column).isna().all()
            and not is_sender_alias
            and index != find_group_column(table)
            and not table.options.layout
        ):
            first_stem = next(iter(groups))
            extended_groups = {**groups, first_stem: sorted([index, *groups[first_stem]])}
            extended_roles = roles._replace(receivers_by_relation=extended_groups)
            raise table.make_ambiguity_error(
                None,
                f"column {table.header_row[index]!r} contains actor names, so it could be a "
                "nomination or an attribute.",
                OptionSuggestion("If it is one more nomination", extended_roles.as_options()),
                OptionSuggestion("If it is an attribute", roles.as_options()),
            )


def _is_rating_scale(roles: ColumnRoles, stem: str, column_indices: list[int]) -> bool:
    """Whether numeric columns have a generic name, a small range or many self-nominations."""
    table = roles.table
    body = table.body
    cells = body.iloc[:, column_indices].to_numpy()
    unique_cells = pd.Series(pd.unique(cells.ravel()), dtype=object)
    numbers = table.to_numeric(unique_cells[~unique_cells.isin(table.missing_strings)])
    if numbers.isna().any():
        return False
    self_nomination_count = (cells == body.iloc[:, [roles.sender]].to_numpy()).any(axis=1).sum()
    return bool(
        normalize_label(stem).rstrip("0123456789 ") in GENERIC_STEMS
        or numbers.max() <= min(MAX_RATING, body.iloc[:, roles.sender].nunique() / 2)
        or self_nomination_count > max(1, MAX_SELF_NOMINATION_FRACTION * len(body))
    )
