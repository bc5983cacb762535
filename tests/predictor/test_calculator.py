"""calculator.html in Chromium gives the risks of `predict`."""

import numpy as np
import pandas as pd
import pytest
from browsers import browser, needs_chromium, quiet_page  # noqa: F401
from support import run_inline, toy_frame

from hfsweep.errors import InputError
from hfsweep.predictor import predict_file

pytestmark = needs_chromium
PRESSURE, SEVERE = """</script><img src=x onerror=alert(1)> "a" 'b' &amp; 心拍""", '<b>"severe"</b>'
TRAIN = toy_frame(150).rename(columns={"pressure": PRESSURE}).replace({"pain": {"severe": SEVERE}})
TRAIN["days"] = np.random.default_rng(10).exponential(100, 150).round() + 1
COLUMNS = ["age", PRESSURE, "noise", "smoker", "pain"]
ROWS = [
    ["61,5", "140", "−0,25", "1", SEVERE],
    ["", "-9", "0", "0", "mild"],
    ["130", "60", "1e-1", "", ""],
    ["60", "130", "", "1", "(another category)"],
]
SWEEPS = [
    {"learners": ["cox"]},
    {
        "learners": ["logistic"],
        "calibrate": True,
        "prepare": {"outliers": "replace", "bins": {"age": [50, 60, 70]}},
    },
]


@pytest.fixture(scope="module", params=SWEEPS, ids=["cox", "logistic"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calculator")
    dataset = {"frame": TRAIN, "target": "died", "missing": [-9], "time": "days", "horizon": 60}
    sweep = {"datasets": [dataset], "tuning": "none", "seeds": 1, "validation": {"folds": 2}}
    run_inline(sweep | request.param, folder / "run").export(folder / "model")
    return folder


def predict(folder, rows):
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "new.csv", index=False)
    predict_file(folder / "model", folder / "new.csv", folder / "out.parquet", None, None)
    return pd.read_parquet(folder / "out.parquet")


def enter(page, row):
    page.evaluate(
        """row => {
            document.querySelectorAll("[id^=field-]").forEach((field, at) => {
                const option = field.options && [...field.options].find(each => each.text === row[at]);
                field.value = option ? option.value : row[at];
            });
            document.forms[0].dispatchEvent(new Event("input"));
        }""",
        row,
    )
    return page.get_attribute("output", "data-value")


def test_it_gives_the_risks_and_flags_of_predict(browser, folder):  # noqa: F811
    with quiet_page(browser, folder / "model" / "calculator.html") as page:
        for row, expected in zip(ROWS, predict(folder, ROWS).itertuples(), strict=True):
            assert float(enter(page, row)) == pytest.approx(expected.risk, abs=1e-12)
            assert page.inner_text("output") in (f"Risk {expected.risk:.1%}", "Risk below 0.1%")
            shown = page.inner_text("form").lower()
            for words in ("missing", "above the training", "below the training", "not seen"):
                assert shown.count(words) == expected.flags.count(words)


def test_it_withholds_what_it_cannot_read_and_fits_a_phone(browser, folder):  # noqa: F811
    with quiet_page(browser, folder / "model" / "calculator.html") as page:
        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert PRESSURE in page.inner_text("form")
        assert "For research only" in page.inner_text(".warning")
        assert page.inner_text("output") == "Enter the values"
        page.select_option("#field-3", "1")
        for text in ("sixty", "6 0", "1,234", "0x10", "1e999", "61.5.2", "21900"):
            page.get_by_label("age").first.fill(text)
            assert page.inner_text("output") == "Correct the marked values"
        with pytest.raises(InputError, match="other units"):
            predict(folder, [["21900", "", "", "", ""]])
        page.check("#same-0")
        assert page.inner_text("output").startswith("Risk")
