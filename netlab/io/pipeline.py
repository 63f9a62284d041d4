"""The read pipeline: parse, select, recode and validate relations, then join their attributes."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import (
    IO_DIRECTORY,
    ActorAttributes,
    AttributeTable,
    join_attributes,
    join_group_attributes,
    match_local_names,
    reorder_actors,
    warn_about_case_variants,
)
from netlab.io.errors import make_ambiguity_error, make_parse_error
from netlab.io.format_detection import DataSource, read_attributes, read_source
from netlab.io.grouping import convert_group_labels, group_by_attribute
from netlab.io.network_builder import (
    ParsedRelation,
    apply_direction,
    check_unknown_pair_limit,
    from_entries,
    get_group_labels,
    mark_nonrespondents,
    to_entries,
)
from netlab.io.options import OptionSuggestion, ReadOptions
from netlab.io.recoding import recode_relation
from netlab.io.source import get_source_name, strip_gzip_suffix
from netlab.io.tabular.dataframe import DATAFRAME_NAME, restore_id_types
from netlab.io.tabular.table import HEADER_SEARCH_ROWS, find_columns
from netlab.io.validation import validate_directedness, validate_parsed_relation
from netlab.network.core import Network
from netlab.network.within import declare_groups

MAX_LISTED_RELATIONS = 20
MAX_SUGGESTED_RELATIONS = 6


def load_relations(
    path: DataSource, attributes: Any, options: ReadOptions, single_relation: bool
) -> dict[str, ParsedRelation]:
    """Run the pipeline, and return each relation with its final network."""
    source_name = DATAFRAME_NAME if isinstance(path, pd.DataFrame) else get_source_name(path)
    relations, attribute_sheets = read_source(path, options)
    relations = {
        name or strip_gzip_suffix(source_name).stem: relation
        for name, relation in relations.items()
    }
    relations = _select_relations(source_name, relations, options, single_relation)
    relations = {
        name: recode_relation(source_name, relation, options)
        for name, relation in relations.items()
    }
    for relation in relations.values():
        validate_parsed_relation(source_name, relation, options)
    if options.relation is False and len(relations) > 1:
        relations = {strip_gzip_suffix(source_name).stem: _pool_relations(relations, options)}
    validate_directedness(source_name, relations, options)
    relations = {
        name: _resolve_direction(source_name, relation, options)
        for name, relation in relations.items()
    }
    if not isinstance(attributes, list):
        attributes = [] if attributes is None else [attributes]
    networks, omitted = _join_attribute_tables(
        list(relations.values()), [*attribute_sheets, *attributes], options
    )
    warn_about_case_variants(source_name, networks[0])
    for (name, relation), network in zip(list(relations.items()), networks, strict=True):
        table = relation.table
        indices = sorted(network.actor_indices[actor] for actor in relation.unobserved_senders)
        if relation.is_grouped:
            network = convert_group_labels(network)
        elif options.group_column is not None:
            network = group_by_attribute(source_name, network, options.group_column)
        elif isinstance(path, pd.DataFrame):
            network = restore_id_types(network, path, options)
        if options.within is False:
            network = declare_groups(network, False)
        if indices:
            check_unknown_pair_limit(get_group_labels(network), indices)
        relations[name] = replace(
            relation,
            network=network,
            nonrespondent_indices=indices,
            omitted=[*relation.omitted, *(table.omitted if table else ()), *omitted],
            notes=[*relation.notes, *(table.notes if table else ())],
        )
    _validate_missing_columns(source_name, list(relations.values()), options)
    return relations


def _resolve_direction(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> ParsedRelation:
    network = relation.network
    if relation.unobserved_senders:
        if options.directed in (None, True):
            return relation
        relation = _expand_unobserved_senders(relation)
        network = relation.network
    if relation.declares_direction and options.directed is None:
        return relation
    return replace(relation, network=apply_direction(source_name, network, options.directed))


def _expand_unobserved_senders(relation: ParsedRelation) -> ParsedRelation:
    """Move the unknown pairs of `unobserved_senders` to the network's `missing_mask`."""
    network = relation.network
    indices = np.flatnonzero([actor in relation.unobserved_senders for actor in network.actors])
    return replace(relation, network=mark_nonrespondents(network, indices), unobserved_senders=())


