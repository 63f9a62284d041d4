"""A blockmodel's reduced graph."""

import networkx as nx
from matplotlib.axes import Axes

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.plot import style
from netlab.plot.figure import panels, resolve_axes
from netlab.plot.node_layout import Positions
from netlab.plot.sociogram import network
from netlab.results.blockmodel import Blockmodel, Blockmodels


@public
def reduced_graph(
    model: Blockmodel | Blockmodels,
    *,
    ax: Axes | None = None,
    pos: Positions = "circle",
    title: str | None = None,
) -> Axes:
    """Draw a blockmodel's reduced graph: a node for each class, in its members' colour.

    An edge is a 1 in the image matrix, and a loop means that the class is tied to itself.

    Parameters
    ----------
    model
        The result of `nl.blockmodel`. Each of several relations gets a panel.

    Returns
    -------
    Axes
        The plot, or the first panel.

    Examples
    --------
    >>> knoke = nl.datasets.knoke()
    >>> ax = nl.plot.reduced_graph(nl.blockmodel(knoke, "sector"))

    References
    ----------
    See lesson 09.
    """
    if isinstance(model, Blockmodels):
        if ax is not None:
            raise NetlabError(
                f"`ax` holds one relation, got a `model` with {len(model)}. Select one with "
                "model[name], or omit `ax`."
            )
        axes = panels(min(len(model), 3), -(-len(model) // 3), height=3.2)
        for unused_ax in axes[len(model) :]:
            unused_ax.set_axis_off()
        for (name, relation_model), panel_ax in zip(model.items(), axes, strict=False):
            reduced_graph(
                relation_model,
                ax=panel_ax,
                pos=pos,
                title=f"{title}: {name}" if title else str(name),
            )
        return axes[0]
    if not isinstance(model, Blockmodel):
        raise NetlabError(
            f"`model` must be the result of nl.blockmodel(G, groups), got {type(model).__name__}."
        )
    image_graph: nx.Graph = model.reduced_graph
    colours = dict(zip(image_graph, style.get_group_colours(len(image_graph)), strict=True))
    ax = resolve_axes(ax, (4.2, 3.6))
    return network(image_graph, ax=ax, pos=pos, colours=colours, loops=True, title=title)
