"""The data and the Gibbs state of the AME model z_ij = β′x_ij + a_i + b_j + u_i′v_j + e_ij.

A dyad's two errors have the precision matrix [[d, o], [o, d]], where the kernels call d
`diagonal_precision` and o `cross_precision`. An undirected dyad is stored twice, so it has
d = 1 / 2σ² and o = 0, and its v is Λu.
"""

from typing import NamedTuple

import numpy as np


class AmeData(NamedTuple):
    """The outcomes, covariates, priors and structure of an AME model."""

    y: np.ndarray  # (n, n), with NaN where unknown.
    x: np.ndarray  # (terms, n, n), with 0 on the diagonals.
    margins: np.ndarray  # (terms, n, 2): the row sums and column sums of x.
    products: np.ndarray  # (2, terms, terms): Σ x_ij x_ij′ and Σ x_ij x_ji′.
    loading: np.ndarray  # (2, effects): maps an actor's free effects to (a, b).
    prior_precision: np.ndarray
    wishart: np.ndarray  # Rows: effects and factors. Columns: scale and degrees of freedom.
    probit: bool
    directed: bool
    reciprocal: bool


class AmeState(NamedTuple):
    """The current parameter values of one Gibbs chain."""

    z: np.ndarray
    errors: np.ndarray
    beta: np.ndarray
    effects: np.ndarray  # (n, 2): a and b.
    factors: np.ndarray  # (n, 2 × rank): u, then v.
    effect_precision: np.ndarray
    factor_precision: np.ndarray
    eigenvalues: np.ndarray
    error_parameters: np.ndarray  # ρ and σ².
