"""The pages, in Firefox. With GRIDLENS_SCREENSHOTS set to a folder, it keeps what it saw there."""

import os
import re
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

KERNELS = Path(__file__).parents[2] / "kernels"
# How many of a canvas's pixels have a colour.
COUNT_PIXELS = """
const [canvas, colour] = arguments;
const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const pixels = new DataView(image.data.buffer);
let count = 0;
for (let at = 0; at < pixels.byteLength; at += 4) count += pixels.getUint32(at) >>> 8 === colour;
return count;
"""


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, file, width=1280):
        self.driver.set_window_size(width, 1400)
        self.driver.get(file.as_uri())
        self.wait_for("h1")

    def wait_for(self, selector):
        WebDriverWait(self.driver, 30).until(lambda _: self.all(selector))
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return "\n".join(one.text for one in self.all(selector))

    def press(self, name):
        next(one for one in self.all("button, a") if name in (one.text, one.get_attribute("title"))).click()
        self.wait_for("h1")

    @property
    def canvas(self):
        return self.all(".main canvas")[0]

    def point(self, x, y):
        """At a place of the main heatmap, counted from its top left corner."""
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.canvas)
        size = self.canvas.size
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(
            self.canvas, x - size["width"] // 2, y - size["height"] // 2
        )

    def cell_at(self, x, y):
        self.point(x - 1, y).move_by_offset(1, 0).perform()
        return tuple(map(int, re.search(r"(\d+)\D+(\d+)", self.text(".tip b")).groups()))

    def pixels_like(self, meaning):
        """Of the main heatmap, in the colour that the legend's entry ends with."""
        entry = next(one for one in self.all(".legend li") if meaning in one.text)
        ramp = entry.find_element(By.TAG_NAME, "i").value_of_css_property("background-image")
        red, green, blue = map(int, re.findall(r"(\d+), (\d+), (\d+)", ramp)[-1])
        return self.driver.execute_script(COUNT_PIXELS, self.canvas, red << 16 | green << 8 | blue)

    def prefer_dark(self, dark):
        with self.driver.context(self.driver.CONTEXT_CHROME):
            script = (
                'Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", arguments[0])'
            )
            self.driver.execute_script(script, 0 if dark else 1)
        self.wait_for("body")

    def keep(self, name):
        if folder := os.environ.get("GRIDLENS_SCREENSHOTS"):
            self.driver.save_full_page_screenshot(f"{folder}/{name}.png")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.FirefoxOptions()
    tools = Path(sys.prefix)
    options.binary_location = str(tools / "bin" / "FirefoxApp" / "firefox")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(
        str(tools / "bin" / "geckodriver"),
        service_args=["--allow-system-access"],
        env={
            **os.environ,
            "LD_LIBRARY_PATH": str(tools / "lib"),
            "FONTCONFIG_PATH": str(tools / "etc" / "fonts"),
        },
    )
    with webdriver.Firefox(options, service) as driver:
        yield Browser(driver)


@pytest.fixture
def page_of(browser, gridlens_command, tmp_path):
    def show(*arguments, **how):
        file = tmp_path / "page.html"
        gridlens_command(*arguments, "--html", file)
        browser.open(file, **how)
        return file

    return show


def test_a_page_has_the_verdict_the_diff_and_the_marked_source(browser, page_of):
    page_of("missing-barrier")
    assert "findings" in browser.text(".status")
    assert "Cause, proven by a re-run" in browser.text("article.cause")
    assert "__syncthreads();" in browser.text(".diff .added")
    assert "__global__" in browser.text(".source")
    assert browser.all(".source .finding")
    assert browser.driver.execute_script("return performance.getEntriesByType('resource').length") == 0
    browser.keep("race")


def test_hover_zoom_and_pan(browser, page_of):
    page_of("transposed-grid")
    assert "never written: 169" in browser.text(".legend")
    assert browser.cell_at(30, 23) == (0, 0)
    assert "blockIdx (0, 0)" in browser.text(".tip")
    far = browser.cell_at(150, 100)
    browser.keep("hover")

    browser.press("Zoom into C")
    browser.press("Zoom into C")
    near = browser.cell_at(150, 100)
    assert near[0] < far[0]
    assert near[1] < far[1]
    browser.point(150, 150).click_and_hold().move_by_offset(0, -100).release().perform()
    assert browser.cell_at(150, 100)[0] > near[0]
    assert "Click a cell" in browser.text(".details"), "a drag selects nothing"

    for _ in range(8):
        ActionChains(browser.driver).scroll_from_origin(
            ScrollOrigin.from_element(browser.canvas), 0, 50
        ).perform()
    assert browser.cell_at(150, 100) == far


