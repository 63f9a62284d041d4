"""Checksums of the cells that defined a checked answer, which reveal a later edit to them."""

import ast
import zlib
from contextlib import suppress
from symtable import symtable
from typing import Any

from netlab.course.checks.syntax import find_check_calls
from netlab.errors import get_notebook_shell

CHECKSUM_METADATA_KEY = "netlab_checked"


def compute_source_checksum(source: str) -> str:
    """Return the CRC-32 of `source`, ignoring whitespace, as eight hexadecimal digits."""
    return f"{zlib.crc32(''.join(source.split()).encode()):08x}"


def publish_answer_checksums() -> None:
    """Add an invisible output to the running cell, with checksums of the cells that set its answer."""
    shell = get_notebook_shell()
    if not shell:
        return
    history = shell.history_manager
    inputs = zip(history.input_hist_raw, history.input_hist_parsed, strict=False)
    *previous_inputs, (_, check_source) = inputs
    unresolved_names = _find_answer_names(check_source)
    checksums = []
    for raw_source, parsed_source in reversed(previous_inputs):
        if not unresolved_names:
            break
        if assigned_names := unresolved_names & _find_assigned_names(parsed_source):
            checksums.append(compute_source_checksum(raw_source))
            unresolved_names -= assigned_names
    if checksums:
        shell.display_pub.publish({}, metadata={CHECKSUM_METADATA_KEY: checksums})


def get_answer_checksums(check_cell: Any) -> set[str]:
    """Return the checksums that `publish_answer_checksums` stored in the outputs of `check_cell`."""
    return {
        checksum
        for output in check_cell.outputs
        for checksum in output.get("metadata", {}).get(CHECKSUM_METADATA_KEY, ())
    }


def _find_answer_names(source: str) -> set[str]:
    answers = [call.args[0] for call in find_check_calls(ast.parse(source)) if call.args]
    nodes = (node for answer in answers for node in ast.walk(answer))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _find_assigned_names(source: str) -> set[str]:
    with suppress(SyntaxError):
        symbols = symtable(source, "cell", "exec").get_symbols()
        return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    return set()
