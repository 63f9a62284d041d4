import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph, relabel_and_shuffle

import netlab as nl


def simulate_reference_spread(
    y, starters, rng, chance=1.0, duration=np.inf, threshold=1e-9, outside=0.0
):
    times = np.where(np.isin(range(len(y)), starters), 0, np.inf)
    for step in range(1, 31):
        exposure = ((times < step) & (step <= times + duration)) @ y
        escape_probability = (1 - outside) * np.where(
            exposure >= threshold, (1 - chance) ** exposure, 1
        )
        times[np.isinf(times) & (rng.random(len(y)) >= escape_probability)] = step
    return np.where(np.isinf(times), np.nan, times)


@pytest.mark.parametrize("directed", [False, True])
def test_deterministic_adoption_times_equal_geodesic_distances(directed):
    G = make_random_graph(2, 30, 0.06, directed)
    hub = max(G, key=G.degree)
    times = nl.simulate_spread(G, hub).times[0].dropna()
    assert times.to_dict() == nx.shortest_path_length(G, hub) and 2 < len(times) < 30


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("duration", [None, 1, 2])
def test_threshold_adoption_times_match_reference_implementation(seed, duration):
    G = make_random_graph(seed, 15, 0.3, seed % 2, valued=seed > 3)
    rng = np.random.default_rng(seed)
    y = nx.to_numpy_array(G)
    thresholds = rng.integers(1, 4, 15)
    for options, threshold in [
        ({"threshold": dict(enumerate(thresholds))}, thresholds),
        ({"share": 0.3}, np.maximum(3 * y.sum(axis=0) / 10, 1e-9)),
    ]:
        actual = nl.simulate_spread(G, [0, 1, 2], duration=duration, **options).times[0]
        expected = simulate_reference_spread(y, [0, 1, 2], rng, 1, duration or np.inf, threshold)
        assert np.array_equal(actual, expected, equal_nan=True)


@pytest.mark.parametrize(
    "options",
    [
        {"chance": 0.15, "duration": 2},
        {"chance": 0.05, "threshold": 3, "outside": 0.02, "duration": 5},
    ],
)
def test_stochastic_risk_and_curve_match_reference_implementation(options):
    G = make_random_graph(1, 8, 0.35, directed=True, valued=True)
    rng = np.random.default_rng(1)
    y = nx.to_numpy_array(G)
    reference_times = np.array(
        [simulate_reference_spread(y, [0], rng, **options) for _ in range(1_000)]
    )
    actual = nl.simulate_spread(G, [0], steps=30, runs=10_000, seed=1, **options)
    assert actual.risk.to_numpy() == pytest.approx(
        np.isfinite(reference_times).mean(axis=0), abs=0.05
    )
    curve = [(reference_times <= step).sum(axis=1).mean() for step in actual.curve.index]
    assert actual.curve.to_numpy() == pytest.approx(curve, abs=0.25)


def test_risk_decays_geometrically_along_path_graph():
    result = nl.simulate_spread(nx.path_graph(6), [0], chance=0.5, duration=1, runs=8_000, seed=1)
    assert result.risk.to_numpy() == pytest.approx(0.5 ** np.arange(6), abs=0.02)


def test_granovetter_cascade_stops_when_one_threshold_is_raised():
    G = nx.complete_graph(20)
    nx.set_node_attributes(G, {actor: actor for actor in G}, "threshold")
    assert nl.simulate_spread(G, [], threshold="threshold").times[0].tolist() == [*range(1, 21)]
    G.nodes[1]["threshold"] = 2
    assert nl.simulate_spread(G, [], threshold="threshold").reach.tolist() == [1]


def test_isolate_never_meets_fractional_threshold():
    G = nx.Graph([(0, 1)])
    G.add_node(2)
    assert nl.simulate_spread(G, [0], share=0.5).reach[0] == 2


def test_tiny_transmission_probability_gives_sparse_curve():
    G = nx.Graph([(0, 1)])
    G.add_node(2)
    result = nl.simulate_spread(G, [0], chance=1e-12, seed=1)
    assert (
        result.times.loc[1, 0] > 1e9 and result.curve.iloc[-1] == 2 and len(result.curve) < 20_000
    )


def test_adoption_times_are_invariant_to_actor_order():
    G = make_random_graph(4, 12)
    H, name_mapping = relabel_and_shuffle(G)
    H = nx.relabel_nodes(H, {new: old for old, new in name_mapping.items()})
    original_times, shuffled_times = (
        nl.simulate_spread(graph, chance=0.3, runs=5, seed=1).times for graph in (G, H)
    )
    assert original_times.equals(shuffled_times.loc[original_times.index]) and list(
        shuffled_times.index
    ) == list(H)


@pytest.mark.parametrize(
    "options,pattern",
    [
        ({"starters": ["Nobody"]}, "no actor 'Nobody'"),
        ({"threshold": {"Medici": 1}}, "threshold of 'Acciaiuoli'"),
        ({"share": 30}, "from 0 to 1"),
        ({"runs": 10**9}, "is limited to"),
    ],
)
def test_invalid_option_raises_with_cause(options, pattern):
    with pytest.raises(nl.NetlabError, match=pattern):
        nl.simulate_spread(nl.datasets.florentine(), **options)


def test_adoption_after_max_step_is_reported_as_never():
    result = nl.simulate_spread(nx.path_graph(3), [0], chance=1e-30, seed=1)
    assert result.curve.to_dict() == {0: 1}
    assert result.to_frame()[0].count() == 1


def test_steps_above_maximum_raises():
    with pytest.raises(nl.NetlabError, match="steps.? must be"):
        nl.simulate_spread(nx.path_graph(3), steps=10**400)


def test_thresholds_matching_no_actor_raise():
    with pytest.raises(nl.NetlabError, match="no value for any actor"):
        nl.simulate_spread(nx.path_graph(2), threshold={"0": 1, "1": 1})
