"""Edge lists and dyad tables."""

import io

import pytest
from io_helpers import (
    read_csv_text,
)

import netlab as nl
from netlab.errors import AmbiguousInputError

BASE_CSV = "from,to,weight\nSøren,007,1.5\n007,NA,2\nNA,Søren,3\nZoë,,\n"
EXPECTED_TIES = {("Søren", "007", 1.5), ("007", "NA", 2), ("NA", "Søren", 3)}


@pytest.mark.parametrize(
    "content",
    [
        BASE_CSV,
        *[BASE_CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")],
        BASE_CSV.replace("\n", "\r\n"),
        BASE_CSV.replace("\n", "\r"),
        BASE_CSV.replace(",", ";").replace(".", ","),
        BASE_CSV.replace(",", "\t"),
        BASE_CSV.replace(",", " , "),
        BASE_CSV.replace("\n", ",,\n,,,,\n\n"),
        "Advice survey, spring\n\n" + BASE_CSV,
        BASE_CSV.replace("from,to,weight", "Source,Target,Strength"),
        BASE_CSV + "007,NA,2\n",
        '"","ego","alter","value"\n"1","Søren","007",1.5\n"2","007","NA",2\n'
        '"3","NA","Søren",3\n"4","Zoë","",NA\n',
        "weight,to,from,year\n1.5,007,Søren,2020\n2,NA,007,2020\n3,Søren,NA,2021\n,,Zoë,\n",
    ],
)
def test_export_variants_yield_the_same_network(file_factory, content):
    G = nl.read(file_factory(content))
    assert list(G) == ["Søren", "007", "NA", "Zoë"]
    assert set(G.edges(data="weight")) == EXPECTED_TIES


def test_direction_is_inferred_from_symmetry():
    assert not read_csv_text("from,to/a,b/b,a").is_directed()
    assert read_csv_text("from,to/a,b").is_directed()


def test_directed_option_overrides_the_inferred_direction():
    assert read_csv_text("from,to/a,b/b,a", directed=True).number_of_edges() == 2
    G = read_csv_text("from,to/a,b/b,a/b,c", directed=False)
    assert list(G.edges(data=True)) == [("a", "b", {}), ("b", "c", {})]


def test_type_column_sets_the_direction():
    assert not read_csv_text("Source,Target,Type/a,b,Undirected").is_directed()


def test_zero_is_no_tie_and_blank_is_missing():
    summary = nl.describe(
        read_csv_text("sender,receiver,advice\na,b,1\nb,a,0\nc,a,NA\nc,b,", value="advice")
    )
    assert (summary.actors, summary.ties, summary.missing_pairs) == (3, 1, 2)


def test_relation_column_splits_the_rows():
    text = "from,to,relation\na,b,likes\nb,c,helps"
    assert list(read_csv_text(text, relation="helps").edges) == [("b", "c")]
    assert len(read_csv_text(text, relation="helps")) == 3
    with pytest.raises(nl.NetlabError, match="'likes', 'helps'"):
        read_csv_text(text)


def test_dyad_table_has_a_relation_for_each_column():
    text = "from,to,likes,helps\na,b,1,0\na,c,0,0\nb,a,0,0\nb,c,0,1\nc,a,0,0\nc,b,0,0"
    relations = nl.read_relations(io.StringIO(text))
    assert {name: list(G.edges) for name, G in relations.items()} == {
        "likes": [("a", "b")],
        "helps": [("b", "c")],
    }
    with pytest.raises(nl.NetlabError, match="'likes', 'helps'"):
        read_csv_text(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("from,to\n", "no ties"),
        ("a\nb\n", "two names"),
        ("giver,taker\na,b\n", "header=True"),
        ("from,to,weight\na,b,1\nb,c,lots\n", "line 3: 'lots' is not a number"),
        ("from,to,weight\na,b,1\na,b,2\n", "line 3.*line 2"),
        ("from,to,weight\na,b,1,5\n", "line 2: there are more fields"),
        ("from;to;weight\na;b;1.200\n", "thousands"),
        ("from,to\n,b\n", "line 2.*blank"),
        ('from,to\n"a,b\nc,d\ne,f\n', "line 2.*quotation"),
        ("from,to,friend\na,b,TRUE\nb,a,NA\na,c,NA\n", "value='friend'"),
        ("0,1\na,b\nb,c\n", "header=True"),
        ("from;to;weight\na;b;1.200\nb;c;1,5\n", "thousands"),
        ("from,to\n1,2.0\n2,3.0\n", "both 2 and 2.0"),
        ("from,to,calls,texts\na,b,1,2\n", "value="),
        (b"PK\x03\x04\x00\x00\xff\x81\x00", "not text"),
    ],
)
def test_invalid_edge_list_error_states_the_cause(file_factory, content, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.read(file_factory(content))


def test_index_and_key_columns_are_not_tie_values():
    assert read_csv_text("Unnamed: 0,source,target,key/0,a,b,0/1,b,c,0").number_of_edges() == 2


def test_yes_and_no_are_binary_tie_values():
    assert list(read_csv_text("from,to,friend/a,b,yes/b,a,no", value="friend").edges) == [
        ("a", "b")
    ]


def test_unicode_variants_of_a_name_are_one_actor():
    assert len(read_csv_text("from\tto\nLi, Jos\u00e9\tAna Li\nAna\u00a0Li\tLi, Jose\u0301")) == 2


def test_header_is_optional():
    assert list(read_csv_text("a,b,2\nb,c,3").edges(data="weight")) == [
        ("a", "b", 2),
        ("b", "c", 3),
    ]
    assert list(read_csv_text("1 2\n3 4\n").edges) == [("1", "2"), ("3", "4")]


def test_case_variants_raise_unless_the_layout_is_explicit(tmp_path):
    path = tmp_path / "ties.csv"
    path.write_text("from,to\nAna,Ben\nBen,ana\n")
    with pytest.raises(AmbiguousInputError, match="Is 'ana' the same as 'Ana'"):
        nl.read(path)
    G = nl.read(path, layout="edgelist")
    for name in ("written.csv", "written.xlsx"):
        nl.write(G, tmp_path / name)
        assert list(nl.read(tmp_path / name)) == ["Ana", "Ben", "ana"]
