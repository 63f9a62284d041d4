"""Store R's reference values for tests/r_cases.py: python -m benchmarks.positions.freeze_r"""

import json

from benchmarks.paths import TESTS_DIRECTORY, import_test_helper
from benchmarks.positions.blockmodeling import R_BLOCK_TYPES, fit_r_blockmodel, format_block_options
from benchmarks.rscript import evaluate_in_r

OUTPUT_PATH = TESTS_DIRECTORY / "positions" / "r_numbers.json"


def wrap_in_lower_triangle(expression):
    return f"(function(x) x[lower.tri(x)])({expression})"


def main():
    r_cases = import_test_helper("r_cases")
    matrices = r_cases.load_matrices()

    def format_r_values(expression, names):
        inputs = [matrices[name] for name in names]
        values, _ = evaluate_in_r(expression, *inputs, package="blockmodeling")
        return " ".join(f"{value:.8g}" for value in values)

    sedist_template = 'sna::sedist(M, seq_along(M), method="{}", joint.analysis=TRUE)'
    error_template = "critFunC(M[[1]], c(1,1,1,2,2,2,2,3,3,4), {})$err"
    references = {
        "origin": "R's sna 2.8 and blockmodeling 1.1.8, by benchmarks/positions/freeze_r.py. "
        "Tables are lower triangles, by column.",
        "sedist": {
            f"{method} {' '.join(names)}": format_r_values(
                wrap_in_lower_triangle(sedist_template.format(method)), names
            )
            for names in r_cases.PROFILES
            for method in ("euclidean", "correlation", "hamming")
        },
        "rege": {
            " ".join(names): format_r_values(
                wrap_in_lower_triangle("REGE.for(simplify2array(M))$E"), names
            )
            for names in r_cases.REGE
        },
        "block errors of money in classes 1112222334": {
            name: format_r_values(error_template.format(format_block_options([name])), ["money"])
            for name in R_BLOCK_TYPES
        },
        "best of 100 starts": [
            round(fit_r_blockmodel([matrices[name]], k, blocks, 100)[0], 6)
            for name, k, blocks in r_cases.BLOCKMODELS
        ],
    }
    OUTPUT_PATH.write_text(json.dumps(references, indent=1) + "\n")


if __name__ == "__main__":
    main()
