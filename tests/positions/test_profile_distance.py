import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl


def build_profiles(stack, i, j, diagonal):
    indices_i = np.arange(stack.shape[1])
    indices_j = np.arange(stack.shape[1])
    if diagonal == "ignore":
        indices_i = indices_j = np.delete(indices_i, [i, j])
    if diagonal == "reciprocal":
        indices_j[[i, j]] = j, i
    return [
        np.concatenate([stack[:, a, indices], stack[:, indices, a]]).ravel()
        for a, indices in [(i, indices_i), (j, indices_j)]
    ]


@pytest.mark.parametrize("diagonal", ["ignore", "retain", "reciprocal"])
@pytest.mark.parametrize("value_count", [2, 4, 30])
def test_profile_distances_match_reference(diagonal, value_count):
    rng = np.random.default_rng(value_count)
    stack = rng.integers(0, value_count, (2, 6, 6)) * (rng.random((2, 6, 6)) < 0.7)
    reference_measures = {
        "euclidean": lambda a, b: np.linalg.norm(a - b),
        "correlation": lambda a, b: 1 - np.corrcoef(a, b)[0, 1],
        "matches": lambda a, b: (a != b).mean(),
        "jaccard": lambda a, b: ((a > 0) != (b > 0)).sum() / (a + b > 0).sum(),
    }
    off_diagonal = [layer[~np.eye(6, dtype=bool)] for layer in stack]
    rms_weights = np.array([np.sqrt(np.mean(ties[ties > 0] ** 2)) for ties in off_diagonal])
    for measure, distance in reference_measures.items():
        table = nl.profile_distance(stack, measure, diagonal)
        for i, j in np.argwhere(~np.eye(6, dtype=bool)):
            pair = build_profiles(stack / rms_weights[:, None, None], i, j, diagonal)
            assert table.loc[i, j] == approx(distance(*pair))


def test_constant_profiles_correlate_only_with_each_other():
    G = nx.disjoint_union(nx.path_graph(3), nx.empty_graph(2))
    assert nl.profile_distance(G, "correlation").loc[3].tolist() == [1, 1, 1, 0, 0]
