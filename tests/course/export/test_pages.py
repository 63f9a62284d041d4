"""The content of the exported book and slides, and their behaviour in a browser."""

import re
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from lab import open_browser_page, require_browser
from playwright.sync_api import expect

from netlab.course.cli import main
from netlab.course.execution import execute_for_export
from netlab.course.export.book import write_book
from netlab.course.export.site import plan_site
from netlab.course.export.slides import write_slides
from netlab.course.workbook.cells import get_solution, is_check
from netlab.course.workbook.lessons import load_lessons

PHONE_WIDTH = 390
MAX_PAGE_BYTES = 5e6


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    directory = tmp_path_factory.mktemp("book")
    main(["export", "html", str(directory), "--stills", "--no-solutions"])
    return directory


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    directory = tmp_path_factory.mktemp("decks")
    main(["export", "slides", str(directory), "--stills"])
    return directory


@pytest.fixture(scope="module")
def page():
    require_browser()
    with open_browser_page() as browser_page:
        browser_page.context.set_offline(True)
        yield browser_page


def open_file(page, path, width=1400, height=788):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(path.as_uri())


def test_book_contains_every_figure_and_no_solution(book):
    for name, notebook in load_lessons().items():
        html = (book / name).with_suffix(".html").read_text("utf-8")
        cells = [cell for cell in notebook.cells if not get_solution(cell) and not is_check(cell)]
        image_count = sum(
            "image/png" in output.get("data", {})
            for cell in cells
            for output in cell.get("outputs", [])
        )
        assert html.count("<img") == image_count
        prose = re.sub(r"(?s)<(script|code|pre)\b.*?</\1>", "", html)
        for marker in ("$", "\\text", 'src="http', "Model answer", '.ipynb"', "output result"):
            assert marker not in prose, name
    assert "Model answer" not in (book / "search.html").read_text("utf-8")


def test_contents_diagram_and_glossary_links_resolve(book):
    texts = {path.name: path.read_text("utf-8") for path in book.glob("*.html")}
    index = BeautifulSoup(texts["index.html"], "html.parser")
    glossary = BeautifulSoup(texts["glossary.html"], "html.parser")
    page_names = {name.replace(".ipynb", ".html") for name in load_lessons()}
    assert {link["href"] for link in index.select(".map a")} == page_names
    topic_urls = [link["href"] for link in index.select(".contents nav a[href*='#']")]
    assert {url.partition("#")[0] for url in topic_urls} == page_names
    term_urls = [link["href"] for link in glossary.select("td a")]
    assert len(term_urls) == len(glossary.select("tbody tr"))
    for name, _, anchor in (url.partition("#") for url in topic_urls + term_urls):
        assert f'id="{anchor}"' in texts[name] or f'id="{unquote(anchor)}"' in texts[name]


def test_offline_search_links_to_matching_section(book, page):
    open_file(page, book / "00_start.html")
    page.get_by_role("searchbox").fill("Odds RATIO")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=re.compile("^03 · .*› 3. .*odds ratio")).first.click()
    expect(page.locator(":target")).to_contain_text("odds ratio")
    expect(page.locator(":target")).to_be_in_viewport()


def test_search_treats_query_as_literal_text(book, page):
    open_file(page, book / "search.html")
    page.get_by_role("searchbox").fill("<img src=x> (zzzz")
    expect(page.get_by_role("status")).to_have_text("Found in 0 places.")


def test_pages_and_formulas_do_not_overflow_at_phone_width(book, page):
    script = """() => {
        document.querySelectorAll('details').forEach(details => details.open = true);
        dispatchEvent(new Event('resize'));
        const formulas = [...document.querySelectorAll('.formulas')];
        const clipped = formulas.filter(formula => formula.scrollWidth > formula.clientWidth + 1);
        return [document.documentElement.scrollWidth, clipped.map(formula => formula.textContent)]}"""
    results = {}
    for path in sorted(book.glob("*.html")):
        open_file(page, path, width=PHONE_WIDTH)
        results[path.stem] = page.evaluate(script)
    assert {stem: result for stem, result in results.items() if result != [PHONE_WIDTH, []]} == {}


