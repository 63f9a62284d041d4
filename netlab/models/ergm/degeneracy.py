"""Checks for degeneracy: a model whose mass lies on nearly empty or nearly complete outcomes."""

import numpy as np
from scipy.special import entr, expit

from netlab.errors import NetlabError
from netlab.models.ergm.chain import MetropolisChain
from netlab.models.ergm.change_statistics import DYAD, compute_complete_statistics
from netlab.models.ergm.data import ErgmData
from netlab.models.ergm.grouped_chain import ErgmChain, GroupedChain
from netlab.models.ergm.loglik import estimate_loglik

# Distances between simulated and observed statistics, in standard deviations.
DISTANCE_TOLERANCE = 0.5  # The largest at which the model's mean matches the data.
RETURN_DISTANCE = 3  # Below this, a chain that started at an extreme has returned to the data.
MAX_RETURN_DRAWS = 25  # The draws allowed for that return, each of two steps per variable.
OFFSET_INTERCEPT_DRAWS = 200  # To estimate the spread of an intercept that is not estimated.
QUADRATURE_NODE_COUNT = 8
DRAWS_PER_NODE = 30
BURN_IN_DRAWS = 5
COMPARISON_DECIMALS = 9  # An infinite coefficient would amplify rounding errors.
# Above these log odds of its complete network, a block's chain is trapped in a minor mode.
MAX_BLOCK_LOG_ODDS = 20


def require_unimodal(
    data: ErgmData,
    estimates: np.ndarray,
    simulated_statistics: np.ndarray,
    thin: int,
    rng: np.random.Generator,
) -> None:
    """Raise if the model has a second mode at the empty or complete outcome.

    The chains that gave `simulated_statistics` started at the data, and can miss such a mode. So
    start a chain at each extreme. If it does not return, estimate that mode's probability, and
    raise if it shifts the model's mean by more than `DISTANCE_TOLERANCE`.
    """
    coefficients = data.append_fixed(estimates)
    labels = [label.removeprefix("offset(").removesuffix(")") for label in data.all_labels]
    intercept_index = labels.index("edges" if data.outcome == "tie" else "density")
    if intercept_index >= len(estimates):
        draws = data.chain.copy().draw_sample(coefficients, OFFSET_INTERCEPT_DRAWS, thin, rng)
        simulated_statistics = draws.statistics
    observed_count = data.values.sum()
    count_std = simulated_statistics[:, intercept_index].std()
    observed = data.chain.statistics
    sweep_steps = 2 * len(data.values)
    for extreme_value, sign in ((1, 1), (0, -1)):
        toggles = data.variables[(data.values != extreme_value) & _find_free_variables(data)]
        extreme_chain = data.chain.copy().apply_toggles(toggles)
        chain = extreme_chain.copy()
        for _ in range(MAX_RETURN_DRAWS):
            simulated = chain.draw_sample(coefficients, 1, max(sweep_steps, thin), rng).statistics[
                0
            ]
            distance = sign * (simulated[intercept_index] - observed_count) / count_std
            if distance < RETURN_DISTANCE:
                break
        else:
            mode_log_odds = coefficients @ (extreme_chain.statistics - observed)
            mode_log_odds += estimate_loglik(data, estimates, thin, rng)
            mode_log_odds += _estimate_log_mode_mass(
                extreme_chain, coefficients, intercept_index, sign, sweep_steps, rng
            )
            if expit(mode_log_odds) * distance > DISTANCE_TOLERANCE:
                raise diagnose_failure(data, coefficients * (simulated - observed))


def _find_free_variables(data: ErgmData) -> np.ndarray:
    """Return a mask of the variables that no covariate with an infinite coefficient fixes."""
    table = data.chain.table
    is_infinite = np.isinf([*[0] * len(data.labels), *data.fixed_coefficients.values()])
    is_fixing_term = is_infinite & (table.kind_codes == DYAD)
    if not is_fixing_term.any():
        return np.ones(len(data.variables), dtype=bool)
    return data.chain.compute_changes(data.variables) @ is_fixing_term <= 0


