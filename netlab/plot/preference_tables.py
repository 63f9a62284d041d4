"""Plots of the selection and influence tables of a stochastic actor-oriented model."""

from matplotlib import colormaps
from matplotlib.axes import Axes

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.saom.model import SaomModel
from netlab.plot import style
from netlab.plot.figure import resolve_axes
from netlab.results.display import mark_unconverged
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_type

MAX_LINES = 7
MAX_EXPLICIT_TICKS = 12


@public
def preferences(
    fit: Fit,
    table: str = "selection",
    *,
    attribute: str | None = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot a SAOM's selection or influence table: one attribute's total effect, by ego and alter.

    Each line is the evaluation function of one type of ego, and its maximum is that ego's preferred
    choice. Compare values along a line, not between lines: a difference of 1 multiplies the odds by
    2.7.

    Parameters
    ----------
    fit
        The Fit from `nl.saom`. The numbers are in its `details`, under the table's name.
    table
        "selection" has a line for each value of ego, and shows the utility of a tie to each alter.
        "influence" has a line for each level that all of ego's alters might have, and shows the
        utility of each level to ego. Degrees and covariates are fixed at their means.
    attribute
        For selection, the attribute to show. The default is the behaviour, or else the formula's
        first attribute.

    Returns
    -------
    Axes
        The chart.

    Examples
    --------
    >>> waves = [nl.datasets.sampson("like", wave) for wave in (1, 2, 3)]
    >>> fit = nl.saom(waves, "density + recip + simX('cloisterville')", seed=1)
    >>> ax = nl.plot.preferences(fit)

    References
    ----------
    See lesson 27.
    """
    if not isinstance(fit, Fit) or not isinstance(fit.model, SaomModel):
        received = f"a fit of {fit.title!r}" if isinstance(fit, Fit) else type(fit).__name__
        raise NetlabError(f"`fit` must be the Fit from nl.saom, got {received}.")
    validate_type("table", table, str, '"selection" or "influence"')
    validate_type("attribute", attribute, str | None, "an attribute's name")
    validate_choice("table", table, ["selection", "influence"])
    behaviour = fit.model.specification.panel.behaviour_name
    if table == "influence":
        if behaviour is None:
            raise NetlabError(
                "table='influence' requires a model with a behaviour, and `fit` has no behaviour. "
                "Pass behaviour= to nl.saom."
            )
        name = attribute or behaviour
        validate_choice("attribute", name, [behaviour])
        curves = fit.details["influence"].T
        legend_prefix = "alters at"
        axis_labels = f"ego's {name}", "worth of that level to ego"
    else:
        tables = fit.details["selection"]
        if not tables:
            raise NetlabError(
                "table='selection' requires an attribute effect, and `fit` has none. Add one to the "
                "formula, such as simX('age')."
            )
        name = attribute or (str(behaviour) if behaviour in tables else next(iter(tables)))
        validate_choice("attribute", name, tables)
        curves = tables[name]
        legend_prefix = "ego at"
        axis_labels = f"alter's {name}", "worth of the tie to ego"
    curves = curves.iloc[:: -(-len(curves) // MAX_LINES)]
    ax = resolve_axes(ax)
    is_numeric = curves.columns.dtype == float
    x_values = curves.columns if is_numeric else range(curves.shape[1])
    for index, utilities in enumerate(curves.to_numpy()):
        colour = colormaps["viridis"](0.85 * index / max(len(curves) - 1, 1))
        line_style = "-" if is_numeric else ":"
        ax.plot(
            x_values,
            utilities,
            line_style,
            marker=style.MARKERS[index % len(style.MARKERS)],
            color=colour,
        )
    if len(x_values) <= MAX_EXPLICIT_TICKS:
        ax.set_xticks(x_values, list(map(_format_level, curves.columns)), **style.LITERAL_TEXT)
    style.add_legend(
        ax,
        ax.lines,
        [f"{legend_prefix} {_format_level(value)}" for value in curves.index],
        **style.LEGEND_OUTSIDE,
    )
    title = mark_unconverged(title or f"{table.capitalize()}: {name}", fit.converged)
    style.format_axes(ax, title, *axis_labels)
    return ax


def _format_level(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else style.truncate_label(value)
