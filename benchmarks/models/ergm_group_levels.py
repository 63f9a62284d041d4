"""False-positive rates of the ERGM's Wald tests on independent groups of unequal density.

Run `python -m benchmarks.models.ergm_group_levels [REPLICATIONS]`.
"""

import sys

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl

DENSITIES = (0.08, 0.15, 0.25, 0.35)
GROUP_SIZE = 14
LEVEL = 0.05
NULL_TERMS = "nodematch('sex') + mutual + gwesp(0.25)"
SPECIFICATIONS = {
    "one intercept": (f"edges + {NULL_TERMS}", None),
    "nodefactor('class')": (f"edges + nodefactor('class') + {NULL_TERMS}", None),
    "constraints='edges'": (NULL_TERMS, "edges"),
}


def simulate_classes(rng):
    """Return a union of directed Bernoulli graphs, in which every null term has no effect."""
    labels = np.repeat(np.arange(len(DENSITIES)), GROUP_SIZE)
    probabilities = (labels[:, None] == labels) * np.array(DENSITIES)[labels]
    np.fill_diagonal(probabilities, 0)
    G = nx.DiGraph(rng.random(probabilities.shape) < probabilities)
    for actor, data in G.nodes(data=True):
        data.update({"class": int(labels[actor]), "sex": int(rng.integers(2))})
    return G


def main(replication_count=200):
    rng = np.random.default_rng(1)
    rejections = {name: [] for name in SPECIFICATIONS}
    for _ in range(replication_count):
        G = simulate_classes(rng)
        for name, (formula, constraints) in SPECIFICATIONS.items():
            try:
                fit = nl.ergm(G, formula, constraints=constraints, within="class", seed=1)
            except nl.NetlabError:
                continue
            rejections[name].append(fit.coefficients["p_value"].iloc[-3:] < LEVEL)
    rates = {name: pd.DataFrame(rows).mean() for name, rows in rejections.items()}
    table = pd.DataFrame(rates).T.assign(fits=[len(rows) for rows in rejections.values()])
    print(table.round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
