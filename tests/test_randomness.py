"""Seeded calls that draw from igraph's generator, alone and on concurrent threads."""

import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.randomness import seed_igraph

BARRIER_TIMEOUT = 120
GRAPH = nx.gnm_random_graph(150, 600, seed=1)


def draw_edges():
    return igraph.Graph.Erdos_Renyi(20, m=30).get_edgelist()


def compute_partition(repeat, seed):
    return {"labels": str(nl.leiden(GRAPH, starts=20, seed=seed).labels.tolist())}


def compute_layout(repeat, seed):
    return pd.DataFrame(nl.plot.layout(GRAPH, "spring", seed=seed))


@pytest.fixture
def frequent_thread_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("frequent_thread_switches")
@pytest.mark.parametrize("function", [compute_partition, compute_layout])
def test_sweep_gives_same_table_on_one_thread_and_on_four(function):
    expected = nl.sweep(function, {"repeat": range(12)}, jobs=1, seed=1)
    actual = nl.sweep(function, {"repeat": range(12)}, jobs=4, seed=1)
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


def test_overlapping_scopes_draw_from_their_own_generators():
    barrier = threading.Barrier(2, timeout=BARRIER_TIMEOUT)

    def draw_in_scope(seed):
        with seed_igraph(seed):
            barrier.wait()
            edges = draw_edges()
            barrier.wait()
            return edges

    expected = []
    for seed in (1, 2):
        igraph.set_random_number_generator(
            random.Random(int(np.random.default_rng(seed).integers(2**63)))
        )
        expected.append(draw_edges())
    igraph.set_random_number_generator(random)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(draw_in_scope, 2)
        assert [draw_in_scope(1), future.result()] == expected


def test_unseeded_draw_in_another_thread_does_not_advance_seeded_generator():
    with seed_igraph(1):
        expected = draw_edges()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(nl.leiden, GRAPH, starts=1, seed=2).result()
        with seed_igraph(1):
            pool.submit(draw_edges).result()
            assert draw_edges() == expected


def test_scope_restores_pythons_generator_without_advancing_it():
    random.seed(1)
    expected = draw_edges()
    random.seed(1)
    with seed_igraph(2):
        draw_edges()
    assert draw_edges() == expected
