"""The blocked Gibbs step for β and the additive actor effects a and b.

The effects' precision is I ⊗ A + J ⊗ B, so it acts as A on their deviations from the mean, and as
A + nB on the mean. The step is therefore O(n²), with no large matrix to factorise. Parameters are
drawn as increments to their current values, so that `state.errors` is updated and not recomputed.
`ame_state` defines the error precisions `diagonal_precision` and `cross_precision`.
"""

import numpy as np

from netlab.models.latent.ame_state import AmeData, AmeState
from netlab.numerics.jit import jit_helper
from netlab.numerics.small_linalg import compute_inverse_cholesky, draw_normal


@jit_helper(inline="numba")
def draw_additive_effects(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    rng: np.random.Generator,
) -> None:
    """Draw β with the actor effects integrated out, then the effects given β. Updates `state`."""
    linear_term, margin_sums = _compute_weighted_error_sums(
        data, state.errors, diagonal_precision, cross_precision
    )
    roots = _compute_effect_precision_roots(data, state, diagonal_precision, cross_precision)
    cross_terms = _compute_whitened_cross_terms(
        data, state, diagonal_precision, cross_precision, margin_sums, roots
    )
    beta_increment = _draw_coefficient_increment(
        data, state, diagonal_precision, cross_precision, linear_term, cross_terms, rng
    )
    effect_increments = _draw_effect_increments(
        data.loading, roots, cross_terms, beta_increment, rng
    )
    errors = state.errors
    for k in range(len(beta_increment)):
        state.beta[k] += beta_increment[k]
    for i in range(len(errors)):
        state.effects[i, 0] += effect_increments[0, i]
        state.effects[i, 1] += effect_increments[1, i]
        for j in range(len(errors)):
            errors[i, j] -= effect_increments[0, i] + effect_increments[1, j]
        for k in range(len(beta_increment)):
            for j in range(len(errors)):
                errors[i, j] -= data.x[k, i, j] * beta_increment[k]
        errors[i, i] = 0.0


@jit_helper
def _compute_weighted_error_sums(
    data: AmeData, errors: np.ndarray, diagonal_precision: float, cross_precision: float
) -> tuple[np.ndarray, np.ndarray]:
    """Sum the precision-weighted `errors` (n, n) against each term, and by row and by column.

    The results have shapes (terms,) and (2, n).
    """
    term_count = len(data.x)
    actor_count = len(errors)
    linear_term = np.zeros(term_count)
    margin_sums = np.zeros((2, actor_count))
    weighted = np.empty(actor_count)
    for i in range(actor_count):
        total = 0.0
        for j in range(actor_count):
            weighted[j] = diagonal_precision * errors[i, j] + cross_precision * errors[j, i]
        for j in range(actor_count):
            total += weighted[j]
            margin_sums[1, j] += weighted[j]
        margin_sums[0, i] = total
        for k in range(term_count):
            total = 0.0
            for j in range(actor_count):
                total += data.x[k, i, j] * weighted[j]
            linear_term[k] += total
    return linear_term, margin_sums


@jit_helper
def _compute_effect_precision_roots(
    data: AmeData, state: AmeState, diagonal_precision: float, cross_precision: float
) -> np.ndarray:
    """Return inverse Cholesky factors of the effects' precision, of shape (2, effects, effects).

    Block 0 is for the deviations from the mean, and block 1 is for the mean.
    """
    loading = data.loading
    alter_count = len(state.z) - 1
    effect_count = loading.shape[1]
    roots = np.zeros((2, effect_count, effect_count))
    for block in range(2):
        same_role_weight = (
            (diagonal_precision + cross_precision) * alter_count
            if block
            else diagonal_precision * alter_count - cross_precision
        )
        cross_role_weight = (
            (diagonal_precision + cross_precision) * alter_count
            if block
            else cross_precision * alter_count - diagonal_precision
        )
        precision = state.effect_precision.copy()
        for f in range(effect_count):
            for g in range(effect_count):
                precision[f, g] += same_role_weight * (
                    loading[0, f] * loading[0, g] + loading[1, f] * loading[1, g]
                )
                precision[f, g] += cross_role_weight * (
                    loading[0, f] * loading[1, g] + loading[1, f] * loading[0, g]
                )
        root = compute_inverse_cholesky(precision)
        for f in range(effect_count):
            for g in range(effect_count):
                roots[block, f, g] = root[f, g]
    return roots


