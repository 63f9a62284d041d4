"""Every public function returns a result or raises NetlabError, for edge cases and invalid input."""

import _thread
import contextlib
import inspect
import pickle
import signal
import threading
import time
import traceback
import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import make_edge_case_networks, make_random_graph, parse_weighted_graph
from matplotlib import pyplot
from scipy import sparse

import netlab as nl
from netlab import explore
from netlab.limits import LIMITS, Quantity, get_limit

MAX_PEAK_BYTES = 30e6
MIN_RESULT_COUNT = 5
INTERRUPT_INTERVAL_SECONDS = 0.2
# Generous, to allow for a loaded machine.
INTERRUPT_TIMEOUT_SECONDS = 10
ARGUMENTS = {
    "k": 2, "n": 2, "groups": "kind", "one": "kind", "other": "kind", "attribute": "kind", "before": "size",
    "after": "kind", "formula": "edges + absdiff('size')", "at_least": 1, "rule": "either", "kind": "regular",
    "coefficients": [-1, 0.1], "level": 1, "partitions": {"by kind": "kind"},
    "statistic": "transitivity",
}  # fmt: skip


def get_required_parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]


GRAPH_FUNCTIONS = [
    function
    for module in (nl, nl.plot)
    for function in map(module.__getattr__, module.__all__)
    if inspect.isfunction(function)
    and get_required_parameters(function)[:1] == ["G"]
    and function is not nl.write
]


DIRECTED_FUNCTIONS = (nl.p1, nl.p2, nl.cross_nested_poisson, nl.simulate_saom)


def get_required_cases(function):
    """Return the edge cases for which `function` must return a result and not raise."""
    if function in (nl.project, nl.affiliations):
        return set()  # All the edge cases are one-mode.
    if function in DIRECTED_FUNCTIONS:
        return {"directed"}
    return {"undirected", "valued", "mixed names"}


@pytest.mark.parametrize("function", GRAPH_FUNCTIONS, ids=lambda function: function.__name__)
def test_edge_case_returns_result_or_raises_netlab_error(function, tmp_path):
    valid_arguments = make_valid_arguments(function, tmp_path)
    assert function(**valid_arguments) is not None
    del valid_arguments["G"]
    errors = {}
    for name, network_input in make_edge_case_networks().items():
        G = nl.to_graph(network_input)
        for index, data in enumerate(G.nodes.values()):
            data.update(kind=index % 2, size=index % 3, school="only")
        original = G.copy()
        try:
            repr(function(G, **valid_arguments))
        except nl.NetlabError as error:
            errors[name] = str(error)
        assert nx.utils.graphs_equal(G, original)
    for name in get_required_cases(function) & errors.keys():
        # The MLE of these two models does not exist for such regular graphs.
        assert function in (nl.alaam, nl.p1) and "no finite estimate" in errors[name], errors[name]
    for invalid_graph in (None, "ties.csv", [1, 2], np.ones((2, 3, 4))):
        with pytest.raises(nl.NetlabError):
            function(invalid_graph, **valid_arguments)


def generate_edge_cases():
    """Yield each edge case's name, its graph with an attribute, and a copy in reverse actor order."""
    extra_networks = {
        "three": nx.DiGraph([(0, 1), (1, 2)]),
        "skewed": parse_weighted_graph("ab1e12 bc1 cd2 ac1 de1"),
        "loops": nx.DiGraph([(0, 0), (0, 1), (1, 2), (2, 0), (3, 3)]),
        "two modes": nx.bipartite.random_graph(4, 3, 0.6, seed=1),
        "ring": nx.cycle_graph(12),
        "all unknown": np.full((4, 4), np.nan),
    }
    for name, network_input in (make_edge_case_networks() | extra_networks).items():
        G = nl.to_graph(network_input)
        nx.set_node_attributes(G, {actor: index % 2 for index, actor in enumerate(G)}, "kind")
        reordered = type(G)()
        reordered.add_nodes_from(list(G.nodes(data=True))[::-1])
        reordered.add_edges_from(G.edges(data=True))
        yield name, G, reordered


