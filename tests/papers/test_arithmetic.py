import itertools
import tracemalloc
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from mlscorecheck.check.binary import check_1_testset_no_kfold
from sklearn import metrics

from hfsweep.analysis import arithmetic
from hfsweep.analysis.arithmetic import possible, possible_at_any_size, shared_test_set
from hfsweep.analysis.possible import Row, check_rows
from hfsweep.analysis.printed import Printed
from hfsweep.analysis.readings import USUAL, Reading
from hfsweep.outcomes.metrics import COUNT_METRICS

FOUR = ("accuracy", "precision", "recall", "f1")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
roundings = st.sampled_from([ROUND_DOWN, ROUND_HALF_UP, ROUND_HALF_EVEN])
readings = st.sampled_from(USUAL)


def matrices(most):
    counts = st.tuples(*[st.integers(0, most)] * 4)
    return counts.filter(lambda m: m[0] + m[2] and m[1] + m[3])


def by_scikit_learn(matrix, reading):
    y, predicted, weights = [1, 0, 1, 0], [1, 1, 0, 0], {"sample_weight": matrix}
    label = reading.positive if reading.average == "binary" else 1
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, predicted, pos_label=label, average=reading.average, zero_division=0, **weights
    )
    return {
        "accuracy": metrics.accuracy_score(y, predicted, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, **weights),
        "precision": precision,
        "recall": recall,
        "specificity": metrics.recall_score(y, predicted, pos_label=1 - label, **weights),
        "npv": metrics.precision_score(y, predicted, pos_label=1 - label, zero_division=0, **weights),
        "f1": f1,
        "kappa": metrics.cohen_kappa_score(y, predicted, **weights),
        "mcc": metrics.matthews_corrcoef(y, predicted, **weights),
    }


def printed(matrix, reading=USUAL[0], names=FOUR, digits=4, rounding=ROUND_HALF_UP):
    values = by_scikit_learn(matrix, reading)
    unit = Decimal(10) ** -digits
    return {name: f"{Decimal(float(values[name])).quantize(unit, rounding):f}" for name in names}


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [("90.16%", 0.9016, 1e-4), ("100%", 1, 0.01), ("0.9970", 0.997, 1e-4), ("-0.2", -0.2, 0.1), ("1", 1, 1)],
)
def test_a_figure_keeps_its_digits(text, value, unit):
    assert Printed.parse(text) == pytest.approx((value, unit))


@seeded
@given(matrices(50), readings)
def test_each_reading_gives_scikit_learns_metrics(matrix, reading):
    assert reading.metrics(np.array(matrix, float)) == pytest.approx(by_scikit_learn(matrix, reading))


@settings(seeded, max_examples=200)
@given(
    matrices(4) | matrices(300),
    readings,
    st.sets(st.sampled_from(COUNT_METRICS), min_size=1),
    st.integers(1, 5),
    roundings,
    st.booleans(),
)
def test_a_true_result_is_possible(matrix, reading, names, digits, rounding, positives_known):
    figures = printed(matrix, reading, sorted(names), digits, rounding)
    verdict, match = possible(figures, sum(matrix), matrix[0] + matrix[2] if positives_known else None)
    assert verdict == "yes"
    assert match.tp + match.fp + match.fn + match.tn == sum(matrix)


@settings(seeded, max_examples=25)
@given(matrices(4) | matrices(25_000), readings, st.integers(2, 5), roundings)
def test_a_true_result_is_never_ruled_out_when_large_or_of_unknown_size(matrix, reading, digits, rounding):
    figures = printed(matrix, reading, FOUR, digits, rounding)
    assert possible(figures, sum(matrix), stated=reading)[0] != "no"
    assert possible_at_any_size(figures) != "no"


@seeded
@given(matrices(5), readings, st.sets(st.sampled_from(COUNT_METRICS), min_size=2), st.integers(-9, 9))
def test_the_search_agrees_with_trying_every_matrix(matrix, reading, names, slip):
    rows, figures = sum(matrix), printed(matrix, reading, sorted(names), digits=2)
    figures[min(names)] = f"{float(figures[min(names)]) + slip / 100:.2f}"
    cells = [(*three, rows - sum(three)) for three in itertools.product(range(rows + 1), repeat=3)]
    counts = np.array([m for m in cells if m[3] >= 0 and 0 < m[0] + m[2] < rows], float).T
    share = (counts[0] + counts[2]) / rows

    def fits(reading):
        forms = reading.ranges(counts, counts, (share, share))
        each = [
            np.any([(figure.low <= value) & (value <= figure.high) for value, _ in forms[name]], axis=0)
            for name, figure in arithmetic.countable(figures).items()
        ]
        return np.all(each, axis=0).any()

    assert possible(figures, rows)[0] == ("yes" if any(map(fits, USUAL)) else "no")


@seeded
@given(matrices(80), st.sampled_from(FOUR), st.sampled_from([0, 1, -3, 8, -40]))
def test_agreement_with_mlscorecheck(matrix, name, slip):
    assume(min(matrix) > 0)
    figures = printed(matrix, digits=3)
    figures[name] = f"{float(figures[name]) + slip / 1000:.3f}"
    positives, negatives = matrix[0] + matrix[2], matrix[1] + matrix[3]
    scores = dict(zip(("acc", "ppv", "sens", "f1p"), map(float, figures.values()), strict=True))

    def consistent(eps):
        return not check_1_testset_no_kfold({"p": positives, "n": negatives}, scores, eps)["inconsistency"]

    verdict, match = possible(figures, sum(matrix), positives)
    # mlscorecheck knows one reading and a symmetric tolerance; ours lies between these two.
    ours = verdict == "yes" and match.reading == Reading()
    assert consistent(0.0005) <= ours <= consistent(0.001)


