"""KliqueFinder's list format."""

# ruff: noqa: E501

from io_helpers import (
    get_weighted_edges,
)

import netlab as nl


def test_group_sentinel_sets_the_group_attribute(file_factory):
    G = nl.read(file_factory("    1 99999 4\n    1     7 3\n\n    9 99999 2\n", "a.list"))
    assert get_weighted_edges(G) == [("1", "7", 3)] and dict(G.nodes(data="group")) == {
        "1": 4,
        "7": None,
        "9": 2,
    }
