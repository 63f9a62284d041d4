"""`Dendrogram`: the merge tree of a hierarchical clustering."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netlab.network.core import Actor
from netlab.network.disconnected import ComponentStructure
from netlab.numerics.arrays import make_indicator_matrix
from netlab.numerics.shortest_paths import label_components
from netlab.results.display import Printable, Report, format_count, format_names
from netlab.results.groups import Partition
from netlab.validation import validate_integer

MAX_REPORTED_MERGES = 6
MAX_REPORTED_MEMBERS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Dendrogram(Printable):
    """The merge tree of a hierarchical clustering of `actors`.

    `linkage` is a scipy linkage matrix: row r holds the two clusters that merge into cluster n + r,
    the height and the new cluster's size. Clusters 0 to n − 1 are the actors. `components` records
    the connected components, if there are several.
    """

    actors: tuple[Actor, ...]
    linkage: np.ndarray
    method: str
    height_label: str = "distance at merge"
    components: ComponentStructure | None = None

    def __post_init__(self) -> None:
        linkage = np.array(self.linkage, dtype=float).reshape(-1, 4)
        linkage.flags.writeable = False
        object.__setattr__(self, "linkage", linkage)

    def cut(self, k: int) -> Partition:
        """Cut the tree into `k` groups, by undoing the last k − 1 merges.

        In a disconnected network, isolates and small components do not count towards `k`. They
        follow the groups, one set per component, and the result's `outside` lists their actors.
        """
        actor_count = len(self.actors)
        k = validate_integer("k", k, min(actor_count, 1), actor_count)
        if self.components is None:
            return Partition.from_labels(
                self.actors, self.compute_cut_labels(k), self.method, tree=self
            )
        grouped_indices = self.components.select_grouped_actors(
            k, lambda indices: self.compute_cut_labels(k, indices)
        )
        labels = self.components.complete_labels(
            grouped_indices, self.compute_cut_labels(k, grouped_indices)
        )
        return Partition.from_labels(
            self.actors, labels, self.method, grouped_indices=grouped_indices, tree=self
        )

    def compute_cut_labels(self, k: int, indices: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return a label for each actor in `indices`, after undoing their last k − 1 merges."""
        actor_count = len(self.actors)
        children = self.linkage[:, :2].astype(int)
        is_selected = np.zeros(actor_count, dtype=bool)
        is_selected[indices] = True
        selected_merges = np.arange(len(children))
        if not is_selected.all():
            contains_selected = is_selected.tolist()
            for left, right in children.tolist():
                contains_selected.append(contains_selected[left] or contains_selected[right])
            selected_merges = np.flatnonzero(np.array(contains_selected)[children].all(axis=1))
        # Counting merges, not heights, gives k groups even if heights are tied or not monotonic.
        retained_merges = np.delete(
            np.arange(len(children)), selected_merges[len(selected_merges) - k + 1 :]
        )
        links = make_indicator_matrix(
            children[retained_merges].ravel(),
            np.repeat(actor_count + retained_merges, 2),
            actor_count + len(children),
        )
        return label_components(links)[:actor_count][indices]

    def reindex(self, actors: Sequence[Actor], indices: np.ndarray) -> Dendrogram:
        """Return the same tree over `actors`, in which this tree's actors are at `indices`."""
        cluster_indices = np.concatenate([indices, len(indices) + np.arange(len(self.linkage))])
        merges = np.sort(cluster_indices[self.linkage[:, :2].astype(int)], axis=1)
        return replace(self, actors=tuple(actors), linkage=np.hstack([merges, self.linkage[:, 2:]]))

    def leaves(self, cluster: int | None = None) -> list[int]:
        """Return the indices of the actors in `cluster` (default: the root), from left to right."""
        actor_count = len(self.actors)
        stack = [2 * actor_count - 2 if cluster is None else cluster] if actor_count else []
        min_leaf = list(range(actor_count))  # Subtrees are ordered by their smallest leaf.
        children = self.linkage[:, :2].astype(int).tolist()
        for left, right in children:
            min_leaf.append(min(min_leaf[left], min_leaf[right]))
        leaf_indices = []
        while stack:
            node = stack.pop()
            if node < actor_count:
                leaf_indices.append(node)
            else:
                stack += sorted(
                    children[node - actor_count], key=min_leaf.__getitem__, reverse=True
                )
        return leaf_indices

    def to_frame(self) -> pd.DataFrame:
        """A row for each merge. It `joins` an actor or an earlier merge `with` another."""
        merges = pd.RangeIndex(1, len(self.linkage) + 1, name="merge")
        names = [*self.actors, *map("merge {}".format, merges)]
        left, right, _, sizes = self.linkage.T
        columns = {
            "joins": [names[int(cluster)] for cluster in left],
            "with": [names[int(cluster)] for cluster in right],
            "height": self.linkage[:, 2],
            "size": sizes.astype(int),
        }
        return pd.DataFrame(columns, merges)

    def build_full_report(self) -> Report:
        return Report(self.build_report().heading, self.to_frame())

    def build_report(self) -> Report:
        last_merges = self.linkage[::-1][:MAX_REPORTED_MERGES]
        table = pd.DataFrame(
            {
                "height": last_merges[:, 2],
                "joins": [self._format_members(left) for left in last_merges[:, 0]],
                "with": [self._format_members(right) for right in last_merges[:, 1]],
            },
            index=pd.RangeIndex(1, len(last_merges) + 1, name="groups left"),
        )
        heading = f"{self.method}: a tree of {format_count(len(self.actors), 'actor')}"
        return Report(heading, table, ["The last merges are shown. cut(k) gives k groups."])

    def _format_members(self, cluster: float) -> str:
        return format_names(
            [self.actors[index] for index in sorted(self.leaves(int(cluster)))],
            MAX_REPORTED_MEMBERS,
        )


def make_linkage(
    merges: Sequence[Sequence[int]], actor_count: int, heights: np.ndarray
) -> np.ndarray:
    """Build a scipy linkage matrix from `merges`. Merge r creates cluster `actor_count` + r."""
    sizes = [1] * actor_count
    for left, right in merges:
        sizes.append(sizes[left] + sizes[right])
    linkage = np.column_stack([np.reshape(merges, (-1, 2)), heights, sizes[actor_count:]])
    return linkage.astype(float)
