"""The autologistic actor attribute model (ALAAM), which uses the ERGM sampler and MCMLE."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.models.ergm.chain import MetropolisChain
from netlab.models.ergm.data import ErgmData
from netlab.models.ergm.degeneracy import make_degeneracy_error
from netlab.models.ergm.importance_sampling import maximize_likelihood_ratio
from netlab.models.ergm.loglik import estimate_loglik
from netlab.models.ergm.mcmle import fit_mcmle
from netlab.models.ergm.term_table import build_term_table
from netlab.models.estimates import (
    Coefficients,
    align_coefficients,
    make_graphs_with_attribute,
    make_wald_table,
)
from netlab.models.formula.covariates import Attribute, FormulaData, make_design_columns
from netlab.models.formula.registry import ChangeSpec
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.models.mcmc_fit import make_mcmle_fit
from netlab.network.core import Network
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.logistic_regression import require_full_rank, require_no_separation
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit, LikelihoodInfo, simulate_from_model

MAX_ENUMERATED_ACTORS = 18
SEPARATION_VARIANCE_THRESHOLD = 1e6  # A larger variance suggests an infinite estimate.
LOGLIK_STEPS_PER_ACTOR = 10
SIMULATION_STEPS_PER_ACTOR = 100


@public
def alaam(G: GraphLike, attribute: Attribute, *, covariates: Any = (), seed: Seed = None) -> Fit:
    """Fit an autologistic actor attribute model (ALAAM) to a binary attribute, with the ties fixed.

    An actor's log odds of having the attribute, given all other actors, are `density` + `activity` ×
    its degree + `contagion` × its number of neighbours with the attribute + any covariates. Up to 18
    actors the maximum likelihood estimate is exact; above that it is by MCMLE. Contagion shows that
    the attribute clusters on ties, but not why.

    With directed ties, `sender` × out-degree and `receiver` × in-degree replace `activity`.
    `contagion` then counts the ties to and from actors with the attribute, so a reciprocated tie
    counts twice.

    Parameters
    ----------
    attribute
        An attribute's name, or values by actor. They are 0 or 1.
    covariates
        Attribute names, or a dict of values by actor. Strings or a Categorical are a factor.

    Returns
    -------
    Fit
        `predict()` gives each actor's probability, given everyone else's attribute.

    Examples
    --------
    At the estimate, the expected statistics over all possible outcomes equal the observed ones:

    >>> from itertools import product
    >>> y = nl.to_matrix(nx.barbell_graph(3, 2)).to_numpy()
    >>> observed = (1, 1, 1, 0, 0, 0, 0, 1)
    >>> compute_statistics = lambda z: [sum(z), y.sum(axis=0) @ z, z @ y @ z / 2]
    >>> statistics = np.array([compute_statistics(z) for z in product([0, 1], repeat=8)])
    >>> fit = nl.alaam(y, dict(enumerate(observed)))
    >>> weights = np.exp(statistics @ fit.coefficients["estimate"])
    >>> np.allclose(weights @ statistics / weights.sum(), compute_statistics(observed))
    True

    References
    ----------
    Robins, Pattison and Elliott (2001), Network models for social influence processes,
    Psychometrika 66.
    """
    network = as_network(G, "alaam", weight=None, undeclared_union=False)
    rng = make_rng(seed)
    values = FormulaData(network, {}).get_binary(attribute)
    terms = _build_alaam_terms(network, covariates)
    if not network.ties.nnz:
        raise NetlabError("alaam requires at least one tie to estimate contagion, and G has none.")
    omitted_terms = _find_inestimable_degree_terms(network)
    terms = {label: spec for label, spec in terms.items() if label not in omitted_terms}
    data = _build_alaam_data(network, terms, values)
    name = attribute if isinstance(attribute, str) else "attributed"
    title = f"ALAAM of {name} among {len(network)} actors"
    fit_fields: dict[str, Any] = {
        "notes": [
            f"{label} is left out, since {reason}." for label, reason in omitted_terms.items()
        ],
        "details": {"statistics": pd.Series(data.statistics, data.labels), "ties": "presence"},
        "likelihood_info": LikelihoodInfo.from_outcomes(
            len(terms), pd.Series(values, network.index)
        ),
    }
    if len(network) > MAX_ENUMERATED_ACTORS:
        result = fit_mcmle(data, rng)
        model_seed = int(rng.integers(2**62))
        model = AlaamModel(network, terms, values, result.coefficients, name, model_seed)
        return make_mcmle_fit(result, title, model, **fit_fields)
    estimates, loglik, covariance = _fit_by_enumeration(network, data)
    table = make_wald_table(estimates, np.sqrt(covariance.diagonal()), data.labels)
    model = AlaamModel(network, terms, values, estimates, name, seed=0, exact_loglik=loglik)
    return Fit(title, "log odds", table, model, **fit_fields)


@public
def simulate_alaam(
    G: GraphLike,
    coefficients: Coefficients,
    size: int | None = None,
    *,
    covariates: Any = (),
    seed: Seed = None,
) -> Any:
    """Simulate the attribute `attributed` from an ALAAM, on a copy of G or on `size` copies.

    Parameters
    ----------
    coefficients
        Those of density, activity, contagion, and then any covariates. With directed ties, sender
        and receiver replace activity.
    size
        The number of copies to draw.
    covariates
        Attribute names, or a dict of values by actor. Strings or a Categorical are a factor.

    Returns
    -------
    Graph or list of Graph
        One copy, or with a `size` a list.

    Examples
    --------
    >>> G = nl.simulate_alaam(nl.datasets.line(3), [50, 0, 0], seed=1)
    >>> G.nodes["A"]
    {'attributed': 1}

    References
    ----------
    Robins, Pattison and Elliott (2001), Network models for social influence processes,
    Psychometrika 66.
    """
    network = as_network(G, "simulate_alaam", weight=None, two_mode=True, grouped=True)
    terms = _build_alaam_terms(network, covariates)
    rng = make_rng(seed)
    initial_values = 1.0 * (rng.random(len(network)) < 0.5)
    aligned_coefficients = align_coefficients(coefficients, list(terms))
    model = AlaamModel(network, terms, initial_values, aligned_coefficients, "attributed", seed=0)
    return simulate_from_model(model, size, rng)


@dataclass(frozen=True, eq=False)
class AlaamModel:
    """An ALAAM with its coefficients, and the observed values of its binary attribute."""

    network: Network
    terms: dict[str, ChangeSpec]
    attribute_values: np.ndarray
    coefficients: np.ndarray
    attribute_name: str
    seed: int
    exact_loglik: float | None = None  # Set if the fit was by enumeration.

    def loglik(self) -> float:
        if self.exact_loglik is not None:
            return float(self.exact_loglik)
        thin = LOGLIK_STEPS_PER_ACTOR * len(self.network)
        return estimate_loglik(self._build_data(), self.coefficients, thin, make_rng(self.seed))

    def predict(self) -> pd.Series:
        """Return each actor's probability of the attribute, conditional on all other actors."""
        data = self._build_data()
        log_odds = data.chain.compute_changes(data.variables) @ self.coefficients
        return mark_actor_index(
            pd.Series(expit(log_odds), self.network.index, name=self.attribute_name)
        )

    def simulate(self, rng: np.random.Generator, draw_count: int) -> list[nx.Graph]:
        thin = SIMULATION_STEPS_PER_ACTOR * len(self.network)
        chain = self._build_data().chain
        assert isinstance(chain, MetropolisChain)
        matrices = chain.draw_matrices(self.coefficients, draw_count, thin, rng)
        progress_bar = make_progress_bar("Simulating", iterable=matrices, total=draw_count)
        return make_graphs_with_attribute(
            self.network, self.attribute_name, (matrix[-1] for matrix in progress_bar)
        )

    def _build_data(self) -> ErgmData:
        return _build_alaam_data(self.network, self.terms, self.attribute_values)


