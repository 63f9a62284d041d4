"""Dispatch a source to its format's parser, by suffix and leading tokens."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import ActorAttributes, parse_attribute_frame, parse_attribute_table
from netlab.io.errors import make_ambiguity_error, make_parse_error
from netlab.io.formats.adjacency_list import parse_adjacency_list
from netlab.io.formats.delimited import parse_delimited
from netlab.io.formats.dl import DL_SIGNATURE, parse_dl
from netlab.io.formats.gexf import parse_gexf
from netlab.io.formats.gml import parse_gml
from netlab.io.formats.graphml import parse_graphml
from netlab.io.formats.kliquefinder import parse_kliquefinder
from netlab.io.formats.matrix_market import BANNER_PATTERN, parse_matrix_market
from netlab.io.formats.node_link import parse_node_link
from netlab.io.formats.pajek import is_netlab_pajek, parse_pajek, parse_pajek_attribute
from netlab.io.formats.ucinet import read_ucinet
from netlab.io.formats.vna import parse_vna
from netlab.io.formats.xlsx import (
    ATTRIBUTE_SHEET_NAMES,
    list_unused_content,
    parse_sheet_relations,
    parse_xlsx,
    select_tie_sheets,
    validate_used_sheets,
)
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import ReadOptions
from netlab.io.source import (
    MARKUP_SUFFIXES,
    PAJEK_ATTRIBUTE_SUFFIXES,
    PAJEK_SUFFIXES,
    SUPPORTED_SUFFIXES,
    UCINET_BINARY_SUFFIXES,
    Source,
    decode_text,
    get_source_name,
    get_suffix,
    read_bytes,
    read_content,
    read_text,
    strip_gzip_suffix,
    warn_about_source,
)
from netlab.io.tabular.dataframe import DATAFRAME_NAME, parse_dataframe
from netlab.io.tabular.layout_detection import parse_table_relations
from netlab.io.tabular.table import Table, normalize_label

type DataSource = Source | pd.DataFrame

JSON_SIGNATURE = re.compile(r'\s*\{\s*"\w+"\s*:')
PANDAS_READERS = {
    ".dta": "read_stata",
    ".sav": "read_spss",
    ".xls": "read_excel",
    ".ods": "read_excel",
}


def read_source(
    path: DataSource, options: ReadOptions
) -> tuple[dict[str, ParsedRelation], list[Table]]:
    """Return the relations in `path`, and a workbook's attribute sheets."""
    if isinstance(path, pd.DataFrame):
        _reject_options(DATAFRAME_NAME, "a DataFrame", options, ["delimiter"])
        return parse_table_relations(parse_dataframe(path, options)), []
    name = get_source_name(path)
    suffix = get_suffix(path)
    _validate_suffix(name, suffix, options)
    if suffix == ".xlsx":
        _reject_options(name, "a workbook", options, ["delimiter"])
        return parse_sheet_relations(parse_xlsx(name, read_bytes(path), options))
    parsed = _read_markup(path, options) if suffix in MARKUP_SUFFIXES else _read_file(path, options)
    if isinstance(parsed, Table):
        return parse_table_relations(parsed), []
    first_relation = next(iter(parsed.values()))
    inapplicable = ["sender", "receiver"]
    if (
        first_relation.declares_direction
        or first_relation.structure == "matrix"
        or suffix in [*MARKUP_SUFFIXES, ".mtx", ".adjlist"]
    ):
        inapplicable.append("repeats")
    if suffix != ".adjlist":
        inapplicable.append("delimiter")
    _reject_options(name, first_relation.description, options, inapplicable)
    return parsed, []


def _reject_options(
    source_name: str, description: str, options: ReadOptions, inapplicable: list[str]
) -> None:
    provided = options.get_provided()
    if arguments := [f"{key}={provided[key]!r}" for key in inapplicable if key in provided]:
        message = (
            f"{' and '.join(arguments)} cannot be applied to {description}. "
            "Remove that from the call."
        )
        raise make_parse_error(source_name, None, message)


def _validate_suffix(name: str, suffix: str, options: ReadOptions) -> None:
    if suffix in UCINET_BINARY_SUFFIXES and suffix != Path(name).suffix.lower():
        message = "a UCINET dataset is two binary files. Decompress both first."
        raise make_parse_error(name, None, message)
    if suffix in PAJEK_ATTRIBUTE_SUFFIXES:
        message = f"a {suffix} file contains no ties. Pass it as attributes= with its network."
        raise make_parse_error(name, None, message)
    if suffix not in ["", *SUPPORTED_SUFFIXES] and options.delimiter is None:
        message = (
            f"netlab does not read {suffix} files. It reads {', '.join(SUPPORTED_SUFFIXES)}, "
            "also compressed as .gz, and any table in plain text if you pass delimiter=."
        )
        if suffix in PANDAS_READERS:
            message += f" Or load it with pandas: nl.read(pd.{PANDAS_READERS[suffix]}({name!r}))."
        raise make_parse_error(name, None, message)


