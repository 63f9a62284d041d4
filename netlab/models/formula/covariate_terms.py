"""The terms that sum a covariate over ties or mutual dyads, with statnet's names and labels.

Each term's docstring defines its statistic, and appears in `help(nl.ergm)`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netlab.errors import NetlabError
from netlab.models.formula.covariates import FormulaData
from netlab.models.formula.levels import (
    UNSET,
    convert_base_to_levels,
    convert_keep_to_levels,
    parse_level_indices,
    select_levels,
)
from netlab.models.formula.parser import as_tuple
from netlab.models.formula.registry import ANY, DIRECTED, Term, make_covariate_term, register_term
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.validation import validate_float, validate_type

MAX_ABSDIFF_POWER = 10


@register_term(ANY, "edges")
def make_edges_terms(data: FormulaData) -> Iterator[Term]:
    """The number of ties. It is the intercept."""
    yield make_covariate_term(data, "edges", 1.0)


@register_term(DIRECTED, "mutual")
def make_mutual_terms(
    data: FormulaData,
    same: str | None = None,
    by: str | None = None,
    diff: bool = False,
    keep: Any = None,
    levels: Any = UNSET,
) -> Iterator[Term]:
    """The number of mutual dyads; with an attribute, of those within a category."""
    kind = StatisticKind.MUTUAL
    if same is not None:
        for level, is_match in _make_match_indicators(data, "mutual", same, diff, keep, levels):
            label = f"mutual.same.{same}.{level}" if diff else f"mutual.{same}"
            yield make_covariate_term(data, label, is_match, kind, is_category_count=diff)
    elif by is not None:
        indicators = data.get_level_indicators(by)
        for level, indicator in select_levels(indicators, _resolve_levels(keep, levels)):
            label = f"mutual.by.{by}.{level}"
            values = indicator + data.layout.transpose(indicator)
            yield make_covariate_term(data, label, values, kind, is_category_count=True)
    else:
        yield make_covariate_term(data, "mutual", 1.0, kind)


@register_term(ANY, "nodematch('group')")
def make_nodematch_terms(
    data: FormulaData, attr: str, diff: bool = False, keep: Any = None, levels: Any = UNSET
) -> Iterator[Term]:
    """The number of ties within categories; with `diff=TRUE`, one statistic per category."""
    for level, is_match in _make_match_indicators(data, "nodematch", attr, diff, keep, levels):
        label = f"nodematch.{attr}.{level}" if diff else f"nodematch.{attr}"
        yield make_covariate_term(data, label, is_match, is_category_count=diff)


@register_term(ANY, "nodemix('group')")
def make_nodemix_terms(
    data: FormulaData, attr: str, base: Any = None, *, levels2: Any = UNSET
) -> Iterator[Term]:
    """The number of ties in each cell of the mixing matrix. The first cell is the baseline."""
    if levels2 is UNSET:
        levels2 = convert_base_to_levels(parse_level_indices("base", base) or 1)
    indicators = data.get_level_indicators(attr)
    directed = data.network.directed
    cells = [
        (f"{sender_level}.{receiver_level}", (is_sender, is_receiver))
        for column, (receiver_level, is_receiver) in enumerate(indicators)
        for sender_level, is_sender in (indicators if directed else indicators[: column + 1])
    ]
    selected_cells = select_levels(cells, levels2)
    if isinstance(as_tuple(levels2)[0], str):
        cell_names = [name for name, _ in cells]
        indices = [cell_names.index(name) + 1 for name, _ in selected_cells]
        raise NetlabError(
            f"levels2 must be indices, got {levels2!r}: in statnet, names merge cells instead of "
            f"selecting them. Use levels2=c({', '.join(map(str, indices))})."
        )
    for name, (is_sender, is_receiver) in selected_cells:
        block = is_sender * data.layout.transpose(is_receiver)
        block = block if directed else np.maximum(block, data.layout.transpose(block))
        yield make_covariate_term(data, f"mix.{attr}.{name}", block, is_category_count=True)


@register_term(ANY, "absdiff('age')")
def make_absdiff_terms(data: FormulaData, attr: str, pow: float = 1) -> Iterator[Term]:
    """The sum over ties of the absolute difference in a numeric attribute, to the power `pow`."""
    values = data.get_sender_values(attr)
    power = validate_float("absdiff's pow", pow, 0, MAX_ABSDIFF_POWER)
    name = "absdiff" if power == 1 else f"absdiff{power:g}"
    yield make_covariate_term(
        data, f"{name}.{attr}", abs(values - data.layout.transpose(values)) ** power
    )


@register_term(DIRECTED, "diff('age')", "absdiff")
def make_diff_terms(data: FormulaData, attr: str) -> Iterator[Term]:
    """The sum over ties of the sender's value minus the receiver's."""
    values = data.get_sender_values(attr)
    yield make_covariate_term(data, f"diff.t-h.{attr}", values - data.layout.transpose(values))


@register_term(ANY, "nodecov('age')")
def make_nodecov_terms(data: FormulaData, attr: str) -> Iterator[Term]:
    """The sum over ties of both endpoints' values."""
    values = data.get_sender_values(attr)
    yield make_covariate_term(data, f"nodecov.{attr}", values + data.layout.transpose(values))


