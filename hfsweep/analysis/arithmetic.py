"""Is there a confusion matrix that gives all the figures of a table row?

A matrix is a point (rows, positives, errors, false negatives). The search splits boxes of such points, and
drops a box once bounds on its metrics rule it out. So "no" is a proof, and the work hardly grows with the
test size. A search that runs out of rounds says "unchecked".
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from hfsweep.analysis.printed import Printed
from hfsweep.analysis.readings import USUAL, Counts, Extent, Reading
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import COUNT_METRICS

Verdict = Literal["yes", "no", "unchecked"]
Figures = Mapping[str, str]
Matrix = tuple[int, ...]  # TP, FP, FN and TN

BOXES_PER_ROUND = 128
PARTS = 4
PROOF_ROUNDS = 150
NEAREST_ROUNDS = 20
LIST_ROUNDS = 20
SIZE_ROUNDS = 120
SMALLEST = 5
# Every smaller test set, scaled up, is among the matrices of this one to well beyond any printed digit.
ANY_SIZE = 2**40
# This many figures leave few matrices to choose from.
TELLING_FIGURES = 3
# A shared test size means something only if several rows fit it, with digits finer than one patient.
FEWEST_SHARING = 3
LARGEST_SIZE_IN_UNITS = 0.25
MOST_SIZES = 10_000


@dataclass(frozen=True)
class Match:
    """A matrix of the data set's positive class, and what it gives in place of each printed figure."""

    tp: int
    fp: int
    fn: int
    tn: int
    reading: Reading
    values: dict[str, float]
    # Printed minus given, for the figures that rounding and truncation cannot explain.
    misses: dict[str, float]

    @property
    def counts(self) -> Matrix:
        return self.tp, self.fp, self.fn, self.tn


def countable(figures: Figures) -> dict[str, Printed]:
    """The figures that a confusion matrix decides."""
    return {name: Printed.parse(text) for name, text in figures.items() if name in COUNT_METRICS}


def possible(
    figures: Figures,
    rows: int,
    positives: int | None = None,
    stated: Reading = USUAL[0],
    *,
    nearest_as_stated: bool = False,
) -> tuple[Verdict, Match]:
    """Whether the figures fit a test set under some usual reading, and the nearest matrix that was found."""
    boxes = _boxes([rows], positives)
    questions = _questions(figures, stated)
    verdict, match = _decide(questions, boxes)
    if match is None:
        match = _nearest(questions[:1] if nearest_as_stated else questions, boxes)
    return verdict if match.misses else "yes", match


def possible_at_any_size(figures: Figures, prevalence: tuple[float, float] = (0, 1)) -> Verdict:
    """Whether the figures fit some test set whose share of positives is in this range."""
    boxes = _boxes([ANY_SIZE])
    boxes[:, 1, 0] = np.round(np.clip(prevalence, 0, 1) * ANY_SIZE)
    return _decide(_questions(figures, USUAL[0]), boxes)[0]


def all_fits(figures: Figures, rows: int, positives: int | None, one: Match) -> tuple[list[Matrix], bool]:
    """The matrices that fit under the same reading as `one`, and whether there are no others."""
    points, left = _fits(_Question(countable(figures), one.reading), _boxes([rows], positives), LIST_ROUNDS)
    return _matrices(points) or [one.counts], left >= 0


def match_of(matrix: Matrix, figures: Figures, reading: Reading) -> Match:
    tp, fp, fn, tn = matrix
    return _Question(countable(figures), reading).match(
        np.array([tp + fp + fn + tn, tp + fn, fp + fn, fn], float)
    )


def smallest_fits(figures: Figures, positives: int | None = None) -> tuple[Verdict, list[Match], int]:
    """A matrix for each of the smallest test sets that fit, and the size up to which all were searched.

    The reading is the first usual one that fits at some size.
    """
    verdict, somewhere = _decide(_questions(figures, USUAL[0]), _boxes([ANY_SIZE]))
    if verdict == "no":
        return verdict, [], 0
    question = _Question(countable(figures), somewhere.reading if somewhere else USUAL[0])
    found: list[Match] = []
    searched, step, rounds = positives or 1, 8, SIZE_ROUNDS
    while len(found) < SMALLEST and step < MOST_SIZES:
        sizes = range(searched + 1, searched + step + 1)
        points, rounds = _fits(question, _boxes(sizes, positives), rounds)
        if rounds < 0:
            break
        found += map(question.match, points.T[np.unique(points[0], return_index=True)[1][:SMALLEST]])
        searched, step = sizes[-1], step + step // 2
    return "yes" if found else "unchecked" if positives else verdict, found[:SMALLEST], searched


