"""The formula parser. It reads Python's syntax tree of the text, and never evaluates the text."""

import ast
import math
import operator
import re
import reprlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit

EXAMPLE_FORMULA = "edges + nodematch('group')"
CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}
FUNCTIONS = {"log": math.log, "exp": math.exp, "sqrt": math.sqrt}
OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
}  # fmt: skip
STRING_LITERAL_PATTERN = r"""('[^']*'|"[^"]*")"""


class TermCall(NamedTuple):
    """One parsed term, such as `gwesp(0.5, fixed=TRUE)`.

    The single argument of `offset` is the tuple of its inner terms, as from `parse_formula`.
    """

    name: str
    arguments: tuple[Any, ...] = ()
    keywords: tuple[tuple[str, Any], ...] = ()


def parse_formula(formula: str) -> list[tuple[TermCall, ...]]:
    """Return the terms in order. An interaction has several calls; `a*b` is `a + b + a:b`, as in R."""
    if not isinstance(formula, str):
        raise NetlabError(
            f'formula must be a string, such as "{EXAMPLE_FORMULA}", got {reprlib.repr(formula)}.'
        )
    check_limit(Operation.FORMULA, Quantity.CHARACTERS, len(formula))
    text = re.sub(STRING_LITERAL_PATTERN + r"|(?:\s|#.*)+", lambda match: match[1] or " ", formula)
    text = re.sub(r"^\s*[\w.]*\s*~", "", text).strip()
    # Python's ** binds tighter than *, as R's colon does.
    text = re.sub(STRING_LITERAL_PATTERN + "|:", lambda match: match[1] or "**", text)
    try:
        return _parse_terms(ast.parse(text, mode="eval").body)
    except NetlabError:
        raise
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise NetlabError(
            f"Cannot parse formula={formula!r}. Join terms with +, and quote attribute names, as in "
            f'"{EXAMPLE_FORMULA}".'
        ) from None


def as_tuple(argument: Any) -> tuple[Any, ...]:
    """Treat a scalar argument as a vector of length 1, as R does."""
    return argument if isinstance(argument, tuple) else (argument,)


def _parse_terms(node: ast.expr) -> list[tuple[TermCall, ...]]:
    match node:
        case ast.Name(id=name):
            return [(TermCall(name),)]
        case ast.Call(func=ast.Name(id="offset"), args=[inner], keywords=[]):
            return [(TermCall("offset", (tuple(_parse_terms(inner)),)),)]
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords):
            options = tuple(
                (str(keyword.arg), _parse_argument(keyword.value)) for keyword in keywords
            )
            return [(TermCall(name, tuple(map(_parse_argument, arguments)), options),)]
        case ast.BinOp(op=ast.Add()):
            return _parse_terms(node.left) + _parse_terms(node.right)
        case ast.BinOp(op=ast.Pow() | ast.Mult()):
            left_terms = _parse_terms(node.left)
            right_terms = _parse_terms(node.right)
            check_limit(Operation.INTERACTION, Quantity.TERMS, len(left_terms) * len(right_terms))
            interactions = [left + right for right in right_terms for left in left_terms]
            if isinstance(node.op, ast.Pow):
                return interactions
            return left_terms + right_terms + interactions
    raise NetlabError(
        f"formula contains {ast.unparse(node)!r}, which is not a term. Join terms with +, as in "
        f'"{EXAMPLE_FORMULA}".'
    )


def _parse_argument(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return value
        case ast.Name(id=name) | ast.UnaryOp(op=ast.Invert(), operand=ast.Name(id=name)):
            return CONSTANTS.get(name, name)  # statnet also writes an attribute as ~name.
        case ast.UnaryOp(op=ast.USub(), operand=operand) if not _is_range(operand):
            return _negate_argument(node, _parse_argument(operand))
        case ast.Call(func=ast.Name(id="c"), args=items, keywords=[]) | ast.List(elts=items):
            vector = tuple(value for item in items for value in as_tuple(_parse_argument(item)))
            check_limit(Operation.RANGE, Quantity.NUMBERS, len(vector))
            return vector
        case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name in FUNCTIONS:
            return _evaluate_arithmetic(node, FUNCTIONS[name], _parse_argument(inner))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            operands = map(_parse_argument, (left, right))
            return _evaluate_arithmetic(node, OPERATORS[type(op)], *operands)
        case ast.BinOp(ast.Constant(value=int(first)), ast.Pow(), ast.Constant(value=int(last))):
            # A longer integer cannot be formatted in the limit's message.
            check_limit(Operation.RANGE, Quantity.NUMBERS, min(abs(last - first) + 1, sys.maxsize))
            step = 1 if first <= last else -1
            return tuple(range(first, last + step, step))
    raise _make_argument_error(node)


def _is_range(node: ast.expr) -> bool:
    """R reads -1:2 as (-1):2, which Python's syntax tree cannot distinguish from -(1:2)."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)


def _negate_argument(node: ast.expr, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_negate_argument(node, item) for item in value)
    return _evaluate_arithmetic(node, operator.neg, value)


def _evaluate_arithmetic(node: ast.expr, function: Callable[..., float], *operands: Any) -> float:
    if not all(type(operand) in (int, float) for operand in operands):
        raise _make_argument_error(node)
    try:
        return function(*operands)
    except ValueError, ArithmeticError:
        raise _make_argument_error(node) from None


def _make_argument_error(node: ast.expr) -> NetlabError:
    source_text = ast.unparse(node).replace(" ** ", ":")
    return NetlabError(
        f"A term's argument in formula must be a number or a quoted name, got {source_text!r}."
    )
