"""SAOMs of several groups. test_rsiena.py compares their targets and estimates with RSiena's."""

import pickle
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.moment_equations import MomentEquations
from netlab.models.saom.panel import Panel

CLASSES = runpy.run_path(str(Path(__file__).with_name("rsiena_cases.py")))["CLASSES"]
FORMULA = "density + recip + simX('mood') + egoX('age'):altX('age')"


def add_small_groups(waves):
    """Add a singleton, an unchanging pair, a pair that reverses its tie, and a class that joins."""
    waves = [G.copy() for G in waves]
    for wave, G in enumerate(waves):
        G.add_node("d0", **{"class": "d"})
        G.add_nodes_from(["e0", "e1"], mood=2, **{"class": "e"})
        G.add_nodes_from(["f0", "f1"], mood=3, **{"class": "f"})
        G.add_edges_from([("e0", "e1"), ("f0", "f1") if wave % 2 else ("f1", "f0")], weight=1)
        if wave:
            G.add_nodes_from(["g0", "g1", "g2"], mood=1, **{"class": "g"})
            G.add_edge("g0", "g1", weight=1)
    return waves


WAVES = add_small_groups(CLASSES)


def list_crossing_ties(G):
    return [(ego, alter) for ego, alter in G.edges if ego[0] != alter[0]]


def compute_targets(waves, within=None):
    panel = Panel.from_waves(waves, "mood", "saom", within=within)
    specification = SaomSpecification.from_formulas(panel, FORMULA, None, None)
    equations = MomentEquations(specification, np.random.default_rng(1))
    return dict(zip(equations.labels, equations.targets * equations.scales, strict=True))


@pytest.fixture(scope="module")
def fit():
    return nl.saom(WAVES, FORMULA, behaviour="mood", within="class", seed=1)


def test_fit_with_tiny_groups_converges(fit):
    assert fit.converged


def test_each_group_and_period_has_two_rates(fit):
    expected = [
        f"rate.{prefix}{group}.{period}"
        for prefix in ("", "mood.")
        for group in "abcdefg"
        for period in (1, 2)
    ]
    assert fit.coefficients.filter(like="rate.", axis=0).index.tolist() == expected


def test_rate_is_zero_without_observed_change(fit):
    rates = fit.coefficients.loc[["rate.d.1", "rate.e.2", "rate.g.1", "rate.mood.f.1"]]
    assert (rates["estimate"] == 0).all()
    assert rates["std_error"].isna().all()
    assert "Fixed at 0, because no change was observed: 'rate.d.1'" in repr(fit)


def test_rate_is_capped_if_no_rate_explains_the_change(fit):
    assert np.isnan(fit.coefficients.loc["rate.f.1", "std_error"])
    assert "more than any rate explains: 'rate.f.1'" in repr(fit)


def test_changes_are_indexed_by_group_and_period(fit):
    assert fit.details["changes"].loc["f", 2].tolist() == [1, 1, 0, 0]


def test_simulation_has_previous_actors_and_no_crossing_tie(fit):
    for G in fit.simulate(5, seed=1):
        assert list(G) == list(WAVES[1])
        assert not list_crossing_ties(G)


def test_prediction_matches_mean_of_simulations(fit):
    expected = np.mean([nl.to_matrix(G) for G in fit.simulate(150, seed=1)], axis=0)
    assert np.abs(fit.predict() - expected).max(axis=None) < 0.2


