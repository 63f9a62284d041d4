"""The tables that survey tools and network programs export."""

from dataclasses import replace

from hypothesis import strategies as st

from generated_files.containers import draw_table_file, draw_text_file, format_rows, write_workbook
from generated_files.networks import (
    MIN_ONE_WAY_ACTORS,
    TEXT_STYLES,
    VALUE_SETS,
    GeneratedFile,
    combine_networks,
    draw_choice,
    draw_network,
    draw_nonrespondents,
    draw_order,
)
from generated_files.tables import BINARY, draw_survey

FREQUENCY_WORDS = ["Never", "Weekly", "Daily"]


def format_timestamp(index):
    return f"2024-03-04 09:{index:02}:00"


@st.composite
def generate_qualtrics_export(draw):
    network, respondents = draw_survey(draw, styles=TEXT_STYLES)
    ages = {name: 20 + 3 * index for index, name in enumerate(respondents)}
    question_texts = {
        "StartDate": "Start Date",
        "Progress": "Progress",
        "Duration (in seconds)": "Duration (in seconds)",
        "ResponseId": "Response ID",
        "Q1": "What is your name?",
        "Q2": "How old are you?",
    }
    answers = [network.list_nominees(name) for name in respondents]
    if draw(st.booleans()):  # A multiple-choice question joins its answers with commas.
        question_texts["Q3"] = "Who are your friends?"
        answers = [[",".join(nominees)] for nominees in answers]
    else:
        column_count = max(map(len, answers))
        for number in range(1, column_count + 1):
            question_texts[f"Q3_{number}"] = f"Who are your friends? - Friend {number}"
        answers = [nominees + [""] * (column_count - len(nominees)) for nominees in answers]
    rows = [list(question_texts), list(question_texts.values())]
    if template := draw_choice(draw, '{"ImportId":"QID%d"}', "{'ImportId': 'QID%d'}", None):
        rows.append([template % index for index in range(len(question_texts))])
    rows += [
        [format_timestamp(index), 100, 61 + 7 * index, f"R_{index}xK", name, ages[name], *nominees]
        for index, (name, nominees) in enumerate(zip(respondents, answers, strict=True))
    ]
    network = replace(network, attributes={"Q2": ages})
    return GeneratedFile(*draw_table_file(draw, rows, is_edited=False), network, is_ordinary=False)


@st.composite
def generate_forms_grid(draw):
    has_words = draw(st.booleans())
    value_sets = [(1, 2)] if has_words else VALUE_SETS[:2]
    network = draw_network(draw, is_directed=True, styles=TEXT_STYLES, value_sets=value_sets)
    nonrespondents = draw_nonrespondents(draw, network)
    network = network.mask_senders(nonrespondents)
    respondents = draw_order(draw, (name for name in network.actors if name not in nonrespondents))
    is_google = draw(st.booleans())
    if is_google:
        header = ["Timestamp", "Name", *(f"Whom do you meet? [{name}]" for name in network.actors)]
    else:
        header = ["ID", "Start time", "Completion time", "Email", "Name", *network.actors]
    rows = [header]
    for index, sender in enumerate(respondents):
        metadata = [format_timestamp(index)]
        if not is_google:
            metadata = [index + 1, *metadata, format_timestamp(index + 2), f"u{index}@example.org"]
        answers = [network.ties.get((sender, receiver), 0) for receiver in network.actors]
        if has_words:
            answers = [FREQUENCY_WORDS[value] for value in answers]
        answers[network.actors.index(sender)] = ""
        rows.append([*metadata, sender, *answers])
    file = draw_table_file(draw, rows, is_edited=False)
    return GeneratedFile(*file, network, is_ordinary=is_google and not has_words)


@st.composite
def generate_kumu_export(draw):
    network = draw_network(draw, styles=TEXT_STYLES, value_sets=BINARY)
    rows = [["From", "To", "Direction"]]
    for sender, receiver in draw_order(draw, network.ties):
        if (receiver, sender) not in network.ties:
            rows.append([sender, receiver, "directed"])
        elif sender < receiver:
            is_mutual = network.is_directed and draw(st.booleans())
            rows.append([sender, receiver, "mutual" if is_mutual else "undirected"])
    if draw(st.booleans()):
        return GeneratedFile(
            *draw_table_file(draw, rows), network.drop_isolates(), is_ordinary=True
        )
    types = {name: ["Person", "Organization"][len(name) % 2] for name in network.actors}
    file = write_workbook({"Elements": [["Label", "Type"], *types.items()], "Connections": rows})
    return GeneratedFile(*file, replace(network, attributes={"Type": types}), is_ordinary=True)


