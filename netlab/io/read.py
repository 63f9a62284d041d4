"""`read` and `read_relations`: load networks from a file or a DataFrame."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from netlab.docstrings import public
from netlab.errors import get_notebook_shell
from netlab.io.errors import ReadError
from netlab.io.format_detection import DataSource
from netlab.io.formats.delimited import parse_delimited
from netlab.io.formats.dl import DL_SIGNATURE
from netlab.io.formats.xlsx import parse_xlsx, select_tie_sheets
from netlab.io.grouping import get_local_names
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import Column, ReadOptions, Receivers, RenameOption, ValueOption, format_call
from netlab.io.pipeline import load_relations
from netlab.io.provenance import format_provenance, format_summary, set_provenance
from netlab.io.source import DELIMITED_SUFFIXES, get_source_name, get_suffix, read_bytes, read_text
from netlab.io.tabular.column_roles import locate_header
from netlab.io.tabular.dataframe import parse_dataframe
from netlab.io.tabular.table import Table
from netlab.network.convert import build_graph
from netlab.network.unknown_pairs import record_unknown_pairs


class ParseResult(NamedTuple):
    """A relation's graph, and its parse metadata."""

    graph: nx.Graph
    relation: ParsedRelation


@public
def read(
    path: DataSource,
    *,
    relation: Any = None,
    attributes: DataSource | list[DataSource] | None = None,
    directed: bool | None = None,
    layout: str | None = None,
    sender: Column | None = None,
    receiver: Receivers | None = None,
    separator: str | bool | None = None,
    value: ValueOption | None = None,
    header: bool | None = None,
    missing: Iterable[Any] | Mapping[Column, Any] | None = None,
    repeats: str | None = None,
    rename: RenameOption | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    within: Column | bool | None = None,
) -> nx.Graph:
    r"""Read a network from a table (CSV, Excel, a DataFrame) or from another program's file.

    It supports UCINET, Pajek, NetDraw, KliqueFinder, GraphML, GML, GEXF and Matrix Market. If a file
    is ambiguous, the error shows the call for each interpretation. In a notebook, it prints what it
    read; `nl.describe` has the details. Names from a file are strings, so `007` is not `7`.

    Parameters
    ----------
    path
        A file name, an open file, or a DataFrame, whose names keep their types.
    relation
        The name of the relation to read, if there are several. False pools the rows of all.
    attributes
        A file or DataFrame with a row for each actor, or a list of them. They are joined by name,
        and give an edge list its isolates and its order of actors.
    directed
        True or False. Unless the file declares it, a symmetric network is undirected.
    layout
        "edgelist", "dyads", "matrix", "two-mode", "roster" or "memberships".
    sender
        The column of senders (respondents): its name, or its index from 0.
    receiver
        The column of receivers, if each row is a tie. A list of columns, if each row is a
        respondent; the other columns are then attributes. A dict of such lists gives several
        relations.
    separator
        The separator between several names in one cell, such as ";". False disables splitting.
    value
        The column of the ties' values, or False for none. A dict gives answers their values, as
        {"Never": 0, "Daily": 5}; {"talks": {"Never": 0, "Daily": 5}} also selects the column.
    header
        Whether the first row contains column names.
    missing
        A list of the missing-value codes among nominations and tie values, such as [99, "absent"].
        [] declares that there are none. A dict, such as {"age": [99]}, gives each column's codes.
    repeats
        How to aggregate duplicate rows of a pair: "count", "sum", "mean", "max", "first" or "last".
        The last two also select among a respondent's rows. By default duplicates count once.
    rename
        A dict from old names to new names, or a function of the name. It also applies to
        the attributes' names. A name that becomes "" is dropped.
    encoding
        The text's encoding, if it is not UTF-8, UTF-16 or Windows Western.
    delimiter
        The character between the cells of a text file, if it is not detected correctly.
    within
        The column of classes, villages or egos, if each is a separate network. Actors are named
        as "7a/12", and the column becomes an attribute and the default `within` of other
        functions. False declares that it is one network.

    Returns
    -------
    Graph
        A networkx Graph or DiGraph.

    Examples
    --------
    >>> from io import StringIO
    >>> list(nl.read(StringIO("from,to\nAna,Ben\nBen,Cleo")).edges)
    [('Ana', 'Ben'), ('Ben', 'Cleo')]

    >>> survey = pd.DataFrame({"You": ["Ana", "Ben", "Cleo"], "Friends": ["Ben; Cleo", "ana", None]})
    >>> G = nl.read(survey, sender="You", receiver="Friends", separator=";", rename={"ana": "Ana"})
    >>> list(G.edges)
    [('Ana', 'Ben'), ('Ana', 'Cleo'), ('Ben', 'Ana')]

    References
    ----------
    The formats are in docs/files.md. See lesson 21.
    """
    options = ReadOptions(
        relation, layout, sender, receiver, separator, value, header, missing, repeats, rename,
        directed, encoding, delimiter, within,
    )  # fmt: skip
    (graph,) = _read_graphs("read", path, attributes, options).values()
    return graph


