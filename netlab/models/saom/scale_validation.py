"""Validation of a panel's variables: missing-value codes, the number of levels, and magnitudes."""

from itertools import pairwise

import numpy as np

from netlab.errors import NetlabError, format_list

# A ministep moves one level, so a longer scale needs rates beyond what the estimation allows.
MAX_FITTED_LEVELS = 21
MAX_SIMULATED_LEVELS = 101
SUGGESTED_LEVEL_COUNT = 5
MIN_OUTLIER_GAP = 4  # From the top of a five-point scale to 9.
# Conventional missing-value codes, and the distance from the other values at which each is one.
MIN_GAP_BY_CODE = {7: 3, 8: 3, 9: 2} | dict.fromkeys([-99, -9, 97, 98, 99], MIN_OUTLIER_GAP)
# A scale from -1 to this value or more is a scale from 0, with -1 for a missing value.
MIN_TOP_OF_UNSIGNED_SCALE = 4
RATING_SCALE = frozenset(range(11))
MIN_RATING_LEVELS = 3
# A covariate may be a count, so 7, 8 and 9 are real values there.
COVARIATE_CODES = frozenset(
    [-999, -99, -98, -97, -88, -77, *range(-9, 0), 77, 88, 97, 98, 99, 888, 997, 998, 999, 9999]
)
# The kernels use float32, which must hold the product of two values, and its reciprocal.
MAX_MAGNITUDE = 1e15


def validate_behaviour(name: str, values: np.ndarray, max_levels: int) -> None:
    """Raise unless the values, with NaN for missing ones, are integers on a short scale."""
    observed = values[~np.isnan(values)]
    is_integer = not (observed % 1).any()
    if is_integer and (codes := find_missing_codes(observed)):
        levels = np.setdiff1d(observed, codes)
        raise NetlabError(
            f"{_describe_codes(name, codes, levels)} If the values are real, recode {name!r} as "
            "consecutive integers from 0."
        )
    minimum = float(observed.min())
    maximum = float(observed.max())
    if is_integer and maximum - minimum < max_levels:
        return
    problem = (
        f"it runs from {minimum:.0f} to {maximum:.0f}"
        if is_integer
        else f"it has the value {observed[observed % 1 > 0][0]:g}"
    )
    raise NetlabError(
        f"behaviour={name!r} must have integer values, with at most {max_levels} levels, because "
        f"it changes by 1 at a time, but {problem}. Replace any missing-value code by None. Then "
        f"cut it into {SUGGESTED_LEVEL_COUNT} classes, by running this for each wave G: "
        f"`nx.set_node_attributes(G, pd.cut(pd.Series(dict(G.nodes(data={name!r})), dtype=float), "
        f"np.linspace({minimum}, {maximum}, {SUGGESTED_LEVEL_COUNT + 1}), labels=False, "
        f"include_lowest=True).to_dict(), {name!r})`."
    )


def validate_covariate_codes(name: str, values: np.ndarray) -> None:
    """Raise if a covariate is a rating scale together with conventional missing-value codes."""
    observed = values[~np.isnan(values)]
    if not set(observed) <= RATING_SCALE | COVARIATE_CODES:
        return
    codes = [code for code in find_missing_codes(observed) if code in COVARIATE_CODES]
    levels = np.setdiff1d(observed, codes)
    if codes and len(levels) >= MIN_RATING_LEVELS:
        raise NetlabError(
            f"{_describe_codes(name, codes, levels)} For a Series in covariates=, use "
            f"`values.mask(values.isin({codes}))`. If the values are real, add 100 to every value "
            "of the covariate, which changes no estimate."
        )


def validate_magnitude(name: str, values: np.ndarray) -> None:
    """Raise if the values, or the differences between them, are beyond the kernels' range."""
    observed = values[~np.isnan(values)]
    magnitude = np.abs(observed).max(initial=0)
    if magnitude > MAX_MAGNITUDE:
        raise NetlabError(
            f"The values of {name!r} must be within ±{MAX_MAGNITUDE:g}, got a magnitude of "
            f"{magnitude:g}. Replace any missing-value code by None, or divide {name!r} by a constant."
        )
    if magnitude and 0 < np.ptp(observed) < 1 / MAX_MAGNITUDE:
        raise NetlabError(
            f"The range of {name!r} must be at least {1 / MAX_MAGNITUDE:g}, got "
            f"{np.ptp(observed):g}. Multiply {name!r} by a constant."
        )


def find_missing_codes(observed: np.ndarray) -> list[int]:
    """Return the integers that lie apart from the scale, as survey codes for no answer do."""
    levels: list[int] = np.unique(observed).astype(int).tolist()
    codes = set()
    if levels[0] == -1 and levels[-1] >= MIN_TOP_OF_UNSIGNED_SCALE:
        codes.add(-1)
    is_symmetric = 0 in levels and levels[0] == -levels[-1]
    for index, (lower, upper) in enumerate(pairwise(levels), start=1):
        gap = upper - lower
        if gap == 1:
            continue
        below = levels[:index]
        above = levels[index:]
        is_above_minority = 2 * (observed >= upper).sum() <= len(observed)
        scale = below if is_above_minority else above
        outliers = above if is_above_minority else below
        if lower < 0 <= upper and not is_symmetric:
            codes.update(below)
        elif len(above) == 1 and _is_conventional_code(above, gap):
            codes.update(above)  # Even if most actors have it.
        elif _is_conventional_code(outliers, gap) or _is_outside_scale(scale, gap):
            codes.update(outliers)
    # No scale remains if the rules disagree on which side of a gap it is.
    return sorted(codes) if len(codes) < len(levels) else []


def _is_conventional_code(levels: list[int], gap: int) -> bool:
    return set(levels) <= MIN_GAP_BY_CODE.keys() and gap >= min(
        MIN_GAP_BY_CODE[level] for level in levels
    )


def _is_outside_scale(scale: list[int], gap: int) -> bool:
    """Whether the gap beside a scale, which has consecutive levels, is as wide as the scale."""
    return 1 in np.diff(scale) and gap >= max(MIN_OUTLIER_GAP, scale[-1] - scale[0])


def _describe_codes(name: str, codes: list[int], levels: np.ndarray) -> str:
    return (
        f"{name!r} runs from {levels[0]:.0f} to {levels[-1]:.0f}, apart from {format_list(codes)}. Such "
        "a value is usually a missing-value code. Mark it as missing, by running this for each "
        f"wave G: `nx.set_node_attributes(G, {{actor: None for actor, value in "
        f"G.nodes(data={name!r}) if value in {codes}}}, {name!r})`."
    )
