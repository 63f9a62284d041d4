"""Heuristic checks, for every format, that a parsed network is the intended one."""

import re
import warnings
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from netlab.errors import format_list
from netlab.io.errors import AmbiguousDataError, make_ambiguity_error
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import (
    STRUCTURAL_ONE,
    STRUCTURAL_ZERO,
    OptionSuggestion,
    ReadOptions,
    as_list,
    parse_missing_code,
)
from netlab.io.recoding import has_rsiena_codes, pool_groups
from netlab.io.tabular.column_roles import (
    find_endpoint_columns,
    find_group_column,
    get_column_index,
)
from netlab.io.tabular.suggestions import has_timestamp_column, suggest_options
from netlab.io.tabular.table import (
    EXCEL_ERRORS,
    NO_ANSWER_PATTERN,
    NOBODY_PATTERN,
    TIMESTAMP_PATTERN,
    is_row_numbers,
    make_name_splitter,
)
from netlab.io.typos import format_typo_questions, make_name_key, suggest_merging

NUMERIC_CODE_PATTERN = re.compile(r"9{1,6}[789]|8{2,4}|7{2,4}")
SEPARATORS = [";", ",", "|", "/", " and ", " & ", "\n", " "]
MIN_UNRECIPROCATED_TIES = 8  # A shorter list is an example that was typed by hand.
RSIENA_MISSING_CODE = 9
# A roster is probably misread if more of its nominations than this match no respondent.
MAX_UNMATCHED_FRACTION = 0.5
MAX_UNMATCHED_NOMINATIONS = 2
# A non-respondent is a probable code if nearly every sender nominates it, and there are few others.
MIN_CODE_NOMINATIONS = 5
MIN_CODE_SENDER_FRACTION = 0.9
MAX_CODE_CANDIDATES = 2
# A number is a probable code if it exceeds the other ids, or the other values, by these factors.
CODE_TO_ID_RATIO = 1.2
CODE_TO_VALUE_RATIO = 9
EXTREME_VALUE_COUNT = 3