def _build_alaam_terms(network: Network, covariates: Any) -> dict[str, ChangeSpec]:
    if len(network) < 2:
        raise NetlabError(f"An ALAAM requires at least two actors in G, got {len(network)}.")
    # With the ties fixed, degree is an actor covariate.
    degree_axes = {"sender": 1, "receiver": 0} if network.directed else {"activity": 1}
    terms = {"density": ChangeSpec(StatisticKind.ACTOR)}
    for label, axis in degree_axes.items():
        terms[label] = ChangeSpec(StatisticKind.ACTOR, network.ties.sum(axis=axis))
    terms["contagion"] = ChangeSpec(StatisticKind.CONTAGION)
    columns = make_design_columns(FormulaData(network, {}).get_actor_covariates(covariates))
    if duplicates := terms.keys() & columns.keys():
        raise NetlabError(
            f"covariates has {format_list(duplicates)}, which is the label of a built-in ALAAM term. "
            "Rename the covariate."
        )
    return terms | {
        label: ChangeSpec(StatisticKind.ACTOR, values) for label, values in columns.items()
    }


def _find_inestimable_degree_terms(network: Network) -> dict[str, str]:
    """Return, with the reason, each directed degree term that is collinear with an earlier term."""
    if not network.directed:
        return {}
    out_degrees = network.ties.sum(axis=1)
    in_degrees = network.ties.sum(axis=0)
    reasons = {}
    if not np.ptp(out_degrees):
        reasons["sender"] = "everyone sends equally many ties"
    if not np.ptp(in_degrees):
        reasons["receiver"] = "everyone receives equally many ties"
    elif (out_degrees == in_degrees).all():
        reasons["receiver"] = "each actor receives as many ties as it sends"
    return reasons


