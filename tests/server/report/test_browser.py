"""The report in headless Chromium, opened from a file."""

import shutil

import numpy as np
import pytest

from tests.server.report.pages import AWKWARD_NAMES

pytestmark = pytest.mark.slow

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Whatever shows and reaches past the window, or out of its table's cell or its drawing.
OVERFLOWING = """() => [...document.querySelectorAll("main :not(svg *), svg text")].filter((each) => {
  const box = each.getBoundingClientRect();
  const frame = (each.parentElement.closest("svg, tbody th, td") ?? document.body).getBoundingClientRect();
  return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1);
}).map((each) => each.outerHTML.slice(0, 200))"""
SMALLEST_LABEL = """() => Math.min(...[...document.querySelectorAll("svg text")]
  .filter((each) => each.getBoundingClientRect().width)
  .map((each) => parseFloat(getComputedStyle(each).fontSize) * each.ownerSVGElement.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, reporter, tmp_path):
    """Opens a run's report. Any request but the page's own, error, console message or dialog fails the test."""
    path, mishaps, pages = tmp_path / "report.html", [], []

    def show(run, width=1100, **options):
        reporter.report(run, output=path)
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options))
        page.on("request", lambda request: request.url == path.as_uri() or mishaps.append(request.url))
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        for kind in ("console", "pageerror"):
            page.on(kind, lambda what: mishaps.append(str(what)))
        page.goto(path.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert mishaps == []


@pytest.fixture(scope="module")
def wide(reporter):

    table = np.random.default_rng(0).normal(size=(20, 20_000))
    return reporter.select(table, table[:, 0] > 0, selector="unruly", k=3)


@pytest.mark.parametrize("width", [320, 390, 700, 1400])
@pytest.mark.parametrize("run", ["race", "awkward_series"])
def test_it_fits_the_window_with_plots_that_can_be_read(show, request, run, width):
    page = show(request.getfixturevalue(run), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator("#size svg:visible").count() == 1
    assert page.evaluate(SMALLEST_LABEL) >= 8.5


def test_awkward_names_show_and_are_found_as_they_were_written(show, awkward_series):
    page = show(awkward_series)
    assert page.title().endswith("<img src=x> it's.csv")
    for name in AWKWARD_NAMES[:5]:
        page.get_by_role("searchbox").fill(name)
        assert name in page.locator("#listed tr:not([hidden]) th").all_inner_texts()


def test_twenty_thousand_columns_are_paged_searched_and_filtered(show, wide):
    page = show(wide)
    shown, last = page.locator("#listed tr:not([hidden]) th"), wide.to_records()[-2]["name"]
    assert (shown.count(), page.inner_text("#shown")) == (100, "Showing 100 of 20,001.")
    page.click("#more")
    assert shown.count() == 400
    page.fill("[type=search]", "RANKED 20000 of")
    assert shown.all_inner_texts() == [last]
    page.click("label:has([value=selected])")
    assert page.inner_text("#shown") == "No column on this page matches."
    page.fill("[type=search]", "")
    assert shown.all_inner_texts() == wide.selected


def test_without_scripts_every_row_shows(show, reporter, rng):
    table = rng.normal(size=(20, 150))
    page = show(reporter.select(table, table[:, 0] > 0, selector="unruly", k=3), java_script_enabled=False)
    assert page.locator("#listed tr:visible").count() == 151
    assert not page.is_visible("#filter")


def test_it_prints_on_a_few_pages_without_its_controls(show, race):
    page = show(race)
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 4
    page.emulate_media(media="print")
    assert not page.is_visible("#filter")
    assert page.is_visible("#size .wide svg")
