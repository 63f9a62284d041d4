"""The join of user-supplied values to actors by name, which rejects possible row numbers."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import AmbiguousInputError, NetlabError, format_list
from netlab.network.actor_ids import find_id_variants
from netlab.network.core import Actor, is_boolean

type ValuesByActor = Mapping[Any, Any] | pd.Series

NO_ROW = -1
INDEX_ATTRIBUTE = "netlab_index"
# Keys that include more than this fraction of the integers from 0 resemble a table's row numbers.
DENSE_FRACTION = 0.5


def join_by_actor(name: str, values: ValuesByActor, actors: Sequence[Actor]) -> list[Any]:
    """Return each actor's value, or None. `name` is the parameter, for error messages."""
    items = [value for _, value in values.items()]
    return [None if row == NO_ROW else items[row] for row in find_actor_rows(name, values, actors)]


def find_actor_rows(
    name: str,
    values: ValuesByActor | pd.DataFrame,
    actors: Sequence[Actor],
    *,
    match_text: bool = False,
) -> list[int]:
    """Return each actor's row in `values`, or `NO_ROW`. Keys that are not actors are ignored.

    Raises NetlabError for duplicate keys, for keys that match no actor, may be row numbers or
    misspell an actor. With `match_text`, the number 7 and the text "7" match each other.
    """
    if not isinstance(values, Mapping) and values.index.has_duplicates:
        duplicates = values.index[values.index.duplicated()].unique()
        raise NetlabError(
            f"{name!r} lists {format_list(duplicates)} more than once. Keep one row for each actor."
        )
    keys = list(values if isinstance(values, Mapping) else values.index)
    row_by_key = {key: row for row, key in enumerate(keys)}
    rows = [row_by_key.get(actor, NO_ROW) for actor in actors]
    if match_text:
        matched_rows = set(rows)
        row_by_text = {
            _format_key(key): row for row, key in enumerate(keys) if row not in matched_rows
        }
        rows = [
            row_by_text.get(_format_key(actor), NO_ROW) if row == NO_ROW else row
            for actor, row in zip(actors, rows, strict=True)
        ]
    if not keys or not rows:
        return rows
    if max(rows) == NO_ROW:
        raise make_no_match_error(name, keys, actors)
    if _may_be_row_numbers(values, actors):
        raise AmbiguousInputError(
            f"The keys of {name!r} ({format_list(keys, 3)}) may be row numbers, and not the ids "
            f"of the actors ({format_list(actors, 3)}). Index the table by its id column first, "
            "as in table.set_index('id'). If the keys are ids, give the index a name, as in "
            "pd.Series(values).rename_axis('actor')."
        )
    if NO_ROW in rows:
        _reject_misspelled_keys(name, keys, actors, rows)
    return rows


def make_no_match_error(name: str, keys: Collection[Any], actors: Sequence[Actor]) -> NetlabError:
    """Build the error for an argument in which no key is an actor."""
    return NetlabError(
        f"{name!r} has no value for any actor: it names {format_list(keys, 3)}, but the actors are "
        f"{format_list(actors, 3)}. Names must match exactly: the number 1 is not the text '1'. "
        "Index a table by its id column first, as in table.set_index('id')."
    )


def mark_actor_index[Table: (pd.Series, pd.DataFrame)](table: Table) -> Table:
    """Record that a result's index holds actors, so that it joins to a subgraph or supergraph."""
    table.attrs[INDEX_ATTRIBUTE] = "actors"
    return table


def has_actor_index(table: pd.Series | pd.DataFrame) -> bool:
    """Whether `table` is one of netlab's results, and has not been through `reset_index`."""
    is_result = INDEX_ATTRIBUTE in table.attrs or "ties" in table.attrs
    return is_result and not isinstance(table.index, pd.RangeIndex)


def reject_mask(name: str, members: Collection[Any], actors: Sequence[Actor]) -> None:
    """Raise if a collection of actors is a mask, whose False and True equal the actors 0 and 1."""
    has_booleans = any(map(is_boolean, members)) and not any(map(is_boolean, actors))
    # With more than two actors, one 0 or 1 for each cannot be a list of distinct actors.
    is_indicator = len(members) == len(actors) > 2 and all(
        isinstance(member, Real) and member in (0, 1) for member in members
    )
    if has_booleans or is_indicator:
        raise NetlabError(
            f"{name!r} must list actors, got a mask: {format_list(members, 3)}. Select the actors "
            "first, as in table.loc[mask, 'id'].tolist() or mask[mask].index."
        )


def _reject_misspelled_keys(
    name: str, keys: list[Any], actors: Sequence[Actor], rows: list[int]
) -> None:
    """Raise if an actor has no value only because its key is spelled differently."""
    matched_rows = set(rows)
    unmatched_keys = [key for row, key in enumerate(keys) if row not in matched_rows]
    unmatched_actors = [actor for actor, row in zip(actors, rows, strict=True) if row == NO_ROW]
    if unmatched_keys and (variants := find_id_variants(unmatched_actors, unmatched_keys)):
        key, actor = next(iter(variants.items()))
        raise NetlabError(
            f"{name!r} has the key {key!r} where the network has the actor {actor!r}. Spell the "
            "ids identically: read the id column as text, with dtype=str, or rename the keys."
        )


def _may_be_row_numbers(values: ValuesByActor | pd.DataFrame, actors: Sequence[Actor]) -> bool:
    """Whether the keys could be the default index of a table, after filtering or sorting."""
    if isinstance(values, Mapping):
        return _is_enumeration(set(values), actors)
    index = values.index
    if index.name is not None or index.dtype != np.int64 or index.min() < 0:
        return False
    keys = set(index)
    ids = _parse_ids(actors)
    if keys == ids or (0 in ids and keys > ids):
        return False
    if not (keys < ids or keys > ids):
        return True
    if has_actor_index(values) or ids == set(range(len(actors))):
        return False
    fits_table_of_actors = max(keys) < len(actors)
    fits_larger_table = keys > ids and len(keys) > DENSE_FRACTION * max(keys)
    fits_ids_from_one = len({key + 1 for key in keys} & ids) >= len(keys & ids)
    return fits_table_of_actors or fits_larger_table or fits_ids_from_one


def _is_enumeration(keys: set[Any], actors: Sequence[Actor]) -> bool:
    """Whether a dict's keys count from 0, as after `to_dict` or `enumerate`, and the ids do not."""
    row_numbers = set(range(len(actors)))
    return (
        0 in keys
        and keys <= row_numbers
        and len(keys) > DENSE_FRACTION * len(actors)
        and not keys <= _parse_ids(actors)
    )


def _parse_ids(actors: Sequence[Actor]) -> set[Any]:
    """Return `actors`, with decimal-string ids converted to int."""
    texts = map(_format_key, actors)
    return {
        int(text) if text.isdecimal() else actor for actor, text in zip(actors, texts, strict=True)
    }


def _format_key(key: Any) -> str:
    """Format a key as a file would hold it. pandas converts integers to floats beside a blank."""
    return str(int(key) if isinstance(key, float) and key.is_integer() else key).strip()
