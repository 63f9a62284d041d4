import networkx as nx
import numpy as np
import pandas as pd
import pytest
from several_networks import (
    make_classes,
    make_declared_union,
    make_union,
    make_union_with_nonrespondent,
)

import netlab as nl


def test_density_excludes_missing_dyads():
    summary = nl.describe(np.array([[0, 1, 0], [1, 0, 0], [np.nan, np.nan, 0]]))
    assert (summary.ties, summary.missing_pairs, summary.density) == (2, 2, 0.5)


def test_describe_excludes_loops_from_density_reciprocity_and_isolates():
    summary = nl.describe(nx.DiGraph(map(tuple, ["aa", "bb", "cc", "ab", "ba"])))
    assert (summary.density, summary.reciprocity, summary.isolated, summary.loops) == (
        1 / 3,
        1,
        ("c",),
        3,
    )


def test_two_mode_density_counts_only_possible_pairs():
    assert nl.describe(nl.datasets.old_south())["density"] == 89 / (18 * 14)


def test_report_lists_isolate_count_and_names():
    summary = nl.describe(nl.datasets.florentine("marriage"))
    rows = summary.build_report().table[""]
    assert (rows["isolates"], rows["isolated"]) == ("1", "Pucci")
    assert (summary["isolates"], summary["isolated"]) == (1, ("Pucci",))


def test_describe_returns_numeric_row_for_each_network_in_dict():
    networks = {"marriage": nl.datasets.florentine("marriage"), "monks": nl.datasets.sampson()}
    table = nl.describe(networks)
    expected = {name: nx.density(G) for name, G in networks.items()}
    assert table["density"].to_dict() == pytest.approx(expected)
    assert table["ties"].tolist() == [20, 56]
    assert all(map(pd.api.types.is_numeric_dtype, table.dtypes))


@pytest.mark.parametrize("directed", [False, True])
def test_declared_groups_have_the_rows_of_separate_networks(directed):
    table = nl.describe(make_declared_union(directed=directed, valued=True))
    expected = nl.describe(make_classes(directed=directed, valued=True))
    pd.testing.assert_frame_equal(table, expected.rename_axis("class"))


def test_group_rows_match_networkx():
    table = nl.describe(make_union(directed=True), within="class")
    for name, graph in list(make_classes(directed=True).items())[:-1]:
        expected = (
            nx.density(graph),
            nx.reciprocity(graph),
            nx.number_weakly_connected_components(graph),
        )
        assert table.loc[name, ["density", "reciprocity", "components"]].tolist() == pytest.approx(
            expected
        )


def test_nonrespondent_has_unknown_pairs_only_inside_its_group():
    table = nl.describe(make_union_with_nonrespondent(), within="class")
    assert table["missing_pairs"].tolist() == [8, 0, 0, 0, 0]
    assert table.loc["7a", "density"] == table.loc["7a", "ties"] / 64


def test_two_mode_group_density_counts_pairs_that_join_the_modes():
    G = nx.disjoint_union(nx.complete_bipartite_graph(2, 3), nx.complete_bipartite_graph(1, 4))
    assert nl.describe(G, within=[range(5), range(5, 10)])["density"].tolist() == [1, 1]


def test_within_false_describes_a_declared_union_as_one_network():
    summary = nl.describe(make_declared_union(), within=False)
    assert summary.density == pytest.approx(nx.density(make_union()))


def test_dict_of_grouped_graphs_has_a_row_for_each_graph_and_group():
    waves = {"fall": make_declared_union(), "spring": make_declared_union(directed=True)}
    pd.testing.assert_frame_equal(
        nl.describe(waves).loc["spring"], nl.describe(waves["spring"]), check_names=False
    )