def shared_test_set(table: Sequence[tuple[Figures, Reading]], largest: int) -> tuple[int, int] | None:
    """The rows and positives that most rows of one table fit, if no test set near it does as well."""
    asked = [_Question(countable(figures), reading) for figures, reading in table]
    asked = [question for question in asked if len(question.figures) >= TELLING_FIGURES]
    if len(asked) < FEWEST_SHARING:
        return None
    # A paper may drop trailing zeros, so a row's finest figure tells its precision.
    unit = max(min(figure.unit for figure in question.figures.values()) for question in asked)
    sizes = range(2, min(largest, round(LARGEST_SIZE_IN_UNITS / unit), MOST_SIZES) + 1)
    votes = Counter(fit for question in asked for fit in _test_sets(question, sizes)) if sizes else Counter()
    most = max(votes.values(), default=0)
    if most < max(FEWEST_SHARING, 2 * len(asked) / 3):
        return None
    (rows, positives), *rivals = sorted(fit for fit, count in votes.items() if count == most)
    # From twice the size on, other fits are no surprise: whatever fits a test set fits its multiples.
    return None if any(size < 2 * rows for size, _ in rivals) else (rows, positives)


@dataclass(frozen=True)
class _Question:
    """One row's figures under one reading. Boxes have the shape (low or high, 4 coordinates, boxes)."""

    figures: dict[str, Printed]
    reading: Reading

    def cost(self, boxes: Array) -> Array:
        """A lower bound for each box, exact for a point. The root prefers one wrong figure to several."""
        ranges = self._ranges(boxes)
        gaps = (
            np.min([_gap(figure, form) for form in ranges[name]], 0) for name, figure in self.figures.items()
        )
        return np.asarray(sum(map(np.sqrt, gaps)))

    def match(self, point: Array) -> Match:
        box = np.stack([point, point])[..., None]
        ranges, values, misses = self._ranges(box), {}, {}
        for name, figure in self.figures.items():
            gap, values[name] = min((_gap(figure, form).item(), form[0].item()) for form in ranges[name])
            if gap:
                misses[name] = figure.value - values[name]
        tp, fp, fn, tn = (int(count.item()) for count in _corners(box)[0])
        return Match(tp, fp, fn, tn, self.reading, values, misses)

    def _ranges(self, boxes: Array) -> dict[str, list[Extent]]:
        (rows, fewest, least_errors, _), (_, most, most_errors, _) = boxes
        ranges = self.reading.ranges(*_corners(boxes), (fewest / rows, most / rows))
        if figure := self.figures.get("accuracy"):
            # Errors are whole, so an accuracy between two counts rules out a box without splitting it.
            errors = np.round(rows * (1 - (figure.low + figure.high) / 2)).clip(least_errors, most_errors)
            ranges["accuracy"] = [(1 - errors / rows,) * 2]
        return ranges


def _questions(figures: Figures, stated: Reading) -> list[_Question]:
    first = stated if stated.average == "binary" else Reading(1, stated.average)
    return [_Question(countable(figures), reading) for reading in dict.fromkeys([first, *USUAL])]


def _decide(questions: list[_Question], boxes: Array) -> tuple[Verdict, Match | None]:
    verdict: Verdict = "no"
    for question in questions:
        search = _search(question, boxes, ceiling=0)
        for points, costs in islice(search, PROOF_ROUNDS):
            if costs.min() == 0:
                return "yes", question.match(points[:, costs.argmin()])
        if next(search, None):
            verdict = "unchecked"
    return verdict, None


def _nearest(questions: list[_Question], boxes: Array) -> Match:
    least = np.inf
    for question in questions:
        for points, costs in islice(_search(question, boxes, ceiling=least), NEAREST_ROUNDS):
            if costs.min() < least - 1e-9:
                least, nearest = costs.min(), question.match(points[:, costs.argmin()])
    return nearest


def _matrices(points: Array) -> list[Matrix]:
    return list(map(tuple, np.array(_corners(np.stack([points, points]))[0], int).T.tolist()))


