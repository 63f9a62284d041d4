"""Model answers to the problem sets' essays. Each claim is computed from the students' data."""

import networkx as nx
import numpy as np
import pandas as pd

from netlab.descriptive.cug_test import cug_test
from netlab.models.influence.influence_model import influence_model
from netlab.models.latent.p2 import p2
from netlab.models.regression.dyad_logit import dyad_logit
from netlab.network.transform import symmetrize
from netlab.network.validation import as_network
from netlab.positions.blockmodel import blockmodel
from netlab.positions.fit_blockmodel import fit_blockmodel
from netlab.subgroups.detection.leiden import leiden
from netlab.subgroups.indices.agreement import agreement
from netlab.subgroups.indices.modularity import modularity
from netlab.subgroups.indices.segregation import segregation

PERMUTATION_COUNT = 999
SIGNIFICANCE_LEVEL = 0.05
MIN_AGREEMENT = 0.8  # Two partitions with at least this agreement are reported as equivalent.
MIN_BLOCK_DENSITY = 0.5  # A denser block is reported as a tie between positions.
ROUNDING_TOLERANCE = 1e-12
# p2 is fitted by MCMC, so another seed may reorder log ratios that differ by less than this.
LOG_RATIO_TOLERANCE = 0.1


def answer_subgroups_essay(club: nx.Graph) -> str:
    """Test the segregation of the teams, and compare them with the Leiden partition."""
    segregation_index = segregation(club, "team")
    partition = leiden(club, seed=1)
    team_modularity = modularity(club, "team")
    leiden_modularity = modularity(club, partition)
    agreement_score = agreement(club, "team", partition)
    p_value = _compute_segregation_p_value(club, segregation_index)
    if p_value > SIGNIFICANCE_LEVEL:
        conclusion = "No. The teams are not clearly more segregated than chance would make them"
    elif agreement_score < MIN_AGREEMENT:
        conclusion = "Only in part. The teams are segregated beyond chance"
    else:
        conclusion = "Yes, largely. The teams are segregated beyond chance"
    return (
        f"{conclusion}: their index is {segregation_index:z.2f}, and p = {p_value:.3f} when the "
        f"teams are shuffled {PERMUTATION_COUNT} times. Their modularity is {team_modularity:z.2f}, "
        f"against {leiden_modularity:z.2f} for Leiden's {len(partition)} groups, and the agreement "
        f"of the two is {agreement_score:z.2f}."
    )


def _compute_segregation_p_value(club: nx.Graph, observed: float) -> float:
    """Run a one-sided permutation test of the `team` labels."""
    rng = np.random.default_rng(1)
    teams = [team for _, team in club.nodes(data="team")]
    network = as_network(club, "segregation")
    extreme_count = 0
    for _ in range(PERMUTATION_COUNT):
        labels = dict(zip(club, rng.permutation(teams), strict=True))
        extreme_count += segregation(network, labels) >= observed - ROUNDING_TOLERANCE
    return (1 + extreme_count) / (1 + PERMUTATION_COUNT)


def answer_positions_essay(firm: nx.DiGraph) -> str:
    """Describe the image of a three-class blockmodel, and compare it with the Leiden partition."""
    classes = fit_blockmodel(firm, 3, seed=1)
    density = blockmodel(firm, classes).density.to_numpy()
    # The heads have the highest mean incoming density, and the workers the lowest.
    ranking = np.argsort(-np.nanmean(density, axis=0), kind="stable")
    names = dict(zip(ranking.tolist(), ["heads", "managers", "workers"], strict=True))
    sentences = []
    for i, name in names.items():
        receivers = [
            f"the {names[j]} ({density[i, j]:.2f})"
            for j in names
            if density[i, j] > MIN_BLOCK_DENSITY
        ]
        receiver_text = " and ".join(receivers) or "no class as a rule"
        sentences.append(f"The {classes.sizes[i]} {name} consult {receiver_text}.")
    within_densities = ", ".join(
        f"{density[i, i]:.2f} among the {name}" for i, name in names.items()
    )
    agreement_score = agreement(firm, classes, leiden(symmetrize(firm, "either"), seed=1))
    conclusion = "misses" if agreement_score < MIN_AGREEMENT else "largely finds"
    return (
        f"{' '.join(sentences)} (In brackets are the blocks' densities.) A search for cohesive "
        f"groups {conclusion} them: the agreement with Leiden's groups is {agreement_score:z.2f}. "
        f"It joins those who are tied to each other, and the density is {within_densities}."
    )


