"""Generate api.md from the docstrings and limits.md from netlab/limits.py: python docs/make_api.py"""

import inspect
from collections import defaultdict
from pathlib import Path

import netlab as nl
from netlab.limits import LIMITS_BY_TOPIC, SUBGRAPH_HINT, Operation, Quantity

ROOT = Path(__file__).parents[1]
SECTION_TITLES = {
    "io": "Files", "datasets": "Datasets", "network": "Forms and transforms", "descriptive": "Description",
    "subgroups": "Subgroups", "clustering": "Clustering and scaling", "positions": "Positions and roles",
    "models": "Models", "results": "Results", "pickle_compat": "Stored results",
    "errors": "Errors", "plot": "Figures",
    "explore": "Explorers", "reporting": "Reporting", "course": "In lessons",
}  # fmt: skip
API_INTRODUCTION = """# API

Every public name, after `import netlab as nl`. Each links to its source, whose docstring \
(`help(nl.ergm)`) has the formula, the options, an example and a reference. [Using the \
package](package.md) has the conventions, and [Limits](limits.md) the limits. `docs/make_api.py` \
writes this page.
"""
LIMITS_INTRODUCTION = """# Limits

Input past a limit raises `LimitExceededError` at once. If its size shows only during the \
computation, as with the number of cliques, that takes a few seconds. The message gives an \
alternative, which is usually a subgraph. `docs/make_api.py` writes this page from \
`netlab/limits.py`.

## Actors

A function that is not listed here takes any number of actors, within the other limits below. \
`plot.matrix` and `plot.layout` take as many as `plot.network`.
"""
OTHER_LIMITS_INTRODUCTION = """
## Other limits

Where the last column is empty, take a part of the network."""
# The public calls that correspond to each operation named in a LimitExceededError.
CALLS_BY_OPERATION = {
    "read": "`read`, `read_relations`",
    Operation.WORD_TABLE: "`save` as `.docx`",
    Operation.EXCEL_SHEET: "`save` or `write` as `.xlsx`",
    Operation.WEIGHTED_PATHS: "`geodesics` with values",
    Operation.FREEMAN_GROUPS: "`transitivity_levels`, `freeman_groups`, `forbidden_triads`",
    Operation.GROUP_TABLE: "`mixing_matrix`, `density_table`, `blockmodel`",
    Operation.MEMBERSHIP_TABLE: "A Cover's `membership`",
    Operation.STRESS_MDS: '`mds(method="stress")`',
    Operation.EXHAUSTIVE_SEARCH: 'A search with `method="exhaustive"`',
    Operation.PERMUTATION_SEARCH: '`automorphic_equivalence(method="permutations")`',
    Operation.EXACT_MATCHING: '`profile_distance(measure="matches")` on over ten different values',
    Operation.COMPOSITION: "`role_table`, `compound_relations`, `local_roles`",
    Operation.LATENT_SPACE_MLE: '`latent_space(method="mle")`',
    Operation.INTERACTION: "An interaction in a formula",
    Operation.RANGE: "A range in a formula, such as `1:5`",
    Operation.FACTOR: "A factor in a formula",
    Operation.PREDICTION: "`predict()` of a fit with `within`",
    Operation.FIGURE: "`plot.network`, `explore.network`",
    Operation.DENDROGRAM: "`plot.dendrogram`",
    Operation.BAR_CHART: "`plot.bars`",
    Operation.EXPLORER: "any explorer but `explore.network`",
}


def get_public_callables() -> dict[str, object]:
    """Return every public function and class, keyed by its name relative to `netlab`."""
    members = {name: getattr(nl, name) for name in nl.__all__}
    for module in ("datasets", "plot", "explore"):
        members |= {
            f"{module}.{name}": getattr(members[module], name)
            for name in getattr(nl, module).__all__
        }
    return {name: member for name, member in sorted(members.items()) if callable(member)}


def format_signature(member: object) -> str:
    if not inspect.isfunction(member) and member not in (nl.JointModel, nl.explore.Explorer):
        return ""  # Users do not call the constructors of result classes.
    signature = inspect.signature(member)
    parameters = [
        parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()
    ]
    return str(signature.replace(parameters=parameters, return_annotation=signature.empty))


def render_api_page() -> str:
    entries = defaultdict(list)
    for name, member in get_public_callables().items():
        summary = " ".join(inspect.getdoc(member).split("\n\n")[0].split())
        source_path = f"../{member.__module__.replace('.', '/')}.py"
        entry = f"- [`{name}`]({source_path})`{format_signature(member)}`. {summary}".replace(
            "``", ""
        )
        entries[member.__module__.split(".")[1]].append(entry)
    sections = (
        f"\n## {SECTION_TITLES[key]}\n\n" + "\n".join(entries[key]) + "\n" for key in SECTION_TITLES
    )
    return API_INTRODUCTION + "".join(sections)


def format_subjects(subjects: list[str]) -> str:
    return ", ".join(
        CALLS_BY_OPERATION.get(name, f"`{name}`" if name in nl.__all__ else name)
        for name in subjects
    )


def render_limits_page() -> str:
    """Return limits.md: actor limits grouped by maximum, then the other limits by topic."""
    subjects_by_maximum = defaultdict(list)
    other_rows = []
    for topic, limits in LIMITS_BY_TOPIC.items():
        other_rows += [f"\n### {topic}\n", "| What | At most | Beyond that |", "|---|---|---|"]
        for limit in limits:
            subjects = format_subjects(limit.subjects)
            if limit.quantity is Quantity.ACTORS:
                subjects_by_maximum[limit.maximum].append(subjects)
            else:
                hint = limit.hint.removesuffix(SUBGRAPH_HINT).strip()
                other_rows.append(f"| {subjects} | {limit.maximum:,.0f} {limit.unit} | {hint} |")
    actor_rows = [
        f"| {maximum:,.0f} | {', '.join(subjects_by_maximum[maximum])} |"
        for maximum in sorted(subjects_by_maximum)
    ]
    actor_section = [LIMITS_INTRODUCTION, "| At most | Functions |", "|--:|---|", *actor_rows]
    return "\n".join([*actor_section, OTHER_LIMITS_INTRODUCTION, *other_rows]) + "\n"


RENDERERS_BY_FILE_NAME = {"api.md": render_api_page, "limits.md": render_limits_page}

if __name__ == "__main__":
    for name, render_page in RENDERERS_BY_FILE_NAME.items():
        (ROOT / "docs" / name).write_text(render_page(), encoding="utf-8")
