"""Random networks, and the record of a file with the network that it holds."""

from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from random import Random

from hypothesis import strategies as st

FIRST_NAMES = [
    "Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gita",
    "Hugo", "Ines", "Jon", "Kai", "Lou", "Mira", "Noor",
]  # fmt: skip
LAST_NAMES = [
    "Roe", "Müller", "O'Neil", "Lee", "Peña", "Kim", "de Vries",
    "Poe", "Sato", "Ali", "Doe", "Abé", "Fox", "Day-Ng",
]  # fmt: skip
NAMES_BY_STYLE = {
    "first": FIRST_NAMES,
    "full": [f"{first} {last}" for first, last in zip(FIRST_NAMES, LAST_NAMES, strict=True)],
    "comma": [f"{last}, {first}" for first, last in zip(FIRST_NAMES, LAST_NAMES, strict=True)],
    "serial": [str(number) for number in range(1, 15)],
    "sparse": [str(number) for number in range(101, 143, 3)],
    "padded": [f"{number:03}" for number in range(1, 15)],
}
TEXT_STYLES = ("first", "full", "comma")
VALUE_SETS = ((1,), (1, 2, 3, 4, 5), (0.5, 1.25, 2, 7.5))
MIN_ACTORS = 5
MAX_ACTORS = 14
MIN_ONE_WAY_ACTORS = 12  # A shorter list without a returned tie may be read as a directed toy.


@dataclass(frozen=True)
class SourceNetwork:
    """`ties` maps ordered pairs to values, and has both orders of an undirected tie."""

    actors: list[str]
    ties: dict[tuple[str, str], float]
    is_directed: bool
    unknown_pairs: frozenset[tuple[str, str]] = frozenset()
    attributes: dict[str, dict[str, object]] = field(default_factory=dict)

    @property
    def is_valued(self):
        return any(value != 1 for value in self.ties.values())

    def list_ties(self):
        """Return (sender, receiver, value) triples, with each undirected tie once."""
        return [
            (sender, receiver, value)
            for (sender, receiver), value in self.ties.items()
            if self.is_directed or self.actors.index(sender) < self.actors.index(receiver)
        ]

    def list_nominees(self, sender):
        return [receiver for receiver in self.actors if (sender, receiver) in self.ties]

    def select_actors(self, names):
        actors = [actor for actor in self.actors if actor in names]
        return replace(
            self,
            actors=actors,
            ties={pair: value for pair, value in self.ties.items() if set(pair) <= set(actors)},
            unknown_pairs=frozenset(
                pair for pair in self.unknown_pairs if set(pair) <= set(actors)
            ),
        )

    def drop_isolates(self):
        return self.select_actors({actor for pair in self.ties for actor in pair})

    def mask_pairs(self, pairs):
        ties = {pair: value for pair, value in self.ties.items() if pair not in pairs}
        return replace(self, ties=ties, unknown_pairs=self.unknown_pairs | set(pairs))

    def mask_senders(self, senders):
        return self.mask_pairs(
            {pair for pair in permutations(self.actors, 2) if pair[0] in senders}
        )

    def add_prefix(self, prefix):
        ties = {
            (prefix + sender, prefix + receiver): value
            for (sender, receiver), value in self.ties.items()
        }
        return SourceNetwork([prefix + actor for actor in self.actors], ties, self.is_directed)


@dataclass(frozen=True)
class GeneratedFile:
    """An ordinary file has one interpretation, so it must be read without any option."""

    name: str
    content: bytes
    network: SourceNetwork
    is_ordinary: bool


def combine_networks(networks):
    """Return the union of networks that share no actor."""
    return SourceNetwork(
        [actor for network in networks for actor in network.actors],
        {pair: value for network in networks for pair, value in network.ties.items()},
        networks[0].is_directed,
    )


def draw_rng(draw):
    """Return a generator for bulk choices, which would be slow to draw one by one."""
    return Random(draw(st.integers(0, 2**16)))


def draw_choice(draw, *options):
    """Return one of `options`. A failure shrinks towards the first."""
    return draw(st.sampled_from(options))


def draw_network(
    draw, *, is_directed=None, styles=NAMES_BY_STYLE, value_sets=VALUE_SETS, min_actors=MIN_ACTORS
):
    """Return a network with up to one planted isolate, which comes last.

    The other actors form a ring. In a directed network, the first two have a mutual tie and the
    tie from the second to the third is not returned, so the data show the direction.
    """
    if is_directed is None:
        is_directed = draw_choice(draw, True, False)
    names = NAMES_BY_STYLE[draw_choice(draw, *styles)]
    actors = names[: draw(st.integers(min_actors, MAX_ACTORS))]
    connected = actors[:-1] if draw(st.booleans()) else actors
    tie_values = draw_choice(draw, *value_sets)
    density = draw_choice(draw, 0.1, 0.25, 0.5)
    rng = draw_rng(draw)
    candidates = permutations(connected, 2) if is_directed else combinations(connected, 2)
    pairs = {pair for pair in candidates if rng.random() < density}
    pairs |= set(zip(connected, [*connected[1:], connected[0]], strict=True))
    if is_directed:
        pairs.add((actors[1], actors[0]))
        pairs.discard((actors[2], actors[1]))
    ties = {}
    for sender, receiver in sorted(pairs):
        ties[sender, receiver] = rng.choice(tie_values)
        if not is_directed:
            ties[receiver, sender] = ties[sender, receiver]
    return SourceNetwork(actors, ties, is_directed)


def draw_nonrespondents(draw, network):
    """Return up to a quarter of the actors of a directed network, but none of the first three."""
    if not network.is_directed:
        return set()
    max_count = len(network.actors) // 4
    return draw(st.sets(st.sampled_from(network.actors[3:]), max_size=max_count))


def draw_order(draw, items):
    """Return `items` as a list, in their own order or shuffled."""
    items = list(items)
    if draw(st.booleans()):
        draw_rng(draw).shuffle(items)
    return items