def test_a_figure_rounded_twice_is_possible():
    assert f"{241 / 297:.2%}" == "81.14%"
    assert possible({"accuracy": "81.15%"}, 297)[0] == "yes"
    assert possible({"accuracy": "81.16%"}, 297)[0] == "no"


def test_f1_may_come_from_the_averaged_precision_and_recall():
    figures = printed((30, 25, 2, 40), Reading(1, "macro"))
    precision, recall = float(figures["precision"]), float(figures["recall"])
    harmonic = f"{2 * precision * recall / (precision + recall):.3f}"
    assert abs(float(harmonic) - float(figures["f1"])) > 0.02
    assert possible(figures | {"f1": harmonic}, 97, 32)[0] == "yes"


@pytest.mark.parametrize("positives", [140, None])
def test_the_nearest_matrix_blames_the_one_wrong_figure(positives):
    figures = printed((121, 33, 19, 190), names=(*FOUR, "specificity"))
    verdict, match = possible(figures | {"precision": "0.7587"}, 363, positives)
    assert (verdict, match.tp, match.fp, match.fn, match.tn) == ("no", 121, 33, 19, 190)
    assert match.misses == pytest.approx({"precision": 0.7587 - 121 / 154})


def test_predictive_values_must_agree_with_sensitivity_and_specificity():
    figures = printed((121, 33, 19, 190), names=("recall", "specificity", "precision", "npv"))
    assert possible(figures, 363)[0] == "yes"
    verdict, match = possible(figures | {"npv": "0.9591"}, 363, 140)
    assert verdict == "no"
    assert match.misses == pytest.approx({"npv": 0.9591 - 190 / 209})


def test_a_large_test_set_is_decided_in_little_memory():
    figures = printed((30_123, 4_567, 8_901, 56_409), digits=5)
    tracemalloc.start()
    verdicts = [possible(figures | change, 100_000)[0] for change in ({}, {"f1": "0.91000"})]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdicts == ["yes", "no"]
    assert peak < 100e6


def test_a_search_that_is_cut_short_proves_nothing(monkeypatch):
    monkeypatch.setattr(arithmetic, "PROOF_ROUNDS", 1)
    assert possible(printed((121, 33, 19, 190)) | {"precision": "0.7587"}, 363)[0] == "unchecked"


TABLE = [(201, 40, 32, 338), (180, 22, 53, 356), (222, 91, 11, 287), (150, 13, 83, 365)]


def row(figures, **given):
    defaults = {"test_rows": None, "test_positives": None, "rerun_rows": 600, "single_split": True}
    return Row(figures, Reading(), ("Table 1",), data_rows=3000, **defaults | given)


def test_the_rows_of_a_table_give_away_their_test_set():
    wrong = printed((190, 50, 43, 328)) | {"accuracy": "0.9500"}
    *others, last = check_rows([row(figures) for figures in [*map(printed, TABLE), wrong]])
    assert {(one.verdict, one.rows, one.positives, one.size_from) for one in others} == {
        ("yes", 611, 233, "table")
    }
    assert (last.verdict, list(last.match.misses)) == ("no", ["accuracy"])


@pytest.mark.parametrize(
    "table",
    [
        [printed(matrix, digits=2) for matrix in TABLE],
        [printed(matrix) for matrix in TABLE[:2]],
        [printed((tp + 7 * at, fp, fn, tn + 31 * at)) for at, (tp, fp, fn, tn) in enumerate(TABLE)],
    ],
    ids=["few digits", "few rows", "different test sets"],
)
def test_no_test_set_is_read_into_a_table_that_shows_none(table):
    assert shared_test_set([(figures, Reading()) for figures in table], 6000) is None


F1_ABOVE_BOTH = {"precision": "0.80", "recall": "0.82", "f1": "0.88"}


@pytest.mark.parametrize(
    ("figures", "known", "verdict", "says"),
    [
        (printed(TABLE[0]), {"rerun_rows": 611}, "yes", "the reruns' size"),
        (printed(TABLE[0]), {}, "unchecked", "test size may differ"),
        (printed(TABLE[0]), {"test_rows": 600, "rerun_rows": None}, "no", "No matrix of 600 rows"),
        (printed(TABLE[0]), {"rerun_rows": None}, "unchecked", "not given"),
        (F1_ABOVE_BOTH, {}, "no", "any other size"),
        (F1_ABOVE_BOTH, {"rerun_rows": None}, "no", "any size"),
        ({"accuracy": "0.9083"}, {"single_split": False}, "yes", "fits"),
        ({"accuracy": "0.9091"}, {"single_split": False}, "unchecked", "means over the folds"),
        ({"roc_auc": "0.9"}, {"test_rows": 600}, "unchecked", "No confusion matrix"),
    ],
)
def test_a_miss_counts_only_at_a_size_that_is_known(figures, known, verdict, says):
    (finding,) = check_rows([row(figures, **known)])
    assert finding.verdict == verdict
    assert says in finding.text
