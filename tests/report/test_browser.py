"""report.html in Chromium, found on PATH or named by HFSWEEP_CHROMIUM."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("HFSWEEP_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH, and HFSWEEP_CHROMIUM is not set")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, clinic, tmp_path):
    """The report, alone in a folder. Whatever a test does, nothing may be logged, shown or fetched."""
    file = tmp_path / "report.html"
    file.write_bytes(clinic.files["report.html"])
    page, noise, requests = browser.new_page(offline=True), [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error.message))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert noise == []
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")


def leaderboard(page):
    return page.locator("figure.table", has_text="Leaderboard of")


def column(table, position):
    return table.locator(f"tbody tr:visible td:nth-child({position})").all_inner_texts()


def test_every_figure_loads_and_has_its_own_number(page, clinic):
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(clinic.files) - 2
    assert min(widths) > 0
    labels = page.locator(".drawing figcaption b").all_text_contents()
    assert [label.split()[1] for label in labels] == [f"{n}." for n in range(1, len(widths) + 1)]


def test_names_and_errors_are_text(page, clinic):
    unfold(page)
    text = page.inner_text("main")
    assert clinic.column in text
    assert "<img src=x onerror=alert(x)> a|b $" in text
    assert "We assume **nothing** <b>bold</b>." in text
    assert page.locator("script").count() == 1


def test_numbers_sort_by_value_with_mouse_and_keyboard(page):
    table = leaderboard(page)
    table.get_by_role("button", name="ROC AUC").click()
    scores = [float(text.split()[0]) for text in column(table, 4)]
    assert scores == sorted(scores)
    assert scores[0] < scores[-1]

    table.get_by_role("button", name="Rank").focus()
    page.keyboard.press("Enter")
    assert column(table, 1) == [str(rank) for rank in range(1, 14)]
    page.keyboard.press("Space")
    assert column(table, 1) == [str(rank) for rank in range(13, 0, -1)]
    assert table.locator("th[aria-sort=descending]").all_inner_texts() == ["Rank"]


def test_text_sorts_and_rows_filter(page):
    table = leaderboard(page)
    table.get_by_role("button", name="Learner").click()
    assert column(table, 2) == ["baseline", *["logistic"] * 4, *["naive_bayes"] * 4, *["svm"] * 4]
    table.get_by_role("searchbox").press_sequentially("SVM chi2")
    assert column(table, 2) == ["svm"] * 3
    assert table.get_by_role("status").inner_text().startswith("3 of 13 rows")
    table.get_by_role("searchbox").fill("")
    assert len(column(table, 2)) == 13


def test_a_phone_does_not_scroll_the_page_sideways(page):
    page.set_viewport_size({"width": 360, "height": 740})
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_shows_the_folded_parts_and_clips_no_table(page):
    folded = page.locator("details table").first
    assert not folded.is_visible()
    page.set_viewport_size({"width": 673, "height": 900})  # A4 between the margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert folded.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 673
