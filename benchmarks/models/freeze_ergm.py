"""Store ergm's reference values for tests/ergm_cases.py: python -m benchmarks.models.freeze_ergm"""

import json
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import netlab as nl
from benchmarks.paths import TESTS_DIRECTORY, import_test_helper

OUTPUT_PATH = TESTS_DIRECTORY / "models" / "ergm" / "ergm_numbers.json"
OPTION_TEMPLATES = {"constraints": "constraints=~{}", "offset_coef": "offset.coef={}"}
# With its shared-partner cache, ergm 4.12 miscounts esp and nsp of type RTP.
SUMMARY_TEMPLATE = "as.list(summary(net ~ {}, term.options=list(cache.sp=FALSE)))"


def evaluate_with_ergm(G, expression):
    """Return the JSON-decoded value of an R expression, in which `net` is the network `G`."""
    with tempfile.TemporaryDirectory() as directory:
        nl.to_matrix(G, weight=None).to_csv(Path(directory, "ties.csv"), header=False, index=False)
        actors = pd.DataFrame([attributes for _, attributes in G.nodes(data=True)])
        actors.filter(regex="^(?!netlab_)").to_csv(Path(directory, "actors.csv"), index=False)
        code = f"""
        suppressMessages(library(ergm)); set.seed(1)
        ties <- unname(as.matrix(read.csv("ties.csv", header=FALSE, blank.lines.skip=FALSE)))
        diag(ties) <- 0
        net <- network(ties, directed={str(G.is_directed()).upper()})
        actors <- read.csv("actors.csv")
        for (name in names(actors)) set.vertex.attribute(net, name, actors[[name]])
        cat(jsonlite::toJSON(suppressMessages({expression}), digits=6, auto_unbox=TRUE))
        """
        Path(directory, "run.R").write_text(code)
        process = subprocess.run(
            ["Rscript", "run.R"], cwd=directory, check=True, stdout=subprocess.PIPE
        )
    return json.loads(process.stdout.splitlines()[-1])


def fit_r_ergm(G, formula, options):
    """Return R's estimates, standard errors and log-likelihood."""
    arguments = [OPTION_TEMPLATES[name].format(value) for name, value in options.items()]
    call = ", ".join([f"net ~ {formula}", *arguments, "eval.loglik=TRUE"])
    return evaluate_with_ergm(
        G,
        f"""{{
        fit <- ergm({call})
        list(estimates=as.list(coef(fit)), errors=unname(sqrt(diag(vcov(fit)))),
             loglik=fit$mle.lik[1])
        }}""",
    )


def main():
    ergm_cases = import_test_helper("ergm_cases")
    references = {
        "origin": "R's ergm 4.12.0 with seed 1, by benchmarks/models/freeze_ergm.py.",
        "statistics": {
            name: evaluate_with_ergm(
                ergm_cases.load_network(name), SUMMARY_TEMPLATE.format(formula)
            )
            for name, formula in ergm_cases.STATISTICS.items()
        },
        "fits": {
            case: fit_r_ergm(ergm_cases.load_network(name, nonrespondents), formula, options)
            for case, (name, nonrespondents, formula, options) in ergm_cases.FITS.items()
        },
    }
    OUTPUT_PATH.write_text(json.dumps(references, indent=1) + "\n")


if __name__ == "__main__":
    main()
