"""The upload explorer, driven by the messages that the browser sends."""

import gzip
import io
import json

import networkx as nx
import pandas as pd
import pytest
from explorer_helpers import make_upload

import netlab as nl

SURVEY = """Time,You,Class,Friends,Hours
9:01,Ana,4b,Ben; chen,2
9:02,Ben,4b,Ana,3
9:05,Chen,4c,absent,1
9:09,Dara,4c,Chen,1
"""
FORMS_GRID = """ID,Start time,Completion time,Email,Name,Ana,Ben,Chen,Dara
1,2024-03-04 09:00,2024-03-04 09:02,a@example.org,Ana,,{strong},{no},{weak}
2,2024-03-04 09:01,2024-03-04 09:04,b@example.org,Ben,{weak},,{no},{no}
3,2024-03-04 09:03,2024-03-04 09:05,c@example.org,Chen,{no},{strong},,{no}
"""
GRID_TIES = [("Ana", "Ben", 5), ("Ana", "Dara", 1), ("Ben", "Ana", 1), ("Chen", "Ben", 5)]
CLASSES = "class,from,to\n7a,1,2\n7a,2,1\n7a,2,3\n7b,1,2\n7b,3,1\n"
NODE_LINK_DATA = {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}
CLASS_ACTORS = ["7a/1", "7a/2", "7a/3", "7b/1", "7b/2", "7b/3"]


def get_control_state(explorer, control_name):
    return json.loads(json.dumps(explorer.get_state()))["controls"][control_name]


def get_roles(explorer):
    state = get_control_state(explorer, "columns")
    return dict(zip(state["headings"], state["roles"], strict=True))


def click_button(explorer, control_name, label_fragment):
    labels = get_control_state(explorer, control_name)["options"]
    index = next(index for index, label in enumerate(labels) if label_fragment in label)
    explorer.handle_message({"name": control_name, "action": index})


def click_suggestion(explorer, **expected_options):
    """Click the first suggestion that sets `expected_options`."""
    suggestions = explorer.controls["advice"].options.values()
    matches = [
        all(suggestion.options.get(name) == value for name, value in expected_options.items())
        for suggestion in suggestions
    ]
    explorer.handle_message({"name": "advice", "action": matches.index(True)})


def assign_role(explorer, column_name, role, extend=False):
    index = get_control_state(explorer, "columns")["headings"].index(column_name)
    action = {"column": index, "role": role, "extend": extend}
    explorer.handle_message({"name": "columns", "action": action})


def set_answer_value(explorer, answer, number):
    action = {"answer": answer, "number": number}
    explorer.handle_message({"name": "answer_values", "action": action})


def assert_code_gives_result(explorer):
    assert nx.utils.graphs_equal(eval(explorer.code), explorer.result)


@pytest.fixture
def upload_file(tmp_path, monkeypatch):
    """A function that uploads a file, and writes it where the explorer's code looks for it."""
    monkeypatch.chdir(tmp_path)

    def write_and_upload(content, name="a.csv"):
        upload = make_upload(name, content)
        (tmp_path / name).write_bytes(upload["content"])
        return nl.explore.upload().set(ties=[upload])

    return write_and_upload


@pytest.fixture
def grid_of_words(upload_file):
    """A Microsoft Forms grid with its roles assigned, whose answers have no values yet."""
    explorer = upload_file(FORMS_GRID.format(no="Avoid", weak="Greet", strong="Visit"))
    assign_role(explorer, "Name", "sender")
    assign_role(explorer, "Ana", "receiver")
    assign_role(explorer, "Dara", "receiver", extend=True)
    return explorer


@pytest.fixture
def unparsed_survey(tmp_path, monkeypatch):
    """An explorer with an uploaded workbook whose column roles are ambiguous."""
    monkeypatch.chdir(tmp_path)
    pd.read_csv(io.StringIO(SURVEY)).to_excel("a.xlsx", index=False)
    return nl.explore.upload().set(ties=[make_upload("a.xlsx", (tmp_path / "a.xlsx").read_bytes())])


@pytest.fixture
def parsed_survey(unparsed_survey):
    assign_role(unparsed_survey, "You", "sender")
    assign_role(unparsed_survey, "Friends", "receiver")
    click_suggestion(unparsed_survey, separator=";")
    click_suggestion(unparsed_survey, rename={"chen": "Chen"})
    click_suggestion(unparsed_survey, missing=["absent"])
    return unparsed_survey


