"""The formula parser."""

import pytest

from netlab.errors import NetlabError
from netlab.models.formula.parser import TermCall, parse_formula


def test_star_expands_to_main_effects_and_interaction():
    a = TermCall("a")
    b = TermCall("b", ("x:y",))
    c = TermCall("c", (0.5, (2, 3)), (("fixed", True),))
    assert parse_formula("net ~ a * b('x:y') +\n c(0.5, 2:3, fixed=TRUE)") == [
        (a,),
        (b,),
        (a, b),
        (c,),
    ]


def test_interaction_distributes_over_sum():
    a = TermCall("a")
    b = TermCall("b", ("x:y",))
    assert parse_formula("(a + b('x:y')):a") == [(a, a), (b, a)]


@pytest.mark.parametrize(
    "formula",
    ["edges" + "+" * 1_500 + "mutual", "dsp(0:" + "9" * 400 + ")"],
    ids=["depth", "range"],
)
def test_oversized_expression_raises_netlab_error(formula):
    with pytest.raises(NetlabError, match="Cannot parse|limited to"):
        parse_formula(formula)
