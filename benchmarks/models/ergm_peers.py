"""Compare ERGM estimation and simulation with ergmx, both with default settings."""

from functools import partial
from time import perf_counter, process_time

import networkx as nx
import numpy as np

import netlab as nl
from benchmarks.tables import HELD_OUT, Comparison
from benchmarks.timing import time_after_warmup

GWESP = "gwesp(0.5, fixed=TRUE)"
MAX_SMALL_ACTOR_COUNT = 50
SMALL_NETWORK_SEED_COUNT = 48
LARGE_NETWORK_SEED_COUNT = 12


def compare_ergm_fits():
    import ergmx

    def load_school(name):
        return ergmx.datasets.load(name).to_networkx()

    for name, G, formula in [
        ("Sampson", nl.datasets.sampson(), f"edges + mutual + nodematch('group') + {GWESP}"),
        ("faux.mesa.high", load_school("faux.mesa.high"),
         f"edges + nodefactor('Sex') + nodematch('Grade') + nodematch('Race') + {GWESP}"),
        ("faux.magnolia.high", load_school("faux.magnolia.high"),
         "edges + nodematch('Grade') + nodematch('Race') + nodematch('Sex') + gwesp(0.25, fixed=TRUE)"),
        (f"faux.dixon.high{HELD_OUT}", load_school("faux.dixon.high"),
         "edges + mutual + absdiff('grade') + nodematch('race') + gwidegree(0.5, fixed=TRUE)"),
        (f"Kapferer{HELD_OUT}", nl.datasets.kapferer(), f"edges + {GWESP}"),
        (f"karate{HELD_OUT}", nx.Graph(nl.datasets.karate().edges), "edges + gwesp(0.25, fixed=TRUE)"),
    ]:  # fmt: skip
        yield compare_fit(f"ERGM fit; {name}", G, G, formula)


def compare_fit(
    task, G, peer_network, formula, constraints=None, seed_count=None, clock=perf_counter
):
    """Compare mean time per fit, and the between-seed standard deviation of the estimates."""
    import ergmx

    def fit_netlab(seed):
        return nl.ergm(G, formula, constraints=constraints, seed=seed).coefficients

    def fit_ergmx(seed):
        fit = ergmx.ergm(
            peer_network, formula, constraints=constraints, seed=seed, eval_loglik=False
        )
        return [value if fit.converged else np.nan for value in dict(fit.coef).values()]

    is_small = len(G) <= MAX_SMALL_ACTOR_COUNT
    seeds = range(
        seed_count or (SMALL_NETWORK_SEED_COUNT if is_small else LARGE_NETWORK_SEED_COUNT)
    )
    standard_errors = fit_netlab(0)["std_error"].to_numpy()

    def summarize_fits(fit_model):
        """Return mean seconds, and the converged estimates' scatter and means in standard errors."""
        start_time = clock()
        estimates = np.array([fit_model(seed) for seed in seeds])
        seconds = clock() - start_time
        estimates = estimates[~np.isnan(estimates).any(axis=1)] / standard_errors
        scatter = np.sqrt(estimates.var(axis=0, ddof=1).mean())
        return seconds / len(seeds), scatter, estimates.mean(axis=0)

    peer_seconds, peer_scatter, peer_means = summarize_fits(fit_ergmx)
    seconds, scatter, means = summarize_fits(lambda seed: fit_netlab(seed)["estimate"])
    agreement = (
        f"scatter {scatter:.3f} against {peer_scatter:.3f} SE; "
        f"means within {abs(peer_means - means).max():.2f} SE"
    )
    return Comparison(task, "ergmx", peer_seconds, seconds, agreement)


