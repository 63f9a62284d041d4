"""`resolve_unknown` on two-mode data."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl

JUDGE_COUNT = 9
CASE_COUNT = 50
# Three judges each miss three cases.
RECUSALS = [(case, case // 3) for case in range(9)]


def make_two_mode_graph(shape, unknown_cells):
    """Return a graph whose rows are 'r0', 'r1', ... and whose columns are 'c0', 'c1', ..."""
    rows = [f"r{index}" for index in range(shape[0])]
    columns = [f"c{index}" for index in range(shape[1])]
    matrix = pd.DataFrame(0.0, rows + columns, rows + columns)
    cells = np.ones(shape)
    for cell in unknown_cells:
        cells[cell] = np.nan
    matrix.loc[rows, columns] = cells
    matrix.loc[columns, rows] = cells.T
    graph = nl.to_graph(matrix)
    nx.set_node_attributes(graph, dict.fromkeys(rows, 0) | dict.fromkeys(columns, 1), "bipartite")
    return graph


def get_dropped_actors(graph, **options):
    return set(graph) - set(nl.resolve_unknown(graph, "drop", **options))


COURT = make_two_mode_graph((CASE_COUNT, JUDGE_COUNT), RECUSALS)


def test_default_drops_cases_and_keeps_judges():
    assert get_dropped_actors(COURT) == {f"r{case}" for case in range(9)}


def test_default_drops_judge_without_any_known_vote():
    absences = [(case, 8) for case in range(CASE_COUNT)]
    graph = make_two_mode_graph((CASE_COUNT, JUDGE_COUNT), [*absences, (0, 0)])
    assert get_dropped_actors(graph) == {"c8", "r0"}


@pytest.mark.parametrize("seed", range(10))
def test_default_cost_equals_brute_force_minimum(seed):
    is_unknown = np.random.default_rng(seed).random((7, 4)) < 0.2
    graph = make_two_mode_graph((7, 4), map(tuple, np.argwhere(is_unknown)))
    expected = min(
        7 * sum(columns) + 4 * is_unknown[:, ~np.array(columns)].any(axis=1).sum()
        for columns in itertools.product([False, True], repeat=4)
    )
    dropped = get_dropped_actors(graph)
    assert sum(4 if actor.startswith("r") else 7 for actor in dropped) == expected
    assert all({f"r{row}", f"c{column}"} & dropped for row, column in np.argwhere(is_unknown))


@pytest.mark.parametrize(
    ("mode", "expected"), [(0, {f"r{case}" for case in range(9)}), (1, {"c0", "c1", "c2"})]
)
def test_mode_selects_dropped_actors(mode, expected):
    assert get_dropped_actors(COURT, mode=mode) == expected


def test_mode_that_would_become_empty_is_rejected():
    graph = make_two_mode_graph((3, 2), [(0, 0), (1, 1)])
    with pytest.raises(nl.NetlabError, match="remove all 2 actors of that mode"):
        nl.resolve_unknown(graph, "drop", mode=1)


@pytest.mark.parametrize(("graph", "rule"), [(nx.path_graph(3), "drop"), (COURT, "absent")])
def test_mode_without_effect_is_rejected(graph, rule):
    with pytest.raises(nl.NetlabError, match="mode=0 needs"):
        nl.resolve_unknown(graph, rule, mode=0)


def test_unknown_pairs_error_names_actors_that_drop_removes():
    with pytest.raises(nl.NetlabError, match="ties of 'r0', 'r1'"):
        nl.project(COURT)
