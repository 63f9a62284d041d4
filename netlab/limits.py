"""The size limits of all methods. The checks, docstrings, docs and tests read this table."""

from enum import StrEnum
from typing import NamedTuple

from netlab.errors import LimitExceededError

SUBGRAPH_HINT = "Select a subgraph with G.subgraph(actors)."
LEIDEN_HINT = "Use nl.leiden."
RNM_HINT = "Use nl.rnm."
LOG_TRANSFORM_HINT = (
    "The largest values would dominate. Take logarithms: np.log(1 + nl.to_matrix(G))."
)
IMAGE_HINT = "Use the image matrices of a blockmodel."


class Operation(StrEnum):
    """A limited computation other than a public function. Its value starts the error message."""

    WORD_TABLE = "A Word table"
    EXCEL_SHEET = "An Excel sheet"
    WEIGHTED_PATHS = "Weighted shortest path search"
    FREEMAN_GROUPS = "Freeman's method"
    GROUP_TABLE = "A group-by-group table"
    MEMBERSHIP_TABLE = "A membership table"
    STRESS_MDS = "MDS with method='stress'"
    EXHAUSTIVE_SEARCH = "Exhaustive partition search"
    PERMUTATION_SEARCH = "Exhaustive permutation search"
    EXACT_MATCHING = "Exact matching of more than ten distinct values"
    COMPOSITION = "Composition of relations"
    LATENT_SPACE_MLE = "latent_space with method='mle'"
    INTERACTION = "An interaction"
    RANGE = "A range"
    FACTOR = "A factor"
    FORMULA = "A formula"
    MODEL = "A model"
    PREDICTION = "A table of predicted ties"
    GROUPED_MODEL = "A model with `within`"
    FIGURE = "A figure"
    DENDROGRAM = "A dendrogram"
    BAR_CHART = "A bar chart"
    EXPLORER = "An explorer"


class Quantity(StrEnum):
    """What a limit counts."""

    ACTORS = "actors"
    BARS = "bars"
    BYTES = "bytes"
    CATEGORIES = "categories"
    CELLS = "cells"
    CHARACTERS = "characters"
    COLUMNS = "columns"
    COMPOUND_TIES = "compound ties"
    DECLARED_ACTORS = "declared actors"
    DEGREE = "ties per actor"
    GROUPS = "groups"
    NUMBERS = "numbers"
    OPERATIONS = "operations"
    ORDERED_PAIRS = "ordered pairs"
    REACHABLE_PAIRS = "reachable pairs"
    ROWS = "rows"
    SETS = "sets"
    TERMS = "terms"
    TIED_PAIRS = "tied pairs"
    TIES = "ties"
    TOTAL_ACTORS = "actors in all relations"
    TRIADS = "triads"
    TWO_PATHS = "two-paths"
    UNKNOWN_PAIRS = "unknown pairs"
    VALUES = "values"
    WEIGHT_RATIO = "times the median value"


class Limit(NamedTuple):
    """An upper bound. Each of the `subjects` is a public function's name or an `Operation`."""

    subjects: list[str]
    maximum: float
    quantity: Quantity
    hint: str = SUBGRAPH_HINT
    definition: str = ""

    @property
    def unit(self) -> str:
        return f"{self.quantity} ({self.definition})" if self.definition else str(self.quantity)


