"""Creation of matplotlib figures and axes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netlab.docstrings import public
from netlab.plot.interactive import build_interactive_bundle
from netlab.validation import validate_float, validate_integer, validate_type

MAX_GRID_SIZE = 10  # Rows, or columns, of panels.
PANEL_WIDTH_INCHES = 4.8
MAX_FIGURE_WIDTH_INCHES = 10.5


class NoReprAxes(Axes):
    """Axes whose repr is suppressed as a cell's result, since IPython displays their figure."""

    def _ipython_display_(self) -> None:
        pass


class TitledFigure(Figure):
    """A figure whose repr lists its titles, as alternative text for the image."""

    def __repr__(self) -> str:
        return f"Figure: {' | '.join(filter(None, (ax.get_title() for ax in self.axes)))}"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return build_interactive_bundle(self)


@public
def panels(columns: int = 2, rows: int = 1, *, height: float = 3.8) -> list[Axes]:
    """Create a figure with a grid of axes, to pass as `ax=`.

    Parameters
    ----------
    columns
        The number of columns.
    rows
        The number of rows.
    height
        Each row's height, in inches.

    Returns
    -------
    list of Axes
        Row by row.

    Examples
    --------
    >>> left, right = nl.plot.panels(2)

    References
    ----------
    See lesson 00.
    """
    columns = validate_integer("columns", columns, maximum=MAX_GRID_SIZE)
    rows = validate_integer("rows", rows, maximum=MAX_GRID_SIZE)
    height = validate_float("height", height, 0.5, 30)
    width = min(PANEL_WIDTH_INCHES * columns, MAX_FIGURE_WIDTH_INCHES)
    return _create_axes(rows, columns, (width, height * rows))


def resolve_axes(ax: Axes | None, figsize: tuple[float, float] = (6.4, 4.0)) -> Axes:
    """Return `ax`, or the axes of a new figure if it is None."""
    validate_type("ax", ax, Axes | None, "one matplotlib axes, such as one of nl.plot.panels(2)")
    return _create_axes(1, 1, figsize)[0] if ax is None else ax


def _create_axes(row_count: int, column_count: int, figsize: tuple[float, float]) -> list[Axes]:
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=figsize, layout="constrained", FigureClass=TitledFigure)
    axes = figure.subplots(
        row_count, column_count, squeeze=False, subplot_kw={"axes_class": NoReprAxes}
    )
    return list(axes.flat)
