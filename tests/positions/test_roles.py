from itertools import product

import networkx as nx
import numpy as np
import pytest
from graphs import make_random_graph

import netlab as nl
from netlab.errors import LimitExceededError


def test_compose_derives_kinship_relations():
    spouse, child, parent, son, brother, sister = map(
        nl.datasets.family, ["spouse", "child", "parent", "son", "brother", "sister"]
    )
    assert set(nl.compose(parent, brother)["Jon"]) == {"Cy", "Ed"}
    assert set(nl.compose(child, son)["Ben"]) == {"Gus", "Jon"}
    assert set(nl.compose(spouse, sister)["Fay"]) == {"Di"}
    assert set(nl.compose(brother, spouse)["Di"]) == {"Fay"}


def test_role_table_matches_boolean_matrix_products():
    relations = {"I": nl.datasets.knoke(), "M": nl.datasets.knoke("money")}
    images = {name: nl.blockmodel(G, nl.concor(relations)) for name, G in relations.items()}
    table = nl.role_table(images)
    words = nl.compound_relations(images)
    assert list(table.index) == list(words)
    assert len({matrix.to_numpy().tobytes() for matrix in words.values()}) == len(words)
    for left, right in product(words, words):
        assert np.array_equal(words[left] @ words[right] > 0, words[table.loc[left, right]])
        assert nl.compose(words[left], words[right]).equals(words[table.loc[left, right]])


def test_role_table_limits_compound_count():
    cycle = np.roll(np.eye(8), 1, axis=0)
    swap = np.eye(8)[[1, 0, *range(2, 8)]]
    with pytest.raises(LimitExceededError, match="more than 100"):
        nl.role_table([cycle, swap])


@pytest.mark.parametrize("seed", range(4))
def test_local_roles_match_reference(seed):
    first, second = (
        nx.to_numpy_array(make_random_graph(seed + s, 10, 0.1, directed=True)) for s in (0, 9)
    )
    words = (
        np.array([first, second, first @ first, first @ second, second @ first, second @ second])
        > 0
    )
    roles = [
        {tuple(words[:, a, b]) for b in range(10) if b != a and words[:, a, b].any()}
        for a in range(10)
    ]
    expected = nl.Partition.from_labels(
        range(10), [roles.index(role) for role in roles], "Reference"
    )
    assert nl.local_roles([first, second]) == expected
