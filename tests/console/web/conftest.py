import os
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from archive_server.client import ArchiveClient
from console.web.server import serving
from tests.console.web.family import found_family

PATIENCE_MS = 120_000  # only a failure waits this long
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


# Not for the whole session: while Playwright runs, this thread has an event loop, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        stop = pytest.fail if os.environ.get("PERSONAS_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("the browser tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture
def blank_page(browser):
    """A page on which any script error, or anything that the content security policy blocks, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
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
