"""explanations.parquet: for each headline figure that reruns do not typically reach, each usual mistake.

    claim_id, mistake, claimed
    mean, reached (the share of reruns that reach the claim), seeds, test_rows, prevalence: with the mistake
    finding: fits, or the first that speaks against it of too_low, size, prevalence, too_high, not_needed and
        table; or why it was not judged: too_costly, failed or missing
    against, against_mean: the claim_id of the figure that the mistake misses most, and what it gives there
    compared: how many other figures of the table it was held against
    luck: the chance of so good a figure without a further mistake; needed: whether one is needed at all
    fitted_as: the claim's first cell, whose id changes with the settings, the data and the code

docs/mistakes.md gives the rule, and how often it is right.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr

from hfsweep.analysis.picking import at_best_threshold, figures, merits
from hfsweep.analysis.predictions import HeldOut, held_out, succeeded
from hfsweep.analysis.printed import Printed
from hfsweep.analysis.ranking import direction
from hfsweep.analysis.readings import Reading
from hfsweep.analysis.reproduction import SLACK, falls_short
from hfsweep.arrays import Array
from hfsweep.digest import digest
from hfsweep.outcomes import METRICS
from hfsweep.plan.mistakes import FEWEST_SEEDS, ROW_SEEDS, Trial
from hfsweep.spec.protocol import PICKS, SEEDS_TRIED
from hfsweep.store.folder import Damaged
from hfsweep.store.tables import StoredRun

Record = dict[str, Any]
Claim = Any  # a row of claims.parquet

COLUMNS = {
    **dict.fromkeys(["claim_id", "mistake"], "str"),
    **dict.fromkeys(["mean", "reached", "claimed", "prevalence", "against_mean", "luck"], "float64"),
    **dict.fromkeys(["finding", "against", "fitted_as"], "str"),
    **{"seeds": "int64", "compared": "int64", "test_rows": "Int64", "needed": "bool"},
}
FILE = "explanations.parquet"
RARE = 0.025
"""A figure needs no mistake if luck alone gives it this often."""
REACHES, LIKELIER = 0.05, 2
"""A mistake reaches a figure if it gives it this often, and this many times as often as luck does."""
SIZE_DOUBT, OUR_SIZE_DOUBT = 0.05, 0.1
"""Papers drop rows without saying so. Up to the second, what our reruns miss anyway is not the mistake's."""


def explanations(run: StoredRun, claims: pd.DataFrame) -> pd.DataFrame:
    if run.is_published and FILE in run.manifest.get("files", ()):
        return run.stored("explanations")
    records = Inquiry(run, claims).records if len(claims) and not run.is_published else []
    table = pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)
    if (table["finding"] == "missing").any() and not run.manifest["fresh"]:
        # Where the parts were lost, the file is the only copy.
        with suppress(Damaged, FileNotFoundError):
            key = ["claim_id", "mistake", "claimed", "fitted_as"]
            found, kept = table.set_index(key), run.folder.read_table(FILE).to_pandas().set_index(key)
            kept = kept[kept.index.isin(found.index[found["finding"] == "missing"])]
            table = pd.concat([found.drop(kept.index), kept]).loc[found.index].reset_index()
    return table[list(COLUMNS)].astype(COLUMNS)


class Spread(NamedTuple):
    """Of a figure over reruns."""

    mean: float
    deviation: float
    seeds: int

    @classmethod
    def of(cls, values: Array) -> "Spread":
        values = values[~np.isnan(values)]
        if len(values) < 2:
            return cls(math.nan, math.nan, len(values))
        return cls(float(values.mean()), max(float(values.std(ddof=1)), 1e-9), len(values))

    @property
    def of_one_more(self) -> float:
        return self.deviation * math.sqrt(1 + 1 / max(self.seeds, 1))

    def miss(self, printed: Printed, among: int = 1) -> float:
        """Beyond ±1 if the figure is outside the range that holds for 95% of tables of `among` figures."""
        # Student's t on top of the slack would let nearly anything pass where the reruns are few.
        reach = ndtri(1 - 0.025 / among) * self.of_one_more
        return float((self.mean - printed.value) / (reach + max(SLACK, printed.unit)))


