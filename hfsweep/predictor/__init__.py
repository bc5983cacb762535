"""From a finished run to a fitted model: for Python, for a file of new rows, and for an external cohort."""

from hfsweep.predictor.external import score_external
from hfsweep.predictor.predict import predict_file
from hfsweep.predictor.refitting import refit

__all__ = ["predict_file", "refit", "score_external"]
