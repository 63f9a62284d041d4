"""The float32 approximations, compiled, against numpy and scipy in float64."""

import numpy as np
from scipy import special

from netlab.numerics.fast_math import (
    MIN_EXPONENT,
    fast_exp,
    fast_log,
    fast_scaled_normal_tail,
)
from netlab.numerics.jit import jit_kernel

RELATIVE_TOLERANCE = 2e-5
POINT_COUNT = 20_001


def evaluate_compiled(function, values):
    @jit_kernel
    def apply_function(inputs, outputs):
        for index in range(len(inputs)):
            outputs[index] = function(inputs[index])

    outputs = np.empty(len(values))
    apply_function(values, outputs)
    return outputs


def test_fast_exp_matches_numpy():
    x = np.linspace(MIN_EXPONENT, 88, POINT_COUNT, dtype=np.float32)
    expected = np.exp(x.astype(float))
    np.testing.assert_allclose(evaluate_compiled(fast_exp, x), expected, RELATIVE_TOLERANCE)


def test_fast_exp_clamps_below_min_exponent():
    x = np.array([-29, -1e30, -np.inf], dtype=np.float32)
    expected = np.exp(float(MIN_EXPONENT))
    np.testing.assert_allclose(evaluate_compiled(fast_exp, x), expected, RELATIVE_TOLERANCE)


def test_fast_log_matches_numpy():
    near_one = np.linspace(0.5, 2, POINT_COUNT)
    x = np.concatenate([np.geomspace(1e-37, 1e38, POINT_COUNT), near_one, [1]]).astype(np.float32)
    expected = np.log(x.astype(float))
    np.testing.assert_allclose(evaluate_compiled(fast_log, x), expected, RELATIVE_TOLERANCE)


def test_fast_scaled_normal_tail_matches_scipy():
    x = np.linspace(-40, 40, POINT_COUNT, dtype=np.float32)
    magnitudes = np.abs(x.astype(float))
    expected = np.exp(special.log_ndtr(-magnitudes) + magnitudes**2 / 2)
    actual = evaluate_compiled(fast_scaled_normal_tail, x)
    np.testing.assert_allclose(actual, expected, RELATIVE_TOLERANCE)