def _test_sets(question: _Question, sizes: Sequence[int]) -> set[tuple[int, int]]:
    """Every (rows, positives) that the figures fit; none if they fit too many to list."""
    points, left = _fits(question, _boxes(sizes), 2 * PROOF_ROUNDS)
    return {(int(rows), int(positives)) for rows, positives in points[:2].T} if left >= 0 else set()


def _fits(question: _Question, boxes: Array, rounds: int) -> tuple[Array, int]:
    """The points that fit, in order, and the rounds that are left: -1 if the search was cut short."""
    search = islice(_search(question, boxes, ceiling=0), rounds + 1)
    found = [points[:, costs == 0] for points, costs in search]
    return np.unique(np.hstack([np.empty((4, 0)), *found]), axis=1), rounds - len(found)


def _search(question: _Question, boxes: Array, ceiling: float) -> Iterator[tuple[Array, Array]]:
    """Yield matrices and their costs, round by round, until no box can hold a fit or a nearer matrix."""
    waiting, bounds, promise = boxes[..., :0], np.empty(0), np.empty(0)
    while boxes.size:
        bound = question.cost(boxes)
        boxes, bound = boxes[..., bound <= ceiling], bound[bound <= ceiling]
        points = _middles(boxes)
        costs = question.cost(np.stack([points, points]))
        if costs.size:
            yield points, costs
            ceiling = max(0, min(ceiling, costs.min() - 1e-9))
        waiting = np.concatenate([waiting, boxes], axis=-1)
        bounds, promise = np.concatenate([bounds, bound]), np.concatenate([promise, costs + bound])
        alive = np.flatnonzero((bounds <= ceiling) & (waiting[0] < waiting[1]).any(axis=0))
        now, later = np.split(alive[np.argsort(promise[alive], kind="stable")], [BOXES_PER_ROUND])
        boxes, waiting, bounds, promise = (
            _split(waiting[..., now]),
            waiting[..., later],
            bounds[later],
            promise[later],
        )


def _boxes(sizes: Sequence[int], positives: int | None = None) -> Array:
    """A box for each size. Unless `positives` says otherwise, both classes are there."""
    rows = np.array(sizes, float)
    none = 0 * rows
    fewest, most = (none + 1, np.maximum(rows - 1, 1)) if positives is None else (none + positives,) * 2
    return np.array([[rows, fewest, none, none], [rows, most, rows, rows]])


def _split(boxes: Array) -> Array:
    """Cut each box along every coordinate but the test size, and keep the parts that hold a matrix."""
    for axis in (1, 2, 3):
        low, high = boxes[:, axis, :, None]
        edges = low + np.floor((high - low + 1) * np.arange(PARTS + 1) / PARTS)
        boxes = boxes.repeat(PARTS, axis=-1)
        boxes[:, axis] = edges[:, :-1].ravel(), edges[:, 1:].ravel() - 1
        (rows, fewest, least_errors, least_missed), (_, most, most_errors, most_missed) = boxes
        # No cell may be negative. Narrowing by that also keeps the corners close to the box's matrices.
        np.maximum(least_missed, least_errors - (rows - fewest), out=least_missed)
        np.minimum(most_missed, np.minimum(most, most_errors), out=most_missed)
        boxes = boxes[..., (boxes[0] <= boxes[1]).all(axis=0)]
    return boxes


def _middles(boxes: Array) -> Array:
    rows, positives, errors, missed = boxes.sum(axis=0) // 2
    missed = missed.clip(np.maximum(errors - (rows - positives), 0), np.minimum(positives, errors))
    return np.stack([rows, positives, errors, missed])


def _corners(boxes: Array) -> tuple[Counts, Counts]:
    """The counts with the fewest right and most wrong answers of each box, and the opposite ones."""
    (rows, fewest, least_errors, least_missed), (_, most, most_errors, most_missed) = boxes
    least_fp = np.maximum(least_errors - most_missed, 0)
    most_fp = np.minimum(most_errors - least_missed, rows - fewest)
    worst = (np.maximum(fewest - most_missed, 0), most_fp, most_missed, np.maximum(rows - most - most_fp, 0))
    return worst, (most - least_missed, least_fp, least_missed, rows - fewest - least_fp)


def _gap(figure: Printed, reach: Extent) -> Array:
    return np.asarray(np.maximum(np.maximum(figure.low - reach[1], reach[0] - figure.high), 0))
