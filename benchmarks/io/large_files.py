"""Time reading and writing a million ties.

The baseline is `pandas.read_csv` with `networkx.from_pandas_edgelist`, which validate nothing.
Times are CPU seconds of one run, after a warm-up on a small file has imported netlab's readers.
"""

import gc
import io
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl
from benchmarks.tables import print_header, print_row

OUT_DEGREE = 10


def print_cpu_time(label, function, expected_tie_count=None):
    gc.collect()
    start_time = time.process_time()
    result = function()
    print_row(label, f"{time.process_time() - start_time:.1f} s")
    assert expected_tie_count is None or result.number_of_edges() == expected_tie_count, label


def make_tables(tie_count):
    """Return one network in each file layout, keyed by file stem."""
    actor_count = tie_count // OUT_DEGREE
    rng = np.random.default_rng(1)
    names = np.array([f"p{index}" for index in range(actor_count)], dtype=object)
    # Offsets on a ring lattice include both neighbours and strictly increase, so no tie repeats.
    offsets = 1 + rng.integers(1, actor_count // OUT_DEGREE, (actor_count, OUT_DEGREE)).cumsum(
        axis=1
    )
    offsets[:, 0] = 1
    offsets[:, -1] = actor_count - 1
    alters = names[(np.arange(actor_count)[:, None] + offsets) % actor_count]
    edge_list = pd.DataFrame({"from": names.repeat(OUT_DEGREE), "to": alters.ravel()})
    survey = pd.DataFrame(
        {"Time": "2024-03-01 09:00", "You": names, "Class": rng.integers(9, size=actor_count)}
    )
    return {
        "edges": edge_list,
        "weighted": edge_list.assign(weight=rng.random(len(edge_list))),
        "roster": survey.assign(**{f"Friend {k + 1}": alters[:, k] for k in range(OUT_DEGREE)}),
        "delimited": survey.assign(Friends=list(map("; ".join, alters))),
        "log": edge_list.sample(frac=1, replace=True, random_state=1).assign(date="2024-03-01"),
    }


def time_file_operations(tie_count, directory):
    tables = make_tables(tie_count)
    for stem, table in tables.items():
        table.to_csv(directory / f"{stem}.csv", index=False)
    edge_list = tables["edges"]

    def make_reader(stem, **options):
        return lambda: nl.read(directory / f"{stem}.csv", **options)

    def make_baseline_reader(stem, weight_column=None):
        path = directory / f"{stem}.csv"
        return lambda: nx.from_pandas_edgelist(
            pd.read_csv(path), "from", "to", weight_column, nx.DiGraph
        )

    nl.save(nl.to_matrix(nl.read(io.StringIO("from,to\na,b"))), directory / "small.csv")
    print_header("Path", "Time")
    for label, reader in {
        "pandas and networkx, an edge list (checks nothing)": make_baseline_reader("edges"),
        "An edge list": make_reader("edges"),
        "A DataFrame": lambda: nl.read(edge_list),
        "pandas and networkx, with values that all differ": make_baseline_reader(
            "weighted", "weight"
        ),
        "An edge list with values that all differ": make_reader("weighted"),
        "A survey with ten columns of names, found by itself": make_reader("roster"),
        "A survey with names in one cell": make_reader(
            "delimited", sender="You", receiver="Friends", separator=";"
        ),
    }.items():
        print_cpu_time(label, reader, len(edge_list))
    print_cpu_time('A log, with `repeats="count"`', make_reader("log", repeats="count"))
    print_cpu_time("Memberships", make_reader("edges", layout="memberships"), len(edge_list))
    relations = {
        "one": nl.read(edge_list[::2], directed=True),
        "other": nl.read(edge_list[1::2], directed=True),
    }
    print_cpu_time(
        "Writing two relations to CSV, and reading them back",
        lambda: nl.write(relations, directory / "two.csv"),
    )
    print_cpu_time(
        "`save` of a table with a row for each tie, to CSV",
        lambda: nl.save(edge_list, directory / "saved.csv"),
    )


def main(tie_count=1_000_000):
    with tempfile.TemporaryDirectory() as directory:
        time_file_operations(int(tie_count), Path(directory))
