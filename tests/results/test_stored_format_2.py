"""Pickles of format 2, and the tables through which `load` migrates every format."""

import dataclasses
import gzip
import importlib.util
import json
import pickle
import sys
import tarfile
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
from stored_results import (
    CALLS,
    Inputs,
    fill_caches,
    get_behaviour,
    get_cached_names,
    iterate_objects,
)

import netlab as nl
from netlab import pickle_compat
from netlab.models.ergm.change_statistics import KINDS as STATISTIC_KINDS
from netlab.models.formula.registry import ChangeSpec
from netlab.models.saom.effects import Effect
from netlab.models.saom.state import KINDS as EFFECT_KINDS
from netlab.results.display import Details

FIXTURE_DIRECTORY = Path(__file__).parent / "stored"
EXPECTED = json.loads((FIXTURE_DIRECTORY / "format_2.json").read_text(encoding="utf-8"))
STATES = ["fresh", "used"]
PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)
# These return check results, figures or paths, or (`load`) other functions' results.
FUNCTIONS_WITHOUT_RESULTS = {"check", "fresh_copy", "my_progress", "save", "write", "load"}
FUNCTIONS_ADDED_AFTER_FORMAT_2 = {"split_network"}


@pytest.fixture(scope="module")
def fixture_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stored")
    with tarfile.open(FIXTURE_DIRECTORY / "format_2.tar.xz") as archive:
        archive.extractall(directory)
    format_1 = gzip.decompress((FIXTURE_DIRECTORY / "first.pickle.gz").read_bytes())
    (directory / "format_1.pickle").write_bytes(format_1)
    return directory


@pytest.fixture(scope="module")
def load_fixture(fixture_directory):
    def load_result(call, state="used"):
        return nl.load(fixture_directory / f"{list(EXPECTED).index(call)}_{state}.pickle")

    return load_result


@pytest.fixture(scope="module")
def stored_objects(fixture_directory):
    return [
        value for path in fixture_directory.iterdir() for value in iterate_objects(nl.load(path))
    ]


@pytest.fixture
def round_trip(tmp_path):
    def dump_and_load(value, protocol=None):
        (tmp_path / "result.pickle").write_bytes(pickle.dumps(value, protocol))
        return nl.load(tmp_path / "result.pickle")

    return dump_and_load


def assert_same_behaviour(actual, expected):
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_same_behaviour(actual[key], expected[key])
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_same_behaviour(actual_item, expected_item)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-6, abs=1e-9, nan_ok=True)
    else:
        assert actual == expected


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("call", EXPECTED)
def test_format_2_result_behaves_as_in_its_release(load_fixture, call, state):
    assert_same_behaviour(get_behaviour(load_fixture(call, state)), EXPECTED[call])


def test_calls_cover_every_public_function():
    functions = {name for name in nl.__all__ if name.islower() and callable(getattr(nl, name))}
    called_functions = {call.split("(")[0] for call in CALLS}
    assert (
        functions - called_functions == FUNCTIONS_WITHOUT_RESULTS | FUNCTIONS_ADDED_AFTER_FORMAT_2
    )


def test_fixtures_cover_every_stored_class(stored_objects):
    current_classes = {entry.current_class for entry in pickle_compat.FORMAT_2_CLASSES.values()}
    assert set(map(type, stored_objects)) == current_classes


FORMAT_2_EFFECT_KINDS = set(EFFECT_KINDS) - {"transitive_ties", "interaction"}


@pytest.mark.parametrize(
    ("cls", "kinds"), [(ChangeSpec, STATISTIC_KINDS), (Effect, FORMAT_2_EFFECT_KINDS)]
)
def test_stored_kinds_are_exactly_the_current_kinds(stored_objects, cls, kinds):
    stored_kinds = {value.kind.split("/")[0] for value in stored_objects if isinstance(value, cls)}
    assert stored_kinds == set(kinds)


def get_field_names(cls):
    if issubclass(cls, tuple):
        return set(cls._fields)
    if issubclass(cls, Details):
        return set(vars(Details({})))
    return {field.name for field in dataclasses.fields(cls)}


def test_loaded_objects_have_exactly_the_current_fields(stored_objects):
    mismatches = set()
    for value in stored_objects:
        cls = type(value)
        names = set(value._fields if isinstance(value, tuple) else vars(value))
        mismatches |= {
            f"{cls.__name__}.{name}"
            for name in (names - get_cached_names(cls)) ^ get_field_names(cls)
        }
    assert mismatches == set()


@pytest.mark.parametrize("stored_name", pickle_compat.FORMAT_2_CLASSES)
def test_migration_names_current_fields_and_reuses_no_old_name(stored_name):
    entry = pickle_compat.FORMAT_2_CLASSES[stored_name]
    current_names = get_field_names(entry.current_class) | get_cached_names(entry.current_class)
    assert set(entry.renamed_fields.values()) - {None} <= current_names
    if stored_name == f"{entry.current_class.__module__}.{entry.current_class.__qualname__}":
        assert current_names.isdisjoint(entry.renamed_fields)


