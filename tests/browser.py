"""A pytest plugin that provides pages in the system's Chromium."""

import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Playwright disables most background traffic itself. The last flag disables DNS resolution.
OFFLINE_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)


def find_chromium():
    return next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)


def launch_chromium(playwright, *flags):
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=[*OFFLINE_FLAGS, *flags]
    )


@pytest.fixture(scope="module")
def playwright():
    """Module-scoped, because its running event loop conflicts with those of other tests."""
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not find_chromium():
        pytest.skip("needs Chromium on PATH")
    with api.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    with launch_chromium(playwright) as chromium:
        yield chromium


@pytest.fixture
def new_page(playwright, browser):
    """A page factory. Chromium flags start a separate browser. Page errors fail the test.

    A test that expects an error removes it from `page.errors`.
    """
    errors = []

    def check_request_host(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            errors.append(f"requested the non-loopback URL {request.url}")

    def open_page(*flags, **options):
        page_browser = (
            stack.enter_context(launch_chromium(playwright, *flags)) if flags else browser
        )
        options = {"viewport": {"width": 1280, "height": 800}, **options}
        page = stack.enter_context(page_browser.new_context(**options)).new_page()
        page.errors = errors
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", check_request_host)
        return page

    with ExitStack() as stack:
        yield open_page
    assert not errors, f"The page had errors: {errors}"


@pytest.fixture
def page(new_page):
    return new_page()
