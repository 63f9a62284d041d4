"""Print the tables of docs/benchmarks.md.

python benchmarks/run.py                        all default parts
python benchmarks/run.py PART [ARGUMENT ...]    one part, or selected rows of it
"""

import importlib
import os
import subprocess
import sys
from pathlib import Path

DEFAULT_PARTS = {
    "peers": "peers",
    "samplers": "models.samplers",
    "files": "io.large_files",
    "explorers": "explore.latency",
    "waiting": "course.latency",
    "classroom": "course.classroom",
    "recovery": "subgroups.recovery",
    "intervals": "models.coverage",
    "group_false_alarms": "subgroups.false_positives",
    "model_false_alarms": "models.false_positives",
    "grouped_false_positives": "models.grouped_false_positives",
    "chance_false_alarms": "descriptive.false_positives",
}
MODULES_BY_PART = DEFAULT_PARTS | {"methods": "methods"}


def main(part=None, *arguments):
    os.environ |= {"TQDM_DISABLE": "1", "MPLBACKEND": "agg"}
    if part is None:
        for name in DEFAULT_PARTS:  # One process per part isolates the memory measurements.
            print(f"\n## {name}", flush=True)
            subprocess.run([sys.executable, __file__, name], check=True)
    elif part in MODULES_BY_PART:
        importlib.import_module(f"benchmarks.{MODULES_BY_PART[part]}").main(*arguments)
    else:
        sys.exit(f"{__doc__}\nPART must be one of {', '.join(MODULES_BY_PART)}, got {part!r}.")


if __name__ == "__main__":
    # Replace the script directory, whose module names would shadow installed ones.
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    main(*sys.argv[1:])