def validate_parsed_relation(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> None:
    """Raise at the first failed check, or warn if a program wrote the names or values."""
    name = relation.table.name if relation.table else source_name
    checks = [(_detect_coded_values, relation, relation.is_netlab_output)]
    if relation.structure != "matrix":
        pooled = pool_groups(relation) if relation.is_grouped else relation
        warn_only = relation.is_machine_written
        checks = [
            (_detect_invalid_senders, pooled, warn_only),
            (_detect_multiple_names, pooled, warn_only),
            (_detect_coded_names, pooled, warn_only),
            (_detect_respelled_names, pooled, warn_only),
            (_detect_unmatched_nominations, relation, warn_only),
            *checks,
        ]
    for detect_errors, subject, warn_only in checks:
        for error in detect_errors(name, subject, options):
            if not warn_only:
                raise error
            warnings.warn(f"{error} It is read unchanged.", stacklevel=5)


def _is_missing_code(name: str) -> bool:
    patterns = (NOBODY_PATTERN, NO_ANSWER_PATTERN, NUMERIC_CODE_PATTERN)
    return any(pattern.fullmatch(name) for pattern in patterns) or name in ("NA", *EXCEL_ERRORS)


def _find_line_number(relation: ParsedRelation, name: str) -> int | None:
    nominations = relation.nominations
    line_numbers = [] if nominations is None else nominations.index[nominations == name]
    return int(line_numbers[0]) if len(line_numbers) else None


def _detect_invalid_senders(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect a sender column of timestamps or row numbers, none of which is a receiver."""
    network = relation.network
    table = relation.table
    if options.sender is not None or network.two_mode or (table and table.comments):
        return
    # Fast path: usually some sender is also a receiver, and the names need no scan.
    ties = network.ties
    if not ties.nnz or (network.directed and np.diff(ties.indptr)[ties.indices].any()):
        return
    nonrespondents = set(relation.nonrespondents)
    senders = [str(name) for name in network.actors if name not in nonrespondents]
    receivers = (
        network.get_actor_names(np.unique(ties.indices))
        if relation.nominations is None
        else relation.nominations.unique()
    )
    if len(senders) < 2 or not set(receivers).isdisjoint(senders):
        return
    is_event_log = (
        table
        and not find_endpoint_columns(table.header_row)
        and has_timestamp_column(table.replace_cells(table.body))
    )
    if is_event_log or all(map(TIMESTAMP_PATTERN.fullmatch, senders)):
        content_type = "timestamps"
    elif (
        len(senders) > 2
        and is_row_numbers(senders)
        and not any(str(name).isdecimal() for name in receivers)
    ):
        content_type = "row numbers"
    else:
        return
    message = (
        f"the senders {format_list(senders, 3)} look like {content_type}, "
        "and none of them is a receiver."
    )
    if table is None:  # Only a table has options that select other columns.
        warnings.warn(f"{source_name}: {message}", stacklevel=6)
        return
    suggestions = [
        suggestion
        for suggestion in suggest_options(table)
        if suggestion.options.get("layout") in (None, "memberships")
    ]
    suggestions.append(OptionSuggestion("If they are actors", dict(relation.roles)))
    yield make_ambiguity_error(source_name, None, message, *suggestions)


def _detect_multiple_names(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect a receiver's name that is a delimited list of names."""
    if options.separator is False or relation.network.two_mode:
        return
    # Commas are common in names, so they count only in a roster whose respondents have none.
    respondent_text = "".join(relation.respondents or ())
    candidates = ";|," if relation.structure == "roster" else ";|"
    likely_separators = [separator for separator in candidates if separator not in respondent_text]
    get_splitter = cache(
        lambda separator: make_name_splitter(separator, relation.respondents or ())
    )
    for name in relation.nonrespondents:
        if name.isalnum() or name in options.rename_map:
            continue
        for separator in filter(name.__contains__, SEPARATORS):
            parts = list(filter(None, get_splitter(separator)(name)))
            if parts == [name]:
                continue
            match_count = sum(part in relation.network.actor_indices for part in parts)
            if not (
                match_count == len(parts) > 1
                or (match_count and separator not in " /")
                or (respondent_text and separator in likely_separators)
            ):
                continue
            # A table's line breaks have been normalised to spaces.
            separators = ["\n", " "] if separator == " " and relation.table else [separator]
            suggestions = [
                OptionSuggestion(f"If {text!r} separates the names in a cell", {"separator": text})
                for text in separators
            ]
            no_split = {"rename": {name: name}} if options.separator else {"separator": False}
            yield make_ambiguity_error(
                source_name,
                _find_line_number(relation, name),
                f"{name!r} could be one name, or several names in one cell.",
                *suggestions,
                OptionSuggestion("If it is one actor", no_split),
            )
            return


def _detect_coded_names(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect a non-respondent that matches a common missing code, or that nearly all nominate."""
    network = relation.network
    if options.missing is not None and not options.missing_codes:
        return
    candidates = [
        name
        for name in relation.nonrespondents
        if name in network.actor_indices and name not in options.rename_map
    ]
    if not candidates:
        return
    in_degrees = np.bincount(network.ties.indices, minlength=len(network))
    out_degrees = np.diff(network.ties.indptr)
    numeric_ids = [
        int(name)
        for name in map(str, network.actors)
        if name.isdecimal() and not NUMERIC_CODE_PATTERN.fullmatch(name)
    ]
    max_id = max(numeric_ids, default=0)
    has_numeric_ids = 2 * len(numeric_ids) >= len(network) - 1

    is_roster = relation.structure == "roster"
    respondent_forms = set(map(str.isdecimal, relation.respondents or ()))

    def is_code(name: str) -> bool:
        in_degree = in_degrees[network.actor_indices[name]]
        if name == "0":  # An edge list may number its actors from 0.
            return is_roster or (respondent_forms == {False} and len(numeric_ids) == 1)
        if NUMERIC_CODE_PATTERN.fullmatch(name):
            return int(name) > CODE_TO_ID_RATIO * max_id
        if name == "NA":
            return in_degree > 1 or has_numeric_ids
        is_nominated_by_all = (
            in_degree >= MIN_CODE_NOMINATIONS
            and in_degree >= MIN_CODE_SENDER_FRACTION * (out_degrees > 0).sum()
            and 2 * (out_degrees > 1).sum() > in_degree
        )
        is_survey = len(candidates) <= MAX_CODE_CANDIDATES and not relation.is_machine_written
        # A word among numeric ids, or a number among names.
        has_other_form = is_roster and respondent_forms == {not name.isdecimal()}
        return (
            _is_missing_code(name)
            or (is_survey and has_other_form)
            or bool(is_nominated_by_all and is_survey)
        )

    if codes := list(filter(is_code, candidates)):
        yield make_ambiguity_error(
            source_name,
            _find_line_number(relation, codes[0]),
            f"is {format_list(codes)} an actor, or a missing-value code? It occurs only as a "
            f"receiver{_format_columns(_find_code_columns(relation, 'receiver', codes))}.",
            *_suggest_code_options(relation, options, codes),
        )


def _find_code_columns(relation: ParsedRelation, role: str, codes: list[Any]) -> list[Any]:
    """Return the columns with the `role` "receiver" or "value" that contain any of `codes`."""
    table = relation.table
    if table is None:
        return []
    indices = table.find_columns_containing(codes)
    if columns := as_list(relation.roles.get(role, relation.roles.get("receiver"))):
        role_indices = [get_column_index(table, column) for column in columns]
        indices = [index for index in indices if index in role_indices] or role_indices
    return list(map(table.get_column_reference, indices))


def _format_columns(columns: list[Any]) -> str:
    return f", in column {format_list(columns)}" if columns else ""


def _make_missing_option(
    relation: ParsedRelation, options: ReadOptions, role: str, codes: list[Any]
) -> dict[str, Any]:
    """Return `codes` as a list, or by column if other columns contain them too."""
    columns = _find_code_columns(relation, role, codes)
    is_shared = relation.table and len(relation.table.find_columns_containing(codes)) > len(columns)
    if options.missing_codes_by_column or (is_shared and not options.missing_codes):
        return {"missing": dict.fromkeys(columns, codes)}
    return {"missing": codes}


def _suggest_code_options(
    relation: ParsedRelation, options: ReadOptions, codes: list[str]
) -> Iterator[OptionSuggestion]:
    nobody_codes = [name for name in codes if NOBODY_PATTERN.fullmatch(name) or name == "0"]
    missing_codes = [parse_missing_code(name) for name in codes if name not in nobody_codes]
    if nobody_codes and missing_codes:
        yield OptionSuggestion(
            f"If {format_list(missing_codes)} means no answer and "
            f"{format_list(nobody_codes)} means nobody",
            _make_missing_option(relation, options, "receiver", missing_codes)
            | {"rename": dict.fromkeys(nobody_codes, "")},
        )
    all_codes = list(map(parse_missing_code, codes))
    suggestions = [
        OptionSuggestion(
            f"If {format_list(all_codes)} means no answer",
            _make_missing_option(relation, options, "receiver", all_codes),
        ),
        OptionSuggestion("If it means nobody", {"rename": dict.fromkeys(codes, "")}),
    ]
    yield from suggestions if missing_codes else reversed(suggestions)
    confirmation: dict[str, Any] = (
        {"rename": {name: name for name in codes}} if options.missing else {"missing": []}
    )
    yield OptionSuggestion("If it is an actor", confirmation)
    if "0" in codes and relation.structure == "roster" and options.receiver is None:
        yield OptionSuggestion("If the cells are counts, by event", {"layout": "two-mode"})


def _detect_respelled_names(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect a non-respondent that equals a respondent once normalised, as 8 equals 08."""
    is_roster = relation.structure == "roster"
    if not relation.respondents or (
        not is_roster and (options.layout or relation.is_machine_written)
    ):
        return
    names = [name for name in relation.nonrespondents if name not in options.rename_map]
    if not names:
        return
    respondents = {
        make_name_key(name): name
        for name in sorted(relation.respondents)
        if options.rename_map.get(name) != name
    }
    typos = {
        name: respondents[key] for name in names if (key := make_name_key(name)) in respondents
    }
    # In an edge list, a single pair such as 007 and 7 is two ids.
    if typos and (is_roster or len(typos) > 1 or not min(typos).isdecimal()):
        yield make_ambiguity_error(
            source_name,
            _find_line_number(relation, next(iter(typos))),
            f"some nominees have no row, but resemble a respondent. {format_typo_questions(typos)}",
            *suggest_merging(typos),
        )


def _detect_unmatched_nominations(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect a roster in which most nominations match no respondent."""
    network = relation.network
    table = relation.table
    if relation.structure != "roster" or table is None or options.layout:
        return
    is_unmatched = np.array([actor not in (relation.respondents or ()) for actor in network.actors])
    count = int(is_unmatched[network.ties.indices].sum())
    if count <= max(MAX_UNMATCHED_NOMINATIONS, MAX_UNMATCHED_FRACTION * network.ties.nnz):
        return
    if relation.is_grouped and get_column_index(
        table, relation.roles["sender"]
    ) == find_group_column(table):
        return  # Personal networks, whose alters are not respondents.
    suggestions = [
        suggestion
        for suggestion in suggest_options(table)
        if suggestion.options.get("sender") not in (None, relation.roles["sender"])
    ]
    suggestions.append(OptionSuggestion("If they are non-respondents", {"layout": "roster"}))
    if not isinstance(options.receiver, Mapping):
        memberships = {**relation.roles, "layout": "memberships"}
        suggestions.append(OptionSuggestion("If they are events or groups", memberships))
    if options.within is None:
        meaning = "If each respondent has a separate personal network"
        suggestions.append(
            OptionSuggestion(meaning, {**relation.roles, "within": relation.roles["sender"]})
        )
    yield make_ambiguity_error(
        source_name,
        None,
        f"{count:,} of {network.ties.nnz:,} nominations match no respondent in column "
        f"{relation.roles['sender']!r}: {format_list(relation.nonrespondents, 3)}. If they are "
        "respondents under other names, map them with rename=.",
        *suggestions,
    )


def _detect_coded_values(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> Iterator[AmbiguousDataError]:
    """Detect RSiena's codes, and outlying tie values that match a common missing code."""
    has_no_codes = options.missing is not None and not options.missing_codes
    if has_no_codes or options.repeats in ("count", "sum"):
        return
    values = np.unique(relation.network.ties.data)
    is_confirmed = np.isin(values, list(options.value_map.values()))
    rsiena_codes = {RSIENA_MISSING_CODE, STRUCTURAL_ZERO, STRUCTURAL_ONE}
    if has_rsiena_codes(relation, rsiena_codes) and values[0] == 1 and not is_confirmed[1:].any():
        codes = list(map(int, values[1:]))
        message = (
            f"the values are binary except for {format_list(codes)}, which could be RSiena's codes."
        )
        meaning = "If 9 is no answer, and 10 and 11 are a structural 0 and 1"
        missing_codes = [RSIENA_MISSING_CODE]
    else:
        codes = [code for code in _find_outlying_codes(values) if code not in values[is_confirmed]]
        message = (
            f"the tie value {format_list(codes)} is an outlier, and could be a missing-value code."
        )
        meaning = "If it means no answer"
        missing_codes = codes
    if not codes:
        return
    missing_option: dict[str, Any] = {"missing": missing_codes}
    if options.missing_codes_by_column or "value" in relation.roles:
        missing_option = _make_missing_option(relation, options, "value", missing_codes)
    confirmation: dict[str, Any] = (
        {"value": {code: code for code in codes}} if options.missing else {"missing": []}
    )
    yield make_ambiguity_error(
        source_name,
        None,
        message,
        OptionSuggestion(meaning, missing_option),
        OptionSuggestion(
            "If they are tie values" if len(codes) > 1 else "If it is a tie value", confirmation
        ),
    )


def _find_outlying_codes(values: np.ndarray) -> list[int]:
    """Return the common missing codes that are far from the other sorted, unique `values`."""
    extremes = [*values[:EXTREME_VALUE_COUNT], *values[-EXTREME_VALUE_COUNT:]]
    candidates = [
        value
        for value in sorted({int(value) for value in extremes if value == int(value)})
        if NUMERIC_CODE_PATTERN.fullmatch(str(abs(value))) or value == -9
    ]
    other_values = values[~np.isin(values, candidates)]
    return [
        value
        for value in candidates
        if (value < 0 and (other_values > 0).all())
        or (len(other_values) and CODE_TO_VALUE_RATIO * abs(other_values).max() <= abs(value))
    ]


def validate_directedness(
    source_name: str, relations: dict[str, ParsedRelation], options: ReadOptions
) -> None:
    """Raise for a long edge list with zero reciprocity, which may list undirected ties once."""
    names = [name for name, relation in relations.items() if _has_ambiguous_direction(relation)]
    if not names or options.directed is not None:
        return
    relation = relations[names[0]]
    ties = relation.network.ties
    subject = f"the {ties.nnz:,} ties"
    undirected_options: dict[str, Any] = {"directed": False}
    if len(names) < len(relations):  # directed=False alone would symmetrise the other relations.
        undirected_options = {"relation": names[0]} | undirected_options
        subject = f"the ties of {names[0]!r}"
    suggestions = [
        OptionSuggestion("If the ties are undirected, each listed once", undirected_options),
        OptionSuggestion("If the ties are directed, as in a hierarchy", {"directed": True}),
    ]
    if relation.table and not np.diff(ties.indptr)[ties.indices].any():
        meaning = "If the second column is of events or groups"
        suggestions.insert(0, OptionSuggestion(meaning, {"layout": "memberships"}))
    raise make_ambiguity_error(
        relation.table.name if relation.table else source_name,
        None,
        f"none of {subject} is reciprocated, so the network could be directed or undirected.",
        *suggestions,
    )


def _has_ambiguous_direction(relation: ParsedRelation) -> bool:
    if relation.structure != "list" or relation.declares_direction:
        return False
    if relation.is_machine_written and relation.table is None:  # Its format lists arcs.
        return False
    adjacency = abs(relation.network.ties).sign()
    return adjacency.nnz >= MIN_UNRECIPROCATED_TIES and not adjacency.multiply(adjacency.T).nnz