def make_two_relations(G):
    return {"all": G, "fewer": nx.restricted_view(G, [], [min(G.edges, key=repr, default=(0, 0))])}


def hash_groups_by_actor(groups):
    """Return a hash of each actor's group, which does not depend on the group numbering."""
    return pd.Series({actor: sum(map(hash, group)) % 1e6 for group in groups for actor in group})


# Each returns numbers that must be finite and independent of the actor order.
ORDER_INVARIANT_CALLS = {
    "measures": lambda G: nl.centrality(G, ["strength", "pagerank", "bonacich"]),
    "centralization": lambda G: pd.Series([nl.centralization(G, "eigenvector")]),
    "brokerage": lambda G: nl.brokerage(G, "kind"),
    "cug_test": lambda G: nl.cug_test(G, "components", "degrees", 5, seed=1).to_frame(),
    "qap": lambda G: nl.qap(G, "edges + nodematch('kind')", permutations=19, seed=1).to_frame()[
        ["estimate", "std_error"]
    ],
    "spread": lambda G: nl.simulate_spread(G, chance=0.5, share=0.3, runs=3, seed=1).risk,
    "stability": lambda G: nl.stability(G, "walktrap", runs=2, seed=1).to_frame()["confidence"],
    "walktrap": lambda G: hash_groups_by_actor(nl.walktrap(G)),
    "cohesive_blocks": lambda G: nl.cohesive_blocks(G).to_frame()["embeddedness"],
    "concor": lambda G: hash_groups_by_actor(nl.concor([G, G], 3)),
    "pca_positions": lambda G: hash_groups_by_actor(nl.pca_positions([G, G], 3)),
    "fit_blockmodel": lambda G: hash_groups_by_actor(nl.fit_blockmodel(make_two_relations(G), 2)),
    "blockmodel": lambda G: nl.blockmodel(make_two_relations(G), "kind").r_squared,
    "actor_table": lambda G: nl.actor_table(G, degree=dict(G.degree)),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("call_name", ORDER_INVARIANT_CALLS)
def test_edge_case_result_is_independent_of_actor_order(call_name):
    result_count = 0
    for name, G, reordered in generate_edge_cases():
        with contextlib.suppress(nl.NetlabError):
            result = ORDER_INVARIANT_CALLS[call_name](G)
            reordered_result = ORDER_INVARIANT_CALLS[call_name](reordered)
            expected = result.to_numpy(float)
            actual = reordered_result.reindex(result.index).to_numpy(float)
            assert np.isfinite(expected).all(), name
            assert expected == pytest.approx(actual, 1e-9, 1e-7), name
            result_count += 1
    assert result_count >= MIN_RESULT_COUNT


def rotate_actors(G):
    """Return a second wave in which each actor has the previous actor's ties."""
    actors = list(G)
    return nx.relabel_nodes(G, dict(zip(actors, actors[1:] + actors[:1], strict=True)))


OPTION_CALLS = {
    "saom": lambda G: nl.saom([G, rotate_actors(G)], "density", seed=1),
    "degrees": lambda G: nl.simulate_ergm(G, "edges", [0], 1, constraints="degrees", seed=1),
    "bd": lambda G: nl.simulate_ergm(G, "edges", [0], 1, constraints="bd(maxout=4)", seed=1),
    "read": lambda G: nl.read(nl.to_matrix(G)),
    "explorer": lambda G: explore.network(G, "kind").code,
}


def test_saom_rejects_edge_cases_in_which_one_tie_changes():
    for _, G, _ in generate_edge_cases():
        with pytest.raises(nl.NetlabError):
            nl.saom(list(make_two_relations(G).values()), "density", seed=1)


@pytest.mark.parametrize("call_name", OPTION_CALLS)
def test_optional_features_accept_edge_cases(call_name):
    accepted_cases = set()
    for name, G, _ in generate_edge_cases():
        with contextlib.suppress(nl.NetlabError):
            assert repr(OPTION_CALLS[call_name](G))
            accepted_cases.add(name)
    assert "directed" in accepted_cases
    assert call_name == "saom" or len(accepted_cases) >= MIN_RESULT_COUNT


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_weights_raise_until_rescaled(unit):
    matrix = nl.to_matrix(make_random_graph(1, valued=True))
    for method in (nl.walktrap, nl.leiden, partial(nl.fit_blockmodel, k=2)):
        with pytest.raises(nl.NetlabError, match="change the units"):
            method(matrix * unit)
    assert nl.walktrap(nl.to_matrix(matrix * unit) / unit) == nl.walktrap(matrix)
    assert nl.describe(matrix * unit).ties == nl.describe(matrix).ties


INVALID_VALUES = [None, "nonsense", -1, 2.5, float("nan"), [], {"a": [1]}, 10**12]


NON_GRAPH_FUNCTIONS = [
    function
    for module in (nl, nl.plot)
    for function in map(module.__getattr__, module.__all__)
    if inspect.isfunction(function)
    and function not in [*GRAPH_FUNCTIONS, nl.check, nl.write, nl.my_progress, nl.fresh_copy]
]


def make_valid_arguments(function, directory):
    """Return arguments that are valid, so that an error is due to the one that a test replaces."""
    directed = function in DIRECTED_FUNCTIONS
    G = nx.gnp_random_graph(12, 0.4, seed=2, directed=directed)
    for index, data in enumerate(G.nodes.values()):
        data.update(kind=index % 2, size=index % 3, school="only")
    distances = nl.profile_distance(G)
    fit = nl.dyad_logit(G, "edges")
    (directory / "ties.csv").write_text("from,to,weight\na,b,1\nb,a,2\nb,c,1\n")
    (directory / "fit.pickle").write_bytes(pickle.dumps(fit))
    argument_values = ARGUMENTS | {
        "G": G, "F": G, "T": G, "relations": {"G": G}, "distances": distances, "table": distances,
        "similarities": distances, "values": distances[0], "fit": fit, "fits": fit, "sizes": [4, 4],
        "path": directory / "ties.csv", "source": directory / "ties.csv", "work": lambda seed, a: a,
        "settings": {"a": [1]}, "tree": nl.cluster(distances), "model": nl.blockmodel(G, "kind"),
    }  # fmt: skip
    valid_arguments = {
        name: argument_values.get(name) for name in get_required_parameters(function)
    }
    if "max_steps" in inspect.signature(function).parameters:
        valid_arguments["max_steps"] = 20
    return valid_arguments | ARGUMENT_OVERRIDES.get(function, lambda **_: {})(
        **argument_values, directory=directory
    )


SAMPSON = nl.datasets.sampson()
WAVES = [nl.datasets.sampson("like", wave) for wave in (1, 2)]
ARGUMENT_OVERRIDES = {
    nl.cluster: lambda distances, **_: {"distances": distances},
    nl.mds: lambda distances, **_: {"distances": distances},
    nl.load: lambda directory, **_: {"path": directory / "fit.pickle"},
    nl.project: lambda **_: {"G": nl.datasets.old_south()},
    nl.affiliations: lambda **_: {"G": nl.datasets.old_south()},
    nl.resolve_unknown: lambda **_: {"rule": "drop"},
    nl.split_network: lambda **_: {"within": "school"},
    nl.simulate_alaam: lambda **_: {"coefficients": [-1, 0, 0.1]},
    nl.fit_joint: lambda **_: {"graphs": nl.JointModel(8, -1).sample(20, seed=1)},
    nl.saom: lambda **_: {"waves": WAVES, "formula": "density + recip"},
    nl.simulate_saom: lambda **_: {"formula": "density + recip", "coefficients": [-1.5, 1]},
    nl.plot.preferences: lambda **_: {
        "fit": nl.saom(WAVES, "density + simX('cloisterville')", seed=1)
    },
    nl.plot.diagnostics: lambda G, **_: {"fit": nl.ergm(G, "edges + gwesp(0.5)", seed=1)},
    nl.save: lambda fit, directory, **_: {"thing": fit, "path": directory / "fit.csv"},
    nl.plot.scatter: lambda table, **_: {"table": table.iloc[:, :2]},
    nl.plot.traces: lambda **_: {"fit": nl.p2(SAMPSON, max_steps=20, seed=1)},
    nl.plot.actor_effects: lambda **_: {"fit": nl.p1(SAMPSON)},
    nl.plot.latent_positions: lambda **_: {"fit": nl.latent_space(SAMPSON, max_steps=20, seed=1)},
    nl.plot.goodness_of_fit: lambda fit, **_: {"table": nl.goodness_of_fit(fit, simulations=5)},
}


@pytest.mark.parametrize(
    "function", GRAPH_FUNCTIONS + NON_GRAPH_FUNCTIONS, ids=lambda function: function.__name__
)
def test_invalid_argument_raises_only_netlab_error(function, tmp_path):
    valid_arguments = make_valid_arguments(function, tmp_path)
    unexpected_errors = []

    def call_function(arguments):
        try:
            return (
                function(arguments["fits"])
                if function is nl.compare_fits
                else function(**arguments)
            )
        finally:
            pyplot.close("all")

    assert call_function(valid_arguments) is not None or valid_arguments["path"].exists()
    for name in set(inspect.signature(function).parameters) - {"ax"}:
        for invalid_value in INVALID_VALUES:
            try:
                call_function(valid_arguments | {name: invalid_value})
            except nl.NetlabError:
                continue
            except Exception as error:
                unexpected_errors.append(f"{name}={invalid_value!r}: {type(error).__name__}")
            assert name != "seed" or invalid_value in (None, 10**12), (
                f"seed={invalid_value!r} was accepted"
            )
    assert not unexpected_errors, unexpected_errors


ACTOR_LIMITED_FUNCTIONS = [f for f in GRAPH_FUNCTIONS if (f.__name__, Quantity.ACTORS) in LIMITS]
OPERATION_LIMITED_SIZES = {nl.dyads: 5_000, nl.edge_betweenness: 5_000, nl.centrality: 60_000}


@pytest.mark.parametrize(
    "function",
    [*ACTOR_LIMITED_FUNCTIONS, *OPERATION_LIMITED_SIZES],
    ids=lambda function: function.__name__,
)
def test_input_over_limit_raises_before_allocating(function):
    actor_count = 1 + (
        OPERATION_LIMITED_SIZES.get(function) or get_limit(function.__name__, Quantity.ACTORS)
    )
    chain = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(actor_count, actor_count))
    tracemalloc.start()
    try:
        with pytest.raises(nl.LimitExceededError):
            function(chain, *(ARGUMENTS[name] for name in get_required_parameters(function)[1:]))
        assert tracemalloc.get_traced_memory()[1] < MAX_PEAK_BYTES
    finally:
        tracemalloc.stop()


