"""Compare QAP and the CUG test with R's sna."""

import numpy as np

import netlab as nl
from benchmarks.descriptive.inputs import fit_qap, sample_actor_effects, sample_ties
from benchmarks.matrices import to_binary_matrix
from benchmarks.rscript import evaluate_in_r
from benchmarks.tables import HELD_OUT, Comparison, format_max_difference
from benchmarks.timing import time_after_warmup


def sample_firm_relations(rng, actor_count=71):
    """Return advice, friendship, co-work and same-office matrices, the size of Lazega's law firm."""

    def sample_effects():
        return sample_actor_effects(rng, actor_count, 0.5)

    offices = rng.integers(3, size=actor_count)
    same_office = np.equal.outer(offices, offices) * (1 - np.eye(actor_count))
    friendship = sample_ties(rng, sample_effects() + same_office - 2.5)
    cowork = sample_ties(rng, sample_effects() + same_office - 1.8)
    advice = sample_ties(rng, sample_effects() + 2 * friendship + 2 * cowork - 3)
    return advice, friendship, cowork, same_office


def compare_qap(sna_permutation_count=1_000):
    """Yield a row per family. sna's time is scaled from `sna_permutation_count` to 1,000."""
    y, *covariates = sample_firm_relations(np.random.default_rng(1))
    for family, function in [("linear", "netlm"), ("logistic", "netlogit")]:
        call = f'{function}(M[[1]], M[-1], nullhyp="qapspp", reps={sna_permutation_count})'
        expected, peer_seconds = evaluate_in_r(
            f"{call}$coefficients", y, *covariates, package="sna"
        )
        table, seconds = time_after_warmup(
            lambda: fit_qap(y, covariates, family=family, permutations=1_000)
        )
        task = f"QAP, {family}; 71 actors, 3 covariates, 1,000 permutations{HELD_OUT}"
        peer_seconds *= 1_000 / sna_permutation_count
        agreement = format_max_difference(table["estimate"], expected)
        yield Comparison(task, "sna", peer_seconds, seconds, agreement)


def compare_cug_tests():
    for name, y in [
        (f"71 actors{HELD_OUT}", sample_firm_relations(np.random.default_rng(1))[0]),
        (f"Coleman{HELD_OUT}", to_binary_matrix(nl.datasets.coleman())),
    ]:
        call = 'cug.test(M[[1]], gtrans, cmode="dyad.census", reps=1000)$rep.stat'
        expected, peer_seconds = evaluate_in_r(call, y, package="sna")
        actual, seconds = time_after_warmup(
            lambda: nl.cug_test(y, "transitivity", "dyads", 1_000, seed=1).simulated
        )
        agreement = f"null means {expected.mean():.4f} and {actual.mean():.4f}"
        task = f"CUG test of transitivity given the dyads; {name}"
        yield Comparison(task, "sna", peer_seconds, seconds, agreement)
