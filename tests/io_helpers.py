"""Sample files and helpers for the tests of `netlab.io`.

Expected networks use a compact notation: `a>b` is an arc, `a-b` an edge, `:5` a tie value, a bare
name an isolate, and `?a` an actor with missing outgoing dyads.
"""

# ruff: noqa: E501

import io
import re
import struct
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl

NETWORK_SUFFIXES = [".csv", ".tsv", ".xlsx", ".dl", ".net", ".paj", ".graphml"]
RSIENA_MATRIX = "0 1 9 0 / 1 0 10 0 / 0 11 0 1 / 0 0 1 0"
# The network in every one of DL_FILES and PAJEK_FILES.
PATH_TIES = [("a", "b", 1), ("b", "c", 2)]
DL_FILES = {
    "full": "DL N=3\nFORMAT = FULLMATRIX DIAGONAL PRESENT\nLABELS:\na\nb\nc\nDATA:\n0 1 0 1\n0 2 0 2 0\n",
    "one line": "dl n 3, labels: a,b,c data: 0 1 0 1 0 2 0 2 0",
    "lower": "dl n=3\nformat=lowerhalf diagonal absent\nlabels:\n\"a\" 'b' c\ndata:\n1\n0 2\n",
    "upper": "dl n=3 format=uh\nlabels:\na,b,c\ndata:\n0 1 0\n0 2\n0\n",
    "no diagonal": "dl n=3 diagonal=absent\nlabels:\na,b,c\ndata:\n1 0\n1 2\n0 2\n",
    "embedded": "dl n=3\nlabels embedded\ndata:\nc b a\na 0 1 0\nb 2 0 1\nc 0 2 0\n",
    "edges": "dl n=3\nlabels:\na,b,c\nformat=edgelist1\ndata:\n1 2\n2 1\n2 3 2\n3 2 2\n",
    "named edges": "dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b\nB a\nb c 2\nc b 2\n",
}
PAJEK_FILES = {
    "edges": '% note\n*Vertices 3\n1 "a" 0.1 0.2\n2 b\n3 "c"\n*Arcs\n*Edges\n1 2 c Blue\n2 3 2\n',
    "matrix": "*network x\n*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 1 0\n1 0 2\n0 2 0\n",
    "multiple": "*Vertices 3\n1 a\n2 b\n3 c\n*Edges\n2 3\n3 2\n*Edgeslist\n1 2\n2 1\n",
}
PAJEK_PROJECT = (
    '*Network firm\n*Vertices 3\n1 "Lee"\n2 "Lee"\n*Arcs :1 "asks"\n1 2\n*Edges :1\n2 3\n'
    '*Edges :2 "eats with"\n1 3\n*Partition Floor.clu\n*Vertices 3\n1\n2\n9999998\n'
    "*Vector Age\n*Vertices 3\n30.5\n41\n52\n"
)
DL_MULTIPLE_RELATIONS = (
    "dl n=3 nm=2 format=nodelist1\nmatrix labels:\nlikes\nhelps\ndata:\n1 2 3\n!\n2 1\n3\n"
)


def assert_same_ties(actual, expected):
    assert actual.is_directed() == expected.is_directed()
    pd.testing.assert_frame_equal(nl.to_matrix(actual), nl.to_matrix(expected), check_like=True)


def get_weighted_edges(G):
    return list(G.edges(data="weight", default=1))


def read_csv_text(text, **options):
    """Read `text`, in which "/" is a line break."""
    return nl.read(io.StringIO(text.replace("/", "\n")), **options)


def to_notation(G):
    symbol = ">" if G.is_directed() else "-"
    tokens = set(map(str, nx.isolates(G)))
    for *endpoints, value in get_weighted_edges(G):
        source, target = endpoints if G.is_directed() else sorted(endpoints)
        tokens.add(f"{source}{symbol}{target}" + (f":{value:g}" if value != 1 else ""))
    missing_counts = nl.to_matrix(G).isna().sum(axis=1)
    return tokens | {f"?{actor}" for actor in missing_counts.index[missing_counts > 0]}


def parse_notation(expected):
    return set(expected.split() if isinstance(expected, str) else expected)


def parse_suggested_calls(error):
    """Return the calls in the message of `error`, by their descriptions."""
    return dict(re.findall(r"^(.*):\n    (nl\.read.*)$", str(error), re.M))


def read_with_suggestions(path, selections=(), **options):
    """At each error, run the suggested call whose description contains the next of `selections`."""
    code = f"nl.read({str(path)!r}, **{options!r})"
    for selection in selections:
        with pytest.raises(nl.NetlabError) as error:
            eval(code)
        calls = parse_suggested_calls(error.value)
        # Every suggested call must succeed, or raise a different error that has suggestions.
        for call in calls.values():
            try:
                with warnings.catch_warnings(action="ignore"):
                    eval(call)
            except nl.NetlabError as next_error:
                assert parse_suggested_calls(next_error), call
                assert str(next_error) != str(error.value), call
        code = next(call for description, call in calls.items() if selection in description)
    return eval(code)


def make_ucinet_files(version=b"V6404", label_type=3, shape=(3, 3, 1)):
    """Return the contents of a `.##h` file and its `.##d` file."""

    def encode_label(text):
        encoded = text.encode("utf-16-le" if label_type == 3 else "cp1252")
        if label_type == 1:
            return struct.pack("20p", encoded)
        return struct.pack("<H", len(encoded)) + encoded

    header = b"\5" + version + struct.pack("<5hBh", 1, 1, 27, 6, label_type, 7, 3)
    header += struct.pack("<3h" if version == b"DATE:" else "<3i", *shape) + b"\2hi\1\1\1"
    header += b"".join(map(encode_label, [*"abcabc", "likes"]))
    if version == b"V6405":
        header += b"\0"
    return header, np.array([0, 1, 0, 0, 0, 0.1, 1e38, 0, 0], "<f4").tobytes()
