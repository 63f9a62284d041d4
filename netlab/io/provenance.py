"""The description of how a graph was parsed, for `describe`.

It names actors, so it is stored outside the graph, where no copy or pickle of the graph can hold it.
"""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import networkx as nx

from netlab.errors import format_list
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions
from netlab.network.core import Actor
from netlab.results.display import format_count

MAX_SUMMARIZED_RELATIONS = 4

# By graph: the text, and the actors at the time of reading.
_RECORDS: WeakKeyDictionary[nx.Graph, tuple[str, frozenset[Actor]]] = WeakKeyDictionary()


def format_provenance(relation: ParsedRelation, options: ReadOptions) -> str:
    direction = _format_direction(relation, options)
    lines = [f"Read as {relation.description}.", f"{direction[0].upper()}{direction[1:]}."]
    return "\n".join([*lines, *relation.notes, *_format_omissions(list(relation.omitted))])


def format_summary(relations: Mapping[str, ParsedRelation], options: ReadOptions) -> str:
    """Return the lines that `read` shows in a notebook. They have counts, and no actor's name."""
    first_relation = next(iter(relations.values()))
    if len(relations) == 1:
        lines = [f"Read as {first_relation.description}.", _format_counts(first_relation, options)]
    else:
        lines = [f"Read {len(relations)} relations: {format_list(relations)}."]
        for name, relation in list(relations.items())[:MAX_SUMMARIZED_RELATIONS]:
            lines.append(f"{name!r}: {_format_counts(relation, options)}")
    omitted = dict.fromkeys(part for relation in relations.values() for part in relation.omitted)
    return "\n".join([*lines, *_format_omissions(list(omitted))])


def _format_counts(relation: ParsedRelation, options: ReadOptions) -> str:
    network = relation.network
    actors = format_count(len(network), "actor")
    if attribute := network.within_attribute:
        group_count = len(set(network.get_attribute(attribute)))
        actors += f" in {format_count(group_count, 'group')} by {attribute!r}"
    tie_count = network.ties.nnz // (1 if network.directed else 2)
    text = f"{actors}, {format_count(tie_count, 'tie')}; {_format_direction(relation, options)}"
    nonrespondent_count = len(relation.nonrespondent_indices)
    if network.missing_mask.nnz:
        nonrespondent_count += len(network.find_nonrespondents())
    if nonrespondent_count:
        text += f"; {format_count(nonrespondent_count, 'non-respondent')}, with unknown ties"
    return f"{text}."


def _format_direction(relation: ParsedRelation, options: ReadOptions) -> str:
    network = relation.network
    if options.directed is not None:
        reason = f"as directed={options.directed} specifies"
    elif network.two_mode:
        reason = "since it has two modes"
    elif relation.declares_direction:
        reason = "as the file declares"
    else:
        reason = f"since the ties are {'not ' if network.directed else ''}symmetric"
    return f"{'directed' if network.directed else 'undirected'}, {reason}"


def _format_omissions(omitted: list[str]) -> list[str]:
    return [f"Not read: {'; '.join(omitted)}."] if omitted else []


def set_provenance(G: nx.Graph, text: str) -> None:
    _RECORDS[G] = text, frozenset(G)


def get_provenance(G: nx.Graph) -> str:
    """Return the text, or "" if `G` did not come from `read` or has been relabelled in place."""
    if G not in _RECORDS:
        return getattr(G, "netlab_reading", "")  # A graph that was pickled in format 2 has it.
    text, original_actors = _RECORDS[G]
    is_relabelled = not (original_actors.issuperset(G) or original_actors.issubset(G))
    return "" if is_relabelled else text
