"""A benchmark call of every public function, keyed by its maximum actor count, and its inputs.

In a call, G is undirected, D is directed, B is two-mode, and `distances` and `similarities`
are matrices of G.
"""

import networkx as nx
import numpy as np

import netlab as nl

DEFAULT_ACTOR_COUNT = 100_000  # For functions that have no actor limit.
CALLS_BY_ACTOR_LIMIT = {
    300: ["every_method(G, 3, seed=1)"],
    500: [
        "role_table({'D': D})", "compound_relations({'D': D}, 2)",
        "p1(D)", "cross_nested_poisson(D, 'edges + ' + HOMOPHILY)",
    ],
    1_000: [
        "p2(D, 'edges + mutual + ' + HOMOPHILY, seed=1)", "ame(D, 'edges + ' + HOMOPHILY, seed=1)",
        "ame(D, 'edges', rank=2, seed=1)", "latent_space(G, seed=1)",
        "factions(G, 3, seed=1)", "fit_blockmodel(D, 3, seed=1)", "kliquefinder(G, seed=1)",
        "automorphic_search(D, 3, seed=1)", "automorphic_scree(D, seed=1)",
        "group_weighted_mds(G, 'group')", "mds(distances, method='stress')", "edge_betweenness(G)",
        "saom(waves, 'density + recip + transTrip', seed=1)",
        "simulate_saom(D, 'density + recip + transTrip', [-2.5, 2, 0.3], seed=1)",
    ],
    2_000: [
        "rege(D)", "dyad_logit(D, 'edges + ' + HOMOPHILY)", "ergm(G, CLOSURE, seed=1)",
        "ergm(G, CLOSURE, 'mple')", "ergm_statistics(G, CLOSURE)", "change_statistics(G, CLOSURE)",
        "simulate_ergm(G, CLOSURE, [-5, 1, 0.1], seed=1)", "alaam(G, 'odd', seed=1)",
        "simulate_alaam(G, [-1, 0, 0.01], seed=1)", "simulate_panel(len(G), seed=1)",
        "JointModel(len(G), -5, 0, 0, 1, 1).simulate(seed=1, every=10_000)",
        "fit_joint([G], 'odd', alpha2=0)", "graph_statistics(G)", "small_world(G, seed=1)",
        "degree_distribution(G)", "k_triangles(G)", "goodness_of_fit(fit, seed=1)",
        "compare_fits({'one': fit, 'other': fit})", "k_components(G, 3)",
        "local_roles({'D': D})", "cohesive_blocks(G)", "qap(G, 'edges + ' + HOMOPHILY, seed=1)",
    ],
    3_000: ["dyads(G)"],
    5_000: [
        "geodesics(G)", "n_cliques(G, 2)", "n_clans(G, 2)", "k_plexes(G, 2, min_size=4)",
        "clique_overlap(G)", "cluster(distances)", "mds(distances)", "to_distances(similarities)",
        "pca_groups(G, 3)", "crowds(G, seed=1)", "jiggle(G)", "profile_distance(D)", "concor(D)",
        "pca_positions(D, 3)", "maxsim(D)", "catrege(D)", "compose(D, D)", "plot.network(G, 'group')",
        "plot.matrix(G, 'group')", "plot.layout(G)", "stability(G, runs=10, seed=1)",
        "cug_test(D, 'transitivity', 'dyads', seed=1)",
    ],
    10_000: ["to_matrix(G)", "blockmodel(D, 'group')", "walktrap(G)"],
    20_000: ["leading_eigenvector(G)", "centrality(G)", "centralization(G, 'betweenness')"],
    30_000: ["affiliations(B)"],
    50_000: ["fast_greedy(G)"],
    DEFAULT_ACTOR_COUNT: [
        "describe(G)", "components(G)", "to_graph(G)", "symmetrize(D)", "dichotomize(G)",
        "project(B)", "transitivity_levels(G)", "freeman_groups(G)",
        "forbidden_triads(G, 1)", "mixing_matrix(G, 'group')", "density_table(G, 'group')",
        "segregation(G, 'group')", "odds_ratio(G, 'group')", "modularity(G, 'group')", "cliques(G)",
        "k_cores(G, 3)", "agreement(G, 'group', 'odd')", "compare_partitions(G, {'a': 'group'})",
        "structural_equivalence(D)", "automorphic_equivalence(G)", "regular_equivalence(D)",
        "equivalence_test(D, 'group', 'regular')", "exposure(G, 'age')",
        "influence_model(G, 'age', 'odd')", "planted_groups([len(G)], 8 / len(G), seed=1)",
        "sweep(lambda seed, n: n, {'n': range(len(G) // 30)})", "write(G, directory / "
        "'out.csv', without=['attributes'])",
        "resolve_unknown(G, 'drop')", "read(csv_path)", "read_relations(csv_path)", "brokerage(D, 'group')",
        "simulate_spread(G, chance=0.2, duration=1, runs=100, seed=1)", "actor_table(G)",
        "save(nl.actor_table(G), directory / 'actors.csv')", "split_network(G, [set(G)])",
    ],
    300_000: ["rnm(G, seed=1)", "rnm_rounds(G, seed=1)", "mcl(G)"],
    1_000_000: ["leiden(G, seed=1)"],
}  # fmt: skip


