"""Another processor's rounding passes, and a real change fails with it or without it."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import cli, run_inline, toy_frame

import hfsweep
from hfsweep.analysis.changes import TWO_CAUSES, compare
from hfsweep.engine.worker import processor

SCRIPT = Path(__file__).parents[2] / "cluster/nightly.sh"
OLD_X86 = {"OPENBLAS_CORETYPE": "Nehalem", "XLA_FLAGS": "--xla_cpu_max_isa=SSE4_2"}
MOVED = {"Changed metrics", "Changed predictions"}


def write(folder, learner="logistic", age=0.0):
    frame = toy_frame(400)
    frame.loc[0, "age"] += age
    frame.to_csv(folder / "ward.csv", index=False)
    sweep = {"datasets": [{"path": "ward.csv", "target": "died"}], "learners": [learner], "seeds": 1}
    (folder / "ward.yaml").write_text(json.dumps(sweep | {"tuning": "none", "validation": {"folds": 2}}))
    return folder / "ward.yaml"


def computed(folder, processors, **change):
    folder.mkdir()
    run_inline(write(folder, **change), folder / "run")
    machines = [{"node": name, "platform": "linux", "processor": name, "cpus": 1} for name in processors]
    edit_manifest(folder / "run", lambda manifest: manifest.update(machines=machines))
    return folder / "run"


def edit_manifest(run, change):
    change(manifest := json.loads((run / "manifest.json").read_text()))
    (run / "manifest.json").write_text(json.dumps(manifest))


def shift(run, table, column, by):
    frame = pd.read_parquet(run / f"{table}.parquet", dtype_backend="pyarrow")
    frame.loc[0, column] += by
    frame.to_parquet(run / f"{table}.parquet", store_schema=False)


def rounded_otherwise(run):
    shift(run, "predictions", "score", 0.1)
    shift(run, "results", "roc_auc", 0.002)
    return run


def broken(old, new, **options):
    return {check.name for check in compare(*map(hfsweep.load, (old, new)), **options).checks if check.count}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return computed(tmp_path_factory.mktemp("runs") / "old", "A")


@pytest.mark.parametrize(("processors", "found"), [("A", MOVED), ("", MOVED), ("B", set()), ("AB", set())])
def test_only_another_processor_excuses_a_difference(old, tmp_path, processors, found):
    assert broken(old, rounded_otherwise(computed(tmp_path / "new", processors))) == found


def test_a_given_tolerance_holds_on_any_processor(old, tmp_path):
    new = rounded_otherwise(computed(tmp_path / "new", "B"))
    assert broken(old, new, tolerance=1e-9) == MOVED
    assert broken(old, new, tolerance=0.01) == {"Changed predictions"}
    assert broken(old, new, tolerance=0.2) == set()


@pytest.mark.parametrize("processor", "AB")
@pytest.mark.parametrize(
    ("change", "found"), [({"age": 0.1}, MOVED), ({"learner": {"logistic": {"C": 1.001}}}, {"Missing cells"})]
)
def test_a_small_change_of_data_or_settings_fails(old, tmp_path, processor, change, found):
    assert broken(old, computed(tmp_path / "new", processor, **change)) >= found


@pytest.mark.parametrize(
    "change",
    [lambda manifest: manifest.update(code="x"), lambda manifest: manifest["versions"].update(jax="99")],
)
def test_other_code_or_libraries_pass_only_if_nothing_moved(old, tmp_path, change):
    edit_manifest(new := computed(tmp_path / "new", "B"), change)
    assert broken(old, new) == set()
    shift(new, "predictions", "score", 1e-8)
    assert broken(old, new) == {"Changed predictions"}
    assert TWO_CAUSES in compare(hfsweep.load(old), hfsweep.load(new)).notes


def test_the_versions_that_come_with_another_platform_are_no_change(old, tmp_path):
    def as_on_a_mac(manifest):
        versions = {name.removesuffix("-cpu"): version for name, version in manifest["versions"].items()}
        manifest["versions"] = versions | {"python": "3.99"}

    edit_manifest(new := rounded_otherwise(computed(tmp_path / "new", "B")), as_on_a_mac)
    assert broken(old, new) == set()


@pytest.mark.parametrize(
    "shifts",
    [
        [("results", "f1", 1e-6)],
        [("predictions", "row", 1)],
        [("predictions", "score", 0.1), ("results", "roc_auc", -0.051)],
    ],
)
def test_what_no_rounding_explains_fails(old, tmp_path, shifts):
    new = computed(tmp_path / "new", "B")
    for each in shifts:
        shift(new, *each)
    assert broken(old, new) & MOVED


def test_a_machine_names_its_processor_alike_every_time():
    assert processor.__wrapped__() == processor.__wrapped__() != ""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="imitates an older x86 processor")
def test_the_job_passes_on_an_older_processor(tmp_path):
    def job(*arguments, **variables):
        folders = {"SWEEP": write(tmp_path, {"cnn1d": {"epochs": 2}}), "BASELINE": "baseline", "OUT": "new"}
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "COLUMNS": "300"}
        env = os.environ | folders | path | variables
        return subprocess.run([SCRIPT, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)

    assert job("--update").returncode == 0
    assert not (tmp_path / "baseline/parts").exists()
    elsewhere = job(**OLD_X86)
    assert elsewhere.returncode == 0
    assert "but for 1 that another processor rounded" in elsewhere.stdout
    assert cli("compare", "baseline", "new", "--tolerance", 1e-9, cwd=tmp_path).returncode == 1
