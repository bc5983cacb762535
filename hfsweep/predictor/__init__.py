"""From a finished run to a fitted model: for Python, for a file of new rows, and to hand on."""

from hfsweep.predictor.exporting import export
from hfsweep.predictor.folder import is_model
from hfsweep.predictor.predict import predict_file
from hfsweep.predictor.refitting import load_model, refit

__all__ = ["export", "is_model", "load_model", "predict_file", "refit"]
