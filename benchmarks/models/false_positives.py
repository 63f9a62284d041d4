"""False-positive rates of the models' tests, on null networks with realistic dependence.

A trial takes a null model's sampler and a generator, and returns whether each test rejects.
"""

from contextlib import suppress
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy import special

import netlab as nl
from benchmarks.matrices import sample_reciprocal_ties
from benchmarks.tables import print_header, print_row

NETWORK_COUNT = 100
ACTOR_COUNT = 30
MATRIX_SHAPE = (ACTOR_COUNT, ACTOR_COUNT)
SIGNIFICANCE_LEVEL = 0.05
FORMULA = "edges + nodematch('g') + nodecov('x')"
COVARIATE_TERMS = ("nodematch.g", "nodecov.x")


def sample_covariates(rng):
    """Return a categorical and a numeric actor covariate, both independent of the ties."""
    return {
        "g": pd.Series(rng.permutation(ACTOR_COUNT) % 3),
        "x": pd.Series(rng.normal(size=ACTOR_COUNT)),
    }


def sample_actor_effects(rng, actor_count=ACTOR_COUNT, std=0.6):
    """Return sender plus receiver effects for each dyad. An actor's two have correlation 0.6."""
    effects = std * rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], actor_count)
    return np.add.outer(*effects.T)


def sample_independent(rng):
    return rng.random(MATRIX_SHAPE) < 0.2


def sample_reciprocal(rng):
    return sample_reciprocal_ties(rng, np.full(MATRIX_SHAPE, -2.2), 2.5)


def sample_heterogeneous(rng):
    return rng.logistic(size=MATRIX_SHAPE) < -1.6 + sample_actor_effects(rng)


def sample_p2(rng):
    return sample_reciprocal_ties(rng, -2.3 + sample_actor_effects(rng), 2.5)


def sample_undirected(rng, actor_count=ACTOR_COUNT, intercept=-1.6, std=0.6):
    effects = rng.normal(0, std, actor_count)
    log_odds = intercept + np.add.outer(effects, effects)
    ties = np.triu(rng.logistic(size=log_odds.shape) < log_odds, 1)
    return ties | ties.T


def sample_poisson_counts(rng):
    return rng.poisson(np.exp(sample_actor_effects(rng)))


def sample_skewed_counts(rng):
    """Sample Poisson counts with a gamma-distributed rate multiplier per undirected dyad."""
    multipliers = np.triu(rng.gamma(0.5, 2, MATRIX_SHAPE), 1)
    return rng.poisson(np.exp(sample_actor_effects(rng)) * (multipliers + multipliers.T))


NULL_MODEL_LABELS = {
    sample_independent: "independent ties",
    sample_reciprocal: "reciprocity",
    sample_heterogeneous: "unequal activity",
    sample_p2: "reciprocity, unequal activity",
    sample_undirected: "undirected, unequal activity",
    sample_poisson_counts: "Poisson counts, unequal activity",
    sample_skewed_counts: "skewed reciprocated counts, unequal activity",
}


def get_rejections(fit, *terms):
    """Return whether each term's 95% interval excludes 0."""
    table = fit.coefficients.loc[list(terms)]
    return dict((table["lower"] > 0) | (table["upper"] < 0))


def make_coefficient_trial(model, formula=FORMULA, terms=COVARIATE_TERMS, **options):
    def run_trial(sample_null, rng):
        fit = model(
            sample_null(rng), formula, covariates=sample_covariates(rng), seed=rng, **options
        )
        return get_rejections(fit, *terms)

    return run_trial


def run_p1_trial(sample_null, rng):
    return get_rejections(nl.p1(sample_null(rng)), "mutual")


def run_small_world_trial(sample_null, rng):
    std = 0.6 if sample_null is sample_undirected else 0
    result = nl.small_world(sample_undirected(rng, std=std), seed=rng)
    return {"clustered": result.clustered, "skewed": result.skewed, "SW50": result.sw50}


def run_goodness_of_fit_trial(model, sample_null, rng):
    """Fit a correctly specified model, so that every rejection is a false positive."""
    fit = model(sample_null(rng), "edges", seed=rng)
    table = nl.goodness_of_fit(fit, "moments", simulations=100, seed=rng)
    return dict(table.loc["moments", "p_value"] < SIGNIFICANCE_LEVEL)


def run_influence_trial(family, _sample_null, rng):
    """Simulate selection on the earlier behaviour, a non-normal outcome and 10% attrition."""
    before = rng.normal(size=100)
    log_odds = -2.5 - abs(np.subtract.outer(before, before)) + sample_actor_effects(rng, 100)
    if family == "logit":
        after = 0.5 * before + rng.logistic(size=100) > 0
    else:
        after = 0.5 * before + rng.lognormal(0, 0.7, 100)
    ties = sample_reciprocal_ties(rng, log_odds, 2)
    fit = nl.influence_model(ties, pd.Series(before), pd.Series(after).iloc[10:], family=family)
    return get_rejections(fit, "exposure")


