import netlab as nl
from netlab.network.validation import as_network
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_style import NodeStyle


def test_greyscale_style_encodes_two_attributes_with_distinct_legend_entries():
    G = nl.datasets.sampson()
    node_style = NodeStyle.from_network(
        as_network(G, "test"), "group", shape="cloisterville", greyscale=True
    )
    assert all(fill[1:3] == fill[3:5] == fill[5:] for fill in node_style.fills)
    for encodings, attribute in [(node_style.fills, "group"), (node_style.shapes, "cloisterville")]:
        values = [value for _, value in G.nodes(data=attribute)]
        assert (
            len(set(zip(encodings, values, strict=True))) == len(set(encodings)) == len(set(values))
        )
    assert (
        len({tuple(appearance) for _, *appearance in node_style.legend_entries})
        == len(node_style.legend_entries)
        > 4
    )


def test_tooltip_includes_attributes_except_bipartite():
    G = nl.datasets.old_south()
    scene = Scene((4, 3))
    G.nodes["E1"]["month"] = "June"
    scene.register_actors(as_network(G, "test", two_mode=True))
    assert set(scene.to_json()["tooltips"]) == {"", "month: June"}


def test_tooltip_omits_internal_netlab_attributes():
    G = nl.datasets.line(2)
    G.nodes["A"]["netlab_marker"] = None
    scene = Scene((4, 3))
    scene.register_actors(as_network(G, "test"))
    assert not any("netlab_" in tooltip for tooltip in scene.to_json()["tooltips"])
