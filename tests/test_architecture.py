import ast
import inspect
import re
import runpy
import tomllib
from functools import cache
from pathlib import Path

import networkx as nx
import pytest

from netlab.limits import LIMITS, Operation

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "netlab"
LAYERS = [
    "errors", "validation", "ipython_extension", "limits", "docstrings", "progress", "randomness",
    "atomic_write", "restricted_pickle", "numerics", "mcmc", "network", "results", "io", "datasets",
    "clustering", "descriptive", "positions", "subgroups", "models", "pickle_compat", "plot", "explore",
    "reporting", "course", "__main__", "__init__",
]  # fmt: skip


@cache
def list_imports(path):
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: path.stem)
def test_imports_point_to_earlier_layers(path):
    layer = LAYERS.index(Path(path.relative_to(PACKAGE).parts[0]).stem)
    for package, *submodules in (name.split(".") for name in list_imports(path)):
        if package == "netlab" and not submodules:
            # This module only looks up the public name of a function that is already loaded.
            assert path.match("explore/traced_value.py")
        elif package == "netlab":
            assert LAYERS.index(submodules[0]) <= layer
        assert package not in ("matplotlib", "ipywidgets") or layer >= LAYERS.index("plot")


def get_module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


MODULE_PATHS = {
    get_module_name(path): path for path in PACKAGE.rglob("*.py") if path.stem != "__init__"
}


def list_imported_modules(path):
    """Include imports inside functions and under TYPE_CHECKING."""
    candidates = {
        prefix for name in list_imports(path) for prefix in (name, name.rpartition(".")[0])
    }
    return candidates & MODULE_PATHS.keys()


def test_modules_have_no_import_cycle():
    graph = nx.DiGraph({name: list_imported_modules(path) for name, path in MODULE_PATHS.items()})
    assert [
        modules for modules in nx.strongly_connected_components(graph) if len(modules) > 1
    ] == []


def is_kernel_module(path):
    decorators = {"netlab.numerics.jit.jit_kernel", "netlab.numerics.jit.jit_helper"}
    return path.stem.endswith("_kernel") or not decorators.isdisjoint(list_imports(path))


def test_kernel_modules_import_no_network_or_result_type():
    kernel_paths = list(filter(is_kernel_module, MODULE_PATHS.values()))
    assert kernel_paths
    forbidden_imports = [
        (get_module_name(path), name)
        for path in kernel_paths
        for name in list_imports(path)
        if name.startswith(("netlab.network.core", "netlab.network.validation", "netlab.results"))
    ]
    assert forbidden_imports == []


def test_only_numerics_compiles_or_creates_thread_pools():
    """Other packages must use `numerics.jit` and `numerics.parallel`, for caching and cancellation."""
    forbidden_pattern = re.compile(
        r"\b(numba\.(n?jit|vectorize|guvectorize|cfunc|extending)|joblib\.Parallel"
        r"|ThreadPoolExecutor|ProcessPoolExecutor|multiprocessing)\b"
    )
    violations = [
        (name, match[0])
        for name, path in MODULE_PATHS.items()
        if not name.startswith("netlab.numerics.")
        for match in forbidden_pattern.finditer(
            " ".join([*list_imports(path), *list_called_names(path)])
        )
    ]
    assert violations == []


def list_called_names(path):
    """Return the source text of every called expression and decorator in a module."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    decorators = [item for node in nodes for item in getattr(node, "decorator_list", ())]
    return list(map(ast.unparse, callees + decorators))


def test_every_subpackage_is_distributed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")
    }
    assert packages <= set(project["tool"]["setuptools"]["packages"])


def test_conda_environment_has_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    conda = (ROOT / "environment.yml").read_text().replace("_", "-")
    for requirement in project["project"]["dependencies"]:
        name, versions = re.fullmatch(r"([\w-]+)(.*)", requirement).groups()
        assert re.search(rf"{name}(-base)?{re.escape(versions)}$", conda, re.M)


def test_every_dependency_is_imported_or_used_by_notebooks():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    modules = {name.split(".")[0] for path in PACKAGE.rglob("*.py") for name in list_imports(path)}
    distribution_names = {"bs4": "beautifulsoup4", "docx": "python-docx", "PIL": "pillow"}
    used = {distribution_names.get(name, name.replace("_", "-")) for name in modules}
    assert required - used == {"ipykernel", "statsmodels"}


API = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
FUNCTIONS = {name: f for name, f in API["get_public_callables"]().items() if inspect.isfunction(f)}


@pytest.mark.parametrize("name", API["RENDERERS_BY_FILE_NAME"])
def test_generated_page_is_up_to_date(name):
    stored = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert stored == API["RENDERERS_BY_FILE_NAME"][name](), "Run python docs/make_api.py"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_public_docstring_has_required_sections(name):
    text = inspect.getdoc(FUNCTIONS[name])
    signature = inspect.signature(FUNCTIONS[name])
    assert all(
        parameter.annotation is parameter.empty for parameter in signature.parameters.values()
    )
    assert all(f"\n{argument}\n    " in text for argument in signature.parameters)
    assert "\nReturns\n-------\n" in text and ">>>" in text
    reference = r"\(\d{4}\)|lecture \"|Source: |See lesson \d\d|docs/\w+\.md"
    assert re.search(reference, text.split(">>>")[-1])


def test_public_function_has_manual_entry_and_benchmark():
    manual = (ROOT / "docs" / "package.md").read_text(encoding="utf-8")
    benchmarks = (ROOT / "benchmarks" / "cases.py").read_text(encoding="utf-8")
    for name in (name for name in FUNCTIONS if "." not in name):
        assert f"`{name}`" in manual
        assert f'"{name}(' in benchmarks or name in ("check", "my_progress", "fresh_copy", "load")


def test_every_limit_subject_is_a_public_name_or_an_operation():
    assert {subject for subject, _ in LIMITS} - {
        *API["get_public_callables"](),
        *Operation,
    } == set()


def test_every_operation_has_a_limit():
    assert set(Operation) <= {subject for subject, _ in LIMITS}


def test_every_limit_subject_is_used_in_the_source():
    source = "".join(
        path.read_text("utf-8") for path in MODULE_PATHS.values() if path.stem != "limits"
    )
    references = {
        f"Operation.{subject.name}" if isinstance(subject, Operation) else f'"{subject}"'
        for subject, _ in LIMITS
    }
    assert {reference for reference in references if reference not in source} == set()


def test_method_names_passed_to_converters_are_public():
    """The converters look up limits by method name, so a mistyped name would have no limit."""
    converters = {"as_network", "as_relations", "as_unrestricted_network"}
    method_names = {
        argument.value
        for path in MODULE_PATHS.values()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in converters
        for argument in [*node.args[1:2], *get_keyword_values(node, {"method", "limit"})]
        if isinstance(argument, ast.Constant) and str(argument.value).isidentifier()
    }
    public_names = {name.rpartition(".")[2] for name in API["get_public_callables"]()}
    formula_terms = {"edgecov", "X"}  # Their argument is a network.
    assert "leiden" in method_names
    assert method_names - public_names - formula_terms == set()


def get_keyword_values(call, names):
    return [keyword.value for keyword in call.keywords if keyword.arg in names]
