"""Store RSiena's reference values, in a few minutes: python -m benchmarks.models.freeze_rsiena

Names of cases as arguments renew only those.
"""

import json
import runpy
import sys

from benchmarks.models.rsiena import fit_rsiena
from benchmarks.paths import TESTS_DIRECTORY
from benchmarks.rscript import evaluate_in_r

SAOM_TESTS_DIRECTORY = TESTS_DIRECTORY / "models" / "saom"
# RSiena 1.6.5 subtracts out-degree × mean similarity from totSim's change statistic for a step in
# either direction, so that is not the difference of the statistic. Setting the mean to 0 makes it
# so, and leaves the model unchanged.
DISABLE_CENTRING_CODE = 'attr(data$depvars[[2]], "simMean") <- 0'


def main():
    version_parts, _ = evaluate_in_r('unlist(packageVersion("RSiena"))', [[0]])
    version = ".".join(f"{part:.0f}" for part in version_parts)
    path = SAOM_TESTS_DIRECTORY / "rsiena_numbers.json"
    references = json.loads(path.read_text())
    cases = runpy.run_path(str(SAOM_TESTS_DIRECTORY / "rsiena_cases.py"))["CASES"]
    for name in sys.argv[1:] or cases:
        case = cases[name]
        setup_code = DISABLE_CENTRING_CODE if name == "totSim" else ""
        table, seconds = fit_rsiena(**case, options=", cond=FALSE, n3=2000", setup_code=setup_code)
        print(f"{name}: {seconds:.0f} s, overall ratio {table['overall_ratio'][0]:.2f}", flush=True)
        references[name] = {
            "version": version,
            "estimate": table["estimate"].round(4).tolist(),
            "std_error": table["std_error"].round(4).tolist(),
            "target": table["target"].round(9).tolist(),
        }
        lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in references.items()]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
