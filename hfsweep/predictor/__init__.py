"""From a finished run to a fitted model: for Python, and for a file of new rows."""

from hfsweep.predictor.predict import predict_file
from hfsweep.predictor.refitting import refit

__all__ = ["predict_file", "refit"]
