"""Exponential random graph models: P(network) ∝ exp(coefficients · statistics)."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.design import validate_model_network
from netlab.models.ergm.constraints import (
    find_constant_terms,
    format_constraint,
    parse_constraints,
    require_unsaturated_bounds,
)
from netlab.models.ergm.data import ErgmData
from netlab.models.ergm.mcmle import fit_mcmle
from netlab.models.ergm.model import ErgmModel, build_ergm_data, build_ergm_terms
from netlab.models.ergm.offsets import (
    find_infinite_estimates,
    resolve_offsets,
    validate_coefficients,
)
from netlab.models.estimates import Coefficients, make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.formula.registry import TERMS
from netlab.models.formula.term_builder import get_change_specs
from netlab.models.mcmc_fit import make_mcmle_fit
from netlab.network.cell_layout import CellLayout, as_declared_network, make_cell_layout
from netlab.network.core import Network
from netlab.network.validation import GraphLike
from netlab.network.within import Within
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit, LikelihoodInfo, simulate_from_model
from netlab.validation import validate_choice, validate_integer

DEFAULT_STEPS_PER_DYAD = 10
MAX_DEFAULT_THIN = 2_000_000
MAX_THIN = 10**9
MAX_LISTED_TERMS = 30


@public
def ergm(
    G: GraphLike,
    formula: str,
    method: str = "mle",
    *,
    constraints: str | None = None,
    offset_coef: Coefficients | float | None = None,
    covariates: Covariates = None,
    within: Within = None,
    seed: Seed = None,
) -> Fit:
    """Fit an exponential random graph model (ERGM) by maximum likelihood.

    A tie's log odds, given all other ties, are coefficients · change statistics. If every term is
    dyad-independent, the fit is exact. A degenerate model raises an error, whatever the seed. With
    unknown pairs, the fit maximises the likelihood of the observed pairs. A category with no ties
    gets the estimate −∞, and the other terms are fitted to the remaining pairs.

    Parameters
    ----------
    formula
        Terms joined by +. `a:b` is an interaction, and `a * b` is `a + b + a:b`. The terms are:
        {terms}
    method
        "mle" is Monte Carlo maximum likelihood (MCMLE). "mple", maximum pseudolikelihood, is fast,
        but its standard errors are unreliable.
    constraints
        Restrict the sample space to the networks that the survey allowed. "bd(maxout=5)" bounds each
        actor's out-degree, and `maxin` the in-degree. "edges" fixes the number of ties, and
        "odegrees", "idegrees" and "degrees" fix each actor's degrees. Terms that are then constant,
        such as `edges`, are omitted.
    offset_coef
        The fixed coefficient of each term that is written inside `offset()`. `-np.inf` forbids a
        covariate's ties.
    within
        The groups, such as classes, inside which ties are possible: an attribute or any form of
        `groups`. It defaults to the groups that `G` declares, and False means one network. All
        groups share the coefficients, and a constraint holds in each group separately.

    Returns
    -------
    Fit
        `mc_error` is each estimate's Monte Carlo standard error. `loglik` is computed on first
        access, and `predict()` gives each tie's probability given the rest of the network, unknown
        pairs included.

    Examples
    --------
    At the estimate, the expected statistics equal the observed ones. With five actors, that can
    be checked over all 1,024 networks:

    >>> from itertools import product
    >>> from scipy.spatial.distance import squareform
    >>> networks = np.array([squareform(ties) for ties in product([0, 1], repeat=10)])
    >>> triangles = (networks @ networks * networks).sum(axis=(1, 2)) / 6
    >>> statistics = np.column_stack([networks.sum(axis=(1, 2)) / 2, triangles])
    >>> fit = nl.ergm(nx.bull_graph(), "edges + triangle", seed=1)  # It has 5 ties and 1 triangle.
    >>> weights = np.exp(statistics @ fit.coefficients["estimate"])
    >>> np.allclose(weights @ statistics / weights.sum(), [5, 1], atol=0.1)
    True

    References
    ----------
    Robins, Pattison, Kalish and Lusher (2007), An introduction to exponential random graph (p*)
    models for social networks, Social Networks 29.
    """
    validate_choice("method", method, ["mle", "mple"])
    network = as_declared_network(G, within, "ergm", weight=None, missing=True)
    layout = make_cell_layout(network)
    rng = make_rng(seed)
    terms = build_ergm_terms(G, network, formula, covariates, "ergm")
    constraint, fixes_observed = parse_constraints(constraints, network)
    if fixes_observed:
        raise NetlabError(
            f"constraints={constraints!r} is valid only for simulate_ergm. Remove 'observed': ergm "
            "handles unknown pairs automatically."
        )
    labels = [term.label.replace("offset(edges)", "edges") for term in terms]
    validate_model_network(network, ["edges"] if constraint.preserved else labels, "ergm")
    if network.missing_mask.nnz == layout.cell_count - len(network):
        raise NetlabError(
            "ergm requires at least one observed dyad, and all dyads of G are unknown."
        )
    require_unsaturated_bounds(constraint, network, layout)

    # Constant terms are omitted. Offsets and infinite estimates are fixed, and the rest estimated.
    adjacency = layout.gather_ties(network)
    non_offset_specs = get_change_specs(term for term in terms if not term.is_offset)
    constant_labels = find_constant_terms(non_offset_specs, constraint, layout)
    terms = [term for term in terms if term.label not in constant_labels]
    infinite_estimates = find_infinite_estimates(terms, adjacency, layout)
    fixed_coefficients = resolve_offsets(terms, offset_coef, adjacency, layout) | infinite_estimates
    if len(fixed_coefficients) == len(terms):
        raise NetlabError(
            "formula has no term to estimate: constraints, offset_coef or the data fix "
            f"{format_list([*constant_labels, *fixed_coefficients])}. Add other terms."
        )
    change_specs = get_change_specs(terms)
    data = build_ergm_data(network, change_specs, fixed_coefficients, constraint)
    if len(data.missing_dyads) and not data.is_dyad_independent:
        # Missing dyads affect the observed ones, so check that their covariates are known too.
        build_ergm_terms(G, _clear_missing_mask(network), formula, covariates, "ergm")

    def make_model(estimates: np.ndarray, thin: int) -> ErgmModel:
        coefficients = dict(zip(data.labels, estimates, strict=True)) | fixed_coefficients
        return ErgmModel(
            network,
            change_specs,
            coefficients=np.array([coefficients[label] for label in change_specs]),
            thin=thin,
            seed=int(rng.integers(2**62)),
            constraints=constraints,
            fixed_labels=tuple(fixed_coefficients),
        )

    title = f"ERGM of {len(network)} actors"
    if layout.is_grouped:
        title += f" in {len(layout.members):,} groups"
    if method == "mple" or data.is_dyad_independent:
        fit = _make_mple_fit(data, title, partial(make_model, thin=_compute_default_thin(network)))
    else:
        if (
            "mutual" in data.labels
            and not ((adjacency == 1) & (layout.transpose(adjacency) == 0)).any()
        ):
            raise NetlabError(
                "mutual has no finite estimate: every tie is reciprocated. Use nl.symmetrize(G)."
            )
        check_limit("ergm", Quantity.OPERATIONS, data.values.sum() * data.chain.step_cost)
        result = fit_mcmle(data, rng)
        model = make_model(result.coefficients, result.thin)
        fit = make_mcmle_fit(result, title, model, details=_make_details(data, result.statistics))
    has_likelihood = method == "mle" or data.is_dyad_independent
    return replace(
        fit,
        coefficients=fit.coefficients.reindex(list(change_specs)).fillna(
            {"estimate": fixed_coefficients}
        ),
        notes=[*_generate_notes(layout, data, constant_labels, infinite_estimates), *fit.notes],
        likelihood_info=_make_likelihood_info(network, data) if has_likelihood else None,
    )


def _make_mple_fit(
    data: ErgmData, title: str, make_model: Callable[[np.ndarray], ErgmModel]
) -> Fit:
    """Fit by maximum pseudolikelihood, which is the MLE if the model is dyad-independent."""
    if not data.is_dyad_independent and (
        len(data.missing_dyads) or data.chain.constraint.preserved
    ):
        raise NetlabError(
            "method='mple' conditions each tie on all the others, so it supports neither unknown "
            "pairs nor constraints that fix the edge count or degrees. Use method='mle'."
        )
    estimates, _, covariance = data.fit_mple()
    table = make_wald_table(estimates, np.sqrt(covariance.diagonal()), data.labels)
    changes = data.chain.compute_changes(data.missing_dyads)
    imputed_statistics = (
        expit(changes @ data.append_fixed(estimates)) @ changes[:, : len(estimates)]
    )
    details = _make_details(data, data.statistics + imputed_statistics)
    if data.is_dyad_independent:
        return Fit(title, "log odds", table, make_model(estimates), details=details)
    notes = ["Pseudolikelihood: these standard errors and intervals are unreliable."]
    title += ", by pseudolikelihood"
    return Fit(title, "log odds", table, make_model(estimates), notes=notes, details=details)


def _make_details(data: ErgmData, statistics: np.ndarray) -> dict[str, Any]:
    return {"statistics": pd.Series(statistics, data.labels), "ties": "presence"}


def _make_likelihood_info(network: Network, data: ErgmData) -> LikelihoodInfo:
    """Add the constraint to the fingerprint: likelihoods under different ones are not comparable."""
    info = LikelihoodInfo.from_outcomes(len(data.labels), network)
    checksum = zlib.crc32(repr(tuple(data.chain.constraint)).encode()) if data.is_constrained else 0
    return replace(
        info, fingerprint=info.fingerprint + checksum, observation_count=len(data.variables)
    )


def _generate_notes(
    layout: CellLayout,
    data: ErgmData,
    constant_labels: list[str],
    infinite_estimates: Mapping[str, float],
) -> Iterator[str]:
    if layout.is_grouped:
        yield "Ties are possible only inside a group, and all groups have the same coefficients."
    if layout.is_grouped and not data.chain.constraint.preserved:
        yield (
            "A difference in density between groups that no term explains can pass for reciprocity "
            "or closure. To allow for it, use nodefactor of the groups, or constraints='edges'."
        )
    if missing_count := len(data.missing_dyads):
        yield (
            f"{missing_count:,} of {missing_count + len(data.variables):,} pairs are unknown. The fit "
            "takes them to follow the same model as the others."
        )
    if data.is_constrained:
        phrase = format_constraint(
            data.chain.constraint, data.chain.table.directed, layout.is_grouped
        )
        yield (
            f"Among networks {phrase}. A "
            "log-likelihood is the gain over a model in which these are equally likely."
        )
    if constant_labels:
        yield (
            "Left out, since the constraint fixes their values: "
            f"{format_list(constant_labels, MAX_LISTED_TERMS)}."
        )
    for value, quantifier in [(-np.inf, "none"), (np.inf, "all")]:
        if labels := [label for label, estimate in infinite_estimates.items() if estimate == value]:
            yield (
                f"The data have {quantifier} of the ties that are counted by "
                f"{format_list(labels, MAX_LISTED_TERMS)}, so the estimate is {value}. The other "
                "terms are fitted to the rest."
            )


@public
def simulate_ergm(
    G: GraphLike | int,
    formula: str,
    coefficients: Coefficients,
    size: int | None = None,
    *,
    constraints: str | None = None,
    every: int | None = None,
    covariates: Covariates = None,
    within: Within = None,
    seed: Seed = None,
) -> Any:
    """Simulate a network, or a list of `size` networks, from an ERGM by Metropolis-Hastings.

    Parameters
    ----------
    G
        The actors and the chain's initial network. An integer is the number of actors of an empty
        undirected network.
    coefficients
        One for each term: a list in their order, or a mapping by label.
    size
        The number of networks to draw.
    constraints
        As for `ergm`, with the fixed quantities taken from G. The networks have no unknown pairs.
        With "observed", the observed pairs of G are fixed, and only its unknown pairs are drawn.
    every
        The thinning interval: the number of steps per network, by default ten times the number of
        dyads. Burn-in is ten times this interval.
    within
        As for `ergm`. The networks have ties only inside groups, and declare the groups.

    Returns
    -------
    Graph or list of Graph
        One network, or with a `size` a list.

    Examples
    --------
    With `edges` alone, the coefficient is each tie's log odds:

    >>> G = nl.simulate_ergm(100, "edges", [np.log(0.2 / 0.8)], seed=1)
    >>> round(nx.density(G), 1)
    0.2

    References
    ----------
    Snijders, Pattison, Robins and Handcock (2006), New specifications for exponential random graph
    models, Sociological Methodology 36.
    """
    if isinstance(G, int):
        subject = "simulate_ergm" if within is None or within is False else Operation.GROUPED_MODEL
        check_limit(subject, Quantity.ACTORS, validate_integer("G (the number of actors)", G, 2))
        G = nx.empty_graph(G)
    network = as_declared_network(G, within, "simulate_ergm", weight=None, missing=True)
    terms = build_ergm_terms(G, _clear_missing_mask(network), formula, covariates, "simulate_ergm")
    change_specs = get_change_specs(terms)
    _, fixes_observed = parse_constraints(constraints, network)
    if fixes_observed and not network.missing_mask.nnz:
        raise NetlabError(
            f"constraints={constraints!r} draws only unknown pairs, and G has none. "
            "Remove 'observed'."
        )
    if every is None:
        thin = _compute_default_thin(network)
    else:
        thin = validate_integer("every", every, maximum=MAX_THIN)
    aligned_coefficients = validate_coefficients(change_specs, coefficients)
    model = ErgmModel(network, change_specs, aligned_coefficients, thin, 0, constraints)
    return simulate_from_model(model, size, seed)


def _clear_missing_mask(network: Network) -> Network:
    return replace(network, missing_mask=sparse.csr_array(network.missing_mask.shape))


def _compute_default_thin(network: Network) -> int:
    sizes = make_cell_layout(network).group_sizes
    dyad_counts = sizes * (sizes - 1) // (1 if network.directed else 2)
    return int(np.minimum(DEFAULT_STEPS_PER_DYAD * dyad_counts, MAX_DEFAULT_THIN).sum())


def _format_term_list() -> str:
    return "".join(
        f"\n    - {definition.example}: {definition.make_terms.__doc__}"
        for definition in TERMS.values()
    )


if ergm.__doc__:
    ergm.__doc__ = ergm.__doc__.replace("{terms}", _format_term_list())
