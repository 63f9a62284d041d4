"""Argument handling for functions that accept several relations."""

from collections.abc import Mapping, Sized
from typing import Any

from netlab.errors import NetlabError, format_list


def is_multirelational(G: Any, relations: Sized) -> bool:
    """Whether the result is keyed by relation. It is for any dict, even with one entry."""
    return isinstance(G, Mapping) or len(relations) > 1


def broadcast_to_relations(parameter_name: str, value: Any, names: list[Any]) -> list[Any]:
    """Return a value for each relation, from one value or a dict. Omitted relations get None."""
    if not isinstance(value, Mapping):
        return [value] * len(names)
    unknown_names = [name for name in value if name not in names]
    if unknown_names:
        raise NetlabError(
            f"`{parameter_name}` has the keys {format_list(unknown_names)}, which are not relations of "
            f"`G`. Choose from {format_list(names)}."
        )
    return [value.get(name) for name in names]
