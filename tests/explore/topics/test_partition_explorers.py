"""The explorers of partitions, on a network with isolates."""

import networkx as nx
import pytest

import netlab as nl

G = nx.disjoint_union(nx.barbell_graph(6, 0), nx.empty_graph(3))


def test_merging_reduces_cluster_count_by_one_per_step():
    explorer = nl.explore.merging(G)
    for step in range(len(G)):
        assert len(explorer.set(step=step).result) == len(G) - step
        assert eval(explorer.code) == explorer.result


@pytest.mark.parametrize(
    "create_explorer", [nl.explore.factions, nl.explore.tree_cut, nl.explore.group_count]
)
def test_caption_excludes_isolates_from_groups(create_explorer):
    assert "s, of sizes 6, 6. Outside them: 12, 13, 14." in create_explorer(G, 2).caption


def test_any_method_caption_excludes_isolates_from_groups():
    caption = nl.explore.any_method(G).set(method="factions").caption
    assert caption.startswith("2 groups, of sizes 6, 6. Outside them: 12, 13, 14.")


def test_colouring_caption_reports_unknown_actor():
    assert "no actor 'x'" in nl.explore.colouring(G).set(moved=[("x", 1)]).caption


@pytest.mark.parametrize("create_explorer", [nl.explore.cores, nl.explore.block_types])
def test_non_integer_k_is_rejected(create_explorer):
    with pytest.raises(nl.NetlabError, match=r"\bk\b.* must be .*'2'"):
        create_explorer(G, "2")
