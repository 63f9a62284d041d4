"""Rewriting of `nl.check` calls, so that students cannot read the expected values."""

import ast

from netlab.course.checks.key_encoding import SECRET_PARAMETERS, encode_key
from netlab.course.checks.syntax import find_check_calls, get_check_arguments
from netlab.course.workbook.redaction import ANY_REGION, transform_outside_regions
from netlab.errors import NetlabError

CHECK_COMMENT = "# Run this cell to check your answer."


def encode_checks(source: str) -> str:
    """Encode the expected values of the checks in `source` that are outside delimited regions."""
    if "nl.check(" not in ANY_REGION.sub("", source):
        return source
    return transform_outside_regions(source, _replace_secrets_with_keys)


def _replace_secrets_with_keys(source: str) -> str:
    tree = ast.parse(source)
    for call in find_check_calls(tree):
        arguments = get_check_arguments(call)
        if "cases" in arguments:
            arguments["expected"] = _extract_case_results(arguments["cases"], source)
        secret_arguments = {}
        for name in SECRET_PARAMETERS:
            if name not in arguments:
                continue
            try:
                secret_arguments[name] = ast.literal_eval(arguments[name])
            except ValueError:
                raise NetlabError(
                    f"`{name}` of a check must be a literal, got {ast.unparse(arguments[name])}. "
                    f"Write its value in this cell: {source}"
                ) from None
        call.args = call.args[:1]
        call.keywords = [
            keyword for keyword in call.keywords if keyword.arg not in SECRET_PARAMETERS
        ]
        call.keywords.append(ast.keyword("key", ast.Constant(encode_key(secret_arguments))))
    return f"{CHECK_COMMENT}\n{ast.unparse(tree)}"


def _extract_case_results(cases: ast.expr, source: str) -> ast.expr:
    """Reduce each pair in `cases` to its arguments, in place, and return the list of results."""
    pairs = [getattr(case, "elts", []) for case in getattr(cases, "elts", [])]
    if not isinstance(cases, ast.List) or {len(pair) for pair in pairs} != {2}:
        raise NetlabError(
            "`cases` of a check must be a list literal of (arguments, result) pairs, got "
            f"{ast.unparse(cases)}. Write the list in this cell: {source}"
        )
    cases.elts = [arguments for arguments, _ in pairs]
    return ast.List([result for _, result in pairs], ast.Load())
