"""Conversion of every form of the `groups` argument to one integer label per actor."""

import reprlib
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.errors import NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import Actor, Network
from netlab.network.join import ValuesByActor, join_by_actor, make_no_match_error, reject_mask

type Groups = str | Mapping[Any, Any] | pd.Series | Iterable[Collection[Actor]]

NO_GROUP = -1
MULTIPLE_GROUPS = -2


class Grouping(NamedTuple):
    """Each actor's integer group label, and each label's name."""

    labels: np.ndarray
    names: list[Any]

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.names))


def as_grouping(
    network: Network, groups: Groups, *, partial: bool = False, name: str = "groups"
) -> Grouping:
    """Join `groups` to the actors by name. Names that are not in the network are ignored.

    Each actor must be in one group. With `partial`, the others get `NO_GROUP` or `MULTIPLE_GROUPS`.
    `name` is the parameter, for error messages.
    """
    if partial and not isinstance(groups, pd.Series) and getattr(groups, "outside", None):
        groups = groups.groups  # type: ignore[union-attr]  # A Partition's outsiders are in no group.
    if isinstance(groups, Iterable) and not isinstance(groups, str | Mapping | pd.Series):
        groups = _convert_pairs_to_mapping(network, list(groups))
    if isinstance(groups, str):
        grouping = _build_grouping_from_labels(network.get_attribute(groups), name)
    elif isinstance(groups, Mapping | pd.Series) and not all(
        _is_set(value) for _, value in groups.items()
    ):
        labels = join_by_actor(name, groups, network.actors)
        grouping = _build_grouping_from_labels(labels, name, _get_declared_levels(groups))
    elif isinstance(groups, Iterable):
        sets = groups if isinstance(groups, Mapping | pd.Series) else dict(enumerate(groups))
        grouping = _build_grouping_from_sets(network, sets, name)
    else:
        raise _make_groups_type_error(groups, name)
    if not partial:
        for label, description in [(NO_GROUP, "no group"), (MULTIPLE_GROUPS, "several groups")]:
            invalid_actors = network.get_actor_names(np.flatnonzero(grouping.labels == label))
            if invalid_actors:
                raise NetlabError(
                    f"`{name}` must assign each actor to exactly one group, but "
                    f"{format_list(invalid_actors)} {'is' if len(invalid_actors) == 1 else 'are'} "
                    f"in {description}. Correct those entries."
                )
    return grouping


def make_level_key(level: Any) -> Any:
    """Return a sort key that orders a factor's levels as R does in an English locale.

    Text is compared by its letters, then by accents, then with lower case before upper case.
    """
    if not isinstance(level, str):
        return level
    decomposed = unicodedata.normalize("NFKD", level.casefold())
    letters = "".join(char for char in decomposed if not unicodedata.combining(char))
    return letters, decomposed, level.swapcase()


def compute_block_sums(
    matrix: sparse.csr_array, labels: np.ndarray, group_count: int
) -> sparse.csr_array:
    """Sum `matrix` by sender's and receiver's group."""
    entries = matrix.tocoo()
    return sparse.csr_array(
        (entries.data, (labels[entries.row], labels[entries.col])), (group_count, group_count)
    )