@public
def read_relations(
    path: DataSource,
    *,
    attributes: DataSource | list[DataSource] | None = None,
    directed: bool | None = None,
    layout: str | None = None,
    sender: Column | None = None,
    receiver: Receivers | None = None,
    separator: str | bool | None = None,
    value: ValueOption | None = None,
    header: bool | None = None,
    missing: Iterable[Any] | Mapping[Column, Any] | None = None,
    repeats: str | None = None,
    rename: RenameOption | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    within: Column | bool | None = None,
) -> dict[str, nx.Graph]:
    r"""Read every relation in a file, by name. `help(nl.read)` describes each option.

    Parameters
    ----------
    path
        A file name, an open file, or a DataFrame.
    attributes
        A file or DataFrame with a row for each actor, or a list of them.
    directed
        True or False, for all the relations.
    layout
        "edgelist", "dyads", "matrix", "two-mode", "roster" or "memberships".
    sender
        The column of senders.
    receiver
        The columns of receivers, or a dict of them by relation.
    separator
        The separator between several names in one cell.
    value
        The column of the ties' values, or False for none.
    header
        Whether the first row contains column names.
    missing
        A list of missing-value codes, or a dict of them by column.
    repeats
        How to aggregate duplicate rows of a pair.
    rename
        A dict from old names to new names, or a function.
    encoding
        The text's encoding.
    delimiter
        The character between the cells of a text file.
    within
        The column of classes, villages or egos, if each is a separate network.

    Returns
    -------
    dict
        A networkx graph for each relation's name.

    Examples
    --------
    >>> from io import StringIO
    >>> list(nl.read_relations(StringIO("from,to,relation\nAna,Ben,likes\nBen,Ana,helps")))
    ['likes', 'helps']

    References
    ----------
    The formats are in docs/files.md. See lesson 21.
    """
    options = ReadOptions(
        None, layout, sender, receiver, separator, value, header, missing, repeats, rename,
        directed, encoding, delimiter, within,
    )  # fmt: skip
    return _read_graphs("read_relations", path, attributes, options)


def _read_graphs(
    function_name: str, path: DataSource, attributes: Any, options: ReadOptions
) -> dict[str, nx.Graph]:
    """Return the graphs by name. On a `ReadError`, append a runnable call for each suggestion."""
    try:
        relations = load_relations(path, attributes, options, function_name == "read")
    except ReadError as error:
        source = _ArgumentRepr(path, "table" if isinstance(path, pd.DataFrame) else "file")
        attribute_option = {}
        if attributes is not None:
            attribute_option["attributes"] = _ArgumentRepr(attributes, "attributes")
        lines = [str(error)]
        for suggestion in error.choices:
            call = format_call(
                "read" if "relation" in suggestion.options else function_name,
                repr(source),
                options.merge_suggestion(suggestion) | attribute_option,
            )
            lines.append(f"{suggestion.meaning}:\n    {call}")
        error.args = ("\n".join(lines),)
        raise error.with_traceback(None) from None
    if get_notebook_shell() is not None:
        print(format_summary(relations, options))
    return {name: _to_graph(relation, options) for name, relation in relations.items()}


class _ArgumentRepr(NamedTuple):
    """An argument in a suggested call: paths as literals, and anything else as `placeholder`."""

    value: Any
    placeholder: str

    def __repr__(self) -> str:
        items = self.value if isinstance(self.value, list) else [self.value]
        if not all(isinstance(item, str | os.PathLike) for item in items):
            return self.placeholder
        paths = list(map(str, items))
        return repr(paths if isinstance(self.value, list) else paths[0])


def parse_relations(
    path: DataSource, attributes: Any, options: ReadOptions, single_relation: bool
) -> dict[str, ParseResult]:
    """Return each relation's graph and parse metadata, for the upload explorer."""
    relations = load_relations(path, attributes, options, single_relation)
    return {
        name: ParseResult(_to_graph(relation, options), relation)
        for name, relation in relations.items()
    }


def read_preview(path: DataSource, options: ReadOptions) -> Table | str:
    """Return a table starting at its header row, or the raw text of a non-tabular format."""
    if isinstance(path, pd.DataFrame):
        return parse_dataframe(path, options)
    name = get_source_name(path)
    suffix = get_suffix(path)
    if suffix == ".xlsx":
        sheets = select_tie_sheets(parse_xlsx(name, read_bytes(path), options))
        return locate_header(sheets.get(str(options.relation), next(iter(sheets.values()))))
    text = read_text(path, options.encoding)
    is_table = suffix in ["", *DELIMITED_SUFFIXES] and not DL_SIGNATURE.match(text)
    if not (is_table or options.delimiter):
        return text
    return locate_header(parse_delimited(name, text, options))


def _to_graph(relation: ParsedRelation, options: ReadOptions) -> nx.Graph:
    graph = build_graph(relation.network)
    if relation.nonrespondent_indices:
        record_unknown_pairs(graph, relation.network, relation.nonrespondent_indices)
    set_provenance(graph, format_provenance(relation, options))
    actors = {}
    if relation.graph and options.group_column is not None:  # It may have qualified the names.
        actors = {name: actor for actor, name in get_local_names(relation.network).items()}
    for i, j, data in relation.graph.edges(data=True) if relation.graph else ():
        edge = tuple(actors.get(name, name) for name in map(options.apply_rename, (i, j)))
        if data.keys() - {"weight"} and graph.has_edge(*edge):
            graph.edges[edge].update({key: value for key, value in data.items() if key != "weight"})
    return graph
