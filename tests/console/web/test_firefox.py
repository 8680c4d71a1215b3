"""The main paths in Firefox. Playwright drives only a Firefox of its own making, so these use Mozilla's driver."""

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.console.web.conftest import installed_browser
from tests.processes import wait_until


class Tab:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def run(self, script):
        return self.driver.execute_script(script, sandbox=None)

    def visit(self, address):
        self.driver.navigate(f"{self.url}/#/{address}")

    def shows(self, words):
        wait_until(lambda: words in self.run("return document.body.textContent"), f"the page to say {words!r}")

    def find(self, xpath):
        return wait_until(lambda: self.driver.find_elements(By.XPATH, xpath), xpath)[0]

    def click(self, label):
        self.find(f"//*[self::a or self::button][normalize-space() = '{label}']").click()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    executable = installed_browser("firefox-esr", "firefox")
    driver = Marionette(bin=executable, headless=True, port=0, workspace=str(folder), gecko_log=str(folder / "log"))
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield driver
    finally:
        driver.cleanup()


@pytest.fixture
def tab(firefox, console):
    """Any script error fails the test."""
    tab = Tab(firefox, console.url)
    firefox.navigate(console.sign_in)
    tab.shows("Epoch 1")
    tab.run("""
        window.faults = [];
        addEventListener("error", (event) => faults.push(event.message));
        addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
        addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
    """)
    yield tab
    assert tab.run("return faults") == []
    firefox.navigate("about:blank")


def test_browsing_and_pinning(tab, archive):
    tab.click("Tank-Strong #4")
    tab.shows("crossover of Tank-Strong #3 and Support-Strong #2")
    tab.click("Pin")
    wait_until(lambda: tab.find("//button[span[@class='steady']]").click() or archive.overview().pin, "the pin")
    tab.driver.go_back()
    tab.shows("Latest promotions")
    tab.visit("compare?first=4&second=2")
    tab.shows("12 battles")
    for section, words in {
        "Roster": "has yet to be compared",
        "Progress": "No champion has met",
        "Styles": "The style map is empty",
        "Trials": "None yet",
        "Study": "The changes that mattered",
        "Charts": "samples posted",
        "Activity": "Event log",
        "Epochs": "Cells filled",
        "Controls": "Start epoch 2",
    }.items():
        tab.click(section)
        tab.shows(words)


def test_a_replay_and_a_duel(tab, archive):
    tab.visit(f"replay?sample={archive.overview().samples}")
    tab.shows("Equals the stored sample")
    colours = """const canvas = document.querySelector("canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return new Set(new Uint32Array(data.buffer)).size"""
    wait_until(lambda: tab.run(colours) > 100, "tanks to be drawn")

    tab.click("Live")
    tab.click("Play against")
    tab.shows("Round 1 of 3")
    tab.find("//canvas").send_keys("3", Keys.SPACE)
    tab.find("//button[@aria-pressed='true'][. = '3']")
    tab.click("Skip to the end")
    tab.shows("Not scored: a person had the controls")
