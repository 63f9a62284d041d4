"""Store sna's reference values for the tests: python -m benchmarks.descriptive.freeze_sna"""

import json

import networkx as nx
import numpy as np

import netlab as nl
from benchmarks.matrices import to_binary_matrix
from benchmarks.paths import TESTS_DIRECTORY
from benchmarks.rscript import evaluate_in_r

OUTPUT_PATH = TESTS_DIRECTORY / "descriptive" / "sna_numbers.json"
CENTRALITY_ARGUMENTS = {
    "degree": "degree",
    "in_degree": 'degree, cmode="indegree"',
    "out_degree": 'degree, cmode="outdegree"',
    "betweenness": "betweenness",
    "closeness": 'closeness, cmode="suminvdir"',
}
QAP_TEMPLATE = (
    '(function(f) c(f$coefficients, f$pgreqabs))({}(M[[1]], M[-1], mode="{}", reps=4000))'
)
CUG_TEMPLATE = (
    "(function(t) c(t$obs.stat, mean(t$rep.stat), sd(t$rep.stat)))"
    '(cug.test(M[[1]], {}, cmode="{}", reps=2000))'
)


def run_sna(expression, *matrices):
    return evaluate_in_r(expression, *matrices, package="sna")[0].round(9).tolist()


def main():
    sampson = nl.datasets.sampson()
    liking = to_binary_matrix(sampson)
    earlier_liking = to_binary_matrix(nl.datasets.sampson(wave=1))
    disliking = to_binary_matrix(nl.datasets.sampson("dislike"))
    _, labels = np.unique(
        list(nx.get_node_attributes(sampson, "group").values()), return_inverse=True
    )
    same_group = 1.0 * np.equal.outer(labels, labels)
    marriage = to_binary_matrix(nl.datasets.florentine())
    business = to_binary_matrix(nl.datasets.florentine("business"))
    knoke = to_binary_matrix(nl.datasets.knoke())
    references = {
        "origin": "R's sna 2.8, by benchmarks/descriptive/freeze_sna.py.",
        "florentine eigenvector": run_sna("abs(evcent(M[[1]], use.eigen=TRUE))", marriage),
        "knoke eigenvector": run_sna("evcent(t(M[[1]]))", knoke),
        "florentine bonacich": {
            beta: run_sna(f"bonpow(M[[1]], exponent={beta})", marriage) for beta in (0.2, -0.2)
        },
        "sampson bonacich": run_sna("bonpow(M[[1]], exponent=0.15)", liking),
        "sampson centralization": {
            name: run_sna(f"centralization(M[[1]], {arguments})", liking)[0]
            for name, arguments in CENTRALITY_ARGUMENTS.items()
        },
        "florentine centralization": {
            name: run_sna(f'centralization(M[[1]], {function}, mode="graph")', marriage)[0]
            for name, function in [("degree",) * 2, ("betweenness",) * 2, ("eigenvector", "evcent")]
        },
        "sampson brokerage": run_sna(
            "t(brokerage(M[[1]], M[[2]][, 1])$raw.nli[, 1:5])", liking, labels
        ),
        "sampson triads": run_sna("triad.census(M[[1]])", liking),
        "sampson transitivity": {
            null_model: run_sna(CUG_TEMPLATE.format("gtrans", mode), liking)
            for null_model, mode in [("edges", "edges"), ("dyads", "dyad.census")]
        },
        "disliking on earlier liking and group": {
            family: run_sna(
                QAP_TEMPLATE.format(function, "digraph"), disliking, earlier_liking, same_group
            )
            for family, function in [("linear", "netlm"), ("logistic", "netlogit")]
        },
        "business on marriage": run_sna(QAP_TEMPLATE.format("netlm", "graph"), business, marriage),
    }
    lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in references.items()]
    OUTPUT_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
