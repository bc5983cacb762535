"""Leaderboards: who leads, who cannot be told apart from the leader, and what the selectors add."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws, only
from hfsweep.analysis.intervals import Interval, intervals_from, limits, patients_behind
from hfsweep.analysis.paired import (
    around,
    behind_leader,
    corrected_best,
    excludes_zero,
    joint_reach,
    mean_difference,
    mean_errors,
)
from hfsweep.analysis.predictions import MADE, HeldOut, Reader, each_candidate, matching, succeeded
from hfsweep.analysis.ranking import CHANCE, SAME_SPLITS, SELECTOR, common_seeds, direction, ranked
from hfsweep.analysis.sites import stored_records
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import without_features
from hfsweep.outcomes.observed import FollowUp
from hfsweep.validation import Splitter, stored_splitter

Record = dict[str, Any]

DERIVED_BASELINE = "baseline"
DIFFERENCE = ["difference", "difference_low", "difference_high"]
CORRECTED = ["corrected", "corrected_low", "corrected_high"]


class Leaderboards(NamedTuple):
    """Each table covers every (dataset, splits_id). Differences are in the metric's own units and sign.

    board: the summary rows of the metric or its stand-in, best first, with a baseline; `standing` (leader;
        tied, which cannot be told apart from the leader; worse; better, which only a derived baseline can be;
        leaky; incomplete; unpaired, with no leader, common seeds or interval); and `difference`,
        `difference_low`, `difference_high`: the candidate minus the leader, on the common seeds.
    baselines: summary rows, for every metric, of the baselines derived from the labels where no leak-free
        `baseline` learner ran. Their `candidate_id` is DERIVED_BASELINE.
    winners: the leaders' summary rows; `contenders` (how many the leader was picked from); and `corrected`,
        `corrected_low`, `corrected_high`: its figure without the optimism of that pick.
    selectors: dataset, splits_id, selector, selector_params, metric, `pairs` (learners that ran both with it
        and with `none`), `wins` (pairs in which it scored better), `difference`, `difference_low`,
        `difference_high` (with it minus without, over all pairs), `effect` (helps, hurts or unclear).
    """

    board: pd.DataFrame
    baselines: pd.DataFrame
    winners: pd.DataFrame
    selectors: pd.DataFrame


def leaderboards(
    summary: pd.DataFrame,
    results: pd.DataFrame,
    rows: pd.DataFrame,
    read: Reader,
    metric: str,
    known_draws: Mapping[tuple[str, str], Draws] | None = None,
) -> Leaderboards:
    """Compares the candidates of `summary`. To compare fewer, pass a part, such as the rows `in_sweep`.

    `known_draws` are the metric's, by data set and candidate. Those candidates are not resampled again.
    """
    board: list[Record] = []
    baselines: list[Record] = []
    winners: list[Record] = []
    selectors: list[Record] = []
    for (dataset, _), entries in ranked(summary, metric).groupby(SAME_SPLITS):
        its_rows = matching(rows, entries.iloc[0], "dataset", "data_id")
        bootstrap = Bootstrap(its_rows)
        cells = succeeded(matching(results, entries.iloc[0], *SAME_SPLITS))
        cells = cells[cells["candidate_id"].isin(entries["candidate_id"])]
        by = entries["metric"].iloc[0]
        known = known_draws if known_draws and by == metric else {}
        draws = {name: found for (owner, name), found in known.items() if owner == dataset}
        for name, held in each_candidate(cells[~cells["candidate_id"].isin(draws)], read):
            draws[name] = bootstrap.draws(held, only(by))[by]

        rivals = entries.dropna(subset="common_mean")
        seeds = np.array(sorted(common_seeds(draws[name].seeds for name in rivals["candidate_id"])))
        common = {name: draws[name].on(seeds) for name in rivals["candidate_id"]}
        winner = corrected_winner(records(rivals[:1])[0], list(common.values())) if common else None
        winners += [winner] if winner else []
        selectors += selector_worth(rivals, common, by)

        if "baseline" not in set(entries.loc[entries["leaks"] == "", "learner"]):
            splitter = stored_splitter(entries["protocol"].iloc[0])
            guesses = [featureless(cell, its_rows, splitter) for cell in one_for_each_seed(cells, read)]
            guessed = bootstrap.draws(guesses)
            figures = intervals_from(guessed, patients_behind(guesses, bootstrap))
            derived = baseline_rows(records((rivals if winner else entries)[:1])[0], figures, len(guesses))
            baselines += derived
            if winner:
                common[DERIVED_BASELINE] = guessed[by].on(seeds)
            entries = ranked(pd.concat([entries, pd.DataFrame(derived)], ignore_index=True), by)
        board += standings(records(entries), winner, common)

    columns = list(summary.columns)
    return Leaderboards(
        pd.DataFrame(board, columns=[*columns, "standing", *DIFFERENCE]),
        pd.DataFrame(baselines, columns=columns),
        pd.DataFrame(winners, columns=[*columns, "contenders", *CORRECTED]),
        pd.DataFrame(
            selectors, columns=[*SAME_SPLITS, *SELECTOR, "metric", "pairs", "wins", *DIFFERENCE, "effect"]
        ),
    )


def records(table: pd.DataFrame) -> list[Record]:
    return cast(list[Record], table.to_dict("records"))


def one_for_each_seed(cells: pd.DataFrame, read: Reader) -> list[HeldOut]:
    """Of cells on the same splits. Any candidate's will do for a seed's rows and folds."""
    chosen = each_candidate(cells.drop_duplicates("seed"), read)
    return sorted((cell for _, held in chosen for cell in held), key=lambda cell: cell.seed)


def featureless(cell: HeldOut, rows: pd.DataFrame, splitter: Splitter | None = None) -> HeldOut:
    """The same patients, each given the prevalence and the commoner class."""

    def guesses(known: pd.DataFrame, count: int) -> tuple[Array, Array]:
        weights = None
        if cell.follow_up:
            weights = FollowUp(
                known["time"].to_numpy(), known["event"].to_numpy(), cell.follow_up.horizon
            ).weights
        return without_features(known["y"].to_numpy(), weights, count)

    predicted, score = guesses(rows, len(cell.y))
    if (cell.row == MADE).any():
        predicted, score = without_features(cell.y, cell.weight, len(cell.y))
    elif splitter and (records := stored_records(rows, splitter)):
        # A site's own prevalence, or a later one, is not known.
        for fold, (train, _) in enumerate(splitter.split(records, 0)):
            tested = cell.fold == fold
            predicted[tested], score[tested] = guesses(rows.iloc[train], tested.sum())
    return cell._replace(score_kind="probability", tuned=False, predicted=predicted, score=score)


def baseline_rows(like: Record, figures: Mapping[str, Interval], seeds: int) -> list[Record]:
    candidate = like | {
        "candidate_id": DERIVED_BASELINE,
        "selector": "none",
        "selector_params": "{}",
        "learner": "baseline",
        "learner_params": "{}",
        "seeds": seeds,
        "status": "complete",
    }
    return [
        candidate | {"metric": metric, "mean": mean, "low": low, "high": high, "common_mean": mean}
        for metric, (mean, low, high) in figures.items()
    ]


def standings(entries: list[Record], winner: Record | None, common: dict[str, Draws]) -> Iterator[Record]:
    """`common` has the draws of those who are compared, on their common seeds."""
    gaps = behind_leader(list(common.values()), common[winner["candidate_id"]]) if winner else []
    gap_of = dict(zip(common, gaps, strict=True))
    for entry in entries:
        if not winner or not (gap := gap_of.get(entry["candidate_id"])):
            reason = "unpaired" if entry["status"] == "complete" else "incomplete"
            yield entry | {"standing": "leaky" if entry["leaks"] else reason}
            continue
        if entry["learner"] == "baseline" and winner["learner"] != "baseline":
            gap = guessing_gap(entry, winner, gap)
        if entry["candidate_id"] == winner["candidate_id"]:
            standing = "leader"
        elif np.isnan(gap[1]):
            standing = "unpaired"
        elif excludes_zero(gap):
            standing = "better" if direction(entry["metric"]) * gap[0] > 0 else "worse"
        else:
            standing = "tied"
        yield entry | {"standing": standing} | dict(zip(DIFFERENCE, gap, strict=True))


def guessing_score(baseline: "Record | pd.Series") -> float:
    return CHANCE.get(baseline["metric"], float(baseline["mean"]))


def guessing_gap(baseline: Record, winner: Record, paired: Interval) -> Interval:
    """Read from the winner's own intervals, before and after correction, so as never to contradict them.

    Where guessing's score varies with the patients, pairing may still see what those intervals cannot.
    """
    guess = guessing_score(baseline)
    low, high = min(winner["low"], winner["corrected_low"]), max(winner["high"], winner["corrected_high"])
    gap = guess - winner["mean"], guess - high, guess - low
    return gap if baseline["metric"] in CHANCE or excludes_zero(gap) else paired


def corrected_winner(leader: Record, contenders: Sequence[Draws]) -> Record:
    shift = corrected_best(contenders, direction(leader["metric"])) - leader["common_mean"]
    figures = np.clip([leader[name] + shift for name in ("mean", "low", "high")], *limits(leader["metric"]))
    return leader | {"contenders": len(contenders)} | dict(zip(CORRECTED, figures, strict=True))


def selector_worth(entries: pd.DataFrame, draws: dict[str, Draws], metric: str) -> Iterator[Record]:
    entries = entries[entries["learner"] != "baseline"]
    plain = entries["selector"] == "none"
    alike = ["learner", "learner_params", "protocol"]
    partners = entries[plain][[*alike, "candidate_id"]].rename(columns={"candidate_id": "partner"})
    by_selector = entries[~plain].merge(partners, on=alike).groupby([*SAME_SPLITS, *SELECTOR])
    pairings = {
        key: [(draws[one], draws[other]) for one, other in paired[["candidate_id", "partner"]].to_numpy()]
        for key, paired in by_selector
    }
    if not pairings:
        return
    gains = {key: mean_difference(pairs) for key, pairs in pairings.items()}
    reach = joint_reach(mean_errors(list(gains.values())))
    for key, pairs in pairings.items():
        gain = around(gains[key], reach)
        effect = "helps" if direction(metric) * gain[0] > 0 else "hurts"
        yield dict(zip([*SAME_SPLITS, *SELECTOR, *DIFFERENCE], [*key, *gain], strict=True)) | {
            "metric": metric,
            "pairs": len(pairs),
            "wins": sum(direction(metric) * (one.mean - other.mean) > 1e-12 for one, other in pairs),
            "effect": effect if excludes_zero(gain) else "unclear",
        }
