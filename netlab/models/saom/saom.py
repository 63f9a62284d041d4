"""Estimation of stochastic actor-oriented models (SAOMs) of networks and behaviour."""

import inspect
from collections.abc import Sequence

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.models.estimates import make_wald_table
from netlab.models.formula.covariates import Covariates
from netlab.models.saom.effects import BEHAVIOUR_EFFECTS, NETWORK_EFFECTS, EffectFactory
from netlab.models.saom.method_of_moments import MomentSolver, Solution, UnidentifiedError
from netlab.models.saom.model import SaomModel, SaomSpecification
from netlab.models.saom.moment_equations import MomentEquations
from netlab.models.saom.notes import make_notes
from netlab.models.saom.panel import Panel
from netlab.models.saom.state import EffectKind
from netlab.network.validation import GraphLike
from netlab.network.within import Within
from netlab.randomness import Seed, make_rng
from netlab.results.fit import Fit

MIN_JACCARD = 0.1


@public
def saom(
    waves: Sequence[GraphLike],
    formula: str = "density + recip",
    *,
    behaviour: str | None = None,
    influence: str | None = None,
    covariates: Covariates = None,
    within: Within = None,
    seed: Seed = None,
) -> Fit:
    """Fit a stochastic actor-oriented model (SAOM) of network and behaviour change between waves.

    Change happens in ministeps. In each, one actor creates or dissolves one tie, or changes the
    behaviour by one level, or does nothing. A choice's probability is proportional to exp(the sum of
    each coefficient × the change in that effect's statistic). A rate is an actor's mean number of
    ministeps in a period. The method of moments finds the parameters whose simulations match the
    observed target statistics on average.

    Covariates and the behaviour are centred. Any positive value is a tie.

    Parameters
    ----------
    waves
        Two or more directed networks, in time order, each with that wave's attributes. An actor
        who is not in a wave was absent, and could have no tie. An unknown tie or value is imputed to
        start a simulation, and excluded from the statistics.
    formula
        Network effects joined by +, such as "density + recip + transTrip + simX('alcohol')".
        `gwespFF:recip` is an interaction, under RSiena's rules. The effects are:
        NETWORK_EFFECTS
    behaviour
        The attribute that co-evolves with the ties: integers, with at most 21 levels.
    influence
        The behaviour's effects. The default is "linear + quad + avAlt", without quad for two levels:
        BEHAVIOUR_EFFECTS
    covariates
        Covariates that are not attributes: a dict of values by actor, or of networks for X.
        A list of those, with one for each wave, is a changing covariate. A DataFrame that is
        indexed by actor gives a covariate for each column.
    within
        The groups, such as classes, between which no tie is possible: an attribute's name, or any
        form of `groups`. They share the coefficients, and each has its own rates. The default is
        the groups that `nl.read(within=)` declared. False means one network.

    Returns
    -------
    Fit
        Its rows are the network's rates and effects, and then the behaviour's. `details` has the
        `targets` and `t_ratios` in that order, the `overall_ratio`, the estimates' `covariance`, the
        `changes` of each period, and the tables of `selection` and `influence`. It has converged if
        the overall ratio is under 0.2 and every t-ratio under 0.1. `simulate` and `predict` give
        the last wave, from the one before it.

    Examples
    --------
    >>> waves = [nl.datasets.coleman("fall"), nl.datasets.coleman("spring")]
    >>> fit = nl.saom(waves, "density + recip", seed=1)
    >>> fall, spring = (nl.to_matrix(wave).to_numpy() for wave in waves)
    >>> def compute_statistics(y):
    ...     return np.array([abs(y - fall).sum(), y.sum(), (y * y.T).sum()])
    >>> compute_statistics(spring).tolist(), fit.details["targets"].tolist()
    ([226, 263, 122], [226.0, 263.0, 122.0])
    >>> runs = [compute_statistics(nl.to_matrix(G).to_numpy()) for G in fit.simulate(200, seed=1)]
    >>> np.allclose(np.mean(runs, axis=0), compute_statistics(spring), rtol=0.05)
    True

    References
    ----------
    Snijders (2001), The statistical evaluation of social network dynamics, Sociological Methodology
    31. Steglich, Snijders and Pearson (2010), Dynamic networks and behavior, Sociological
    Methodology 40.
    """
    if not isinstance(waves, list | tuple) or len(waves) < 2:
        received = (
            f"{len(waves)} wave(s)" if isinstance(waves, list | tuple) else type(waves).__name__
        )
        raise NetlabError(
            f"`waves` must be a list of two or more networks, such as [fall, spring], got {received}."
        )
    rng = make_rng(seed)
    panel = Panel.from_waves(waves, behaviour, "saom", within=within)
    check_limit("saom", Quantity.GROUPS, len(panel.groups) * panel.period_count)
    _require_gradual_change(panel)
    specification = SaomSpecification.from_formulas(panel, formula, influence, covariates)
    _require_no_separation(specification)
    equations = MomentEquations(specification, rng)
    try:
        solution = MomentSolver(equations).solve()
    except UnidentifiedError as error:
        labels = equations.labels[error.parameter_indices]
        raise NetlabError(
            f"The data cannot identify {format_list(labels, 20)}: the target statistic is constant, "
            "or collinear with the others. Remove one of these effects."
        ) from None
    return _make_fit(equations, solution)


