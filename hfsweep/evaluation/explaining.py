"""What a candidate has learned: the columns it leans on, their shapes, and whether more rows would help."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from hfsweep.arrays import Array
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.contrasts import Ranked, Tested
from hfsweep.evaluation.correlated import correlated_sets
from hfsweep.evaluation.fitting import decided_model, fit_fold, fitting
from hfsweep.evaluation.folds import Fold, Splits, inputs
from hfsweep.evaluation.preparation import Arrays
from hfsweep.evaluation.randomness import random_state
from hfsweep.evaluation.selection import describe_selection
from hfsweep.evaluation.shapes import shapes
from hfsweep.evaluation.units import FoldResult, Work, answer
from hfsweep.evaluation.variants import MOST_COLUMNS, most_telling, scores_of
from hfsweep.outcomes.metrics import has_curves, ranked_together
from hfsweep.spec.description import as_json
from hfsweep.spec.protocol import Recipe
from hfsweep.spec.step import Choices

MOST_OF_A_CLASS = 2_000
"""Held-out rows that are scored. Sampling within a class does not bias an AUC."""
MOST_SHUFFLES, SCORED_ROWS, SCORED_CELLS = 10, 100_000, 100_000_000
"""Each column is shuffled once, and again while all shuffles together stay within these."""
SHAPED = 6
PARTS = {8: 1, 4: 1, 2: 2}
"""The learning curve cuts the training rows into so many parts, and fits so many of them."""
FEWEST_OF_A_CLASS = 10


def explain(settings: Sequence[str], dataset: Dataset, work: Work) -> FoldResult:
    """`settings` are the `params` that each fold of the cell stored."""
    recipe = work.recipe
    splits = Splits(dataset, recipe.protocol, recipe.leaks, work.seed)
    with fitting(recipe):
        study = Study(splits, recipe, Arrays.of(inputs(dataset, recipe.selectors)))
        for number, stored in enumerate(settings):
            study.add(splits.fold(number), tuned_settings(recipe, stored))
        found = study.findings()
        fit = fit_fold(splits.whole, recipe)
        leading = [row["feature"] for row in found["importance"][:SHAPED] if row["mean"] > 0]
        final = _pipeline(splits.whole, recipe, fit.model)
        found["shapes"] = [*shapes(final, study.table, splits.records.patients, leading, study.random)]
    return answer(found | {"params": fit.params, "threshold": fit.model.threshold}, fit.model.score_kind)


def tuned_settings(recipe: Recipe, stored: str) -> dict[str, Any]:
    """JSON cannot hold every choice, so each is found again among those that were offered."""
    step = recipe.learner
    tuned = {name: value for name, value in json.loads(stored).items() if name not in step.fixed}
    for name, offered in step.ranges.items():
        if name in tuned and isinstance(offered, Choices):
            tuned[name] = next(each for each in offered.extremes if as_json(each) == as_json(tuned[name]))
    return tuned


def refitted(fold: Fold, recipe: Recipe, tuned: dict[str, Any]) -> Pipeline:
    seed = random_state(fold.splits.seed, fold.number, "fit")
    return _pipeline(fold, recipe, decided_model(fold, recipe, tuned, seed))


def _pipeline(fold: Fold, recipe: Recipe, model: Any) -> Pipeline:
    return Pipeline([*fold.prepared(recipe.selectors).steps, ("model", model)])


class Study:
    """The held-out rows' scores as they are, with columns shuffled, and from models of fewer rows."""

    def __init__(self, splits: Splits, recipe: Recipe, table: Arrays) -> None:
        self.splits, self.recipe, self.table, self.names = splits, recipe, table, list(table.arrays)
        self.random = np.random.default_rng(random_state(splits.seed, 0, "explain"))
        rows = np.concatenate(splits.held_out)
        folds = np.repeat(np.arange(len(splits.held_out)), [len(test) for test in splits.held_out])
        truths = (splits.fold(number).truth for number in range(len(splits.held_out)))
        weights = np.concatenate([truth.get("weight", np.ones(len(truth["y_true"]))) for truth in truths])
        order = self.random.permutation(np.flatnonzero(weights > 0))
        kept = np.sort(np.concatenate([order[splits.y[rows[order]] == y][:MOST_OF_A_CLASS] for y in (0, 1)]))
        self.rows, self.folds, y = rows[kept], folds[kept], splits.y[rows[kept]]
        if len(np.unique(y)) < 2:
            raise ValueError("the held-out rows hold one class only")
        blocks = ranked_together(y, self.folds)
        self.is_pooled = not has_curves(blocks) or 2 * sum(map(len, blocks)) < len(y)
        blocks = [np.arange(len(y))] if self.is_pooled else blocks
        self.tested = Tested(
            y, weights[kept], splits.records.patients[self.rows], blocks, len(splits.held_out)
        )

        once = len(y) * min(len(self.names), MOST_COLUMNS)
        self.shuffles = max(
            1, min(MOST_SHUFFLES, SCORED_ROWS // once, SCORED_CELLS // once // len(self.names))
        )
        self.usual = np.zeros((1, len(y)))
        self.shuffled: dict[tuple[str, ...], Array] = defaultdict(lambda: self._blank(self.shuffles))
        self.thinned = {parts: self._blank(fitted) for parts, fitted in PARTS.items()}
        self.trained_on: list[int] = []
        self.used: set[str] = set()
        self.sets = correlated_sets(table, self.names) if len(self.names) <= MOST_COLUMNS else None

    def add(self, fold: Fold, tuned: dict[str, Any]) -> None:
        if not (here := self.folds == fold.number).any():
            return
        table, rows, pipeline = self.table, self.rows[here], refitted(fold, self.recipe, tuned)
        used = describe_selection(pipeline.steps[:-1])[0]
        measured = most_telling(pipeline, table, used, fold.train, self.random)
        self.used.update(used)
        self.sets = correlated_sets(table, measured) if self.sets is None else self.sets
        changed = [(name,) for name in measured] + [each for each in self.sets if set(each) & set(used)]
        pool = np.arange(table.rows) if self.is_pooled else fold.test
        lenders = [self.random.permutation(pool)[: len(rows)] for _ in range(self.shuffles)]
        scores = scores_of(pipeline, table, rows, [((), rows), *product(changed, lenders)])
        # A library may round equal rows differently by their place in a call, which must not break ties.
        scores[1:] = np.where(np.isclose(scores[1:], scores[0], rtol=1e-12, atol=0), scores[0], scores[1:])
        self.usual[:, here] = scores[0]
        for names, own in zip(changed, scores[1:].reshape(-1, self.shuffles, len(rows)), strict=True):
            self.shuffled[names][:, here] = own
        self.trained_on.append(len(fold.train))
        del pipeline  # A forest of a long table is large.
        for parts, repeat, smaller in self._smaller(fold):
            # A size at which the learner cannot be fitted stays blank, and off the curve.
            with suppress(Exception):
                own = scores_of(refitted(smaller, self.recipe, tuned), table, rows, [((), rows)])
                self.thinned[parts][repeat, here] = own[0]

    def _smaller(self, fold: Fold) -> Iterator[tuple[int, int, Fold]]:
        """Whole patients, with the classes in their usual shares."""
        records = self.splits.records.take(fold.train)
        seed = random_state(self.splits.seed, fold.number, "explain")
        place = self.splits.splitter.places_in_line(records.patients, records.strata, seed)
        for parts, fitted in PARTS.items():
            if min(records.patients_by_stratum()) >= parts * FEWEST_OF_A_CLASS:
                for part in range(fitted):
                    yield (
                        parts,
                        part,
                        Fold(self.splits, fold.number, fold.train[place % parts == part], fold.test),
                    )

    def findings(self) -> dict[str, Any]:
        tested, usual = self.tested, self.tested.rank(self.usual)

        def fall(names: tuple[str, ...]) -> dict[str, float]:
            """In a fold whose model does not use the columns, the scores stay as they are."""
            if (scores := self.shuffled.get(names)) is None:
                return tested.fall(usual, usual)._asdict()
            return tested.fall(usual, tested.rank(np.where(np.isnan(scores), self.usual, scores)))._asdict()

        known = [name for name in self.names if (name,) in self.shuffled or name not in self.used]
        importance: list[dict[str, Any]] = [{"feature": name, **fall((name,))} for name in known]
        worth = {row["feature"]: row["mean"] for row in importance}
        sizes: dict[int, Ranked] = {
            parts: tested.rank(scores) for parts, scores in self.thinned.items() if np.isfinite(scores).all()
        }
        return {
            "importance": sorted(importance, key=lambda row: -row["mean"]),
            "unmeasured": len(self.names) - len(known),
            "correlated": [
                {"features": sorted(names, key=lambda name: -worth.get(name, 0)), **fall(names)}
                for names in self.sets or ()
            ],
            "learning_curve": [
                {"rows": round(np.mean(self.trained_on) / parts), **tested.auc(ranked)._asdict()}
                for parts, ranked in (sizes | {1: usual}).items()
            ],
            "doubling": tested.fall(usual, sizes[2])._asdict() if 2 in sizes else None,
        }

    def _blank(self, repeats: int) -> Array:
        return np.full((repeats, len(self.rows)), np.nan)
