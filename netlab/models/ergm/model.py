"""`ErgmModel`, the fitted model that a `Fit` stores, and the construction of its terms and data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit

from netlab.errors import NetlabError
from netlab.models.ergm.chain import UNCONSTRAINED, Constraint, MetropolisChain
from netlab.models.ergm.constraints import parse_constraints
from netlab.models.ergm.data import ErgmData, clip_infinite
from netlab.models.ergm.grouped_chain import ErgmChain, GroupedChain
from netlab.models.ergm.loglik import estimate_loglik
from netlab.models.ergm.term_table import build_term_table
from netlab.models.estimates import TieModel, compute_streaming_mean
from netlab.models.formula.covariates import Covariates
from netlab.models.formula.registry import ChangeSpec, Term
from netlab.models.formula.term_builder import build_terms
from netlab.network.cell_layout import make_cell_layout
from netlab.network.core import Network
from netlab.network.validation import GraphLike
from netlab.randomness import make_rng

MARGINAL_PREDICTION_DRAWS = 1_000
MIN_IMPUTATIONS = 10
MAX_IMPUTATIONS = 200
IMPUTATION_BUDGET = 2e7  # The number of imputations times the number of dyads.


@dataclass(frozen=True, eq=False)
class ErgmModel(TieModel):
    """An ERGM with its coefficients. Draws that are `thin` steps apart are nearly independent."""

    terms: dict[str, ChangeSpec]
    coefficients: np.ndarray
    thin: int
    seed: int
    constraints: str | None = None
    fixed_labels: tuple[str, ...] = ()  # The offsets, and the terms with infinite estimates.
    default_gof_statistics: ClassVar[tuple[str, ...]] = ("degree", "shared partners", "geodesic")

    def compute_expected_ties(self) -> np.ndarray:
        """Return each tie's probability, conditional on the other dyads."""
        data, estimates = self._build_data()
        rng = make_rng(self.seed)
        if data.chain.constraint.preserved:
            # The other dyads determine each tie, so return its marginal probability instead.
            return compute_streaming_mean(self.draw_matrices(rng, MARGINAL_PREDICTION_DRAWS))
        dyads = data.as_complete().variables

        def compute_probabilities(imputed_data: ErgmData) -> np.ndarray:
            log_odds = imputed_data.chain.compute_changes(dyads) @ data.append_fixed(estimates)
            return expit(log_odds) * imputed_data.is_tie_allowed(dyads)

        if len(data.missing_dyads) and not data.is_dyad_independent:
            imputation_count = int(
                np.clip(IMPUTATION_BUDGET / len(dyads), MIN_IMPUTATIONS, MAX_IMPUTATIONS)
            )
            imputations = (
                data.impute_missing(estimates, 10 * self.thin, rng) for _ in range(imputation_count)
            )
            probabilities = compute_streaming_mean(map(compute_probabilities, imputations))
        else:
            probabilities = compute_probabilities(data)
        matrix = sparse.csr_array((probabilities, tuple(dyads.T)), shape=self.network.ties.shape)
        return self.layout.gather(matrix if self.network.directed else matrix + matrix.T)

    def draw_matrices(self, rng: np.random.Generator, draw_count: int) -> Iterator[np.ndarray]:
        constraint, fixes_observed = parse_constraints(self.constraints, self.network)
        data = build_ergm_data(self.network, self.terms, constraint=constraint)
        chain = data.chain.restrict_to_dyads(data.missing_dyads) if fixes_observed else data.chain
        return chain.draw_networks(clip_infinite(self.coefficients), draw_count, self.thin, rng)

    def loglik(self) -> float:
        return estimate_loglik(*self._build_data(), self.thin, make_rng(self.seed))

    def _build_data(self) -> tuple[ErgmData, np.ndarray]:
        """Return the data, and the coefficients of its estimated terms."""
        estimates = dict(zip(self.terms, self.coefficients, strict=True))
        fixed_coefficients = {label: estimates.pop(label) for label in self.fixed_labels}
        constraint, _ = parse_constraints(self.constraints, self.network)
        data = build_ergm_data(self.network, self.terms, fixed_coefficients, constraint)
        return data, np.array(list(estimates.values()))


def build_ergm_data(
    network: Network,
    change_specs: Mapping[str, ChangeSpec],
    fixed_coefficients: Mapping[str, float] | None = None,
    constraint: Constraint = UNCONSTRAINED,
) -> ErgmData:
    """Build the term table and a chain at `network`, with its missing dyads initially untied."""
    fixed_coefficients = fixed_coefficients or {}
    layout = make_cell_layout(network)
    directed = network.directed
    adjacency = layout.gather(network.ties)
    is_missing = layout.gather(network.missing_mask) > 0
    labels = [label for label in change_specs if label not in fixed_coefficients]
    ordered_specs = [change_specs[label] for label in [*labels, *fixed_coefficients]]
    chain: ErgmChain
    if layout.is_grouped:
        chain = GroupedChain.from_cells(
            layout, ordered_specs, adjacency, is_missing, directed, constraint
        )
    else:
        strata = is_missing if is_missing.any() else 0.0
        table = build_term_table(ordered_specs, len(network), directed, strata)
        chain = MetropolisChain.from_network(table, adjacency, constraint)
    is_dyad = layout.off_diagonal if directed else layout.senders < layout.receivers
    if network.modes is not None:
        is_dyad &= network.modes[layout.senders] != network.modes[layout.receivers]
    is_observed = is_dyad & ~is_missing
    return ErgmData(
        chain=chain,
        labels=labels,
        variables=np.column_stack(layout.find_nonzero(is_observed)),
        values=adjacency[is_observed],
        outcome="tie",
        fixed_coefficients=fixed_coefficients,
        missing_dyads=np.column_stack(layout.find_nonzero(is_dyad & is_missing)),
    )


def build_ergm_terms(
    G: GraphLike, network: Network, formula: str, covariates: Covariates, function_name: str
) -> list[Term]:
    if len(network) < 2:
        raise NetlabError(f"{function_name} requires at least two actors in G, got {len(network)}.")
    if make_cell_layout(network).group_sizes.max() < 2:
        raise NetlabError(
            f"{function_name} requires a group of at least two actors, and `within` puts each actor "
            "in a group of its own. Check `within`."
        )
    return build_terms(G, network, formula, covariates, function_name, allow_offsets=True)