def make_cycle_matrix(actor_count):
    return sparse.eye_array(actor_count, k=1) + sparse.eye_array(actor_count, k=1 - actor_count)


OVER_LIMIT_CALLS = {
    "relations": lambda: nl.concor([make_cycle_matrix(5_000)] * 7),
    "tables": lambda: nl.blockmodel([make_cycle_matrix(10_000)] * 2, [range(10_000)]),
    "waves": lambda: nl.saom([nx.cycle_graph(1_000, nx.DiGraph)] * 21),
    "periods": lambda: nl.simulate_saom(make_cycle_matrix(1_000), "density", [0], rates=[1] * 20),
    "runs": lambda: nl.simulate_spread(np.ones((300, 300)), runs=200_000),
    "hub": lambda: nl.walktrap(nx.star_graph(3_001)),
    "walks": lambda: nl.walktrap(
        sum(sparse.eye_array(10_000, k=k) for k in range(1, 7)), steps=100
    ),
}


@pytest.mark.parametrize("case_name", OVER_LIMIT_CALLS)
def test_cost_over_limit_raises(case_name):
    with pytest.raises(nl.LimitExceededError):
        OVER_LIMIT_CALLS[case_name]()


def test_operation_limit_applies_only_to_path_based_centrality():
    scores = nl.centrality(make_cycle_matrix(80_000), ["in_degree", "pagerank"])
    assert np.allclose(scores, [1, 1 / 80_000])
    with pytest.raises(nl.LimitExceededError):
        nl.centrality(make_cycle_matrix(80_000), "closeness")


