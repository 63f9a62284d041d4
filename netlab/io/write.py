"""`write`: save a network to a file, verified by a round trip."""

import io
import os
import unicodedata
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netlab.atomic_write import write_output_file
from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.io.formats.delimited import serialize_delimited
from netlab.io.formats.dl import serialize_dl
from netlab.io.formats.graphml import serialize_graphml
from netlab.io.formats.pajek import serialize_pajek
from netlab.io.formats.xlsx import serialize_xlsx
from netlab.io.multigraph import check_parallel_ties, get_shared_attributes, split_relations
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions, as_list, as_name
from netlab.io.pipeline import load_relations
from netlab.io.serialization import OutputRelation
from netlab.network.actor_ids import validate_id_spelling
from netlab.network.core import WITHIN_ATTRIBUTE, Network, is_missing_dyad_attribute
from netlab.network.validation import GraphLike, as_unrestricted_network
from netlab.network.within import declare_groups
from netlab.validation import validate_choice, validate_type

SERIALIZERS: dict[str, Callable[[list[OutputRelation]], bytes]] = {
    ".csv": partial(serialize_delimited, delimiter=","),
    ".tsv": partial(serialize_delimited, delimiter="\t"),
    ".xlsx": serialize_xlsx,
    ".dl": serialize_dl,
    ".net": partial(serialize_pajek, is_project=False),
    ".paj": partial(serialize_pajek, is_project=True),
    ".graphml": serialize_graphml,
}
RELATIVE_TOLERANCE = 1e-14  # Excel keeps 15 significant digits.
# The valid values of `without`, and the formats that preserve each.
FORMATS_BY_FEATURE = {
    "attributes": ".xlsx or .graphml",
    "groups": ".xlsx or .graphml",
    "tie attributes": ".graphml",
    "unknown pairs": ".csv, .xlsx or .dl",
    "direction": "any other format",
    "parallel ties": "a dict with a network for each relation",
}


@public
def write(
    G: GraphLike | Mapping[Any, GraphLike],
    path: str | os.PathLike[str],
    *,
    without: Collection[str] = (),
) -> None:
    """Save a network, or several relations among the same actors, in one file. Names become text.

    The file is read back before it replaces an existing file. If something would be lost,
    nothing is written, and the error says what. A write-protected file is not replaced, nor is a
    workbook that has other sheets.

    Parameters
    ----------
    G
        The network, or a dict of networks by the relations' names. A multigraph whose keys name
        relations, such as "friend" and "foe", is written as those relations.
    path
        The file name. It ends in .csv, .tsv, .xlsx, .dl, .net, .paj or .graphml.
    without
        Features to drop: any of "attributes", "tie attributes", "unknown pairs", "direction",
        "groups" (the graph's default for `within`) and "parallel ties", whose values are then
        summed.

    Returns
    -------
    None

    Examples
    --------
    >>> import tempfile
    >>> relations = {name: nl.datasets.florentine(name) for name in ("marriage", "business")}
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     nl.write(relations, f"{directory}/florence.xlsx")
    ...     nl.read(f"{directory}/florence.xlsx", relation="business").nodes["Medici"]["wealth"]
    103

    References
    ----------
    The formats are in docs/files.md. See lesson 21.
    """
    validate_type("path (the second argument)", path, str | os.PathLike, "a file name")
    suffix = Path(path).suffix.lower()
    validate_choice("The file's suffix", suffix, SERIALIZERS)
    without = as_list(without)
    for feature in without:
        validate_choice("without", str(feature), FORMATS_BY_FEATURE)
    relations = _prepare_relations(G if "parallel ties" in without else split_relations(G), without)
    try:
        content = SERIALIZERS[suffix](
            list(map(_remove_group_declaration, relations)) if "groups" in without else relations
        )
    except UnicodeEncodeError as error:
        raise NetlabError(
            f"G has text with the invalid character {error.object[error.start]!r}, so nothing was "
            "written. Read its source again with the right encoding=."
        ) from None
    lost_features = [
        feature
        for feature in _verify_round_trip(relations, content, suffix)
        if feature not in without
    ]
    if lost_features:
        alternatives = "; ".join(f"{name}: {FORMATS_BY_FEATURE[name]}" for name in lost_features)
        raise NetlabError(
            f"A {suffix} file cannot store this network's {' or '.join(lost_features)}, so nothing "
            f"was written. Use another format ({alternatives}), or accept the loss with "
            f"without={[*without, *lost_features]!r}."
        )
    if suffix == ".xlsx":
        from netlab.io.excel import check_no_sheet_is_lost  # openpyxl is slow to import.

        check_no_sheet_is_lost(path, content)
    write_output_file(path, content)


