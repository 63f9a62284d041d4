"""Goodness-of-fit plots: observed statistics against simulated ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.plot import style
from netlab.plot.figure import panels, resolve_axes
from netlab.plot.fits import draw_interval_plot
from netlab.results.display import mark_unconverged
from netlab.validation import validate_choice

COUNT_UNITS = {"geodesic": "pairs", "shared partners": "ties", "triads": "triads"}


@public
def goodness_of_fit(
    table: pd.DataFrame,
    family: str | None = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot observed statistics (points) against the central 95% intervals of simulated ones.

    Parameters
    ----------
    table
        The result of `nl.goodness_of_fit`.
    family
        The family of statistics to draw. Without it and without `ax`, each gets a panel.

    Returns
    -------
    Axes
        The chart, or the first panel.

    Examples
    --------
    >>> fit = nl.dyad_logit(nl.datasets.sampson(), "edges")
    >>> ax = nl.plot.goodness_of_fit(nl.goodness_of_fit(fit, seed=1))

    References
    ----------
    See lesson 13.
    """
    if not isinstance(table, pd.DataFrame) or "family" not in table.index.names:
        raise NetlabError(
            "`table` must be the DataFrame from nl.goodness_of_fit(fit), with the index level "
            f"'family', got {type(table).__name__} without it."
        )
    families = table.index.unique("family").tolist()
    if family is None and ax is None and len(families) > 1:
        use_square_grid = "triads" in families and len(families) == 4
        axes = panels(*((2, 2) if use_square_grid else (len(families), 1)), height=3.2)
        for name, panel_ax in zip(families, axes, strict=True):
            goodness_of_fit(table, name, ax=panel_ax, title=title and f"{title}: {name}")
        _add_legend(axes[0])
        return axes[0]
    family = family or families[0]
    validate_choice("family", family, families)
    family_ax = _draw_family(table.xs(family), family, ax, title)
    if ax is None:
        _add_legend(family_ax)
    return family_ax


def _add_legend(ax: Axes) -> None:
    observed_handle = Line2D(
        [], [], marker="o", linestyle="", color=style.HIGHLIGHT_COLOUR, markersize=4.5
    )
    interval_handle = Line2D([], [], color=style.LIGHT_BLUE, linewidth=7, solid_capstyle="butt")
    labels = ["observed", "the middle 95% of the simulated networks"]
    ax.figure.legend(
        [observed_handle, interval_handle],
        labels,
        loc="outside lower center",
        ncols=2,
        frameon=False,
    )


def _draw_family(rows: pd.DataFrame, family: str, ax: Axes | None, title: str | None) -> Axes:
    default_title = "Observed, and simulated" if family == "moments" else family.capitalize()
    title = mark_unconverged(title or default_title, converged="warning" not in rows)
    if family == "moments":
        ax = draw_interval_plot(
            {"": rows.assign(estimate=np.nan)}, ax, title, "value of the statistic"
        )
        ax.collections[0].set(color=style.LIGHT_BLUE, linewidth=9)
        ax.plot(rows["observed"], range(len(rows)), "o", color=style.HIGHLIGHT_COLOUR)
        return ax
    rows = rows if family == "triads" else trim_zero_tail(rows)
    ax = resolve_axes(ax)
    positions = np.arange(len(rows))
    ax.vlines(
        positions,
        rows["lower"],
        rows["upper"],
        color=style.LIGHT_BLUE,
        linewidth=min(9, 110 / len(rows)),
    )
    ax.plot(positions, rows["observed"], "o", color=style.HIGHLIGHT_COLOUR, markersize=4.5)
    if family == "triads":
        ax.set_xticks(positions, rows.index, rotation=90)
        ax.set_yscale("symlog", linthresh=1)
        ax.set_ylim(-0.2, 2 * rows[["observed", "upper"]].max(axis=None))
    else:
        ticks = positions[:: 1 + len(rows) // 9]
        if np.isinf(rows.index[-1]):
            ticks = np.append(ticks[:-1], positions[-1])
        ax.set_xticks(ticks, [f"{rows.index[index]:g}".replace("inf", "∞") for index in ticks])
    style.format_axes(ax, title, family, COUNT_UNITS.get(family, "actors"))
    return ax


def trim_zero_tail(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop the trailing rows of one family whose observed value and upper bound are both 0."""
    is_nonzero = (rows["observed"] > 0) | (rows["upper"] > 0)
    is_finite = np.isfinite(rows.index.astype(float))
    last_nonzero_index = np.flatnonzero(is_nonzero & is_finite).max(initial=1)
    return rows[np.where(is_finite, np.arange(len(rows)) <= last_nonzero_index, is_nonzero)]
