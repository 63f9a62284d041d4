import pickle

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl

PLANTED_GRAPH = nl.planted_groups([12, 12, 12], 0.8, 0.02, seed=1)
RANDOM_GRAPH = nx.gnp_random_graph(60, 0.12, seed=1)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("leiden", {"starts": 2}),
        (nl.kliquefinder, {}),
        (nl.factions, {"k": 3, "starts": 2}),
        (nx.community.louvain_communities, {}),
        (lambda G: nl.cluster(nl.geodesics(G)).cut(3), {}),
    ],
)
def test_consensus_recovers_planted_groups_with_any_method(method, options):
    result = nl.stability(PLANTED_GRAPH, method, runs=8, seed=1, **options)
    assert result == [set(range(start, start + 12)) for start in (0, 12, 24)]
    assert result.details["confidence"].mean() > 0.95


@pytest.mark.parametrize("method", [nl.fast_greedy, nx.community.louvain_communities])
def test_confidence_is_low_in_random_graph(method):
    result = nl.stability(RANDOM_GRAPH, method, runs=20, seed=1)
    assert result.details["confidence"].mean() < 0.5
    assert result.details["agreement_between_runs"] < 0.4
    assert "Least certain" in repr(pickle.loads(pickle.dumps(result)))


def test_only_bridging_actor_has_low_confidence():
    G = nx.disjoint_union(nx.complete_graph(8), nx.complete_graph(8))
    G.add_edges_from(("bridge", other) for other in (0, 1, 8, 9))
    G.add_node("isolate")
    result = nl.stability(G, nl.leiden, starts=2, runs=40, seed=1)
    confidence = result.details["confidence"]
    assert confidence["bridge"] < 0.7 and confidence.drop("bridge").min() > 0.9
    assert confidence["isolate"] == 1 and {"isolate"} in list(result)


def test_details_match_definitions():
    result = nl.stability(RANDOM_GRAPH, nl.fast_greedy, runs=6, seed=2)
    runs = [run for _, run in result.details["labels"].items()]
    for actor in RANDOM_GRAPH:
        consensus_group = next(group for group in result if actor in group)
        run_groups = [set(run.index[run == run[actor]]) for run in runs]
        jaccard = [
            len(consensus_group & group) / len(consensus_group | group) for group in run_groups
        ]
        assert result.details["confidence"][actor] == approx(np.mean(jaccard))
        assert result.details["together"].loc[actor, 0] == approx(
            np.mean([0 in m for m in run_groups])
        )
    for group in result:
        for other in set(result) - {group}:
            assert result.details["together"].loc[[*group], [*other]].mean(axis=None) <= 0.5 + 1e-9


def test_each_run_has_distinct_seed_order_and_ties():
    G = nl.datasets.sampson(valued=True)
    calls = []

    def record_call(graph, seed):
        calls.append((seed, tuple(graph), frozenset(graph.edges(data="weight"))))
        return "group"

    result = nl.stability(G, record_call, runs=40, perturb=0.25, seed=1)
    assert all(len(set(column)) == 40 for column in zip(*calls, strict=True))
    assert all(ties <= set(G.edges(data="weight")) for *_, ties in calls)
    assert np.mean([len(ties) for *_, ties in calls]) == approx(0.75 * 56, abs=2)
    assert nl.agreement(G, result, "group") == 1


def test_seeded_consensus_is_invariant_to_actor_order():
    reversed_matrix = nl.to_matrix(RANDOM_GRAPH).iloc[::-1, ::-1]
    original, reordered = (
        nl.stability(G, nl.walktrap, runs=5, seed=3) for G in (RANDOM_GRAPH, reversed_matrix)
    )
    assert original == reordered
    assert original.details["confidence"].to_dict() == reordered.details["confidence"].to_dict()


def test_stability_accepts_multiple_relations():
    relations = {name: nl.datasets.sampson(name) for name in ("like", "dislike")}
    result = nl.stability(relations, nl.concor, perturb=0, runs=3, seed=1)
    assert result == nl.concor(relations) and (result.details["confidence"] == 1).all()


@pytest.mark.parametrize(
    ("method", "message"),
    [("factions", "k=3"), ("leyden", "'leiden'"), (nl.cliques, "one group"), (len, "one group")],
)
def test_invalid_method_raises(method, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.stability(nl.datasets.karate(), method)


@pytest.mark.parametrize(
    "search",
    [
        lambda G: nl.leiden(G, seed=1),
        lambda G: nl.factions(G, 3, seed=1),
        lambda G: nl.fit_blockmodel(G, 3, seed=1),
    ],
)
def test_search_reports_disagreeing_restarts(search):
    assert "starts disagree" in repr(search(RANDOM_GRAPH))
    assert "starts disagree" not in repr(search(PLANTED_GRAPH))


def test_leiden_reports_disagreement_between_equal_optima():
    assert "starts disagree" in repr(nl.leiden(nx.cycle_graph(30), seed=1))
