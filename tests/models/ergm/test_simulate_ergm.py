"""The Metropolis sampler's stationary distribution, against enumeration and closed forms."""

from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from ergm_cases import SampleSpace, make_small_network
from pytest import approx
from scipy import stats
from scipy.special import softmax

import netlab as nl


def add_size_attribute(G):
    nx.set_node_attributes(G, {actor: actor for actor in G}, "size")
    return G


def assert_matches_enumeration(empty_graph, formula, coefficients):
    dyads = list((permutations if empty_graph.is_directed() else combinations)(empty_graph, 2))
    edge_sets = [
        frozenset(dyad for dyad, is_tied in zip(dyads, bits, strict=True) if is_tied)
        for bits in product([0, 1], repeat=len(dyads))
    ]
    log_weights = [
        nl.ergm_statistics(nx.compose(empty_graph, type(empty_graph)(list(edges))), formula)
        @ coefficients
        for edges in edge_sets
    ]
    simulated = pd.Series(
        [
            frozenset(G.edges)
            for G in nl.simulate_ergm(empty_graph, formula, coefficients, 4_000, seed=1)
        ]
    )
    counts = simulated.value_counts().to_dict()
    expected = 4_000 * softmax(log_weights)
    assert all(
        abs(counts.get(edges, 0) - mean) < 4 * np.sqrt(mean) + 2
        for edges, mean in zip(edge_sets, expected, strict=True)
    )


@pytest.mark.parametrize(
    ("empty_graph", "formula", "coefficients"),
    [
        (nx.empty_graph(4), "edges + triangle + kstar(2) + isolates", [-0.5, 1, -0.3, 0.4]),
        (
            nx.empty_graph(4),
            "edges + gwesp(0.5) + gwdsp(1) + gwdegree(0.3)",
            [-2.5, 0.7, -0.4, 0.5],
        ),
        (nx.empty_graph(3, nx.DiGraph), "edges + mutual + ttriple + ctriple", [-0.8, 1, 0.4, -0.7]),
        (
            add_size_attribute(nx.empty_graph(4)),
            "edges + absdiff('size') + triangle",
            [1, -1.2, 0.5],
        ),
        (
            add_size_attribute(nx.empty_graph(3, nx.DiGraph)),
            "edges + diff('size') + mutual",
            [-1, 1, 1],
        ),
    ],
)
@pytest.mark.parametrize("min_triadic_actor_count", [0, 50])
def test_tnt_and_triadic_proposals_match_enumeration(
    empty_graph, formula, coefficients, min_triadic_actor_count, monkeypatch
):
    monkeypatch.setattr("netlab.models.ergm.chain.MIN_TRIADIC_ACTOR_COUNT", min_triadic_actor_count)
    assert_matches_enumeration(empty_graph, formula, coefficients)


def test_systematic_scan_matches_enumeration(monkeypatch):
    monkeypatch.setattr("netlab.models.ergm.chain.MIN_SCAN_DENSITY", 0)
    formula = "edges + mutual + diff('size') + gwesp(0.5)"
    assert_matches_enumeration(
        add_size_attribute(nx.empty_graph(3, nx.DiGraph)), formula, [-1, 1, 0.5, 0.4]
    )


def test_systematic_scan_is_aperiodic_at_zero_log_odds():
    graphs = nl.simulate_ergm(nx.complete_graph(3), "edges", [0], 2_000, every=60, seed=1)
    counts = np.bincount([G.size() for G in graphs])
    assert counts / 2_000 == approx(np.array([1, 3, 3, 1]) / 8, abs=0.035)


@pytest.mark.parametrize(
    ("graph_class", "term", "symmetry_count"),
    [(nx.Graph, "triangle", 6), (nx.DiGraph, "ttriple", 1)],
)
def test_triadic_proposal_does_not_bias_triangle_count(graph_class, term, symmetry_count):
    formula = f"edges + {term}"
    density = 0.08
    graphs = nl.simulate_ergm(
        nx.empty_graph(70, graph_class), formula, [np.log(density / (1 - density)), 0], 300, seed=1
    )
    counts = [nl.ergm_statistics(G, formula).iloc[1] for G in graphs]
    assert np.mean(counts) == approx(
        70 * 69 * 68 / symmetry_count * density**3, abs=4 * np.std(counts) / 300**0.5
    )


DIRECTED_MODEL = "edges + mutual + absdiff('x') + ttriple", [-0.6, 0.9, -0.8, 0.4]
UNDIRECTED_MODEL = "edges + absdiff('x') + triangle", [-0.3, -0.7, 0.9]


@pytest.mark.parametrize(
    ("G", "model", "constraints"),
    [
        (make_small_network("01 12 20", 4, True), DIRECTED_MODEL, "edges"),
        (make_small_network("01 02 12 20 31", 4, True), DIRECTED_MODEL, "odegrees"),
        (make_small_network("01 02 12 20 31", 4, True), DIRECTED_MODEL, "idegrees"),
        (make_small_network("01 02 12 20 31 23", 4, True), DIRECTED_MODEL, "degrees"),
        (
            make_small_network("01 12 20", 4, True),
            DIRECTED_MODEL,
            "degrees",
        ),  # Only a 3-cycle reversal applies.
        (make_small_network("01 12 20", 4, True), DIRECTED_MODEL, "bd(maxout=2, maxin=1)"),
        (make_small_network("01 12 20 13", 4, True, "30 31 32 02 21"), DIRECTED_MODEL, "observed"),
        (
            make_small_network("01 12 20 13", 4, True, "30 31 32 02 21 03"),
            DIRECTED_MODEL,
            "bd(maxout=2) + observed",
        ),
        (make_small_network("01 12 23", 5, False), UNDIRECTED_MODEL, "edges"),
        (make_small_network("01 12 23 34 40 02", 5, False), UNDIRECTED_MODEL, "degrees"),
        (make_small_network("01 12 23", 5, False), UNDIRECTED_MODEL, "bd(maxout=2)"),
        (make_small_network("01 12 23", 5, False, "04 14 24 34 02"), UNDIRECTED_MODEL, "observed"),
    ],
)
def test_constrained_simulation_matches_enumeration(G, model, constraints, monkeypatch):
    # Force TNT and triadic proposals. The tests of fits cover the systematic scan.
    monkeypatch.setattr("netlab.models.ergm.chain.MIN_TRIADIC_ACTOR_COUNT", 0)
    monkeypatch.setattr("netlab.models.ergm.chain.MIN_SCAN_DENSITY", 2)
    formula, coefficients = model
    draw_count = 1_500
    sample_space = SampleSpace(G, formula)
    allowed = sample_space.select_networks(constraints)
    graphs = nl.simulate_ergm(G, formula, coefficients, draw_count, constraints=constraints, seed=1)
    simulated = Counter(nx.to_numpy_array(H).tobytes() for H in graphs)
    counts = [simulated[y.tobytes()] for y in allowed]
    assert len(allowed) > 1 and sum(counts) == draw_count
    expected = draw_count * softmax(sample_space.compute_statistics(allowed) @ coefficients)
    assert stats.chisquare(counts, expected).pvalue > 0.001
