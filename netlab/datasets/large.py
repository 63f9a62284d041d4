"""Published networks of more than a hundred actors."""

from typing import cast

import networkx as nx

from netlab.datasets.loading import build_dataset_graph, index_actors, load_actors, load_table
from netlab.docstrings import public
from netlab.network.convert import to_graph
from netlab.network.core import WITHIN_ATTRIBUTE
from netlab.validation import validate_choice

# The value of a tie for each entry of senate_votes.csv. An unlisted entry is an unknown pair.
SENATE_TIE_VALUES = {
    "yes": {"Y": 1.0, "N": 0.0},
    "no": {"Y": 0.0, "N": 1.0},
    "absent": {"Y": 0.0, "N": 0.0, "": 1.0},
}


@public
def households() -> nx.Graph:
    """Physical contacts on one day inside 318 Belgian households with a young child.

    Returns
    -------
    Graph
        Actor "12/3" is person 3 of household 12. The graph declares `household` as its groups, so
        that is the default of `within`. The other attributes are `age`, `gender`, `role`,
        `weekday` (False for a survey at the weekend) and `included` (False in the two households
        that the authors left out).

    Examples
    --------
    >>> nl.datasets.households().number_of_edges()
    1861

    References
    ----------
    Source: Goeyvaerts and others (2018), curated by Pietro Coletti for R's ergm.multi.
    """
    actors = load_table("households_actors")
    actors["id"] = actors["household"].astype(str) + "/" + actors.pop("person").astype(str)
    actors[WITHIN_ATTRIBUTE] = "household"
    ties = load_table("households_ties").astype(str)
    ties = ties[["source", "target"]].radd(ties["household"] + "/", axis="index")
    credit = "Goeyvaerts and others (2018), curated by Pietro Coletti"
    return build_dataset_graph(nx.Graph, credit, index_actors(actors), ties)


@public
def hagelloch() -> nx.DiGraph:
    """Who is thought to have infected whom, among 188 children with measles in one village in 1861.

    Returns
    -------
    DiGraph
        A tie runs from a child's putative source to the child. The attributes are `family`,
        `house`, the house's coordinates `x` and `y` in metres, school `class`, `age`, `sex`, and
        the dates of the `onset` of symptoms and of the `rash`, as text like "1861-11-21". Only
        cases are listed, and contacts were not observed.

    Examples
    --------
    >>> nl.datasets.hagelloch().out_degree[45]
    30

    References
    ----------
    Source: Pfeilsticker (1863); Oesterle (1992).
    """
    actors = load_table("hagelloch_actors")
    ties = actors[["source", "id"]].dropna().astype(int)
    nodes = index_actors(actors.drop(columns="source"))
    return build_dataset_graph(nx.DiGraph, "Pfeilsticker (1863); Oesterle (1992)", nodes, ties)


@public
def senate(vote: str = "yes") -> nx.Graph:
    """How 101 US senators voted in the 645 roll calls of 2005 and 2006.

    Parameters
    ----------
    vote
        What a tie means: "yes", "no", or "absent" (in office, but not voting).

    Returns
    -------
    Graph
        It is two-mode: the senators come first, with `bipartite` 0, `party` and `state`. Roll calls
        have a `date` and a `result`. A pair is unknown if the senator was not in office. For "yes"
        and "no", it is also unknown if the senator did not vote.

    Examples
    --------
    >>> nl.datasets.senate("no").number_of_edges()
    22619

    References
    ----------
    Source: Keith Poole and Jeff Lewis (Voteview), from the Senate's record.
    """
    validate_choice("vote", vote, SENATE_TIE_VALUES)
    senators = load_table("senate_votes").rename(columns={"senator": "id"})
    roll_calls = load_table("senate_roll_calls").rename(columns={"vote": "id"})
    votes = senators.set_index("id")[roll_calls["id"]].fillna("")
    incidence = votes.map(SENATE_TIE_VALUES[vote].get).astype(float)
    actors = [*incidence.index, *incidence.columns]
    upper_block = incidence.reindex(index=actors, columns=actors, fill_value=0)
    G = to_graph(upper_block + upper_block.T)
    G.graph["credit"] = "Keith Poole and Jeff Lewis (Voteview)"
    G.add_nodes_from(index_actors(senators[["id", "party", "state"]]), bipartite=0)
    G.add_nodes_from(index_actors(roll_calls), bipartite=1)
    return cast(nx.Graph, G)


@public
def airports(*, valued: bool = True) -> nx.DiGraph:
    """Flights in 2008 among 305 US airports, on 5,366 directed routes.

    Parameters
    ----------
    valued
        Whether to keep the number of flights on each route.

    Returns
    -------
    DiGraph
        Airports are named by their IATA codes, and have a `latitude` and a `longitude`. All but
        four have a `city` and a `state`.

    Examples
    --------
    >>> nl.datasets.airports().out_degree["ATL"]
    173

    References
    ----------
    Source: US Bureau of Transportation Statistics; Federal Aviation Administration.
    """
    credit = "US Bureau of Transportation Statistics; Federal Aviation Administration"
    ties = load_table("airports_ties")
    return build_dataset_graph(nx.DiGraph, credit, load_actors("airports"), ties, valued)
