"""Many cells measured at once get the figures that each gets alone."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from hfsweep.analysis.measuring import measure
from hfsweep.analysis.predictions import HeldOut
from hfsweep.evaluation.metrics import cell_metrics


def random_cell(rng, rows, folds=1, digits=9, prevalence=0.4, kind="probability"):
    y, score = (rng.random(rows) < prevalence).astype(int), rng.random(rows).round(digits)
    return HeldOut(0, kind, np.arange(rows), rng.integers(folds, size=rows), y, (score > 0.5) * 1, score)


@pytest.mark.parametrize("resamples", [1, 120])
@pytest.mark.parametrize(
    "shapes",
    [
        pytest.param([{"rows": 200, "folds": 5}] * 3, id="folds"),
        pytest.param([{"rows": 90, "folds": 3, "digits": digits} for digits in (1, 0, -1)], id="ties"),
        pytest.param([{"rows": 40, "folds": 20}, {"rows": 150, "folds": 2}], id="pooled and not"),
        pytest.param([{"rows": 1}, *({"rows": 9, "prevalence": p} for p in (0, 1, 0.5))], id="one class"),
        pytest.param([{"rows": 2500}, {"rows": 30}, {"rows": 3000, "folds": 4}], id="several batches"),
        pytest.param([{"rows": 50, "kind": "margin"}], id="margins"),
    ],
)
def test_every_metric_equals_that_of_the_cell_alone(shapes, resamples):
    rng = np.random.default_rng(0)
    cells = [random_cell(rng, **shape) for shape in shapes]
    # Light weights leave some folds, and some cells, without a class.
    weights = [
        rng.poisson(np.geomspace(1, 0.01, resamples), (len(cell.y), resamples)) * 1.0 for cell in cells
    ]
    together = measure(cells, np.concatenate(weights))
    for position, (cell, own) in enumerate(zip(cells, weights, strict=True)):
        alone = cell_metrics(cell.y, cell.predicted, cell.score, cell.fold, cell.score_kind, own.T)
        assert list(together) == list(alone)
        for name, values in alone.items():
            np.testing.assert_allclose(together[name][position], values, rtol=0, atol=1e-12, err_msg=name)


def test_weighted_areas_equal_scikit_learns():
    rng = np.random.default_rng(0)
    cell, weights = random_cell(rng, 80, digits=1), rng.poisson(size=80) * 1.0
    found = measure([cell], weights[:, None], ["roc_auc"])
    for name, score in (("roc_auc", roc_auc_score), ("average_precision", average_precision_score)):
        assert found[name].item() == pytest.approx(score(cell.y, cell.score, sample_weight=weights))
