"""Relation selection and actor order."""

import io

import numpy as np
import pytest
from io_helpers import (
    DL_MULTIPLE_RELATIONS,
)

import netlab as nl
from netlab.errors import AmbiguousInputError


def test_edge_list_uses_the_actor_order_of_its_attributes():
    ties = "from,to,weight\nc,a,2\nz,c,\nc,c,3\na,c,5"
    with pytest.warns(UserWarning, match="'z'|'b'"):
        G = nl.read(io.StringIO(ties), attributes=io.StringIO("id,age\na,1\nb,2\nc,3"))
    assert list(G) == ["a", "b", "c", "z"] and G.nodes["b"] == {"age": 2}
    expected = [[0, 0, 5, 0], [0, 0, 0, 0], [2, 0, 3, 0], [0, 0, np.nan, 0]]
    np.testing.assert_array_equal(nl.to_matrix(G), expected)


def test_reordered_actors_remain_sorted_by_mode():
    ties = "person,event\nAna,tea\nBen,gala\nAna,gala"
    attributes = "id,size\ngala,9\ntea,2"
    G = nl.read(io.StringIO(ties), layout="memberships", attributes=io.StringIO(attributes))
    assert list(G) == ["Ana", "Ben", "gala", "tea"]


def test_read_raises_for_several_relations_without_the_relation_option(file_factory):
    with pytest.raises(AmbiguousInputError, match="'likes', 'helps'") as error:
        nl.read(file_factory(DL_MULTIPLE_RELATIONS, "a.dl"))
    options = [suggestion.options for suggestion in error.value.choices]
    assert options == [{"relation": "likes"}, {"relation": "helps"}]
