import dataclasses
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import SPECIAL_CHARACTER_NAMES
from scipy.cluster import hierarchy

import netlab as nl

NAMES = SPECIAL_CHARACTER_NAMES[:4]


class BernoulliModel:
    """A Bernoulli graph, as the simplest model that a Fit can hold."""

    call_count = 0

    def loglik(self):
        self.call_count += 1
        return -1.5

    def predict(self):
        return pd.Series([0.5])

    def simulate(self, rng, count):
        return [nl.planted_groups([8], 0.5, seed=rng) for _ in range(count)]


def make_fit(**options):
    table = pd.DataFrame([[0.0, 1, -2, 2]], [NAMES[1]], ["estimate", "std_error", "lower", "upper"])
    return nl.Fit("Bernoulli", "log odds", table, BernoulliModel(), **options)


def make_blockmodel():
    density = pd.DataFrame([[1, 0.2], [0.5, 0]], NAMES[:2], NAMES[:2])
    labels = pd.Series([NAMES[0], NAMES[0], NAMES[1]], list("abc"))
    return nl.Blockmodel(labels, pd.DataFrame(), density, 0.5, 0.3, True)


RESULTS = [
    nl.Partition.from_labels(NAMES, [5, 2, 5, 2], "Test", score=1.0, details={"theta": 2.0}),
    nl.Cover.from_indices(NAMES, [[0, 1], [1, 2]], "Test"),
    nl.Dendrogram(tuple(NAMES), [[0, 1, 1, 2], [2, 3, 1, 2], [4, 5, 2, 4]], "Test"),
    make_blockmodel(),
    make_fit(),
]


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_result_survives_pickling(result):
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_result_escapes_names_in_html_only(result):
    assert "<b>bold</b>" in repr(result)
    assert "&lt;b&gt;bold" in result._repr_html_()
    assert "<b>bold" not in result._repr_html_()


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_result_is_immutable(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)


def test_partition_is_a_sequence_that_networkx_accepts():
    G = nx.path_graph(4)
    partition = nl.Partition.from_labels(list(G), [9, 9, 1, 1], "Test")
    assert list(partition) == [{0, 1}, {2, 3}]
    assert partition == [{2, 3}, {0, 1}]
    assert partition.labels.to_dict() == {0: 0, 1: 0, 2: 1, 3: 1}
    assert nx.community.modularity(G, partition) == pytest.approx(1 / 6)


def test_details_are_immutable():
    with pytest.raises(TypeError):
        RESULTS[0].details["new"] = 1


def test_cover_reports_membership_and_unassigned_actors():
    assert RESULTS[1].membership.to_numpy().tolist() == [[1, 0], [1, 1], [0, 1], [0, 0]]
    assert RESULTS[1].left_out == [(1, 2)]


def test_cut_equals_scipy_cut_tree():
    linkage = hierarchy.linkage(np.random.default_rng(0).random((12, 2)), "average")
    tree = nl.Dendrogram(tuple(range(12)), linkage, "Average")
    for k in range(1, 13):
        labels = hierarchy.cut_tree(linkage, k).ravel()
        assert tree.cut(k) == nl.Partition.from_labels(range(12), labels, "scipy")


def test_cut_gives_k_groups_with_tied_heights():
    assert len(RESULTS[2].cut(3)) == 3


def test_cut_rejects_more_groups_than_actors():
    with pytest.raises(nl.NetlabError, match="from 1 to 4"):
        RESULTS[2].cut(5)


def test_blockmodel_image_and_reduced_graph_follow_cutoff():
    assert make_blockmodel().image.to_numpy().tolist() == [[1, 0], [1, 0]]
    assert set(make_blockmodel().reduced_graph.edges) == {
        (NAMES[0], NAMES[0]),
        (NAMES[1], NAMES[0]),
    }


def test_unconverged_fit_prints_warning_first():
    result = make_fit(converged=False)
    assert repr(result).startswith("NOT CONVERGED")


def test_fit_computes_loglik_once_on_first_access():
    result = make_fit(converged=False)
    repr(result)
    assert result.model.call_count == 0
    assert (result.loglik, result.loglik, result.model.call_count) == (-1.5, -1.5, 1)


def test_fit_simulation_is_reproducible_with_seed():
    result = make_fit()
    assert nx.utils.graphs_equal(result.simulate(seed=1), result.simulate(2, seed=1)[0])
