import pickle

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import cli, run_inline, toy_frame

import hfsweep
from hfsweep.errors import InputError
from hfsweep.predictor import predict_file

TRAIN, NEW = toy_frame(150), toy_frame(40, seed=1)


def run_on(folder, frame=TRAIN, keys=None, **sweep):
    frame.to_csv(folder / "train.csv", index=False)
    dataset = {"path": str(folder / "train.csv"), "target": "died"} | (keys or {})
    return run_inline(
        {"datasets": [dataset], "learners": ["logistic"], "tuning": "none", "seeds": 1} | sweep,
        folder / "run",
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    finished = run_on(
        tmp_path_factory.mktemp("run"), keys={"missing": [-9]}, learners=["baseline", "logistic"]
    )
    return hfsweep.load(finished.location)


def predict(run, folder, frame=NEW, out="out.parquet", candidate=None):
    frame.to_csv(folder / "new.csv", index=False)
    said = "\n".join(predict_file(run, folder / "new.csv", folder / out, candidate, None))
    return pd.read_parquet(folder / out) if out.endswith("parquet") else None, said


def plain_scikit_learn(new):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    prepare = make_column_transformer((numbers, ["age", "pressure", "noise", "smoker"]), (words, ["pain"]))
    return make_pipeline(prepare, LogisticRegression()).fit(TRAIN, TRAIN.died).predict_proba(new)[:, 1]


def test_refit_is_the_plain_pipeline_and_takes_a_raw_frame(run):
    raw = NEW.assign(
        pressure=NEW.pressure.fillna(-9),
        smoker=np.where(NEW.smoker, "Yes", "no "),
        pain=NEW.pain.str.upper(),
        noise=NEW.noise.astype(str).str.replace(".", ","),
        remarks=[{"any": "thing"}] * len(NEW),
    ).iloc[:, ::-1]
    model = pickle.loads(pickle.dumps(run.refit()))
    assert model.predict_proba(raw)[:, 1] == pytest.approx(plain_scikit_learn(NEW), abs=1e-6)
    assert model.predict_proba(NEW[3:4])[:, 1] == pytest.approx(plain_scikit_learn(NEW[3:4]), abs=1e-6)
    assert (clone(model).fit(TRAIN, TRAIN.died).predict(NEW) == model.predict(raw)).all()


def test_predict_prints_the_cut_off_that_it_used(tmp_path):
    scored, said = predict(run_on(tmp_path, threshold={"sensitivity": 0.9}), tmp_path)
    cut_off = float(said.partition("`risk` of ")[2].split()[0])
    assert ((scored.risk >= cut_off) == scored.predicted).all()
    assert (scored.risk[scored.predicted == 1] < 0.5).any()


def test_new_rows_in_other_units_or_codes_stop_predict(tmp_path):
    run, other = run_on(tmp_path), NEW.assign(pressure=NEW.pressure / 7.5, pain=NEW.pain.str[0])
    other.to_csv(tmp_path / "other.csv", index=False)
    arguments = run, tmp_path / "other.csv", tmp_path / "out.csv", None, None
    with pytest.raises(hfsweep.InputError, match=r"'pressure' is typically about 1/[78] of .* 'pain' has"):
        predict_file(*arguments)
    assert not (tmp_path / "out.csv").exists()
    predict_file(*arguments, same_units=["pressure", "pain"])
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(NEW)


def test_one_extreme_patient_is_scored_and_one_in_other_units_is_not(tmp_path):
    model = run_on(tmp_path).refit()
    assert len(model.predict(NEW[:1].assign(age=110, pressure=290))) == 1
    with pytest.raises(hfsweep.InputError, match="'age' is typically about 1/"):
        model.predict(NEW[:1].assign(age=0.6))
    assert len(model.set_params(read__same_units=["age"]).predict(NEW[:1].assign(age=0.6))) == 1


def test_a_category_called_none_survives_pandas(tmp_path):
    frame = TRAIN.assign(pain=TRAIN.pain.fillna("mild").replace("absent", "None"))
    model = run_on(tmp_path, frame).refit()
    assert (model.predict_proba(pd.read_csv(tmp_path / "train.csv")) == model.predict_proba(frame)).all()
    model = run_on(tmp_path, TRAIN.replace("absent", "None")).refit()
    with pytest.warns(UserWarning, match="keep_default_na"):
        model.predict(pd.read_csv(tmp_path / "train.csv"))


def test_thousands_points_that_pandas_misread_are_pointed_out(tmp_path):
    frame = TRAIN.assign(age=[f"{age:.0f}.000" for age in TRAIN.age]).drop(columns=["pressure", "noise"])
    model = run_on(tmp_path, frame, keys={"decimal": ","}).refit()
    assert (model.predict(frame) == model.predict(TRAIN.assign(age=TRAIN.age.round() * 1000))).all()
    with pytest.raises(hfsweep.InputError, match="dtype=str"):
        model.predict(pd.read_csv(tmp_path / "train.csv"))


def test_predictions_and_flags(run, tmp_path):
    new = TRAIN.dropna()[:4].assign(age=[5, 150, 60, 60], pain=["mild", "mild", "burning", None])
    written, shown = predict(run, tmp_path, new.drop(columns="died"))
    assert written.risk.tolist() == pytest.approx(plain_scikit_learn(new), abs=1e-6)
    assert (written.predicted == (written.risk > 0.5)).all()
    assert written["flags"].tolist() == [
        "age is below the training range",
        "age is above the training range",
        "pain has a category not seen in training",
        "pain is missing",
    ]
    assert shown.count("not a medical device") == 1


@pytest.mark.parametrize(
    ("sweep", "column"),
    [
        ({"learners": ["svm"]}, "score"),
        ({"resample": "smote"}, "score"),
        ({"resample": "weights"}, "score"),
        ({"learners": [{"logistic": {"class_weight": "balanced"}}]}, "score"),
        ({"resample": "smote", "calibrate": "sigmoid"}, "risk"),
        ({"learners": ["svm"], "calibrate": "sigmoid"}, "risk"),
    ],
)
def test_only_an_undistorted_probability_is_a_risk(tmp_path, sweep, column):
    assert list(predict(run_on(tmp_path, **sweep), tmp_path)[0]) == ["row", column, "predicted", "flags"]


def test_identifiers_stay_text(run, tmp_path):
    ids = ["007", "=1+1", "+49", "-3", "@home", "1E5", "12345678901234567", "Zoë", "12"]
    new = NEW[: len(ids)].assign(patient_id=ids)
    assert predict(run, tmp_path, new)[0].patient_id.tolist() == ids
    predict(run, tmp_path, new, "out.csv")
    assert (
        pd.read_csv(tmp_path / "out.csv", dtype=str).patient_id.tolist()
        == [f"'{text}" for text in ids[:-2]] + ids[-2:]
    )
    predict(run, tmp_path, new, "out.xlsx")
    cells = load_workbook(tmp_path / "out.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ids]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (NEW.rename(columns={"age": "ages"}), {}, "needs: 'age'. Is 'ages' meant"),
        (NEW.assign(age="old"), {}, "line 2: column 'age' has 'old'"),
        (NEW, {"out": "new.csv"}, "is an input"),
        (NEW, {"out": "out.txt"}, "ends in one of"),
        (NEW, {"candidate": "logistc"}, "Did you mean 'logistic'"),
    ],
)
def test_refusals(run, tmp_path, frame, options, message):
    with pytest.raises(InputError, match=message):
        predict(run, tmp_path, frame, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_named_candidate(run, tmp_path):
    baseline = run.results.set_index("learner").candidate_id["baseline"]
    for name in ("baseline", baseline[:6]):
        assert predict(run, tmp_path, candidate=name)[0].risk.tolist() == pytest.approx(
            [TRAIN.died.mean()] * 40
        )


def test_the_training_data_is_protected_and_must_be_unchanged(tmp_path):
    run = run_on(tmp_path)
    for out in ("train.csv", "run/predictions.parquet"):
        with pytest.raises(InputError, match="is an input or a part of the run"):
            predict(run, tmp_path, out=out)
    TRAIN.to_csv(tmp_path / "train.csv", index=False, sep=";", decimal=",")
    run.refit()
    TRAIN[1:].to_csv(tmp_path / "train.csv", index=False)
    with pytest.raises(InputError, match="has changed since the run"):
        run.refit()


def test_a_leaky_candidate_is_never_the_best(tmp_path):
    with pytest.raises(InputError, match="with a leak"):
        run_on(tmp_path, leaks=["prepare_before_split"]).refit()


def test_a_run_from_a_frame(tmp_path):
    NEW.to_csv(tmp_path / "other.csv", index=False)
    run = run_on(tmp_path, keys={"path": None, "frame": TRAIN, "external": str(tmp_path / "other.csv")})
    assert run.external.score.tolist() == pytest.approx(run.refit().predict_proba(NEW)[:, 1])
    with pytest.raises(InputError, match="data=frame"):
        hfsweep.load(run.location).refit()
    assert (hfsweep.load(run.location).refit(data=TRAIN).predict(NEW) == run.external.y_pred).all()


def test_files_without_a_header_match_by_position(tmp_path):
    frame = TRAIN[["died", *TRAIN.columns[:-1]]]
    frame.to_csv(tmp_path / "bare.csv", index=False, header=False)
    run = run_on(tmp_path, keys={"path": str(tmp_path / "bare.csv"), "target": "column1"})
    NEW.drop(columns="died").to_csv(tmp_path / "new.csv", index=False, header=False)
    predict_file(run, tmp_path / "new.csv", tmp_path / "out.csv", None, None)
    expected = pytest.approx(plain_scikit_learn(NEW), abs=1e-6)
    assert pd.read_csv(tmp_path / "out.csv").risk.tolist() == expected
    assert run.refit().predict_proba(pd.read_csv(tmp_path / "new.csv", header=None))[:, 1] == expected


def test_the_external_cohort_is_scored_once_and_again_when_it_changes(tmp_path, monkeypatch):
    keys, other = {"external": str(tmp_path / "other.csv")}, tmp_path / "other.csv"
    cohort = NEW.assign(died=["", *np.where(NEW.died, "yes", "no")[1:]])
    cohort.iloc[:, ::-1].to_csv(other, index=False, sep=";", decimal=",")
    scored = run_on(tmp_path, keys=keys).external
    assert (scored.row.tolist(), scored.y_true.tolist()) == (list(range(1, 40)), NEW.died[1:].tolist())
    assert scored.score.tolist() == pytest.approx(plain_scikit_learn(NEW[1:]), abs=1e-6)
    with monkeypatch.context() as patch:
        patch.delattr("hfsweep.evaluation.evaluate.fit_all_rows")
        again = run_on(tmp_path, keys=keys, learners=["logistic", "baseline"]).external
    assert again.score.tolist() == scored.score.tolist()
    pd.concat([NEW, toy_frame(5, seed=9)]).to_csv(other, index=False)
    changed = run_on(tmp_path, keys=keys, learners=["logistic", "baseline"])
    assert len(changed.external) == 45


@pytest.mark.parametrize(
    ("cohort", "message"),
    [
        (NEW.drop(columns="noise"), "lacks"),
        (NEW.drop(columns="died"), "lacks the outcome 'died'.*hfsweep predict"),
        (NEW.assign(died=2), "a label that"),
        (NEW.assign(died=1), "one class"),
    ],
)
def test_a_bad_cohort_is_refused_before_any_work(tmp_path, cohort, message):
    cohort.to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match=message):
        run_on(tmp_path, keys={"external": str(tmp_path / "other.csv")})
    assert not (tmp_path / "run").exists()


