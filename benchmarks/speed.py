"""Times hfsweep against the careful script, as whole processes in turn, and compares their predictions.

Usage: python benchmarks/speed.py [WORKLOAD ...] [--keep DIR] [--one-core]
With --keep, the script's result is stored there and not computed again while its job is the same.
"""

import argparse
import hashlib
import inspect
import json
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from sklearn.metrics import roc_auc_score
from workloads import WORKLOADS, write_sweep

import hfsweep
from hfsweep.evaluation.folds import Splits
from hfsweep.evaluation.randomness import random_state
from hfsweep.learners import LEARNERS, learner_class, search_space
from hfsweep.plan import make_plan

SCRIPT = Path(__file__).with_name("careful_script.py")


def timed(*command: object) -> dict[str, float]:
    """Wall seconds, and the peak memory of all the processes together, shared pages counted once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    while True:
        try:
            if process.wait(2):
                raise SystemExit(f"{command} failed")
            return {"seconds": time.perf_counter() - start, "gigabytes": peak / 1e9}
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))


def job_for(sweep_file: Path) -> dict[str, object]:
    """The same data, folds, search spaces, trial count and seeds, in plain types."""
    candidates = make_plan(sweep_file).candidates
    dataset, protocol = candidates[0].dataset, candidates[0].recipe.protocol
    folds = []
    for seed in sorted(candidates[0].seeds):
        sample = Splits(dataset, protocol, (), seed)
        for fold in map(sample.fold, range(len(sample.held_out))):
            state = random_state(seed, fold.number, "fit")
            folds.append(
                {"seed": seed, "number": fold.number, "train": fold.train, "test": fold.test, "state": state}
            )
    learners = [
        {
            "name": step.name,
            "estimator": LEARNERS[step.name].estimator,
            "fixed": {**LEARNERS[step.name].defaults, **step.fixed},
            "space": {name: values.written() for name, values in search_space(step).items()},
            "seeded": bool(LEARNERS[step.name].synonyms)
            or "random_state" in inspect.signature(learner_class(step.name)).parameters,
        }
        for step in (candidate.recipe.learner for candidate in candidates)
    ]
    X = dataset.features()
    X = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    return {
        "X": X,
        "y": dataset.y,
        "folds": folds,
        "learners": learners,
        "trials": protocol.tuning and protocol.tuning.trials,
    }


def run_script(sweep_file: Path, folder: Path) -> tuple[dict[str, float], pd.DataFrame]:
    job = job_for(sweep_file)
    stem = folder / hashlib.sha256(repr([sweep_file.read_text(), job["learners"]]).encode()).hexdigest()[:12]
    if not stem.with_suffix(".json").exists():
        stem.with_suffix(".pickle").write_bytes(pickle.dumps(job))
        measured = timed(SCRIPT, stem.with_suffix(".pickle"), stem.with_suffix(".parquet"))
        stem.with_suffix(".json").write_text(json.dumps(measured))
    return json.loads(stem.with_suffix(".json").read_text()), pd.read_parquet(stem.with_suffix(".parquet"))


def compare_quality(run: hfsweep.Run, theirs: pd.DataFrame, tuned: bool) -> None:
    ours = run.predictions.merge(run.results[["cell_id", "learner", "seed"]]).astype({"row": int})
    both = ours.merge(theirs, on=["learner", "seed", "fold", "row", "y_true"], suffixes=("", "_script"))
    assert len(both) == len(ours) == len(theirs)
    if not tuned:
        differences = (both.score - both.score_script).abs().groupby(both.learner)
        print(
            pd.DataFrame(
                {
                    "largest difference": differences.max(),
                    "share over 1e-6": differences.agg(lambda d: (d > 1e-6).mean()),
                }
            )
        )
        return
    auc = both.groupby(["learner", "seed", "fold"]).apply(
        lambda fold: pd.Series(
            {side: roc_auc_score(fold.y_true, fold[side]) for side in ("score", "score_script")}
        )
    )
    gain = auc.score - auc.score_script
    table = pd.DataFrame({"script AUC": auc.score_script, "difference": gain}).groupby("learner").mean()
    table["standard error"] = gain.groupby("learner").sem()
    table.loc["all"] = auc.score_script.mean(), gain.mean(), gain.groupby(["seed", "fold"]).mean().sem()
    print(table.round(4))


def measure(name: str, folder: Path, one_core: bool) -> None:
    sweep_file = write_sweep(name, folder)
    script, theirs = run_script(sweep_file, folder)
    with tempfile.TemporaryDirectory() as out:
        ours = timed("-m", "hfsweep", "run", sweep_file, "--out", out)
        run = hfsweep.load(out)
        busy = run.results.seconds.sum() / (ours["seconds"] * psutil.cpu_count())
        print(
            f"\n{name}: script {script['seconds']:.1f} s, hfsweep {ours['seconds']:.1f} s, "
            f"{script['seconds'] / ours['seconds']:.2f} times as fast; {ours['gigabytes']:.2f} GB at most; "
            f"{busy:.0%} of the cores' time was spent on cells"
        )
        spent = theirs.drop_duplicates(["learner", "seed", "fold"]).groupby("learner").seconds.sum()
        ratios = spent / run.results.groupby("learner").seconds.sum()
        print("times as fast, by learner:", ratios.round(1).to_dict())
        compare_quality(run, theirs, tuned=name.startswith("tuned"))
    if one_core:
        with tempfile.TemporaryDirectory() as out:
            everywhere = psutil.Process().cpu_affinity()
            psutil.Process().cpu_affinity(everywhere[:1])
            alone = timed("-m", "hfsweep", "run", sweep_file, "--out", out)
            psutil.Process().cpu_affinity(everywhere)
        print(f"one core: {alone['seconds']:.1f} s, {alone['seconds'] / ours['seconds']:.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--one-core", action="store_true", help="also time hfsweep confined to one core")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in arguments.workloads:
            measure(name, folder, arguments.one_core)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
