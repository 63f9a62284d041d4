"""Opening and decoding files."""

import gzip
import io
import random

import networkx as nx
import pytest
from io_helpers import to_notation

import netlab as nl
from netlab.errors import LimitExceededError
from netlab.io.errors import ParseError
from netlab.limits import LIMITS, Quantity


def test_missing_file_raises_netlab_error(tmp_path):
    with pytest.raises(nl.NetlabError, match="Cannot open"):
        nl.read(tmp_path / "nothing.csv")


def test_encoding_option_selects_the_codec(file_factory):
    assert "Jiří" in nl.read(
        file_factory("from,to\nJiří,Eva\n".encode("cp1250")), encoding="cp1250"
    )


def test_valid_utf8_is_never_detected_as_another_encoding():
    rng = random.Random(1)
    for _ in range(30):
        name = "".join(rng.choices("אבגדהוזחטיכלמנסעפצקרשת", k=rng.randrange(2, 6)))
        assert name in nl.read(io.BytesIO(f"from,to\nAna,Ben\nBen,{name}\n".encode()))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".dl", ".net", ".paj", ".graphml"])
def test_gzip_file_is_read_in_the_format_of_its_inner_suffix(tmp_path, file_factory, suffix):
    nl.write(nx.path_graph("abc"), tmp_path / f"a{suffix}")
    path = file_factory(gzip.compress((tmp_path / f"a{suffix}").read_bytes()), f"a{suffix}.GZ")
    assert to_notation(nl.read(path)) == {"a-b", "b-c"}


def test_gzip_attribute_is_named_without_its_suffixes(file_factory):
    partition = file_factory(gzip.compress(b"*Vertices 2\n1\n2"), "floor.clu.gz")
    G = nl.read(file_factory("*Vertices 2 / *Edges / 1 2", "a.net"), attributes=partition)
    assert dict(G.nodes(data="floor")) == {"1": 1, "2": 2}


def test_file_that_gzip_opened_is_not_decompressed_twice(file_factory):
    with gzip.open(file_factory(gzip.compress(b"from,to\na,b"), "a.csv.gz")) as stream:
        assert to_notation(nl.read(stream)) == {"a>b"}


@pytest.mark.parametrize("length", [2, 15, -3])
def test_truncated_gzip_file_raises_parse_error(file_factory, length):
    with pytest.raises(ParseError, match="corrupt gzip"):
        nl.read(file_factory(gzip.compress(b"from,to\na,b")[:length], "a.csv.gz"))


def test_size_limit_applies_to_the_decompressed_bytes(file_factory, monkeypatch):
    key = "read", Quantity.BYTES
    monkeypatch.setitem(LIMITS, key, LIMITS[key]._replace(maximum=1_000))
    path = file_factory(gzip.compress(b"from,to\n" + b"a,b\n" * 1_000), "a.csv.gz")
    assert path.stat().st_size < 1_000
    with pytest.raises(LimitExceededError):
        nl.read(path)