def test_ambiguous_file_is_previewed_without_result(unparsed_survey):
    assert unparsed_survey.graph is None
    assert unparsed_survey.code == ""
    assert "roles" in unparsed_survey.caption
    first_row = get_control_state(unparsed_survey, "columns")["rows"][0]
    assert first_row == ["9:01", "Ana", "4b", "Ben; chen", "2"]


def test_save_without_network_raises(unparsed_survey):
    with pytest.raises(nl.NetlabError, match="no figure"):
        nl.save(unparsed_survey, "a.png")


def test_sender_role_moves_to_last_clicked_column(unparsed_survey):
    assign_role(unparsed_survey, "Time", "sender")
    assign_role(unparsed_survey, "You", "sender")
    assign_role(unparsed_survey, "Friends", "receiver")
    roles = get_control_state(unparsed_survey, "columns")["roles"]
    assert roles == ["", "sender", "", "receiver", ""]


def test_roles_and_suggestions_give_expected_network(parsed_survey):
    expected_ties = [("Ana", "Ben"), ("Ana", "Chen"), ("Ben", "Ana"), ("Dara", "Chen")]
    assert list(parsed_survey.graph.edges) == expected_ties
    assert "4 actors, 4 ties, 3 unknown pairs" in parsed_survey.caption
    assert get_control_state(parsed_survey, "missing")["value"] == "absent"
    assert get_control_state(parsed_survey, "rename")["value"] == "chen = Chen"
    assert_code_gives_result(parsed_survey)


def test_saved_figure_has_legend_of_selected_attribute(parsed_survey, tmp_path):
    click_button(parsed_survey, "colour", "Class")
    nl.save(parsed_survey, "a.svg")
    assert "4c" in (tmp_path / "a.svg").read_text("utf-8")


def test_text_fields_set_rename_and_missing(parsed_survey):
    fields = {"rename": "chen = Chen; Dara =", "missing": "absent, 99"}
    parsed_survey.handle_message({"set": fields})
    assert "Dara" not in parsed_survey.graph
    assert "missing=['absent', 99]" in parsed_survey.code


def test_clearing_file_restores_initial_state():
    explorer = nl.explore.upload()
    initial_state = explorer.get_state()
    upload = make_upload("secret.csv", "x,y,n\nZelda,Quentin,2")
    explorer.set(sender="x", ties=[upload], receiver="y", value="n")
    assert list(explorer.graph.edges(data="weight")) == [("Zelda", "Quentin", 2)]
    assert "Zelda" not in explorer.view.initial_state
    explorer.handle_message({"name": "ties", "action": {"first": True, "last": True}})
    assert explorer.get_state() == initial_state


def test_clearing_file_removes_error_that_quotes_it(grid_of_words):
    assert "Visit" in grid_of_words.caption
    assert "Visit" not in json.dumps(grid_of_words.set(ties=[]).get_state())


def test_relation_and_attribute_file_are_passed_to_read():
    ties = make_upload("../t.csv", "from,to,kind\n<b>,$x$,likes\n$x$,<b>,helps")
    attributes = make_upload("f.csv", "id,age\n<b>,3")
    explorer = nl.explore.upload().set(ties=[ties], attributes=[attributes])
    click_button(explorer, "relation", "helps")
    assert list(explorer.graph.edges) == [("$x$", "<b>")]
    assert "no row for '$x$'" in explorer.caption
    assert explorer.code == "nl.read('t.csv', relation='helps', attributes=['f.csv'])"


def test_truncated_dl_file_is_previewed_with_parse_error():
    explorer = nl.explore.upload().set(ties=[make_upload("t.dl", "dl n=3\ndata:\n1")])
    assert explorer.graph is None
    assert "9 values expected" in explorer.caption
    assert get_control_state(explorer, "columns")["rows"] == [["dl n=3"], ["data:"], ["1"]]


def test_corrupt_workbook_is_reported_in_caption():
    explorer = nl.explore.upload().set(ties=[make_upload("t.xlsx", b"\0\1")])
    assert explorer.error is None
    assert "not a readable" in explorer.caption