def compute_block_totals(
    network: Network, grouping: Grouping, within: Grouping | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each block's total tie value and its count of observed, possible ordered pairs.

    With `within`, a pair is possible only inside one of its groups.
    """
    group_count = len(grouping.names)
    within_labels = np.zeros(len(network), int) if within is None else within.labels

    def cross_tabulate(is_counted: np.ndarray) -> sparse.csr_array:
        shape = within_labels.max(initial=0) + 1, group_count
        return sparse.csr_array((is_counted.astype(int), (within_labels, grouping.labels)), shape)

    if network.modes is None:
        sizes = cross_tabulate(np.ones(len(network)))
        dyad_counts = (sizes.T @ sizes).toarray() - np.diag(grouping.sizes)
    else:
        one_way_counts = cross_tabulate(network.modes == 0).T @ cross_tabulate(network.modes == 1)
        dyad_counts = (one_way_counts + one_way_counts.T).toarray()
    missing_counts = compute_block_sums(network.missing_mask, grouping.labels, group_count)
    totals = compute_block_sums(network.ties, grouping.labels, group_count)
    return totals.toarray(), dyad_counts - missing_counts.toarray()


def compute_block_means(sums: np.ndarray, dyad_counts: np.ndarray) -> np.ndarray:
    """Return each block's mean, or NaN if it has no dyads, like a singleton's diagonal block."""
    return sums / np.where(dyad_counts > 0, dyad_counts, np.nan)


def count_sizes_by_mode(modes: np.ndarray, labels: np.ndarray, group_count: int) -> np.ndarray:
    """Return each group's member count in each mode, with shape (2, group_count)."""
    counts = np.bincount(modes * group_count + labels, minlength=2 * group_count)
    return counts.reshape(2, group_count)


def as_limited_grouping(network: Network, groups: Groups) -> Grouping:
    """Call `as_grouping`, and check the size limit of a group-by-group table."""
    grouping = as_grouping(network, groups)
    check_limit(Operation.GROUP_TABLE, Quantity.GROUPS, len(grouping.names))
    return grouping


def _convert_pairs_to_mapping(network: Network, items: list[Any]) -> Any:
    """Read `G.nodes(data="sex")` as actors with labels, and not as groups of two."""
    if items and all(isinstance(item, tuple) and len(item) == 2 for item in items):
        label_by_actor = dict(items)
        if len(network) > 1 and all(actor in label_by_actor for actor in network.actors):
            return label_by_actor
    return items


def _is_set(value: Any) -> bool:
    return isinstance(value, set | frozenset | list | range)


def _make_groups_type_error(value: Any, parameter: str) -> NetlabError:
    return NetlabError(
        f"`{parameter}` must be an attribute name, a mapping or Series from actor to group, or a "
        f"list of sets, got {reprlib.repr(value)}. For a list of labels, use "
        "dict(zip(actors, labels))."
    )


def _get_declared_levels(groups: ValuesByActor) -> pd.Index | None:
    """Return a Categorical's levels, unless their order is only pandas' case-sensitive default."""
    dtype = groups.dtype if isinstance(groups, pd.Series) else None
    if not isinstance(dtype, pd.CategoricalDtype):
        return None
    is_default_order = not dtype.ordered and dtype.categories.is_monotonic_increasing
    return None if is_default_order else dtype.categories


def _build_grouping_from_labels(
    labels: list[Any], parameter: str, categories: pd.Index | None = None
) -> Grouping:
    try:
        codes, unique_labels = pd.factorize(np.fromiter(labels, dtype=object, count=len(labels)))
    except TypeError:
        raise _make_groups_type_error(labels, parameter) from None
    order = list(range(len(unique_labels)))
    with suppress(TypeError):  # Labels of mixed types stay in order of appearance.
        keys = (
            map(make_level_key, unique_labels)
            if categories is None
            else categories.get_indexer(unique_labels)
        )
        order = sorted(order, key=list(keys).__getitem__)
    rank = np.append(np.argsort(order), NO_GROUP).astype(int)
    return Grouping(rank[codes], [unique_labels[index] for index in order])


def _build_grouping_from_sets(
    network: Network, sets: Mapping[Any, Any] | pd.Series, parameter: str
) -> Grouping:
    members: list[Actor] = []
    for _, group in sets.items():
        if isinstance(group, str) or not isinstance(group, Collection):
            raise _make_groups_type_error([value for _, value in sets.items()], parameter)
        reject_mask(parameter, group, network.actors)
        members.extend(group)
    if len(network) and members and not any(actor in network.actor_indices for actor in members):
        raise make_no_match_error(parameter, members, network.actors)
    labels = np.full(len(network), NO_GROUP)
    names: list[Any] = []
    for name, group in sets.items():
        indices = [
            network.actor_indices[actor] for actor in set(group) if actor in network.actor_indices
        ]
        if indices:
            labels[indices] = np.where(labels[indices] == NO_GROUP, len(names), MULTIPLE_GROUPS)
            names.append(name)
    return Grouping(labels, names)
