"""Compare stochastic actor-oriented models with RSiena."""

import time
from statistics import median

import numpy as np

import netlab as nl
from benchmarks.models.panels import simulate_class_panel, simulate_saom_panel
from benchmarks.models.rsiena import fit_rsiena
from benchmarks.tables import HELD_OUT, Comparison
from benchmarks.timing import time_call


def compare_saom_fits():
    coleman = {
        "waves": [nl.datasets.coleman(wave) for wave in (1, 2)],
        "formula": "density + recip + transTrip + cycle3",
    }
    nl.saom(**coleman, seed=0)  # JIT warm-up.
    for name, arguments in [
        ("Coleman", coleman),
        (f"80 actors and a behaviour{HELD_OUT}", simulate_saom_panel(80, 1)[0]),
    ]:
        expected, peer_seconds = fit_rsiena(**arguments, options=", cond=FALSE")
        runs = [time_call(lambda: nl.saom(**arguments, seed=seed)) for seed in range(1, 8)]
        fits, durations = zip(*runs, strict=True)
        agreement = format_agreement(fits, expected)
        yield Comparison(f"saom: {name}", "RSiena", peer_seconds, median(durations), agreement)
    yield compare_grouped_fit()


def compare_grouped_fit():
    """Compare `within=` with sienaGroupCreate, in CPU seconds."""
    arguments, _ = simulate_class_panel(8, 25, seed=1)
    expected, _ = fit_rsiena(**arguments, options=", cond=FALSE")
    nl.saom(**arguments, seed=0)  # JIT warm-up.
    fits = []
    durations = []
    for seed in range(1, 6):
        start_time = time.process_time()
        fits.append(nl.saom(**arguments, seed=seed))
        durations.append(time.process_time() - start_time)
    return Comparison(
        "saom with within=: 8 classes of 25 (CPU time)",
        "RSiena's sienaGroupCreate",
        expected["cpu_seconds"][0],
        median(durations),
        format_agreement(fits, expected),
    )


def format_agreement(fits, expected):
    differences = [fit.coefficients["estimate"].to_numpy() - expected["estimate"] for fit in fits]
    max_difference = np.abs(np.array(differences) / expected["std_error"].to_numpy()).max()
    suffix = "" if all(fit.converged for fit in fits) else "; not converged"
    return f"within {max_difference:.2f} SE{suffix}"
