"""UCINET's binary format."""

# ruff: noqa: E501

import numpy as np
import pytest
from io_helpers import (
    get_weighted_edges,
    make_ucinet_files,
)

import netlab as nl
from netlab.io.errors import ParseError


@pytest.mark.parametrize(("version", "label_type"), [(b"DATE:", 1), (b"V6404", 2), (b"V6405", 3)])
def test_each_version_yields_ties_and_missing_values(file_factory, version, label_type):
    header, data = make_ucinet_files(version, label_type)
    file_factory(data, "a.##d")
    G = nl.read(file_factory(header, "a.##h"), relation="likes")
    assert get_weighted_edges(G) == [("a", "b", 1), ("b", "c", 0.1)] and np.isnan(
        nl.to_matrix(G).loc["c", "a"]
    )


@pytest.mark.parametrize(
    ("header_fields", "message"),
    [({"version": b"V7000"}, "V7000"), ({"shape": (2**30, 2**30, 9)}, "has 36")],
)
def test_invalid_header_raises_parse_error(file_factory, header_fields, message):
    header, data = make_ucinet_files(**header_fields)
    file_factory(data, "a.##d")
    with pytest.raises(ParseError, match=message):
        nl.read(file_factory(header, "a.##h"))
