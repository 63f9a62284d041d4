"""`GroupedChain`: a Markov chain over several networks with common coefficients.

The groups are independent and their statistics add up, so each block of groups has its own
`MetropolisChain`, in which only the dyads inside groups exist.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from netlab.models.ergm.chain import Constraint, MetropolisChain
from netlab.models.ergm.metropolis import ChainDraws
from netlab.models.ergm.state import TermTable
from netlab.models.ergm.term_table import build_term_table
from netlab.models.formula.registry import ChangeSpec
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.network.cell_layout import Block, CellLayout

MAX_BLOCK_ACTOR_COUNT = 63  # The most actors whose bitset rows are one word.


@dataclass(frozen=True, eq=False)
class GroupedChain:
    """The interface of `MetropolisChain`, with actors indexed as in the whole network."""

    chains: list[MetropolisChain]
    blocks: list[Block]
    block_indices: np.ndarray  # (actor_count,): each actor's block.
    local_indices: np.ndarray  # (actor_count,): each actor's index in its block.
    step_fractions: np.ndarray  # (block_count,): of a run's steps, those that each block takes.

    @classmethod
    def from_cells(
        cls,
        layout: CellLayout,
        change_specs: Sequence[ChangeSpec],
        adjacency: np.ndarray,
        is_missing: np.ndarray,
        directed: bool,
        constraint: Constraint,
    ) -> GroupedChain:
        """Start a chain at `adjacency`. It and `is_missing` are cell arrays in `layout`."""
        # Edge swaps move ties anywhere in a block, so they need one block per group.
        blocks = layout.make_blocks(1 if constraint.preserved else MAX_BLOCK_ACTOR_COUNT)
        block_indices = np.empty(layout.group_sizes.sum(), np.int64)
        local_indices = np.empty_like(block_indices)
        chains = []
        for block_index, block in enumerate(blocks):
            block_indices[block.actors] = block_index
            local_indices[block.actors] = np.arange(len(block.actors))
            table = build_term_table(
                [_restrict_change_spec(change_spec, block) for change_spec in change_specs],
                len(block.actors),
                directed,
                strata=block.to_matrix(is_missing),
                is_possible=block.is_inside,
            )
            chains.append(
                MetropolisChain.from_network(table, block.to_matrix(adjacency), constraint)
            )
        # A sparse block mixes in about two steps per tie, but needs a step per dyad to become dense.
        dyad_counts = np.array([len(chain.table.dyads) for chain in chains])
        tie_counts = np.array([chain.state.edge_count[0] for chain in chains])
        mixing_steps = np.minimum(2 * tie_counts, dyad_counts)
        step_fractions = np.maximum(_normalize_counts(dyad_counts), _normalize_counts(mixing_steps))
        return cls(chains, blocks, block_indices, local_indices, step_fractions)

    @property
    def table(self) -> TermTable:
        """The first block's table. Only its description of the terms holds for all blocks."""
        return self.chains[0].table

    @property
    def constraint(self) -> Constraint:
        return self.chains[0].constraint

    @property
    def statistics(self) -> np.ndarray:
        return np.sum([chain.statistics for chain in self.chains], axis=0)

    @property
    def dyad_covariates(self) -> np.ndarray:
        return np.vstack([chain.dyad_covariates for chain in self.chains])

    @property
    def step_cost(self) -> float:
        return float(self.step_fractions @ [chain.step_cost for chain in self.chains])

    def copy(self) -> GroupedChain:
        return replace(self, chains=[chain.copy() for chain in self.chains])

    def change_basis(self, basis: np.ndarray) -> GroupedChain:
        return replace(self, chains=[chain.change_basis(basis) for chain in self.chains])

    def apply_toggles(self, variables: np.ndarray) -> GroupedChain:
        for chain, dyads in zip(self.chains, self._split_dyads(variables)[0], strict=True):
            chain.apply_toggles(dyads)
        return self

    def restrict_to_dyads(self, dyads: np.ndarray) -> GroupedChain:
        parts, _ = self._split_dyads(dyads)
        return replace(
            self,
            chains=list(map(MetropolisChain.restrict_to_dyads, self.chains, parts, strict=True)),
            step_fractions=_normalize_counts(np.array([len(part) for part in parts])),
        )

    def get_tie_values(self, dyads: np.ndarray) -> np.ndarray:
        return self._map_dyads(MetropolisChain.get_tie_values, dyads)

    def is_below_degree_bounds(self, dyads: np.ndarray) -> np.ndarray:
        return self._map_dyads(MetropolisChain.is_below_degree_bounds, dyads)

    def get_covariate_classes(self, variables: np.ndarray) -> np.ndarray:
        """Return codes that are equal only for dyads with equal covariates."""
        local_classes = self._map_dyads(MetropolisChain.get_covariate_classes, variables)
        return local_classes * len(self.chains) + self.block_indices[variables[:, 0]]

    def compute_dependent_changes(self, variables: np.ndarray) -> np.ndarray:
        return self._map_dyads(MetropolisChain.compute_dependent_changes, variables)

    def compute_changes(self, variables: np.ndarray) -> np.ndarray:
        return self._map_dyads(MetropolisChain.compute_changes, variables)

    def draw_sample(
        self, coefficients: np.ndarray, draw_count: int, thin: int, rng: np.random.Generator
    ) -> ChainDraws:
        """Advance by `draw_count` draws. The blocks share the `thin` steps between two draws."""
        statistics = np.zeros((draw_count, len(coefficients)))
        for chain, block_thin in zip(self.chains, self._split_steps(thin), strict=True):
            if block_thin:
                statistics += chain.draw_sample(
                    coefficients, draw_count, block_thin, rng
                ).statistics
            else:
                statistics += chain.statistics
        return ChainDraws(statistics, np.zeros((0, 0, 0), np.uint64))

    def draw_networks(
        self, coefficients: np.ndarray, draw_count: int, thin: int, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """After burn-in, yield cell arrays of ties."""
        block_draws = [
            chain.draw_networks(coefficients, draw_count, block_thin, rng)
            if block_thin
            else [chain.adjacency] * draw_count
            for chain, block_thin in zip(self.chains, self._split_steps(thin), strict=True)
        ]
        for matrices in zip(*block_draws, strict=True):
            pairs = zip(matrices, self.blocks, strict=True)
            yield np.concatenate([matrix[block.is_inside] for matrix, block in pairs], dtype=float)

    def _split_steps(self, step_count: int) -> list[int]:
        return np.ceil(step_count * self.step_fractions).astype(int).tolist()

    def _split_dyads(self, dyads: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Return each block's `dyads` in its local indices, and their rows in `dyads`."""
        dyad_blocks = self.block_indices[dyads[:, 0]]
        rows = np.argsort(dyad_blocks, stable=True)
        ends = np.bincount(dyad_blocks, minlength=len(self.chains)).cumsum()
        return np.split(self.local_indices[dyads[rows]], ends[:-1]), rows

    def _map_dyads(
        self, method: Callable[[MetropolisChain, np.ndarray], np.ndarray], dyads: np.ndarray
    ) -> np.ndarray:
        """Call `method` on each block's part of `dyads`, and return a row per dyad, in order."""
        parts, rows = self._split_dyads(dyads)
        sorted_results = np.concatenate(list(map(method, self.chains, parts, strict=True)))
        results = np.empty_like(sorted_results)
        results[rows] = sorted_results
        return results


type ErgmChain = MetropolisChain | GroupedChain


def _restrict_change_spec(change_spec: ChangeSpec, block: Block) -> ChangeSpec:
    kind, values = change_spec
    if kind in (StatisticKind.DYAD, StatisticKind.MUTUAL):
        return ChangeSpec(kind, block.to_matrix(values))
    return ChangeSpec(kind, values[: 2 * len(block.actors) + 1] if np.ndim(values) else values)


def _normalize_counts(counts: np.ndarray) -> np.ndarray:
    return counts / max(counts.sum(), 1)
