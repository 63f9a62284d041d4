"""`Network`: the internal representation of a graph, which every method uses."""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.errors import NetlabError, format_list
from netlab.network.missing_cover import find_unknown_cover

if TYPE_CHECKING:
    import igraph

type Actor = Hashable

# Node attributes that record unknown pairs; see `unknown_pairs.py`.
ID_ATTRIBUTE = "netlab_id"
UNKNOWN_ATTRIBUTE = "netlab_unknown"
RECEIVER_ATTRIBUTE = "netlab_named"  # The receiver of one unreciprocated tie.
MISSING_DYAD_ATTRIBUTES = (ID_ATTRIBUTE, UNKNOWN_ATTRIBUTE, RECEIVER_ATTRIBUTE)
# Followed by the network's part of the id. Only the key matters, so the value is None.
SOURCE_ATTRIBUTE_PREFIX = "netlab_source_"
# Its value names the attribute that holds the groups, or is False for one network; see `within.py`.
# As a node attribute, it follows the actors through copies, subgraphs and unions.
WITHIN_ATTRIBUTE = "netlab_within"


def is_source_attribute(name: Any) -> bool:
    return isinstance(name, str) and name.startswith(SOURCE_ATTRIBUTE_PREFIX)


def is_missing_dyad_attribute(name: Any) -> bool:
    return name in MISSING_DYAD_ATTRIBUTES or is_source_attribute(name)


def make_actor_index(names: Iterable[Any]) -> pd.Index:
    """Build an index that preserves each name's type: 1 stays an int beside 2.5, tuples stay tuples."""
    names = list(names)
    is_homogeneous = set(map(type, names)) in ({int}, {str})
    return pd.Index(names, dtype=None if is_homogeneous else object, tupleize_cols=False)


