"""`actor_table`: attributes and results in one table, joined by name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.core import make_actor_index
from netlab.network.join import find_actor_rows
from netlab.network.validation import GraphLike, as_unrestricted_network
from netlab.results.groups import Cover, Partition


@public
def actor_table(G: GraphLike, **columns: Any) -> pd.DataFrame:
    """Build a table with a row for each actor: its attributes and any results, joined by name.

    The number 7 matches the actor "7", and vice versa. An actor who is absent from a result gets a
    missing value, and names outside the network are ignored. An index that may hold row numbers
    raises an error: use `table.set_index("id")` first.

    Parameters
    ----------
    columns
        What to add, each under its keyword: a Partition, a Series or a dict. A DataFrame or a Cover
        adds all its columns, with the keyword as a prefix for numbered or duplicate column names.
        An attribute with the same name as a keyword is kept, with the suffix `_attribute`.

    Returns
    -------
    DataFrame
        The actors in the network's order. `nl.save` writes it to a file.

    Examples
    --------
    >>> G = nx.path_graph(["7", "8", "9"])
    >>> nl.actor_table(G, age={9: 15, 8: 14, 7: 16}, degree=dict(G.degree))
           age  degree
    actor
    7       16       1
    8       14       2
    9       15       1

    References
    ----------
    See lesson 21.
    """
    network = as_unrestricted_network(G, "actor_table")
    table = {
        f"{name}_attribute" if name in columns else name: pd.Series(network.get_attribute(name))
        for name in network.attribute_names
    }
    for keyword, argument in columns.items():
        values = _as_indexed_table(keyword, argument)
        # A dict's keys were written by the user, so they are checked less strictly than an index.
        join_source = argument if isinstance(argument, Mapping) else values
        rows = find_actor_rows(keyword, join_source, network.actors, match_text=True)
        joined_values = values.reset_index(drop=True).reindex(rows)
        joined_values = joined_values.reset_index(drop=True)
        if isinstance(joined_values, pd.Series):
            table[keyword] = joined_values
            continue
        for name, column in joined_values.items():
            is_name_available = (
                isinstance(name, str)
                and name not in table
                and name not in columns.keys() - {keyword}
            )
            table[name if is_name_available else f"{keyword}_{name}"] = column
    return pd.DataFrame(table, range(len(network))).set_axis(network.index.rename("actor"))


def _as_indexed_table(keyword: str, argument: Any) -> pd.Series | pd.DataFrame:
    if isinstance(argument, Partition):
        return argument.labels
    if isinstance(argument, Cover):
        return argument.membership
    if isinstance(argument, pd.Series | pd.DataFrame):
        return argument
    if isinstance(argument, Mapping):
        return pd.Series(list(argument.values()), make_actor_index(argument))
    if (
        isinstance(argument, list)
        and argument
        and all(isinstance(group, set | frozenset) for group in argument)
    ):
        members = [(actor, label) for label, group in enumerate(argument) for actor in group]
        index = make_actor_index(actor for actor, _ in members).rename("actor")
        return pd.Series([label for _, label in members], index)
    raise NetlabError(
        f"`{keyword}` must be indexed by actor (a Partition, a Series, a dict or a DataFrame), got "
        f"{type(argument).__name__}. For a list in actor order, use dict(zip(G, values))."
    )
