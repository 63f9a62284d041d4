import json
from pathlib import Path

import numpy as np
import pytest
import r_cases
from pytest import approx

import netlab as nl
from netlab.network.validation import as_network
from netlab.positions import fit_blockmodel as blockmodeling

R_RESULTS = json.loads((Path(__file__).parent / "r_numbers.json").read_text())
MATRICES = r_cases.load_matrices()


def parse_floats(text):
    return np.array(text.split(), dtype=float)


def get_upper_triangle(table):
    return table.to_numpy()[np.triu_indices(len(table), 1)]


@pytest.mark.parametrize("names", r_cases.PROFILES, ids=" ".join)
def test_profile_distances_match_r_sna(names):
    relations = [MATRICES[name] for name in names]
    key = " ".join(names)

    def compute_distances(measure):
        return get_upper_triangle(nl.profile_distance(relations, measure, "ignore"))

    assert compute_distances("euclidean") == approx(
        parse_floats(R_RESULTS["sedist"][f"euclidean {key}"])
    )
    r = parse_floats(R_RESULTS["sedist"][f"correlation {key}"])  # NaN for a constant profile.
    assert compute_distances("correlation") == approx(1 - np.nan_to_num(r), abs=1e-7)
    if names != ["sampson"]:  # sna's Hamming distance adds up differences in value.
        entry_count = 2 * len(names) * (len(relations[0]) - 2)
        assert compute_distances("matches") * entry_count == approx(
            parse_floats(R_RESULTS["sedist"][f"hamming {key}"])
        )


@pytest.mark.parametrize("names", r_cases.REGE, ids=" ".join)
def test_rege_matches_r_blockmodeling(names):
    similarity = nl.rege([MATRICES[name] for name in names])
    assert get_upper_triangle(similarity) == approx(
        parse_floats(R_RESULTS["rege"][" ".join(names)]), abs=1e-6
    )


@pytest.mark.parametrize("name", blockmodeling.BLOCK_TYPES)
def test_block_errors_match_r_blockmodeling(name):
    problem = blockmodeling._make_error_problem(
        [as_network(MATRICES["money"], "test")], np.full((4, 4), blockmodeling.BLOCK_TYPES[name])
    )
    labels = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 3])
    assert problem.compute_cost(labels) == float(
        R_RESULTS["block errors of money in classes 1112222334"][name]
    )


@pytest.mark.parametrize(
    ("case", "r_score"),
    list(zip(r_cases.BLOCKMODELS, R_RESULTS["best of 100 starts"], strict=True)),
    ids=str,
)
def test_default_search_is_no_worse_than_100_r_blockmodeling_starts(case, r_score):
    name, k, blocks = case
    for seed in range(3):
        assert r_cases.fit_case(MATRICES[name], k, blocks, seed=seed).score <= r_score + 1e-5
