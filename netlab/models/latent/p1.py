"""Holland and Leinhardt's p1: a sender and a receiver effect for each actor, and reciprocity."""

from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.models.design import Design, require_directed
from netlab.models.estimates import make_effects_table, make_wald_table
from netlab.models.formula.registry import ChangeSpec
from netlab.models.latent.dyad_states import (
    DYAD_STATES,
    DyadStateModel,
    compute_state_log_weights,
    compute_states_loglik,
    find_compatible_states,
)
from netlab.network.validation import GraphLike
from netlab.numerics.newton import maximize_newton
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.fit import Fit, LikelihoodInfo

INFINITE_LOG_ODDS = 200.0  # Equivalent to infinity in double precision.
# An estimate or a covariance beyond these bounds indicates separation.
MAX_ESTIMATE = 25
MAX_COVARIANCE = 1e6
DIVERGENT_ESTIMATE = 8  # Parameters beyond this are named in the error.


@public
def p1(G: GraphLike, *, seed: Seed = None) -> Fit:
    """Fit the p1 model (sender effects, receiver effects and reciprocity) by maximum likelihood.

    P(y_ij, y_ji) ∝ exp[y_ij (θ + a_i + b_j) + y_ji (θ + a_j + b_i) + ρ y_ij y_ji].

    `edges` is θ and `mutual` is ρ. The sender effects a and the receiver effects b each add up to
    0. An actor with a minimal or maximal in-degree or out-degree has an infinite effect, and the rest
    are centred. Unknown pairs are excluded.

    There are two parameters for each actor, so the estimates are somewhat too far from 0. The
    column `bias` has Cox and Snell's estimate of that, and the intervals and tests allow for it.

    Returns
    -------
    Fit
        Its `actors` has each one's `sender` and `receiver` effect.

    Examples
    --------
    >>> nl.p1(nl.datasets.sampson()).coefficients["estimate"].round(3).tolist()
    [-2.504, 3.153]

    At the estimate, every actor is expected to send and to receive just as many ties as it does:

    >>> y = nl.to_matrix(nl.datasets.sampson())
    >>> residuals = y - nl.p1(y).predict()
    >>> np.allclose([residuals.sum(axis=0), residuals.sum(axis=1)], 0, atol=1e-5)
    True

    References
    ----------
    Holland and Leinhardt (1981), An exponential family of probability distributions for directed
    graphs, JASA 76.
    """
    validate_unused_seed(seed)
    design = Design.from_formula(G, "edges", None, "p1", weight=None, undeclared_union=False)
    design = Design(design.network, design.terms | {"mutual": ChangeSpec("mutual")})
    network = design.network
    actor_count = len(design.network)
    require_directed(network, "p1", "nl.ame")
    effects, infinite_log_odds = _find_infinite_effects(design.outcomes)
    is_free = effects == 0
    if not is_free[:actor_count].any() or not is_free[actor_count:].any():
        raise NetlabError(
            "p1 has nothing to estimate: the degrees of `G` determine every tie, so no sender or "
            "no receiver effect is finite. Use nl.dyad_logit or nl.p2."
        )
    # The free sender effects, and the free receiver effects, use a sum-to-zero basis.
    bases = [
        np.eye(actor_count)[:, mask] @ linalg.null_space(np.ones((1, mask.sum())))
        for mask in np.split(is_free, 2)
    ]
    basis = linalg.block_diag(np.eye(2), *bases)
    compute_log_weights = partial(_compute_log_weights, infinite_log_odds)
    is_compatible = find_compatible_states(design.outcomes)
    jacobian = _build_predictor_jacobian(actor_count)

    def evaluate_objective(reduced_parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_weights = compute_log_weights(basis @ reduced_parameters)
        mean, state_covariance = _compute_state_moments(softmax(log_weights, axis=1))
        observed_mean, missing_covariance = _compute_state_moments(
            softmax(np.where(is_compatible, log_weights, -np.inf), axis=1)
        )
        blocks = sparse.bsr_array(
            (
                state_covariance - missing_covariance,
                np.arange(len(log_weights)),
                np.arange(len(log_weights) + 1),
            )
        )
        information = (jacobian.T @ (blocks @ jacobian)).toarray()
        return (
            compute_states_loglik(log_weights, is_compatible),
            basis.T @ (jacobian.T @ (observed_mean - mean).ravel()),
            basis.T @ information @ basis,
        )

    reduced_parameters, _, covariance = maximize_newton(
        evaluate_objective, np.zeros(basis.shape[1])
    )
    estimates = basis @ reduced_parameters
    if (
        covariance is None
        or np.abs(estimates).max() > MAX_ESTIMATE
        or np.abs(covariance).max() > MAX_COVARIANCE
    ):
        is_divergent = np.abs(estimates) > DIVERGENT_ESTIMATE
        names = network.get_actor_names(np.unique(np.flatnonzero(is_divergent[2:]) % actor_count))
        cause = "mutual" if is_divergent[1] or not names else f"The effect of {format_list(names)}"
        raise NetlabError(
            f"{cause} has no finite estimate in p1: its statistic is at the boundary of the range "
            "that the degrees allow. Use nl.p2, which pools information across actors."
        )
    covariance = basis @ covariance @ basis.T
    errors = np.sqrt(covariance.diagonal().clip(min=0))
    probabilities = (
        softmax(compute_log_weights(estimates), axis=1) * (is_compatible.sum(axis=1) == 1)[:, None]
    )
    bias = _compute_bias(jacobian, probabilities, covariance)[:2]
    table = make_wald_table(estimates[:2] - bias, errors[:2], ["edges", "mutual"])
    actors = make_effects_table(
        effects + estimates[2:], np.where(is_free, errors[2:], np.inf), network.index
    )
    infinite_actors = network.get_actor_names(np.unique(np.flatnonzero(~is_free) % actor_count))
    notes = ["corrected is the estimate less its bias, and the interval is around that."]
    if infinite_actors:
        notes.append(
            f"Infinite or unknown effects, left out of the centring: {format_list(infinite_actors)}."
        )
    senders, receivers = estimates[2:].reshape(2, 1, actor_count)
    draws = {"coefficients": estimates[None, :2], "senders": senders, "receivers": receivers}
    return Fit(
        f"p1 model of {actor_count} actors",
        "log odds",
        table.assign(estimate=estimates[:2], bias=bias),
        DyadStateModel(network, design, draws, infinite_log_odds),
        notes=notes,
        details={"ties": "presence"},
        likelihood_info=LikelihoodInfo.from_outcomes(2 * actor_count, network),
        actors=actors,
    )


def _find_infinite_effects(outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sender and then the receiver effects, and the log odds of the ties they determine.

    An effect is ±inf, NaN if the actor has no observed ties, or 0 if it must be estimated. The
    search iterates, because fixing one effect can make another infinite.
    """
    actor_count = len(outcomes)
    undetermined_ties = outcomes.copy()
    effects = np.zeros((2, actor_count))
    infinite_log_odds = np.zeros((actor_count, actor_count))
    while True:
        previous_count = np.count_nonzero(effects)
        for role, (cells, log_odds) in enumerate(
            [(undetermined_ties, infinite_log_odds), (undetermined_ties.T, infinite_log_odds.T)]
        ):
            for actor in np.flatnonzero(effects[role] == 0):
                values = np.unique(cells[actor][~np.isnan(cells[actor])])
                if len(values) < 2:
                    sign = 2 * values[0] - 1 if len(values) else 0
                    effects[role, actor] = sign * np.inf if sign else np.nan
                    log_odds[actor, log_odds[actor] == 0] = sign * INFINITE_LOG_ODDS
                    cells[actor] = np.nan
        if np.count_nonzero(effects) == previous_count:
            return effects.ravel(), infinite_log_odds


def _compute_log_weights(infinite_log_odds: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    sender, receiver = np.split(parameters[2:], 2)
    return compute_state_log_weights(
        infinite_log_odds + parameters[0] + np.add.outer(sender, receiver), parameters[1]
    )


def _build_predictor_jacobian(actor_count: int) -> sparse.csr_array:
    """Return the Jacobian of η_ij, η_ji and ρ (three rows per dyad) with respect to the parameters."""
    i, j = np.triu_indices(actor_count, 1)
    zero_indices = np.zeros_like(i)
    columns = np.column_stack(
        [
            zero_indices,
            2 + i,
            2 + actor_count + j,
            zero_indices,
            2 + j,
            2 + actor_count + i,
            zero_indices + 1,
        ]
    ).ravel()
    indptr = np.concatenate([[0], np.tile([3, 3, 1], len(i)).cumsum()])
    return sparse.csr_array(
        (np.ones(len(columns)), columns, indptr), shape=(3 * len(i), 2 + 2 * actor_count)
    )


def _compute_state_moments(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = probabilities @ DYAD_STATES
    second_moments = probabilities @ np.einsum("sa,sb->sab", DYAD_STATES, DYAD_STATES).reshape(4, 9)
    return mean, second_moments.reshape(-1, 3, 3) - mean[:, :, None] * mean[:, None, :]


def _compute_bias(
    jacobian: sparse.csr_array, probabilities: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """Return the Cox–Snell bias −½ I⁻¹ Σ E[c (c′Vc)].

    c is a dyad's centred state, and V is the covariance of its η_ij, η_ji and ρ.
    """
    columns = jacobian.indices.reshape(-1, 7)
    summation_matrix = np.repeat(np.eye(3), [3, 3, 1], axis=1)
    predictor_covariance = (
        summation_matrix @ covariance[columns[:, :, None], columns[:, None, :]] @ summation_matrix.T
    )
    centred = DYAD_STATES - (probabilities @ DYAD_STATES)[:, None]
    third_moments = np.einsum(
        "ps,psa->pa",
        probabilities * ((centred @ predictor_covariance) * centred).sum(axis=2),
        centred,
    )
    return -covariance @ (jacobian.T @ third_moments.ravel()) / 2
