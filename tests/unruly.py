"""A plug-in learner that misbehaves on request.

Its orders are files in the folder that UNRULY names, and no part of its settings: the same cells can run with
a fault and without. The file `3` holds the order for the learner with number 3, and `all` that for the rest.
"""

import ctypes
import json
import os
import resource
import signal
import time
from pathlib import Path

import psutil
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB


class Unruly(ClassifierMixin, BaseEstimator):
    def __init__(self, number=0):
        self.number = number

    def fit(self, X, y):
        if "UNRULY" in os.environ:
            obey(Path(os.environ["UNRULY"]), str(self.number))
        self.model_ = GaussianNB(var_smoothing=0.1 * (1 + self.number)).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


def obey(folder, number):
    with (folder / "fits").open("a") as log:
        print(number, file=log)
    file = folder / number if (folder / number).exists() else folder / "all"
    match file.read_text() if file.exists() else None:
        case "raise":
            raise ArithmeticError("asked to fail")
        case "hang":
            (folder / "pid").write_text(str(os.getpid()))
            (folder / "held").touch()
            while True:
                ctypes.PyDLL(None).sleep(1000)  # PyDLL keeps the interpreter's lock.
        case "crash":
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        case "exhaust memory":
            exhaust_memory()
        case "lose two workers":
            if (folder / "fits").read_text().split().count(number) <= 2:
                os.kill(os.getpid(), signal.SIGKILL)
        case "hold":
            (folder / "held").touch()
            while file.exists():
                time.sleep(0.05)
        case "describe":
            shown = {
                name: os.environ.get(name) for name in ("JAX_PLATFORMS", "RAY_AUTH_MODE", "RAY_AUTH_TOKEN")
            }
            (folder / "worker").write_text(json.dumps(shown | {"folder": str(Path.cwd())}))
        case "dawdle":
            time.sleep(0.1)


def exhaust_memory():
    """Under a cap of its own, so that the machine is never short."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28, before[1]))
    try:
        bytearray(2**29)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