def _build_alaam_data(
    network: Network, terms: dict[str, ChangeSpec], values: np.ndarray
) -> ErgmData:
    table = build_term_table(terms.values(), len(network), network.directed)
    chain = MetropolisChain.from_adjacency(
        table, network.to_dense(), values, toggles_attributes=True
    )
    variables = np.repeat(np.arange(len(network), dtype=np.int64), 2).reshape(-1, 2)
    return ErgmData(chain, list(terms), variables, values, "attribute")


def _fit_by_enumeration(network: Network, data: ErgmData) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the exact estimates, log-likelihood and covariance."""
    data.fit_independent_terms()  # Raises for inestimable covariates.
    standardized_data, basis = data.standardize_covariates()
    statistics = _enumerate_statistics(network, standardized_data)
    differences = (statistics - standardized_data.statistics).round(12)
    differences, counts = np.unique(differences, axis=0, return_counts=True)
    require_full_rank(differences, data.labels)
    estimates, loglik, covariance = maximize_likelihood_ratio(differences, np.log(counts))
    if covariance is None or np.abs(covariance).max() > SEPARATION_VARIANCE_THRESHOLD:
        require_no_separation(-differences, 0 * differences[:1], data.labels, "attribute")
    if covariance is None:
        raise make_degeneracy_error("contagion")
    return basis @ estimates, loglik, basis @ covariance @ basis.T


def _enumerate_statistics(network: Network, data: ErgmData) -> np.ndarray:
    """Return the statistics of all 2ⁿ outcomes. In row r, bit i of r is actor i's attribute."""
    statistics = np.zeros((1, len(data.labels)))
    adjacency = network.to_dense().astype(np.int64)
    actor_bits = 2 ** np.arange(len(network))
    neighbour_bitsets = [adjacency @ actor_bits]
    if network.directed:
        neighbour_bitsets.append(adjacency.T @ actor_bits)
    for actor in range(len(network)):
        new_rows = statistics + data.chain.table.actor_values[actor]
        for bitsets in neighbour_bitsets:
            neighbour_counts = np.bitwise_count(np.arange(len(statistics)) & bitsets[actor])
            new_rows[:, data.labels.index("contagion")] += neighbour_counts
        statistics = np.vstack([statistics, new_rows])
    return statistics
