"""Small examples from lectures and textbooks, and simulated networks."""

from string import ascii_uppercase
from typing import cast

import networkx as nx
import pandas as pd

from netlab.datasets.loading import build_dataset_graph, load_actors, load_table
from netlab.docstrings import public
from netlab.network.convert import to_graph, to_matrix
from netlab.validation import validate_integer

MAX_LINE_LENGTH = 1_000_000


@public
def blue_eye_hip() -> nx.Graph:
    """Moody's invented friendships among 15 people, with `style` and reconstructed `eyes`.

    Returns
    -------
    Graph
        Its actors are numbered from 1.

    Examples
    --------
    >>> nl.datasets.blue_eye_hip().nodes[4]
    {'eyes': 'blue', 'style': 'hip'}

    References
    ----------
    Source: James Moody, lecture "Social Sub-groups".
    """
    credit = 'James Moody, lecture "Social Sub-groups"'
    return build_dataset_graph(
        nx.Graph, credit, load_actors("blue_eye_hip"), load_table("blue_eye_hip_ties")
    )


@public
def toy_selection(wave: int = 2) -> nx.DiGraph:
    """Frank's six actors, with `attr1` and `attr2`. Wave 2 is his; wave 1 is netlab's invention.

    Parameters
    ----------
    wave
        1 or 2.

    Returns
    -------
    DiGraph
        Its actors are numbered from 1.

    Examples
    --------
    >>> list(nl.datasets.toy_selection()[3])
    [2, 4, 6]

    References
    ----------
    Source: Ken Frank, lecture "Latent Factor Selection Models in R".
    """
    credit = 'Ken Frank, lecture "Latent Factor Selection Models in R"'
    credit += "; these wave 1 ties were invented for netlab" if wave == 1 else ""
    return build_dataset_graph(
        nx.DiGraph, credit, load_actors("toy"), load_table("toy_ties", wave=wave)
    )


@public
def wasserman_faust() -> nx.DiGraph:
    """A head, three managers and five workers, with ties directed downward.

    Returns
    -------
    DiGraph
        Its actors are A to I.

    Examples
    --------
    >>> list(nl.datasets.wasserman_faust()["A"])
    ['B', 'C', 'D']

    References
    ----------
    Source: Wasserman and Faust (1994).
    """
    ties = pd.DataFrame(map(list, ["AB", "AC", "AD", "BE", "BF", "CG", "DH", "DI"]))
    return build_dataset_graph(nx.DiGraph, "Wasserman and Faust (1994)", "ABCDEFGHI", ties)


@public
def line(n: int = 7) -> nx.Graph:
    """A path of `n` actors, named like the columns of a spreadsheet.

    Parameters
    ----------
    n
        The number of actors.

    Returns
    -------
    Graph
        Each actor is tied to the next.

    Examples
    --------
    >>> list(nl.datasets.line(3).edges)
    [('A', 'B'), ('B', 'C')]

    References
    ----------
    Source: Hanneman and Riddle (2005).
    """
    G = nx.path_graph(
        map(_format_column_letters, range(validate_integer("n", n, maximum=MAX_LINE_LENGTH)))
    )
    G.graph["credit"] = "Hanneman and Riddle (2005)"
    return G


@public
def family(relation: str = "child") -> nx.DiGraph:
    """Three generations of an invented family, with `sex`. A tie from x to y says "y is x's …".

    Parameters
    ----------
    relation
        "spouse", "child", "parent", "son", "brother" or "sister".

    Returns
    -------
    DiGraph
        Every relation has the same actors.

    Examples
    --------
    >>> list(nl.datasets.family("son")["Ada"])
    ['Cy', 'Ed']

    References
    ----------
    Source: Invented for netlab.
    """
    return build_dataset_graph(
        nx.DiGraph,
        "Invented for netlab",
        load_actors("family"),
        load_table("family_ties", relation=relation),
    )


@public
def teachers(relation: str = "help") -> nx.DiGraph:
    """Simulated ties among 40 teachers: days of `"help"` given, or `"close"` colleagues.

    Parameters
    ----------
    relation
        "help", whose values are days, or "close".

    Returns
    -------
    DiGraph
        `identification` is how strongly a teacher identifies with the school, in standard
        deviations.

    Examples
    --------
    >>> len(nl.datasets.teachers("close"))
    40

    References
    ----------
    Source: Simulated for netlab.
    """
    ties = load_table("teachers_ties", relation=relation)
    return build_dataset_graph(
        nx.DiGraph, "Simulated for netlab", load_actors("teachers"), ties, relation == "help"
    )


@public
def school(wave: int = 1, *, revealed: bool = False) -> nx.DiGraph:
    """Simulated: whom 120 pupils name as friends in three years, and how much they drink and smoke.

    Parameters
    ----------
    wave
        1, 2 or 3.
    revealed
        Whether to add the attribute that the survey did not ask about. Lab 33 says when to look.

    Returns
    -------
    DiGraph
        The attributes are `sex`, and `alcohol` and `smoking` from 1 to 5. A wave lacks the pupils who
        had not yet come, or had left. Five in each wave missed the survey: the ties that they send
        are unknown, and they have no `alcohol` or `smoking`.

    Examples
    --------
    >>> [len(nl.datasets.school(wave)) for wave in (1, 2, 3)]
    [116, 120, 115]

    References
    ----------
    Source: Simulated for netlab.
    """
    pupils = dict(load_actors("school", wave=wave))
    nominations = build_dataset_graph(nx.DiGraph, "", pupils, load_table("school_ties", wave=wave))
    matrix = to_matrix(nominations).astype(float)
    matrix.loc[[pupil for pupil in pupils if "alcohol" not in pupils[pupil]]] = float("nan")
    G = to_graph(matrix)
    G.graph["credit"] = "Simulated for netlab"
    for pupil, attributes in pupils.items():
        visible_attributes = {
            name: value for name, value in attributes.items() if revealed or name != "job"
        }
        G.nodes[pupil].update(
            {
                name: value if name == "sex" else int(value)
                for name, value in visible_attributes.items()
            }
        )
    return cast(nx.DiGraph, G)


def _format_column_letters(index: int) -> str:
    quotient, remainder = divmod(index, 26)
    return (_format_column_letters(quotient - 1) if quotient else "") + ascii_uppercase[remainder]
