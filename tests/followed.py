"""Simulated patients who are followed over time, with each one's true risk."""

import numpy as np
import pandas as pd

from hfsweep.outcomes.observed import FollowUp

HORIZON = 5


def followed_frame(rows, seed=0, loss=0.22, competing=0.0):
    """Constant hazards. By default half are lost before the horizon. `status` is 0, 1, or 2 for competing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=["age", "marker", "noise"])
    frame["ward"] = random.choice(["east", "west", "north"], rows)
    hazard = 0.1 * np.exp(0.8 * frame.age - 0.5 * frame.marker + 0.5 * (frame.ward == "west")).to_numpy()
    other = competing * np.exp(0.3 * frame.age).to_numpy() + 1e-12
    ends = random.exponential(size=(3, rows)) / [np.full(rows, loss + 1e-12), hazard, other]
    frame["years"], frame["status"] = ends.min(axis=0).round(3), ends.argmin(axis=0)
    return frame, hazard / (hazard + other) * -np.expm1(-(hazard + other) * HORIZON)


def follow_up_of(frame):
    return FollowUp(frame.years.to_numpy(), frame.status.to_numpy(), HORIZON)


def timed(frame, **keys):
    competing = {"competing": [2]} if (frame.status == 2).any() else {}
    return (
        {"frame": frame, "target": "status", "positive": 1, "time": "years", "horizon": HORIZON}
        | competing
        | keys
    )
