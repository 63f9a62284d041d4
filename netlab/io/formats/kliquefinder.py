"""Reader for KliqueFinder's list format."""

from typing import Any

from netlab.io.errors import make_parse_error
from netlab.io.network_builder import ParsedRelation, build_from_edge_list, make_tie_frame
from netlab.io.tokenizer import split_lines

GROUP_SENTINEL = "99999"  # As the receiver, it makes the value the sender's group number.
MAX_GROUP_NUMBER = 10**9


def parse_kliquefinder(
    source_name: str, text: str, repeats: str | None
) -> dict[str, ParsedRelation]:
    """Parse lines of sender, receiver and value."""
    attributes: dict[str, dict[str, Any]] = {}
    rows = []
    for line in split_lines(source_name, text):
        tokens = line.split_tokens()
        if len(tokens) != 3:
            raise line.make_error(
                f"3 fields expected (sender, receiver and value), {len(tokens)} found."
            )
        sender, receiver, value = tokens
        attributes.setdefault(sender, {})
        if receiver == GROUP_SENTINEL:
            group = line.parse_integer(value, "a group number", 0, MAX_GROUP_NUMBER)
            attributes[sender]["group"] = group
        else:
            attributes.setdefault(receiver, {})
            rows.append((line.number, sender, receiver, line.parse_value(value)))
    if not attributes:
        raise make_parse_error(source_name, None, "the file is empty.")
    indices = {actor: index for index, actor in enumerate(attributes)}
    ties = make_tie_frame((number, indices[i], indices[j], weight) for number, i, j, weight in rows)
    network = build_from_edge_list(
        source_name, list(attributes), ties, None, list(attributes.values()), repeats
    )
    return {"": ParsedRelation(network, "a KliqueFinder list", "list")}