@pytest.fixture(scope="module")
def inputs():
    return Inputs()


@pytest.mark.parametrize("call", CALLS)
def test_current_result_requires_only_allowlisted_globals(inputs, round_trip, call):
    result = inputs.evaluate(call)
    # A Fit's only cached value is its log-likelihood, a float that is slow to simulate.
    fill_caches(result.model if isinstance(result, nl.Fit) else result)
    assert type(round_trip(result)) is type(result)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_result_loads_in_protocol(load_fixture, round_trip, protocol):
    results = [load_fixture(call) for call in EXPECTED]
    assert list(map(type, round_trip(results, protocol))) == list(map(type, results))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_fit_keeps_its_behaviour_in_protocol(load_fixture, round_trip, protocol):
    call = "alaam(G, 'odd', covariates=['age'], seed=1)"
    fit = round_trip(load_fixture(call, "fresh"), protocol)
    assert_same_behaviour(get_behaviour(fit), EXPECTED[call])


def test_pickling_a_format_2_fit_again_drops_its_unused_attributes(load_fixture, round_trip):
    fit = load_fixture("ergm(D, SAME, seed=1)")
    assert {"group", "age", "odd"} <= set(nl.describe(fit.simulate(seed=1)).attributes)
    assert nl.describe(round_trip(fit).simulate(seed=1)).attributes == ("group",)


def test_format_2_graph_keeps_unknown_pairs_when_relabelled_and_reversed(load_fixture):
    graph = nl.to_graph(load_fixture("to_graph(U)"))
    assert nl.to_matrix(graph).equals(nl.to_matrix(load_fixture("to_graph(U)")))
    changed = nx.convert_node_labels_to_integers(load_fixture("to_graph(U)")).reverse()
    np.testing.assert_array_equal(nl.to_matrix(changed), nl.to_matrix(graph).T)


class RenamedChange(NamedTuple):
    covariate: object
    statistic_kind: str


@dataclasses.dataclass
class RenamedLatentSpaceModel:
    graph: object
    design: object
    samples: dict
    estimates: np.ndarray

    @cached_property
    def coordinates(self):
        raise AssertionError("The stored value must be used.")


@pytest.fixture
def renamed_classes(monkeypatch):
    """Replace two classes, with the table entries that a refactoring would add."""
    changes = {
        "netlab.models.formula.records.Change": {
            "current_class": RenamedChange,
            "renamed_fields": {"kind": "statistic_kind", "values": "covariate"},
            "renamed_values": {"kind": {"dyad": "dyad_covariate"}},
        },
        "netlab.models.latent_space.Distances": {
            "current_class": RenamedLatentSpaceModel,
            "renamed_fields": {"network": "graph", "draws": "samples", "places": "coordinates"},
            "renamed_values": {"draws": {"places": "positions"}},
        },
    }
    for stored_name, change in changes.items():
        entry = dataclasses.replace(pickle_compat.FORMAT_2_CLASSES[stored_name], **change)
        monkeypatch.setitem(pickle_compat.FORMAT_2_CLASSES, stored_name, entry)


@pytest.mark.parametrize("format_number", [1, 2])
def test_table_entry_renames_class_fields_and_values(
    renamed_classes, fixture_directory, load_fixture, format_number
):
    if format_number == 1:
        model = nl.load(fixture_directory / "format_1.pickle")["latent_space"].model
    else:
        model = load_fixture("latent_space(U, SAME, max_steps=20, seed=1)", "fresh").model
    assert isinstance(model, RenamedLatentSpaceModel)
    assert vars(model).keys() - {"coordinates"} == {"graph", "design", "samples", "estimates"}
    assert model.samples.keys() & {"places", "positions"} == {"positions"}
    assert model.design.terms["edges"].statistic_kind == "dyad_covariate"


def test_table_entry_renames_cached_property(renamed_classes, load_fixture):
    model = load_fixture("latent_space(U, SAME, max_steps=20, seed=1)").model
    assert model.coordinates.shape == (18, 2)


def test_renamed_class_loads_its_current_pickles(renamed_classes, round_trip):
    change = RenamedChange(2.0, "dyad")
    assert round_trip(change) == change


@pytest.mark.skipif(not importlib.util.find_spec("pyarrow"), reason="pyarrow is not installed")
def test_format_2_result_with_pyarrow_strings_loads():
    fit, table = nl.load(FIXTURE_DIRECTORY / "format_2_pyarrow.pickle")
    assert fit.coefficients.loc["edges", "estimate"] == pytest.approx(np.log(20 / 100))
    assert table.loc["Medici", "degree"] == 6


def test_missing_pyarrow_is_named_in_the_error(monkeypatch):
    for module in ("pyarrow", "pyarrow.lib"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(nl.NetlabError, match="'pyarrow'. Install it"):
        nl.load(FIXTURE_DIRECTORY / "format_2_pyarrow.pickle")
