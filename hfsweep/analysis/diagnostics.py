"""A close look at one model's held-out predictions, in validation or on an external cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hfsweep.analysis import cut_offs
from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.calibration import MOST_PASSES, Calibration, calibration
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.predictions import HeldOut, Reader, complete_passes, each_candidate, succeeded
from hfsweep.analysis.subgroups import is_followed, subgroup_results
from hfsweep.outcomes.metrics import COUNTS, confusion, folds_of

# Further seeds reuse the same patients, and no longer move a curve.
DRAWN_SEEDS = 100
# Further seeds' folds are looked at until there are this many.
ENOUGH_FOLDS = 15


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """`rows` are those of the data set or cohort, with `row`, `y`, `group` and the subgroups."""

    cells: Sequence[HeldOut]
    rows: pd.DataFrame
    fixed_model: bool = False

    @cached_property
    def passes(self) -> list[HeldOut]:
        """The predictions with each patient once."""
        return complete_passes(self.cells)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.rows)

    @property
    def has_risks(self) -> bool:
        """Margins have no calibration, net benefit or cut-offs."""
        return all(cell.score_kind == "probability" for cell in self.cells) and len(self.passes[0].y) > 0

    @property
    def horizon(self) -> float | None:
        return float(follow_up.horizon) if (follow_up := self.cells[0].follow_up) else None

    @cached_property
    def confusion(self) -> dict[str, float]:
        """tp, fp, fn and tn of one seed's test rows, as means over the seeds."""
        counts = np.mean([confusion(cell.y, cell.predicted, cell.weights) for cell in self.cells], axis=0)
        return dict(zip(COUNTS, map(float, counts), strict=True))

    @property
    def prevalence(self) -> float:
        return (self.confusion["tp"] + self.confusion["fn"]) / sum(self.confusion.values())

    @cached_property
    def calibration(self) -> Calibration:
        return calibration(self.passes, self.bootstrap)

    @cached_property
    def by_fold(self) -> list[Calibration]:
        """Of the folds that are large enough to show. Seeds that test the same folds count once."""
        alike: dict[bytes, list[HeldOut]] = {}
        for cell in self.passes[:MOST_PASSES]:
            if len(alike) < ENOUGH_FOLDS:
                for rows in folds_of(cell.fold):
                    if len(np.unique(self.bootstrap.group_of[cell.row[rows]])) >= FEWEST_PATIENTS:
                        alike.setdefault(np.sort(cell.row[rows]).tobytes(), []).append(cell.part(rows))
        folds = [cells for cells in alike.values() if is_followed(cells[0])]
        return [calibration(cells, self.bootstrap) for cells in folds] if len(folds) > 1 else []

    @cached_property
    def useful_cut_offs(self) -> tuple[list[float], float | None]:
        return cut_offs.useful(self.passes[:MOST_PASSES], self.bootstrap) if self.has_risks else ([], None)

    def at(self, risks: Sequence[float]) -> pd.DataFrame:
        return cut_offs.at_cut_offs(risks, self.passes, self.bootstrap, self.fixed_model)

    def subgroups(self, cut_off: float | None = None) -> pd.DataFrame:
        """At the model's own cut-off, or at this one."""
        passes = self.passes if cut_off is None else cut_offs.called_from(cut_off, self.passes)
        return subgroup_results(passes, self.rows, self.fixed_model)


def diagnose(results: pd.DataFrame, read: Reader, rows: pd.DataFrame) -> dict[str, Diagnostics]:
    """By candidate, for some candidates' results on one data set, and its rows."""
    drawn = succeeded(results).sort_values("seed").groupby("candidate_id").head(DRAWN_SEEDS)
    return {candidate: Diagnostics(cells, rows) for candidate, cells in each_candidate(drawn, read)}
