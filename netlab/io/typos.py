"""Detection of actor names that are probably misspellings of each other."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from difflib import get_close_matches

import pandas as pd

from netlab.io.options import OptionSuggestion
from netlab.io.tabular.table import Table, normalize_label, strip_float_suffix

MAX_LISTED_TYPOS = 6
MAX_FUZZY_QUERIES = 200
MAX_FUZZY_CANDIDATES = 2_000
MIN_SIMILARITY = 0.8


def _normalize_spelling(name: str) -> str:
    """Remove differences of case, punctuation and character width."""
    if len(name) > 1 and name.isascii() and name.isalnum():  # Fast path for the common case.
        return name.lower()
    if len(name) == 1 or not any(map(str.isalpha, name)):
        return strip_float_suffix(name)
    return normalize_label(unicodedata.normalize("NFKC", name).casefold())


def make_name_key(name: str) -> str:
    """Also remove differences of accents, leading zeros and the order of words."""
    if name.isdecimal():
        return name.lstrip("0")
    key = _normalize_spelling(name)
    if not key.isascii():
        key = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", key))
    return key if re.search(r"\d", key) else " ".join(sorted(key.split()))


def suggest_merging(typos: dict[str, str]) -> list[OptionSuggestion]:
    return [
        OptionSuggestion("If so, to merge them", {"rename": typos}),
        OptionSuggestion(
            "If they are different actors", {"rename": {typo: typo for typo in typos}}
        ),
    ]


def validate_spelling(
    table: Table, actors: list[str], columns: list[pd.Series], respondents: Collection[str] = ()
) -> None:
    """Raise if two of `actors` have the same normalised spelling, unless both are `respondents`.

    `columns` hold the names, indexed by line number.
    """
    if len(set(map(_normalize_spelling, actors))) == len(actors):
        return
    # A cell that may hold several names gets a more specific error from `validation`.
    separators = set(";|," if respondents else ";|")
    if table.options.separator is not None:
        separators.clear()
    spellings = defaultdict(list)
    for name in actors:
        if name in respondents or separators.isdisjoint(name):
            spellings[_normalize_spelling(name)].append(name)
    confirmed = {old for old, new in table.options.rename_map.items() if old == new}
    variant_groups = [
        names
        for names in spellings.values()
        if len(set(names) - confirmed) > 1 and not all(name in respondents for name in names)
    ]
    if not variant_groups:
        return
    occurrences = pd.concat(columns)
    counts = occurrences.value_counts()
    typos: dict[str, str] = {}
    for names in variant_groups:
        canonical = max(names, key=lambda name: (strip_float_suffix(name) == name, counts[name]))
        typos |= {name: canonical for name in names if name != canonical}
    first_typo = next(iter(typos))
    raise table.make_ambiguity_error(
        occurrences.index[occurrences == first_typo].min(),
        f"both {typos[first_typo]} and {first_typo} occur as names. {format_typo_questions(typos)}",
        *suggest_merging(typos),
    )


def format_typo_questions(typos: dict[str, str]) -> str:
    pairs = list(typos.items())[:MAX_LISTED_TYPOS]
    return " ".join(f"Is {typo!r} the same as {name!r}?" for typo, name in pairs)


def find_close_matches(names: list[str], candidates: list[str]) -> dict[str, str]:
    """Map each of `names` that is a probable typo to its match in `candidates`."""

    def make_key(name: str) -> str:
        """Give id007, 7 and 7.0 the same key."""
        match = re.fullmatch(r"\D{0,4}0*(\d+)(\.0)?", name)
        return match[1] if match else normalize_label(name)

    by_key = {make_key(name): name for name in candidates}
    # Ids that differ by one digit are different actors, so they get no fuzzy matching.
    text_keys = [key for key in by_key if not re.search(r"\d", key)][:MAX_FUZZY_CANDIDATES]
    matches = {name: by_key[make_key(name)] for name in names if make_key(name) in by_key}
    for name in [name for name in names if name not in matches][:MAX_FUZZY_QUERIES]:
        if close_keys := get_close_matches(make_key(name), text_keys, 1, MIN_SIMILARITY):
            matches[name] = by_key[close_keys[0]]
    return matches