def answer_selection_essay(advice: nx.DiGraph) -> str:
    """Rank the terms by the ratio of their standard errors in p2 and in the dyadic logit."""
    formula = "edges + nodematch('grade') + nodeicov('years')"
    logit_fit = dyad_logit(advice, formula, standard_errors="independent")
    p2_fit = p2(advice, formula, seed=1)
    ratios = (p2_fit.coefficients["std_error"] / logit_fit.coefficients["std_error"]).dropna()
    log_ratios = pd.Series(np.abs(np.log(ratios))).sort_values(ascending=False)
    top_term, *tied_terms = log_ratios.index[log_ratios > log_ratios.iloc[0] - LOG_RATIO_TOLERANCE]
    ratio_text = ", ".join(f"{ratios[term]:.2f} for `{term}`" for term in log_ratios.index)
    alternatives = "".join(
        f" Accept `{term}` too, which another seed may put first." for term in tied_terms
    )
    return (
        f"That of `{top_term}`. The ratio of p2's standard error to the logit's is "
        f"{ratio_text}.{alternatives} "
        "The logit takes every pair as a new case. p2 lets teachers differ in ways that we did not "
        f"measure, and what is said of receivers then rests on only {len(advice)} of them."
    )


def answer_influence_essay(first: nx.DiGraph, second: nx.DiGraph) -> str:
    """Report the confidence intervals of the selection effect and of the influence effect."""
    formula = "edges + absdiff('before') + edgecov('x')"
    selection_fit = dyad_logit(second, formula, covariates={"x": first})
    selection = selection_fit.coefficients.loc["absdiff.before"]
    exposure = influence_model(first, "before", "after").coefficients.loc["exposure"]
    has_selection = bool(selection["upper"] < 0)
    has_influence = bool(exposure["lower"] > 0)
    conclusion = {
        (True, True): "The data show both",
        (True, False): "The data show selection, and do not show influence",
        (False, True): "The data show influence, and do not show selection",
        (False, False): "The data show neither",
    }[has_selection, has_influence]
    return (
        f"{conclusion}. Selection needs the interval of the difference in `before` to be below zero, "
        f"and it is {_format_interval(selection)}. Influence needs that of exposure to be above zero, "
        f"and it is {_format_interval(exposure)}. An unmeasured trait or a shared setting could make "
        "us wrong, and so could chance: mark the reading of the intervals, even where the truth differs."
    )


def _format_interval(coefficient: pd.Series) -> str:
    return f"{coefficient['lower']:.3f} to {coefficient['upper']:.3f}"


def answer_structure_essay(office: nx.Graph) -> str:
    """Report CUG tests of transitivity, conditioned on the tie count and on the degrees."""
    edges_test = cug_test(office, "transitivity", "edges", PERMUTATION_COUNT, seed=1)
    degrees_test = cug_test(office, "transitivity", "degrees", PERMUTATION_COUNT, seed=1)
    if degrees_test.p_greater <= SIGNIFICANCE_LEVEL:
        conclusion = (
            "There are more triangles than the degrees explain, as there would be if they do"
        )
    else:
        conclusion = "The data do not show it"
    return (
        f"{conclusion}. The transitivity is {edges_test.observed:.3f}. Random networks with as many "
        f"ties average {np.mean(edges_test.simulated):.3f} (one-sided p = {edges_test.p_greater:.3f}), "
        f"and those with the same degrees {np.mean(degrees_test.simulated):.3f} "
        f"(p = {degrees_test.p_greater:.3f}). "
        "The second test answers the question, since a few very sociable people make triangles "
        "without introducing anyone."
    )
