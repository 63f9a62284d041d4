"""A call for every result type and model variant, and the observable behaviour of a result.

Run with a release's Python, this script writes the fixtures of that release's format:

    python tests/stored_results.py tests/results/stored/format_2

It uses public names only, so the same calls run on that release and on the current code.
"""

import io
import json
import pickle
import sys
import tarfile
from functools import cached_property
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl

SAMPLE_VALUE_COUNT = 12

# G is undirected, D directed, V valued, B two-mode, and U directed with unknown pairs.
DESCRIPTIVE_CALLS = [
    "affiliations(B)", "dichotomize(V, 2)", "dyads(U, attributes=['group', 'age'])", "project(B)",
    "resolve_unknown(U, 'drop')", "symmetrize(U)", "to_graph(U)", "to_graph(V)", "to_graph(B)",
    "to_matrix(U)", "read(survey)", "read_relations(survey)", "datasets.sampson()",
    "datasets.old_south()", "brokerage(D, 'group')", "centrality(G, ['degree', 'bonacich'])",
    "centralization(G)", "components(G)", "components(mixed_names)", "centrality(mixed_names)",
    "cug_test(D, 'transitivity', 'edges', 20, seed=1)", "cug_test(D, 'triad_census', 'dyads', 20, seed=1)",
    "cug_test(G, lambda H: nx.density(H) + nx.transitivity(H), 'degrees', 20, seed=1)",
    "degree_distribution(G)", "describe(U)", "describe(B)", "describe(nl.read(survey))",
    "geodesics(G)", "graph_statistics(G)", "k_triangles(G)", "small_world(G, simulations=20, seed=1)",
    "simulate_spread(G, ['Medici'], chance=0.5, runs=5, seed=1)",
    "simulate_spread(G, ['Medici', 'Strozzi'], threshold=2)",
    "agreement(G, 'group', 'odd')", "clique_overlap(G)", "cliques(G)", "cohesive_blocks(G)",
    "compare_partitions(G, {'a': 'group', 'b': 'odd'})", "crowds(G, seed=1)",
    "density_table(G, 'group')", "edge_betweenness(G, seed=1)", "every_method(G, 3, seed=1)",
    "factions(G, 2, seed=1)", "factions(G, 3, method='tabu', seed=1)", "fast_greedy(G, seed=1)",
    "forbidden_triads(valued_undirected, 1)", "freeman_groups(valued_undirected)",
    "group_weighted_mds(G, 'group')", "jiggle(G, seed=1)", "k_components(G, 2)", "k_cores(G, 2)",
    "k_plexes(G, 2)", "kliquefinder(G, simulations=9, seed=1)", "leading_eigenvector(G, seed=1)",
    "leiden(G, seed=1)", "mcl(G, seed=1)", "mixing_matrix(G, 'group')", "modularity(G, 'group')",
    "n_clans(G, 2)", "n_cliques(G, 2)", "odds_ratio(G, 'group')", "pca_groups(G, 2, seed=1)",
    "planted_groups([4, 4], seed=1)", "rnm(G, seed=1)", "rnm_rounds(G, 2, variables=2, seed=1)",
    "segregation(G, 'group')", "stability(G, runs=5, seed=1)",
    "transitivity_levels(valued_undirected)", "walktrap(G, seed=1)",
    "cluster(nl.profile_distance(G))", "mds(nl.profile_distance(G))", "to_distances(nl.rege(D))",
    "automorphic_equivalence(G)", "automorphic_scree(D, 3, seed=1)",
    "automorphic_search(D, 2, seed=1)", "blockmodel(U, 'group')", "blockmodel(relations, 'group')",
    "catrege(D)", "compose(D, D)", "compound_relations(relations, 1)", "concor(D, seed=1)",
    "equivalence_test(D, 'group', 'structural')", "fit_blockmodel(D, 2, seed=1)",
    "fit_blockmodel(relations, 2, seed=1)", "local_roles(relations)", "maxsim(D)",
    "pca_positions(D, 3, seed=1)", "profile_distance(D)", "rege(D)", "regular_equivalence(D)",
    "role_table({'child': nl.datasets.family()})", "structural_equivalence(D)",
    "actor_table(G, component=nl.components(G), degree=nl.centrality(G, 'degree'))",
    "plot.layout(G)",
]  # fmt: skip
MODEL_CALLS = [
    "JointModel(8, -1, 0, 0, 0.2, 0.3)", "JointModel(8, -1, 0, 0, 0.2, 0.3).sample(5, seed=1)",
    "JointModel(8, -1, 0, 0, 0.2, 0.3).simulate(500, 100, seed=1)",
    "fit_joint(nl.JointModel(8, -1, 0, 0, 0.2, 0.3).sample(30, seed=1), seed=1)",
    "alaam(G, 'odd', covariates=['age'], seed=1)", "alaam(D, 'odd', seed=1)",
    "alaam(waves[0], 'odd', seed=1)",
    "ame(D, SAME, max_steps=20, seed=1)", "ame(U, 'edges', rank=2, max_steps=20, seed=1)",
    "ame(V, SAME, 'normal', max_steps=20, seed=1)",
    "ame(V, 'edges', 'normal', 1, 'lecture', max_steps=20, seed=1)",
    "ame(G, 'edges', rank=1, max_steps=20, seed=1)",
    "ame(D, 'edges', sender=False, receiver=False, reciprocity=False, max_steps=20, seed=1)",
    "change_statistics(G, 'edges + triangle')", "ergm_statistics(G, 'edges + triangle')",
    "compare_fits(nl.dyad_logit(D, 'edges'), nl.dyad_logit(D, SAME))",
    "cross_nested_poisson(V, SAME, seed=1)",
    "dyad_logit(U, SAME + \" + nodeocov('age')\", seed=1)",
    "dyad_logit(G, \"edges + edgecov('business')\", covariates={'business': business}, seed=1)",
    "ergm(D, SAME, seed=1)", "ergm(D, SAME + ' + mutual', seed=1)", "ergm(U, 'edges + mutual', seed=1)",
    "ergm(G, 'edges + gwesp(0.5)', seed=1)",
    "ergm(G, 'edges + triangle + kstar(2) + gwdegree(0.5)', 'mple', seed=1)",
    "ergm(D, 'edges + ttriple + ctriple + istar(2)', 'mple', seed=1)",
    "ergm(D, 'edges + gwesp(0.5) + gwnsp(0.5) + dsp(1) + twopath', 'mple', seed=1)",
    "ergm(D, PARTNER_TYPES, 'mple', seed=1)",
    "ergm(waves[0], 'edges + ostar(2) + gwidegree(0.5)', 'mple', seed=1)",
    "ergm(G, 'edges + offset(triangle)', offset_coef=[0.1], seed=1)",
    "ergm(nl.datasets.wasserman_faust(), 'edges + offset(mutual)', offset_coef=[-float('inf')], seed=1)",
    "ergm(G, \"edges + nodemix('isolated_pair')\", covariates={'isolated_pair': isolated_pair}, seed=1)",
    "ergm(D, 'edges + mutual', constraints='bd(maxout=4)', seed=1)",
    "ergm(D, 'mutual', constraints='odegrees', seed=1)", "ergm(D, 'mutual', constraints='idegrees', seed=1)",
    "ergm(D, 'mutual', constraints='edges', seed=1)", "ergm(G, 'triangle', constraints='degrees', seed=1)",
    "exposure(U, 'age')", "goodness_of_fit(nl.dyad_logit(G, 'edges'), 'degree', simulations=5, seed=1)",
    "influence_model(waves[0], 'age', 'drinking', covariates=['group'], seed=1)",
    "influence_model(waves[0], 'age', 'odd', family='logit', seed=1)",
    "latent_space(U, SAME, max_steps=20, seed=1)", "latent_space(G, 'edges', 1, max_steps=20, seed=1)",
    "latent_space(D, method='mle', seed=1)",
    "p1(D, seed=1)", "p2(U, SAME + ' + mutual', max_steps=20, seed=1)",
    "qap(V, SAME, permutations=20, seed=1)", "qap(U, SAME, family='logistic', permutations=20, seed=1)",
    "saom(waves, seed=1)",
    "saom(waves, 'density + recip + outPopSqrt', seed=1)",
    "saom(waves, 'density + recip + outPopSqrt(parameter=1) + transTrip + cycle3', seed=1)",
    "saom(waves, 'density + recip + transRecTrip + gwespFF + inPop + outAct', seed=1)",
    "saom(waves, 'density + recip + inPopSqrt + outPop + outActSqrt', seed=1)",
    "saom(waves, COVARIATE_EFFECTS, covariates={'distance': distance}, seed=1)",
    "saom(waves, \"density + recip + simX('drinking')\", behaviour='drinking', seed=1)",
    "saom(waves, behaviour='drinking', influence=\"linear + totAlt + indeg + effFrom('age')\", seed=1)",
    "saom(waves, behaviour='drinking', influence='linear + avSim + outdeg', seed=1)",
    "saom(waves, behaviour='drinking', influence='linear + totSim', seed=1)",
    "saom(incomplete_waves, seed=1)",
    "simulate_alaam(G, [-1, 0, 0.1], seed=1)", "simulate_ergm(G, 'edges', [-1], 2, seed=1)",
    "simulate_panel(12, seed=1)", "simulate_saom(D, 'density + recip', [-1.5, 1], seed=1)",
    "sweep(lambda seed, n: {'square': n * n}, {'n': [1, 2]}, seed=1)",
]  # fmt: skip
CALLS = DESCRIPTIVE_CALLS + MODEL_CALLS


