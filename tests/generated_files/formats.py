"""The file formats of other network programs."""

import json
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

from hypothesis import strategies as st

from generated_files.containers import draw_text_file
from generated_files.networks import (
    MIN_ONE_WAY_ACTORS,
    GeneratedFile,
    draw_choice,
    draw_network,
    draw_nonrespondents,
    draw_order,
)
from generated_files.tables import BINARY


def quote_name(name):
    return name if name.isalnum() else f'"{name}"'


def join_lines(lines):
    return "".join(f"{line}\n" for line in lines)


def add_ages(network):
    ages = {name: 20 + index for index, name in enumerate(network.actors)}
    return replace(network, attributes={"age": ages})


def number_actors(network):
    return {name: number for number, name in enumerate(network.actors, 1)}


@st.composite
def generate_dl_file(draw):
    data_format = draw_choice(draw, "fullmatrix", "lowerhalf", "edgelist1", "nodelist1")
    options = {"lowerhalf": {"is_directed": False}, "nodelist1": {"value_sets": BINARY}}
    network = draw_network(draw, **options.get(data_format, {}))
    numbers = number_actors(network)
    if data_format == "edgelist1":
        rows = [
            [numbers[sender], numbers[receiver], value]
            for (sender, receiver), value in draw_order(draw, network.ties.items())
        ]
    elif data_format == "nodelist1":
        rows = [
            [numbers[name] for name in [sender, *network.list_nominees(sender)]]
            for sender in draw_order(draw, network.actors)
        ]
    else:
        network = network.mask_senders(draw_nonrespondents(draw, network))
        cells = network.ties | dict.fromkeys(network.unknown_pairs, draw_choice(draw, "1e38", "NA"))
        rows = [
            [
                cells.get((sender, receiver), 0)
                for receiver in network.actors
                if data_format == "fullmatrix" or numbers[receiver] <= numbers[sender]
            ]
            for sender in network.actors
        ]
    convert_case = draw_choice(draw, str.lower, str.upper)
    equals = draw_choice(draw, "=", " = ", " ")
    keywords = ["dl", f"n{equals}{len(numbers)}", f"format{equals}{data_format}"]
    lines = [
        convert_case(draw_choice(draw, " ", "\n").join(keywords)),
        convert_case("labels:"),
        draw_choice(draw, ",", "\n").join(map(quote_name, network.actors)),
        convert_case("data:"),
        *(" ".join(map(str, row)) for row in rows),
    ]
    file = draw_text_file(draw, draw_choice(draw, ".dl", ".dat", ".txt"), join_lines(lines))
    return GeneratedFile(*file, network, is_ordinary=True)


@st.composite
def generate_pajek_file(draw):
    section = draw_choice(draw, "pairs", "list", "matrix")
    network = draw_network(draw, **({"value_sets": BINARY} if section == "list" else {}))
    numbers = number_actors(network)
    keyword = "*Arcs" if network.is_directed else "*Edges"
    missing_code = None
    if section == "matrix":
        keyword = "*Matrix"
        rows = [[network.ties.get((sender, name), 0) for name in numbers] for sender in numbers]
    elif section == "list":
        keyword += "list"
        lists = {name: [number] for name, number in numbers.items()}
        for sender, receiver, _ in network.list_ties():
            lists[sender].append(numbers[receiver])
        rows = [row for row in lists.values() if len(row) > 1]
    else:
        rows = [
            [numbers[sender], numbers[receiver], value]
            for sender, receiver, value in draw_order(draw, network.list_ties())
        ]
        if network.is_directed and (missing_code := draw_choice(draw, None, 999)):
            next(row for row in rows if row[:2] == [3, 4])[2] = missing_code
            network = network.mask_pairs({(network.actors[2], network.actors[3])})
    convert_case = draw_choice(draw, str, str.lower, str.upper)
    coordinates = draw_choice(draw, "", " 0.1000 0.5000 0.5000")
    lines = [
        *draw_choice(draw, [], ["% Collected in spring", ""]),
        convert_case(f"*Vertices {len(numbers)}"),
        *(f"  {number} {quote_name(name)}{coordinates}" for name, number in numbers.items()),
        convert_case(keyword),
        *(" ".join(map(str, row)) for row in rows),
    ]
    file = draw_text_file(draw, ".net", join_lines(lines), ("utf-8", "utf-8-sig", "cp1252"))
    return GeneratedFile(*file, network, is_ordinary=missing_code is None)


@st.composite
def generate_vna_file(draw):
    network = add_ages(draw_network(draw))
    delimiter = draw_choice(draw, " ", "\t", ", ")
    rows = [
        [draw_choice(draw, "*Node data", "*node data")],
        ["ID", "age"],
        *([quote_name(name), age] for name, age in network.attributes["age"].items()),
        ["*Tie data"],
        ["from", "to", "strength"],
        *(
            [*map(quote_name, pair), value]
            for pair, value in draw_order(draw, network.ties.items())
        ),
    ]
    text = join_lines(delimiter.join(map(str, row)) for row in rows)
    return GeneratedFile(*draw_text_file(draw, ".vna", text), network, is_ordinary=True)


