"""Coverage of 95% intervals, on networks simulated from known parameters.

Each `run_*_trial` function simulates one data set, and returns its fit and the true parameters.
"""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import netlab as nl
from benchmarks.matrices import sample_reciprocal_ties
from benchmarks.models.panels import simulate_saom_panel
from benchmarks.tables import print_header, print_row

NETWORK_COUNT = 100
ACTOR_COUNT = 30
FORMULA = "edges + absdiff('x')"
ACTOR_COVARIANCE = np.array([[0.3, 0.1], [0.1, 0.3]])
VARIANCES = {"sender": 0.3, "covariance": 0.1, "receiver": 0.3}


def sample_predictors(rng, actor_count=ACTOR_COUNT):
    """Return the fit's keyword arguments, the absdiff matrix, and sender plus receiver effects."""
    x = rng.normal(size=actor_count)
    sender_effects, receiver_effects = rng.multivariate_normal(
        [0, 0], ACTOR_COVARIANCE, actor_count
    ).T
    options = {"covariates": {"x": pd.Series(x)}, "seed": rng}
    return options, abs(np.subtract.outer(x, x)), np.add.outer(sender_effects, receiver_effects)


def sample_correlated_errors(rng, rho):
    errors = rng.normal(size=(ACTOR_COUNT, ACTOR_COUNT))
    return np.triu(errors) + np.tril(rho * errors.T + np.sqrt(1 - rho**2) * errors, -1)


def run_logit_trial(rng):
    options, absdiff, _ = sample_predictors(rng)
    ties = rng.logistic(size=absdiff.shape) < -0.5 - 0.6 * absdiff
    return nl.dyad_logit(ties, FORMULA, **options), {"edges": -0.5, "absdiff.x": -0.6}


def run_p1_trial(rng):
    _, _, effects = sample_predictors(rng, 60)
    ties = sample_reciprocal_ties(rng, -1.5 + effects - effects.mean(), 1.5)
    return nl.p1(ties), {"edges": -1.5, "mutual": 1.5}


def run_p2_trial(rng):
    options, absdiff, effects = sample_predictors(rng)
    fit = nl.p2(sample_reciprocal_ties(rng, -1 - 0.6 * absdiff + effects, 1.5), FORMULA, **options)
    return fit, {"edges": -1, "mutual": 1.5, "absdiff.x": -0.6, **VARIANCES}


def run_ame_trial(rng, family="probit", rank=0, directed=True):
    options, absdiff, effects = sample_predictors(rng)
    u, v = rng.normal(0, 0.7, (2, ACTOR_COUNT, rank))
    true_values = {"edges": -0.3, "absdiff.x": -0.4, "sender": 0.3}
    if directed:
        z = effects + u @ v.T + sample_correlated_errors(rng, 0.5)
        true_values |= {**VARIANCES, "reciprocity": 0.5}
    else:
        actor_effects = rng.normal(0, np.sqrt(0.3), ACTOR_COUNT)
        z = np.add.outer(actor_effects, actor_effects) + u @ u.T + sample_correlated_errors(rng, 1)
    z += -0.3 - 0.4 * absdiff
    if family == "normal":
        true_values["residual"] = 1
    return nl.ame(z > 0 if family == "probit" else z, FORMULA, family, rank, **options), true_values


def run_latent_space_trial(rng, actor_effects=True):
    options, absdiff, effects = sample_predictors(rng)
    positions = rng.normal(0, 1.7, (ACTOR_COUNT, 2))
    log_odds = 2 - 0.6 * absdiff - cdist(positions, positions)
    true_values = {"edges": 2, "absdiff.x": -0.6, "positions": 1.7**2}
    if actor_effects:
        ties = sample_reciprocal_ties(rng, log_odds + effects, 1)
        true_values |= {**VARIANCES, "reciprocity": 1}
    else:
        ties = rng.logistic(size=absdiff.shape) < log_odds
    return nl.latent_space(ties, FORMULA, actor_effects=actor_effects, **options), true_values


def run_poisson_trial(rng):
    options, absdiff, _ = sample_predictors(rng)
    effects = np.add.outer(*rng.normal(0, np.sqrt(0.3), (2, ACTOR_COUNT)))
    counts = rng.poisson(np.exp(0.5 - 0.6 * absdiff + effects))
    fit = nl.cross_nested_poisson(counts, FORMULA, **options)
    return fit, {"edges": 0.5, "absdiff.x": -0.6, "sender": 0.3, "receiver": 0.3}