@pytest.mark.parametrize(
    ("content", "options", "expected_ties"),
    [
        ("20 1 2\n20 3 4\n40 2 1", {"repeats": "count"}, [("1", "2", 2), ("3", "4", 1)]),
        ("from,to,rank\na,b,2", {"value": False}, [("a", "b", None)]),
        ("from,to,rank\na,b,2", {"value": "rank"}, [("a", "b", 2)]),
        ("who,what\na,x\nb,x", {"layout": "memberships"}, [("a", "x", None), ("b", "x", None)]),
        ("from,to,weight\na,b,1\na,c,99", {"missing": []}, [("a", "b", 1), ("a", "c", 99)]),
    ],
)
def test_suggestion_button_resolves_ambiguity(content, options, expected_ties):
    explorer = nl.explore.upload().set(ties=[make_upload("a.csv", content)])
    click_suggestion(explorer, **options)
    assert list(explorer.graph.edges(data="weight")) == expected_ties
    assert not get_control_state(explorer, "advice")["options"]


def test_clicked_grid_is_read_as_matrix(upload_file):
    explorer = upload_file(FORMS_GRID.format(no=0, weak=1, strong=5))
    assign_role(explorer, "Name", "sender")
    for name in ("Ana", "Ben", "Chen", "Dara"):
        if not get_roles(explorer)[name]:
            assign_role(explorer, name, "receiver")
    assert sorted(explorer.graph.edges(data="weight")) == GRID_TIES
    assert "4 actors, 4 ties, 3 unknown pairs" in explorer.caption
    assert_code_gives_result(explorer)


def test_extended_click_selects_range_of_receivers(grid_of_words):
    roles = get_control_state(grid_of_words, "columns")["roles"]
    assert roles == ["", "", "", "", "sender", *["receiver"] * 4]


def test_extended_click_skips_columns_with_another_role(upload_file):
    explorer = upload_file("a,b,you,c\nBen,Chen,Ana,Dara\nAna,Dara,Ben,Chen")
    explorer.set(sender="you", receiver=["c"])
    assign_role(explorer, "a", "receiver", extend=True)
    assert explorer.values["columns"] == {"sender": "you", "receiver": ["a", "b", "c"]}


def test_answer_fields_give_tie_values(grid_of_words):
    assert grid_of_words.graph is None
    for answer, number in {"Avoid": 0, "Greet": 1, "Visit": 5}.items():
        set_answer_value(grid_of_words, answer, number)
    assert sorted(grid_of_words.graph.edges(data="weight")) == GRID_TIES
    assert_code_gives_result(grid_of_words)


def test_answer_fields_keep_their_order_while_filled_in(grid_of_words):
    answers = get_control_state(grid_of_words, "answer_values")["answers"]
    assert sorted(answers) == ["Avoid", "Greet", "Visit"]
    set_answer_value(grid_of_words, answers[-1], 2)
    state = get_control_state(grid_of_words, "answer_values")
    assert state["answers"] == answers
    assert state["value"] == [None, None, 2]


def test_cleared_answer_field_is_requested_again(grid_of_words):
    grid_of_words.set(value={"Avoid": 0, "Greet": 1, "Visit": 5})
    set_answer_value(grid_of_words, "Greet", None)
    assert grid_of_words.graph is None
    assert "Greet" in get_control_state(grid_of_words, "answer_values")["answers"]


def test_suggested_scale_fills_editable_answer_fields(upload_file):
    explorer = upload_file(FORMS_GRID.format(no="Never", weak="Weekly", strong="Daily"))
    explorer.set(sender="Name", receiver=["Ana", "Ben", "Chen", "Dara"])
    click_suggestion(explorer, value={"Never": 0, "Weekly": 1, "Daily": 2})
    set_answer_value(explorer, "Daily", 5)
    assert sorted(explorer.graph.edges(data="weight")) == GRID_TIES


def test_answer_fields_apply_to_value_column_of_edge_list(upload_file):
    explorer = upload_file("from,to,contact\na,b,Visit\nb,a,Greet")
    assign_role(explorer, "contact", "value")
    set_answer_value(explorer, "Visit", 2.5)
    set_answer_value(explorer, "Greet", 1)
    assert list(explorer.graph.edges(data="weight")) == [("a", "b", 2.5), ("b", "a", 1)]
    assert_code_gives_result(explorer)


