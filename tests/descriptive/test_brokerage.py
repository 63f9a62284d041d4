import json
from itertools import permutations
from pathlib import Path

import pytest
from graphs import make_random_graph

import netlab as nl
from netlab.descriptive import brokerage

SNA_REFERENCE = json.loads(Path(__file__).with_name("sna_numbers.json").read_text())
# Keyed by whether a and b, b and c, and a and c are in the same group.
ROLES = {
    (True, True, True): "coordinator",
    (False, False, True): "consultant",
    (True, False, False): "representative",
    (False, True, False): "gatekeeper",
    (False, False, False): "liaison",
}


def test_brokerage_matches_sna():
    actual = nl.brokerage(nl.datasets.sampson(), "group")
    assert actual.to_numpy().ravel().tolist() == SNA_REFERENCE["sampson brokerage"]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("valued", [False, True])
def test_brokerage_counts_each_open_two_path_once(directed, valued, monkeypatch):
    monkeypatch.setattr(brokerage, "MAX_PATHS_PER_BATCH", 40)
    G = make_random_graph(5, 14, 0.3, directed, valued)
    G.add_edge(0, 0)
    G.add_node(14)
    G.add_edges_from((15, actor) for actor in range(12))  # Exercises the matrix product for hubs.
    actual = nl.brokerage(G, {actor: actor % 4 for actor in G})
    expected = 0 * actual
    for a, b, c in permutations(G, 3):
        if G.has_edge(a, b) and G.has_edge(b, c) and not G.has_edge(a, c):
            expected.loc[b, ROLES[a % 4 == b % 4, b % 4 == c % 4, a % 4 == c % 4]] += 1
    assert actual.equals(expected) and actual.sum().min() > 0
