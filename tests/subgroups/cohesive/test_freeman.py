from itertools import combinations

import networkx as nx
import pytest
from graphs import make_random_graph, parse_weighted_graph, relabel_and_shuffle, relabel_groups

import netlab as nl

WOMEN = nl.project(nl.datasets.old_south())


def to_actor_numbers(groups):
    return [{list(WOMEN).index(name) + 1 for name in group} for group in groups]


def test_transitivity_levels_match_published_old_south_table():
    table = nl.transitivity_levels(WOMEN)
    assert table.index.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert table["ties"].tolist() == [139, 95, 46, 24, 9, 8, 1]
    assert table["granovetter"].tolist() == [146, 22, 2, 0, 0, 0, 0]
    assert table["winship"].tolist() == [146, 201, 76, 29, 0, 1, 0]


def test_freeman_groups_match_published_old_south_groups():
    all_actors = [set(range(1, 19))]
    cores = [{1, 2, 3, 4}, {12, 13, 14}]
    circles = [{*range(1, 8), 9}, set(range(10, 16))]
    expected = [all_actors, all_actors, [set(range(1, 16))], circles, cores, cores, [{1, 3}]]
    assert [
        to_actor_numbers(nl.freeman_groups(WOMEN, level=level)) for level in range(1, 8)
    ] == expected
    assert to_actor_numbers(nl.freeman_groups(WOMEN)) == circles
    assert to_actor_numbers(nl.freeman_groups(WOMEN, "winship")) == cores


def test_forbidden_triads_lists_old_south_violations():
    triads = nl.forbidden_triads(nl.project(nl.datasets.old_south(first_names=True)), 3)
    assert triads.iloc[:, :3].to_numpy().tolist() == [
        ["Charlotte", "Evelyn", "Pearl"],
        ["Charlotte", "Theresa", "Pearl"],
    ]


@pytest.mark.parametrize("weak", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_transitivity_levels_match_brute_force(seed, weak):
    G = make_random_graph(seed, 11, 0.5, valued=True)
    weights = nx.to_numpy_array(G)
    for level, row in nl.transitivity_levels(G, weak=weak).iterrows():
        closing_weights = [
            weights[x, z]
            for y in G
            for x, z in combinations(G[y], 2)
            if min(weights[x, y], weights[y, z]) >= level
        ]
        components = nx.connected_components(nx.from_numpy_array(weights >= level))
        assert row["granovetter"] == sum(value <= weak for value in closing_weights)
        assert row["winship"] == sum(value < level for value in closing_weights)
        assert row["groups"] == sum(len(component) > 1 for component in components)
        for model in ("granovetter", "winship"):
            assert len(nl.forbidden_triads(G, level, model, weak=weak)) == row[model]


def test_freeman_groups_are_invariant_to_relabeling():
    H, rename = relabel_and_shuffle(WOMEN)
    assert nl.freeman_groups(H) == relabel_groups(nl.freeman_groups(WOMEN), rename)


def test_freeman_groups_are_empty_if_model_holds_at_no_level():
    assert len(nl.freeman_groups(parse_weighted_graph("ab2 bc2"))) == 0


@pytest.mark.parametrize(
    ("G", "message"), [(nl.datasets.knoke(), "symmetrize"), (nl.datasets.old_south(), "project")]
)
def test_freeman_groups_rejects_directed_and_two_mode_networks(G, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.freeman_groups(G)
