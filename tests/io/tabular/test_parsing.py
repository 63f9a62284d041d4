"""The extra header rows of Qualtrics' exports."""

# ruff: noqa: E501

import io

import pandas as pd
import pytest
from io_helpers import parse_notation, to_notation

import netlab as nl

QUESTIONS = "What is your name?,Friends - 1,Friends - 2,How old are you?"
RESPONSES = ["Ana,Ben,Cy,12", "Ben,Ana,,13", "Cy,Ana,Ben,12"]
HEADER = "Q1,Q2_1,Q2_2,Q3"
EXPORTS = {
    "questions only": [HEADER, QUESTIONS, *RESPONSES],
    "renamed columns": ["Q1,friend1,friend2,Q3", "Type your name:,first,second,How old are you?", *RESPONSES],
    "single quotes": [HEADER, "name,first,second,age", "{'ImportId': 'QID1'},{'ImportId': 'QID2-1'},{'ImportId': 'QID2-2'},{'ImportId': 'QID3'}", *RESPONSES],
    "metadata": [f"ResponseId,{HEADER}", "Response ID,name,first,second,age", *(f"R_{index},{row}" for index, row in enumerate(RESPONSES))],
    "legacy": [f"V1,V2,{HEADER}", f"ResponseID,ResponseSet,{QUESTIONS}", *(f"R_{index},Default,{row}" for index, row in enumerate(RESPONSES))],
}  # fmt: skip


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("export", EXPORTS)
def test_qualtrics_header_rows_are_not_responses(file_factory, export, suffix):
    text = "\n".join(EXPORTS[export])
    path = file_factory(text, f"a{suffix}")
    if suffix == ".xlsx":
        cells = pd.read_csv(io.StringIO(text), header=None, dtype=str)
        cells.to_excel(path, header=False, index=False)
    G = nl.read(path)
    assert to_notation(G) == parse_notation("Ana>Ben Ana>Cy Ben>Ana Cy>Ana Cy>Ben")
    assert G.nodes["Ben"]["Q3"] == 13


def test_first_response_that_contains_a_question_is_kept(file_factory):
    path = file_factory("Q1,Q2 / Ana,Why do you ask? / Ben,Ana")
    assert "Ana" in nl.read(path, sender="Q1", receiver="Q2").pred["Why do you ask?"]
