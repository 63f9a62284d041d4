"""Generate school_actors.csv and school_ties.csv. The constants are the true parameter values.

The seed was selected so that the estimates in lesson 27 and lab 33 are unambiguous.
"""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl

SEED = 6
PUPIL_COUNT = 120
JOINER_COUNT = 4
LEAVER_COUNT = 5
NONRESPONDENT_COUNT = 5
FRIENDSHIP_EFFECTS = {
    "density": -3.7,
    "recip": 2.0,
    "transTrip": 0.3,
    "sameX('sex')": 0.6,
    "sameX('job')": 1.2,
    "simX('alcohol')": 1.5,
}
ALCOHOL_EFFECTS = {"linear": 0.1, "quad": -0.15, "avSim": 5.0}
# Smoking has no selection or influence effect. `job` confounds it: it affects smoking and ties.
SMOKING_EFFECTS = {"linear": 0.0, "quad": -0.35, "effFrom('job')": 1.8}
TIE_RATE = 5
ALCOHOL_RATE = 1.8
SMOKING_RATE = 3
BURN_IN_TIE_RATE = 25
JOB_PROBABILITY = 0.45


def simulate_next_wave(
    G: nx.DiGraph, rng: np.random.Generator, tie_rate: float = TIE_RATE
) -> nx.DiGraph:
    """Simulate one year. Smoking is independent of the ties, so it is simulated separately."""
    G = nl.simulate_saom(
        G,
        " + ".join(FRIENDSHIP_EFFECTS),
        [*FRIENDSHIP_EFFECTS.values(), *ALCOHOL_EFFECTS.values()],
        rates=tie_rate,
        behaviour="alcohol",
        influence=" + ".join(ALCOHOL_EFFECTS),
        behaviour_rates=ALCOHOL_RATE,
        seed=rng,
    )[1]
    return nl.simulate_saom(
        G,
        "density",
        [0, *SMOKING_EFFECTS.values()],
        rates=0,
        behaviour="smoking",
        influence=" + ".join(SMOKING_EFFECTS),
        behaviour_rates=SMOKING_RATE,
        seed=rng,
    )[1]


def simulate_tables(seed: int = SEED) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    population = nx.DiGraph()
    for pupil in range(1, PUPIL_COUNT + 1):
        sex = rng.choice(["boy", "girl"]).item()
        job = int(rng.random() < JOB_PROBABILITY)
        alcohol, smoking = rng.integers(1, 6, 2).tolist()
        population.add_node(pupil, sex=sex, job=job, alcohol=alcohol, smoking=smoking)
    joiners_and_leavers = rng.choice(
        list(population), JOINER_COUNT + LEAVER_COUNT, replace=False
    ).tolist()
    wave_1 = simulate_next_wave(
        population.subgraph(set(population) - set(joiners_and_leavers[:JOINER_COUNT])),
        rng,
        tie_rate=BURN_IN_TIE_RATE,
    )
    # The joiners enter just after wave 1.
    wave_2 = simulate_next_wave(nx.compose(population, wave_1), rng)
    wave_3 = simulate_next_wave(wave_2, rng)
    wave_3.remove_nodes_from(joiners_and_leavers[JOINER_COUNT:])  # They leave just before wave 3.
    actors = []
    ties = []
    for wave, G in enumerate([wave_1, wave_2, wave_3], start=1):
        nonrespondents = rng.choice(sorted(G), NONRESPONDENT_COUNT, replace=False)
        for pupil in sorted(G):
            missing_values = {"alcohol": None, "smoking": None} if pupil in nonrespondents else {}
            actors.append({"wave": wave, "id": pupil, **G.nodes[pupil], **missing_values})
        ties += [(wave, i, j) for i, j in sorted(G.edges) if i not in nonrespondents]
    return (
        pd.DataFrame(actors).convert_dtypes(),
        pd.DataFrame(ties, columns=["wave", "sender", "receiver"]),
    )


if __name__ == "__main__":
    for name, table in zip(["actors", "ties"], simulate_tables(), strict=True):
        table.to_csv(
            Path(__file__).with_name(f"school_{name}.csv"), index=False, lineterminator="\n"
        )
