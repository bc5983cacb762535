"""What the rest of the program asks of an outcome, and of a metric."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from hfsweep.arrays import Array, Codes, Floats


@dataclass(frozen=True)
class Metric:
    title: str
    takes: Literal["counts", "ranks", "risks"]
    formula: Callable[..., Any]
    """Of a `Confusion`; of a `Ranking`; or of labels and risks, giving each row's loss."""
    training_factor: float = 2.0
    """Resampling misses that other patients would have trained other models. Set by simulation."""
    rests_on: Literal["rarer", "everyone", "positives", "negatives", "called", "cleared"] = "rarer"
    """The patients whose number limits how sure the figure can be."""
    limits: tuple[float, float] = 0.0, 1.0
    chance: float | None = None
    """What guessing scores, if that is the same whoever the patients are."""

    @property
    def direction(self) -> int:
        """1 if more is better, -1 if less is."""
        return -1 if self.takes == "risks" else 1


@dataclass(frozen=True)
class Outcome(ABC):
    target: str

    metrics: ClassVar[Mapping[str, Metric]]
    columns: ClassVar[Mapping[str, type]]
    """Its columns of predictions.parquet."""

    @abstractmethod
    def read(self, labels: Sequence[str]) -> Floats:
        """The target's value for each label, in canonical spelling. NaN for a blank or an unknown one."""

    @staticmethod
    @abstractmethod
    def strata(y: Array) -> Codes:
        """What every split should have its share of."""

    @staticmethod
    @abstractmethod
    def weights(y: Array, balanced: bool) -> Array | None:
        """Of these training rows. None if they are all alike."""

    @staticmethod
    @abstractmethod
    def baseline(y: Array, rows: int) -> tuple[Array, Array]:
        """The classes and scores that a model without features, trained on `y`, gives to some rows."""

    @staticmethod
    @abstractmethod
    def predictions(y: Array, predicted: Array, score: Array) -> dict[str, Array]: ...

    @staticmethod
    @abstractmethod
    def results(predictions: Mapping[str, Array], score_kind: str) -> dict[str, float]:
        """A cell's figures in results.parquet, from its columns of predictions.parquet."""
