"""The recipes in docs/translation.md, against counts by brute force."""

import re
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import netlab as nl

MANUAL_PATH = Path(__file__).parents[1] / "docs/translation.md"


def run_recipe(keyword):
    recipes = re.findall(r"(?s)```python\n(.*?)```", MANUAL_PATH.read_text("utf-8"))
    (recipe,) = [recipe for recipe in recipes if keyword in recipe]
    namespace = {}
    exec(recipe, namespace)
    return namespace


def count_core_periphery_errors(matrix, is_core):
    core_size = is_core.sum()
    error_count = core_size * (core_size - 1) - matrix[np.ix_(is_core, is_core)].sum()
    error_count += matrix[np.ix_(~is_core, ~is_core)].sum()
    for block in (matrix[np.ix_(is_core, ~is_core)], matrix[np.ix_(~is_core, is_core)]):
        error_count += min(block.sum(), block.size - block.sum())
    return error_count


def test_ei_index_recipe_equals_cut_size_formula():
    G = nx.karate_club_graph()
    external_count = nx.cut_size(G, [actor for actor in G if G.nodes[actor]["club"] == "Officer"])
    internal_count = G.number_of_edges() - external_count
    expected = (external_count - internal_count) / G.number_of_edges()
    assert run_recipe("ei_test")["ei_test"].observed == pytest.approx(expected)


def test_core_periphery_recipe_finds_minimum_error_count():
    table = nl.to_matrix(nl.datasets.knoke())
    matrix = table.to_numpy()
    partitions = list(product([False, True], repeat=len(table)))[1:-1]
    expected = min(count_core_periphery_errors(matrix, np.array(mask)) for mask in partitions)
    is_core = table.index.isin(run_recipe("periphery")["core"])
    assert count_core_periphery_errors(matrix, is_core) == expected
