"""Sets of actors: `Partition` puts each actor in one group, `Cover` in any number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import Actor, make_actor_index
from netlab.network.join import mark_actor_index
from netlab.results.display import (
    MAX_DISPLAY_ROWS,
    Details,
    Printable,
    Report,
    format_count,
    format_names,
    format_value,
    is_scalar,
)


@dataclass(frozen=True, eq=False, repr=False)
class _ActorSets(Printable, Sequence[frozenset[Actor]]):
    actors: tuple[Actor, ...]
    member_indices: tuple[tuple[int, ...], ...]  # Indices into `actors`, by group.
    method: str
    details: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "details", Details(self.details))

    @cached_property
    def _sets(self) -> list[frozenset[Actor]]:
        return [frozenset(map(self.actors.__getitem__, group)) for group in self.member_indices]

    def __getitem__(self, index: Any) -> Any:
        return self._sets[index]

    def __iter__(self) -> Iterator[frozenset[Actor]]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self.member_indices)

    def __eq__(self, other: object) -> bool:
        """Compare the groups, ignoring their order."""
        if not isinstance(other, Sequence) or not all(
            isinstance(group, Iterable) for group in other
        ):
            return NotImplemented
        return len(self) == len(other) and set(self) == set(map(frozenset, other))

    def __hash__(self) -> int:
        return hash(frozenset(self))

    @property
    def sizes(self) -> list[int]:
        return [len(group) for group in self.member_indices]

    def build_full_report(self) -> Report:
        report = self.build_report()
        groups = self.member_indices[: len(report.table)]
        members = [
            format_names([self.actors[index] for index in group], len(group)) for group in groups
        ]
        return report._replace(table=report.table.assign(members=members))

    def _build_group_report(self, group_count: int, notes: list[str]) -> Report:
        """Build a report of the first `group_count` sets."""
        displayed_groups = self.member_indices[: min(group_count, MAX_DISPLAY_ROWS)]
        members = [
            format_names([self.actors[index] for index in group]) for group in displayed_groups
        ]
        table = pd.DataFrame({"size": self.sizes[:group_count]}).rename_axis("group")
        table["members"] = pd.Series(members, dtype=object)
        detail_notes = [
            f"{name.replace('_', ' ')}: {format_value(value)}"
            for name, value in self.details.items()
            if is_scalar(value) and name != "ties"
        ]
        if "ties" in self.details:
            detail_notes.append(
                f"tie values {'used' if self.details['ties'] == 'values' else 'not used'}"
            )
        heading = f"{self.method}: {format_count(group_count, 'group')}"
        return Report(heading, table, notes + (["; ".join(detail_notes)] if detail_notes else []))


@dataclass(frozen=True, eq=False, repr=False)
class Partition(_ActorSets):
    """Groups that hold every actor once: a sequence of frozensets, in order of first member.

    `score` is the method's criterion, `optimal` is True only when no partition can score better,
    `tree` is the hierarchy behind the groups, and `details` holds method-specific results.

    If k groups were requested of a disconnected network, `outside` lists the actors in none of them.
    Each isolate or small component is then a separate set, after the k groups.

    A local search also records its best run: each actor's group at each iteration in `history`, and
    the criterion in `scores`. `details` lists both too.
    """

    score: float | None = None
    optimal: bool = False
    tree: Any = None  # A Dendrogram or None. Importing that class here would create a cycle.
    outside: tuple[Actor, ...] = ()
    history: pd.DataFrame | None = None
    scores: pd.Series | None = None

    def __post_init__(self) -> None:
        search_trace = (
            {} if self.history is None else {"history": self.history, "scores": self.scores}
        )
        object.__setattr__(self, "details", Details({**self.details, **search_trace}))

    @classmethod
    def from_labels(
        cls,
        actors: Sequence[Actor],
        labels: Any,
        method: str,
        *,
        keep_order: bool = False,
        grouped_indices: np.ndarray | None = None,
        **fields: Any,
    ) -> Partition:
        """Build a partition from one label per actor. Actors not in `grouped_indices` are `outside`.

        Groups are renumbered by first member, unless `keep_order`.
        """
        groups: dict[Any, list[int]] = {}
        for index, label in enumerate(np.asarray(labels).tolist()):
            groups.setdefault(label, []).append(index)
        order = sorted(groups) if keep_order else list(groups)
        if grouped_indices is not None:
            outside = np.isin(np.arange(len(actors)), grouped_indices, invert=True)
            order.sort(key=lambda label: outside[groups[label][0]])
            fields["outside"] = tuple(actors[index] for index in np.flatnonzero(outside).tolist())
        return cls(tuple(actors), tuple(tuple(groups[label]) for label in order), method, **fields)

    @property
    def codes(self) -> np.ndarray:
        """Each actor's group number, in the order of `actors`."""
        labels = np.empty(len(self.actors), dtype=np.int64)
        members = [index for group in self.member_indices for index in group]
        labels[members] = np.repeat(np.arange(len(self)), self.sizes)
        return labels

    @property
    def labels(self) -> pd.Series:
        """Each actor's group number, by name."""
        return mark_actor_index(
            pd.Series(self.codes, index=make_actor_index(self.actors), name="group")
        )

    @property
    def groups(self) -> list[frozenset[Actor]]:
        """The sets, excluding those of the actors in `outside`."""
        outside = set(self.outside)
        return [group for group in self if group.isdisjoint(outside)]

    def to_frame(self) -> pd.DataFrame:
        """A row for each actor, with its `group`."""
        return self.labels.rename_axis("actor").to_frame()

    def build_report(self) -> Report:
        notes = []
        if self.outside:
            notes.append(f"Outside the groups, with no tie to them: {format_names(self.outside)}")
        if self.score is not None:
            notes.append(
                f"Score {format_value(self.score)}{' (proven best)' if self.optimal else ''}"
            )
        return self._build_group_report(len(self.groups), notes)


