"""The log-likelihood of an ERGM or ALAAM, by path sampling (Gelman and Meng 1998)."""

import numpy as np

from netlab.models.ergm.data import MAX_COEFFICIENT, ErgmData
from netlab.models.ergm.grouped_chain import ErgmChain
from netlab.numerics.parallel import parallel_map

TARGET_STANDARD_ERROR = 0.05  # Of the estimated log-likelihood.
QUADRATURE_NODE_COUNT = 12
BURN_IN_DRAWS = 20
MIN_BATCH_STEPS = 4_000  # A minimum that costs little, and improves a small model's precision.
DRAWS_PER_BATCH = 100
BATCHES_PER_ITERATION = 10
MAX_ITERATIONS = 10


def estimate_loglik(
    data: ErgmData, coefficients: np.ndarray, thin: int, rng: np.random.Generator
) -> float:
    """Integrate the score along a path from a reference model to `coefficients`.

    The reference is the exact fit of the dyad-independent terms. Under a constraint it is the
    uniform distribution on the sample space, and the result is relative to that model.
    """
    end = data.append_fixed(coefficients)
    if data.is_constrained:
        start = np.zeros(len(end))
        reference_loglik = 0.0
    else:
        estimates, reference_loglik = data.fit_independent_terms()
        start = data.append_fixed(estimates) * data.independent_term_mask
    if data.is_dyad_independent:
        return reference_loglik
    # The path is linear in finite coefficients, and reaches infinite ones as ∓log(1 − position).
    infinite_signs = np.sign(end) * (np.abs(end - start) == MAX_COEFFICIENT)
    finite_difference = (end - start) * (infinite_signs == 0)
    nodes, weights = np.polynomial.legendre.leggauss(QUADRATURE_NODE_COUNT)

    def estimate_score(task: tuple[float, float, np.random.Generator]) -> float:
        position, weight, task_rng = task
        theta = start + position * finite_difference - infinite_signs * np.log1p(-position)
        direction = finite_difference + infinite_signs / (1 - position)
        target_error = TARGET_STANDARD_ERROR / np.sqrt(weight)
        observed = direction @ data.chain.statistics
        if len(data.missing_dyads):
            chain = data.chain.restrict_to_dyads(data.missing_dyads)
            imputation_thin = data.count_imputation_steps(thin)
            observed = _estimate_projected_mean(
                direction, chain, theta, imputation_thin, target_error, task_rng
            )
        expected = _estimate_projected_mean(
            direction, data.chain.copy(), theta, thin, target_error, task_rng
        )
        return observed - expected

    tasks = zip((nodes + 1) / 2, weights / 2, rng.spawn(QUADRATURE_NODE_COUNT), strict=True)
    return float(reference_loglik + weights @ parallel_map(estimate_score, tasks) / 2)


def _estimate_projected_mean(
    direction: np.ndarray,
    chain: ErgmChain,
    coefficients: np.ndarray,
    thin: int,
    target_error: float,
    rng: np.random.Generator,
) -> float:
    """Estimate E[statistics · direction] by batch means, to `target_error` or `MAX_ITERATIONS`."""
    steps_per_draw = max(5 * thin, MIN_BATCH_STEPS) // DRAWS_PER_BATCH
    draw_count = BATCHES_PER_ITERATION * DRAWS_PER_BATCH
    batch_means = np.zeros(0)
    chain.draw_sample(coefficients, 1, BURN_IN_DRAWS * thin, rng)
    for _ in range(MAX_ITERATIONS):
        draws = chain.draw_sample(coefficients, draw_count, steps_per_draw, rng)
        projections = (draws.statistics @ direction).reshape(-1, DRAWS_PER_BATCH)
        batch_means = np.append(batch_means, projections.mean(axis=1))
        if batch_means.var(ddof=1) < len(batch_means) * target_error**2:
            break
    return batch_means.mean()
