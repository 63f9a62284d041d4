"""Simulated panel data for the SAOM benchmarks."""

import networkx as nx
import numpy as np

import netlab as nl


def simulate_saom_panel(actor_count, seed):
    """Return `saom` arguments for three sparse waves, and the true coefficients."""
    rng = np.random.default_rng(seed)
    initial_network = nx.empty_graph(actor_count, nx.DiGraph)
    nx.set_node_attributes(
        initial_network, dict(enumerate(rng.integers(1, 6, actor_count).tolist())), "mood"
    )
    model = {
        "formula": "density + recip + transTrip + simX('mood')",
        "behaviour": "mood",
        "influence": "linear + quad + avAlt",
    }
    coefficients = [-0.8 - np.log(actor_count) / 3.3, 2, 0.25, 1, 0, -0.3, 0.5]
    waves = nl.simulate_saom(
        initial_network,
        coefficients=coefficients,
        rates=[20, 5, 5],
        behaviour_rates=1.5,
        seed=rng,
        **model,
    )
    return {"waves": waves[1:], **model}, coefficients


def simulate_class_panel(class_count, class_size, seed, *, behaviour=False):
    """Return `saom` arguments for two waves of classes with unequal rates, and the coefficients."""
    rng = np.random.default_rng(seed)
    initial_network = nx.DiGraph()
    initial_network.add_nodes_from(
        (actor, {"class": actor % class_count, "mood": int(rng.integers(1, 6))})
        for actor in range(class_count * class_size)
    )
    model = {"formula": "density + recip + transTrip + cycle3 + simX('mood')", "within": "class"}
    coefficients = [-1.8, 1.8, 0.25, -0.2, 0.7]
    if behaviour:
        model |= {"behaviour": "mood", "influence": "linear + quad + avAlt"}
        coefficients += [0, -0.3, 0.5]
    rates = {group: [20, rng.uniform(3, 7)] for group in range(class_count)}
    waves = nl.simulate_saom(
        initial_network, coefficients=coefficients, rates=rates, seed=rng, **model
    )
    return {"waves": waves[1:], **model}, coefficients