@jit_helper
def _compute_whitened_cross_terms(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    margin_sums: np.ndarray,
    roots: np.ndarray,
) -> np.ndarray:
    """Return the whitened cross-precision of each term with the effects, then the effects' linear
    term.

    The shape is (terms + 1, n + 1, effects). Rows 0 to n − 1 are for the deviations, and row n is
    for the mean.
    """
    loading = data.loading
    term_count = len(data.x)
    actor_count = len(state.z)
    effect_count = loading.shape[1]
    current_effects = get_free_effects(data, state)
    cross_terms = np.zeros((term_count + 1, actor_count + 1, effect_count))
    unwhitened_terms = np.zeros((actor_count + 1, effect_count))
    for k in range(term_count + 1):
        for f in range(effect_count):
            unwhitened_terms[actor_count, f] = 0.0
            for i in range(actor_count):
                if k < term_count:
                    row = data.margins[k, i, 0]
                    column = data.margins[k, i, 1]
                    unwhitened_terms[i, f] = loading[0, f] * (
                        diagonal_precision * row + cross_precision * column
                    ) + loading[1, f] * (diagonal_precision * column + cross_precision * row)
                else:
                    unwhitened_terms[i, f] = (
                        loading[0, f] * margin_sums[0, i] + loading[1, f] * margin_sums[1, i]
                    )
                    for g in range(effect_count):
                        unwhitened_terms[i, f] -= (
                            state.effect_precision[f, g] * current_effects[i, g]
                        )
                unwhitened_terms[actor_count, f] += unwhitened_terms[i, f] / actor_count
        for i in range(actor_count + 1):
            for f in range(effect_count):
                for g in range(f + 1):
                    value = (
                        unwhitened_terms[actor_count, g] * np.sqrt(actor_count)
                        if i == actor_count
                        else unwhitened_terms[i, g] - unwhitened_terms[actor_count, g]
                    )
                    cross_terms[k, i, f] += roots[int(i == actor_count), f, g] * value
    return cross_terms


@jit_helper
def _draw_coefficient_increment(
    data: AmeData,
    state: AmeState,
    diagonal_precision: float,
    cross_precision: float,
    linear_term: np.ndarray,
    cross_terms: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw the increment of β, of shape (terms,), using the Schur complement of the effects' block."""
    term_count = len(linear_term)
    precision = np.empty((term_count, term_count))
    beta_increment = np.empty(term_count)
    for k in range(term_count):
        for m in range(term_count + 1):
            schur_correction = 0.0
            for i in range(cross_terms.shape[1]):
                for f in range(cross_terms.shape[2]):
                    schur_correction += cross_terms[k, i, f] * cross_terms[m, i, f]
            if m == term_count:
                linear_term[k] -= schur_correction
            else:
                linear_term[k] -= data.prior_precision[k, m] * state.beta[m]
                precision[k, m] = (
                    diagonal_precision * data.products[0, k, m]
                    + cross_precision * data.products[1, k, m]
                )
                precision[k, m] += data.prior_precision[k, m] - schur_correction
    draw_normal(compute_inverse_cholesky(precision), linear_term, beta_increment, rng)
    return beta_increment


@jit_helper
def _draw_effect_increments(
    loading: np.ndarray,
    roots: np.ndarray,
    cross_terms: np.ndarray,
    beta_increment: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw the increments of a and b, of shape (2, n), conditional on `beta_increment`."""
    term_count = len(beta_increment)
    actor_count = cross_terms.shape[1] - 1
    effect_increments = np.zeros((2, actor_count))
    scores = np.empty(actor_count + 1)
    for f in range(loading.shape[1]):
        mean_noise = 0.0
        for i in range(actor_count + 1):
            scores[i] = rng.standard_normal()
            mean_noise += scores[i] / actor_count * (i < actor_count)
        for i in range(actor_count + 1):
            scores[i] += cross_terms[term_count, i, f] - mean_noise * (i < actor_count)
            for k in range(term_count):
                scores[i] -= cross_terms[k, i, f] * beta_increment[k]
        for g in range(f + 1):
            for i in range(actor_count):
                increment = roots[0, f, g] * scores[i] + roots[1, f, g] * scores[
                    actor_count
                ] / np.sqrt(actor_count)
                effect_increments[0, i] += loading[0, g] * increment
                effect_increments[1, i] += loading[1, g] * increment
    return effect_increments


@jit_helper
def get_free_effects(data: AmeData, state: AmeState) -> np.ndarray:
    """Return the columns of `state.effects` that the model includes, of shape (n, effects)."""
    current_effects = np.empty((len(state.z), data.loading.shape[1]))
    for f in range(current_effects.shape[1]):
        for i in range(len(current_effects)):
            current_effects[i, f] = state.effects[i, 0 if data.loading[0, f] else 1]
    return current_effects
