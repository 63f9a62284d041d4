"""Small seeded calls that together execute every kernel.

As a script, it prints each case's result and the names of the executed functions, as JSON.
"""

import json
import sys
import warnings

import networkx as nx
import numpy as np

import netlab as nl

BARBELL = nx.barbell_graph(4, 1)
DENSE = nx.gnp_random_graph(14, 0.85, seed=1)
KNOKE = nl.datasets.knoke()
SMALL_DIRECTED = KNOKE.subgraph(list(KNOKE)[:6])
SAOM_FORMULA = "density + recip + transTrip"
SHORT_CHAIN = {"max_steps": 20, "seed": 1}


def list_sizes(partitions):
    return [size for partition in partitions for size in partition.sizes]


def simulate_coevolution():
    graph = nx.gnp_random_graph(12, 0.25, seed=1, directed=True)
    nx.set_node_attributes(graph, {actor: 1 + actor % 3 for actor in graph}, "score")
    final_wave = nl.simulate_saom(
        graph,
        SAOM_FORMULA,
        [-1, 1, 0.1, 0, -0.2],
        behaviour="score",
        influence="linear + quad",
        seed=1,
    )[-1]
    return [*nx.to_numpy_array(final_wave).ravel(), *dict(final_wave.nodes("score")).values()]


def simulate_ergm(*arguments, **options):
    return nx.to_numpy_array(nl.simulate_ergm(*arguments, every=20, seed=1, **options))


EXACT_CASES = {
    "every_method": lambda: list_sizes(nl.every_method(BARBELL, 2, seed=1).values()),
    "kliquefinder": lambda: nl.kliquefinder(BARBELL, simulations=3, seed=1).details["p_value"],
    "factions": lambda: nl.factions(KNOKE, 3, method="tabu", starts=1, seed=1).score,
    "automorphic_search": lambda: (
        nl.automorphic_search(KNOKE, 2, method="annealing", starts=1, seed=1).score
    ),
    "structural_blockmodel": lambda: nl.fit_blockmodel(nx.barbell_graph(3, 0), 2, seed=1).score,
    "k_plexes": lambda: nl.k_plexes(BARBELL, 2).sizes,
    "transitivity_levels": lambda: nl.transitivity_levels(BARBELL).sum(),
    "rege": lambda: nl.rege(KNOKE),
    "permutations": lambda: nl.automorphic_equivalence(nx.path_graph(5), "permutations").sizes,
    "geodesics": lambda: nl.geodesics(nx.path_graph(201)).sum(),
    "small_world": lambda: nl.small_world(BARBELL, simulations=20, seed=1).simulated.G50,
    "directed_small_world": lambda: nl.small_world(KNOKE, simulations=20, seed=1).simulated.G50,
    "cug_test": lambda: nl.cug_test(KNOKE, "transitivity", simulations=20, seed=1).simulated,
    "sparse_cug_test": lambda: (
        nl.cug_test(
            nx.gnm_random_graph(80, 120, seed=1), "transitivity", "degrees", simulations=20, seed=1
        ).simulated
    ),
    "grouped_cug_test": lambda: (
        nl.cug_test(
            nx.disjoint_union(KNOKE, nx.path_graph(5, nx.DiGraph)),
            "transitivity",
            "dyads",
            simulations=20,
            within=[range(len(KNOKE)), range(len(KNOKE), len(KNOKE) + 5)],
            seed=1,
        ).simulated
    ),
    "qap": lambda: (
        nl.qap(
            KNOKE, "edges + edgecov(x)", covariates={"x": KNOKE.reverse()}, permutations=100, seed=1
        )
        .coefficients.select_dtypes("number")
        .fillna(0)
    ),
    "simulate_spread": lambda: nl.simulate_spread(BARBELL, chance=0.5, runs=5, seed=1).times,
    "mple": lambda: nl.ergm(BARBELL, "edges + gwesp(0.5)", "mple").coefficients.estimate,
    "directed_ergm": lambda: simulate_ergm(
        KNOKE, "edges + mutual + ttriple + gwdsp(1)", [-1, 1, 0, 0.1]
    ),
    "sparse_ergm": lambda: simulate_ergm(50, "edges + triangle + kstar(2)", [-3, 0.1, 0]),
    "constrained_ergm": lambda: simulate_ergm(BARBELL, "triangle", [0.1], constraints="degrees"),
    "joint_model": lambda: (
        nl.JointModel(6, -1, 0, 0, 0.2, 0.3).simulate(200, 50, seed=1).statistics
    ),
    "simulate_saom": simulate_coevolution,
    "gibbs_ame": lambda: nl.ame(DENSE, "edges", rank=1, **SHORT_CHAIN).draws,
    "gibbs_additive_ame": lambda: nl.ame(DENSE, "edges", rank=0, **SHORT_CHAIN).draws,
}
# These evaluate their densities in float32, where the order of summation changes the result.
HMC_CASES = {
    "p2": lambda: nl.p2(SMALL_DIRECTED, "edges", **SHORT_CHAIN).draws,
    "latent_space": lambda: nl.latent_space(SMALL_DIRECTED, "edges", **SHORT_CHAIN).draws,
    "directed_ame": lambda: nl.ame(SMALL_DIRECTED, "edges", rank=1, **SHORT_CHAIN).draws,
    "undirected_ame": lambda: nl.ame(BARBELL, "edges", rank=1, **SHORT_CHAIN).draws,
}
CASES = EXACT_CASES | HMC_CASES


def run_case(name):
    return np.asarray(CASES[name](), dtype=float)


def print_case_results():
    executed = set()

    def record_call(code, instruction_offset):
        executed.add(f"{sys._getframe(1).f_globals.get('__name__')}.{code.co_qualname}")
        return sys.monitoring.DISABLE

    warnings.simplefilter("error", RuntimeWarning)
    tool_id = sys.monitoring.PROFILER_ID
    sys.monitoring.use_tool_id(tool_id, "kernel_cases")
    sys.monitoring.register_callback(tool_id, sys.monitoring.events.PY_START, record_call)
    sys.monitoring.set_events(tool_id, sys.monitoring.events.PY_START)
    results = {name: run_case(name).tolist() for name in CASES}
    print(json.dumps({"results": results, "executed": sorted(executed)}))


if __name__ == "__main__":
    print_case_results()