def compare_grouped_fits(seed_count=4):
    """Compare fits with common coefficients on several networks, in CPU seconds."""
    import ergmx

    directed_terms = "edges + mutual + gwesp(0.25, fixed=TRUE)"
    classes = nl.simulate_ergm(
        nx.empty_graph(500, nx.DiGraph), directed_terms, [-2.8, 1.8, 0.4],
        within={actor: actor // 25 for actor in range(500)}, seed=1,
    )  # fmt: skip
    for name, G, formula in [
        (f"20 simulated classes of 25{HELD_OUT}", classes, directed_terms),
        (
            "318 households",
            nl.datasets.households(),
            "edges + absdiff('age') + kstar(2) + triangle",
        ),
    ]:
        peer_network = ergmx.Networks(list(nl.split_network(G).values()))
        task = f"ERGM fit with within=, CPU time; {name}"
        yield compare_fit(task, G, peer_network, formula, seed_count=seed_count, clock=process_time)


def compare_constrained_fits():
    """Compare fits with a fifth of the rows missing, and under each constraint."""
    sampson = nl.datasets.sampson()
    coleman = nl.datasets.coleman()
    kapferer = nl.datasets.kapferer()
    sampson_terms = "mutual + nodematch('group')"
    coleman_terms = "mutual + transitiveties"
    for name, G, formula, constraints in [
        ("Sampson", sampson, f"edges + {sampson_terms} + {GWESP}", None),
        (f"Coleman{HELD_OUT}", coleman, "edges + mutual + gwidegree(0.5, fixed=TRUE)", None),
        ("Sampson", sampson, f"edges + {sampson_terms}", "bd(maxout=4)"),
        (f"Coleman{HELD_OUT}", coleman, f"edges + {coleman_terms}", "bd(maxout=9)"),
        ("Sampson", sampson, sampson_terms, "odegrees"),
        (f"Coleman{HELD_OUT}", coleman, coleman_terms, "odegrees"),
        (f"Kapferer{HELD_OUT}", kapferer, GWESP, "degrees"),
        (f"Kapferer{HELD_OUT}", kapferer, GWESP, "edges"),
    ]:
        network, peer_network = (G, G) if constraints else mask_every_fifth_row(G)
        task = f"ERGM fit, {constraints or 'a fifth of the rows unknown'}; {name}"
        yield compare_fit(task, network, peer_network, formula, constraints)


def mask_every_fifth_row(G):
    """Return `G` with every fifth actor's row missing, in netlab's encoding and in ergmx's."""
    nonrespondents = list(G)[2::5]
    matrix = nl.to_matrix(G, weight=None).astype(float)
    matrix.loc[nonrespondents] = np.nan
    network = nl.to_graph(matrix)
    nx.set_node_attributes(network, dict(G.nodes(data=True)))
    peer_network = G.copy()
    missing_dyads = [(ego, alter) for ego in nonrespondents for alter in G if alter != ego]
    peer_network.add_edges_from(missing_dyads, na=True)
    return network, peer_network


def compare_metropolis_steps():
    import ergmx

    for name, initial_network, formula, coefficients in [
        ("30 actors, triangle", nx.gnp_random_graph(30, 0.2, seed=1), "edges + triangle", [-1.5, 0.05]),
        (f"45 actors, directed, gwesp{HELD_OUT}", nx.gnp_random_graph(45, 0.1, seed=82, directed=True),
         "edges + mutual + gwesp(0.25, fixed=TRUE)", [-3, 1.5, 0.3]),
    ]:  # fmt: skip
        arguments = (initial_network, formula, coefficients, 10)
        peer_statistics, peer_seconds = time_after_warmup(
            lambda: ergmx.simulate(*arguments, burnin=0, interval=300_000, output="stats", seed=1)
        )
        # Half of netlab's steps are burn-in.
        graphs, seconds = time_after_warmup(
            lambda: nl.simulate_ergm(*arguments, every=150_000, seed=1)
        )
        agreement = format_mean_tie_counts([len(G.edges) for G in graphs], peer_statistics)
        task = f"3 million Metropolis steps; {name}"
        yield Comparison(task, "ergmx", peer_seconds, seconds, agreement)
    yield compare_joint_model_steps()


def compare_joint_model_steps(actor_count=40, step_count=3_000_000):
    """Compare tie counts with the attribute fixed, as in ergmx. The timed run also samples it."""
    import ergmx

    model = nl.JointModel(actor_count, -1, 0, 0, -1, 2)
    attributes = [actor % 2 for actor in range(actor_count)]
    initial_network = nx.empty_graph(actor_count)
    nx.set_node_attributes(initial_network, dict(enumerate(attributes)), "attribute")
    interval = step_count // 100
    peer_statistics, peer_seconds = time_after_warmup(
        lambda: ergmx.simulate(
            initial_network, "edges + nodematch('attribute')", [-2, 1], 100,
            burnin=0, interval=interval, output="stats", seed=1,
        )
    )  # fmt: skip
    run_chain = partial(model.simulate, step_count, interval, burn_in=0, seed=1)
    agreement = format_mean_tie_counts(
        run_chain(attributes=attributes).statistics["edges"], peer_statistics
    )
    task = f"3 million Metropolis steps; the joint model, {actor_count} actors"
    return Comparison(task, "ergmx", peer_seconds, time_after_warmup(run_chain)[1], agreement)


def format_mean_tie_counts(tie_counts, peer_statistics):
    peer_tie_counts = np.asarray(peer_statistics)[:, 0]
    return f"{np.mean(tie_counts):.0f} and {peer_tie_counts.mean():.0f} ties on average"
