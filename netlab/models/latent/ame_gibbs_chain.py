"""One Gibbs chain of the AME model: its initial state, and the conversion of states to draws."""

import numpy as np

from netlab.mcmc.runner import Draws
from netlab.models.latent.ame_gibbs_sweep import make_sweep_function
from netlab.models.latent.ame_state import AmeData, AmeState


class AmeGibbsChain:
    """A Gibbs chain on standardised outcomes and covariates.

    `coefficient_offset`, `basis` and `outcome_scale` transform the draws back to the units of the
    data.
    """

    def __init__(
        self,
        data: AmeData,
        rank: int,
        coefficient_offset: np.ndarray,
        basis: np.ndarray,
        outcome_scale: float,
        rng: np.random.Generator,
    ) -> None:
        self.data = data
        self.coefficient_offset = coefficient_offset
        self.basis = basis
        self.outcome_scale = outcome_scale
        actor_count = len(data.y)
        effect_count = data.loading.shape[1]
        z = _compute_initial_z(data)
        u, v, signs = compute_initial_factors(data, rank, rng)
        self.state = AmeState(
            z=z,
            errors=(z - u @ v.T) * (1 - np.eye(actor_count)),
            beta=np.zeros(len(data.x)),
            effects=np.zeros((actor_count, 2)),
            factors=np.hstack([u, v]),
            effect_precision=np.eye(effect_count) * rng.uniform(1, 10),
            factor_precision=np.eye(rank * (1 + data.directed)),
            eigenvalues=signs,
            error_parameters=np.array([rng.uniform(-0.5, 0.8) * data.reciprocal, 1.0]),
        )
        self.run_sweeps = make_sweep_function(data, self.state, rng)

    def advance(self, draw_count: int, thin: int, is_warmup: bool) -> Draws:
        state = self.state
        outcome_scale = self.outcome_scale
        data = self.data
        blocks = [
            state.beta,
            state.effect_precision,
            state.error_parameters,
            state.effects,
            state.factors,
        ]
        traces = [np.empty((draw_count, *block.shape)) for block in blocks]
        beta, precision, error_parameters, effects, factors = traces
        for draw in range(draw_count):
            self.run_sweeps(thin)
            for trace, block in zip(traces, blocks, strict=True):
                trace[draw] = block
        return make_ame_draws(
            data,
            self.coefficient_offset + outcome_scale * beta @ self.basis.T,
            outcome_scale**2 * np.linalg.inv(precision),
            error_parameters * [1, outcome_scale**2],
            outcome_scale * effects,
            np.sqrt(outcome_scale) * factors,
        )


def make_ame_draws(
    data: AmeData,
    coefficients: np.ndarray,
    covariance: np.ndarray,
    error_parameters: np.ndarray,
    effects: np.ndarray,
    factors: np.ndarray,
) -> Draws:
    """Return the draws by name. `covariance` is of the free effects; `error_parameters` is ρ, σ²."""
    variances = covariance[:, *np.triu_indices(covariance.shape[1])]
    return {
        "coefficients": coefficients,
        "variances": np.hstack(
            [variances, error_parameters[:, [data.reciprocal, not data.probit]]]
        ),
        "reciprocity": error_parameters[:, 0],
        "residual": error_parameters[:, 1],
        "senders": effects[:, :, 0],
        "receivers": effects[:, :, 1],
        "factors": factors,
    }


def compute_initial_factors(
    data: AmeData, rank: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return initial u, v and Λ, from the SVD of the residuals of covariates and additive effects.

    The signs of Λ rarely change within a chain. Each chain therefore weights the actors randomly,
    so that the chains disagree, and report it, if two singular values are nearly equal.
    """
    z = _compute_initial_z(data)
    if not rank:
        return z[:, :0], z[:, :0], np.zeros(0)
    observed_mask = ~np.isnan(data.y)
    residuals = (
        z
        - np.tensordot(np.linalg.lstsq(data.x[:, observed_mask].T, z[observed_mask])[0], data.x, 1)
    ) * observed_mask
    residuals = (
        residuals
        - residuals.mean(axis=0)
        - residuals.mean(axis=1, keepdims=True)
        + residuals.mean()
    )
    weights = rng.lognormal(0, 0.1, len(z))
    left, singular_values, right = np.linalg.svd(residuals * np.outer(weights, weights))
    u = left[:, :rank] * np.sqrt(singular_values[:rank])
    v = right[:rank].T * np.sqrt(singular_values[:rank])
    signs = np.where((u * v).sum(axis=0) < 0, -1.0, 1.0)
    u = u + rng.normal(0, 0.3, u.shape)
    return u, v + rng.normal(0, 0.3, v.shape) if data.directed else u * signs, signs


def _compute_initial_z(data: AmeData) -> np.ndarray:
    return np.nan_to_num(2 * data.y - 1 if data.probit else data.y)