def _require_gradual_change(panel: Panel) -> None:
    """Raise unless every period, summed over the groups, has both change and stability."""
    counts = panel.tie_changes.groupby("period")[["made", "dropped", "kept"]].sum()
    for m, (created, dissolved, maintained) in enumerate(counts.to_numpy(), start=1):
        wave_pair = f"waves {m} and {m + 1}"
        if not any(group.observed_mask[m - 1].any() for group in panel.group_panels):
            raise NetlabError(
                f"No pair of actors is observed in both {wave_pair}. Check that the actor names "
                "agree."
            )
        if not created + dissolved + maintained:
            raise NetlabError(
                f"saom requires at least one tie in each period, but {wave_pair} have none. Remove "
                "one of them from `waves`."
            )
        jaccard = maintained / (created + dissolved + maintained)
        if jaccard < MIN_JACCARD:
            raise NetlabError(
                f"The Jaccard index of {wave_pair} must be at least {MIN_JACCARD} to model gradual "
                f"change, got {jaccard:.2f}. Check that the actor names agree, or model each wave "
                "with nl.ergm."
            )
        if not created + dissolved:
            raise NetlabError(
                f"No tie changes between {wave_pair}, so the rate parameter is 0. Remove one of "
                "them from `waves`."
            )
        if panel.behaviour_name is not None and not np.nansum(
            np.abs(panel.behaviour_changes[m - 1])
        ):
            raise NetlabError(
                f"behaviour={panel.behaviour_name!r} does not change for any actor between "
                f"{wave_pair}. Set its values separately for each wave, or omit behaviour= to use "
                "it as a covariate."
            )


def _require_no_separation(specification: SaomSpecification) -> None:
    """Raise if every tie has a covariate's maximum or minimum, which makes its estimate infinite."""
    groups = specification.group_specifications
    for k, effect in enumerate(specification.network_effects):
        if effect.kind == EffectKind.DYADIC and effect.label != "density":
            group_values = []
            group_ties = []
            for group in groups:
                mask = group.panel.observed_mask
                dyad_values = np.asarray(group.network_effects[k].dyad_values)
                group_values.append(np.broadcast_to(dyad_values, mask.shape)[mask])
                group_ties.append(group.panel.ties[1:][mask] == 1)
            all_values = np.concatenate(group_values)
            tie_values = all_values[np.concatenate(group_ties)]
            if not len(tie_values):
                return
            if tie_values.min() == all_values.max() or tie_values.max() == all_values.min():
                raise NetlabError(
                    f"The data cannot identify {effect.label!r}: all ties in the later waves have "
                    "its maximum value, or all its minimum, so the estimate is infinite. Remove "
                    "it from `formula`."
                )


def _make_fit(equations: MomentEquations, solution: Solution) -> Fit:
    specification = equations.specification
    final_batch = solution.final_batch
    panel = specification.panel
    is_rate = equations.is_rate
    labels = pd.Index(specification.labels)
    free_labels = labels[equations.is_free]
    estimates = equations.to_parameters(final_batch.point) / equations.scales
    # A capped rate was not estimated, so it has no standard error.
    units = np.where(is_rate, estimates, 1 / equations.scales)
    units[final_batch.is_capped] = np.nan
    covariance = solution.covariance * np.outer(units, units)
    table = make_wald_table(estimates, np.sqrt(covariance.diagonal()), free_labels.tolist())
    # A rate is positive if anything changed, so it has no test, and its interval is on the log
    # scale.
    for bound in ("lower", "upper"):
        log_offset = ((table[bound] - estimates) / units).clip(upper=50)
        table[bound] = table[bound].where(~is_rate, estimates * np.exp(log_offset))
    table.loc[is_rate, ["z", "p_value"]] = np.nan
    table = table.reindex(labels.rename(table.index.name))
    table.loc[~equations.is_free, "estimate"] = 0.0
    model = SaomModel(specification, table["estimate"].to_numpy(copy=True))
    targets = pd.Series(equations.targets * equations.scales, free_labels)
    t_ratios = pd.Series(final_batch.t_ratios, free_labels).mask(final_batch.is_capped)
    details = {
        "targets": targets.reindex(labels, fill_value=0.0),
        "t_ratios": t_ratios.reindex(labels),
        "overall_ratio": final_batch.overall_ratio,
        "observations": len(panel.actors),
        "simulations": solution.simulation_count,
        "covariance": pd.DataFrame(covariance, free_labels, free_labels).reindex(
            index=labels, columns=labels
        ),
        "changes": panel.tie_changes,
        "selection": model.compute_preference_tables(specification.network_effects),
        "influence": model.compute_preference_tables(specification.behaviour_effects).get(
            str(panel.behaviour_name)
        ),
    }
    group_phrase = f" in {len(panel.groups)} groups," if panel.groups else ""
    return Fit(
        f"Actor-oriented model of {len(panel.actors)} actors{group_phrase} in {len(panel.waves)} waves",
        "log odds of a step",
        table,
        model,
        converged=final_batch.converged and not final_batch.is_at_boundary.any(),
        notes=make_notes(equations, solution),
        details=details,
    )


def _format_effect_list(effects: dict[str, EffectFactory]) -> str:
    lines = []
    for name, factory in effects.items():
        arguments = list(inspect.signature(factory).parameters)[1:]
        usage = f"{name}({arguments[0]})" if arguments else name
        lines.append(f"    {usage}: {factory.__doc__}")
    return "\n".join(["", *lines])


if saom.__doc__:
    saom.__doc__ = saom.__doc__.replace(
        "    NETWORK_EFFECTS", _format_effect_list(NETWORK_EFFECTS)
    ).replace("    BEHAVIOUR_EFFECTS", _format_effect_list(BEHAVIOUR_EFFECTS))
