import json
from pathlib import Path

import networkx as nx
import numpy as np
from graphs import relabel_and_shuffle, relabel_groups

import netlab as nl

KARATE = nl.datasets.karate()


def test_mcl_matches_reference_program():
    networks = {
        "karate": KARATE,
        "valued karate": nl.datasets.karate(valued=True),
        "kapferer": nl.datasets.kapferer(),
        "les miserables": nx.les_miserables_graph(),
        "coleman": nl.symmetrize(nl.datasets.coleman("spring")),
    }
    stored_labels = json.loads((Path(__file__).parent / "mcl_clusters.json").read_text())[
        "clusters"
    ]
    for name, G in networks.items():
        for inflation, labels in stored_labels[name].items():
            expected = dict(zip(G, labels.split(), strict=True))
            assert nl.agreement(G, nl.mcl(G, float(inflation)), expected) == 1, (name, inflation)


def test_mcl_assigns_equidistant_actor_to_first_attractor():
    assert nl.mcl(nx.path_graph(5)) == [{0, 1, 2}, {3, 4}]


def test_mcl_is_invariant_to_relabeling():
    H, rename = relabel_and_shuffle(KARATE)
    assert nl.mcl(H) == relabel_groups(nl.mcl(KARATE), rename)


def test_mcl_handles_underflowing_weights():
    points = np.random.default_rng(0).random((60, 2)) * 60
    result = nl.mcl(np.exp(-((points[:, None] - points) ** 2).sum(axis=2)))
    assert sum(result.sizes) == 60
