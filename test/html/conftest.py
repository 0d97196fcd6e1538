"""A headless Chromium, and reports opened in it from disk."""

import os
import shutil

import pytest

import harness


@pytest.fixture(scope="session")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
    from selenium.webdriver.chrome.service import Service
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not both on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
             "disable-background-networking", "disable-component-update", "disable-dev-shm-usage",
             "window-size=1280,1400"]
    for flag in flags + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as started:
        yield started


class Page:
    def __init__(self, browser, file):
        self.browser, self.file = browser, file
        browser.get(file.as_uri())

    def each(self, selector, expression="each.textContent"):
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(each => {expression})",
            selector)

    def text(self, selector):
        return self.browser.find_element("css selector", selector).text

    def find(self, selector, start=""):
        """The first such element whose text starts so."""
        return next(each for each, text in self.each(selector, "[each, each.textContent]")
                    if text.lstrip().startswith(start))

    def point(self, element, across=0.5):
        """Moves the mouse to a fraction of the element's width, and returns the tip's lines."""
        from selenium.webdriver import ActionChains
        offset = round((across - 0.5) * element.rect["width"])
        ActionChains(self.browser, 0).move_to_element_with_offset(element, offset, 0).perform()
        return self.text("#tip").splitlines()

    def strip(self, name):
        return self.find(".map > .line", name).find_element("css selector", "svg")

    def shades(self, name):
        """{class: the columns drawn in it} for one line of the heat map."""
        paths = self.strip(name).find_elements("css selector", "path:not(.edges)")
        return {path.get_attribute("class"):
                [int(part.split()[0]) for part in path.get_attribute("d").split("M")[1:]]
                for path in paths}

    @property
    def names(self):
        return self.each("tbody .name")

    def row(self, name):
        cells = self.each("tbody tr", "[...each.cells].map(cell => cell.textContent)")
        return dict(zip(self.each("th"), cells[self.names.index(name)]))


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report on a path. Nothing may reach the console, where errors and blocked
    requests go."""
    def open_report(*arguments):
        file = tmp_path / "report.html"
        harness.profreduce(*arguments, "--format", "html", "-o", file)
        return Page(browser, file)
    yield open_report
    assert browser.get_log("browser") == []
