"""Networks from `read`, passed to the analysis functions."""

import io

import networkx as nx
import pytest
from io_helpers import (
    read_csv_text,
)

import netlab as nl


def test_model_error_names_the_actor_with_a_missing_attribute():
    G = read_csv_text(
        "from,to/a,b/b,c/c,d", directed=False, attributes=io.StringIO("id,sex\na,F\nb,M\nc,\nd,F")
    )
    with pytest.raises(nl.NetlabError, match="'c'"):
        nl.dyad_logit(G, "edges + nodematch('sex')")


def test_describe_excludes_loops():
    summary = nl.describe(read_csv_text("from,to/a,a/b,b/c,c/a,b/b,a"))
    assert (summary.density, summary.reciprocity, summary.isolated) == (1 / 3, 1, ("c",))


@pytest.mark.parametrize(("rule", "value"), [("either", 3), ("both", 1), ("sum", 4), ("mean", 2)])
def test_symmetrize_combines_asymmetric_values(rule, value):
    G = read_csv_text("from,to,weight/a,b,3/b,a,1/a,c,1")
    assert len(G.edges) == 3 and nl.to_matrix(nl.symmetrize(G, rule)).loc["a", "b"] == value


def test_modularity_uses_tie_values_as_weights():
    G = read_csv_text("from,to,weight/a,b,1/b,c,10/c,d,1", directed=False)
    groups = [{"a", "b"}, {"c", "d"}]
    assert nl.modularity(G, groups) == pytest.approx(-1 / 3)
    assert nl.modularity(G, groups, weight=None) == pytest.approx(1 / 6)


def test_clustering_treats_tie_values_as_similarities():
    G = read_csv_text("from,to,weight/a,b,5/a,c,1/b,c,1", directed=False)
    assert nl.cluster(nl.to_distances(nl.to_matrix(G))).cut(2) == [{"a", "b"}, {"c"}]


def test_concor_handles_an_isolate():
    assert nl.concor(read_csv_text("from,to/a,c/a,d/b,c/b,d/e,")) == [{"a", "b"}, {"c", "d"}, {"e"}]


def test_clustering_handles_a_disconnected_network():
    G = read_csv_text("from,to/a,b/b,c/d,e", directed=False)
    assert nl.cluster(nl.geodesics(G)).cut(2) == [{"a", "b", "c"}, {"d", "e"}]


def test_mcl_splits_a_path():
    assert sorted(nl.mcl(read_csv_text("from,to/a,b/b,c/c,d/d,e", directed=False)).sizes) == [2, 3]


def test_dyad_logit_reports_perfect_separation():
    G = read_csv_text("from,to/1,2/2,3/4,5/5,6", directed=False)
    nx.set_node_attributes(G, {actor: actor < "4" for actor in G}, "group")
    with pytest.raises(nl.NetlabError, match="nodematch"):
        nl.dyad_logit(G, "edges + nodematch('group')")
