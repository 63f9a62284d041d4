import networkx as nx
import numpy as np
import pytest
from graphs import enumerate_partitions
from pytest import approx

import netlab as nl
from netlab.errors import LimitExceededError

KNOKE, MONEY = (
    nx.convert_node_labels_to_integers(nl.datasets.knoke(r), 1) for r in ("information", "money")
)


@pytest.mark.parametrize("method", ["auto", "tabu", "annealing"])
def test_automorphic_search_reproduces_published_knoke_results(method):
    results = [nl.automorphic_search(KNOKE, k, method=method, seed=1) for k in range(1, 7)]
    assert [result.score for result in results] == approx(
        [4.3249, 4.1589, 4.0540, 3.9118, 3.5043, 3.3281], abs=5e-5
    )
    singletons = [
        {actor for group in result for actor in group if len(group) == 1} for result in results
    ]
    assert singletons == [set(), {7}, {5, 7}, {2, 5, 7}, {2, 5, 6, 7}, {2, 5, 6, 7, 8}]
    assert results[2].details["equally_good"] == 1


def test_automorphic_scree_by_variance_matches_known_optima():
    scree = nl.automorphic_scree(KNOKE, criterion="variance")
    assert scree.tolist() == approx([9.7800, 6.1094, 3.5153, 2.7222, 1.9300, 1.6800], abs=5e-5)


def test_published_knoke_partition_ranks_fourth_by_variance():
    squares = nx.to_numpy_array(KNOKE) ** 2

    def compute_cost(labels):
        blocks = [squares[labels == g][:, labels == h] for g in range(3) for h in range(3)]
        return round(sum(block.sum(axis=0).var() + block.sum(axis=1).var() for block in blocks), 9)

    costs = sorted(map(compute_cost, enumerate_partitions(10, 3)))
    published_labels = np.array([0, 0, 0, 0, 1, 0, 2, 0, 0, 0])
    assert costs.index(compute_cost(published_labels)) == 3


def test_automorphic_search_is_exact_with_outlier_weight():
    matrix = np.random.default_rng(0).integers(0, 4, (7, 7)) * (1 - np.eye(7))
    matrix[0, 1] = 1_000

    def compute_cost(labels):
        blocks = [(matrix**2)[labels == g][:, labels == h] for g in range(4) for h in range(4)]
        return sum(block.sum(axis=0).std() + block.sum(axis=1).std() for block in blocks)

    assert nl.automorphic_search(matrix, 4).score == approx(
        min(map(compute_cost, enumerate_partitions(7, 4)))
    )


def test_automorphic_search_limits_weight_ratio():
    matrix = np.random.default_rng(0).integers(0, 4, (7, 7)) * (1 - np.eye(7))
    matrix[0, 1] = 1e5
    with pytest.raises(LimitExceededError, match="logarithms"):
        nl.automorphic_search(matrix, 4)
