"""Leaderboards: who leads, who cannot be told apart from the leader, and what the selectors add."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws, only
from hfsweep.analysis.intervals import Interval, intervals_from, limits, patients_behind
from hfsweep.analysis.paired import corrected_best, excludes_zero, mean_difference
from hfsweep.analysis.predictions import MADE, HeldOut, Reader, each_candidate, matching, succeeded
from hfsweep.analysis.ranking import SAME_SPLITS, SELECTOR, direction, leaders, ranked

Record = dict[str, Any]

DERIVED_BASELINE = "baseline"
DIFFERENCE = ["difference", "difference_low", "difference_high"]
CORRECTED = ["corrected", "corrected_low", "corrected_high"]


class Leaderboards(NamedTuple):
    """Each table covers every (dataset, splits_id). Differences are in the metric's own units and sign.

    board: the summary rows of the metric, best first, with a baseline; `standing` (leader; tied, which
        cannot be told apart from the leader; worse; better, which only a derived baseline or a candidate
        with other seeds can be; leaky; unpaired, with no leader or no seed in common); and `difference`,
        `difference_low`, `difference_high`: the candidate minus the leader, the intervals holding together.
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
        draws = {name: known for (owner, name), known in (known_draws or {}).items() if owner == dataset}
        for name, held in each_candidate(cells[~cells["candidate_id"].isin(draws)], read):
            draws[name] = bootstrap.draws(held, only(metric))[metric]

        honest = entries[entries["leaks"] == ""]
        leader = next(iter(records(leaders(entries, metric))), None)
        if leader:
            winners.append(corrected_winner(leader, [draws[name] for name in honest["candidate_id"]]))
        selectors += selector_worth(honest, draws, metric)

        if "baseline" not in set(honest["learner"]):
            guesses = [featureless(cell, its_rows) for cell in one_for_each_seed(cells, read)]
            guessed = bootstrap.draws(guesses)
            draws[DERIVED_BASELINE] = guessed[metric]
            figures = intervals_from(guessed, patients_behind(guesses, bootstrap))
            derived = baseline_rows(leader or records(entries[:1])[0], figures, len(guesses))
            baselines += derived
            entries = ranked(pd.concat([entries, pd.DataFrame(derived)], ignore_index=True), metric)
        board += standings(records(entries), leader, draws)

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


def featureless(cell: HeldOut, rows: pd.DataFrame) -> HeldOut:
    """The same patients, each given the prevalence and the commoner class."""
    prevalence = float(cell.y.mean() if (cell.row == MADE).any() else rows["y"].mean())
    return cell._replace(
        score_kind="probability",
        predicted=np.full(len(cell.y), int(prevalence > 0.5)),
        score=np.full(len(cell.y), prevalence),
    )


def baseline_rows(like: Record, figures: Mapping[str, Interval], seeds: int) -> list[Record]:
    candidate = like | {
        "candidate_id": DERIVED_BASELINE,
        "selector": "none",
        "selector_params": "{}",
        "learner": "baseline",
        "learner_params": "{}",
        "seeds": seeds,
    }
    return [
        candidate | {"metric": metric, "mean": mean, "low": low, "high": high}
        for metric, (mean, low, high) in figures.items()
    ]


def standings(entries: list[Record], leader: Record | None, draws: dict[str, Draws]) -> Iterator[Record]:
    # The data chose the leader, so any pair might have been compared: all of them count.
    comparisons = math.comb(sum(not entry["leaks"] for entry in entries), 2)
    for entry in entries:
        if entry["leaks"] or not leader:
            yield entry | {"standing": "leaky" if entry["leaks"] else "unpaired"}
            continue
        gap = mean_difference(
            [(draws[entry["candidate_id"]], draws[leader["candidate_id"]])], comparisons or 1
        )
        if entry["candidate_id"] == leader["candidate_id"]:
            standing = "leader"
        elif math.isnan(gap[0]):
            standing = "unpaired"
        elif excludes_zero(gap):
            standing = "better" if direction(entry["metric"]) * gap[0] > 0 else "worse"
        else:
            standing = "tied"
        yield entry | {"standing": standing} | dict(zip(DIFFERENCE, gap, strict=True))


def corrected_winner(leader: Record, contenders: Sequence[Draws]) -> Record:
    shift = corrected_best(contenders, direction(leader["metric"])) - leader["mean"]
    figures = np.clip([leader[name] + shift for name in ("mean", "low", "high")], *limits(leader["metric"]))
    return leader | {"contenders": len(contenders)} | dict(zip(CORRECTED, figures, strict=True))


def selector_worth(entries: pd.DataFrame, draws: dict[str, Draws], metric: str) -> Iterator[Record]:
    entries = entries[entries["learner"] != "baseline"]
    plain = entries["selector"] == "none"
    alike = ["learner", "learner_params", "protocol"]
    partners = entries[plain][[*alike, "candidate_id"]].rename(columns={"candidate_id": "partner"})
    by_selector = entries[~plain].merge(partners, on=alike).groupby([*SAME_SPLITS, *SELECTOR])
    for key, paired in by_selector:
        pairs = [(draws[one], draws[other]) for one, other in paired[["candidate_id", "partner"]].to_numpy()]
        gain = mean_difference(pairs, by_selector.ngroups)
        effect = "helps" if direction(metric) * gain[0] > 0 else "hurts"
        yield dict(zip([*SAME_SPLITS, *SELECTOR, *DIFFERENCE], [*key, *gain], strict=True)) | {
            "metric": metric,
            "pairs": len(pairs),
            "wins": sum(direction(metric) * mean_difference([pair], 1)[0] > 1e-12 for pair in pairs),
            "effect": effect if excludes_zero(gain) else "unclear",
        }
