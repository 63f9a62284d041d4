"""Apply `missing=`, `rename=`, `separator=` and `value=` where the format's parser has not."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.errors import format_list
from netlab.io.errors import make_ambiguity_error
from netlab.io.grouping import get_local_names, make_group_attributes
from netlab.io.network_builder import ParsedRelation, from_entries, mark_nonrespondents, to_entries
from netlab.io.options import STRUCTURAL_ONE, STRUCTURAL_ZERO, OptionSuggestion, ReadOptions
from netlab.io.tokenizer import is_number
from netlab.network.core import Network

BLOCK_ATTRIBUTE = "group"  # For the groups that structural zeros separate.


def recode_relation(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> ParsedRelation:
    if options.rename is not None and (relation.table is None or relation.structure == "matrix"):
        network = _map_actors(relation.network, lambda name: [options.apply_rename(name)])
        relation = replace(relation, network=network)
    if options.separator and relation.table is None:
        separator = str(options.separator)
        network = _map_actors(relation.network, lambda name: name.split(separator))
        relation = replace(relation, network=network)
    if options.missing_codes and relation.table is None:
        relation = _map_values(relation, dict.fromkeys(options.missing_codes, np.nan))
    if options.missing_codes and relation.structure == "list":
        relation = _drop_coded_actors(relation, options.missing_codes)
    if options.missing_codes and has_rsiena_codes(relation, {STRUCTURAL_ZERO, STRUCTURAL_ONE}):
        relation = _apply_structural_codes(source_name, relation, options)
    if options.value_map and (relation.table is None or options.maps_only_structural_codes):
        relation = _map_values(relation, options.value_map)
    return relation


def pool_groups(relation: ParsedRelation) -> ParsedRelation:
    """Merge the actors who have the same name in different groups, for the checks of names."""
    network = relation.network
    local_names = get_local_names(network)
    return replace(
        relation,
        network=_map_actors(network, lambda name: [local_names[name]]),
        respondents={
            local_names[name] for name in relation.respondents or () if name in local_names
        },
    )


def _map_actors(network: Network, get_new_names: Callable[[str], list[str]]) -> Network:
    """Replace each actor by zero or more actors. Merged ties take the maximum value."""
    attributes: dict[str, dict[str, Any]] = {}
    index_name_pairs = []
    for index, (actor, data) in enumerate(zip(network.actors, network.node_data, strict=True)):
        for name in filter(None, map(str.strip, get_new_names(str(actor)))):
            attributes[name] = {**data, **attributes.get(name, {})}
            index_name_pairs.append((index, name))
    new_names = pd.DataFrame(index_name_pairs, columns=["old", "name"]).set_index("old")["name"]
    new_indices = pd.Series(pd.factorize(new_names)[0], new_names.index, name="new")
    entries = to_entries(network)
    for endpoint in "ij":
        entries = entries.join(new_indices, on=endpoint, how="inner").drop(columns=endpoint)
        entries = entries.rename(columns={"new": endpoint})
    entries = entries.groupby(["i", "j"], as_index=False).max()
    return from_entries(entries, list(attributes), network.directed, list(attributes.values()))


def _map_values(relation: ParsedRelation, new_values: dict[str, float]) -> ParsedRelation:
    network = relation.network
    entries = to_entries(network)
    numbers = {float(text): value for text, value in new_values.items() if is_number(text)}
    is_mapped = entries["value"].isin(list(numbers))
    entries["value"] = entries["value"].mask(is_mapped, entries["value"].map(numbers))
    network = from_entries(entries, network.actors, network.directed, network.node_data)
    return replace(relation, network=network)


def has_rsiena_codes(relation: ParsedRelation, codes: set[int]) -> bool:
    """Whether `relation` has a layout of RSiena's, and is binary except for some of `codes`."""
    if relation.structure != "matrix" and not relation.has_rsiena_layout:
        return False
    values = set(np.unique(relation.network.ties.data).tolist()) - {1}
    return bool(values) and values <= codes


