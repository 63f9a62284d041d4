"""The notes of a SAOM's fit: convergence, identification, missing data and specification."""

import numpy as np
from scipy import special

from netlab.errors import format_list
from netlab.models.saom.method_of_moments import MAX_OVERALL_RATIO, MAX_T_RATIO, Solution
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.moment_equations import MomentEquations
from netlab.models.saom.panel import Panel
from netlab.models.saom.simulation import simulate_statistics_and_scores
from netlab.models.saom.target_statistics import RATE_COUNT

# A parameter is weakly identified if its standard error, times the standard deviation of its change
# statistic in one ministep, exceeds this.
MAX_STANDARDIZED_ERROR = 1.5
HETEROGENEITY_RUN_COUNT = 100
HETEROGENEITY_LEVEL = 0.01


def make_notes(equations: MomentEquations, solution: Solution) -> list[str]:
    final_batch = solution.final_batch
    return [
        "A rate is an actor's mean number of ministeps in a period.",
        f"Overall convergence ratio {final_batch.overall_ratio:.2f} "
        f"(required: under {MAX_OVERALL_RATIO}); largest "
        f"t-ratio {np.abs(final_batch.t_ratios).max():.2f} (under {MAX_T_RATIO}).",
        *_make_identification_notes(equations, solution),
        *_make_group_notes(equations, solution),
        *_make_missing_data_notes(equations.specification.panel),
        *_make_specification_notes(equations.specification),
    ]


def _make_group_notes(equations: MomentEquations, solution: Solution) -> list[str]:
    """Return notes on the rates that were not estimated, and on unequal densities."""
    specification = equations.specification
    final_batch = solution.final_batch
    notes = []
    if not equations.is_free.all():
        labels = np.array(specification.labels)[~equations.is_free]
        notes.append(f"Fixed at 0, because no change was observed: {format_list(labels)}.")
    if final_batch.is_capped.any():
        notes.append(
            "Fixed at an upper bound, because the group changed more than any rate explains: "
            f"{format_list(equations.labels[final_batch.is_capped])}. Check that the group's actor "
            "names agree between waves."
        )
    if specification.groups and final_batch.converged and "density" in equations.labels:
        p_value = _test_equal_density(equations, final_batch.point)
        if p_value < HETEROGENEITY_LEVEL:
            notes.append(
                f"The groups differ in density more than the model allows (p = {p_value:.1g}), "
                "which biases the effect of any covariate that differs between groups. Add egoX of "
                "a 0/1 indicator for each group but one, or fit each group separately."
            )
    return notes


def _test_equal_density(equations: MomentEquations, point: np.ndarray) -> float:
    """Return the p-value of a conservative chi-squared test of the groups' tie counts."""
    groups = equations.specification.group_specifications
    column = [effect.label for effect in groups[0].effects].index("density") + RATE_COUNT
    parameters = equations.split_by_period(point)
    statistics, _ = simulate_statistics_and_scores(
        equations.periods, parameters, HETEROGENEITY_RUN_COUNT, equations.rng
    )
    deviations = statistics[:, :, column] - equations.observed_statistics[:, [column]]
    group_deviations = deviations.reshape(len(groups), -1, HETEROGENEITY_RUN_COUNT).sum(axis=1)
    group_deviations = group_deviations[group_deviations.std(axis=1) > 0]
    z_scores = group_deviations.mean(axis=1) / group_deviations.std(axis=1, ddof=1)
    return float(special.chdtrc(len(z_scores), z_scores @ z_scores))


def _make_identification_notes(equations: MomentEquations, solution: Solution) -> list[str]:
    """Return notes on unidentified or weakly identified parameters, or on non-convergence."""
    final_batch = solution.final_batch
    labels = equations.labels
    stds = np.sqrt(
        final_batch.information.diagonal() / equations.count_ministeps(final_batch.point)
    )
    is_imprecise = np.sqrt(solution.covariance.diagonal()) * stds > MAX_STANDARDIZED_ERROR
    is_imprecise &= ~equations.is_group_rate  # Expected of a small group, and harmless.
    is_at_rate_limit = (final_batch.point >= equations.upper_bounds) & ~equations.is_group_rate
    if final_batch.is_at_boundary.any():
        return [
            f"The data cannot identify {format_list(labels[final_batch.is_at_boundary], 20)}: "
            "the observed statistic "
            "is the most extreme that the model can give, so the estimate is infinite. Omit the effect."
        ]
    if (is_imprecise | is_at_rate_limit).any():
        return [
            f"The data {'can hardly' if final_batch.converged else 'cannot'} identify "
            f"{format_list(labels[is_imprecise | is_at_rate_limit], 20)}: very different values "
            "give much the same statistics. Use fewer effects, or more waves."
        ]
    if final_batch.converged:
        return []
    worst_labels = labels[np.argsort(-np.abs(final_batch.t_ratios))[:3]]
    return [
        f"The largest deviations from the targets are those of {format_list(worst_labels)}. Try a "
        "model with other effects."
    ]


def _make_missing_data_notes(panel: Panel) -> list[str]:
    counts = {
        "absences": (~panel.is_present).sum(),
        "unknown pairs": sum(np.isnan(group.ties).sum() for group in panel.group_panels),
        f"unknown values of {panel.behaviour_name}": (
            np.isnan(panel.behaviour_values) & panel.is_present
        ).sum(),
    }
    summaries = [f"{subject} ({count:,})" for subject, count in counts.items() if count]
    notes = [f"The statistics omit {', '.join(summaries)}."] if summaries else []
    level_changes = [changes for group in panel.group_panels for changes in group.behaviour_changes]
    periods = panel.tie_changes.index
    for subject, has_increase, has_decrease in [
        ("ties", panel.tie_changes["made"] > 0, panel.tie_changes["dropped"] > 0),
        (
            "behaviour",
            np.array([(changes > 0).any() for changes in level_changes]),
            np.array([(changes < 0).any() for changes in level_changes]),
        ),
    ]:
        if monotone_periods := periods[has_increase != has_decrease].tolist():
            notes.append(
                f"In {'(group, period)' if panel.groups else 'period'} "
                f"{format_list(monotone_periods)} the {subject} changed in one direction only, so "
                "the simulations allow only that direction."
            )
    return notes


def _make_specification_notes(specification: SaomSpecification) -> list[str]:
    """Return notes on missing covariate values and on a formula without density."""
    panel = specification.panel
    notes = []
    covariates = {
        factor.covariate.name: factor.covariate
        for effect in specification.effects
        for factor in effect.factors or [effect]
        if factor.covariate
    }
    for name, covariate in covariates.items():
        if missing_count := (np.isnan(covariate.values) & panel.is_present[:-1]).any(axis=0).sum():
            notes.append(
                f"{name!r} is unknown for {missing_count} of the {len(panel.actors)} actors."
            )
    has_both_directions = (panel.tie_changes[["made", "dropped"]] > 0).all(axis=1).any()
    if has_both_directions and "density" not in specification.labels:
        notes.append(
            "Without density, the other effects must also explain how many ties there are. Add it."
        )
    return notes
