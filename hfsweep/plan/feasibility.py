"""Whether a protocol can be carried out on a data set, and whether that will take very long."""

from collections.abc import Iterable, Iterator

from hfsweep.data import Dataset
from hfsweep.data.guards.questions import found
from hfsweep.errors import InputError, unknown
from hfsweep.evaluation.folds import Splits
from hfsweep.learners import learner_record
from hfsweep.learners.building import build_learner, build_selector, needs_follow_up, score_kind
from hfsweep.outcomes.metrics import LOSSES
from hfsweep.outcomes.observed import FollowUp
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.costs import fold_cost, training_rows
from hfsweep.spec.protocol import Protocol, Recipe
from hfsweep.spec.step import Step

SLOW_FIT_SECONDS = 10
_NEEDS_TIME = "Give {} a `time` and a `horizon`, or leave this out."


def check_splits(dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...], seed: int) -> None:
    splits, name = Splits(dataset, protocol, leaks, seed), dataset.name
    records, unit = splits.records, splits.records.unit
    try:
        splits.splitter.check(records)
        folds = range(len(splits.held_out))
    except ValueError as error:
        at = getattr(error, "at", ())
        raise InputError(f"{name} cannot be split this way: {error}", "validation", *at) from None
    if min(map(len, splits.held_out)) == 0:
        raise InputError(f"{name} has too few {unit} to hold any out; raise `test_size`", "validation")

    if splits.splitter.has_fixed_splits:
        _check_follow_up(splits)

    sizes = records.patients_by_stratum()
    looks_inside = protocol.tuning or protocol.learns_decision
    needed = protocol.inner_folds if looks_inside else 1
    if not splits.splitter.has_fixed_splits and min(sizes) - max(map(len, splits.held_out)) >= needed:
        return
    fewest = min(min(records.take(splits.fold(number).train).patients_by_stratum()) for number in folds)
    if fewest < needed:
        remedy = f"`tuning: {{folds: {fewest}}}` or " if fewest >= 2 else ""
        raise InputError(
            f"{name} has only {min(sizes)} {unit} of its rarer class, and a training set as few as {fewest}. "
            + (
                f"{needed} inner folds need {needed}. Use {remedy}`tuning: none` without calibration."
                if fewest
                else "Choose a validation that leaves both classes in every training set."
            ),
            "tuning" if fewest else "validation",
        )


def _check_follow_up(splits: Splits) -> None:
    """Where nobody reached the horizon, weights have nobody to stand in for the censored."""
    for number, test in enumerate(splits.held_out):
        if isinstance(own := splits.observed.take(test), FollowUp) and not own.reaches_horizon:
            name = splits.splitter.fold_names(splits.records)[number]
            raise InputError(
                f"where {splits.splitter.column} is {name}, only {(own.time >= own.horizon).sum():,} of "
                f"{len(test):,} patients were followed to the horizon of {own.horizon:g}, so the risk "
                "there is unknown. Choose a shorter `horizon`, or leave those rows out with `where`.",
                "validation",
            )


def check_outcome(dataset: Dataset, learner: Step) -> None:
    if learner.name == "score" and dataset.scores.empty:
        raise InputError(f"name the score's column under {dataset.name}: `scores: [COLUMN]`")
    if not dataset.follow_up and needs_follow_up(learner):
        raise InputError(f"{learner.name} learns from follow-up. {_NEEDS_TIME.format(dataset.name)}")


def check_metric(dataset: Dataset, metric: str | None) -> None:
    if metric == "c_index" and not dataset.follow_up:
        raise InputError(
            f"c_index compares times; without them it is roc_auc. {_NEEDS_TIME.format(dataset.name)}",
            "metric",
        )


def check_leaks(dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...]) -> None:
    if "resample_before_split" in leaks and not (
        protocol.makes_up_rows or found(dataset.card, "oversampled")
    ):
        raise InputError("resample_before_split needs `resample: oversample` or `resample: smote`", "leaks")


