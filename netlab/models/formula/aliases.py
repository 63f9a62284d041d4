"""statnet's aliases for terms, and the error for an unknown term name."""

from os.path import commonprefix

from netlab.errors import NetlabError
from netlab.models.formula.registry import TERMS

ALIASES = {
    "triangles": "triangle", "ttriad": "ttriple", "ctriad": "ctriple", "match": "nodematch",
    "nodemain": "nodecov", "desp": "esp", "ddsp": "dsp", "dnsp": "nsp", "dgwesp": "gwesp",
    "dgwdsp": "gwdsp", "dgwnsp": "gwnsp",
}  # fmt: skip

# Terms of ergm 4.12 that netlab does not implement. Many resemble the name of a different term.
UNSUPPORTED_TERMS = """
    absdiffcat altkstar asymmetric attrcov b1concurrent b1cov b1covrange b1degrange b1degree b1dsp
    b1factor b1factordistinct b1mindegree b1nodematch b1sociality b1star b1starmix b1twostar
    b2concurrent b2cov b2covrange b2degrange b2degree b2dsp b2factor b2factordistinct b2mindegree
    b2nodematch b2sociality b2star b2starmix b2twostar balance coincidence concurrentties cycle degcor
    degcrossprod degrange degree1.5 density dyadcov geodistdist gwb1degree gwb1dsp gwb2degree gwb2dsp
    hamming idegrange idegree1.5 intransitive isolatededges localtriangle meandeg mm nearsimmelian
    nodecovrange nodefactordistinct nodeicovrange nodeifactordistinct nodeocovrange
    nodeofactordistinct odegrange odegree1.5 opentriad receiver sender simmelian simmelianties
    smalldiff sociality threepath threetrail transitive triadcensus tripercent NodematchFilter Offset
""".split()  # noqa: SIM905
DIRECTION_LETTERS = frozenset("io")  # They mark the in- and out- variants of a term.


def make_unknown_term_error(name: str) -> NetlabError:
    """Suggest a term only if `name` is a typo of it, and of no other term in statnet."""
    term_list = f"The terms are {', '.join(TERMS)}."
    if name in UNSUPPORTED_TERMS:
        return NetlabError(f"netlab does not implement statnet's term {name!r}. {term_list}")
    candidates = [*TERMS, *ALIASES, *UNSUPPORTED_TERMS]
    spellings = [candidate for candidate in candidates if candidate.lower() == name.lower()] or [
        candidate for candidate in candidates if _is_typo(name.lower(), candidate.lower())
    ]
    matches = {ALIASES.get(spelling, spelling) for spelling in spellings}
    has_unique_match = len(matches) == 1 and matches <= TERMS.keys()
    hint = f"Did you mean {min(matches)}?" if has_unique_match else term_list
    return NetlabError(f"formula has the unknown term {name!r}. {hint}")


def _is_typo(name: str, candidate: str) -> bool:
    """Return whether one insertion, deletion, substitution or transposition gives `candidate`.

    A longer affix, a digit or a direction letter may name another effect, as in gwespBB, esp2
    and nodeimatch.
    """
    prefix_length = len(commonprefix([name, candidate]))
    reversed_tails = [name[prefix_length:][::-1], candidate[prefix_length:][::-1]]
    suffix_length = len(commonprefix(reversed_tails))
    typed, expected = (tail[suffix_length:] for tail in reversed_tails)
    if len(typed) == 2:
        return typed == expected[::-1]
    is_meaningful = typed.isdigit() or (typed in DIRECTION_LETTERS and not expected)
    return len(typed) <= 1 and len(expected) <= 1 and not is_meaningful
