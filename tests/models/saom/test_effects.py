"""Every effect compared with its definition, and the simulation with exact probabilities."""

import inspect
import math
import pickle
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm

import netlab as nl
from netlab.models.formula.parser import parse_formula
from netlab.models.saom.effects import BEHAVIOUR_EFFECTS, NETWORK_EFFECTS, Effect
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.panel import Panel
from netlab.models.saom.simulation import simulate_ministeps, simulate_period
from netlab.models.saom.state import EffectKind
from netlab.numerics.bitset import unpack_bits

ACTOR_COUNT = 70  # More than one 64-bit word per row.
RNG = np.random.default_rng(1)
Z = RNG.integers(1, 6, ACTOR_COUNT)
V = RNG.integers(0, 4, ACTOR_COUNT) * 1.5
W = RNG.normal(size=(ACTOR_COUNT, ACTOR_COUNT))
OFF_DIAGONAL = ~np.eye(ACTOR_COUNT, dtype=bool)


def compute_centred_similarity(values, observed):
    def compute_similarity(v):
        return 1 - abs(np.subtract.outer(v, v)) / np.ptp(observed)

    return compute_similarity(values) - compute_similarity(observed)[OFF_DIAGONAL].mean()


def compute_alter_mean(x, values):
    return (x * values).sum(1) / np.maximum(x.sum(1), 1)


# Each tie's contribution, from the adjacency matrix and an attribute's current and observed values.
TIE_VALUES = {
    "density": lambda x, v, observed: 1,
    "recip": lambda x, v, observed: x.T,
    "transTrip": lambda x, v, observed: x @ x,
    "transRecTrip": lambda x, v, observed: x.T * (x @ x),
    "transTies": lambda x, v, observed: x @ x > 0,
    "cycle3": lambda x, v, observed: (x @ x).T,
    "gwespFF": lambda x, v, observed: np.exp(0.69) * (1 - (1 - np.exp(-0.69)) ** (x @ x)),
    "inPop": lambda x, v, observed: x.sum(0),
    "inPopSqrt": lambda x, v, observed: x.sum(0) ** 0.5,
    "outPop": lambda x, v, observed: x.sum(1),
    "outPopSqrt": lambda x, v, observed: x.sum(1) ** 0.5,
    "outAct": lambda x, v, observed: x.sum(1)[:, None],
    "outActSqrt": lambda x, v, observed: x.sum(1)[:, None] ** 0.5,
    "egoX": lambda x, v, observed: (v - observed.mean())[:, None],
    "altX": lambda x, v, observed: v - observed.mean(),
    "simX": lambda x, v, observed: compute_centred_similarity(v, observed),
    "sameX": lambda x, v, observed: np.equal.outer(v, v),
    "egoXaltX": lambda x, v, observed: np.outer(v - observed.mean(), v - observed.mean()),
    "X": lambda x, v, observed: W - W[OFF_DIAGONAL].mean(),
}
BEHAVIOUR_STATISTICS = {
    "linear": lambda x, z: z - Z.mean(),
    "quad": lambda x, z: (z - Z.mean()) ** 2,
    "avAlt": lambda x, z: (z - Z.mean()) * compute_alter_mean(x, z - Z.mean()),
    "totAlt": lambda x, z: (z - Z.mean()) * (x @ (z - Z.mean())),
    "avSim": lambda x, z: compute_alter_mean(x, compute_centred_similarity(z, Z)),
    "totSim": lambda x, z: (x * compute_centred_similarity(z, Z)).sum(1),
    "indeg": lambda x, z: (z - Z.mean()) * x.sum(0),
    "outdeg": lambda x, z: (z - Z.mean()) * x.sum(1),
    "effFrom": lambda x, z: (z - Z.mean()) * (V - V.mean()),
}


def takes_variable_name(factory):
    return "name" in inspect.signature(factory).parameters


def replay_ministeps(formula, influence, parameters):
    """Yield each ministep of a run, with the ties and the behaviour before it."""
    x = 1.0 * (np.random.default_rng(2).random((ACTOR_COUNT, ACTOR_COUNT)) < 0.12) * OFF_DIAGONAL
    z = Z.copy()
    x[:10] = 0
    G = nx.from_numpy_array(x, create_using=nx.DiGraph)
    nx.set_node_attributes(G, {i: {"z": Z[i], "v": V[i]} for i in G})
    specification = SaomSpecification.from_formulas(
        Panel.from_waves([G, G], "z", "saom"), formula, influence, {"w": W}
    )
    period = specification.build_period(0, allow_both_directions=True)
    for step in simulate_ministeps(period, np.array(parameters), 130, np.random.default_rng(3)):
        yield step, x, z
        if not step.is_tie_change:
            z[step.actor] += step.choice - 1
        elif step.choice != step.actor:
            x[step.actor, step.choice] = 1 - x[step.actor, step.choice]