def run_ergm_trial(rng, directed=False, nonrespondent_count=0, constraints=None):
    G = nx.empty_graph(50, nx.DiGraph if directed else nx.Graph)
    nx.set_node_attributes(G, {actor: actor % 3 for actor in G}, "g")
    formula = "edges + nodematch('g') + gwesp(0.25)"
    coefficients = [-3.2, 0.8, 0.4]
    if directed:
        formula += " + mutual"
        coefficients.append(1.5)
    G = nl.simulate_ergm(G, formula, coefficients, constraints=constraints, seed=rng)
    if nonrespondent_count:
        matrix = nl.to_matrix(G).to_numpy(float, copy=True)
        groups = dict(G.nodes(data="g"))
        nonrespondents = rng.choice(len(G), nonrespondent_count, replace=False)
        matrix[nonrespondents] = np.nan
        if not directed:
            matrix[:, nonrespondents] = np.nan
        G = nl.to_graph(matrix)
        nx.set_node_attributes(G, groups, "g")
    fit = nl.ergm(G, formula, constraints=constraints, seed=rng)
    return fit, dict(zip(fit.coefficients.index, coefficients, strict=True))


def run_alaam_trial(rng):
    true_values = {"density": -0.5, "activity": -0.2, "contagion": 0.5}
    G = nl.simulate_alaam(nx.gnm_random_graph(200, 400, seed=rng), true_values, seed=rng)
    return nl.alaam(G, "attributed", seed=rng), true_values


def run_influence_trial(rng):
    first_wave, _ = nl.simulate_panel(100, selection=1, influence=0.4, seed=rng)
    return nl.influence_model(first_wave, "before", "after"), {"before": 0.5, "exposure": 0.4}


def run_joint_trial(rng):
    model = nl.JointModel.series(1)[2]
    fit = nl.fit_joint(model.sample(50, seed=rng))
    return fit, dict(zip(fit.coefficients.index, model.coefficients, strict=True))


def run_saom_trial(rng):
    """Omit `density` and `linear` from the true values, because centring shifts them."""
    arguments, coefficients = simulate_saom_panel(60, rng)
    fit = nl.saom(**arguments, seed=rng)
    true_values = pd.Series(
        [5, 5, *coefficients[:4], 1.5, 1.5, *coefficients[4:]], fit.coefficients.index
    )
    return fit, true_values.drop(["density", "linear"]).to_dict()


TRIALS = {
    "dyad_logit": run_logit_trial,
    "p1, 60 actors": run_p1_trial,
    "p2": run_p2_trial,
    "ame, normal": partial(run_ame_trial, family="normal"),
    "ame, normal, rank 1": partial(run_ame_trial, family="normal", rank=1),
    "ame, probit": run_ame_trial,
    "ame, probit, rank 1": partial(run_ame_trial, rank=1),
    "ame, probit, undirected": partial(run_ame_trial, directed=False),
    "latent_space": run_latent_space_trial,
    "latent_space, actor_effects=False": partial(run_latent_space_trial, actor_effects=False),
    "cross_nested_poisson": run_poisson_trial,
    "ergm, 50 actors": run_ergm_trial,
    "ergm, 50 actors, directed": partial(run_ergm_trial, directed=True),
    "ergm, 50 actors, a fifth unknown": partial(run_ergm_trial, nonrespondent_count=10),
    "ergm, 50 actors, directed, a fifth of the rows unknown": partial(
        run_ergm_trial, directed=True, nonrespondent_count=10
    ),
    "ergm, 50 actors, directed, capped at 5, a fifth of the rows unknown": partial(
        run_ergm_trial, directed=True, nonrespondent_count=10, constraints="bd(maxout=5)"
    ),
    "alaam, 200 actors": run_alaam_trial,
    "influence_model, 100 actors": run_influence_trial,
    "fit_joint, 50 graphs": run_joint_trial,
    "saom, 60 actors": run_saom_trial,
}


def count_covering_intervals(run_trial):
    """Return the number of converged fits, and of covering intervals per parameter."""
    is_covered = []
    converged_count = 0
    for seed in range(NETWORK_COUNT):
        try:
            fit, true_values = run_trial(np.random.default_rng(seed))
        except nl.NetlabError:  # For example, a network without triangles. Counted as not covered.
            continue
        intervals = pd.concat([table for table in (fit.coefficients, fit.variances) if len(table)])
        is_covered.append(
            {
                name: intervals.at[name, "lower"] <= value <= intervals.at[name, "upper"]
                for name, value in true_values.items()
            }
        )
        converged_count += fit.converged
    return converged_count, pd.DataFrame(is_covered).sum()


def main(*substrings):
    """Print the rows whose name contains all of `substrings`."""
    print_header("Model", "Converged", f"Coverage, of {NETWORK_COUNT}")
    for name, run_trial in TRIALS.items():
        if all(substring in name for substring in substrings):
            converged_count, covered_counts = count_covering_intervals(run_trial)
            coverage = ", ".join(f"{term} {count}" for term, count in covered_counts.items())
            print_row(name, converged_count, coverage)