class Inquiry:
    """What the stored cells say so far. `wanted` are the trials that they lack."""

    def __init__(self, run: StoredRun, claims: pd.DataFrame) -> None:
        self.run, self.wanted, self.records = run, dict[str, Trial](), list[Record]()
        self._read: dict[tuple[str, ...], dict[str, list[HeldOut]]] = {}
        self.failed = set(run.computed["cell_id"][run.computed["status"].isin(["failed", "timeout"])])
        self.finished = succeeded(run.computed).set_index("cell_id")["score_kind"]
        tested = claims[(claims["split"] == "test") & claims["metric"].isin(METRICS)]
        short = tested[tested["headline"] & falls_short(tested) & (tested["seeds"] >= FEWEST_SEEDS)]
        experiments = {(p["name"], e["name"]): e for p in run.manifest["papers"] for e in p["experiments"]}
        for claim in short.itertuples():
            experiment = experiments[claim.paper, claim.experiment]
            table = tested.merge(short.loc[[claim.Index], ["paper", "experiment", "source", "dataset"]])
            is_alike = (table["metric"] == claim.metric) | (table["claim_index"] == claim.claim_index)
            others = table[is_alike & (table["claim_id"] != claim.claim_id)]
            case = _Case(self, claim, list(others.itertuples()), experiment["seeds"])
            for trial in experiment.get("trials", ()):
                if trial["claim_index"] == claim.claim_index and (
                    trial["mistake"] != "best_model" or len(case.rivals) > 1
                ):
                    self.records.append(case.record(trial))

    @cached_property
    def first_cells(self) -> pd.DataFrame:
        return (
            self.run.cells.sort_values("seed")
            .drop_duplicates("candidate_id")
            .set_index("candidate_id", drop=False)
        )

    def stored(self, cells: pd.DataFrame) -> dict[str, list[HeldOut]]:
        """Read once, since several figures may be about one model."""
        if (key := (*cells["candidate_id"], *cells["cell_id"])) not in self._read:
            self._read[key] = held_out(self.run.read("predictions", cells["cell_id"]), cells)
        return self._read[key]

    def tried(self, trial: Record, candidate_id: str, seeds: Sequence[int]) -> list[HeldOut] | None:
        """Its reruns with the mistake, but for those that failed. None while some are missing."""
        first, what = self.first_cells.loc[candidate_id], (trial["mistake"], trial["metric"])
        ids = {digest("mistake", first["cell_id"], what, seed): seed for seed in seeds}
        lacking = {
            key: Trial(key, candidate_id, *what, seed)
            for key, seed in ids.items()
            if key not in self.finished
        }
        self.wanted |= lacking
        if lacking.keys() - self.failed:
            return None
        done = [(key, seed, self.finished[key]) for key, seed in ids.items() if key not in lacking]
        cells = pd.DataFrame(done, columns=["cell_id", "seed", "score_kind"])
        described = {name: first[name] for name in ("candidate_id", "protocol", "learner")}
        return self.stored(cells.assign(**described)).get(candidate_id, [])