def compute_softmax(utilities):
    weights = np.exp(np.array(utilities) - max(utilities))
    return weights / weights.sum()


@pytest.mark.parametrize(
    ("name", "variable_name"),
    [
        (name, variable_name)
        for name, factory in NETWORK_EFFECTS.items()
        for variable_name in (
            ["w"] if name == "X" else ["v", "z"] if takes_variable_name(factory) else [None]
        )
    ],
)
def test_network_effect_choice_probabilities_match_definition(name, variable_name):
    formula = f"{name}({variable_name!r})" if variable_name else name
    checked_count = 0
    for step_index, (step, x, z) in enumerate(
        replay_ministeps(formula, "linear", [0.7, 1, 0.4, 0])
    ):
        if not step.is_tie_change or step_index % 4:
            continue
        i = step.actor
        values = (z, Z) if variable_name == "z" else (V, V)
        utilities = []
        before = x * TIE_VALUES[name](x, *values)
        for j in range(ACTOR_COUNT):
            y = x.copy()
            y[i, j] = (1 - x[i, j]) * (i != j)
            # As in RSiena, gwespFF counts only the closure of the tie that is changed.
            alter_indices = j if name == "gwespFF" else slice(None)
            utilities.append((y * TIE_VALUES[name](y, *values) - before)[i, alter_indices].sum())
        assert step.probabilities == pytest.approx(
            compute_softmax(0.4 * np.array(utilities)), rel=2e-4
        )
        checked_count += 1
    assert checked_count > 5


@pytest.mark.parametrize("name", BEHAVIOUR_EFFECTS)
def test_behaviour_effect_choice_probabilities_match_definition(name):
    influence = f"{name}('v')" if takes_variable_name(BEHAVIOUR_EFFECTS[name]) else name
    checked_count = 0
    for step, x, z in replay_ministeps("density", influence, [1, 1, -1, 0.4]):
        if not step.is_tie_change:
            candidates = [
                z + increment * (np.arange(ACTOR_COUNT) == step.actor) for increment in (-1, 0, 1)
            ]
            utilities = [
                0.4 * BEHAVIOUR_STATISTICS[name](x, candidate)[step.actor]
                if 1 <= candidate[step.actor] <= 5
                else -np.inf
                for candidate in candidates
            ]
            assert step.probabilities == pytest.approx(compute_softmax(utilities), rel=2e-4)
            checked_count += 1
    assert checked_count > 50


@pytest.mark.parametrize(
    "formula",
    [
        "gwespFF:recip",
        "inPop:simX('z')",
        "egoX('v'):transTies",
        "outActSqrt:egoX('z')",
        "egoX('v'):altX('v')",
        "egoX('z'):egoX('v'):cycle3",
        "X('w'):outPop:recip",
    ],
)
def test_network_interaction_choice_probabilities_match_product_statistic(formula):
    (calls,) = parse_formula(formula)

    def compute_tie_values(x, z):
        values = {(): (V, V), ("v",): (V, V), ("w",): (V, V), ("z",): (z, Z)}
        return x * math.prod(TIE_VALUES[call.name](x, *values[call.arguments]) for call in calls)

    steps = replay_ministeps(f"density + {formula}", "linear", [1, 0, -0.5, 0.2, 0])
    for step, x, z in islice(steps, 0, None, 25):
        i = step.actor
        before = compute_tie_values(x, z)
        utilities = []
        for j in range(ACTOR_COUNT):
            y = x.copy()
            y[i, j] = (1 - x[i, j]) * (i != j)
            alter_indices = j if "gwespFF" in formula else slice(None)
            change = (compute_tie_values(y, z) - before)[i, alter_indices].sum()
            utilities.append(0.2 * change - 0.5 * (y - x).sum())
        assert step.probabilities == pytest.approx(compute_softmax(utilities), rel=2e-4)


@pytest.mark.parametrize(
    ("influence", "compute_statistic"),
    [
        ("effFrom('v'):quad", lambda x, z: (V - V.mean()) * (z - Z.mean()) ** 2),
        ("avAlt:indeg", lambda x, z: BEHAVIOUR_STATISTICS["avAlt"](x, z) * x.sum(0)),
        (
            "outdeg:avSim:effFrom('v')",
            lambda x, z: BEHAVIOUR_STATISTICS["avSim"](x, z) * x.sum(1) * (V - V.mean()),
        ),
    ],
)
def test_behaviour_interaction_choice_probabilities_match_definition(influence, compute_statistic):
    for step, x, z in replay_ministeps("density", influence, [0, 1, -1, 0.1]):
        candidates = [z + change * (np.arange(ACTOR_COUNT) == step.actor) for change in (-1, 0, 1)]
        utilities = [
            0.1 * compute_statistic(x, levels)[step.actor]
            if 1 <= levels[step.actor] <= 5
            else -np.inf
            for levels in candidates
        ]
        assert step.probabilities == pytest.approx(compute_softmax(utilities), rel=2e-4)