def _pool_relations(relations: dict[str, ParsedRelation], options: ReadOptions) -> ParsedRelation:
    """Return the union. A pair is unknown if that is so in some relation, and it is tied in none."""
    networks = [_expand_unobserved_senders(relation).network for relation in relations.values()]
    node_data: dict[Any, dict[str, Any]] = {}
    for network in networks:
        for actor, data in zip(network.actors, network.node_data, strict=True):
            node_data[actor] = {**node_data.get(actor, {}), **data}
    actors = pd.Index(list(node_data), dtype=object)
    frames = []
    for network in networks:
        indices = actors.get_indexer(pd.Index(network.actors, dtype=object))
        entries = to_entries(network)
        frames.append(entries.assign(i=indices[entries["i"]], j=indices[entries["j"]]))
    values = pd.concat(frames).groupby(["i", "j"])["value"]
    rule = options.repeats or "max"
    pooled = values.agg(rule).where(values.count() > 0).reset_index()
    directed = any(network.directed for network in networks)
    return replace(
        next(iter(relations.values())),
        network=from_entries(pooled, list(actors), directed, list(node_data.values())),
        unobserved_senders=(),
        graph=None,
        notes=[f"The relations {format_list(relations)} are pooled by {rule!r}."],
    )


def _join_attribute_tables(
    relations: list[ParsedRelation], sources: list[Any], options: ReadOptions
) -> tuple[list[Network], list[str]]:
    """Return the networks with their attributes, and the parts of `sources` that are not used."""
    networks = [relation.network for relation in relations]
    # An edge list declares no actors, so the attributes supply its isolates and its actor order.
    is_edge_list = relations[0].structure == "list" and relations[0].table is not None
    within = networks[0].within_attribute if relations[0].is_grouped else None
    # Unless the ties have groups, `within` names an ordinary attribute.
    options = replace(options, within=within or (None if options.within is None else False))
    all_attributes: ActorAttributes = {}
    group_tables = []
    omitted: list[str] = []
    for source in sources:
        actors = list(dict.fromkeys(str(actor) for network in networks for actor in network.actors))
        table_name, attributes = read_attributes(source, actors, options)
        if isinstance(attributes, AttributeTable):
            omitted += attributes.omitted
            if attributes.is_by_group:
                group_tables.append((table_name, attributes))
                continue
        if within:
            attributes = match_local_names(table_name, attributes, networks)
        has_groups = not within or all(within in data for data in attributes.values())
        networks = join_attributes(
            networks, attributes, table_name, options, add_isolates=is_edge_list and has_groups
        )
        all_attributes |= attributes
    for table_name, attributes in group_tables:
        groups = dict.fromkeys(networks[0].get_attribute(str(within)))
        if unlisted := [group for group in groups if group not in attributes]:
            message = f"{table_name} has no row for the groups {format_list(unlisted)}."
            warnings.warn(message, skip_file_prefixes=IO_DIRECTORY)
        if empty_groups := [group for group in attributes if group not in groups]:
            omitted.append(
                f"the groups without actors in {table_name} ({format_list(empty_groups)})"
            )
        networks = [join_group_attributes(network, attributes) for network in networks]
    if is_edge_list and all_attributes:
        networks = [reorder_actors(network, all_attributes) for network in networks]
    return networks, omitted


def _validate_missing_columns(
    source_name: str, relations: list[ParsedRelation], options: ReadOptions
) -> None:
    """Raise if a dict in `missing=` names a column that no table has."""
    if not options.missing_codes_by_column:
        return
    headers = [relation.network.attribute_names for relation in relations]
    for table in (relation.table for relation in relations if relation.table):
        headers += table.cells.head(HEADER_SEARCH_ROWS).to_numpy().tolist()
    for column in options.missing_codes_by_column:
        if not any(find_columns(header, column, is_frame=True) for header in headers):
            message = (
                f"`missing` has codes for {column!r}, but there is no such column. Correct its "
                "name, or pass a list of codes for the ties."
            )
            raise make_parse_error(source_name, None, message)


def _select_relations(
    source_name: str,
    relations: dict[str, ParsedRelation],
    options: ReadOptions,
    single_relation: bool,
) -> dict[str, ParsedRelation]:
    requested = options.relation
    if requested is False:
        return relations
    if requested is not None and str(requested) in relations:
        relation = relations[str(requested)]
        other_names = [name for name in relations if name != str(requested)]
        omitted = [f"relation {format_list(other_names)}"] if other_names else []
        return {str(requested): replace(relation, omitted=[*relation.omitted, *omitted])}
    if requested is None and (len(relations) == 1 or not single_relation):
        return relations
    hint = (
        f"Set relation= to one of {format_list(relations, MAX_LISTED_RELATIONS)}, "
        "or read them all with nl.read_relations."
    )
    suggestions = [
        OptionSuggestion(f"For {name!r}", {"relation": name})
        for name in list(relations)[:MAX_SUGGESTED_RELATIONS]
    ]
    if requested is None:
        suggestions += next(iter(relations.values())).alternatives
        message = f"found {len(relations)} relations. {hint}"
        raise make_ambiguity_error(source_name, None, message, *suggestions)
    message = f"there is no relation {requested!r}. {hint}"
    raise make_parse_error(source_name, None, message, *suggestions)
