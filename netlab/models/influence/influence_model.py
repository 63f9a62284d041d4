"""The lagged network exposure regression: a later behaviour on exposure to the earlier one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.models.estimates import make_graphs_with_attribute, make_wald_table
from netlab.models.formula.covariates import Attribute, FormulaData, make_design_columns
from netlab.models.influence.exposure import exposure
from netlab.network.core import Network
from netlab.network.join import mark_actor_index
from netlab.network.union_detection import find_undeclared_union
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import resolve_several_groups
from netlab.numerics.logistic_regression import fit_logistic_regression, require_full_rank
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.display import format_count
from netlab.results.fit import Fit, LikelihoodInfo
from netlab.validation import validate_choice

NO_ALTERS_REASON = "they name nobody"
MIN_SUM_OF_SQUARES = 1e-300  # Keeps the log-likelihood of a perfect fit finite.


@public
def influence_model(
    G: GraphLike,
    before: Attribute,
    after: Attribute,
    *,
    covariates: Any = (),
    family: str = "normal",
    combine: str = "mean",
    weight: str | None = "weight",
    seed: Seed = None,
) -> Fit:
    """Regress a later behaviour on the earlier one, and on `exposure` to the earlier one.

    An actor whose later behaviour, covariate or exposure is missing (as is the mean exposure of an
    actor without alters) is excluded from the regression, but still counts in other actors' exposure.
    A trait that affects both ties and behaviour, and is not a covariate, is confounded with influence.

    Parameters
    ----------
    G
        The ties between the two times.
    before
        The earlier behaviour: an attribute's name, or values by actor.
    after
        The later behaviour.
    covariates
        Attribute names, or a dict of values by actor. Strings or a Categorical are a factor, as in
        a formula: each category but the first has a row, such as `sex.male`.
    family
        "normal", or "logit" for a binary behaviour.
    combine
        "mean" or "sum", as in `exposure`.

    Returns
    -------
    Fit
        Its notes count and name the excluded actors, and `details["left_out"]` has the reason
        for each.

    Examples
    --------
    >>> G = nl.datasets.toy_selection()
    >>> actors = pd.DataFrame.from_dict(dict(G.nodes(data=True)), orient="index")
    >>> X = np.column_stack([np.ones(6), actors["attr1"], nl.exposure(G, "attr1")])
    >>> fit = nl.influence_model(G, "attr1", "attr2")
    >>> np.allclose(fit.coefficients["estimate"], np.linalg.lstsq(X, actors["attr2"])[0])
    True

    References
    ----------
    Frank and Fahrbach (1999), Organization culture as a complex system, Organization Science 10.
    """
    validate_unused_seed(seed)
    validate_choice("family", family, ["normal", "logit"])
    network = as_network(
        G, "influence_model", weight=weight, missing=True, two_mode=True, grouped=True
    )
    before_data = FormulaData(network, {}, allow_missing=True, parameter="before")
    after_data = replace(before_data, parameter="after")
    before_name = before if isinstance(before, str) else "before"
    after_name = after if isinstance(after, str) else "after"
    actor_covariates = before_data.get_actor_covariates(covariates)
    before_values = before_data.get_numeric(before).ravel()
    exposures = exposure(network, before, combine=combine)
    y = after_data.get_binary(after) if family == "logit" else after_data.get_numeric(after).ravel()
    variables = [(after_name, y), (before_name, before_values), *actor_covariates.items()]
    reasons = _find_exclusion_reasons(variables, exposures)
    is_included = (reasons == "").to_numpy()
    exclusions = reasons[reasons != ""]
    notes = [
        f"Left out {format_count(len(group), 'actor')}, as {reason}: {format_list(group.index)}."
        for reason, group in exclusions.groupby(exclusions, sort=False)
    ]
    covariate_columns = make_design_columns(actor_covariates, is_included)
    labels = ["intercept", before_name, "exposure", *covariate_columns]
    if len(set(labels)) < len(labels):
        raise NetlabError(
            f"Term labels must be unique, got {format_list(labels)}. Rename the duplicate in "
            "covariates."
        )
    X = np.column_stack(
        [np.ones(len(network)), before_values, exposures, *covariate_columns.values()]
    )
    row_count = is_included.sum()
    degrees_of_freedom = row_count - len(labels)
    if degrees_of_freedom < 1:
        message = (
            f"Estimating {len(labels)} coefficients requires more than {len(labels)} actors with "
            f"complete data, got {row_count}."
        )
        raise NetlabError(" ".join([message, *notes]))
    if network.modes is not None and np.ptp(network.modes[is_included]):
        raise NetlabError(
            f"{after_name} has values in both modes of two-mode data, which one regression cannot "
            "model. Pass values for the actors of one mode only."
        )
    if set(exclusions) - {NO_ALTERS_REASON}:
        notes.append(f"Those whose {before_name} is known still count in the exposure of others.")
    notes += _make_pooling_notes(network, actor_covariates)
    if family == "logit":
        estimates, loglik, covariance = fit_logistic_regression(
            X[is_included], y[is_included], labels, "behaviour"
        )
        residual_std = None
        degrees_of_freedom = np.inf
    else:
        require_full_rank(X[is_included], labels)
        estimates, loglik, covariance, residual_std = _fit_least_squares(X, y, is_included)
    return Fit(
        f"Influence model of {after_name} among {row_count} actors",
        "log odds" if family == "logit" else "linear",
        make_wald_table(estimates, np.sqrt(covariance.diagonal()), labels, degrees_of_freedom),
        InfluenceModel(network, after_name, X @ estimates, residual_std, float(loglik)),
        notes=notes,
        details={"ties": network.tie_type, "left_out": exclusions.to_dict()},
        likelihood_info=LikelihoodInfo.from_outcomes(
            len(labels) + (residual_std is not None), pd.Series(y, network.index)[is_included]
        ),
    )


def _make_pooling_notes(network: Network, covariates: Mapping[str, Any]) -> list[str]:
    """Return a note if the regression pools several networks without a factor for them."""
    if resolve_several_groups(network):
        attribute = network.within_attribute
    else:
        union = find_undeclared_union(network)
        attribute = union.attribute if union else None
    if attribute is None or isinstance(covariates.get(attribute), pd.Categorical):
        return []
    return [
        f"The groups of {attribute!r} share one intercept, so a change in a whole group counts as "
        f"influence. To separate the two, add {attribute!r} to covariates, with text values."
    ]


def _find_exclusion_reasons(variables: list[tuple[str, Any]], exposures: pd.Series) -> pd.Series:
    """Return each actor's first reason for exclusion, or "" if it has complete data."""
    masks = {f"they lack {name}": pd.isna(values) for name, values in variables}
    is_exposure_missing = exposures.isna().to_numpy()
    masks[NO_ALTERS_REASON] = is_exposure_missing & exposures.index.isin(
        exposures.attrs["no_alters"]
    )
    masks["their exposure is unknown"] = is_exposure_missing
    return pd.Series(np.select(list(masks.values()), list(masks), ""), exposures.index)


