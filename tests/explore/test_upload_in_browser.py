"""An end-to-end test in JupyterLab: upload a Forms workbook and a grid, and save a figure."""

import nbformat
import pandas as pd
from lab import (
    open_browser_page,
    open_lesson,
    require_browser,
    run_lab_server,
    save_notebook,
    wait_for_file,
)
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

SURVEY_RESPONSES = {
    "ID": [1, 2, 3, 4],
    "Start time": pd.date_range("2024-03-01 09:00", periods=4, freq="min"),
    "What is your name?": ["Zelda", "Quentin", "<i>Ulf</i>", "Xenia"],
    "Class": ["4b", "4b", "4c", "4c"],
    "Who are your friends?": ["Quentin;Xenia;", "zelda;", "absent", "<i>Ulf</i>;Zelda;"],
}
ATTRIBUTES = b"name,house\nZelda,Oakwood\nQuentin,Elmhurst\n"
GRID = b"""ID,Start time,Completion time,Email,Name,Yuri,Wanda,Vito,Tess
1,2024-03-04 09:00,2024-03-04 09:02,y@example.org,Yuri,,Visit,Avoid,Greet
2,2024-03-04 09:01,2024-03-04 09:04,w@example.org,Wanda,Greet,,Avoid,Avoid
3,2024-03-04 09:03,2024-03-04 09:05,v@example.org,Vito,Avoid,Visit,,Avoid
"""
ANSWER_VALUES = {"Visit": "5", "Avoid": "0", "Greet": "0.5"}
PRIVATE_TOKENS = ["Zelda", "answers.xlsx", "your friends", "Oakwood", "Wanda", "Greet", "grid.csv"]
CELL_SOURCES = [
    "import netlab as nl\npreview = nl.explore.upload()\npreview",
    "nl.save(preview, 'class.svg')",
]


def run_cell(page, index):
    page.locator(".jp-CodeCell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


def assert_saved_notebook_has_no_upload(page, path):
    save_notebook(page)
    saved_text = path.read_text("utf-8")
    assert "upload and preview" in saved_text
    assert not [token for token in PRIVATE_TOKENS if token in saved_text]


def upload_by_keyboard(explorer, button_name, file_name, content):
    with explorer.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name=button_name).first.press("Enter")
    chooser.value.set_files({"name": file_name, "mimeType": "text/csv", "buffer": content})


def read_grid_by_keyboard(explorer):
    """Select a range of receivers, and type each answer's value without waiting for the kernel."""
    keys_by_button = {
        "Name: sender": "Space",
        "Yuri: receiver": "Enter",
        "Tess: receiver": "Shift+Space",
    }
    for name, keys in keys_by_button.items():
        button = explorer.get_by_role("button", name=name)
        button.press(keys)
        expect(button).to_have_attribute("aria-pressed", "true", timeout=60_000)
        expect(button).to_be_focused()
    fields = explorer.get_by_role("spinbutton")
    expect(fields).to_have_count(len(ANSWER_VALUES))
    labels = [field.get_attribute("aria-label") for field in fields.all()]
    fields.first.focus()
    for label in labels:
        explorer.page.keyboard.type(ANSWER_VALUES[label.removeprefix("Value of ")], delay=100)
        explorer.page.keyboard.press("Tab")


def test_uploaded_files_are_parsed_and_not_saved_in_notebook(tmp_path):
    require_browser()
    upload_path = tmp_path / "answers.xlsx"
    pd.DataFrame(SURVEY_RESPONSES).to_excel(upload_path, index=False)
    path = tmp_path / "workbook/mine.ipynb"
    path.parent.mkdir()
    kernel_spec = {"name": "python3", "display_name": "Python 3"}
    notebook = new_notebook(
        cells=[*map(new_code_cell, CELL_SOURCES)], metadata={"kernelspec": kernel_spec}
    )
    nbformat.write(notebook, path)
    command = ["-m", "jupyterlab", "--ip=127.0.0.1", "--LabApp.news_url=None"]
    with run_lab_server(tmp_path, command) as url, open_browser_page(height=1400) as page:
        page.set_default_timeout(120_000)
        page.goto(url)
        open_lesson(page, path.name)
        run_cell(page, 0)
        explorer = page.locator(".netlab-explorer")

        def click_button(name):
            button = explorer.get_by_role("button", name=name).first
            button.click()
            return button

        with page.expect_file_chooser() as chooser:
            click_button("Ties")
        chooser.value.set_files(upload_path)
        expect(explorer.get_by_role("cell", name="<i>Ulf</i>;Zelda;")).to_be_visible(timeout=60_000)
        expect(explorer).to_contain_text("Not read yet")
        for role in ("What is your name?: sender", "Who are your friends?: receiver"):
            expect(click_button(role)).to_have_attribute("aria-pressed", "true", timeout=60_000)
        for suggestion in ("If ';' separates", "If so", "If 'absent' means no answer"):
            click_button(suggestion)
        expect(explorer).to_contain_text("4 actors, 5 ties, 3 unknown pairs", timeout=60_000)
        expect(explorer.locator("code")).to_have_text(
            "nl.read('answers.xlsx', sender='What is your name?', receiver=['Who are your friends?'], "
            "separator=';', missing=['absent'], rename={'zelda': 'Zelda'})"
        )
        colour_button = explorer.get_by_role("button", name="Class", exact=True)
        colour_button.click()
        expect(colour_button).to_have_attribute("aria-pressed", "true", timeout=60_000)

        run_cell(page, 1)
        figure_path = path.with_name("class.svg")
        wait_for_file(figure_path)
        assert all(
            token in figure_path.read_text("utf-8") for token in ("Zelda", "&lt;i&gt;Ulf", "4c")
        )
        assert_saved_notebook_has_no_upload(page, path)

        upload_by_keyboard(explorer, "Attributes", "houses.csv", ATTRIBUTES)
        expect(explorer.locator("code")).to_contain_text("houses.csv", timeout=60_000)
        upload_by_keyboard(explorer, "Ties", "grid.csv", GRID)
        read_grid_by_keyboard(explorer)
        expect(explorer).to_contain_text("4 actors, 4 ties, 3 unknown pairs", timeout=60_000)
        for argument in (
            "receiver=['Yuri', 'Wanda', 'Vito', 'Tess']",
            "'Greet': 0.5",
            "'Visit': 5",
        ):
            expect(explorer.locator("code")).to_contain_text(argument)
        expect(explorer.locator("code")).not_to_contain_text("houses.csv")
        assert_saved_notebook_has_no_upload(page, path)

        click_button("Clear Ties")
        expect(explorer).to_contain_text("An example", timeout=60_000)
        expect(explorer).not_to_contain_text("Greet")
