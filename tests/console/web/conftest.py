import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from archive_server.client import ArchiveClient
from console.web.server import serving
from tests.console.web.family import found_family

PATIENCE_MS = 120_000  # only a failure waits this long
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PORTRAITS = "**/console/portraits?*"
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def family_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("family") / "personas.db"
    with ArchiveClient.open(path, create=True) as archive:
        found_family(archive)
    return path


@pytest.fixture
def archive_file(family_file, tmp_path):
    shutil.copy(family_file, tmp_path / "personas.db")
    return tmp_path / "personas.db"


@pytest.fixture
def console(archive_file):
    with serving(archive_file, port=0) as running:
        yield running


@pytest.fixture
def archive(console):
    with ArchiveClient.open(console.url, key=console.key) as client:
        yield client


@pytest.fixture
def http(console):
    headers = {"Authorization": f"Bearer {console.key}"}
    with httpx.Client(base_url=console.url, headers=headers, timeout=PATIENCE_MS / 1000, trust_env=False) as client:
        yield client


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def installed_browser(*names):
    if executable := next(filter(None, map(shutil.which, names)), None):
        return executable
    stop = pytest.fail if os.environ.get("PERSONAS_REQUIRE_BROWSER") == "1" else pytest.skip
    stop(f"these browser tests need {names[0]} on PATH")


# Not for the whole session: while Playwright runs, this thread has an event loop, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    executable = installed_browser("chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture
def blank_page(browser, request):
    """A page on which any script error, or anything that the content security policy blocks, fails the test."""
    faults = []
    with browser.new_context(**PHONE if request.node.get_closest_marker("phone") else DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.route(PORTRAITS, lambda route: route.fulfill(json={}))  # or every test would start a worker to draw them
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda line: line.type == "error" and "Failed to load" not in line.text and faults.append(line)
        )
        yield page
    assert not faults


@pytest.fixture
def page(console, blank_page):
    blank_page.goto(console.sign_in)
    expect(blank_page.get_by_role("heading", name="Epoch 1")).to_be_visible()
    return blank_page


@pytest.fixture
def visit(page, console):
    return lambda address: page.goto(f"{console.url}/#/{address}")