@st.composite
def generate_graphml_file(draw):
    network = add_ages(draw_network(draw))
    is_igraph = draw(st.booleans())  # igraph numbers the nodes, and stores the names as data.
    ids = {name: f"n{index}" if is_igraph else name for index, name in enumerate(network.actors)}
    default_value = draw_choice(draw, None, 2)
    default = f"<default>{default_value}</default>" if default_value else ""
    domain = draw_choice(draw, "edge", "all")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="n" for="node" attr.name="name" attr.type="string"/>',
        '<key id="a" for="node" attr.name="age" attr.type="int"/>',
        f'<key id="w" for="{domain}" attr.name="weight" attr.type="double">{default}</key>',
        f'<graph edgedefault="{"directed" if network.is_directed else "undirected"}">',
    ]
    for name, age in network.attributes["age"].items():
        label = f'<data key="n">{escape(name)}</data>' if is_igraph else ""
        lines.append(f'<node id={quoteattr(ids[name])}>{label}<data key="a">{age}</data></node>')
    for sender, receiver, value in draw_order(draw, network.list_ties()):
        weight = "" if value == default_value else f'<data key="w">{value}</data>'
        endpoints = f"source={quoteattr(ids[sender])} target={quoteattr(ids[receiver])}"
        lines.append(f"<edge {endpoints}>{weight}</edge>")
    text = join_lines([*lines, "</graph>", "</graphml>"])
    return GeneratedFile(*draw_text_file(draw, ".graphml", text), network, is_ordinary=True)


@st.composite
def generate_gml_file(draw):
    network = add_ages(draw_network(draw))
    numbers = number_actors(network)
    label_key = draw_choice(draw, "label", "name")
    extra = draw_choice(draw, "", '_pos "0.5, 1.5"', "faction c", "reach Inf")
    encodes_entities = draw(st.booleans())
    lines = ['Creator "a test"', "graph [", f"directed {int(network.is_directed)}"]
    for name, age in network.attributes["age"].items():
        label = name.encode("ascii", "xmlcharrefreplace").decode() if encodes_entities else name
        lines += [
            "node [",
            f"id {numbers[name]}",
            f'{label_key} "{label}"',
            f"age {age}",
            extra,
            "]",
        ]
    for sender, receiver, value in draw_order(draw, network.list_ties()):
        lines.append(f"edge [ source {numbers[sender]} target {numbers[receiver]} weight {value} ]")
    text = draw_choice(draw, "\n", " ").join([*lines, "]"])
    return GeneratedFile(*draw_text_file(draw, ".gml", text), network, is_ordinary=True)


@st.composite
def generate_gexf_file(draw):
    network = add_ages(draw_network(draw))
    numbers = number_actors(network)
    namespace, version, age_type = draw_choice(
        draw,
        ("http://www.gexf.net/1.2draft", "1.2", "integer"),
        ("http://gexf.net/1.3", "1.3", "short"),
    )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<gexf xmlns="{namespace}" version="{version}">',
        f'<graph defaultedgetype="{"directed" if network.is_directed else "undirected"}">',
        f'<attributes class="node"><attribute id="0" title="age" type="{age_type}"/></attributes>',
        "<nodes>",
        *(
            f'<node id="{numbers[name]}" label={quoteattr(name)}>'
            f'<attvalues><attvalue for="0" value="{age}"/></attvalues></node>'
            for name, age in network.attributes["age"].items()
        ),
        "</nodes><edges>",
    ]
    for index, (sender, receiver, value) in enumerate(draw_order(draw, network.list_ties())):
        weight = "" if value == 1 else f' weight="{value}"'  # Gephi omits the default weight.
        endpoints = f'source="{numbers[sender]}" target="{numbers[receiver]}"'
        lines.append(f'<edge id="{index}" {endpoints}{weight}/>')
    text = join_lines([*lines, "</edges></graph></gexf>"])
    return GeneratedFile(*draw_text_file(draw, ".gexf", text), network, is_ordinary=True)


@st.composite
def generate_json_file(draw):
    network = add_ages(draw_network(draw, min_actors=MIN_ONE_WAY_ACTORS))
    is_d3 = draw(st.booleans())  # D3 states no direction, and refers to nodes by index.
    references = {name: index if is_d3 else name for index, name in enumerate(network.actors)}
    document = {} if is_d3 else {"directed": network.is_directed, "multigraph": False, "graph": {}}
    document["nodes"] = [
        {"name" if is_d3 else "id": name, "age": age}
        for name, age in network.attributes["age"].items()
    ]
    document[draw_choice(draw, "links", "edges")] = [
        {"source": references[sender], "target": references[receiver], "weight": value}
        for sender, receiver, value in draw_order(draw, network.list_ties())
    ]
    text = json.dumps(document, indent=draw_choice(draw, None, 1), ensure_ascii=draw(st.booleans()))
    is_ordinary = network.is_directed or not is_d3
    return GeneratedFile(*draw_text_file(draw, ".json", text), network, is_ordinary)


@st.composite
def generate_adjacency_list(draw):
    styles = ["first", "serial", "sparse", "padded"]  # The format has no quoting.
    network = draw_network(draw, styles=styles, value_sets=BINARY, min_actors=MIN_ONE_WAY_ACTORS)
    lists = {name: [name] for name in draw_order(draw, network.actors)}
    for sender, receiver, _ in network.list_ties():
        lists[sender].append(receiver)
    comments = draw_choice(draw, [], ["#script.py", "# GMT Mon Mar  4 09:00:00 2024", "# "])
    text = join_lines([*comments, *map(" ".join, lists.values())])
    return GeneratedFile(*draw_text_file(draw, ".adjlist", text), network, network.is_directed)
