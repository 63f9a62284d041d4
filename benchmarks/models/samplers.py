"""Time and memory of the MCMC models on simulated school networks. Requires Linux."""

from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist

import netlab as nl
from benchmarks.models.panels import simulate_saom_panel
from benchmarks.profiling import get_resident_megabytes, measure_in_subprocess
from benchmarks.tables import print_header, print_row

WARMUP_ACTOR_COUNT = 30
MEAN_OUT_DEGREE = 5
MODELS = {
    "`p2`": partial(nl.p2, formula="edges + mutual + nodematch('grade')"),
    "`ame`": partial(nl.ame, formula="edges + nodematch('grade')"),
    "`ame`, rank 2": partial(nl.ame, formula="edges", rank=2),
    "`latent_space`": nl.latent_space,
}


def simulate_school(actor_count, seed=7):
    """Simulate ties with grade homophily, latent distances, reciprocity and actor effects."""
    rng = np.random.default_rng(seed)
    grades = rng.integers(4, size=actor_count)
    positions = rng.normal(0, 1.2, (actor_count, 2))
    errors = rng.normal(size=(actor_count, actor_count))
    utility = (
        np.triu(errors) + np.tril(0.6 * errors.T + 0.8 * errors, -1) - cdist(positions, positions)
    )
    actor_effects = np.add.outer(*rng.normal(0, 0.3, (2, actor_count)))
    utility += actor_effects + 0.7 * np.equal.outer(grades, grades)
    np.fill_diagonal(utility, utility.min())
    G = nx.DiGraph(utility > np.quantile(utility, 1 - MEAN_OUT_DEGREE / actor_count))
    nx.set_node_attributes(G, dict(enumerate(grades.tolist())), "grade")
    return G


def main(*actor_counts):
    actor_counts = [int(count) for count in actor_counts or (250, 650, 1_000)]
    print_header("Model", *(f"{count:,} actors" for count in actor_counts), "Memory at the largest")
    all_actor_counts = [WARMUP_ACTOR_COUNT, *actor_counts]
    calls_by_model = {
        name: [partial(model, simulate_school(count), seed=1) for count in all_actor_counts]
        for name, model in MODELS.items()
    }
    calls_by_model["`saom`, three waves and a behaviour"] = [
        partial(nl.saom, **simulate_saom_panel(count, 1)[0], seed=1) for count in all_actor_counts
    ]
    for name, (warmup_call, *calls) in calls_by_model.items():
        measure_in_subprocess(warmup_call)  # Populate the JIT cache.
        measurements = [measure_in_subprocess(warmup_call, call)[1] for call in calls]
        total_megabytes = get_resident_megabytes() + measurements[-1].megabytes
        print_row(name, *measurements, f"{total_megabytes:,.0f} MB")