def is_boolean(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


@dataclass(frozen=True, eq=False)
class Network:
    """Actors in a fixed order, and sparse matrices in that order. Rows are senders.

    `ties` holds values, with no diagonal and no stored zeros; the diagonal is in `loops`.
    `missing_mask` holds 1 for each unknown pair. Both are symmetric unless `directed`.
    """

    actors: tuple[Actor, ...]
    ties: sparse.csr_array
    loops: np.ndarray
    missing_mask: sparse.csr_array
    directed: bool
    node_data: Sequence[Mapping[str, Any]]
    used_attributes: set[str] = field(default_factory=set)  # See `use_attribute`.
    omits_unused_attributes: bool = False  # True once it has been pickled.

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the used attributes: the others may identify the actors of a shared fit."""
        stored_names = {*self.used_attributes, "bipartite", WITHIN_ATTRIBUTE, self.within_attribute}
        node_data = [
            {name: value for name, value in attributes.items() if name in stored_names}
            for attributes in self.node_data
        ]
        return vars(self) | {"node_data": node_data, "omits_unused_attributes": True}

    # Without these two, the `copy` module would drop attributes through `__getstate__`.
    def __copy__(self) -> Network:
        return replace(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Network:
        duplicate = object.__new__(Network)
        vars(duplicate).update(copy.deepcopy(vars(self), memo))
        return duplicate

    def __len__(self) -> int:
        return len(self.actors)

    @cached_property
    def index(self) -> pd.Index:
        return make_actor_index(self.actors)

    @cached_property
    def actor_indices(self) -> dict[Actor, int]:
        return {actor: index for index, actor in enumerate(self.actors)}

    @property
    def valued(self) -> bool:
        return bool((self.ties.data != 1).any())

    @property
    def max_abs_weight(self) -> float:
        """The largest absolute value. Searches divide by it, since their precision is fixed."""
        return float(np.abs(self.ties.data).max(initial=0)) or 1.0

    @property
    def tie_type(self) -> str:
        """The tie type that a result reports: "values" or, for binary ties, "presence"."""
        return "values" if self.valued else "presence"

    @property
    def declared_modes(self) -> np.ndarray | None:
        """networkx's `bipartite` attribute, if every node has it and both 0 and 1 occur."""
        if not len(self) or "bipartite" not in self.node_data[0]:
            return None
        mode_values = [data.get("bipartite") for data in self.node_data]
        return np.array(mode_values, dtype=int) if set(mode_values) == {0, 1} else None

    @cached_property
    def modes(self) -> np.ndarray | None:
        """Each actor's mode in two-mode data, where no tie joins two of one mode. Otherwise None."""
        modes = self.declared_modes
        if modes is None:
            return None
        senders, receivers = self.ties.nonzero()
        return modes if (modes[senders] != modes[receivers]).all() else None

    @property
    def two_mode(self) -> bool:
        return self.modes is not None

    @property
    def ordered_dyad_count(self) -> int:
        """The number of ordered pairs that could be tied, including unknown pairs."""
        if self.modes is None:
            return len(self) * (len(self) - 1)
        return 2 * int(np.bincount(self.modes).prod())

    @property
    def attribute_names(self) -> list[str]:
        names = dict.fromkeys(chain.from_iterable(self.node_data))
        names.pop(WITHIN_ATTRIBUTE, None)
        return [name for name in names if not is_missing_dyad_attribute(name)]

    @property
    def within_declarations(self) -> list[Any]:
        """The actors' distinct declarations: an attribute's name, False (one network) or None."""
        return list(dict.fromkeys([data.get(WITHIN_ATTRIBUTE) for data in self.node_data]))

    @property
    def within_attribute(self) -> str | None:
        """The attribute that the graph declares as its default for `within`."""
        return next((name for name in self.within_declarations if isinstance(name, str)), None)

    def get_attribute(self, name: str) -> list[Any]:
        """Return each actor's value of the attribute `name`, or None where it is missing."""
        if name not in self.attribute_names and self.omits_unused_attributes:
            raise NetlabError(
                f"This fit has no attribute {name!r}: a pickled fit keeps only those that its model "
                f"uses. Pass the values by actor instead, as dict(G.nodes(data={name!r}))."
            )
        if name not in self.attribute_names:
            available_names = format_list(self.attribute_names) or "none"
            raise NetlabError(
                f"`G` has no attribute {name!r} on its actors. Available attributes: "
                f"{available_names}."
            )
        return [data.get(name) for data in self.node_data]

    def use_attribute(self, name: str) -> list[Any]:
        """Call `get_attribute` for a model variable. A pickled fit keeps only such attributes."""
        self.used_attributes.add(name)
        return self.get_attribute(name)

    def get_actor_index(self, actor: Actor) -> int:
        """Return the index of `actor`, a user-supplied name. Raise if there is no such actor."""
        is_known = isinstance(actor, Hashable) and actor in self.actor_indices
        # True and False equal 1 and 0, so a mask would otherwise select those two actors.
        if not is_known or is_boolean(actor) != is_boolean(self.actors[self.actor_indices[actor]]):
            raise NetlabError(
                f"`G` has no actor {actor!r}. Choose from {format_list(self.actors)}."
            )
        return self.actor_indices[actor]

    def get_actor_names(self, indices: Iterable[int]) -> list[Actor]:
        return [self.actors[index] for index in indices]

    def find_nonrespondents(self) -> np.ndarray:
        """Return a vertex cover of the unknown pairs: of each, the endpoint with more unknown pairs."""
        if self.modes is not None:
            cover = find_unknown_cover(self.missing_mask, self.modes)
            if len(cover):
                return cover
        senders, receivers = self.missing_mask.nonzero()
        counts = np.bincount(np.append(senders, receivers), minlength=len(self))
        selects_sender = (counts[senders] > counts[receivers]) | (
            (counts[senders] == counts[receivers]) & (self.directed | (senders < receivers))
        )
        return np.unique(np.where(selects_sender, senders, receivers))

    def binarize(self) -> Network:
        """Return a copy with 1 for each positive value."""
        ties = (self.ties > 0).astype(float) if self.valued else self.ties
        return replace(self, ties=ties, loops=(self.loops > 0).astype(float))

    def orient_across_modes(self) -> Network:
        """Direct two-mode ties from the first mode to the second. A one-mode network is unchanged.

        The configuration model then expects no ties within a mode.
        """
        if self.modes is None:
            return self
        ties = (sparse.diags_array(1.0 - self.modes) @ self.to_symmetric_adjacency()).tocsr()
        ties.eliminate_zeros()
        return replace(self, ties=ties.sorted_indices(), directed=True)

    def extract_subnetwork(self, indices: Any) -> Network:
        """Return the subnetwork induced by the actors at `indices`, in that order."""
        if np.array_equal(indices, np.arange(len(self))):
            return self
        indices = np.asarray(indices, dtype=np.int64)
        return Network(
            tuple(self.get_actor_names(indices.tolist())),
            self.ties[indices][:, indices].sorted_indices(),
            self.loops[indices],
            self.missing_mask[indices][:, indices],
            self.directed,
            [self.node_data[index] for index in indices.tolist()],
            self.used_attributes,
            self.omits_unused_attributes,
        )

    def to_symmetric_adjacency(self) -> sparse.csr_array:
        """Return A + A′ for a directed network, or else A."""
        return self.ties + self.ties.T if self.directed else self.ties

    def to_edge_arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each tie's sender, receiver and value. An undirected tie occurs once."""
        entries = (self.ties if self.directed else sparse.triu(self.ties)).tocoo()
        return entries.row, entries.col, entries.data

    def to_dense(self, *, loops: bool = False) -> np.ndarray:
        """The adjacency matrix, with NaN for unknown pairs."""
        matrix = self.ties.toarray()
        matrix[self.missing_mask.nonzero()] = np.nan
        if loops:
            np.fill_diagonal(matrix, self.loops)
        return matrix

    def label_matrix(self, matrix: np.ndarray) -> pd.DataFrame:
        """Label an actor-by-actor array."""
        table = pd.DataFrame(matrix, index=self.index, columns=self.index, copy=False)
        table.attrs["ties"] = self.tie_type
        return table

    def to_igraph(self) -> igraph.Graph:
        """Convert to an igraph graph whose edges are in the order of `to_edge_arrays`."""
        import igraph

        return igraph.Graph(len(self), np.column_stack(self.to_edge_arrays()[:2]), self.directed)
