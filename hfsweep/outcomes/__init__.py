"""What is predicted. Each kind of outcome is one module here."""

from hfsweep.outcomes.base import Metric, Outcome
from hfsweep.outcomes.binary import Binary

__all__ = ["METRICS", "OUTCOMES", "Binary", "Outcome"]

OUTCOMES: list[type[Outcome]] = [Binary]
METRICS: dict[str, Metric] = {name: metric for kind in OUTCOMES for name, metric in kind.metrics.items()}
