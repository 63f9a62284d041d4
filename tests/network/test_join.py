"""Arguments that are joined to actors by name, or that list actors."""

import inspect
import itertools
from annotationlib import Format, get_annotations

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.network.join import join_by_actor

ACTOR_COUNT = 12
GRAPH = nx.relabel_nodes(nx.gnm_random_graph(ACTOR_COUNT, 28, seed=2), lambda actor: actor + 1)
WAVES = [
    nx.relabel_nodes(nx.gnm_random_graph(ACTOR_COUNT, 30, seed, True), lambda actor: actor + 1)
    for seed in (1, 2)
]
TABLE = pd.DataFrame(
    {
        "id": range(1, ACTOR_COUNT + 1),
        "sex": [0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0],
        "age": np.random.default_rng(0).uniform(10, 20, ACTOR_COUNT),
        "score": np.random.default_rng(1).uniform(0, 1, ACTOR_COUNT),
        "colour": ["red", "blue"] * 6,
    }
)
BY_ID = TABLE.set_index("id")
POSITIONS = BY_ID[["age", "score"]]
NODE_COVARIATE = "edges + nodecov('x')"

# Functions whose only other required argument is the graph.
GROUP_FUNCTIONS = [
    nl.blockmodel,
    nl.brokerage,
    nl.catrege,
    nl.density_table,
    nl.graph_statistics,
    nl.group_weighted_mds,
    nl.mixing_matrix,
    nl.modularity,
    nl.odds_ratio,
    nl.regular_equivalence,
    nl.segregation,
    nl.plot.matrix,
    nl.plot.network,
    nl.explore.group_weight,
    nl.explore.groupness,
    nl.explore.layouts,
    nl.explore.network,
    nl.explore.rnm_rounds,
]
FORMULA_FUNCTIONS = [
    nl.ame,
    nl.change_statistics,
    nl.cross_nested_poisson,
    nl.dyad_logit,
    nl.ergm,
    nl.ergm_statistics,
    nl.latent_space,
    nl.p2,
    nl.qap,
]


def make_fit_with_positions():
    return nl.latent_space(GRAPH, method="mle", seed=1)


# Each call takes a table, and passes one of its columns for the parameter in the key.
CALLS = {
    **{
        (function, "groups"): lambda table, f=function: f(GRAPH, groups=table.sex)
        for function in GROUP_FUNCTIONS
    },
    **{
        (function, "covariates"): lambda table, f=function: f(
            WAVES[0], NODE_COVARIATE, covariates={"x": table.age}
        )
        for function in FORMULA_FUNCTIONS
    },
    (nl.actor_table, "columns"): lambda table: nl.actor_table(GRAPH, age=table.age),
    (nl.agreement, "one"): lambda table: nl.agreement(GRAPH, table.sex, BY_ID.sex),
    (nl.agreement, "other"): lambda table: nl.agreement(GRAPH, BY_ID.sex, table.sex),
    (nl.alaam, "attribute"): lambda table: nl.alaam(GRAPH, table.sex),
    (nl.alaam, "covariates"): lambda table: nl.alaam(GRAPH, BY_ID.sex, covariates=table[["age"]]),
    (nl.compare_partitions, "partitions"): lambda table: nl.compare_partitions(
        GRAPH, {"sex": table.sex}
    ),
    (nl.compare_partitions, "truth"): lambda table: nl.compare_partitions(
        GRAPH, {"sex": BY_ID.sex}, truth=table.sex
    ),
    (nl.equivalence_test, "groups"): lambda table: nl.equivalence_test(GRAPH, table.sex, "regular"),
    (nl.exposure, "attribute"): lambda table: nl.exposure(GRAPH, table.age),
    (nl.fit_joint, "attribute"): lambda table: nl.fit_joint([GRAPH], table.sex, alpha2=0),
    (nl.influence_model, "before"): lambda table: nl.influence_model(GRAPH, table.age, BY_ID.score),
    (nl.influence_model, "after"): lambda table: nl.influence_model(GRAPH, BY_ID.age, table.score),
    (nl.influence_model, "covariates"): lambda table: nl.influence_model(
        GRAPH, BY_ID.age, BY_ID.score, covariates={"sex": table.sex}
    ),
    (nl.saom, "covariates"): lambda table: nl.saom(
        WAVES, "density + sameX('x')", covariates={"x": table.sex}
    ),
    (nl.simulate_alaam, "covariates"): lambda table: nl.simulate_alaam(
        GRAPH, [0, 0, 0, 1], covariates={"x": table.age}
    ),
    (nl.simulate_ergm, "covariates"): lambda table: nl.simulate_ergm(
        GRAPH, NODE_COVARIATE, [0, 0], covariates={"x": table.age}
    ),
    (nl.simulate_saom, "covariates"): lambda table: nl.simulate_saom(
        WAVES[0], "density + sameX('x')", [-1, 1], rates=[1], covariates={"x": table.sex}
    ),
    (nl.simulate_spread, "threshold"): lambda table: nl.simulate_spread(GRAPH, threshold=table.age),
    (nl.simulate_spread, "share"): lambda table: nl.simulate_spread(GRAPH, share=table.score),
    (nl.plot.actor_effects, "groups"): lambda table: nl.plot.actor_effects(
        nl.p1(WAVES[0]), table.sex
    ),
    (nl.plot.latent_positions, "groups"): lambda table: nl.plot.latent_positions(
        make_fit_with_positions(), table.sex
    ),
    (nl.plot.network, "colours"): lambda table: nl.plot.network(GRAPH, colours=table.colour),
    (nl.plot.network, "shape"): lambda table: nl.plot.network(GRAPH, shape=table.sex),
    (nl.plot.network, "size"): lambda table: nl.plot.network(GRAPH, size=table.age),
    (nl.plot.network, "pos"): lambda table: nl.plot.network(GRAPH, pos=table[["age", "score"]]),
    (nl.plot.scatter, "groups"): lambda table: nl.plot.scatter(POSITIONS, groups=table.sex),
    (nl.explore.homophily, "attribute"): lambda table: nl.explore.homophily(GRAPH, table.age),
    (nl.explore.network, "pos"): lambda table: nl.explore.network(
        GRAPH, pos=table[["age", "score"]]
    ),
    (nl.explore.outbreak, "pos"): lambda table: nl.explore.outbreak(
        GRAPH, pos=table[["age", "score"]]
    ),
}


