import json
import pickle
from collections import Counter
from itertools import combinations, permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph
from scipy import stats

import netlab as nl
from netlab.descriptive.cug_statistics import STATISTICS

SNA_REFERENCE = json.loads(Path(__file__).with_name("sna_numbers.json").read_text())
SAMPSON = nl.datasets.sampson()


def get_mutual_degrees(G):
    return [sum(G.has_edge(alter, actor) for alter in G[actor]) for actor in sorted(G)]


def get_degree_sequences(G):
    return sorted(G.degree), [len(G[actor]) for actor in sorted(G)]


def get_edge_set(G):
    return frozenset(G.edges if G.is_directed() else map(frozenset, G.edges))


def sample_null_graphs(G, given, sample_count):
    graphs = []
    nl.cug_test(G, lambda H: graphs.append(H) or 0, given, sample_count, seed=1)
    return graphs[1:]


@pytest.mark.parametrize("given", ["edges", "dyads"])
def test_transitivity_null_distribution_matches_sna(given):
    observed, mean, sd = SNA_REFERENCE["sampson transitivity"][given]
    result = nl.cug_test(SAMPSON, "transitivity", given, 2_000, seed=1)
    assert result.observed == pytest.approx(observed)
    assert (result.simulated.mean(), result.simulated.std()) == pytest.approx(
        (mean, sd), abs=sd / 8
    )
    assert result.p_greater == 1 / 2_001 and result.p_value == 2 / 2_001 and result.p_less == 1


def test_triad_census_matches_sna_with_p_value_per_triad_type():
    result = nl.cug_test(SAMPSON, "triad_census", "dyads", 50, seed=1)
    assert result.observed.tolist() == SNA_REFERENCE["sampson triads"]
    assert result.simulated.shape == (50, 16) and len(result.p_value) == 16


def test_result_survives_pickle_round_trip():
    result = nl.cug_test(SAMPSON, "triad_census", "dyads", 50, seed=1)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize(
    "ties,graph_class,given,get_invariant",
    [
        ("01 12", nx.Graph, "edges", len),
        ("01 12", nx.DiGraph, "edges", len),
        ("01 10 12", nx.DiGraph, "dyads", lambda G: sum(get_mutual_degrees(G))),
        ("01 12 23 34 02", nx.Graph, "degrees", get_degree_sequences),
        ("01 12 20 30", nx.DiGraph, "degrees", get_degree_sequences),
        ("01 12 20", nx.DiGraph, "degrees", get_degree_sequences),
        (
            "01 10 23 32",
            nx.DiGraph,
            ["degrees", "dyads"],
            lambda G: (get_degree_sequences(G), get_mutual_degrees(G)),
        ),
    ],
)
def test_null_distribution_is_uniform_over_its_support(ties, graph_class, given, get_invariant):
    G = nx.empty_graph(5 if graph_class is nx.Graph else 4, graph_class)
    G.add_edges_from(tuple(map(int, tie)) for tie in ties.split())
    pairs = (permutations if G.is_directed() else combinations)(G, 2)
    support = set()
    for edges in combinations(pairs, G.number_of_edges()):
        H = nx.create_empty_copy(G)
        H.add_edges_from(edges)
        support |= {get_edge_set(H)} if get_invariant(H) == get_invariant(G) else set()
    counts = Counter(map(get_edge_set, sample_null_graphs(G, given, 1_500)))
    assert set(counts) == support and len(support) > 1
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("given", ["edges", "degrees"])
def test_two_mode_null_graphs_are_bipartite(given):
    G = nl.datasets.old_south()
    for H in sample_null_graphs(G, given, 5):
        assert all(H.nodes[a]["bipartite"] != H.nodes[b]["bipartite"] for a, b in H.edges)
        assert H.number_of_edges() == 89 and get_edge_set(H) != get_edge_set(G)
        assert (dict(H.degree) == dict(G.degree)) == (given == "degrees")


@pytest.mark.parametrize("given", ["edges", "degrees"])
def test_transitivity_of_two_mode_network_raises(given):
    with pytest.raises(nl.NetlabError, match="two modes"):
        nl.cug_test(nl.datasets.old_south(), "transitivity", given)


def compute_transitivity(G):
    y = nx.to_numpy_array(G)
    return ((y @ y) * y).sum() / ((y @ y).sum() - np.trace(y @ y))


def compute_mean_distance(G):
    return np.mean([d for _, row in nx.shortest_path_length(G) for d in row.values() if d])


