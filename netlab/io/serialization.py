"""The intermediate representations that the format writers share."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netlab.io.escaping import escape_formula
from netlab.io.network_builder import to_entries
from netlab.io.validation import NO_ANSWER_PATTERN, NOBODY_PATTERN
from netlab.network.convert import downcast_to_integers
from netlab.network.core import Network


class OutputRelation(NamedTuple):
    """A relation to write. All in one file share their actors and attributes.

    `name` is "" for a network that was not passed in a dict.
    """

    name: str
    network: Network
    tie_attributes: dict[tuple[str, str], dict[str, Any]]


def to_output_entries(network: Network, both_directions: bool = False) -> pd.DataFrame:
    """Return the matrix entries with integral values as int, and None for NaN.

    An undirected tie is listed once, unless `both_directions` is set.
    """
    entries = to_entries(network)
    if not network.directed and not both_directions:
        entries = entries[entries["i"] <= entries["j"]]
    is_observed = entries["value"].notna().to_numpy()
    values = np.full(len(is_observed), None, dtype=object)
    values[is_observed] = downcast_to_integers(entries["value"].to_numpy()[is_observed]).tolist()
    return entries.reset_index(drop=True).assign(value=pd.Series(values, dtype=object))


def to_edge_list(relations: list[OutputRelation]) -> pd.DataFrame:
    """Return one table for all `relations`, with Gephi's column names."""
    actors = relations[0].network.actors
    names = np.array(list(map(escape_formula, actors)), dtype=object)
    needs_row = np.ones(len(actors), bool)
    all_entries = [to_output_entries(relation.network) for relation in relations]
    is_valued = any((entries["value"] != 1).any() for entries in all_entries)
    frames = []
    for (name, network, _), entries in zip(relations, all_entries, strict=True):
        endpoints = {"source": names[entries["i"]], "target": names[entries["j"]]}
        frame = pd.DataFrame(endpoints, dtype=object)
        if is_valued:
            frame = frame.assign(weight=entries["value"])
        if name and not len(frame):  # An empty relation needs a row to record its name.
            frame = frame.reindex([0]).assign(source=names[0])
        frame["type"] = "Directed" if network.directed else "Undirected"
        frames.append(frame.assign(relation=escape_formula(name)) if name else frame)
        needs_row[entries["i"]] = False
        needs_row[entries["j"]] = False
    # A row without a target declares an isolate, or an actor whose name resembles a missing code.
    needs_row |= [
        name == "NA" or bool(NOBODY_PATTERN.fullmatch(name) or NO_ANSWER_PATTERN.fullmatch(name))
        for name in map(str, actors)
    ]
    direction = "Directed" if relations[0].network.directed else "Undirected"
    actor_rows = pd.DataFrame({"source": names[needs_row], "type": direction}, dtype=object)
    return pd.concat([*frames, actor_rows] if len(actor_rows) else frames)


def rank_actors_by_mode(relations: list[OutputRelation]) -> tuple[np.ndarray, int]:
    """Return each actor's index when sorted by mode, and the first mode's size (0 if one-mode)."""
    modes = relations[0].network.declared_modes
    for _, network, _ in relations:
        senders, receivers = (network.ties + network.missing_mask).nonzero()
        if modes is None or network.directed or (modes[senders] == modes[receivers]).any():
            return np.arange(len(network)), 0
    assert modes is not None
    return modes.argsort(kind="stable").argsort(), int((modes == 0).sum())
