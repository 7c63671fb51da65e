import pytest
from chromium import find_chromium, launch, new_page
from web_support import WAIT, Served


@pytest.fixture
def serve():
    """Starts `gridpilot web ARGS`, which must print no traceback."""
    started = []

    def start(*args, **popen):
        started.append(Served(*args, **popen))
        return started[-1]

    yield start
    for served in started:
        served.stop()
    for served in started:
        assert "Traceback" not in served.errors, served.errors


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not find_chromium():
        pytest.skip("needs Chromium on PATH")
    api.expect.set_options(timeout=WAIT * 1000)
    with api.sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Opens a URL, or what `serve` returned. The page must raise and log no error."""
    pages = []

    def open_(url, phone=False, dark=False):
        pages.append(page := new_page(browser, phone, dark))
        page.goto(getattr(url, "url", url))
        return page

    yield open_
    for page in pages:
        page.context.close()
    assert [problem for page in pages for problem in page.problems] == []
