"""`ErgmData`: the observed data of an ERGM or ALAAM, and its logistic regressions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from netlab.models.ergm.chain import UNCONSTRAINED
from netlab.models.ergm.grouped_chain import ErgmChain
from netlab.models.formula.statistic_kinds import ChangeRoutine
from netlab.numerics.arrays import factorize_rows
from netlab.numerics.logistic_regression import (
    compute_standard_basis,
    find_representative_indices,
    fit_logistic_regression,
)

MAX_COEFFICIENT = 1e100  # It replaces an infinite coefficient, since 0 × ∞ is NaN.
EXTRA_IMPUTATION_STEPS = 4


def clip_infinite(coefficients: np.ndarray) -> np.ndarray:
    return np.clip(coefficients, -MAX_COEFFICIENT, MAX_COEFFICIENT)


@dataclass(frozen=True, eq=False)
class ErgmData:
    """A chain whose state is the data, with the observed `variables` and their `values`.

    The chain's first terms are estimated, and have the `labels`. The others have
    `fixed_coefficients`. In the chain, the `missing_dyads` hold imputed values.
    """

    chain: ErgmChain
    labels: Sequence[str]
    variables: np.ndarray
    values: np.ndarray
    outcome: str  # "tie" or "attribute".
    fixed_coefficients: Mapping[str, float] = field(default_factory=dict)
    missing_dyads: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))

    @property
    def statistics(self) -> np.ndarray:
        """The statistics of the estimated terms."""
        return self.chain.statistics[: len(self.labels)]

    @property
    def all_labels(self) -> list[str]:
        """The labels of the estimated terms, then of the fixed terms."""
        return [*self.labels, *self.fixed_coefficients]

    @property
    def dependent_terms(self) -> np.ndarray:
        """The indices of the estimated dyad-dependent terms."""
        indices = self.chain.table.dependent_terms
        return indices[indices < len(self.labels)]

    @property
    def independent_term_mask(self) -> np.ndarray:
        """For each of the chain's terms, whether it is dyad-independent."""
        return self.chain.table.routines == ChangeRoutine.PRECOMPUTED

    @property
    def is_constrained(self) -> bool:
        return self.chain.constraint != UNCONSTRAINED

    @property
    def is_dyad_independent(self) -> bool:
        """Whether the variables are independent, so that logistic regression gives the MLE."""
        return not len(self.chain.table.dependent_terms) and not self.is_constrained

    def append_fixed(self, coefficients: np.ndarray) -> np.ndarray:
        """Extend the estimated terms' `coefficients` to a finite one for each of the chain's terms."""
        return clip_infinite(np.append(coefficients, list(self.fixed_coefficients.values())))

    def count_imputation_steps(self, step_count: int) -> int:
        """Scale `step_count` steps over all dyads to a chain over the missing dyads only."""
        missing_fraction = len(self.missing_dyads) / (len(self.missing_dyads) + len(self.variables))
        return int(min(2 * missing_fraction, 1) * step_count) + EXTRA_IMPUTATION_STEPS

    def impute_missing(
        self, coefficients: np.ndarray, step_count: int, rng: np.random.Generator
    ) -> ErgmData:
        """Return a copy with the missing dyads drawn from the model, given the observed dyads."""
        missing_dyads = self.missing_dyads
        if not len(missing_dyads):
            return self
        chain = self.chain.restrict_to_dyads(missing_dyads)
        chain.draw_sample(
            self.append_fixed(coefficients), 1, self.count_imputation_steps(step_count), rng
        )
        is_changed = chain.get_tie_values(missing_dyads) != self.chain.get_tie_values(missing_dyads)
        return replace(self, chain=self.chain.copy().apply_toggles(missing_dyads[is_changed]))

    def as_complete(self) -> ErgmData:
        """Treat the imputed values of the missing dyads as observed."""
        if not len(self.missing_dyads):
            return self
        variables = np.vstack([self.variables, self.missing_dyads])
        values = self.chain.get_tie_values(variables)
        return replace(self, variables=variables, values=values, missing_dyads=variables[:0])

    def standardize_covariates(self) -> tuple[ErgmData, np.ndarray]:
        """Return the model in the basis from `compute_standard_basis`, and that basis.

        The statistic of a covariate far from 0 is nearly collinear with the edge count.
        """
        table = self.chain.table
        term_count = len(self.labels)
        if self.outcome == "tie":
            covariates = self.chain.dyad_covariates[:, :term_count]
        else:
            covariates = table.actor_values[:, :term_count]
        if self.chain.constraint.preserved:  # With a fixed edge count, centring has no effect.
            ranges = np.ptp(covariates, axis=0)
            basis = np.diag(1 / np.where(ranges, ranges, 1))
        else:
            kind_codes = table.kind_codes[:term_count].tolist()
            basis = compute_standard_basis(covariates, kind_codes, self.labels)
        full_basis = np.eye(len(table.kind_codes))
        full_basis[:term_count, :term_count] = basis
        return replace(self, chain=self.chain.change_basis(full_basis)), basis

    def fit_independent_terms(self) -> tuple[np.ndarray, float]:
        """Return the estimates and log-likelihood with the dependent terms' coefficients at 0.

        The fit is exact without a constraint. With one, it is only an initial estimate.
        """
        return self._fit_regression(self.independent_term_mask)[:2]

    def fit_mple(self) -> tuple[np.ndarray, float, np.ndarray]:
        """Return the maximum pseudolikelihood estimates, log pseudolikelihood and covariance."""
        return self._fit_regression(np.ones(len(self.chain.table.kind_codes), dtype=bool))

    def is_tie_allowed(self, dyads: np.ndarray) -> np.ndarray:
        """Return whether the degree bounds allow a tie in each dyad, given the other dyads."""
        if not self.is_constrained:
            return np.ones(len(dyads), dtype=bool)
        return self.chain.is_below_degree_bounds(dyads) | (self.chain.get_tie_values(dyads) > 0)

    def _fit_regression(self, term_mask: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """Regress the variables on the change statistics of the terms in `term_mask`."""
        term_count = len(self.labels)
        selected_terms = np.flatnonzero(term_mask[:term_count])
        is_conditional = bool(term_mask.all())
        variables = self.variables
        values = self.values
        # A degree bound fixes a dyad only given the others, so the independent fit ignores it.
        if self.is_constrained and is_conditional:
            is_allowed = self.is_tie_allowed(variables)
            variables = variables[is_allowed]
            values = values[is_allowed]
        row_codes = self._factorize_variables(variables, is_conditional)
        changes = self.chain.compute_changes(variables[find_representative_indices(row_codes)])
        trials = np.bincount(row_codes)
        successes = np.bincount(row_codes, values)
        offset = None
        if self.fixed_coefficients:
            offset = changes @ (term_mask * self.append_fixed(np.zeros(term_count)))
            is_free = np.abs(offset) < np.sqrt(MAX_COEFFICIENT)
            changes = changes[is_free]
            trials = trials[is_free]
            successes = successes[is_free]
            offset = offset[is_free]
        X = changes[:, selected_terms]
        labels = [self.labels[term] for term in selected_terms.tolist()]
        if self.chain.constraint.preserved:  # An intercept approximates the constraint.
            X = np.column_stack([np.ones(len(X)), X])
            labels = ["edges", *labels]
        coefficients, loglik, covariance = fit_logistic_regression(
            X, successes, labels, self.outcome, offset, trials
        )
        estimates = np.zeros(term_count)
        estimates[selected_terms] = coefficients[len(coefficients) - len(selected_terms) :]
        return estimates, loglik, covariance

    def _factorize_variables(self, variables: np.ndarray, is_conditional: bool) -> np.ndarray:
        """Return codes that group `variables` by covariates and, if conditional, by all changes."""
        row_codes = self.chain.get_covariate_classes(variables)
        if is_conditional:
            changes = self.chain.compute_dependent_changes(variables)
            is_nonzero = changes.any(axis=1)  # In a sparse network, most rows are all 0.
            rows = np.column_stack([row_codes[is_nonzero], changes[is_nonzero]])
            row_codes[is_nonzero] = row_codes.max(initial=0) + 1 + factorize_rows(rows)
        return pd.factorize(row_codes, size_hint=1_000)[0]