LIMITS_BY_TOPIC = {
    "Data": [
        Limit(["read"], 500e6, Quantity.BYTES, "Split the file, or save the ties as CSV."),
        Limit(["read"], 100e6, Quantity.CELLS, "Look for a line with too many fields."),
        Limit(
            ["read"], 2e6, Quantity.DECLARED_ACTORS, "Check the actor count in the file's header."
        ),
        Limit(["read"], 20e6, Quantity.TOTAL_ACTORS, "Split the file."),
        Limit(
            ["read"],
            20e6,
            Quantity.UNKNOWN_PAIRS,
            "Add a row for each nominee, or save the ties as an edge list.",
            definition="of nominees who were not surveyed",
        ),
        Limit([Operation.WORD_TABLE], 63, Quantity.COLUMNS, "Use .xlsx or .csv."),
        Limit([Operation.WORD_TABLE], 50_000, Quantity.CELLS, "Use .xlsx or .csv."),
        Limit([Operation.EXCEL_SHEET], 16_384, Quantity.COLUMNS, "Use .csv."),
        Limit([Operation.EXCEL_SHEET], 1_048_575, Quantity.ROWS, "Use .csv."),
        Limit(["planted_groups"], 2e6, Quantity.ACTORS, "Use smaller groups."),
        Limit(["planted_groups"], 10e6, Quantity.TIES, "Reduce `p_in` or `p_out`."),
        Limit(["to_matrix"], 10_000, Quantity.ACTORS),
        Limit(["dyads"], 10e6, Quantity.ORDERED_PAIRS),
        Limit(["affiliations"], 100e6, Quantity.CELLS),
        Limit(["project"], 10e6, Quantity.TIED_PAIRS),
    ],
    "Description": [
        Limit(
            ["centrality"],
            1e10,
            Quantity.OPERATIONS,
            definition="for paths, actors × ties; for constraint, two-paths",
        ),
        Limit(
            ["centralization", "brokerage", "cug_test"],
            1e10,
            Quantity.OPERATIONS,
            definition="in total",
        ),
        Limit(["cug_test"], 5_000, Quantity.ACTORS),
        Limit(
            ["simulate_spread"],
            2e8,
            Quantity.CELLS,
            "Reduce `runs`.",
            definition="runs × actors",
        ),
        Limit(
            ["simulate_spread"],
            1e10,
            Quantity.OPERATIONS,
            "Reduce `runs`.",
            definition="runs × ties",
        ),
        Limit(["geodesics"], 5_000, Quantity.ACTORS),
        Limit(
            [Operation.WEIGHTED_PATHS],
            1e10,
            Quantity.OPERATIONS,
            "Pass weight=None, or remove weak ties.",
            definition="actors × ties",
        ),
        Limit(
            ["graph_statistics", "small_world", "degree_distribution", "k_triangles"],
            2_000,
            Quantity.ACTORS,
        ),
        Limit(
            ["small_world"],
            3e10,
            Quantity.OPERATIONS,
            f"Reduce `simulations`. {SUBGRAPH_HINT}",
            definition="simulations × actors³ / 64",
        ),
    ],
    "Subgroups": [
        Limit([Operation.FREEMAN_GROUPS], 2e9, Quantity.TWO_PATHS),
        Limit(["forbidden_triads"], 5e6, Quantity.TRIADS, "Count them with transitivity_levels."),
        Limit([Operation.GROUP_TABLE], 5_000, Quantity.GROUPS, "Merge some groups."),
        Limit(
            ["cliques", "n_cliques", "n_clans", "k_plexes"],
            200_000,
            Quantity.SETS,
            "Increase `min_size`, select a dense subgraph with nl.k_cores, or use nl.leiden.",
        ),
        Limit(["n_cliques", "n_clans", "k_plexes"], 5_000, Quantity.ACTORS),
        Limit(
            ["n_cliques", "n_clans"],
            500_000,
            Quantity.REACHABLE_PAIRS,
            f"Reduce `n`. {SUBGRAPH_HINT}",
        ),
        Limit(
            ["k_plexes"],
            2e9,
            Quantity.OPERATIONS,
            "Reduce `k`, increase `min_size`, or use nl.k_cores.",
        ),
        Limit(
            ["k_components"],
            3e7,
            Quantity.OPERATIONS,
            definition="actors × ties, in a subgraph whose connectivity is tested",
        ),
        Limit(["clique_overlap"], 5_000, Quantity.ROWS),
        Limit(
            [Operation.MEMBERSHIP_TABLE], 100e6, Quantity.CELLS, "Iterate over the groups instead."
        ),
        Limit(["factions", "kliquefinder"], 1_000, Quantity.ACTORS, "Use nl.leiden or nl.rnm."),
        Limit(["pca_groups", "crowds", "jiggle"], 5_000, Quantity.ACTORS, RNM_HINT),
        Limit(["leading_eigenvector"], 20_000, Quantity.ACTORS, LEIDEN_HINT),
        Limit(["fast_greedy"], 50_000, Quantity.ACTORS, LEIDEN_HINT),
        Limit(["fast_greedy"], 1e6, Quantity.TIES, LEIDEN_HINT),
        Limit(["fast_greedy", "walktrap"], 3_000, Quantity.DEGREE, LEIDEN_HINT),
        Limit(["rnm", "rnm_rounds", "mcl"], 300_000, Quantity.ACTORS),
        Limit(
            ["rnm_rounds"],
            1e8,
            Quantity.VALUES,
            "Reduce `variables`.",
            definition="rounds × actors × variables",
        ),
        Limit(["mcl"], 5e9, Quantity.TWO_PATHS, LEIDEN_HINT),
        Limit(["leiden"], 1e6, Quantity.ACTORS),
        Limit(["leiden"], 20e6, Quantity.TIES, "Remove weak ties with nl.dichotomize."),
        Limit(
            ["edge_betweenness"],
            3e10,
            Quantity.OPERATIONS,
            LEIDEN_HINT,
            definition="actors × ties²",
        ),
        Limit(["stability"], 5_000, Quantity.ACTORS),
        Limit(["walktrap"], 10_000, Quantity.ACTORS, LEIDEN_HINT),
        Limit(
            ["walktrap"], 5e10, Quantity.OPERATIONS, LEIDEN_HINT, definition="actors × ties × steps"
        ),
        Limit(["cohesive_blocks"], 3e7, Quantity.OPERATIONS, definition="actors × ties"),
        Limit(["every_method"], 300, Quantity.ACTORS, "Call the methods individually."),
        Limit(["group_weighted_mds"], 1_000, Quantity.ACTORS),
    ],
    "Clustering and searches": [
        Limit(["cluster", "mds"], 5_000, Quantity.ROWS, "For a large network, use nl.rnm."),
        Limit([Operation.STRESS_MDS], 1_000, Quantity.ACTORS, "Use method='classical'."),
        Limit(
            ["factions", "fit_blockmodel", "automorphic_search", "automorphic_scree"],
            50,
            Quantity.GROUPS,
            "Use nl.leiden, or cut a tree from nl.cluster.",
        ),
        Limit(
            [Operation.EXHAUSTIVE_SEARCH],
            1e9,
            Quantity.OPERATIONS,
            "Omit `method` to use a heuristic search.",
            definition="partitions × operations per criterion evaluation",
        ),
        Limit(["fit_blockmodel"], 1e6, Quantity.WEIGHT_RATIO, LOG_TRANSFORM_HINT),
        Limit(["automorphic_search"], 1_000, Quantity.WEIGHT_RATIO, LOG_TRANSFORM_HINT),
    ],
    "Positions and roles": [
        Limit(
            ["automorphic_equivalence"], 1e8, Quantity.OPERATIONS, definition="actors × components"
        ),
        Limit(
            [Operation.PERMUTATION_SEARCH],
            11,
            Quantity.ACTORS,
            "method='orbits' gives the same classes.",
        ),
        Limit(
            ["regular_equivalence", "catrege"],
            1e8,
            Quantity.OPERATIONS,
            "A long path needs one iteration per tie. Select a subgraph with G.subgraph(actors).",
            definition="iterations × ties",
        ),
        Limit(
            ["profile_distance", "concor", "pca_positions", "maxsim", "catrege"],
            5_000,
            Quantity.ACTORS,
        ),
        Limit(
            ["profile_distance", "concor", "pca_positions", "maxsim", "blockmodel"],
            1.5e8,
            Quantity.CELLS,
            f"Use fewer relations. {SUBGRAPH_HINT}",
            definition="relations × actors²",
        ),
        Limit([Operation.EXACT_MATCHING], 2_000, Quantity.ACTORS, "Round the values."),
        Limit(["rege"], 2_000, Quantity.ACTORS, "Use nl.catrege."),
        Limit(
            ["rege"],
            5e11,
            Quantity.OPERATIONS,
            "Round the values, or remove weak ties.",
            definition="iterations × ties²",
        ),
        Limit(
            ["automorphic_search", "automorphic_scree"], 1_000, Quantity.ACTORS, "Use nl.maxsim."
        ),
        Limit(
            ["fit_blockmodel"],
            1_000,
            Quantity.ACTORS,
            "Cluster nl.profile_distance(G), or use nl.concor.",
        ),
        Limit(["blockmodel"], 10_000, Quantity.ACTORS, "Use nl.density_table."),
        Limit(["compose"], 10e6, Quantity.COMPOUND_TIES, IMAGE_HINT),
        Limit(["role_table", "compound_relations"], 500, Quantity.ACTORS, IMAGE_HINT),
        Limit(["local_roles"], 2_000, Quantity.ACTORS, IMAGE_HINT),
        Limit(
            [Operation.COMPOSITION],
            3e11,
            Quantity.OPERATIONS,
            "Reduce the maximum length of the compound relations.",
            definition="compounds × actors³",
        ),
    ],
    "Models": [
        Limit(["p1", "cross_nested_poisson"], 500, Quantity.ACTORS),
        Limit(["p2", "ame", "latent_space"], 1_000, Quantity.ACTORS),
        Limit(
            [Operation.LATENT_SPACE_MLE],
            200,
            Quantity.ACTORS,
            "Omit `method` to sample from the posterior.",
        ),
        Limit(
            ["dyad_logit", "ergm", "ergm_statistics", "change_statistics", "simulate_ergm"],
            2_000,
            Quantity.ACTORS,
        ),
        Limit(
            ["ergm"],
            3e7,
            Quantity.OPERATIONS,
            "Use nl.ame, or method='mple'.",
            definition="ties × operations per toggle, counted as at least 100",
        ),
        Limit(
            ["alaam", "simulate_alaam", "simulate_panel", "JointModel", "fit_joint"],
            2_000,
            Quantity.ACTORS,
        ),
        Limit(
            ["JointModel"],
            2e8,
            Quantity.CELLS,
            "Simulate fewer graphs, or increase `every`.",
            definition="graphs × actors²",
        ),
        Limit(["qap"], 2_000, Quantity.ACTORS),
        Limit(
            ["qap"],
            1e11,
            Quantity.OPERATIONS,
            "Reduce `permutations`.",
            definition="permutations × pairs × terms",
        ),
        Limit(["saom", "simulate_saom"], 1_000, Quantity.ACTORS),
        Limit(
            ["saom", "simulate_saom"],
            2e7,
            Quantity.CELLS,
            "Use fewer waves.",
            definition="waves × actors², summed over the groups",
        ),
        Limit(
            ["saom"],
            1_000,
            Quantity.GROUPS,
            "Use fewer groups or waves.",
            definition="counted once for each period",
        ),
        Limit([Operation.PREDICTION], 10_000, Quantity.ACTORS, "Use fit.simulate()."),
        Limit([Operation.GROUPED_MODEL], 500_000, Quantity.ACTORS, "Select some of the groups."),
        Limit(
            [Operation.GROUPED_MODEL],
            1e7,
            Quantity.CELLS,
            "Select some of the groups.",
            definition="the sum of the squared group sizes",
        ),
        Limit([Operation.FORMULA], 2_000, Quantity.CHARACTERS, "Use fewer terms."),
        Limit(
            [Operation.INTERACTION],
            200,
            Quantity.TERMS,
            "Use fewer terms, or merge some categories.",
        ),
        Limit([Operation.RANGE], 2_500, Quantity.NUMBERS, "Use a shorter range."),
        Limit(
            [Operation.FACTOR],
            50,
            Quantity.CATEGORIES,
            "If the attribute is numeric, use nodecov.",
        ),
        Limit(
            [Operation.MODEL],
            1.5e8,
            Quantity.VALUES,
            "Use fewer terms.",
            definition="terms × pairs",
        ),
    ],
    "Figures and explorers": [
        Limit([Operation.FIGURE], 5_000, Quantity.ACTORS),
        Limit(
            [Operation.FIGURE], 400_000, Quantity.TIES, definition="an undirected tie counts twice"
        ),
        Limit([Operation.DENDROGRAM], 5_000, Quantity.ACTORS, "Use tree.cut(k) instead."),
        Limit([Operation.BAR_CHART], 200, Quantity.BARS, "Use values.nlargest(20)."),
        Limit(
            [Operation.EXPLORER],
            300,
            Quantity.ACTORS,
            definition="explore.network has the limit of a figure",
        ),
    ],
}

LIMITS = {
    (subject, limit.quantity): limit
    for limits in LIMITS_BY_TOPIC.values()
    for limit in limits
    for subject in limit.subjects
}


def get_limit(subject: str, quantity: Quantity) -> int:
    return int(LIMITS[subject, quantity].maximum)


def check_limit(
    subject: str, quantity: Quantity, input_size: float, *, is_lower_bound: bool = False
) -> None:
    """Raise if `input_size` exceeds the limit. `is_lower_bound` means that counting stopped at
    `input_size`."""
    limit = LIMITS[subject, quantity]
    if input_size > limit.maximum:
        actual = "more" if is_lower_bound else f"{input_size:,.0f}"
        raise LimitExceededError(
            f"{subject} is limited to {limit.maximum:,.0f} {limit.unit}, and this input has "
            f"{actual}. {limit.hint}"
        )