def check_columns(dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...]) -> None:
    if protocol.prepare.bins:
        numeric = dataset.features(leaks).select_dtypes("number").columns
        for column in protocol.prepare.bins:
            if column not in numeric and column not in dataset.outcome_columns:
                raise InputError(
                    unknown(f"numeric column of {dataset.name}:", column, numeric), "prepare", "bins", column
                )


def check_named_columns(dataset: Dataset, first_selector: Step) -> None:
    if first_selector.fixed and hasattr(selector := build_selector(first_selector, 0), "columns_named"):
        for column in selector.columns_named():
            if column not in dataset.values and not (
                first_selector.name == "columns" and column in dataset.scores
            ):
                raise InputError(
                    unknown(f"column of {dataset.name}:", column, dataset.values), first_selector.name
                )


def check_chosen(dataset: Dataset, chain: tuple[Step, ...], leaks: tuple[str, ...]) -> None:
    if any(step.name == "columns" for step in chain[1:]):
        raise InputError("`columns` names your own columns, so it comes first in a chain")
    if chain[0].name != "columns":
        return
    chosen = build_selector(chain[0], 0)
    if (chosen.keep is None) == (chosen.drop is None) or not chosen.columns_named():
        raise InputError("write `columns: {keep: [...]}` or `columns: {drop: [...]}`", "columns")
    usable = [*dataset.features(leaks), *(dataset.scores if chosen.keep else ())]
    for name in chosen.columns_named():
        if name not in usable:
            raise InputError(
                f"{name!r} is no predictor of {dataset.name}, so it cannot be kept or dropped", "columns"
            )
    if not chosen.among(usable):
        raise InputError(
            f"that drops every predictor of {dataset.name}; the learner `baseline` has none", "columns"
        )


def check_score_kind(learner: Step, protocol: Protocol) -> None:
    tunes_loss = protocol.tuning is not None and protocol.tuning.metric in LOSSES
    fixed_threshold = isinstance(protocol.threshold, float) and not protocol.calibrate
    if (tunes_loss or fixed_threshold) and score_kind(build_learner(learner, 0)) == "margin":
        remedy = "Tune by another metric" if tunes_loss else "For a fixed threshold, add `calibrate: sigmoid`"
        raise InputError(f"{learner.name} gives margins and no probabilities. {remedy}.")


def check_ranking(recipe: Recipe, metric: str) -> None:
    is_raw_loss = metric in LOSSES and not recipe.protocol.calibrate
    if is_raw_loss and score_kind(build_learner(recipe.learner, 0)) == "margin":
        raise InputError(
            f"{recipe.learner.name} gives margins, which have no {metric}. "
            "Add `calibrate: sigmoid`, or rank by another metric.",
            "metric",
        )


def check_cohorts(datasets: Iterable[Dataset], candidates: Iterable[Candidate]) -> None:
    leak_free = {(c.dataset.name, c.dataset.data_id) for c in candidates if not c.recipe.leaks}
    for dataset in datasets:
        if "external" in dataset.card and (dataset.name, dataset.data_id) not in leak_free:
            raise InputError(
                f"the external cohort of {dataset.name} tests its best leak-free candidate, "
                "and every one has a leak. Remove `leaks` or `external`."
            )


def slow_learners(candidates: Iterable[Candidate]) -> Iterator[str]:
    seen = set()
    for candidate in candidates:
        learner, dataset = candidate.recipe.learner.name, candidate.dataset
        rows = training_rows(candidate)
        seconds = learner_record(learner).cost.per_million_pairs * rows**2 / 1e6
        if seconds < SLOW_FIT_SECONDS or (learner, dataset.name) in seen:
            continue
        seen.add((learner, dataset.name))
        minutes = fold_cost(candidate) * candidate.fold_count / 60
        yield (
            f"{learner} will be very slow on {dataset.name}: its time grows with the square of the "
            f"{rows:,} training rows, to roughly {max(minutes, 1):,.0f} minutes for each cell."
        )
