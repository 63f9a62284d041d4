"""Conversion of a panel's waves to networks, and their division into groups."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import NetlabError, format_list
from netlab.models.formula.covariates import has_actor_names
from netlab.network.core import Actor, Network
from netlab.network.groups import Grouping
from netlab.network.validation import as_network, as_unrestricted_network, build_network
from netlab.network.within import Within, declare_groups, resolve_within, split_by_group
from netlab.network.within_input import NO_ACTOR_LIMIT

RSIENA_TIE_CODES = {6, 9, 10, 11}  # RSiena's files code missing and structural ties with these.

type Waves = tuple[Network, ...]


def has_row_numbers(network: Any) -> bool:
    """Whether this is a DataFrame with pandas' default labels on both axes."""
    return isinstance(network, pd.DataFrame) and all(
        isinstance(axis, pd.RangeIndex) and axis.name is None and axis.start == 0
        for axis in network.axes
    )


def validate_wave_labels(waves: Sequence[Any], networks: Sequence[Network]) -> None:
    """Row numbers identify actors only if every wave has the same rows."""
    if len({frozenset(network.actors) for network in networks}) == 1:
        return
    for number, wave in enumerate(waves, start=1):
        if has_row_numbers(wave):
            raise NetlabError(
                f"Wave {number} is a DataFrame labelled by row numbers (0 to {len(wave) - 1}), and "
                "another wave has different actors, so the waves cannot be matched. Label it with "
                "its list of ids: `wave.set_axis(ids).set_axis(ids, axis=1)`."
            )


def convert_wave(wave: Any, method: str, within: Within = None) -> Network:
    # The actor limit applies to each group. An unlabelled array declares none, so check it early.
    is_one_network = within is None and not has_actor_names(wave)
    limit = method if is_one_network else NO_ACTOR_LIMIT
    network = as_network(wave, method, weight=None, missing=True, grouped=True, limit=limit)
    if not network.directed:
        raise NetlabError(
            f"{method} models each actor's choice of outgoing ties, so every wave must be "
            "directed, but one is undirected or a symmetric matrix. If its ties are reciprocated "
            "choices, use nl.to_graph(G).to_directed()."
        )
    values = set(as_unrestricted_network(wave, NO_ACTOR_LIMIT).ties.data)
    if values > {1} and values <= RSIENA_TIE_CODES | {1}:
        raise NetlabError(
            f"A wave has the tie values {format_list(sorted(map(int, values)))}, which look like "
            "RSiena's codes for missing and structural ties. Set an unknown tie to NaN, and "
            "remove an absent actor from the wave. If the values are tie strengths, use "
            "nl.dichotomize."
        )
    # Copy the attributes, so that later changes to the graph do not alter the fit.
    return replace(network, node_data=[dict(data) for data in network.node_data])


def split_waves(waves: Waves, within: Within, method: str) -> tuple[Waves, dict[Any, Waves]]:
    """Return `waves`, and each group's waves by its name. One network has no groups.

    If `within` overrides the groups that `waves` declare, the declaration is removed, because
    simulated ties may contradict it.
    """
    declared_attribute = next(
        (wave.within_attribute for wave in waves if wave.within_attribute), None
    )
    if within is None:
        within = declared_attribute
    elif declared_attribute and not (isinstance(within, str) and within == declared_attribute):
        waves = tuple(declare_groups(wave, None) for wave in waves)
    if isinstance(within, str):
        _require_constant_membership(waves, within)
        for wave in waves:
            wave.used_attributes.add(within)
    union = _merge_waves(waves)
    grouping = resolve_within(union, within, method)
    if grouping is None:
        return waves, {}
    groups_by_wave = []
    for wave in waves:
        labels = grouping.labels[[union.actor_indices[actor] for actor in wave.actors]]
        groups_by_wave.append(split_by_group(wave, Grouping(labels, grouping.names)))
    return waves, dict(zip(grouping.names, zip(*groups_by_wave, strict=True), strict=True))


def _merge_waves(waves: Waves) -> Network:
    """Return a network with the actors and ties of every wave, and each attribute's first value."""
    node_data: dict[Actor, dict[str, Any]] = {}
    for wave in waves:
        for actor, attributes in zip(wave.actors, wave.node_data, strict=True):
            known_values = {
                name: value for name, value in attributes.items() if not _is_missing(value)
            }
            node_data[actor] = known_values | node_data.get(actor, {})
    actor_indices = {actor: index for index, actor in enumerate(node_data)}
    endpoints = []
    for wave in waves:
        indices = np.array([actor_indices[actor] for actor in wave.actors], dtype=int)
        endpoints.append(indices[np.array(wave.ties.nonzero())])
    senders, receivers = np.hstack(endpoints)
    cells = senders, receivers, np.ones(len(senders))
    return build_network(list(node_data), cells, True, list(node_data.values()))


def _require_constant_membership(waves: Waves, attribute: str) -> None:
    first_groups: dict[Actor, Any] = {}
    for number, wave in enumerate(waves, start=1):
        for actor, attributes in zip(wave.actors, wave.node_data, strict=True):
            group = attributes.get(attribute)
            if _is_missing(group) or not isinstance(group, Hashable):
                continue
            if first_groups.setdefault(actor, group) != group:
                raise NetlabError(
                    f"within={attribute!r} must be the same in every wave, but for the actor "
                    f"{actor!r} it changes from {first_groups[actor]!r} to {group!r} in wave "
                    f"{number}. Give an actor who moves a new id from that wave on, with "
                    "nx.relabel_nodes."
                )


def _is_missing(value: Any) -> bool:
    return pd.isna(value) is True
