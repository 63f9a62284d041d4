"""Export of the problem sets for one seed: an answer key for nbgrader, and a hand-out."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from netlab.course.execution import Kernel, execute_notebook
from netlab.course.files import write_if_missing
from netlab.course.grading.nbgrader_course import write_nbgrader_config
from netlab.course.grading.problem_data import SimulatedData
from netlab.course.grading.problem_sets import PROBLEM_SETS
from netlab.course.workbook.editions import make_student_edition
from netlab.course.workbook.nbgrader_metadata import NBGRADER_SCHEMA_VERSION
from netlab.course.workbook.serialization import serialize_notebook
from netlab.errors import NetlabError
from netlab.io.write import write
from netlab.validation import validate_integer

HIDDEN_TEST_COMMENT = "# Your answer is marked here after you hand it in. Leave this cell as it is."
ESSAY_POINTS = 5
KERNELSPEC = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def simulate_problem_data(seed: int) -> dict[str, SimulatedData]:
    """Simulate the data of each problem set, by topic, from independent random streams."""
    rng = np.random.default_rng(validate_integer("seed", seed, minimum=0))
    return {
        topic: PROBLEM_SETS[topic].simulate_data(topic_rng)
        for topic, topic_rng in zip(PROBLEM_SETS, rng.spawn(len(PROBLEM_SETS)), strict=True)
    }


def write_problem_sets(course_directory: Path, seed: int) -> list[Path]:
    """Write each answer key under `source/`, in nbgrader's layout, and each hand-out under `handout/`.

    A second run with the same `seed` writes only the missing files. Returns the new notebooks' paths.
    """
    datasets = simulate_problem_data(seed)
    with tempfile.TemporaryDirectory() as temporary_directory:
        data_directory = Path(temporary_directory)
        data_files: dict[Path, str] = {}
        for topic, data in datasets.items():
            for name, graph in data.graphs.items():
                graph_path = data_directory / f"{name}.graphml"
                write(graph, graph_path)
                for edition in ("source", "handout"):
                    path = course_directory / edition / f"problems_{topic}" / graph_path.name
                    data_files[path] = graph_path.read_text("utf-8")
        for path, text in data_files.items():
            if path.exists() and path.read_text("utf-8", "replace") != text:
                raise NetlabError(
                    f"{path} differs from the data for --seed {seed}: it was edited or generated "
                    "with another seed. Choose a new DIR."
                )
        # The expected values come from executing the key's code on the files that students receive.
        setup_notebook = new_notebook(cells=[_make_setup_cell(data) for data in datasets.values()])
        with execute_notebook(setup_notebook, data_directory, TQDM_DISABLE="1") as kernel:
            answer_keys = {
                topic: _make_answer_key(topic, data, seed, kernel)
                for topic, data in datasets.items()
            }
    # The data are written first, so that a rerun can always detect a key from another seed.
    for path, text in data_files.items():
        write_if_missing(path, text)
    write_nbgrader_config(course_directory)
    written_paths = []
    for topic, answer_key in answer_keys.items():
        assignment = f"problems_{topic}"
        for edition, notebook in {
            "source": answer_key,
            "handout": _make_handout(answer_key),
        }.items():
            path = course_directory / edition / assignment / f"{assignment}.ipynb"
            if write_if_missing(path, serialize_notebook(notebook)):
                written_paths.append(path)
    return written_paths


def _make_setup_cell(data: SimulatedData) -> NotebookNode:
    read_statements = "\n".join(f'{name} = nl.read("{name}.graphml")' for name in data.graphs)
    return new_code_cell(f"import numpy as np\n\nimport netlab as nl\n\n{read_statements}")


def _make_answer_key(topic: str, data: SimulatedData, seed: int, kernel: Kernel) -> NotebookNode:
    problem_set = PROBLEM_SETS[topic]
    introduction = (
        f"# Problem set: {topic}\n\n"
        f"For lessons {problem_set.lesson_range}. The data are simulated. {problem_set.description}\n\n"
        "Give each number to at least three significant digits."
    )
    cells = [new_markdown_cell(introduction), _make_setup_cell(data)]
    for number, (prompt, expression) in enumerate(problem_set.questions, start=1):
        value = kernel.evaluate_expression(f"float({expression})")
        expected = int(value) if value.is_integer() else float(f"{value:.6g}")
        variable = f"answer_{number}"
        solution = (
            f"{variable} = ...\n### BEGIN SOLUTION\n{variable} = {expression}\n### END SOLUTION"
        )
        check = f"nl.check({variable}, {expected}, digits=3)"
        hidden_test = (
            f"{HIDDEN_TEST_COMMENT}\n### BEGIN HIDDEN TESTS\n{check}\n### END HIDDEN TESTS"
        )
        check_metadata = _make_cell_metadata(f"check-{number}", grade=True, locked=True, points=1)
        cells += [
            new_markdown_cell(f"**{number}.** {prompt}"),
            new_code_cell(
                solution, metadata=_make_cell_metadata(f"answer-{number}", solution=True)
            ),
            new_code_cell(hidden_test, metadata=check_metadata),
        ]
    essay_prompt, answer_essay = problem_set.essay
    model_answer = f"{answer_essay(**data.graphs)}\n\nThe truth: Seed {seed}. {data.ground_truth}"
    cells += [
        new_markdown_cell(f"**{len(problem_set.questions) + 1}.** {essay_prompt}"),
        new_markdown_cell(
            f"<!-- ### BEGIN SOLUTION -->\n{model_answer}\n<!-- ### END SOLUTION -->",
            metadata=_make_cell_metadata("essay", grade=True, solution=True, points=ESSAY_POINTS),
        ),
    ]
    for index, cell in enumerate(cells):
        cell.id = f"{topic}-{index}"  # Deterministic, so that a seed always gives identical files.
    return new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})


def _make_handout(answer_key: NotebookNode) -> NotebookNode:
    """Return the student edition. Check cells remain, empty, because nbgrader restores their tests."""
    notebook = make_student_edition(answer_key)
    for cell in notebook.cells:
        if cell.source == HIDDEN_TEST_COMMENT:
            cell.metadata.pop("jupyter")
            cell.metadata.update(deletable=False, editable=False)
    return notebook


def _make_cell_metadata(grade_id: str, **fields: Any) -> dict[str, Any]:
    defaults = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    identity = {"schema_version": NBGRADER_SCHEMA_VERSION, "grade_id": grade_id}
    return {"nbgrader": {**identity, **defaults, **fields}}