def _read_markup(path: Source, options: ReadOptions) -> dict[str, ParsedRelation]:
    name = get_source_name(path)
    suffix = get_suffix(path)
    if suffix in (".gml", ".json"):
        parse_text = parse_gml if suffix == ".gml" else parse_node_link
        return parse_text(name, read_text(path, options.encoding), options)
    parse_content = parse_gexf if suffix == ".gexf" else parse_graphml
    return parse_content(name, read_bytes(path), options)


def _read_file(path: Source, options: ReadOptions) -> dict[str, ParsedRelation] | Table:
    """Return the relations of a network format, or else the cells of delimited text."""
    name = get_source_name(path)
    suffix = get_suffix(path)
    if suffix in UCINET_BINARY_SUFFIXES:
        if not isinstance(path, str | os.PathLike):
            message = "a UCINET dataset is two files, so pass its file name, not an open file."
            raise make_parse_error(name, None, message)
        return read_ucinet(Path(path))
    content = read_content(path)
    text = decode_text(name, content, options.encoding)
    if suffix == ".adjlist":
        return parse_adjacency_list(name, text, options)
    if not suffix and JSON_SIGNATURE.match(text):
        return parse_node_link(name, text, options)
    section_match = re.match(r"(?:\s*+%.*+\n)*+\s*+\*\s*(\w*)", text)
    first_section = section_match[1].lower() if section_match else ""
    if DL_SIGNATURE.match(text) or (suffix == ".dl" and re.match(r"(?i)\s*dl\b", text)):
        return parse_dl(name, text, options.repeats)
    if suffix == ".dl":
        message = f"a DL file must start with the keyword DL, got {text.lstrip()[:20]!r}."
        raise make_parse_error(name, 1, message)
    if suffix == ".mtx" or BANNER_PATTERN.match(text):
        return parse_matrix_market(name, text) or parse_delimited(name, text, options)
    if suffix == ".vna" or first_section in ("node", "tie"):
        return parse_vna(name, text, options)
    if suffix in PAJEK_SUFFIXES or first_section in ("vertices", "network"):
        return parse_pajek(name, text, is_netlab_pajek(content))
    if suffix == ".list":
        return parse_kliquefinder(name, text, options.repeats)
    return parse_delimited(name, text, options)


def read_attributes(
    source: DataSource | Table, actors: list[str], options: ReadOptions
) -> tuple[str, ActorAttributes]:
    """Return the name of `source` for messages, and its attributes by actor."""
    if isinstance(source, pd.DataFrame):
        return DATAFRAME_NAME, parse_attribute_frame(source, actors, options)
    attribute_options = options.select_attribute_options()
    if isinstance(source, Table):
        table = replace(source, options=attribute_options)
        return source.name, parse_attribute_table(table, actors)
    name = get_source_name(source)
    suffix = get_suffix(source)
    if suffix in PAJEK_ATTRIBUTE_SUFFIXES:  # These have no names: values are in vertex order.
        values = parse_pajek_attribute(name, read_text(source, options.encoding))
        if len(values) != len(actors):
            message = f"{len(actors)} values expected, {len(values)} found."
            raise make_parse_error(name, None, message)
        attribute_name = strip_gzip_suffix(name).stem
        return name, {
            actor: {} if value is None else {attribute_name: value}
            for actor, value in zip(actors, values, strict=True)
        }
    if suffix == ".xlsx":
        sheets = parse_xlsx(name, read_bytes(source), attribute_options)
        titles = [title for title in sheets if normalize_label(title) in ATTRIBUTE_SHEET_NAMES]
        titles = titles or list(select_tie_sheets(sheets))
        if len(titles) > 1:
            message = (
                f"any of the sheets {format_list(titles)} could contain the attributes. "
                "Rename one sheet to 'attributes'."
            )
            raise make_ambiguity_error(name, None, message)
        sheet = sheets[titles[0]]
        validate_used_sheets([sheet])
        omitted = list(list_unused_content(sheets, {titles[0]: sheet}))
        return read_attributes(replace(sheet, omitted=omitted), actors, options)
    parsed = _read_file(source, attribute_options)
    if isinstance(parsed, Table):
        return read_attributes(parsed, actors, options)
    if len(parsed) > 1:
        warn_about_source(f"{name} has several matrices. Only {next(iter(parsed))!r} is read.")
    network = next(iter(parsed.values())).network
    if network.declared_modes is None:
        message = "`attributes` must be a table of actors by attributes, got a one-mode network."
        raise make_parse_error(name, None, message)
    row_count = network.get_attribute("bipartite").count(0)
    matrix = network.ties[:row_count, row_count:].toarray()
    is_missing = network.missing_mask[:row_count, row_count:].toarray() > 0
    frame = pd.DataFrame(matrix, network.index[:row_count], network.index[row_count:])
    return name, parse_attribute_frame(frame.mask(is_missing).convert_dtypes(), actors, options)
