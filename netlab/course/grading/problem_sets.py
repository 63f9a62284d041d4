"""The questions of the problem sets, one set for each part of the course."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netlab.course.grading import essay_answers
from netlab.course.grading.problem_data import (
    SimulatedData,
    simulate_club,
    simulate_firm,
    simulate_friendship_panel,
    simulate_office,
    simulate_school,
)


class ProblemSet(NamedTuple):
    """The data generator and the questions of one problem set."""

    lesson_range: str
    description: str
    simulate_data: Callable[[np.random.Generator], SimulatedData]
    questions: list[tuple[str, str]]  # A prompt, and an expression that evaluates to its answer.
    essay: tuple[
        str, Callable[..., str]
    ]  # A prompt, and a function from networks to a model answer.


def _format_estimate_lookup(fit_expression: str, term: str) -> str:
    return f'{fit_expression}.coefficients.loc["{term}", "estimate"]'


PROBLEM_SETS = {
    "subgroups": ProblemSet(
        "02 to 08",
        "`club` says which members of a sports club are friends. Each plays in a `team`.",
        simulate_club,
        [
            ("What is the density?", "nl.describe(club).density"),
            ("What is the segregation index of the teams?", 'nl.segregation(club, "team")'),
            ("How many members has the largest clique?", "max(nl.cliques(club).sizes)"),
            ("How many groups does Leiden find, with `seed=1`?", "len(nl.leiden(club, seed=1))"),
            ("What is their modularity?", "nl.modularity(club, nl.leiden(club, seed=1))"),
        ],
        (
            "Are the teams the club's real groups? Use two measures and a picture.",
            essay_answers.answer_subgroups_essay,
        ),
    ),
    "positions": ProblemSet(
        "09 to 12",
        "`firm` says who takes problems to whom. The job titles have been lost.",
        simulate_firm,
        [
            (
                "How many classes of exact structural equivalence are there?",
                "len(nl.structural_equivalence(firm))",
            ),
            (
                'What is the Euclidean distance between the profiles of `"0"` and `"1"`?',
                'nl.profile_distance(firm).loc["0", "1"]',
            ),
            (
                "How many errors has the best blockmodel with three classes, and null and complete "
                "blocks? Search with `seed=1`.",
                "nl.fit_blockmodel(firm, 3, seed=1).score",
            ),
            (
                "How many actors are in its smallest class?",
                "min(nl.fit_blockmodel(firm, 3, seed=1).sizes)",
            ),
            (
                "What is its R²?",
                "nl.blockmodel(firm, nl.fit_blockmodel(firm, 3, seed=1)).r_squared",
            ),
        ],
        (
            "Name each position from the image. Does a search for cohesive groups find them, and why?",
            essay_answers.answer_positions_essay,
        ),
    ),
    "selection": ProblemSet(
        "13 to 16",
        "`advice` says which teachers ask which. Each teaches a `grade`, and has some `years` of service.",
        simulate_school,
        [
            ("What share of the ties is returned?", "nl.describe(advice).reciprocity"),
            (
                "In a logit with only an intercept, what is it?",
                _format_estimate_lookup('nl.dyad_logit(advice, "edges")', "edges"),
            ),
            (
                "Add teaching the same grade. By what factor does that multiply the odds?",
                "np.exp({})".format(
                    _format_estimate_lookup(
                        "nl.dyad_logit(advice, \"edges + nodematch('grade')\")", "nodematch.grade"
                    )
                ),
            ),
            (
                "Add the receiver's years as well. What is their coefficient?",
                _format_estimate_lookup(
                    "nl.dyad_logit(advice, \"edges + nodematch('grade') + nodeicov('years')\")",
                    "nodeicov.years",
                ),
            ),
            (
                "What is p1's estimate of reciprocity?",
                _format_estimate_lookup("nl.p1(advice)", "mutual"),
            ),
        ],
        (
            "Fit p2 with both covariates, and the logit with `standard_errors='independent'`. "
            "Which standard error changes most from the logit's, in proportion, and why?",
            essay_answers.answer_selection_essay,
        ),
    ),
    "influence": ProblemSet(
        "17 to 20",
        "`first` and `second` are two waves of friendship among pupils, whose drinking "
        "is `before` and `after`.",
        simulate_friendship_panel,
        [
            (
                "Count a tie in either direction in `first`. What is the global clustering?",
                'nl.graph_statistics(nl.symmetrize(first, "either"))["clustering"]',
            ),
            (
                "What is the highest exposure to `before` in `first`?",
                'nl.exposure(first, "before").max()',
            ),
            (
                "In the influence model on `first`, what is the coefficient of one's own earlier drinking?",
                _format_estimate_lookup('nl.influence_model(first, "before", "after")', "before"),
            ),
            (
                "And that of exposure?",
                _format_estimate_lookup('nl.influence_model(first, "before", "after")', "exposure"),
            ),
            (
                "In a logit of `second`, controlling for `first`, what is the "
                "coefficient of the difference in `before`?",
                _format_estimate_lookup(
                    "nl.dyad_logit(second, \"edges + absdiff('before') + edgecov('x')\", "
                    'covariates={"x": first})',
                    "absdiff.before",
                ),
            ),
        ],
        (
            "Is there selection, influence, or both? What could make you wrong?",
            essay_answers.answer_influence_essay,
        ),
    ),
    "structure": ProblemSet(
        "22 to 24",
        "`office` says which colleagues have lunch together. Each works on a `floor`.",
        simulate_office,
        [
            ("What is the degree centralization?", 'nl.centralization(office, "degree")'),
            (
                "What is the highest PageRank, with a damping of 0.85?",
                'nl.centrality(office, ["pagerank"])["pagerank"].max()',
            ),
            (
                "How many triangles are there?",
                "np.trace(np.linalg.matrix_power(nl.to_matrix(office).to_numpy(), 3)) / 6",
            ),
            (
                "What is the lowest of Burt's constraints?",
                'nl.centrality(office, ["constraint"])["constraint"].min()',
            ),
            (
                "With the floors as groups, what is the highest count of the liaison role in "
                "`nl.brokerage`?",
                'nl.brokerage(office, "floor")["liaison"].max()',
            ),
        ],
        (
            "Do people here bring their contacts together? Test the transitivity against two kinds "
            "of random network, and say which test answers the question.",
            essay_answers.answer_structure_essay,
        ),
    ),
}
