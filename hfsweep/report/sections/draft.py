"""A methods text for an author to adapt. It says only what this run did with one data set."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

from hfsweep.learners import LEARNERS
from hfsweep.report.document import Block, Paragraph
from hfsweep.report.names import learner_name, selector_name
from hfsweep.report.protocols import LEAKS
from hfsweep.report.sections.card import left_out_text
from hfsweep.report.view import DataSet, RunView
from hfsweep.report.wording import capital, counted, listed, metric_name, percent
from hfsweep.validation import stored_splitter

MOST_NAMES = 30
IN_PROSE = {
    "splines": "ridge logistic regression with restricted cubic splines",
    "mlp": "a multilayer perceptron",
    **{name: f"a {learner_name(name)}" for name in ("svm", "decision_tree", "random_forest")},
}
SCALING = {"standard": "standardised", "minmax": "scaled to the range 0 to 1", "none": "not scaled"}
BALANCING = {
    "weights": "weighting (oversampling, for a learner that takes no weights)",
    "oversample": "random oversampling",
    "smote": "SMOTE",
}
# The libraries that are needed by what does not bear their name.
NEEDED_BY = {
    "jax": ("cnn1d",),
    "imbalanced-learn": ("oversample", "smote", "imblearn"),
    "scikit-survival": ("sksurv",),
}
ASSESSMENTS = {
    "calibration": "Calibration was assessed by observed ÷ expected events and by the calibration slope and "
    "intercept, with robust 95% intervals.",
    "decision": "Clinical usefulness was assessed by net benefit in a decision curve.",
    "subgroups": "Performance was also estimated within subgroups.",
    "risk-curves": "Observed risk over time was drawn for groups of held-out predicted risk.",
    "sites": "Performance was compared between the held-out sites or periods.",
    "importance": "The importance of each predictor was measured by shuffling it among the held-out rows.",
    "sample-size": "The sample size was compared, after the analysis, with Riley’s criteria.",
}


def methods_draft(view: RunView, dataset: DataSet, present: Collection[str]) -> list[Block]:
    """`present` names the sections and figures that the report has, without the data set's anchor."""
    study = _Study(view, dataset, present)
    parts = (study.data(), study.models(), study.validation(), study.assessment())
    return [Paragraph(" ".join(sentences)) for sentences in parts]