def _apply_structural_codes(
    source_name: str, relation: ParsedRelation, options: ReadOptions
) -> ParsedRelation:
    """Convert structural zeros to absent actors and separate groups. Raise for any that remain."""
    if options.value_map.get(str(STRUCTURAL_ZERO), 0) or not options.maps_only_structural_codes:
        return relation
    network = relation.network
    notes = list(relation.notes)
    is_impossible = network.ties == STRUCTURAL_ZERO
    is_absent = is_impossible.sum(axis=0) + is_impossible.sum(axis=1) == 2 * (len(network) - 1)
    if is_absent.any():
        absent = format_list(network.get_actor_names(np.flatnonzero(is_absent)))
        notes.append(f"Absent, since all their pairs are structural zeros: {absent}.")
        network = network.extract_subnetwork(np.flatnonzero(~is_absent))
    loops = np.where(network.loops == STRUCTURAL_ZERO, 0, network.loops)
    network = _separate_blocks(replace(network, loops=loops))
    if network.within_attribute:
        notes.append(f"Structural zeros separate the networks in {network.within_attribute!r}.")
    remaining = {STRUCTURAL_ZERO, STRUCTURAL_ONE}.intersection(network.ties.data.tolist())
    if any(f"{code:g}" not in options.value_map for code in remaining):
        raise make_ambiguity_error(
            source_name,
            None,
            f"{format_list(sorted(map(int, remaining)))} could be RSiena's code for a structurally "
            "fixed tie. netlab represents structural zeros only for an absent actor or between "
            "separate groups, so no option keeps these pairs fixed in a model.",
            OptionSuggestion(
                "To read them as an observed 0 and 1, which a model lets change",
                {"value": {STRUCTURAL_ZERO: 0, STRUCTURAL_ONE: 1}},
            ),
            OptionSuggestion(
                "If they are tie values",
                {"value": {STRUCTURAL_ZERO: STRUCTURAL_ZERO, STRUCTURAL_ONE: STRUCTURAL_ONE}},
            ),
        )
    return replace(relation, network=network, notes=notes)


def _separate_blocks(network: Network) -> Network:
    """Declare groups if the structural zeros are exactly the pairs between some blocks of actors."""
    is_impossible = network.ties == STRUCTURAL_ZERO
    if is_impossible.nnz < len(network) or network.within_attribute:
        return network
    is_possible = ~is_impossible.toarray()
    labels = pd.factorize(is_possible.argmax(axis=1))[0]
    if not np.array_equal(is_possible, labels[:, None] == labels):
        return network
    node_data = [
        {**data, **make_group_attributes(BLOCK_ATTRIBUTE, label + 1)}
        for data, label in zip(network.node_data, labels.tolist(), strict=True)
    ]
    ties = sparse.csr_array(network.ties - network.ties.multiply(is_impossible))
    return replace(network, ties=ties, node_data=node_data)


def _drop_coded_actors(relation: ParsedRelation, missing_codes: list[str]) -> ParsedRelation:
    """Remove actors named by a missing code. Senders with only such ties become non-respondents."""
    network = relation.network
    candidates = (
        network.actors
        if network.two_mode or (relation.table is None and not network.directed)
        else relation.nonrespondents
    )
    local_names = get_local_names(network)
    names = local_names.values()
    coded_names = set(missing_codes).intersection(local_names[actor] for actor in candidates)
    if network.valued or network.missing_mask.nnz:
        # A code for tie values may also be a valid id, so keep those within the range of ids.
        other_names = (name for name in names if name not in coded_names)
        max_id = max((int(name) for name in other_names if name.isdecimal()), default=-1)
        coded_names = {
            name for name in coded_names if not name.isdecimal() or int(name) > max_id + 1
        }
    if not coded_names:
        return relation
    is_code = np.array([name in coded_names for name in names])
    retained = np.flatnonzero(~is_code)
    weights = abs(network.ties)
    has_only_codes = (weights @ is_code > 0) & (weights @ ~is_code == 0)
    nonrespondents = np.flatnonzero(has_only_codes[retained])
    return replace(
        relation, network=mark_nonrespondents(network.extract_subnetwork(retained), nonrespondents)
    )
