import pickle

import networkx as nx
import numpy as np
import pytest
from graphs import make_edge_case_networks, relabel_and_shuffle

import netlab as nl
from netlab.subgroups.detection.every_method import DETECTION_METHODS

EDGE_CASES = make_edge_case_networks()
UNDIRECTED_ONLY = {"fast greedy", "eigenvector", "MCL", "geodesics"}
ACCEPTS_NEGATIVE = {"factions"}
REQUIRES_K = {"factions", "blockmodel", "geodesics", "PCA"}


def get_expected_error(name, case):
    """Return the expected error pattern of a method on an edge case, or None if it succeeds."""
    return {
        "directed": "symmetrize" if name in UNDIRECTED_ONLY else None,
        "signed": None if name in ACCEPTS_NEGATIVE else "negative",
        "missing": None if name == "blockmodel" else "unknown|symmetrize",
        "no actors": "k`? must be" if name in REQUIRES_K else None,
    }.get(case)


@pytest.mark.parametrize("case", EDGE_CASES)
@pytest.mark.parametrize("name", DETECTION_METHODS)
def test_method_returns_valid_partition_or_raises_on_edge_cases(name, case):
    G = nl.to_graph(EDGE_CASES[case])
    original = G.copy()
    k = {"disconnected": 3, "one actor": 1}.get(case, 2)
    error_pattern = get_expected_error(name, case)
    if error_pattern:
        with pytest.raises(nl.NetlabError, match=error_pattern):
            DETECTION_METHODS[name](G, k, 1)
        return
    result = DETECTION_METHODS[name](G, k, 1)
    assert nx.community.is_partition(G, result)
    assert result.score is None or not np.isnan(result.score)
    assert DETECTION_METHODS[name](G, k, 1) == result == pickle.loads(pickle.dumps(result))
    assert nx.utils.graphs_equal(G, original)
    assert result.method in repr(result)
    if case in ("undirected", "directed", "valued", "mixed names"):
        assert result == [list(G)[:4], list(G)[4:]]
    if case == "disconnected":
        assert result == nl.components(G)
    if case in ("empty", "complete") and name not in REQUIRES_K:
        assert len(result) == {"empty": 5, "complete": 1}[case]


@pytest.mark.parametrize("sizes", [[20, 20, 20], [10, 20, 30], [12] * 6])
@pytest.mark.parametrize("name", DETECTION_METHODS)
def test_planted_groups_are_recovered_after_relabeling(name, sizes):
    G = nl.planted_groups(sizes, 0.8, 0.01, seed=len(sizes))
    H, _ = relabel_and_shuffle(G)
    assert nl.agreement(H, DETECTION_METHODS[name](H, len(sizes), 1), "group") == 1


@pytest.mark.parametrize("name", ["factions", "KliqueFinder", "RNM", "CROWDS", "JIGGLE", "MCL"])
def test_dominant_group_is_not_split(name):
    G = nl.planted_groups([5, 10, 80], 0.8, 0.01, seed=0)
    assert nl.agreement(G, DETECTION_METHODS[name](G, 3, 0), "group") > 0.95
