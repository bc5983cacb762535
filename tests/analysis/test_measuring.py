"""Many cells measured at once get the figures that each gets alone."""

from unittest import mock

import numpy as np
import pytest

from hfsweep.analysis.measuring import measure
from hfsweep.analysis.predictions import HeldOut
from hfsweep.outcomes import metrics
from hfsweep.outcomes.metrics import cell_metrics, has_curves, ranked_together


def random_cell(rng, rows, folds=1, digits=9, prevalence=0.4, kind="probability"):
    y, score = (rng.random(rows) < prevalence).astype(int), rng.random(rows).round(digits)
    return HeldOut(0, kind, np.arange(rows), rng.integers(folds, size=rows), y, (score > 0.5) * 1, score)


def on_repeated_rows(cell, counts):
    """Whether the folds are large enough for average precision is decided by the cell, not the resample."""
    drawn = cell.take(np.repeat(np.arange(len(counts)), counts))
    with mock.patch.object(
        metrics, "has_curves", return_value=has_curves(ranked_together(cell.y, cell.fold))
    ):
        return cell_metrics(drawn.y, drawn.predicted, drawn.score, drawn.fold, cell.score_kind)


@pytest.mark.parametrize("resamples", [1, 120])
@pytest.mark.parametrize(
    "shapes",
    [
        pytest.param([{"rows": 200, "folds": 5}] * 3, id="folds"),
        pytest.param([{"rows": 90, "folds": 3, "digits": digits} for digits in (1, 0, -1)], id="ties"),
        pytest.param([{"rows": 40, "folds": 20}, {"rows": 150, "folds": 2}], id="tiny folds and large"),
        pytest.param([{"rows": 5, "folds": 9999}], id="no pairs"),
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
        for resample in np.flatnonzero(own.any(axis=0))[::7]:
            expected = on_repeated_rows(cell, own[:, resample].astype(int))
            found = {name: values[position, resample] for name, values in together.items()}
            assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)
