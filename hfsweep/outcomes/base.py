"""What the rest of the program asks of a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Metric:
    title: str
    takes: Literal["counts", "ranks", "risks", "pairs"]
    formula: Callable[..., Any]
    """Of a `Confusion`; of a `Ranking`; of labels and risks, giving each row's loss; or of pair counts."""
    training_factor: float = 2.0
    """Resampling misses that other patients would have trained other models. Set by simulation."""
    rests_on: Literal["rarer", "everyone", "positives", "negatives", "called", "cleared", "events"] = "rarer"
    """The patients whose number limits how sure the figure can be."""
    limits: tuple[float, float] = 0.0, 1.0
    chance: float | None = None
    """What guessing scores, if that is the same whoever the patients are."""

    @property
    def direction(self) -> int:
        """1 if more is better, -1 if less is."""
        return -1 if self.takes == "risks" else 1
