"""Compare subgroup detection with mcl and igraph."""

import random
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import igraph
import networkx as nx
import numpy as np

import netlab as nl
from benchmarks.tables import HELD_OUT, Comparison, format_counts
from benchmarks.timing import time_after_warmup, time_interleaved

EIGENVECTOR_SEEDS = list(range(50))


def compare_mcl():
    for name, G in {
        "planted": nl.planted_groups([25] * 200, 0.35, 0.0007, seed=2),
        "with hubs": nx.powerlaw_cluster_graph(5000, 6, 0.5, seed=2),
        f"a rewired ring{HELD_OUT}": nx.watts_strogatz_graph(5000, 12, 0.2, seed=80),
    }.items():
        with tempfile.TemporaryDirectory() as directory:
            nx.write_edgelist(G, Path(directory, "ties"), data=False, delimiter="\t")
            command = ["mcl", "ties", "--abc", "-I", "2", "-te", "2", "-o", "-"]
            process, peer_seconds = time_after_warmup(
                lambda: subprocess.run(command, cwd=directory, capture_output=True)
            )
        clusters = [set(map(int, line.split())) for line in process.stdout.splitlines()]
        partition, seconds = time_after_warmup(lambda: nl.mcl(G))
        rand_index = nl.agreement(G, partition, clusters + [{actor} for actor in nx.isolates(G)])
        task = f"MCL; 5,000 actors, {name}"
        yield Comparison(task, "mcl", peer_seconds, seconds, f"agreement {rand_index:.3f}")


def format_modularities(results, peer_results):
    """Format the means over all calls, because Leiden is randomised."""
    modularity = np.mean([partition.score for partition in results])
    peer_modularity = np.mean([partition.modularity for partition in peer_results])
    return f"modularity {modularity:.3f} against {peer_modularity:.3f}"


def format_clique_counts(results, peer_results):
    return format_counts("cliques", len(results[0]), len(peer_results[0]))


def format_core_sizes(results, peer_results):
    return format_counts("actors", sum(results[0].sizes), sum(k >= 4 for k in peer_results[0]))


def format_orbit_counts(results, peer_results):
    partition = results[0]
    generators = peer_results[0]
    edges = [
        (actor, image)
        for generator in generators
        for actor, image in enumerate(generator)
        if actor != image
    ]
    peer_orbits = igraph.Graph(len(partition.actors), edges).components()
    return format_counts("orbits", len(partition), len(peer_orbits))


def format_embeddedness(results, peer_results):
    """Format the means. igraph omits some cohesive blocks, so its mean can be lower."""
    embeddedness = results[0].details["embeddedness"].mean()
    peer_embeddedness = np.mean(peer_results[0].max_cohesions())
    return f"mean embeddedness {embeddedness:.2f} against {peer_embeddedness:.2f}"


def run_igraph_leading_eigenvector(graph):
    """Retry until igraph's solver succeeds. A failing seed is discarded, so it slows one call."""
    while True:
        random.seed(EIGENVECTOR_SEEDS[0])
        with suppress(igraph.InternalError):
            return graph.community_leading_eigenvector()
        del EIGENVECTOR_SEEDS[0]


# Row label: (netlab function, igraph function, formatter of both lists of results).
IGRAPH_METHODS = {
    "Cliques": (nl.cliques, lambda graph: graph.maximal_cliques(3), format_clique_counts),
    "k-cores": (lambda G: nl.k_cores(G, 4), lambda graph: graph.coreness(), format_core_sizes),
    "Orbits": (
        nl.automorphic_equivalence,
        lambda graph: graph.automorphism_group(),
        format_orbit_counts,
    ),
    "Fast greedy": (
        nl.fast_greedy,
        lambda graph: graph.community_fastgreedy().as_clustering(),
        format_modularities,
    ),
    "Leiden, one start": (
        lambda G: nl.leiden(G, starts=1),
        lambda graph: graph.community_leiden("modularity", n_iterations=-1),
        format_modularities,
    ),
    "Walktrap": (
        nl.walktrap,
        lambda graph: graph.community_walktrap().as_clustering(),
        format_modularities,
    ),
    "Leading eigenvector": (
        nl.leading_eigenvector,
        run_igraph_leading_eigenvector,
        format_modularities,
    ),
    "Edge betweenness": (
        nl.edge_betweenness,
        lambda graph: graph.community_edge_betweenness().as_clustering(),
        format_modularities,
    ),
}


def compare_igraph_method(task, G, netlab_function, igraph_function, format_agreement):
    (peer_results, results), durations = time_interleaved(
        lambda: igraph_function(igraph.Graph.from_networkx(G)), lambda: netlab_function(G)
    )
    return Comparison(task, "igraph", *durations, format_agreement(results, peer_results))


def compare_with_igraph():
    networks = {
        "planted": (
            nl.planted_groups([50] * 100, 0.25, 0.0005, seed=2),
            nl.planted_groups([25] * 8, 0.3, 0.01, seed=2),
        ),
        "with hubs": [nx.powerlaw_cluster_graph(n, 4, 0.6, seed=81) for n in (5000, 200)],
        f"a rewired ring{HELD_OUT}": [
            nx.watts_strogatz_graph(n, 10, 0.1, seed=83) for n in (4000, 160)
        ],
    }
    for method, functions in IGRAPH_METHODS.items():
        for name, (large_network, small_network) in networks.items():
            G = small_network if method == "Edge betweenness" else large_network
            # fast_greedy was tuned on all three inputs.
            label = name.removesuffix(HELD_OUT) if method == "Fast greedy" else name
            yield compare_igraph_method(f"{method}; {len(G):,} actors, {label}", G, *functions)
    for name, G in {
        "Kapferer": nl.datasets.kapferer(),
        f"Coleman{HELD_OUT}": nl.symmetrize(nl.datasets.coleman()),
        "100 actors, with hubs": nx.powerlaw_cluster_graph(100, 4, 0.6, seed=81),
    }.items():
        yield compare_igraph_method(
            f"Cohesive blocks; {name}",
            G,
            nl.cohesive_blocks,
            igraph.Graph.cohesive_blocks,
            format_embeddedness,
        )
