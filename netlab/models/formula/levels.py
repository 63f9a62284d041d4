"""Selection of a factor's levels by statnet's `levels`, `base` and `keep` arguments."""

from typing import Any

from netlab.errors import NetlabError, format_list
from netlab.models.formula.parser import as_tuple
from netlab.validation import validate_integer

UNSET: Any = object()  # The default of an argument for which NULL differs from omission.


def select_levels(named_levels: list[tuple[Any, Any]], levels: Any) -> list[tuple[Any, Any]]:
    """Select from (name, value) pairs as statnet does.

    `levels` is TRUE or NULL for all, names, 1-based indices, or negative indices to exclude.
    """
    if levels is True or levels is None:
        return named_levels
    names = [str(name) for name, _ in named_levels]
    selectors = as_tuple(levels)
    valid_indices = range(1, len(named_levels) + 1)
    if selectors and all(type(item) is int and -item in valid_indices for item in selectors):
        selectors = tuple(index for index in valid_indices if -index not in selectors)
    indices = [
        names.index(item) + 1 if isinstance(item, str) and item in names else item
        for item in selectors
    ]
    has_mixed_types = len(set(map(type, selectors))) > 1  # R would coerce the numbers to names.
    all_valid = all(type(index) is int and index in valid_indices for index in indices)
    if has_mixed_types or not indices or not all_valid:
        raise NetlabError(
            f"levels must be names from {format_list(names, 20)}, their 1-based indices, or "
            f"negative indices to exclude, got {levels!r}."
        )
    return [named_levels[index - 1] for index in indices]


def parse_level_indices(parameter: str, value: Any) -> tuple[int, ...]:
    """Parse statnet's older `base` or `keep` argument: 1-based indices, or 0 or NULL for none."""
    indices = () if value in (None, 0) else as_tuple(value)
    return tuple(validate_integer(parameter, index) for index in indices)


def convert_base_to_levels(base: Any) -> Any:
    """Return the `levels` argument that excludes the indices in `base`."""
    return tuple(-index for index in parse_level_indices("base", base)) or True


def convert_keep_to_levels(keep: Any) -> Any:
    """Return the `levels` argument that selects the indices in `keep`."""
    return True if keep is None else parse_level_indices("keep", keep)
