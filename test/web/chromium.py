"""Headless Chromium, through Playwright."""

import shutil

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
NAMES = "chromium", "chromium-browser", "google-chrome"


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=["--disable-gpu", "--disable-quic"]
    )


def new_page(browser, phone=False, dark=False):
    """A page with storage of its own. `page.problems` collects its errors."""
    context = browser.new_context(
        **(PHONE if phone else LAPTOP), color_scheme="dark" if dark else "light"
    )
    page, problems = context.new_page(), []
    page.problems = problems

    def on_console(message):
        is_outage = "net::ERR_" in message.text or "WebSocket" in message.text
        if message.type == "error" and not is_outage:
            problems.append(f"{message.text} {message.location['url']}")

    context.on("console", on_console)
    context.on("weberror", lambda error: problems.append(f"{error.error} {error.error.stack}"))
    return page