def test_a_click_or_the_keyboard_tells_what_fed_a_cell(browser, page_of, gridlens_command):
    page_of("row-start-half-fixed")
    row, column = browser.cell_at(100, 100)
    browser.point(100, 100).click().perform()
    told = gridlens_command("row-start-half-fixed", "--cell", f"{row},{column}").stdout.partition("One cell")[
        2
    ]
    assert "It was fed by" in told
    for sentence in told.strip().splitlines():
        assert sentence.strip() in browser.text(".details")
    assert "fed it wrongly" in browser.text(".legend")
    browser.keep("selected")

    browser.canvas.send_keys(Keys.ARROW_DOWN, Keys.ARROW_LEFT, Keys.ENTER)
    assert f"C[{row + 1}][{column - 1}] is" in browser.text(".details")
    browser.press("Memory")
    assert f"C[{row + 1}][{column - 1}] is" in browser.text(".details")
    browser.canvas.send_keys(Keys.ESCAPE)
    assert "Click a cell" in browser.text(".details")


def test_a_phone_in_the_dark(browser, page_of):
    page_of("pitch-ignored", width=390)
    light = browser.all("body")[0].value_of_css_property("background-color")
    browser.prefer_dark(True)
    assert browser.all("body")[0].value_of_css_property("background-color") != light
    assert browser.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    browser.keep("phone")
    browser.prefer_dark(False)


def test_one_bad_cell_shows_among_sixteen_million(browser, page_of, tmp_path):
    (tmp_path / "copy.cu").write_text("""__global__ void copy(const float* a, float* c, int n) {
        int i = blockIdx.y * n + blockIdx.x * blockDim.x + threadIdx.x;
        c[i] = i == 3001 * n + 1234 ? -a[i] : a[i];
    }""")
    (tmp_path / "case.toml").write_text("""source = "copy.cu"
        launch = "copy<<<dim3(N / 256, N), 256>>>(a, c, N)"
        expect = "c[i,j] = a[i,j]"
        sizes = { N = 4096 }
        buffers = { a = { shape = "N, N" }, c = { shape = "N, N" } }""")
    assert page_of(tmp_path / "case.toml", "--no-causes").stat().st_size < 10e6
    assert 4 <= browser.pixels_like("wrong: 1,") <= 100
    browser.keep("large")
    browser.press("Worst cell")
    assert "c[3001][1234]" in browser.text(".details")
    assert "fed by a[3001][1234]" in browser.text(".details")
    assert browser.pixels_like("wrong: 1,") > 100
    browser.keep("large-near")


def test_a_class_gets_pages_with_its_text_as_text_and_no_fixes(browser, gridlens_command, tmp_path):
    markup = "<img src=x onerror=document.title='run'>"
    right = (KERNELS / "naive.cu").read_text()
    sources = {
        "good.cu": right,
        f"{markup}.cu": right.replace("row >= m || ", "") + f"// </script>{markup}\n",
        "broken.cu": right.replace("sum = 0;", "sum = 0"),
    }
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    site = tmp_path / "site"
    files = [tmp_path / name for name in sources]
    assert (
        gridlens_command(KERNELS / "naive.toml", "--hints", "--html", site, "--grade", *files).returncode == 2
    )
    browser.open(site / "index.html")
    assert [one.text for one in browser.all(".status b")] == ["pass", "fail", "error"]
    browser.keep("class")
    browser.press(str(files[1]))
    browser.wait_for(".source")
    assert f"</script>{markup}" in browser.text(".source")
    assert markup in browser.text("h1")
    assert not browser.all("img")
    assert "has a mistake" in browser.text("article.cause")
    assert "row >= m" not in browser.text()
    browser.open(next(site.glob("*broken.html")))
    assert 'expected a ";"' in browser.text("pre")


def test_no_page_replaces_another_kind_of_file(gridlens_command, tmp_path):
    own = tmp_path / "index.html"
    own.write_text("<!doctype html>mine")
    for arguments in (["round-up", "--html", own], ["--lessons", "--html", tmp_path]):
        finished = gridlens_command(*arguments)
        assert (finished.returncode, own.read_text()) == (2, "<!doctype html>mine")
        assert "does not replace it" in finished.stderr


def test_the_course(browser, gridlens_command, tmp_path):
    assert gridlens_command("--lessons", "--html", tmp_path).returncode == 0
    pages = sorted(tmp_path.glob("[0-9]*.html"))
    assert max(page.stat().st_size for page in pages) < 500e3
    browser.open(tmp_path / "index.html")
    assert len(browser.all(".entry")) == len(pages) > 30
    browser.keep("course")

    browser.press("x is the column")
    browser.wait_for(".step")
    browser.press("2. A tall matrix")
    assert not browser.canvas.is_displayed()
    browser.press("The columns on the right")
    assert browser.text(".answer").startswith("No, the answer is: The rows at the bottom. y is sized from N")
    assert browser.pixels_like("never written") > 1000
    assert "No thread wrote C[16][0]" in browser.text(".details")
    browser.keep("lesson")
    browser.press("3. Where it hides")
    browser.press("Yes")
    assert browser.text(".answer").startswith("Right.")

    for page in pages:
        browser.open(page)
        shown = browser.driver.execute_script("""
            return [...document.querySelectorAll("main > .chooser button")].map((step) => {
                step.click();
                return document.querySelector(".step h2").textContent === step.textContent.slice(3)
                    && document.querySelector(".step .status") !== null;
            })""")
        assert all(shown), page.name
        browser.all("main > .chooser button")[0].click()
        browser.keep(page.stem)
