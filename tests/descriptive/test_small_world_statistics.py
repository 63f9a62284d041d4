"""`graph_statistics`, `k_triangles` and `small_world`, against networkx and known graphs."""

import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph, relabel_and_shuffle
from pytest import approx
from scipy import stats

import netlab as nl


@pytest.mark.parametrize(
    ("actor_count", "density"), [(12, 0.15), (12, 0.4), (70, 0.03), (70, 0.2), (64, 1)]
)
def test_graph_statistics_equal_networkx(actor_count, density):
    G = make_random_graph(1, actor_count, density)
    actual = nl.graph_statistics(G)
    degrees = [degree for _, degree in G.degree]
    distances = np.sort(nx.floyd_warshall_numpy(G)[np.triu_indices(actor_count, 1)])
    assert actual[["G50", "G75"]].tolist() == [
        distances[int(np.ceil(quantile * len(distances))) - 1] for quantile in (0.5, 0.75)
    ]
    assert actual[["clustering", "local_clustering"]].tolist() == approx(
        [nx.transitivity(G), nx.average_clustering(G)]
    )
    assert actual["degree_skew"] == approx(stats.skew(degrees) if density < 1 else 0)
    assert actual["k_triangles"] == approx(nl.ergm_statistics(G, f"gwesp({np.log(2)})").iloc[0])
    assert nl.graph_statistics(relabel_and_shuffle(G)[0]).tolist() == approx(actual.tolist())


def test_k_triangles_statistic_equals_alternating_sum():
    G = nl.datasets.florentine()
    assert nl.graph_statistics(G)["k_triangles"] == 8.5
    counts = nl.k_triangles(nl.datasets.karate())
    assert (counts * (-0.5) ** (counts.index - 1)).sum() == approx(
        nl.graph_statistics(nl.datasets.karate())["k_triangles"]
    )


def test_small_world_classifies_standard_graph_models():
    assert nl.small_world(nx.watts_strogatz_graph(100, 8, 0.2, seed=1), seed=1).sw50
    lattice = nl.small_world(nx.watts_strogatz_graph(100, 8, 0), seed=1)
    assert lattice.clustered and not lattice.sw50
    assert nl.small_world(nx.barabasi_albert_graph(100, 2, seed=1), seed=1).skewed
    assert lattice.table.loc["clustering", "mean"] == approx(8 / 99, abs=0.005)
