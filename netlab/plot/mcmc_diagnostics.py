"""MCMC diagnostic plots: traces, histograms and autocorrelation."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.plot import style
from netlab.plot.charts import lines
from netlab.plot.figure import panels
from netlab.results.display import NOT_CONVERGED, mark_unconverged
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_type

MAX_ROWS = 8
MAX_BINS = 30
MAX_LAG = 20
INTEGER_TOLERANCE = 1e-6


@public
def traces(
    fit: Fit, parameter: str | None = None, *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Draw a trace plot of one parameter, by default the last coefficient. Chains should overlap.

    Parameters
    ----------
    fit
        The Fit of a model that was sampled.
    parameter
        The label of a coefficient or a variance.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> ax = nl.plot.traces(nl.p2(nl.datasets.sampson(), seed=1), "mutual")

    References
    ----------
    See lesson 14.
    """
    draws = _get_draws(fit)
    parameter = parameter or fit.coefficients.index.intersection(draws.columns)[-1]
    validate_choice("parameter", parameter, draws.columns)
    table = draws[parameter].unstack("chain").rename(columns="chain {}".format)
    title = mark_unconverged(title or f"Draws of {parameter}", fit.converged)
    ax = lines(table, ax=ax, title=title, ylabel=parameter)
    for line in ax.lines:
        line.set(linewidth=0.7, alpha=0.85)
    style.add_legend(ax, ax.lines, list(table), **style.LEGEND_OUTSIDE)
    return ax


@public
def diagnostics(fit: Fit, terms: str | Sequence[str] | None = None) -> Axes:
    """Draw MCMC diagnostics, with a row for each term: trace plot, histogram and autocorrelation.

    The chains should overlap without a trend, and the autocorrelation should decay quickly to 0.
    The draws of an ERGM or ALAAM are simulated statistics, whose distribution should be unimodal
    and centred on the observed value (the dashed line).

    Parameters
    ----------
    fit
        A model that was fitted by sampling.
    terms
        The labels of the terms to draw. Of more than eight, it draws the eight with the smallest
        effective sample size.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> ax = nl.plot.diagnostics(nl.ergm(nl.datasets.florentine(), "edges + triangle", seed=1))

    References
    ----------
    See lesson 18.
    """
    draws = _get_draws(fit)
    validate_type("terms", terms, Iterable | None, "a term's label, or a list of them")
    if isinstance(terms, str):
        terms = [terms]
    names = list(draws if terms is None else terms)
    for name in names or [None]:
        validate_choice("terms", name, draws.columns)
    table = pd.concat(
        [estimates for estimates in (fit.coefficients, fit.variances) if len(estimates)]
    )
    table = table.reindex(list(dict.fromkeys(names)), columns=["r_hat", "ess"])
    selected_rows = table.loc[
        table.index.isin(table["ess"].sort_values(kind="stable").index[:MAX_ROWS])
    ]
    observed = fit.details.get("statistics", {})

    axes = panels(3, len(selected_rows), height=1.3 + 0.7 / len(selected_rows))
    for row, (name, (r_hat, ess)) in enumerate(selected_rows.iterrows()):
        trace_ax, histogram_ax, autocorrelation_ax = axes[3 * row : 3 * row + 3]
        chains = draws[name].unstack("chain").to_numpy().T
        for chain, colour in zip(chains, style.get_group_colours(len(chains)), strict=True):
            trace_ax.plot(chain, color=colour, linewidth=0.5, alpha=0.8)
            histogram_ax.hist(chain, _compute_bin_edges(chains), histtype="step", color=colour)
            autocorrelation_ax.plot(_compute_autocorrelation(chain), color=colour, linewidth=1)
        if name in observed:
            trace_ax.axhline(observed[name], color=style.TEXT_COLOUR, linestyle="--", linewidth=1.2)
            histogram_ax.axvline(
                observed[name], color=style.TEXT_COLOUR, linestyle="--", linewidth=1.2
            )
        autocorrelation_ax.axhline(0, color=style.GRID_COLOUR, zorder=0)
        autocorrelation_ax.set_ylim(-0.25, 1.05)
        autocorrelation_ax.xaxis.set_major_locator(style.make_tick_locator(integer=True))
        histogram_ax.set_yticks([])
        titles = name, f"R-hat {r_hat:.3f}", f"Effective sample {ess:,.0f}"
        value_label = "simulated statistic (dashed: the data)" if name in observed else "value"
        labels = (
            "draw, with a colour for each chain",
            value_label,
            "autocorrelation, by draws apart",
        )
        for ax, title, label in zip(
            (trace_ax, histogram_ax, autocorrelation_ax), titles, labels, strict=True
        ):
            style.format_axes(ax, str(title), label if row == len(selected_rows) - 1 else None)
    if not fit.converged:
        axes[0].figure.suptitle(NOT_CONVERGED, color=style.HIGHLIGHT_COLOUR, fontweight="bold")
    return axes[0]


def _get_draws(fit: Fit) -> pd.DataFrame:
    validate_type("fit", fit, Fit, "a fitted model")
    if fit.draws is None:
        raise NetlabError(
            f"`fit` must have MCMC draws, got a fit of {fit.title!r} that was not fitted by "
            "sampling. Use nl.plot.coefficients for its estimates."
        )
    return fit.draws


def _compute_bin_edges(values: np.ndarray) -> list[float]:
    """Return histogram bin edges. Integer data gets bins of integer width, to avoid aliasing."""
    if np.abs(values - values.round()).max() > INTEGER_TOLERANCE:
        return np.histogram_bin_edges(values, MAX_BINS).tolist()
    minimum = values.min().round()
    maximum = values.max().round()
    width = 1 + (maximum - minimum) // MAX_BINS
    return np.arange(minimum - 0.5, maximum + width, width).tolist()


def _compute_autocorrelation(chain: np.ndarray) -> np.ndarray:
    """Return the autocorrelation at lags 0 to `MAX_LAG`. It is 1 for a constant chain."""
    centred = chain - chain.mean()
    autocovariance = np.correlate(centred, centred, "full")[len(chain) - 1 :][: MAX_LAG + 1]
    return autocovariance / autocovariance[0] if autocovariance[0] else np.ones(len(autocovariance))
