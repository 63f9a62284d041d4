"""Calls of `nl.check` in a syntax tree."""

import ast
from collections.abc import Iterator


def find_check_calls(tree: ast.AST) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "nl.check":
            yield node


def get_check_arguments(call: ast.Call) -> dict[str | None, ast.expr]:
    """Return the arguments after `answer` by parameter name, including a positional `expected`."""
    arguments = {keyword.arg: keyword.value for keyword in call.keywords}
    if len(call.args) > 1:
        arguments["expected"] = call.args[1]
    return arguments
