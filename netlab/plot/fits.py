"""Plots of a fit's coefficients, actor effects and latent positions."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.compare_fits import normalize_fits
from netlab.models.estimates import TieModel
from netlab.network.groups import Groups
from netlab.network.join import find_actor_rows
from netlab.plot import style
from netlab.plot.charts import scatter
from netlab.plot.figure import resolve_axes
from netlab.plot.sociogram import network
from netlab.results.display import NOT_CONVERGED, mark_unconverged
from netlab.results.fit import Fit
from netlab.validation import validate_type

MAX_LABELLED_ACTORS = 40


@public
def coefficients(
    fits: Any, *, ax: Axes | None = None, title: str | None = None, intercept: bool = True
) -> Axes:
    """Draw a coefficient plot: each estimate with its 95% interval, for one Fit or several.

    A fit that has not converged has hollow markers and dotted intervals, and is labelled so.

    Parameters
    ----------
    fits
        A Fit, or a list or dict of them.
    intercept
        Whether to show `edges`.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> ax = nl.plot.coefficients(nl.dyad_logit(nl.datasets.sampson(), "edges + nodematch('group')"))

    References
    ----------
    See lesson 13.
    """
    fits_by_name = normalize_fits(fits)
    tables = {
        name: fit.coefficients.drop([] if intercept else ["edges"], errors="ignore")
        for name, fit in fits_by_name.items()
    }
    scales = " or ".join(dict.fromkeys(fit.scale for fit in fits_by_name.values()))
    unconverged_names = [name for name, fit in fits_by_name.items() if not fit.converged]
    if (
        unconverged_names and len(fits_by_name) == 1
    ):  # A single fit has no legend to hold the warning.
        title = mark_unconverged(title or "Coefficients", converged=False)
    label = f"estimate ({scales}), with 95% interval"
    return draw_interval_plot(tables, ax, title, label, unconverged_names)


def draw_interval_plot(
    tables: dict[Any, pd.DataFrame],
    ax: Axes | None,
    title: str | None,
    label: str,
    unconverged_names: Collection[Any] = (),
) -> Axes:
    """Draw a point and an interval for each row of each table, from `estimate`, `lower` and `upper`."""
    terms = list(dict.fromkeys(term for table in tables.values() for term in table.index))
    ax = resolve_axes(ax, (6.8, 1.3 + len(terms) * (0.25 + 0.13 * len(tables))))
    ax.axvline(0, color=style.TIE_COLOUR, linewidth=1)
    legend_handles = []
    for index, ((name, table), colour) in enumerate(
        zip(tables.items(), style.get_group_colours(len(tables)), strict=True)
    ):
        rows = np.array([terms.index(term) for term in table.index]) + 0.7 * (
            (index + 0.5) / len(tables) - 0.5
        )
        converged = name not in unconverged_names
        line_style: Literal["solid", "dotted"] = "solid" if converged else "dotted"
        ax.hlines(rows, table["lower"], table["upper"], colour, line_style, linewidth=2)
        legend_handles += ax.plot(
            table["estimate"],
            rows,
            style.MARKERS[index % len(style.MARKERS)],
            color=colour,
            markerfacecolor=colour if converged else "white",
        )
    ax.set_yticks(
        range(len(terms)), [str(term).replace(":", ":\n") for term in terms], **style.LITERAL_TEXT
    )
    ax.set_ylim(len(terms) - 0.5, -0.5 - (not terms))
    ax.xaxis.set_major_locator(style.make_tick_locator())
    if len(tables) > 1:
        labels = [
            f"{name}\n{NOT_CONVERGED}" if name in unconverged_names else name for name in tables
        ]
        style.add_legend(ax, legend_handles, labels, **style.LEGEND_OUTSIDE)
    style.format_axes(ax, title, label)
    return ax


@public
def actor_effects(
    fit: Fit, groups: Groups | None = None, *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Plot each actor's sender effect against its receiver effect. Infinite effects are omitted.

    Parameters
    ----------
    fit
        The Fit of p1, p2, AME or the Poisson model.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> ax = nl.plot.actor_effects(nl.p1(nl.datasets.sampson()))

    References
    ----------
    See lesson 14.
    """
    validate_type("fit", fit, Fit, "a fitted model")
    if fit.actors is None:
        raise NetlabError(
            f"`fit` must have sender and receiver effects, got a fit of {fit.title!r}. Use nl.p1, "
            "nl.p2, nl.ame or the Poisson model."
        )
    table = fit.actors[["sender", "receiver"]].add_suffix(" effect")
    if isinstance(groups, str) and isinstance(fit.model, TieModel):
        table[groups] = fit.model.network.get_attribute(groups)
    if isinstance(groups, pd.Series):  # Validate against all actors, before some are filtered out.
        find_actor_rows("groups", groups, table.index.tolist())
        groups = groups.rename_axis(["actor"] * groups.index.nlevels)
    table = table[np.isfinite(table.iloc[:, :2]).all(axis=1)]
    if groups is None and len(table) <= MAX_LABELLED_ACTORS:  # Coincident points share one label.
        coincident_groups = table.groupby(list(table.round(6).T.to_numpy()), sort=False)
        names = [
            f"{group.index[0]} +{len(group) - 1}".removesuffix(" +0")
            for _, group in coincident_groups
        ]
        table = coincident_groups.first().set_axis(names)
    title = mark_unconverged(title or "Effects of actors", fit.converged)
    ax = scatter(table, groups=groups, labels=len(table) <= MAX_LABELLED_ACTORS, ax=ax, title=title)
    ax.axhline(0, color=style.GRID_COLOUR, zorder=0)
    ax.axvline(0, color=style.GRID_COLOUR, zorder=0)
    return ax


@public
def latent_positions(
    fit: Fit, groups: Groups | None = None, *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Draw the network with actors at their latent positions, or at their AME sender factors.

    Parameters
    ----------
    fit
        The Fit of a latent space, or of an AME model with a rank.

    Returns
    -------
    Axes
        The plot.

    Examples
    --------
    >>> fit = nl.latent_space(nl.datasets.sampson(), seed=1)
    >>> ax = nl.plot.latent_positions(fit, "group")

    References
    ----------
    See lesson 16.
    """
    validate_type("fit", fit, Fit, "a fitted model")
    positions = fit.factors if fit.positions is None else fit.positions
    if positions is None or not isinstance(fit.model, TieModel):
        raise NetlabError(
            f"`fit` must have latent positions, got a fit of {fit.title!r} without them. Use "
            "nl.latent_space, or nl.ame with a `rank`."
        )
    positions_2d = positions.assign(padding=0.0).iloc[
        :, :2
    ]  # Rank 1 is drawn as sender against receiver.
    return network(
        fit.model.network,
        groups,
        ax=ax,
        pos=positions_2d,
        to_scale=True,
        title=mark_unconverged(title or "Latent positions", fit.converged),
    )
