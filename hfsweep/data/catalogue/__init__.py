"""The built-in data sets: where each comes from, how to read it, and what is wrong with it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hfsweep.data.catalogue.download import Download

BUNDLED = Path(__file__).parent / "bundled"
UCI_FILE = "heart_disease_uci.csv"
UCI_CREDIT = "Janosi, Steinbrunn, Pfisterer and Detrano, UCI Heart Disease, doi:10.24432/C52P4X"
SHARED_PATIENTS = (
    "uci_heart, cleveland, cleveland_kaggle and merged_1190 share patients, "
    "so results on them are not independent evidence."
)


@dataclass(frozen=True)
class BuiltIn:
    about: str
    file: str
    credit: str
    settings: dict[str, Any]
    traps: list[str]
    signature: tuple[int, dict[str, float]]
    """The rows, and the totals of some columns."""
    licence: str = "CC BY 4.0"
    download: Download | None = None
    repair: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy
    filled_from_label: bool = False
    traps_with_time: list[str] | None = None
    """In place of `traps`, where the data set has `time`."""

    def path(self) -> Path:
        return self.download.fetch(self.file) if self.download else BUNDLED / self.file


def _uci(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.rename(columns={"dataset": "site", "thalch": "thalach"})
    cells.loc[cells["id"] == "304", "site"] = "Hungary"
    return cells.drop(columns="id")


def _cleveland(cells: pd.DataFrame) -> pd.DataFrame:
    cells = _uci(cells)
    return cells[cells["site"] == "Cleveland"].drop(columns="site")


CATALOGUE = {
    "cleveland": BuiltIn(
        about="303 Cleveland patients, 139 with coronary disease",
        file=UCI_FILE,
        credit=UCI_CREDIT,
        settings={"target": "num", "positive": [1, 2, 3, 4]},
        traps=[SHARED_PATIENTS],
        signature=(303, {"age": 16_495, "chol": 74_748}),
        repair=_cleveland,
    ),
    "cleveland_kaggle": BuiltIn(
        about="Kaggle's recoded copy of Cleveland: 303 rows, 138 with disease, the label inverted",
        file="heart_healthcare.csv",
        credit=UCI_CREDIT,
        settings={
            "target": "target",
            "positive": 0,
            "categorical": ["cp", "restecg", "slope", "thal"],
            "missing": {"ca": [4], "thal": [0]},
        },
        traps=[
            "The label is inverted against UCI: in this file 1 means healthy and 0 means disease.",
            "One row is doubled.",
            "`ca` = 4 and `thal` = 0 stand for missing values.",
            SHARED_PATIENTS,
        ],
        signature=(303, {"age": 16_473, "chol": 74_618}),
    ),
    "uci_heart": BuiltIn(
        about="920 patients of four hospitals, 509 with coronary disease",
        file=UCI_FILE,
        credit=UCI_CREDIT,
        settings={
            "target": "num",
            "positive": [1, 2, 3, 4],
            "drop": ["site"],
            "missing": {"chol": [0], "trestbps": [0]},
            "subgroups": ["sex", "age", "site"],
        },
        traps=[
            "A cholesterol or blood pressure of 0 stands for a missing value.",
            "Prevalence and missingness differ by site: 115 of the 123 Swiss rows are positive. "
            "`site` is no predictor; `validation: {by: site}` holds out one hospital at a time.",
            SHARED_PATIENTS,
        ],
        signature=(920, {"age": 49_230, "chol": 177_226}),
        repair=_uci,
    ),
    "merged_1190": BuiltIn(
        about="UCI's four sites merged with Statlog: 1,190 rows, 629 with disease; 272 rows are repeats",
        file="heart_statlog_cleveland_hungary_final.csv",
        credit=f"Merged by M. Siddhartha, 2020, doi:10.21227/dz4t-cm36, from {UCI_CREDIT}",
        settings={
            "target": "target",
            "positive": 1,
            "categorical": ["chest pain type", "resting ecg", "ST slope"],
            "missing": {"cholesterol": [0], "resting bp s": [0]},
        },
        traps=[
            "272 rows are repeats, because Statlog is a subset of Cleveland.",
            "A cholesterol of 0 (172 rows) or a blood pressure of 0 (1 row) stands for a missing value.",
            "662 cells that UCI leaves missing are filled, and the fills follow the label: filled fasting "
            "blood sugar equals it in 90 of 90 rows, and filled slope is 1 for every negative and 2 for all "
            "positives but one. They are missing again unless the leak `label_filled` is open.",
            SHARED_PATIENTS,
        ],
        signature=(1_190, {"age": 63_927, "cholesterol": 250_333}),
        filled_from_label=True,
    ),
    "heart_failure": BuiltIn(
        about="299 heart-failure patients, 96 of whom died in follow-up (downloaded once)",
        file="heart_failure_clinical_records_dataset.csv",
        credit="Ahmad et al. 2017; Chicco and Jurman 2020; doi:10.24432/C5Z89R",
        settings={"target": "DEATH_EVENT", "positive": 1, "outcome_columns": ["time"]},
        traps=[
            "`time` is the length of follow-up, which death cuts short. It is unknown when a prediction is "
            "needed, and alone gives an AUC of 0.84. It is left out unless the leak `outcome_columns` "
            "is open.",
            "The file is sorted by `time`.",
            "The outcome ignores censoring: a patient who left the study early counts as a survivor. "
            "To allow for it, write `{name: heart_failure, time: time, horizon: 180}`.",
        ],
        traps_with_time=["The file is sorted by `time`."],
        signature=(299, {"creatinine_phosphokinase": 173_970, "time": 38_948}),
        download=Download(
            "https://raw.githubusercontent.com/wwu-mmll/photonai/494eb768d7725b4fcb059081a0cf4b2e8e138a3f"
            "/examples/heart_failure/heart_failure_clinical_records_dataset.csv",
            "9c73cea7468ff5d517801ec050fe9993da5912fce4b56f296f8df3b38dd75912",
        ),
    ),
    "framingham": BuiltIn(
        about="4,238 Framingham residents, 644 with coronary disease within ten years (downloaded once)",
        file="framingham.csv",
        credit="A cut of the Framingham Heart Study teaching data of the NHLBI",
        licence="Not established, so hfsweep does not redistribute it",
        settings={"target": "TenYearCHD", "positive": 1},
        traps=[
            "This is teaching data, and is not meant for clinical findings.",
            "Only 15% of the rows are positive: always answering no has an accuracy of 0.85.",
        ],
        signature=(4_238, {"age": 210_141, "totChol": 991_390}),
        download=Download(
            "https://raw.githubusercontent.com/yogev-namir/stat2_prj5/ba31e834e22768469023cb0a21de925ec897194e"
            "/framingham_heart_disease.csv",
            "f902677c57100765499e4bbae59e9625708c026c111d13db3fe70d5b4ec28495",
        ),
    ),
}
