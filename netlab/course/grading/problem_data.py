"""Simulated networks for the problem sets."""

from typing import NamedTuple

import networkx as nx
import numpy as np

from netlab.models.influence.simulate_panel import simulate_panel

TEACHER_COUNT = 40
PUPIL_COUNT = 150
COLLEAGUE_COUNT = 45
OFFICE_MEAN_DEGREE = 5


class SimulatedData(NamedTuple):
    """Networks by variable name, and a description of the parameters that generated them."""

    graphs: dict[str, nx.Graph]
    ground_truth: str


def _sample_stochastic_blockmodel(
    rng: np.random.Generator, block_sizes: np.ndarray, probabilities: np.ndarray, graph_type: type
) -> tuple[nx.Graph, np.ndarray]:
    """Return a graph and its block labels, which are shuffled so that actor order reveals nothing."""
    labels = rng.permutation(np.repeat(np.arange(len(block_sizes)), block_sizes))
    tie_probabilities = probabilities[labels][:, labels]
    adjacency = np.triu(rng.random(tie_probabilities.shape) < tie_probabilities, 1)
    if graph_type is nx.DiGraph:
        adjacency |= np.tril(rng.random(adjacency.shape) < tie_probabilities, -1)
    return nx.from_numpy_array(adjacency, create_using=graph_type, edge_attr=None), labels


def simulate_club(rng: np.random.Generator) -> SimulatedData:
    """Simulate planted groups, and a `team` attribute that about half the actors take from theirs."""
    group_sizes = rng.integers(9, 15, rng.integers(3, 6))
    probabilities = 0.04 + 0.66 * np.eye(len(group_sizes))
    G, groups = _sample_stochastic_blockmodel(rng, group_sizes, probabilities, nx.Graph)
    follows_group = rng.random(len(G)) < 0.5
    teams = np.where(follows_group, groups, rng.integers(len(group_sizes), size=len(G)))
    nx.set_node_attributes(G, {actor: "ABCDE"[team] for actor, team in enumerate(teams)}, "team")
    ground_truth = (
        f"Circles of sizes {sorted(group_sizes.tolist())}. Of {len(G)} members, "
        f"{follows_group.sum()} chose a team by circle, and the others at random."
    )
    return SimulatedData({"club": G}, ground_truth)


def simulate_firm(rng: np.random.Generator) -> SimulatedData:
    """Simulate a directed blockmodel with three hierarchical levels."""
    level_sizes = rng.integers([4, 8, 12], [7, 12, 18])
    probabilities = np.array([[0.9, 0.05, 0.05], [0.9, 0.05, 0.05], [0.05, 0.9, 0.05]])
    G, _ = _sample_stochastic_blockmodel(rng, level_sizes, probabilities, nx.DiGraph)
    return SimulatedData({"firm": G}, f"Levels of sizes {level_sizes.tolist()}, from the top.")


def simulate_school(rng: np.random.Generator) -> SimulatedData:
    """Simulate a dyadic logit with homophily, a receiver covariate and random receiver effects."""
    grade = rng.integers(1, 5, TEACHER_COUNT)
    years = rng.integers(0, 21, TEACHER_COUNT)
    receiver_effects = rng.normal(0, 0.5, TEACHER_COUNT)
    grade_coefficient, years_coefficient = rng.uniform([1, 0.04], [2, 0.1])
    same_grade = grade[:, None] == grade
    log_odds = -3.2 + grade_coefficient * same_grade + years_coefficient * years + receiver_effects
    adjacency = (rng.logistic(size=log_odds.shape) < log_odds) & ~np.eye(TEACHER_COUNT, dtype=bool)
    G = nx.from_numpy_array(adjacency, create_using=nx.DiGraph, edge_attr=None)
    for name, values in {"grade": grade, "years": years}.items():
        nx.set_node_attributes(G, dict(enumerate(values.tolist())), name)
    ground_truth = (
        f"Same grade {grade_coefficient:.2f}, receiver's years {years_coefficient:.3f}; "
        "receivers differ; no reciprocity."
    )
    return SimulatedData({"advice": G}, ground_truth)


def simulate_friendship_panel(rng: np.random.Generator) -> SimulatedData:
    """Simulate two waves with selection, and for some seeds with influence."""
    selection = rng.uniform(0.8, 1.5)
    influence = float(rng.choice([0, 0.5, 0.8]))
    first_wave, second_wave = simulate_panel(
        PUPIL_COUNT, selection=selection, influence=influence, seed=rng
    )
    for wave in (first_wave, second_wave):
        for attributes in wave.nodes.values():
            del attributes["trait"]
    ground_truth = f"Selection {selection:.2f}, influence {influence}."
    return SimulatedData({"first": first_wave, "second": second_wave}, ground_truth)


def simulate_office(rng: np.random.Generator) -> SimulatedData:
    """Simulate a Chung–Lu graph, and for some seeds add triadic closure.

    Degree heterogeneity alone produces triangles, so students must distinguish the two causes.
    """
    sociability = rng.lognormal(0, 0.7, COLLEAGUE_COUNT)
    weights = np.outer(sociability, sociability)
    probabilities = weights * OFFICE_MEAN_DEGREE / sociability.sum() / sociability.mean()
    adjacency = np.triu(rng.random(probabilities.shape) < probabilities, 1)
    G = nx.from_numpy_array(adjacency, edge_attr=None)
    G = nx.Graph(G.subgraph(max(nx.connected_components(G), key=len)))
    closure_count = int(rng.choice([0, 50]))
    brokers = [actor for actor in G if G.degree(actor) > 1]
    for broker in rng.choice(brokers, closure_count).tolist():
        G.add_edge(*rng.choice(sorted(G[broker]), 2, replace=False).tolist())
    floors = ["ABC"[index] for index in rng.integers(3, size=len(G))]
    nx.set_node_attributes(G, dict(zip(G, floors, strict=True)), "floor")
    ground_truth = (
        f"People differ in sociability; {closure_count} times, one introduced two contacts."
    )
    return SimulatedData({"office": G}, ground_truth)
