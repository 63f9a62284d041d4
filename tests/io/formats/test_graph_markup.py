"""GraphML, GML and GEXF."""

# ruff: noqa: E501

import math

import igraph
import networkx as nx
import pytest
from io_helpers import (
    PATH_TIES,
    read_with_suggestions,
    to_notation,
)

import netlab as nl
from netlab.io.provenance import get_provenance


@pytest.mark.parametrize("format_name", ["graphml", "gml", "gexf"])
def test_networkx_output_is_read_unchanged(tmp_path, format_name):
    G = nx.DiGraph()
    path = tmp_path / f"a.{format_name}"
    G.add_weighted_edges_from(PATH_TIES, note="old")
    G.add_node("Zoë", age=3)
    getattr(nx, f"write_{format_name}")(G, path)
    path.write_text(path.read_text("utf-8").replace("1.2draft", "1.3"), "utf-8")
    assert nx.utils.graphs_equal(nl.read(path), G)


@pytest.mark.parametrize("format_name", ["gml", "graphml"])
@pytest.mark.filterwarnings("ignore:The boolean vertex attribute")
def test_igraph_output_preserves_names_modes_and_exponents(tmp_path, format_name):
    graph = igraph.Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)])
    graph.vs["name"] = ["a", "b", "e"]
    graph.es["weight"] = [1e-5, 2e20]
    graph.write(str(tmp_path / f"a.{format_name}"), format_name)
    G = nl.read(tmp_path / f"a.{format_name}")
    assert to_notation(G) == {"a-e:1e-05", "b-e:2e+20"} and nl.describe(G).modes == (2, 1)


def make_graphml(
    keys="", edges='<edge source="a" target="b"/>', direction='edgedefault="directed"'
):
    graph = f'<graph {direction}><node id="a"/><node id="b"/>{edges}</graph>'
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}{graph}</graphml>'


@pytest.mark.parametrize("domain", ['for="all"', 'for="edge"', ""])
def test_graphml_default_applies_to_ties(file_factory, domain):
    key = f'<key id="w" {domain} attr.name="weight" attr.type="int"><default>3</default></key>'
    edges = '<edge source="a" target="b"/><edge source="b" target="a"><data key="w">5</data></edge>'
    G = nl.read(file_factory(make_graphml(key, edges), "a.graphml"))
    assert to_notation(G) == {"a>b:3", "b>a:5"}


def test_graphml_default_for_all_applies_to_actors(file_factory):
    key = '<key id="wave" for="all" attr.type="int"><default>3</default></key>'
    assert nl.read(file_factory(make_graphml(key), "a.graphml")).nodes["a"] == {"wave": 3}


def test_graphml_without_edgedefault_asks_for_the_direction(file_factory):
    edges = "".join(f'<edge source="{index}" target="{index + 1}"/>' for index in range(24))
    path = file_factory(make_graphml(edges=edges, direction=""), "a.graphml")
    assert read_with_suggestions(path, ["hierarchy"]).has_edge("0", "1")


@pytest.fixture
def write_parallel_ties(tmp_path):
    """A function that writes two ties from a to b that differ in `attribute`, and one other."""

    def write_graph(attribute):
        ties = [("a", "b", 1), ("a", "b", 2), ("b", "c", 2)]
        G = nx.MultiDiGraph([(i, j, {attribute: value}) for i, j, value in ties])
        nx.write_graphml(G, tmp_path / "a.graphml")
        return tmp_path / "a.graphml"

    return write_graph


def test_parallel_ties_of_different_waves_are_separate_relations(write_parallel_ties):
    relations = nl.read_relations(write_parallel_ties("wave"))
    actual = {name: to_notation(G) for name, G in relations.items()}
    assert actual == {"1": {"a>b", "c"}, "2": {"a>b", "b>c"}}


def test_relation_false_sums_parallel_ties_of_different_waves(write_parallel_ties):
    assert to_notation(nl.read(write_parallel_ties("wave"), relation=False)) == {"a>b:2", "b>c"}


def test_attribute_in_which_summed_ties_differ_is_left_out_and_named(write_parallel_ties):
    G = nl.read(write_parallel_ties("room"))
    assert G.edges["a", "b"] == {"weight": 2}
    assert "'room'" in get_provenance(G)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('_pos "1.5, 2"', {"_pos": "1.5, 2"}),
        ("home.town 3", {"home.town": 3}),
        ("value c", {"value": "c"}),
        ("value Inf", {"value": math.inf}),
        ("value -Inf", {"value": -math.inf}),
        ('value 0.1 # an odd " in a comment\n', {"value": 0.1}),
        ('note "value c # _pos"', {"note": "value c # _pos"}),
        ('note "two\n lines"', {"note": "two lines"}),
    ],
)
def test_gml_dialects_are_read(file_factory, entry, expected):
    text = f"graph [ node [ id 0 label 007 {entry} ] node [ id 1 label NaN ] ]"
    G = nl.read(file_factory(text, "a.gml"))
    assert dict(G.nodes(data=True)) == {"007": expected, "NaN": {}}


def test_gml_drawing_and_graph_attributes_are_named(file_factory):
    G = nl.read(file_factory('graph [ comment "x" node [ id 0 graphics [ x 1 ] ] ]', "a.gml"))
    assert "drawing" in get_provenance(G)
    assert "'comment'" in get_provenance(G)


def make_gexf(type_name="long", node_times=""):
    attributes = f'<attributes class="node"><attribute id="0" title="n" type="{type_name}"/></attributes>'  # fmt: skip
    node = f'<node id="a" {node_times}><attvalues><attvalue for="0" value="7"/></attvalues></node>'
    graph = f"<graph>{attributes}<nodes>{node}</nodes></graph>"
    return f'<gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>'


@pytest.mark.parametrize(
    ("type_name", "expected"),
    [("short", 7), ("byte", 7), ("biginteger", 7), ("bigdecimal", 7.0), ("char", "7")],
)
def test_gexf_1_3_attribute_types_are_read(file_factory, type_name, expected):
    value = nl.read(file_factory(make_gexf(type_name), "a.gexf")).nodes["a"]["n"]
    assert repr(value) == repr(expected)


def test_gexf_start_time_without_a_time_format_is_an_attribute(file_factory):
    G = nl.read(file_factory(make_gexf(node_times='start="2.5"'), "a.gexf"))
    assert G.nodes["a"]["start"] == 2.5


def test_gexf_timestamps_are_named(file_factory):
    G = nl.read(file_factory(make_gexf(node_times='timestamp="2"'), "a.gexf"))
    assert "timestamps" in get_provenance(G)
