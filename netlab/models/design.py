"""The validated outcomes and design matrix of a regression on dyads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from netlab.errors import NetlabError, format_list
from netlab.models.formula.covariates import Covariates
from netlab.models.formula.registry import ChangeSpec
from netlab.models.formula.term_builder import build_terms, get_change_specs
from netlab.network.cell_layout import CellLayout, make_cell_layout
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import resolve_several_groups, split_by_group
from netlab.numerics.logistic_regression import compute_standard_basis


@dataclass(frozen=True, eq=False)
class Design:
    """The observed dyads (each undirected dyad once), and each term's value for every dyad.

    Values by dyad are cell arrays in `layout`: matrices, unless `network` declares groups.
    """

    network: Network
    terms: dict[str, ChangeSpec]

    @classmethod
    def from_formula(
        cls,
        G: GraphLike,
        formula: str,
        covariates: Covariates,
        method: str,
        *,
        allow_mutual: bool = False,
        **network_options: Any,
    ) -> Design:
        """Build the design of a method that supports only one network."""
        network = as_network(G, method, missing=True, **network_options)
        return cls.from_network(G, network, formula, covariates, method, allow_mutual=allow_mutual)

    @classmethod
    def from_network(
        cls,
        G: GraphLike,
        network: Network,
        formula: str,
        covariates: Covariates,
        method: str,
        *,
        allow_mutual: bool = False,
    ) -> Design:
        """Build the design for `network`, which was converted from `G`."""
        terms = get_change_specs(build_terms(G, network, formula, covariates, method))
        for label, (kind, _) in terms.items():
            if kind != "dyad" and not (allow_mutual and kind == "mutual"):
                alternatives = "nl.p2 or nl.ergm" if kind == "mutual" else "nl.ergm"
                raise NetlabError(
                    f"{method} requires dyad-independent terms in `formula`, got {label}. Use "
                    f"{alternatives}."
                )
        validate_model_network(network, list(terms), method)
        return cls(network, terms)

    @property
    def labels(self) -> list[str]:
        return list(self.terms)

    @property
    def layout(self) -> CellLayout:
        """It is rebuilt on each access, so that pickles do not hold it."""
        return make_cell_layout(self.network)

    @cached_property
    def outcomes(self) -> np.ndarray:
        """The tie values, with NaN for unknown pairs and on the diagonal."""
        layout = self.layout
        values = layout.gather_ties(self.network)
        values[~layout.off_diagonal] = np.nan
        return values

    @cached_property
    def observed(self) -> np.ndarray:
        is_observed = ~np.isnan(self.outcomes)
        if self.network.directed:
            return is_observed
        layout = self.layout
        return is_observed & (layout.senders < layout.receivers)

    def split_by_group(self) -> list[Design]:
        """Return each group's design. Their rows, concatenated, are the rows of this one."""
        grouping = resolve_several_groups(self.network)
        if grouping is None:
            return [self]
        layout = self.layout
        matrices = {label: layout.split(term.values) for label, term in self.terms.items()}
        return [
            Design(
                network,
                {
                    label: ChangeSpec(term.kind, matrices[label][index])
                    for label, term in self.terms.items()
                },
            )
            for index, network in enumerate(split_by_group(self.network, grouping))
        ]

    def format_dyad_count(self) -> str:
        layout = self.layout
        scope = f" inside {len(layout.members):,} groups" if layout.is_grouped else ""
        return f"{self.observed.sum():,} pairs{scope}"

    @property
    def y(self) -> np.ndarray:
        return self.outcomes[self.observed]

    def build_term_matrices(self, kind: str = "dyad") -> np.ndarray:
        """Return the terms' values, of shape (terms, n, n), with 0 for terms that are not of `kind`."""
        shape = self.outcomes.shape
        return np.array(
            [
                np.broadcast_to(term.values if term.kind == kind else 0.0, shape)
                for term in self.terms.values()
            ]
        )

    @cached_property
    def X(self) -> np.ndarray:
        """The design matrix. A mutual term's column is its covariate times the reverse tie."""
        reverse_ties = np.nan_to_num(self.layout.transpose(self.outcomes))
        columns = [
            np.broadcast_to(
                term.values * (reverse_ties if term.kind == "mutual" else 1), reverse_ties.shape
            )[self.observed]
            for term in self.terms.values()
        ]
        return np.column_stack(columns)

    @cached_property
    def basis(self) -> np.ndarray:
        """The basis from `compute_standard_basis`, in which the priors are specified.

        In the raw basis, a covariate such as year of birth needs a large intercept, whose prior
        would shrink the covariate's coefficient to 0.
        """
        values = (self.build_term_matrices() + self.build_term_matrices("mutual"))[
            :, self.observed
        ].T
        return compute_standard_basis(
            values, [term.kind for term in self.terms.values()], self.labels
        )

    def standardize_terms(self, term_matrices: np.ndarray) -> np.ndarray:
        return np.tensordot(self.basis.T, term_matrices, 1)

    def compute_linear_predictor(self, coefficients: np.ndarray, kind: str = "dyad") -> np.ndarray:
        return self.add_linear_predictor(np.zeros(self.outcomes.shape), coefficients, kind)

    def add_linear_predictor(
        self, predictor: np.ndarray, coefficients: np.ndarray, kind: str = "dyad"
    ) -> np.ndarray:
        """Add the terms of `kind` times `coefficients` to `predictor`, in place.

        `predictor` is a cell array and `coefficients` is (terms,), or both have a leading axis of
        draws.
        """
        cell_axes = (None,) * self.outcomes.ndim
        for term, coefficient in zip(self.terms.values(), np.transpose(coefficients), strict=True):
            if term.kind == kind:
                predictor += coefficient[..., *cell_axes] * term.values
        return predictor


def validate_model_network(network: Network, labels: Sequence[str], method: str) -> None:
    if "edges" not in labels:
        raise NetlabError(
            f"`formula` must include the intercept term edges, got {format_list(labels)}. Start "
            "the formula with edges."
        )
    if len(network) < 3:
        raise NetlabError(f"{method} needs at least three actors in `G`, got {len(network)}.")


def require_directed(network: Network, method: str, alternative: str) -> None:
    if not network.directed:
        raise NetlabError(
            f"{method} needs directed ties, but `G` is undirected or symmetric. Use {alternative}."
        )
