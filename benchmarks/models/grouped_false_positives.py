"""False-positive rates of `cug_test`, `qap` and `dyad_logit` on independent groups of unequal density."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy import linalg

import netlab as nl
from benchmarks.descriptive.false_positives import (
    CUG_SIMULATION_COUNT,
    PERMUTATION_COUNT,
    format_rejection_rates,
)
from benchmarks.descriptive.inputs import sample_actor_effects, sample_ties
from benchmarks.tables import print_header, print_row

STUDY_COUNT = 100
GROUP_SIZES = {
    "2 groups of 25": [25, 25],
    "4 groups of 12 to 30": [12, 16, 22, 30],
    "20 groups of 3 to 7": [3, 4, 5, 6, 7] * 4,
}
FORMULAS = [
    "edges + nodecov('shuffled')",
    "edges + nodecov('constant')",
    "edges + edgecov('z') + nodecov('shifted') + edgecov('x')",
]
NULL_TERMS = {
    "nodecov.shuffled": "An attribute that follows density, shuffled inside groups",
    "nodecov.shifted": "An attribute whose mean differs by group",
    "nodecov.constant": "An attribute of the group",
    "edgecov.x": "A network of unequal density that follows another covariate",
}


def join_groups(matrices):
    """Return the block-diagonal graph of `matrices`, with the attribute "group"."""
    G = nx.from_numpy_array(linalg.block_diag(*matrices), create_using=nx.DiGraph)
    labels = np.arange(len(matrices)).repeat([len(matrix) for matrix in matrices])
    nx.set_node_attributes(G, dict(enumerate(labels.tolist())), "group")
    return G


def sample_study(rng, sizes):
    """Return a graph and its covariates, of which only the network "z" has an effect."""
    group_effects = rng.normal(0, 0.8, len(sizes))
    networks = {"y": [], "z": [], "x": []}
    for size, group_effect in zip(sizes, group_effects, strict=True):
        z = sample_ties(rng, sample_actor_effects(rng, size, 0.6) - 1)
        networks["z"].append(z)
        for name, effect in [("y", group_effect), ("x", rng.normal(0, 0.8))]:
            log_odds = sample_actor_effects(rng, size, 0.6) + effect + 1.5 * z - 1.5
            networks[name].append(sample_ties(rng, log_odds))
    attributes = {
        "shuffled": 2 * group_effects.repeat(sizes) + rng.normal(size=sum(sizes)),
        "shifted": rng.normal(size=len(sizes)).repeat(sizes) + rng.normal(size=sum(sizes)),
        "constant": rng.normal(size=len(sizes)).repeat(sizes),
    }
    covariates = {name: linalg.block_diag(*networks[name]) for name in "zx"}
    covariates |= {name: pd.Series(values) for name, values in attributes.items()}
    return join_groups(networks["y"]), covariates


def compute_regression_p_values(sizes, rng):
    """Return a table of p-values, with a row for each null term and a column for each method."""
    G, covariates = sample_study(rng, sizes)
    qap = partial(nl.qap, permutations=PERMUTATION_COUNT, seed=rng)
    methods = [
        partial(qap, within="group"),
        partial(qap, within="group", family="logistic"),
        partial(nl.dyad_logit, within="group"),
        partial(qap, within=False),
    ]
    columns = [
        pd.concat(
            method(G, formula, covariates=covariates).coefficients["p_value"]
            for formula in FORMULAS
        ).loc[list(NULL_TERMS)]
        for method in methods
    ]
    return np.transpose(columns)


def compute_cug_p_values(sizes, rng):
    G = join_groups(
        [sample_ties(rng, np.full((size, size), rng.normal(-1, 0.8))) for size in sizes]
    )
    cases = [(given, "group") for given in ["edges", "dyads", "degrees", None]] + [(None, False)]
    return [
        nl.cug_test(G, "transitivity", given, CUG_SIMULATION_COUNT, within=within, seed=rng).p_value
        for given, within in cases
    ]


def main(*prefixes):
    """Print the rows whose group sizes start with one of `prefixes`, or all rows if none is given."""
    designs = {
        name: sizes for name, sizes in GROUP_SIZES.items() if name.startswith(prefixes or "")
    }
    seeds = range(STUDY_COUNT)
    methods = ["Linear QAP", "Logistic QAP", "`dyad_logit`", "Linear QAP, `within=False`"]
    print_header("Groups", "The covariate", *methods)
    for name, sizes in designs.items():
        p_values = np.array(
            [compute_regression_p_values(sizes, np.random.default_rng(seed)) for seed in seeds]
        )
        for index, description in enumerate(NULL_TERMS.values()):
            print_row(name, description, *format_rejection_rates(p_values[:, index]))

    print_header("Groups", '`"edges"`', '`"dyads"`', '`"degrees"`', "The default", "`within=False`")
    for name, sizes in designs.items():
        p_values = [compute_cug_p_values(sizes, np.random.default_rng(seed)) for seed in seeds]
        print_row(name, *format_rejection_rates(p_values))
