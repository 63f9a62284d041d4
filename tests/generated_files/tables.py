"""The tables that people type, or write from a statistics program."""

from dataclasses import replace
from itertools import permutations

from hypothesis import strategies as st

from generated_files.containers import draw_table_file
from generated_files.networks import (
    MIN_ACTORS,
    MIN_ONE_WAY_ACTORS,
    VALUE_SETS,
    GeneratedFile,
    combine_networks,
    draw_choice,
    draw_network,
    draw_nonrespondents,
    draw_order,
    draw_rng,
)

ENDPOINT_HEADERS = (["from", "to"], ["Source", "Target"], ["ego", "alter"], ["SENDER", "RECEIVER"])
REMARKS = ["", "new this year", "asked twice, same answer", "left early"]
BINARY = VALUE_SETS[:1]


@st.composite
def generate_edge_list(draw):
    listing = draw_choice(draw, "directed", "both ways", "once", "hierarchy")
    is_one_way = listing in ("once", "hierarchy")
    network = draw_network(
        draw,
        is_directed=listing == "directed",
        min_actors=MIN_ONE_WAY_ACTORS if is_one_way else MIN_ACTORS,
    ).drop_isolates()
    if listing == "hierarchy":
        ties = {(sender, receiver): value for sender, receiver, value in network.list_ties()}
        network = replace(network, ties=ties, is_directed=True)
    triples = replace(network, is_directed=listing != "once").list_ties()
    header = list(draw_choice(draw, *ENDPOINT_HEADERS))
    rows = [list(triple if network.is_valued else triple[:2]) for triple in triples]
    missing_code = None
    if network.is_valued:
        header.append(draw_choice(draw, "weight", "Value", "strength"))
        if listing == "directed":
            missing_code = draw_choice(draw, None, "", "NA", 999, -9)
    if missing_code is not None:
        row = next(row for row in rows if row[0] == network.actors[3])
        row[2] = missing_code
        network = network.mask_pairs({(row[0], row[1])})
    rows = [header, *draw_order(draw, rows)]
    extra_column = draw_choice(draw, None, "", "date", "comment")
    if extra_column == "":  # R's row names.
        rows = [[str(index or ""), *row] for index, row in enumerate(rows)]
    elif extra_column:
        cells = REMARKS if extra_column == "comment" else ["2024-03-01", "2024-03-08"]
        rng = draw_rng(draw)
        rows = [[*header, extra_column], *([*row, rng.choice(cells)] for row in rows[1:])]
    is_ordinary = not is_one_way and not isinstance(missing_code, int)
    return GeneratedFile(*draw_table_file(draw, rows), network, is_ordinary)


@st.composite
def generate_dyad_table(draw):
    network = draw_network(draw)
    nonrespondents = draw_nonrespondents(draw, network)
    network = network.mask_senders(nonrespondents)
    missing_code = draw_choice(draw, "NA", "", None)  # None omits the rows.
    rows = [
        [*pair, missing_code if pair[0] in nonrespondents else network.ties.get(pair, 0)]
        for pair in permutations(network.actors, 2)
        if missing_code is not None or pair[0] not in nonrespondents
    ]
    header = [*draw_choice(draw, *ENDPOINT_HEADERS), draw_choice(draw, "tie", "friend")]
    rows = [header, *draw_order(draw, rows)]
    return GeneratedFile(*draw_table_file(draw, rows), network, is_ordinary=header[2] == "tie")


@st.composite
def generate_matrix(draw):
    network = draw_network(draw)
    nonrespondents = draw_nonrespondents(draw, network)
    network = network.mask_senders(nonrespondents)
    missing_code = draw_choice(draw, "NA", "", 999, -9)
    diagonal = draw_choice(draw, 0, "")
    is_triangle = not network.is_directed and draw(st.booleans())
    senders = draw_order(draw, network.actors)
    receivers = senders if is_triangle else draw_order(draw, senders)

    def get_cell(sender, receiver):
        if sender == receiver:
            return diagonal
        if is_triangle and senders.index(receiver) > senders.index(sender):
            return ""
        return missing_code if sender in nonrespondents else network.ties.get((sender, receiver), 0)

    header = [draw_choice(draw, "", "name"), *receivers]
    rows = [[sender, *(get_cell(sender, receiver) for receiver in receivers)] for sender in senders]
    has_remarks = draw_choice(draw, False, False, True)
    if has_remarks:
        remarks = {sender: REMARKS[1 + index % 3] for index, sender in enumerate(senders)}
        network = replace(network, attributes={"remarks": remarks})
        header.append("remarks")
        rows = [[*row, remarks[row[0]]] for row in rows]
    is_ordinary = not (nonrespondents and isinstance(missing_code, int))
    return GeneratedFile(*draw_table_file(draw, [header, *rows]), network, is_ordinary)