@pytest.fixture(autouse=True)
def figure_cleanup():
    yield
    plt.close("all")


def format_call_id(key):
    function, parameter = key
    return f"{function.__module__.split('.')[1]}.{function.__name__}-{parameter}"


@pytest.mark.parametrize("key", CALLS, ids=format_call_id)
def test_public_function_rejects_row_numbers(key):
    with pytest.raises(nl.NetlabError, match="may be row numbers"):
        CALLS[key](TABLE)


def test_calls_cover_every_parameter_that_takes_values_by_actor():
    functions = [
        function
        for module in (nl, nl.plot, nl.explore)
        for name in module.__all__
        if inspect.isfunction(function := getattr(module, name))
    ]
    expected = {
        (function, name)
        for function in functions
        for name, annotation in get_annotations(function, format=Format.STRING).items()
        if name == "covariates"
        or any(alias in annotation for alias in ("Groups", "Attribute", "ByActor"))
    }
    assert len(expected) > len(GROUP_FUNCTIONS)
    assert sorted(map(format_call_id, expected - CALLS.keys())) == []


@pytest.mark.parametrize("id_type", [int, str])
def test_actor_table_rejects_every_filtered_or_sorted_default_index(id_type):
    graph = nx.path_graph(map(id_type, [1, 2, 3, 4]))
    table = pd.DataFrame({"age": [16.0, 14.0, 15.0, 13.0]})
    for row_count in range(1, 5):
        for rows in itertools.permutations(range(4), row_count):
            with pytest.raises(nl.NetlabError, match="set_index"):
                nl.actor_table(graph, age=table.iloc[list(rows)].age)


def test_actor_table_joins_filtered_table_indexed_by_id():
    table = pd.DataFrame({"id": [1, 2, 3, 4], "age": [None, 14, 15, 13]}).set_index("id")
    joined = nl.actor_table(nx.path_graph("1234"), age=table.dropna().sort_values("age").age)
    np.testing.assert_array_equal(joined.age, [np.nan, 14, 15, 13])


@pytest.mark.parametrize(
    ("keys", "actors"),
    [
        pytest.param(range(100, 110), range(101, 111), id="one class of a school's table"),
        pytest.param(range(101, 110), range(101, 111), id="that class without its first row"),
        pytest.param(range(100, 140), range(111, 121), id="one school of a district's table"),
        pytest.param(range(40), range(1, 11), id="larger table"),
        pytest.param(range(1, 40), range(1, 11), id="larger table without its first row"),
        pytest.param([0, 1, 2, 4], [0, 1, 2, 4, 5], id="ids from 0 with a gap"),
        pytest.param([0, 2, 4, 6], range(4), id="one wave of a long table"),
    ],
)
def test_join_rejects_row_numbers_of_other_tables(keys, actors):
    with pytest.raises(nl.NetlabError, match="may be row numbers"):
        join_by_actor("age", pd.Series(1, list(keys)), list(actors))


