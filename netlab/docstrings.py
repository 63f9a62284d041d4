"""Completion of the docstrings and signatures that `help` shows for public functions."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from netlab.limits import LIMITS

# Default descriptions. A function's own description of a parameter takes precedence.
COMMON_PARAMETER_DOCS = {
    "G": "The network: a networkx graph, a square DataFrame or a square array.",
    "groups": "An attribute's name, a mapping or Series from actor to group, or a list of sets.",
    "weight": "The attribute that holds the ties' values, or None to count any tie as 1.",
    "seed": "An integer or a numpy Generator, which makes the result reproducible.",
    "temper": "Whether to power-transform skewed tie values, so that a few ties do not dominate.",
    "min_size": "The minimum number of actors in a set.",
    "formula": "Terms joined by +, such as \"edges + nodematch('group')\". See `help(nl.ergm)`.",
    "covariates": "The formula's variables other than attributes: a dict of networks, or values by actor.",
    "max_steps": "The maximum iterations per chain. By default the chains run until convergence.",
    "ax": "The matplotlib axes to draw on. By default a new figure is created.",
    "title": "The title of the figure.",
    "pos": "A layout's name, or the actors' coordinates as a dict or a table.",
}
UNUSED_SEED_DOC = "This method is deterministic, so the seed has no effect."
SECTION_PATTERN = re.compile(r"(?:Parameters\n-+\n(.*?)\n\n)?(Returns\n-+\n.*?\n\n)", re.S)


def public[F: Callable](function: F) -> F:
    """Decorator: add common parameters and limits to the docstring, and hide the annotations."""
    signature = inspect.signature(function)
    unannotated_parameters = [
        parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()
    ]
    short_signature = signature.replace(
        parameters=unannotated_parameters, return_annotation=signature.empty
    )
    function.__signature__ = short_signature  # type: ignore[attr-defined]
    if function.__doc__ is not None:  # Python's -OO drops docstrings.
        function.__doc__ = _complete_docstring(
            inspect.cleandoc(function.__doc__), function, list(short_signature.parameters)
        )
    return function


def _complete_docstring(
    docstring: str, function: Callable[..., Any], parameter_names: list[str]
) -> str:
    if not (match := SECTION_PATTERN.search(docstring)):
        raise TypeError(f"The docstring of {function.__name__} has no Returns section.")
    descriptions = {
        name: f"\n    {description}" for name, description in COMMON_PARAMETER_DOCS.items()
    }
    if "validate_unused_seed" in function.__code__.co_names:
        descriptions["seed"] = f"\n    {UNUSED_SEED_DOC}"
    descriptions |= dict(re.findall(r"^(\w+)((?:\n    .*)+)", match[1] or "", re.M))
    if undocumented_names := [name for name in parameter_names if name not in descriptions]:
        raise TypeError(
            f"The docstring of {function.__name__} does not describe {undocumented_names}."
        )
    limits = [
        f"At most {limit.maximum:,.0f} {limit.unit}."
        for (subject, _), limit in LIMITS.items()
        if subject == function.__name__
    ]
    sections = [
        _format_section("Parameters", [name + descriptions[name] for name in parameter_names]),
        match[2],
        _format_section("Notes", limits),
    ]
    return docstring[: match.start()] + "".join(sections) + docstring[match.end() :]


def _format_section(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, "-" * len(heading), *lines, "\n"]) if lines else ""
