"""Errors for malformed and corrupted files."""

# ruff: noqa: E501

import random

import pytest
from io_helpers import (
    DL_FILES,
    DL_MULTIPLE_RELATIONS,
    PAJEK_FILES,
    PAJEK_PROJECT,
    make_ucinet_files,
)

import netlab as nl
from netlab.io.errors import ParseError


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dl", "dl n=3\ndata:\n1 2 3 4 5 6", "line 3: 9 values expected, 6 found"),
        ("a.dl", "dl n=3 format=blockmatrix\ndata:\n", "line 1.*blockmatrix"),
        ("a.dl", "dl n=1000000\ndata:\n1", "1,000,000,000,000 values expected"),
        ("a.dl", "dl n=99999999999 format=edgelist1\ndata:\n1 2", "line 1: N must be"),
        ("a.dl", "dl n=2000000 nm=9000 format=edgelist1\ndata:\n1 2", "more than netlab can read"),
        ("a.dl", "dl n=2 format=edgelist1\ndata:\n1 3", "line 3.*from 1 to 2"),
        ("a.net", "*Vertices 4000000000", "line 1: the number of vertices"),
        ("a.net", "*Vertices 2\n*Arcs\n1 3", "line 3"),
        ("a.net", "*Vertices 2\n*Matrix\n1 0 1", "4 values expected, 3 found"),
        ("a.vna", "*Tie data\nfrom to n n\na b 1 2", "duplicate column name 'n'"),
        ("a.vna", "*Tie data\nfrom to\n*Tie data\nfrom to", "line 3: duplicate section"),
        ("a.##h.gz", "", "Decompress both"),
        ("a.clu", "*Vertices 1\n1", "attributes="),
        ("a.xls", "", r"does not read \.xls"),
        ("a.xlsx", "from,to", "not a readable"),
        ("a.graphml", "<graphml>", "line 1"),
    ],
)
def test_invalid_file_raises_parse_error(file_factory, name, text, message):
    with pytest.raises(ParseError, match=message):
        nl.read(file_factory(text, name))


LONG_RUN = 200_000  # Quadratic backtracking over this many characters takes minutes.
OVERSIZED_FILES = {
    "spaces after LABELS": ("a.dl", f"dl n=3 labels{' ' * LONG_RUN}x", "DATA: is missing"),
    "spaces in a title": ("a.paj", f"*Vector a{' ' * LONG_RUN}b", "contains no network"),
    "Pajek relations": ("a.net", "*Vertices 1" + "".join(f"\n*Arcs :{index}" for index in range(10_001)), "10,001 relations"),
    "VNA columns": ("a.vna", f"*Tie data\nfrom to{' talk' * 20_000}\na b", "columns expected"),
    "VNA relations": ("a.vna", "*Tie data\nfrom to relation" + "".join(f"\na b{index} r{index}" for index in range(5_000)), "5,000 relations"),
    "VNA field": ("a.vna", f"*Tie data\nfrom,to\na,{'b' * LONG_RUN}", "line 3: field larger"),
}  # fmt: skip


@pytest.mark.parametrize("case", OVERSIZED_FILES)
def test_oversized_element_raises_parse_error(file_factory, case):
    name, text, message = OVERSIZED_FILES[case]
    with pytest.raises(ParseError, match=message):
        nl.read_relations(file_factory(text, name))


def test_ucinet_dataset_with_too_many_levels_raises_parse_error(file_factory):
    header, _ = make_ucinet_files(shape=(1, 1, 100_000))
    file_factory(bytes(400_000), "a.##d")
    with pytest.raises(ParseError, match="100,000 relations"):
        nl.read_relations(file_factory(header, "a.##h"))


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.net", '*Vertices 3 / 1 "{}" / *Arcs / 1 2 / 2 3'),
        ("a.vna", "*Tie data / from to / {} b / b c"),
        ("a.vna", "*Tie data / from to talk / a b {}"),
        ("a.csv", "from,to / {},b / b,c"),
    ],
)
def test_more_digits_than_int_accepts_raises_parse_error(file_factory, name, template):
    with pytest.raises(ParseError, match="more than 4,300 digits"):
        nl.read(file_factory(template.format("9" * 5_000), name))


def corrupt_content(rng, content):
    """Overwrite a random span of `content`, and sometimes truncate it there."""
    offset = rng.randrange(len(content))
    replacements = [b"", b"\n", b'"', b"-1", b"9" * 12, b"*", b" ", b":", b"x", b"0", b"!"]
    tail = content[offset + rng.randrange(6) :] if rng.random() < 0.9 else b""
    return content[:offset] + rng.choice(replacements) + tail


@pytest.mark.parametrize("name", ["a.dl", "a.paj", "a.##h"])
def test_errors_for_corrupted_files_include_the_location(file_factory, name):
    header, data = make_ucinet_files()
    originals = {
        "a.dl": [text.encode() for text in [*DL_FILES.values(), DL_MULTIPLE_RELATIONS]],
        "a.paj": [text.encode() for text in [*PAJEK_FILES.values(), PAJEK_PROJECT]],
        "a.##h": [header],
    }[name]
    rng = random.Random(1)
    messages = []
    file_factory(data, "a.##d")
    for _ in range(600):
        try:
            nl.read_relations(file_factory(corrupt_content(rng, rng.choice(originals)), name))
        except nl.NetlabError as error:
            messages.append(str(error))
    assert len(messages) > 200
    assert [text for text in messages if ", line " not in text and ", byte " not in text] == []
