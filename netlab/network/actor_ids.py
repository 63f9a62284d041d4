"""Detection of actor ids that are spelled differently in two networks, such as "080" and 80."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import combinations
from typing import Any

from netlab.errors import NetlabError
from netlab.network.core import Actor

MAX_LISTED_VARIANTS = 6
# Accents, control and zero-width characters, and the zero fraction of an integer read as a float.
IGNORED_TEXT = re.compile(r"[\u0300-\u036f\x00-\x08\u00ad\u200b-\u200f\u2060\ufeff]|\.0+$")
SEPARATORS = re.compile(r"[\s_.,'’‐–-]+")
# Conversions that an error can suggest, by their source code, from the least invasive.
ID_CONVERSIONS: dict[str, Callable[[Any], Actor]] = {
    "str": str,
    "lambda actor: str(actor).strip()": lambda actor: str(actor).strip(),
    "int": int,
    "lambda actor: int(float(actor))": lambda actor: int(float(actor)),
    "lambda actor: str(actor).strip().lower()": lambda actor: str(actor).strip().lower(),
}


def validate_id_spelling(actors_by_source: Mapping[str, Collection[Actor]]) -> None:
    """Raise if one actor seems to have two ids. The keys name the networks, such as "wave 1"."""
    sources = list(actors_by_source.values())
    variants = find_id_variants(*sources)
    if not variants:
        return
    descriptions = [
        f"{actor!r} in {next(name for name, ids in actors_by_source.items() if actor in ids)}"
        for actor in next(iter(variants.items()))[::-1]
    ]
    raise NetlabError(
        f"The ids {' and '.join(descriptions)} differ only in spelling or type, so one actor "
        f"would count as two (ids affected: {len(variants):,}). Replace each network G by "
        f"`nx.relabel_nodes(nl.to_graph(G), {_suggest_relabeling(variants, sources)})`. If they "
        "are different actors, give one of them another id."
    )


def find_id_variants(*sources: Collection[Actor]) -> dict[Actor, Actor]:
    """Map each alternative spelling of an id to its first spelling.

    Two ids that occur together in any source are different actors, however similar they are.
    """
    source_indices: dict[Actor, set[int]] = defaultdict(set)
    for index, actors in enumerate(sources):
        for actor in actors:
            source_indices[actor].add(index)
    spellings = defaultdict(list)
    for actor, indices in source_indices.items():
        if len(indices) < len(sources):
            spellings[normalize_id(actor)].append(actor)
    variants: dict[Actor, Actor] = {}
    for similar_ids in spellings.values():
        for first_id, second_id in combinations(similar_ids, 2):
            if source_indices[first_id].isdisjoint(source_indices[second_id]):
                variants.setdefault(second_id, first_id)
    return variants


def normalize_id(actor: Actor) -> tuple[str, ...]:
    """Return a key that ignores type, case, accents, separators and leading zeros."""
    text = unicodedata.normalize("NFKD", str(actor)).casefold().strip()
    text = IGNORED_TEXT.sub("", text)
    sign = "-" if text.startswith("-") else ""
    # Digit runs stay separate, so that "1-12" differs from "11-2".
    tokens = [SEPARATORS.sub("", token).lstrip("0") for token in re.split(r"(\d+)", text)]
    return sign, *tokens


def _suggest_relabeling(variants: Mapping[Actor, Actor], sources: list[Collection[Actor]]) -> str:
    """Return source code for a mapping that unifies the variants and merges no other actors."""
    if len(variants) > MAX_LISTED_VARIANTS:
        actors = set[Actor]().union(*sources)
        for source_code, convert in ID_CONVERSIONS.items():
            try:
                converted_ids = {actor: convert(actor) for actor in actors}
            except TypeError, ValueError, OverflowError:
                continue
            is_unified = all(
                converted_ids[old_id] == converted_ids[new_id]
                for old_id, new_id in variants.items()
            )
            if is_unified and len(set(converted_ids.values())) == len(actors) - len(variants):
                return source_code
    return repr(dict(variants))