class _Study:
    def __init__(self, view: RunView, dataset: DataSet, present: Collection[str]) -> None:
        self.view, self.dataset, self.card, self.present = view, dataset, dataset.card, present
        self.board, self.follow_up = dataset.boards[0], dataset.card.get("follow_up")
        cells = dataset.part_of(view.outcomes)
        self.cells = cells[cells["in_sweep"] & (cells["learner"] != "baseline")]
        self.candidates = self.cells.drop_duplicates("candidate_id")
        self.fitted = self.candidates[self.candidates["learner"] != "score"]
        self.protocols: list[dict[str, Any]] = [*map(json.loads, self.fitted["protocol"].unique())]
        # A learner with nothing to search is not tuned, whatever its protocol says.
        done = self.cells[self.cells["status"] == "ok"].drop_duplicates("candidate_id")
        trials = view.run.read("trials", done["cell_id"], columns=["cell_id"])
        self.tuned = done[done["cell_id"].isin(trials["cell_id"])]
        self.splitter = stored_splitter(self.board.first["protocol"])
        self.leaks = [name for name in LEAKS if self.candidates["leaks"].str.contains(name).any()]

    def data(self) -> Iterator[str]:
        card, rows = self.card, self.card["rows"]
        patients = card.get("patients", rows)
        yield (
            f"We analysed {counted(rows, 'row')} of {self.dataset.label}"
            + (f", from {patients:,} independent patients or groups." if patients < rows else ".")
            + left_out_text(card)
        )
        outcome = self.dataset.words.outcome()
        if timed := self.follow_up:
            yield (
                f"The outcome was the event ({outcome}) by {self.dataset.words.horizon()}. "
                f"It was seen in {counted(card['positives'], 'row')}, a risk of "
                f"{percent(timed['risk'])} allowing for censoring."
            )
            if timed["competing"]:
                yield f"Competing events ({listed(timed['competing'])}) were not treated as censoring."
        else:
            positives = card["positives"]
            yield f"The outcome ({outcome}) was present in {positives:,} ({percent(positives / rows)})."
        predictors = [column for column in card["columns"] if column["role"] == "feature"]
        names = listed((self.dataset.words.column(column["name"]) for column in predictors), MOST_NAMES)
        yield f"We considered {counted(len(predictors), 'predictor')}: {names}."
        if gaps := [column["missing"] for column in predictors if column["missing"]]:
            yield f"Values were missing in {len(gaps):,} of them, in up to {counted(max(gaps), 'row')}."
            if self.protocols:
                yield (
                    f"They were filled in once, numbers by the {_either(self._prepared('impute'))} and "
                    "categories by the commonest value."
                )
        else:
            yield "No value of a predictor was missing."

    def models(self) -> Iterator[str]:
        learners, selectors = self.fitted["learner"].unique(), set(self.fitted["selector"]) - {"none"}
        if len(learners):
            yield f"We fitted {counted(len(self.fitted), 'candidate model')}, using {_learners(learners)}."
            if ways := _either(map(selector_name, sorted(selectors))):
                whose = "For some of them" if (self.fitted["selector"] == "none").any() else "For each"
                yield f"{whose}, the predictors first passed through a selector ({ways})."
            yield from self._penalties()
            yield from self._preparation()
            yield from self._tuning()
        if scores := [column["name"] for column in self.card["columns"] if column["role"] == "score"]:
            yield (
                f"Each existing score ({listed(map(self.dataset.words.column, scores))}) was tested on the "
                "same splits, after a logistic recalibration on the training rows."
            )
        if self.follow_up:
            yield from self._censoring()

    def _penalties(self) -> Iterator[str]:
        """Readers take a regression for unpenalised unless they are told."""
        for learner in ("logistic", "cox"):
            own = self.fitted[self.fitted["learner"] == learner]
            is_tuned = own["candidate_id"].isin(self.tuned["candidate_id"])
            found = set(map(partial(_is_penalised, learner), own["learner_params"], is_tuned))
            if found:
                how = "penalised" if any(found) else "unpenalised"
                yield f"{capital(learner_name(learner))} was {how}{' in some of them' * (len(found) > 1)}."

    def _prepared(self, key: str) -> list[Any]:
        return [protocol["prepare"][key] for protocol in self.protocols]

    def _settings(self, key: str) -> list[Any]:
        return [protocol[key] for protocol in self.protocols if protocol[key] not in (None, "none")]

    def _preparation(self) -> Iterator[str]:
        if "replace" in self._prepared("outliers"):
            yield "Values over 1.5 interquartile ranges beyond the quartiles were replaced by a typical one."
        if binned := dict.fromkeys(name for bins in self._prepared("bins") for name in bins):
            yield f"We cut {listed(map(self.dataset.words.column, binned))} into bins."
        scaling = _either(SCALING[scale] for scale in self._prepared("scale"))
        yield f"Numbers were {scaling}, and categories coded as indicators."
        balancing = _either(BALANCING[way] for way in self._settings("resample"))
        if balancing:
            yield f"The classes were balanced by {balancing}."
        elif any(
            word in " ".join(self.fitted["learner_params"])
            for word in ("class_weight", "pos_weight", "unbalance")
        ):
            yield "Some learners had their own setting for weighting the classes."
        else:
            yield "The classes were not rebalanced."
        if calibration := _either(self._settings("calibrate")):
            yield f"Scores were turned into risks by {calibration} calibration on inner folds."
        if thresholds := _either(map(_threshold, self._settings("threshold"))):
            yield f"Patients were called positive from {thresholds}."

    def _tuning(self) -> Iterator[str]:
        if self.tuned.empty:
            yield "Hyperparameters were not tuned."
            return
        tunings = [json.loads(text)["tuning"] for text in self.tuned["protocol"].unique()]
        trials, folds = (_either(str(tuning[key]) for tuning in tunings) for key in ("trials", "folds"))
        metrics = _either(metric_name(tuning["metric"]) for tuning in tunings)
        whose = f" of {_learners(self.tuned['learner'])}" if len(self.tuned) < len(self.fitted) else ""
        where = "the test rows" if "tune_on_test" in self.leaks else f"up to {folds} inner folds"
        yield (
            f"Hyperparameters{whose} were tuned for {metrics}, anew for each training set, by {trials} "
            f"trials on {where}. A trial could be stopped early, or approximate the model."
        )

    def _censoring(self) -> Iterator[str]:
        learners = self.fitted["learner"].unique()
        timed = [name for name in learners if name in LEARNERS and LEARNERS[name].needs_follow_up]
        if timed:
            yield f"The follow-up times themselves were modelled by {_learners(timed)}."
        if "cox" in timed and self.follow_up and self.follow_up["competing"]:
            yield "Because of the competing events, the Cox model was Fine and Gray’s."
        if classifiers := [name for name in learners if name not in timed and name in LEARNERS]:
            yield (
                f"For {_learners(classifiers)}, the target was the outcome at the horizon, and training rows "
                "were weighted, or drawn, by censoring weights from those rows alone."
            )
        yield (
            "Performance at the horizon was estimated with censoring weights. These are the inverse of a "
            "Kaplan-Meier estimate of still being followed, without covariates, and so assume that censoring "
            "is unrelated to both the outcome and the predictors."
        )

    def validation(self) -> Iterator[str]:
        seeds = self.cells["seed"].nunique()
        repeats = f", repeated with {seeds} random seeds" if seeds > 1 else ""
        yield f"For internal validation we used this design: {self.splitter.describe()}{repeats}."
        if self.leaks:
            yield "Some results have deliberate leaks, and may flatter the models."
            yield from (LEAKS[name].meaning for name in self.leaks)
        else:
            yield "Every step of preparation, selection and fitting used the training rows only."
            if self.card.get("patients", self.card["rows"]) < self.card["rows"]:
                yield "Rows that were not independent never stood on both sides of a split."
        if lacking := int((self.cells["status"] != "ok").sum()):
            yield f"Of {counted(len(self.cells), 'evaluation')}, {lacking:,} failed or did not run."
        yield (
            "The 95% intervals of performance come from a bootstrap of the patients’ held-out predictions, "
            "without refitting, widened for the variation in training by factors set in simulations."
        )
        if (winner := self.board.winner) is not None and len(self.board.models) > 1:
            yield (
                f"The candidate with the best mean {metric_name(self.board.metric)} was {winner['name']}. "
                "The optimism of this choice was estimated by repeating it in each bootstrap sample."
            )

    def assessment(self) -> Iterator[str]:
        metrics = {metric for _, metric in self.board.figures}
        if ranking := [f"the {metric_name(name)}" for name in ("roc_auc", "c_index") if name in metrics]:
            yield f"Discrimination was measured by {listed(ranking)}, within each test set."
        yield from (text for part, text in ASSESSMENTS.items() if part in self.present)
        if "external" in self.present:
            cohort = self.card["external"]
            yield (
                "The best candidate was then fitted on all rows and tested once, without updating, on an "
                f"external cohort of {counted(cohort['rows'], 'row')}.{left_out_text(cohort)}"
            )
        yield f"We used {listed(self._software(), MOST_NAMES)}."

    def _software(self) -> Iterator[str]:
        steps = self.fitted[["learner", "learner_params", "selector", "protocol"]].to_numpy().ravel()
        used = {"python", "scikit-learn", *re.findall(r"[a-z\d]+", " ".join({*steps}))}
        used |= {"optuna"} if len(self.tuned) else set()
        for name, version in self.view.manifest["versions"].items():
            is_used = not used.isdisjoint(NEEDED_BY.get(name, [name.removesuffix("-cpu")]))
            if name == "hfsweep" or is_used:
                yield f"{capital(name) if name in ('python', 'optuna') else name} {version}"


def _either(texts: Iterable[str]) -> str:
    return listed(dict.fromkeys(texts), last="or")


def _learners(names: Iterable[str]) -> str:
    return listed(dict.fromkeys(IN_PROSE.get(name, learner_name(name)) for name in names), MOST_NAMES)


def _is_penalised(learner: str, settings_json: str, is_tuned: bool) -> bool:
    settings = json.loads(settings_json)
    if learner == "cox":
        return bool(settings.get("alpha", is_tuned))
    return settings.get("C") != math.inf and settings.get("penalty", "l2") is not None


def _threshold(setting: float | dict[str, float]) -> str:
    if isinstance(setting, dict):
        return f"the score that gave a sensitivity of {100 * setting['sensitivity']:g}% on inner folds"
    return f"a risk of {100 * setting:g}%"