def simulate_two_waves(G):
    return nl.simulate_saom(G.to_directed(), "density + recip", [-2, 2], seed=1)


LONG_RUNNING_CALLS = {
    "search": lambda G: nl.factions(G, 5, starts=len(G) ** 2, seed=1),
    "exhaustive": lambda G: nl.factions(G.subgraph(range(len(G) // 10)), 2, method="exhaustive"),
    "kliquefinder": lambda G: nl.kliquefinder(G, simulations=len(G) ** 2 // 100, seed=1),
    "leiden": lambda G: nl.leiden(G, starts=len(G) ** 2 // 10, seed=1),
    "edge_betweenness": lambda G: nl.edge_betweenness(G),
    "gibbs": lambda G: nl.ame(G, "edges", rank=2, max_steps=len(G) ** 2, seed=1),
    "hamiltonian": lambda G: nl.latent_space(G, max_steps=len(G) ** 2, seed=1),
    "metropolis": lambda G: nl.simulate_ergm(G, "edges", [-3], every=len(G) ** 4 // 100, seed=1),
    "joint": lambda G: nl.JointModel(30).simulate(len(G) ** 4 // 10, every=len(G) ** 4 // 100),
    "bernoulli": lambda G: nl.small_world(G, simulations=len(G) ** 2 // 2, seed=1),
    "panel": lambda G: nl.saom(simulate_two_waves(G), "density + recip + transTrip", seed=1),
    "permutations": lambda G: nl.qap(
        G,
        "edges + edgecov('ring')",
        covariates={"ring": nx.cycle_graph(len(G))},
        permutations=len(G) ** 2,
        seed=1,
    ),
    "fit": lambda G: nl.goodness_of_fit(nl.dyad_logit(G, "edges"), simulations=len(G) ** 2 // 10),
}


@contextlib.contextmanager
def repeat_interrupt():
    """Interrupt netlab's code repeatedly, since Python ignores an interrupt inside a finalizer."""

    def handle_interrupt(_, frame):
        frames = [caller for caller, _ in traceback.walk_stack(frame)]
        if any(caller.f_globals.get("__name__", "").startswith("netlab.") for caller in frames):
            raise KeyboardInterrupt

    def send_interrupts():
        while not finished.wait(INTERRUPT_INTERVAL_SECONDS):
            _thread.interrupt_main()

    finished = threading.Event()
    previous_handler = signal.signal(signal.SIGINT, handle_interrupt)
    sender_thread = threading.Thread(target=send_interrupts)
    sender_thread.start()
    try:
        yield
    finally:
        finished.set()
        sender_thread.join()
        signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("call_name", LONG_RUNNING_CALLS)
def test_interrupt_stops_long_call_and_its_threads_before_timeout(call_name):
    small, large = (
        nx.connected_watts_strogatz_graph(actor_count, 10, 0.3, seed=1) for actor_count in (30, 300)
    )
    LONG_RUNNING_CALLS[call_name](small)  # Compile first, so that the compiler is not interrupted.
    previous_threads = set(threading.enumerate())
    deadline = time.monotonic() + INTERRUPT_TIMEOUT_SECONDS
    with repeat_interrupt(), pytest.raises(KeyboardInterrupt):
        LONG_RUNNING_CALLS[call_name](large)
    assert time.monotonic() < deadline
    for thread in set(threading.enumerate()) - previous_threads:
        if not thread.daemon:
            thread.join(deadline - time.monotonic())
            assert not thread.is_alive()


@pytest.mark.parametrize("diagonal", ["reciprocal", "ignore", "retain"])
def test_profile_distance_is_invariant_to_large_offset(diagonal):
    small = np.random.default_rng(1).integers(0, 5, (6, 6))
    expected, shifted = (
        nl.profile_distance(small + shift, diagonal=diagonal) for shift in (0, 1e9)
    )
    assert shifted.to_numpy() == pytest.approx(expected.to_numpy())