@dataclass(frozen=True, eq=False, repr=False)
class Cover(_ActorSets):
    """Groups that may overlap or omit actors: a sequence of frozensets, largest first."""

    @classmethod
    def from_indices(
        cls, actors: Sequence[Actor], groups: Iterable[Iterable[int]], method: str, **details: Any
    ) -> Cover:
        """Build a cover from each group's indices into `actors`."""
        sorted_groups = sorted(map(tuple, map(sorted, groups)))
        sorted_groups.sort(key=len, reverse=True)
        return cls(tuple(actors), tuple(sorted_groups), method, details)

    @property
    def membership(self) -> pd.DataFrame:
        """Actors by groups, with 1 where the actor belongs."""
        cell_count = len(self.actors) * len(self)
        check_limit(Operation.MEMBERSHIP_TABLE, Quantity.CELLS, cell_count)
        table = pd.DataFrame(self.incidence().toarray(), index=make_actor_index(self.actors))
        return mark_actor_index(table.rename_axis(columns="group"))

    def incidence(self) -> sparse.csc_array:
        """`membership` as a sparse array."""
        members = np.array(
            [index for group in self.member_indices for index in group], dtype=np.int64
        )
        columns = np.ones_like(members), members, np.cumsum([0, *self.sizes])
        return sparse.csc_array(columns, shape=(len(self.actors), len(self)))

    @property
    def left_out(self) -> list[Actor]:
        """The actors who are in no group."""
        grouped_indices = {index for group in self.member_indices for index in group}
        return [actor for index, actor in enumerate(self.actors) if index not in grouped_indices]

    def to_frame(self) -> pd.DataFrame:
        """A row for each actor and a column for each group, as `membership`."""
        return self.membership.rename_axis("actor")

    def build_report(self) -> Report:
        notes = [f"In no group: {format_names(self.left_out)}"] if self.left_out else []
        return self._build_group_report(len(self), notes)