REFERENCE_STATISTICS = {
    "transitivity": compute_transitivity,
    "reciprocity": nx.reciprocity,
    "mutual": lambda G: sum(get_mutual_degrees(G)) / 2,
    "triad_census": lambda G: nx.triadic_census(G.to_directed()),
    "isolates": nx.number_of_isolates,
    "components": lambda G: nx.number_connected_components(G.to_undirected()),
    "mean_distance": compute_mean_distance,
}


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("directed", [False, True])
def test_named_statistic_matches_reference_implementation(name, directed):
    G = make_random_graph(1, 12, 0.2, directed, valued=True)
    if name in ("reciprocity", "mutual") and not directed:
        with pytest.raises(nl.NetlabError, match="needs directed ties"):
            nl.cug_test(G, name)
        return
    reference_statistic = REFERENCE_STATISTICS.get(
        name, lambda H: nl.centralization(H, name.removesuffix("_centralization"))
    )
    named_result, reference_result = (
        nl.cug_test(G, statistic, "edges", simulations=10, seed=2)
        for statistic in (name, reference_statistic)
    )
    expected = (
        reference_result.simulated[named_result.table.index]
        if name == "triad_census"
        else reference_result.simulated
    )
    assert named_result.simulated.to_numpy() == pytest.approx(expected.to_numpy())


def test_attribute_statistic_samples_are_invariant_to_actor_order():
    reversed_graph = nx.DiGraph()
    reversed_graph.add_nodes_from(reversed(list(SAMPSON.nodes(data=True))))
    reversed_graph.add_edges_from(SAMPSON.edges)
    original_result, reversed_result = (
        nl.cug_test(G, lambda H: nl.segregation(H, "group"), "degrees", 20, seed=3)
        for G in (SAMPSON, reversed_graph)
    )
    assert (
        original_result.simulated.equals(reversed_result.simulated)
        and original_result.p_greater == 1 / 21
    )


def test_report_notes_statistic_that_is_constant_under_null():
    result = nl.cug_test(SAMPSON, "reciprocity", "dyads", 20)
    assert result.p_value == 1 and "cannot test it" in repr(result)


def test_report_notes_simulations_with_nan_statistic():
    result = nl.cug_test(
        SAMPSON,
        lambda G: 1 if sum(get_mutual_degrees(G)) > 8 else np.nan,
        "edges",
        seed=1,
        simulations=50,
    )
    assert result.p_greater == 1 and "undefined in" in repr(result)


def test_non_numeric_statistic_raises():
    with pytest.raises(nl.NetlabError, match="`statistic` must return a number"):
        nl.cug_test(SAMPSON, nx.degree, "edges")


def test_degree_heterogeneity_inflates_type_i_error_only_under_edges_null():
    rejection_counts = Counter()
    for rng in map(np.random.default_rng, range(60)):
        activity = rng.normal(size=25)
        y = np.triu(rng.logistic(size=(25, 25)) < np.add.outer(activity, activity) - 1.5, 1)
        for given in ("edges", "degrees"):
            rejection_counts[given] += (
                nl.cug_test(y + y.T, "transitivity", given, 39, seed=rng).p_value <= 0.05
            )
    assert rejection_counts["degrees"] <= 7 and rejection_counts["edges"] > 35


def test_networkx_exception_in_statistic_raises_with_hint():
    with pytest.raises(nl.NetlabError, match="may be disconnected.*return NaN"):
        nl.cug_test(nx.path_graph(12), nx.diameter, "edges", seed=1)


def test_to_frame_includes_one_sided_p_values():
    result = nl.cug_test(nx.path_graph(12), "components", simulations=20, seed=1)
    assert result.to_frame().loc["components", "p_less"] == result.p_less


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("directed", [False, True])
def test_default_null_is_strictest_under_which_statistic_varies(name, directed):
    directed = directed or name in ("reciprocity", "mutual")
    G = nx.gnm_random_graph(20, 20, seed=2, directed=directed)
    G.add_edges_from([(target, source) for source, target in G.edges][:4])
    nulls = [["degrees", "dyads"], "degrees", "dyads"] if directed else ["degrees", "edges"]
    results = (nl.cug_test(G, name, given, 40, seed=1) for given in nulls)
    expected = next(result for result in results if result.table["sd"].any())
    actual = nl.cug_test(G, name, simulations=40, seed=1)
    assert actual.kept == expected.kept
    assert actual.simulated.equals(expected.simulated)


def test_default_null_of_two_mode_network_keeps_degrees():
    result = nl.cug_test(nl.datasets.old_south(), "mean_distance", simulations=5, seed=1)
    assert result.kept == "degree for each actor"


def test_default_null_rarely_rejects_networks_without_closure():
    rejection_count = 0
    for rng in map(np.random.default_rng, range(20)):
        activity = rng.normal(size=30)
        ties = rng.logistic(size=(30, 30)) < np.add.outer(activity, activity) - 2
        result = nl.cug_test(ties, "transitivity", simulations=99, seed=rng)
        rejection_count += result.p_value <= 0.05
    assert rejection_count <= 3


def test_function_statistic_requires_given():
    with pytest.raises(nl.NetlabError, match="`given` is required"):
        nl.cug_test(SAMPSON, nx.transitivity)
