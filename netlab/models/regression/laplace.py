"""The Laplace approximation for a Poisson model with crossed sender and receiver effects."""

from functools import partial

import numpy as np
from numpy.linalg import norm
from scipy import linalg, optimize
from scipy.special import gammaln

MISFIT_Z_THRESHOLD = 2  # A departure from the model of more standard errors is corrected for.
FINITE_DIFFERENCE_STEP = 1e-4
NEWTON_DECREMENT_TOLERANCE = 1e-4
MAX_NEWTON_ITERATIONS = 200
STEP_TOLERANCE = 1e-9


class LaplaceApproximation:
    """log L ≈ log p(y | û) − |û|²/2 − log|H|/2, at the conditional mode û of the actors' scores.

    With Z the incidence matrix of dyads and actors, Λ the standard deviations and W the rates,
    H = I + ΛZ′WZΛ. Each evaluation is warm-started from the previous scores.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, observed: np.ndarray) -> None:
        self.X = X
        self.y = y
        self.actor_count = len(observed)
        senders, receivers = observed.nonzero()
        self.i = senders
        self.j = self.actor_count + receivers
        self.scores = np.zeros(2 * self.actor_count)
        self.score_covariance = np.eye(2 * self.actor_count)
        self.log_factorial_sum = gammaln(self.y + 1).sum()

    @property
    def effective_parameter_count(self) -> float:
        """The effective degrees of freedom of the actor effects."""
        return 2 * self.actor_count - self.score_covariance.trace()

    def maximize_likelihood(self) -> tuple[np.ndarray, float, np.ndarray, bool]:
        """Return the estimates, the log-likelihood, the covariance, and whether BFGS converged."""
        initial_coefficients = np.linalg.lstsq(self.X, np.full(len(self.y), np.log(self.y.mean())))[
            0
        ]
        parameters = optimize.minimize(
            self.evaluate_objective,
            [*initial_coefficients, 0.5, 0.5],
            jac=True,
            method="BFGS",
            options={"gtol": 1e-4},
        ).x
        # Central differences: one-sided ones are inaccurate with large counts.
        differences = [
            self.evaluate_objective(parameters + step)[1]
            - self.evaluate_objective(parameters - step)[1]
            for step in FINITE_DIFFERENCE_STEP * np.eye(len(parameters))
        ]
        hessian = np.array(differences) / (2 * FINITE_DIFFERENCE_STEP)
        hessian = (hessian + hessian.T) / 2
        negative_loglik, gradient = self.evaluate_objective(parameters)
        converged = (
            np.linalg.eigvalsh(hessian).min() > 0
            and gradient @ np.linalg.solve(hessian, gradient) < NEWTON_DECREMENT_TOLERANCE
        )
        return parameters, -negative_loglik, np.linalg.pinv(hessian), bool(converged)

    def _sum_by_actor(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.i, values, 2 * self.actor_count) + np.bincount(
            self.j, values, 2 * self.actor_count
        )

    def _sum_endpoints(self, values: np.ndarray) -> np.ndarray:
        return values[self.i] + values[self.j]

    def compute_excess_covariance(
        self, rates: np.ndarray, stds: np.ndarray
    ) -> tuple[np.ndarray, list[str]]:
        """Return the sandwich correction to the coefficients' covariance, and its causes.

        The estimation error is linear in the residuals and the actors' scores, which the model
        assumes to be independent with known variances. The sandwich estimates them empirically,
        clustering the two residuals of a dyad and the two scores of an actor.
        """
        sd = np.repeat(stds, self.actor_count)[:, None]
        score_influence = self.score_covariance @ (
            sd * np.column_stack([self._sum_by_actor(rates * x) for x in self.X.T])
        )
        residual_influence = self.X - self._sum_endpoints(sd * score_influence)
        model_covariance = (residual_influence.T * rates) @ residual_influence
        excess = np.zeros_like(model_covariance)
        causes = []

        residuals = (self.y - rates) / np.sqrt(
            (1 - self._compute_leverage(rates, sd)).clip(min=0.05)
        )
        endpoints = np.sort([self.i, self.j - self.actor_count], axis=0)
        sum_by_dyad = partial(np.bincount, endpoints[0] * self.actor_count + endpoints[1])
        means = sum_by_dyad(rates)
        if (sum_by_dyad(residuals) ** 2 - means).sum() > MISFIT_Z_THRESHOLD * np.sqrt(
            (2 * means**2 + means).sum()
        ):
            dyad_scores = np.column_stack(
                [sum_by_dyad(residuals * x) for x in residual_influence.T]
            )
            excess += dyad_scores.T @ dyad_scores - model_covariance
            causes.append("counts that vary more than Poisson counts, or are returned")

        sender_scores, receiver_scores = self.scores.reshape(2, -1)
        if abs(sender_scores @ receiver_scores) * np.sqrt(
            self.actor_count
        ) > MISFIT_Z_THRESHOLD * norm(sender_scores) * norm(receiver_scores):
            # The scores are shrunk, each by its reliability.
            total_reliability = (
                (1 - self.score_covariance.diagonal()).reshape(2, -1).prod(axis=0).sum()
            )
            correlation = np.clip(
                sender_scores @ receiver_scores / max(total_reliability, 1e-9), -1, 1
            )
            cross = score_influence[: self.actor_count].T @ score_influence[self.actor_count :]
            excess += correlation * (cross + cross.T)
            causes.append("a correlation between the actors' sender and receiver effects")
        bread = np.linalg.inv(model_covariance + score_influence.T @ score_influence)
        return bread @ excess @ bread, causes

    def _compute_leverage(self, rates: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """Return the leverage of each count through the actor effects."""
        effect_covariance = self.score_covariance * np.outer(sd, sd)
        return rates * (
            self._sum_endpoints(effect_covariance.diagonal())
            + 2 * effect_covariance[self.i, self.j]
        )

    def evaluate_objective(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log-likelihood and its gradient. `parameters` is β, then two stds."""
        fixed_predictor = self.X @ parameters[:-2]
        sd = np.repeat(parameters[-2:], self.actor_count)

        def compute_log_joint(scores: np.ndarray) -> tuple[float, np.ndarray]:
            log_rates = (fixed_predictor + self._sum_endpoints(sd * scores)).clip(max=40)
            rates = np.exp(log_rates)
            return self.y @ log_rates - rates.sum() - scores @ scores / 2, rates

        scores = max(self.scores, 0 * self.scores, key=lambda start: compute_log_joint(start)[0])
        log_joint, rates = compute_log_joint(scores)
        for _ in range(MAX_NEWTON_ITERATIONS):
            weights = np.diag(self._sum_by_actor(rates))
            weights[self.i, self.j] = weights[self.j, self.i] = rates
            hessian = weights * np.outer(sd, sd)
            hessian[np.diag_indices_from(hessian)] += 1 + 1e-13 * hessian.diagonal()
            factor = linalg.cho_factor(hessian, check_finite=False)
            step = linalg.cho_solve(factor, sd * self._sum_by_actor(self.y - rates) - scores)
            if np.abs(step).max() < STEP_TOLERANCE:
                break
            min_log_joint = log_joint - 1e-12 * abs(log_joint)
            while (trial := compute_log_joint(scores + step))[0] < min_log_joint:
                step /= 2
            scores = scores + step
            log_joint, rates = trial
        self.scores = scores
        self.score_covariance = linalg.cho_solve(factor, np.eye(len(sd)))
        # log|H| depends on the rates, both directly and through the scores.
        leverage = self._compute_leverage(rates, sd)
        residuals = self.y - rates
        shift = self.score_covariance @ (sd * self._sum_by_actor(leverage))
        predictor_gradient = residuals - (leverage - rates * self._sum_endpoints(sd * shift)) / 2
        std_gradient = (
            scores * self._sum_by_actor(predictor_gradient)
            - shift * self._sum_by_actor(residuals) / 2
            - (self.score_covariance * weights) @ sd
        )
        loglik = log_joint - np.log(factor[0].diagonal()).sum() - self.log_factorial_sum
        return -loglik, -np.concatenate(
            [self.X.T @ predictor_gradient, std_gradient.reshape(2, -1).sum(axis=1)]
        )
