"""Reader for NetDraw's VNA format."""

import csv
import re

import pandas as pd

from netlab.errors import format_list
from netlab.io.attributes import parse_records
from netlab.io.errors import make_parse_error
from netlab.io.network_builder import ParsedRelation, build_from_edge_list
from netlab.io.options import ReadOptions
from netlab.io.tabular.column_roles import RELATION_COLUMN_NAMES
from netlab.io.tabular.table import Table, normalize_label
from netlab.io.tokenizer import Line, check_relation_count, split_lines
from netlab.limits import Quantity, check_limit

DATA_SECTIONS = ["nodedata", "tiedata"]
MAX_COLUMN_COUNT = 1_000


def parse_vna(source_name: str, text: str, options: ReadOptions) -> dict[str, ParsedRelation]:
    """Return a relation for each tie type and numeric column. A blank value means no tie."""
    sections: dict[str, list[Line]] = {}
    section_lines: list[Line] = []
    omitted = []
    for line in split_lines(source_name, text):
        if line.text.startswith("*"):
            keyword = re.sub(r"\W", "", line.text).lower()
            if keyword in sections and keyword in DATA_SECTIONS:
                raise line.make_error(f"duplicate section {line.text!r}. Merge the two sections.")
            if keyword not in DATA_SECTIONS:
                omitted.append(f"the section {line.text!r}")
            section_lines = sections.setdefault(keyword, [])
        else:
            section_lines.append(line)
            if not sections:
                omitted = ["the text before the first section"]
    table = Table(source_name, pd.DataFrame(), options=options)
    nodes = _parse_section(sections.get("nodedata", []), id_column_count=1)
    properties = _parse_section(sections.get("nodeproperties", []), id_column_count=1)
    ties = _parse_section(sections.get("tiedata", []), id_column_count=2)
    node_ids = nodes.iloc[:, 0]
    if not node_ids.is_unique:
        line_number = node_ids.duplicated().idxmax()
        message = f"actor {node_ids[line_number]!r} is listed twice. Keep one row for each actor."
        raise make_parse_error(source_name, line_number, message)
    attributes = dict(zip(node_ids, parse_records(table, nodes.iloc[:, 1:]), strict=True))
    endpoint_names = ties.iloc[:, :2].to_numpy().ravel()
    actors = list(dict.fromkeys([*attributes, *properties.iloc[:, 0], *endpoint_names]))
    if not actors:
        message = "there are no actors under *Node data or *Tie data."
        raise make_parse_error(source_name, None, message)
    actor_index = pd.Index(actors, dtype=object)
    senders = actor_index.get_indexer(ties.iloc[:, 0])
    receivers = actor_index.get_indexer(ties.iloc[:, 1])
    dyads = pd.DataFrame({"sender": senders, "receiver": receivers}, ties.index)
    table.validate_unique_columns(ties.columns, None)
    value_columns = {
        str(name): table.parse_values(column.replace("", "0"))
        for name, column in ties.iloc[:, 2:].items()
        if table.is_numeric_column(column)
    }
    node_data = [attributes.get(actor, {}) for actor in actors]
    tie_types = _find_tie_types(ties, list(value_columns))
    relation_count = tie_types.nunique() * max(len(value_columns), 1)
    check_relation_count(source_name, None, relation_count, len(actors))
    used_columns = [*value_columns, tie_types.name]
    if unused_columns := [name for name in ties.columns[2:] if name not in used_columns]:
        omitted.append(f"the tie data's {format_list(unused_columns)}")
    relations = {}
    for tie_type in tie_types.unique() if len(ties) else [""]:
        for column_name, values in (value_columns or {"": pd.Series(1.0, ties.index)}).items():
            rows = dyads.assign(value=values)[(tie_types == tie_type) & (values != 0)]
            network = build_from_edge_list(
                source_name, actors, rows, None, node_data, options.repeats
            )
            name = tie_type or column_name
            if len(value_columns) > 1:
                name = f"{tie_type} {column_name}".strip()
            relations[name] = ParsedRelation(network, "a NetDraw file", "list", omitted=omitted)
    return relations


def _find_tie_types(ties: pd.DataFrame, numeric_columns: list[str]) -> pd.Series:
    """Return the text column that is named as a relation column, or distinguishes a dyad's rows."""
    dyad_count = len(ties.iloc[:, :2].drop_duplicates())
    for index, name in enumerate(ties.columns[2:], 2):
        distinguishes_rows = len(ties.iloc[:, [0, 1, index]].drop_duplicates()) > dyad_count
        is_relation_column = normalize_label(name) in RELATION_COLUMN_NAMES
        if name not in numeric_columns and (is_relation_column or distinguishes_rows):
            return ties.iloc[:, index]
    return pd.Series("", ties.index)


def _parse_section(lines: list[Line], id_column_count: int) -> pd.DataFrame:
    delimiter = next((character for character in "\t," if lines and character in lines[0].text), "")

    def split_fields(line: Line) -> list[str]:
        """Empty fields are preserved if the delimiter is a comma or a tab."""
        if not delimiter or delimiter not in line.text:
            return line.split_tokens()
        reader = csv.reader([line.text], delimiter=delimiter, skipinitialspace=True)
        try:
            return [field.strip() for field in next(reader)]
        except csv.Error as error:
            raise line.make_error(f"{error}. Check the delimiters and quotation marks.") from None

    header = split_fields(lines[0]) if lines else ["id"] * id_column_count
    is_tie_section = id_column_count == 2
    if len(header) < id_column_count or (is_tie_section and lines and header[0].lower() != "from"):
        raise lines[0].make_error(
            f"the tie data must start with the columns from and to, got {lines[0].text!r}."
        )
    if len(header) > MAX_COLUMN_COUNT:
        raise lines[0].make_error(
            f"at most {MAX_COLUMN_COUNT:,} columns expected, {len(header):,} found. "
            "Put each row on a line of its own."
        )
    check_limit("read", Quantity.CELLS, len(lines) * len(header))
    rows = {line.number: split_fields(line) for line in lines[1:]}
    for line in lines[1:]:
        if not id_column_count <= len(rows[line.number]) <= len(header):
            raise line.make_error(
                f"{len(header)} fields expected, {len(rows[line.number])} found. "
                "Text with spaces needs quotation marks."
            )
    padded_rows = [fields + [""] * (len(header) - len(fields)) for fields in rows.values()]
    return pd.DataFrame(padded_rows, list(rows), header, dtype=object)
