"""False-positive rates of the CUG test, QAP and the dyadic logit."""

from functools import partial

import numpy as np

import netlab as nl
from benchmarks.descriptive.inputs import ACTOR_COUNT, fit_qap, sample_actor_effects, sample_ties
from benchmarks.matrices import mirror_upper_triangle
from benchmarks.tables import print_header, print_row

NETWORK_COUNT = 300
PERMUTATION_COUNT = 199
CUG_SIMULATION_COUNT = 39
SIGNIFICANCE_LEVEL = 0.05


def sample_reciprocal_network(rng):
    """Sample a p1 network with heterogeneous degrees and a reciprocity coefficient of 3."""
    log_odds = sample_actor_effects(rng, std=0.7) - 2.8
    weights = np.exp([0 * log_odds, log_odds, log_odds.T, log_odds + log_odds.T + 3]).cumsum(axis=0)
    states = np.triu((rng.random(log_odds.shape) * weights[-1] > weights).sum(axis=0), 1)
    return 1.0 * (states % 2 + (states // 2).T)


def sample_undirected_network(rng):
    actor_effects = rng.normal(size=ACTOR_COUNT)
    return mirror_upper_triangle(sample_ties(rng, np.add.outer(actor_effects, actor_effects) - 2))


NULL_MODELS = {
    "Undirected": sample_undirected_network,
    "Directed": lambda rng: sample_ties(rng, sample_actor_effects(rng) - 2),
    "Directed and dense": lambda rng: sample_ties(rng, sample_actor_effects(rng) + 1),
    "Directed, with high reciprocity": sample_reciprocal_network,
}


def sample_confounded_data(
    rng, *, directed=True, nonrespondent_count=0, effect=0.0, use_counts=False
):
    """Return y and [z, x]. x and y depend on z; with `use_counts`, x has slope `effect` on y."""
    z = sample_ties(rng, sample_actor_effects(rng) - 1)
    x = sample_ties(rng, sample_actor_effects(rng) + 2 * z - 2)
    y = sample_ties(rng, sample_actor_effects(rng) + 1.5 * z - 1.5)
    if use_counts:
        y = 1.0 * rng.poisson(np.exp(sample_actor_effects(rng, std=0.7)) + 2 * z + effect * x)
    if not directed:
        y, x, z = map(mirror_upper_triangle, (y, x, z))
    y[:nonrespondent_count] = np.nan
    return y, [z, x]


def sample_sender_covariate_data(rng):
    y, (z, _) = sample_confounded_data(rng)
    return y, [z, np.add.outer(rng.normal(size=ACTOR_COUNT), np.zeros(ACTOR_COUNT))]


def sample_group_covariate_data(rng):
    y, (z, _) = sample_confounded_data(rng)
    labels = rng.choice(3, ACTOR_COUNT, p=[0.6, 0.3, 0.1])
    return y, [z, 1.0 * np.equal.outer(labels, labels)]


COUNT_SCENARIO = "The same, when the ties are skewed counts"
REGRESSION_SCENARIOS = {
    "A network that follows the other covariate": sample_confounded_data,
    "The same, undirected": partial(sample_confounded_data, directed=False),
    "The same, when a fifth did not answer": partial(
        sample_confounded_data, nonrespondent_count=ACTOR_COUNT // 5
    ),
    COUNT_SCENARIO: partial(sample_confounded_data, use_counts=True),
    "A trait of the sender": sample_sender_covariate_data,
    "Being in one group": sample_group_covariate_data,
}


def format_rejection_rates(p_values):
    """Format each column's rate to two significant digits. `p_values` has one row per network."""
    rates = np.mean(np.array(p_values) <= SIGNIFICANCE_LEVEL, axis=0)
    return [f"{rate:g}" if rate in (0, 1) else f"{rate:#.2g}".removeprefix("0") for rate in rates]


def compute_cug_p_values(sample_network, rng):
    y = sample_network(rng)
    return [
        nl.cug_test(y, "transitivity", null_model, CUG_SIMULATION_COUNT, seed=rng).p_value
        for null_model in ["edges", "dyads", "degrees", None]
    ]


def compute_regression_p_values(sample_data, is_binary, rng):
    """Return the p-value of the last covariate under each method that applies."""
    y, covariates = sample_data(rng)
    tables = [
        fit_qap(y, covariates, family=family, permutations=PERMUTATION_COUNT, seed=rng)
        for family in (["linear", "logistic"] if is_binary else ["linear"])
    ]
    if is_binary:
        named_covariates = dict(zip("zx", covariates, strict=True))
        formula = "edges + edgecov('z') + edgecov('x')"
        for method in ["robust", "independent"]:
            fit = nl.dyad_logit(y, formula, covariates=named_covariates, standard_errors=method)
            tables.append(fit.coefficients)
    return [table["p_value"].iloc[-1] for table in tables]


def compute_qap_coverage(seeds):
    true_values = np.array([np.exp(0.7**2), 2, 1])  # The intercept is the mean of a lognormal.
    is_covered = []
    for rng in map(np.random.default_rng, seeds):
        y, covariates = sample_confounded_data(rng, effect=1, use_counts=True)
        table = fit_qap(y, covariates, permutations=PERMUTATION_COUNT, seed=rng)
        is_covered.append((table["lower"] < true_values) & (true_values < table["upper"]))
    return np.mean(is_covered, axis=0)


def main(network_count=NETWORK_COUNT):
    seeds = range(int(network_count))
    print_header("Networks", '`"edges"`', '`"dyads"`', '`"degrees"`', "The default")
    for name, sample_network in NULL_MODELS.items():
        p_values = [
            compute_cug_p_values(sample_network, np.random.default_rng(seed)) for seed in seeds
        ]
        print_row(name, *format_rejection_rates(p_values))

    methods = ["Linear QAP", "Logistic QAP", "`dyad_logit`", "`dyad_logit` with independent errors"]
    print_header("The covariate", *methods)
    for name, sample_data in REGRESSION_SCENARIOS.items():
        p_values = [
            compute_regression_p_values(
                sample_data, name != COUNT_SCENARIO, np.random.default_rng(seed)
            )
            for seed in seeds
        ]
        cells = format_rejection_rates(p_values)
        print_row(name, *cells, *[""] * (len(methods) - len(cells)))

    coverage = compute_qap_coverage(seeds).round(2)
    print(f"\nCoverage of the intercept and slopes, with nonzero effects on counts: {coverage}.")
