"""Candidates with the leaks that choose among finished reruns: the best seed, model or threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.plan.candidates import Candidate, Candidates
from hfsweep.spec.protocol import PICKS
from hfsweep.spec.sweep import MAX_CELLS, Claim, Experiment

POOL = 4
"""The seeds that a rerun tries are drawn from a pool, this many times as large, which all reruns share."""


@dataclass(eq=False, kw_only=True)
class Picked(Candidate):
    """Each of its cells is a copy of a finished cell, so nothing is fitted for it."""

    judged: list[Candidate]
    """The best cell of these decides, by `metric` as `reading` has it."""
    metric: str
    reading: tuple[int, str]
    own: Candidate | None
    """Whose cell is copied, on the seed of that best cell. None stands for the best cell itself."""
    pool: list[int]
    tries: int

    def seeds_tried(self, seed: int) -> list[int]:
        if self.tries == 1:
            return [seed]
        return list(map(int, np.random.default_rng(seed).choice(self.pool, self.tries, replace=False)))


@dataclass
class Picker:
    """Of one experiment. Its headline decides the seed, since the rows of a table share their split."""

    candidates: Candidates
    experiment: Experiment
    grid: list[Candidate]
    claimed: list[tuple[Claim, Candidate]]
    seeds: list[int]

    def __post_init__(self) -> None:
        leaks = self.experiment.leaks
        self.headlines = [pair for pair in self.claimed if pair[0].headline and pair[0].is_about_test_rows]
        if "best_model" in leaks and not any(len(self._rivals(each)) > 1 for _, each in self.headlines):
            raise InputError(
                "best_model needs a `headline` claim, and several models to choose from", "leaks"
            )
        if "best_seed" in leaks and self.grid[0].splitter.has_fixed_splits:
            raise InputError("best_seed needs random splits, and a column decides these", "leaks")
        if "best_seed" not in leaks and "seeds_tried" in self.experiment.model_fields_set:
            raise InputError("`seeds_tried` goes only with the leak best_seed", "seeds_tried")
        if len(self.grid) * POOL * self.experiment.seeds_tried * ("best_seed" in leaks) > MAX_CELLS:
            raise InputError(f"that would take over {MAX_CELLS:,} cells", "seeds_tried")

    def picked(self, fitted: Candidate, leaks: Sequence[str]) -> Candidate:
        """`fitted` has all of these leaks but the picks."""
        alike = [pair for pair in self.headlines if pair[1].dataset is fitted.dataset]
        claim, leader = next(iter(sorted(alike, key=lambda pair: pair[1] is not fitted)), (None, fitted))
        is_winner = "best_model" in leaks and claim is not None and leader is fitted
        picks = tuple(leak for leak in leaks if leak in PICKS and (leak != "best_model" or is_winner))
        if not picks:
            return fitted
        tries = self.experiment.seeds_tried if "best_seed" in picks else 1
        judged = self._rivals(leader) if claim and "best_model" in leaks else [leader]
        judged = judged if is_winner or tries > 1 else [fitted]
        metric = claim.headline_metrics[0] if claim else "accuracy"
        reading = (claim.positive, claim.average) if claim else (1, "binary")
        pool = self._pool(tries) if tries > 1 else []
        for source in (fitted, *judged):
            source.seeds.update(pool)

        recipe = replace(fitted.recipe, leaks=(*picks, *fitted.recipe.leaks))
        rule = picks, metric, reading, tries
        columns = fitted.columns | {"leaks": ",".join(recipe.leaks), "in_sweep": False}
        columns["candidate_id"] = digest([each.id for each in (fitted, *judged)], rule, pool)
        if pool:
            columns["splits_id"] = digest(columns["splits_id"], [each.id for each in judged], rule, pool)
        key = digest([each.key for each in (fitted, *judged)], rule, pool)
        identity = digest([each.identity for each in (fitted, *judged)], rule, pool)
        new = Picked(
            *(fitted.dataset, recipe, columns, key, identity),
            judged=judged,
            metric=metric,
            reading=reading,
            own=None if is_winner else fitted,
            pool=pool,
            tries=tries,
        )
        candidate = self.candidates.by_id.setdefault(new.id, new)
        candidate.seeds.update(fitted.seeds.intersection(self.seeds))
        candidate.timeout = fitted.timeout
        return candidate

    def _rivals(self, candidate: Candidate) -> list[Candidate]:
        return [each for each in self.grid if each.dataset is candidate.dataset]

    def _pool(self, tries: int) -> list[int]:
        own = set(self.seeds)
        wanted = tries * min(len(own), POOL) - len(own)
        return [*self.seeds, *islice((seed for seed in count() if seed not in own), max(wanted, 0))]
