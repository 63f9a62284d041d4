import networkx as nx
import numpy as np
import pytest
from graphs import enumerate_partitions, make_random_graph, relabel_and_shuffle
from pytest import approx

import netlab as nl
from netlab.errors import LimitExceededError

KNOKE = nl.datasets.knoke()
CRITERIA = ["hamming", "correlation", "density", "modularity"]


def compute_reference_score(matrix, labels, criterion):
    off_diagonal = ~np.eye(len(labels), dtype=bool)
    ties = matrix[off_diagonal]
    is_same_group = np.equal.outer(labels, labels)[off_diagonal]
    if criterion == "hamming":
        return (ties.max() - ties[is_same_group]).sum() + ties[~is_same_group].sum()
    if criterion == "correlation":
        return np.corrcoef(ties, is_same_group)[0, 1]
    if criterion == "density":
        return ties[is_same_group].mean()
    expected_weights = np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()
    return (matrix - expected_weights)[np.equal.outer(labels, labels)].sum() / matrix.sum()


@pytest.mark.parametrize("method", ["auto", "tabu", "annealing"])
def test_factions_scores_on_knoke_match_known_optima(method):
    def compute_scores(criterion):
        return [nl.factions(KNOKE, k, criterion, method=method, seed=1).score for k in (2, 3, 4, 5)]

    assert compute_scores("hamming") == [25, 25, 27, 29]
    assert compute_scores("correlation") == approx([0.4412, 0.4483, 0.4464, 0.4165], abs=5e-5)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(4))
def test_exhaustive_search_finds_all_brute_force_optima(criterion, seed):
    G = make_random_graph(seed, 7, 0.5, directed=seed % 2, valued=seed > 1)
    k = 2 + seed % 3
    matrix = nx.to_numpy_array(G)
    scores = np.array(
        [
            compute_reference_score(matrix, labels, criterion)
            for labels in enumerate_partitions(7, k)
        ]
    )
    expected = scores.min() if criterion == "hamming" else scores.max()
    result = nl.factions(G, k, criterion)
    assert (result.score, result.optimal) == (approx(expected), True)
    assert result.details["equally_good"] == np.isclose(scores, expected).sum()
    for partition in (result, *result.details["alternatives"]):
        assert compute_reference_score(matrix, partition.codes, criterion) == approx(expected)


@pytest.mark.parametrize("method", ["tabu", "annealing"])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_local_search_reaches_exhaustive_optimum(method, criterion):
    for seed in range(12):
        G = make_random_graph(seed, 11, 0.3, directed=seed % 2, valued=seed % 3 == 0)
        k = 2 + seed % 4
        expected = nl.factions(G, k, criterion, method="exhaustive").score
        assert nl.factions(G, k, criterion, method=method, seed=seed).score == approx(expected)


def test_factions_maximizes_modularity_of_blue_eye_hip():
    result = nl.factions(nl.datasets.blue_eye_hip(), 3, "modularity")
    assert result == [{1, 2, 13, 14, 15}, {3, 10, 11, 12}, set(range(4, 10))]
    assert (result.score, result.optimal) == (approx(0.4432, abs=5e-5), True)


@pytest.mark.parametrize("method", ["tabu", "annealing"])
def test_history_rows_match_recorded_scores(method):
    G = nl.datasets.karate()
    result = nl.factions(G, 3, "modularity", method=method, starts=1, seed=2)
    history = result.details["history"]
    scores = result.details["scores"]
    assert [nl.modularity(G, row) for _, row in history.iterrows()] == approx(scores.tolist())
    assert not result.optimal


def test_factions_on_geodesics_matches_reference_score():
    G = nx.disjoint_union(nx.path_graph(4), nx.path_graph(3))
    distances = np.minimum(nx.floyd_warshall_numpy(G), 4)
    for criterion, sign in [("correlation", -1), ("density", 1)]:
        result = nl.factions(G, 2, criterion, on="geodesics")
        assert result == [{0, 1, 2, 3}, {4, 5, 6}]
        assert result.score == approx(
            sign * compute_reference_score(distances, result.codes, criterion)
        )


def test_hamming_is_biased_to_equal_sizes_unlike_correlation():
    G = nl.planted_groups([10, 20, 30], 0.3, 0.02, seed=1)
    assert nl.factions(G, 3, "hamming", seed=1).sizes == [20, 20, 20]
    assert nl.factions(G, 3, seed=1).sizes == [10, 20, 30]


def test_seeded_search_is_independent_of_core_count(monkeypatch):
    G = make_random_graph(1, 40, 0.15)
    first = nl.factions(G, 5, seed=3)
    monkeypatch.setattr("netlab.numerics.parallel.get_thread_count", lambda: 1)
    assert nl.factions(G, 5, seed=3).details["history"].equals(first.details["history"])


def test_best_score_is_invariant_to_relabeling_and_scaling():
    G = nl.datasets.karate(valued=True)
    expected = nl.factions(G, 3, seed=1).score
    assert nl.factions(relabel_and_shuffle(G)[0], 3, seed=2).score == approx(expected)
    assert nl.factions(nl.to_matrix(G) * 1e-9, 3, seed=3).score == approx(expected)


def test_exhaustive_search_limits_partition_count():
    with pytest.raises(LimitExceededError, match="partitions"):
        nl.factions(nl.datasets.karate(), 4, method="exhaustive")


def test_factions_limits_actor_count():
    with pytest.raises(LimitExceededError, match="leiden"):
        nl.factions(nx.empty_graph(1001), 2)


def test_factions_accepts_k_near_actor_count():
    assert len(nl.factions(nx.path_graph(30), 29)) == 29
