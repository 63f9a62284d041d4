"""The cases for which benchmarks/positions/freeze_r.py stores R's answers in positions/r_numbers.json."""

import networkx as nx
import numpy as np

import netlab as nl
from netlab import datasets

STRUCTURAL = ("null", "complete")
REGULAR = ("null", "complete", "regular")


def to_loopless_matrix(G, weight="weight"):
    matrix = nl.to_matrix(G, weight=weight).to_numpy(float, copy=True)
    np.fill_diagonal(matrix, 0)
    return matrix


def load_matrices():
    return {
        "knoke": to_loopless_matrix(datasets.knoke()),
        "money": to_loopless_matrix(datasets.knoke("money")),
        "tree": to_loopless_matrix(datasets.wasserman_faust()),
        "baker": to_loopless_matrix(datasets.baker_journals()),
        "binary baker": to_loopless_matrix(datasets.baker_journals(), None),
        "sampson": to_loopless_matrix(datasets.sampson(valued=True)),
        "binary sampson": to_loopless_matrix(datasets.sampson()),
        "florentine": to_loopless_matrix(datasets.florentine()),
        "karate": to_loopless_matrix(datasets.karate()),
        "kapferer": to_loopless_matrix(datasets.kapferer()),
        "coleman": to_loopless_matrix(datasets.coleman("spring")),
        "les miserables": to_loopless_matrix(nx.les_miserables_graph()),
    }


PROFILES = [["knoke"], ["sampson"], ["florentine"], ["knoke", "money"]]
REGE = [["tree"], ["baker"], ["sampson"], ["florentine"], ["knoke", "money"]]
BLOCKMODELS = [
    ("binary baker", 3, REGULAR),
    ("binary baker", 5, STRUCTURAL),
    ("binary baker", 4, ("null", "row-regular", "column-regular")),
    ("binary sampson", 4, STRUCTURAL),
    ("binary sampson", 4, ("null", "regular")),
    ("karate", 4, STRUCTURAL),
    ("karate", 6, STRUCTURAL),
    ("kapferer", 3, STRUCTURAL),
    ("kapferer", 6, STRUCTURAL),
    ("coleman", 3, STRUCTURAL),
    ("coleman", 6, STRUCTURAL),
    ("coleman", 4, REGULAR),
    ("baker", 5, "squares"),
    ("sampson", 4, "squares"),
    ("kapferer", 5, "squares"),
    ("coleman", 6, "squares"),
    ("les miserables", 6, "squares"),
]


def fit_case(matrix, k, blocks, **options):
    if blocks == "squares":
        return nl.fit_blockmodel(matrix, k, criterion="squares", **options)
    return nl.fit_blockmodel(matrix, k, blocks, **options)