def test_goodness_of_fit_counts_only_triads_inside_groups(fit):
    table = nl.goodness_of_fit(fit, simulations=20, seed=1)
    # Classes a, b, c and g have these numbers of actors who are in both waves of a period.
    expected = sum(n * (n - 1) * (n - 2) // 6 for n in [23, 23, 17, 17, 20, 20, 3])
    assert table.loc["triads", ["observed", "mean"]].sum().tolist() == pytest.approx([expected] * 2)


def test_preference_tables_cover_the_values_of_all_groups(fit):
    assert fit.details["influence"].shape == (5, 5)
    ages = pd.Series(dict(nx.compose_all(WAVES).nodes(data="age")), dtype=float)
    centred_ages = np.arange(12, 17) - ages.mean()
    coefficient = fit.coefficients.loc["egoX.age:altX.age", "estimate"]
    expected = coefficient * np.outer(centred_ages, centred_ages)
    assert fit.details["selection"]["age"].to_numpy() == pytest.approx(expected)


def test_loaded_fit_simulates_the_same_network(fit, tmp_path):
    path = tmp_path / "fit.pickle"
    path.write_bytes(pickle.dumps(fit))
    assert list(nl.load(path).simulate(seed=1).edges) == list(fit.simulate(seed=1).edges)


def test_pickled_fit_omits_unused_attributes(fit):
    assert b"effort" not in pickle.dumps(fit)


def test_declared_groups_are_the_default():
    declared_waves = [nl.to_graph(G, within="class") for G in CLASSES]
    assert compute_targets(declared_waves) == compute_targets(CLASSES, "class")


def test_groups_may_be_a_mapping():
    class_by_actor = {actor: actor[0] for G in CLASSES for actor in G}
    assert compute_targets(CLASSES, class_by_actor) == compute_targets(CLASSES, "class")


def test_within_false_gives_one_rate_for_each_period():
    assert list(compute_targets(CLASSES, False))[:3] == ["rate.1", "rate.2", "density"]


def test_undeclared_union_is_rejected():
    with pytest.raises(nl.NetlabError, match="within='class'"):
        nl.saom(CLASSES)


def test_crossing_tie_in_later_wave_is_rejected():
    waves = [G.copy() for G in CLASSES]
    waves[2].add_edge("a0", "b0", weight=1)
    with pytest.raises(nl.NetlabError, match="'a0' to 'b0' joins two groups"):
        nl.saom(waves, within="class")


def test_actor_who_changes_group_is_rejected():
    waves = [G.copy() for G in CLASSES]
    waves[1].nodes["a0"]["class"] = "b"
    with pytest.raises(nl.NetlabError, match="'a0' it changes from 'a' to 'b' in wave 2"):
        nl.saom(waves, within="class")


def test_unequal_densities_are_reported():
    groups = [
        nl.simulate_saom(nx.empty_graph(20, nx.DiGraph), "density", [b], rates=[20, 4], seed=1)
        for b in (-1.5, -0.3)
    ]
    waves = [nx.disjoint_union(first, second) for first, second in zip(*groups, strict=True)]
    fit = nl.saom(waves[1:], "density", within=[range(20), range(20, 40)], seed=1)
    assert "The groups differ in density" in repr(fit)


def test_simulated_density_follows_each_groups_size_and_rate():
    """With a coefficient of 0, a tie is present if it was toggled an odd number of times."""
    sizes = {"small": 300, "large": 800}  # Together they exceed the actor limit of one network.
    rates = {"small": 6, "large": 2}
    G = nx.DiGraph()
    for name, size in sizes.items():
        G.add_nodes_from([f"{name}{index}" for index in range(size)], group=name)
    wave = nl.simulate_saom(G, "density", [0], rates=rates, within="group", seed=1)[1]
    for name, network in nl.split_network(wave, "group").items():
        expected = (1 - np.exp(-2 * rates[name] / sizes[name])) / 2
        assert nx.density(network) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("rates", "message"),
    [({"a": 1, "b": 1}, "a key for each group"), ({"a": 1, "b": 1, "c": [1, 1]}, "got 1 and 2")],
)
def test_incomplete_rates_by_group_are_rejected(rates, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.simulate_saom(CLASSES[0], "density", [-1], rates=rates, within="class")


def test_number_of_rates_is_limited():
    G = nx.DiGraph((2 * pair, 2 * pair + 1) for pair in range(501))
    with pytest.raises(nl.NetlabError, match="limited to 1,000 groups"):
        nl.saom([G] * 3, within={actor: actor // 2 for actor in G})


def test_structural_zeros_in_files_give_absent_actors_and_groups(tmp_path):
    actors = sorted(nx.compose_all(CLASSES))
    is_crossing = np.array([[ego[0] != alter[0] for alter in actors] for ego in actors])
    waves = []
    for number, G in enumerate(CLASSES):
        matrix = nl.to_matrix(G).reindex(index=actors, columns=actors, fill_value=10)
        matrix.mask(is_crossing, 10).fillna(9).astype(int).to_csv(tmp_path / f"{number}.csv")
        waves.append(nl.read(tmp_path / f"{number}.csv", missing=[9]))
    actual = Panel.from_waves(waves, None, "saom")
    expected = Panel.from_waves(CLASSES, None, "saom", within="class")
    assert [set(G) for G in waves] == [set(G) for G in CLASSES]
    assert np.array_equal(actual.tie_changes, expected.tie_changes)
