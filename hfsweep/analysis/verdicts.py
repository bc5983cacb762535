"""claims.parquet: a row for each figure that a paper claims, with three verdicts (yes, no or unchecked).

The claim
    claim_id, paper, experiment, claim_index (shared by the figures of a table row), source, split, fidelity,
    note, positive, average, headline (of this figure), the candidate's columns, printed (the paper's text),
    claimed (as a number), feature (of a feature score), and metric: a metric, "feature_score", or "features".
    A set of kept features has no `claimed`; its `rerun` and `leak_free` are the shares of fits that keep it.
possible: could any confusion matrix give the figure's table row?
    possible_why, test_rows, test_positives, size_from (paper, table or reruns), nearest_tp, nearest_fp,
    nearest_fn, nearest_tn, nearest_reading, nearest (that matrix's value), miss (claimed - nearest, or 0)
reproduced: do reruns of the paper's protocol give it?
    reproduced_as (typical, lucky or close for a yes; beyond or exceeded for a no; or unchecked),
    reproduced_why, rerun, rerun_low, rerun_high (the widened prediction interval), rerun_values (a list, by
    seed), reached (the share that do as well), seeds (finished), planned_seeds, prevalence (of the test rows)
holds: does it stand with every leak closed?
    holds_why, leak_free_id, leak_free, leak_free_low, leak_free_high, leak_free_seeds, leak_free_prevalence
What the model does for patients, whatever the claim's metric and class
    rerun_recall, rerun_specificity, leak_free_recall, leak_free_specificity (means over the test sets)

Each `*_why` is a sentence, or empty where the numbers say it all. `phrases` puts the verdicts into words.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.analysis.intervals import Interval, limits
from hfsweep.analysis.phrases import QUESTIONS
from hfsweep.analysis.possible import Possibility, Row, check_rows
from hfsweep.analysis.predictions import Reader
from hfsweep.analysis.printed import Printed
from hfsweep.analysis.ranking import direction
from hfsweep.analysis.readings import Reading
from hfsweep.analysis.reproduction import LUCKY, REPRODUCED, Reproduction, reproduction
from hfsweep.analysis.reruns import Reruns, gather
from hfsweep.analysis.summary import CANDIDATE
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import COUNT_METRICS, COUNTS
from hfsweep.validation import stored_splitter

Record = dict[str, Any]

FEATURES, FEATURE_SCORE = "features", "feature_score"
# A set of features is reproduced if it is no rarity among the fits, and holds if it is the rule.
RARE, USUAL = 0.05, 0.5
PREVALENCE_CHANGE = 0.02


def _typed(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


COLUMNS = {
    **_typed("str", "claim_id paper experiment source split fidelity note average"),
    **_typed("int64", "claim_index positive"),
    "headline": "bool",
    **(dict.fromkeys(CANDIDATE, "str") | {"in_sweep": "boolean"}),
    **_typed("str", "metric feature printed possible reproduced holds possible_why reproduced_why holds_why"),
    **_typed("float64", "claimed rerun rerun_low rerun_high reached leak_free leak_free_low leak_free_high"),
    **_typed("float64", "prevalence leak_free_prevalence nearest miss"),
    **_typed("int64", "seeds planned_seeds leak_free_seeds"),
    **_typed("Int64", "test_rows test_positives nearest_tp nearest_fp nearest_fn nearest_tn"),
    **_typed("str", "size_from nearest_reading leak_free_id"),
    "rerun_values": "object",
    "reproduced_as": "str",
    **_typed("float64", "rerun_recall rerun_specificity leak_free_recall leak_free_specificity"),
}


def judge(
    papers: list[Record],
    experiments: pd.DataFrame,
    results: pd.DataFrame,
    rows: pd.DataFrame,
    read_predictions: Reader,
    read_folds: Reader,
) -> pd.DataFrame:
    """The claims of the manifest's papers, in the order of their files."""
    records: list[Record] = []
    for paper in papers:
        cases = []
        for experiment in paper["experiments"]:
            own = (experiments["paper"] == paper["name"]) & (experiments["experiment"] == experiment["name"])
            uses = experiments[own & ((experiments["step"] == 0) | experiments["leak_free"])]
            reruns = gather(uses, results, rows, read_predictions, read_folds)
            cases += [_Case(experiment, claim, uses, results, reruns) for claim in experiment["claims"]]
        # The rows of one table may be spread over several experiments.
        for case, possibility in zip(cases, check_rows([case.row(rows) for case in cases]), strict=True):
            records += case.records(paper["name"], possibility)
    return pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)


