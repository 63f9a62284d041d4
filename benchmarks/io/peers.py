"""Compare `read` with pandas and networkx on a large edge list."""

import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl
from benchmarks.tables import Comparison, format_counts
from benchmarks.timing import time_after_warmup

ACTOR_COUNT = 100_000
TIE_COUNT = 1_000_000


def read_with_pandas(path, weight_column):
    table = pd.read_csv(path, dtype={"from": str, "to": str})
    return nx.from_pandas_edgelist(table, "from", "to", weight_column, nx.DiGraph)


def compare_edge_list_readers():
    rng = np.random.default_rng(1)
    sources, targets = np.divmod(rng.choice(ACTOR_COUNT**2, TIE_COUNT, replace=False), ACTOR_COUNT)
    ties = pd.DataFrame({"from": sources, "to": targets}).map("a{}".format)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "ties.csv")
        for weight_column, table in [
            (None, ties),
            ("weight", ties.assign(weight=rng.integers(1, 9, TIE_COUNT))),
        ]:
            table.to_csv(path, index=False)
            expected, peer_seconds = time_after_warmup(
                lambda: len(read_with_pandas(path, weight_column).edges), repeat_count=1
            )
            actual, seconds = time_after_warmup(
                lambda: len(nl.read(path, directed=True).edges), repeat_count=1
            )
            task = f"Reading a million ties, {'with' if weight_column else 'without'} values"
            agreement = format_counts("ties", actual, expected)
            yield Comparison(task, "pandas, networkx", peer_seconds, seconds, agreement)
