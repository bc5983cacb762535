"""The built-in data sets, users' files, and the checks on both."""

from hfsweep.data.dataset import Dataset
from hfsweep.data.loading import load

__all__ = ["Dataset", "load"]