@pytest.fixture
def workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "new.xlsx") as writer:
        toy_frame(30, seed=2).to_excel(writer, sheet_name="2023", index=False)
        NEW.to_excel(writer, sheet_name="2024", index=False)
    return tmp_path / "new.xlsx"


def test_predict_takes_the_sheet_that_its_error_asks_for(run, workbook, tmp_path):
    with pytest.raises(InputError, match=r"several sheets.*the option --sheet"):
        predict_file(run, workbook, tmp_path / "out.csv", None, None)
    done = cli("predict", run.location, workbook, "--sheet", 2024, "--out", tmp_path / "out.csv")
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(tmp_path / "out.csv").risk.tolist() == pytest.approx(plain_scikit_learn(NEW), abs=1e-6)


def test_a_cohort_takes_the_sheet_that_its_error_asks_for(workbook, tmp_path):
    with pytest.raises(InputError, match=r"external: .*several sheets.*`external: \{path: \.\.\., sheet: "):
        run_on(tmp_path, keys={"external": str(workbook)})
    run = run_on(tmp_path, keys={"external": {"path": str(workbook), "sheet": 2024}})
    assert run.external.score.tolist() == pytest.approx(plain_scikit_learn(NEW), abs=1e-6)
    with pytest.raises(InputError, match="is an input"):
        predict(run, tmp_path, out=workbook.name)


def test_a_cohorts_own_layout_overrides_the_training_files(tmp_path):
    other = tmp_path / "other.csv"
    NEW.iloc[:, ::-1].to_csv(other, index=False, header=False, sep=";", decimal=",", encoding="utf-16")
    layout = {"header": list(NEW)[::-1], "delimiter": ";", "decimal": ",", "encoding": "utf-16"}
    keys = {"delimiter": ",", "encoding": "utf-8", "external": {"path": str(other)} | layout}
    scores = run_on(tmp_path, keys=keys).external.score
    assert scores.tolist() == pytest.approx(plain_scikit_learn(NEW), abs=1e-6)
