"""On a graph of several networks, every public function is right or names `split_network`."""

import inspect
from functools import partial, reduce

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

ARGUMENTS = {
    "k": 2, "n": 2, "groups": "kind", "attribute": "kind", "kind": "regular", "level": 1,
    "partitions": {"by kind": "kind"}, "formula": "edges", "method": "leiden",
}  # fmt: skip
NETWORK_PARAMETERS = {"G", "F", "T", "graphs", "waves", "relations"}
MEASURES = [
    "degree", "in_degree", "closeness", "betweenness", "strength", "eigenvector", "pagerank",
    "bonacich", "constraint",
]  # fmt: skip

# Each returns a row for each actor, which must equal the row from that actor's own network.
ACTOR_LEVEL_CALLS = {
    nl.centrality: partial(nl.centrality, measures=MEASURES),
    nl.brokerage: partial(nl.brokerage, groups="kind"),
    nl.exposure: partial(nl.exposure, attribute="size", no_alters="mean"),
    nl.actor_table: nl.actor_table,
    nl.simulate_spread: lambda G: (
        nl.simulate_spread(G, [actor for actor in G if actor.endswith("/0")]).times
    ),
}
# Each returns sets of actors.
SUBGROUP_CALLS = {
    nl.components: nl.components,
    nl.cliques: nl.cliques,
    nl.n_cliques: partial(nl.n_cliques, n=2),
    nl.n_clans: partial(nl.n_clans, n=2),
    nl.k_plexes: partial(nl.k_plexes, k=3),
    nl.k_cores: partial(nl.k_cores, k=2),
    nl.k_components: partial(nl.k_components, k=2),
}
# Each returns a table that must equal the sum of the groups' tables, aligned by label.
ADDITIVE_CALLS = {
    nl.to_matrix: nl.to_matrix,
    nl.to_graph: lambda G: nl.to_matrix(nl.to_graph(G)),
    nl.symmetrize: lambda G: nl.to_matrix(nl.symmetrize(G, "sum")),
    nl.dichotomize: lambda G: nl.to_matrix(nl.dichotomize(G, 3)),
    nl.resolve_unknown: lambda G: nl.to_matrix(nl.resolve_unknown(G, "drop")),
    nl.compose: lambda G: nl.to_matrix(nl.compose(G, G)),
    nl.geodesics: lambda G: 1 / (1 + nl.geodesics(G)),
    nl.clique_overlap: nl.clique_overlap,
    nl.mixing_matrix: partial(nl.mixing_matrix, groups="kind"),
    nl.degree_distribution: nl.degree_distribution,
    nl.k_triangles: nl.k_triangles,
    nl.ergm_statistics: partial(nl.ergm_statistics, formula="edges + triangle + dsp(0)"),
}
# These count no absent pair, so the declaration must not change their result.
DECLARATION_INDEPENDENT_CALLS = {
    nl.agreement: partial(nl.agreement, one="kind", other="class"),
    nl.influence_model: lambda G: nl.influence_model(G, "size", "kind").coefficients.to_dict(),
    nl.simulate_alaam: lambda G: dict(
        nl.simulate_alaam(G, [-1, 0, 0.5], seed=1).nodes(data="attributed")
    ),
    nl.plot.layout: nl.plot.layout,
    nl.plot.network: lambda G: nl.plot.network(G).get_xlim(),
    nl.plot.matrix: lambda G: nl.plot.matrix(G).get_xlim(),
    nl.explore.network: lambda G: nl.explore.network(G).scene.to_json(),
    nl.explore.layouts: lambda G: nl.explore.layouts(G).scene.to_json(),
}
# These have their own tests, below or beside those of their models.
SEPARATELY_TESTED = {
    nl.dyads, nl.density_table, nl.project, nl.affiliations, nl.write, nl.change_statistics,
    nl.saom, nl.simulate_saom,
}  # fmt: skip


def get_parameters(function):
    return inspect.signature(function).parameters


REFUSING_FUNCTIONS = [
    function
    for module in (nl, nl.plot, nl.explore)
    for function in map(module.__getattr__, module.__all__)
    if inspect.isfunction(function)
    and NETWORK_PARAMETERS & get_parameters(function).keys()
    and "within" not in get_parameters(function)
    and function not in SEPARATELY_TESTED
    and function
    not in ACTOR_LEVEL_CALLS | SUBGROUP_CALLS | ADDITIVE_CALLS | DECLARATION_INDEPENDENT_CALLS
]


def get_function_id(function):
    return f"{function.__module__.split('.')[1]}.{function.__name__}"


@pytest.mark.parametrize("function", REFUSING_FUNCTIONS, ids=get_function_id)
def test_other_function_refuses_and_names_split_network(function):
    G = make_declared_union()
    arguments = {
        name: G if name in NETWORK_PARAMETERS else ARGUMENTS[name]
        for name, parameter in get_parameters(function).items()
        if name in NETWORK_PARAMETERS
        or (parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD)
    }
    with pytest.raises(nl.NetlabError, match=r"nl\.split_network\(G\)"):
        function(**arguments)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("function", ACTOR_LEVEL_CALLS, ids=get_function_id)
