"""A generated file gives its network, or an error whose suggested calls lead to it.

The suite runs the same few examples each time. To search for new failures, set the environment
variable NETLAB_GENERATED_EXAMPLES to the number of random examples for each layout.
"""

import gzip
import math
import os
import re
from collections import deque

import pytest
from generated_files import exports, formats, tables
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st

import netlab as nl

STRATEGIES = {
    name.removeprefix("generate_"): function()
    for module in (tables, exports, formats)
    for name, function in vars(module).items()
    if name.startswith("generate_")
}
RANDOM_EXAMPLE_COUNT = int(os.environ.get("NETLAB_GENERATED_EXAMPLES", 0))
SEEDED_EXAMPLE_COUNT = 10
MAX_SUGGESTION_STEPS = 4
SUGGESTED_CALL_PATTERN = re.compile(r"^ +(nl\.read(?:_relations)?\(.*\))$", re.MULTILINE)


def find_differences(graph, network):
    """Return a description of each way in which `graph` differs from the expected `network`."""
    if set(graph) != set(network.actors):
        return [f"Actors {list(graph)}, expected {network.actors}"]
    if graph.is_directed() != network.is_directed:
        return [f"is_directed() is {graph.is_directed()}"]
    differences = []
    for sender, row in nl.to_matrix(graph).to_dict("index").items():
        for receiver, value in row.items():
            pair = (sender, receiver)
            expected = None if pair in network.unknown_pairs else network.ties.get(pair, 0)
            if expected != (None if math.isnan(value) else value):
                differences.append(f"Tie {pair} is {value}, expected {expected}")
    for attribute, expected_values in network.attributes.items():
        values = {actor: graph.nodes[actor].get(attribute) for actor in expected_values}
        if values != expected_values:
            differences.append(f"Attribute {attribute!r} is {values}, expected {expected_values}")
    return differences


def follow_suggestions(error):
    """Yield the graphs that the calls in the message lead to, in breadth-first order."""
    queue = deque([(error, 1)])
    visited_calls = set()
    while queue:
        error, step = queue.popleft()
        for call in SUGGESTED_CALL_PATTERN.findall(str(error)):
            if call in visited_calls:
                continue
            visited_calls.add(call)
            note(f"Step {step}: {call}")
            try:
                result = eval(call, {"nl": nl})
            except nl.NetlabError as next_error:
                note(f"  {str(next_error).splitlines()[0]}")
                if step < MAX_SUGGESTION_STEPS:
                    queue.append((next_error, step + 1))
            else:
                yield from result.values() if isinstance(result, dict) else [result]


def is_about_commas_in_names(error, network):
    """Whether `error` only asks if the comma in names such as "Roe, Ana" is the delimiter."""
    option_names = {name for choice in getattr(error, "choices", ()) for name in choice.options}
    return option_names == {"delimiter"} and all("," in actor for actor in network.actors)


def assert_file_is_readable(file, directory):
    path = directory / file.name
    path.write_bytes(file.content)
    if path.suffix == ".gz":
        note(f"Decompressed: {gzip.decompress(file.content)!r}")
    try:
        graph = nl.read(path)
    except nl.NetlabError as error:
        may_raise = not file.is_ordinary or is_about_commas_in_names(error, file.network)
        assert may_raise, f"An ordinary file needs an option: {error}"
        for graph in follow_suggestions(error):
            differences = find_differences(graph, file.network)
            if not differences:
                return
            note(f"  {differences[0]}")
        raise AssertionError(f"No suggestion gives the network: {error}") from None
    differences = find_differences(graph, file.network)
    assert not differences, f"Misread without an error: {differences[0]}"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("layout", STRATEGIES)
@settings(
    max_examples=RANDOM_EXAMPLE_COUNT or SEEDED_EXAMPLE_COUNT,
    derandomize=not RANDOM_EXAMPLE_COUNT,
    database=None,
    deadline=None,
    # Each example overwrites its file, and a busy machine is no reason to fail.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(data=st.data())
def test_generated_file_gives_its_network(layout, tmp_path, data):
    assert_file_is_readable(data.draw(STRATEGIES[layout]), tmp_path)
