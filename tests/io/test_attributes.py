"""Joining attribute tables to a network."""

# ruff: noqa: E501

import io

import pandas as pd
import pytest
from io_helpers import (
    PAJEK_FILES,
    read_csv_text,
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.errors import AmbiguousInputError


def test_attributes_are_joined_by_name():
    G = read_csv_text("from,to/1,3/2,4", attributes=io.StringIO("id,sex\n1,F\n2,M\n3,F\n4,M"))
    assert all(G.nodes[i]["sex"] == G.nodes[j]["sex"] for i, j in G.edges)


def test_r_export_is_joined_by_its_name_column():
    attributes = io.StringIO('"","name","age","zip"\n"1","b",NA,01\n"2","a",3,22')
    G = read_csv_text("from,to/a,b", attributes=attributes)
    assert dict(G.nodes(data=True)) == {"a": {"age": 3, "zip": "22"}, "b": {"zip": "01"}}


def test_dataframe_is_joined_by_its_index():
    G = read_csv_text("from,to/1,2", attributes=pd.DataFrame({"x": [5, 6]}, [2, 1]))
    assert G.nodes["1"] == {"x": 6}


def test_probable_typo_raises_ambiguous_input_error():
    with pytest.raises(AmbiguousInputError, match="Is 'Benn' the same as 'Ben'"):
        read_csv_text("from,to/Ana,Benn", attributes=io.StringIO("id,x\nAna,1\nBen,2"))


def test_id_prefix_mismatch_raises_ambiguous_input_error():
    with pytest.raises(AmbiguousInputError, match="Is 'id1' the same as '1'"):
        read_csv_text("from,to/id1,id2", attributes=io.StringIO("id,x\n1,1\n2,2"))


def test_extra_actor_is_added_as_an_isolate_with_a_warning():
    with pytest.warns(UserWarning, match="'c'.*without ties"):
        assert "c" in read_csv_text("from,to/a,b", attributes=io.StringIO("id,x\na,1\nb,2\nc,3"))


def test_float_formatted_ids_match_integer_ids(file_factory):
    G = nl.read(
        file_factory("from,to / 113214,7"),
        attributes=file_factory("id,x / 113214.0,1 / 7.0,2", "x.csv"),
    )
    assert dict(G.nodes(data="x")) == {"113214": 1, "7": 2}


@pytest.mark.parametrize("actor_count", [3, 15])
def test_rename_resolves_an_id_prefix_mismatch(file_factory, actor_count):
    ids = range(1, actor_count + 1)
    path = file_factory("from,to / " + " / ".join(f"id{i},id1" for i in ids[1:]))
    attributes = file_factory("id,x / " + " / ".join(f"{i},{2 * i}" for i in ids), "x.csv")
    G = read_with_suggestions(path, ["If so"], attributes=str(attributes), directed=True)
    assert G.nodes["3"] == {"x": 6}
    G = nl.read(path, attributes=attributes, directed=True, rename={i: f"id{i}" for i in ids})
    assert G.nodes["id3"] == {"x": 6}


def test_identity_rename_keeps_similar_names_distinct(file_factory):
    attributes = file_factory("id,x / Ana,1 / Ben,2", "x.csv")
    with pytest.warns(UserWarning):
        G = read_with_suggestions(
            file_factory("from,to / Ana,Benn"), ["different"], attributes=str(attributes)
        )
    assert to_notation(G) == {"Ana>Benn", "Ben"}


def test_extra_actor_is_assigned_to_the_matched_mode(file_factory):
    path = file_factory("who,club / a,x / b,x")
    attributes = file_factory("name,age / a,1 / b,2 / c,3", "x.csv")
    with pytest.warns(UserWarning, match="also lists 'c'"):
        assert nl.describe(nl.read(path, layout="memberships", attributes=attributes)).modes == (
            3,
            1,
        )


def test_row_numbers_are_not_used_as_ids():
    frame = pd.DataFrame({"pupil": [2, 0, 1], "sex": [*"FMM"]})
    for attributes in (frame, io.StringIO(frame.to_csv())):
        assert read_csv_text("from,to/0,1/1,2", attributes=attributes).nodes["2"] == {"sex": "F"}


def test_dl_and_clu_files_supply_attributes(file_factory):
    dl_text = "dl nr=3 nc=2\nrow labels:\nc a b\ncol labels:\nage #kids\ndata:\n3 0 1 1 2 1E38"
    attributes = [file_factory(dl_text, "b.dl"), file_factory("*Vertices 3\n7\n8\n9", "floor.clu")]
    G = nl.read(file_factory(PAJEK_FILES["edges"], "a.net"), attributes=attributes)
    assert G.nodes["b"] == {"age": 2, "floor": 8} and G.nodes["c"]["#kids"] == 0


def test_case_variant_categories_emit_a_warning():
    rows = [f"p{i},{group},p{(i + 1) % 6}," for i, group in enumerate(["7a"] * 5 + ["7A"])]
    with pytest.warns(UserWarning, match="'class' has '7a', '7A'") as caught:
        nl.read(io.StringIO("\n".join(["name,class,f1,f2", *rows])))
    assert caught[0].filename == __file__
