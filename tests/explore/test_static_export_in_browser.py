"""Exported explorers and figures in Chromium, opened from a file without a kernel."""

import networkx as nx
import pytest
from lab import find_browser, require_browser
from playwright.sync_api import expect, sync_playwright

import netlab as nl
from netlab.explore import static_export
from netlab.plot.interactive import INTERACTIVE_MIME_TYPE

XSS_PAYLOAD = "<img src=x onerror='window.wasExecuted=1'>"


@pytest.fixture(scope="module")
def browser():
    require_browser()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def open_page(browser, tmp_path):
    """Yield a function that opens an explorer or a figure's data. Fail on any JavaScript error."""
    page_errors = []

    def open_export(content, **context_options):
        data = content
        if isinstance(content, nl.explore.Explorer):
            data = static_export.precompute_states(content)
        body = (
            static_export.render_embedded_html(data, "fallback") + static_export.render_script_tag()
        )
        path = tmp_path / "page.html"
        path.write_text(f"<!doctype html><meta charset=utf-8>{body}", "utf-8")
        page = browser.new_context(offline=True, **context_options).new_page()
        page.on("pageerror", page_errors.append)
        page.goto(path.as_uri())
        page.locator("[data-actor]").first.wait_for()
        return page

    yield open_export
    assert not page_errors


def locate_actor(page, name):
    return page.locator(f"[data-actor='{name}']").first


def get_centre(mark):
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_hover_shows_tooltip_and_highlights_actor_in_all_panels(open_page):
    page = open_page(nl.explore.equivalences(nl.datasets.knoke()))
    locate_actor(page, "MAYR").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("sector: government")
    assert [
        page.locator(f".highlights .{css_class}").count() for css_class in ("ring", "band")
    ] == [
        1,
        2,
    ]
    assert page.locator(".highlights .ties").count()
    page.mouse.move(0, 0)
    expect(page.get_by_role("tooltip")).to_be_hidden()


def test_hover_highlights_merges_in_dendrogram(open_page):
    page = open_page(nl.explore.maxsim_cut(nl.datasets.line(), 4))
    locate_actor(page, "D").hover()
    assert page.locator(".highlights path[stroke='var(--alert)']").count() == 3  # D's three merges.


def test_hovering_over_a_cell_highlights_its_row_and_its_column(open_page):
    page = open_page(nl.explore.three_views(nl.datasets.toy_selection()))
    # Actors 1 to 6 have the indices 0 to 5.
    row_y = get_centre(page.locator("text[data-actor-id='1'][text-anchor=end]"))[1]
    for column in (5, 3):  # The second move stays inside the row.
        column_label = page.locator(f"text[data-actor-id='{column - 1}'][text-anchor=middle]")
        column_x = get_centre(column_label)[0]
        page.mouse.move(column_x, row_y)
        expect(page.get_by_role("tooltip")).to_have_text(f"Row 2, column {column}")
        row_band, column_band = page.locator(".highlights .band").all()
        assert get_centre(row_band)[1] == pytest.approx(row_y, abs=2)
        assert get_centre(column_band)[0] == pytest.approx(column_x, abs=2)
        expect(page.locator(".highlights text[fill='var(--alert)']")).to_have_text(
            ["2", str(column)]
        )


def test_tooltip_updates_when_scene_changes_under_pointer(open_page):
    page = open_page(nl.explore.power(nl.datasets.line(3)))
    locate_actor(page, "A").hover()
    initial_text = page.get_by_role("tooltip").inner_text()
    page.get_by_role("slider").press("End")
    expect(page.get_by_role("tooltip")).to_contain_text("power: 0.86")  # The eigenvector's 0.5 √3.
    assert "0.86" not in initial_text


def test_clicks_and_keys_select_path_endpoints(open_page):
    page = open_page(nl.explore.paths(nl.datasets.line(5)))
    locate_actor(page, "B").click()
    locate_actor(page, "D").click()
    expect(page.locator(".caption")).to_contain_text("B – C – D")
    page.get_by_role("combobox", name="To").focus()
    for key in ["Tab", "Enter", "ArrowRight", "Space"]:
        page.keyboard.press(key)
    expect(page.locator(".caption")).to_have_text("Distance 1, by 1 shortest path.\nA – B")