def add_attributes(graph):
    for index, attributes in enumerate(graph.nodes.values()):
        attributes.setdefault("group", "abc"[index % 3])
        attributes.update(odd=index % 2, age=20 + index * 5 % 7)
    return graph


def remove_responses(graph, actor):
    """Copy `graph`, with every tie that `actor` sends unknown."""
    matrix = nl.to_matrix(graph).astype(float)
    matrix.loc[actor] = np.nan
    incomplete = nl.to_graph(matrix)
    for name, attributes in graph.nodes.items():
        incomplete.nodes[name].update(attributes)
    return incomplete


class Inputs(dict):
    """The variables that the calls use."""

    def __init__(self):
        directed = add_attributes(nl.datasets.sampson())
        valued = add_attributes(nl.datasets.sampson(valued=True))
        first_wave = add_attributes(nl.planted_groups([15, 15], 0.25, 0.05, directed=True, seed=1))
        nx.set_node_attributes(
            first_wave, {actor: 1 + actor % 4 for actor in first_wave}, "drinking"
        )
        waves = nl.simulate_saom(
            first_wave,
            "density + recip",
            {"density": -1.5, "recip": 1.5, "linear": 0, "quad": -0.2},
            rates=[4, 4],
            behaviour="drinking",
            influence="linear + quad",
            behaviour_rates=[1, 1],
            seed=1,
        )
        actors = list(first_wave)
        survey = pd.DataFrame(
            [[0, 1, 0, 1], [np.nan] * 4, [1, 1, 0, 0], [0, 0, 1, 0]],
            index=["Ana", "Ben", "Chen", "Dev"],
            columns=["Ana", "Ben", "Chen", "Dev"],
        )
        partner_types = ["ITP", "OSP", "ISP", "RTP"]
        super().__init__(
            nl=nl,
            nx=nx,
            G=add_attributes(nl.datasets.florentine()),
            D=directed,
            V=valued,
            B=nl.datasets.old_south(),
            U=remove_responses(directed, list(directed)[2]),
            valued_undirected=nl.symmetrize(valued),
            isolated_pair={name: name in ("Pucci", "Pazzi") for name in nl.datasets.florentine()},
            business=nl.datasets.florentine("business"),
            mixed_names=nx.path_graph([1, 2.5, "three", (4, "a")]),
            relations={"like": directed, "dislike": nl.datasets.sampson("dislike")},
            survey=survey,
            waves=waves,
            incomplete_waves=[
                waves[0].subgraph(actors[1:]),
                remove_responses(waves[1], actors[2]),
                waves[2],
            ],
            distance=pd.DataFrame(np.add.outer(range(30), range(30)) % 5, actors, actors),
            SAME="edges + nodematch('group')",
            PARTNER_TYPES="edges" + "".join(f" + gwesp(0.5, type='{t}')" for t in partner_types),
            COVARIATE_EFFECTS="density + recip + egoX('age') + altX('age') + egoXaltX('age')"
            " + sameX('group') + X('distance')",
        )

    def evaluate(self, call):
        return eval(f"nl.{call}", dict(self))


