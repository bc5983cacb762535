"""What is predicted: an event that happens or not, or one that happens by a horizon."""

from hfsweep.outcomes.binary import Binary
from hfsweep.outcomes.metrics import METRICS
from hfsweep.outcomes.observed import FollowUp, Labels, Observed

__all__ = ["METRICS", "OUTCOMES", "Binary"]

OUTCOMES: list[type[Observed]] = [Labels, FollowUp]
