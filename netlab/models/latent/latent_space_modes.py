"""Mode finding for the multimodal log density of the latent space model."""

import numpy as np
from scipy import optimize

from netlab.mcmc.dyad_layout import DyadLayout
from netlab.mcmc.runner import CHAIN_COUNT
from netlab.models.latent.latent_space_density import compute_latent_space_log_density
from netlab.numerics.parallel import parallel_map, raise_if_cancelled
from netlab.progress import make_progress_bar

LARGE_ACTOR_COUNT = 60  # Below this size, the chains' reflection proposals escape poor modes.
MAX_LOG_DENSITY_GAP = 10  # A mode further below the best one does not initialise a chain.
PENALTY_WEIGHTS = (0, 0.2, 0.6, 2)  # The quadratic penalties that shrink the extra dimension to 0.


def find_initial_modes(
    dyads: DyadLayout, initial_position: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return a starting mode for each chain.

    Each chain has its own search, so that the chains disagree if the posterior is multimodal. A
    mode far below the best has negligible mass, and is replaced by the best.
    """
    coefficient_count = len(dyads.prior_precision)

    def find_mode(rng: np.random.Generator) -> optimize.OptimizeResult:
        perturbed_position = initial_position.copy()
        perturbed_position[coefficient_count:] += rng.normal(
            0,
            initial_position[coefficient_count:].std() / 2,
            len(initial_position) - coefficient_count,
        )
        if dyads.actor_count < LARGE_ACTOR_COUNT:
            return find_mode_with_restarts(dyads, perturbed_position, rng, 3, 1e-4)
        return find_local_mode(
            dyads, _optimize_with_extra_dimension(dyads, perturbed_position, rng), 1e-6
        )

    if dyads.actor_count < LARGE_ACTOR_COUNT:
        modes = [find_mode(child) for child in rng.spawn(CHAIN_COUNT)]
    else:
        modes = parallel_map(find_mode, rng.spawn(3 * CHAIN_COUNT))
    best_mode, *other_modes = sorted(modes, key=lambda mode: mode.fun)[:CHAIN_COUNT]
    return [
        best_mode.x,
        *(
            mode.x if mode.fun < best_mode.fun + MAX_LOG_DENSITY_GAP else best_mode.x
            for mode in other_modes
        ),
    ]


def _optimize_with_extra_dimension(
    dyads: DyadLayout, start: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Optimise in one extra dimension, then remove it with an increasing penalty.

    An elongated configuration often has a local mode in which one end is mirrored. The extra
    dimension lets that end rotate into the correct orientation.
    """
    coefficient_count = len(dyads.prior_precision)
    dimensions = int(dyads.constants[0])
    extended_dyads = dyads._replace(constants=dyads.constants + np.eye(len(dyads.constants))[0])
    coefficients = start[:coefficient_count]
    coordinates = np.column_stack(
        [start[coefficient_count:].reshape(-1, dimensions), rng.normal(size=dyads.actor_count)]
    )
    is_extra_dimension = np.append(
        np.zeros(coefficient_count),
        np.tile(np.arange(dimensions + 1) == dimensions, dyads.actor_count),
    )
    for penalty_weight in PENALTY_WEIGHTS:
        mode = find_local_mode(
            extended_dyads,
            np.append(coefficients, coordinates),
            1e-5,
            penalty_weights=penalty_weight * is_extra_dimension,
        )
        coefficients = mode.x[:coefficient_count]
        coordinates = mode.x[coefficient_count:].reshape(coordinates.shape)
        # Rotate so that the last axis has the least variance.
        coordinates = coordinates @ np.linalg.svd(coordinates, full_matrices=False).Vh.T
    return np.append(coefficients, coordinates[:, :dimensions])


def find_mode_with_restarts(
    dyads: DyadLayout,
    initial_position: np.ndarray,
    rng: np.random.Generator,
    start_count: int,
    tolerance: float,
) -> optimize.OptimizeResult:
    """Run iterated local search from `initial_position` and from perturbations of the best mode."""
    coefficient_count = len(dyads.prior_precision)
    dimensions = int(dyads.constants[0])
    best_mode = find_local_mode(
        dyads, initial_position + rng.normal(0, 0.1, len(initial_position)), tolerance
    )
    for attempt in make_progress_bar("Searching", iterable=range(start_count - 1)):
        start = (initial_position if attempt % 3 == 0 else best_mode.x).copy()
        coordinates = start[coefficient_count:].reshape(-1, dimensions)
        is_perturbed = rng.random(len(coordinates)) < (1 if attempt % 3 == 0 else 0.3)
        coordinates[is_perturbed] += rng.normal(
            0, coordinates.std(), (is_perturbed.sum(), dimensions)
        )
        best_mode = min(
            best_mode, find_local_mode(dyads, start, tolerance), key=lambda result: result.fun
        )
    return best_mode


def find_local_mode(
    dyads: DyadLayout,
    start: np.ndarray,
    tolerance: float,
    fixed_count: int = 0,
    penalty_weights: np.ndarray | float = 0.0,
) -> optimize.OptimizeResult:
    """Maximise the log density by L-BFGS-B from `start`, with a quadratic penalty.

    The first `fixed_count` parameters are held constant.
    """
    gradient = np.empty(len(start))

    def evaluate_objective(position: np.ndarray) -> tuple[float, np.ndarray]:
        raise_if_cancelled()
        log_density = compute_latent_space_log_density(dyads, position, gradient)
        penalty_gradient = penalty_weights * position
        gradient[:fixed_count] = 0
        return penalty_gradient @ position / 2 - log_density, penalty_gradient - gradient

    options = {"ftol": tolerance, "maxiter": 2_000}
    return optimize.minimize(
        evaluate_objective, start, jac=True, method="L-BFGS-B", options=options
    )
