import json
from itertools import permutations, product
from pathlib import Path

import networkx as nx
import pytest

import netlab as nl
from netlab.descriptive.centrality import BINARY_MEASURES

SNA_REFERENCE = json.loads(Path(__file__).with_name("sna_numbers.json").read_text())


def test_centralization_matches_sna():
    for G, name in [(nl.datasets.sampson(), "sampson"), (nl.datasets.florentine(), "florentine")]:
        for measure, expected in SNA_REFERENCE[f"{name} centralization"].items():
            # sna's closeness centralization has an extra factor 1 / (n − 1): a star scores 1 / 17.
            expected *= 17 if measure == "closeness" else 1
            assert nl.centralization(G, measure) == pytest.approx(expected), measure


def test_centralization_ranges_from_0_to_1_over_all_small_graphs():
    undirected = [G for G in nx.graph_atlas_g()[:53] if len(G) == 5]
    pairs = list(permutations(range(3), 2))
    directed = [nx.empty_graph(3, nx.DiGraph) for _ in range(64)]
    for G, indicators in zip(directed, product([0, 1], repeat=6), strict=True):
        G.add_edges_from(pair for pair, is_tied in zip(pairs, indicators, strict=True) if is_tied)
    for graphs, measures in [
        (undirected, [*BINARY_MEASURES, "eigenvector"]),
        (directed, BINARY_MEASURES),
    ]:
        for measure in measures:
            actual = [nl.centralization(G, measure) for G in graphs]
            assert (min(actual), max(actual)) == pytest.approx((0, 1)), measure
