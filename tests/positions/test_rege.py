import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import make_random_graph
from pytest import approx

import netlab as nl

TREE = nl.datasets.wasserman_faust()
KNOKE, MONEY = (
    nx.convert_node_labels_to_integers(nl.datasets.knoke(r), 1) for r in ("information", "money")
)


def test_rege_isolates_are_similar_only_to_each_other():
    G = nx.disjoint_union(nx.path_graph(3), nx.empty_graph(2))
    assert nl.rege(G).loc[3].tolist() == [0, 0, 0, 1, 1]


def test_rege_matches_known_similarities_on_tree():
    table = nl.rege(TREE)
    assert [table.loc[a, b] for a, b in ["AB", "AC", "BE", "CG"]] == approx(
        [0.417, 0.373, 0.25, 0.311], abs=5e-4
    )


def test_rege_similarity_is_one_exactly_for_regularly_equivalent_actors():
    table = nl.rege(TREE)
    labels = nl.regular_equivalence(TREE).codes
    assert np.array_equal(table == 1, np.equal.outer(labels, labels))
    assert (nl.rege(KNOKE) == 1).all(axis=None)


@pytest.mark.parametrize("seed", range(4))
def test_catrege_matches_reference_refinement(seed):
    matrix = nx.to_numpy_array(make_random_graph(seed, 12, 0.12, directed=True))
    labels = [0] * 12
    expected = np.zeros((12, 12))
    while True:
        expected += np.equal.outer(labels, labels)
        signatures = [
            (
                labels[a],
                {
                    (matrix[a, b], matrix[b, a], labels[b])
                    for b in range(12)
                    if matrix[a, b] + matrix[b, a]
                },
            )
            for a in range(12)
        ]
        previous_labels = labels
        labels = [signatures.index(signature) for signature in signatures]
        if labels == previous_labels:
            break
    assert pd.DataFrame(expected).astype(int).equals(nl.catrege(matrix))
