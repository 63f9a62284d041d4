"""Several networks in one graph: classes, villages or egos, between which no tie is possible."""

from dataclasses import replace
from itertools import pairwise, starmap
from typing import Literal

import numpy as np
from scipy import sparse

from netlab.errors import AmbiguousInputError, NetlabError, format_list
from netlab.network.core import WITHIN_ATTRIBUTE, Network
from netlab.network.groups import NO_GROUP, Grouping, Groups, as_grouping
from netlab.network.union_detection import find_undeclared_union

type Within = Groups | Literal[False] | None


def declare_groups(network: Network, attribute: str | Literal[False] | None) -> Network:
    """Make `attribute` the default of `within`, and remove the unknown pairs between its groups.

    False declares one network, and None removes the declaration.
    """
    marker = {} if attribute is None else {WITHIN_ATTRIBUTE: attribute}
    node_data = [
        {name: value for name, value in data.items() if name != WITHIN_ATTRIBUTE} | marker
        for data in network.node_data
    ]
    if attribute and network.missing_mask.nnz:
        network = restrict_unknown_pairs(network, as_grouping(network, attribute, partial=True))
    return replace(network, node_data=node_data)


def resolve_within(network: Network, within: Within, method: str) -> Grouping | None:
    """Return the groups that ties are restricted to, or None if `network` is one network.

    Without `within`, they are the declared groups. A graph that declares none but looks like a
    union of networks raises an error.
    """
    if within is None and (union := find_undeclared_union(network)):
        raise AmbiguousInputError(
            f"{union.format_evidence()} If those are separate networks, call {method} with "
            f"within={union.attribute!r}. If ties between them were possible, pass within=False."
        )
    return resolve_several_groups(network, within)


def resolve_several_groups(network: Network, within: Within = None) -> Grouping | None:
    """Call `resolve_grouping`, but return None for a single group."""
    grouping = resolve_grouping(network, within)
    return grouping if grouping and len(grouping.names) > 1 else None


def resolve_grouping(network: Network, within: Within = None) -> Grouping | None:
    """Return the groups of `within`, by default the declared ones, or None if there are neither.

    Each actor must be in one group, and no tie may join two groups.
    """
    if isinstance(within, bool | np.bool_):
        if not within:
            return None
        raise NetlabError(
            "`within` must name the groups, as in within='class', or be False for one network, "
            "got within=True."
        )
    if within is not None:
        grouping = as_grouping(network, within, name="within")
        source = f"within={within!r}" if isinstance(within, str) else "`within`"
        remedy = "pass within=False"
    elif (attribute := network.within_attribute) is not None:
        grouping = _build_declared_grouping(network, attribute)
        source = f"`G` declares its groups by {attribute!r}, which"
        remedy = "use G = nl.to_graph(G, within=False)"
    else:
        return None
    senders, receivers = network.ties.nonzero()
    is_crossing = grouping.labels[senders] != grouping.labels[receivers]
    if is_crossing.any():
        index = is_crossing.argmax()
        sender, receiver = network.get_actor_names([senders[index], receivers[index]])
        crossing_count = is_crossing.sum() // (1 if network.directed else 2)
        raise NetlabError(
            f"{source} allows ties only inside a group, but the tie from {sender!r} to "
            f"{receiver!r} joins two groups ({crossing_count:,} in all). Remove such ties or, if "
            f"it is one network, {remedy}."
        )
    return grouping


def reject_declared_groups(network: Network, method: str) -> None:
    """Raise if `network` declares several groups, for a `method` that supports only one."""
    if network.within_attribute is not None and (grouping := resolve_several_groups(network)):
        raise NetlabError(
            f"{method} is defined for one network, but `G` holds {len(grouping.names):,}, by "
            f"{network.within_attribute!r}. Call it on each network of nl.split_network(G)."
        )


def reject_undeclared_union(network: Network, method: str, outcome: object = None) -> None:
    """Raise if `network` looks like a union of networks, for a `method` that has no `within`.

    `outcome` is an attribute whose homophily `method` models, and so is no evidence of a union.
    """
    if union := find_undeclared_union(network, outcome):
        raise AmbiguousInputError(
            f"{method} is defined for one network. {union.format_evidence()} If those are "
            f"separate networks, call it on each of nl.split_network(G, within={union.attribute!r}). "
            "If ties between them were possible, call it on nl.to_graph(G, within=False)."
        )


def restrict_unknown_pairs(network: Network, grouping: Grouping) -> Network:
    """Remove the unknown pairs between groups: those pairs are impossible, and not unobserved."""
    return replace(network, missing_mask=_select_within_entries(network.missing_mask, grouping))


def get_member_indices(grouping: Grouping) -> list[np.ndarray]:
    """Return each group's actor indices, in increasing order."""
    order = np.argsort(grouping.labels, kind="stable")
    return np.split(order, np.cumsum(grouping.sizes))[:-1]


def split_by_group(network: Network, grouping: Grouping) -> list[Network]:
    """Return each group's network, in the order of `grouping.names`, in linear time."""
    order = np.argsort(grouping.labels, kind="stable")
    sorted_network = network.extract_subnetwork(order)
    stops = np.cumsum(grouping.sizes).tolist()
    blocks = starmap(slice, pairwise([0, *stops]))
    return [
        replace(
            sorted_network,
            actors=sorted_network.actors[block],
            ties=sorted_network.ties[block, block],
            loops=sorted_network.loops[block],
            missing_mask=sorted_network.missing_mask[block, block],
            node_data=sorted_network.node_data[block],
        )
        for block in blocks
    ]


def _select_within_entries(matrix: sparse.csr_array, grouping: Grouping) -> sparse.csr_array:
    entries = matrix.tocoo()
    is_within = grouping.labels[entries.row] == grouping.labels[entries.col]
    coordinates = entries.row[is_within], entries.col[is_within]
    return sparse.csr_array((entries.data[is_within], coordinates), shape=matrix.shape)


def _build_declared_grouping(network: Network, attribute: str) -> Grouping:
    """Raise if an edit or a union has left the declaration inconsistent with the attributes."""
    remedy = "G = nl.to_graph(G, within=...), with an attribute's name, or False for one network"
    declarations = network.within_declarations
    if len(attributes := [name for name in declarations if isinstance(name, str)]) > 1:
        raise AmbiguousInputError(
            f"`G` joins graphs that declare their groups by different attributes: "
            f"{format_list(attributes)}. Select one with {remedy}."
        )
    if not any(attribute in data for data in network.node_data):
        raise NetlabError(
            f"`G` declares its groups by the attribute {attribute!r}, but no actor has it. Restore "
            f"it, or replace the declaration with {remedy}."
        )
    grouping = as_grouping(network, attribute, partial=True, name="within")
    if ungrouped_actors := network.get_actor_names(np.flatnonzero(grouping.labels == NO_GROUP)):
        raise NetlabError(
            f"`G` declares its groups by the attribute {attribute!r}, but it is missing for "
            f"{format_list(ungrouped_actors)}. Set it for those actors, which nl.split_network "
            f"also needs, or replace the declaration with {remedy}."
        )
    return grouping
