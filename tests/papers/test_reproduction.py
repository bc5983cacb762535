from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hfsweep
from hfsweep.analysis.printed import Printed
from hfsweep.analysis.reproduction import falls_short, reproduction
from hfsweep.report.claims import worded_claims

# Forty test sets of 60 patients, with 44 to 55 of them right.
SPLITS = np.repeat(np.arange(44, 56), [1, 1, 2, 4, 5, 7, 7, 5, 4, 2, 1, 1]) / 60
STEADY = np.array([0.963, 0.965, 0.967, 0.969, 0.970])


@pytest.mark.parametrize(
    ("text", "values", "kind", "is_short"),
    [
        ("83.33%", SPLITS, "typical", False),
        ("86.67%", SPLITS, "typical", False),
        ("88.33%", SPLITS, "lucky", True),
        ("91.67%", SPLITS, "lucky", True),
        ("92.00%", SPLITS, "close", True),
        ("97.60%", SPLITS, "beyond", True),
        ("73.00%", SPLITS, "close", False),
        ("60.00%", SPLITS, "exceeded", False),
        ("0.9812", STEADY, "close", True),
        ("0.9660", STEADY, "typical", False),
        ("0.9", STEADY - 0.025, "typical", False),
        ("97.6%", np.array([0.74, 0.78, 0.83]), "unchecked", False),
        ("80.0%", np.array([0.74, 0.78, 0.83]), "unchecked", False),
        ("99.9%", np.array([0.77, 0.78, 0.79]), "beyond", True),
        ("78.0%", np.array([0.78]), "unchecked", False),
        ("99.0%", np.array([0.8] * 39 + [0.99]), "lucky", True),
    ],
)
def test_each_kind_of_result(text, values, kind, is_short):
    found = reproduction(Printed.parse(text), values)
    assert found.kind == kind
    table = pd.DataFrame({"reproduced_as": [found.kind], "reached": [found.reached]})
    assert falls_short(table).item() == is_short


def test_a_low_loss_is_the_lucky_one():
    kinds = [
        reproduction(Printed.parse(text), 1 - SPLITS, sign=-1).kind for text in ("0.0833", "0.0100", "0.5")
    ]
    assert kinds == ["lucky", "beyond", "exceeded"]


@pytest.mark.parametrize("reruns", [2, 3, 5, 10, 40])
def test_an_honest_claim_is_seldom_refused_and_an_inflated_one_seldom_typical(reruns):
    draws = np.random.default_rng(reruns).binomial(61, 0.82, (500, reruns + 1)) / 61
    honest = [reproduction(Printed.parse(f"{row[0]:.2%}"), row[1:]).kind for row in draws]
    inflated = [reproduction(Printed.parse("95.08%"), row[1:]).kind for row in draws]
    assert np.isin(honest, ["beyond", "exceeded"]).mean() <= 0.05
    assert inflated.count("typical") <= 5


def test_the_tables_of_a_released_run_are_judged_by_todays_rule():
    run = hfsweep.load(Path(__file__).parents[1] / "store" / "format_1")
    assert run.claims.query("headline")["reproduced"].item() == "yes"
    claim = worded_claims(run).query("headline").iloc[0]
    assert list(claim[["printed", "seeds", "reproduced", "reproduced_as"]]) == [
        "97.6%",
        2,
        *["unchecked"] * 2,
    ]
