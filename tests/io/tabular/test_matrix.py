"""Adjacency and incidence matrices."""

from io import StringIO

import networkx as nx
import pytest
from io_helpers import (
    read_csv_text,
)

import netlab as nl


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c/0,1.5,0/1.5,0,2/0,2,0",
        ",a,b,c/a,0,,/b,1.5,0,/c,0,2,0",
        ";a;b;c/a;;1,5;0/b;;;2/c;;;",
        '"a" "b" "c"/"a" 0 1.5 0/"b" 1.5 0 2/"c" 0 2 0',
        ",id,a,b,c/1,a,0,1.5,0/2,b,1.5,0,2/3,c,0,2,0",
    ],
)
def test_symmetric_or_triangular_matrix_keeps_its_values(text):
    assert list(read_csv_text(text).edges(data="weight")) == [("a", "b", 1.5), ("b", "c", 2)]


def test_matrix_without_labels_or_with_r_labels_is_numbered():
    for text in [
        "0 1 0/0 0 1/0 0 0",
        ",V1,V2,V3/1,0,1,0/2,0,0,1/3,0,0,0",
        ",X1,X2,X3/1,0,1,0/2,0,0,1/3,0,0,0",
    ]:
        assert list(read_csv_text(text).edges) == [("1", "2"), ("2", "3")]


def test_na_row_is_a_nonrespondent():
    summary = nl.describe(read_csv_text("0 1 0/1 0 0/NA NA 0"))
    assert (summary.ties, summary.missing_pairs, summary.density) == (2, 2, 2 / 4)


def test_rectangular_matrix_is_two_mode():
    G = read_csv_text("name,E1,E2,E3/Ana,1,0,1/Ben,1,1,1")
    assert nl.describe(G).modes == (2, 3) and nl.project(G).edges["Ana", "Ben"]["weight"] == 2


def test_layout_option_reads_a_square_matrix_as_two_mode():
    assert nl.describe(read_csv_text(",1,2/1,1,0/2,1,1", layout="two-mode")).modes == (2, 2)


def test_lower_triangle_with_a_column_of_remarks_is_undirected():
    text = (
        "name,Ana,Ben,Chen,Dara,Eli,remarks\nAna,0,,,,,new\nBen,1,0,,,,late\nChen,0,1,0,,,late\n"
        "Dara,0,0,1,0,,new\nEli,1,0,0,1,0,moved\n"
    )
    G = nl.read(StringIO(text))
    assert not G.is_directed()
    assert nx.utils.edges_equal(
        G.edges, nx.cycle_graph(["Ana", "Ben", "Chen", "Dara", "Eli"]).edges
    )
    assert G.nodes["Eli"] == {"remarks": "moved"}