class _Case:
    """One claim, with the reruns of its candidate and of that candidate's leak-free counterpart."""

    def __init__(
        self,
        experiment: Record,
        claim: Record,
        uses: pd.DataFrame,
        results: pd.DataFrame,
        reruns: dict[str, Reruns],
    ) -> None:
        self.experiment, self.claim = experiment["name"], claim
        self.reading = Reading(claim["positive"], claim["average"])
        identity = claim["candidate_id"]
        uses, cells = uses[uses["origin_id"] == identity], results[results["candidate_id"] == identity]
        self.candidate: Record = {"candidate_id": identity, "leaks": ",".join(experiment["leaks"])}
        if len(cells):
            self.candidate |= {name: cells[name].iloc[0] for name in CANDIDATE}
        self.planned = len(uses["seeds"].iloc[0])
        self.leak_free_id = next(iter(uses["candidate_id"][uses["leak_free"]]), None)
        self.rerun, self.leak_free = reruns[identity], reruns.get(self.leak_free_id or "")

    def row(self, rows: pd.DataFrame) -> Row:
        claim, data_id = self.claim, self.candidate.get("data_id", "")
        splitter = stored_splitter(self.candidate.get("protocol", "{}"))
        return Row(
            claim["figures"],
            self.reading,
            (claim["source"], claim["split"], data_id, repr(splitter)),
            claim["test_rows"],
            claim["test_positives"],
            self.rerun.size(claim["split"]),
            int((rows["data_id"] == data_id).sum()),
            single_split=splitter.is_single,
            is_weighted=self.rerun.is_weighted,
        )

    def records(self, paper: str, possibility: Possibility) -> Iterator[Record]:
        claim, leak_free = self.claim, self.leak_free
        shared = {
            **{name: claim[name] for name in ("source", "split", "fidelity", "note", "positive", "average")},
            **self.candidate,
            **dict.fromkeys(QUESTIONS, "unchecked"),
            **{f"{question}_why": "" for question in QUESTIONS},
            "reproduced_as": "unchecked",
            **{
                f"{name}_{metric}": reruns.cells[metric].mean()
                for name, reruns in (("rerun", self.rerun), ("leak_free", leak_free))
                for metric in ("recall", "specificity")
                if reruns
            },
            "paper": paper,
            "experiment": self.experiment,
            "claim_index": claim["index"],
            "seeds": len(self.rerun.cells),
            "planned_seeds": self.planned,
            "prevalence": self.rerun.prevalence,
            "leak_free_id": self.leak_free_id,
            "leak_free_seeds": len(leak_free.cells) if leak_free else 0,
            "leak_free_prevalence": leak_free.prevalence if leak_free else math.nan,
        }
        for figure in (*self._figures(possibility), *self._features(), *self._scores()):
            name = "/".join(filter(None, [figure["metric"], figure.get("feature")]))
            yield (
                shared
                | figure
                | {
                    "claim_id": f"{paper}/{self.experiment}/{claim['index']}/{name}",
                    "headline": figure["metric"] in claim["headline"],
                }
            )

    def _figures(self, possibility: Possibility) -> Iterator[Record]:
        figures, split = self.claim["figures"], self.claim["split"]
        values = self.rerun.values(figures, self.reading, split)
        intervals = (
            self.leak_free.intervals(figures, self.reading) if self.leak_free and split == "test" else {}
        )
        for metric, text in figures.items():
            printed = Printed.parse(text)
            found = reproduction(printed, values[metric], direction(metric))
            yield {
                "metric": metric,
                "printed": text,
                "claimed": printed.value,
                "reached": found.reached,
                **self._possible(metric, possibility),
                **self._reproduced(found, values[metric], limits(metric)),
                **self._holds(metric, printed.value, intervals.get(metric)),
            }

    def _features(self) -> Iterator[Record]:
        if not (features := self.claim["features"]):
            return
        shares = self.rerun.keeping(features)
        record = {"metric": FEATURES, "printed": ", ".join(features), **self._summed_up(shares)}
        if len(shares) > 1:
            share = shares.mean()
            record |= _kind("typical" if share > LUCKY else "lucky" if share >= RARE else "beyond")
        if self.leak_free and len(shares := self.leak_free.keeping(features)):
            record |= {"leak_free": shares.mean(), "holds": _verdict(shares.mean() >= USUAL)}
        yield record

    def _scores(self) -> Iterator[Record]:
        claimed = self.claim["feature_scores"] or {}
        scores = self.rerun.feature_scores() if claimed else {}
        for feature, text in claimed.items():
            printed, values = Printed.parse(text), scores.get(feature, np.empty(0))
            # Scores have no common scale, so the only slack is the last printed digit.
            reproduced = self._reproduced(reproduction(printed, values, slack=0), values)
            yield {
                "metric": FEATURE_SCORE,
                "feature": feature,
                "printed": text,
                "claimed": printed.value,
                **reproduced,
            }

    def _possible(self, metric: str, possibility: Possibility) -> Record:
        if metric not in COUNT_METRICS:
            return {"possible_why": "No confusion matrix decides this metric."}
        record: Record = {"possible": possibility.verdict, "possible_why": possibility.text}
        if match := possibility.match:
            record |= {f"nearest_{name}": getattr(match, name) for name in COUNTS} | {
                "nearest_reading": str(match.reading),
                "nearest": match.values[metric],
                "miss": match.misses.get(metric, 0.0),
                "test_rows": possibility.rows,
                "test_positives": possibility.positives,
                "size_from": possibility.size_from,
            }
        return record

    def _summed_up(self, values: Array) -> Record:
        why = ""
        if not len(values):
            why = (
                "The reruns do not record this figure." if len(self.rerun.cells) else "No rerun has finished."
            )
        elif len(values) == 1:
            why = "One rerun does not show how much reruns vary."
        elif len(values) < self.planned:
            why = f"Only {len(values)} of the {self.planned} reruns gave this figure."
        mean = values.mean() if len(values) else math.nan
        return {"rerun": mean, "rerun_values": values.tolist(), "reproduced_why": why}

    def _reproduced(
        self, found: Reproduction, values: Array, within: tuple[float, float] = (-math.inf, math.inf)
    ) -> Record:
        record = self._summed_up(values) | _kind(found.kind)
        if found.kind == "unchecked" and len(values) > 1:
            few = f"{len(values)} reruns are too few to confirm it or to rule it out."
            record["reproduced_why"] = f"{record['reproduced_why']} {few}".strip()
        low, high = np.clip([found.low, found.high], *within)
        return record | {"rerun_low": low, "rerun_high": high}

    def _holds(self, metric: str, claimed: float, interval: Interval | None) -> Record:
        if self.claim["split"] == "train":
            return {"holds_why": "A training figure says nothing about new patients."}
        if interval is None:
            return {"holds_why": "No leak-free rerun gives this figure."}
        mean, low, high = interval
        record: Record = {"leak_free": mean, "leak_free_low": low, "leak_free_high": high}
        if math.isnan(low + high):
            return record | {"holds_why": "The leak-free reruns give this figure no interval."}
        holds = claimed <= high if direction(metric) > 0 else claimed >= low
        if holds and self._moves_with_prevalence(metric):
            return record | {
                "holds_why": "Closing the leaks changes the test prevalence, and this metric with it."
            }
        return record | {"holds": _verdict(holds)}

    def _moves_with_prevalence(self, metric: str) -> bool:
        # Other leaks leave the rows as they are: any difference in prevalence is then the luck of the splits.
        if not self.leak_free or "resample_before_split" not in self.candidate["leaks"].split(","):
            return False
        is_accuracy = metric == "recall" and self.reading.average in ("weighted", "micro")
        same = abs(self.rerun.prevalence - self.leak_free.prevalence) <= PREVALENCE_CHANGE
        return (is_accuracy or metric in ("accuracy", "precision", "npv", "f1")) and not same


def _kind(kind: str) -> Record:
    return {"reproduced": REPRODUCED[kind], "reproduced_as": kind}


def _verdict(condition: bool) -> str:
    return "yes" if condition else "no"
