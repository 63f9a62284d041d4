"""Random networks and the QAP call that the descriptive benchmarks share."""

import numpy as np
from scipy.special import expit

import netlab as nl

ACTOR_COUNT = 30


def sample_actor_effects(rng, actor_count=ACTOR_COUNT, std=1.0):
    """Return sender plus receiver effects for each dyad. An actor's two have correlation 0.6."""
    sender_effects = rng.normal(size=actor_count)
    receiver_effects = 0.6 * sender_effects + 0.8 * rng.normal(size=actor_count)
    return std * np.add.outer(sender_effects, receiver_effects)


def sample_ties(rng, log_odds):
    return 1.0 * (rng.random(log_odds.shape) < expit(log_odds)) * (1 - np.eye(len(log_odds)))


def fit_qap(y, covariates, **options):
    """Return the coefficient table of a QAP regression of `y` on a list of matrices."""
    named_covariates = {f"x{index}": matrix for index, matrix in enumerate(covariates)}
    formula = " + ".join(["edges", *(f"edgecov('{name}')" for name in named_covariates)])
    return nl.qap(y, formula, covariates=named_covariates, **options).coefficients
