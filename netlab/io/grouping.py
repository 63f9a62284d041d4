"""`read(within=)`: actor names that are qualified by their group, as in "7a/12"."""

from dataclasses import replace
from typing import Any

import pandas as pd

from netlab.errors import format_list
from netlab.io.errors import make_parse_error
from netlab.io.options import OptionSuggestion, as_name, parse_missing_code
from netlab.network.core import WITHIN_ATTRIBUTE, Network
from netlab.network.within import declare_groups


def qualify_name(group: str, name: str) -> str:
    return f"{group}/{name}"


def qualify_names(groups: pd.Series, names: pd.Series) -> pd.Series:
    """Qualify each name by the group on its line. Both series are indexed by line number."""
    qualified = list(map(qualify_name, groups.loc[names.index], names, strict=True))
    return pd.Series(qualified, names.index, dtype=object)


def make_group_attributes(attribute: str, group: str | int) -> dict[str, Any]:
    return {attribute: group, WITHIN_ATTRIBUTE: attribute}


def get_local_names(network: Network) -> dict[Any, str]:
    """Return each actor's name without its group."""
    attribute = network.within_attribute
    return {
        actor: str(actor).removeprefix(
            qualify_name(data.get(attribute, ""), "") if attribute else ""
        )
        for actor, data in zip(network.actors, network.node_data, strict=True)
    }


def convert_group_labels(network: Network) -> Network:
    """Convert the group labels from text to integers, if that is lossless for all of them."""
    attribute = str(network.within_attribute)
    labels = {label: parse_missing_code(label) for label in network.get_attribute(attribute)}
    if not all(isinstance(label, int) for label in labels.values()):
        return network
    node_data = [{**data, attribute: labels[data[attribute]]} for data in network.node_data]
    return replace(network, node_data=node_data)


def group_by_attribute(source_name: str, network: Network, attribute: Any) -> Network:
    """Apply `within=` if it names an attribute of the actors, and not a column of the ties."""
    if attribute not in network.attribute_names:
        raise make_parse_error(
            source_name,
            None,
            f"`within` must name a column or an attribute, got {attribute!r}. "
            f"The attributes are: {format_list(network.attribute_names) or 'none'}.",
        )
    groups = pd.Series(list(map(as_name, network.get_attribute(attribute))), dtype=object)
    if (groups == "").any():
        actors = format_list(network.get_actor_names(groups.index[groups == ""]))
        message = f"within={attribute!r} requires a group for every actor. Add one for {actors}."
        raise make_parse_error(source_name, None, message)
    labels = pd.factorize(groups)[0]
    senders, receivers = network.ties.nonzero()
    is_crossing = labels[senders] != labels[receivers]
    if is_crossing.any():
        index = is_crossing.argmax()
        dyad = format_list(network.get_actor_names([senders[index], receivers[index]]))
        raise make_parse_error(
            source_name,
            None,
            f"within={attribute!r} allows ties only inside a group, but the tie between {dyad} "
            "joins two groups.",
            OptionSuggestion("If it is one network", {"within": False}),
        )
    qualified_names = network.actors
    if network.within_attribute != attribute:
        qualified_names = tuple(
            qualify_name(group, str(actor).removeprefix(qualify_name(group, "")))
            for group, actor in zip(groups, network.actors, strict=True)
        )
    return declare_groups(replace(network, actors=qualified_names), attribute)
