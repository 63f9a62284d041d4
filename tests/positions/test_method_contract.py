import networkx as nx
import numpy as np
import pytest
from graphs import make_edge_case_networks, relabel_and_shuffle
from pytest import approx

import netlab as nl

MEASURES = ["euclidean", "correlation", "matches", "jaccard"]
EDGE_CASES = make_edge_case_networks()
MATRIX_METHODS = {
    **{measure: lambda G, measure=measure: nl.profile_distance(G, measure) for measure in MEASURES},
    "ignore": lambda G: nl.profile_distance(G, "correlation", "ignore"),
    "maxsim": nl.maxsim,
    "rege": nl.rege,
    "catrege": nl.catrege,
}
PARTITION_METHODS = {
    "structural": nl.structural_equivalence,
    "orbits": nl.automorphic_equivalence,
    "permutations": lambda G: nl.automorphic_equivalence(G, "permutations"),
    "regular": nl.regular_equivalence,
    "concor": nl.concor,
    "local roles": nl.local_roles,
    "pca": lambda G: nl.pca_positions(G, min(len(G), 2)),
    "search": lambda G: nl.automorphic_search(G, min(len(G), 2)),
    "blocks": lambda G: nl.fit_blockmodel(G, min(len(G), 2), ["null", "regular"]),
}


@pytest.mark.parametrize("case", EDGE_CASES)
@pytest.mark.parametrize("name", [*MATRIX_METHODS, *PARTITION_METHODS])
def test_method_returns_valid_result_or_raises_on_edge_cases(name, case):
    G = nl.to_graph(EDGE_CASES[case])
    method = (MATRIX_METHODS | PARTITION_METHODS)[name]
    needs_actors = case == "no actors" and name in ("pca", "search", "blocks")
    rejects_negative = case == "signed" and name in ("rege", "jaccard", "local roles", "blocks")
    if case == "missing" or needs_actors or rejects_negative:
        with pytest.raises(nl.NetlabError, match="unknown|k`? must be|negative"):
            method(G)
    elif name in PARTITION_METHODS:
        assert nx.community.is_partition(G, method(G))
    else:
        table = method(G)
        assert list(table.index) == list(G) == list(table.columns)
        assert np.isfinite(table).all(axis=None)
        assert table.to_numpy() == approx(table.to_numpy().T)


@pytest.mark.parametrize("name", MATRIX_METHODS)
def test_tables_are_invariant_to_relabeling(name):
    G = nl.datasets.sampson(valued=True)
    H, rename = relabel_and_shuffle(G)
    order = list(rename.values())
    assert MATRIX_METHODS[name](H).loc[order, order].to_numpy() == approx(
        MATRIX_METHODS[name](G).to_numpy()
    )