def _fit_least_squares(
    X: np.ndarray, y: np.ndarray, row_mask: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray, float]:
    """Return the OLS estimates, log-likelihood, covariance and residual standard deviation."""
    row_count = row_mask.sum()
    column_scales = np.abs(X[row_mask]).max(axis=0)
    pseudoinverse = np.linalg.pinv(X[row_mask] / column_scales) / column_scales[:, None]
    estimates = pseudoinverse @ y[row_mask]
    sum_of_squares = max(((y - X @ estimates)[row_mask] ** 2).sum(), MIN_SUM_OF_SQUARES)
    residual_variance = sum_of_squares / (row_count - X.shape[1])
    covariance = residual_variance * pseudoinverse @ pseudoinverse.T
    loglik = -row_count / 2 * (np.log(2 * np.pi * sum_of_squares / row_count) + 1)
    return estimates, loglik, covariance, np.sqrt(residual_variance)


@dataclass(frozen=True, eq=False)
class InfluenceModel:
    network: Network
    outcome_name: str
    linear_predictor: np.ndarray
    residual_std: float | None  # None for a binary behaviour.
    max_loglik: float

    def loglik(self) -> float:
        return self.max_loglik

    def predict(self) -> pd.Series:
        predictions = (
            expit(self.linear_predictor) if self.residual_std is None else self.linear_predictor
        )
        return mark_actor_index(pd.Series(predictions, self.network.index, name=self.outcome_name))

    def simulate(self, rng: np.random.Generator, draw_count: int) -> list[nx.Graph]:
        shape = draw_count, len(self.linear_predictor)
        if self.residual_std is None:
            draws: np.ndarray = 1 * (rng.logistic(size=shape) < self.linear_predictor)
        else:
            draws = rng.normal(self.linear_predictor, self.residual_std, shape)
        is_missing = np.isnan(self.linear_predictor)
        if is_missing.any():
            draws = np.where(is_missing, np.nan, draws)
        return make_graphs_with_attribute(self.network, self.outcome_name, draws)
