"""Polynomial approximations of exp, log and the normal tail probability in float32.

Unlike numpy's functions, they compile to SIMD instructions. The relative error is about 1e-5. numba
promotes an expression with a Python float to float64, so the constants are float32 too.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from netlab.numerics.jit import jit_helper

Float32 = np.float32
ZERO_F32 = Float32(0)
QUARTER_F32 = Float32(0.25)
HALF_F32 = Float32(0.5)
ONE_F32 = Float32(1)
LOG_2 = Float32(np.log(2))
INV_LOG_2 = Float32(1 / np.log(2))
INV_SQRT_2PI = Float32(1 / np.sqrt(2 * np.pi))
MIN_EXPONENT = Float32(-28)
MAX_EXPONENT = Float32(28)  # A product of three exponentials still fits in float32.
MANTISSA_BITS = 23
EXPONENT_BIAS = 127
SQRT_HALF_BITS = int(Float32(np.sqrt(0.5)).view(np.int32))


def _fit_polynomial(
    function: Callable[[np.ndarray], np.ndarray], lower: float, upper: float, degree: int
) -> np.ndarray:
    """Return the coefficients of the Chebyshev interpolant of `function`, highest power first."""
    interpolant = Chebyshev.interpolate(function, degree, [lower, upper])
    return interpolant.convert(kind=Polynomial).coef[::-1].astype(Float32)


EXP2_COEFFICIENTS = _fit_polynomial(np.exp2, -0.5, 0.5, 5)
LOG1P_OVER_X_COEFFICIENTS = _fit_polynomial(
    lambda x: np.log1p(x) / x, np.sqrt(0.5) - 1, np.sqrt(2) - 1, 5
)
TAIL_OVER_T_COEFFICIENTS = _fit_polynomial(
    lambda t: erfcx((1 / t - 1) / QUARTER_F32 / np.sqrt(2)) / (2 * t), 0, 1, 7
)


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def _evaluate_quintic(coefficients: np.ndarray, x: Float32) -> Float32:
    """Apply Horner's rule to the first six `coefficients`. A loop would prevent vectorization."""
    cubic = ((coefficients[0] * x + coefficients[1]) * x + coefficients[2]) * x + coefficients[3]
    value: Float32 = (cubic * x + coefficients[4]) * x + coefficients[5]
    return value


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def fast_exp(x: Float32) -> Float32:
    """Return exp(x) for x ≤ 88. `x` is clamped below at `MIN_EXPONENT`."""
    exponent = (x if x > MIN_EXPONENT else MIN_EXPONENT) * INV_LOG_2
    integer_exponent = np.rint(exponent)
    power: Float32 = np.int32((np.int32(integer_exponent) + EXPONENT_BIAS) << MANTISSA_BITS).view(
        np.float32
    )
    return power * _evaluate_quintic(EXP2_COEFFICIENTS, exponent - integer_exponent)


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def fast_log(x: Float32) -> Float32:
    """Return log(x) for x > 0, by range reduction to a power of 2 and a mantissa near 1."""
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - SQRT_HALF_BITS) >> MANTISSA_BITS)
    mantissa_offset: Float32 = (
        np.int32(bits - (exponent << MANTISSA_BITS)).view(np.float32) - ONE_F32
    )
    return np.float32(exponent) * LOG_2 + mantissa_offset * _evaluate_quintic(
        LOG1P_OVER_X_COEFFICIENTS, mantissa_offset
    )


@jit_helper(allocates=False, fastmath="reassociate", inline="llvm")
def fast_scaled_normal_tail(x: Float32) -> Float32:
    """Return Φ(−|x|) exp(x² / 2). The scaling prevents underflow and loss of precision."""
    t = ONE_F32 / (ONE_F32 + QUARTER_F32 * abs(x))
    return t * (
        (_evaluate_quintic(TAIL_OVER_T_COEFFICIENTS, t) * t + TAIL_OVER_T_COEFFICIENTS[6]) * t
        + TAIL_OVER_T_COEFFICIENTS[7]
    )