def summarize_table(table):
    """Summarize a table by its shape, attrs, sum and a sample of its numbers."""
    numbers = pd.DataFrame(table).select_dtypes(["number", "bool"]).to_numpy(float).ravel()
    numbers = np.nan_to_num(numbers, nan=-1, posinf=-2, neginf=-3)
    step = max(len(numbers) // SAMPLE_VALUE_COUNT, 1)
    return [*table.shape, numbers.sum(), *numbers[::step]]


def summarize_graph(graph):
    behaviours = pd.DataFrame(graph.nodes.values()).filter(["odd", "drinking", "attributed"])
    matrix = nl.to_matrix(graph).fillna(-1).to_numpy(float)
    # Weighting by index makes the summary depend on which pairs are tied.
    weights = np.arange(matrix.size).reshape(matrix.shape)
    return [len(graph), matrix.sum(), (weights * matrix).sum(), summarize_table(behaviours)]


def get_behaviour(result):
    """What a user can observe of `result`, as JSON values."""
    if isinstance(result, dict):
        return {str(key): get_behaviour(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [get_behaviour(value) for value in result]
    if isinstance(result, nx.Graph):
        return {"graph": summarize_graph(result), "describe": repr(nl.describe(result))}
    if isinstance(result, pd.DataFrame | pd.Series):
        return {"table": summarize_table(result), "attrs": repr(result.attrs)}
    behaviour = {"printed": repr(result)}
    if hasattr(result, "to_frame"):
        # An unconverged fit's table has had a `warning` column since format 2 was stored.
        table = result.to_frame().drop(columns="warning", errors="ignore")
        behaviour["table"] = summarize_table(table)
    if isinstance(result, nl.Fit):
        behaviour["predict"] = summarize_table(result.predict())
        behaviour["simulate"] = [summarize_graph(graph) for graph in result.simulate(2, seed=3)]
        try:
            behaviour["loglik"] = result.loglik
        except nl.NetlabError:
            behaviour["loglik"] = None
    return behaviour


def iterate_objects(root):
    """Yield each netlab object that `root` holds, at any depth."""
    objects = []

    class Collector(pickle.Pickler):
        def reducer_override(self, value):
            if type(value).__module__.startswith("netlab."):
                objects.append(value)
            return NotImplemented

    Collector(io.BytesIO()).dump(root)
    yield from objects


def get_cached_names(cls):
    return {name for name in dir(cls) if isinstance(getattr(cls, name, None), cached_property)}


def fill_caches(result):
    for value in iterate_objects(result):
        for name in get_cached_names(type(value)):
            try:
                getattr(value, name)
            except nl.NetlabError:  # The property is undefined for this variant.
                continue


def write_fixtures(path_prefix):
    """Write each result before and after use to an archive, and its behaviour to a JSON file."""
    inputs = Inputs()
    behaviours = {}
    with tarfile.open(f"{path_prefix}.tar.xz", "w:xz") as archive:
        for index, call in enumerate(CALLS):
            result = inputs.evaluate(call)
            pickles = {"fresh": pickle.dumps(result)}
            behaviours[call] = get_behaviour(result)
            fill_caches(result)
            pickles["used"] = pickle.dumps(result)
            for state, content in pickles.items():
                member = tarfile.TarInfo(f"{index}_{state}.pickle")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    lines = [f"{json.dumps(call)}: {json.dumps(value)}" for call, value in behaviours.items()]
    Path(f"{path_prefix}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    write_fixtures(sys.argv[1])
