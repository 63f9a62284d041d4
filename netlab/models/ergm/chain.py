"""`MetropolisChain`: the Python interface to the ERGM and ALAAM sampling kernels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from netlab.models.ergm.change_statistics import (
    DSP,
    DYAD,
    ESP,
    KINDS,
    MUTUAL,
    NSP,
    evaluate_toggles,
    get_kind_definitions,
)
from netlab.models.ergm.edge_swap import SWAP_CONSTRAINTS, allocate_edge_swap, run_edge_swaps
from netlab.models.ergm.metropolis import ChainDraws, run_metropolis
from netlab.models.ergm.proposals import ProposalConfig
from netlab.models.ergm.state import UNROLLED_WORD_COUNT, ChainState, TermTable, get_dyad_class
from netlab.numerics.bitset import unpack_bits
from netlab.numerics.parallel import raise_if_cancelled
from netlab.progress import make_progress_bar

CHUNK_COST = 1e8  # Word reads between two checks for cancellation.
MIN_STEP_COST = 100.0  # The fixed overhead of a step, in word reads.
MIN_SCAN_DENSITY = 1 / 12  # From this density, a systematic scan is faster than TNT.
MIN_TRIADIC_ACTOR_COUNT = 50  # From this size, a random dyad seldom closes a triangle.
TNT_PROBABILITY = 0.5
TRIADIC_PROBABILITY = 0.25
RECIPROCAL_PROBABILITY = 0.125
UNIFORM_DYAD_FRACTION = 0.1  # Of random dyads, those drawn uniformly instead of by covariates.
GUIDE_ENTRIES_PER_CLASS = 8
MAX_EXTRA_GUIDE_ENTRIES = 4_000
QUEUE_LENGTH = 64
BURN_IN_DRAWS = 10
UNBOUNDED_DEGREE = 10**9


class Constraint(NamedTuple):
    """The sample space: networks within degree bounds, or with fixed degrees or edge count."""

    preserved: str | None = None  # One of `SWAP_CONSTRAINTS`.
    max_out_degree: int = UNBOUNDED_DEGREE
    max_in_degree: int = UNBOUNDED_DEGREE


UNCONSTRAINED = Constraint()


def find_nonzero_dyads(matrix: np.ndarray, directed: bool) -> np.ndarray:
    """Return the (count, 2) indices of nonzero cells; if undirected, in the upper triangle."""
    cells = np.flatnonzero(matrix if directed else np.triu(matrix))
    return np.column_stack(divmod(cells, len(matrix))).astype(np.int64, copy=False)


def _track_progress(
    chunks: Iterable[tuple[int, ChainDraws]], total_steps: int
) -> Iterator[tuple[int, ChainDraws]]:
    with make_progress_bar("Simulating", total=total_steps, unit=" steps") as progress_bar:
        for step_count, draws in chunks:
            progress_bar.update(step_count)
            yield step_count, draws


@dataclass
class MetropolisChain:
    """One Markov chain over networks or attributes.

    An argument `variables` has shape (count, 2): (i, j) for a tie, and (i, i) for an attribute.
    """

    table: TermTable
    state: ChainState
    toggles_attributes: bool = False
    use_tnt: bool = False
    systematic_scan: bool = False  # It overrides `use_tnt`, unless the chain is restricted.
    constraint: Constraint = UNCONSTRAINED
    free_class_mask: np.ndarray | None = None  # If set, only these dyad classes may toggle.
    _last_config: ProposalConfig | None = field(default=None, init=False)  # A copy starts without.

    @classmethod
    def from_adjacency(
        cls,
        table: TermTable,
        adjacency: np.ndarray,
        attribute_values: np.ndarray | None = None,
        **options: Any,
    ) -> MetropolisChain:
        """Start a chain at this network and attribute. `options` are fields of the chain."""
        actor_count = len(adjacency)
        word_count = actor_count // 64 + 1
        word_count = max(word_count, UNROLLED_WORD_COUNT) if word_count > 1 else 1
        # In the empty network, each actor or dyad that a count term sums over has a count of 0.
        sums_over_dyads = np.isin(table.kind_codes, [NSP, DSP])
        summand_counts = np.where(
            sums_over_dyads, len(table.dyads), actor_count * (table.kind_codes != ESP)
        )
        max_offset = int(table.shared_partner_offsets.max())
        row_count = actor_count + 1 + max(max_offset - 1, actor_count * table.directed)
        state = ChainState(
            bitsets=np.zeros((row_count, word_count), np.uint64),
            word_masks=np.full(row_count, word_count == 1, np.uint64),
            degrees=np.zeros(row_count, np.int64),
            edge_list=np.zeros((len(table.dyads) + 1, 3), np.uint32),
            edge_indices=np.full((actor_count, actor_count), -1, np.int32),
            edge_count=np.zeros(1, np.int64),
            statistics=summand_counts * table.count_values[:, 0],
            changes=np.zeros(len(table.kind_codes)),
        )
        is_set = adjacency != 0
        np.fill_diagonal(is_set, False if attribute_values is None else attribute_values)
        return cls(table, state, **options).apply_toggles(
            find_nonzero_dyads(is_set, table.directed)
        )

    @classmethod
    def from_network(
        cls, table: TermTable, adjacency: np.ndarray, constraint: Constraint
    ) -> MetropolisChain:
        """Start an ERGM chain, choosing TNT or a systematic scan by the network's density."""
        chain = cls.from_adjacency(table, adjacency, use_tnt=True, constraint=constraint)
        is_dense = bool(chain.state.edge_count[0] >= MIN_SCAN_DENSITY * len(table.dyads))
        return replace(chain, systematic_scan=is_dense)

    @property
    def actor_count(self) -> int:
        return len(self.state.edge_indices)

    @property
    def statistics(self) -> np.ndarray:
        return self.state.statistics

    @property
    def adjacency(self) -> np.ndarray:
        return unpack_bits(self.state.bitsets[: self.actor_count], self.actor_count)

    @property
    def dyad_covariates(self) -> np.ndarray:
        """The covariates of the dyad classes that have a dyad, with a column per term."""
        return self.table.dyad_values[np.diff(self.table.class_indptr) > 0]

    @property
    def out_degrees(self) -> np.ndarray:
        return self.state.degrees[: self.actor_count]

    @property
    def in_degrees(self) -> np.ndarray:
        in_offset = (self.actor_count + 1) * self.table.directed
        return self.state.degrees[in_offset : in_offset + self.actor_count]

    @property
    def step_cost(self) -> float:
        """The approximate number of bitset words that one step reads."""
        word_count = self.state.bitsets.shape[1]
        degrees = self.out_degrees
        term_counts = np.bincount(self.table.kind_codes, minlength=len(KINDS))
        visited_partners = (
            term_counts[ESP] * (degrees @ degrees) / self.actor_count**2
            + (term_counts[NSP] + term_counts[DSP]) * degrees.sum() / self.actor_count
        )
        return max(word_count * (1 + 2 * visited_partners), MIN_STEP_COST)

    def apply_toggles(self, variables: np.ndarray) -> MetropolisChain:
        """Toggle `variables` in place, and return the chain."""
        evaluate_toggles(self.table, self.state, variables, np.zeros((0, 0)))
        return self

    def copy(self) -> MetropolisChain:
        state = self.state
        edge_count = state.edge_count[0]
        edge_list = np.empty_like(state.edge_list)  # Most of its capacity is unused.
        edge_list[:edge_count] = state.edge_list[:edge_count]
        state_copy = ChainState(*map(np.copy, state._replace(edge_list=edge_list[:0])))
        return replace(self, state=state_copy._replace(edge_list=edge_list))

    def change_basis(self, basis: np.ndarray) -> MetropolisChain:
        """Return a copy whose covariates and statistics are right-multiplied by `basis`."""
        chain = self.copy()
        chain.table = self.table._replace(
            dyad_values=self.table.dyad_values @ basis, actor_values=self.table.actor_values @ basis
        )
        chain.statistics[:] = self.statistics @ basis
        return chain

    def restrict_to_dyads(self, dyads: np.ndarray) -> MetropolisChain:
        """Return a copy that toggles only `dyads`, which must share no class with other dyads."""
        chain = self.copy()
        table = self.table
        all_classes = np.arange(len(table.dyad_values))
        chain.free_class_mask = np.isin(all_classes, get_dyad_class(table, *dyads.T))
        ties = dyads[self.state.edge_indices[*dyads.T] >= 0]
        state = chain.state
        state.edge_indices[:] = -1
        state.edge_indices[*ties.T] = np.arange(len(ties))
        state.edge_list[: len(ties)] = np.column_stack([ties, get_dyad_class(table, *ties.T)])
        state.edge_count[0] = len(ties)
        return chain

    def get_tie_values(self, dyads: np.ndarray) -> np.ndarray:
        """Return the current value, 0.0 or 1.0, of each dyad."""
        return 1.0 * self.adjacency[*dyads.T]

    def is_below_degree_bounds(self, dyads: np.ndarray) -> np.ndarray:
        """Return whether both endpoints of each dyad can take one more tie."""
        can_send = self.out_degrees[dyads[:, 0]] < self.constraint.max_out_degree
        return can_send & (self.in_degrees[dyads[:, 1]] < self.constraint.max_in_degree)

    def get_covariate_classes(self, variables: np.ndarray) -> np.ndarray:
        """Return each variable's row in `dyad_values` stacked on `actor_values`."""
        i, j = variables.T
        return np.where(i == j, len(self.table.dyad_values) + i, get_dyad_class(self.table, i, j))

    def compute_dependent_changes(self, variables: np.ndarray) -> np.ndarray:
        """Return the dependent terms' change statistics, with one row per variable."""
        changes = np.empty((len(variables), len(self.table.dependent_terms)))
        chunk_size = int(CHUNK_COST / self.step_cost)
        for start in range(0, len(variables), chunk_size):
            chunk = slice(start, start + chunk_size)
            evaluate_toggles(self.table, self.state, variables[chunk], changes[chunk])
        return changes

    def compute_changes(self, variables: np.ndarray) -> np.ndarray:
        """Return all terms' change statistics, with one row per variable."""
        covariates = np.vstack([self.table.dyad_values, self.table.actor_values])
        changes = covariates[self.get_covariate_classes(variables)]
        changes[:, self.table.dependent_terms] = self.compute_dependent_changes(variables)
        return changes

    def draw_sample(
        self,
        coefficients: np.ndarray,
        draw_count: int,
        thin: int,
        rng: np.random.Generator,
        store_networks: bool = False,
    ) -> ChainDraws:
        """Advance the chain by `draw_count` draws, `thin` steps apart."""
        config = self._last_config
        if config is None or not np.array_equal(config.coefficients, coefficients):
            config = self._make_proposal_config(np.array(coefficients, dtype=float))
            self._last_config = config
        max_steps = int(CHUNK_COST / self.step_cost)
        chunks = self._run_in_chunks(config, draw_count, int(thin), max_steps, rng, store_networks)
        # Creating a progress bar would dominate a short run.
        if draw_count * thin > max_steps:
            chunks = _track_progress(chunks, draw_count * int(thin))
        statistics, bitsets = zip(*(draws for _, draws in chunks), strict=True)
        return ChainDraws(np.concatenate(statistics), np.concatenate(bitsets))

    def draw_matrices(
        self, coefficients: np.ndarray, draw_count: int, thin: int, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """After burn-in, yield adjacency matrices with the attribute as an extra last row."""
        self.draw_sample(coefficients, 1, BURN_IN_DRAWS * thin, rng)
        for _ in range(draw_count):
            draws = self.draw_sample(coefficients, 1, thin, rng, store_networks=True)
            yield unpack_bits(draws.bitsets[0], self.actor_count)

    def draw_networks(
        self, coefficients: np.ndarray, draw_count: int, thin: int, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """After burn-in, yield adjacency matrices."""
        for matrix in self.draw_matrices(coefficients, draw_count, thin, rng):
            yield matrix[:-1].astype(float)

    def _make_proposal_config(self, coefficients: np.ndarray) -> ProposalConfig:
        table = self.table
        is_restricted = self.free_class_mask is not None
        is_free = 1 if self.free_class_mask is None else self.free_class_mask
        class_sizes = np.diff(table.class_indptr) * is_free
        dyad_log_odds = table.dyad_values @ (coefficients * (table.kind_codes == DYAD))
        # Weight dyads by the tie probability that their covariates imply, to raise acceptance.
        weights = expit(dyad_log_odds) + 1e-300
        weighted_part = (1 - UNIFORM_DYAD_FRACTION) * weights / (class_sizes @ weights)
        dyad_probabilities = weighted_part + UNIFORM_DYAD_FRACTION / class_sizes.sum()
        class_cdf = np.append(0, (class_sizes * dyad_probabilities).cumsum())
        class_cdf = class_cdf / class_cdf[-1]
        guide_size = min(
            GUIDE_ENTRIES_PER_CLASS * len(class_sizes), len(class_sizes) + MAX_EXTRA_GUIDE_ENTRIES
        )
        guide_table = np.searchsorted(class_cdf[1:], np.arange(guide_size) / guide_size, "right")
        systematic_scan = self.systematic_scan and not is_restricted
        use_tnt = self.use_tnt and not systematic_scan
        use_triadic = (
            use_tnt
            and self.actor_count >= MIN_TRIADIC_ACTOR_COUNT
            and any(definition.uses_triadic_proposal for definition in get_kind_definitions(table))
        )
        use_reciprocal = use_tnt and MUTUAL in table.kind_codes
        return ProposalConfig(
            dyad_log_odds=dyad_log_odds,
            actor_log_odds=table.actor_values @ coefficients,
            dyad_probabilities=dyad_probabilities * is_free,
            class_cdf=class_cdf,
            guide_table=guide_table.astype(np.uint32),
            coefficients=coefficients,
            toggles_attributes=self.toggles_attributes,
            systematic_scan=systematic_scan,
            tnt_probability=TNT_PROBABILITY if use_tnt else 0.0,
            triadic_probability=TRIADIC_PROBABILITY if use_triadic else 0.0,
            reciprocal_probability=RECIPROCAL_PROBABILITY if use_reciprocal else 0.0,
            queue=np.empty((QUEUE_LENGTH, 3), np.uint32),
            thin=1,
            max_out_degree=self.constraint.max_out_degree,
            max_in_degree=self.constraint.max_in_degree,
            is_restricted=is_restricted,
        )

    def _run_in_chunks(
        self,
        config: ProposalConfig,
        draw_count: int,
        thin: int,
        max_steps: int,
        rng: np.random.Generator,
        store_networks: bool,
    ) -> Iterator[tuple[int, ChainDraws]]:
        """Yield the step count and draws of each kernel call, which takes at most `max_steps`."""
        draws_per_chunk = max(max_steps // thin, 1)
        remaining_steps = (thin - 1) % max_steps + 1
        for start in range(0, draw_count, draws_per_chunk):
            for _ in range((thin - 1) // max_steps):  # One draw spans several chunks.
                discarded = self._run_kernel(config._replace(thin=max_steps), 1, rng, False)
                yield max_steps, discarded._replace(statistics=discarded.statistics[:0])
            chunk_size = min(draws_per_chunk, draw_count - start)
            chunk_config = config._replace(thin=remaining_steps)
            draws = self._run_kernel(chunk_config, chunk_size, rng, store_networks)
            yield remaining_steps * chunk_size, draws

    def _run_kernel(
        self,
        config: ProposalConfig,
        draw_count: int,
        rng: np.random.Generator,
        store_networks: bool,
    ) -> ChainDraws:
        raise_if_cancelled()
        network_count = draw_count if store_networks else 0
        word_count = self.state.bitsets.shape[1]
        draws = ChainDraws(
            statistics=np.empty((draw_count, len(self.table.kind_codes))),
            bitsets=np.empty((network_count, self.actor_count + 1, word_count), np.uint64),
        )
        if self.constraint.preserved:
            constraint_code = SWAP_CONSTRAINTS.index(self.constraint.preserved)
            swap = allocate_edge_swap(self.table)
            run_edge_swaps(self.table, self.state, config, draws, constraint_code, swap, rng)
        else:
            run_metropolis(self.table, self.state, config, draws, rng)
        return draws
