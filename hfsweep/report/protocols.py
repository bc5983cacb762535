"""Protocols, given as the JSON text of the tables, and leaks in plain words."""

import json
from typing import NamedTuple

from hfsweep.report.wording import counted, listed, metric_name
from hfsweep.validation import stored_splitter


class Leak(NamedTuple):
    meaning: str
    remedy: str


LEAKS = {
    "best_seed": Leak("Several random splits are tried, and the best one is reported.", "keep every split"),
    "best_model": Leak("The model that did best on the test rows is reported.", "name the model beforehand"),
    "best_threshold": Leak("The cut-off is chosen on the test rows.", "set the cut-off beforehand"),
    "tune_on_test": Leak("The model's settings are chosen on the test rows.", "tune on training rows only"),
    "score_on_training": Leak("The model is scored on rows that it was trained on.", "score on unseen rows"),
    "resample_before_split": Leak(
        "Rows are oversampled before the split, so copies of test rows are trained on.",
        "oversample training rows only",
    ),
    "prepare_before_split": Leak(
        "Imputing, scaling and feature selection see the test rows.",
        "prepare on training rows only",
    ),
    "repeated_rows": Leak(
        "A copy of the file holds each row three or four times.", "use the file without repeats"
    ),
    "duplicates": Leak(
        "Copies of one record fall on both sides of the split.",
        "keep repeated rows on one side",
    ),
    "label_filled": Leak(
        "Missing values were filled in from the outcome before the file was published.",
        "blank the cells filled from the label",
    ),
    "outcome_columns": Leak(
        "A column that is known only after the outcome is used to predict it.",
        "drop columns known only afterwards",
    ),
}
SCALING = {"standard": "standardised", "minmax": "scaled to 0–1", "none": "not scaled"}
RESAMPLING = {"weights": "classes weighted", "oversample": "random oversampling", "smote": "SMOTE"}


def validation_text(protocol_json: str) -> str:
    return stored_splitter(protocol_json).describe()


def protocol_text(protocol_json: str) -> str:
    protocol = json.loads(protocol_json)
    prepare, tuning, threshold = protocol["prepare"], protocol["tuning"], protocol["threshold"]
    steps = [
        validation_text(protocol_json),
        prepare["outliers"] == "replace" and "outliers replaced",
        f"{prepare['impute']} imputation",
        prepare["bins"] and f"{listed(prepare['bins'])} binned",
        SCALING[prepare["scale"]],
        RESAMPLING.get(protocol["resample"]),
        f"tuned for {metric_name(tuning['metric'])} by {counted(tuning['trials'], 'trial')} on "
        f"{tuning['folds']} inner folds"
        if tuning
        else "not tuned",
        protocol["calibrate"] and f"{protocol['calibrate']} calibration",
        f"cut-off set for a sensitivity of {100 * threshold['sensitivity']:g}%"
        if isinstance(threshold, dict)
        else threshold and f"a cut-off of {100 * threshold:g}%",
    ]
    return "; ".join(step for step in steps if step)