def draw_survey(draw, **options):
    """Return a binary directed network, and its respondents. Every other actor is nominated."""
    network = draw_network(draw, is_directed=True, value_sets=BINARY, **options)
    nonrespondents = draw_nonrespondents(draw, network)
    network = network.mask_senders(nonrespondents)
    respondents = [actor for actor in network.actors if actor not in nonrespondents]
    network = network.select_actors({*respondents, *(receiver for _, receiver in network.ties)})
    return network, draw_order(draw, respondents)


@st.composite
def generate_roster(draw):
    network, respondents = draw_survey(draw)
    irregularity = draw_choice(draw, None, None, "placeholder", "missing code", "respelled")
    padding = ""
    if irregularity == "placeholder":
        padding = draw_choice(draw, "0", "none", "NULL", "-", "None of these")
    nominees = {sender: network.list_nominees(sender) for sender in respondents}
    column_count = max(2, *map(len, nominees.values()))
    if irregularity == "respelled":  # A spreadsheet drops leading zeros, and people drop capitals.
        nominees[network.actors[0]] = [
            name.lstrip("0").lower() if name in respondents else name
            for name in nominees[network.actors[0]]
        ]
    if irregularity == "missing code":
        missing_code = draw_choice(draw, "999", "-9", "absent")
        for sender in set(network.actors) - set(respondents):
            nominees[sender] = [missing_code] * column_count
    attributes = {}
    if draw(st.booleans()):  # One score equals a missing code, and must be retained.
        scores = [999, 850, 720, 640]
        attributes["score"] = {name: scores[index % 4] for index, name in enumerate(respondents)}
    if draw(st.booleans()):
        attributes["gender"] = {name: "FM"[index % 2] for index, name in enumerate(respondents)}
    stem = draw_choice(draw, "friend", "Friend ", "nom_")
    header = [draw_choice(draw, "name", "id"), *attributes]
    header += [f"{stem}{number}" for number in range(1, column_count + 1)]
    rows = [
        [
            sender,
            *(values.get(sender, "") for values in attributes.values()),
            *nominees[sender],
            *[padding] * (column_count - len(nominees[sender])),
        ]
        for sender in [*respondents, *sorted(nominees.keys() - set(respondents))]
    ]
    network = replace(network, attributes=attributes)
    return GeneratedFile(*draw_table_file(draw, [header, *rows]), network, irregularity is None)


@st.composite
def generate_classes(draw):
    """Several classes in one table, in each of which the ids start at 1."""
    group_column = draw_choice(draw, "class", "school", "village", "egoID")
    groups = draw_choice(draw, ["7a", "7b", "8a"], ["1", "2", "3"])[: draw(st.integers(2, 3))]
    networks = {
        group: draw_network(draw, is_directed=True, styles=["serial"], value_sets=BINARY)
        for group in groups
    }
    if draw(st.booleans()):
        column_count = max(
            len(network.list_nominees(actor))
            for network in networks.values()
            for actor in network.actors
        )
        header = [group_column, "id", *(f"friend{index + 1}" for index in range(column_count))]
        rows = [
            [group, actor, *(network.list_nominees(actor) + [""] * column_count)[:column_count]]
            for group, network in networks.items()
            for actor in network.actors
        ]
    else:
        networks = {group: network.drop_isolates() for group, network in networks.items()}
        header = [group_column, *draw_choice(draw, *ENDPOINT_HEADERS)]
        rows = [[group, *pair] for group, network in networks.items() for pair in network.ties]
    union = combine_networks(
        [network.add_prefix(f"{group}/") for group, network in networks.items()]
    )
    rows = [header, *draw_order(draw, rows)]
    return GeneratedFile(*draw_table_file(draw, rows), union, is_ordinary=False)
