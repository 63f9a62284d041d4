"""Samplers for the null models of `cug_test` and `small_world`.

An edge array has shape (edge_count, 2), and lists an undirected edge once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netlab.numerics.jit import jit_kernel


@dataclass(frozen=True, eq=False)
class GroupLayout:
    """Each group's numbers of actors and edges, which every null model preserves.

    A group's actors are consecutive, and so are its edges. A single network is one group.
    """

    sizes: np.ndarray
    edge_counts: np.ndarray
    directed: bool
    modes: np.ndarray | None  # Each actor's mode, in two-mode data.

    @cached_property
    def actor_count(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def actor_offsets(self) -> np.ndarray:
        return np.append(0, self.sizes.cumsum())

    @cached_property
    def edge_offsets(self) -> np.ndarray:
        return np.append(0, self.edge_counts.cumsum())

    @cached_property
    def target_counts(self) -> np.ndarray:
        """Each group's number of actors in mode 1."""
        assert self.modes is not None
        return np.add.reduceat(self.modes, self.actor_offsets[:-1])

    @cached_property
    def dyad_counts(self) -> np.ndarray:
        """Each group's number of possible edges."""
        if self.modes is not None:
            return (self.sizes - self.target_counts) * self.target_counts
        return self.sizes * (self.sizes - 1) // (1 if self.directed else 2)

    def repeat_by_edge(self, values: np.ndarray) -> np.ndarray:
        """Expand `values`, one per group, to an array that broadcasts to one per edge."""
        return values if len(values) == 1 else values.repeat(self.edge_counts)


def sample_gnm(layout: GroupLayout, rng: np.random.Generator) -> np.ndarray:
    """Sample a uniform G(n, m) graph for each group, with the group's edges in random order."""
    sizes = layout.repeat_by_edge(layout.sizes)
    # A dyad index encodes a sender and the cyclic offset from it to the receiver.
    offsets, senders = np.divmod(_sample_dyad_indices(layout, rng), sizes)
    first_actors = layout.repeat_by_edge(layout.actor_offsets[:-1])
    return np.column_stack([first_actors + senders, first_actors + (senders + offsets + 1) % sizes])


def sample_bipartite_gnm(layout: GroupLayout, rng: np.random.Generator) -> np.ndarray:
    """Sample each group's edges uniformly, each from mode 0 to mode 1."""
    sources, targets = np.divmod(
        _sample_dyad_indices(layout, rng), layout.repeat_by_edge(layout.target_counts)
    )
    first_targets = layout.target_counts.cumsum() - layout.target_counts
    sources += layout.repeat_by_edge(layout.actor_offsets[:-1] - first_targets)
    targets += layout.repeat_by_edge(first_targets)
    return np.column_stack(
        [np.flatnonzero(layout.modes == 0)[sources], np.flatnonzero(layout.modes == 1)[targets]]
    )


def make_uman_sampler(
    layout: GroupLayout, mutual_counts: np.ndarray, rng: np.random.Generator
) -> Callable[[], np.ndarray]:
    """Return a sampler of U|MAN, the uniform distribution given each group's dyad census."""
    dyad_layout = GroupLayout(layout.sizes, layout.edge_counts - mutual_counts, False, None)
    group_indices = np.arange(len(mutual_counts)).repeat(dyad_layout.edge_counts)
    ranks = np.arange(len(group_indices)) - dyad_layout.edge_offsets[group_indices]
    mutual_indices = np.flatnonzero(ranks < mutual_counts[group_indices])
    edge_order = np.argsort(np.append(group_indices, group_indices[mutual_indices]), stable=True)

    def sample_edges() -> np.ndarray:
        dyads = sample_gnm(dyad_layout, rng)
        dyads = np.where(rng.random((len(dyads), 1)) < 0.5, dyads, dyads[:, ::-1])
        reverse_edges = dyads.take(mutual_indices, axis=0)[:, ::-1]
        return np.concatenate([dyads, reverse_edges]).take(edge_order, axis=0)

    return sample_edges


def _sample_dyad_indices(layout: GroupLayout, rng: np.random.Generator) -> np.ndarray:
    if len(layout.sizes) == 1:
        return rng.choice(layout.dyad_counts.item(), layout.edge_counts.item(), replace=False)
    is_drawn = np.zeros(layout.dyad_counts.max(), np.bool_)
    return _sample_without_replacement(layout.dyad_counts, layout.edge_offsets, is_drawn, rng)


@jit_kernel
def _sample_without_replacement(
    population_sizes: np.ndarray,
    sample_offsets: np.ndarray,
    is_drawn: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw distinct integers below each of `population_sizes`, by rejection, in random order.

    Sample g fills the result from `sample_offsets[g]` to the next offset. `is_drawn` is an all-False
    buffer as long as the largest population.
    """
    samples = np.empty(sample_offsets[-1], np.int64)
    for group in range(len(population_sizes)):
        index = sample_offsets[group]
        while index < sample_offsets[group + 1]:
            draw = int(rng.random() * population_sizes[group])
            if not is_drawn[draw]:
                is_drawn[draw] = True
                samples[index] = draw
                index += 1
        for index in range(sample_offsets[group], sample_offsets[group + 1]):
            is_drawn[samples[index]] = False
    return samples


@jit_kernel
def sample_bernoulli_graphs(
    actor_count: int, density: float, reciprocity: float, graph_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Sample dyad-independent graphs, as an array of shape (graph_count, actor_count, actor_count).

    A tie has probability `density`, and is reciprocated with probability `reciprocity`.
    `reciprocity=1` gives undirected G(n, p) graphs.
    """
    ties = np.zeros((graph_count, actor_count, actor_count), np.uint8)
    asymmetric_probability = density * (1 - reciprocity)
    reverse_upper_bound = asymmetric_probability + density
    for graph in range(graph_count):
        for i in range(actor_count):
            for j in range(i):
                draw = rng.random()
                ties[graph, i, j] = draw < density
                ties[graph, j, i] = (asymmetric_probability <= draw) & (draw < reverse_upper_bound)
    return ties