def get_call(function_name):
    calls = (call for group in CALLS_BY_ACTOR_LIMIT.values() for call in group)
    return next(call for call in calls if call.startswith(f"{function_name}("))


def make_planted_network(actor_count, is_dense, directed=False):
    """Return three planted groups, with a mean degree of about 8 or, if `is_dense`, density 0.3."""
    within_density = 0.6 if is_dense else 18 / actor_count
    between_density = 0.15 if is_dense else 3 / actor_count
    group_sizes = [len(group) for group in np.array_split(range(actor_count), 3)]
    G = nl.planted_groups(group_sizes, within_density, between_density, directed=directed, seed=1)
    for index, attributes in enumerate(G.nodes.values()):
        attributes.update(odd=index % 2, age=index % 7)
    return G


def make_two_mode_network(actor_count, is_dense):
    """Return one event per ten actors, with a mean degree of 3 or, if `is_dense`, density 0.3."""
    event_count = actor_count // 10
    density = 0.3 if is_dense else min(3 / event_count, 0.5)
    return nx.bipartite.random_graph(actor_count, event_count, density, seed=1)


def write_edge_list(G, path):
    nl.write(G, path, without=["attributes"])
    return path


class CallInputs(dict):
    """The namespace in which a call is evaluated. Each input is created on first access."""

    def __init__(self, actor_count, is_dense, directory):
        homophily = "nodematch('group')"
        closure = f"edges + {homophily} + gwesp(0.5)"
        super().__init__(directory=directory, HOMOPHILY=homophily, CLOSURE=closure)
        self.factories = {
            "G": lambda: make_planted_network(actor_count, is_dense),
            "D": lambda: make_planted_network(actor_count, is_dense, directed=True),
            "B": lambda: make_two_mode_network(actor_count, is_dense),
            "similarities": lambda: nl.to_matrix(self["G"]) + np.eye(actor_count),
            "distances": lambda: nl.profile_distance(self["G"]),
            "fit": lambda: nl.dyad_logit(self["G"], "edges"),
            "waves": lambda: [
                self["D"],
                nl.simulate_saom(self["D"], "density + recip", [-3, 2], seed=1)[-1],
            ],
            "csv_path": lambda: write_edge_list(self["G"], directory / f"{actor_count}.csv"),
        }

    def compile_call(self, call):
        """Create the inputs that `call` uses, and return a function that evaluates it."""
        code = compile(f"nl.{call}", call, "eval")
        for name in self.factories.keys() & code.co_names:
            self[name]
        return lambda: eval(code, {"nl": nl, **self})

    def __missing__(self, name):
        self[name] = self.factories[name]()
        return self[name]