def _prepare_relations(G: Any, without: Collection[str]) -> list[OutputRelation]:
    """Return the relations with string names, one actor order and the union of their attributes."""
    graphs = {"": G}
    if isinstance(G, Mapping):
        graphs = {_normalize_name(name): graph for name, graph in G.items()}
        if not G or "" in graphs or len(graphs) < len(G):
            raise NetlabError(
                "A dict `G` must have at least one network, and unique non-empty names as its keys, "
                f"got {format_list(G) or 'no keys'}."
            )
    if "parallel ties" not in without:
        for graph in graphs.values():
            check_parallel_ties(graph)
    networks = [
        _normalize_network(as_unrestricted_network(graph, "write"), without)
        for graph in graphs.values()
    ]
    actors = networks[0].actors
    node_data: list[dict[str, Any]] = [{} for _ in actors]
    relations = []
    for (name, graph), network in zip(graphs.items(), networks, strict=True):
        if unshared_actors := sorted(map(str, set(actors) ^ set(network.actors))):
            validate_id_spelling(
                {"the first relation": actors, f"relation {name!r}": network.actors}
            )
            raise NetlabError(
                f"The relations in `G` must have the same actors, but {format_list(unshared_actors)} "
                "are not in all of them. Add them with G.add_nodes_from, or write a file for each "
                "relation."
            )
        network = network.extract_subnetwork([network.actor_indices[actor] for actor in actors])
        for actor, merged, data in zip(actors, node_data, network.node_data, strict=True):
            conflicts = [
                key
                for key, value in data.items()
                if merged.setdefault(key, value) is not value and merged[key] != value
            ]
            if conflicts:
                has_groups = not _get_group_attributes(network).isdisjoint(conflicts)
                features = ["attributes", "groups"] if has_groups else ["attributes"]
                raise NetlabError(
                    f"Actor {actor!r} has a different {format_list(conflicts)} in relation {name!r}, "
                    "but a file stores one value for each actor. Rename the attribute in each "
                    f"relation, or pass without={features!r}."
                )
        tie_attributes = {} if "tie attributes" in without else _get_tie_attributes(graph)
        relations.append(
            OutputRelation(name, replace(network, node_data=node_data), tie_attributes)
        )
    return relations


def _normalize_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name))


def _normalize_network(network: Network, without: Collection[str]) -> Network:
    """Convert actor names to strings, and attributes to built-in types."""
    names = pd.Index(list(map(_normalize_name, network.actors)), dtype=object)
    if not len(names):
        raise NetlabError("`G` has no actors, so nothing was written.")
    if names.has_duplicates:
        raise NetlabError(
            f"Two actors in `G` are both written as {format_list(names[names.duplicated()])}. "
            "Rename one with nx.relabel_nodes."
        )
    node_data = list(map(_normalize_attributes, network.node_data))
    if "attributes" in without:
        retained_names = set() if "groups" in without else _get_group_attributes(network)
        if network.declared_modes is not None:
            retained_names.add("bipartite")
        node_data = [
            {name: value for name, value in data.items() if name in retained_names}
            for data in node_data
        ]
    return replace(network, actors=tuple(names), node_data=node_data)


def _get_group_attributes(network: Network) -> set[str]:
    """Return the node attributes that declare and hold the groups, if `network` has any."""
    attribute = network.within_attribute
    return set() if attribute is None else {WITHIN_ATTRIBUTE, attribute}


def _remove_group_declaration(relation: OutputRelation) -> OutputRelation:
    return relation._replace(network=declare_groups(relation.network, None))


def _normalize_attributes(data: Mapping[str, Any]) -> dict[str, Any]:
    """Convert numpy scalars to built-in types, and drop missing values and internal attributes."""
    values = {
        str(name): value.item() if isinstance(value, np.generic) else value
        for name, value in data.items()
    }
    return {
        name: value
        for name, value in values.items()
        if not is_missing_dyad_attribute(name) and pd.isna(value) is not True
    }


