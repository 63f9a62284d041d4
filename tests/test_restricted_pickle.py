"""`load` rejects pickles that would run code. The payloads would only create a file in tmp_path."""

import datetime
import decimal
import fractions
import functools
import operator
import os
import pickle
import uuid
from zoneinfo import ZoneInfo

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import netlab as nl

PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)


class Call:
    """Unpickles as `function(*arguments)`."""

    def __init__(self, function, *arguments):
        self.function = function
        self.arguments = arguments

    def __call__(self):  # pickle accepts only a callable as the function of another Call.
        raise NotImplementedError

    def __reduce__(self):
        return self.function, self.arguments


PAYLOADS = {
    "os function": lambda path: Call(os.mkdir, path),
    "eval": lambda path: Call(eval, f"open({path!r}, 'w').close()"),
    "getattr": lambda path: Call(Call(getattr, pd.DataFrame(), "to_csv"), path),
    "methodcaller": lambda path: Call(operator.methodcaller("to_csv", path), pd.DataFrame()),
    "partial": lambda path: Call(functools.partial(os.mkdir, path)),
    "nested pickle": lambda path: Call(pickle.loads, pickle.dumps(Call(os.mkdir, path))),
    "numpy function": lambda path: Call(np.savetxt, path, [1]),
    "method of admitted class": lambda path: Call(pd.DataFrame.to_csv, pd.DataFrame(), path),
    "networkx function": lambda path: Call(nx.write_edgelist, nx.Graph(), path),
    "netlab function": lambda path: Call(nl.write, nx.path_graph(2), path),
    "inside a table": lambda path: pd.Series([Call(os.mkdir, path)], dtype=object),
}


@pytest.fixture
def load_bytes(tmp_path):
    def write_and_load(content):
        (tmp_path / "result.pickle").write_bytes(content)
        return nl.load(tmp_path / "result.pickle")

    return write_and_load


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", PAYLOADS)
def test_payload_is_rejected_without_side_effect(load_bytes, tmp_path, name, protocol):
    marker_path = tmp_path / "marker.csv"
    content = pickle.dumps([PAYLOADS[name](str(marker_path))], protocol)
    with pytest.raises(nl.NetlabError, match="not part of a netlab result"):
        load_bytes(content)
    assert not marker_path.exists()
    pickle.loads(content)
    assert marker_path.exists(), "The payload must work under the standard unpickler."


def test_rejected_module_is_not_imported(load_bytes, tmp_path, monkeypatch):
    marker_path = tmp_path / "marker"
    (tmp_path / "payload_module.py").write_text(f"open({str(marker_path)!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(nl.NetlabError, match="'payload_module.Result'"):
        load_bytes(b"cpayload_module\nResult\n.")
    assert not marker_path.exists()


def test_format_1_partial_is_not_callable(load_bytes):
    with pytest.raises(nl.NetlabError, match="not part of a netlab result"):
        load_bytes(pickle.dumps(Call(functools.partial(frozenset))))


@pytest.mark.parametrize("cls", [np.ndarray, pd.Series, sparse.csr_array])
def test_admitted_class_is_not_called(load_bytes, cls):
    with pytest.raises(nl.NetlabError, match=cls.__name__):
        load_bytes(pickle.dumps(Call(cls, (1, 1))))


def test_admitted_class_is_not_called_by_the_inst_opcode(load_bytes):
    with pytest.raises(nl.NetlabError, match="not a complete pickle"):
        load_bytes(b"(I1\ninumpy\nndarray\n.")


@pytest.mark.parametrize(
    ("stored_name", "cls"),
    [(b"networkx.classes.graph\nGraph", nx.Graph), (b"netlab.results.fit\nFit", nl.Fit)],
)
def test_admitted_class_is_not_modified(load_bytes, stored_name, cls):
    # GLOBAL, and then BUILD with the state (None, {"marker": 1}), which sets an attribute.
    with pytest.raises(nl.NetlabError, match=cls.__name__):
        load_bytes(b"c" + stored_name + b"\n(N(Vmarker\nI1\ndtb.")
    assert not hasattr(cls, "marker")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_standard_values_load_as_actor_names(load_bytes, protocol):
    names = [
        datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC),
        decimal.Decimal("1.5"), fractions.Fraction(1, 3), uuid.UUID(int=7), frozenset("ab"), b"id",
        np.int64(4), np.str_("Ana"), pd.Timestamp("2021-03-04"), pd.Timedelta(days=1), (1, "a"),
    ]  # fmt: skip
    partition = nl.components(nx.path_graph(names))
    assert load_bytes(pickle.dumps(partition, protocol)) == [set(names)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_table_with_extension_dtypes_loads(load_bytes, protocol):
    table = pd.DataFrame(
        {
            "category": pd.Categorical(["a", None]),
            "interval": pd.cut([1, 5], 2),
            "boolean": pd.array([True, None]),
            "integer": pd.array([1, None]),
            "float": pd.array([1.5, None]),
            "text": pd.array(["a", None], "string"),
            "date": pd.to_datetime(["2020-01-02", None], utc=True),
            "zoned": pd.to_datetime(["2020-01-02", None]).tz_localize("Europe/Paris"),
            "period": pd.PeriodIndex(["2020-01", None], freq="M"),
            "duration": pd.to_timedelta([1, None]),
            "object": [pd.NaT, pd.NA],
        }
    )
    for column in table:
        indexed = table.set_index(column)
        pd.testing.assert_frame_equal(load_bytes(pickle.dumps(indexed, protocol)), indexed)


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graph_with_cached_views_loads(load_bytes, graph_class):
    graph = graph_class([("a", "b")])
    for view in ("nodes", "edges", "adj", "degree", "in_edges", "in_degree", "out_degree"):
        getattr(graph, view, None)
    assert nx.utils.graphs_equal(load_bytes(pickle.dumps(graph)), graph)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_periods_and_zoned_times_load_as_actor_attributes(load_bytes, protocol):
    frequencies = ["Y", "Q", "M", "W", "D", "h", "min", "s", "ms", "us", "ns"]
    values = [pd.Period("2020-03-04", frequency) for frequency in frequencies]
    values.append(pd.Timestamp("2020-07-01 12:00", tz="Europe/Paris"))
    values.append(datetime.datetime(2020, 1, 2, tzinfo=ZoneInfo.no_cache("Asia/Tokyo")))
    graph = nx.Graph()
    graph.add_nodes_from((index, {"joined": value}) for index, value in enumerate(values))
    loaded = load_bytes(pickle.dumps(graph, protocol))
    assert [value for _, value in loaded.nodes(data="joined")] == values
    assert loaded.nodes[len(frequencies)]["joined"].tz == ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    "arguments", [(ZoneInfo, "from_file"), (ZoneInfo, "__class__"), (pd.Series, "_unpickle")]
)
def test_getattr_resolves_only_the_time_zone_constructor(load_bytes, arguments):
    with pytest.raises(nl.NetlabError, match="builtins.getattr"):
        load_bytes(pickle.dumps(Call(getattr, *arguments)))


def test_time_zone_key_outside_the_database_is_rejected(load_bytes, tmp_path):
    constructor = Call(getattr, ZoneInfo, "_unpickle")
    with pytest.raises(nl.NetlabError, match="absolute paths"):
        load_bytes(pickle.dumps(Call(constructor, str(tmp_path / "zone"), True)))
