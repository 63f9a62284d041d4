"""Array utilities that several methods share."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

SIGNIFICANT_DIGITS = 12


def make_indicator_matrix(rows: Any, columns: Any, actor_count: int) -> sparse.csr_array:
    """Build a sparse `actor_count` × `actor_count` matrix with 1 at each (row, column). Duplicates
    count once."""
    coordinates = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return sparse.csr_array(
        (np.ones(len(coordinates[0])), coordinates), shape=(actor_count, actor_count)
    ).sign()


def round_significant(values: np.ndarray) -> np.ndarray:
    """Round to about 12 significant digits, so that ratios computed in different units are equal."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(mantissas.round(SIGNIFICANT_DIGITS), exponents)


def factorize_rows(matrix: np.ndarray) -> np.ndarray:
    """Return an integer code from 0 for each row. Equal rows have equal codes."""
    row_codes = np.zeros(len(matrix), dtype=np.int64)
    for column in matrix.T:
        column_codes, unique_values = pd.factorize(column)
        row_codes = pd.factorize(row_codes * len(unique_values) + column_codes)[0]
    return row_codes
