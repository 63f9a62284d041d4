"""`nl.check`: accepted answers and feedback messages."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import netlab as nl
from netlab.course.checks.answer_checker import NOT_ATTEMPTED
from netlab.course.checks.key_encoding import encode_key
from netlab.course.workbook.editions import make_student_edition

GROUPS = [{1, 2}, {3}]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (1 / 6, 0.1667),
        (0.17, 0.1667),
        (np.array([0.167]), 0.1667),
        (6.0, 6),
        (0.13, 0.125),
        (pd.Series({1: True, 2: False}), {1}),
        ([(1, 2.0)], {1: 2}),
        (" medici", "Medici"),
        (["Medici"], "Medici"),
        (np.True_, True),
        (["2", "1"], {1, 2}),
        (pd.Series([5, 5], ["b", "a"]), {"a", "b"}),
        ([[3], (2, 1)], GROUPS),
        ({1: "x", 2: "x", 3: "y"}, GROUPS),
        (nl.Partition.from_labels([3, 2, 1], [0, 1, 1], "Test"), GROUPS),
        (pd.Series({2: 1.0, 1: 0.333}), {1: 0.3333, 2: 1}),
        (pd.DataFrame([[1, 0], [0, 1]]), [[1, 0], [0, 1]]),
    ],
)
def test_equivalent_representation_passes(answer, expected, capsys):
    nl.check(answer, expected)
    assert capsys.readouterr().out == "✓ Right.\n"


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        (0.2, 0.1667, "too high"),
        (16.67, 0.1667, "percentage"),
        (380, 381, "too low"),
        (float("nan"), 1, "NaN"),
        ([1, 2], 1, "one number"),
        (None, 1, "None"),
        (2, True, "True or False"),
        ([{1, 2}, {1, 2}, {3}], GROUPS, "too many"),
        ({1}, {1, 2}, "there are more"),
        ({1, 5}, {1, 2}, "5 does not belong"),
        ("ab", {"a", "b"}, "several values"),
        ([{1}, {2, 3}], GROUPS, "0 of your groups"),
        ([1, 2, 3], GROUPS, "list of groups"),
        (..., 1, "Not attempted"),
        ([1, ...], [1, 2], "Not attempted"),
    ],
)
def test_wrong_answer_prints_feedback_or_raises_in_strict_mode(
    answer, expected, message, capsys, monkeypatch
):
    with pytest.raises(AssertionError, match=message):
        nl.check(answer, expected)
    monkeypatch.delenv("NETLAB_STRICT")
    nl.check(answer, expected)
    assert message in capsys.readouterr().out
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError):
        nl.check(answer, expected)


def test_exception_in_via_becomes_feedback():
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        nl.check(lambda: 1 / 0, 1, via=lambda function: function())


@pytest.mark.parametrize(
    ("expected", "digits", "accepted", "rejected"),
    [
        (0.0551, 2, [0.055, 0.0551], [0.06, 0.05, 0.1]),
        (-0.0735, 2, [-0.073, -0.074], [-0.07]),
        (0.0551234, 3, [0.0551, 0.05512, 0.0551234], [0.06, 0.055, 0.0552]),
        (0.998912, 3, [0.999, 0.9989], [0.998, 1.0]),
        (0.0550012, 3, [0.055], [0.06]),
        (12.3456, 3, [12.3, 12.35], [12, 12.4]),
        (0.12345, 4, [0.1234, 0.1235], [0.123, 0.1236]),
    ],
)
def test_number_must_match_to_significant_digits(expected, digits, accepted, rejected):
    key = encode_key({"expected": {"a": [expected]}, "digits": digits})
    for answer in accepted:
        nl.check(answer, expected, digits=digits)
        nl.check({"a": [answer]}, key=key)
    for answer in rejected:
        with pytest.raises(AssertionError, match="Not yet"):
            nl.check(answer, expected, digits=digits)
        with pytest.raises(AssertionError, match="Not yet"):
            nl.check({"a": [answer]}, key=key)


def test_one_significant_digit_fails_by_default():
    with pytest.raises(AssertionError, match="keep more digits"):
        nl.check(0.06, 0.0551)


def test_stderr_of_answer_is_redirected_to_stdout(capsys):
    nl.check(lambda: print("careful", file=sys.stderr) or 1, 1, via=lambda function: function())
    assert capsys.readouterr() == ("careful\n✓ Right.\n", "")


def test_key_encodes_mistake_messages():
    with pytest.raises(AssertionError, match="Halve it"):
        nl.check(8, key=encode_key({"expected": 4, "mistakes": [(8, "Halve it.")]}))


def test_corrupt_key_raises():
    with pytest.raises(nl.NetlabError, match="`key`.*'nonsense'"):
        nl.check(8, key="nonsense")


def get_feedback(*args, **kwargs):
    with pytest.raises(AssertionError) as raised:
        nl.check(*args, **kwargs)
    return str(raised.value)


def compute_density(G):
    return G.number_of_edges() / (len(G) * (len(G) - 1))


PATH_GRAPH = nx.path_graph(4, nx.DiGraph)
DENSITY_CASES = [({"G": PATH_GRAPH}, 0.25), ({"G": nx.Graph({1: [2], 3: []})}, 0.3333)]


def test_failed_case_shows_call_actual_and_expected_values():
    assert get_feedback(
        compute_density, cases=DENSITY_CASES, mistakes=[(0.1667, "Count each pair once.")]
    ) == (
        "✗ Not yet. Your function passes 1 of 2 cases, then fails. The call\n"
        "    compute_density(G)\n"
        "gives 0.166667\n"
        "It should give 0.3333\n"
        "Count each pair once.\n"
        "Here G is an undirected network of 3 actors and 1 tie: 1–2. Without ties: 3."
    )


def test_failed_case_shows_global_variable_name_of_argument():
    assert "compute_density(G=PATH_GRAPH)" in get_feedback(
        compute_density, cases=[({"G": PATH_GRAPH}, 0.5)]
    )


def test_function_that_passes_all_cases_is_accepted():
    nl.check(nx.density, cases=DENSITY_CASES)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.eye(2), "x is this array:\n    [[1. 0.]"),
        (np.arange(3), "(x=np.array([0, 1, 2]))"),
        (pd.DataFrame({"age": [7]}), "x is this table:\n       age"),
        (pd.Series({"Ann": 1}), "x is this column:\n    Ann"),
        ([{2, 10}, {np.int64(3)}], "(x=[{2, 10}, {3}])"),
    ],
)
def test_arguments_are_formatted_by_type(value, text):
    assert text in get_feedback(lambda x: 0, cases=[({"x": value}, 1)])


parametrize_function_checks = pytest.mark.parametrize(
    "options",
    [
        {"cases": DENSITY_CASES},
        {"expected": [0.25], "via": lambda function: [function(PATH_GRAPH)]},
    ],
    ids=["cases", "via"],
)


@parametrize_function_checks
def test_function_with_placeholder_is_not_attempted(options):
    def do_nothing(G): ...

    def divide_placeholder(G):
        tie_count = ...
        return tie_count / 2

    for answer in (do_nothing, divide_placeholder, ..., lambda G: ...):
        assert get_feedback(answer, **options) == NOT_ATTEMPTED


@parametrize_function_checks
def test_function_without_return_gets_hint(options):
    def omit_return(G):
        np.zeros(3)[..., 0]  # An ellipsis in a subscript is not a placeholder.

    assert "end with return?" in get_feedback(omit_return, **options)


@parametrize_function_checks
def test_exception_feedback_shows_call_and_source_line(options):
    def divide_by_zero(G):
        return 1 / 0

    feedback = get_feedback(divide_by_zero, **options)
    assert "divide_by_zero(G=PATH_GRAPH)\nstops with ZeroDivisionError" in feedback
    assert "return 1 / 0" in feedback


def test_cases_require_callable_answer():
    assert "needs a function" in get_feedback(0.25, cases=DENSITY_CASES)


def test_function_cannot_mutate_case_arguments():
    nl.check(lambda G: G.clear() or 0, cases=[({"G": PATH_GRAPH}, 0)])
    assert len(PATH_GRAPH) == 4


def test_via_feedback_identifies_failed_call():
    def is_weak(inside, outside):
        return inside >= outside

    expected = {(3, 1): True, (2, 2): False}
    feedback = get_feedback(
        is_weak, expected, via=lambda function: {case: function(*case) for case in expected}
    )
    assert "is_weak(inside=2, outside=2)\ngives True\nIt should give False" in feedback


def test_via_feedback_shows_transformed_value():
    assert "works out 2\n2 is too low" in get_feedback([1, 2], 3, via=len)


def test_via_feedback_lists_calls_with_short_arguments():
    def double_number(n):
        return 2 * n

    feedback = get_feedback(double_number, 5, via=lambda function: function(1) + function(2))
    assert feedback.endswith(
        "calls:\n    double_number(n=1) gives 2\n    double_number(n=2) gives 4"
    )


def count_result_actors(function):
    return len(function(nx.path_graph(9)))


def test_via_feedback_omits_calls_with_unnamed_network_arguments():
    def copy_graph(G):
        return G.copy()

    assert "copy_graph" not in get_feedback(copy_graph, 8, via=count_result_actors)


def test_via_feedback_shows_call_that_returned_none():
    def omit_return(G):
        G.copy()

    assert "    omit_return(G)\ngives None" in get_feedback(omit_return, 8, via=count_result_actors)


def test_via_feedback_omits_boolean_value_after_mistake_message():
    feedback = get_feedback(
        "x",
        {"saved": True},
        via=lambda _: {"saved": False},
        mistakes=[({"saved": False}, "Save it.")],
    )
    assert feedback == "✗ Not yet. Save it."


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"tied": False, "ties": 3}, "Look at the entry for tied. It should not be False."),
        ({"tied": True, "ties": True}, "Look at the entry for ties. This needs a number"),
        ({"tied": True}, "There is no entry for ties."),
        ({"tied": True, "edges": 3}, "edges does not belong. There is no entry for ties."),
        (pd.DataFrame({"a": [1, 3]}, ["tied", "ties"]), "That is a whole table."),
    ],
)
def test_dict_feedback_names_mismatched_key(answer, message):
    assert message in get_feedback(answer, {"tied": True, "ties": 3})


def test_student_edition_encodes_case_results():
    source = 'nl.check(f, cases=[({"n": 2}, 4321), ({"n": 3}, 9)], mistakes=[(8, "Not cubes.")])'
    lesson = new_notebook(cells=[new_code_cell(source)])
    lesson.cells.append(new_code_cell("assert True", metadata={"tags": ["test-only"]}))
    (cell,) = make_student_edition(lesson).cells
    assert "4321" not in cell.source
    exec(cell.source, {"nl": nl, "f": lambda n: {2: 4321, 3: 9}[n]})
    with pytest.raises(AssertionError, match="(?s)n=2.*4321.*Not cubes"):
        exec(cell.source, {"nl": nl, "f": lambda n: n**3})


def test_wrong_answer_type_gets_specific_hint():
    groups = nl.leiden(nl.datasets.karate(), seed=1)
    for answer, options, message in [
        (groups, {"expected": 0.42}, "its .score"),
        ([{"a", "b"}], {"expected": {"a", "b"}}, "list of groups"),
        ([{1, 2, 3}, {4}], {"expected": [{1, 2}, {3, 4}]}, "Groups of one are not counted"),
        (None, {"expected": 3, "via": len}, "Your answer is None"),
        (lambda seen: 1, {"cases": [({"observed": 1}, 1)]}, "Keep the names in the def line"),
    ]:
        with pytest.raises(AssertionError, match=message):
            nl.check(answer, **options)


def test_feedback_uses_ascii_symbols_when_stdout_is_not_unicode():
    code = "import netlab as nl; nl.check(1, 1, then='θ'); nl.check(2, 1); nl.check(..., 1)"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "NETLAB_STRICT": "0"}
    lines = subprocess.check_output([sys.executable, "-c", code], env=environment).splitlines()
    assert [line[:9] for line in lines] == [b"+ Right. ", b"x Not yet", b"o Not att"]
