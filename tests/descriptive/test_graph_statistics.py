from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import netlab as nl


@pytest.mark.parametrize(("actor_count", "density"), [(9, 0.3), (12, 0.1), (70, 0.06)])
def test_directed_statistics_match_definitions(actor_count, density):
    G = nx.gnp_random_graph(actor_count, density, seed=actor_count, directed=True)
    y = nx.to_numpy_array(G)
    actual = nl.graph_statistics(G)
    closed = [G.has_edge(a, c) for a, b in G.edges for c in G[b] if c != a]
    distances = nx.floyd_warshall_numpy(G)[~np.eye(actor_count, dtype=bool)]
    neighbour_ties = [[G.has_edge(*pair) for pair in permutations(G[a], 2)] or [0] for a in G]
    expected = {
        "edges": len(G.edges),
        "density": nx.density(G),
        "reciprocity": nx.reciprocity(G),
        "G50": np.quantile(distances, 0.5, method="inverted_cdf"),
        "G75": np.quantile(distances, 0.75, method="inverted_cdf"),
        "clustering": np.mean(closed),
        "local_clustering": np.mean(list(map(np.mean, neighbour_ties))),
        "k_triangles": 2 * (y * (1 - 0.5 ** (y @ y))).sum(),
    }
    for direction, degrees in [("in", y.sum(axis=0)), ("out", y.sum(axis=1))]:
        expected |= {
            f"{direction}_degree_sd": degrees.std(),
            f"{direction}_degree_skew": stats.skew(degrees),
        }
    assert actual.to_dict() == approx(expected)


def test_transitivity_equals_sna():
    # sna 2.8: gtrans(coleman[1, , ]) and gtrans(coleman[2, , ]).
    actual = [nl.graph_statistics(nl.datasets.coleman(wave))["clustering"] for wave in (1, 2)]
    assert actual == approx([0.4626866, 0.3802817], abs=1e-6)
