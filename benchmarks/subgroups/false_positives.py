"""False-positive rate and power of KliqueFinder's significance test."""

import numpy as np

import netlab as nl
from benchmarks.matrices import mirror_upper_triangle
from benchmarks.tables import print_header, print_row

ACTOR_COUNT = 40
MATRIX_SHAPE = (ACTOR_COUNT, ACTOR_COUNT)
NETWORK_COUNT = 200
SIMULATION_COUNT = 39
SIGNIFICANCE_LEVEL = 0.05


def sample_activity(rng):
    """Return the product of lognormal sender and receiver effects, which average about 1."""
    sender_effects = rng.lognormal(-0.25, 0.7, ACTOR_COUNT)
    return np.outer(sender_effects, sender_effects * rng.lognormal(-0.05, 0.3, ACTOR_COUNT))


def sample_bernoulli(rng, probability):
    return 1.0 * (rng.random(MATRIX_SHAPE) < probability)


def sample_directed_ties(rng, density, reciprocity):
    """Sample undirected ties. Each is mutual with probability `reciprocity`, or else asymmetric."""
    ties = mirror_upper_triangle(sample_bernoulli(rng, density))
    mutual_mask = mirror_upper_triangle(sample_bernoulli(rng, reciprocity))
    forward_mask = np.triu(sample_bernoulli(rng, 0.5), 1)
    return ties * np.maximum(mutual_mask, forward_mask + np.tril(1 - forward_mask.T, -1))


def make_block_matrix(within_value, between_value):
    labels = np.arange(ACTOR_COUNT) % 4
    return np.where(np.equal.outer(labels, labels), within_value, between_value)


def sample_fixed_choice_ties(rng):
    """Sample a network in which each actor nominates three alters."""
    utility = (
        np.log(sample_activity(rng)) + mirror_upper_triangle(rng.gumbel(size=MATRIX_SHAPE)) * 2
    )
    np.fill_diagonal(utility, -np.inf)
    return 1.0 * (utility >= np.sort(utility)[:, [-3]])


SCENARIOS = {
    "no groups: undirected": lambda rng: mirror_upper_triangle(sample_bernoulli(rng, 0.12)),
    "no groups: 30% reciprocity": lambda rng: sample_directed_ties(rng, 0.15, 0.3),
    "no groups: the same, unequal actors": lambda rng: sample_directed_ties(
        rng, 0.15 * sample_activity(rng), 0.3
    ),
    "no groups: three names each": sample_fixed_choice_ties,
    "no groups: ratings, the same both ways": lambda rng: (
        sample_directed_ties(rng, 0.15, 0.6)
        * mirror_upper_triangle(rng.integers(1, 6, MATRIX_SHAPE))
    ),
    "no groups: sparse counts, unequal actors": lambda rng: rng.poisson(0.3 * sample_activity(rng)),
    "no groups: dense counts, unequal actors": lambda rng: mirror_upper_triangle(
        rng.poisson(5 * sample_activity(rng))
    ),
    "no groups: heavy-tailed values, unequal actors": lambda rng: mirror_upper_triangle(
        sample_bernoulli(rng, 0.2) * sample_activity(rng) * rng.lognormal(0, 1.5, MATRIX_SHAPE)
    ),
    "four groups: 30% reciprocity": lambda rng: sample_directed_ties(
        rng, make_block_matrix(0.5, 0.08), 0.3
    ),
    "four groups: dense counts, unequal actors": lambda rng: mirror_upper_triangle(
        rng.poisson(make_block_matrix(10, 3) * sample_activity(rng))
    ),
}


def main(*substrings):
    """Print the rows whose name contains all of `substrings`."""
    print_header("Networks", f"p ≤ .05, of {NETWORK_COUNT}", "Mean p")
    for name, sample_network in SCENARIOS.items():
        if all(substring in name for substring in substrings):
            partitions = [
                nl.kliquefinder(sample_network(rng), simulations=SIMULATION_COUNT, seed=rng)
                for rng in map(np.random.default_rng, range(NETWORK_COUNT))
            ]
            p_values = np.array([partition.details["p_value"] for partition in partitions])
            print_row(name, (p_values <= SIGNIFICANCE_LEVEL).sum(), f"{p_values.mean():.2f}")
