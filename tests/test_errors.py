import networkx as nx
import numpy as np
import pytest

import netlab as nl
from netlab.errors import NetlabError, format_list
from netlab.validation import validate_float


@pytest.mark.parametrize("value", [10**400, -(10**400), np.nan, np.inf, np.float32("inf"), "1"])
def test_validate_float_rejects_non_finite_and_non_numeric_values(value):
    with pytest.raises(NetlabError, match="chance must be a number"):
        validate_float("chance", value)


def test_validate_float_converts_finite_numbers():
    assert [validate_float("x", value) for value in (10**30, np.float32(0.5), np.int8(-3))] == [
        1e30,
        0.5,
        -3,
    ]


def test_format_list_never_omits_exactly_one_item():
    assert [format_list(range(count), 2) for count in (3, 4)] == ["0, 1, 2", "0, 1 and 2 more"]


@pytest.mark.parametrize("error_type", [nl.AmbiguousInputError, nl.LimitExceededError])
def test_specific_error_is_caught_as_netlab_error(error_type):
    assert issubclass(error_type, nl.NetlabError)


def test_input_over_limit_raises_limit_exceeded_error():
    with pytest.raises(nl.LimitExceededError, match="300 actors"):
        nl.every_method(nx.path_graph(301), 2)
