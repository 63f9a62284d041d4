from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import parse_weighted_graph
from pytest import approx
from scipy.spatial.distance import cdist

import netlab as nl

POINTS = np.random.default_rng(1).normal(size=(9, 2))
REFERENCE_LINKAGES = {
    "single": lambda a, b: cdist(a, b).min(),
    "complete": lambda a, b: cdist(a, b).max(),
    "average": lambda a, b: cdist(a, b).mean(),
    "centroid": lambda a, b: np.linalg.norm(a.mean(axis=0) - b.mean(axis=0)),
    "ward": lambda a, b: (
        compute_sum_of_squares(np.vstack([a, b]))
        - compute_sum_of_squares(a)
        - compute_sum_of_squares(b)
    ),
}


def compute_sum_of_squares(points):
    return ((points - points.mean(axis=0)) ** 2).sum()


@pytest.mark.parametrize("method", REFERENCE_LINKAGES)
def test_cluster_cuts_match_reference_agglomeration(method):
    clusters = [[point] for point in range(9)]
    trees = nl.cluster(points=POINTS, method=method), nl.cluster(cdist(POINTS, POINTS), method)
    while len(clusters) > 1:
        a, b = min(
            combinations(clusters, 2),
            key=lambda pair: REFERENCE_LINKAGES[method](POINTS[pair[0]], POINTS[pair[1]]),
        )
        clusters = [c for c in clusters if c not in (a, b)] + [a + b]
        assert all(tree.cut(len(clusters)) == clusters for tree in trees)


def test_median_linkage_uses_unweighted_midpoint():
    tree = nl.cluster(points=[[0], [1], [4], [20]], method="median")
    assert tree.linkage[:, 2] == approx([1, 3.5, 20 - (0.5 + 4) / 2])


def test_ward_recovers_blue_eye_hip_groups():
    groups = nl.cluster(nl.geodesics(nl.datasets.blue_eye_hip())).cut(3)
    assert groups == [{1, 2, 13, 14, 15}, {3, 10, 11, 12}, set(range(4, 10))]


@pytest.mark.parametrize("method", [*REFERENCE_LINKAGES, "median"])
def test_components_merge_last(method):
    assert nl.cluster(nl.geodesics(parse_weighted_graph("ab bc de")), method).cut(2) == [
        set("abc"),
        set("de"),
    ]
    G = nx.disjoint_union_all([nx.path_graph(30), nx.empty_graph(2), nx.path_graph(9)])
    assert nl.cluster(nl.geodesics(G), method).cut(4) == nl.components(G)


def test_standardize_makes_linkage_scale_invariant():
    trees = [nl.cluster(points=POINTS * unit, standardize=True) for unit in ([1, 1], [1000, 0.01])]
    assert trees[0].linkage == approx(trees[1].linkage)
