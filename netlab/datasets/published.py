"""Networks of real people and organisations, as they were published."""

import networkx as nx

from netlab.datasets.loading import build_dataset_graph, load_actors, load_table
from netlab.docstrings import public
from netlab.validation import validate_choice


@public
def old_south(*, first_names: bool = False) -> nx.Graph:
    """Which of 18 women in Natchez, Mississippi, came to each of 14 social events in the 1930s.

    Parameters
    ----------
    first_names
        Whether to shorten the women's names, for figures.

    Returns
    -------
    Graph
        It is two-mode: the women come first, with `bipartite` 0.

    Examples
    --------
    >>> nl.datasets.old_south().number_of_edges()
    89

    References
    ----------
    Source: Davis, Gardner and Gardner (1941).
    """
    attendance = load_table("old_south_attendance")
    if first_names:
        attendance["woman"] = attendance["woman"].str.split().str[0]
    nodes = [(woman, {"bipartite": 0}) for woman in attendance["woman"].unique()]
    nodes += [(f"E{event}", {"bipartite": 1}) for event in range(1, 15)]
    return build_dataset_graph(nx.Graph, "Davis, Gardner and Gardner (1941)", nodes, attendance)


@public
def karate(*, valued: bool = False) -> nx.Graph:
    """Friendships in a karate club that later split; `club` is the side that each member took.

    Parameters
    ----------
    valued
        Whether to keep the number of settings in which a pair met.

    Returns
    -------
    Graph
        Members are numbered from 0.

    Examples
    --------
    >>> nl.datasets.karate().number_of_edges()
    78

    References
    ----------
    Source: Zachary (1977).
    """
    return build_dataset_graph(
        nx.Graph, "Zachary (1977)", load_actors("karate"), load_table("karate_ties"), valued
    )


@public
def florentine(relation: str = "marriage") -> nx.Graph:
    """`"marriage"` or `"business"` ties among 16 families of Florence, around 1430.

    Parameters
    ----------
    relation
        "marriage" or "business".

    Returns
    -------
    Graph
        Its actors are the families, with attributes such as `wealth`.

    Examples
    --------
    >>> nl.datasets.florentine("marriage").degree["Medici"]
    6

    References
    ----------
    Source: J. F. Padgett; Breiger and Pattison (1986).
    """
    ties = load_table("florentine_ties", relation=relation)
    credit = "J. F. Padgett; Breiger and Pattison (1986)"
    return build_dataset_graph(nx.Graph, credit, load_actors("florentine"), ties)


@public
def sampson(relation: str = "like", wave: int = 3, *, valued: bool = False) -> nx.DiGraph:
    """Whom 18 novice monks said they `"like"` or `"dislike"` most, at waves 1 to 3.

    Parameters
    ----------
    relation
        "like" or "dislike".
    wave
        1, 2 or 3.
    valued
        Whether to keep the scores, 1 to 3.

    Returns
    -------
    DiGraph
        The attribute `group` is the faction in which Sampson placed each monk.

    Examples
    --------
    >>> nl.datasets.sampson().number_of_edges()
    56

    References
    ----------
    Source: Sampson (1968).
    """
    ties = load_table("sampson_ties", relation=relation, wave=wave)
    return build_dataset_graph(nx.DiGraph, "Sampson (1968)", load_actors("sampson"), ties, valued)


@public
def kapferer() -> nx.Graph:
    """Who spent time with whom among 39 workers in a Zambian tailor shop.

    Returns
    -------
    Graph
        Its actors have their names, and no attributes.

    Examples
    --------
    >>> nl.datasets.kapferer().number_of_edges()
    158

    References
    ----------
    Source: Kapferer (1972).
    """
    return build_dataset_graph(nx.Graph, "Kapferer (1972)", [], load_table("kapferer_ties"))


@public
def coleman(wave: str | int = "fall") -> nx.DiGraph:
    """Friendship choices among 73 boys at one school, in `"fall"` (1) or `"spring"` (2).

    Parameters
    ----------
    wave
        "fall" or "spring", or 1 or 2.

    Returns
    -------
    DiGraph
        Its actors are numbered from 1.

    Examples
    --------
    >>> nl.datasets.coleman("spring").number_of_edges()
    263

    References
    ----------
    Source: Coleman (1964).
    """
    seasons: dict[str | int, str] = {"fall": "fall", "spring": "spring", 1: "fall", 2: "spring"}
    validate_choice("wave", wave, seasons)
    ties = load_table("coleman_ties", wave=seasons[wave])
    return build_dataset_graph(nx.DiGraph, "Coleman (1964)", range(1, 74), ties)


@public
def baker_journals() -> nx.DiGraph:
    """Citation counts among 20 social work journals. Self-citations are loops.

    Returns
    -------
    DiGraph
        The counts are in `weight`.

    Examples
    --------
    >>> len(nl.datasets.baker_journals())
    20

    References
    ----------
    Source: Baker (1992).
    """
    ties = load_table("baker_citations")
    journals = sorted({*ties["row"], *ties["column"]})
    return build_dataset_graph(nx.DiGraph, "Baker (1992)", journals, ties, valued=True)


@public
def drabek(disaster: str = "Cheyenne", *, valued: bool = True) -> nx.DiGraph:
    """How often each organisation in a search and rescue effort said it dealt with each other one.

    Parameters
    ----------
    disaster
        "Cheyenne", "HurrFrederic" (Hurricane Frederic), "LakePomona" or "MtSi" (Mount Si).
    valued
        Whether to keep the frequencies, as strengths: 4 is continuous contact, 3 about once an
        hour, 2 every few hours, and 1 about once a day or less.

    Returns
    -------
    DiGraph
        A tie is its sender's report. The attributes are `sponsorship`, `location`, `paid_staff`,
        `volunteer_staff`, `formalization`, and `command_rank` and `decision_rank`, on which higher
        is more prominent. An organisation lacks the attributes that were not recorded for it.

    Examples
    --------
    >>> nl.datasets.drabek("MtSi").number_of_edges()
    33

    References
    ----------
    Source: Drabek, Tamminga, Kilijanek and Adams (1981).
    """
    credit = "Drabek, Tamminga, Kilijanek and Adams (1981)"
    ties = load_table("drabek_ties", disaster=disaster)
    return build_dataset_graph(
        nx.DiGraph, credit, load_actors("drabek", disaster=disaster), ties, valued
    )


@public
def knoke(relation: str = "information") -> nx.DiGraph:
    """The flow of `"information"` or `"money"` among ten organisations in one city.

    Parameters
    ----------
    relation
        "information" or "money".

    Returns
    -------
    DiGraph
        A tie runs from the organisation that gives.

    Examples
    --------
    >>> nl.datasets.knoke().number_of_edges()
    49

    References
    ----------
    Source: Knoke and Wood (1981).
    """
    ties = load_table("knoke_ties", relation=relation)
    return build_dataset_graph(nx.DiGraph, "Knoke and Wood (1981)", load_actors("knoke"), ties)