def test_shift_arrow_moves_focused_actor(open_page):
    page = open_page(nl.explore.paths(nl.datasets.line(5)))
    page.get_by_role("combobox", name="To").focus()
    for key in ["Tab", "ArrowRight"]:
        page.keyboard.press(key)
    x, y = get_centre(locate_actor(page, "B"))
    page.keyboard.press("Shift+ArrowDown")
    assert get_centre(locate_actor(page, "B")) == pytest.approx((x, y + 12.2), abs=1)


def test_touch_tap_selects_and_touch_drag_moves_actor(open_page):
    page = open_page(nl.explore.removal(nl.datasets.florentine()), has_touch=True)
    locate_actor(page, "Medici").tap()
    expect(page.locator(".caption")).to_contain_text("4 components")
    (x, y) = get_centre(locate_actor(page, "Strozzi"))
    cdp_session = page.context.new_cdp_session(page)
    for phase, points in [
        ("Start", [(x, y)]),
        ("Move", [(x, y + 20)]),
        ("Move", [(x - 30, y + 60)]),
        ("End", []),
    ]:
        cdp_session.send(
            "Input.dispatchTouchEvent",
            {
                "type": f"touch{phase}",
                "touchPoints": [{"x": touch_x, "y": touch_y} for touch_x, touch_y in points],
            },
        )
    page.wait_for_timeout(100)
    assert get_centre(locate_actor(page, "Strozzi")) == pytest.approx((x - 30, y + 60), abs=2)
    expect(page.locator(".caption")).to_contain_text("4 components")


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_row_transition_respects_reduced_motion(open_page, motion):
    page = open_page(nl.explore.equivalences(nl.datasets.wasserman_faust()), reduced_motion=motion)
    page.evaluate(
        """() => { window.rowPositions = new Set(); new MutationObserver(() => rowPositions.add(
            document.querySelector("text[data-actor-id='3'][text-anchor=end]").getAttribute("y")
        )).observe(document.querySelector("svg"), {subtree: true, attributes: true}); }"""
    )
    page.get_by_role("combobox").select_option("automorphic")
    page.wait_for_timeout(600)
    assert (page.evaluate("rowPositions.size") > 1) == (motion == "no-preference")


def test_play_runs_to_the_last_step(open_page):
    page = open_page(nl.explore.merging(nl.datasets.line(4)))
    page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".caption")).to_contain_text("Step 1 ")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".caption")).to_contain_text("Step 3 ")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_zoomed_network_search_renders_html_names_as_text(open_page):
    G = nx.relabel_nodes(nx.connected_watts_strogatz_graph(500, 4, 0.1, seed=1), {7: XSS_PAYLOAD})
    G.nodes[XSS_PAYLOAD][XSS_PAYLOAD] = XSS_PAYLOAD
    page = open_page(nl.explore.network(G))
    initial_distance = (
        get_centre(locate_actor(page, 100))[0] - get_centre(locate_actor(page, 300))[0]
    )
    for _ in range(4):
        page.get_by_role("button", name="Zoom in").click()
    zoomed_distance = (
        get_centre(locate_actor(page, 100))[0] - get_centre(locate_actor(page, 300))[0]
    )
    assert zoomed_distance == pytest.approx(initial_distance * 1.6**4, abs=3)
    page.get_by_role("searchbox").fill("<IMG")
    expect(page.get_by_role("tooltip")).to_contain_text(f"{XSS_PAYLOAD}: {XSS_PAYLOAD}")
    assert page.locator("svg text", has_text=XSS_PAYLOAD).count()
    assert not page.locator("img").count()
    assert not page.evaluate("window.wasExecuted")


def test_exported_matplotlib_network_supports_hover_and_drag(open_page, monkeypatch):
    monkeypatch.setenv("NETLAB_LIVE", "1")
    left, right = nl.plot.panels(2)
    nl.plot.matrix(nl.datasets.sampson(), ax=left)
    nl.plot.network(nl.datasets.sampson(), "group", ax=right)
    page = open_page(left.figure._repr_mimebundle_()[INTERACTIVE_MIME_TYPE])
    locate_actor(page, "Peter").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("group: Loyal")
    x, y = get_centre(locate_actor(page, "Peter"))
    assert x > page.locator("svg").first.bounding_box()["width"] / 2
    page.mouse.down()
    page.mouse.move(x - 40, y + 15, steps=3)
    page.mouse.up()
    assert get_centre(locate_actor(page, "Peter")) == pytest.approx((x - 40, y + 15), abs=1.5)
