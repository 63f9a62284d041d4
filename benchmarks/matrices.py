"""Adjacency matrix helpers for generating benchmark inputs."""

import numpy as np

import netlab as nl


def to_binary_matrix(G):
    return nl.to_matrix(G, weight=None).to_numpy(float)


def mirror_upper_triangle(matrix):
    return np.triu(matrix, 1) + np.triu(matrix, 1).T


def sample_reciprocal_ties(rng, log_odds, mutual):
    """Sample p1 dyad states by the Gumbel-max trick. `mutual` is the reciprocity coefficient."""
    log_weights = np.array([0 * log_odds, log_odds, log_odds.T, log_odds + log_odds.T + mutual])
    states = (log_weights + rng.gumbel(size=log_weights.shape)).argmax(axis=0)
    return np.triu(states % 2, 1) + np.triu(states // 2, 1).T
