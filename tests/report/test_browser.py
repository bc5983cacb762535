"""report.html in Chromium."""

import pytest
from browsers import browser, needs_chromium, quiet_page  # noqa: F401

from hfsweep.report.document import Document, Folded, Number, Paragraph, Section, Span, Table
from hfsweep.report.formats import to_files
from hfsweep.report.wording import number

pytestmark = needs_chromium


@pytest.fixture
def page(browser, clinic, tmp_path):  # noqa: F811
    """The report, alone in a folder."""
    file = tmp_path / "report.html"
    file.write_bytes(clinic.files["report.html"])
    with quiet_page(browser, file) as page:
        yield page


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
    assert scores == sorted(scores, reverse=True)
    assert scores[0] > scores[-1]

    table.get_by_role("button", name="Rank").focus()
    page.keyboard.press("Enter")
    assert column(table, 1) == [str(rank) for rank in range(1, 14)]
    page.keyboard.press("Space")
    assert column(table, 1) == [str(rank) for rank in range(13, 0, -1)]
    assert table.locator("th[aria-sort=descending]").all_inner_texts() == ["Rank"]


def test_text_sorts_and_rows_filter(page):
    table = leaderboard(page)
    table.get_by_role("button", name="Learner").click()
    names = ["logistic regression", "naive Bayes", "support vector machine"]
    assert column(table, 2) == ["baseline", *(name for name in names for _ in range(4))]
    table.get_by_role("searchbox").press_sequentially("SVM chi2")
    assert column(table, 2) == names[2:] * 3
    assert table.get_by_role("status").inner_text().startswith("3 of 13 rows")
    table.get_by_role("searchbox").fill("")
    assert len(column(table, 2)) == 13


def test_the_filter_finds_the_winner_by_either_of_its_names(page):
    table = leaderboard(page)
    winner = page.locator("#findings dd", has_text="The best of").inner_text()
    table.get_by_role("searchbox").fill(winner.partition("candidates is ")[2].partition(". ")[0].rstrip("."))
    assert "1" in column(table, 1) and len(column(table, 1)) <= 4
    for name in ("svm + chi2 (k=2)", "support vector machine with chi-squared selection of 2"):
        table.get_by_role("searchbox").fill(name)
        assert "chi-squared selection of 2" in column(table, 3)
        assert set(column(table, 2)) == {"support vector machine"}


def test_a_term_leads_to_its_meaning_from_its_first_place_only(page):
    links = page.evaluate("[...document.querySelectorAll('a[href^=\"#term-\"]')].map(link => link.hash)")
    assert len(links) == len(set(links)) > 15
    page.locator("#findings").get_by_role("link", name="ROC AUC").click()
    assert "0.5 is guessing" in page.inner_text("dt:target + dd")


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


@pytest.fixture
def made_up(browser):  # noqa: F811
    """Opens a report of the given blocks."""
    page = browser.new_page(offline=True)

    def opened(*blocks):
        page.set_content(to_files(Document("A", "B", [Section("C", blocks, "c")]))["report.html"].decode())
        return page

    yield opened
    page.close()


@pytest.mark.parametrize("width", [1280, 1920])
def test_a_desktop_shows_all_three_verdicts(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    unfold(page)
    scroll = page.locator("figure.table", has_text="Each claimed figure").locator(".scroll")
    # The longest verdict of the published audit.
    scroll.locator("td:nth-child(4)").first.evaluate("td => td.textContent = 'no, exceeded'")
    assert scroll.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_phone_shows_whether_a_claim_holds(page):
    page.set_viewport_size({"width": 360, "height": 740})
    unfold(page)
    scroll = page.locator("figure.table", has_text="Each claimed figure").locator(".scroll")
    box, heading = scroll.bounding_box(), scroll.locator("th:visible", has_text="Holds?").bounding_box()
    assert heading["x"] + heading["width"] <= box["x"] + box["width"]


def test_long_claims_push_no_column_out_of_sight(made_up):
    claims = [number(0.9), number(652.854396, ".60f"), "creatinine_phosphokinase" * 9]
    page = made_up(Table("E", [{"Model": "svm", "Claimed": claim, "Holds?": "no"} for claim in claims]))
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.locator(".scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_wide_table_is_printed_in_pieces_and_shrinks_no_page(made_up):
    headings = [f"correlation (threshold=0.{n})" for n in range(25)]
    page = made_up(Folded("D", [Table("E", [{"Column": "age", **dict.fromkeys(headings, number(1))}])]))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.set_viewport_size({"width": 673, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 673
    assert page.locator("th.n:visible").all_inner_texts() == headings
    assert page.locator("td:visible", has_text="age").count() == page.locator("table:visible").count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("table").count() == 1


def test_a_phone_keeps_the_names_of_rows_and_the_papers_in_sight(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.locator("nav").get_by_role("link", name="bold2030").is_visible()
    unfold(page)
    for caption, name in (("Leaderboard of", "baseline"), ("Each claimed figure", "Abstract")):
        scroll = page.locator("figure.table", has_text=caption).locator(".scroll")
        assert scroll.evaluate("box => (box.scrollLeft = 9999, box.scrollLeft)") > 100
        box = scroll.locator("td", has_text=name).first.bounding_box()
        assert box["x"] >= 0
        assert box["x"] + box["width"] < 200


@pytest.mark.parametrize(
    ("typed", "ranks"),
    [
        ("svm 0.10", [2]),
        ("svm 0.1", [2]),
        ("svm + correlation (threshold=0.15)", [3]),
        ("svm (C=1, gamma=2) + chi2 (k=1)", [4]),
        ("svm 80", [1]),
        ("svm 71.2", [2, 3]),
        ("-0.5", [5, 6, 7, 8, 9]),
        ("a[", []),
    ],
)
def test_the_filter_reads_numbers_and_whole_names(made_up, typed, ranks):
    entries = [
        ("svm", "none", "80.1%"),
        ("svm", "correlation (threshold=0.1)", "71.25%"),
        ("svm", "correlation (threshold=0.15)", "71.28%"),
        ("svm (C=1, gamma=2)", "chi2 (k=1)", "60%"),
        *[("svm (C=1, gamma=2)", "chi2 (k=10)", "−0.50")] * 5,
    ]
    rows = [dict(zip("ABCD", (str(n), *entry), strict=True)) for n, entry in enumerate(entries, 1)]
    page = made_up(Table("E", rows))
    page.get_by_role("searchbox").fill(typed)
    assert column(page, 1) == [str(rank) for rank in ranks]


def test_the_first_click_shows_the_best(made_up):
    values = [n * 37 % 100 for n in range(100)]
    cells = [Number(str(value), value) for value in values]
    page = made_up(Table("E", [{"Recall": cell, "Brier score": cell} for cell in cells]))
    for position, (heading, best) in enumerate([("Recall", "99"), ("Brier score", "0")], 1):
        assert page.locator(".scroll").evaluate("box => (box.scrollTop = 900, box.scrollTop)") == 900
        page.get_by_role("button", name=heading).dispatch_event("click")
        assert column(page, position)[0] == best
        assert page.locator(".scroll").evaluate("box => box.scrollTop") == 0


def test_a_link_opens_the_folded_part_that_it_names(made_up):
    page = made_up(
        Paragraph(Span("See", link="deep")), Folded("D", [Folded("E", [Paragraph("Found")], "deep")])
    )
    assert not page.get_by_text("Found").is_visible()
    page.get_by_role("link", name="See").click()
    assert page.get_by_text("Found").is_visible()
