"""The estimates follow the work. `benchmarks/estimates.py` measures how close they come."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from support import toy_frame

from hfsweep.cli.overview import print_plan
from hfsweep.engine.batching import make_batches
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.plan import make_plan
from hfsweep.plan.costs import WORKER_BYTES, estimate, fold_cost


def planned(frame, **settings):
    sweep = {"datasets": [{"frame": frame, "target": "died"}], "learners": ["random_forest"], "seeds": 1}
    return make_plan(sweep | settings)


def expected(plan, seeds=1, cores=2):
    return estimate([(candidate, seeds) for candidate in plan.candidates], cores)


def test_more_cores_shorten_a_run_until_every_fold_has_one():
    plan = planned(toy_frame(2_000))
    one, five, many = (expected(plan, cores=cores) for cores in (1, 5, 500))
    assert one.seconds == pytest.approx(one.core_seconds)
    assert one.seconds > five.seconds == many.seconds
    assert one.total_bytes < five.total_bytes == many.total_bytes
    assert expected(plan, 10_000).core_seconds == pytest.approx(10 * expected(plan, 1_000).core_seconds, 0.01)


def test_a_selector_that_keeps_few_columns_makes_fitting_cheaper():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 400))).add_prefix("gene_")
    every, few = (planned(toy_frame().join(noise), selectors=[name]) for name in ("none", "chi2"))
    assert fold_cost(*few.candidates) < fold_cost(*every.candidates)


@pytest.mark.parametrize("levels", [3, 300])
def test_a_workers_arrays_are_within_a_factor_of_three(levels):
    clinics = [f"clinic {code}" for code in np.random.default_rng(0).integers(levels, size=10_000)]
    plan = planned(toy_frame(10_000).assign(clinic=clinics), learners=["logistic"], tuning={"trials": 1})
    batch = make_batches(plan.candidates, set(plan.tables["cells"].cell_id))[0]
    next(evaluate(plan.datasets[0], batch))  # For the imports.
    tracemalloc.start()
    try:
        assert next(evaluate(plan.datasets[0], batch)).error is None
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak / 3 < expected(plan).worker_bytes - WORKER_BYTES < peak * 3


def test_plan_estimates_only_what_is_left():
    plan = planned(toy_frame(), seeds=1_000)

    def printed(done):
        console = Console(file=io.StringIO(), width=200)
        print_plan(plan, set(plan.tables["cells"].cell_id[:done]), "here", console)
        return console.file.getvalue()

    whole, half = (float(printed(done).split(" core-hours")[0].rpartition("(")[2]) for done in (0, 500))
    assert half == pytest.approx(whole / 2, rel=0.15)
    assert "GB for each worker" in printed(999)
    assert "Time:" not in printed(1_000)
