"""The models that benchmarks/models/freeze_rsiena.py fits in RSiena. Together they use every effect."""

import json
from pathlib import Path

import networkx as nx
import numpy as np

import netlab as nl


def load_classes():
    """Return three waves of three classes, which nl.simulate_saom generated.

    The classes are interleaved, and differ in size, rate, and the range of `mood` and `age`. There
    are leavers, joiners, non-respondents and missing values, and class c has one value of `sex`.
    """
    waves = []
    for records in json.loads(Path(__file__).with_name("classes.json").read_text()):
        G = nx.DiGraph()
        G.add_nodes_from((record.pop("id"), record) for record in records)
        for actor, attributes in G.nodes(data=True):
            alters = attributes.pop("alters")
            if alters is None:
                classmates = [other for other in G if other != actor and other[0] == actor[0]]
                G.add_edges_from(((actor, other) for other in classmates), weight=np.nan)
            else:
                G.add_edges_from(((actor, alter) for alter in alters), weight=1)
        waves.append(G)
    return waves


CLASSES = load_classes()
# A dyadic covariate that also has values between classes, where they must be ignored.
PROXIMITY = nx.DiGraph()
PROXIMITY.add_weighted_edges_from(
    (ego, alter, 1 + (int(ego[1:]) + 3 * int(alter[1:])) % (3 + "abc".index(ego[0])))
    for ego in nx.compose_all(CLASSES)
    for alter in nx.compose_all(CLASSES)
    if ego != alter
)
COLEMAN = [nl.datasets.coleman(wave) for wave in (1, 2)]
SAMPSON = [nl.datasets.sampson("like", wave) for wave in (1, 2, 3)]
SCHOOL = [nl.datasets.school(wave, revealed=True) for wave in (1, 2, 3)]
BASE = "density + recip + transTrip + sameX('job')"

# outPopSqrt's parameter is explicit: RSiena's default was 0 until 1.6.13, which accepts only 1.
CASES = {
    "triplets and degrees": {
        "waves": COLEMAN,
        "formula": "density + recip + transTrip + transRecTrip + cycle3 + inPop + outPop + outAct",
    },
    "roots": {
        "waves": COLEMAN,
        "formula": "density + recip + gwespFF + inPopSqrt + outPopSqrt(0) + outActSqrt",
    },
    "pair covariates": {
        "waves": SAMPSON,
        "formula": "density + recip + gwespFF(30) + outPopSqrt(1) + sameX('group') + X('liked') "
        "+ X('disliked')",
        "covariates": {
            "disliked": [nl.datasets.sampson("dislike", wave).reverse() for wave in (1, 2)],
            "liked": nl.datasets.sampson("like", 1, valued=True).reverse(),
        },
    },
    "avSim, changing covariates": {
        "waves": SCHOOL,
        "formula": f"{BASE} + sameX('sex') + egoX('smoking') + altX('smoking') + simX('smoking') "
        "+ egoXaltX('smoking') + simX('alcohol')",
        "behaviour": "alcohol",
        "influence": "linear + quad + avSim + indeg + effFrom('smoking')",
    },
    "avAlt, selection on the behaviour": {
        "waves": SCHOOL,
        "formula": f"{BASE} + egoX('alcohol') + altX('alcohol') + egoXaltX('alcohol') "
        "+ sameX('alcohol')",
        "behaviour": "alcohol",
        "influence": "linear + quad + avAlt + outdeg + effFrom('job')",
    },
    "totAlt": {
        "waves": SCHOOL[:2],
        "formula": BASE,
        "behaviour": "smoking",
        "influence": "linear + quad + totAlt",
    },
    "totSim": {
        "waves": SCHOOL[:2],
        "formula": BASE,
        "behaviour": "smoking",
        "influence": "linear + quad + totSim",
    },
    "transTies and interactions": {
        "waves": COLEMAN,
        "formula": "density + recip + transTies + gwespFF + gwespFF:recip + inPop:recip",
    },
    "several groups": {
        "waves": CLASSES,
        "within": "class",
        "formula": "density + recip + transTrip + simX('sex') + egoX('age') + simX('age') "
        "+ altX('effort') + simX('effort') + X('proximity') + simX('mood') + altX('mood')",
        "behaviour": "mood",
        "influence": "linear + quad + avAlt + effFrom('age')",
        "covariates": {"proximity": PROXIMITY},
    },
    "interactions in several groups": {
        "waves": CLASSES,
        "within": "class",
        "formula": "density + recip + transTies + egoX('age'):cycle3 + egoX('effort'):outAct "
        "+ simX('mood'):recip + egoX('age'):altX('effort') + egoX('mood'):sameX('sex'):recip",
        "behaviour": "mood",
        "influence": "linear + quad + effFrom('age'):quad + outdeg:effFrom('effort') "
        "+ avSim:effFrom('sex')",
    },
}