def _get_tie_attributes(G: GraphLike) -> dict[tuple[str, str], dict[str, Any]]:
    edges = G.edges(data=True) if isinstance(G, nx.Graph) else ()
    dyads = dict.fromkeys((i, j) for i, j, data in edges if len(data) > ("weight" in data))
    return {
        (_normalize_name(i), _normalize_name(j)): _normalize_attributes(
            get_shared_attributes(G, i, j)
        )
        for i, j in dyads
    }


def _verify_round_trip(relations: list[OutputRelation], content: bytes, suffix: str) -> list[str]:
    """Parse `content`. Raise if a name or a tie value changed, and return the features lost."""
    source = io.BytesIO(content)
    source.name = f"network{suffix}"  # The reader selects the format by the name.
    try:
        with warnings.catch_warnings(action="ignore"):
            options = ReadOptions(encoding="utf-8", missing=[], separator=False)
            parsed_relations = load_relations(source, None, options, single_relation=False)
    except NetlabError as error:
        raise NetlabError(
            f"The names or values in `G` cannot be read back from a {suffix} file, so nothing was "
            f"written. Try .graphml. ({error})"
        ) from None
    names = [relation.name for relation in relations]
    if len(parsed_relations) != len(names) or (names != [""] and names != list(parsed_relations)):
        raise NetlabError(
            f"A {suffix} file would change the relations' names {format_list(names)}, so nothing "
            "was written. Rename them, or try .graphml."
        )
    lost_features = set()
    for relation, parsed in zip(relations, parsed_relations.values(), strict=True):
        lost_features.update(_find_lost_features(relation, parsed, suffix))
    return [feature for feature in FORMATS_BY_FEATURE if feature in lost_features]


def _find_lost_features(relation: OutputRelation, parsed: ParsedRelation, suffix: str) -> list[str]:
    expected = relation.network
    actual = parsed.network
    if changed_names := [name for name in expected.actors if name not in actual.actor_indices]:
        raise NetlabError(
            f"A {suffix} file would change the names {format_list(changed_names)}, so nothing was "
            "written. Rename them, or try .graphml."
        )
    order = [actual.actor_indices[name] for name in expected.actors]
    errors = abs(actual.ties[order][:, order] - expected.ties)
    if (
        len(actual) != len(expected)
        or (errors - RELATIVE_TOLERANCE * abs(expected.ties) > 0).nnz
        or not np.allclose(actual.loops[order], expected.loops, RELATIVE_TOLERANCE, 0)
    ):
        raise NetlabError(
            f"A {suffix} file would change some ties of `G`, so nothing was written. Try .graphml."
        )
    edges = parsed.graph.edges if parsed.graph else {}
    lost_attributes = {
        name
        for index, data in zip(order, expected.node_data, strict=True)
        for name, value in data.items()
        if not _is_close(actual.node_data[index].get(name), value)
    }
    group_attributes = _get_group_attributes(expected)
    is_preserved = {
        # A declaration of one network is no loss: without it, a model can only ask again.
        "attributes": lost_attributes <= {*group_attributes, WITHIN_ATTRIBUTE},
        # Like names, the groups' labels need only be equal as text: Excel's "1" is read as 1.
        "groups": all(
            as_name(actual.node_data[index].get(name)) == as_name(data[name])
            for index, data in zip(order, expected.node_data, strict=True)
            for name in group_attributes & data.keys()
        ),
        "tie attributes": all(
            _contains_attributes(edges.get(dyad, {}), data)
            for dyad, data in relation.tie_attributes.items()
        ),
        "unknown pairs": actual.missing_mask.nnz == expected.missing_mask.nnz,
        "direction": actual.directed == expected.directed,
    }
    return [feature for feature in is_preserved if not is_preserved[feature]]


def _contains_attributes(actual: Mapping[str, Any], expected: Mapping[str, Any]) -> bool:
    return all(_is_close(actual.get(name), value) for name, value in expected.items())


def _is_close(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return bool(np.isclose(actual, expected, RELATIVE_TOLERANCE, 0))
    return (actual == expected) is True