def test_actor_has_the_result_from_its_own_network(function, directed):
    call = ACTOR_LEVEL_CALLS[function]
    G = make_declared_union(directed=directed, valued=True)
    expected = pd.concat(map(call, make_classes(directed=directed, valued=True).values()))
    pd.testing.assert_frame_equal(
        pd.DataFrame(call(G)), pd.DataFrame(expected.loc[list(G)]), check_dtype=False, atol=1e-7
    )


@pytest.mark.parametrize("function", SUBGROUP_CALLS, ids=get_function_id)
def test_subgroups_are_those_of_each_network(function):
    call = SUBGROUP_CALLS[function]
    expected = [members for graph in make_classes().values() for members in call(graph)]
    assert expected
    assert call(make_declared_union()) == expected


@pytest.mark.parametrize("function", ADDITIVE_CALLS, ids=get_function_id)
def test_table_is_the_sum_over_networks(function):
    call = ADDITIVE_CALLS[function]
    G = make_declared_union(valued=True)
    G.remove_node("single/0")  # Some of these functions need two actors.
    tables = [call(graph) for graph in make_classes(valued=True).values() if len(graph) > 1]
    expected = reduce(lambda total, table: total.add(table, fill_value=0), tables).fillna(0)
    actual = call(G)
    assert actual.shape == expected.shape
    assert np.allclose(actual.reindex_like(expected), expected)


@pytest.mark.parametrize("function", DECLARATION_INDEPENDENT_CALLS, ids=get_function_id)
def test_result_does_not_depend_on_the_declaration(function):
    call = DECLARATION_INDEPENDENT_CALLS[function]
    assert call(make_declared_union()) == call(nl.to_graph(make_union()))


@pytest.mark.parametrize("directed", [False, True])
def test_dyads_are_those_of_each_network(directed):
    G = make_declared_union(directed=directed, valued=True)
    tables = [nl.dyads(graph, attributes=["size"]) for graph in nl.split_network(G).values()]
    assert nl.dyads(G, attributes=["size"]).equals(pd.concat(tables, ignore_index=True))


def test_dyads_limit_counts_only_pairs_inside_groups():
    G = nx.empty_graph(6_000)
    nx.set_node_attributes(G, {actor: actor // 30 for actor in G}, "class")
    assert len(nl.dyads(nl.to_graph(G, within="class"))) == 200 * 30 * 29 // 2


def test_density_table_is_the_mean_over_observed_dyads_inside_groups():
    G = nl.to_graph(make_union_with_nonrespondent(), within="class")
    dyads = nl.dyads(G, attributes=["kind"])
    expected = dyads.pivot_table("tie", "sender_kind", "receiver_kind")
    assert np.allclose(nl.density_table(G, "kind"), expected)


def make_two_mode_union():
    graphs = [
        nx.bipartite.random_graph(4, 3, 0.6, seed=1),
        nx.bipartite.random_graph(6, 2, 0.3, seed=2),
    ]
    for town, graph in enumerate(graphs):
        for node, data in graph.nodes(data=True):
            data.update(town=town, kind=node % 2)
    return nl.to_graph(nx.disjoint_union_all(graphs), within="town")


def test_two_mode_density_table_counts_pairs_that_join_the_modes_inside_groups():
    G = make_two_mode_union()
    expected = G.number_of_edges() / (4 * 3 + 6 * 2)
    assert nl.density_table(G, "bipartite").loc[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "call",
    [nl.affiliations, lambda G: nl.to_matrix(nl.project(G))],
    ids=["affiliations", "project"],
)
def test_two_mode_table_has_each_network_as_a_block(call):
    G = make_two_mode_union()
    expected = pd.concat(map(call, nl.split_network(G).values())).fillna(0)
    assert np.array_equal(call(G), expected)


def test_two_mode_exposure_fills_from_the_other_mode_of_the_same_group():
    G = make_two_mode_union()
    G.add_node("isolate", bipartite=0, town=1)
    values = {node: data["town"] * 10 + data["bipartite"] for node, data in G.nodes(data=True)}
    assert nl.exposure(G, values, no_alters="mean")["isolate"] == 11


def test_bonacich_beta_is_reported_by_group():
    expected = {
        name: nl.centrality(graph, "bonacich").attrs["beta"]
        for name, graph in make_classes().items()
    }
    assert nl.centrality(make_declared_union(), "bonacich").attrs["beta"] == pytest.approx(expected)


@pytest.mark.parametrize("make_graph", [make_union, make_declared_union])
def test_influence_model_notes_pooling_unless_the_group_is_a_covariate(make_graph):
    fit_model = partial(nl.influence_model, make_graph(), "size", "kind")
    assert any("add 'class' to covariates" in note for note in fit_model().notes)
    assert not any("'class'" in note for note in fit_model(covariates=["class"]).notes)