@pytest.mark.parametrize(
    ("formula", "influence", "message"),
    [
        ("transTrip:recip", None, "does not class transTrip as dyadic"),
        ("egoX('v'):altX('v'):outAct", None, "does not class outAct as dyadic"),
        ("recip:inPop:outPop:gwespFF", None, "maximum is 3 effects, got 4"),
        ("recip:inPop + inPop:recip", None, "twice"),
        ("recip:avAlt", None, "belongs in influence="),
        ("density", "quad:avSim", "only one of its effects may be nonlinear"),
    ],
)
def test_undefined_interaction_is_rejected_with_reason(formula, influence, message):
    with pytest.raises(nl.NetlabError, match=message):
        next(replay_ministeps(formula, influence, []))


@pytest.mark.parametrize("name", ["gwespBB", "inAct", "transMedTrip", "cycle4", "sameXRecip"])
def test_unsupported_rsiena_effect_is_not_treated_as_misspelling(name):
    with pytest.raises(nl.NetlabError, match=f"Unknown effect '{name}'") as error:
        next(replay_ministeps(name, None, []))
    assert "Did you mean" not in str(error.value)


def test_choice_probabilities_do_not_overflow_with_large_coefficient():
    for step, x, _ in replay_ministeps("altX('v')", "linear", [0.5, 0, 150, 0]):
        utilities = 150 * (1 - 2 * x[step.actor]) * (V - V.mean()) * OFF_DIAGONAL[step.actor]
        assert step.probabilities == pytest.approx(compute_softmax(utilities), abs=1e-5)


def compute_exact_end_distribution(rate, density, recip):
    """Return the probabilities of the 64 networks of three actors, starting from the tie 0 → 1."""
    dyads = [(i, j) for i in range(3) for j in range(3) if i != j]
    generator = np.zeros((64, 64))
    for state, i in np.ndindex(64, 3):
        outgoing_indices = [p for p, (sender, _) in enumerate(dyads) if sender == i]
        reverse_ties = [state >> dyads.index(dyads[p][::-1]) & 1 for p in outgoing_indices]
        utilities = [
            (1 - 2 * (state >> p & 1)) * (density + recip * b)
            for p, b in zip(outgoing_indices, reverse_ties, strict=True)
        ]
        generator[state, [state ^ 1 << p for p in outgoing_indices]] = (
            rate * compute_softmax([*utilities, 0])[:2]
        )
    return expm(generator - np.diag(generator.sum(1)))[1]


MARKOV_PARAMETERS = np.array([1.5, -0.8, 1.2])  # Rate, density and reciprocity.
RUN_COUNT = 100_000


@pytest.fixture(scope="module")
def three_actor_runs():
    G = nx.DiGraph([(0, 1)])
    G.add_node(2)
    specification = SaomSpecification.from_formulas(
        Panel.from_waves([G, G], None, "saom"), "density + recip", None, None
    )
    period = specification.build_period(0, allow_both_directions=True)
    return simulate_period(period, np.insert(MARKOV_PARAMETERS, 1, 0), RUN_COUNT, RNG)


def test_end_states_match_exact_markov_chain(three_actor_runs):
    states = unpack_bits(three_actor_runs.ties, 3)[:, ~np.eye(3, dtype=bool)] @ 2 ** np.arange(6)
    expected = RUN_COUNT * compute_exact_end_distribution(*MARKOV_PARAMETERS)
    actual = np.bincount(states, minlength=64)
    assert ((actual - expected) ** 2 / expected).sum() < 110  # Chi-squared, 63 df.


def test_score_covariances_match_exact_derivatives(three_actor_runs):
    exact = compute_exact_end_distribution(*MARKOV_PARAMETERS)
    tie_counts = np.array([state.bit_count() for state in range(64)])
    expected = [
        (compute_exact_end_distribution(*MARKOV_PARAMETERS + step) - exact) @ tie_counts / 1e-5
        for step in 1e-5 * np.diag([MARKOV_PARAMETERS[0], 1, 1])
    ]
    scores = three_actor_runs.scores[:, [0, 2, 3]]
    actual = np.cov(three_actor_runs.statistics[:, 2], scores.T)[0, 1:]
    assert actual == pytest.approx(expected, abs=0.03)


def test_effect_kind_is_pickled_as_str():
    assert type(pickle.loads(pickle.dumps(Effect(EffectKind.RECIPROCITY))).kind) is str


def test_unknown_effect_kind_is_rejected():
    with pytest.raises(ValueError, match="'reciprocty'"):
        Effect("reciprocty")


def test_help_lists_every_effect():
    assert all(f"\n    {name}" in nl.saom.__doc__ for name in NETWORK_EFFECTS | BEHAVIOUR_EFFECTS)