@pytest.mark.parametrize(
    ("keys", "actors"),
    [
        pytest.param([4, 2, 1, 3], [1, 2, 3, 4], id="exactly the actors"),
        pytest.param([1, 2, 4], [1, 2, 3, 4], id="subset with the last id"),
        pytest.param([1017, 2040], [1017, 2040, 3999], id="subset of sparse ids"),
        pytest.param([1017, 2040, 3999], [2040, 1017], id="superset of sparse ids"),
        pytest.param([2, 0], [0, 1, 2, 3], id="subset of an array's actors"),
        pytest.param([0, 1, 2, 3], [0, 2], id="superset of ids from 0"),
    ],
)
def test_join_accepts_unnamed_index_of_ids(keys, actors):
    values = pd.Series([10 * key for key in keys], keys)
    expected = [10 * actor if actor in keys else None for actor in actors]
    assert join_by_actor("age", values, actors) == expected


def test_join_rejects_dict_made_from_default_index():
    with pytest.raises(nl.NetlabError, match="may be row numbers"):
        nl.exposure(GRAPH, TABLE.age.to_dict())


def test_join_rejects_keys_that_lost_leading_zeros():
    with pytest.raises(nl.NetlabError, match="key 9 where the network has the actor '09'"):
        nl.actor_table(nx.path_graph(["09", "10"]), age={9: 15, 10: 16})


def test_edge_covariate_rejects_row_numbers_of_larger_matrix():
    matrix = pd.DataFrame(np.ones((20, 20)))
    with pytest.raises(nl.NetlabError, match="may be row numbers"):
        nl.ergm_statistics(GRAPH, "edgecov('x')", covariates={"x": matrix})


RESULTS = {
    "centrality": lambda graph: nl.centrality(graph)["degree"],
    "labels": lambda graph: nl.fast_greedy(graph).labels,
    "membership": lambda graph: nl.cliques(graph).membership[0],
    "overlap": lambda graph: nl.clique_overlap(graph).sum(axis=1),
    "mds": lambda graph: nl.mds(nl.geodesics(graph))["dimension 1"],
    "risk": lambda graph: nl.simulate_spread(graph, [2]).risk,
    "exposure": lambda graph: nl.exposure(graph, BY_ID.age),
    "prediction": lambda graph: nl.influence_model(graph, BY_ID.age, BY_ID.score).predict(),
    "classes": lambda graph: nl.blockmodel(graph, BY_ID.sex).labels,
    "embeddedness": lambda graph: nl.cohesive_blocks(graph).details["embeddedness"],
    "scores": lambda graph: nl.pca_groups(graph, 2).details["scores"].iloc[:, 0],
    "positions": lambda graph: nl.latent_space(graph, method="mle", seed=1).positions.iloc[:, 0],
}


@pytest.mark.parametrize("name", RESULTS)
def test_result_joins_to_subgraph_and_supergraph(name):
    result = RESULTS[name](GRAPH)
    subgraph = GRAPH.subgraph([2, 3, 5])
    supergraph = nx.path_graph(range(1, 20))
    for graph in (subgraph, supergraph):
        joined = nl.actor_table(graph, value=result.sort_values())["value"]
        np.testing.assert_array_equal(joined, result.reindex(list(graph)))


def test_result_is_rejected_after_reset_index():
    with pytest.raises(nl.NetlabError, match="may be row numbers"):
        nl.actor_table(GRAPH.subgraph([2, 3]), degree=nl.centrality(GRAPH).reset_index().degree)


def test_scatter_joins_filtered_table_to_its_own_column():
    table = TABLE.iloc[1:]
    colours = [
        nl.plot.scatter(table, "age", "score", groups=groups).collections[0].get_facecolors()
        for groups in (TABLE.sex, "sex")
    ]
    np.testing.assert_array_equal(*colours)


MASK = np.arange(6) >= 4


@pytest.mark.parametrize("mask", [MASK, MASK.tolist(), 1 * MASK, pd.Index(MASK), True])
def test_simulate_spread_rejects_mask(mask):
    with pytest.raises(nl.NetlabError, match="got a mask"):
        nl.simulate_spread(nx.path_graph(6), mask)


def test_simulate_spread_accepts_actors_0_and_1():
    times = nl.simulate_spread(nx.path_graph(4), [0, 1]).times[0]
    assert times.tolist() == [0, 0, 1, 2]


def test_outbreak_explorer_rejects_mask():
    with pytest.raises(nl.NetlabError, match="got a mask"):
        nl.explore.outbreak(nx.path_graph(6), MASK.tolist())


@pytest.mark.parametrize("groups", [[MASK, ~MASK], [pd.Series(MASK)], {"sick": MASK.tolist()}])
def test_groups_reject_masks(groups):
    with pytest.raises(nl.NetlabError, match="got a mask"):
        nl.plot.network(nx.path_graph(6), groups)


def test_highlight_rejects_booleans_as_actors():
    with pytest.raises(nl.NetlabError, match="no actor True"):
        nl.plot.network(nx.path_graph(6), highlight=[(True, False)])
