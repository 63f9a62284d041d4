"""Reader and writer for networks in Excel workbooks."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netlab.errors import format_list
from netlab.io.errors import ReadError
from netlab.io.escaping import escape_formula
from netlab.io.network_builder import ParsedRelation
from netlab.io.options import OptionSuggestion, ReadOptions
from netlab.io.serialization import OutputRelation, to_edge_list
from netlab.io.source import warn_about_source
from netlab.io.tabular.column_roles import find_endpoint_columns, locate_header
from netlab.io.tabular.layout_detection import parse_table_relations
from netlab.io.tabular.parsing import build_table, make_empty_error
from netlab.io.tabular.table import Table, normalize_label

if TYPE_CHECKING:
    from netlab.io.formats.xlsx_cells import Sheet

ATTRIBUTE_SHEET_NAMES = ["attributes", "actors", "nodes", "vertices", "elements"]
# The sheet of ties in a workbook of NodeXL and of Kumu, by its sheet of actors.
TIE_SHEET_NAMES = {"vertices": "edges", "elements": "connections"}
NOTE_SHEET_KEYWORDS = {
    "notes", "note", "readme", "read", "codebook", "about", "info", "instructions", "legend",
}  # fmt: skip
OUTPUT_ID_COLUMN_NAMES = ["id", "name", "actor", "node id", "netlab id"]  # In order of preference.


@dataclass(frozen=True, eq=False, kw_only=True)
class SheetTable(Table):
    """A table with the worksheet that it comes from."""

    sheet: Sheet


def parse_xlsx(source_name: str, content: bytes, options: ReadOptions) -> dict[str, SheetTable]:
    """Return the cells of each non-empty sheet, by title."""
    from netlab.io.formats.xlsx_cells import read_sheets  # openpyxl is slow to import.

    tables = {}
    for sheet in read_sheets(source_name, content):
        name = f"{source_name}, sheet {sheet.title}"
        table = build_table(name, sheet.codes, sheet.unique_cells, sheet.row_numbers, options)
        table_fields = {field.name: getattr(table, field.name) for field in fields(table)}
        tables[sheet.title] = SheetTable(**table_fields, sheet=sheet)
    if not tables:
        raise make_empty_error(source_name)
    return tables


def validate_used_sheets(tables: Iterable[SheetTable]) -> list[str]:
    """Raise for a formula without a value. Warn about hidden cells, and return those warnings."""
    messages = []
    for table in tables:
        sheet = table.sheet
        if sheet.uncomputed_cells:
            raise table.make_parse_error(
                None,
                f"the formulas in {format_list(sheet.uncomputed_cells)} have no stored value. Open "
                "the workbook in Excel or LibreOffice and save it, which computes them.",
            )
        hidden_labels: dict[str, Collection[Any]] = {
            "row": sheet.hidden_rows,
            "column": sheet.hidden_columns,
        }
        hidden_parts = [
            f"{noun}{'s' * (len(labels) > 1)} {format_list(labels)}"
            for noun, labels in hidden_labels.items()
            if labels
        ]
        if sheet.is_hidden and str(table.options.relation) != sheet.title:
            hidden_parts = ["all cells"]
        if hidden_parts:
            messages.append(
                f"{table.name} has hidden cells, which are read like the others: "
                f"{' and '.join(hidden_parts)}. To leave them out, delete them in Excel."
            )
    for message in messages:
        warn_about_source(message)
    return messages


def parse_sheet_relations(
    sheets: dict[str, SheetTable],
) -> tuple[dict[str, ParsedRelation], list[Table]]:
    """Return the relations in the tie sheets, and the attribute sheets."""
    candidates = select_tie_sheets(sheets)
    tie_sheets = _filter_sheets_by_options(candidates)
    used_sheets = tie_sheets | {
        title: table
        for title, table in sheets.items()
        if normalize_label(title) in ATTRIBUTE_SHEET_NAMES and title not in candidates
    }
    notes = validate_used_sheets(used_sheets.values())
    omitted = list(list_unused_content(sheets, used_sheets))
    relations: dict[str, ParsedRelation] = {}
    for title, table in tie_sheets.items():
        try:
            parsed = parse_table_relations(table)
        except ReadError as error:
            error.choices += [
                OptionSuggestion(f"To read only the sheet {name!r}", {"relation": name})
                for name in tie_sheets
                if name != title
            ]
            raise
        for name, relation in parsed.items():
            full_name = f"{title} {name}" if len(parsed) > 1 else title
            relations[full_name if len(candidates) > 1 else name or title] = replace(
                relation, notes=[*relation.notes, *notes], omitted=[*relation.omitted, *omitted]
            )
    return relations, [table for title, table in used_sheets.items() if title not in tie_sheets]


def list_unused_content(
    sheets: dict[str, SheetTable], used_sheets: dict[str, SheetTable]
) -> Iterator[str]:
    for title, table in sheets.items():
        if title not in used_sheets:
            yield f"the {'hidden ' * table.sheet.is_hidden}sheet {title!r}"
        elif addresses := table.sheet.outlying_cells:
            yield f"the distant cells {format_list(addresses)} of sheet {title!r}"


def _filter_sheets_by_options(sheets: dict[str, SheetTable]) -> dict[str, SheetTable]:
    """Keep the sheets that match `relation=` and `sender=`. An option that none matches is ignored."""
    options = next(iter(sheets.values())).options
    requested = f"{options.relation} "
    matches = {title: sheets[title] for title in sheets if requested.startswith(f"{title} ")}
    sheets = matches or sheets
    if not isinstance(options.sender, str):
        return sheets
    matches = {
        title: table
        for title, table in sheets.items()
        if normalize_label(options.sender) in map(normalize_label, locate_header(table).header_row)
    }
    return matches or sheets


def select_tie_sheets(sheets: dict[str, SheetTable]) -> dict[str, SheetTable]:
    """Exclude hidden sheets and those of attributes or notes, unless no other would remain."""
    titles = {normalize_label(title): title for title in sheets}
    for actor_label, tie_label in TIE_SHEET_NAMES.items():
        if {actor_label, tie_label} <= set(titles):  # The other sheets hold results, or loops.
            return {titles[tie_label]: sheets[titles[tie_label]]}
    candidates = {
        title: table
        for title, table in sheets.items()
        if normalize_label(title) not in ATTRIBUTE_SHEET_NAMES
    }
    candidates = candidates or sheets
    selected = {title: table for title, table in candidates.items() if _is_tie_sheet(title, table)}
    return selected or candidates


def _is_tie_sheet(title: str, table: SheetTable) -> bool:
    if str(table.options.relation) == title:
        return True
    if table.sheet.is_hidden:
        return False
    has_note_title = not NOTE_SHEET_KEYWORDS.isdisjoint(normalize_label(title).split())
    header = table.header_row
    return len(header) > 1 and (not has_note_title or bool(find_endpoint_columns(header)))


def serialize_xlsx(relations: list[OutputRelation]) -> bytes:
    from netlab.io.excel import render_workbook  # openpyxl is slow to import.

    sheets = {"ties": to_edge_list(relations)}
    network = relations[0].network
    attributes = pd.DataFrame([dict(data) for data in network.node_data], dtype=object)
    id_column = next(name for name in OUTPUT_ID_COLUMN_NAMES if name not in attributes)
    attributes.insert(0, id_column, list(network.actors))
    if attributes.shape[1] > 1:
        # `DataFrame.map` would convert integers with a missing value to floats, and round them.
        cells = np.frompyfunc(escape_formula, 1, 1)(attributes.to_numpy())
        columns = attributes.columns.map(escape_formula)
        sheets["attributes"] = pd.DataFrame(cells, columns=columns, dtype=object)
    return render_workbook(sheets)