def require_no_complete_mode(
    data: ErgmData, estimates: np.ndarray, thin: int, rng: np.random.Generator
) -> None:
    """Raise if the complete network is more probable than all networks like the data together.

    A small group may well be complete, and its chain then gets there. So for several groups,
    each block is judged by a simulated network, and must not be far less probable.
    """
    coefficients = data.append_fixed(estimates)
    if not isinstance(data.chain, GroupedChain):
        _check_complete_odds(data, data.chain, coefficients, np.array([data.chain.actor_count]), 0)
        return
    grouped_chain = data.chain.copy()
    grouped_chain.draw_sample(coefficients, BURN_IN_DRAWS, thin, rng)
    for chain, block in zip(grouped_chain.chains, grouped_chain.blocks, strict=True):
        _check_complete_odds(data, chain, coefficients, block.group_sizes, MAX_BLOCK_LOG_ODDS)


def _check_complete_odds(
    data: ErgmData,
    chain: MetropolisChain,
    coefficients: np.ndarray,
    group_sizes: np.ndarray,
    max_log_odds: float,
) -> None:
    """Raise if the log odds of the complete network, against those like `chain`'s, are too high.

    Their total is at most its probability times the number of networks with its density.
    """
    table = chain.table
    complete_statistics = compute_complete_statistics(table, group_sizes)
    log_ratios = coefficients * (complete_statistics - chain.statistics).round(COMPARISON_DECIMALS)
    density = chain.state.edge_count[0] / max(len(table.dyads), 1)
    if log_ratios.sum() > len(table.dyads) * (entr(density) + entr(1 - density)) + max_log_odds:
        term = table.dependent_terms[log_ratios[table.dependent_terms].argmax()]
        raise make_degeneracy_error(data.all_labels[term])


def _estimate_log_mode_mass(
    extreme_chain: ErgmChain,
    coefficients: np.ndarray,
    intercept_index: int,
    sign: int,
    thin: int,
    rng: np.random.Generator,
) -> float:
    """Estimate log(P(the mode around an extreme outcome) / P(that outcome)) by path sampling.

    The path starts at an infinite intercept, which allows only the extreme. The derivative along
    it is the mean number of variables that differ from the extreme.
    """
    nodes, weights = np.polynomial.legendre.leggauss(QUADRATURE_NODE_COUNT)
    is_intercept = np.arange(len(coefficients)) == intercept_index
    extreme_count = extreme_chain.statistics[intercept_index]
    chain = extreme_chain.copy()
    log_mass = 0.0
    for odds_factor, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
        shifted_coefficients = coefficients - sign * np.log(odds_factor) * is_intercept
        draws = chain.draw_sample(shifted_coefficients, DRAWS_PER_NODE, thin, rng)
        mean_count = draws.statistics[BURN_IN_DRAWS:, intercept_index].mean()
        log_mass += weight * abs(mean_count - extreme_count) / odds_factor
    return log_mass


def make_degeneracy_error(label: str) -> NetlabError:
    if label == "contagion":
        hint = "The attribute may be too strongly autocorrelated on the network for this model."
    elif "mutual" in label:
        hint = (
            "All or none of its ties may be reciprocated. Remove the term, or exclude that category "
            "with levels=."
        )
    elif label.startswith(("gw", "transitiveties", "cyclicalties")):
        hint = "Remove the term, or add terms that explain the clustering, such as nodematch."
    else:
        hint = "Remove the term or, for triangles and stars, use gwesp(0.5) or gwdegree(0.5)."
    return NetlabError(
        f"{label} has no usable estimate: the model is degenerate. No coefficients were found that "
        "reproduce the observed statistics: simulated outcomes are nearly empty or nearly complete, "
        f"or the data lie on the boundary of the sample space. {hint}"
    )


def diagnose_failure(data: ErgmData, discrepancies: np.ndarray) -> NetlabError:
    """Return the error for a failed fit. It names the term with the largest discrepancy."""
    if not len(data.dependent_terms):
        label = data.labels[int(np.abs(discrepancies[: len(data.labels)]).argmax())]
        return NetlabError(
            f"{label} has no usable estimate: its observed statistic is on the boundary of the "
            "range that constraints and offset_coef allow. Remove the term."
        )
    # Reciprocity alone never makes a model degenerate, so prefer any other term.
    worst_term = max(
        data.dependent_terms,
        key=lambda term: ("mutual" not in data.labels[term], abs(discrepancies[term])),
    )
    return make_degeneracy_error(data.labels[worst_term])
