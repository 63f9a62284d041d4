"""Loading of the CSV files in `data/` as graphs."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import networkx as nx
import pandas as pd

from netlab.validation import validate_choice


def load_table(name: str, **filters: Any) -> pd.DataFrame:
    """Read a bundled table, and select the rows that have each `filters` value in that column."""
    with (files("netlab.data") / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file)
    for column, value in filters.items():
        validate_choice(column, value, table[column].unique().tolist())
        table = table[table[column] == value].drop(columns=column)
    return table


def load_actors(name: str, **filters: Any) -> Iterable[tuple[Any, dict[str, Any]]]:
    return index_actors(load_table(f"{name}_actors", **filters))


def index_actors(table: pd.DataFrame) -> Iterable[tuple[Any, dict[str, Any]]]:
    """Return each `id` in `table` with its attributes. An empty cell gives no attribute."""
    rows = table.set_index("id").to_dict("index")
    return [
        (actor, {str(key): value for key, value in row.items() if pd.notna(value)})
        for actor, row in rows.items()
    ]


def build_dataset_graph(
    graph_class: type[nx.Graph],
    credit: str,
    nodes: Iterable[Any],
    ties: pd.DataFrame,
    valued: bool = False,
) -> Any:
    G = graph_class(credit=credit)
    G.add_nodes_from(nodes)
    for sender, receiver, *value in ties.itertuples(index=False):
        G.add_edge(sender, receiver, **({"weight": value[0]} if valued else {}))
    return G
