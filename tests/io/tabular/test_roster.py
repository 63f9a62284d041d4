"""Rosters: a row for each respondent."""

# ruff: noqa: E501

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from io_helpers import (
    read_csv_text,
)

import netlab as nl


def test_roster_with_numeric_ids_is_directed():
    summary = nl.describe(read_csv_text("ego,f1,f2/1,2,3/2,1,/3,,"))
    assert (summary.actors, summary.ties, summary.directed) == (3, 3, True)


def test_numbered_alter_columns_are_all_nominations():
    assert len(read_csv_text("ego,alter,alter2/A,B,C/B,A,").edges) == 3


def test_roster_without_a_header_may_be_ragged():
    assert set(read_csv_text("1,2,3/2,1/3", layout="roster").edges) == {
        ("1", "2"),
        ("1", "3"),
        ("2", "1"),
    }


def test_each_column_stem_is_a_relation():
    text = "id,age,friend1,friend2,help1,help2\n1,12,2.0,9,2,NA\n2,13,1,NA,NA,NA"
    friend, helps = nl.read_relations(io.StringIO(text)).values()
    assert list(helps.edges) == [("1", "2")] and friend.nodes["2"]["age"] == 13
    assert nl.to_matrix(friend).loc["9", ["1", "2"]].isna().all()


def test_blank_row_is_missing_only_if_blank_is_a_missing_code():
    roster = "name,f1,f2\nAna,Ben,\nBen,Ana,Chen\nChen,,"
    default, coded = (nl.read(io.StringIO(roster), missing=codes) for codes in (None, [""]))
    assert "'Chen' left every nomination blank" in nl.describe(default).reading
    assert (nl.describe(default).missing_pairs, nl.describe(coded).missing_pairs) == (0, 2)
    assert nx.utils.edges_equal(default.edges, coded.edges)


@pytest.mark.parametrize("seed", range(4))
def test_ties_are_invariant_to_row_and_column_order(seed):
    rng = np.random.default_rng(seed)
    names = [f"pupil {letter}" for letter in "abcdefgh"]
    nominees = {
        name: rng.choice([alter for alter in names if alter != name], 2, replace=False)
        for name in names
    }
    survey = pd.DataFrame(nominees, ["Friend 1", "Friend 2"]).T.rename_axis("You").reset_index()
    survey = survey.assign(ID=range(8), Age=rng.integers(9, 12, 8)).sample(
        frac=1, random_state=seed
    )
    text = survey.sample(frac=1, axis=1, random_state=seed).to_csv(index=False)
    assert set(nl.read(io.StringIO(text)).edges) == {(i, j) for i in names for j in nominees[i]}