def test_within_role_separates_classes(upload_file):
    explorer = upload_file(CLASSES)
    assign_role(explorer, "class", "within")
    assert sorted(explorer.graph) == CLASS_ACTORS
    assert "6 actors, 5 ties" in explorer.caption
    assert_code_gives_result(explorer)


def test_within_suggestion_marks_its_column(upload_file):
    explorer = upload_file(CLASSES)
    click_suggestion(explorer, within="class")
    assert get_roles(explorer) == {"class": "within", "from": "sender", "to": "receiver"}


def test_within_false_survives_click_on_role(upload_file):
    explorer = upload_file(CLASSES).set(within=False, sender="from")
    assign_role(explorer, "to", "receiver")
    assert "within=False" in explorer.code


def test_one_choice_per_respondent_of_each_class_is_roster(upload_file):
    explorer = upload_file("room,you,age,pal\nx,1,9,2\nx,2,8,1\nx,3,9,1\ny,1,7,2\ny,2,7,1")
    for column_name, role in {"room": "within", "you": "sender", "pal": "receiver"}.items():
        assign_role(explorer, column_name, role)
    assert explorer.graph.nodes["y/1"]["age"] == 7


def test_relations_can_be_pooled_and_listed_again(upload_file):
    explorer = upload_file("from,to,kind\na,b,likes\nb,c,helps")
    click_button(explorer, "relation", "all pooled")
    assert list(explorer.graph.edges) == [("a", "b"), ("b", "c")]
    assert_code_gives_result(explorer)
    click_button(explorer, "relation", "list the relations")
    assert explorer.code == "nl.read('a.csv', relation='likes')"


def test_missing_codes_by_column_round_trip_through_text_field(upload_file):
    explorer = upload_file("id,age,friend1,friend2\nAna,-1,Ben,99\nBen,99,Ana,Cy\nCy,7,Ben,Ana")
    explorer.handle_message({"set": {"missing": "age = -1; friend2 = 99, absent"}})
    assert dict(explorer.graph.nodes(data="age")) == {"Ana": None, "Ben": 99, "Cy": 7}
    assert get_control_state(explorer, "missing")["value"] == "age = -1; friend2 = 99, absent"
    assert_code_gives_result(explorer)


def test_delimiter_menu_selects_delimiter(upload_file):
    explorer = upload_file("Lee, Ana;Kim, Ben\nKim, Ben;Roe, Ida\nRoe, Ida;Kim, Ben")
    explorer.set(delimiter=";", layout="edgelist", header=False)
    assert list(explorer.graph) == ["Lee, Ana", "Kim, Ben", "Roe, Ida"]
    assert_code_gives_result(explorer)


def test_caption_names_omitted_column(upload_file):
    explorer = upload_file("from,to,remark\na,b,met at work\nb,a,by phone")
    assert "'remark'" in explorer.caption


@pytest.mark.parametrize(
    ("name", "content", "first_row"),
    [
        ("a.csv.gz", gzip.compress(b"from,to\na,b"), ["a", "b"]),
        ("a.adjlist", "a b\nb", ["a b"]),
        ("a.json", json.dumps(NODE_LINK_DATA, indent=1), ["{"]),
    ],
    ids=["gzip", "adjlist", "json"],
)
def test_format_is_previewed_and_read(upload_file, name, content, first_row):
    explorer = upload_file(content, name)
    assert get_control_state(explorer, "columns")["rows"][0] == first_row
    assert list(explorer.graph.edges) == [("a", "b")]
    assert_code_gives_result(explorer)


@pytest.mark.parametrize("new_ties", [[make_upload("b.csv", "from,to\na,c")], []])
def test_changing_ties_drops_attribute_file(upload_file, new_ties):
    explorer = upload_file("from,to\na,b").set(attributes=[make_upload("f.csv", "id,age\na,3")])
    explorer.set(ties=new_ties)
    assert explorer.values["attributes"] == ()
    assert "f.csv" not in explorer.code


def test_attribute_file_uploaded_before_first_ties_is_retained():
    explorer = nl.explore.upload().set(attributes=[make_upload("f.csv", "id,age\na,3\nb,4")])
    explorer.set(ties=[make_upload("a.csv", "from,to\na,b")])
    assert explorer.graph.nodes["a"]["age"] == 3
