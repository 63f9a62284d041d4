import pickle

import networkx as nx
import numpy as np
import pytest

import netlab as nl
from netlab import datasets
from netlab.network.validation import as_network
from netlab.network.within import resolve_within

EXPECTED_SIZES = [
    (datasets.old_south, (), 32, 89),
    (datasets.blue_eye_hip, (), 15, 28),
    (datasets.knoke, (), 10, 49),
    (datasets.knoke, ("money",), 10, 22),
    (datasets.wasserman_faust, (), 9, 8),
    (datasets.line, (30,), 30, 29),
    (datasets.toy_selection, (), 6, 12),
    (datasets.toy_selection, (1,), 6, 11),
    *[(datasets.sampson, ("like", w), 18, n) for w, n in [(1, 55), (2, 57), (3, 56)]],
    *[(datasets.sampson, ("dislike", w), 18, n) for w, n in [(1, 49), (2, 48), (3, 47)]],
    (datasets.florentine, ("marriage",), 16, 20),
    (datasets.florentine, ("business",), 16, 15),
    (datasets.coleman, ("fall",), 73, 243),
    (datasets.coleman, ("spring",), 73, 263),
    (datasets.kapferer, (), 39, 158),
    (datasets.karate, (), 34, 78),
    (datasets.drabek, (), 14, 83),
    (datasets.drabek, ("HurrFrederic",), 21, 118),
    (datasets.drabek, ("LakePomona",), 20, 148),
    (datasets.drabek, ("MtSi",), 13, 33),
    (datasets.households, (), 1266, 1861),
    (datasets.hagelloch, (), 188, 184),
    (datasets.senate, (), 101 + 645, 40123),
    (datasets.senate, ("no",), 101 + 645, 22619),
    (datasets.senate, ("absent",), 101 + 645, 1758),
    (datasets.airports, (), 305, 5366),
]


@pytest.mark.parametrize(("load_dataset", "arguments", "actor_count", "tie_count"), EXPECTED_SIZES)
def test_dataset_has_published_actor_and_tie_counts(
    load_dataset, arguments, actor_count, tie_count
):
    G = load_dataset(*arguments)
    assert (len(G), G.number_of_edges()) == (actor_count, tie_count)
    assert G.graph["credit"]


def test_bundled_datasets_equal_networkx_datasets():
    for bundled, expected in [
        (datasets.old_south(), nx.davis_southern_women_graph()),
        (datasets.karate(valued=True), nx.karate_club_graph()),
    ]:
        assert nl.to_matrix(bundled).equals(nl.to_matrix(expected))


def test_baker_keeps_values_and_self_citations():
    matrix = nl.to_matrix(datasets.baker_journals())
    assert (matrix.shape, matrix.loc["ASW", "ASW"], matrix.sum().idxmax()) == ((20, 20), 70, "SW")


def test_drabek_codes_most_frequent_contact_as_highest_weight():
    # R's emon$Cheyenne has 52, 9, 15 and 7 ties at its frequencies 1 (continuous) to 4 (daily).
    strengths = [value for *_, value in datasets.drabek().edges(data="weight")]
    assert [strengths.count(value) for value in (4, 3, 2, 1)] == [52, 9, 15, 7]
    assert not nx.is_weighted(datasets.drabek(valued=False))


def test_drabek_omits_unrecorded_attributes():
    G = datasets.drabek()
    assert "paid_staff" not in G.nodes["Laramie Fire District 1"]
    assert G.nodes["Shy-Wy Ham Radio Club"]["paid_staff"] == 0
    assert len(nx.get_node_attributes(G, "volunteer_staff")) == 12


def test_households_declares_318_groups_with_2013_dyads():
    network = as_network(datasets.households(), "test", grouped=True)
    sizes = np.array(resolve_within(network, None, "test").sizes)
    assert (len(sizes), (sizes * (sizes - 1) // 2).sum()) == (318, 2013)


def test_households_actor_names_combine_household_and_person():
    attributes = datasets.households().nodes["1/3"]
    assert (attributes["household"], attributes["age"], attributes["role"]) == (1, 11, "Child")


def test_hagelloch_ties_run_from_source_to_case():
    G = datasets.hagelloch()
    assert nx.is_branching(G)
    assert list(G.predecessors(1)) == [45]
    assert (G.nodes[45]["onset"], G.nodes[1]["onset"]) == ("1861-11-11", "1861-11-21")


@pytest.mark.parametrize(("vote", "unknown_count"), [("yes", 2403), ("no", 2403), ("absent", 645)])
def test_senate_marks_uncast_votes_as_unknown(vote, unknown_count):
    matrix = nl.to_matrix(datasets.senate(vote))
    assert matrix.iloc[:101, 101:].isna().sum().sum() == unknown_count


def test_senate_has_attributes_for_both_modes():
    G = datasets.senate()
    parties = list(nx.get_node_attributes(G, "party").values())
    assert [parties.count(party) for party in ("R", "D", "Indep")] == [55, 45, 1]
    expected = {"bipartite": 1, "date": "2005-01-26", "result": "Confirmed"}
    assert {name: G.nodes["1-2"][name] for name in expected} == expected


def test_airports_keeps_flight_counts_and_omits_unrecorded_cities():
    G = datasets.airports()
    assert G["ABE"]["ATL"]["weight"] == 853
    assert len(nx.get_node_attributes(G, "city")) == 301
    assert not nx.is_weighted(datasets.airports(valued=False))


def test_blue_eye_hip_geodesics_equal_lecture_table():
    printed = """013233433232211 102223332122121 320324332111223 223011211233321 322102111122332
    334120112344432 433211022233443 333111201233432 322112210122332 211213221011222
    321324332101223 221324332110112 212334443221022 122233433221201 113122322232210"""
    expected = [list(map(int, row)) for row in printed.split()]
    assert np.array_equal(nl.geodesics(datasets.blue_eye_hip()), expected)


def test_invalid_relation_error_lists_valid_choices():
    with pytest.raises(nl.NetlabError, match="'like', 'dislike'"):
        datasets.sampson("love")


def test_school_marks_nonrespondents_ties_as_unknown():
    waves = [datasets.school(wave) for wave in (1, 2, 3)]
    assert [len(G) for G in waves] == [116, 120, 115]
    for G in waves:
        is_nonrespondent = nl.to_matrix(G).isna().any(axis=1)
        assert set(is_nonrespondent.index[is_nonrespondent]) == set(G) - set(
            nx.get_node_attributes(G, "alcohol")
        )
        assert is_nonrespondent.sum() == 5 and "Simulated" in G.graph["credit"]


def test_school_omits_job_unless_revealed():
    for wave in (1, 2, 3):
        assert not nx.get_node_attributes(datasets.school(wave), "job")
    assert {job for _, job in datasets.school(revealed=True).nodes(data="job")} == {0, 1}


def test_dataset_function_pickled_by_release_0_1_loads():
    assert pickle.loads(b"cnetlab.datasets\nkarate\n.") is datasets.karate
