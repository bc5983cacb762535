import codecs
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import load_file, load_frame, ward
from rich.console import Console
from ruamel.yaml import YAML

from hfsweep.cli.overview import print_starter
from hfsweep.errors import InputError
from hfsweep.plan import make_plan
from hfsweep.plan.starter import write_starter


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(frame, target="died", out=None, positive=None, file="ward.csv", **settings):
    frame.to_csv(file, index=False)
    console = Console(file=io.StringIO(), width=200)
    written = write_starter(Path(file), target, out, positive, **settings)
    print_starter(written, console)
    return make_plan(written.path), console.file.getvalue()


def test_the_sweep_says_what_was_understood_and_plans_from_another_folder():
    frame = ward(100).assign(patient=np.arange(100) // 2, destination=lambda frame: frame.died * 3)
    plan, shown = init(frame, out=Path("sweeps/first.yaml"))
    (dataset,) = plan.datasets
    assert list(dataset.features()) == list(ward())[:-1]
    assert dataset.outcome_columns == ["destination"]
    assert len(set(dataset.groups())) == 50
    assert "destination" in shown
    assert "hfsweep run sweeps/first.yaml" in shown


@pytest.mark.parametrize("text", ["no: #x", "[bold]a[/red]", "1e3", '"\\', "a\x1b[31m\x7f😀", "{0}", "*a"])
def test_users_text_stays_text(text):
    frame = ward().assign(died=lambda frame: np.where(frame.died, text, "other"))
    plan, shown = init(
        frame.rename(columns={"died": text, "bmi": f"{text}2"}), text, positive=[text], file="no #1.csv"
    )
    assert (plan.name, plan.datasets[0].card["target"]) == ("no #1", text)
    assert (plan.datasets[0].y == ward().died).all()
    assert "\x1b" not in shown
    assert f"{text}2" in shown or not text.isprintable()


@pytest.mark.parametrize(("positives", "tuned"), [(2, False), (3, False), (6, True)])
def test_few_events_get_a_protocol_that_works(positives, tuned):
    plan, _ = init(ward().assign(died=(np.arange(60) < positives).astype(int)))
    assert (plan.candidates[0].recipe.protocol.tuning is not None) == tuned


def test_nothing_is_written_for_unusable_data():
    with pytest.raises(InputError, match="too small"):
        init(ward().assign(died=(np.arange(60) < 1).astype(int)))
    assert not Path("ward.yaml").exists()


def test_an_error_names_the_option_that_settles_it():
    with pytest.raises(InputError, match=r"With `init`, use --positive\.$"):
        init(ward().assign(died=lambda frame: np.where(frame.died, "dead", "alive")))


def test_the_layout_is_written_down_and_another_file_need_not_share_it():
    text = "Ward 7\n" + ward().to_csv(index=False, sep=";", decimal=",")
    Path("ward.csv").write_text(text, encoding="cp1252")
    sweep = write_starter(Path("ward.csv"), "died", None, None).path
    (keys,) = YAML(typ="safe").load(sweep)["datasets"]
    assert codecs.lookup(keys["encoding"]).name == "cp1252"
    assert (keys["header"], keys["delimiter"], keys["decimal"]) == (2, ";", ",")
    assert make_plan(sweep).datasets[0].data_id == load_frame(ward()).data_id
    new = ward(seed=1)
    for sep, encoding in [(",", "utf-8"), ("\t", "utf-16"), (";", "cp1252"), (",", "cp1252")]:
        new.to_csv("new.csv", index=False, sep=sep, encoding=encoding)
        cohort = load_file(Path("ward.csv"), **keys, external="new.csv").external
        pd.testing.assert_frame_equal(cohort.features(), load_frame(new).features())


def test_never_overwrites():
    Path("ward.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        init(ward())
    assert Path("ward.yaml").read_text() == "mine"


def test_a_file_whose_name_starts_with_a_tilde():
    plan, _ = init(ward(), file="./~ward.csv")
    assert plan.datasets[0].card["source"] == "~ward.csv"
