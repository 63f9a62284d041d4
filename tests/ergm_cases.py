"""ERGMs of shipped data, whose R results benchmarks/models/freeze_ergm.py stores, and ERGM test helpers."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np

import netlab as nl
from netlab.models.formula.term_builder import build_terms
from netlab.network.validation import as_network

PARTNER_TYPES = ["OTP", "ITP", "OSP", "ISP", "RTP"]
COMMON_TERMS = (
    "twopath + transitiveties + cyclicalties + absdiff('x', pow=2) + absdiff('x', 1/2) + triangles"
    " + nodemain(~x) + match('g') + offset(edges)"
)


def make_shared_partner_formula(type_argument=""):
    return (
        f"esp(0:2{type_argument}) + dsp(c(0, 2:3){type_argument}) + nsp(0:1{type_argument})"
        f" + dgwesp(0.5, fixed=TRUE{type_argument})"
        f" + gwdsp(0.7, TRUE{type_argument}) + gwnsp(log(2), fixed=TRUE{type_argument})"
    )


STATISTICS = {
    "sampson": f"{COMMON_TERMS} + idegree(0:3) + odegree(3:4) + m2star + ttriad + ctriad + mutual('g')"
    " + mutual('g', diff=TRUE) + mutual(by='g', levels=-1) + "
    + " + ".join(make_shared_partner_formula(f", type='{name}'") for name in PARTNER_TYPES),
    "kapferer": f"{COMMON_TERMS} + degree(0:5) + concurrent + {make_shared_partner_formula()}",
}

HOMOPHILY = "mutual + nodematch('group')"
CLOSURE = "gwesp(0.5, fixed=TRUE)"
# The network, the indices of the nonrespondents, the formula, and further arguments.
FITS = {
    "unknown rows": ("sampson", [1, 6, 12], f"edges + {HOMOPHILY} + {CLOSURE}", {}),
    "unknown, undirected": (
        "florentine", [2, 7], "edges + nodecov('wealth') + gwesp(0.25, fixed=TRUE)", {}
    ),
    "cap": ("sampson", [], f"edges + {HOMOPHILY}", {"constraints": "bd(maxout=4)"}),
    "odegrees": ("sampson", [], HOMOPHILY, {"constraints": "odegrees"}),
    "idegrees": ("sampson", [], HOMOPHILY, {"constraints": "idegrees"}),
    "degrees": ("sampson", [], f"{HOMOPHILY} + {CLOSURE}", {"constraints": "degrees"}),
    "edges": ("florentine", [], "nodecov('wealth') + triangle", {"constraints": "edges"}),
    "offset": ("sampson", [], "edges + offset(mutual) + nodematch('group')", {"offset_coef": 1.0}),
    "empty categories": ("sampson", [], "edges + mutual + nodemix('group', levels2=c(2, 3, 11))", {}),
}  # fmt: skip


def load_network(name, nonrespondent_indices=()):
    """Load a dataset, with the attributes from `make_covariates` and some ties unknown."""
    G = getattr(nl.datasets, name)()
    for attribute, values in make_covariates(G).items():
        nx.set_node_attributes(G, values, attribute)
    return mask_nonrespondents(G, nonrespondent_indices)


def make_covariates(G):
    """Actor i, from 1, has x = i² mod 7, and g = (b, a, c)[i mod 3]."""
    numbered_actors = list(enumerate(G, start=1))
    return {
        "x": {actor: i * i % 7 for i, actor in numbered_actors},
        "g": {actor: "bac"[i % 3] for i, actor in numbered_actors},
    }


def mask_nonrespondents(G, indices):
    matrix = nx.to_pandas_adjacency(G, weight=None)
    matrix.iloc[list(indices)] = np.nan
    if not G.is_directed():
        matrix.iloc[:, list(indices)] = np.nan
    H = nl.to_graph(matrix)
    nx.set_node_attributes(H, dict(G.nodes(data=True)))
    return H


def make_small_network(ties, actor_count, directed, missing_dyads=""):
    """Ties are pairs of digits. Actor i has x = i² / 8."""
    y = np.zeros((actor_count, actor_count))
    for text, value in [(ties, 1), (missing_dyads, np.nan)]:
        for i, j in (map(int, pair) for pair in text.split()):
            y[i, j] = value
            y[j, i] = y[j, i] if directed else value
    G = nl.to_graph(y)
    nx.set_node_attributes(G, {actor: actor**2 / 8 for actor in G}, "x")
    return G


class SampleSpace:
    """An enumeration of all networks on G's actors."""

    def __init__(self, G, formula):
        self.adjacency = nl.to_matrix(G).to_numpy()
        actor_count = len(G)
        dyads = np.array(
            list((permutations if G.is_directed() else combinations)(range(actor_count), 2))
        )
        self.matrices = np.zeros((2 ** len(dyads), actor_count, actor_count))
        self.matrices[:, *dyads.T] = list(product([0, 1], repeat=len(dyads)))
        if not G.is_directed():
            self.matrices += self.matrices.transpose(0, 2, 1).copy()
        self.terms = build_terms(G, as_network(G, "test", missing=True), formula, None, "test")

    def select_networks(self, constraints):
        out_degrees = self.matrices.sum(axis=2)
        in_degrees = self.matrices.sum(axis=1)
        masks = {
            "edges": out_degrees.sum(axis=1, keepdims=True) == self.adjacency.sum(),
            "odegrees": out_degrees == self.adjacency.sum(axis=1),
            "idegrees": in_degrees == self.adjacency.sum(axis=0),
            "degrees": (out_degrees == self.adjacency.sum(axis=1))
            & (in_degrees == self.adjacency.sum(axis=0)),
            "bd(maxout=2)": out_degrees <= 2,
            "bd(maxout=2, maxin=1)": (out_degrees <= 2) & (in_degrees <= 1),
            "observed": ((self.matrices == self.adjacency) | np.isnan(self.adjacency)).all(axis=2),
        }
        is_allowed = np.ones(len(out_degrees), dtype=bool)
        for name in constraints.split(" + ") if constraints else []:
            is_allowed &= masks[name].all(axis=1)
        return self.matrices[is_allowed]

    def compute_statistics(self, matrices):
        return np.array([[term.compute_statistic(y) for term in self.terms] for y in matrices])
