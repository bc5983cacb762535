"""The committed baseline fits the nightly sweep. Whether the numbers agree is for the nightly job to say."""

from pathlib import Path

import hfsweep
from hfsweep.plan import make_plan

BASELINE = Path(__file__).parents[2] / "reports/baseline"


def test_the_baseline_has_every_cell_of_the_nightly_sweep():
    baseline = hfsweep.load(BASELINE)
    assert set(baseline.results.cell_key) == set(make_plan("nightly").tables["cells"].cell_key)
    assert set(baseline.predictions.cell_id) == set(baseline.results.cell_id)
    assert baseline.manifest["folder"] is None