def run_alaam_trial(_sample_null, rng):
    """Simulate an attribute that depends on degree but not on the neighbours' attributes."""
    ties = sample_undirected(rng, 100, -3.4)
    attribute = rng.random(100) < special.expit(0.2 * (ties.sum(axis=1) - 5))
    return get_rejections(nl.alaam(ties, pd.Series(attribute), seed=rng), "contagion")


def run_joint_trial(sample_null, rng):
    std = 0.6 if sample_null is sample_undirected else 0
    graphs = [nx.from_numpy_array(sample_undirected(rng, std=std)) for _ in range(20)]
    for G in graphs:
        nx.set_node_attributes(G, dict(enumerate(rng.random(ACTOR_COUNT) < 0.4)), "attributed")
    return get_rejections(nl.fit_joint(graphs), "beta1", "beta2")


def run_joint_chain_trial(_sample_null, rng):
    """Fit the autocorrelated draws of one Metropolis chain."""
    chain = nl.JointModel(ACTOR_COUNT, -1.5, -0.4).simulate(20_000, 100, seed=rng)
    return get_rejections(nl.fit_joint(chain), "beta1", "beta2")


# Row label: (trial, samplers of the null models).
TRIALS = {
    "dyad_logit": (
        make_coefficient_trial(nl.dyad_logit),
        [sample_independent, sample_reciprocal, sample_p2, sample_undirected],
    ),
    'dyad_logit, standard_errors="independent"': (
        make_coefficient_trial(nl.dyad_logit, standard_errors="independent"),
        [sample_p2],
    ),
    "p1": (run_p1_trial, [sample_heterogeneous]),
    "p2": (make_coefficient_trial(nl.p2), [sample_p2]),
    "p2, reciprocity": (make_coefficient_trial(nl.p2, "edges", ["mutual"]), [sample_heterogeneous]),
    "ame, probit": (make_coefficient_trial(nl.ame), [sample_p2, sample_undirected]),
    "ame, normal": (make_coefficient_trial(nl.ame, family="normal"), [sample_skewed_counts]),
    "latent_space": (
        make_coefficient_trial(nl.latent_space),
        [sample_reciprocal, sample_p2, sample_undirected],
    ),
    "latent_space, actor_effects=False": (
        make_coefficient_trial(nl.latent_space, actor_effects=False),
        [sample_p2],
    ),
    "cross_nested_poisson": (
        make_coefficient_trial(nl.cross_nested_poisson),
        [sample_poisson_counts, sample_skewed_counts],
    ),
    "ergm with mutual and gwesp": (
        make_coefficient_trial(
            nl.ergm, f"{FORMULA} + mutual + gwesp(0.5)", (*COVARIATE_TERMS, "gwesp.OTP.fixed.0.5")
        ),
        [sample_reciprocal, sample_p2],
    ),
    "goodness_of_fit of dyad_logit": (
        partial(run_goodness_of_fit_trial, nl.dyad_logit),
        [sample_independent],
    ),
    "goodness_of_fit of p2": (partial(run_goodness_of_fit_trial, nl.p2), [sample_p2]),
    "small_world": (run_small_world_trial, [sample_independent, sample_undirected]),
    "influence_model": (partial(run_influence_trial, "normal"), [sample_p2]),
    "influence_model, logit": (partial(run_influence_trial, "logit"), [sample_p2]),
    "alaam": (run_alaam_trial, [sample_undirected]),
    "fit_joint, 20 graphs": (run_joint_trial, [sample_independent, sample_undirected]),
    "fit_joint, one Metropolis run": (run_joint_chain_trial, [sample_independent]),
}


def main(*prefixes):
    """Print the rows whose test name starts with one of `prefixes`, or all rows if none is given."""
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in TRIALS):
            raise SystemExit(f"No test name starts with {prefix!r}. Choose from {list(TRIALS)}.")
    print_header("Test", "Networks", "Errors", f"False positives at 5%, of {NETWORK_COUNT}")
    for name, (run_trial, null_samplers) in TRIALS.items():
        if prefixes and not name.startswith(prefixes):
            continue
        for sample_null in null_samplers:
            rejections = []
            for seed in range(NETWORK_COUNT):
                with suppress(nl.NetlabError):
                    rejections.append(run_trial(sample_null, np.random.default_rng(seed)))
            counts = ", ".join(
                f"{test} {count}" for test, count in pd.DataFrame(rejections).sum().items()
            )
            print_row(name, NULL_MODEL_LABELS[sample_null], NETWORK_COUNT - len(rejections), counts)