@st.composite
def generate_network_canvas_export(draw):
    egos = ["3f2a-c1", "9b7e-d4", "51cc-0a"][: draw(st.integers(1, 3))]
    rows = [["edgeID", "from", "to", "networkCanvasEgoUUID", "networkCanvasUUID"]]
    rows[0] += ["networkCanvasSourceUUID", "networkCanvasTargetUUID"]
    networks = []
    for ego in egos:
        network = draw_network(draw, is_directed=False, styles=["serial"], value_sets=BINARY)
        for number, (source, target, _) in enumerate(network.list_ties(), 1):
            uuids = [ego, f"{ego}-e{number}", f"{ego}-n{source}", f"{ego}-n{target}"]
            rows.append([number, source, target, *uuids])
        networks.append(network.drop_isolates().add_prefix(f"{ego}/" if len(egos) > 1 else ""))
    file = draw_text_file(draw, ".csv", format_rows(rows))
    return GeneratedFile(*file, combine_networks(networks), is_ordinary=False)


@st.composite
def generate_nodexl_workbook(draw):
    network = draw_network(draw, value_sets=BINARY, min_actors=MIN_ONE_WAY_ACTORS)
    edge_rows = [
        ["", "", "Visual Properties", "", "Labels", "Do Not Edit"],
        ["Vertex 1", "Vertex 2", "Color", "Width", "Label", "ID"],
    ]
    for number, (sender, receiver, _) in enumerate(draw_order(draw, network.list_ties()), 3):
        edge_rows.append([sender, receiver, "", "", "", number])
    vertex_rows = [["", "Visual Properties", "Do Not Edit"], ["Vertex", "Color", "ID"]]
    has_duplicate = draw(st.booleans())
    vertices = network.actors + network.actors[:has_duplicate]
    vertex_rows += [[name, "", number] for number, name in enumerate(vertices, 3)]
    sheets = {
        "Edges": edge_rows,
        "Vertices": vertex_rows,
        "Overall Metrics": [["Graph Metric", "Value"], ["Vertices", len(network.actors)]],
    }
    return GeneratedFile(
        *write_workbook(sheets), network, network.is_directed and not has_duplicate
    )


@st.composite
def generate_gephi_export(draw):
    network = draw_network(draw).drop_isolates()
    tie_type = "Directed" if network.is_directed else "Undirected"
    rows = [["Source", "Target", "Type", "Id", "Label", "timeset", "Weight"]]
    for index, (sender, receiver, value) in enumerate(draw_order(draw, network.list_ties())):
        rows.append([sender, receiver, tie_type, index, "", "", float(value)])
    return GeneratedFile(*draw_table_file(draw, rows, is_edited=False), network, is_ordinary=True)


def draw_rsiena_file(draw, rows):
    delimiter = draw_choice(draw, " ", "\t", "   ")
    indent = draw_choice(draw, "", " ")
    text = "".join(f"{indent}{delimiter.join(map(str, row))}\n" for row in rows)
    return draw_text_file(draw, draw_choice(draw, ".dat", ".txt"), text)


@st.composite
def generate_rsiena_matrix(draw):
    network = draw_network(draw, styles=["serial"], value_sets=BINARY)
    nonrespondents = draw_nonrespondents(draw, network)
    network = network.mask_senders(nonrespondents)
    missing_code = draw_choice(draw, 9, "NA")
    rows = [
        [
            missing_code if pair in network.unknown_pairs else network.ties.get(pair, 0)
            for pair in ((sender, receiver) for receiver in network.actors)
        ]
        for sender in network.actors
    ]
    is_ordinary = not nonrespondents or missing_code == "NA"
    return GeneratedFile(*draw_rsiena_file(draw, rows), network, is_ordinary)


@st.composite
def generate_rsiena_edge_list(draw):
    """Rows of sender, receiver, value and wave. The expected network is the last wave."""
    first_wave = draw_network(draw, is_directed=True, styles=["serial"], value_sets=BINARY)
    first_wave = first_wave.drop_isolates()
    reversed_ties = {(receiver, sender): 1 for sender, receiver in first_wave.ties}
    last_wave = replace(first_wave, ties=reversed_ties)
    rows = [
        [*triple, wave]
        for wave, network in enumerate([first_wave, last_wave], 1)
        for triple in draw_order(draw, network.list_ties())
    ]
    return GeneratedFile(*draw_rsiena_file(draw, rows), last_wave, is_ordinary=False)
