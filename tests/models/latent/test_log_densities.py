"""The samplers' log densities and the fits' log-likelihoods, compared with reference formulas."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import netlab as nl
from netlab.models.design import Design
from netlab.models.latent.ame import _compute_bivariate_normal_cdf, _make_ame_data
from netlab.models.latent.ame_hmc_chain import make_probit_layout
from netlab.models.latent.ame_probit_density import compute_probit_log_density
from netlab.models.latent.latent_space import make_latent_space_layout
from netlab.models.latent.latent_space_density import compute_latent_space_log_density
from netlab.models.latent.p2 import make_p2_layout
from netlab.models.latent.p2_density import compute_p2_log_density

MONKS = nl.datasets.sampson()
Y = nl.to_matrix(MONKS).to_numpy(float)
GROUP = [group for _, group in MONKS.nodes(data="group")]
SAME_GROUP = np.equal.outer(GROUP, GROUP)
FORMULA = "edges + nodematch('group')"
UPPER = np.triu_indices(18, 1)


def make_data_with_missing_dyads():
    y = Y.copy()
    y[3] = np.nan
    y[5, 7] = np.nan
    return y, {"x": dict(enumerate(np.random.default_rng(1).normal(size=18)))}


def assert_matches_reference_density(
    log_density_function, dyads, compute_reference_log_density, positions
):
    """Compare values up to a constant, and gradients with finite differences of the reference.

    The compiled density is float32, which is too imprecise for finite differences.
    """
    offsets = []
    for position in positions:
        gradient = np.empty(len(position))
        steps = 1e-5 * np.eye(len(position))
        offsets.append(
            log_density_function(dyads, position, gradient)
            - compute_reference_log_density(position)
        )
        expected_gradient = [
            (
                compute_reference_log_density(position + step)
                - compute_reference_log_density(position - step)
            )
            / 2e-5
            for step in steps
        ]
        assert gradient == approx(expected_gradient, abs=2e-3, rel=3e-4)
    assert np.ptp(offsets) < 0.01


def make_design_and_whitening_matrix(formula, actor_count, directed=True, **options):
    y, covariates = make_data_with_missing_dyads()
    y = y[:actor_count, :actor_count]
    rng = np.random.default_rng(actor_count)
    y = y if directed else np.maximum(y, y.T)
    design = Design.from_formula(y, formula, covariates, "p2", **options)
    term_count = len(design.terms)
    return design, np.eye(term_count) + rng.normal(0, 0.1, (term_count, term_count)), rng


@pytest.mark.parametrize("actor_count", [11, 16, 18])  # Odd, without padding, and even.
def test_p2_log_density_and_gradient_match_reference(actor_count):
    design, whitening_matrix, rng = make_design_and_whitening_matrix(
        "edges + mutual + nodeocov('x')", actor_count, allow_mutual=True
    )
    dyads = make_p2_layout(design, whitening_matrix)
    y = design.outcomes

    def compute_reference_log_density(position):
        beta, (s, c, t), scores = np.split(position, [3, 6])
        factor = np.array([[np.exp(s), 0], [c, np.exp(t)]])
        coefficients = design.basis @ whitening_matrix @ beta
        eta = design.compute_linear_predictor(coefficients) + np.add.outer(
            *(factor @ scores.reshape(2, -1))
        )
        weights = {
            (y_ij, y_ji): np.exp(y_ij * eta + y_ji * eta.T + y_ij * y_ji * coefficients[1])
            for y_ij in (0, 1)
            for y_ji in (0, 1)
        }
        observed_weight = sum(
            w * (y != 1 - y_ij) * (1 - y_ji != y.T) for (y_ij, y_ji), w in weights.items()
        )
        # The Jacobian from s, c and t to Σ is e^(3s + 2t).
        prior = stats.invwishart.logpdf(factor @ factor.T, 3, np.eye(2)) + 3 * s + 2 * t
        prior -= (scores @ scores + beta @ dyads.prior_precision @ beta) / 2
        return prior + np.triu(np.log(observed_weight / sum(weights.values())), 1).sum()

    positions = rng.normal(0, 0.7, (3, 6 + 2 * actor_count))
    positions[2, [3, 4, 6]] = 0, 0, 40  # One sender's odds overflow float32.
    assert_matches_reference_density(
        compute_p2_log_density, dyads, compute_reference_log_density, positions
    )


@pytest.mark.parametrize(
    ("actor_count", "term"), [(11, "absdiff"), (16, "nodeicov"), (18, "nodeicov")]
)
def test_latent_space_log_density_and_gradient_match_reference(actor_count, term):
    design, whitening_matrix, rng = make_design_and_whitening_matrix(
        f"edges + {term}('x')", actor_count
    )
    dyads = make_latent_space_layout(design, whitening_matrix, 2, True)

    def compute_reference_log_density(position):
        beta = position[:2]
        z = position[2:].reshape(-1, 2)
        odds = design.compute_linear_predictor(
            design.basis @ whitening_matrix @ beta
        ) - np.linalg.norm(z[:, None] - z, axis=2)
        prior = -(actor_count**0.5 + z.size) * np.log(actor_count**1.5 / 8 + (z**2).sum()) / 2
        prior -= beta @ dyads.prior_precision @ beta / 2
        return prior + np.nansum(design.outcomes * odds - np.logaddexp(0, odds))

    assert_matches_reference_density(
        compute_latent_space_log_density,
        dyads,
        compute_reference_log_density,
        rng.normal(0, 1, (2, 2 + 2 * actor_count)),
    )


@pytest.mark.parametrize(
    ("actor_count", "term", "directed"),
    [(11, "absdiff", True), (18, "nodeicov", True), (11, "nodecov", False), (16, "absdiff", False)],
)
def test_latent_space_density_with_actor_effects_matches_reference(actor_count, term, directed):
    design, whitening_matrix, rng = make_design_and_whitening_matrix(
        f"edges + {term}('x')", actor_count, directed
    )
    effect_count = 2 if directed else 1
    dyads = make_latent_space_layout(design, whitening_matrix, 2, True, effect_count)

    def compute_reference_log_density(position):
        boundaries = np.cumsum([2, directed, 2 * actor_count])
        beta, reciprocity, coordinates, effects = np.split(position, boundaries)
        z = coordinates.reshape(actor_count, 2)
        effects = effects.reshape(actor_count, effect_count)
        log_odds = design.compute_linear_predictor(design.basis @ whitening_matrix @ beta)
        log_odds += np.add.outer(effects[:, 0], effects[:, -1])
        log_odds -= np.linalg.norm(z[:, None] - z, axis=2)
        y = design.outcomes
        if directed:
            weights = {
                (y_ij, y_ji): np.exp(
                    y_ij * log_odds + y_ji * log_odds.T + y_ij * y_ji * reciprocity
                )
                for y_ij, y_ji in np.ndindex(2, 2)
            }
            observed_weight = sum(
                weight * (y != 1 - y_ij) * (1 - y_ji != y.T)
                for (y_ij, y_ji), weight in weights.items()
            )
            log_density = np.triu(np.log(observed_weight / sum(weights.values())), 1).sum()
        else:
            log_density = np.nansum(np.triu(y * log_odds - np.logaddexp(0, log_odds), 1))
        log_density += stats.norm.logpdf(reciprocity, scale=3).sum()
        log_density -= beta @ dyads.prior_precision[:2, :2] @ beta / 2
        log_density += stats.multivariate_t.logpdf(
            coordinates, shape=actor_count / 8 * np.eye(z.size), df=np.sqrt(actor_count)
        )
        # Bayes' rule at Σ = I: p(effects) = p(effects | Σ) p(Σ) / p(Σ | effects).
        identity = np.eye(effect_count)
        prior_df = effect_count + 1
        log_density += stats.norm.logpdf(effects).sum()
        log_density += stats.invwishart.logpdf(identity, prior_df, identity)
        return log_density - stats.invwishart.logpdf(
            identity, prior_df + actor_count, identity + effects.T @ effects
        )

    positions = rng.normal(0, 1, (2, 2 + directed + (2 + effect_count) * actor_count))
    assert_matches_reference_density(
        compute_latent_space_log_density, dyads, compute_reference_log_density, positions
    )


@pytest.mark.parametrize(
    ("directed", "effects", "rank", "rhos"),
    [
        (True, [0, 1], 2, [-0.5, 0.2, 0.95]),
        (True, [1], 0, [0.4, 0.8]),
        (True, [], 1, [None] * 2),
        (False, [0], 2, [None] * 2),
    ],
)
def test_probit_log_density_and_gradient_match_reference(directed, effects, rank, rhos):
    term = "nodeocov" if directed else "nodecov"
    actor_count = 10
    design, whitening_matrix, rng = make_design_and_whitening_matrix(
        f"edges + {term}('x')", actor_count, directed
    )
    loading = (np.eye(2) if directed else np.ones((2, 1)))[:, effects]
    data = _make_ame_data(
        design, design.outcomes, True, rank, "default", loading, rhos[0] is not None
    )
    dyads = make_probit_layout(data, rank, whitening_matrix)
    y = design.outcomes
    dyads = dyads._replace(latent=rng.exponential(0.4, (len(dyads.ties), 3)))
    latent_z = np.zeros((actor_count, actor_count))
    for (_, i, j), z in zip(dyads.ties, dyads.latent[:, 0], strict=True):
        latent_z[(i, j) if y[i, j] == 1 else (j, i)] = z
    block_ends = np.cumsum([2, data.reciprocal, rank * (not directed)])

    def compute_reference_log_density(position):
        beta, atanh, eigenvalues, actors = np.split(position, block_ends)
        actor_effects, factors = np.split(actors.reshape(actor_count, -1), [len(effects)], axis=1)
        u, v = np.split(factors, 2, axis=1) if directed else (factors, factors * eigenvalues)
        m = (
            design.compute_linear_predictor(design.basis @ whitening_matrix @ beta)
            + np.add.outer(*(loading @ actor_effects.T))
            + u @ v.T
        )
        rho = np.tanh(atanh.sum())
        error = latent_z - m
        reverse_loglik = special.log_ndtr((2 * y.T - 1) * (m.T + rho * error) / np.sqrt(1 - rho**2))
        total = (directed * np.nan_to_num(reverse_loglik) - error**2 / 2)[latent_z > 0].sum()
        null_dyads = np.triu((y == 0) & (y.T == 0))
        single_nonties = (y == 0) & np.isnan(y.T) if directed else null_dyads
        total += special.log_ndtr(-m[single_nonties]).sum()
        total += (
            directed
            * np.log(_compute_bivariate_normal_cdf(-m[null_dyads], -m.T[null_dyads], rho)).sum()
        )
        for values, (scale, degrees_of_freedom) in zip(
            [actor_effects, factors], data.wishart, strict=True
        ):
            scatter = scale * np.eye(values.shape[1]) + values.T @ values
            total -= (degrees_of_freedom + actor_count) / 2 * np.linalg.slogdet(scatter)[1]
        prior = np.log(1 - rho**2) - eigenvalues @ eigenvalues - beta @ dyads.prior_precision @ beta
        return total + prior / 2

    positions = rng.normal(
        0, 0.4, (len(rhos), block_ends[-1] + actor_count * (len(effects) + rank * (1 + directed)))
    )
    positions[:, 0] -= 1
    if data.reciprocal:
        positions[:, 2] = np.arctanh(rhos)
    assert_matches_reference_density(
        compute_probit_log_density, dyads, compute_reference_log_density, positions
    )


def compute_posterior_means(fit):
    return {name: values.mean(axis=0) for name, values in fit.model.draws.items()}


def test_p2_loglik_matches_multinomial_formula():
    fit = nl.p2(MONKS, FORMULA, seed=1)
    means = compute_posterior_means(fit)
    edges, mutual, same = means["coefficients"]
    eta = edges + same * SAME_GROUP + np.add.outer(means["senders"], means["receivers"])
    total = 1 + np.exp(eta) + np.exp(eta.T) + np.exp(eta + eta.T + mutual)
    assert fit.loglik == approx(
        (Y * eta + Y.T * eta.T + mutual * Y * Y.T - np.log(total))[UPPER].sum()
    )


@pytest.mark.parametrize("family", ["probit", "normal"])
def test_ame_loglik_matches_bivariate_normal_formula(family):
    fit = nl.ame(MONKS, FORMULA, family, seed=1)
    means = compute_posterior_means(fit)
    z = (
        means["coefficients"][0]
        + means["coefficients"][1] * SAME_GROUP
        + np.add.outer(means["senders"], means["receivers"])
    )
    covariance = means["residual"] * np.array(
        [[1, means["reciprocity"]], [means["reciprocity"], 1]]
    )
    expected = 0
    for i, j in zip(*UPPER, strict=True):
        mean = np.array([z[i, j], z[j, i]])
        outcomes = np.array([Y[i, j], Y[j, i]])
        if family == "normal":
            expected += stats.multivariate_normal(mean, covariance).logpdf(outcomes)
        else:
            signs = 2 * outcomes - 1
            expected += stats.multivariate_normal(cov=covariance * np.outer(signs, signs)).logcdf(
                signs * mean
            )
    assert fit.loglik == approx(expected, abs=0.02)
