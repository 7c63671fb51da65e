"""What every view shares, in Chromium: the link, the connection, the theme and the tabs."""

import os
import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

SMALLEST_CONTROL = """() => Math.min(...[...document.querySelectorAll("button, select")]
  .filter((each) => each.checkVisibility()).map((each) => each.offsetHeight))"""


def with_token(token):
    return {**os.environ, "GRIDPILOT_WEB_TOKEN": token}


def test_a_page_heals_with_the_same_token_and_says_when_its_link_is_out_of_date(serve, open_page):
    served = serve(env=with_token("the-first-of-two-tokens"))
    page = open_page(served)
    expect(page.get_by_text("40 moves")).to_be_visible()
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_text("40 moves")).to_be_visible()

    served.stop()
    expect(page.get_by_text("Connection lost")).to_be_visible()
    again = serve("--port", served.port, env=with_token("the-first-of-two-tokens"))
    expect(page.get_by_text("Connection lost")).to_be_hidden()

    again.stop()
    serve("--port", served.port, env=with_token("the-second-of-two-tokens"))
    expect(page.get_by_text("This link no longer works")).to_be_visible()
    page.goto("about:blank")
    page.problems[:] = [each for each in page.problems if "403" not in each]


def test_every_view_fits_a_phone_and_nothing_is_loaded_from_elsewhere(serve, open_page):
    served = serve("contest")
    page = open_page(served, phone=True)
    for name in ("Search", "Drive", "Mouse"):
        page.get_by_role("tab", name=name).tap()
        expect(page.get_by_role("application").first).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.evaluate(SMALLEST_CONTROL) >= 44
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert loaded and all(each.startswith(served.url) for each in loaded)


def test_a_view_opens_at_the_top_of_its_panel_and_asks_each_question_once(serve, open_page):
    page, sent = open_page("about:blank"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda data: sent.append(data)))
    page.goto(serve("contest").url)
    expect(page.get_by_text("49 moves")).to_be_visible()
    for name in ("search.choices", "mouse.about", "maze.about", "search.run"):
        assert sum(name in str(each) for each in sent) == 1
    page.get_by_role("button", name="Add a search").click()
    page.get_by_role("button", name="Revert edits").scroll_into_view_if_needed()
    page.get_by_role("tab", name="Mouse").click()
    expect(page.get_by_role("button", name="Run again")).to_be_in_viewport(ratio=1)


def test_the_tab_and_the_theme_are_chosen_by_keyboard_and_outlast_a_reload(serve, open_page):
    page = open_page(serve(), dark=True)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("tab", name="Search").press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Drive")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    expect(page).to_have_url(re.compile("#drive$"))
