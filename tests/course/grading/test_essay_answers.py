"""The claims of the model answers, compared with independent computations."""

import re

import networkx as nx
import numpy as np
import pytest

import netlab as nl
from netlab.course.grading import essay_answers
from netlab.course.grading.problem_export import simulate_problem_data


def parse_decimals(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


@pytest.fixture(scope="module", params=[25, *range(3)])
def graphs(request):
    datasets = simulate_problem_data(request.param).values()
    return {name: G for data in datasets for name, G in data.graphs.items()}


def test_subgroups_answer_matches_permutation_test(graphs):
    club = graphs["club"]
    answer = essay_answers.answer_subgroups_essay(club)
    segregation_index, p_value, *_ = parse_decimals(answer)
    expected_index = nx.attribute_assortativity_coefficient(club, "team")
    assert segregation_index == pytest.approx(expected_index, abs=0.006)
    teams = np.array([club.nodes[actor]["team"] for actor in club])
    sources, targets = np.array(club.edges).T
    permuted_teams = np.random.default_rng(0).permuted(np.tile(teams, (4000, 1)), axis=1)
    null_counts = (permuted_teams[:, sources] == permuted_teams[:, targets]).sum(axis=1)
    observed_count = (teams[sources] == teams[targets]).sum()
    assert p_value == pytest.approx((null_counts >= observed_count).mean(), abs=0.08)
    assert ("segregated beyond chance" in answer) == (p_value <= 0.05)


def test_positions_answer_matches_block_densities(graphs):
    firm = graphs["firm"]
    answer = essay_answers.answer_positions_essay(firm)
    classes = sorted(nl.fit_blockmodel(firm, 3, seed=1), key=len)  # Lower levels are larger.
    positions = dict(zip(["heads", "managers", "workers"], classes, strict=True))
    for sender_name, senders in positions.items():
        receiver_text = re.search(rf"The {len(senders)} {sender_name} consult (.*?)\. ", answer)[1]
        for receiver_name, receivers in positions.items():
            density = np.mean([firm.has_edge(i, j) for i in senders for j in receivers if i != j])
            assert (receiver_name in receiver_text) == (density > 0.5)


def test_selection_answer_accepts_top_term_from_another_seed(graphs):
    advice = graphs["advice"]
    formula = "edges + nodematch('grade') + nodeicov('years')"
    logit_fit = nl.dyad_logit(advice, formula, standard_errors="independent")
    p2_fit = nl.p2(advice, formula, seed=99)
    top_term = (p2_fit.coefficients["std_error"] / logit_fit.coefficients["std_error"]).idxmax()
    answer = essay_answers.answer_selection_essay(advice)
    assert top_term in re.findall(r"(?:That of|Accept) `(.*?)`", answer)


def test_influence_answer_matches_confidence_intervals(graphs):
    answer = essay_answers.answer_influence_essay(graphs["first"], graphs["second"])
    exposure = nl.influence_model(graphs["first"], "before", "after").coefficients.loc["exposure"]
    _, selection_upper, *interval = parse_decimals(answer)
    assert interval == pytest.approx([exposure["lower"], exposure["upper"]], abs=6e-4)
    assert bool(re.match("The data show (both|influence)", answer)) == (exposure["lower"] > 0)
    assert bool(re.match("The data show (both|selection)", answer)) == (selection_upper < 0)


def test_structure_answer_matches_degree_preserving_null_model(graphs):
    office = graphs["office"].copy()
    answer = essay_answers.answer_structure_essay(graphs["office"])
    observed, *_, null_mean, p_value = parse_decimals(answer)
    assert observed == pytest.approx(nx.transitivity(office), abs=6e-4)
    rewired = (nx.double_edge_swap(office, 300, 10**5, seed) for seed in range(20))
    assert null_mean == pytest.approx(np.mean([nx.transitivity(G) for G in rewired]), abs=0.02)
    assert answer.startswith("There are more") == (p_value <= 0.05)