def test_slide_content_fits_at_legible_scale(decks, page):
    script = """() => [...document.querySelectorAll('section')].filter(slide => {
        const MIN_SCALE = 0.6;
        const content = slide.firstElementChild;
        const outer = slide.getBoundingClientRect();
        const inner = content.getBoundingClientRect();
        const overflows = inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
        return overflows || inner.height < MIN_SCALE * content.offsetHeight
    }).map(slide => slide.textContent.slice(0, 90))"""
    failures = {}
    for path in sorted(decks.glob("[0-9]*.html")):
        open_file(page, path)
        page.wait_for_function("document.querySelector('section > div').style.transform")
        failures[path.stem] = page.evaluate(script)
    assert {stem: slides for stem, slides in failures.items() if slides} == {}


def test_keyboard_navigation_keeps_focus_on_current_slide(decks, page):
    def get_slide_index():
        return page.evaluate("Math.round(scrollY / innerHeight)")

    open_file(page, decks / "03_groupness.html")
    script = (
        "slides => slides.flatMap((slide, index) => slide.querySelector('summary') ? [index] : [])"
    )
    hint_slide_index = page.locator("section").evaluate_all(script)[1]
    for _ in range(hint_slide_index):
        page.keyboard.press("Space")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert get_slide_index() == hint_slide_index
    assert page.locator("details[open]").count() == 1
    page.keyboard.press("ArrowRight")
    for key in ("Tab", "Tab", "Tab", "Shift+Tab", "Shift+Tab"):
        page.keyboard.press(key)
        assert get_slide_index() == hint_slide_index + 1
    page.mouse.click(5, 5)
    page.keyboard.press("Shift+Space")
    assert get_slide_index() == hint_slide_index


@pytest.mark.parametrize(("export_format", "options"), [("slides", []), ("html", ["--stills"])])
def test_custom_lesson_page_shows_solution_results(
    custom_directory, tmp_path, export_format, options
):
    output_directory = tmp_path / "output"
    main(
        [
            "export",
            export_format,
            str(output_directory),
            f"--from={custom_directory}",
            "--lessons=40",
            *options,
        ]
    )
    text = BeautifulSoup(
        (output_directory / "40_choir.html").read_text("utf-8"), "html.parser"
    ).text
    assert all(result in text for result in ("size is 3", "A trio.", "ties(G=choir) gives 2"))
    assert not any(secret in text for secret in ("pinned", "Hum it", "each reason"))
    assert (output_directory / "hall.svg").exists()
    assert not (output_directory / "data").exists()


def test_reexport_of_custom_lesson_requires_from_option(custom_directory, tmp_path):
    command = ["export", "html", str(tmp_path / "book")]
    main([*command, f"--from={custom_directory}", "--lessons=40", "--stills"])
    with pytest.raises(SystemExit, match="40_choir.*--from"):
        main([*command, "--lessons=2"])


def test_export_reports_lesson_that_fails_to_execute(custom_directory, tmp_path):
    (custom_directory / "data/choir.csv").unlink()
    with pytest.raises(SystemExit, match="(?s)40_choir.ipynb failed to execute.*choir.csv"):
        main(
            ["export", "html", str(tmp_path / "book"), f"--from={custom_directory}", "--lessons=40"]
        )


def test_exported_explorers_are_interactive_offline(page, tmp_path):
    site = plan_site(tmp_path / "book", "book", ["2"], None)
    execute_for_export(site.lessons, None)
    write_book(site)
    write_slides(site._replace(output_directory=tmp_path / "slides", format="slides"))
    for site_format in ("book", "slides"):
        path = tmp_path / site_format / "02_groups.html"
        assert path.stat().st_size < MAX_PAGE_BYTES
        open_file(page, path)
        container = page.locator(
            ".netlab-interactive", has=page.locator("[alt*='threshold'], [aria-label=Threshold]")
        ).first
        container.evaluate("node => (node.closest('section') ?? node).scrollIntoView()")
        explorer = container.locator(".netlab-explorer")
        expect(explorer).to_contain_text("46 strong ties")
        explorer.get_by_role("slider").first.click(trial=True)
        explorer.get_by_role("slider").first.press("ArrowRight")
        expect(explorer).to_contain_text("24 strong ties")
        expect(explorer).to_be_in_viewport(ratio=0.99 if site_format == "slides" else 0.1)
        actor = explorer.locator("[data-actor]").first
        actor.hover(force=True)
        expect(explorer.get_by_role("tooltip")).to_contain_text(actor.get_attribute("data-actor"))
    open_file(page, tmp_path / "book/02_groups.html", width=PHONE_WIDTH)
    page.locator(".netlab-interactive").first.scroll_into_view_if_needed()
    page.locator(".netlab-explorer").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_WIDTH