@register_term(DIRECTED, "nodeocov('age')", "nodecov")
def make_nodeocov_terms(data: FormulaData, attr: str) -> Iterator[Term]:
    """The sum over ties of the sender's value."""
    yield make_covariate_term(data, f"nodeocov.{attr}", data.get_sender_values(attr))


@register_term(DIRECTED, "nodeicov('age')", "nodecov")
def make_nodeicov_terms(data: FormulaData, attr: str) -> Iterator[Term]:
    """The sum over ties of the receiver's value."""
    yield make_covariate_term(
        data, f"nodeicov.{attr}", data.layout.transpose(data.get_sender_values(attr))
    )


@register_term(ANY, "nodefactor('group')")
def make_nodefactor_terms(
    data: FormulaData, attr: str, base: Any = 1, levels: Any = UNSET
) -> Iterator[Term]:
    """The number of tie endpoints in each category except the first."""
    for label, indicator in _make_factor_indicators(data, "nodefactor", attr, base, levels):
        yield make_covariate_term(data, label, indicator + data.layout.transpose(indicator))


@register_term(DIRECTED, "nodeofactor('group')", "nodefactor")
def make_nodeofactor_terms(
    data: FormulaData, attr: str, base: Any = 1, levels: Any = UNSET
) -> Iterator[Term]:
    """The number of ties sent by each category except the first."""
    for label, indicator in _make_factor_indicators(data, "nodeofactor", attr, base, levels):
        yield make_covariate_term(data, label, indicator)


@register_term(DIRECTED, "nodeifactor('group')", "nodefactor")
def make_nodeifactor_terms(
    data: FormulaData, attr: str, base: Any = 1, levels: Any = UNSET
) -> Iterator[Term]:
    """The number of ties received by each category except the first."""
    for label, indicator in _make_factor_indicators(data, "nodeifactor", attr, base, levels):
        yield make_covariate_term(data, label, data.layout.transpose(indicator))


@register_term(ANY, "edgecov('before')")
def make_edgecov_terms(data: FormulaData, x: str, attrname: Any = UNSET) -> Iterator[Term]:
    """The sum over ties of a dyadic covariate: another network, from `covariates`."""
    label = f"edgecov.{x}" if attrname in (UNSET, None) else f"edgecov.{x}.{attrname}"
    weight = "weight" if attrname is UNSET else attrname
    yield make_covariate_term(data, label, data.get_dyadic_covariate(x, weight))


def _resolve_levels(keep: Any, levels: Any) -> Any:
    """`levels` takes precedence over `keep`, as in statnet."""
    return convert_keep_to_levels(keep) if levels is UNSET else levels


def _make_match_indicators(
    data: FormulaData, term_name: str, attr: str, diff: bool, keep: Any, levels: Any
) -> Iterator[tuple[Any, np.ndarray]]:
    """Yield (level, indicator of dyads within it). Without `diff`, pool the selected levels."""
    validate_type(f"{term_name}'s diff", diff, bool, "TRUE or FALSE")
    if diff:
        indicators = data.get_level_indicators(attr)
        for level, indicator in select_levels(indicators, _resolve_levels(keep, levels)):
            yield level, indicator * data.layout.transpose(indicator)
    else:
        category_codes, names = data.get_categories(attr)
        coded_levels = [(level, code) for code, level in enumerate(names)]
        selected_levels = select_levels(coded_levels, _resolve_levels(keep, levels))
        sender_codes = category_codes[data.layout.senders]
        is_selected = np.isin(sender_codes, [code for _, code in selected_levels])
        yield None, 1.0 * ((sender_codes == data.layout.transpose(sender_codes)) & is_selected)


def _make_factor_indicators(
    data: FormulaData, term_name: str, attr: str, base: Any, levels: Any
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the term label and the sender indicator of each selected level."""
    indicators = data.get_level_indicators(attr)
    if len(indicators) < 2:
        raise NetlabError(
            f"{term_name}({attr!r}) has no estimate: all actors are in one category. "
            "Remove the term."
        )
    if levels is UNSET:
        levels = convert_base_to_levels(base)
    for level, indicator in select_levels(indicators, levels):
        yield f"{term_name}.{attr}.{level}", indicator
