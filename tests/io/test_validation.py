"""Heuristic checks of parsed relations."""

# ruff: noqa: E501

import pandas as pd
import pytest
from io_helpers import (
    parse_notation,
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.errors import AmbiguousInputError


def test_direction_error_names_only_the_unreciprocated_relation():
    rows = [("boss", f"p{i}", f"p{i // 2}") for i in range(1, 22)]
    rows += [("likes", "p1", "p2"), ("likes", "p2", "p1"), ("likes", "p1", "p3")]
    table = pd.DataFrame(rows, columns=["relation", "from", "to"])
    with pytest.raises(AmbiguousInputError, match="ties of 'boss'") as error:
        nl.read_relations(table)
    assert "nl.read(table, relation='boss', directed=False)" in str(error.value)
    assert "nl.read_relations(table, directed=False)" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "text", "selection", "expected"),
    [
        ("a.dl", "dl n=3 / data: / 0 1 0 / 1 0 1 / -99 -99 0", "no answer", "1>2 2>1 2>3 ?3"),
        ("a.net", "*Vertices 3 / *Matrix / 0 1 9 / 1 0 0 / 0 1 0", "9 is no", "1>2 2>1 3>2 ?1"),
        ("a.net", "*Vertices 3 / *Arcs / 1 2 2 / 2 3 999", "no answer", "1>2:2 3 ?2"),
        ("a.vna", "*Tie data / from to / 1 2 / 2 99", "no answer", "1>2 ?2"),
        ("a.vna", '*Tie data / from to / a "b;c" / b a', "';' separates", "a>b a>c b>a"),
        ("a.list", "1 2 1 / 1 2 3", "sum the", "1>2:4"),
        (
            "a.dl", "dl n=21 format=el1 / data: / " + " / ".join(f"1 {i}" for i in range(2, 22)),
            "undirected", [f"1-{i}" for i in range(2, 22)],
        ),
    ],
)  # fmt: skip
def test_validation_applies_to_non_tabular_formats(file_factory, name, text, selection, expected):
    assert to_notation(
        read_with_suggestions(file_factory(text, name), [selection])
    ) == parse_notation(expected)


@pytest.mark.parametrize(
    ("text", "selection", "expected"),
    [
        ("id,f1,f2 / 1,2,99 / 2,absent,", "no answer", "1>2 ?2"),
        ("id,f1,f2 / 1,2,99 / 2,absent,", "an actor", "1>2 2>absent ?absent"),
        ("from,to,weight / a,b,2 / b,c,99 / c,a,999", "no answer", "a>b:2 c ?b ?c"),
        ("from,to,weight / a,b,2 / b,c,99 / c,a,999", "a tie value", "a>b:2 c>a:999 ?b"),
    ],
)
def test_code_absent_from_the_missing_option_raises(file_factory, text, selection, expected):
    G = read_with_suggestions(file_factory(text), [selection], missing=[99])
    assert to_notation(G) == parse_notation(expected)