@dataclass
class _Case:
    """A headline figure. The `others` are the rest of its row, and its metric in the table's other rows."""

    inquiry: Inquiry
    claim: Claim
    others: list[Claim]
    seeds: list[int]

    @cached_property
    def rivals(self) -> dict[str, list[HeldOut]]:
        """The experiment's candidates on this data set, as published."""
        claim, uses, results = self.claim, self.inquiry.run.experiments, succeeded(self.inquiry.run.results)
        uses = uses[
            (uses["paper"] == claim.paper) & (uses["experiment"] == claim.experiment) & (uses["step"] == 0)
        ]
        is_own = results["candidate_id"].isin(uses["candidate_id"]) & results["seed"].isin(self.seeds)
        return self.inquiry.stored(results[is_own & (results["dataset"] == claim.dataset)])

    @cached_property
    def published(self) -> list[HeldOut]:
        return self.rivals[self.claim.candidate_id]

    @cached_property
    def bar(self) -> float:
        """The least merit that prints as the claim."""
        printed = Printed.parse(self.claim.printed)
        return printed.low if direction(self.claim.metric) > 0 else -printed.high

    def merits(self, cells: Sequence[HeldOut]) -> Array:
        return merits(cells, self.claim.metric, _reading(self.claim))

    def lead(self, cells: Sequence[HeldOut]) -> Spread:
        """Of the reruns over the claim, on a scale that stretches towards the metric's limits.

        On the plain scale, a curve would make 99.9% likely by what it puts above 100%.
        """
        sign, (low, high) = direction(self.claim.metric), METRICS[self.claim.metric].limits
        values = np.append(sign * self.bar, _figures(cells, self.claim)).clip(low, high)
        even = np.sqrt(values) if math.isinf(high) else np.arcsin(np.sqrt((values - low) / (high - low)))
        return Spread.of(sign * (even[1:] - even[0]))

    @cached_property
    def luck(self) -> float:
        lead = self.lead(self.published)
        return float(stdtr(lead.seeds - 1, lead.mean / lead.of_one_more))

    @property
    def needs_a_mistake(self) -> bool:
        return self.luck < RARE and abs(self.claim.claimed - self.claim.rerun) > SLACK

    def record(self, trial: Record) -> Record:
        claim = self.claim
        return {
            **{"claim_id": claim.claim_id, "mistake": trial["mistake"], "claimed": claim.claimed},
            **{"seeds": 0, "compared": 0, "luck": self.luck, "needed": self.needs_a_mistake},
            "fitted_as": self.inquiry.first_cells["cell_id"][claim.candidate_id],
            **self._judged(trial),
        }

    def _judged(self, trial: Record) -> Record:
        mistake, claim = trial["mistake"], self.claim
        if mistake not in PICKS and not trial["seeds"]:
            return {"finding": "too_costly"}
        cells = self._cells(trial, claim.candidate_id)
        if cells is None or self.lead(cells).seeds < FEWEST_SEEDS:
            return {"finding": "missing" if cells is None else "failed"}

        values = _figures(cells, claim)
        weights = self._chances_of_being_best() if mistake == "best_seed" else np.ones(len(cells))
        known = ~np.isnan(values)
        sizes = np.array([len(cell.y) for cell in cells])
        shares = np.array([cell.y.mean() for cell in cells])
        found = {
            "mean": np.average(values[known], weights=weights[known]),
            "reached": np.average(self.merits(cells)[known] >= self.bar, weights=weights[known]),
            **{"seeds": known.sum(), "test_rows": round(np.median(sizes)), "prevalence": shares.mean()},
        }
        miss = Spread.of(values)._replace(mean=found["mean"]).miss(Printed.parse(claim.printed))
        objections = {
            "too_low": not self._reaches(mistake, cells),
            "size": not self._has_size(mistake, sizes),
            "prevalence": not self._has_prevalence(shares),
            "too_high": direction(claim.metric) * miss > 1,
            "not_needed": not self.needs_a_mistake,
        }
        if objection := next((name for name, applies in objections.items() if applies), None):
            return found | {"finding": objection}
        return found | self._against_table(trial)

    def _cells(self, trial: Record, candidate_id: str) -> list[HeldOut] | None:
        mistake, is_own = trial["mistake"], candidate_id == self.claim.candidate_id
        if mistake not in PICKS:
            if not (is_own or candidate_id in trial["rows"]):
                return []
            return self.inquiry.tried(trial, candidate_id, trial["seeds"][: None if is_own else ROW_SEEDS])
        cells = self.rivals.get(candidate_id, [])
        if mistake == "best_threshold":
            return list(map(at_best_threshold, cells))
        return self._winners if mistake == "best_model" and is_own else cells

    @cached_property
    def _winners(self) -> list[HeldOut]:
        """For each seed, the best model's cell."""
        ranked = [
            pair for cells in self.rivals.values() for pair in zip(self.merits(cells), cells, strict=True)
        ]
        return [*{cell.seed: cell for _, cell in sorted(ranked, key=lambda pair: pair[0])}.values()]

    def _chances_of_being_best(self) -> Array:
        """Of each stored rerun, among so many that are drawn from them at random."""
        merit = self.merits(self.published)
        below, level = (np.searchsorted(np.sort(merit), merit, side) for side in ("left", "right"))
        chance = (level / len(merit)) ** SEEDS_TRIED - (below / len(merit)) ** SEEDS_TRIED
        return np.asarray(chance / (level - below))

    def _reaches(self, mistake: str, cells: list[HeldOut]) -> bool:
        """Also by a normal curve, since a rare figure is easily absent from a few dozen reruns."""

        def chance(reruns: list[HeldOut]) -> float:
            lead = self.lead(reruns)
            return float(max(ndtr(lead.mean / lead.deviation), np.mean(self.merits(reruns) >= self.bar)))

        if mistake == "best_seed":
            return 1 - (1 - self.luck) ** SEEDS_TRIED >= REACHES
        seeds = {cell.seed for cell in cells}
        without = chance([cell for cell in self.published if cell.seed in seeds])
        return chance(cells) >= max(REACHES, min(LIKELIER * without, 0.5))

    def _has_size(self, mistake: str, sizes: Array) -> bool:
        if self.claim.size_from not in ("paper", "table"):
            return True
        rows = self.inquiry.run.rows
        everyone = (rows["dataset"].eq(self.claim.dataset) & rows["data_id"].eq(self.claim.data_id)).sum()
        scored: list[Any] = [sizes, everyone - sizes, everyone] if mistake == "score_on_training" else [sizes]
        printed = self.claim.test_rows

        def off(sizes: Array) -> float:
            return float(max(np.min(sizes) - printed, printed - np.max(sizes), 0) / printed)

        ours = off(np.array([len(cell.y) for cell in self.published]))
        return min(map(off, scored)) <= max(1 / printed, SIZE_DOUBT) + min(ours, OUR_SIZE_DOUBT)

    def _has_prevalence(self, shares: Array) -> bool:
        claim = self.claim
        if claim.size_from not in ("paper", "table") or pd.isna(claim.test_positives):
            return True
        return abs(Spread.of(shares).miss(Printed(claim.test_positives / claim.test_rows, 0))) <= 1

    def _against_table(self, trial: Record) -> Record:
        reruns = {each: self._cells(trial, each) for each in {other.candidate_id for other in self.others}}
        if None in reruns.values():
            return {"finding": "missing"}
        spreads = [
            (other, self._of_other(trial, other, reruns[other.candidate_id] or [])) for other in self.others
        ]
        spreads = [pair for pair in spreads if pair[1].seeds >= FEWEST_SEEDS]
        misses = [abs(spread.miss(Printed.parse(other.printed), len(spreads))) for other, spread in spreads]
        if max(misses, default=0) <= 1:
            return {"finding": "fits", "compared": len(spreads)}
        other, spread = spreads[int(np.argmax(misses))]
        return {
            "finding": "table",
            "compared": len(spreads),
            "against": other.claim_id,
            "against_mean": spread.mean,
        }

    def _of_other(self, trial: Record, other: Claim, cells: list[HeldOut]) -> Spread:
        values = _figures(cells, other)
        spread = Spread.of(values)
        if trial["mistake"] != "best_seed":
            return spread
        # The other rows come from the split on which the headline did best.
        chances = dict(
            zip((cell.seed for cell in self.published), self._chances_of_being_best(), strict=True)
        )
        weights = np.array([chances.get(cell.seed, 0) for cell in cells]) * ~np.isnan(values)
        return (
            spread._replace(mean=np.average(np.nan_to_num(values), weights=weights))
            if weights.any()
            else spread
        )


def _reading(claim: Claim) -> Reading:
    return Reading(claim.positive, claim.average)


def _figures(cells: Sequence[HeldOut], claim: Claim) -> Array:
    return figures(cells, claim.metric, _reading(claim))
